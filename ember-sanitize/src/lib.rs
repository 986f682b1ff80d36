//! Turns untrusted HTML and CSS into inert markup.
//!
//! The result is meant for the `innerHTML` of a shadow root whose host is a block inside an
//! element with `contain: paint`. The shadow root keeps selectors in, the containment keeps
//! painting and clicks in, and this crate does the rest: no script, control, link, top layer,
//! styling of the host, or request that [`Options`] does not allow.
//!
//! Nothing is removed from the input. The output is written afresh from the parsed tree, and
//! holds only what a list allows. An element that may not appear gets a *stand-in*, an
//! undefined custom element such as `<inert-button>`, and selectors are rewritten to match.
//!
//! A link within the block becomes `inert-link="ID"`. To follow one, the caller moves the
//! attribute `inert-target`, which selectors have in place of `:target`, to the element of that id.
//!
//! ```
//! use ember_sanitize::{Options, sanitize};
//!
//! let card = r#"<style>body { color: teal } #go { background: url(https://example.com/a) }</style>
//!               <button id="go" onclick="steal()">Onward</button>"#;
//! let clean = sanitize(card, &Options::default())?;
//!
//! assert!(clean.contains("inert-body{color:teal;}#inert-go{background:none;}"));
//! assert!(clean.contains(r#"<inert-button id="inert-go">Onward</inert-button>"#));
//! assert_eq!(sanitize(&clean, &Options::default())?, clean);
//! # Ok::<(), ember_sanitize::Error>(())
//! ```

mod address;
mod allow;
mod audit;
mod css;
mod error;
mod html;
pub mod limits;
pub mod nodes;
mod onload;
mod options;
mod parse;
mod tree;

pub use audit::{Violation, audit};
pub use error::Error;
pub use options::Options;

/// Cleans a fragment or a whole document. Cleaning the result again changes nothing.
///
/// Broken or hostile markup is never an error; only passing one of the [`limits`] is.
///
/// ```
/// use ember_sanitize::{Error, Options, sanitize};
///
/// let picture = r#"<img src="https://example.com/map.png" alt="Map">"#;
/// assert!(sanitize(picture, &Options::default())?.contains(r#"<img alt="Map">"#));
///
/// let open = Options { external_media: true, own_host: "localhost".into() };
/// assert!(sanitize(picture, &open)?.contains(r#"src="https://example.com/map.png""#));
///
/// assert_eq!(sanitize(&"<div>".repeat(100_000), &open), Err(Error::TooDeep));
/// # Ok::<(), Error>(())
/// ```
pub fn sanitize(html: &str, options: &Options) -> Result<String, Error> {
    let mut tree = parse::document(html)?;
    onload::apply(&mut tree, options);
    html::write(&tree, options, html.len())
}
