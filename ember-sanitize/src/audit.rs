//! Checks markup against the allow-list, as a browser would parse it.
//!
//! This is for tests and fuzzing. It shares the lists with the sanitizer but none of its
//! rewriting, so that a mistake there does not hide itself here.

use cssparser::{ParseError, Parser, Token};
use html5ever::ns;

use crate::tree::Node;
use crate::{Options, address, allow, parse};

/// Something in the markup that the sanitizer must never let through.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("not allowed: {0}")]
pub struct Violation(String);

/// Parses `html` as `innerHTML` does, and reports something in it that is not allowed.
///
/// ```
/// use ember_sanitize::{Options, audit, sanitize};
///
/// let (dirty, options) = ("<p onclick='steal()'>Hello", Options::default());
/// assert_eq!(audit(dirty, &options).unwrap_err().to_string(), "not allowed: onclick on <p>");
/// assert_eq!(audit(&sanitize(dirty, &options)?, &options), Ok(()));
/// # Ok::<(), ember_sanitize::Error>(())
/// ```
pub fn audit(html: &str, options: &Options) -> Result<(), Violation> {
    let tree = parse::fragment(html).map_err(|error| Violation(error.to_string()))?;
    let roots = tree
        .children(tree.document())
        .flat_map(|root| tree.children(root));
    let mut pending: Vec<_> = roots.map(|node| (node, true)).collect();
    while let Some((node, at_top)) = pending.pop() {
        let tag = node.tag();
        let allowed = match node.name.ns {
            _ if node.is_text() => continue,
            ns!(html) if tag == "style" && at_top => {
                css(&mut Parser::new(&tree.text(node)), options, "", "")?;
                true
            }
            ns!(html) => allow::html_element(tag) || tag.starts_with(allow::PREFIX),
            ns!(svg) => allow::svg_element(tag),
            _ => allow::math_element(tag),
        };
        require(allowed, || format!("<{tag}>"))?;
        for attribute in &node.attributes {
            let key = &*attribute.name.local;
            let allowed =
                attribute.name.ns == ns!() && is_allowed(node, key, &attribute.value, options)?;
            require(allowed, || format!("{key} on <{tag}>"))?;
        }
        pending.extend(tree.children(node).map(|child| (child, false)));
    }
    Ok(())
}

fn is_allowed(node: &Node, key: &str, value: &str, options: &Options) -> Result<bool, Violation> {
    let as_css = |text, property| css(&mut Parser::new(text), options, property, "").map(|()| true);
    Ok(match (node.name.ns == ns!(svg), node.tag(), key) {
        (_, _, "style") => as_css(value, "")?,
        (_, _, "id") | (_, "details", "name") => value.starts_with(allow::PREFIX),
        (_, _, "tabindex") => matches!(value, "0" | "-1"),
        (_, _, "inert-link") => value.is_empty() || value.starts_with(allow::PREFIX),
        (_, _, "inert-href" | "inert-popover") => true,
        _ if allow::annotation(key) => true,
        (false, "inert-view" | "inert-html", _) if key.starts_with(allow::PREFIX) => true,
        (false, "img", "src") | (false, _, "background") | (true, "image", "href") => {
            is_picture(value, options)
        }
        (false, "img", "referrerpolicy") => value == "no-referrer",
        (false, ..) => allow::html_attribute(key),
        (true, tag, "href") => {
            is_reference(value) || (tag == "feImage" && is_picture(value, options))
        }
        (true, _, "attributeName") => allow::svg_attribute(value) || allow::takes_reference(value),
        (true, _, "values" | "from" | "to" | "by") => {
            let mut steps = value.split(';').filter(|step| step.contains('('));
            steps.try_for_each(|step| as_css(step, "fill").map(drop))?;
            true
        }
        (true, _, "begin" | "end") => true,
        _ if allow::takes_reference(key) => !value.contains('(') || as_css(value, key)?,
        _ => allow::svg_attribute(key) || allow::svg_fixed_attribute(key),
    })
}

