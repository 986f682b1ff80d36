//! One app: whose it is, where it shows, and how far it has come.
//!
//! An app outlives its frame, so that scrolling away leaves the prompt as it was.

use std::any::Any;
use std::cell::OnceCell;
use std::rc::Rc;

use ember_broker::Rules;
use ember_page::Page;
use ember_policy::{Attempt, Clicks, Denial, Subject};
use ember_text::Text;
use indexmap::IndexSet;

use super::block::FoundBlock;
use super::budget::Budget;
use super::owner::{CardName, Owner};
use super::party::{Dialogue, Party, any_reads_page, any_reads_story, card_identity, with_needs};
use crate::chat::identity::{address_of, character_key};
use crate::limits;
use crate::protocol::{AppId, CallId, FrameId, Millis, SlotId, Trouble};

/// Longer than a click lasts, so that a button that waits too long is seen to fail.
const JUST_PRESSED_MS: Millis = 15_000;

pub struct App {
    pub id: AppId,
    pub owner: Owner,
    pub placement: Placement,
    pub found: Rc<FoundBlock>,
    pub life: Life,
    pub dialogue: Dialogue,
    pub last_run: LastRun,
    /// When the user last clicked in it.
    pub touched: Option<Millis>,
    /// Starts in a row that no click asked for.
    pub reloads: u32,
    /// It has changed its own message, and goes on running until it lets that be drawn.
    pub holds_message: bool,
    /// It has asked for its own message to be deleted, and may do more before that.
    pub awaits_deletion: bool,
    /// It shows in the panel, wherever its message is.
    pub is_pinned: bool,
    /// All the parts of its card, which can pass each other what they see, or of the card that it
    /// was made from.
    pub(super) card_parts: Rc<[Rc<FoundBlock>]>,
    rules: Rc<Rules>,
    pub(super) subject: OnceCell<Rc<Subject>>,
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
    /// The user's noes that its calls have met.
    pub denials: Vec<Denial>,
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
    /// The calls that have followed the latest click.
    pub(super) pressed_calls: Vec<CallId>,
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
            dialogue: Dialogue::default(),
            last_run: LastRun::default(),
            touched: None,
            reloads: 0,
            holds_message: false,
            awaits_deletion: false,
            is_pinned: false,
            card_parts: Rc::default(),
            rules,
            subject: OnceCell::new(),
        }
    }

    /// What is left of this app for a frame that is being taken away.
    pub(super) fn closing(&self, id: AppId, frame: Frame, until: Millis) -> Self {
        Self {
            life: Life::Closing(frame, until),
            touched: self.touched,
            card_parts: self.card_parts.clone(),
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
        let (Placement::Inline(slot) | Placement::Preview(slot) | Placement::Background(slot)) =
            self.placement;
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

    /// Whether it has a request on show.
    pub fn is_asking(&self) -> bool {
        self.dialogue.request.is_some()
    }

    /// What a reader would call it.
    pub fn title(&self) -> Option<String> {
        match self.owner.script() {
            Some(script) if !script.name.is_empty() => Some(script.name.clone()),
            _ => self.found.name().map(Into::into),
        }
    }

    /// Whether the user is likely to be waiting for what their last click does.
    pub(super) fn was_just_pressed(&self, now: Millis) -> bool {
        self.touched.is_some_and(|it| now < it + JUST_PRESSED_MS)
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
            && !self.is_asking()
            && self.owner.script().is_none_or(|it| it.is_panel);
        match &self.life {
            Life::Halted(trouble) => Some(trouble.clone()),
            _ => (self.last_run.error.clone()).or(drew_nothing.then_some(Trouble::DrewNothing)),
        }
    }

    /// Who this app is to the policy. A block that does not parse is nobody, and may do nothing.
    pub fn subject(&self) -> &Rc<Subject> {
        self.subject.get_or_init(|| {
            Rc::new(match self.is_preview() {
                true => Subject {
                    title: "Preview".into(),
                    ..Subject::default()
                },
                false => {
                    let mut subject = with_needs(self.identity(), self.blocks(), &self.rules);
                    match self.owner.made_from() {
                        Some((card, _)) => {
                            let card =
                                with_needs(card_identity(card), &self.card_parts, &self.rules);
                            subject.origins.retain(|it| !card.origins.contains(it));
                            subject.made_from = Some(Rc::new(card));
                        }
                        None if subject.reads_story => {}
                        None => subject.reads_story = any_reads_story(&self.card_parts),
                    }
                    subject.reads_story |= any_reads_page(&self.card_parts);
                    subject.permissions.extend(self.page_needs());
                    subject
                }
            })
        })
    }

    /// What it needs as a script for Tavern Helper that works on SillyTavern's page.
    pub fn page_needs(&self) -> &'static [ember_format::Permission] {
        let is_for_helper =
            |it: &&ember_format::card::Script| it.path.first().is_some_and(|it| it != "ember");
        let code = (self.owner.script().filter(is_for_helper)).and_then(|_| self.found.code().ok());
        code.map_or(&[], |it| it.analysis.page_use.permissions())
    }

    fn identity(&self) -> Subject {
        let message = match &self.owner {
            Owner::Message(message) => message.clone(),
            Owner::FrontEnd(_, card) => return card_identity(card),
            Owner::Script(script) => return card_identity(&script.card),
        };
        let Ok(code) = self.found.code() else {
            return Subject::default();
        };
        Subject {
            source: code.source_key(),
            character: address_of(&message.chat)
                .and_then(|it| it.character)
                .map(|it| character_key(&it)),
            chat: message.chat,
            chat_identity: message.chat_identity,
            card: message.character_created,
            lorebooks: message.lorebooks,
            message: message.stamp,
            from_character: message.from_character,
            title: self.title().unwrap_or_default(),
            ..Subject::default()
        }
    }
}

impl Party for App {
    fn id(&self) -> AppId {
        self.id
    }

    fn chat(&self) -> &str {
        self.owner.chat()
    }

    fn card(&self) -> Option<&CardName> {
        self.owner.card_name()
    }

    fn blocks(&self) -> &[Rc<FoundBlock>] {
        std::slice::from_ref(&self.found)
    }

    fn subject(&self) -> &Rc<Subject> {
        App::subject(self)
    }

    fn dialogue(&self) -> &Dialogue {
        &self.dialogue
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
            pressed_calls: Vec::new(),
            excused: IndexSet::new(),
            missed_a_call: false,
        }
    }
}
