//! `fetch`: connects each frame's requests to the broker's queue.

mod direct_media;

use std::collections::HashMap;

use ember_broker::{Queue, Request, Step, UncheckedRequest};
use ember_format::Permission;
use ember_policy::{Need, Permit, Ruling};
use indexmap::IndexMap;
use serde::{Deserialize, Serialize};
use serde_json::Value;
use ts_rs::{TS, TypeVisitor};

use self::direct_media::{DIRECT, DirectMedia, note_failure};
use crate::kernel::{
    Act, Call, Capability, Context, Declarations, Descriptor, Finished, Happening, Parsed, Query,
};
use crate::protocol::{AppId, CallId, FrameId, LogTopic, MediaFailure, Millis, Start};
use crate::refusal::Refusal;

const FETCH: Descriptor = Descriptor {
    permission: Some(Permission::NetworkFetch),
    ..Descriptor::free(
        "fetch",
        r#"{"url":"https://maps.example.com/","method":"GET","headers":[]}"#,
    )
};

const MEDIA_FAILED: Descriptor = Descriptor::free(
    "mediaFailed",
    r#"{"url":"https://maps.example.com/a.png","status":404}"#,
);

#[derive(Clone, Debug, Deserialize, TS)]
#[serde(
    tag = "kind",
    rename_all = "camelCase",
    rename_all_fields = "camelCase"
)]
pub enum NetworkRequest {
    /// The body travels beside the request.
    Fetch {
        url: String,
        method: String,
        headers: Vec<(String, String)>,
        /// It is for a picture or a recording, which the frame could also load by itself.
        #[serde(default)]
        media: bool,
    },
    /// A picture or a recording came with this error status, or did not load directly.
    MediaFailed { url: String, status: Option<u16> },
}

pub enum NetworkAction {
    Fetch {
        request: Request,
        media: bool,
    },
    Explain {
        request: Request,
        status: Option<u16>,
    },
}

#[derive(Clone, Debug, Serialize, TS)]
#[serde(
    tag = "kind",
    rename_all = "camelCase",
    rename_all_fields = "camelCase"
)]
enum NetworkTask {
    /// Gives a [`FetchEnd`]. The response itself stays with the extension until the call resolves.
    Fetch {
        call: CallId,
        url: String,
        method: String,
        headers: Vec<(String, String)>,
        /// If the browser gives no response, find out whether the server is there.
        probe: bool,
    },
}

#[derive(Clone, Debug, Serialize, TS)]
#[serde(
    tag = "kind",
    rename_all = "camelCase",
    rename_all_fields = "camelCase"
)]
enum NetworkQuery {
    AbortFetch { call: CallId },
}

#[derive(Clone, Debug, Deserialize, TS)]
#[serde(
    tag = "kind",
    rename_all = "camelCase",
    rename_all_fields = "camelCase"
)]
enum NetworkReport {
    /// Another part of a response has arrived.
    Received { call: CallId, bytes: u64 },
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize, TS)]
#[serde(rename_all = "camelCase")]
enum FetchEnd {
    Answered,
    Redirected,
    /// The probe found a server that answers without CORS.
    Unreadable,
    /// The browser gave no response and, as with CORS, no reason.
    Unreachable,
}

impl Act for NetworkTask {}
impl Query for NetworkQuery {}

#[derive(Default)]
pub struct Network {
    queues: HashMap<FrameId, Queue<CallId>>,
    /// Running, or waiting in a queue.
    fetches: IndexMap<CallId, Fetch>,
    direct: DirectMedia,
}

struct Fetch {
    permit: Permit,
    frame: FrameId,
    url: String,
    origin: String,
    media: bool,
}

impl Capability for Network {
    type Request = NetworkRequest;
    type Action = NetworkAction;
    const CALLS: &[Descriptor] = &[FETCH, MEDIA_FAILED];
    const REPORTS: &[&str] = &["received"];

    fn declare(types: &mut Declarations) {
        types.request::<NetworkRequest>();
        types.task::<NetworkTask>();
        types.task::<NetworkQuery>();
        types.report::<NetworkReport>();
        types.visit::<FetchEnd>();
    }

