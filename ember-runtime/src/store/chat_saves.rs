//! Which writes have their chat saved, and the savers of the open chat and of those that were left.

use ember_text::Text;
use serde_json::Value;

use super::saver::Next;
use crate::chat::Chat;
use crate::chat::store::{StoreChange, is_story_key};
use crate::kernel::{App, State};
use crate::protocol::{ChatFileEvent, ChatFileTask, Effect, Millis, TaskId};

/// What an app writes this soon after its start comes of opening the chat, or of scrolling to it.
const STARTING_MS: Millis = 2_000;

/// Whether a write is play, which is to reach the server soon. Any other rides on the next save.
pub fn is_play(app: &App, chat: &Chat, changes: &[StoreChange], now: Millis) -> bool {
    let started = app.frame().and_then(|it| it.started);
    let has_run = started.is_some_and(|at| now >= at + STARTING_MS);
    let is_current = chat.saver.is_played && !chat.story.mirror.has_reply_after(app.owner.index());
    app.touched.is_some() || is_current || has_run && changes.iter().any(|it| is_story_key(&it.0))
}

pub fn receive(state: &mut State, event: ChatFileEvent) {
    let (task, now) = (state.fresh_number(), state.now);
    if matches!(event, ChatFileEvent::Hidden | ChatFileEvent::Reachable) {
        state.chats.all().for_each(|it| it.0.saver.hurry());
        state.files.hurry();
    }
    let Some(chat) = state.chats.open.as_mut().filter(|it| it.has_file) else {
        return;
    };
    match event {
        ChatFileEvent::Seen { file } => chat.saver.see(&file, &chat.store, now),
        ChatFileEvent::HostSaving => {
            chat.saver.is_played = true;
            chat.saver.attend();
        }
        ChatFileEvent::Unsaved => chat.saver.force(now),
        ChatFileEvent::Hidden => {
            let work = chat.saver.rush(task, &chat.store, now);
            (state.effects).extend(work.map(|it| effect(chat, true, task, it)));
        }
        ChatFileEvent::Reachable => {}
    }
}

/// Starts what is due, and gives the time at which more will be.
pub fn settle(state: &mut State) -> Option<Millis> {
    let now = state.now;
    state.chats.drop_closed(now, &mut state.effects);
    loop {
        let next = state
            .chats
            .all()
            .filter_map(|it| deadline(it.0, it.1))
            .min()?;
        if next > now {
            return Some(next);
        }
        let task = state.fresh_number();
        let (chat, is_open) = (state.chats.all()).find(|it| deadline(it.0, it.1) == Some(next))?;
        let work = chat.saver.start(task, now);
        state.effects.push(effect(chat, is_open, task, work));
    }
}

pub fn is_running(state: &mut State, task: TaskId) -> bool {
    state.chats.all().any(|it| it.0.saver.is_running(task))
}

pub fn finish(state: &mut State, task: TaskId, result: Result<Value, Text>) {
    let Some((chat, is_open)) = state.chats.all().find(|it| it.0.saver.is_running(task)) else {
        return;
    };
    let next = (chat.saver).advance(result, &mut chat.store, !is_open, state.now);
    state.effects.extend(next.map(|next| match next {
        Next::Task(work) => effect(chat, is_open, task, work),
        Next::Warn(warning) => Effect::Warn { warning },
        Next::Trim(lines) => Effect::TrimJournal {
            chat: chat.key.clone(),
            lines,
        },
    }));
}

fn deadline(chat: &Chat, is_open: bool) -> Option<Millis> {
    chat.saver
        .deadline()
        .filter(|_| is_open || chat.can_be_saved_closed())
}

fn effect(chat: &Chat, is_open: bool, task: TaskId, work: ChatFileTask) -> Effect {
    Effect::ChatFile {
        task,
        left: (!is_open).then_some(chat.instance),
        work,
    }
}
