//! Names, numbers and lists as models and people really write them.

const ARROWS: [&str; 4] = ["->", "=>", "→", "⇒"];
const COMMAS: [char; 3] = [',', '，', '、'];
const SEMICOLONS: [char; 2] = [';', '；'];
const PLUS: [char; 2] = ['+', '＋'];
const MINUS: [char; 4] = ['-', '−', '–', '－'];
const UNCHANGED: [&str; 9] = [
    "unchanged",
    "nochange",
    "nochanges",
    "same",
    "不变",
    "无变化",
    "没有变化",
    "未变",
    "不變",
];
/// What the prompt's example has in the place of values. Small models copy it.
const STAND_INS: [&str; 10] = [
    "name",
    "whatitisnow",
    "somethinggainedsomethinglost",
    "onethinganotherthing",
    "firstideasecondideathirdidea",
    "人名",
    "现在的内容",
    "得到的失去的",
    "某一项另一项",
    "行动一行动二行动三",
];
const NOTHING: [&str; 8] = ["none", "nothing", "empty", "null", "无", "空", "没有", "無"];

/// What two spellings of a name have in common: its letters and digits, in lower case and half width.
///
/// ```
/// use ember_variables::mvu::tracker::folded;
///
/// assert_eq!(folded("**Hit_Points**"), folded("ｈit points"));
/// ```
pub fn folded(name: &str) -> String {
    let letters = name.chars().map(narrow).filter(|it| it.is_alphanumeric());
    let letters: String = letters.flat_map(char::to_lowercase).collect();
    // An emoji can be a whole name.
    match letters.is_empty() {
        true => name.trim().replace('\u{fe0f}', ""),
        false => letters,
    }
}

/// The numbers in a text. A dash after a digit joins a range, and is no sign.
///
/// ```
/// assert_eq!(ember_variables::mvu::tracker::numbers_in("−$1,200.5 or ０-10"), [-1200.5, 0.0, 10.0]);
/// ```
pub fn numbers_in(text: &str) -> Vec<f64> {
    let chars = Vec::from_iter(text.chars().map(narrow));
    let is_digit = |at: usize| chars.get(at).is_some_and(char::is_ascii_digit);
    let (mut numbers, mut at) = (Vec::new(), 0);
    while at < chars.len() {
        if !is_digit(at) {
            at += 1;
            continue;
        }
        let mut before = chars[..at]
            .iter()
            .rev()
            .filter(|it| !" $€£¥".contains(**it));
        let is_negative = before.next().is_some_and(|it| MINUS.contains(it))
            && !before.next().is_some_and(char::is_ascii_digit);
        let mut digits = String::from(if is_negative { "-" } else { "" });
        loop {
            match chars.get(at) {
                Some(digit) if is_digit(at) => digits.push(*digit),
                Some('.') if is_digit(at + 1) && !digits.contains('.') => digits.push('.'),
                Some(',') if (1..=3).all(|it| is_digit(at + it)) && !is_digit(at + 4) => {}
                Some(',') if is_digit(at + 1) && !digits.contains('.') => digits.push('.'),
                _ => break,
            }
            at += 1;
        }
        numbers.extend(digits.parse().ok().filter(|it: &f64| it.is_finite()));
    }
    numbers
}

/// The items of a list in one line. Commas separate them only where nothing stronger does.
///
/// ```
/// use ember_variables::mvu::tracker::items_in;
///
/// assert_eq!(items_in("[rope (long, tarred), 'torch']"), ["rope (long, tarred)", "torch"]);
/// assert_eq!(items_in("Run, then hide; Wait"), ["Run, then hide", "Wait"]);
/// ```
pub fn items_in(text: &str) -> Vec<String> {
    let text = text.trim();
    let inside = (text.strip_prefix('[')).and_then(|it| it.strip_suffix(']'));
    let text = inside.unwrap_or(text);
    let mut splits = [&['|', '｜'][..], &SEMICOLONS, &COMMAS].map(|it| split(text, it, |_| true));
    let strongest = splits.iter().position(|it| it.len() > 1).unwrap_or(0);
    let items = std::mem::take(&mut splits[strongest]).into_iter();
    (items.map(unquoted))
        .filter(|it| !it.is_empty() && !means_nothing(it))
        .map(Into::into)
        .collect()
}

