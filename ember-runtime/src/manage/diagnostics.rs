//! What is wrong with an app, for the Inspector and for the model that repairs it.

use ember_text::{Text, text};

use crate::kernel::App;
use crate::protocol::{Level, LogTopic, Remark, Trouble};

/// Errors and refusals among the diagnostics. The events have the rest.
const LOGGED_DIAGNOSTICS: usize = 20;
const UNAVAILABLE: &str = "is not available in Ember";

/// Why it failed, what its source shows, and what happened since.
pub fn diagnostics(app: &App) -> Vec<Remark> {
    let mut found = Vec::from_iter(failure(app));
    if let Ok(code) = app.found.code() {
        let skipped = app.found.block.source_line();
        let has_stand_in = !app.page_needs().is_empty();
        let refused = code.analysis.unsupported.iter();
        for it in refused.filter(|it| !(has_stand_in && it.is_in_stand_in())) {
            let text = text!("{} is not available in Ember", it.name);
            found.push(remark(Some(it.line + skipped), text));
        }
        let declared = code.permissions();
        for it in &code.analysis.needs {
            if !declared.contains(&it.permission) {
                let (because, name) = (&it.because, it.permission.name());
                let text = text!("{}, but the manifest does not list {}", because, name);
                found.push(remark(Some(it.line + skipped), text));
            }
        }
    }
    let most = found.len() + LOGGED_DIAGNOSTICS;
    for entry in &app.dialogue.log.entries {
        // An app that catches its errors logs them, and the frame logs each name that it lacks.
        if (matches!(
            entry.topic,
            LogTopic::Error
                | LogTopic::Refusal
                | LogTopic::Console {
                    level: Level::Error
                }
        ) || entry.text.contains(UNAVAILABLE))
            && found.len() < most
            && !found.iter().any(|it| it.text.contains(&**entry.text))
        {
            found.push(remark(None, entry.text.0.clone()));
        }
    }
    found
}

/// Known also for an app that has not run.
pub fn failure(app: &App) -> Option<Remark> {
    if let Some(Trouble::Error { message, line }) = app.trouble() {
        return Some(remark(line, message.0));
    }
    match app.found.code() {
        Err(error) => Some(remark(error.line(), error.text())),
        Ok(code) => code.analysis.syntax_error.as_ref().map(|error| {
            let skipped = app.found.block.source_line();
            remark(error.line.map(|it| it + skipped), error.message.clone())
        }),
    }
}

pub fn remark(line: Option<usize>, text: Text) -> Remark {
    let text = text.into();
    Remark { line, text }
}
