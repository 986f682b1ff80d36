//! Runs html5ever, and stops it before it can become slow.
//!
//! The HTML algorithm is quadratic in nesting depth, in the attributes of a tag and in
//! unclosed formatting elements. Counting tags in the text cannot bound these, because only
//! the parser knows which tags close which. So a meter sits between its tokenizer and its
//! tree builder, and the source is fed in small pieces.

use std::cell::{Cell, RefCell};
use std::collections::HashSet;

use html5ever::interface::{Tracer, TreeSink, create_element};
use html5ever::tendril::StrTendril;
use html5ever::tokenizer::{
    BufferQueue, Doctype, Tag, TagKind, Token, TokenSink, TokenSinkResult, Tokenizer, TokenizerOpts,
};
use html5ever::tree_builder::{TreeBuilder, TreeBuilderOpts};
use html5ever::{LocalName, QualName, TokenizerResult, local_name, ns};

use crate::tree::{Id, Sink, Tree};
use crate::{Error, limits};

const PIECE_BYTES: usize = 4096;
/// About ten times what the largest honest document needs.
const STEPS: usize = 30_000_000;
/// Made-up names share one hash table with a fixed key, which a crafted set would clog.
const MADE_UP_NAMES: usize = 2000;
const TAGS_BETWEEN_CENSUSES: usize = 32;

/// Parses as a tab with scripts off would, but never in quirks mode: the chat page is not in it.
pub(crate) fn document(html: &str) -> Result<Tree, Error> {
    let options = TreeBuilderOpts {
        scripting_enabled: false,
        ..Default::default()
    };
    let builder = TreeBuilder::new(Sink::new(html.len()), options);
    let doctype = Doctype {
        name: Some("html".into()),
        ..Default::default()
    };
    let _ = builder.process_token(Token::DoctypeToken(doctype), 1);
    run(builder, html.trim_start_matches('\u{feff}'))
}

/// Parses as `innerHTML` on a `div` does.
pub(crate) fn fragment(html: &str) -> Result<Tree, Error> {
    let sink = Sink::new(html.len());
    let div = create_element(
        &sink,
        QualName::new(None, ns!(html), local_name!("div")),
        Vec::new(),
    );
    run(
        TreeBuilder::new_for_fragment(sink, div, None, Default::default()),
        html,
    )
}

fn run(builder: TreeBuilder<Id, Sink>, html: &str) -> Result<Tree, Error> {
    if html.len() > limits::BYTES {
        return Err(Error::TooLarge);
    }
    let options = TokenizerOpts {
        discard_bom: false,
        ..Default::default()
    };
    let tokenizer = Tokenizer::new(
        Meter {
            builder,
            seen: Seen::default(),
        },
        options,
    );
    let seen = &tokenizer.sink.seen;
    let input = BufferQueue::default();
    let mut long_tags_checked = false;
    let mut rest = html;
    while !rest.is_empty() {
        let piece;
        (piece, rest) = rest.split_at(rest.floor_char_boundary(PIECE_BYTES));
        input.push_back(StrTendril::from_slice(piece));
        while !matches!(tokenizer.feed(&input), TokenizerResult::Done) {}
        seen.error.get().map_or(Ok(()), Err)?;
        // The tokenizer is inside one long tag, where the meter cannot see what it is doing.
        if !seen.a_token.take() && !long_tags_checked {
            long_tags_checked = true;
            check_long_tags(html)?;
        }
    }
    tokenizer.end();
    seen.error.get().map_or(Ok(()), Err)?;
    let is_page = seen.a_page_tag.get();
    let mut tree = tokenizer.sink.builder.sink.finish();
    tree.is_page = is_page;
    Ok(tree)
}

struct Meter {
    builder: TreeBuilder<Id, Sink>,
    seen: Seen,
}

#[derive(Default)]
struct Seen {
    error: Cell<Option<Error>>,
    a_token: Cell<bool>,
    a_page_tag: Cell<bool>,
    tags: Cell<usize>,
    made_up_names: RefCell<HashSet<LocalName>>,
    /// At the last census: the open elements plus the formatting elements awaiting reopening.
    held: Cell<usize>,
    /// At the last census: those formatting elements and their attributes.
    formatting: Cell<usize>,
}

impl Meter {
    fn admit(&self, tag: &mut Tag) -> Result<(), Error> {
        let seen = &self.seen;
        if tag.attrs.len() > limits::ATTRIBUTES {
            return Err(Error::TooManyAttributes);
        }
        let names = tag.attrs.iter().map(|attribute| &attribute.name.local);
        for name in names.chain([&tag.name]).filter(|name| name.is_dynamic()) {
            let mut known = seen.made_up_names.borrow_mut();
            if known.insert(name.clone()) && known.len() > MADE_UP_NAMES {
                return Err(Error::TooTangled);
            }
        }
        if tag.kind == TagKind::EndTag {
            return Ok(());
        }
        match tag.name {
            local_name!("html") | local_name!("head") | local_name!("body") => {
                seen.a_page_tag.set(true)
            }
            // The text is decoded already, so the builder need not look for an encoding.
            local_name!("meta") => tag.attrs.clear(),
            // The builder compares it with each of its kind that is open, without asking the sink.
            ref name if is_formatting(name) => {
                self.builder
                    .sink
                    .charge(8 * seen.formatting.get() * (1 + tag.attrs.len()));
            }
            _ => {}
        }
        seen.tags.set(seen.tags.get() + 1);
        if seen.tags.get().is_multiple_of(TAGS_BETWEEN_CENSUSES) {
            seen.held.set(0);
            seen.formatting.set(0);
            self.builder.trace_handles(self);
        }
        Ok(())
    }

