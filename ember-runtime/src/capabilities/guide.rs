//! The text that teaches the model to write apps.

use std::convert::Infallible;

use serde::{Deserialize, Serialize};
use serde_json::Value;
use ts_rs::TS;

use super::generation::{Aside, GenerationReport};
use crate::kernel::{Capability, Context, Declarations, Query};

pub const GUIDE: &str = include_str!("guide.txt");

#[derive(Clone, Debug, Serialize, TS)]
#[serde(
    tag = "kind",
    rename_all = "camelCase",
    rename_all_fields = "camelCase"
)]
enum GuideQuery {
    /// The text goes after the main prompt.
    SetGuide { text: Option<String> },
}

impl Query for GuideQuery {}

#[derive(Default)]
pub struct Guide {
    sent: Option<String>,
    speaker: Option<String>,
    aside: Aside,
}

impl Capability for Guide {
    type Request = ();
    type Action = Infallible;
    const REPORTS: &[&str] = &["generationStarted", "generationEnded"];

    fn declare(types: &mut Declarations) {
        types.report::<GenerationReport>();
        types.task::<GuideQuery>();
    }

    fn report(&mut self, report: &Value, _: &mut Context) {
        let Ok(report) = GenerationReport::deserialize(report) else {
            return;
        };
        self.aside.follow(&report);
        if let GenerationReport::GenerationStarted { character, .. } = report {
            self.speaker = character;
        }
    }

    fn settle(&mut self, cx: &mut Context) {
        let options = cx.options();
        let is_left_out = self
            .speaker
            .as_ref()
            .is_some_and(|it| options.guide_off_for.contains(it));
        let text = (options.guide && options.run_apps && !is_left_out && !self.aside.0)
            .then(|| options.guide_text.as_deref().unwrap_or(GUIDE).trim());
        if text != self.sent.as_deref() {
            self.sent = text.map(str::to_owned);
            cx.query(GuideQuery::SetGuide {
                text: self.sent.clone(),
            });
        }
    }
}
