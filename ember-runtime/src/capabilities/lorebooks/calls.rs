//! The calls for lorebooks, done one at a time: find the book, read its file, and save it if it changed.

use std::collections::HashMap;

use ember_format::Permission;
use ember_policy::Permit;
use ember_text::{Text, text};
use serde::de::IgnoredAny;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use ts_rs::TS;

use super::book::{Book, BookChange};
use super::entry::EntryShape;
use crate::kernel::{
    App, Call, Capability, Context, Declarations, Descriptor, Finished, Happening, Job, Jobs, Next,
    Parsed, Stage,
};
use crate::limits;
use crate::protocol::{AppId, CallId, FrameId, LorebookNames, Start, TaskId};
use crate::refusal::Refusal;

const READ: Descriptor = Descriptor {
    permission: Some(Permission::LorebookRead),
    ..Descriptor::free("readLorebook", r#"{"name":null,"shape":"nested"}"#)
};
const WRITE: Descriptor = Descriptor {
    permission: Some(Permission::LorebookWrite),
    ..Descriptor::free(
        "writeLorebook",
        r#"{"name":null,"shape":"nested","entries":[{"name":"Tide"}],"remove":[],"replace":false}"#,
    )
};
const OPEN_CHATS: Descriptor = Descriptor {
    kind: "openChatLorebook",
    example: r#"{"name":null}"#,
    ..WRITE
};

/// A `name` of null stands for the character's primary book, or else the chat's.
#[derive(Clone, Debug, Deserialize, TS)]
#[serde(
    tag = "kind",
    rename_all = "camelCase",
    rename_all_fields = "camelCase"
)]
#[allow(clippy::enum_variant_names, reason = "all kinds share one namespace")]
pub enum LorebookRequest {
    /// Gives `{ entries }`.
    ReadLorebook {
        name: Option<String>,
        shape: EntryShape,
    },
    /// Gives `{ uids }`, and `entries` too if the app may read them.
    WriteLorebook {
        name: Option<String>,
        shape: EntryShape,
        entries: Value,
        remove: Vec<u64>,
        replace: bool,
        /// Each entry is given whole, so what it leaves out is as in a new one of Tavern Helper's.
        #[serde(default)]
        whole: bool,
    },
    /// Gives the name of the chat's book. If it has none, a new one is made under `name`.
    OpenChatLorebook { name: Option<String> },
}

#[derive(Clone, Debug, Serialize, TS)]
#[serde(
    tag = "kind",
    rename_all = "camelCase",
    rename_all_fields = "camelCase"
)]
enum LorebookQuery {
    /// Gives the [`LorebookNames`] of this card, or else of the character behind this message.
    ListLorebooks {
        card: Option<String>,
        message: usize,
    },
}

#[derive(Clone, Debug, Serialize, TS)]
#[serde(
    tag = "kind",
    rename_all = "camelCase",
    rename_all_fields = "camelCase"
)]
#[allow(clippy::enum_variant_names, reason = "all kinds share one namespace")]
enum LorebookTask {
    /// Gives its file as the server has it.
    LoadLorebook {
        name: String,
    },
    SaveLorebook {
        name: String,
        file: Value,
    },
    /// Makes an empty book under a name like this one that is free, binds it to the chat, and gives the name.
    CreateChatLorebook {
        name: String,
    },
}

#[derive(Default)]
pub struct Lorebooks {
    jobs: Jobs<BookJob>,
    /// The names for apps that are about to start, once the task has given them.
    starting: HashMap<AppId, (TaskId, Option<LorebookNames>)>,
}

pub struct BookAction {
    name: Option<String>,
    work: Work,
}

enum Work {
    Read(EntryShape),
    Write(EntryShape, BookChange),
    OpenChats,
}

struct BookJob {
    call: CallId,
    permit: Permit,
    chat: String,
    action: BookAction,
    listing: LorebookQuery,
}

impl Capability for Lorebooks {
    type Request = LorebookRequest;
    type Action = BookAction;
    const CALLS: &[Descriptor] = &[READ, WRITE, OPEN_CHATS];

    fn declare(types: &mut Declarations) {
        types.request::<LorebookRequest>();
        types.task::<LorebookQuery>();
        types.task::<LorebookTask>();
    }

