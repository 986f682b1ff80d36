//! What a card's scripts and front ends put on `parent` or `top` for each other. No other app sees it.

use std::collections::{BTreeSet, HashMap};

use ember_policy::Permit;
use ember_text::{Text, text};
use ember_variables::Patch;
use indexmap::IndexMap;
use serde::Deserialize;
use serde_json::Value;
use ts_rs::TS;

use crate::kernel::{
    App, Call, Capability, Context, Declarations, Descriptor, Happening, Parsed, Party,
};
use crate::limits;
use crate::protocol::{AppId, CallId, FrameId, GuestEvent, Start};
use crate::refusal::Refusal;
use crate::text::parse_json;

const SHARE: Descriptor = Descriptor::free(
    "share",
    r#"{"name":"game","before":null,"json":"{\"round\":1}"}"#,
);

#[derive(Clone, Debug, Deserialize, TS)]
#[serde(tag = "kind", rename_all = "camelCase")]
pub enum ShareRequest {
    /// With `before`, only what differs from that is changed. Without `json` the value is deleted.
    /// Gives the value as it then is.
    Share {
        name: String,
        before: Option<String>,
        json: Option<String>,
    },
}

/// By the card's avatar and the value's name.
#[derive(Default)]
pub struct SharedValues(HashMap<String, IndexMap<String, Held>>);

struct Held {
    json: String,
    /// The frame of the script that set it. A script that starts again must not find its own "loaded" flag.
    script: Option<FrameId>,
}

impl Capability for SharedValues {
    type Request = ShareRequest;
    type Action = ShareRequest;
    const CALLS: &[Descriptor] = &[SHARE];

    fn declare(types: &mut Declarations) {
        types.request::<ShareRequest>();
    }

    fn parse(
        &self,
        _: Call,
        request: ShareRequest,
        _: &Context,
    ) -> Result<Parsed<ShareRequest>, Refusal> {
        Ok(SHARE.plan(request, Text::default()).into())
    }

    fn perform(
        &mut self,
        call: CallId,
        permit: Permit,
        request: ShareRequest,
        cx: &mut Context,
    ) -> Result<(), Refusal> {
        let ShareRequest::Share {
            name,
            before,
            mut json,
        } = request;
        let app = cx.app(permit.app())?;
        let frame = app.frame().ok_or(Refusal::CLOSED)?.id;
        let Some(card) = app.owner.card().map(str::to_owned) else {
            cx.resolve(call, json);
            return Ok(());
        };
        let values = self.0.entry(card.clone()).or_default();
        if let Some(wanted) = &json {
            let mut value = read(wanted)?;
            let mut script = app.is_script().then_some(frame);
            if let (Some(before), Some(held)) = (&before, values.get(&name)) {
                let change = Patch::between(&read(before)?, &value);
                (value, script) = (read(&held.json)?, held.script);
                change.apply(&mut value);
            }
            let merged = value.to_string();
            let others = values.iter().filter(|it| *it.0 != name);
            let size: usize = others.clone().map(|it| it.0.len() + it.1.json.len()).sum();
            if others.count() >= limits::SHARED_VALUES
                || size + name.len() + merged.len() > limits::SHARED_BYTES
            {
                return Err(Refusal::OverLimit(text!(
                    "a card shares at most {} values and {} bytes on parent",
                    limits::SHARED_VALUES,
                    limits::SHARED_BYTES
                )));
            }
            json = Some(merged.clone());
            values.insert(
                name.clone(),
                Held {
                    json: merged,
                    script,
                },
            );
        } else {
            values.shift_remove(&name);
        }
        tell_others(&card, frame, &name, json.as_ref(), cx);
        cx.resolve(call, json);
        Ok(())
    }

    fn observe(&mut self, happening: &Happening, cx: &mut Context) {
        match happening {
            Happening::ChatOpened => self.0.clear(),
            Happening::FrameClosed(frame) => {
                for (card, values) in &mut self.0 {
                    for (name, _) in values.extract_if(.., |_, it| it.script == Some(*frame)) {
                        tell_others(card, *frame, &name, None, cx);
                    }
                }
            }
            _ => {}
        }
    }

    fn start(
        &mut self,
        app: AppId,
        _: FrameId,
        start: &mut Start,
        cx: &mut Context,
    ) -> Option<String> {
        let app = cx.app(app).ok().filter(|it| can_share(it))?;
        start.getters = Vec::from_iter(getters_called_elsewhere(app, cx));
        let values = self.0.get(app.owner.card()?)?.iter();
        start.shared = Vec::from_iter(values.map(|(name, it)| (name.clone(), it.json.clone())));
        None
    }
}

fn read(json: &str) -> Result<Value, Refusal> {
    parse_json(json).map_err(|_| Refusal::Invalid(text!("a shared value must be JSON")))
}

fn can_share(app: &App) -> bool {
    !app.is_preview() && app.found.shows(|it| it.tavern_helper)
}

fn tell_others(card: &str, from: FrameId, name: &str, json: Option<&String>, cx: &mut Context) {
    let parts = cx.apps().filter(|it| it.owner.card() == Some(card));
    let running = parts.filter_map(|it| Some((it.frame()?.id, it)));
    let others = running.filter(|(frame, app)| *frame != from && can_share(app));
    for frame in Vec::from_iter(others.map(|it| it.0)) {
        let (name, json) = (name.to_owned(), json.cloned());
        cx.tell(frame, GuestEvent::Shared { name, json });
    }
}

/// The methods such as `getState()` that the card's other parts call. They would not wait for one.
fn getters_called_elsewhere(app: &App, cx: &Context) -> BTreeSet<String> {
    let parts = cx.review_of(app).map_or(&[][..], |it| it.blocks());
    let others = parts
        .iter()
        .filter(|it| it.block.body != app.found.block.body);
    let sources = others.flat_map(|part| {
        let outside = part.outside().into_iter().flat_map(|it| it.files());
        outside.map(|it| &*it.text).chain([&*part.block.body])
    });
    let called = sources.flat_map(|it| it.split("()")).filter_map(|before| {
        let before = before.strip_suffix("?.").unwrap_or(before);
        let rest = before.trim_end_matches(|it: char| it.is_alphanumeric() || it == '_');
        rest.ends_with('.').then(|| &before[rest.len()..])
    });
    let is_getter = |name: &&str| {
        let mut rests = ["get", "is", "has"]
            .into_iter()
            .filter_map(|it| name.strip_prefix(it));
        rests.any(|it| it.starts_with(char::is_uppercase))
    };
    called.filter(is_getter).map(String::from).collect()
}
