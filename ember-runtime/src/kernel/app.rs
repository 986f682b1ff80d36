//! One app: whose it is, where it shows, and how far it has come.
//!
//! An app outlives its frame, so that scrolling away leaves the prompt as it was.

use std::any::Any;
use std::cell::OnceCell;
use std::rc::Rc;

use ember_broker::Rules;
use ember_page::Page;
use ember_policy::{Attempt, Clicks, Question, Subject};
use indexmap::IndexSet;

use super::block::FoundBlock;
use super::budget::Budget;
use super::log::Log;
use crate::limits;
use crate::protocol::{AppId, CallId, ConsentRequest, FrameId, Millis, Note, SlotId, Trouble};

pub struct App {
    pub id: AppId,
    pub owner: Owner,
    pub placement: Placement,
    pub found: Rc<FoundBlock>,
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
    pub log: Log,
    rules: Rc<Rules>,
    subject: OnceCell<Subject>,
}

/// The swipe that an app belongs to. It gives the app its identity and its lifetime.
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
    pub from_character: bool,
}

/// Where an app shows.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Placement {
    /// In its message, in the place of its block.
    Inline(SlotId),
    /// In the repair dialog. It is nobody to the policy, and has every call refused.
    Preview(SlotId),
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
    pub summary: String,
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
            consent: None,
            note: None,
            last_run: LastRun::default(),
            touched: None,
            spoke_at: None,
            reloads: 0,
            holds_message: false,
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
        let (Placement::Inline(slot) | Placement::Preview(slot)) = self.placement;
        slot
    }

    pub fn is_preview(&self) -> bool {
        matches!(self.placement, Placement::Preview(_))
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
        let drew_nothing = self.last_run.height == Some(0) && self.consent.is_none();
        match &self.life {
            Life::Halted(trouble) => Some(trouble.clone()),
            _ => (self.last_run.error.clone()).or(drew_nothing.then_some(Trouble::DrewNothing)),
        }
    }

    /// Who this app is to the policy. A block that does not parse is nobody, and may do nothing.
    pub fn subject(&self) -> &Subject {
        self.subject.get_or_init(|| {
            let Ok(code) = self.found.code() else {
                return Subject::default();
            };
            if self.is_preview() {
                return Subject {
                    title: "Preview".into(),
                    ..Subject::default()
                };
            }
            let manifest = code.artifact.manifest();
            Subject {
                source: code.source_key(),
                chat: self.owner.chat.clone(),
                chat_identity: self.owner.chat_identity.clone(),
                message: self.owner.stamp.clone(),
                permissions: manifest.permissions.iter().copied().collect(),
                origins: (code.analysis.origins.iter())
                    .flat_map(|it| self.rules.origin(it))
                    .collect(),
                from_character: self.owner.from_character,
                reads_story: code.analysis.tavern_helper
                    || manifest.permissions.iter().any(|it| it.reveals_story()),
                title: manifest.title.to_string(),
            }
        })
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
            excused: IndexSet::new(),
            missed_a_call: false,
        }
    }
}
