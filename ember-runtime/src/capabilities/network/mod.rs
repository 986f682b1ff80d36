//! `fetch`: connects each frame's requests to the broker's queue.

mod denied_frames;
mod direct_media;
mod host_media;

use std::collections::HashMap;

use ember_broker::{HostFile, Order, Queue, Request, UncheckedRequest};
use ember_format::Permission;
use ember_policy::{Need, Permit};
use ember_text::{Text, text};
use indexmap::IndexMap;
use serde::{Deserialize, Serialize};
use serde_json::Value;
use ts_rs::{TS, TypeVisitor};

use self::denied_frames::DeniedFrames;
use self::direct_media::{DIRECT, DirectMedia, note_failure};
use self::host_media::HostMedia;
use crate::kernel::{
    Call, Capability, Context, Declarations, Descriptor, Finished, Happening, Parsed,
};
use crate::protocol::{AppId, CallId, FrameId, LogTopic, MediaFailure, Millis, Start};
use crate::refusal::Refusal;

/// What the reader is told that a file from the media folders comes from.
const HOST_NAME: &str = "SillyTavern";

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
        host_file: Option<HostFile>,
    },
    Explain {
        url: String,
        origin: String,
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
    /// The same for a file in one of SillyTavern's media folders.
    ReadHostMedia {
        call: CallId,
        path: String,
        media_type: String,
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
    /// SillyTavern answered with an error.
    Missing,
    Redirected,
    /// The probe found a server that answers without CORS.
    Unreadable,
    /// The browser gave no response and, as with CORS, no reason.
    Unreachable,
}

#[derive(Default)]
pub struct Network {
    queues: HashMap<Lane, Queue<CallId>>,
    /// Running, or waiting in a queue.
    fetches: IndexMap<CallId, Fetch>,
    direct: DirectMedia,
    host_media: HostMedia,
    denied: DeniedFrames,
}

/// A frame has one queue for the web and one for SillyTavern, so a slow site holds up no background.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct Lane {
    frame: FrameId,
    to_host: bool,
}

