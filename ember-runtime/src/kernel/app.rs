//! One app: whose it is, where it shows, and how far it has come.
//!
//! An app outlives its frame, so that scrolling away leaves the prompt as it was.

use std::any::Any;
use std::cell::OnceCell;
use std::rc::Rc;

use ember_broker::Rules;
use ember_format::Permission;
use ember_format::card::Script;
use ember_format::card_parts::Guide;
use ember_page::Page;
use ember_policy::{Attempt, Clicks, Question, Subject};
use ember_text::Text;
use ember_variables::mvu::Book;
use indexmap::IndexSet;

use super::block::FoundBlock;
use super::budget::Budget;
use super::log::Log;
use crate::chat::identity::{address_of, character_key};
use crate::limits;
use crate::protocol::{AppId, CallId, ConsentRequest, FrameId, Millis, Note, SlotId, Trouble};

/// Stands for the source and the message in the answers for a card.
const CARD: &str = "card";

pub struct App {
    pub id: AppId,
    pub owner: Owner,
    pub placement: Placement,
    pub found: Rc<FoundBlock>,
    /// For a review, the card's scripts and front ends.
    pub parts: Vec<Rc<FoundBlock>>,
    /// For a review, what else the card says.
    pub declared: Declared,
    /// For an app in the background, what the card says of it.
    pub script: Option<Rc<Script>>,
    pub life: Life,
    pub consent: Option<PendingConsent>,
    /// With the time at which it goes away by itself.
    pub note: Option<(Note, Option<Millis>)>,
    pub last_run: LastRun,
    /// When the user last clicked in it.
    pub touched: Option<Millis>,
    /// The position of the last message that it sent, or is about to.
    pub spoke_at: Option<usize>,
    /// Starts in a row that no click asked for.
    pub reloads: u32,
    /// It has changed its own message, and goes on running until it lets that be drawn.
    pub holds_message: bool,
    /// It shows in the panel, wherever its message is.
    pub is_pinned: bool,
    pub log: Log,
    rules: Rc<Rules>,
    subject: OnceCell<Subject>,
}

/// What a card says of itself, beside its code.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Declared {
    /// The initial values of the variables in its Ember parts.
    pub variables: Option<Book>,
    /// `None` if it has no Ember parts.
    pub guide: Option<Guide>,
    pub has_helper_scripts: bool,
}

/// The swipe and the card that an app belongs to. They give it its identity and its lifetime.
///
/// A script has no swipe, and counts as standing in the last message.
#[derive(Clone, Debug, Default)]
pub struct Owner {
    pub chat: String,
    pub chat_identity: Option<String>,
    pub stamp: String,
    pub revision: u32,
    /// The message's position.
    pub index: usize,
    /// The app's place among the apps of the message.
    pub ordinal: usize,
    pub hidden: bool,
    /// The model is still writing the message.
    pub is_streaming: bool,
    pub from_character: bool,
    /// The avatar of the card that the app is a part of.
    pub card: Option<String>,
    pub card_name: String,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct CardName {
    pub avatar: String,
    pub name: String,
}

/// Where an app shows.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Placement {
    /// In its message, in the place of its block.
    Inline(SlotId),
    /// In the repair dialog. It is nobody to the policy, and has every call refused.
    Preview(SlotId),
    /// A card's script or panel, which runs for as long as the chat is open.
    Background(SlotId),
    /// A card as a whole. It has no frame, and carries the card's questions.
    Review(SlotId),
}

pub enum Life {
    /// Nobody has come near it, so its code has not been read.
    Unread,
    /// It has no frame. Its page is built once it is wanted.
    Waiting(Option<Page>),
    Running(Frame),
    /// Its frame has been taken away, and may still save until this time.
    Closing(Frame, Millis),
    /// It stays down until the user starts it.
    Halted(Trouble),
    /// A review has nothing left to ask.
    Reviewed,
}

/// What the latest frame showed. It stays when that frame is scrolled away.
#[derive(Default)]
pub struct LastRun {
    pub error: Option<Trouble>,
    pub height: Option<u32>,
}