    fn parse(
        &self,
        _: Call,
        request: LorebookRequest,
        _: &Context,
    ) -> Result<Parsed<BookAction>, Refusal> {
        let (descriptor, name, work) = match request {
            LorebookRequest::ReadLorebook { name, shape } => (&READ, name, Work::Read(shape)),
            LorebookRequest::OpenChatLorebook { name } => (&OPEN_CHATS, name, Work::OpenChats),
            LorebookRequest::WriteLorebook {
                name,
                shape,
                entries,
                remove,
                replace,
                whole,
            } => {
                let entries = match entries {
                    Value::Array(all) if all.iter().all(Value::is_object) => all,
                    _ => {
                        return Err(Refusal::Invalid(text!(
                            "a lorebook's entries must be a list of objects"
                        )));
                    }
                };
                let change = BookChange {
                    entries,
                    remove,
                    replace,
                    whole,
                };
                (&WRITE, name, Work::Write(shape, change))
            }
        };
        let book = name.as_deref().unwrap_or_default();
        let summary = match work {
            Work::Read(_) => text!("read lorebook {}", book),
            Work::OpenChats => text!("open lorebook {}", book),
            Work::Write(..) => text!("change lorebook {}", book),
        };
        Ok(descriptor.plan(BookAction { name, work }, summary).into())
    }

    fn check(&self, app: AppId, action: &BookAction, cx: &Context) -> Result<(), Refusal> {
        let (app, chat) = cx.app_in_chat(app)?;
        if self.jobs.iter().count() >= limits::WAITING_CALLS {
            return Err(Refusal::OverLimit(text!(
                "at most {} calls for lorebooks can wait their turn",
                limits::WAITING_CALLS
            )));
        }
        // Scrolling must not change the story.
        let is_behind = !app.is_script()
            && app.touched.is_none()
            && chat.story.mirror.has_reply_after(app.owner.index());
        if is_behind && !matches!(action.work, Work::Read(_)) {
            return Err(Refusal::Declined(text!(
                "the story has moved on, so this app changes lorebooks only after a click in it"
            )));
        }
        Ok(())
    }

    fn perform(
        &mut self,
        call: CallId,
        permit: Permit,
        action: BookAction,
        cx: &mut Context,
    ) -> Result<(), Refusal> {
        let app = cx.app(permit.app())?;
        let (chat, listing) = (app.owner.chat().to_owned(), listing(app));
        self.jobs.push(BookJob {
            call,
            permit,
            chat,
            action,
            listing,
        });
        Ok(())
    }

    fn finished(&mut self, finished: Finished, cx: &mut Context) {
        if let Some(finished) = self.jobs.finished(finished, &mut (), cx)
            && let Some((_, names)) = self.starting.values_mut().find(|it| it.0 == finished.task)
        {
            *names = Some(
                serde_json::from_value(finished.result.unwrap_or_default()).unwrap_or_default(),
            );
        }
    }

    fn observe(&mut self, happening: &Happening, _: &mut Context) {
        if let Happening::AppReset(app) = happening {
            self.starting.remove(app);
        }
    }

    fn settle(&mut self, cx: &mut Context) {
        self.jobs.settle(&mut (), cx);
    }

    /// The names are given at once by getters, so an app that may come to use its books starts with them.
    fn prepare(&mut self, id: AppId, cx: &mut Context) -> bool {
        let app = cx.app(id).ok().filter(|it| {
            it.subject()
                .permissions
                .iter()
                .any(|it| it.reaches_lorebooks())
        });
        let Some(query) = app.map(listing) else {
            return true;
        };
        let (_, names) = self
            .starting
            .entry(id)
            .or_insert_with(|| (cx.query(query), None));
        names.is_some()
    }

    fn start(
        &mut self,
        app: AppId,
        _: FrameId,
        start: &mut Start,
        _: &mut Context,
    ) -> Option<String> {
        start.lorebooks = self
            .starting
            .remove(&app)
            .and_then(|it| it.1)
            .unwrap_or_default();
        None
    }
}

impl Job for BookJob {
    type Shared = ();

    fn permit(&self) -> Option<&Permit> {
        Some(&self.permit)
    }

    fn start(&mut self, _: &mut (), cx: &mut Context) -> Stage<Self> {
        Next::after(cx.query(&self.listing), Self::listed)
    }

    fn end(self, outcome: Result<Value, Refusal>, _: &mut (), cx: &mut Context) {
        cx.end_call(self.call, outcome);
    }
}

