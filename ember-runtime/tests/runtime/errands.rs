//! What the Inspector and the settings do with a [`World`].

use ember_runtime::protocol::*;
use serde_json::{Value, json};

use crate::world::{IDLE, World};

impl World {
    pub fn errand(&mut self, errand: Errand) -> Report {
        let effects = self.send(Event::Errand { errand });
        let mut reports = effects.into_iter().filter_map(|effect| match effect {
            Effect::Report { report } => Some(*report),
            _ => None,
        });
        let report = reports.next().expect("no report");
        assert_eq!(reports.next(), None);
        report
    }

    pub fn task(&mut self, task: Task, number: usize, text: &str) -> Report {
        let (number, text) = (number as u64, text.into());
        self.errand(Errand::Settings { task, number, text })
    }

    pub fn written(&self, index: usize) -> Written {
        Written {
            text: self.messages[index].text.clone(),
            swipe: self.messages[index].swipe,
            ..Written::default()
        }
    }

    pub fn opened(&mut self, index: usize, nth: usize, message: Written) -> Opened {
        let slot = self.messages[index].slots[nth].id;
        match self.errand(Errand::Open { slot, message }) {
            Report::Opened { opened } => opened,
            other => panic!("{other:?}"),
        }
    }

    pub fn app_of(&mut self, index: usize) -> u32 {
        self.opened(index, 0, self.written(index)).app
    }

    pub fn inspection(&mut self, index: usize) -> Inspection {
        let (app, task) = (self.app_of(index), AppTask::Inspect);
        match self.errand(Errand::App { app, task }) {
            Report::Inspection { inspection } => inspection,
            other => panic!("{other:?}"),
        }
    }

    pub fn revoke(&mut self, index: usize, key: &str) {
        let (app, key) = (Some(self.app_of(index)), Some(key.into()));
        let host = IDLE;
        assert_eq!(self.errand(Errand::Revoke { app, key, host }), Report::Done);
    }

    /// Ember's settings as the effects so far have left them.
    pub fn stored_settings(&self) -> Value {
        let mut stored = json!({});
        for effect in &self.effects {
            if let Effect::SaveSettings {
                version,
                section,
                value,
            } = effect
            {
                stored["version"] = json!(version);
                stored[section] = value.clone();
            }
        }
        stored
    }

    pub fn library(&mut self, words: &str) -> Vec<Saved> {
        match self.task(Task::Search, 0, words) {
            Report::Library { entries, .. } => entries,
            other => panic!("{other:?}"),
        }
    }
}

#[track_caller]
pub fn obstacle(report: Report) -> Obstacle {
    match report {
        Report::Refused { obstacle, .. } => obstacle,
        other => panic!("not refused: {other:?}"),
    }
}

#[track_caller]
pub fn text(report: Report) -> String {
    match report {
        Report::Text { text } | Report::File { text, .. } | Report::Question { text, .. } => text,
        other => panic!("no text: {other:?}"),
    }
}
