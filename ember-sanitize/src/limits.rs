//! The sizes past which a block is refused. Each is far above any real card.

/// The most bytes in the input, and in the output.
pub const BYTES: usize = 4_000_000;
/// How deep elements may nest.
pub const DEPTH: usize = 256;
/// How deep brackets and blocks may nest in CSS.
pub const CSS_DEPTH: usize = 48;
/// The most attributes on one element.
pub const ATTRIBUTES: usize = 256;
/// The most elements, counting the copies that misnested tags and SVG's `<use>` make.
pub const ELEMENTS: usize = 100_000;
