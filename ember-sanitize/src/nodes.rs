//! The lists for markup that comes node by node, and is shown in a frame that runs none of it.
//!
//! Such a frame's policy already stops requests, and its controls belong to no page. So controls
//! and styles stay. What goes is whatever a policy cannot stop: handlers, links, hints and frames.

use crate::allow;

/// The name under which an element is made. What may not show becomes a `template`.
///
/// ```
/// use ember_sanitize::nodes::element;
///
/// assert_eq!(element("select", false), "select");
/// assert_eq!(element("link", false), "template");
/// assert_eq!(element("status-bar", false), "span");
/// assert_eq!(element("a", true), "g");
/// ```
pub fn element(name: &str, is_svg: bool) -> &str {
    match name {
        _ if is_svg && allow::svg_element(name) => name,
        "a" if is_svg => "g",
        _ if is_svg => "desc",
        "a" | "button" | "input" | "label" | "select" | "option" | "optgroup" | "textarea"
        | "output" | "dialog" | "style" => name,
        "form" => "div",
        _ if allow::html_element(name) => name,
        _ if allow::is_dropped(name) => "template",
        _ => "span",
    }
}

/// Whether an attribute stays.
///
/// ```
/// use ember_sanitize::nodes::attribute;
///
/// assert!(attribute("placeholder", "Name", false));
/// assert!(!attribute("onclick", "go()", false));
/// assert!(!attribute("href", "https://example.com", false));
/// assert!(!attribute("type", "PASSWORD", false));
/// ```
pub fn attribute(name: &str, value: &str, is_svg: bool) -> bool {
    match name {
        // The browser would offer what it has saved.
        "type" => !["password", "file"]
            .iter()
            .any(|it| value.eq_ignore_ascii_case(it)),
        "src" => value.starts_with("blob:") || value.starts_with("data:image/"),
        "href" => is_svg && value.starts_with('#'),
        "id" | "style" | "for" | "name" | "placeholder" | "selected" | "readonly" | "required"
        | "multiple" | "rows" | "cols" | "step" | "maxlength" | "tabindex" | "label"
        | "inputmode" | "mesid" | "is_user" | "is_system" | "ch_name" | "script_id" => true,
        _ if let Some(rest) = name.strip_prefix("aria-") => {
            rest.bytes().all(|it| it.is_ascii_lowercase())
        }
        _ if is_svg => {
            allow::annotation(name)
                || allow::svg_attribute(name)
                || allow::svg_fixed_attribute(name)
                || allow::takes_reference(name)
        }
        _ => allow::annotation(name) || allow::html_attribute(name),
    }
}
