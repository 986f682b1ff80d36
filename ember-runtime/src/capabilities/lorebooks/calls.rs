//! The calls for lorebooks, done one at a time: find the book, read its file, and save it if it changed.

use std::collections::{HashMap, VecDeque};

use ember_format::Permission;
use ember_policy::Permit;
use ember_text::text;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use ts_rs::TS;

use super::book::{Book, BookChange};
use super::entry::EntryShape;
use crate::kernel::{
    Act, App, Call, Capability, Context, Declarations, Descriptor, Finished, Happening, Parsed,
    Query,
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

impl Query for LorebookQuery {}
impl Act for LorebookTask {}

#[derive(Default)]
pub struct Lorebooks {
    /// The first is being done.
    jobs: VecDeque<Job>,
    /// The task that looks up the names for it.
    listing: Option<TaskId>,
    /// The names for apps that are about to start, once the task has given them.
    starting: HashMap<AppId, (TaskId, Option<LorebookNames>)>,
}

pub struct Wish {
    name: Option<String>,
    work: Work,
}

enum Work {
    Read(EntryShape),
    Write(EntryShape, BookChange),
    OpenChats,
}

struct Job {
    call: CallId,
    permit: Permit,
    chat: String,
    wish: Wish,
    stage: Stage,
}

enum Stage {
    Queued(LorebookQuery),
    Listing,
    Loading(String),
    /// With the call's result.
    Saving(Value),
    Creating,
}

impl Capability for Lorebooks {
    type Request = LorebookRequest;
    type Action = Wish;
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
    ) -> Result<Parsed<Wish>, Refusal> {
        let (descriptor, name, work) = match request {
            LorebookRequest::ReadLorebook { name, shape } => (&READ, name, Work::Read(shape)),
            LorebookRequest::OpenChatLorebook { name } => (&OPEN_CHATS, name, Work::OpenChats),
            LorebookRequest::WriteLorebook {
                name,
                shape,
                entries,
                remove,
                replace,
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
        Ok(descriptor.plan(Wish { name, work }, summary).into())
    }

    fn check(&self, app: AppId, wish: &Wish, cx: &Context) -> Result<(), Refusal> {
        let (app, chat) = cx.app_in_chat(app)?;
        if self.jobs.len() >= limits::WAITING_CALLS {
            return Err(Refusal::OverLimit(text!(
                "at most {} calls for lorebooks can wait their turn",
                limits::WAITING_CALLS
            )));
        }
        // Scrolling must not change the story.
        let is_behind = !app.is_script()
            && app.touched.is_none()
            && chat.timeline.has_reply_after(app.owner.index);
        if is_behind && !matches!(wish.work, Work::Read(_)) {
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
        wish: Wish,
        cx: &mut Context,
    ) -> Result<(), Refusal> {
        let app = cx.app(permit.app())?;
        let (chat, stage) = (app.owner.chat.clone(), Stage::Queued(listing(app)));
        self.jobs.push_back(Job {
            call,
            permit,
            chat,
            wish,
            stage,
        });
        Ok(())
    }

    fn finished(&mut self, finished: Finished, cx: &mut Context) {
        if finished.call.is_none() {
            if let Some((_, names)) = self.starting.values_mut().find(|it| it.0 == finished.task) {
                *names = Some(
                    serde_json::from_value(finished.result.unwrap_or_default()).unwrap_or_default(),
                );
                return;
            }
            if self.listing != Some(finished.task) {
                return;
            }
        }
        let Some(job) = self.jobs.front_mut() else {
            return;
        };
        let data = finished.result.map_err(Refusal::Failed);
        match data.and_then(|it| job.advance(it, cx)) {
            Ok(None) => return,
            Ok(Some(result)) => cx.resolve(job.call, result),
            Err(refusal) => cx.reject(job.call, &refusal),
        }
        self.jobs.pop_front();
    }

    fn observe(&mut self, happening: &Happening, _: &mut Context) {
        if let Happening::AppReset(app) = happening {
            self.starting.remove(app);
        }
    }

    fn settle(&mut self, cx: &mut Context) {
        if let Some(job) = self.jobs.front_mut()
            && let Stage::Queued(query) = &job.stage
        {
            self.listing = Some(cx.query(query.clone()));
            job.stage = Stage::Listing;
        }
    }

    /// The names are given at once by getters, so an app that may come to use its books starts with them.
    fn prepare(&mut self, id: AppId, cx: &mut Context) -> bool {
        let wants =
            |it: &Permission| matches!(it, Permission::LorebookRead | Permission::LorebookWrite);
        let app = cx
            .app(id)
            .ok()
            .filter(|it| it.subject().permissions.iter().any(wants));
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

impl Job {
    /// Takes the data of its last task, and gives the call's result once there is one.
    fn advance(&mut self, data: Value, cx: &mut Context) -> Result<Option<Value>, Refusal> {
        let (stage, task) = match (&mut self.stage, &self.wish.work) {
            (Stage::Saving(result), _) => return Ok(Some(result.take())),
            (Stage::Creating, _) => {
                // Without a click, the chat's link to its book rides on the host's next save.
                if cx
                    .app(self.permit.app())
                    .is_ok_and(|it| it.touched.is_some())
                {
                    cx.save_now(&self.permit);
                }
                return Ok(Some(data));
            }
            (Stage::Loading(name), Work::Write(shape, change)) => {
                let mut book = Book::read(data)?;
                let (uids, changed) = book.apply(change, *shape)?;
                let mut result = json!({ "uids": uids });
                let app = cx.app(self.permit.app());
                if app.is_ok_and(|it| cx.permit(it, Permission::LorebookRead).is_some()) {
                    result["entries"] = json!(book.shown(*shape));
                }
                if !changed {
                    return Ok(Some(result));
                }
                let (name, file) = (name.clone(), book.into_file());
                (
                    Stage::Saving(result),
                    LorebookTask::SaveLorebook { name, file },
                )
            }
            (Stage::Loading(_), Work::Read(shape)) => {
                return Ok(Some(json!({ "entries": Book::read(data)?.shown(*shape) })));
            }
            (_, work) => {
                // The names are those of whichever chat is open.
                cx.open_chat()
                    .filter(|it| it.key == self.chat)
                    .ok_or(Refusal::CLOSED)?;
                let names: LorebookNames = serde_json::from_value(data).unwrap_or_default();
                let wanted = self.wish.name.as_deref();
                match (work, &names.chat) {
                    (Work::OpenChats, Some(name)) => return Ok(Some(json!(name))),
                    (Work::OpenChats, None) => {
                        let name = file_name(wanted.unwrap_or_default());
                        (Stage::Creating, LorebookTask::CreateChatLorebook { name })
                    }
                    _ => {
                        let name = own_book(&names, wanted)?;
                        (
                            Stage::Loading(name.clone()),
                            LorebookTask::LoadLorebook { name },
                        )
                    }
                }
            }
        };
        self.stage = stage;
        cx.act(&self.permit, Some(self.call), task);
        Ok(None)
    }
}

fn listing(app: &App) -> LorebookQuery {
    LorebookQuery::ListLorebooks {
        card: app.owner.card.clone(),
        message: app.owner.index,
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