    fn parse(
        &self,
        call: Call,
        request: NetworkRequest,
        cx: &Context,
    ) -> Result<Parsed<NetworkAction>, Refusal> {
        let rules = cx.network_rules();
        let plan = match request {
            NetworkRequest::Fetch {
                url,
                method,
                headers,
                media,
            } => {
                let request = rules.check(UncheckedRequest {
                    url: &url,
                    method: &method,
                    headers: &headers,
                    body_bytes: call.body_bytes,
                })?;
                let need = Need::Origin(request.origin().into());
                let summary = format!("{} {}", request.method(), request.url());
                let mut plan = FETCH.plan(NetworkAction::Fetch { request, media }, summary);
                plan.requirement.need = need;
                plan
            }
            NetworkRequest::MediaFailed { url, status } => {
                let request = rules.check(UncheckedRequest::get(&url))?;
                MEDIA_FAILED.plan(NetworkAction::Explain { request, status }, String::new())
            }
        };
        Ok(plan.into())
    }

    fn perform(
        &mut self,
        call: CallId,
        permit: Permit,
        action: NetworkAction,
        cx: &mut Context,
    ) -> Result<(), Refusal> {
        let (request, media) = match action {
            NetworkAction::Fetch { request, media } => (request, media),
            NetworkAction::Explain { request, status } => {
                explain_failed_load(permit.app(), &request, status, cx);
                cx.resolve(call, ());
                return Ok(());
            }
        };
        let frame = cx.app(permit.app())?.frame().ok_or(Refusal::CLOSED)?.id;
        if media && self.direct.serves(frame, request.origin(), cx) {
            cx.resolve(call, DIRECT);
            return Ok(());
        }
        let fetch = Fetch {
            permit,
            frame,
            url: request.url().into(),
            origin: request.origin().into(),
            media,
        };
        let steps = self
            .queues
            .entry(frame)
            .or_default()
            .push(call, request, cx.now())?;
        self.fetches.insert(call, fetch);
        self.follow(steps, cx);
        Ok(())
    }

    fn finished(&mut self, finished: Finished, cx: &mut Context) {
        let Some((call, fetch)) = finished
            .call
            .and_then(|it| self.fetches.shift_remove_entry(&it))
        else {
            return;
        };
        match finished.result.map(serde_json::from_value) {
            Ok(Ok(FetchEnd::Answered)) => cx.resolve(call, ()),
            Ok(Ok(FetchEnd::Redirected | FetchEnd::Unreadable)) if fetch.media => {
                let (app, origin) = (fetch.permit.app(), &fetch.origin);
                if let Err(refusal) = self.direct.take_call(call, app, fetch.frame, origin, cx) {
                    cx.reject(call, &refusal);
                }
            }
            Ok(Ok(FetchEnd::Redirected)) => {
                cx.reject(call, &ember_broker::Refusal::Redirected.into())
            }
            Ok(_) => {
                fetch.explain(MediaFailure::Unreachable, cx);
                let message = format!(
                    "{} gave no response: it is unreachable, or CORS does not let other sites read it",
                    fetch.url
                );
                cx.reject(call, &Refusal::Invalid(message));
            }
            Err(message) => cx.reject(call, &Refusal::Failed(message)),
        }
        self.advance(fetch.frame, cx, |queue, now| queue.finish(call, now));
    }

    fn report(&mut self, report: &Value, cx: &mut Context) {
        if let Ok(NetworkReport::Received { call, bytes }) = NetworkReport::deserialize(report)
            && let Some(frame) = self.fetches.get(&call).map(|it| it.frame)
        {
            self.advance(frame, cx, |queue, now| queue.received(call, bytes, now));
        }
    }

