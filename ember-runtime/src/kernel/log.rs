//! A bounded record of what apps did.

use std::collections::VecDeque;

use ember_text::{Text, text};

use crate::limits;
use crate::protocol::{LogEntry, LogTopic};

const RECENT_REFUSALS: usize = 8;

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

    /// An app hears of a refusal in English. Where its own `words` repeat a recent one, that gets
    /// its code back, so that the reader sees it in their language.
    pub fn recognize(&self, words: Text) -> Text {
        if let Some(code) = words.code() {
            let arguments = words
                .arguments()
                .iter()
                .map(|it| self.recognize(it.clone()));
            return Text::from_code(code.to_owned(), arguments.collect());
        }
        let refusals = (self.entries.iter().rev()).filter(|it| it.topic == LogTopic::Refusal);
        let found = refusals.take(RECENT_REFUSALS).find_map(|refusal| {
            let (before, after) = words.split_once(&**refusal.text)?;
            Some(text!("{}{}{}", before, refusal.text.0, after))
        });
        found.unwrap_or(words)
    }
}
