//! What an app and a card's review have in common: code, a place in the user's answers, and a
//! place to ask in.

use std::rc::Rc;

use ember_broker::Rules;
use ember_policy::{Question, Subject};

use super::block::FoundBlock;
use super::log::Log;
use super::owner::CardName;
use crate::chat::identity::{character_key, holder_key};
use crate::protocol::{AppId, CallId, ConsentRequest, Holder, Millis, Note};

/// Stands for the source and the message in the answers for a card.
const CARD: &str = "card";

/// An app or a review. Both take their ids from one series.
pub trait Party {
    fn id(&self) -> AppId;
    /// The key of its chat.
    fn chat(&self) -> &str;
    /// The card that it is, or is a part of.
    fn card(&self) -> Option<&CardName>;
    /// An app's block, or all of a card's.
    fn blocks(&self) -> &[Rc<FoundBlock>];
    /// Who it is to the policy.
    fn subject(&self) -> &Rc<Subject>;
    fn dialogue(&self) -> &Dialogue;

    /// Whether it has a request on show.
    fn is_asking(&self) -> bool {
        self.dialogue().request.is_some()
    }
}

/// What a party has to say to the user.
#[derive(Default)]
pub struct Dialogue {
    pub request: Option<OpenRequest>,
    /// With the time at which it goes away by itself.
    pub note: Option<(Note, Option<Millis>)>,
    pub log: Log,
}

pub struct OpenRequest {
    pub shown: ConsentRequest,
    pub kind: RequestKind,
}

pub enum RequestKind {
    Permissions(Question),
    /// The user wants to change an earlier no.
    SecondThoughts(Question),
    /// Whether this call, which is allowed, is meant.
    Confirmation(CallId),
    /// The capability at this place in the registry has made it, and is told the answer.
    Own(usize),
}

/// All the parts of a card are one to the user's answers, in every chat.
pub(super) fn card_identity(card: &CardName) -> Subject {
    Subject {
        source: CARD.into(),
        chat: character_key(&card.avatar),
        message: CARD.into(),
        card: Some(card.created),
        lorebooks: card.lorebook.iter().cloned().collect(),
        title: card.name.clone(),
        ..Subject::default()
    }
}

/// An answer for a lorebook or a preset holds in every chat. `None` for a card.
pub(super) fn holder_identity(holder: &Holder, name: &str) -> Option<Subject> {
    Some(Subject {
        source: "templates".into(),
        chat: holder_key(holder)?,
        message: "templates".into(),
        title: name.into(),
        ..Subject::default()
    })
}

/// Adds what these blocks may ask for. One that does not parse adds nothing.
pub(super) fn with_needs(
    mut subject: Subject,
    blocks: &[Rc<FoundBlock>],
    rules: &Rules,
) -> Subject {
    for code in blocks.iter().filter_map(|it| it.code().ok()) {
        let (permissions, origins) = (code.permissions(), code.analysis.origins.iter());
        subject.permissions.extend(permissions);
        (subject.origins).extend(origins.flat_map(|it| rules.origin(it)));
    }
    for block in blocks {
        subject.permissions.extend(block.missed.borrow().keys());
    }
    subject.reads_story |= any_reads_story(blocks);
    subject
}

pub(super) fn any_reads_story(blocks: &[Rc<FoundBlock>]) -> bool {
    let has_read = |it: &Rc<FoundBlock>| it.missed.borrow().keys().any(|it| it.reveals_story());
    blocks
        .iter()
        .any(|it| it.is_filled_with_story() || has_read(it))
        || (blocks.iter().filter_map(|it| it.code().ok())).any(|code| {
            code.analysis.tavern_helper || code.permissions().iter().any(|it| it.reveals_story())
        })
}

/// Whether one of a card's parts may be given the messages' text in a stand-in for the page.
pub(super) fn any_reads_page(parts: &[Rc<FoundBlock>]) -> bool {
    (parts.iter()).any(|part| part.shows(|it| it.page_use == ember_analysis::PageUse::Reads))
}
