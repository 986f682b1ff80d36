//! Reading and writing an app's values.

use std::collections::{HashMap, HashSet};

use ember_format::Permission;
use ember_policy::Permit;
use ember_text::{Text, text};
use ember_variables::Patch;
use indexmap::IndexMap;
use serde::{Deserialize, Serialize};
use serde_json::value::RawValue;
use serde_json::{Value, json};
use ts_rs::TS;

use super::inherit::inheritance;
use super::owner::{chat_prefix, check_limits, owner_of, stamp_in, story_prefix};
use super::runs::Runs;
use super::steps::Place;
use crate::capabilities::arguments::Arguments;
use crate::chat::Chat;
use crate::chat::store::StoreChange;
use crate::kernel::{
    App, Call, Capability, Context, Declarations, Descriptor, Finished, Happening, Parsed,
};
use crate::limits;
use crate::protocol::{AppId, CallId, Inspection, Millis};
use crate::refusal::Refusal;
use crate::story::STATE_PREFIX;
use crate::text::parse_json;

const READ: Descriptor = Descriptor {
    permission: Some(Permission::StateRead),
    ..Descriptor::free("stateRead", r#"{"args":{"key":"gold"}}"#)
};
const WRITE: Descriptor = Descriptor {
    permission: Some(Permission::StateWrite),
    saves: true,
    ..Descriptor::free("stateWrite", r#"{"args":{"key":"gold"},"json":"3"}"#)
};

const SUPERSEDED: Refusal = Refusal::Declined(text!(
    "a later message has an app with this id, so this one saves only after a click in it"
));

#[derive(Clone, Debug, Deserialize, TS)]
#[serde(
    tag = "kind",
    rename_all = "camelCase",
    rename_all_fields = "camelCase"
)]
pub enum StateRequest {
    StateRead {
        args: Value,
    },
    /// `json` is the value as JSON text, and absent when JSON cannot hold it.
    StateWrite {
        args: Value,
        json: Option<String>,
    },
}

pub struct Access {
    call: CallId,
    scope: Scope,
    key: String,
    /// What is written.
    json: Option<String>,
}

#[derive(Clone, Copy, PartialEq)]
enum Scope {
    Chat,
    Story { at_start: bool },
}

#[derive(Serialize)]
struct ReadResult<'a> {
    key: &'a str,
    value: Option<&'a RawValue>,
}

#[derive(Default)]
pub struct AppState {
    runs: Runs,
    /// The call that last wrote each entry of the chat scope.
    writers: HashMap<String, (AppId, CallId)>,
}

impl Capability for AppState {
    type Request = StateRequest;
    type Action = Access;
    const CALLS: &[Descriptor] = &[READ, WRITE];

    fn declare(types: &mut Declarations) {
        types.request::<StateRequest>();
    }

    fn parse(
        &self,
        call: Call,
        request: StateRequest,
        cx: &Context,
    ) -> Result<Parsed<Access>, Refusal> {
        let (descriptor, method, shape, fields, json) = match request {
            StateRequest::StateRead { args } => (&READ, "ember.state.read", "{ key }", args, None),
            StateRequest::StateWrite { args, json } => (
                &WRITE,
                "ember.state.write",
                "{ key, value }",
                args,
                Some(json.unwrap_or_default()),
            ),
        };
        let args = Arguments::of(method, shape, &fields)?;
        let scope = match &fields["scope"] {
            scope if scope.is_null() || scope == "chat" => Scope::Chat,
            scope if scope == "story" => Scope::Story {
                at_start: self.runs.is_starting(cx.app(call.app)?, cx.now()),
            },
            _ => return args.wrong("scope", text!("'chat' or 'story'")),
        };
        let key = args.name("key", limits::STATE_KEY, "_.-")?;
        match &json {
            Some(json) if json.len() > limits::STATE_VALUE => args.wrong(
                "value",
                text!("at most {} bytes as JSON", limits::STATE_VALUE),
            ),
            Some(json) if raw(json).is_none() => args.wrong(
                "value",
                text!("something that JSON can hold; write null to clear a key"),
            ),
            _ => {
                let summary = Text::verbatim(format!("{} {key}", &method["ember.".len()..]));
                Ok(descriptor
                    .plan(
                        Access {
                            call: call.id,
                            scope,
                            key,
                            json,
                        },
                        summary,
                    )
                    .into())
            }
        }
    }

