//! Runs the user's errands.

use crate::Engine;
use crate::protocol::{AppTask, Command, Effect, Errand, Obstacle, Report, Task};
use crate::session::{Session, SessionId};

/// Why an errand is not done.
pub(crate) struct Refused(pub Obstacle, pub String);

impl From<Obstacle> for Refused {
    fn from(obstacle: Obstacle) -> Self {
        Self(obstacle, String::new())
    }
}

impl From<&ember_format::Error> for Refused {
    fn from(error: &ember_format::Error) -> Self {
        Self(Obstacle::Invalid, error.to_string())
    }
}

impl Engine {
    pub(crate) fn run_errand(&mut self, errand: Errand) {
        let report = match errand {
            Errand::Open { slot, message } => self.open_inspector(slot, &message),
            Errand::App { app, task } => self.app_task(app, task),
            Errand::Repair {
                app,
                task,
                text,
                message,
            } => self.repair(app, task, &text, &message),
            Errand::Preview { app, slot, text } => self.preview(app, slot, text),
            Errand::Revoke { app, key, host } => self.revoke(app, key.as_deref(), host),
            Errand::SetOptions { options } => Ok(self.set_options(options)),
            Errand::Settings { task, number, text } => self.settings_task(task, number, &text),
        };
        let report =
            report.unwrap_or_else(|Refused(obstacle, detail)| Report::Refused { obstacle, detail });
        self.effects.push(Effect::Report {
            report: Box::new(report),
        });
    }

    /// A session ends when its message changes, so finding it proves that it has not.
    pub(crate) fn unchanged(&self, app: SessionId) -> Result<&Session, Obstacle> {
        self.sessions.get(&app).ok_or(Obstacle::MessageChanged)
    }

    fn app_task(&mut self, app: SessionId, task: AppTask) -> Result<Report, Refused> {
        let session = self.unchanged(app)?;
        let package = || {
            let parsed = session.found.parsed();
            parsed.map(|it| ember_format::Package::from(it.artifact.clone()))
        };
        Ok(match task {
            AppTask::Inspect => Report::Inspection {
                inspection: self.inspect(session),
            },
            AppTask::Restart => {
                self.command(session.slot, Command::Restart);
                Report::Done
            }
            AppTask::Save => return self.add_to_library(package()?),
            AppTask::Export => crate::library::file(&package()?),
            AppTask::Fence => Report::Text {
                text: package()?.artifact().canonical_fence(),
            },
        })
    }

    fn settings_task(&mut self, task: Task, number: u64, text: &str) -> Result<Report, Refused> {
        let library = &self.settings.library;
        Ok(match task {
            Task::Options => self.settings.report(),
            Task::Records => self.records(),
            Task::ClearEvents => {
                self.clear_events();
                Report::Done
            }
            Task::Search => library.search(text),
            Task::Import => self.import(number, text)?,
            Task::Export => library.export(number)?,
            Task::Remove | Task::Restore => self.set_removed(number, task == Task::Remove)?,
            Task::Compose => Report::Text {
                text: crate::composer::with_fence(text, library.package(number)?),
            },
            Task::Sent => match crate::composer::as_packaged(text, library) {
                Some(text) => Report::Text { text },
                None => Report::Done,
            },
        })
    }
}
