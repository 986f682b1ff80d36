//! Lists the code that an author wrote into strings and markup.
//!
//! While an app runs, its frame lets a handler, a script or a `javascript:` address into the page
//! only if it is among this. Anything else came from a variable, a message or another app. So it
//! is read from the source as it was written, before any macro has its value.

use std::hash::{DefaultHasher, Hash, Hasher};
use std::ptr;

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use ember_analysis::tree::{Node, Tree};
use ember_analysis::{HOLE, ParsedSource};
use ember_syntax::html::{Attribute, Token, starts_with_tag_name};
use ember_variables::macros::find;
use indexmap::IndexSet;
use oxc_ast::AstKind;
use oxc_ast::ast::{BinaryOperator, Expression};
use oxc_span::{GetSpan, Span};
use percent_encoding::percent_decode_str;
use serde::Serialize;

/// Ends the key that follows the [`HOLE`] of a [`Watched`] value.
const KEY_END: char = '\u{a66f}';
/// How many strings may continue one that ends inside a handler or a script.
const MAX_JOINED: usize = 8;
/// A longer string is no handler's code by itself.
const MAX_HANDLER: usize = 2000;
const MAX_NAME: usize = 64;

/// The code that an app may put into its page while it runs.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize)]
#[cfg_attr(feature = "ts", derive(ts_rs::TS))]
pub struct OwnCode {
    /// Its strings and tags that hold code. U+A66E stands for a value. If that value is watched,
    /// its key and U+A66F follow.
    #[cfg_attr(feature = "ts", ts(type = "string[]"))]
    pub texts: IndexSet<String>,
    /// The handlers and script addresses of its page as the browser gets them, each as `name=value`.
    #[cfg_attr(feature = "ts", ts(type = "string[]"))]
    pub attributes: IndexSet<String>,
}

/// A value that the code puts into a handler or a script. The frame is told each one, so that data
/// cannot imitate the handler with other values.
pub(crate) struct Watched {
    pub span: Span,
    /// Stands for the code before it.
    pub key: String,
}

/// `source` with a [`HOLE`] for each macro, which is valid wherever a macro is.
pub(crate) fn with_holes(source: &str) -> String {
    let (mut marked, mut copied) = (String::new(), 0);
    for found in find(source) {
        marked += &source[copied..found.span.start];
        marked.push(HOLE);
        copied = found.span.end;
    }
    marked + &source[copied..]
}

/// The texts of a source, which must hold no macro's value.
pub(crate) fn texts(parsed: &ParsedSource, source: &str) -> IndexSet<String> {
    let mut texts = strings(&parsed.tree);
    let code = Vec::from_iter(parsed.scripts.iter().map(|it| it.tag));
    for token in &parsed.tokens {
        let Token::Start(tag) = token else { continue };
        if tag.text.is_some()
            && tag.name != "style"
            && code.binary_search(&tag.range.start).is_err()
        {
            texts.push(source[tag.range.start..tag.end].into());
        } else if tag.attributes.iter().any(holds_code) {
            texts.push(source[tag.range.clone()].into());
        }
    }
    let decoded = Vec::from_iter(texts.iter().filter_map(|it| decoded_markup(it)));
    texts.extend(decoded);
    let builds_scripts = texts
        .iter()
        .any(|it| openings(it).any(|it| it.closer.is_none()));
    texts.retain(|text| {
        let is_short = text.len() <= MAX_HANDLER || builds_scripts;
        is_name(text)
            || is_short && may_be_statement(text)
            || openings(text).next().is_some()
            || text.contains("javascript:")
    });
    texts.into_iter().collect()
}

pub(crate) fn holds_code(attribute: &Attribute) -> bool {
    let scheme = attribute.value.trim_start().get(.."javascript:".len());
    attribute.is_handler() || scheme.is_some_and(|it| it.eq_ignore_ascii_case("javascript:"))
}