    /// Scrolling back to an old app must not change what a later one has saved.
    fn check(&self, app: AppId, access: &Access, cx: &Context) -> Result<(), Refusal> {
        let (app, chat) = cx.app_in_chat(app)?;
        if chat.store.is_unreadable() {
            return Err(Refusal::Unavailable(text!(
                "this chat's app data is from a newer Ember, or damaged, and is left untouched"
            )));
        }
        if app.is_script() && access.scope != Scope::Chat {
            return Err(Refusal::Unsupported(text!(
                "a card's script has no place in the story; use the chat scope, or variables"
            )));
        }
        if access.json.is_none() || access.scope == (Scope::Story { at_start: true }) {
            return Ok(());
        }
        let writer = self
            .writers
            .get(&(chat_prefix(&owner_of(app)) + &access.key));
        if access.scope == Scope::Chat
            && writer.is_some_and(|it| it.0 != app.id && it.1 > access.call)
        {
            return Err(Refusal::Declined(text!(
                "another app saved a later value while this one was waiting"
            )));
        }
        // The apps that would supersede a closing one have closed with it.
        let is_old = is_superseded(app, cx)
            || app.is_closing()
                && chat.story.mirror.has_reply_after(app.owner.index())
                && app.found.state_id().is_some();
        if app.touched.is_none() && is_old {
            Err(SUPERSEDED)
        } else {
            Ok(())
        }
    }

    fn perform(
        &mut self,
        call: CallId,
        permit: Permit,
        access: Access,
        cx: &mut Context,
    ) -> Result<(), Refusal> {
        let (app, chat) = cx.app_in_chat(permit.app())?;
        let inherited = inheritance(app, chat, cx);
        // Ember 4 kept state for each version of an app, and the latest is the one to carry on.
        if !inherited.is_empty()
            && (access.json.is_some() || access.scope != Scope::Chat || !is_superseded(app, cx))
        {
            cx.write(&permit, None, inherited)?;
        }
        let (app, chat) = cx.app_in_chat(permit.app())?;
        let Access {
            scope, key, json, ..
        } = access;
        let Some(json) = json else {
            let json = self.read(app, chat, scope, &key, cx);
            cx.resolve(
                call,
                ReadResult {
                    key: &key,
                    value: json.as_deref().and_then(raw),
                },
            );
            return Ok(());
        };
        let change = match scope {
            Scope::Chat => self.write_in_chat(call, app, chat, &key, json)?,
            Scope::Story { at_start } => {
                self.write_in_story(app, chat, &key, &json, at_start, cx)?
            }
        };
        match change {
            None if !chat.store.has_pending() => cx.resolve(call, json!({ "saved": true })),
            // An equal value may still be on its way into the journal.
            change => {
                cx.write(&permit, Some(call), Vec::from_iter(change))?;
            }
        }
        Ok(())
    }

    fn finished(&mut self, finished: Finished, cx: &mut Context) {
        let result = finished
            .result
            .map(|_| json!({ "saved": true }))
            .map_err(|it| text!("the browser did not store this: {}", it));
        Finished { result, ..finished }.end_call(cx);
    }

    fn observe(&mut self, happening: &Happening, cx: &mut Context) {
        match happening {
            Happening::ChatOpened => *self = Self::default(),
            Happening::PageChanged | Happening::GrantsChanged => self.runs.must_plan = true,
            Happening::FrameClosed(frame) => self.runs.forget_frame(*frame),
            Happening::SwipesDeleted(stamps) => free_deleted(stamps, cx),
            Happening::Repairing(app) => {
                // Ember 4's state may be known only by the digest that is about to change.
                if let Ok((app, chat)) = cx.app_in_chat(*app)
                    && let inherited @ [_, ..] = &inheritance(app, chat, cx)[..]
                    && let Some(permit) = cx.permit_for_upkeep(app)
                {
                    cx.write(&permit, None, inherited.to_vec()).ok();
                }
            }
            _ => {}
        }
    }

    fn settle(&mut self, cx: &mut Context) {
        self.runs.settle(cx);
    }

    fn deadline(&self) -> Option<Millis> {
        self.runs.deadline
    }

    fn inspect(&self, app: AppId, inspection: &mut Inspection, cx: &Context) {
        let Ok((app, chat)) = cx.app_in_chat(app) else {
            return;
        };
        inspection.chat_state = Vec::from_iter(chat_values(app, chat, cx));
        let story = Place::of(app, chat, cx).results();
        inspection.story_state = story
            .into_iter()
            .map(|(key, it)| (key, it.to_string()))
            .collect();
    }
}

impl AppState {
    fn read(
        &mut self,
        app: &App,
        chat: &Chat,
        scope: Scope,
        key: &str,
        cx: &Context,
    ) -> Option<String> {
        let Scope::Story { at_start } = scope else {
            return chat_values(app, chat, cx).swap_remove(key);
        };
        let place = Place::of(app, chat, cx);
        let value = if at_start {
            self.runs.read_at_start(app, &place, key, cx.now())
        } else {
            place.result(key)
        };
        self.runs.note_read(app, key, &value);
        Some(value.to_string())
    }

