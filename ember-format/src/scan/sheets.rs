//! Which markup a script or a `<style>` elsewhere in the message is meant for.

use std::collections::HashSet;

use ember_syntax::html::{Token, Tokens};

/// The `<style>` elements that cards may borrow.
pub(super) struct Sheets {
    markup: String,
    /// A sheet is scoped to its block, so each card is searched for and gets a copy, up to this.
    allowance: usize,
}

impl Sheets {
    /// The sheets in these pieces of a message of this length.
    pub fn new<'a>(holders: impl Iterator<Item = &'a str>, message_length: usize) -> Self {
        let sheets = holders.flat_map(|holder| {
            Tokens::new(holder).filter_map(|token| match token {
                Token::Start(tag) if tag.name == "style" && tag.text.as_ref()?.end < tag.end => {
                    Some(&holder[tag.range.start..tag.end])
                }
                _ => None,
            })
        });
        Self {
            markup: sheets.collect(),
            allowance: message_length.saturating_mul(16).saturating_add(1 << 20),
        }
    }

    pub fn markup(&self) -> &str {
        &self.markup
    }

    /// Whether they have one of the card's ids or classes.
    pub fn name_part_of(&mut self, card: &str) -> bool {
        !self.markup.is_empty()
            && names(card).any(|name| self.afford() && mentions(&self.markup, &name))
    }

    /// Whether they have one of the card's ids, classes, elements or custom properties.
    pub fn style(&mut self, card: &str) -> bool {
        let selects = |sheets: &Self, element: &str| {
            sheets.markup.match_indices(element).any(|(at, _)| {
                let (before, after) = (&sheets.markup[..at], &sheets.markup[at + element.len()..]);
                before.ends_with(|it: char| it.is_whitespace() || ",>+~{}(".contains(it))
                    && after.starts_with(|it: char| it.is_whitespace() || ",>+~{:[)".contains(it))
            })
        };
        let mut elements = HashSet::new();
        !self.markup.is_empty()
            && (card.contains("var(--") && self.afford() && self.markup.contains("--")
                || self.name_part_of(card)
                || Tokens::new(card).any(|token| match token {
                    Token::Start(tag) if elements.insert(tag.name.clone()) => {
                        self.afford() && selects(self, &tag.name)
                    }
                    _ => false,
                }))
    }

    fn afford(&mut self) -> bool {
        self.allowance = self.allowance.saturating_sub(self.markup.len());
        self.allowance > 0
    }
}

/// The ids and classes in `markup`.
pub(super) fn names(markup: &str) -> impl Iterator<Item = String> {
    let attributes = Tokens::new(markup).flat_map(|token| match token {
        Token::Start(tag) => tag.attributes,
        _ => Vec::new(),
    });
    attributes
        .filter(|attribute| matches!(&*attribute.name, "id" | "class"))
        .flat_map(|it| Vec::from_iter(it.value.split_ascii_whitespace().map(String::from)))
}

/// Whether a script or sheet has `name` as a string or in a selector.
pub(super) fn mentions(code: &str, name: &str) -> bool {
    code.match_indices(name).any(|(at, _)| {
        code[..at].ends_with(['#', '.', '"', '\'', '`'])
            && !code[at + name.len()..]
                .starts_with(|c: char| c.is_alphanumeric() || c == '-' || c == '_')
    })
}
