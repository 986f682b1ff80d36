//! `submit` and `generate`: the calls that move the story on, one at a time.
//!
//! Both end in a save of the whole chat, so a turn starts with a look at the chat's file.

use ember_format::Permission;
use ember_policy::{Permit, Privilege};
use ember_text::{Text, text};
use serde::de::IgnoredAny;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use ts_rs::{TS, TypeVisitor};

use super::arguments::Arguments;
use crate::kernel::{
    Call, Capability, Context, Declarations, Descriptor, Finished, Happening, Job, Jobs, Next,
    Parsed, Stage,
};
use crate::protocol::{
    AppId, CallId, Command, FileComparison, LogTopic, Millis, Note, Translatable, Warning,
};
use crate::refusal::Refusal;
use crate::store::chat_file::is_file_newer;
use crate::text::without_macros;

/// The same message again within this time is the second half of a double click.
const DOUBLE_CLICK_MS: Millis = 600;
/// A file that this tab has only just saved is not looked at again.
const JUST_SAVED_MS: Millis = 2_000;
const LONGEST_NAME: usize = 200;

const SUBMIT: Descriptor = Descriptor {
    permission: Some(Permission::Submit),
    click: Some(&[Privilege::Submit]),
    takes_turn: true,
    ..Descriptor::free("submit", r#"{"args":{"text":"north"}}"#)
};
const SUBMIT_AND_GENERATE: Descriptor = Descriptor {
    click: Some(&[Privilege::Submit, Privilege::Generate]),
    example: r#"{"args":{"text":"south","generate":true}}"#,
    ..SUBMIT
};
const CREATE_MESSAGES: Descriptor = Descriptor {
    kind: "createMessages",
    example: r#"{"messages":[{"role":"user","message":"west"}],"options":null}"#,
    ..SUBMIT
};
const GENERATE: Descriptor = Descriptor {
    permission: Some(Permission::Generate),
    click: Some(&[Privilege::Generate]),
    takes_turn: true,
    ..Descriptor::free("generate", "{}")
};

#[derive(Clone, Debug, Deserialize, TS)]
#[serde(
    tag = "kind",
    rename_all = "camelCase",
    rename_all_fields = "camelCase"
)]
pub enum TurnRequest {
    Submit {
        args: Value,
    },
    Generate {
        /// Who is to speak, in a group.
        #[ts(optional)]
        member: Option<String>,
    },
    /// The arguments of `createChatMessages`.
    CreateMessages {
        messages: Value,
        options: Value,
    },
}

#[derive(Clone, Debug, Serialize, TS)]
#[serde(
    tag = "kind",
    rename_all = "camelCase",
    rename_all_fields = "camelCase"
)]
enum TurnQuery {
    /// Gives a [`PreparedTurn`].
    PrepareTurn {
        text: Option<String>,
        compare_file: bool,
    },
}

#[derive(Clone, Debug, Deserialize, TS)]
#[serde(rename_all = "camelCase")]
struct PreparedTurn {
    /// The text after the regex scripts for what the user types.
    text: Option<String>,
    file: Option<FileComparison>,
}

#[derive(Clone, Debug, Serialize, TS)]
#[serde(
    tag = "kind",
    rename_all = "camelCase",
    rename_all_fields = "camelCase"
)]
enum TurnTask {
    /// Gives the reason if the message is in the chat but could not be saved.
    SendMessage { text: String },
    /// With `replace`, the new reply takes the place of the piece that a failed one left.
    Generate {
        replace: bool,
        member: Option<String>,
    },
}

#[derive(Default)]
pub struct Turns {
    jobs: Jobs<Turn>,
    past: Past,
}

/// What earlier turns have left.
#[derive(Default)]
struct Past {
    last_sent: Option<Sent>,
    failed: Option<FailedReply>,
    saved_at: Option<Millis>,
    /// Why the last turn was refused, which goes for its follower too.
    refusal: Option<Refusal>,
}

pub struct Move {
    text: Option<String>,
    generate: bool,
    member: Option<String>,
}

impl Move {
    fn reply(member: Option<String>) -> Self {
        Self {
            text: None,
            generate: true,
            member,
        }
    }
}

/// It outlives its app, because sending a message can draw the app's own message again.
struct Turn {
    call: Option<CallId>,
    permit: Permit,
    chat: String,
    wanted: Move,
    /// It is a `generate` that the app called without waiting for its `submit`.
    follows: bool,
    /// Its message, if it has one, is in the chat.
    is_sent: bool,
    /// The chat's length before the reply that failed.
    failed_from: Option<usize>,
}

struct Sent {
    app: AppId,
    text: String,
    index: usize,
    at: Millis,
}

struct FailedReply {
    app: AppId,
    member: Option<String>,
    /// The chat's length before the attempt, and after it.
    before: usize,
    after: usize,
}

