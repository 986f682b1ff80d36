//! `ember.inject` and `injectPrompts`: text that apps add to the prompt.
//!
//! The prompt is derived from the live apps, so no text can outlast its app. Apps with one id
//! speak with one voice: under each name, only the latest text counts.

use std::collections::{HashMap, HashSet};
use std::rc::Rc;

use ember_format::Permission;
use ember_policy::Permit;
use ember_text::{Text, text};
use indexmap::IndexMap;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use ts_rs::TS;

use super::arguments::Arguments;
use super::generation::{Aside, GenerationReport};
use super::injected_prompt::{InjectedPrompt, SpeakerRole};
use crate::kernel::{App, Call, Capability, Context, Declarations, Descriptor, Happening, Parsed};
use crate::limits;
use crate::protocol::{AppId, CallId, InjectedText, Inspection};
use crate::refusal::Refusal;
use crate::text::without_macros;

const INJECT: Descriptor = Descriptor {
    permission: Some(Permission::Inject),
    ..Descriptor::free("inject", r#"{"args":{"content":"It rains."}}"#)
};
const INJECT_PROMPTS: Descriptor = Descriptor {
    kind: "injectPrompts",
    example: r#"{"prompts":[{"id":"rain","content":"It rains."}],"once":false}"#,
    ..INJECT
};
const FILTERS: Descriptor = Descriptor::free("filterResults", r#"{"passing":[]}"#);

#[derive(Clone, Debug, Deserialize, TS)]
#[serde(
    tag = "kind",
    rename_all = "camelCase",
    rename_all_fields = "camelCase"
)]
pub enum InjectionRequest {
    /// Here and below, a `filter` that is a function comes as `true`.
    Inject { args: Value },
    /// Empty `content` removes a prompt.
    InjectPrompts { prompts: Value, once: bool },
    /// The ids whose filters pass now.
    FilterResults { passing: Vec<String> },
}