    fn observe(&mut self, happening: &Happening, cx: &mut Context) {
        match happening {
            Happening::Cancelled(call) => self.abort(
                cx,
                &Refusal::Declined("the app called this off"),
                |it, _| it == call,
            ),
            Happening::FrameClosed(frame) => {
                self.queues.remove(frame);
                self.direct.forget_frame(*frame);
                self.abort(cx, &Refusal::Declined("the app was stopped"), |_, it| {
                    it.frame == *frame
                });
            }
            // Requests that wait in a queue were authorized under the old answers.
            Happening::GrantsChanged => {
                let is_allowed = |it: &Fetch| {
                    (cx.app(it.permit.app())).is_ok_and(|app| {
                        cx.grants()
                            .ruling(app.subject(), &Need::Origin(it.origin.clone()))
                            == Ruling::Allowed
                    })
                };
                let revoked: Vec<_> = self
                    .fetches
                    .iter()
                    .filter(|it| !is_allowed(it.1))
                    .map(|it| *it.0)
                    .collect();
                self.abort(cx, &Refusal::REVOKED, |it, _| revoked.contains(it));
            }
            Happening::ChatOpened => self.direct.forget_apps(),
            _ => {}
        }
    }

    fn settle(&mut self, cx: &mut Context) {
        let steps = self
            .queues
            .values_mut()
            .flat_map(|it| it.expire(cx.now()))
            .collect();
        self.follow(steps, cx);
        self.direct.settle(cx);
    }

    fn start(
        &mut self,
        app: AppId,
        frame: FrameId,
        start: &mut Start,
        cx: &mut Context,
    ) -> Option<String> {
        start.media_sources = self.direct.open(cx.app(app).ok()?, frame, cx);
        None
    }

    fn deadline(&self) -> Option<Millis> {
        self.queues.values().filter_map(Queue::deadline).min()
    }
}

impl Fetch {
    fn explain(&self, cause: MediaFailure, cx: &mut Context) {
        if self.media {
            note_failure(self.permit.app(), &self.origin, cause, cx);
        }
    }
}

impl Network {
    /// All of them leave first, so that none starts in the place of another.
    fn abort(
        &mut self,
        cx: &mut Context,
        refusal: &Refusal,
        matches: impl Fn(&CallId, &Fetch) -> bool,
    ) {
        let aborted: Vec<_> = self
            .fetches
            .extract_if(.., |call, it| matches(call, it))
            .collect();
        for (call, fetch) in aborted {
            cx.query(NetworkQuery::AbortFetch { call });
            cx.reject(call, refusal);
            self.advance(fetch.frame, cx, |queue, now| queue.finish(call, now));
        }
    }

    fn advance(
        &mut self,
        frame: FrameId,
        cx: &mut Context,
        change: impl FnOnce(&mut Queue<CallId>, Millis) -> Vec<Step<CallId>>,
    ) {
        let steps = self.queues.get_mut(&frame).map(|it| change(it, cx.now()));
        self.follow(steps.unwrap_or_default(), cx);
    }

    fn follow(&mut self, steps: Vec<Step<CallId>>, cx: &mut Context) {
        for step in steps {
            match step {
                Step::Start(call, request) => {
                    let Some(Fetch { permit, media, .. }) = self.fetches.get(&call) else {
                        continue;
                    };
                    let task = NetworkTask::Fetch {
                        call,
                        url: request.url().into(),
                        method: request.method().into(),
                        headers: request.headers().to_vec(),
                        probe: *media,
                    };
                    cx.act(permit, Some(call), task);
                }
                Step::Abort(call, refusal) => {
                    if let Some(fetch) = self.fetches.shift_remove(&call) {
                        let cause = match refusal {
                            ember_broker::Refusal::TooLarge => MediaFailure::TooLarge,
                            _ => MediaFailure::Unreachable,
                        };
                        fetch.explain(cause, cx);
                    }
                    cx.query(NetworkQuery::AbortFetch { call });
                    cx.reject(call, &refusal.into());
                }
            }
        }
    }
}

fn explain_failed_load(app: AppId, request: &Request, status: Option<u16>, cx: &mut Context) {
    let (cause, reason) = match status {
        Some(status) => (
            MediaFailure::Status { status },
            format!("the server answered {status}"),
        ),
        None => (
            MediaFailure::NotServed,
            "it is missing, withheld, or redirected to another site".into(),
        ),
    };
    cx.record(
        app,
        LogTopic::Refusal,
        &format!("{} did not load: {reason}", request.url()),
    );
    note_failure(app, request.origin(), cause, cx);
}
