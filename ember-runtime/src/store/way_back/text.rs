//! Takes a change out of a text that may have been edited since.

use std::ops::Range;

use imara_diff::{Algorithm, Diff, InternedInput};
use serde::{Deserialize, Serialize};

/// Changes in a line that are closer than this many bytes are one. What lies between them is only
/// the same by chance, such as a blank or "the".
const CHANCE: usize = 16;

/// A text as a change left it, and what stood in the place of `start..end` before.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct TextChange {
    left: String,
    start: usize,
    end: usize,
    replaced: String,
}

impl TextChange {
    pub fn between(was: &str, left: &str) -> Self {
        let (start, tail) = common_ends(was, left);
        Self {
            left: left.into(),
            start,
            end: left.len() - tail,
            replaced: was[start..was.len() - tail].into(),
        }
    }

    /// `None` if the record is damaged.
    pub fn was(&self) -> Option<String> {
        let (head, tail) = (self.left.get(..self.start)?, self.left.get(self.end..)?);
        Some([head, &self.replaced, tail].concat())
    }

    pub fn take_back(&self, now: &str) -> Option<TakenBack> {
        Some(take_back(&self.was()?, &self.left, now))
    }

    /// Whether less than half of the old text has stayed.
    pub fn is_rewrite(&self) -> bool {
        self.replaced.len() > self.start + self.left.len().saturating_sub(self.end)
    }
}

#[derive(Debug, PartialEq, Eq)]
pub struct TakenBack {
    pub text: String,
    /// Somebody has rewritten lines of the change. Theirs now follow the original ones.
    pub keeps_both: bool,
}

/// `now` without the change from `was` to `left`.
pub fn take_back(was: &str, left: &str, now: &str) -> TakenBack {
    let [was, left, now] = [was, left, now].map(|it| format!("{it}\n"));
    let (ours, theirs) = (edits(&left, &was, lines), edits(&left, &now, lines));
    let (mut text, mut copied, mut keeps_both) = (String::new(), 0, false);
    for place in places(&ours, &theirs) {
        let [old, new] = [&place.ours, &place.theirs].map(|it| applied(&left, &place.range, it));
        text += &left[copied..place.range.start];
        copied = place.range.end;
        if place.ours.is_empty() || old == new {
            text += &new;
        } else if place.theirs.is_empty() {
            text += &old;
        } else if let Some(merged) = by_words(&old, &left[place.range], &new) {
            text += &merged;
        } else {
            text += &old;
            text.extend(place.theirs.iter().map(|it| it.text));
            keeps_both |=
                (place.theirs.iter()).any(|it| !it.range.is_empty() && !it.text.is_empty());
        }
    }
    text += &left[copied..];
    if text.ends_with('\n') {
        text.pop();
    }
    TakenBack { text, keeps_both }
}

/// How many bytes two texts share at the start, and in what is left at the end.
pub fn common_ends(old: &str, new: &str) -> (usize, usize) {
    let same = |(a, b): (char, char)| (a == b).then(|| a.len_utf8());
    let start: usize = old.chars().zip(new.chars()).map_while(same).sum();
    let backwards = old[start..].chars().rev().zip(new[start..].chars().rev());
    (start, backwards.map_while(same).sum())
}

/// `None` if both have changed the same words.
fn by_words(was: &str, left: &str, now: &str) -> Option<String> {
    let mut ours: Vec<Edit> = Vec::new();
    for edit in edits(left, was, words) {
        match ours.last_mut() {
            Some(last) if edit.range.start - last.range.end < CHANCE => {
                last.range.end = edit.range.end;
                last.text = &was[last.from..edit.from + edit.text.len()];
            }
            _ => ours.push(edit),
        }
    }
    let theirs = edits(left, now, words);
    let mut all = Vec::new();
    for place in places(&ours, &theirs) {
        if !place.ours.is_empty() && !place.theirs.is_empty() {
            return None;
        }
        all.extend(place.ours.into_iter().chain(place.theirs));
    }
    Some(applied(left, &(0..left.len()), &all))
}

/// `text`, which starts at `from` in the new text, takes the place of `range` in the old.
struct Edit<'a> {
    range: Range<usize>,
    text: &'a str,
    from: usize,
}

fn edits<'a>(old: &'a str, new: &'a str, split: fn(&str) -> Vec<&str>) -> Vec<Edit<'a>> {
    let (before, after) = (split(old), split(new));
    let offsets = |pieces: &[&str]| {
        let ends = pieces.iter().scan(0, |at, it| {
            *at += it.len();
            Some(*at)
        });
        Vec::from_iter([0].into_iter().chain(ends))
    };
    let (in_old, in_new) = (offsets(&before), offsets(&after));
    let mut input = InternedInput::default();
    input.update_before(before.into_iter());
    input.update_after(after.into_iter());
    let edit = |it: imara_diff::Hunk| Edit {
        range: in_old[it.before.start as usize]..in_old[it.before.end as usize],
        text: &new[in_new[it.after.start as usize]..in_new[it.after.end as usize]],
        from: in_new[it.after.start as usize],
    };
    let diff = Diff::compute(Algorithm::Myers, &input);
    diff.hunks().map(edit).collect()
}

