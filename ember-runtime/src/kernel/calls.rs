//! A call's way: whether it is valid, whether it is allowed, and then doing it or letting it wait.

use ember_format::Permission;
use ember_policy::{Attempt, Denial, Freshness, Need, Ruling, Verdict, authorize};
use ember_text::{Text, text};
use serde_json::Value;

use super::app::{App, PendingCall};
use super::capability::Call;
use super::early_calls;
use super::happening::Happening;
use super::party::RequestKind;
use super::registry::{Registry, malformed};
use super::state::State;
use crate::limits;
use crate::protocol::{AppId, CallId, ConsentTopic, LogTopic};
use crate::refusal::Refusal;
use crate::text::utf16_len;

pub(super) const REPLACED: Refusal = Refusal::Declined(text!(
    "the user made another choice while this one was waiting"
));

pub(super) fn receive(state: &mut State, registry: &mut Registry, call: Call, request: &str) {
    state.open_calls.insert(call.id, call.app);
    if let Err(refusal) = admit(state, registry, call, request) {
        state.reject(call.id, &refusal);
    }
}

/// Takes up the calls of the apps whose message has been finished.
pub(super) fn receive_early_calls(state: &mut State, registry: &mut Registry) {
    let is_due = |app: &&App| {
        !app.owner.is_streaming() && app.frame().is_some_and(|it| !it.early_calls.is_empty())
    };
    for app in Vec::from_iter(state.apps().filter(is_due).map(|it| it.id)) {
        let frame = state.app_mut(app).and_then(App::frame_mut);
        let held = frame.map(|it| std::mem::take(&mut it.early_calls));
        for (id, request, body_bytes) in held.unwrap_or_default() {
            receive(
                state,
                registry,
                Call {
                    id,
                    app,
                    body_bytes,
                },
                &request,
            );
        }
    }
}

/// What is checked once, on arrival. A call that could not succeed raises no request.
fn admit(
    state: &mut State,
    registry: &mut Registry,
    call: Call,
    text: &str,
) -> Result<(), Refusal> {
    if utf16_len(text) > limits::MESSAGE {
        return Err(Refusal::Invalid(text!(
            "a call carries at most {} characters",
            limits::MESSAGE
        )));
    }
    let request: Value = serde_json::from_str(text).map_err(|it| malformed(Text::verbatim(it)))?;
    let kind = request["kind"].as_str().unwrap_or_default();
    let descriptor = registry.descriptors().find(|it| it.kind == kind);
    let descriptor = descriptor.ok_or_else(|| malformed(text!("no call has this kind")))?;
    let at = registry
        .position(|it| it.calls().iter().any(|it| it.kind == kind))
        .unwrap_or_default();

    let now = state.now;
    let app = state.app_mut(call.app).ok_or(Refusal::CLOSED)?;
    if early_calls::hold(app, descriptor, call, text)? {
        return Ok(());
    }
    // A request to a site fails for reasons of its own, which are the app's to show.
    let is_pressed =
        app.was_just_pressed(now) && descriptor.permission != Some(Permission::NetworkFetch);
    // Once a click has had an effect, what takes a permission and no click is housekeeping, and leaves no button dead.
    let is_step = descriptor.click.is_some() || descriptor.permission.is_none();
    if let Some(frame) = app
        .frame_mut()
        .filter(|it| is_pressed && (is_step || !it.clicks.has_paid()))
    {
        frame.pressed_calls.push(call.id);
    }
    let (is_preview, asks_in_dialogs) = (app.is_preview(), app.found.shows(|it| it.dialogs));
    // A save that nobody is asked about cannot be refused in a way that the app would notice.
    let is_counted = !descriptor.saves || descriptor.permission.is_some();
    if is_counted && !app.frame_mut().ok_or(Refusal::CLOSED)?.calls.take(now) {
        let (burst, rate) = limits::CALLS;
        return Err(Refusal::OverLimit(text!(
            "too many calls; the limit is {} at once, then {} a second",
            burst,
            rate
        )));
    }
    if is_preview {
        return Err(Refusal::Preview);
    }
    let mut attempt = match registry.one(at, state, |it, cx| it.parse(at, call, request, cx))? {
        Ok(attempt) => attempt,
        Err(result) => {
            state.resolve(call.id, result.to_string());
            return Ok(());
        }
    };
    state.add_missed_need(call.app, &attempt.requirement().need);
    let subject = state.app(call.app).ok_or(Refusal::CLOSED)?.subject();
    if let Ruling::Denied(denial) = state.grants.ruling(subject, &attempt.requirement().need) {
        return Err(denial.into());
    }
    check(state, registry, call.app, &attempt)?;
    let frame = state
        .app_mut(call.app)
        .and_then(App::frame_mut)
        .ok_or(Refusal::CLOSED)?;
    match attempt.pay(&mut frame.clicks, now) {
        // An answer in the browser's own dialog is no click that we can see, so the user confirms.
        Err(Denial::NoClick) if asks_in_dialogs && attempt.requirement().takes_turn => {}
        paid => paid?,
    }
    proceed(state, registry, call.app, attempt)
}

