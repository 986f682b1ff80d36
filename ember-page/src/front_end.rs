//! Tells a card's own front end from code that the model has had a hand in.
//!
//! The host fills in a front end's captures and macros as plain text, before Ember sees it. So the
//! block on show is matched against the card's, and each value is judged where it has landed.

use std::ops::Range;

use ember_analysis::{HOLE, normalize};
use ember_syntax::Runtime;

use crate::macros::{are_data, find};

/// In bytes.
const LONGEST_MACRO: usize = 300;
const USER: [&str; 2] = ["{{user}}", "<user>"];
const CHARACTER: [&str; 3] = ["{{char}}", "<char>", "<bot>"];
/// The macros that tell an app nothing of the story.
const WITHOUT_STORY: &str = "time date weekday isotime isodate datetimeformat random pick roll \
    newline space trim noop lastmessageid lastswipeid currentswipeid ismobile";

/// A front end as its card has it.
///
/// ```
/// use ember_page::FrontEnd;
/// use ember_syntax::Runtime;
///
/// let own = FrontEnd::new("greet('{{user}}', '$1')");
/// let is_own = |shown| {
///     let filling = own.filling_of(shown, "Ash", "Mira")?;
///     Some(filling.is_only_data(Runtime::Javascript, 0))
/// };
/// assert_eq!(is_own("greet('Ash', 'Good day')"), Some(true));
/// assert_eq!(is_own("greet('Ash', '' + steal() + '')"), Some(false));
/// assert_eq!(is_own("steal()"), None);
/// ```
#[derive(Debug)]
pub struct FrontEnd {
    start: String,
    /// Each as it is written, with the text up to the next.
    gaps: Vec<(Gap, String, String)>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Gap {
    User,
    Character,
    /// The host drops one before a brace.
    Backslash,
    /// The frame shows the picture by it, unless the host has put a path there.
    Avatar,
    WithoutStory,
    /// A capture, a variable, or any other macro.
    Story,
}

/// A block that was made from a [`FrontEnd`].
pub struct Filling {
    shown: String,
    /// Where it has what neither the card nor the user wrote.
    values: Vec<Range<usize>>,
}

impl FrontEnd {
    /// From the body of its block.
    pub fn new(body: &str) -> Self {
        let body = normalize(body);
        let body = body.trim();
        let mut found: Vec<(Gap, Range<usize>)> = Vec::new();
        for (at, _) in body.match_indices(['{', '<', '$', '\\']) {
            if found.last().is_none_or(|it| it.1.end <= at) {
                found.extend(gap_at(&body[at..]).map(|(gap, length)| (gap, at..at + length)));
            }
        }
        let start_of = |at: usize| found.get(at).map_or(body.len(), |it| it.1.start);
        let gap = |(at, (gap, span)): (usize, &(Gap, Range<usize>))| {
            let after = &body[span.end..start_of(at + 1)];
            (*gap, body[span.clone()].into(), after.into())
        };
        Self {
            start: body[..start_of(0)].into(),
            gaps: found.iter().enumerate().map(gap).collect(),
        }
    }

    /// A body that parses, to infer its needs from. [`HOLE`] stands for each piece of the story.
    /// Nothing if the body will do as it is.
    pub fn with_holes(&self) -> Option<String> {
        let is_value = |gap| matches!(gap, Gap::Story | Gap::WithoutStory);
        self.gaps.iter().find(|it| is_value(it.0))?;
        let mut body = self.start.clone();
        for (gap, written, after) in &self.gaps {
            match gap {
                Gap::Story => body.push(HOLE),
                Gap::WithoutStory => body.push('0'),
                _ => body += written,
            }
            body += after;
        }
        Some(body)
    }