    fn check(&self) -> Result<(), Error> {
        let sink = &self.builder.sink;
        // An open formatting element is held twice. The writer applies the exact limit.
        if self.seen.held.get() > 2 * limits::DEPTH + 16 {
            Err(Error::TooDeep)
        } else if sink.elements.get() > limits::ELEMENTS {
            Err(Error::TooManyElements)
        } else if sink.steps.get() > STEPS {
            Err(Error::TooTangled)
        } else if sink.overfull_element.get() {
            Err(Error::TooManyAttributes)
        } else {
            Ok(())
        }
    }
}

impl TokenSink for Meter {
    type Handle = Id;

    fn process_token(&self, mut token: Token, line: u64) -> TokenSinkResult<Id> {
        let admitted = match &mut token {
            _ if self.seen.error.get().is_some() => return TokenSinkResult::Continue,
            Token::ParseError(_) => return TokenSinkResult::Continue,
            Token::TagToken(tag) => self.admit(tag),
            Token::DoctypeToken(_) => {
                self.seen.a_page_tag.set(true);
                Ok(())
            }
            _ => Ok(()),
        };
        self.seen.a_token.set(true);
        if let Err(error) = admitted.and_then(|()| self.check()) {
            self.seen.error.set(Some(error));
            return TokenSinkResult::Continue;
        }
        self.builder.process_token(token, line)
    }

    fn adjusted_current_node_present_but_not_in_html_namespace(&self) -> bool {
        self.builder
            .adjusted_current_node_present_but_not_in_html_namespace()
    }
}

impl Tracer for Meter {
    type Handle = Id;

    fn trace_handle(&self, id: &Id) {
        let node = self.builder.sink.node(*id);
        self.seen.held.update(|held| held + 1);
        if is_formatting(&node.name.local) {
            self.seen
                .formatting
                .update(|sum| sum + 1 + node.attributes.len());
        }
    }
}

fn is_formatting(name: &str) -> bool {
    matches!(
        name,
        "a" | "b"
            | "big"
            | "code"
            | "em"
            | "font"
            | "i"
            | "nobr"
            | "s"
            | "small"
            | "strike"
            | "strong"
            | "tt"
            | "u"
    )
}

/// Refuses a source in which anything that could be a tag has far too many attributes.
///
/// Whether a `<` opens a tag depends on the tree, so every `<` is followed at once: for each
/// state of the tokenizer, `counts` has the most attributes that any reading has in it.
fn check_long_tags(html: &str) -> Result<(), Error> {
    const STATES: [InTag; 9] = {
        use InTag::*;
        [
            Opened,
            TagName,
            Between,
            Name,
            AfterName,
            BeforeValue,
            Unquoted,
            Single,
            Double,
        ]
    };
    let mut counts = [None::<usize>; STATES.len()];
    let mut previous_was_plain = false;
    for byte in html.bytes() {
        // A second letter in a row moves no reading, which makes base64 quick to pass.
        let is_plain = byte.is_ascii_alphanumeric();
        if std::mem::replace(&mut previous_was_plain, is_plain) && is_plain {
            continue;
        }
        let mut next = [None; STATES.len()];
        next[InTag::Opened as usize] = (byte == b'<').then_some(0);
        for (state, count) in STATES.into_iter().zip(counts) {
            if let Some(count) = count
                && let Some(to) = state.after(byte)
            {
                let count = count + usize::from(to == InTag::Name && state != InTag::Name);
                if count > 8 * limits::ATTRIBUTES {
                    return Err(Error::TooManyAttributes);
                }
                next[to as usize] = next[to as usize].max(Some(count));
            }
        }
        counts = next;
    }
    Ok(())
}

#[derive(Clone, Copy, PartialEq)]
enum InTag {
    Opened,
    TagName,
    Between,
    Name,
    AfterName,
    BeforeValue,
    Unquoted,
    Single,
    Double,
}

impl InTag {
    fn after(self, byte: u8) -> Option<Self> {
        use InTag::*;
        let blank = byte.is_ascii_whitespace();
        Some(match (self, byte) {
            (Single, b'\'') | (Double, b'"') => Between,
            (Single | Double, _) | (Opened, b'/') => self,
            (Opened, _) if byte.is_ascii_alphabetic() => TagName,
            (Opened, _) | (_, b'>') => return None,
            (Name | AfterName, _) if blank => AfterName,
            (BeforeValue, _) if blank => BeforeValue,
            _ if blank => Between,
            (BeforeValue, b'\'') => Single,
            (BeforeValue, b'"') => Double,
            (BeforeValue | Unquoted, _) => Unquoted,
            (_, b'/') => Between,
            (TagName, _) => TagName,
            (Name | AfterName, b'=') => BeforeValue,
            (Between | Name | AfterName, _) => Name,
        })
    }
}
