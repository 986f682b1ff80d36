//! Holds capabilities of any type, and hands each its own calls.

use std::any::Any;

use ember_policy::{Attempt, Authorized};
use ember_text::{Text, text};
use serde_json::Value;

use super::app::PendingCall;
use super::capability::{Call, Capability, Descriptor, Finished, Parsed};
use super::context::Context;
use super::declarations::Declarations;
use super::happening::Happening;
use super::state::State;
use crate::protocol::{AppId, FrameId, Inspection, Millis, Start};
use crate::refusal::Refusal;

#[derive(Default)]
pub struct Registry(Vec<Box<dyn Registered>>);

impl Registry {
    pub fn descriptors(&self) -> impl Iterator<Item = &'static Descriptor> {
        self.0.iter().flat_map(|it| it.calls())
    }

    pub(super) fn position(&self, matches: impl Fn(&dyn Registered) -> bool) -> Option<usize> {
        self.0.iter().position(|it| matches(&**it))
    }

    pub(super) fn one<T>(
        &mut self,
        at: usize,
        state: &mut State,
        work: impl FnOnce(&mut dyn Registered, &mut Context) -> T,
    ) -> T {
        work(&mut *self.0[at], &mut Context::new(state, at))
    }

    pub(super) fn each(
        &mut self,
        state: &mut State,
        mut work: impl FnMut(&mut dyn Registered, &mut Context),
    ) {
        for at in 0..self.0.len() {
            self.one(at, state, &mut work);
        }
    }

    pub(super) fn deadline(&self) -> Option<Millis> {
        self.0.iter().filter_map(|it| it.deadline()).min()
    }
}

/// A [`Capability`] without its types.
pub(super) trait Registered {
    fn calls(&self) -> &'static [Descriptor];
    fn reports(&self) -> &'static [&'static str];
    fn parse(
        &self,
        at: usize,
        call: Call,
        request: Value,
        cx: &Context,
    ) -> Result<Result<Attempt<PendingCall>, Value>, Refusal>;
    fn check(&self, app: AppId, action: &dyn Any, cx: &Context) -> Result<(), Refusal>;
    fn perform(
        &mut self,
        authorized: Authorized<PendingCall>,
        cx: &mut Context,
    ) -> Result<(), Refusal>;
    fn finished(&mut self, finished: Finished, cx: &mut Context);
    fn report(&mut self, report: &Value, cx: &mut Context);
    fn observe(&mut self, happening: &Happening, cx: &mut Context);
    fn settle(&mut self, cx: &mut Context);
    fn deadline(&self) -> Option<Millis>;
    fn link(&mut self, app: AppId, cx: &mut Context) -> bool;
    fn prepare(&mut self, app: AppId, cx: &mut Context) -> bool;
    fn prepare_review(&mut self, review: AppId, cx: &mut Context) -> bool;
    fn answered(&mut self, party: AppId, allowed: bool, cx: &mut Context);
    fn start(
        &mut self,
        app: AppId,
        frame: FrameId,
        start: &mut Start,
        cx: &mut Context,
    ) -> Option<String>;
    fn inspect(&self, app: AppId, inspection: &mut Inspection, cx: &Context);
}

const OWN_ACTION: &str = "an action goes back to the capability that made it";

impl<C: Capability> Registered for C {
    fn calls(&self) -> &'static [Descriptor] {
        C::CALLS
    }

    fn reports(&self) -> &'static [&'static str] {
        C::REPORTS
    }

    /// Gives the attempt, or else the call's result.
    fn parse(
        &self,
        at: usize,
        call: Call,
        request: Value,
        cx: &Context,
    ) -> Result<Result<Attempt<PendingCall>, Value>, Refusal> {
        let request =
            serde_json::from_value(request).map_err(|it| malformed(Text::verbatim(it)))?;
        let plan = match Capability::parse(self, call, request, cx)? {
            Parsed::Answer(result) => return Ok(Err(result)),
            Parsed::Plan(plan) => plan,
        };
        let pending = PendingCall {
            call: call.id,
            capability: at,
            kind: plan.kind,
            summary: plan.summary,
            text: plan.text,
            during_click: cx
                .app(call.app)?
                .frame()
                .is_some_and(|it| it.clicks.is_live(cx.now())),
            action: Box::new(plan.action),
        };
        Ok(Ok(Attempt::new(pending, plan.requirement)))
    }

    fn check(&self, app: AppId, action: &dyn Any, cx: &Context) -> Result<(), Refusal> {
        Capability::check(self, app, action.downcast_ref().expect(OWN_ACTION), cx)
    }

    fn perform(
        &mut self,
        authorized: Authorized<PendingCall>,
        cx: &mut Context,
    ) -> Result<(), Refusal> {
        let (permit, pending) = authorized.open();
        let action = pending.action.downcast().expect(OWN_ACTION);
        Capability::perform(self, pending.call, permit, *action, cx)
    }

    fn finished(&mut self, finished: Finished, cx: &mut Context) {
        Capability::finished(self, finished, cx);
    }

    fn report(&mut self, report: &Value, cx: &mut Context) {
        Capability::report(self, report, cx);
    }

    fn observe(&mut self, happening: &Happening, cx: &mut Context) {
        Capability::observe(self, happening, cx);
    }

    fn settle(&mut self, cx: &mut Context) {
        Capability::settle(self, cx);
    }

    fn deadline(&self) -> Option<Millis> {
        Capability::deadline(self)
    }

    fn link(&mut self, app: AppId, cx: &mut Context) -> bool {
        Capability::link(self, app, cx)
    }

    fn prepare(&mut self, app: AppId, cx: &mut Context) -> bool {
        Capability::prepare(self, app, cx)
    }

    fn prepare_review(&mut self, review: AppId, cx: &mut Context) -> bool {
        Capability::prepare_review(self, review, cx)
    }

    fn answered(&mut self, party: AppId, allowed: bool, cx: &mut Context) {
        Capability::answered(self, party, allowed, cx);
    }

    fn start(
        &mut self,
        app: AppId,
        frame: FrameId,
        start: &mut Start,
        cx: &mut Context,
    ) -> Option<String> {
        Capability::start(self, app, frame, start, cx)
    }

    fn inspect(&self, app: AppId, inspection: &mut Inspection, cx: &Context) {
        Capability::inspect(self, app, inspection, cx);
    }
}

pub(super) fn malformed(cause: Text) -> Refusal {
    Refusal::Invalid(text!("this call is malformed: {}", cause))
}

/// Takes each capability in turn: to hold it, or to declare its types.
pub trait Registrar {
    fn add<C: Capability>(&mut self);
}

impl Registrar for Registry {
    fn add<C: Capability>(&mut self) {
        self.0.push(Box::new(C::default()));
    }
}

impl Registrar for Declarations {
    fn add<C: Capability>(&mut self) {
        C::declare(self);
    }
}