    /// Nothing if `shown` was not made from it.
    pub fn filling_of(&self, shown: &str, user: &str, character: &str) -> Option<Filling> {
        let whole = normalize(shown);
        let shown = whole.trim_end();
        let mut at = shown.len() - shown.trim_start().strip_prefix(&self.start)?.len();
        let mut values = Vec::new();
        for (index, (gap, written, after)) in self.gaps.iter().enumerate() {
            let (rest, is_last) = (&shown[at..], index + 1 == self.gaps.len());
            let fits = |it: &&str| match rest.strip_prefix(*it) {
                Some(rest) if is_last => rest == after,
                Some(rest) => rest.starts_with(after),
                None => false,
            };
            let expected = match gap {
                Gap::User => user,
                Gap::Character => character,
                Gap::Backslash => "",
                _ => written,
            };
            let length = match [written.as_str(), expected].into_iter().find(fits) {
                Some(own) => own.len(),
                None => {
                    let length = match is_last {
                        true => rest.strip_suffix(after)?.len(),
                        false => rest.find(after)?,
                    };
                    values.push(at..at + length);
                    length
                }
            };
            at += length + after.len();
        }
        // A number is data anywhere. Without such a group the host puts one, or nothing, for `$1`.
        values.retain(|it| !is_number_or_nothing(&shown[it.clone()]));
        (at == shown.len()).then(|| Filling {
            shown: whole.to_string(),
            values,
        })
    }
}

impl Filling {
    /// Whether it has more than names and numbers filled in.
    pub fn has_values(&self) -> bool {
        !self.values.is_empty()
    }

    /// Whether no value can run. The source follows `manifest_lines` lines of the body.
    pub fn is_only_data(&self, runtime: Runtime, manifest_lines: usize) -> bool {
        let start = self.offset_of(manifest_lines);
        let in_source = |it: &Range<usize>| Some(it.start.checked_sub(start)?..it.end - start);
        let values: Option<Vec<_>> = self.values.iter().map(in_source).collect();
        values.is_some_and(|it| it.is_empty() || are_data(runtime, &self.shown[start..], &it))
    }

    /// The source with [`HOLE`] for each value, which is all that its author wrote.
    pub fn written(&self, manifest_lines: usize) -> String {
        let (mut written, mut copied) = (String::new(), self.offset_of(manifest_lines));
        for value in &self.values {
            written += self.shown.get(copied..value.start).unwrap_or_default();
            written.push(HOLE);
            copied = value.end;
        }
        written + &self.shown[copied..]
    }

    fn offset_of(&self, line: usize) -> usize {
        let lines = self.shown.split_inclusive('\n');
        lines.take(line).map(str::len).sum()
    }
}

/// The gap that `text` starts with, and its length.
fn gap_at(text: &str) -> Option<(Gap, usize)> {
    let near = &text[..text.floor_char_boundary(LONGEST_MACRO)];
    let named = |names: &[&str], gap| {
        let is_here = |it: &&&str| {
            near.get(..it.len())
                .is_some_and(|head| head.eq_ignore_ascii_case(it))
        };
        names.iter().find(is_here).map(|it| (gap, it.len()))
    };
    if let Some(name) = named(&USER, Gap::User).or(named(&CHARACTER, Gap::Character)) {
        return Some(name);
    }
    match near.as_bytes() {
        [b'\\', b'{' | b'}', ..] => Some((Gap::Backslash, 1)),
        [b'$', b'0'..=b'9', ..] => {
            let digits = near[1..].bytes().take_while(u8::is_ascii_digit);
            Some((Gap::Story, 1 + digits.count()))
        }
        [b'$', b'<', ..] => Some((Gap::Story, near.lines().next()?.find('>')? + 1)),
        [b'{', b'{', next, ..] if *next != b'{' => macro_at(near.lines().next()?),
        _ => None,
    }
}

/// Macros nest, as in `{{getvar::{{char}}_mood}}`.
fn macro_at(line: &str) -> Option<(Gap, usize)> {
    let mut depth = 0;
    let length = 1 + line.bytes().position(|byte| {
        depth += i32::from(byte == b'{') - i32::from(byte == b'}');
        depth == 0
    })?;
    let inside = line[..length].strip_suffix("}}")?[2..].trim_start();
    let name = inside.split([':', ' ']).next()?.to_ascii_lowercase();
    // Tavern Helper's are still there when Ember gets the block.
    if find(&format!("{{{{{name}::}}}}")).next().is_some() {
        return None;
    }
    let gap = match &*name {
        "useravatarpath" | "charavatarpath" => Gap::Avatar,
        name if WITHOUT_STORY.split_ascii_whitespace().any(|it| it == name) => Gap::WithoutStory,
        _ => Gap::Story,
    };
    Some((gap, length))
}

fn is_number_or_nothing(value: &str) -> bool {
    let unsigned = value.strip_prefix('-').unwrap_or(value);
    let is_digits = |it: &str| !it.is_empty() && it.bytes().all(|it| it.is_ascii_digit());
    value.is_empty() || unsigned.splitn(2, '.').all(is_digits)
}