#[derive(Clone, Debug, Serialize, TS)]
#[serde(
    tag = "kind",
    rename_all = "camelCase",
    rename_all_fields = "camelCase"
)]
enum InjectionTask {
    SetPrompt {
        key: String,
        #[serde(flatten)]
        prompt: InjectedPrompt,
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

#[derive(Default)]
pub struct Injections {
    held: IndexMap<(AppId, String), Injection>,
    /// The call that made each piece that the extension has, by its key.
    sent: HashMap<String, CallId>,
    aside: Aside,
}

pub enum InjectionAction {
    /// With the most that the app may then hold, and the call's result.
    Set(Vec<Piece>, usize, Value),
    Filter(Vec<String>),
}

pub struct Piece {
    id: String,
    /// Its text is empty once it is removed, which also silences earlier apps with the same id.
    prompt: InjectedPrompt,
    ephemeral: bool,
    /// What its filter said last, if it has one.
    passes: Option<bool>,
}

struct Injection {
    permit: Rc<Permit>,
    call: CallId,
    piece: Piece,
    /// How long the chat was, if the user had clicked in the app.
    clicked_at: Option<usize>,
    /// It is in the prompt of the generation that is running.
    used: bool,
}

impl Capability for Injections {
    type Request = InjectionRequest;
    type Action = InjectionAction;
    const CALLS: &[Descriptor] = &[INJECT, INJECT_PROMPTS, FILTERS];
    const REPORTS: &[&str] = &[
        "generationStarted",
        "promptBuilt",
        "sidePromptBuilt",
        "generationEnded",
    ];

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
    ) -> Result<Parsed<InjectionAction>, Refusal> {
        let is_heard = may_inject(cx.app(call.app)?, cx);
        let (descriptor, pieces, limit, result) = match request {
            InjectionRequest::FilterResults { passing } => {
                return Ok(FILTERS
                    .plan(InjectionAction::Filter(passing), Text::default())
                    .into());
            }
            InjectionRequest::Inject { args } => {
                let piece = Piece::of_ember(&args)?;
                let result = json!({ "injected": is_heard && !piece.prompt.text.is_empty(), "id": piece.id });
                (&INJECT, vec![piece], limits::INJECTIONS, result)
            }
            InjectionRequest::InjectPrompts { prompts, once } => {
                let hint = text!("pass a list, as in injectPrompts([{ id, content }])");
                let prompts = prompts.as_array().ok_or(Refusal::Invalid(hint))?;
                let pieces = prompts.iter().map(|it| Piece::of_tavern_helper(it, once));
                (
                    &INJECT_PROMPTS,
                    pieces.collect::<Result<_, _>>()?,
                    limits::PROMPTS,
                    Value::Null,
                )
            }
        };
        if !is_heard || pieces.is_empty() {
            // No error, so that an old app goes on to draw what it drew back then.
            return Ok(Parsed::Answer(result));
        }
        let places = pieces.iter().map(|it| match it.prompt.depth {
            Some(depth) => text!("{} at depth {}", it.id, depth),
            None => text!("{} for lorebooks only", it.id),
        });

        let summary = text!("inject {}", Text::list(places.collect()));
        Ok(descriptor
            .plan(InjectionAction::Set(pieces, limit, result), summary)
            .into())
    }

    fn perform(
        &mut self,
        call: CallId,
        permit: Permit,
        action: InjectionAction,
        cx: &mut Context,
    ) -> Result<(), Refusal> {
        let (app, chat) = cx.app_in_chat(permit.app())?;
        let (pieces, limit, result) = match action {
            InjectionAction::Set(pieces, limit, result) => (pieces, limit, result),
            InjectionAction::Filter(passing) => {
                self.take_filter_results(app, passing);
                cx.resolve(call, Value::Null);
                return Ok(());
            }
        };
        self.make_room(app.id, &pieces, limit)?;
        let is_clicked = app.frame().is_some_and(|it| it.clicks.is_live(cx.now()));
        let (clicked_at, permit) = (
            is_clicked.then(|| chat.story.mirror.length()),
            Rc::new(permit),
        );
        for piece in pieces {
            let key = (app.id, piece.id.clone());
            self.held.insert(
                key,
                Injection {
                    permit: permit.clone(),
                    call,
                    piece,
                    clicked_at,
                    used: false,
                },
            );
        }
        cx.resolve(call, result);
        Ok(())
    }

    fn report(&mut self, report: &Value, cx: &mut Context) {
        let Ok(report) = GenerationReport::deserialize(report) else {
            return;
        };
        self.aside.follow(&report);
        for ((app, _), it) in &mut self.held {
            match report {
                GenerationReport::PromptBuilt
                    if !self.aside.0 && it.piece.passes != Some(false) =>
                {
                    it.used |= cx.app(*app).is_ok_and(|it| !it.owner.is_hidden())
                }
                GenerationReport::SidePromptBuilt
                    if it.piece.ephemeral
                        && it.piece.passes != Some(false)
                        && cx.app(*app).is_ok_and(|it| !it.owner.is_hidden()) =>
                {
                    it.piece.prompt.text.clear()
                }
                GenerationReport::GenerationEnded if it.used && it.piece.ephemeral => {
                    it.piece.prompt.text.clear()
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
                prompt: it.piece.prompt.clone(),
            };
            cx.act(&*it.permit, None, task);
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
        inspection.injected = own
            .map(|Injection { piece, .. }| InjectedText {
                id: piece.id.clone(),
                text: piece.prompt.text.clone(),
                depth: piece.prompt.depth.unwrap_or(0),
                ephemeral: piece.ephemeral,
            })
            .collect();
    }
}

impl Piece {
    fn of_ember(fields: &Value) -> Result<Self, Refusal> {
        let args = Arguments::of("ember.inject", "{ content }", fields)?;
        let id = args.name("id", limits::INJECTION_ID, "_-")?;
        let removes = fields
            .get("content")
            .is_some_and(|it| it.is_null() || it == "");
        let text = if removes {
            String::new()
        } else {
            without_macros(&args.text("content")?)
        };
        let depth = match fields["depth"]
            .as_u64()
            .and_then(|it| u32::try_from(it).ok())
        {
            Some(depth) if depth <= limits::INJECTION_DEPTH => depth,
            _ if fields["depth"].is_null() => 0,
            _ => {
                return args.wrong(
                    "depth",
                    text!("a whole number from 0 to {}", limits::INJECTION_DEPTH),
                );
            }
        };
        let only_scanned = fields["scan"] == "only";
        Ok(Self {
            id,
            prompt: InjectedPrompt {
                text,
                depth: (!only_scanned).then_some(depth),
                role: SpeakerRole::read(&fields["role"])?.unwrap_or_default(),
                scan: only_scanned || fields["scan"] == true,
            },
            ephemeral: fields["ephemeral"] == true,
            passes: (fields["filter"] == true).then_some(false),
        })
    }

    fn of_tavern_helper(fields: &Value, once: bool) -> Result<Self, Refusal> {
        let id = fields["id"]
            .as_str()
            .filter(|it| it.len() <= limits::LOG_TEXT);
        let id = id.ok_or(Refusal::Invalid(text!(
            "an injected prompt's `id` must be a short string"
        )))?;
        Ok(Self {
            id: id.into(),
            prompt: InjectedPrompt::read(fields)?,
            ephemeral: once,
            passes: (fields["filter"] == true).then_some(false),
        })
    }
}

impl Injections {
    /// Forgets the app's removed pieces if it needs their places.
    fn make_room(&mut self, app: AppId, pieces: &[Piece], limit: usize) -> Result<(), Refusal> {
        let own = self
            .held
            .iter()
            .filter(|(key, _)| key.0 == app)
            .map(|(_, it)| &it.piece);
        let after: HashMap<_, _> = (own
            .chain(pieces)
            .map(|it| (&it.id, !it.prompt.text.is_empty())))
        .collect();
        let adds = pieces.iter().any(|it| !it.prompt.text.is_empty());
        if pieces.len() > limits::PROMPTS
            || adds && after.values().filter(|it| **it).count() > limit
        {
            return Err(Refusal::OverLimit(text!(
                "an app holds at most {} injections; use an id again to replace one",
                limit
            )));
        }
        if after.len() > limit {
            self.held
                .retain(|key, it| key.0 != app || !it.piece.prompt.text.is_empty());
        }
        Ok(())
    }

    fn take_filter_results(&mut self, app: &App, passing: Vec<String>) {
        let passing = HashSet::<String>::from_iter(passing);
        for ((_, id), it) in self.held.iter_mut().filter(|(key, _)| key.0 == app.id) {
            it.piece.passes = it.piece.passes.map(|_| passing.contains(id));
        }
    }

    /// What belongs in the prompt. The host joins pieces in the order of their keys, which is
    /// therefore the order of the chat. A hidden message is kept from the model, and so is this.
    fn current(&self, cx: &Context) -> IndexMap<String, &Injection> {
        let mut speaking: Vec<_> = (self.held.iter())
            .filter_map(|((app, _), it)| Some((cx.app(*app).ok()?, it)))
            .filter(|(app, _)| !app.owner.is_hidden() && may_inject(app, cx))
            .filter(|(_, it)| cx.check(&it.permit).is_ok())
            .collect();
        speaking.sort_by_key(|(app, it)| match it.clicked_at {
            Some(length) => (length.saturating_sub(1), usize::MAX, it.call),
            None => (app.owner.index(), app.owner.ordinal(), 0),
        });
        let voices = speaking.into_iter().map(|(app, it)| {
            (
                (app.found.state_id().ok_or(app.id), &it.piece.id),
                (app, it),
            )
        });
        let latest = IndexMap::<_, _>::from_iter(voices).into_values();
        (latest
            .filter(|(_, it)| !it.piece.prompt.text.is_empty() && it.piece.passes != Some(false)))
        .map(|(app, it)| {
            let place = match app.is_script() {
                true => format!("-script.{:07}", app.id),
                false => format!("{:07}.{:03}", app.owner.index(), app.owner.ordinal()),
            };
            (format!("ember.app.{place}.{}", it.piece.id), it)
        })
        .collect()
    }
}

/// Scrolling through old messages must not change the story.
fn may_inject(app: &App, cx: &Context) -> bool {
    app.is_script() || app.touched.is_some() || is_recent(app, cx)
}

fn is_recent(app: &App, cx: &Context) -> bool {
    cx.open_chat()
        .is_some_and(|chat| chat.story.mirror.is_recent(app.owner.index()))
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
