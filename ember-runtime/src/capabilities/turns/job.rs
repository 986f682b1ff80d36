//! One turn's way: a look at the chat's file, the message, and the reply.

use ember_format::Permission;
use ember_policy::Permit;
use ember_text::{Text, text};
use serde_json::{Value, json};

use super::tasks::{BrokenReply, PreparedTurn, ReplyWay, TurnQuery, TurnTask};
use crate::capabilities::chat_view::ChatView;
use crate::kernel::{Context, Happening, Job, Next, Stage};
use crate::protocol::{AppId, CallId, LogTopic, Millis, Note, Translatable, Warning};
use crate::refusal::Refusal;
use crate::text::without_macros;

/// A file that this tab has only just saved is not looked at again.
const JUST_SAVED_MS: Millis = 2_000;

/// What earlier turns have left.
#[derive(Default)]
pub struct Past {
    pub last_sent: Option<Sent>,
    pub failed: Option<FailedReply>,
    saved_at: Option<Millis>,
    /// Why the last turn was refused, which goes for its follower too.
    refusal: Option<Refusal>,
}

pub struct Move {
    /// The message, and where it leaves the reader.
    pub message: Option<(String, ChatView)>,
    pub reply: Option<ReplyWay>,
    pub member: Option<String>,
}

impl Move {
    pub fn reply(way: ReplyWay, member: Option<String>) -> Self {
        Self {
            message: None,
            reply: Some(way),
            member,
        }
    }

    pub fn text(&self) -> Option<&String> {
        Some(&self.message.as_ref()?.0)
    }
}

/// It outlives its app, because sending a message can draw the app's own message again.
pub struct Turn {
    call: Option<CallId>,
    pub permit: Permit,
    chat: String,
    pub wanted: Move,
    /// It is a `generate` that the app called without waiting for its `submit`.
    follows: bool,
    /// If its message is the chat's last already, it only wants the reply to that.
    may_be_retry: bool,
    /// Its message, if it has one, is in the chat.
    is_sent: bool,
    /// The chat's length before the reply that failed.
    failed_from: Option<usize>,
}

pub struct Sent {
    pub app: AppId,
    pub text: String,
    index: usize,
    pub at: Millis,
}

pub struct FailedReply {
    pub app: AppId,
    pub way: ReplyWay,
    pub member: Option<String>,
    /// The chat's length before the attempt, and after it.
    before: usize,
    pub after: usize,
}

impl Job for Turn {
    type Shared = Past;

    fn permit(&self) -> Option<&Permit> {
        Some(&self.permit)
    }

    fn start(&mut self, past: &mut Past, cx: &mut Context) -> Stage<Self> {
        let refusal = past.refusal.take();
        if self.follows {
            return refusal.map_or_else(|| self.go_on(cx), Err);
        }
        let (app, chat) = cx.app_in_chat(self.permit.app())?;
        let compare_file =
            chat.has_file && past.saved_at.is_none_or(|it| cx.now() > it + JUST_SAVED_MS);
        // After a failed reply, the same choice again means "try again".
        let is_unanswered = |it: &&Sent| {
            it.app == app.id
                && (past.failed.as_ref()).is_some_and(|failed| failed.before == it.index + 1)
        };
        let sent = past
            .last_sent
            .as_ref()
            .filter(is_unanswered)
            .map(|it| &it.text);
        let new_text = self.wanted.text().filter(|it| Some(*it) != sent).cloned();
        // A reload forgets the failure, and an app may ask for the reply in a call of its own.
        let asks_later = [Permission::Generate, Permission::Ask]
            .iter()
            .any(|it| app.subject().permissions.contains(it));
        self.may_be_retry = self.wanted.reply.is_some() || asks_later && past.last_sent.is_none();
        if let Some(text) = new_text.clone() {
            past.last_sent = Some(Sent {
                app: app.id,
                text,
                index: chat.story.mirror.length(),
                at: cx.now(),
            });
        }
        cx.mark_last_sender(&self.permit);
        let text = new_text.as_deref().map(without_macros);
        Next::after(
            cx.query(TurnQuery::PrepareTurn { text, compare_file }),
            Self::prepared,
        )
    }

    /// A message that was sent is a success, whatever became of the reply.
    fn end(self, outcome: Result<Value, Refusal>, past: &mut Past, cx: &mut Context) {
        let app = self.permit.app();
        if let Err(Refusal::Noted(note)) = &outcome {
            cx.note(app, Some(note.clone()));
        }
        if let (Err(refusal), false) = (&outcome, self.is_sent) {
            (past.last_sent, past.refusal) = (None, Some(refusal.clone()));
        }
        let outcome = match self.wanted.message {
            Some(_) if self.is_sent => Ok(
                json!({ "submitted": true, "generated": self.wanted.reply.is_some() && outcome.is_ok() }),
            ),
            _ => outcome,
        };
        if let Some(call) = self.call {
            cx.end_call(call, outcome);
        }
        if let (Some(before), Ok(chat)) = (self.failed_from, cx.chat_if_open(&self.chat)) {
            past.failed = Some(FailedReply {
                app,
                way: self
                    .wanted
                    .reply
                    .filter(|it| *it != ReplyWay::Regenerate)
                    .unwrap_or_default(),
                member: self.wanted.member,
                before,
                after: chat.story.mirror.length(),
            });
        }
    }
}