/// The values that this node's string has inside a handler or a script.
pub(crate) fn watched<'a>(tree: &Tree<'a>, node: &Node<'a>) -> Vec<Watched> {
    match node.kind {
        AstKind::StringLiteral(_) => Vec::new(),
        _ => Spelled::of(tree, node).map_or_else(Vec::new, |it| it.watched),
    }
}

/// Code that is built in several steps, as with `+=`, `join` or `concat`, goes on in the next strings.
fn strings(tree: &Tree) -> Vec<String> {
    let mut strings = Vec::new();
    for unit in (tree.nodes).chunk_by(|one, next| ptr::eq(tree.unit_of(one), tree.unit_of(next))) {
        let nodes = unit.iter();
        let all =
            Vec::from_iter(nodes.filter_map(|it| Some((it.kind.span(), Spelled::of(tree, it)?))));
        for (at, (span, spelled)) in all.iter().enumerate() {
            let mut text = spelled.text.clone();
            if let Some(open) = &spelled.open {
                let mut end = span.end;
                for _ in 0..MAX_JOINED {
                    let later = &all[at..];
                    let Some((span, next)) =
                        later.get(later.partition_point(|it| it.0.start < end))
                    else {
                        break;
                    };
                    let closed = open.end_in(&next.text);
                    let part = closed.unwrap_or(next.text.floor_char_boundary(MAX_HANDLER));
                    text.push(HOLE);
                    text += &next.text[..part];
                    end = span.end;
                    if closed.is_some() {
                        break;
                    }
                }
            }
            strings.push(text);
        }
    }
    strings
}

/// A string, a template or a sum of them, with a hole for each value.
#[derive(Default)]
struct Spelled {
    text: String,
    /// How much of the text has been searched for code.
    read: usize,
    /// The code inside which the text ends.
    open: Option<Opening>,
    /// Of that code so far. There is none after a macro, where the code that runs differs.
    hash: Option<DefaultHasher>,
    watched: Vec<Watched>,
}

impl Spelled {
    /// Nothing for a part of a longer string.
    fn of<'a>(tree: &Tree<'a>, node: &Node<'a>) -> Option<Self> {
        let mut spelled = Self::default();
        let parent = tree.parent(node).map(|it| it.kind);
        let is_part = match parent {
            Some(AstKind::BinaryExpression(sum)) if sum.operator == BinaryOperator::Addition => {
                // A sum in brackets is a value of its own, and may be a number.
                !matches!(node.kind, AstKind::BinaryExpression(_))
                    || sum.left.span() == node.kind.span()
            }
            _ => false,
        };
        let mut parts = Vec::new();
        match (node.kind, node.expression) {
            _ if is_part => return None,
            // Its tag may change the values.
            (AstKind::TemplateLiteral(template), None) => {
                let quasis = template
                    .quasis
                    .iter()
                    .map(|it| it.value.cooked.as_ref().unwrap_or(&it.value.raw).as_str());
                spelled.text = Vec::from_iter(quasis).join(&HOLE.to_string());
                return Some(spelled);
            }
            (
                AstKind::StringLiteral(_)
                | AstKind::TemplateLiteral(_)
                | AstKind::BinaryExpression(_),
                Some(mut left),
            ) => {
                while let Expression::BinaryExpression(sum) = left
                    && sum.operator == BinaryOperator::Addition
                {
                    parts.push(&sum.right);
                    left = &sum.left;
                }
                parts.push(left);
            }
            _ => return None,
        }
        // Code inside a string is not edited, so it tells the frame nothing.
        let is_edited = tree.unit_of(node).quoted == 0;
        for part in parts.into_iter().rev() {
            match part {
                Expression::StringLiteral(literal) => spelled.text += &literal.value,
                Expression::TemplateLiteral(template) => {
                    for (index, quasi) in template.quasis.iter().enumerate() {
                        spelled.text += quasi.value.cooked.as_ref().unwrap_or(&quasi.value.raw);
                        if let Some(value) = template.expressions.get(index) {
                            spelled.value(value.span(), is_edited);
                        }
                    }
                }
                _ => spelled.value(part.span(), is_edited),
            }
        }
        spelled.read_on();
        Some(spelled)
    }

    fn value(&mut self, span: Span, is_edited: bool) {
        self.read_on();
        self.text.push(HOLE);
        if let Some(hash) = self.hash.as_ref().filter(|_| is_edited) {
            let key = format!("{:08x}", hash.finish() as u32);
            self.text.extend(key.chars().chain([KEY_END]));
            self.watched.push(Watched { span, key });
        }
        self.read = self.text.len();
    }

    fn read_on(&mut self) {
        let mut rest = &self.text[self.read..];
        loop {
            let mut start = 0;
            if self.open.is_none() {
                let Some(opening) = openings(rest).next() else {
                    break;
                };
                (rest, start) = (&rest[opening.start..], opening.length);
                (self.open, self.hash) = (Some(opening), Some(DefaultHasher::new()));
            }
            if let Some(end) = self.open.as_ref().and_then(|it| it.end_in(&rest[start..])) {
                (self.open, self.hash, rest) = (None, None, &rest[start + end..]);
                continue;
            }
            self.hash.take_if(|_| rest.contains(HOLE));
            self.hash.iter_mut().for_each(|hash| rest.hash(hash));
            break;
        }
        self.read = self.text.len();
    }
}

