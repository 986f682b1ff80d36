//! What the gate sees of templates.

use ts_rs::TypeVisitor;

use super::changes::Changes;
use super::evaluation::Evaluation;
use super::plan::Phase;
use super::protocol::{RunEnd, TemplateInputs, TemplateQuery, TemplateRun, TemplateSources};
use super::realm::reads;
use super::shared::Shared;
use crate::kernel::{Context, Declarations, Finished, Happening, Jobs};
use crate::prompt::budget::has_updater;
use crate::prompt::protocol::{Passage, Prompt, PromptMaker};

#[derive(Default)]
pub struct Templates {
    jobs: Jobs<Evaluation>,
    shared: Shared,
    changes: Changes,
}

impl Templates {
    pub fn declare(types: &mut Declarations) {
        types.task::<TemplateQuery>();
        types.visit::<TemplateSources>();
        types.visit::<TemplateInputs>();
        types.visit::<TemplateRun>();
        types.visit::<RunEnd>();
    }

    /// Returns whether there is anything to wait for.
    pub fn begin(
        &mut self,
        pass: u32,
        prompt: Prompt,
        phase: Phase,
        may_have_templates: bool,
        cx: &Context,
    ) -> bool {
        let is_needed = may_have_templates || phase == Phase::BeforeScan && has_updater(cx);
        if is_needed {
            (self.jobs).push(Evaluation::new(pass, prompt, phase, self.shared.chat));
        }
        is_needed
    }

    /// The passes that are over, with what has come of each.
    pub fn take_ended(&mut self, cx: &mut Context) -> Vec<(u32, Passage)> {
        if cx.open_chat().is_none() && self.shared.sources.iter().next().is_some() {
            self.shared.forget_chat(cx);
        }
        if std::mem::take(&mut self.shared.has_lost_reviews) {
            self.shared.ask(cx);
        }
        self.jobs.settle(&mut self.shared, cx);
        self.changes.settle(cx);
        std::mem::take(&mut self.shared.ended)
    }

    pub fn finished(&mut self, finished: Finished, cx: &mut Context) {
        if let Some(finished) = self.jobs.finished(finished, &mut self.shared, cx) {
            self.changes.finished(finished, cx);
        }
    }

    /// The prompt is about to be sent.
    pub fn built(&mut self, prompt: &Prompt, cx: &mut Context) {
        let worksheet = self
            .shared
            .worksheets
            .shift_remove(&prompt.number)
            .unwrap_or_default();
        if prompt.starts_a_reply() {
            self.changes.record(&worksheet, cx);
        }
        if prompt.maker != PromptMaker::Onlooker || !worksheet.active.is_empty() {
            self.shared
                .bulletin
                .publish(worksheet, &self.shared.sources, cx);
        }
    }

    pub fn list(&self, cx: &mut Context) {
        let rows = self.shared.bulletin.rows(&self.shared.sources);
        cx.query(TemplateQuery::ListTemplates { rows });
    }

    pub fn observe(&mut self, happening: &Happening, cx: &mut Context) {
        self.changes.observe(happening);
        let shared = &mut self.shared;
        match happening {
            Happening::ChatOpened => shared.forget_chat(cx),
            Happening::AppReset(_) => shared.has_lost_reviews = true,
            Happening::GrantsChanged => {
                for (holder, realm) in &mut shared.realms {
                    let allowed = reads(holder, cx);
                    let outdated = realm.worker.take_if(|it| it.reads != allowed);
                    if let Some(worker) = outdated {
                        cx.query(TemplateQuery::EndTemplates {
                            realm: Some(worker.number),
                        });
                    }
                }
            }
            _ => {}
        }
    }
}