impl Turn {
    pub fn new(
        call: Option<CallId>,
        permit: Permit,
        chat: String,
        wanted: Move,
        follows: bool,
    ) -> Self {
        Self {
            call,
            permit,
            chat,
            wanted,
            follows,
            may_be_retry: false,
            is_sent: false,
            failed_from: None,
        }
    }

    fn prepared(
        &mut self,
        prepared: Result<PreparedTurn, Text>,
        past: &mut Past,
        cx: &mut Context,
    ) -> Stage<Self> {
        let chat = cx.chat_if_open(&self.chat)?;
        cx.app(self.permit.app())?;
        let prepared = prepared.or(Err(Refusal::Noted(Note::ServerUnreachable)))?;
        prepared.check(chat, cx)?;
        let (Some(text), Some((given, view))) = (prepared.text, self.wanted.message.clone()) else {
            return self.go_on(cx);
        };
        cx.announce(Happening::MessageSent(given));
        // Again, because a regex script can put a macro together from harmless pieces.
        let text = without_macros(&text);
        if self.may_be_retry && prepared.unanswered.as_ref() == Some(&text) {
            if let Some(sent) = &mut past.last_sent {
                sent.index = sent.index.saturating_sub(1);
            }
            return self.go_on(cx);
        }
        Next::after_change(
            cx.act(&self.permit, None, TurnTask::SendMessage { text, view }),
            Self::sent,
        )
    }

    fn sent(
        &mut self,
        unsaved: Result<Option<Translatable>, Text>,
        past: &mut Past,
        cx: &mut Context,
    ) -> Stage<Self> {
        match unsaved.map_err(Refusal::Failed)? {
            Some(cause) => cx.warn(Warning::ChatNotSaved { cause }),
            None => past.saved_at = Some(cx.now()),
        }
        self.go_on(cx)
    }

    fn go_on(&mut self, cx: &mut Context) -> Stage<Self> {
        self.is_sent = true;
        if self.wanted.reply.is_none() {
            return Next::done(Value::Null);
        }
        cx.announce(Happening::ReplyDue);
        // The prompt must wait for what the app has just written or deleted.
        Next::when(
            |cx| {
                cx.open_chat().is_none_or(|it| !it.store.has_pending())
                    && cx.apps().all(|it| !it.awaits_deletion)
            },
            Self::generate,
        )
    }

    fn generate(&mut self, past: &mut Past, cx: &mut Context) -> Stage<Self> {
        let length = cx.chat_if_open(&self.chat)?.story.mirror.length();
        let way = self.wanted.reply.unwrap_or_default();
        if let Some(refusal) = obstacle_to_reply(way, cx) {
            return Err(refusal);
        }
        let failed = past.failed.take().inspect(|it| cx.note(it.app, None));
        let before = (failed.filter(|_| way == ReplyWay::Next)).map_or(length, |it| it.before);
        let task = TurnTask::Generate {
            way,
            replace: before < length,
            member: self.wanted.member.clone(),
            view: ChatView::for_reply(self.permit.app(), cx),
        };
        Next::after_change(
            cx.act(&self.permit, None, task),
            move |turn: &mut Self, reply, past, cx| turn.replied(reply, before, past, cx),
        )
    }

    fn replied(
        &mut self,
        reply: Result<Option<BrokenReply>, Text>,
        before: usize,
        past: &Past,
        cx: &mut Context,
    ) -> Stage<Self> {
        let (cause, from) = match reply {
            Ok(None) => return Next::done(json!({ "generated": true })),
            Ok(Some(BrokenReply {
                cause,
                from,
                member,
            })) => {
                self.wanted.member = member.or(self.wanted.member.take());
                (cause.0, from)
            }
            Err(cause) => (cause, before),
        };
        let app = self.permit.app();
        cx.record(app, LogTopic::Call, text!("the reply failed: {}", cause));
        self.failed_from = Some(from);
        let sent =
            (past.last_sent.as_ref()).is_some_and(|it| it.app == app && it.index + 1 == from);
        Err(Refusal::Noted(Note::ReplyFailed { sent }))
    }
}

pub fn obstacle_to_reply(way: ReplyWay, cx: &Context) -> Option<Refusal> {
    let (host, mirror) = (cx.host(), &cx.open_chat()?.story.mirror);
    let last_reply = mirror.messages().last().filter(|it| it.is_reply());
    let needs_model = match (way, last_reply) {
        _ if host.busy => return Some(Refusal::Noted(Note::Busy)),
        (ReplyWay::Swipe | ReplyWay::SwipeBack, None) => {
            return Some(Refusal::Unavailable(text!(
                "the last message is no reply, so it cannot be swiped"
            )));
        }
        (ReplyWay::SwipeBack, _) => false,
        // The greetings go round.
        (ReplyWay::Swipe, Some(it)) => it.swipe + 1 >= it.swipes.len() && mirror.length() > 1,
        _ => true,
    };
    [
        (!host.model_connected, Note::NoModel),
        (!host.has_speaker, Note::NoSpeaker),
    ]
    .into_iter()
    .find_map(|(holds, note)| (holds && needs_model).then_some(Refusal::Noted(note)))
}