impl Capability for Turns {
    type Request = TurnRequest;
    type Action = Move;
    const CALLS: &[Descriptor] = &[SUBMIT, SUBMIT_AND_GENERATE, CREATE_MESSAGES, GENERATE];

    fn declare(types: &mut Declarations) {
        types.request::<TurnRequest>();
        types.task::<TurnQuery>();
        types.task::<TurnTask>();
        types.visit::<PreparedTurn>();
    }

    fn parse(&self, _: Call, request: TurnRequest, _: &Context) -> Result<Parsed<Move>, Refusal> {
        let (descriptor, text, generate) = match request {
            TurnRequest::Generate { member } => {
                // The host's search for a member is slow on a long text.
                let member = member.map(|it| it.chars().take(LONGEST_NAME).collect());
                return Ok(GENERATE.plan(Move::reply(member), text!("generate")).into());
            }
            TurnRequest::CreateMessages { messages, options } => {
                (&SUBMIT, one_user_message(&messages, &options)?, false)
            }
            TurnRequest::Submit { args } => {
                let (text, generate) = (
                    Arguments::of("ember.submit", "{ text }", &args)?.text("text")?,
                    args["generate"] == true,
                );
                (
                    if generate {
                        &SUBMIT_AND_GENERATE
                    } else {
                        &SUBMIT
                    },
                    text,
                    generate,
                )
            }
        };
        let mut plan = descriptor.plan(
            Move {
                text: Some(text.clone()),
                generate,
                member: None,
            },
            text!("submit: {}", text),
        );
        plan.text = text;
        Ok(plan.into())
    }

    fn check(&self, app: AppId, wanted: &Move, cx: &Context) -> Result<(), Refusal> {
        let is_repeat = |it: &Sent| {
            it.app == app
                && Some(&it.text) == wanted.text.as_ref()
                && cx.now() < it.at + DOUBLE_CLICK_MS
        };
        if self.past.last_sent.as_ref().is_some_and(is_repeat) && self.past.failed.is_none() {
            return Err(Refusal::Declined(text!("this message has just been sent")));
        }
        let can_follow =
            |it: &Turn| wanted.text.is_none() && it.permit.app() == app && !it.wanted.generate;
        if cx.host().busy || !self.jobs.iter().all(can_follow) {
            return Err(Refusal::Noted(Note::Busy));
        }
        match obstacle_to_reply(cx).filter(|_| wanted.text.is_none()) {
            Some(note) => Err(Refusal::Noted(note)),
            None => Ok(()),
        }
    }

    fn perform(
        &mut self,
        call: CallId,
        permit: Permit,
        wanted: Move,
        cx: &mut Context,
    ) -> Result<(), Refusal> {
        self.queue(Some(call), permit, wanted, cx)
    }

    fn finished(&mut self, finished: Finished, cx: &mut Context) {
        self.jobs.finished(finished, &mut self.past, cx);
    }

    fn observe(&mut self, happening: &Happening, cx: &mut Context) {
        let length = cx.open_chat().map(|it| it.story.mirror.length());
        match *happening {
            Happening::ChatOpened => self.past = Past::default(),
            Happening::PageChanged => {
                if let Some(failed) = self.past.failed.take_if(|it| Some(it.after) != length) {
                    cx.note(failed.app, None);
                }
            }
            Happening::Command(app, Command::RetryReply) => {
                if let Some(failed) = self.past.failed.as_ref().filter(|it| it.app == app)
                    && let wanted = Move::reply(failed.member.clone())
                    && self.check(app, &wanted, cx).is_ok()
                    && let Some(permit) = [Permission::Generate, Permission::Submit]
                        .into_iter()
                        .find_map(|it| cx.permit(cx.app(app).ok()?, it))
                {
                    self.queue(None, permit, wanted, cx).ok();
                }
            }
            _ => {}
        }
    }

    fn settle(&mut self, cx: &mut Context) {
        self.jobs.settle(&mut self.past, cx);
    }
}

impl Turns {
    fn queue(
        &mut self,
        call: Option<CallId>,
        permit: Permit,
        wanted: Move,
        cx: &Context,
    ) -> Result<(), Refusal> {
        let chat = cx.app(permit.app())?.owner.chat().to_owned();
        let follows = self.jobs.iter().next().is_some();
        self.jobs.push(Turn {
            call,
            permit,
            chat,
            wanted,
            follows,
            is_sent: false,
            failed_from: None,
        });
        Ok(())
    }
}

impl Job for Turn {
    type Shared = Past;

    fn permit(&self) -> Option<&Permit> {
        Some(&self.permit)
    }

