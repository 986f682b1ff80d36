//! Follows a source up to each macro, to know how a value has to be spelled there.
//!
//! The real parsers cannot say, because a source with macros in it does not parse.

use std::fmt::Write;

use serde_json::Value;
use serde_json::value::RawValue;

use super::after;
use crate::Runtime;

pub(super) struct Reader {
    /// What ends the element or attribute that we are in. `None` in markup, and in JavaScript alone.
    end: Option<&'static str>,
    language: Language,
    /// What closes each string, comment and brace that is open in code.
    open: Vec<&'static str>,
    /// Whether a `/` here would divide.
    after_operand: bool,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Language {
    Markup,
    /// A stylesheet or a data script, where entities are not decoded.
    Raw,
    Code,
}

impl Reader {
    pub fn new(runtime: Runtime) -> Self {
        Self {
            end: None,
            language: match runtime {
                Runtime::Javascript => Language::Code,
                Runtime::Html => Language::Markup,
            },
            open: Vec::new(),
            after_operand: false,
        }
    }

    pub fn read(&mut self, mut text: &str) {
        while let Some(next) = text.chars().next() {
            let skipped = match self.language {
                _ if self.end.is_some_and(|end| after(text, end).is_some()) => {
                    *self = Self::new(Runtime::Html);
                    None
                }
                Language::Markup => self.markup(text),
                Language::Raw => None,
                Language::Code => self.code(text, next),
            };
            text = skipped.unwrap_or(&text[next.len_utf8()..]);
        }
    }

    /// Adds a value's text so that the page, or the script, gets exactly that text.
    pub fn write(&mut self, text: &str, out: &mut String) {
        let in_attribute = self.end.is_some_and(|end| end.len() == 1);
        let bare = self.open.last().is_none_or(|it| *it == "}");
        let mut spelled = String::new();
        match self.language {
            Language::Markup => return push_entities(text, out),
            Language::Raw => spelled = text.replace("</", "<\\/").replace("<!--", "<\\!--"),
            Language::Code if bare => {
                let is_json = serde_json::from_str::<&RawValue>(text).is_ok();
                let quoted = (!is_json).then(|| Value::from(text).to_string());
                spelled = quoted.as_deref().unwrap_or(text).replace('<', "\\u003c");
            }
            Language::Code => {
                for character in text.chars() {
                    if character.is_control() || "\\'\"`${<*/".contains(character) {
                        let _ = write!(spelled, "\\u{:04x}", u32::from(character));
                    } else {
                        spelled.push(character);
                    }
                }
            }
        }
        self.after_operand = true;
        if in_attribute {
            push_entities(&spelled, out);
        } else {
            out.push_str(&spelled);
        }
    }

    fn markup<'a>(&mut self, text: &'a str) -> Option<&'a str> {
        let (language, end, rest) = if let Some(rest) = after(text, "<script") {
            let (attributes, rest) = rest.split_once('>').unwrap_or((rest, ""));
            let attributes = attributes.to_ascii_lowercase();
            let is_code = !attributes.contains("type")
                || ["script", "module", "json"]
                    .iter()
                    .any(|it| attributes.contains(it));
            let language = if is_code {
                Language::Code
            } else {
                Language::Raw
            };
            (language, "</script", rest)
        } else if let Some(rest) = after(text, "<style") {
            (Language::Raw, "</style", rest)
        } else {
            let name = after(text.strip_prefix([' ', '\t', '\n'])?, "on")?;
            let value = name.trim_start_matches(|it: char| it.is_ascii_alphabetic());
            let value = value.strip_prefix('=')?;
            let quote = ["\"", "'"].into_iter().find(|it| value.starts_with(it))?;
            (Language::Code, quote, &value[1..])
        };
        (self.language, self.end) = (language, Some(end));
        Some(rest)
    }

    fn code<'a>(&mut self, text: &'a str, next: char) -> Option<&'a str> {
        let closer = self.open.last().copied();
        let mut enter = |opener: &str, closer| {
            let rest = text.strip_prefix(opener)?;
            self.open.push(closer);
            Some(rest)
        };
        match closer {
            Some(closer) if text.starts_with(closer) => {
                self.open.pop();
                self.after_operand |= !matches!(closer, "\n" | "*/");
                Some(&text[closer.len()..])
            }
            None | Some("}") => {
                let entered = enter("//", "\n").or_else(|| enter("/*", "*/"));
                if entered.is_some() || next.is_whitespace() {
                    return entered;
                }
                let divides = self.after_operand;
                self.after_operand = next.is_alphanumeric() || "_$)]".contains(next);
                match next {
                    '{' => enter("{", "}"),
                    '"' => enter("\"", "\""),
                    '\'' => enter("'", "'"),
                    '`' => enter("`", "`"),
                    '/' if !divides => enter("/", "/"),
                    _ => None,
                }
            }
            Some("\n" | "*/") => None,
            Some(_) if next == '\\' => {
                let escaped = text[1..].chars().next()?;
                Some(&text[1 + escaped.len_utf8()..])
            }
            Some("`") => enter("${", "}"),
            // None of the others spans lines, so a wrong guess ends with its line.
            Some(_) if next == '\n' => {
                self.open.pop();
                None
            }
            Some("/") => enter("[", "]"),
            Some(_) => None,
        }
    }
}

fn push_entities(text: &str, out: &mut String) {
    for character in text.chars() {
        if "&<>\"'\n".contains(character) {
            let _ = write!(out, "&#{};", u32::from(character));
        } else {
            out.push(character);
        }
    }
}
