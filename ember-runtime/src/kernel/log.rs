//! A bounded record of what apps did.

use std::collections::VecDeque;

use crate::limits;
use crate::protocol::LogEntry;

#[derive(Default)]
pub struct Log {
    pub entries: VecDeque<LogEntry>,
}

impl Log {
    pub fn push(&mut self, entry: LogEntry) {
        if self.entries.len() == limits::LOG_ENTRIES {
            self.entries.pop_front();
        }
        self.entries.push_back(entry);
    }
}