    fn write_in_chat(
        &mut self,
        call: CallId,
        app: &App,
        chat: &Chat,
        key: &str,
        json: String,
    ) -> Result<Option<StoreChange>, Refusal> {
        let (prefix, json) = (
            chat_prefix(&owner_of(app)),
            Some(json).filter(|it| it != "null"),
        );
        if let Some(json) = &json {
            let others = chat
                .store
                .under(&prefix)
                .filter(|it| it.0 != key && it.1 != "null");
            check_limits(others.map(|it| it.1.len()).chain([json.len()]))?;
        }
        let key = prefix + key;
        self.writers.insert(key.clone(), (app.id, call));
        Ok((chat.store.get(&key) != json.as_deref()).then_some((key, json)))
    }

    fn write_in_story(
        &mut self,
        app: &App,
        chat: &Chat,
        key: &str,
        json: &str,
        at_start: bool,
        cx: &Context,
    ) -> Result<Option<StoreChange>, Refusal> {
        let value = parse_json(json).map_err(|it| {
            Refusal::Invalid(text!("this value cannot be stored: {}", it.to_string()))
        })?;
        let mut place = Place::of(app, chat, cx);
        if !value.is_null() {
            let others = place.results().into_iter().filter(|it| it.0 != key);
            check_limits(others.map(|it| it.1.to_string().len()).chain([json.len()]))?;
        }
        let believed = self.runs.note_written(app, key, &value);
        if at_start {
            self.runs
                .write_at_start(app, &mut place, key, value, cx.now());
        } else {
            // The click is what it changes in the value that the app has, whatever is stored by now.
            let mut result = place.result(key);
            Patch::relative(believed.as_ref().unwrap_or(&result), &value).apply(&mut result);
            let started = place.change(key).after_start(&place.value_before(key));
            place.step.keys.entry(key.into()).or_default().click =
                Patch::relative(&started, &result);
        }
        let Some(change) = place.to_store(chat) else {
            return Ok(None);
        };
        let prefix = story_prefix(&owner_of(app));
        let is_in_chat = |rest: &str| {
            rest.split_once('/')
                .is_some_and(|it| chat.story.mirror.has_stamp(it.0))
        };
        let others = chat
            .store
            .under(&prefix)
            .filter(|it| is_in_chat(it.0) && it.0 != &place.key[prefix.len()..]);
        if others.map(|it| it.1.len()).sum::<usize>() + change.1.as_ref().map_or(0, String::len)
            > limits::STORY_HISTORY
        {
            return Err(Refusal::OverLimit(text!(
                "an app keeps at most {} bytes of changes to the story",
                limits::STORY_HISTORY
            )));
        }
        self.runs.must_plan = true;
        Ok(Some(change))
    }
}

/// Removes what belonged to these swipes, but for the steps that the present still follows from.
fn free_deleted(stamps: &[String], cx: &mut Context) {
    let Some(Chat { story, store, .. }) = cx.open_chat() else {
        return;
    };
    let present = HashSet::<_>::from_iter(story.present_steps());
    let deleted: HashSet<_> = stamps.iter().map(String::as_str).collect();
    let is_freed = |key: &&str| {
        stamp_in(key).is_some_and(|it| {
            deleted.contains(it) && !(key.starts_with(STATE_PREFIX) && present.contains(it))
        })
    };
    let keys = store.under("").map(|it| it.0).filter(is_freed);
    cx.keep(keys.map(|it| (it.into(), None)).collect());
}

/// The app's values in the chat scope as JSON text, with those that it has yet to inherit.
fn chat_values(app: &App, chat: &Chat, cx: &Context) -> IndexMap<String, String> {
    let prefix = chat_prefix(&owner_of(app));
    let inherited = inheritance(app, chat, cx)
        .into_iter()
        .filter_map(|(key, json)| Some((key.strip_prefix(&prefix)?.to_owned(), json?)));
    let own = chat
        .store
        .under(&prefix)
        .map(|(key, json)| (key.to_owned(), json.to_owned()));
    inherited.chain(own).filter(|it| it.1 != "null").collect()
}

/// Whether a later message has an app with this one's id, which then speaks for the state.
fn is_superseded(app: &App, cx: &Context) -> bool {
    let later = cx
        .apps()
        .filter(|it| it.owner.index() > app.owner.index() && it.owner.chat() == app.owner.chat());
    app.found
        .state_id()
        .is_some_and(|id| { later }.any(|it| it.found.state_id() == Some(id)))
}

/// The chat file is a stranger's text until it has been parsed.
fn raw(json: &str) -> Option<&RawValue> {
    serde_json::from_str(json).ok()
}
