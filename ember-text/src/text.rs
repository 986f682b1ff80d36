//! A sentence with its code and arguments.

use std::borrow::Cow;
use std::fmt;
use std::ops::Deref;

use serde::{Serialize, Serializer};

const HOLE: &str = "{}";

/// Words for a person. It dereferences, displays and serializes as its English wording.
#[derive(Clone, PartialEq, Eq)]
pub struct Text {
    english: Cow<'static, str>,
    source: Source,
}

#[derive(Clone, PartialEq, Eq)]
enum Source {
    Verbatim,
    /// The English wording is the code.
    Constant,
    /// A code and its arguments.
    Template(Box<(Cow<'static, str>, Vec<Text>)>),
}

impl Text {
    /// Words from elsewhere, such as an app, the browser or a parser. They are never translated.
    pub fn verbatim(words: impl fmt::Display) -> Self {
        Self {
            english: words.to_string().into(),
            source: Source::Verbatim,
        }
    }

    /// Puts a text together again that was stored or sent as its code and arguments. An argument
    /// that is missing counts as empty, and one too many is dropped.
    pub fn from_code(code: impl Into<Cow<'static, str>>, mut arguments: Vec<Self>) -> Self {
        let code = code.into();
        let holes = count_holes(&code);
        arguments.truncate(holes);
        if holes == 0 {
            return Self {
                english: code,
                source: Source::Constant,
            };
        }
        let mut english = String::new();
        for (at, piece) in code.split(HOLE).enumerate() {
            english.extend([piece, arguments.get(at).map_or("", |it| it)]);
        }
        Self {
            english: english.into(),
            source: Source::Template(Box::new((code, arguments))),
        }
    }

    /// The texts with commas between them.
    pub fn list(items: Vec<Self>) -> Self {
        Self::from_code(vec![HOLE; items.len()].join(", "), items)
    }

    #[doc(hidden)]
    pub const fn constant(code: &'static str) -> Self {
        assert!(count_holes(code) == 0);
        Self {
            english: Cow::Borrowed(code),
            source: Source::Constant,
        }
    }

    /// The English template, by which translations are found. Verbatim words have none.
    pub fn code(&self) -> Option<&str> {
        match &self.source {
            Source::Verbatim => None,
            Source::Constant => Some(&self.english),
            Source::Template(template) => Some(&template.0),
        }
    }

    /// What fills each `{}` of the code.
    pub fn arguments(&self) -> &[Self] {
        match &self.source {
            Source::Template(template) => &template.1,
            _ => &[],
        }
    }

    /// At most `most` characters and an ellipsis in English. Its codes and arguments share as many,
    /// so a translation is about as long.
    pub fn clipped(&self, most: usize) -> Self {
        let mut room = most;
        let mut clipped = self.within(&mut room);
        if matches!(clipped.source, Source::Template(_)) {
            clipped.english = cut(&self.english, most).into();
        }
        clipped
    }

    fn within(&self, room: &mut usize) -> Self {
        let length = |words: &str| words.chars().take(*room + 1).count();
        let Some(code) = self.code().filter(|it| length(it) <= *room) else {
            let kept = cut(&self.english, *room);
            *room = room.saturating_sub(length(&self.english));
            return Self::verbatim(kept);
        };
        *room -= length(code);
        let arguments = self.arguments().iter().map(|it| it.within(room));
        Self::from_code(code.to_owned(), arguments.collect())
    }
}

/// The number of `{}` in a template.
#[doc(hidden)]
pub const fn count_holes(code: &str) -> usize {
    let (mut rest, mut count) = (code.as_bytes(), 0);
    while let [first, after @ ..] = rest {
        count += matches!((first, after), (b'{', [b'}', ..])) as usize;
        rest = after;
    }
    count
}

fn cut(words: &str, most: usize) -> String {
    match words.char_indices().nth(most) {
        Some((end, _)) => format!("{}…", &words[..end]),
        None => words.to_owned(),
    }
}

/// No words.
impl Default for Text {
    fn default() -> Self {
        Self::verbatim("")
    }
}

impl Deref for Text {
    type Target = str;

    fn deref(&self) -> &str {
        &self.english
    }
}

impl fmt::Display for Text {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self)
    }
}

impl fmt::Debug for Text {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Debug::fmt(&self.english, f)
    }
}

impl Serialize for Text {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_str(self)
    }
}

impl From<Text> for String {
    fn from(text: Text) -> Self {
        text.english.into_owned()
    }
}

impl From<&Text> for String {
    fn from(text: &Text) -> Self {
        text.to_string()
    }
}

impl PartialEq<str> for Text {
    fn eq(&self, english: &str) -> bool {
        self.english == english
    }
}

impl PartialEq<&str> for Text {
    fn eq(&self, english: &&str) -> bool {
        self.english == *english
    }
}
