//! What a card's script may do without a click, because the user has asked for a reply.
//!
//! Opening a chat gives nothing, and what is left over does not add up.

use std::collections::HashMap;

use serde::Deserialize;
use serde_json::Value;

use super::generation::{Aside, GenerationReport};
use crate::kernel::{App, Context};
use crate::protocol::AppId;

/// Each script has `EACH` uses from the start of one reply to the start of the next.
#[derive(Default)]
pub struct ReplyAllowance<const EACH: u32>(HashMap<AppId, u32>);

impl<const EACH: u32> ReplyAllowance<EACH> {
    /// Takes a `generationStarted` report.
    pub fn report(&mut self, report: &Value, cx: &Context) {
        let Ok(report @ GenerationReport::GenerationStarted { dry_run: false, .. }) =
            GenerationReport::deserialize(report)
        else {
            return;
        };
        let mut aside = Aside::default();
        aside.follow(&report);
        if !aside.0 {
            self.0 = (cx
                .apps()
                .filter(|it| it.is_script())
                .map(|it| (it.id, EACH)))
            .collect();
        }
    }

    /// Whether a call of this app goes on its allowance, and not on a click.
    pub fn applies_to(app: &App, cx: &Context) -> bool {
        app.is_script() && !app.frame().is_some_and(|it| it.clicks.is_live(cx.now()))
    }

    pub fn has_any(&self, app: AppId) -> bool {
        self.0.get(&app).is_some_and(|it| *it > 0)
    }

    pub fn spend(&mut self, app: AppId) {
        self.0
            .entry(app)
            .and_modify(|it| *it = it.saturating_sub(1));
    }

    pub fn clear(&mut self) {
        self.0.clear();
    }
}
