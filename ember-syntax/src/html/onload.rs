//! Reads an `onload` handler that only changes how a picture and its neighbours look.
//!
//! Such a handler fades the picture in or hides a placeholder. It needs no frame: static HTML can
//! show the outcome.

/// A longer handler is taken for a program.
const MAX_BYTES: usize = 500;

/// One statement of such a handler.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Restyling<'s> {
    /// The way from the picture to the element that changes.
    pub path: Vec<Relative>,
    /// What becomes of that element.
    pub change: Change<'s>,
}

/// A step from one element to another.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Relative {
    /// `parentElement` or `parentNode`.
    Parent,
    /// `previousElementSibling`.
    Previous,
    /// `nextElementSibling`.
    Next,
}

/// A change to an element's look.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Change<'s> {
    /// A CSS property and its value, which is empty to take the property away.
    Style(String, &'s str),
    /// These classes are added.
    AddClasses(Vec<&'s str>),
    /// These classes are taken away.
    RemoveClasses(Vec<&'s str>),
    /// It loses its `hidden` attribute.
    Unhide,
}

/// All that a handler does, or `None` if it does anything else.
///
/// ```
/// use ember_syntax::html::onload::{Change, restylings};
///
/// let found = restylings("this.style.opacity = 1;").unwrap();
/// assert_eq!(found[0].change, Change::Style("opacity".into(), "1"));
/// assert_eq!(restylings("startGame()"), None);
/// ```
pub fn restylings(handler: &str) -> Option<Vec<Restyling<'_>>> {
    if handler.len() > MAX_BYTES {
        return None;
    }
    let statements = handler.split([';', '\n']).map(str::trim);
    statements
        .filter(|it| !it.is_empty() && !drops_a_handler(it))
        .map(restyling)
        .collect()
}

fn drops_a_handler(statement: &str) -> bool {
    statement.split_once('=').is_some_and(|(target, value)| {
        matches!(target.trim(), "this.onload" | "this.onerror") && value.trim() == "null"
    })
}

fn restyling(statement: &str) -> Option<Restyling<'_>> {
    let (mut rest, mut path) = (statement.strip_prefix("this.")?, Vec::new());
    while let Some((name, after)) = rest.split_once('.') {
        path.push(match name.trim_end_matches('?') {
            "parentElement" | "parentNode" => Relative::Parent,
            "previousElementSibling" => Relative::Previous,
            "nextElementSibling" => Relative::Next,
            _ => break,
        });
        rest = after;
    }
    let change = match rest.split_once('=') {
        Some((target, value)) => assignment(target.trim(), value.trim()),
        None => call(rest),
    }?;
    Some(Restyling { path, change })
}

fn assignment<'s>(target: &str, value: &'s str) -> Option<Change<'s>> {
    match (target, value) {
        ("hidden", "true") => return Some(Change::Style("display".into(), "none")),
        ("hidden", "false") => return Some(Change::Unhide),
        _ => {}
    }
    let name = target.strip_prefix("style.")?;
    if name == "cssText" || !name.bytes().all(|it| it.is_ascii_alphabetic()) {
        return None;
    }
    let words = name.chars().flat_map(|letter| {
        let hyphen = letter.is_ascii_uppercase().then_some('-');
        hyphen.into_iter().chain([letter.to_ascii_lowercase()])
    });
    let number = || {
        value
            .parse::<f64>()
            .is_ok_and(f64::is_finite)
            .then_some(value)
    };
    Some(Change::Style(
        words.collect(),
        string(value).or_else(number)?,
    ))
}

fn call(text: &str) -> Option<Change<'_>> {
    let (method, arguments) = text.strip_suffix(')')?.split_once('(')?;
    let classes = || arguments.split(',').map(string).collect::<Option<_>>();
    match method.trim_end() {
        "remove" if arguments.trim().is_empty() => Some(Change::Style("display".into(), "none")),
        "classList.add" => classes().map(Change::AddClasses),
        "classList.remove" => classes().map(Change::RemoveClasses),
        _ => None,
    }
}

/// The content of a string literal that has no escapes.
fn string(text: &str) -> Option<&str> {
    ['\'', '"'].into_iter().find_map(|quote| {
        let content = text.trim().strip_prefix(quote)?.strip_suffix(quote)?;
        (!content.contains([quote, '\\'])).then_some(content)
    })
}
