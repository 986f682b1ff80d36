//! `submit` and `generate`: the calls that move the story on, one at a time.
//!
//! Both end in a save of the whole chat, so a turn starts with a look at the chat's file.

use ember_format::Permission;
use ember_policy::{Permit, Privilege};
use ember_text::{Text, text};
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use ts_rs::{TS, TypeVisitor};

use super::arguments::Arguments;
use crate::chat::saving::is_file_newer;
use crate::kernel::{
    Act, Call, Capability, Context, Declarations, Descriptor, Finished, Happening, Parsed, Query,
};
use crate::protocol::{
    AppId, CallId, Command, FileComparison, LogTopic, Millis, Note, Translatable, Warning,
};
use crate::refusal::Refusal;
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

impl Query for TurnQuery {}
impl Act for TurnTask {}

#[derive(Default)]
pub struct Turns {
    turn: Option<Turn>,
    last_sent: Option<Sent>,
    failed: Option<FailedReply>,
    saved_at: Option<Millis>,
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
    stage: Stage,
    /// A `generate` that the app called without waiting for its `submit`.
    follower: Option<(CallId, Permit, Move)>,
}

#[derive(Clone, Copy, PartialEq)]
enum Stage {
    Preparing,
    Sending,
    /// The prompt must wait for what the app has just written.
    AboutToGenerate,
    /// In a chat of this length.
    Generating(usize),
}

struct Sent {
    app: AppId,
    text: String,
    index: usize,
    at: Millis,
}

struct FailedReply {
    permit: Permit,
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
        if self.last_sent.as_ref().is_some_and(is_repeat) && self.failed.is_none() {
            return Err(Refusal::Declined(text!("this message has just been sent")));
        }
        let can_follow = |it: &Turn| {
            wanted.text.is_none()
                && it.permit.app() == app
                && !it.wanted.generate
                && it.follower.is_none()
        };
        if cx.host().busy || !self.turn.as_ref().is_none_or(can_follow) {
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
        if let Some(turn) = &mut self.turn {
            turn.follower = Some((call, permit, wanted));
            return Ok(());
        }
        self.begin(Some(call), permit, wanted, cx)
    }

    fn finished(&mut self, finished: Finished, cx: &mut Context) {
        let Some(turn) = self.turn.take() else { return };
        match (turn.stage, finished.result) {
            (Stage::Preparing, result) => match self.judge(&turn, result, cx) {
                Ok(Some(text)) => self.send(turn, &text, cx),
                Ok(None) => self.go_on(turn, cx),
                Err(refusal) => self.refuse(turn, &refusal, cx),
            },
            (Stage::Sending, Ok(cause)) if let Ok(cause) = Translatable::deserialize(&cause) => {
                cx.warn(Warning::ChatNotSaved { cause });
                self.go_on(turn, cx);
            }
            (Stage::Sending, Ok(_)) => {
                self.saved_at = Some(cx.now());
                self.go_on(turn, cx);
            }
            (Stage::Generating(before), Err(message)) => {
                self.fail_to_reply(turn, before, &message, cx)
            }
            (_, Ok(_)) => end(&turn, Ok(()), cx),
            (_, Err(message)) => self.refuse(turn, &Refusal::Failed(message), cx),
        }
    }

    fn observe(&mut self, happening: &Happening, cx: &mut Context) {
        let length = cx.open_chat().map(|it| it.timeline.length());
        match *happening {
            Happening::ChatOpened => {
                (self.failed, self.last_sent, self.saved_at) = (None, None, None)
            }
            Happening::PageChanged => {
                if let Some(failed) = self.failed.take_if(|it| Some(it.after) != length) {
                    cx.note(failed.permit.app(), None);
                }
            }
            Happening::Command(app, Command::RetryReply) => {
                if let Some(failed) = self.failed.as_ref().filter(|it| it.permit.app() == app)
                    && let wanted = Move::reply(failed.member.clone())
                    && self.check(app, &wanted, cx).is_ok()
                    && let Some(permit) = [Permission::Generate, Permission::Submit]
                        .into_iter()
                        .find_map(|it| cx.permit(cx.app(failed.permit.app()).ok()?, it))
                {
                    self.begin(None, permit, wanted, cx).ok();
                }
            }
            _ => {}
        }
    }

    fn settle(&mut self, cx: &mut Context) {
        let is_due = |it: &mut Turn| {
            it.stage == Stage::AboutToGenerate
                && cx.open_chat().is_none_or(|it| !it.store.has_pending())
        };
        let Some(mut turn) = self.turn.take_if(is_due) else {
            return;
        };
        let Some(length) = cx
            .open_chat()
            .filter(|it| it.key == turn.chat)
            .map(|it| it.timeline.length())
        else {
            return end(&turn, Err(Refusal::CLOSED), cx);
        };
        if let Some(note) = obstacle_to_reply(cx) {
            return end(&turn, Err(Refusal::Noted(note)), cx);
        }
        let failed = self
            .failed
            .take()
            .inspect(|it| cx.note(it.permit.app(), None));
        let before = failed.map_or(length, |it| it.before);
        cx.act(
            &turn.permit,
            None,
            TurnTask::Generate {
                replace: before < length,
                member: turn.wanted.member.clone(),
            },
        );
        turn.stage = Stage::Generating(before);
        self.turn = Some(turn);
    }
}

