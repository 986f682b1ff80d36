//! Words on their way to or from the extension, which says them in the reader's language.

use std::fmt;
use std::ops::Deref;

use ember_text::Text;
use serde::de::value::MapAccessDeserializer;
use serde::de::{MapAccess, Visitor};
use serde::{Deserialize, Deserializer, Serialize, Serializer};
use ts_rs::TS;

use crate::limits;

/// A [`Text`] that crosses as its code and arguments. Verbatim words cross as a string.
#[derive(Clone, Debug, PartialEq, TS)]
#[ts(type = "string | { code: string, args: Array<Translatable> }")]
pub struct Translatable(pub Text);

#[derive(Serialize, Deserialize)]
struct Coded {
    code: String,
    args: Vec<Translatable>,
}

impl Serialize for Translatable {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let Some(code) = self.code().map(String::from) else {
            return serializer.serialize_str(self);
        };
        let args = self.arguments().iter().cloned().map(Self).collect();
        Coded { code, args }.serialize(serializer)
    }
}

/// By hand, because an untagged enum would copy what an app sends once for each level of nesting.
impl<'de> Deserialize<'de> for Translatable {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_any(TextVisitor).map(Self)
    }
}

struct TextVisitor;

impl<'de> Visitor<'de> for TextVisitor {
    type Value = Text;

    fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str("a string, or a code with arguments")
    }

    fn visit_str<E>(self, words: &str) -> Result<Text, E> {
        Ok(Text::verbatim(words))
    }

    fn visit_map<A: MapAccess<'de>>(self, map: A) -> Result<Text, A::Error> {
        let Coded { code, args } = Coded::deserialize(MapAccessDeserializer::new(map))?;
        let arguments = args.into_iter().map(|it| it.0).collect();
        Ok(Text::from_code(code, arguments).clipped(limits::LOG_TEXT))
    }
}

impl From<Text> for Translatable {
    fn from(text: Text) -> Self {
        Self(text)
    }
}

impl Deref for Translatable {
    type Target = Text;

    fn deref(&self) -> &Text {
        &self.0
    }
}
