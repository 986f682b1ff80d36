//! Who a frame speaks for, and what it reports about itself.

use ember_text::text;

use super::freeze_guard::FreezeGuard;
use super::state::State;
use crate::limits;
use crate::protocol::{AppId, Effect, FrameId, Input, LogTopic, Note, Notice, Trouble};

/// The app that a message from this frame speaks for, if it still has one.
pub(super) fn authenticate(state: &mut State, frame: FrameId, input: Input) -> Option<AppId> {
    let (id, now) = (state.app_with_frame(frame)?, state.now);
    let app = state.app_mut(id)?;
    let frame = app.frame_mut()?;
    let is_within_limit = frame.messages.take(now);
    if frame.clicks.observe(input.gesture, input.active, now) {
        frame.pressed_calls.clear();
        (app.touched, app.reloads) = (Some(now), 0);
    }
    if !is_within_limit {
        let (burst, rate) = limits::MESSAGES;
        let message = text!(
            "this app sent too many calls and log lines; the limit is {} at once, then {} a second",
            burst,
            rate
        );
        state.fail(id, message, None);
    }
    is_within_limit.then_some(id)
}

pub(super) fn receive(state: &mut State, id: AppId, json: &str) {
    let Ok(notice) = serde_json::from_str(json) else {
        return state.record(
            id,
            LogTopic::Refusal,
            text!("a report from the app was malformed or too long"),
        );
    };
    let now = state.now;
    let Some(app) = state.app_mut(id).filter(|it| !it.is_closing()) else {
        return;
    };
    let (slot, skipped) = (app.slot(), app.found.block.source_line());
    let is_script = app.is_script();
    let Some(frame) = app.frame_mut() else { return };
    match notice {
        Notice::Touched => {}
        Notice::PointedAt => state.effects.push(Effect::ShowBar { slot }),
        Notice::Started => frame.started = frame.started.or(Some(now)),
        Notice::Size { height } => {
            app.last_run.height = Some(height);
            state.effects.push(Effect::Resize {
                slot,
                height: height.min(limits::HEIGHT),
            });
        }
        Notice::Console { level, text } => {
            let text = app.dialogue.log.recognize(text.0);
            state.record(id, LogTopic::Console { level }, text);
        }
        Notice::Refused { message } => {
            let reason = app
                .dialogue
                .log
                .recognize(message.0)
                .clipped(limits::LOG_TEXT);
            let is_shown = matches!(&app.last_run.error, Some(Trouble::Error { message, .. }) if message.0.contains(&reason.to_string()));
            let has_had_effect = app.frame().is_some_and(|it| it.clicks.has_paid());
            if app.was_just_pressed(now) && !is_shown && !has_had_effect {
                let reason = reason.into();
                state.note(id, Some(Note::Refused { reason }));
            }
        }
        // A script goes on with its other work, and neither its author nor a restart can help.
        Notice::Error {
            message,
            is_lack: true,
            ..
        } if is_script => {
            let message = app.dialogue.log.recognize(message.0);
            let reason = message.clipped(limits::LOG_TEXT).into();
            if app.was_just_pressed(now) {
                state.note(id, Some(Note::Refused { reason }));
            } else {
                (app.last_run.error).get_or_insert(Trouble::Lacking { message: reason });
            }
            state.record(id, LogTopic::Error, message);
        }
        Notice::Error { message, line, .. } => {
            let is_excused = frame.excused.iter().any(|it| message.contains(it));
            let message = app.dialogue.log.recognize(message.0);
            if !is_excused {
                if app.last_run.error.is_none() {
                    // The error says it.
                    app.dialogue
                        .note
                        .take_if(|it| matches!(it.0, Note::Refused { .. }));
                }
                // The first error is the cause; later ones tend to follow from it.
                let line = line.map(|line| (line as usize).saturating_add(skipped));
                app.last_run.error.get_or_insert(Trouble::Error {
                    message: message.clipped(limits::LOG_TEXT).into(),
                    line,
                });
            }
            state.record(id, LogTopic::Error, message);
        }
        Notice::Lacks { permission } => state.ask_for_missed_read(id, permission),
        Notice::Stuck => {
            state.record(
                id,
                LogTopic::Error,
                text!("a loop did not end, and the app was stopped"),
            );
            state.halt(id, Trouble::Stuck);
        }
    }
}

pub(super) fn lose_frame(
    state: &mut State,
    guard: &mut FreezeGuard,
    frame: FrameId,
    navigated: bool,
) {
    let Some(id) = state.app_with_frame(frame) else {
        return;
    };
    let Some(app) = state.app_mut(id).filter(|it| !it.is_closing()) else {
        return;
    };
    app.reloads += 1;
    if navigated {
        guard.blame_for_navigating(app.found.digest());
        state.record(
            id,
            LogTopic::Error,
            text!("this app tried to leave its frame for another address"),
        );
        state.halt(id, Trouble::Navigated);
    } else if app.reloads > limits::RELOADS {
        state.fail(id, text!("this app keeps reloading itself"), None);
    } else {
        state.unmount(id);
    }
}
