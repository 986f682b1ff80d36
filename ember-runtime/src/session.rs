//! One app in one revision of one message, and the frame that runs it.
//!
//! A session outlives its frame, so that scrolling away leaves the prompt as it was.

use std::cell::OnceCell;
use std::rc::Rc;

use ember_broker::Queue;
use ember_format::Permission;
use ember_page::Page;
use ember_policy::{Clicks, Subject};
use indexmap::{IndexMap, IndexSet};

use crate::asks::{Asking, Waiting};
use crate::blocks::Found;
use crate::budget::Budget;
use crate::limits;
use crate::log::Log;
use crate::prompts::Injection;
use crate::protocol::{CallId, FrameId, Millis, SlotId, Trouble};

pub(crate) type SessionId = u32;

/// A change in any of these makes it another session.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) struct SessionKey {
    pub stamp: String,
    pub revision: u32,
    /// The app's place among the apps of its message.
    pub ordinal: usize,
    pub token: String,
}

pub(crate) struct Session {
    pub key: SessionKey,
    pub found: Rc<Found>,
    pub chat: String,
    pub from_character: bool,
    pub slot: SlotId,
    pub index: usize,
    pub hidden: bool,
    /// It tries out a repair, outside the chat.
    pub preview: bool,
    subject: OnceCell<Subject>,

    pub frame: Option<Frame>,
    /// Built, and waiting for its libraries or its turn to start.
    pub page: Option<Page>,
    /// The app has come near the viewport or had to run, so its code has been read.
    pub opened: bool,
    /// It may inject, and must therefore run wherever the user has scrolled.
    pub eager: bool,
    /// It stays down until the user starts it.
    pub halted: bool,
    pub guard_loops: bool,
    pub reloads: u32,
    pub touched: Option<Millis>,
    /// The position of the last message that this app sent, or is about to.
    pub spoke_at: Option<usize>,

    pub injections: IndexMap<String, Injection>,
    pub ask: Option<Asking>,
    pub trouble: Option<Trouble>,
    pub height: Option<u32>,
    pub log: Log,
    pub card_is_stale: bool,
}

pub(crate) struct Frame {
    pub id: FrameId,
    /// When it was mounted, until it reports that it has started.
    pub starting_since: Option<Millis>,
    pub clicks: Clicks,
    pub calls: Budget,
    pub messages: Budget,
    pub waiting: Vec<Waiting>,
    pub queue: Queue<CallId>,
    /// Addresses found in the font stylesheets that this frame loaded.
    pub fonts: IndexSet<String>,
    /// The wording of each refusal that the user caused.
    pub denials: IndexSet<String>,
    /// A call that no click will repeat was denied, so a later Allow needs a restart.
    pub missed_a_call: bool,
}

impl Session {
    pub fn new(key: SessionKey, found: Rc<Found>, chat: String, from_character: bool) -> Self {
        let cut_off = !found.block.closed;
        Self {
            key,
            found,
            chat,
            from_character,
            slot: 0,
            index: 0,
            hidden: false,
            preview: false,
            subject: OnceCell::new(),
            frame: None,
            page: None,
            opened: false,
            eager: false,
            halted: cut_off,
            guard_loops: true,
            reloads: 0,
            touched: None,
            spoke_at: None,
            injections: IndexMap::new(),
            ask: None,
            trouble: cut_off.then_some(Trouble::CutOff),
            height: None,
            log: Log::default(),
            card_is_stale: true,
        }
    }

    /// Who this app is to the policy. A block that does not parse is nobody, and may do nothing.
    pub fn subject(&self) -> &Subject {
        self.subject.get_or_init(|| {
            let Ok(parsed) = self.found.parsed() else {
                return Subject::default();
            };
            if self.preview {
                return Subject {
                    digest: parsed.digest.clone(),
                    title: "Preview".into(),
                    ..Subject::default()
                };
            }
            let manifest = parsed.artifact.manifest();
            let reads =
                |it: &Permission| matches!(it, Permission::ChatRead | Permission::VariablesRead);
            Subject {
                digest: parsed.digest.clone(),
                chat: self.chat.clone(),
                message: self.key.stamp.clone(),
                permissions: manifest.permissions.iter().copied().collect(),
                origins: parsed.origins.clone(),
                from_character: self.from_character,
                reads_story: parsed.analysis.tavern_helper
                    || manifest.permissions.iter().any(reads),
                title: manifest.title.to_string(),
            }
        })
    }
}

impl Frame {
    pub fn new(id: FrameId, now: Millis) -> Self {
        Self {
            id,
            starting_since: Some(now),
            clicks: Clicks::default(),
            calls: Budget::new(limits::CALLS),
            messages: Budget::new(limits::MESSAGES),
            waiting: Vec::new(),
            queue: Queue::default(),
            fonts: IndexSet::new(),
            denials: IndexSet::new(),
            missed_a_call: false,
        }
    }
}
