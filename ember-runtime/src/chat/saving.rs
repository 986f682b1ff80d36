//! When Ember itself saves a chat.
//!
//! A chat is written whole, so each save can erase what another tab has added. Ember saves only
//! after a click, and only once it has seen that the file is not newer than this tab's copy.
//! Everything else rides on the host's next save, and the journal keeps it until then.

use ember_text::Text;

use super::store::Store;
use crate::protocol::{Effect, FileComparison, Millis, TaskId, Warning};

const DELAY_MS: Millis = 1_000;
/// After a save, the line stays free for this many times as long as the save took.
const REST: Millis = 3;

#[derive(Default)]
pub struct Saver {
    due: Option<Millis>,
    resting_until: Millis,
    /// Something has changed that the journal does not hold.
    unjournaled: bool,
    running: Option<Save>,
}

struct Save {
    task: TaskId,
    since: Millis,
    /// What it takes to the server, once the file has been compared.
    lines: Option<Vec<(String, Millis)>>,
}

/// Whether saving this tab's chat would undo something.
pub fn is_file_newer(file: &FileComparison, store: &Store) -> bool {
    file.unknown_messages > 0 || file.missing_messages > 0 || store.is_behind(&file.pages)
}

impl Saver {
    /// Asks for a save of what is in the journal.
    pub fn request(&mut self, now: Millis) {
        self.due
            .get_or_insert((now + DELAY_MS).max(self.resting_until));
    }

    /// Asks for a save of a change that only this tab knows of.
    pub fn request_unjournaled(&mut self, now: Millis) {
        self.request(now);
        self.unjournaled = true;
    }

    /// The same, without a wait.
    pub fn request_now(&mut self, now: Millis) {
        (self.due, self.unjournaled) = (Some(now), true);
    }

    pub fn deadline(&self) -> Option<Millis> {
        self.due.filter(|_| self.running.is_none())
    }

    pub fn start(&mut self, task: TaskId, now: Millis) -> Effect {
        self.due = None;
        self.running = Some(Save {
            task,
            since: now,
            lines: None,
        });
        Effect::CompareChatFile { task }
    }

    pub fn is_running(&self, task: TaskId) -> bool {
        self.running.as_ref().is_some_and(|it| it.task == task)
    }

    /// Takes the end of a comparison or of a save.
    pub fn advance(
        &mut self,
        result: Result<serde_json::Value, Text>,
        chat: &str,
        store: &mut Store,
        now: Millis,
    ) -> Option<Effect> {
        let Save { task, since, lines } = self.running.take()?;
        self.resting_until = now + REST * now.saturating_sub(since);
        let warn = |warning| Some(Effect::Warn { warning });
        let lines = match (result, lines) {
            (Err(cause), _) => {
                return warn(Warning::ChatNotSaved {
                    cause: cause.into(),
                });
            }
            (Ok(saved), Some(lines)) => (saved == true).then_some(lines)?,
            (Ok(file), None) => {
                let file: FileComparison = serde_json::from_value(file).ok()?;
                if is_file_newer(&file, store) {
                    return warn(Warning::ChatChangedElsewhere);
                }
                if std::mem::take(&mut self.unjournaled) || !store.is_contained_in(&file.pages) {
                    self.running = Some(Save {
                        task,
                        since,
                        lines: Some(store.unsaved()),
                    });
                    return Some(Effect::SaveChat { task });
                }
                store.unsaved()
            }
        };
        store.mark_saved(&lines);
        Some(Effect::TrimJournal {
            chat: chat.into(),
            lines,
        })
    }
}
