//! Connects each frame's requests to the broker's queue.

use ember_broker::{Request, Step};
use url::Url;

use crate::Engine;
use crate::engine::{Job, Running};
use crate::protocol::{CallId, Effect, Outcome};
use crate::refusal::Refusal;
use crate::session::{Session, SessionId};

/// The most font files that stylesheets can add for one frame. A CJK family has hundreds.
const FONT_FILES: usize = 4_000;

impl Engine {
    pub(crate) fn fetch(
        &mut self,
        id: SessionId,
        call: CallId,
        request: Request,
        font: bool,
    ) -> Result<(), Refusal> {
        let (now, url) = (self.now, request.url().to_owned());
        let steps = self.frame_mut(id)?.queue.push(call, request, now)?;
        self.running.insert(
            call,
            Running {
                session: id,
                job: Job::Fetch { url, font },
            },
        );
        self.follow(id, steps);
        Ok(())
    }

    /// A font asks nobody, so the app must not be able to put anything into its address.
    pub(crate) fn may_load_font(&self, session: &Session, url: &str) -> bool {
        let in_source = session.found.parsed().is_ok_and(|parsed| {
            let mut fonts = parsed.analysis.fonts.iter();
            fonts.any(|font| self.normalized(font).as_deref() == Some(url))
        });
        let in_stylesheet = session
            .frame
            .as_ref()
            .is_some_and(|frame| frame.fonts.contains(url));
        self.chat.as_ref().is_some_and(|chat| chat.external_media) && (in_source || in_stylesheet)
    }

    pub(crate) fn count_bytes(&mut self, call: CallId, bytes: u64) {
        let now = self.now;
        let Some(id) = self.running.get(&call).map(|running| running.session) else {
            return;
        };
        let steps = self
            .frame_mut(id)
            .map(|frame| frame.queue.received(call, bytes, now));
        self.follow(id, steps.unwrap_or_default());
    }

    pub(crate) fn finish_fetch(
        &mut self,
        id: SessionId,
        call: CallId,
        url: &str,
        font: bool,
        outcome: Outcome,
    ) {
        let refusal = match outcome {
            Outcome::Redirected => Some(ember_broker::Refusal::Redirected.into()),
            Outcome::Unreachable => Some(Refusal::Unreachable(url.into())),
            Outcome::Failed { message } => Some(Refusal::Failed(message)),
            Outcome::Stylesheet { text } if font => {
                self.learn_fonts(id, url, &text);
                None
            }
            Outcome::Ok | Outcome::Stylesheet { .. } => None,
        };
        match refusal {
            Some(refusal) => self.reject(Some(id), call, &refusal),
            None => self.resolve(call, "null".into()),
        }
        self.leave_queue(id, call);
    }

    pub(crate) fn abort_fetch(&mut self, id: SessionId, call: CallId) {
        self.running.shift_remove(&call);
        self.effects.push(Effect::AbortFetch { call });
        self.leave_queue(id, call);
    }

    pub(crate) fn expire_requests(&mut self) {
        let frames = self
            .sessions
            .iter_mut()
            .filter_map(|(&id, it)| Some((id, it.frame.as_mut()?)));
        let expired: Vec<_> = frames
            .map(|(id, frame)| (id, frame.queue.expire(self.now)))
            .collect();
        for (id, steps) in expired {
            self.follow(id, steps);
        }
    }

    fn leave_queue(&mut self, id: SessionId, call: CallId) {
        let now = self.now;
        let steps = self
            .frame_mut(id)
            .map(|frame| frame.queue.finish(call, now));
        self.follow(id, steps.unwrap_or_default());
    }

    fn follow(&mut self, id: SessionId, steps: Vec<Step<CallId>>) {
        for step in steps {
            match step {
                Step::Start(call, request) => self.effects.push(Effect::Fetch {
                    call,
                    url: request.url().into(),
                    method: request.method().into(),
                    headers: request.headers().to_vec(),
                }),
                Step::Abort(call, refusal) => {
                    self.running.shift_remove(&call);
                    self.effects.push(Effect::AbortFetch { call });
                    self.reject(Some(id), call, &refusal.into());
                }
            }
        }
    }

    fn learn_fonts(&mut self, id: SessionId, stylesheet: &str, css: &str) {
        let Ok(base) = Url::parse(stylesheet) else {
            return;
        };
        let addresses = css
            .split("url(")
            .skip(1)
            .filter_map(|rest| rest.split_once(')'));
        let found: Vec<_> = addresses
            .filter_map(|(address, _)| base.join(address.trim().trim_matches(['"', '\''])).ok())
            .filter_map(|url| self.normalized(url.as_str()))
            .collect();
        if let Ok(frame) = self.frame_mut(id) {
            let room = FONT_FILES.saturating_sub(frame.fonts.len());
            frame.fonts.extend(found.into_iter().take(room));
        }
    }

    fn normalized(&self, url: &str) -> Option<String> {
        Some(
            self.rules
                .check(ember_broker::UncheckedRequest::get(url))
                .ok()?
                .url()
                .to_owned(),
        )
    }
}
