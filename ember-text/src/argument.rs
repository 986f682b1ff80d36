//! What can fill a template's `{}`.

use std::borrow::Cow;

use crate::Text;

/// A name, a number or another [`Text`].
///
/// Not every `Display` is one, because an error that came in that way would lose its code.
pub trait Argument {
    /// The argument as it is kept.
    fn to_text(&self) -> Text;
}

impl Text {
    #[doc(hidden)]
    pub fn with_arguments(code: &'static str, arguments: &[&dyn Argument]) -> Self {
        Self::from_code(code, arguments.iter().map(|it| it.to_text()).collect())
    }
}

impl Argument for Text {
    fn to_text(&self) -> Text {
        self.clone()
    }
}

impl<T: Argument + ?Sized> Argument for &T {
    fn to_text(&self) -> Text {
        T::to_text(self)
    }
}

macro_rules! verbatim {
    ($($kind:ty),*) => {$(
        impl Argument for $kind {
            fn to_text(&self) -> Text {
                Text::verbatim(self)
            }
        }
    )*};
}

verbatim!(
    str,
    String,
    Cow<'_, str>,
    u8,
    u16,
    u32,
    u64,
    usize,
    i32,
    i64
);
