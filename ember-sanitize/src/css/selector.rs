//! Rewrites selectors to match the rewritten markup, and never the shadow host.

use cssparser::{Parser, Token};

use super::{Css, End, Refused, lower, next};
use crate::allow::{self, ROOT_SELECTOR};

/// Matches nothing, and leaves the other selectors of its list working.
const NOTHING: &str = "[inert-none]";

#[derive(Clone, Copy, PartialEq)]
enum Part {
    Prelude,
    /// The argument of `:is()` and the like.
    List,
    /// The argument of `:nth-child()` or `:lang()`, whose words are not element names.
    Words,
}

impl Css<'_> {
    /// Unless `nested`, `&` and `:scope` mean the root, which here would be the host.
    pub(super) fn selectors(
        &mut self,
        input: &mut Parser<'_>,
        nested: bool,
    ) -> Result<End, Refused> {
        self.selector_part(input, Part::Prelude, nested)
    }

    /// The prelude of `@scope`. Without a start of its own, it would start at the host.
    pub(super) fn scope(&mut self, input: &mut Parser<'_>, nested: bool) -> Result<End, Refused> {
        if input
            .try_parse(|input| input.expect_parenthesis_block())
            .is_ok()
        {
            self.argument(input, Part::List, nested)?;
        } else {
            self.out.push_str("(inert-body)");
        }
        if input
            .try_parse(|input| input.expect_ident_matching("to"))
            .is_ok()
        {
            input
                .try_parse(|input| input.expect_parenthesis_block())
                .map_err(|_| Refused)?;
            self.out.push_str(" to ");
            self.argument(input, Part::List, true)?;
        }
        input
            .try_parse(|input| input.expect_curly_bracket_block())
            .map_err(|_| Refused)?;
        Ok(End::Block)
    }

    fn selector_part(
        &mut self,
        input: &mut Parser<'_>,
        mut part: Part,
        nested: bool,
    ) -> Result<End, Refused> {
        let start = self.out.len();
        let mut space = false;
        while let Some((token, source)) = next(input) {
            match token {
                Token::WhiteSpace(_) | Token::Comment(_) => {
                    space = true;
                    continue;
                }
                Token::Semicolon if part == Part::Prelude => return Ok(End::Semicolon),
                Token::CurlyBracketBlock if part == Part::Prelude => return Ok(End::Block),
                _ => {}
            }
            if std::mem::take(&mut space) && self.out.len() > start {
                self.out.push(' ');
            }
            match token {
                Token::Delim('.') => {
                    let state = input.state();
                    let Some((Token::Ident(class), _)) = next(input) else {
                        input.reset(&state);
                        return Err(Refused);
                    };
                    self.out.push('.');
                    self.identifier(&class)?;
                }
                Token::Colon => self.pseudo(input, nested)?,
                Token::Ident(word) if part == Part::Words => {
                    self.identifier(&word)?;
                    if word.eq_ignore_ascii_case("of") {
                        part = Part::List;
                    }
                }
                Token::Ident(name) if allow::svg_element(&name) => self.out.push_str(&name),
                Token::Ident(name) => match &*lower(&name) {
                    name if allow::html_element(name) || allow::math_element(name) => {
                        self.out.push_str(name)
                    }
                    name => self.out.push_str(&allow::stand_in(name)),
                },
                Token::IDHash(id) => {
                    self.out.push('#');
                    self.identifier(&allow::prefixed(&id))?;
                }
                Token::Delim('&') if !nested => self.replacement(ROOT_SELECTOR)?,
                Token::Comma | Token::Delim('>' | '+' | '~' | '*' | '&') => {
                    self.out.push_str(source)
                }
                Token::SquareBracketBlock => self.nested(input, Self::attribute_selector)?,
                Token::QuotedString(text) if part == Part::Words => self.string(&text),
                Token::Number { .. } | Token::Dimension { .. } | Token::Delim('-')
                    if part == Part::Words && !source.contains('\\') =>
                {
                    self.out.push_str(source);
                }
                _ => return Err(Refused),
            }
        }
        Ok(End::Input)
    }

    fn pseudo(&mut self, input: &mut Parser<'_>, nested: bool) -> Result<(), Refused> {
        let state = input.state();
        let (colons, token) = match next(input) {
            Some((Token::Colon, _)) => ("::", next(input)),
            token => (":", token),
        };
        match token {
            Some((Token::Ident(name), _)) => match &*lower(&name) {
                "root" => self.replacement(ROOT_SELECTOR),
                "scope" if !nested => self.replacement(ROOT_SELECTOR),
                "host" => self.replacement(NOTHING),
                "link" | "any-link" => self.replacement(":is(inert-a)"),
                "target" => self.replacement("[inert-target]"),
                "checked" => self.replacement("[checked]"),
                "disabled" => self.replacement("[disabled]"),
                name => {
                    self.out.push_str(colons);
                    self.identifier(name)
                }
            },
            Some((Token::Function(name), _)) => {
                let name = lower(&name);
                let part = match &*name {
                    "is" | "not" | "where" | "has" => Part::List,
                    "nth-child" | "nth-last-child" | "nth-of-type" | "nth-last-of-type"
                    | "lang" | "dir" => Part::Words,
                    _ => {
                        self.nested(input, |_, input| {
                            while input.next().is_ok() {}
                            Ok(())
                        })?;
                        return self.replacement(NOTHING);
                    }
                };
                self.out.extend([colons, &name]);
                self.argument(input, part, nested)
            }
            _ => {
                input.reset(&state);
                Err(Refused)
            }
        }
    }

    fn argument(
        &mut self,
        input: &mut Parser<'_>,
        part: Part,
        nested: bool,
    ) -> Result<(), Refused> {
        self.out.push('(');
        self.nested(input, |css, input| {
            css.selector_part(input, part, nested).map(drop)
        })?;
        self.out.push(')');
        Ok(())
    }

    fn replacement(&mut self, selector: &str) -> Result<(), Refused> {
        self.room_to_nest()?;
        self.out.push_str(selector);
        Ok(())
    }

    fn attribute_selector(&mut self, input: &mut Parser<'_>) -> Result<(), Refused> {
        let name = input.expect_ident_cloned().map_err(|_| Refused)?;
        self.out.push('[');
        match &*lower(&name) {
            renamed @ ("href" | "popover") => self.out.extend([allow::PREFIX, renamed]),
            _ => self.identifier(&name)?,
        }
        if let Ok(token) = input.next() {
            let operator = match token {
                Token::Delim('=') => "=",
                Token::IncludeMatch => "~=",
                Token::DashMatch => "|=",
                Token::PrefixMatch => "^=",
                Token::SuffixMatch => "$=",
                Token::SubstringMatch => "*=",
                _ => return Err(Refused),
            };
            self.out.push_str(operator);
            let value = input.expect_ident_or_string().map_err(|_| Refused)?;
            if name.eq_ignore_ascii_case("id") && !matches!(operator, "$=" | "*=") {
                self.string(&allow::prefixed(value));
            } else {
                self.string(value);
            }
            if let Ok(flag) = input.try_parse(|input| input.expect_ident_cloned()) {
                self.identifier(&flag)?;
            }
        }
        self.out.push(']');
        Ok(())
    }
}