    fn start(&mut self, past: &mut Past, cx: &mut Context) -> Stage<Self> {
        let refusal = past.refusal.take();
        if self.follows {
            return refusal.map_or_else(|| self.go_on(), Err);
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
        let new_text = self.wanted.text.clone().filter(|it| Some(it) != sent);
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
        let outcome = match self.wanted.text {
            Some(_) if self.is_sent => Ok(
                json!({ "submitted": true, "generated": self.wanted.generate && outcome.is_ok() }),
            ),
            _ => outcome,
        };
        if let Some(call) = self.call {
            cx.end_call(call, outcome);
        }
        if let (Some(before), Ok(chat)) = (self.failed_from, cx.chat_if_open(&self.chat)) {
            past.failed = Some(FailedReply {
                app,
                member: self.wanted.member,
                before,
                after: chat.story.mirror.length(),
            });
        }
    }
}

impl Turn {
    fn prepared(
        &mut self,
        prepared: Result<PreparedTurn, Text>,
        _: &mut Past,
        cx: &mut Context,
    ) -> Stage<Self> {
        let chat = cx.chat_if_open(&self.chat)?;
        cx.app(self.permit.app())?;
        let PreparedTurn { text, file } =
            prepared.or(Err(Refusal::Noted(Note::ServerUnreachable)))?;
        if file.is_some_and(|it| is_file_newer(&it, &chat.store)) {
            return Err(Refusal::Noted(Note::ChatChangedElsewhere));
        }
        if cx.host().busy {
            return Err(Refusal::Noted(Note::Busy));
        }
        let Some(text) = text else {
            return self.go_on();
        };
        cx.announce(Happening::MessageSent(
            self.wanted.text.clone().unwrap_or_default(),
        ));
        // Again, because a regex script can put a macro together from harmless pieces.
        let text = without_macros(&text);
        Next::after_change(
            cx.act(&self.permit, None, TurnTask::SendMessage { text }),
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
        self.go_on()
    }

    fn go_on(&mut self) -> Stage<Self> {
        self.is_sent = true;
        if !self.wanted.generate {
            return Next::done(Value::Null);
        }
        // The prompt must wait for what the app has just written.
        Next::when(
            |cx| cx.open_chat().is_none_or(|it| !it.store.has_pending()),
            Self::generate,
        )
    }

    fn generate(&mut self, past: &mut Past, cx: &mut Context) -> Stage<Self> {
        let length = cx.chat_if_open(&self.chat)?.story.mirror.length();
        if let Some(note) = obstacle_to_reply(cx) {
            return Err(Refusal::Noted(note));
        }
        let failed = past.failed.take().inspect(|it| cx.note(it.app, None));
        let before = failed.map_or(length, |it| it.before);
        let task = TurnTask::Generate {
            replace: before < length,
            member: self.wanted.member.clone(),
        };
        Next::after_change(
            cx.act(&self.permit, None, task),
            move |turn: &mut Self, reply, past, cx| turn.replied(reply, before, past, cx),
        )
    }

    fn replied(
        &mut self,
        reply: Result<IgnoredAny, Text>,
        before: usize,
        past: &Past,
        cx: &mut Context,
    ) -> Stage<Self> {
        let Err(cause) = reply else {
            return Next::done(json!({ "generated": true }));
        };
        let app = self.permit.app();
        cx.record(app, LogTopic::Call, text!("the reply failed: {}", cause));
        self.failed_from = Some(before);
        let sent =
            (past.last_sent.as_ref()).is_some_and(|it| it.app == app && it.index + 1 == before);
        Err(Refusal::Noted(Note::ReplyFailed { sent }))
    }
}

fn obstacle_to_reply(cx: &Context) -> Option<Note> {
    let host = cx.host();
    [
        (host.busy, Note::Busy),
        (!host.model_connected, Note::NoModel),
        (!host.has_speaker, Note::NoSpeaker),
    ]
    .into_iter()
    .find_map(|(holds, note)| holds.then_some(note))
}

/// The text of the only use of `createChatMessages` that is the same as `submit`.
fn one_user_message(messages: &Value, options: &Value) -> Result<String, Refusal> {
    let message = &messages[0];
    let is_blank =
        |it: &Value| it.is_null() || *it == false || it.as_object().is_some_and(|it| it.is_empty());
    let is_plain = messages[1].is_null()
        && message["role"] == "user"
        && ["is_hidden", "data", "extra"]
            .iter()
            .all(|it| is_blank(&message[it]))
        && ["insert_before", "insert_at"]
            .iter()
            .all(|it| options[it].is_null() || options[it] == "end");
    if !is_plain {
        return Err(Refusal::Unsupported(text!(
            "createChatMessages only adds one plain user message at the end in Ember, as in createChatMessages([{ role: 'user', message }])"
        )));
    }
    Arguments::of("createChatMessages", "[{ role, message }]", message)?.text("message")
}
