//! `ember.inject`: text that apps add to the prompt.
//!
//! The prompt is derived from the live apps, so no text can outlast its app. Apps with one id
//! speak with one voice: under each name, only the latest text counts.

use std::collections::HashMap;

use ember_format::Permission;
use ember_policy::Permit;
use indexmap::IndexMap;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use ts_rs::TS;

use super::arguments::Arguments;
use super::generation::{Aside, GenerationReport};
use crate::kernel::{
    Act, App, Call, Capability, Context, Declarations, Descriptor, Happening, Parsed, Query,
};
use crate::limits;
use crate::protocol::{AppId, CallId, InjectedText, Inspection};
use crate::refusal::Refusal;
use crate::text::without_macros;

const INJECT: Descriptor = Descriptor {
    permission: Some(Permission::Inject),
    ..Descriptor::free("inject", r#"{"args":{"content":"It rains."}}"#)
};

#[derive(Clone, Debug, Deserialize, TS)]
#[serde(
    tag = "kind",
    rename_all = "camelCase",
    rename_all_fields = "camelCase"
)]
pub enum InjectionRequest {
    Inject { args: Value },
}

#[derive(Clone, Debug, Serialize, TS)]
#[serde(
    tag = "kind",
    rename_all = "camelCase",
    rename_all_fields = "camelCase"
)]
enum InjectionTask {
    /// `depth` counts messages from the end of the chat.
    SetPrompt {
        key: String,
        text: String,
        depth: u32,
    },
}

#[derive(Clone, Debug, Serialize, TS)]
#[serde(
    tag = "kind",
    rename_all = "camelCase",
    rename_all_fields = "camelCase"
)]
enum InjectionQuery {
    RemovePrompt { key: String },
}

impl Act for InjectionTask {}
impl Query for InjectionQuery {}

#[derive(Default)]
pub struct Injections {
    held: IndexMap<(AppId, String), Injection>,
    /// The call that made each piece that the extension has, by its key.
    sent: HashMap<String, CallId>,
    aside: Aside,
}

struct Injection {
    permit: Permit,
    call: CallId,
    /// Empty once it is removed, which also silences earlier apps with the same id.
    content: InjectedText,
    /// How long the chat was, if the user had clicked in the app.
    clicked_at: Option<usize>,
    /// It is in the prompt of the generation that is running.
    used: bool,
}

impl Capability for Injections {
    type Request = InjectionRequest;
    type Action = InjectedText;
    const CALLS: &[Descriptor] = &[INJECT];
    const REPORTS: &[&str] = &["generationStarted", "promptBuilt", "generationEnded"];

    fn declare(types: &mut Declarations) {
        types.request::<InjectionRequest>();
        types.task::<InjectionTask>();
        types.task::<InjectionQuery>();
    }

    fn parse(
        &self,
        call: Call,
        request: InjectionRequest,
        cx: &Context,
    ) -> Result<Parsed<InjectedText>, Refusal> {
        let InjectionRequest::Inject { args: fields } = request;
        let args = Arguments::of("ember.inject", "{ content }", &fields)?;
        let removes = fields
            .get("content")
            .is_some_and(|it| it.is_null() || it == "");
        let content = InjectedText {
            id: args.name("id", limits::INJECTION_ID, "_-")?,
            text: if removes {
                String::new()
            } else {
                without_macros(&args.text("content")?)
            },
            depth: match fields["depth"]
                .as_u64()
                .and_then(|it| u32::try_from(it).ok())
            {
                Some(depth) if depth <= limits::INJECTION_DEPTH => depth,
                _ if fields["depth"].is_null() => 0,
                _ => {
                    return args.wrong(
                        "depth",
                        &format!("a whole number from 0 to {}", limits::INJECTION_DEPTH),
                    );
                }
            },
            ephemeral: fields["ephemeral"] == true,
        };
        if !may_inject(cx.app(call.app)?, cx) {
            // No error, so that an old app goes on to draw what it drew back then.
            return Ok(Parsed::Answer(
                json!({ "injected": false, "id": content.id }),
            ));
        }
        let summary = format!("inject {} at depth {}", content.id, content.depth);
        Ok(INJECT.plan(content, summary).into())
    }

    fn perform(
        &mut self,
        call: CallId,
        permit: Permit,
        content: InjectedText,
        cx: &mut Context,
    ) -> Result<(), Refusal> {
        let (app, chat) = cx.app_in_chat(permit.app())?;
        let key = (app.id, content.id.clone());
        if !self.held.contains_key(&key)
            && self.held.keys().filter(|it| it.0 == app.id).count() >= limits::INJECTIONS
        {
            let removed = self
                .held
                .iter()
                .position(|(it, held)| it.0 == app.id && held.content.text.is_empty());
            let full = || {
                Refusal::OverLimit(format!(
                    "an app holds at most {} injections; use an id again to replace one",
                    limits::INJECTIONS
                ))
            };
            self.held.shift_remove_index(removed.ok_or_else(full)?);
        }
        let clicked_at = app
            .frame()
            .is_some_and(|it| it.clicks.is_live(cx.now()))
            .then(|| chat.timeline.length());
        cx.resolve(
            call,
            json!({ "injected": !content.text.is_empty(), "id": content.id }),
        );
        self.held.insert(
            key,
            Injection {
                permit,
                call,
                content,
                clicked_at,
                used: false,
            },
        );
        Ok(())
    }

