//! Rewrites stylesheets, `style` attributes and single values.
//!
//! Every decision is made on cssparser's tokens, because escapes can disguise any word in the
//! text. The output is balanced, has no comments and never holds `</`, so sheets can be joined
//! and put in a `<style>`. Wherever a token is dropped or replaced a space takes its side, or
//! its neighbours could join into a token that was never checked.

mod layout;
mod rules;
mod selector;
mod value;

use cssparser::{ParseError, Parser, Token};

pub(crate) use layout::{Findings, Subject};

use crate::{Options, limits};

pub(crate) struct Css<'a> {
    options: &'a Options,
    /// How many pixels a `rem` stands for, if the author changed that.
    rem: Option<f32>,
    out: String,
    depth: usize,
    pub findings: Findings,
    pub too_deep: bool,
}

/// The declaration or rule at hand is left out.
struct Refused;

/// What ended a run of tokens.
#[derive(PartialEq)]
enum End {
    Input,
    Semicolon,
    Block,
}

impl<'a> Css<'a> {
    pub fn new(options: &'a Options, rem: Option<f32>) -> Self {
        let findings = Findings::default();
        Self {
            options,
            rem,
            out: String::new(),
            depth: 0,
            findings,
            too_deep: false,
        }
    }

    /// Runs `inside` on the contents of the block or function that was just read.
    fn nested<'i>(
        &mut self,
        input: &mut Parser<'i>,
        inside: impl FnOnce(&mut Self, &mut Parser<'i>) -> Result<(), Refused>,
    ) -> Result<(), Refused> {
        self.room_to_nest()?;
        self.depth += 1;
        let result = input.parse_nested_block(|input| {
            inside(self, input).map_err(|Refused| ParseError::<()>::unexpected_token())
        });
        self.depth -= 1;
        result.map_err(|_| Refused)
    }

    fn room_to_nest(&mut self) -> Result<(), Refused> {
        if self.depth < limits::CSS_DEPTH {
            return Ok(());
        }
        self.too_deep = true;
        Err(Refused)
    }

    fn identifier(&mut self, name: &str) -> Result<(), Refused> {
        let is_plain = |b: u8| b.is_ascii_alphanumeric() || b == b'-';
        if name.starts_with(|c: char| c.is_ascii_alphabetic()) && name.bytes().all(is_plain) {
            self.out.push_str(name);
            return Ok(());
        }
        // Before `/` or `>`, these would end the element or make a token of another kind.
        if name.contains('<') || name == "--" {
            return Err(Refused);
        }
        cssparser::serialize_identifier(name, &mut self.out).map_err(|_| Refused)
    }

    fn string(&mut self, text: &str) {
        const HEX: &[u8; 16] = b"0123456789abcdef";
        self.out.push('"');
        let mut written = 0;
        for (at, byte) in text.bytes().enumerate() {
            if matches!(byte, b'"' | b'\\' | b'<' | ..b' ') {
                self.out.push_str(&text[written..at]);
                let digits = [byte >> 4, byte & 15].map(|digit| HEX[usize::from(digit)]);
                self.out
                    .extend([b'\\', digits[0], digits[1], b' '].map(char::from));
                written = at + 1;
            }
        }
        self.out.push_str(&text[written..]);
        self.out.push('"');
    }
}

/// The next token with its source text.
#[inline]
fn next<'i>(input: &mut Parser<'i>) -> Option<(Token<'i>, &'i str)> {
    let start = input.position();
    let token = input.next_including_whitespace_and_comments().ok()?.clone();
    Some((token, input.slice_from(start)))
}

/// Passes over the rest of a refused declaration or prelude.
fn skip(input: &mut Parser<'_>) -> End {
    loop {
        match input.next() {
            Ok(Token::Semicolon) => return End::Semicolon,
            Ok(Token::CurlyBracketBlock) => return End::Block,
            Ok(_) => {}
            Err(_) => return End::Input,
        }
    }
}

/// Borrows `name` unless it has capitals.
fn lower(name: &str) -> std::borrow::Cow<'_, str> {
    if name.bytes().any(|b| b.is_ascii_uppercase()) {
        name.to_ascii_lowercase().into()
    } else {
        name.into()
    }
}
