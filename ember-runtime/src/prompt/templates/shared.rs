//! What outlasts one prompt.

use std::collections::HashMap;
use std::rc::Rc;

use ember_format::Permission;
use ember_template::Template;
use indexmap::IndexMap;

use super::news::Bulletin;
use super::protocol::TemplateQuery;
use super::realm::Realm;
use super::sources::{Source, Sources};
use super::worksheet::Worksheet;
use crate::kernel::Context;
use crate::prompt::protocol::Passage;
use crate::protocol::Holder;

/// How many unfinished prompts are remembered. The host gives some up without a word.
const DRAFTS: usize = 8;

/// All of it is about the open chat.
#[derive(Default)]
pub struct Shared {
    pub sources: Sources,
    pub realms: IndexMap<Holder, Realm>,
    /// By the number of the prompt.
    pub worksheets: IndexMap<u32, Worksheet>,
    /// How many times in a row each template has not ended.
    pub stuck: HashMap<u32, u32>,
    pub bulletin: Bulletin,
    /// Counts the chats, and the workers of all chats.
    pub chat: u32,
    pub workers: u32,
    pub ended: Vec<(u32, Passage)>,
    /// The cards have been read again, and their reviews with them.
    pub has_lost_reviews: bool,
}

impl Shared {
    pub fn forget_chat(&mut self, cx: &mut Context) {
        if !self.realms.is_empty() {
            cx.query(TemplateQuery::EndTemplates { realm: None });
        }
        self.bulletin.clear(cx);
        *self = Self {
            chat: self.chat + 1,
            workers: self.workers,
            ended: std::mem::take(&mut self.ended),
            ..Self::default()
        };
    }

    /// Notes what the templates of these sources show that they need.
    pub fn add_needs(&mut self, sources: &[Rc<Source>]) {
        for source in sources.iter().filter(|it| it.can_run()) {
            for entry in source.templates() {
                let read = entry.read();
                let texts = [Some(read.body.into()), read.condition_source()];
                let compiled = texts
                    .into_iter()
                    .flatten()
                    .map(|it| self.sources.compile(&it));
                let needs = compiled.flat_map(|it| {
                    (*it.result)
                        .as_ref()
                        .map(Template::permissions)
                        .unwrap_or_default()
                });
                let needs = Vec::<Permission>::from_iter(needs);
                self.realms
                    .entry(source.holder.clone())
                    .or_default()
                    .needs
                    .extend(needs);
            }
        }
    }

    /// Has each holder's review ask about what it needs, unless that is answered.
    pub fn ask(&self, cx: &mut Context) {
        for (holder, realm) in self.realms.iter().filter(|it| !it.1.needs.is_empty()) {
            if let Some(slot) = cx.widen_review(holder, &realm.needs) {
                cx.query(TemplateQuery::PlaceReview { slot });
            }
        }
    }

    pub fn keep(&mut self, prompt: u32, worksheet: Worksheet) {
        self.worksheets.insert(prompt, worksheet);
        if self.worksheets.len() > DRAFTS {
            self.worksheets.shift_remove_index(0);
        }
    }
}
