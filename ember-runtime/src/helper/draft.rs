//! An app's text in the message box, beside whatever the user has typed there.
//!
//! The user's own text is never changed and never shown to the app. Ember remembers the one
//! piece that it added, so that a second choice takes the place of the first.

use crate::Engine;
use crate::protocol::{CallId, HelperTask};
use crate::text::without_macros;

#[derive(Default)]
pub(super) struct Drafts {
    /// In order, until the extension has said what the box holds.
    waiting: Vec<(Option<CallId>, String)>,
    /// The app's last text as it wrote it.
    wanted: String,
    /// That text as it was put into the box.
    placed: String,
    /// The chat and its last user message at that time. Sending empties the box.
    since: Option<(String, Option<usize>)>,
}

impl Engine {
    pub(crate) fn draft(&mut self, call: Option<CallId>, text: String) {
        self.helper.drafts.wanted.clone_from(&text);
        self.helper.drafts.waiting.push((call, text));
        self.helper_task(HelperTask::ReadComposer);
    }

    /// Text that an app drafts and then sends must not stay in the box.
    pub(crate) fn withdraw_draft(&mut self, sent: &str) {
        if self.helper.drafts.wanted == sent {
            self.draft(None, String::new());
        }
    }

    pub(super) fn merge_drafts(&mut self, composer: &str) {
        let now = (self.chat.as_ref()).map(|it| (it.key.clone(), it.timeline.last_user_message()));
        let mut text = composer.to_owned();
        for (call, wanted) in std::mem::take(&mut self.helper.drafts.waiting) {
            let drafts = &mut self.helper.drafts;
            if std::mem::replace(&mut drafts.since, now.clone()) == now {
                text = without_piece(&text, &drafts.placed);
            }
            drafts.placed = inert(&wanted);
            text = with_piece(&text, &drafts.placed);
            if let Some(call) = call {
                self.resolve(call, "null".into());
            }
        }
        if text != composer {
            self.helper_task(HelperTask::WriteComposer { text });
        }
    }
}

/// As the box will hold it, and neither a command nor a macro when the user sends it.
fn inert(text: &str) -> String {
    let text = without_macros(&text.replace("\r\n", "\n").replace('\r', "\n"));
    match text.trim() {
        text if is_command(text) => format!("\u{200B}{text}"),
        text => text.into(),
    }
}

fn is_command(text: &str) -> bool {
    text.trim_start_matches(|it: char| it.is_whitespace() || it == '\u{FEFF}')
        .starts_with('/')
}

fn with_piece(own: &str, piece: &str) -> String {
    if own.is_empty() || piece.is_empty() {
        format!("{own}{piece}")
    } else if is_command(own) {
        // After the user's command, a `|` in the piece would start a command of the app's.
        format!("{piece}\n{own}")
    } else {
        format!("{own}\n{piece}")
    }
}

/// A piece whose lines the user has edited has become theirs, and stays.
fn without_piece(text: &str, piece: &str) -> String {
    match format!("\n{text}\n").rsplit_once(&format!("\n{piece}\n")) {
        Some((before, after)) if !piece.is_empty() => {
            let joined = format!("{before}\n{after}");
            joined.get(1..joined.len() - 1).unwrap_or_default().into()
        }
        _ => text.into(),
    }
}