/// Where code begins in markup.
struct Opening {
    start: usize,
    length: usize,
    /// What ends a handler. A script has its end tag.
    closer: Option<&'static [char]>,
}

impl Opening {
    /// Just after the code's end, in text that continues it.
    fn end_in(&self, text: &str) -> Option<usize> {
        match self.closer {
            Some(marks) => Some(text.find(marks)? + 1),
            None => (text.match_indices("</").map(|it| it.0 + 2))
                .find(|at| starts_with_tag_name(&text[*at..], "script"))
                .map(|at| at + "script".len()),
        }
    }
}

fn openings(text: &str) -> impl Iterator<Item = Opening> {
    text.match_indices(['<', 'o', 'O'])
        .filter_map(|(start, _)| {
            let (before, rest) = text.split_at(start);
            if let Some(name) = rest.strip_prefix('<') {
                let (length, closer) = ("<script".len(), None);
                return starts_with_tag_name(name, "script").then_some(Opening {
                    start,
                    length,
                    closer,
                });
            }
            if before.ends_with(|it: char| !it.is_ascii_whitespace() && !"\"'/".contains(it)) {
                return None;
            }
            let event = rest[1..].strip_prefix(['n', 'N'])?;
            let after = event.trim_start_matches(|it: char| it.is_ascii_alphabetic());
            let value = after
                .trim_ascii_start()
                .strip_prefix('=')?
                .trim_ascii_start();
            let (quote, closer): (_, &[char]) = match value.chars().next() {
                Some('"') => (1, &['"']),
                Some('\'') => (1, &['\'']),
                _ => (0, &[' ', '\t', '\n', '>']),
            };
            let (length, closer) = (rest.len() - value.len() + quote, Some(closer));
            (event.len() - after.len() > 2).then_some(Opening {
                start,
                length,
                closer,
            })
        })
}

/// Markup that the source carries in Base64 or percent-encoded.
fn decoded_markup(text: &str) -> Option<String> {
    let decoded = match text.contains("%3C") {
        true => percent_decode_str(text).decode_utf8().ok()?.into(),
        false => String::from_utf8(STANDARD.decode(text.trim()).ok()?).ok()?,
    };
    decoded.contains('<').then_some(decoded)
}

fn is_name(text: &str) -> bool {
    let is_letter = |it: char| it != HOLE && (it.is_alphabetic() || "_$".contains(it));
    text.len() <= MAX_NAME
        && text.starts_with(is_letter)
        && text
            .chars()
            .all(|it| it.is_alphanumeric() || "_$.".contains(it))
}

fn may_be_statement(text: &str) -> bool {
    let signs = ["(", "=", "++", "--", ";", "return "];
    signs.iter().any(|it| text.contains(it))
        && !text.starts_with("data:")
        && !text.trim_start().starts_with('<')
}