pub struct Frame {
    pub id: FrameId,
    pub mounted: Millis,
    /// When it reported that its scripts have had their first turn.
    pub started: Option<Millis>,
    pub clicks: Clicks,
    pub(super) calls: Budget,
    pub(super) messages: Budget,
    /// The calls that wait for the user, in order.
    pub(super) waiting: Vec<Attempt<PendingCall>>,
    /// The calls that wait for the end of the app's message, with their requests and the
    /// sizes of their bodies.
    pub(super) early_calls: Vec<(CallId, String, u64)>,
    /// The wording of each refusal that was part of normal play.
    pub excused: IndexSet<String>,
    /// A call that no click will repeat was denied, so a later Allow needs a restart.
    pub missed_a_call: bool,
}

/// A call that is valid, with its capability's own account of it.
pub struct PendingCall {
    pub call: CallId,
    /// The capability's place in the registry.
    pub capability: usize,
    pub kind: &'static str,
    pub summary: Text,
    /// What a confirmation shows.
    pub text: String,
    pub during_click: bool,
    pub action: Box<dyn Any>,
}

pub struct PendingConsent {
    pub shown: ConsentRequest,
    pub kind: ConsentKind,
}

pub enum ConsentKind {
    Permissions(Question),
    /// The user wants to change an earlier no.
    Review(Question),
    /// The calls that were waiting to take a turn when the request was made.
    Turn(CallId),
    Download,
}

impl App {
    pub fn new(
        id: AppId,
        owner: Owner,
        placement: Placement,
        found: Rc<FoundBlock>,
        rules: Rc<Rules>,
    ) -> Self {
        Self {
            id,
            owner,
            placement,
            life: if found.block.closed {
                Life::Unread
            } else {
                Life::Halted(Trouble::CutOff)
            },
            found,
            parts: Vec::new(),
            declared: Declared::default(),
            script: None,
            consent: None,
            note: None,
            last_run: LastRun::default(),
            touched: None,
            spoke_at: None,
            reloads: 0,
            holds_message: false,
            is_pinned: false,
            log: Log::default(),
            rules,
            subject: OnceCell::new(),
        }
    }

    /// What is left of this app for a frame that is being taken away.
    pub(super) fn closing(&self, id: AppId, frame: Frame, until: Millis) -> Self {
        Self {
            life: Life::Closing(frame, until),
            touched: self.touched,
            script: self.script.clone(),
            subject: self.subject.clone(),
            ..Self::new(
                id,
                self.owner.clone(),
                self.placement,
                self.found.clone(),
                self.rules.clone(),
            )
        }
    }

    pub fn slot(&self) -> SlotId {
        let (Placement::Inline(slot)
        | Placement::Preview(slot)
        | Placement::Background(slot)
        | Placement::Review(slot)) = self.placement;
        slot
    }

    pub fn is_preview(&self) -> bool {
        matches!(self.placement, Placement::Preview(_))
    }

    pub fn is_in_message(&self) -> bool {
        matches!(self.placement, Placement::Inline(_))
    }

    pub fn is_script(&self) -> bool {
        matches!(self.placement, Placement::Background(_))
    }

    pub fn is_review(&self) -> bool {
        matches!(self.placement, Placement::Review(_))
    }

    pub fn is_reviewed(&self) -> bool {
        matches!(self.life, Life::Reviewed)
    }

    /// Its block or, for a review, all the card's.
    pub fn blocks(&self) -> impl Iterator<Item = &Rc<FoundBlock>> {
        self.parts
            .iter()
            .chain((!self.is_review()).then_some(&self.found))
    }

    /// Whether it is a script that turns the updater on, or the review of a card with variables.
    pub fn wants_updater(&self) -> bool {
        self.declared.variables.is_some()
            || self.is_script() && self.found.shows(|it| it.mvu || it.mvu_schema)
    }

