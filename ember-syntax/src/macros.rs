//! Where Tavern Helper's variable macros stand in a text. `ember-variables` gives their values.

use std::fmt;
use std::ops::Range;

/// The longest path in a macro, in bytes.
const MAX_PATH: usize = 500;

/// Whose variables a macro reads.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Scope {
    /// A message's. In a prompt, those of the last message that has any.
    Message,
    /// The chat's.
    Chat,
    /// The character card's.
    Character,
    /// The preset's.
    Preset,
    /// Those shared by all chats.
    Global,
}

impl Scope {
    const ALL: [Self; 5] = [
        Self::Message,
        Self::Chat,
        Self::Character,
        Self::Preset,
        Self::Global,
    ];

    /// The word in the macro, in lower case.
    pub fn name(self) -> &'static str {
        match self {
            Self::Message => "message",
            Self::Chat => "chat",
            Self::Character => "character",
            Self::Preset => "preset",
            Self::Global => "global",
        }
    }
}

impl fmt::Display for Scope {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        out.write_str(self.name())
    }
}

/// One macro in a text.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Macro<'a> {
    /// Byte offsets, braces included.
    pub span: Range<usize>,
    /// Whose variables it reads.
    pub scope: Scope,
    /// As written, such as `stat_data.party[0].name`.
    pub path: &'a str,
    /// It is a `format_` macro, and gives YAML.
    pub yaml: bool,
}

/// The macros in `text`, in order.
pub fn find(text: &str) -> impl Iterator<Item = Macro<'_>> {
    text.match_indices('{').filter_map(|(start, _)| {
        let rest = text[start..].strip_prefix("{{")?;
        let plain = after(rest, "get_");
        let rest = plain.or_else(|| after(rest, "format_"))?;
        let (scope, rest) = (Scope::ALL.into_iter())
            .find_map(|scope| Some((scope, after(after(rest, scope.name())?, "_variable::")?)))?;
        let mut bytes = rest.bytes().take(MAX_PATH);
        let length = bytes.position(|it| matches!(it, b'{' | b'}' | b'\r' | b'\n'))?;
        let following = rest[length..].strip_prefix("}}")?;
        Some(Macro {
            span: start..text.len() - following.len(),
            scope,
            path: rest[..length].trim(),
            yaml: plain.is_none(),
        })
    })
}

/// What follows `prefix`, in any letter case.
fn after<'a>(text: &'a str, prefix: &str) -> Option<&'a str> {
    let (start, rest) = text.split_at_checked(prefix.len())?;
    start.eq_ignore_ascii_case(prefix).then_some(rest)
}