/// The items of `+rope, -torch`, each with whether it is added. `None` without a sign at the start.
pub(super) fn signed_items(text: &str) -> Option<Vec<(bool, String)>> {
    let text = text.trim_matches(['[', ']']);
    sign_of(text)?;
    let separators = [&COMMAS[..], &SEMICOLONS, &['|', ' ']].concat();
    let starts_item = |rest: &str| {
        sign_of(unquoted(rest)).is_some_and(|it| rest.starts_with(' ') || !it.1.starts_with(' '))
    };
    let mut all = Vec::new();
    for piece in split(text, &separators, starts_item) {
        let Some((adds, rest)) = sign_of(unquoted(piece.trim_end_matches(&separators[..]))) else {
            continue;
        };
        // A sentence has commas of its own.
        let is_thing = |it: &String| it.split(' ').count() <= 3 && it.len() <= 24;
        let items = Some(items_in(rest)).filter(|it| it.iter().all(is_thing));
        let items = items.unwrap_or_else(|| vec![unquoted(rest).into()]);
        all.extend(items.into_iter().map(|it| (adds, it)));
    }
    Some(all)
}

/// Whether it starts with a plus or else with a minus, and what follows that.
pub(super) fn sign_of(text: &str) -> Option<(bool, &str)> {
    let text = text.trim_start();
    let plus = text.strip_prefix(PLUS).map(|it| (true, it));
    plus.or_else(|| text.strip_prefix(MINUS).map(|it| (false, it)))
}

/// The new value of `old -> new`.
pub(super) fn after_arrow(text: &str) -> Option<&str> {
    let ends = ARROWS
        .iter()
        .filter_map(|it| Some(text.rfind(it)? + it.len()));
    ends.max().map(|it| text[it..].trim())
}

pub(super) fn unquoted(text: &str) -> &str {
    let text = text.trim().trim_matches(['*', '`']).trim();
    let pairs = [('"', '"'), ('\'', '\''), ('“', '”'), ('「', '」')];
    let inside = |(open, close): (char, char)| {
        let inside = text.strip_prefix(open)?.strip_suffix(close)?;
        (!inside.contains(close)).then_some(inside.trim())
    };
    pairs.into_iter().find_map(inside).unwrap_or(text)
}

pub(super) fn means_unchanged(text: &str) -> bool {
    let remark = text.rsplit_once(['(', '（']).map_or(text, |it| it.1);
    UNCHANGED.contains(&folded(remark).as_str()) || is_stand_in(text)
}

pub(super) fn is_stand_in(text: &str) -> bool {
    STAND_INS.contains(&folded(text).as_str())
}

pub(super) fn means_nothing(text: &str) -> bool {
    NOTHING.contains(&folded(text).as_str())
}

/// Whether `text` has `word`, and not only as a part of a longer word in a script with blanks.
pub(super) fn mentions(text: &str, word: &str) -> bool {
    let (text, word) = (text.to_lowercase(), word.to_lowercase());
    let joins = |it: char| it.is_lowercase() || it.is_ascii_digit() || "不没非".contains(it);
    text.match_indices(&word).any(|(at, _)| {
        let before = &text[..at];
        !before.ends_with(joins)
            && !before.ends_with("not ")
            && !text[at + word.len()..].starts_with(joins)
    })
}

/// Splits at each separator outside brackets for whose rest `starts_piece` holds.
pub(super) fn split<'a>(
    text: &'a str,
    separators: &[char],
    starts_piece: impl Fn(&str) -> bool,
) -> Vec<&'a str> {
    let (mut pieces, mut start, mut depth) = (Vec::new(), 0, 0_usize);
    for (at, character) in text.char_indices() {
        let next = at + character.len_utf8();
        let is_in_number = character == ','
            && text[..at].ends_with(|it: char| it.is_ascii_digit())
            && text[next..].starts_with(|it: char| it.is_ascii_digit());
        match character {
            '(' | '（' => depth += 1,
            ')' | '）' => depth = depth.saturating_sub(1),
            _ if depth > 0 || is_in_number || !separators.contains(&character) => {}
            _ if starts_piece(&text[next..]) => {
                pieces.push(&text[start..at]);
                start = next;
            }
            _ => {}
        }
    }
    pieces.push(&text[start..]);
    pieces
}

fn narrow(character: char) -> char {
    match character {
        // The comma of a Chinese list is never one in a number.
        '，' => character,
        '！'..='～' => char::from_u32(u32::from(character) - 0xfee0).unwrap_or(character),
        _ => character,
    }
}
