//! The structure of a stylesheet: rules, at-rules and declarations, nested in any way.
//!
//! `@import` would bring in a sheet that we have not cleaned, and browsers ignore `@font-face`
//! in a shadow root, so neither is on the list whatever the options say.

use cssparser::{Parser, Token};

use super::layout::Block;
use super::value::Context;
use super::{Css, End, Refused, Subject, lower, skip};
use crate::allow;

/// What a block may hold.
#[derive(Clone, Copy, PartialEq)]
enum Level {
    /// Rules, at the top of a sheet or in its `@media` and the like.
    Sheet,
    /// Declarations and rules, inside a style rule or `@scope`.
    Rule(Subject),
    Keyframes,
    /// Declarations only.
    Keyframe,
    /// Declarations only.
    Attribute(Subject),
}

impl Css<'_> {
    /// Cleans the text of a `<style>` that has this `media` attribute.
    pub fn sheet(&mut self, source: &str, media: Option<&str>) -> &str {
        self.out.clear();
        self.out.reserve(source.len());
        let input = &mut Parser::new(source);
        let Some(media) = media.filter(|media| !media.trim().is_empty()) else {
            self.items(input, Level::Sheet);
            return &self.out;
        };
        self.out.push_str("@media ");
        self.depth += 1;
        let query = self.values(&mut Parser::new(media), Context::PRELUDE);
        if matches!(query, Ok(End::Input)) {
            self.out.push('{');
            self.items(input, Level::Sheet);
            self.out.push('}');
        } else {
            self.out.clear();
        }
        self.depth -= 1;
        &self.out
    }

    /// Cleans a `style` attribute.
    pub fn attribute(&mut self, source: &str, subject: Subject) -> &str {
        self.out.clear();
        self.items(&mut Parser::new(source), Level::Attribute(subject));
        &self.out
    }

    /// Cleans an SVG attribute that browsers read as the CSS property of the same name.
    pub fn presentation(&mut self, property: &str, source: &str) -> Option<&str> {
        self.out.clear();
        let end = self.values(&mut Parser::new(source), Context::of(property));
        matches!(end, Ok(End::Input)).then_some(&self.out)
    }

    fn items(&mut self, input: &mut Parser<'_>, level: Level) {
        let mut block = Block::default();
        loop {
            input.skip_whitespace();
            let (start, written) = (input.state(), self.out.len());
            let Ok(token) = input.next_including_whitespace_and_comments() else {
                break;
            };
            let item = match token.clone() {
                Token::Semicolon | Token::CloseCurlyBracket | Token::CDO | Token::CDC => Ok(()),
                Token::AtKeyword(name) => self.at_rule(input, &lower(&name), level),
                Token::Ident(name)
                    if !matches!(level, Level::Sheet | Level::Keyframes)
                        && let Some(item) = self.declaration(input, &name, level, &mut block) =>
                {
                    item
                }
                _ => {
                    self.out.truncate(written);
                    input.reset(&start);
                    self.rule(input, level)
                }
            };
            if item.is_err() {
                self.out.truncate(written);
            }
        }
        if level != Level::Keyframe {
            block.settle(&mut self.out, &mut self.findings);
        }
    }

    /// Gives `None` if this turns out to be a nested rule, such as `li:hover { … }`.
    fn declaration(
        &mut self,
        input: &mut Parser<'_>,
        name: &str,
        level: Level,
        block: &mut Block,
    ) -> Option<Result<(), Refused>> {
        input.expect_colon().ok()?;
        let is_custom = name.starts_with("--");
        let name = if is_custom { name.into() } else { lower(name) };
        let named = self.identifier(&name);
        self.out.push(':');
        let value_at = self.out.len();
        let value = named.and_then(|()| self.values(input, Context::of(&name)));
        let refused = value.is_err() || allow::is_refused_property(&name);
        match value.unwrap_or_else(|Refused| skip(input)) {
            End::Block if !is_custom => return None,
            End::Block => {
                while skip(input) == End::Block {}
                return Some(Err(Refused));
            }
            _ if refused => return Some(Err(Refused)),
            _ => {}
        }
        let value = &self.out[value_at..];
        // A picture for a cursor is painted wherever it reaches, and `var()` could carry one.
        if name == "cursor" && value.contains('(') {
            return Some(Err(Refused));
        }
        block.note(&name, value);
        if let Level::Rule(subject) | Level::Attribute(subject) = level {
            self.findings.note(subject, &name, value, self.depth);
        }
        self.out.push(';');
        Some(Ok(()))
    }

    fn rule(&mut self, input: &mut Parser<'_>, level: Level) -> Result<(), Refused> {
        let start = self.out.len();
        let prelude = match level {
            Level::Sheet | Level::Rule(_) => self.selectors(input, level != Level::Sheet),
            Level::Keyframes => self.values(input, Context::PRELUDE),
            Level::Keyframe | Level::Attribute(_) => Err(Refused),
        };
        if prelude.inspect_err(|Refused| _ = skip(input))? != End::Block || self.out.len() == start
        {
            return Err(Refused);
        }
        let inner = match level {
            Level::Keyframes if self.out[start..].contains(['(', ':']) => return Err(Refused),
            Level::Keyframes => Level::Keyframe,
            Level::Sheet => Level::Rule(Subject::of(&self.out[start..])),
            _ => Level::Rule(Subject::Other),
        };
        self.block(input, inner)
    }

    fn at_rule(&mut self, input: &mut Parser<'_>, name: &str, level: Level) -> Result<(), Refused> {
        let inner = match (name, level) {
            (_, Level::Keyframes | Level::Keyframe | Level::Attribute(_)) => None,
            ("media" | "supports" | "container" | "layer" | "starting-style", _) => Some(level),
            ("keyframes" | "-webkit-keyframes", _) => Some(Level::Keyframes),
            ("scope", _) => Some(Level::Rule(Subject::Other)),
            ("property", Level::Sheet) => return self.registered_property(input),
            _ => None,
        };
        let Some(inner) = inner else {
            skip(input);
            return Err(Refused);
        };
        self.out.extend(["@", name, " "]);
        let prelude = match name {
            "scope" => self.scope(input, level != Level::Sheet),
            _ => self.values(input, Context::PRELUDE),
        };
        match prelude.inspect_err(|Refused| _ = skip(input))? {
            End::Block => self.block(input, inner),
            End::Semicolon if name == "layer" => {
                self.out.push(';');
                Ok(())
            }
            _ => Err(Refused),
        }
    }

    /// `@property` registers a name for the whole page, so only its initial value is kept.
    fn registered_property(&mut self, input: &mut Parser<'_>) -> Result<(), Refused> {
        let name = input.try_parse(|input| input.expect_ident_cloned());
        let (End::Block, Ok(name)) = (skip(input), name) else {
            return Err(Refused);
        };
        if !name.starts_with("--") {
            return Err(Refused);
        }
        self.out.push_str(":where(inert-html){");
        self.identifier(&name)?;
        self.out.push(':');
        self.nested(input, |css, input| {
            while input
                .try_parse(|input| input.expect_ident_matching("initial-value"))
                .is_err()
            {
                if skip(input) == End::Input {
                    return Err(Refused);
                }
            }
            input.expect_colon().map_err(|_| Refused)?;
            let end = css.values(input, Context::of(&name))?;
            while input.next().is_ok() {}
            if end == End::Block {
                Err(Refused)
            } else {
                Ok(())
            }
        })?;
        self.out.push_str(";}");
        Ok(())
    }

    fn block(&mut self, input: &mut Parser<'_>, level: Level) -> Result<(), Refused> {
        self.out.push('{');
        self.nested(input, |css, input| {
            css.items(input, level);
            Ok(())
        })?;
        self.out.push('}');
        Ok(())
    }
}
