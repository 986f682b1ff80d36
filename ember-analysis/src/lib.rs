//! Reads an app's source and says what it will need.
//!
//! Inference works on the syntax tree, so a comment or a sentence in a string triggers nothing,
//! while an alias or a handler inside a template does. Its result only decides what the user is
//! asked: a call that it misses is asked about when it is made.
//!
//! This crate is not stable: it shows oxc's syntax trees, for `ember-page`, and learns new calls in
//! any release. Other tools get what it infers from `ember-format`.

mod analysis;
mod avatars;
pub mod catalog;
mod document;
mod elements;
mod findings;
mod helper_names;
mod host_page;
mod imports;
mod lines;
mod macros;
pub mod mvu;
mod nesting;
mod reader;
pub mod script;
mod source;
mod styles;
mod tavern_helper;
pub mod tree;
mod uses;
mod values;

pub use analysis::{Analysis, CodeError, ImportMap, Need, OutsideKind, OutsideUse, Unsupported};
pub use avatars::{AVATAR_CLASSES, Avatars};
use ember_syntax::Runtime;
pub use findings::{is_font_of, is_web, join_address, web_address};
pub use helper_names::reason_for_refusing;
pub use host_page::PageUse;
pub use imports::absolute_import;
pub use lines::normalize;
pub use macros::{infer_macros, without_macros};
use oxc_allocator::Allocator;
pub use reader::{InlineScript, OutsideTag};
pub use source::{Fetched, ParsedSource};
pub use values::{HOLE, spell};

/// Reads `source` without running it.
///
/// ```
/// use ember_syntax::{Permission, Runtime};
///
/// let source = "const { submit } = ember; // no fetch() here\nd3.select(root).on('click', submit);";
/// let analysis = ember_analysis::analyze(Runtime::Javascript, source);
/// assert_eq!(analysis.permissions(), [Permission::Submit]);
/// assert_eq!(analysis.libraries, ["d3"]);
/// ```
pub fn analyze(runtime: Runtime, source: &str) -> Analysis {
    let (source, arena) = (normalize(source), Allocator::default());
    let plain = without_macros(&source);
    let mut analysis = ParsedSource::read(&arena, runtime, &plain).analysis;
    infer_macros(&source, &mut analysis);
    analysis
}