/// Walks every token, whatever rule it is in. `function` is the one that `input` is inside.
fn css(
    input: &mut Parser<'_>,
    options: &Options,
    property: &str,
    function: &str,
) -> Result<(), Violation> {
    let mut property = property.to_owned();
    let mut previous = Token::Semicolon;
    let mut in_condition = function == "condition";
    let mut in_declaration = !property.is_empty();
    while let Ok(token) = input.next_including_whitespace().cloned() {
        let after_colon = previous == Token::Colon;
        let mut inner = None;
        let allowed = match &token {
            Token::Colon if !in_declaration && let Token::Ident(name) = &previous => {
                (property, in_declaration) = (name.to_ascii_lowercase(), true);
                true
            }
            Token::Semicolon => {
                let allowed = in_condition || !allow::is_refused_property(&property);
                (property, in_declaration, in_condition) = Default::default();
                allowed
            }
            Token::AtKeyword(name) => {
                in_condition = !name.eq_ignore_ascii_case("scope");
                matches!(
                    &*name.to_ascii_lowercase(),
                    "media"
                        | "supports"
                        | "container"
                        | "layer"
                        | "scope"
                        | "starting-style"
                        | "keyframes"
                        | "-webkit-keyframes"
                )
            }
            Token::UnquotedUrl(url) => is_address(url, &property, options),
            Token::QuotedString(url) if function == "url" || function.ends_with("image-set") => {
                is_address(url, &property, options)
            }
            Token::Ident(name) if function == "attr" => !name.eq_ignore_ascii_case("url"),
            Token::Ident(name) if after_colon && name.eq_ignore_ascii_case("host") => {
                in_condition || !starts_a_rule(input, function)
            }
            Token::Function(name) => match &**inner.insert(name.to_ascii_lowercase()) {
                "url" => true,
                name if function.ends_with("image-set") => name == "type",
                _ if function == "attr" => false,
                "attr" | "image-set" | "-webkit-image-set" | "selector" | "style"
                | "scroll-state" => true,
                "is" | "not" | "where" | "has" | "lang" | "dir" => after_colon,
                name => allow::css_function(name) || (after_colon && name.starts_with("nth-")),
            },
            Token::CurlyBracketBlock => {
                (property, in_declaration, in_condition) = Default::default();
                inner = Some(String::new());
                true
            }
            Token::ParenthesisBlock | Token::SquareBracketBlock => {
                inner = Some(
                    if in_condition {
                        "condition"
                    } else {
                        "brackets"
                    }
                    .to_owned(),
                );
                true
            }
            token => !token.is_parse_error(),
        };
        require(allowed, || format!("{token:?} in CSS"))?;
        if let Some(inner) = inner {
            let mut found = Err(Violation("CSS that is nested too deeply".into()));
            let _ = input.parse_nested_block(|input| {
                found = css(input, options, &property, &inner);
                Ok::<_, ParseError<()>>(())
            });
            found?;
        }
        if !matches!(token, Token::WhiteSpace(_)) {
            previous = token;
        }
    }
    require(
        !function.is_empty() || !allow::is_refused_property(&property),
        || property,
    )
}

/// Whether the token just read is in a selector, and not in a value such as `grid-area:host`.
fn starts_a_rule(input: &mut Parser<'_>, function: &str) -> bool {
    if !function.is_empty() {
        return matches!(function, "is" | "not" | "where" | "has") || function.starts_with("nth-");
    }
    let state = input.state();
    let is_rule = loop {
        match input.next() {
            Ok(Token::CurlyBracketBlock) => break true,
            Ok(Token::Semicolon) | Err(_) => break false,
            Ok(_) => {}
        }
    };
    input.reset(&state);
    is_rule
}

fn is_address(url: &str, property: &str, options: &Options) -> bool {
    is_picture(url, options) || (is_reference(url) && allow::takes_reference(property))
}

fn is_picture(url: &str, options: &Options) -> bool {
    address::picture(url, options).is_some_and(|clean| clean == url)
}

fn is_reference(url: &str) -> bool {
    url.strip_prefix('#')
        .is_some_and(|id| id.starts_with(allow::PREFIX))
}

fn require(allowed: bool, what: impl FnOnce() -> String) -> Result<(), Violation> {
    if allowed {
        Ok(())
    } else {
        Err(Violation(what()))
    }
}