/// Tries a call again that has waited for the user.
pub(super) fn retry(
    state: &mut State,
    registry: &mut Registry,
    app: AppId,
    attempt: Attempt<PendingCall>,
) {
    let call = attempt.request().call;
    let result =
        check(state, registry, app, &attempt).and_then(|()| proceed(state, registry, app, attempt));
    if let Err(refusal) = result {
        state.reject(call, &refusal);
    }
}

fn check(
    state: &mut State,
    registry: &mut Registry,
    app: AppId,
    attempt: &Attempt<PendingCall>,
) -> Result<(), Refusal> {
    let PendingCall {
        capability, action, ..
    } = attempt.request();
    registry.one(*capability, state, |it, cx| it.check(app, &**action, cx))
}

fn proceed(
    state: &mut State,
    registry: &mut Registry,
    id: AppId,
    attempt: Attempt<PendingCall>,
) -> Result<(), Refusal> {
    let app = state.app(id).ok_or(Refusal::CLOSED)?;
    let caller = state.caller(app);
    let (capability, summary) = (
        attempt.request().capability,
        attempt.request().summary.clone(),
    );
    let topic = match attempt.requirement().need {
        Need::Origin(_) | Need::CardsAddress(_) => LogTopic::Network,
        _ => LogTopic::Call,
    };
    match authorize(&state.grants, caller, attempt) {
        Verdict::Denied(denial) => Err(denial.into()),
        Verdict::Ask(attempt, question) => {
            // A request shows the message that a yes would send, so another message needs another.
            if attempt.requirement().takes_turn && !attempt.request().text.is_empty() {
                state.withdraw_request(id, |kind| matches!(kind, RequestKind::Permissions(_)));
            }
            wait(state, id, attempt)?;
            state.ask_permissions(id, question, RequestKind::Permissions);
            Ok(())
        }
        Verdict::Confirm(attempt) => {
            let PendingCall { call, text, .. } = attempt.request();
            let about = ConsentTopic::Turn {
                text: text.clone(),
                old: caller.freshness == Freshness::Old,
            };
            let kind = RequestKind::Confirmation(*call);
            wait(state, id, attempt)?;
            state.ask(id, kind, about);
            Ok(())
        }
        Verdict::Allowed(authorized) => {
            if !summary.is_empty() {
                state.record(id, topic, summary);
            }
            registry.one(capability, state, |it, cx| it.perform(authorized, cx))
        }
    }
}

fn wait(state: &mut State, id: AppId, attempt: Attempt<PendingCall>) -> Result<(), Refusal> {
    let frame = state
        .app_mut(id)
        .and_then(App::frame_mut)
        .ok_or(Refusal::CLOSED)?;
    if frame.waiting.len() >= limits::WAITING_CALLS {
        return Err(Refusal::OverLimit(text!(
            "at most {} calls can wait for the user's answer",
            limits::WAITING_CALLS
        )));
    }
    // Of several choices made while the request is on show, the user means the last. The request
    // that showed the earlier one goes with it.
    let is_rival = |it: &Attempt<PendingCall>| {
        attempt.requirement().takes_turn && it.request().kind == attempt.request().kind
    };
    let replaced = frame
        .waiting
        .iter()
        .position(is_rival)
        .map(|at| frame.waiting.remove(at));
    frame.waiting.push(attempt);
    if let Some(call) = replaced.map(|it| it.request().call) {
        state.reject(call, &REPLACED);
        state.withdraw_request(
            id,
            |kind| matches!(kind, RequestKind::Confirmation(shown) if *shown == call),
        );
    }
    Ok(())
}

pub(super) fn cancel(state: &mut State, call: CallId) {
    let Some(&id) = state.open_calls.get(&call) else {
        return;
    };
    let frame = state.app_mut(id).and_then(App::frame_mut);
    if frame.is_some_and(|it| {
        let early = it.early_calls.extract_if(.., |it| it.0 == call).count();
        early
            + it.waiting
                .extract_if(.., |it| it.request().call == call)
                .count()
            > 0
    }) {
        state.withdraw_request(
            id,
            |kind| matches!(kind, RequestKind::Confirmation(shown) if *shown == call),
        );
        state.reject(call, &Refusal::Declined(text!("the app called this off")));
    } else {
        state.announce(Happening::Cancelled(call));
    }
}