fn lines(text: &str) -> Vec<&str> {
    text.split_inclusive('\n').collect()
}

/// Runs of letters, and each other character. Chinese and Japanese have no blanks to go by.
fn words(text: &str) -> Vec<&str> {
    let is_letter = |it: char| it.is_alphanumeric() && it < '\u{2e80}';
    let (mut words, mut rest) = (Vec::new(), text);
    while let Some(first) = rest.chars().next() {
        let run = rest.len() - rest.trim_start_matches(is_letter).len();
        let (word, following) = rest.split_at(run.max(first.len_utf8()));
        words.push(word);
        rest = following;
    }
    words
}

/// A stretch of the text with edits that overlap each other.
struct Place<'a> {
    range: Range<usize>,
    ours: Vec<&'a Edit<'a>>,
    theirs: Vec<&'a Edit<'a>>,
}

fn places<'a>(ours: &'a [Edit<'a>], theirs: &'a [Edit<'a>]) -> Vec<Place<'a>> {
    let all = (ours.iter().map(|it| (it, true))).chain(theirs.iter().map(|it| (it, false)));
    let mut all = Vec::from_iter(all);
    all.sort_by_key(|(it, _)| (it.range.start, it.range.end));
    let mut places: Vec<Place> = Vec::new();
    for (edit, is_ours) in all {
        let is_repeat = |it: &Place| {
            it.ours
                .iter()
                .any(|it| (&it.range, it.text) == (&edit.range, edit.text))
        };
        if (places.last()).is_none_or(|it| it.range.end <= edit.range.start && !is_repeat(it)) {
            places.push(Place {
                range: edit.range.clone(),
                ours: Vec::new(),
                theirs: Vec::new(),
            });
        }
        if let Some(place) = places.last_mut() {
            place.range.end = place.range.end.max(edit.range.end);
            match is_ours {
                true => place.ours.push(edit),
                false => place.theirs.push(edit),
            }
        }
    }
    places
}

fn applied(text: &str, range: &Range<usize>, edits: &[&Edit]) -> String {
    let (mut out, mut copied) = (String::new(), range.start);
    for edit in edits {
        out.extend([&text[copied..edit.range.start], edit.text]);
        copied = edit.range.end;
    }
    out + &text[copied..range.end]
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    #[test]
    fn what_was_written_since_stays() {
        for (was, left, now, expected, keeps_both) in [
            (
                "Tide out.",
                "Tide in.",
                "Tide in. Mine.",
                "Tide out. Mine.",
                false,
            ),
            ("A", "A\napp", "Mine\nA\napp\nToo", "Mine\nA\nToo", false),
            ("A", "A\none\ntwo", "A\none\nMine\ntwo", "A\nMine", false),
            (
                "A\r\ngone\r\nB",
                "A\r\nB",
                "A!\r\nB!",
                "A!\r\ngone\r\nB!",
                false,
            ),
            (
                "潮水退了。",
                "潮水涨了。",
                "今天潮水涨了。好。",
                "今天潮水退了。好。",
                false,
            ),
            ("A\ngone", "A", "A\ngone", "A\ngone", false),
            ("A\nold", "A\napp", "A", "A\nold", false),
            (
                "Tide out.",
                "Tide in.",
                "Tide inn.",
                "Tide out.\nTide inn.",
                true,
            ),
            (
                "a cat or a dog",
                "a rat on a log",
                "a rat on the log",
                "a cat or a dog\na rat on the log",
                true,
            ),
        ] {
            let text = expected.into();
            assert_eq!(take_back(was, left, now), TakenBack { text, keeps_both });
        }
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::with_cases(2000) })]

        #[test]
        fn neither_the_original_nor_the_users_words_are_lost(
            was in "[ab 猫\n]{0,12}", left in "[ab 猫\n]{0,12}", now in "[ab 猫\n]{0,12}",
            marks in any::<[prop::sample::Index; 2]>(),
        ) {
            let marked = |text: &str, at: prop::sample::Index, mark| {
                let (head, tail) = text.split_at(text.floor_char_boundary(at.index(text.len() + 1)));
                format!("{head}{mark}{tail}")
            };
            let (was, now) = (marked(&was, marks[0], '旧'), marked(&now, marks[1], '新'));
            let change = TextChange::between(&was, &left);
            prop_assert_eq!(&change.take_back(&left).unwrap().text, &was);
            prop_assert_eq!(&take_back(&left, &left, &now).text, &now);
            let text = change.take_back(&now).unwrap().text;
            prop_assert_eq!((text.matches('旧').count(), text.matches('新').count()), (1, 1));
        }
    }
}
