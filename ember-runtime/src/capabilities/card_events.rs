//! Carries events between the scripts and front ends of one card. No other app hears or sends them.

use ember_policy::Permit;
use ember_text::{Text, text};
use serde::Deserialize;
use serde_json::Value;
use ts_rs::TS;

use crate::kernel::{App, Call, Capability, Context, Declarations, Descriptor, Inquiries, Parsed};
use crate::limits;
use crate::protocol::{AppId, CallId, GuestEvent};
use crate::refusal::Refusal;

const EMIT: Descriptor = Descriptor::free("emit", r#"{"name":"rolled","json":"[4]"}"#);
const HANDLED: Descriptor = Descriptor {
    saves: true,
    ..Descriptor::free("eventHandled", r#"{"number":1,"result":null}"#)
};

#[derive(Clone, Debug, Deserialize, TS)]
#[serde(
    tag = "kind",
    rename_all = "camelCase",
    rename_all_fields = "camelCase"
)]
pub enum CardEventRequest {
    /// `json` is the list of arguments. Gives the results, once every other frame has handled it.
    Emit {
        name: String,
        json: String,
    },
    EventHandled {
        number: u32,
        result: Value,
    },
}

/// The events that frames are handling, each with the call that waits for their results.
#[derive(Default)]
pub struct CardEvents(Inquiries<CallId, Value>);

impl Capability for CardEvents {
    type Request = CardEventRequest;
    type Action = CardEventRequest;
    const CALLS: &[Descriptor] = &[EMIT, HANDLED];

    fn declare(types: &mut Declarations) {
        types.request::<CardEventRequest>();
    }

    fn parse(
        &self,
        _: Call,
        request: CardEventRequest,
        _: &Context,
    ) -> Result<Parsed<CardEventRequest>, Refusal> {
        let descriptor = match request {
            CardEventRequest::Emit { .. } if self.0.iter().count() >= limits::WAITING_CALLS => {
                return Err(Refusal::OverLimit(text!(
                    "at most {} events can wait for their listeners",
                    limits::WAITING_CALLS
                )));
            }
            CardEventRequest::Emit { .. } => &EMIT,
            CardEventRequest::EventHandled { .. } => &HANDLED,
        };
        Ok(descriptor.plan(request, Text::default()).into())
    }

    fn perform(
        &mut self,
        call: CallId,
        permit: Permit,
        request: CardEventRequest,
        cx: &mut Context,
    ) -> Result<(), Refusal> {
        let app = cx.app(permit.app())?;
        match request {
            CardEventRequest::Emit { name, json } => {
                let others = cx.apps().filter(|it| {
                    it.owner.card().is_some()
                        && it.owner.card() == app.owner.card()
                        && it.id != app.id
                        && !it.is_preview()
                });
                let frames: Vec<_> = others
                    .filter(|it| it.found.shows(|it| it.tavern_helper))
                    .filter_map(|it| Some(it.frame()?.id))
                    .collect();
                let event = |number| GuestEvent::CardEvent {
                    number,
                    name: name.clone(),
                    json: json.clone(),
                };
                self.0.ask(call, frames, None, event, cx);
            }
            CardEventRequest::EventHandled { number, result } => {
                let frame = app.frame().ok_or(Refusal::CLOSED)?.id;
                self.0.reply(frame, number, result);
                cx.resolve(call, ());
            }
        }
        Ok(())
    }

    /// A front end that may emit or read `parent` as it starts does so once the card's scripts have started.
    fn prepare(&mut self, app: AppId, cx: &mut Context) -> bool {
        let may_emit = |app: &App| {
            let has_outside_code = app
                .found
                .outside()
                .is_some_and(|it| it.files().next().is_some());
            let signs = ["eventEmit", "parent.", "top.", "parent?.", "top?."];
            app.owner.card().is_some()
                && (has_outside_code || signs.iter().any(|it| app.found.block.body.contains(it)))
        };
        let is_starting = |script: &App| match script.frame() {
            Some(frame) => frame.started.is_none() && cx.now() < frame.mounted + limits::START_MS,
            None => !script.is_asking(),
        };
        !(cx.scripts().any(is_starting)
            && cx
                .app(app)
                .is_ok_and(|it| it.is_in_message() && may_emit(it)))
    }

    fn settle(&mut self, cx: &mut Context) {
        for (call, mut results) in self.0.take_ended(cx) {
            results.retain(|it| !it.is_null());
            cx.resolve(call, results);
        }
    }
}