impl BookJob {
    fn listed(
        &mut self,
        names: Result<LorebookNames, Text>,
        _: &mut (),
        cx: &mut Context,
    ) -> Stage<Self> {
        // The names are those of whichever chat is open.
        cx.chat_if_open(&self.chat)?;
        let (names, wanted) = (names.map_err(Refusal::Failed)?, self.action.name.as_deref());
        match (&self.action.work, &names.chat) {
            (Work::OpenChats, Some(name)) => Next::done(json!(name)),
            (Work::OpenChats, None) => {
                let name = file_name(wanted.unwrap_or_default());
                let task = cx.act(
                    &self.permit,
                    None,
                    LorebookTask::CreateChatLorebook { name },
                );
                Next::after_change(task, Self::created)
            }
            _ => {
                let name = own_book(&names, wanted)?;
                // The card has come to name another book since, or has left the group.
                if names.primary.as_ref() == Some(&name)
                    && !self.permit.subject().lorebooks.contains(&name)
                {
                    return Err(Refusal::Declined(text!(
                        "the user has not been asked about the lorebook {}",
                        name
                    )));
                }
                let task = LorebookTask::LoadLorebook { name: name.clone() };
                Next::after(
                    cx.act(&self.permit, None, task),
                    |job: &mut Self, file, _, cx| {
                        job.loaded(name, Book::read(file.map_err(Refusal::Failed)?)?, cx)
                    },
                )
            }
        }
    }

    fn created(&mut self, name: Result<Value, Text>, _: &mut (), cx: &mut Context) -> Stage<Self> {
        let name = name.map_err(Refusal::Failed)?;
        // Without a click, the chat's link to its book rides on the host's next save.
        if (cx.app(self.permit.app())).is_ok_and(|it| it.touched.is_some()) {
            cx.save_now(&self.permit);
        }
        Next::done(name)
    }

    fn loaded(&mut self, name: String, mut book: Book, cx: &mut Context) -> Stage<Self> {
        let (shape, change) = match &self.action.work {
            Work::Write(shape, change) => (*shape, change),
            Work::Read(shape) => return Next::done(json!({ "entries": book.shown(*shape) })),
            Work::OpenChats => unreachable!("the chat's book is opened without being read"),
        };
        let (uids, changed) = book.apply(change, shape)?;
        let mut result = json!({ "uids": uids });
        let app = cx.app(self.permit.app());
        if app.is_ok_and(|it| cx.permit(it, Permission::LorebookRead).is_some()) {
            result["entries"] = json!(book.shown(shape));
        }
        if !changed {
            return Next::done(result);
        }
        let file = book.into_file();
        let task = cx.act(
            &self.permit,
            None,
            LorebookTask::SaveLorebook { name, file },
        );
        Next::after_change(task, |_, saved: Result<IgnoredAny, Text>, _, _| {
            saved.map_err(Refusal::Failed)?;
            Next::done(result)
        })
    }
}

fn listing(app: &App) -> LorebookQuery {
    LorebookQuery::ListLorebooks {
        card: app.owner.card().map(str::to_owned),
        message: app.owner.index(),
    }
}

fn own_book(names: &LorebookNames, wanted: Option<&str>) -> Result<String, Refusal> {
    let own = Vec::from_iter(
        names
            .primary
            .iter()
            .chain(&names.chat)
            .chain(&names.additional)
            .map(String::as_str),
    );
    let found = own
        .iter()
        .find(|it| wanted.is_none_or(|name| name.trim() == it.trim()));
    match (found, wanted) {
        (Some(name), _) => Ok((*name).into()),
        (None, Some(name)) if !own.is_empty() => Err(Refusal::Unavailable(text!(
            "an app reaches only the lorebooks of its character and chat ({}), and \"{}\" is not one",
            own.join(", "),
            name
        ))),
        (None, _) => Err(Refusal::Unavailable(text!(
            "neither this character nor this chat has a lorebook; the card's own may not have been imported"
        ))),
    }
}

/// A name that the server stores as it is, so that it cannot turn into another book's.
fn file_name(wanted: &str) -> String {
    let is_safe = |it: &char| it.is_alphanumeric() || " _-".contains(*it);
    let name: String = wanted.chars().filter(is_safe).take(60).collect();
    match name.trim() {
        // Windows reserves some names as short as this.
        name if name.len() <= 4 => format!("Chat Book {name}").trim_end().into(),
        name => name.into(),
    }
}
