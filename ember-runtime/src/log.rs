//! Bounded records of what apps did.

use std::collections::VecDeque;

use serde::Serialize;

use crate::Engine;
use crate::limits;
use crate::protocol::{Level, Millis, wire};
use crate::session::SessionId;
use crate::text::clipped;

wire! {
    #[derive(Serialize)]
    pub struct LogEntry {
        pub at: Millis,
        pub app: String,
        pub topic: Topic,
        pub text: String,
    }

    #[derive(Serialize, Copy)]
    pub enum Topic {
        Frame,
        Call,
        Permission,
        Network,
        Refusal,
        Error,
        Console { level: Level },
    }
}

#[derive(Default)]
pub(crate) struct Log {
    pub entries: VecDeque<LogEntry>,
}

impl Log {
    fn push(&mut self, entry: LogEntry) {
        if self.entries.len() == limits::LOG_ENTRIES {
            self.entries.pop_front();
        }
        self.entries.push_back(entry);
    }
}

impl Engine {
    pub(crate) fn clear_events(&mut self) {
        self.log = Log::default();
        for session in self.sessions.values_mut() {
            session.log = Log::default();
        }
    }

    pub(crate) fn record(&mut self, id: SessionId, topic: Topic, text: &str) {
        let Some(session) = self.sessions.get_mut(&id) else {
            return;
        };
        let app = session.subject().title.clone();
        let entry = LogEntry {
            at: self.now,
            app,
            topic,
            text: clipped(text),
        };
        if !matches!(topic, Topic::Console { .. }) {
            self.log.push(entry.clone());
        }
        session.log.push(entry);
    }
}
