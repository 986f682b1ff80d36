//! The user's answers, and the calls that wait for them.

use ember_policy::{Answer, Attempt, Grants, Question};
use ember_text::text;

use super::app::{App, Life, PendingCall};
use super::calls::{self, REPLACED};
use super::happening::Happening;
use super::party::RequestKind;
use super::registry::Registry;
use super::reviewing;
use super::state::State;
use crate::protocol::{AppId, Choice, LogTopic};
use crate::refusal::Refusal;

pub(super) fn answer(
    state: &mut State,
    registry: &mut Registry,
    id: AppId,
    number: u32,
    choice: Choice,
) {
    let request = state.dialogue_mut(id).map(|it| &mut it.request);
    let Some(consent) = request.and_then(|it| it.take_if(|it| it.shown.number == number)) else {
        return;
    };
    state.changed.insert(id);
    let missed_a_call = (state.app(id).and_then(App::frame)).is_some_and(|it| it.missed_a_call);
    let mut waiting = take_waiting(state, id);
    let allowed = choice != Choice::Deny;
    let mut after_click = waiting.iter().any(|it| it.request().during_click);
    match consent.kind {
        RequestKind::Own(asker) => {
            registry.one(asker, state, |it, cx| it.answered(id, allowed, cx))
        }
        RequestKind::Permissions(question) => decide(state, registry, id, &question, choice),
        RequestKind::SecondThoughts(question) => {
            decide(state, registry, id, &question, choice);
            if allowed && missed_a_call {
                return state.restart(id);
            }
        }
        RequestKind::Confirmation(shown) if allowed => {
            // The reply that goes with a message is covered too, but no text that was not shown.
            let covered = |it: &&mut Attempt<PendingCall>| {
                it.request().call == shown || it.request().text.is_empty()
            };
            waiting
                .iter_mut()
                .filter(covered)
                .for_each(Attempt::confirm);
            after_click = true;
        }
        RequestKind::Confirmation(_) => refuse_turns(
            state,
            &mut waiting,
            &Refusal::Declined(text!("the user chose not to send this")),
        ),
    }
    let now = state.now;
    if let Some(frame) = state
        .app_mut(id)
        .and_then(App::frame_mut)
        .filter(|_| allowed && after_click)
    {
        frame.clicks.renew(now);
    }
    for attempt in waiting {
        calls::retry(state, registry, id, attempt);
    }
}

fn decide(
    state: &mut State,
    registry: &mut Registry,
    id: AppId,
    question: &Question,
    choice: Choice,
) {
    let names = question.permissions.iter().map(|it| it.name());
    let names = Vec::from_iter(names.chain(question.origins.iter().map(String::as_str))).join(", ");
    let (answer, summary) = match choice {
        Choice::Allow => (Answer::Allow, text!("allowed: {}", names)),
        Choice::Deny => (Answer::Deny, text!("denied: {}", names)),
        Choice::Always => (
            Answer::Always,
            text!("allowed always in this chat: {}", names),
        ),
        Choice::AlwaysForCharacter => (
            Answer::AlwaysForCharacter,
            text!("allowed always for this character: {}", names),
        ),
    };
    let Some(subject) = state.party(id).map(|it| it.subject().clone()) else {
        return;
    };
    state.grants.record(&subject, question, answer, state.now);
    let neighbours = (state.apps())
        .filter(|it| it.is_in_message() && it.owner.stamp() == subject.message)
        .map(|it| it.subject().source.clone())
        .collect();
    state.grants.share(&subject, question, neighbours);

    state.record(id, LogTopic::Permission, summary);
    settle_requests(state, registry);
}

/// Takes other answers, as after a revocation here or in another tab.
pub(super) fn replace_grants(state: &mut State, registry: &mut Registry, grants: Grants) {
    if grants == state.grants {
        return;
    }
    let before = std::mem::replace(&mut state.grants, grants);
    let outdated = state
        .apps()
        .filter(|app| must_restart(app, &before, &state.grants));
    for id in outdated.map(|app| app.id).collect::<Vec<_>>() {
        state.restart(id);
    }
    settle_requests(state, registry);
}

/// A standing rule, or an answer about an identical block, can settle another app's request.
fn settle_requests(state: &mut State, registry: &mut Registry) {
    state.announce(Happening::GrantsChanged);
    reviewing::reopen(state);
    let read = state
        .apps()
        .filter(|app| !matches!(app.life, Life::Unread) || !app.is_in_message());
    let ids = read
        .map(|app| app.id)
        .chain(state.reviews().map(|it| it.id));
    for id in ids.collect::<Vec<_>>() {
        state.changed.insert(id);
        let is_settled = state.party(id).is_some_and(|party| {
            match party.dialogue().request.as_ref().map(|it| &it.kind) {
                Some(RequestKind::Permissions(question)) => {
                    !state.grants.is_open(party.subject(), question)
                }
                _ => false,
            }
        });
        if !is_settled {
            continue;
        }
        state.withdraw_request(id, |_| true);
        let mut waiting = take_waiting(state, id);
        // The user answered elsewhere, so a choice made here earlier must not go out now.
        refuse_turns(state, &mut waiting, &REPLACED);
        for attempt in waiting {
            calls::retry(state, registry, id, attempt);
        }
    }
}

/// The frame holds what it may no longer have, or gave up over a denial that is now gone.
fn must_restart(app: &App, before: &Grants, after: &Grants) -> bool {
    let Some(frame) = app.frame() else {
        return false;
    };
    let subject = app.subject();
    let is_lost = |it| before.allows(subject, it) && !after.allows(subject, it);
    subject
        .permissions
        .iter()
        .any(|it| (it.reveals_story() || app.is_script()) && is_lost(*it))
        || app.found.shows(|it| {
            it.needs
                .iter()
                .any(|it| it.synchronous && is_lost(it.permission))
        })
        || frame.missed_a_call && before.denied(subject) != after.denied(subject)
}

fn take_waiting(state: &mut State, id: AppId) -> Vec<Attempt<PendingCall>> {
    let frame = state.app_mut(id).and_then(App::frame_mut);
    frame
        .map(|it| std::mem::take(&mut it.waiting))
        .unwrap_or_default()
}

fn refuse_turns(state: &mut State, waiting: &mut Vec<Attempt<PendingCall>>, refusal: &Refusal) {
    for attempt in waiting.extract_if(.., |it| it.requirement().takes_turn) {
        state.reject(attempt.request().call, refusal);
    }
}
