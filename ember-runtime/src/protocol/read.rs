//! Reads the protocol's types from JSON.
//!
//! Serde's own `tag = "kind"` buffers each value and compiles every struct twice over for every
//! source, which would add a fifth to what each phone downloads. Here a struct has one source and
//! one form, and an object's `kind` is handed to serde as an ordinary variant name.

use serde::de::value::{MapDeserializer, SeqDeserializer};
use serde::de::{
    DeserializeOwned, DeserializeSeed, EnumAccess, Error as _, IntoDeserializer, MapAccess,
    SeqAccess, VariantAccess, Visitor,
};
use serde::{Deserializer, forward_to_deserialize_any};
use serde_json::{Error, Result, Value};

/// The only way to read an enum that the extension or a frame sends.
///
/// ```
/// use ember_runtime::protocol::{Notice, from_json};
///
/// let notice: Notice = from_json(r#"{"height":40,"kind":"size"}"#).unwrap();
/// assert_eq!(notice, Notice::Size { height: 40 });
/// assert!(from_json::<Notice>(r#"{"kind":"size","height":"tall"}"#).is_err());
/// assert!(from_json::<Notice>(r#"{"height":40}"#).is_err());
/// ```
pub fn from_json<T: DeserializeOwned>(json: &str) -> Result<T> {
    from_value(&serde_json::from_str(json)?)
}

pub(crate) fn from_value<T: DeserializeOwned>(value: &Value) -> Result<T> {
    T::deserialize(Reader(value))
}

#[derive(Clone, Copy)]
struct Reader<'a>(&'a Value);

impl<'a> Reader<'a> {
    fn items(self) -> Result<impl SeqAccess<'a, Error = Error>> {
        let items = self.0.as_array().ok_or_else(|| expected("a list"))?;
        Ok(SeqDeserializer::new(items.iter().map(Reader)))
    }

    fn fields(self) -> Result<impl MapAccess<'a, Error = Error>> {
        let fields = self.0.as_object().ok_or_else(|| expected("an object"))?;
        let fields = fields.iter().map(|(name, it)| (name.as_str(), Reader(it)));
        Ok(MapDeserializer::new(fields))
    }

    fn kind(self) -> Result<&'a str> {
        let kind = self.0.get("kind").unwrap_or(self.0);
        kind.as_str().ok_or_else(|| expected("a kind"))
    }
}

fn expected(what: &str) -> Error {
    Error::custom(format_args!("expected {what}"))
}

impl<'a> IntoDeserializer<'a, Error> for Reader<'a> {
    type Deserializer = Self;

    fn into_deserializer(self) -> Self {
        self
    }
}

type Names = &'static [&'static str];

impl<'a> Deserializer<'a> for Reader<'a> {
    type Error = Error;

    forward_to_deserialize_any! {
        <V: Visitor<'a>>
        bool i8 i16 i32 i64 u8 u16 u32 u64 f32 f64 char str string bytes byte_buf
        unit unit_struct newtype_struct tuple_struct identifier
    }

    fn deserialize_any<V: Visitor<'a>>(self, visitor: V) -> Result<V::Value> {
        self.0.deserialize_any(visitor)
    }

    fn deserialize_ignored_any<V: Visitor<'a>>(self, visitor: V) -> Result<V::Value> {
        visitor.visit_unit()
    }

    fn deserialize_option<V: Visitor<'a>>(self, visitor: V) -> Result<V::Value> {
        match self.0 {
            Value::Null => visitor.visit_none(),
            _ => visitor.visit_some(self),
        }
    }

    fn deserialize_seq<V: Visitor<'a>>(self, visitor: V) -> Result<V::Value> {
        visitor.visit_seq(self.items()?)
    }

    fn deserialize_tuple<V: Visitor<'a>>(self, _: usize, visitor: V) -> Result<V::Value> {
        self.deserialize_seq(visitor)
    }

    fn deserialize_map<V: Visitor<'a>>(self, visitor: V) -> Result<V::Value> {
        visitor.visit_map(self.fields()?)
    }

    fn deserialize_struct<V: Visitor<'a>>(self, _: &str, _: Names, visitor: V) -> Result<V::Value> {
        self.deserialize_map(visitor)
    }

    fn deserialize_enum<V: Visitor<'a>>(self, _: &str, _: Names, visitor: V) -> Result<V::Value> {
        visitor.visit_enum(self)
    }
}

impl<'a> EnumAccess<'a> for Reader<'a> {
    type Error = Error;
    type Variant = Self;

    fn variant_seed<S: DeserializeSeed<'a>>(self, seed: S) -> Result<(S::Value, Self)> {
        let kind = IntoDeserializer::<Error>::into_deserializer(self.kind()?);
        Ok((seed.deserialize(kind)?, self))
    }
}

/// A variant's fields stand beside its `kind`.
impl<'a> VariantAccess<'a> for Reader<'a> {
    type Error = Error;

    fn unit_variant(self) -> Result<()> {
        Ok(())
    }

    fn newtype_variant_seed<S: DeserializeSeed<'a>>(self, seed: S) -> Result<S::Value> {
        seed.deserialize(self)
    }

    fn tuple_variant<V: Visitor<'a>>(self, _: usize, visitor: V) -> Result<V::Value> {
        self.deserialize_seq(visitor)
    }

    fn struct_variant<V: Visitor<'a>>(self, _: Names, visitor: V) -> Result<V::Value> {
        self.deserialize_map(visitor)
    }
}