impl Turns {
    fn begin(
        &mut self,
        call: Option<CallId>,
        permit: Permit,
        wanted: Move,
        cx: &mut Context,
    ) -> Result<(), Refusal> {
        let (app, chat) = cx.app_in_chat(permit.app())?;
        let compare_file =
            chat.has_file && self.saved_at.is_none_or(|it| cx.now() > it + JUST_SAVED_MS);
        // After a failed reply, the same choice again means "try again".
        let is_unanswered = |it: &Sent| {
            it.app == app.id
                && self
                    .failed
                    .as_ref()
                    .is_some_and(|failed| failed.before == it.index + 1)
        };
        let sent = self
            .last_sent
            .as_ref()
            .filter(|it| is_unanswered(it))
            .map(|it| &it.text);
        let new_text = wanted.text.clone().filter(|it| Some(it) != sent);
        let (app, index, chat) = (app.id, chat.timeline.length(), chat.key.clone());
        if let Some(text) = new_text.clone() {
            self.last_sent = Some(Sent {
                app,
                text,
                index,
                at: cx.now(),
            });
        }
        cx.mark_last_sender(&permit);
        cx.query(TurnQuery::PrepareTurn {
            text: new_text.as_deref().map(without_macros),
            compare_file,
        });
        self.turn = Some(Turn {
            call,
            permit,
            chat,
            wanted,
            stage: Stage::Preparing,
            follower: None,
        });
        Ok(())
    }

    /// The text to send, if the turn can still go ahead.
    fn judge(
        &self,
        turn: &Turn,
        result: Result<Value, Text>,
        cx: &Context,
    ) -> Result<Option<String>, Refusal> {
        let chat = cx
            .open_chat()
            .filter(|it| it.key == turn.chat)
            .ok_or(Refusal::CLOSED)?;
        cx.app(turn.permit.app())?;
        let prepared = result.ok().and_then(|it| serde_json::from_value(it).ok());
        let PreparedTurn { text, file } =
            prepared.ok_or(Refusal::Noted(Note::ServerUnreachable))?;
        if file.is_some_and(|it| is_file_newer(&it, &chat.store)) {
            return Err(Refusal::Noted(Note::ChatChangedElsewhere));
        }
        if cx.host().busy {
            return Err(Refusal::Noted(Note::Busy));
        }
        Ok(text)
    }

    fn send(&mut self, mut turn: Turn, text: &str, cx: &mut Context) {
        cx.announce(Happening::MessageSent(
            turn.wanted.text.clone().unwrap_or_default(),
        ));
        // Again, because a regex script can put a macro together from harmless pieces.
        cx.act(
            &turn.permit,
            None,
            TurnTask::SendMessage {
                text: without_macros(text),
            },
        );
        turn.stage = Stage::Sending;
        self.turn = Some(turn);
    }

    /// The message, if there is one, is in the chat.
    fn go_on(&mut self, mut turn: Turn, cx: &mut Context) {
        if !turn.wanted.generate {
            end(&turn, Ok(()), cx);
            let Some((call, permit, wanted)) = turn.follower.take() else {
                return;
            };
            (turn.call, turn.permit, turn.wanted) = (Some(call), permit, wanted);
        }
        turn.stage = Stage::AboutToGenerate;
        self.turn = Some(turn);
    }

    fn refuse(&mut self, turn: Turn, refusal: &Refusal, cx: &mut Context) {
        self.last_sent = None;
        for call in turn.call.into_iter().chain(turn.follower.map(|it| it.0)) {
            cx.reject(call, refusal);
        }
        if let Refusal::Noted(note) = refusal {
            cx.note(turn.permit.app(), Some(note.clone()));
        }
    }

    fn fail_to_reply(&mut self, turn: Turn, before: usize, message: &Text, cx: &mut Context) {
        let app = turn.permit.app();
        cx.record(app, LogTopic::Call, text!("the reply failed: {}", message));
        let sent = self
            .last_sent
            .as_ref()
            .is_some_and(|it| it.app == app && it.index + 1 == before);
        end(&turn, Err(Refusal::Noted(Note::ReplyFailed { sent })), cx);
        let chat = cx.open_chat().filter(|it| it.key == turn.chat);
        self.failed = chat.map(|it| FailedReply {
            permit: turn.permit,
            member: turn.wanted.member,
            before,
            after: it.timeline.length(),
        });
    }
}

/// Ends the turn's call. A message that was sent is a success, whatever became of the `reply`.
fn end(turn: &Turn, reply: Result<(), Refusal>, cx: &mut Context) {
    if let Err(Refusal::Noted(note)) = &reply {
        cx.note(turn.permit.app(), Some(note.clone()));
    }
    let Some(call) = turn.call else { return };
    match (&turn.wanted.text, reply) {
        (Some(_), reply) => cx.resolve(
            call,
            json!({ "submitted": true, "generated": turn.wanted.generate && reply.is_ok() }),
        ),
        (None, Ok(())) => cx.resolve(call, json!({ "generated": true })),
        (None, Err(refusal)) => cx.reject(call, &refusal),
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
