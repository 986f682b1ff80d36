//! Property values and the conditions of at-rules.
//!
//! A custom property is cleaned like any other, so `var()` can only bring in addresses that
//! were checked. What is left is a string that becomes an address where it is used, as in
//! `image-set(var(--text))`. Functions are therefore listed, and that one takes no others.

use std::fmt::Write;

use cssparser::{Parser, Token};

use super::{Css, End, Refused, layout, lower, next};
use crate::{address, allow};

#[derive(Clone, Copy)]
pub(super) struct Context<'a> {
    /// Empty in the prelude of an at-rule.
    property: &'a str,
    inside: Inside,
}

#[derive(Clone, Copy, PartialEq)]
enum Inside {
    Nothing,
    Brackets,
    ImageSet,
    /// `attr()` or `type()`, which may hold no function and may not ask for a URL.
    Plain,
}

impl<'a> Context<'a> {
    pub const PRELUDE: Self = Self::of("");

    pub const fn of(property: &'a str) -> Self {
        Self {
            property,
            inside: Inside::Nothing,
        }
    }
}

impl Css<'_> {
    pub(super) fn values(
        &mut self,
        input: &mut Parser<'_>,
        context: Context<'_>,
    ) -> Result<End, Refused> {
        let start = self.out.len();
        let mut space = false;
        while let Some((token, source)) = next(input) {
            match token {
                Token::WhiteSpace(_) | Token::Comment(_) => {
                    space = true;
                    continue;
                }
                Token::Semicolon if context.inside == Inside::Nothing => return Ok(End::Semicolon),
                Token::CurlyBracketBlock if context.inside == Inside::Nothing => {
                    return Ok(End::Block);
                }
                Token::Delim('/' | '!') if self.out.ends_with('<') => space = true,
                _ => {}
            }
            let apart = space || self.out.len() == start;
            if std::mem::take(&mut space) && self.out.len() > start {
                self.out.push(' ');
            }
            let escaped = || source.as_bytes().contains(&b'\\');
            match token {
                Token::Ident(name)
                    if context.inside == Inside::Plain && name.eq_ignore_ascii_case("url") =>
                {
                    return Err(Refused);
                }
                Token::Ident(name) => self.identifier(&name)?,
                Token::Number { .. } | Token::Percentage { .. } | Token::Comma | Token::Colon => {
                    self.out.push_str(source);
                }
                Token::Dimension {
                    value, ref unit, ..
                } if !escaped() => {
                    let number = source.strip_suffix(&**unit).ok_or(Refused)?;
                    match layout::unit(&lower(unit), context.property, self.rem) {
                        layout::Unit::Same => self.out.push_str(source),
                        layout::Unit::Renamed(unit) => self.out.extend([number, unit]),
                        layout::Unit::Pixels(each) => {
                            let pixels = (value * each * 1000.0).round() / 1000.0;
                            if !pixels.is_finite() {
                                return Err(Refused);
                            }
                            if !apart {
                                self.out.push(' ');
                            }
                            write!(self.out, "{pixels}px").map_err(|_| Refused)?;
                        }
                    }
                }
                Token::Hash(_) | Token::IDHash(_) if !escaped() => self.out.push_str(source),
                Token::Delim(c) if !matches!(c, '\\' | ..' ') => self.out.push(c),
                Token::QuotedString(text) if context.inside == Inside::ImageSet => {
                    self.string(&address::picture(&text, self.options).ok_or(Refused)?);
                }
                Token::QuotedString(text) => self.string(&text),
                Token::UnquotedUrl(text) => {
                    // It is written with quotes, which makes it a level of nesting.
                    self.room_to_nest()?;
                    space = self.url(&text, context);
                }
                Token::Function(name) if name.eq_ignore_ascii_case("url") => {
                    self.nested(input, |css, input| {
                        let text = input.expect_string_cloned().map_err(|_| Refused)?;
                        space = css.url(&text, context);
                        Ok(())
                    })?;
                }
                Token::Function(name) => {
                    let name = lower(&name);
                    let inside = function(&name, context)?;
                    self.out.push_str(&name);
                    self.brackets(input, ['(', ')'], Context { inside, ..context })?;
                }
                Token::ParenthesisBlock | Token::SquareBracketBlock
                    if matches!(context.inside, Inside::Nothing | Inside::Brackets) =>
                {
                    let pair = if source == "(" {
                        ['(', ')']
                    } else {
                        ['[', ']']
                    };
                    self.brackets(
                        input,
                        pair,
                        Context {
                            inside: Inside::Brackets,
                            ..context
                        },
                    )?;
                }
                _ => return Err(Refused),
            }
        }
        Ok(End::Input)
    }

    fn brackets(
        &mut self,
        input: &mut Parser<'_>,
        [open, close]: [char; 2],
        context: Context<'_>,
    ) -> Result<(), Refused> {
        self.out.push(open);
        self.nested(input, |css, input| css.values(input, context).map(drop))?;
        self.out.push(close);
        Ok(())
    }

    /// Writes the address, or `none` so that the rest of a `background` still counts.
    /// Says whether a space must follow.
    fn url(&mut self, text: &str, context: Context<'_>) -> bool {
        let address = match address::reference(text) {
            Some(id) if allow::takes_reference(context.property) => {
                Some(["#", &id].concat().into())
            }
            _ => address::picture(text, self.options),
        };
        let Some(address) = address else {
            self.out.push_str("none");
            return true;
        };
        self.out.push_str("url(");
        self.string(&address);
        self.out.push(')');
        false
    }
}

fn function(name: &str, context: Context<'_>) -> Result<Inside, Refused> {
    match (name, context.inside) {
        ("type", Inside::ImageSet) => Ok(Inside::Plain),
        (_, Inside::ImageSet | Inside::Plain) => Err(Refused),
        _ if allow::css_function(name) => Ok(Inside::Brackets),
        ("image-set" | "-webkit-image-set", _) => Ok(Inside::ImageSet),
        ("attr", _) => Ok(Inside::Plain),
        ("selector" | "style" | "scroll-state", _) if context.property.is_empty() => {
            Ok(Inside::Brackets)
        }
        _ => Err(Refused),
    }
}