    /// What a reader would call it.
    pub fn title(&self) -> Option<String> {
        match &self.script {
            Some(script) if !script.name.is_empty() => Some(script.name.clone()),
            None if self.is_review() => Some(self.owner.card_name.clone()),
            _ => self.found.name().map(Into::into),
        }
    }

    pub fn is_halted(&self) -> bool {
        matches!(self.life, Life::Halted(_))
    }

    pub fn is_closing(&self) -> bool {
        matches!(self.life, Life::Closing(..))
    }

    pub fn frame(&self) -> Option<&Frame> {
        match &self.life {
            Life::Running(frame) | Life::Closing(frame, _) => Some(frame),
            _ => None,
        }
    }

    pub fn frame_mut(&mut self) -> Option<&mut Frame> {
        match &mut self.life {
            Life::Running(frame) | Life::Closing(frame, _) => Some(frame),
            _ => None,
        }
    }

    /// The page that it is about to start with.
    pub fn page(&self) -> Option<&Page> {
        match &self.life {
            Life::Waiting(page) => page.as_ref(),
            _ => None,
        }
    }

    pub fn trouble(&self) -> Option<Trouble> {
        let drew_nothing = self.last_run.height == Some(0)
            && self.consent.is_none()
            && self.script.as_ref().is_none_or(|it| it.is_panel);
        match &self.life {
            Life::Halted(trouble) => Some(trouble.clone()),
            _ => (self.last_run.error.clone()).or(drew_nothing.then_some(Trouble::DrewNothing)),
        }
    }

    pub(super) fn forget_subject(&mut self) {
        self.subject.take();
    }

    /// Who this app is to the policy. A block that does not parse is nobody, and may do nothing.
    pub fn subject(&self) -> &Subject {
        self.subject.get_or_init(|| {
            if self.is_preview() {
                return Subject {
                    title: "Preview".into(),
                    ..Subject::default()
                };
            }
            let mut subject = self.identity();
            for code in self.blocks().filter_map(|it| it.code().ok()) {
                let permissions = &code.permissions();
                subject.permissions.extend(permissions);
                subject.origins.extend(
                    code.analysis
                        .origins
                        .iter()
                        .flat_map(|it| self.rules.origin(it)),
                );
                subject.reads_story |=
                    code.analysis.tavern_helper || permissions.iter().any(|it| it.reveals_story());
                if self.is_review() {
                    subject.permissions.extend(code.analysis.card_permissions());
                }
            }
            if self.declared.variables.is_some() {
                subject.permissions.insert(Permission::VariablesWrite);
            }
            subject
        })
    }

    /// All the parts of a card are one to the user's answers, in every chat.
    fn identity(&self) -> Subject {
        let Owner {
            chat,
            chat_identity,
            stamp,
            card,
            card_name,
            from_character,
            ..
        } = self.owner.clone();
        if let Some(avatar) = card {
            return Subject {
                source: CARD.into(),
                chat: character_key(&avatar),
                message: CARD.into(),
                title: card_name,
                ..Subject::default()
            };
        }
        let Ok(code) = self.found.code() else {
            return Subject::default();
        };
        Subject {
            source: code.source_key(),
            character: address_of(&chat)
                .and_then(|it| it.character)
                .map(|it| character_key(&it)),
            chat,
            chat_identity,
            message: stamp,
            from_character,
            title: self.title().unwrap_or_default(),
            ..Subject::default()
        }
    }
}

impl Owner {
    /// Makes the app a part of this card.
    pub fn join(&mut self, card: CardName) {
        (self.card, self.card_name) = (Some(card.avatar), card.name);
    }
}

impl Frame {
    pub(super) fn new(id: FrameId, now: Millis) -> Self {
        Self {
            id,
            mounted: now,
            started: None,
            clicks: Clicks::default(),
            calls: Budget::new(limits::CALLS),
            messages: Budget::new(limits::MESSAGES),
            waiting: Vec::new(),
            early_calls: Vec::new(),
            excused: IndexSet::new(),
            missed_a_call: false,
        }
    }
}
