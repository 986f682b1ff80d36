//! Sentences for people, which keep what it takes to say them in another language.
//!
//! A [`Text`] reads as English wherever a string is wanted. It also has a code, which is its
//! English template, and arguments, from which the extension words it in the reader's language.
//!
//! ```
//! use ember_text::text;
//!
//! let refusal = text!("`{}` must be {}", "depth", text!("a whole number"));
//! assert_eq!(refusal, "`depth` must be a whole number");
//! assert_eq!(refusal.code(), Some("`{}` must be {}"));
//! assert_eq!(refusal.arguments()[0].code(), None);
//! assert_eq!(refusal.arguments()[1].code(), Some("a whole number"));
//! ```
//!
//! There is no `From<&str>`, on purpose. A test finds each use of [`text!`] and demands its
//! translations, and a sentence that could become a `Text` in another way would escape that.

mod argument;
mod text;

pub use argument::Argument;
pub use text::{Text, count_holes};

/// Makes a [`Text`] from a template with one `{}` for each [`Argument`]. Other braces are just
/// braces. Without arguments the result is a constant.
///
/// ```compile_fail
/// ember_text::text!("{} of {}", 1);
/// ```
#[macro_export]
macro_rules! text {
    ($code:literal $(,)?) => {
        const { $crate::Text::constant($code) }
    };
    ($code:literal, $($argument:expr),+ $(,)?) => {{
        const { assert!($crate::count_holes($code) == [$(stringify!($argument)),+].len()) };
        $crate::Text::with_arguments($code, &[$(&$argument),+])
    }};
}
