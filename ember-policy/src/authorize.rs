//! The proof that a request may be done: permission, click and freshness, checked together.

use std::rc::Rc;

use crate::click::{Clicks, Privilege};
use crate::grants::Grants;
use crate::subject::{Denial, Need, Question, Ruling, Subject};

/// One app in one revision of its message. No number is used twice.
pub type AppId = u32;

/// What a request has to meet.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Requirement {
    /// What the user must have allowed.
    pub need: Need,
    /// What it takes from a click, or `None` when it needs no click.
    pub click: Option<&'static [Privilege]>,
    /// It moves the story on, so from an old message the user has to confirm it.
    pub takes_turn: bool,
    /// It only saves, so a frame that is closing may still do it.
    pub saves: bool,
}

/// How an app stands to the story now.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Freshness {
    /// It is part of the conversation.
    Current,
    /// The user has spoken and been answered since its message.
    Old,
    /// Its frame is being taken away.
    Closing,
}

/// The app that makes a request, as it is at this moment.
#[derive(Clone, Copy, Debug)]
pub struct Caller<'a> {
    /// Its number.
    pub app: AppId,
    /// Who it is to the user's answers.
    pub subject: &'a Rc<Subject>,
    /// How it stands to the story.
    pub freshness: Freshness,
}

/// A request on its way, which may have to wait for the user.
#[derive(Debug)]
pub struct Attempt<R> {
    request: R,
    requirement: Requirement,
    paid: bool,
    confirmed: bool,
}

impl<R> Attempt<R> {
    /// A request that has paid for nothing yet.
    pub fn new(request: R, requirement: Requirement) -> Self {
        Self {
            request,
            paid: requirement.click.is_none(),
            requirement,
            confirmed: false,
        }
    }

    /// What is asked for.
    pub fn request(&self) -> &R {
        &self.request
    }

    /// What it has to meet.
    pub fn requirement(&self) -> &Requirement {
        &self.requirement
    }

    /// Takes what it needs from the frame's click, and keeps that for however long it waits.
    pub fn pay(&mut self, clicks: &mut Clicks, now: u64) -> Result<(), Denial> {
        if let Some(privileges) = self.requirement.click {
            clicks.spend(privileges, now)?;
        }
        self.paid = true;
        Ok(())
    }

    /// The user has seen this very request and said yes, which is worth a click in a current app.
    pub fn confirm(&mut self) {
        self.confirmed = true;
    }
}

/// What becomes of an attempt.
#[must_use]
#[derive(Debug)]
pub enum Verdict<R> {
    /// It is to be done now.
    Allowed(Authorized<R>),
    /// The user has not said. It is to be tried again after the answer.
    Ask(Attempt<R>, Question),
    /// It is allowed, but it comes from an old message or without a click.
    Confirm(Attempt<R>),
    /// It must not be done.
    Denied(Denial),
}

/// A request that passed policy. It owns the request, so the thing checked is the thing done.
///
/// ```
/// # use ember_policy::*;
/// fn perform(authorized: Authorized<&str>) -> (Permit, &str) {
///     authorized.open()
/// }
/// ```
///
/// It cannot be made:
///
/// ```compile_fail,E0451
/// # use ember_policy::*;
/// fn forge(permit: Permit) -> Authorized<&'static str> {
///     Authorized { permit, request: "send" }
/// }
/// ```
///
/// ```compile_fail,E0451
/// # use ember_policy::*;
/// fn widen(permit: Permit, need: Need) -> Permit {
///     Permit { need, ..permit }
/// }
/// ```
///
/// Nor used twice:
///
/// ```compile_fail,E0382
/// # use ember_policy::*;
/// fn perform(authorized: Authorized<&str>) -> [(Permit, &str); 2] {
///     [authorized.open(), authorized.open()]
/// }
/// ```
///
/// ```compile_fail,E0599
/// # use ember_policy::*;
/// fn copy(permit: Permit) -> [Permit; 2] {
///     [permit.clone(), permit]
/// }
/// ```
#[must_use]
#[derive(Debug)]
pub struct Authorized<R> {
    permit: Permit,
    request: R,
}

impl<R> Authorized<R> {
    /// Uses up the proof, to do the request.
    pub fn open(self) -> (Permit, R) {
        (self.permit, self.request)
    }
}

/// What is left of an [`Authorized`] while its request is being done. It can outlast its app, but
/// not the user's answer.
#[derive(Debug)]
pub struct Permit {
    app: AppId,
    subject: Rc<Subject>,
    need: Need,
    saves: bool,
}

impl Permit {
    /// The app that it was given to.
    pub fn app(&self) -> AppId {
        self.app
    }

    /// Who that app was to the answers.
    pub fn subject(&self) -> &Subject {
        &self.subject
    }

    /// What it was given for.
    pub fn need(&self) -> &Need {
        &self.need
    }

    /// Whether its request only saves, which an app that has been stopped may still do.
    pub fn only_saves(&self) -> bool {
        self.saves
    }

    /// Whether the user's answers still allow it.
    pub fn holds(&self, grants: &Grants) -> bool {
        grants.ruling(&self.subject, &self.need) == Ruling::Allowed
    }
}

/// Judges an attempt by what holds now. The result is to be used at once, and never kept.
pub fn authorize<R>(grants: &Grants, caller: Caller, attempt: Attempt<R>) -> Verdict<R> {
    let Requirement {
        need,
        takes_turn,
        saves,
        ..
    } = &attempt.requirement;
    let ruling = grants.ruling(caller.subject, need);
    if caller.freshness == Freshness::Closing && !(*saves && ruling == Ruling::Allowed) {
        return Verdict::Denied(Denial::Closed);
    }
    let is_old = *takes_turn && caller.freshness == Freshness::Old;
    match ruling {
        Ruling::Denied(denial) => Verdict::Denied(denial),
        Ruling::Open => {
            let question = grants.question(caller.subject, need);
            Verdict::Ask(attempt, question)
        }
        Ruling::Allowed if (is_old || !attempt.paid) && !attempt.confirmed => {
            Verdict::Confirm(attempt)
        }
        Ruling::Allowed => Verdict::Allowed(Authorized {
            permit: Permit {
                app: caller.app,
                subject: caller.subject.clone(),
                need: need.clone(),
                saves: *saves,
            },
            request: attempt.request,
        }),
    }
}
