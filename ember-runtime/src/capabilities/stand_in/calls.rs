//! Decides which frames have a stand-in and whether it holds the messages' text, and passes their wishes on.

use std::collections::{BTreeMap, HashSet};

use ember_format::Permission;
use ember_policy::Permit;
use ember_text::{Text, text};
use serde::{Deserialize, Serialize};
use serde_json::Value;
use ts_rs::TS;

use super::wishes::PageWish;
use crate::kernel::{App, Call, Capability, Context, Declarations, Descriptor, Parsed};
use crate::limits;
use crate::protocol::{AppId, CallId, FrameId, Start};
use crate::refusal::Refusal;

const WISH: Descriptor = Descriptor {
    permission: Some(Permission::Page),
    for_scripts: true,
    ..Descriptor::free("pageWish", r#"{"wish":{"kind":"hide","rows":[1]}}"#)
};

#[derive(Clone, Debug, Deserialize, TS)]
#[serde(tag = "kind", rename_all = "camelCase")]
pub enum StandInRequest {
    PageWish { wish: PageWish },
}

#[derive(Clone, Debug, Serialize, TS)]
#[serde(
    tag = "kind",
    rename_all = "camelCase",
    rename_all_fields = "camelCase"
)]
enum StandInTask {
    /// Comes before the frame is mounted.
    OpenStandIn {
        frame: FrameId,
        card: String,
        name: String,
        reads_text: bool,
    },
    ShowWish {
        frame: FrameId,
        call: CallId,
        wish: PageWish,
    },
    /// All that the frame has wished for goes.
    CloseStandIn { frame: FrameId },
}

#[derive(Clone, Debug, Deserialize, TS)]
#[serde(tag = "kind", rename_all = "camelCase")]
enum StandInReport {
    /// The positions of the messages that are out of sight on a script's wish.
    HiddenMessages { indices: Vec<usize> },
}

#[derive(Default)]
pub struct StandIn {
    opened: BTreeMap<FrameId, Opened>,
    /// The scripts that have started without one.
    without: BTreeMap<FrameId, AppId>,
}

struct Opened {
    app: AppId,
    reads_text: bool,
    /// The extension keeps something for each of these.
    places: HashSet<String>,
    picture_bytes: u64,
}

impl Capability for StandIn {
    type Request = StandInRequest;
    type Action = (PageWish, u64);
    const CALLS: &[Descriptor] = &[WISH];
    const REPORTS: &[&str] = &["hiddenMessages"];

    fn declare(types: &mut Declarations) {
        types.request::<StandInRequest>();
        types.task::<StandInTask>();
        types.report::<StandInReport>();
    }

    fn parse(
        &self,
        call: Call,
        StandInRequest::PageWish { mut wish }: StandInRequest,
        cx: &Context,
    ) -> Result<Parsed<Self::Action>, Refusal> {
        if !cx.app(call.app)?.is_script() {
            return Err(Refusal::Unsupported(text!(
                "only a card's script can add to the page"
            )));
        }
        wish.clean()?;
        Ok(WISH.plan((wish, call.body_bytes), Text::default()).into())
    }

    fn perform(
        &mut self,
        call: CallId,
        permit: Permit,
        (wish, bytes): Self::Action,
        cx: &mut Context,
    ) -> Result<(), Refusal> {
        let frame = cx.app(permit.app())?.frame().ok_or(Refusal::CLOSED)?.id;
        let Some(opened) = self.opened.get_mut(&frame) else {
            cx.resolve(call, ());
            return Ok(());
        };
        opened.take_room(&wish, bytes)?;
        cx.act(
            &permit,
            Some(call),
            StandInTask::ShowWish { frame, call, wish },
        );
        Ok(())
    }

    /// An app that the user has touched would otherwise run on unseen.
    fn report(&mut self, report: &Value, cx: &mut Context) {
        let Ok(StandInReport::HiddenMessages { indices }) = StandInReport::deserialize(report)
        else {
            return;
        };
        let is_hidden = |app: &&App| {
            app.is_in_message() && indices.contains(&app.owner.index()) && !app.is_pinned
        };
        let hidden = cx.apps().filter(is_hidden).map(|it| it.id);
        for app in Vec::from_iter(hidden.filter(|it| !cx.has_open_calls(*it))) {
            cx.forget_touch(app);
        }
    }

    /// A script keeps what it has read, and has done its work on what it had. So one that may now do
    /// less or more starts again.
    fn settle(&mut self, cx: &mut Context) {
        let has_ended = |frame: &FrameId, opened: &mut Opened| {
            let access = cx.app(opened.app).ok().and_then(|it| access(it, cx));
            !cx.is_running(*frame) || access.is_none_or(|it| it.1 != opened.reads_text)
        };
        for (frame, opened) in Vec::from_iter(self.opened.extract_if(.., has_ended)) {
            cx.query(StandInTask::CloseStandIn { frame });
            if cx.is_running(frame) {
                cx.restart(opened.app);
            }
        }
        self.without.retain(|frame, _| cx.is_running(*frame));
        let has_access =
            |_: &FrameId, app: &mut AppId| cx.app(*app).is_ok_and(|it| access(it, cx).is_some());
        for (_, app) in Vec::from_iter(self.without.extract_if(.., has_access)) {
            cx.restart(app);
        }
    }

    fn start(
        &mut self,
        id: AppId,
        frame: FrameId,
        _: &mut Start,
        cx: &mut Context,
    ) -> Option<String> {
        let app = cx.app(id).ok().filter(|it| it.is_script())?;
        let (Some((permit, reads_text)), card) = (access(app, cx), app.owner.card_name()?) else {
            self.without.insert(frame, id);
            return None;
        };
        let task = StandInTask::OpenStandIn {
            frame,
            card: card.avatar.clone(),
            name: card.name.clone(),
            reads_text,
        };
        cx.act(&permit, None, task);
        let opened = Opened {
            app: id,
            reads_text,
            places: HashSet::new(),
            picture_bytes: 0,
        };
        self.opened.insert(frame, opened);
        None
    }
}

impl Opened {
    fn take_room(&mut self, wish: &PageWish, bytes: u64) -> Result<(), Refusal> {
        match wish {
            PageWish::Picture { .. } if self.picture_bytes + bytes > limits::PAGE_PICTURES => {
                return Err(Refusal::OverLimit(text!(
                    "a script shows at most {} bytes of pictures in the page",
                    limits::PAGE_PICTURES
                )));
            }
            PageWish::Picture { .. } => self.picture_bytes += bytes,
            PageWish::Piece { place, piece: None } => drop(self.places.remove(place)),
            PageWish::Piece { place, .. } if self.places.contains(place) => {}
            PageWish::Piece { .. } if self.places.len() >= limits::PIECES => {
                return Err(Refusal::OverLimit(text!(
                    "a script draws in at most {} messages",
                    limits::PIECES
                )));
            }
            PageWish::Piece { place, .. } => drop(self.places.insert(place.clone())),
            _ => {}
        }
        Ok(())
    }
}

/// The permit for a stand-in, and whether that may hold the messages' text.
fn access(app: &App, cx: &Context) -> Option<(Permit, bool)> {
    let permit = (cx.permit(app, Permission::Page)).filter(|_| app.is_script())?;
    Some((permit, cx.permit(app, Permission::ChatRead).is_some()))
}
