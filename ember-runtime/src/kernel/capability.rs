//! What a capability is to the kernel.

use ember_format::Permission;
use ember_policy::{Need, Permit, Privilege, Requirement};
use ember_text::Text;
use serde::de::DeserializeOwned;
use serde_json::Value;

use super::context::Context;
use super::declarations::Declarations;
use super::happening::Happening;
use crate::protocol::{AppId, CallId, FrameId, Inspection, JournalLine, Millis, Start, TaskId};
use crate::refusal::Refusal;

/// One thing that apps can do, with state of its own.
///
/// A call goes through `parse` once, `check` before the user is asked and again when it is done,
/// and `perform` only once the policy has authorized it.
#[allow(unused_variables, reason = "the defaults name what each hook is given")]
pub trait Capability: Default + 'static {
    /// A call as a frame sends it, tagged with `kind`.
    type Request: DeserializeOwned;
    /// A call that is known to be valid.
    type Action;

    const CALLS: &'static [Descriptor] = &[];
    /// The kinds of report that the extension sends to `report`.
    const REPORTS: &'static [&'static str] = &[];

    /// Names its requests, tasks and reports, for the TypeScript types.
    fn declare(types: &mut Declarations);

    fn parse(
        &self,
        call: Call,
        request: Self::Request,
        cx: &Context,
    ) -> Result<Parsed<Self::Action>, Refusal> {
        unreachable!("a capability that lists calls parses them")
    }

    /// Refuses a call that cannot succeed as things stand.
    fn check(&self, app: AppId, action: &Self::Action, cx: &Context) -> Result<(), Refusal> {
        Ok(())
    }

    /// Does the call, and ends it now or from `finished`.
    fn perform(
        &mut self,
        call: CallId,
        permit: Permit,
        action: Self::Action,
        cx: &mut Context,
    ) -> Result<(), Refusal> {
        unreachable!("a capability that plans actions performs them")
    }

    /// Takes the end of a task. By default its data is the result of its call.
    fn finished(&mut self, finished: Finished, cx: &mut Context) {
        finished.end_call(cx);
    }

    fn report(&mut self, report: &Value, cx: &mut Context) {}

    fn observe(&mut self, happening: &Happening, cx: &mut Context) {}

    /// Works out what follows from the facts. It runs after every event.
    fn settle(&mut self, cx: &mut Context) {}

    /// When `settle` next has something to do by itself.
    fn deadline(&self) -> Option<Millis> {
        None
    }

    /// Gets the code that an app's page is built from, and returns whether that is over.
    fn link(&mut self, app: AppId, cx: &mut Context) -> bool {
        true
    }

    /// Gets what an app needs before it starts, and returns whether that is there.
    fn prepare(&mut self, app: AppId, cx: &mut Context) -> bool {
        true
    }

    /// The same for a card's review, before it asks about permissions.
    fn prepare_review(&mut self, review: AppId, cx: &mut Context) -> bool {
        true
    }

    /// Takes the user's answer to a request that it made with [`Context::request`].
    fn answered(&mut self, party: AppId, allowed: bool, cx: &mut Context) {}

    /// Adds to what a frame starts with. Gives the source to run, if that differs from the block's.
    fn start(
        &mut self,
        app: AppId,
        frame: FrameId,
        start: &mut Start,
        cx: &mut Context,
    ) -> Option<String> {
        None
    }

    /// Adds what it holds for an app to the Inspector.
    fn inspect(&self, app: AppId, inspection: &mut Inspection, cx: &Context) {}
}

/// What one kind of call takes.
#[derive(Debug)]
pub struct Descriptor {
    /// The request's `kind`.
    pub kind: &'static str,
    /// `None` for a call that needs no answer from the user.
    pub permission: Option<Permission>,
    /// What it takes from a click, or `None` when it needs no click.
    pub click: Option<&'static [Privilege]>,
    /// It moves the story on, so from an old message the user has to confirm it.
    pub takes_turn: bool,
    /// It only saves, so a frame that is closing may still make it.
    pub saves: bool,
    /// Only a card's script can make it.
    pub for_scripts: bool,
    /// A valid request, from which tests show that the call obeys this descriptor.
    pub example: &'static str,
}

impl Descriptor {
    /// A call that needs nothing, to build others from.
    pub const fn free(kind: &'static str, example: &'static str) -> Self {
        Self {
            kind,
            permission: None,
            click: None,
            takes_turn: false,
            saves: false,
            for_scripts: false,
            example,
        }
    }

    pub(crate) fn plan<A>(&'static self, action: A, summary: Text) -> Plan<A> {
        let requirement = Requirement {
            need: self.permission.map_or(Need::Nothing, Need::Permission),
            click: self.click,
            takes_turn: self.takes_turn,
            saves: self.saves,
        };
        Plan {
            kind: self.kind,
            requirement,
            summary,
            text: String::new(),
            action,
        }
    }
}

/// A call as it arrives.
#[derive(Clone, Copy)]
pub struct Call {
    pub id: CallId,
    pub app: AppId,
    /// The size of the bytes that travel beside the request.
    pub body_bytes: u64,
}

pub enum Parsed<A> {
    /// There is nothing to do, and this is the result.
    Answer(Value),
    Plan(Plan<A>),
}

/// An action with what it has to meet.
pub struct Plan<A> {
    pub kind: &'static str,
    pub requirement: Requirement,
    /// For the log. A call without one is too frequent to log.
    pub summary: Text,
    /// What the user is shown if they have to confirm it.
    pub text: String,
    pub action: A,
}

impl<A> From<Plan<A>> for Parsed<A> {
    fn from(plan: Plan<A>) -> Self {
        Self::Plan(plan)
    }
}

/// The end of work that a capability started.
pub struct Finished {
    pub task: TaskId,
    pub call: Option<CallId>,
    pub result: Result<Value, Text>,
    /// For a write to the open chat's store, what the journal took.
    pub lines: Vec<JournalLine>,
}

impl Finished {
    pub fn end_call(self, cx: &mut Context) {
        match (self.call, self.result) {
            (Some(call), Ok(value)) => cx.resolve(call, value),
            (Some(call), Err(message)) => cx.reject(call, &Refusal::Failed(message)),
            (None, _) => {}
        }
    }
}
