//! Has html5gum read one token at a given offset.
//!
//! Its own emitters copy all text, drop repeated attributes and cannot stop early. Callers here
//! jump about in a message, and most of what looks like a tag in prose is none.

use std::borrow::Cow;
use std::ops::Range;

use html5gum::{Emitter, State, Tokenizer};

use super::token::{Attribute, Tag, Token};

/// What surrounds a token.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Context {
    /// An HTML document or fragment.
    Markup,
    /// A `<` or a backtick among the names of attributes shows that this is no tag.
    Markdown,
}

/// The token whose `<` is at `start`, or else the offset at which it proved to be text.
pub fn token_at(source: &str, start: usize, context: Context) -> Result<Token<'_>, usize> {
    // The standard drops this without a token.
    if source[start..].starts_with("</>") {
        return Err(start + 3);
    }
    let builder = Builder {
        source,
        context,
        start,
        at: start,
        is_end: false,
        name: start..start,
        self_closing: false,
        attributes: Vec::new(),
        attribute: None,
        value: Vec::new(),
        outcome: None,
    };
    match Tokenizer::new_with_emitter(&source[start..], builder).next() {
        Some(Ok(outcome)) => outcome,
        None => Err(source.len()),
    }
}

struct Builder<'s> {
    source: &'s str,
    context: Context,
    start: usize,
    /// Just past the last byte that was read.
    at: usize,
    is_end: bool,
    name: Range<usize>,
    self_closing: bool,
    attributes: Vec<Attribute<'s>>,
    /// The name of the attribute that is being read, and where its value starts.
    attribute: Option<(Range<usize>, Option<usize>)>,
    value: Vec<u8>,
    outcome: Option<Result<Token<'s>, usize>>,
}

impl<'s> Builder<'s> {
    fn finish(&mut self, outcome: Result<Token<'s>, usize>) {
        self.outcome.get_or_insert(outcome);
    }

    fn lower_case(&self, range: Range<usize>) -> Cow<'s, str> {
        let name = &self.source[range];
        if name.bytes().any(|byte| byte.is_ascii_uppercase()) {
            name.to_ascii_lowercase().into()
        } else {
            name.into()
        }
    }

    /// html5gum says where a value's text starts. This adds its end and its quotes.
    fn value_at(&self, start: usize) -> (&'s str, Range<usize>) {
        let rest = &self.source[start..];
        let quote =
            (self.source[..start].chars().next_back()).filter(|it| matches!(it, '"' | '\''));
        let length = match quote {
            Some(quote) => rest.find(quote),
            None => rest.find(|it: char| it.is_ascii_whitespace() || it == '>'),
        };
        let (text, margin) = (&rest[..length.unwrap_or(0)], usize::from(quote.is_some()));
        (text, start - margin..start + text.len() + margin)
    }

    fn finish_attribute(&mut self) {
        let Some((name_range, value_start)) = self.attribute.take() else {
            return;
        };
        let (written, value_range) = match value_start {
            Some(start) => self.value_at(start),
            None => ("", name_range.end..name_range.end),
        };
        let value = if written.as_bytes() == self.value {
            written.into()
        } else {
            String::from_utf8_lossy(&self.value).into_owned().into()
        };
        self.value.clear();
        self.attributes.push(Attribute {
            name: self.lower_case(name_range.clone()),
            name_range,
            value,
            value_range,
        });
    }
}

impl<'s> Emitter for Builder<'s> {
    type Token = Result<Token<'s>, usize>;

    fn pop_token(&mut self) -> Option<Self::Token> {
        self.outcome.take()
    }

    fn move_position(&mut self, offset: isize) {
        self.at = self.at.saturating_add_signed(offset);
    }

    fn emit_string(&mut self, _: &[u8]) {
        self.finish(Err(self.start + 1));
    }

    /// A comment or doctype that is emitted in the same step as this has no end.
    fn emit_eof(&mut self) {
        if !matches!(self.outcome, Some(Err(_))) {
            self.outcome = Some(Ok(Token::Cut(self.start..self.source.len())));
        }
    }

    fn init_start_tag(&mut self) {
        self.name.start = self.start + "<".len();
    }

    fn init_end_tag(&mut self) {
        (self.is_end, self.name.start) = (true, self.start + "</".len());
    }

    fn push_tag_name(&mut self, _: &[u8]) {
        self.name.end = self.at;
    }

    fn set_self_closing(&mut self) {
        self.self_closing = true;
    }

    fn init_attribute(&mut self) {
        self.finish_attribute();
        self.attribute = Some((self.at - 1..self.at, None));
    }

    fn push_attribute_name(&mut self, part: &[u8]) {
        if let Some((name, _)) = &mut self.attribute {
            name.end = self.at;
        }
        if self.context == Context::Markdown
            && let Some(mark) = part.iter().position(|byte| matches!(byte, b'<' | b'`'))
        {
            self.finish(Err(self.at - part.len() + mark));
        }
    }

    fn init_attribute_value(&mut self) {
        if let Some((_, value_start)) = &mut self.attribute {
            *value_start = Some(self.at);
        }
    }

    fn push_attribute_value(&mut self, part: &[u8]) {
        self.value.extend(part);
    }

    fn emit_current_tag(&mut self) -> Option<State> {
        self.finish_attribute();
        let tag = Tag {
            name: self.lower_case(self.name.clone()),
            range: self.start..self.at,
            attributes: std::mem::take(&mut self.attributes),
            self_closing: self.self_closing,
            text: None,
            end: self.at,
        };
        let token = if self.is_end {
            Token::End
        } else {
            Token::Start
        };
        self.finish(Ok(token(tag)));
        None
    }

    fn emit_current_comment(&mut self) {
        self.finish(Ok(Token::Comment(self.start..self.at)));
    }

    fn emit_current_processing_instruction(&mut self) {
        self.emit_current_comment();
    }

    fn emit_current_doctype(&mut self) {
        self.finish(Ok(Token::Doctype(self.start..self.at)));
    }

    fn should_emit_errors(&mut self) -> bool {
        false
    }

    fn current_is_appropriate_end_tag_token(&mut self) -> bool {
        false
    }

    fn emit_error(&mut self, _: html5gum::Error) {}
    fn set_last_start_tag(&mut self, _: Option<&[u8]>) {}
    fn init_comment(&mut self) {}
    fn push_comment(&mut self, _: &[u8]) {}
    fn init_doctype(&mut self) {}
    fn set_force_quirks(&mut self) {}
    fn push_doctype_name(&mut self, _: &[u8]) {}
    fn set_doctype_public_identifier(&mut self, _: &[u8]) {}
    fn set_doctype_system_identifier(&mut self, _: &[u8]) {}
    fn push_doctype_public_identifier(&mut self, _: &[u8]) {}
    fn push_doctype_system_identifier(&mut self, _: &[u8]) {}
    fn init_processing_instruction(&mut self) {}
    fn push_processing_instruction_target(&mut self, _: &[u8]) {}
    fn push_processing_instruction_data(&mut self, _: &[u8]) {}
}
