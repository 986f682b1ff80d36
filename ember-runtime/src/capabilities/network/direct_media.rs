//! Lets a frame load pictures and recordings by itself from one site that the broker cannot read.
//!
//! A frame's policy is fixed when it starts, so opening or closing a site starts the app again.

use std::collections::{HashMap, HashSet};

use ember_broker::Site;
use ember_policy::{Need, Ruling};
use ember_text::text;

use crate::kernel::{App, Context};
use crate::protocol::{AppId, CallId, FrameId, MediaFailure, Note};
use crate::refusal::Refusal;

/// The result of a call whose address the frame is to load by itself.
pub const DIRECT: &str = "direct";

#[derive(Default)]
pub struct DirectMedia {
    /// The origins that have answered without CORS, or with a redirect.
    unreadable: HashSet<String>,
    /// The one of those that each app has met last. Its source may not name it.
    met: HashMap<AppId, String>,
    /// The site of each frame that has one, or that waits for the user's answer about one.
    frames: HashMap<FrameId, FrameSite>,
}

struct FrameSite {
    app: AppId,
    /// The origin that the site is for. Taking that back closes the site too.
    origin: String,
    site: Site,
    /// Empty once the site is in the frame's policy.
    waiting: Vec<CallId>,
}

impl DirectMedia {
    /// The sources for a new frame's `img-src` and `media-src`.
    pub fn open(&mut self, app: &App, frame: FrameId, cx: &Context) -> Vec<String> {
        let subject = app.subject();
        let answered = cx.grants().decision(subject).into_iter();
        let mut origins = (self.met.get(&app.id).into_iter())
            .chain(&subject.origins)
            .chain(answered.flat_map(|it| it.origins.keys()));
        let Some(opened) = origins.find_map(|origin| {
            let candidate = FrameSite {
                app: app.id,
                origin: origin.clone(),
                site: cx.network_rules().site(origin).ok()?,
                waiting: Vec::new(),
            };
            self.may_open(&candidate, cx).then_some(candidate)
        }) else {
            return Vec::new();
        };
        let sources = opened.site.csp_sources();
        self.frames.insert(frame, opened);
        sources
    }

    /// Whether the frame can load from this origin by itself, and the broker need not try.
    pub fn serves(&self, frame: FrameId, origin: &str, cx: &Context) -> bool {
        self.unreadable.contains(origin)
            && self.frames.get(&frame).is_some_and(|it| {
                it.waiting.is_empty() && cx.network_rules().site(origin).as_ref() == Ok(&it.site)
            })
    }

    /// Takes over a call that the broker could not read the answer to.
    pub fn take_call(
        &mut self,
        call: CallId,
        app: AppId,
        frame: FrameId,
        origin: &str,
        cx: &mut Context,
    ) -> Result<(), Refusal> {
        let site = cx.network_rules().site(origin)?;
        self.unreadable.insert(origin.into());
        match self.frames.get_mut(&frame) {
            Some(it) if it.site != site => {
                note_failure(app, origin, MediaFailure::SecondSite, cx);
                return Err(Refusal::OverLimit(text!(
                    "{} redirects or sends no CORS header, and an app may use only one such site: {}",
                    origin,
                    it.site.name()
                )));
            }
            Some(it) if it.waiting.is_empty() => cx.resolve(call, DIRECT),
            Some(it) => it.waiting.push(call),
            None => {
                self.met.insert(app, origin.into());
                let wanted = FrameSite {
                    app,
                    origin: origin.into(),
                    site,
                    waiting: vec![call],
                };
                self.frames.insert(frame, wanted);
            }
        }
        Ok(())
    }

    pub fn forget_frame(&mut self, frame: FrameId) {
        self.frames.remove(&frame);
    }

    pub fn forget_apps(&mut self) {
        self.met.clear();
    }

    /// Asks about the sites that are wanted, and brings each frame's policy in line with the answers.
    pub fn settle(&mut self, cx: &mut Context) {
        for (frame, it) in std::mem::take(&mut self.frames) {
            let Ok(app) = cx.app(it.app) else { continue };
            let ruling = cx.grants().ruling(app.subject(), &it.need());
            // An app that the user is playing with does not start again without a question.
            let would_interrupt = app.touched.is_some() && ruling == Ruling::Open;
            match (it.waiting.is_empty(), self.may_open(&it, cx), ruling) {
                (true, true, _) => drop(self.frames.insert(frame, it)),
                (true, false, _) => cx.restart(it.app),
                (false, true, _) if !would_interrupt => cx.restart(it.app),
                (false, _, Ruling::Open) if it.origin_is_allowed(cx) => {
                    cx.ask_for(it.app, &it.need());
                    self.frames.insert(frame, it);
                }
                // The card's answer was good for one address, and a frame's policy opens all of them.
                (false, _, Ruling::Open)
                    if app.owner.made_from().is_some() && it.origin_is_open(cx) =>
                {
                    cx.ask_for(it.app, &Need::Origin(it.origin.clone()));
                    self.frames.insert(frame, it);
                }
                (false, _, ruling) => {
                    let refusal = match ruling {
                        Ruling::Denied(denial) => denial.into(),
                        _ => Refusal::REVOKED,
                    };
                    for call in it.waiting {
                        cx.reject(call, &refusal);
                    }
                }
            }
        }
    }

    /// SillyTavern's own setting answers only for an app that has no story to send.
    fn may_open(&self, it: &FrameSite, cx: &Context) -> bool {
        let Ok(subject) = cx.app(it.app).map(App::subject) else {
            return false;
        };
        it.origin_is_allowed(cx)
            && match cx.grants().ruling(subject, &it.need()) {
                Ruling::Allowed => true,
                Ruling::Denied(_) => false,
                Ruling::Open => {
                    cx.allows_external_media()
                        && self.unreadable.contains(&it.origin)
                        && !subject.reads_story
                        && cx.grants().denied(subject).is_none()
                }
            }
    }
}

impl FrameSite {
    /// The answer is kept, listed and revoked among those about origins, under a name that no
    /// origin can have.
    fn need(&self) -> Need {
        Need::Origin(format!("media:{}", self.site.origin()))
    }

    fn origin_is_allowed(&self, cx: &Context) -> bool {
        self.origin_ruling(cx) == Some(Ruling::Allowed)
    }

    fn origin_is_open(&self, cx: &Context) -> bool {
        self.origin_ruling(cx) == Some(Ruling::Open)
    }

    fn origin_ruling(&self, cx: &Context) -> Option<Ruling> {
        let need = Need::Origin(self.origin.clone());
        Some(cx.grants().ruling(cx.app(self.app).ok()?.subject(), &need))
    }
}

/// Tells the reader why a picture or a recording is missing, unless another note is on show.
pub fn note_failure(app: AppId, origin: &str, cause: MediaFailure, cx: &mut Context) {
    if cx.app(app).is_ok_and(|it| it.dialogue.note.is_none()) {
        let origin = origin.into();
        cx.note(app, Some(Note::MediaFailed { origin, cause }));
    }
}