struct Fetch {
    permit: Permit,
    frame: FrameId,
    url: String,
    origin: String,
    media: bool,
    host_file: Option<HostFile>,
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
                url, method, media, ..
            } if let Some(file) = HostFile::at(&url) => {
                let request = self.host_media.request(cx.app(call.app)?, &file, &method)?;
                let (summary, host_file) =
                    (Text::verbatim(format!("GET {}", request.url())), Some(file));
                let mut plan = FETCH.plan(
                    NetworkAction::Fetch {
                        request,
                        media,
                        host_file,
                    },
                    summary,
                );
                plan.requirement.need = Need::Nothing;
                plan
            }
            NetworkRequest::Fetch {
                url,
                method,
                mut headers,
                media,
            } => {
                let is_cards = (method == "GET" && call.body_bytes == 0)
                    && (media || headers.is_empty())
                    && (cx.app(call.app)?.owner.made_from())
                        .is_some_and(|it| it.1.names_address(&url));
                if is_cards && media {
                    // The app's own could carry the story.
                    headers = vec![("accept".into(), "image/*, audio/*, video/*, */*".into())];
                }
                let request = rules.check(UncheckedRequest {
                    url: &url,
                    method: &method,
                    headers: &headers,
                    body_bytes: call.body_bytes,
                })?;
                let need = match is_cards {
                    true => Need::CardsAddress(request.origin().into()),
                    false => Need::Origin(request.origin().into()),
                };
                let summary = Text::verbatim(format!("{} {}", request.method(), request.url()));
                let mut plan = FETCH.plan(
                    NetworkAction::Fetch {
                        request,
                        media,
                        host_file: None,
                    },
                    summary,
                );
                plan.requirement.need = need;
                plan
            }
            NetworkRequest::MediaFailed { url, status } => {
                let (url, origin) = match HostFile::at(&url) {
                    Some(file) => (file.path(), HOST_NAME.into()),
                    None => (rules.public_url(&url)?.into(), rules.origin(&url)?),
                };
                MEDIA_FAILED.plan(
                    NetworkAction::Explain {
                        url,
                        origin,
                        status,
                    },
                    Text::default(),
                )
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
        let (request, media, host_file) = match action {
            NetworkAction::Fetch {
                request,
                media,
                host_file,
            } => (request, media, host_file),
            NetworkAction::Explain {
                url,
                origin,
                status,
            } => {
                explain_failed_load(permit.app(), &url, &origin, status, cx);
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
            host_file,
        };
        let orders = self
            .queues
            .entry(fetch.lane())
            .or_default()
            .push(call, request, cx.now())?;
        self.fetches.insert(call, fetch);
        self.follow(orders, cx);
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
            Ok(Ok(FetchEnd::Missing)) => {
                (fetch.host_file.iter()).for_each(|it| self.host_media.count_miss(it));
                cx.resolve(call, ());
            }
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
                let message = text!(
                    "{} gave no response: it is unreachable, or CORS does not let other sites read it",
                    fetch.url
                );
                cx.reject(call, &Refusal::Invalid(message));
            }
            Err(message) => cx.reject(call, &Refusal::Failed(message)),
        }
        self.advance(fetch.lane(), cx, |queue, now| queue.finish(call, now));
    }

    fn report(&mut self, report: &Value, cx: &mut Context) {
        if let Ok(NetworkReport::Received { call, bytes }) = NetworkReport::deserialize(report)
            && let Some(lane) = self.fetches.get(&call).map(Fetch::lane)
        {
            self.advance(lane, cx, |queue, now| queue.received(call, bytes, now));
        }
    }

    fn observe(&mut self, happening: &Happening, cx: &mut Context) {
        match happening {
            Happening::Cancelled(call) => self.abort(
                cx,
                &Refusal::Declined(text!("the app called this off")),
                |it, _| it == call,
            ),
            Happening::FrameClosed(frame) => {
                self.queues.retain(|lane, _| lane.frame != *frame);
                self.direct.forget_frame(*frame);
                self.abort(cx, &Refusal::STOPPED, |_, it| it.frame == *frame);
            }
            // Requests that wait in a queue were authorized under the old answers.
            Happening::GrantsChanged => {
                let revoked: Vec<_> = self
                    .fetches
                    .iter()
                    .filter(|it| cx.check(&it.1.permit).is_err())
                    .map(|it| *it.0)
                    .collect();
                self.abort(cx, &Refusal::REVOKED, |it, _| revoked.contains(it));
                self.denied.update(cx);
            }
            Happening::FrameOpened(_) => self.denied.update(cx),
            Happening::ChatOpened => {
                self.direct.forget_apps();
                self.host_media = HostMedia::default();
            }
            _ => {}
        }
    }

    fn settle(&mut self, cx: &mut Context) {
        let orders = self
            .queues
            .values_mut()
            .flat_map(|it| it.expire(cx.now()))
            .collect();
        self.follow(orders, cx);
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
    fn lane(&self) -> Lane {
        Lane {
            frame: self.frame,
            to_host: self.host_file.is_some(),
        }
    }

    fn explain(&self, cause: MediaFailure, cx: &mut Context) {
        if self.media {
            let origin = self.host_file.as_ref().map_or(&*self.origin, |_| HOST_NAME);
            note_failure(self.permit.app(), origin, cause, cx);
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
            self.advance(fetch.lane(), cx, |queue, now| queue.finish(call, now));
        }
    }

    fn advance(
        &mut self,
        lane: Lane,
        cx: &mut Context,
        change: impl FnOnce(&mut Queue<CallId>, Millis) -> Vec<Order<CallId>>,
    ) {
        let orders = self.queues.get_mut(&lane).map(|it| change(it, cx.now()));
        self.follow(orders.unwrap_or_default(), cx);
    }

    fn follow(&mut self, orders: Vec<Order<CallId>>, cx: &mut Context) {
        for order in orders {
            match order {
                Order::Start(call, request) => {
                    let Some(Fetch {
                        permit,
                        media,
                        host_file,
                        ..
                    }) = self.fetches.get(&call)
                    else {
                        continue;
                    };
                    let task = match host_file.as_ref().and_then(HostFile::media_type) {
                        Some(media_type) => NetworkTask::ReadHostMedia {
                            call,
                            path: request.url().into(),
                            media_type: media_type.into(),
                        },
                        None => NetworkTask::Fetch {
                            call,
                            url: request.url().into(),
                            method: request.method().into(),
                            headers: request.headers().to_vec(),
                            probe: *media,
                        },
                    };
                    cx.act(permit, Some(call), task);
                }
                Order::Abort(call, refusal) => {
                    if let Some(fetch) = self.fetches.shift_remove(&call) {
                        let cause = match refusal {
                            ember_broker::Refusal::TooLarge
                            | ember_broker::Refusal::HostFileTooLarge => MediaFailure::TooLarge,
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

fn explain_failed_load(app: AppId, url: &str, origin: &str, status: Option<u16>, cx: &mut Context) {
    let (cause, reason) = match status {
        Some(status) => (
            MediaFailure::Status { status },
            text!("the server answered {}", status),
        ),
        None => (
            MediaFailure::NotServed,
            text!("it is missing, withheld, or redirected to another site"),
        ),
    };
    cx.record(
        app,
        LogTopic::Refusal,
        text!("{} did not load: {}", url, reason),
    );
    note_failure(app, origin, cause, cx);
}