    fn report(&mut self, report: &Value, cx: &mut Context) {
        let Ok(report) = GenerationReport::deserialize(report) else {
            return;
        };
        self.aside.follow(&report);
        for ((app, _), it) in &mut self.held {
            match report {
                GenerationReport::PromptBuilt => {
                    it.used |= !self.aside.0 && cx.app(*app).is_ok_and(|it| !it.owner.hidden)
                }
                GenerationReport::GenerationEnded if it.used && it.content.ephemeral => {
                    it.content.text.clear()
                }
                _ => {}
            }
        }
    }

    fn observe(&mut self, happening: &Happening, cx: &mut Context) {
        match happening {
            Happening::AppReset(app) => self.held.retain(|key, _| key.0 != *app),
            Happening::PageChanged | Happening::GrantsChanged => {
                let is_allowed = |app: &App| cx.grants().allows(app.subject(), Permission::Inject);
                self.held
                    .retain(|key, _| cx.app(key.0).is_ok_and(is_allowed));
                // These run at once, or the prompt would depend on where the user has scrolled.
                let has_answers = cx.chat_has_answers();
                let apps = cx
                    .apps()
                    .filter(|app| has_answers && is_recent(app, cx) && is_allowed(app));
                cx.keep_running(apps.map(|app| app.id).collect());
            }
            _ => {}
        }
    }

    fn settle(&mut self, cx: &mut Context) {
        let current = self.current(cx);
        let gone: Vec<_> = self
            .sent
            .keys()
            .filter(|key| !current.contains_key(*key))
            .cloned()
            .collect();
        for key in gone {
            cx.query(InjectionQuery::RemovePrompt { key });
        }
        for (key, it) in current
            .iter()
            .filter(|(key, it)| self.sent.get(*key) != Some(&it.call))
        {
            let task = InjectionTask::SetPrompt {
                key: key.clone(),
                text: it.content.text.clone(),
                depth: it.content.depth,
            };
            cx.act(&it.permit, None, task);
        }
        self.sent = current
            .into_iter()
            .map(|(key, it)| (key, it.call))
            .collect();
    }

    fn inspect(&self, app: AppId, inspection: &mut Inspection, cx: &Context) {
        let own = self
            .current(cx)
            .into_values()
            .filter(|it| it.permit.app() == app);
        inspection.injected = own.map(|it| it.content.clone()).collect();
    }
}

impl Injections {
    /// What belongs in the prompt. The host joins pieces in the order of their keys, which is
    /// therefore the order of the chat. A hidden message is kept from the model, and so is this.
    fn current(&self, cx: &Context) -> IndexMap<String, &Injection> {
        let mut speaking: Vec<_> = (self.held.iter())
            .filter_map(|((app, _), it)| Some((cx.app(*app).ok()?, it)))
            .filter(|(app, _)| !app.owner.hidden && may_inject(app, cx))
            .collect();
        speaking.sort_by_key(|(app, it)| match it.clicked_at {
            Some(length) => (length.saturating_sub(1), usize::MAX, it.call),
            None => (app.owner.index, app.owner.ordinal, 0),
        });
        let voices = speaking.into_iter().map(|(app, it)| {
            (
                (app.found.state_id().ok_or(app.id), &it.content.id),
                (app, it),
            )
        });
        let latest = IndexMap::<_, _>::from_iter(voices).into_values();
        (latest.filter(|(_, it)| !it.content.text.is_empty()))
            .map(|(App { owner, .. }, it)| {
                (
                    format!(
                        "ember.app.{:07}.{:03}.{}",
                        owner.index, owner.ordinal, it.content.id
                    ),
                    it,
                )
            })
            .collect()
    }
}

/// Scrolling through old messages must not change the story.
fn may_inject(app: &App, cx: &Context) -> bool {
    app.touched.is_some() || is_recent(app, cx)
}

fn is_recent(app: &App, cx: &Context) -> bool {
    cx.open_chat()
        .is_some_and(|chat| chat.timeline.is_recent(app.owner.index))
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::Injections;
    use crate::kernel::testing::Bench;

    #[test]
    fn empty_content_takes_the_text_out_of_the_prompt() {
        let mut bench = Bench::new::<Injections>("host.inject");
        let mut inject = |content| {
            bench.call(json!({ "kind": "inject", "args": { "id": "生命", "content": content } }))
        };
        let set = inject("HP 9").pop().unwrap();
        assert_eq!(set["text"], "HP 9");
        assert_eq!(
            inject("").pop().unwrap(),
            json!({ "kind": "removePrompt", "key": set["key"] })
        );
    }
}
