//! Keeps the author's macros apart from what only looks like one.
//!
//! The host expands macros in a template's output, where it cannot tell the author's text from a
//! printed value. So the author's macros run through the sandbox with [`LIVE`] inside them,
//! [`seal`] breaks all the others, and [`unseal`] mends those once the prompt is finished.

use std::borrow::Cow;
use std::ops::Range;

/// Stands after the first character of a macro that the author wrote. Unicode keeps it from ever
/// being a character, and no value that a template reads may have it.
pub const LIVE: char = '\u{FDD1}';
/// Stands there in any other. It is invisible, in case a text is sent that nobody unseals.
const BREAK: char = '\u{2063}';

const ANGLED: [&str; 5] = ["<user>", "<bot>", "<char>", "<group>", "<charifnotgroup>"];
/// The macros that change nothing, and show only this chat's story.
const OF_THE_STORY: &str = "user char group groupnotmuted charifnotgroup notchar newline space noop \
    random pick roll time date weekday isotime isodate datetimeformat idle_duration idleduration \
    model getvar hasvar lastmessage lastusermessage lastcharmessage lastmessageid lastswipeid \
    currentswipeid get_message_variable format_message_variable get_chat_variable \
    format_chat_variable";
const SHARED: &str = "getglobalvar hasglobalvar get_global_variable format_global_variable \
    get_character_variable format_character_variable get_preset_variable format_preset_variable";
/// Bytes.
const LONGEST: usize = 2_000;

/// What code learns from a macro's value.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Reach {
    /// Something of this chat.
    Story,
    /// Variables that other chats share.
    Shared,
    /// It does something, or is not known. Code gets it as written, to work when it is printed.
    Unknown,
}

impl Reach {
    /// The widest of the macro and those nested in it.
    pub fn of(written: &str) -> Self {
        let is_in = |list: &str, name: &str| {
            (list.split_ascii_whitespace()).any(|it| it.eq_ignore_ascii_case(name))
        };
        let of_one = |inner: &str| {
            let inner = inner.trim_start();
            let name = inner.strip_prefix(['.', '$']).unwrap_or(inner);
            let (name, rest) = name.split_at(name.find(|it| !is_in_name(it)).unwrap_or(name.len()));
            let only_reads = rest.trim_start().starts_with("}}") && !name.ends_with("--");
            match inner.chars().next() {
                Some('.') if only_reads => Self::Story,
                Some('$') if only_reads => Self::Shared,
                Some('.' | '$') => Self::Unknown,
                _ if is_in(OF_THE_STORY, name) => Self::Story,
                _ if is_in(SHARED, name) => Self::Shared,
                _ => Self::Unknown,
            }
        };
        (written.split("{{").skip(1).map(of_one).max()).unwrap_or(Self::Story)
    }
}

/// The author's text, with each of its macros marked as theirs.
pub fn mark(text: &str) -> String {
    with_each_opening(text, LIVE)
}

/// A template's output, in which only marked macros still work.
///
/// ```
/// use ember_template::macros::{mark, seal, unseal};
///
/// let sealed = seal(&(mark("{{user}} wrote: ") + "{{setvar::gold::99}}"));
/// assert_eq!(sealed.matches("{{").count(), 1);
/// assert_eq!(unseal(&sealed), "{{user}} wrote: {{setvar::gold::99}}");
/// ```
pub fn seal(output: &str) -> String {
    with_each_opening(output, BREAK).replace(LIVE, "")
}

/// A text as it was before [`seal`], for when nobody will expand it any more.
pub fn unseal(text: &str) -> Cow<'_, str> {
    if !text.contains(BREAK) {
        return text.into();
    }
    let mut out = String::with_capacity(text.len());
    for character in text.chars() {
        if character != BREAK || !out.ends_with(['{', '<', '\\']) {
            out.push(character);
        }
    }
    out.into()
}

fn with_each_opening(text: &str, sign: char) -> String {
    let (mut out, mut copied) = (String::with_capacity(text.len()), 0);
    for (at, _) in text.match_indices(['{', '<', '\\']) {
        if opens(&text[at..]) {
            out.push_str(&text[copied..=at]);
            out.push(sign);
            copied = at + 1;
        }
    }
    out + &text[copied..]
}

/// The host turns `\{\{` into `{{`, and expands most texts twice.
fn opens(rest: &str) -> bool {
    matches!(rest.as_bytes(), [b'{', b'{', ..] | [b'\\', b'{' | b'}', ..]) || angled(rest).is_some()
}

fn angled(rest: &str) -> Option<usize> {
    let starts =
        |name: &&str| (rest.get(..name.len())).is_some_and(|it| it.eq_ignore_ascii_case(name));
    ANGLED.into_iter().find(starts).map(str::len)
}

/// The macros in a piece of code. `{{ a: 1 }[key]}` and the like are JavaScript's own braces.
pub(crate) fn in_code(code: &str) -> Vec<Range<usize>> {
    let mut found: Vec<Range<usize>> = Vec::new();
    for (at, _) in code.match_indices(['{', '<']) {
        if found.last().is_none_or(|it| it.end <= at)
            && let Some(length) = angled(&code[at..]).or_else(|| braced(&code[at..]))
        {
            found.push(at..at + length);
        }
    }
    found
}

fn braced(rest: &str) -> Option<usize> {
    let rest = &rest[..rest.floor_char_boundary(LONGEST)];
    let inner = rest.strip_prefix("{{")?.trim_start_matches(' ');
    let name = inner.strip_prefix(['.', '$']).unwrap_or(inner);
    let after = name.trim_start_matches(is_in_name);
    if after.len() == name.len() || !after.starts_with([':', ' ', '}']) {
        return None;
    }
    let (mut depth, mut at) = (0, 0);
    loop {
        let (change, length) = match rest.as_bytes()[at..] {
            [b'{', b'{', ..] => (1, 2),
            [b'}', b'}', ..] => (-1, 2),
            [] | [b'{' | b'}' | b'\n', ..] => return None,
            _ => (0, 1),
        };
        (depth, at) = (depth + change, at + length);
        if depth == 0 {
            return Some(at);
        }
    }
}

fn is_in_name(character: char) -> bool {
    character.is_alphanumeric() || matches!(character, '_' | '-')
}
