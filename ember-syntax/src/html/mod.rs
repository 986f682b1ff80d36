//! HTML's tokens with their places in the source, for everything in Ember that reads markup in
//! place: the scanner, inference, the page builder and macros.
//!
//! html5gum does the tokenizing. Where raw text begins depends on the tree, which is not built
//! here, so [`Tokens`] can be wrong about it in contrived markup. Nothing may rely on it for safety.
//!
//! ```
//! use ember_syntax::html::{Token, Tokens};
//!
//! let source = "Go <A title = 'N&amp;E'>north</a>";
//! let Some(Token::Start(tag)) = Tokens::new(source).next() else { panic!() };
//! assert_eq!((&*tag.name, tag.get("title")), ("a", Some("N&E")));
//! assert_eq!(&source[tag.attributes[0].value_range.clone()], "'N&amp;E'");
//! ```

pub mod onload;
mod texts;
mod token;
mod tokenizer;
mod tokens;

pub use texts::texts;
pub use token::{Attribute, Tag, Token};
pub use tokenizer::{Context, token_at};
pub use tokens::{Tokens, end_tag, starts_with_tag_name};

/// Elements that would hold a document of their own, out of the reach of the frame's guards.
pub const FRAME_ELEMENTS: [&str; 7] = [
    "iframe",
    "frame",
    "frameset",
    "fencedframe",
    "portal",
    "object",
    "embed",
];
