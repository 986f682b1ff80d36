//! What the kernel sees of the updater: the calls of the card's scripts, and when it has work.

use ember_format::Permission;
use ember_policy::Permit;
use ember_text::{Text, text};
use ember_variables::mvu::{self, Answer, Event, Message, Question, Scripts, Source};
use serde::Deserialize;
use serde_json::Value;
use ts_rs::{TS, TypeVisitor};

use super::changes_protocol::{ChangesQuery, ChangesReport};
use super::deletions::Deletions;
use super::desk::Desk;
use super::lanes::Lanes;
use super::listeners::{Listeners, Purpose};
use super::protocol::{StoryQuery, StoryReport, StoryTask, UpdateInputs};
use crate::kernel::{
    App, Call, Capability, Context, Declarations, Descriptor, Finished, Happening, Parsed, Party,
    Review,
};
use crate::protocol::{AppId, CallId, MacroQuery, Millis};
use crate::refusal::Refusal;
use crate::story::{Story, keeps_books};
use crate::text::parse_json;

/// How many steps are folded, read or made before the page gets a turn.
const FUEL: u32 = 60;
/// How long the updater waits for a script's frame to finish starting.
const START_MS: Millis = 10_000;

const LISTEN: Descriptor = Descriptor::free("mvuListen", r#"{"events":[],"schema":false}"#);
/// It does not count as a call, since it is the updater that sets the pace.
const ANSWER: Descriptor = Descriptor {
    saves: true,
    ..Descriptor::free("mvuAnswer", r#"{"number":1,"json":"null"}"#)
};
const PARSE: Descriptor = Descriptor::free("mvuParse", r#"{"text":"","table":"{}"}"#);

#[derive(Clone, Debug, Deserialize, TS)]
#[serde(
    tag = "kind",
    rename_all = "camelCase",
    rename_all_fields = "camelCase"
)]
#[allow(clippy::enum_variant_names, reason = "all kinds share one namespace")]
pub enum UpdaterRequest {
    /// All that a script has registered. The first such call says that it has started.
    MvuListen { events: Vec<String>, schema: bool },
    /// An `MvuAnswer` as JSON text.
    MvuAnswer { number: u32, json: String },
    /// Gives the table as the text would leave it, and stores nothing.
    MvuParse { text: String, table: String },
}

#[derive(Default)]
pub struct Updater {
    lanes: Lanes,
    listeners: Listeners,
    deletions: Deletions,
    /// The lanes had nothing to do, and nothing has happened since.
    is_idle: bool,
    fuel: u32,
    /// The fuel has run out, and comes back at this time.
    resting_until: Option<Millis>,
    /// The highest number with which the host waits.
    awaited: Option<u32>,
    /// Apps from this message on wait for their values.
    busy_from: Option<usize>,
    scripts_due: Option<Millis>,
    has_second_model: bool,
}

/// The review of the first card that has variables, or whose scripts ask for the updater.
pub fn mvu_review<'a>(cx: &'a Context) -> Option<&'a Review> {
    let turns_it_on = |id: &AppId| {
        cx.app(*id)
            .is_ok_and(|it| it.found.shows(|it| it.mvu || it.mvu_schema))
    };
    cx.reviews()
        .find(|it| it.declared.variables.is_some() || it.scripts.iter().any(turns_it_on))
}

/// Whether a card has variables, or the player tracks the story.
fn has_variables(cx: &Context) -> bool {
    mvu_review(cx).is_some() || cx.open_chat().is_some_and(|it| it.story.is_tracked())
}

fn permit(cx: &Context) -> Option<Permit> {
    let chat = cx.open_chat()?;
    let is_ours =
        cx.options().run_apps && !chat.story.has_other_updater && !chat.store.is_unreadable();
    let party: &dyn Party = match mvu_review(cx) {
        Some(review) => review,
        None => chat.story.is_tracked().then_some(&chat.player)?,
    };
    (cx.permit(party, Permission::VariablesWrite)).filter(|_| is_ours)
}

/// A listener sees messages and changes variables, so its own card must be allowed both.
fn may_listen(app: &App, cx: &Context) -> bool {
    cx.review_of(app).is_some_and(|review| {
        [Permission::VariablesWrite, Permission::ChatRead]
            .into_iter()
            .all(|it| cx.permit(review, it).is_some())
    })
}

impl Capability for Updater {
    type Request = UpdaterRequest;
    type Action = UpdaterRequest;
    const CALLS: &[Descriptor] = &[LISTEN, ANSWER, PARSE];
    const REPORTS: &[&str] = &[
        "storyAwaited",
        "takeBackDeleted",
        "generationStarted",
        "changesInView",
        "correct",
        "askAgain",
        "stopBookkeeping",
        "modelAnswered",
        "bookkeeperAsked",
    ];

    fn declare(types: &mut Declarations) {
        types.request::<UpdaterRequest>();
        types.task::<StoryQuery>();
        types.task::<StoryTask>();
        types.task::<MacroQuery>();
        types.report::<StoryReport>();
        types.task::<ChangesQuery>();
        types.report::<ChangesReport>();
        types.visit::<UpdateInputs>();
        types.visit::<Question>();
        types.visit::<Answer>();
    }

    fn parse(
        &self,
        _: Call,
        request: UpdaterRequest,
        _: &Context,
    ) -> Result<Parsed<UpdaterRequest>, Refusal> {
        let descriptor = match request {
            UpdaterRequest::MvuListen { .. } => &LISTEN,
            UpdaterRequest::MvuAnswer { .. } => &ANSWER,
            UpdaterRequest::MvuParse { .. } => &PARSE,
        };
        Ok(descriptor.plan(request, Text::default()).into())
    }

    fn perform(
        &mut self,
        call: CallId,
        permit: Permit,
        request: UpdaterRequest,
        cx: &mut Context,
    ) -> Result<(), Refusal> {
        let app = cx.app(permit.app())?;
        let (frame, may_listen) = (app.frame().ok_or(Refusal::CLOSED)?.id, may_listen(app, cx));
        match request {
            UpdaterRequest::MvuListen { events, schema } if app.is_script() => {
                let scripts = Scripts {
                    events: events.iter().filter_map(|it| Event::named(it)).collect(),
                    schema,
                };
                self.listeners.registered.insert(
                    frame,
                    if may_listen {
                        scripts
                    } else {
                        Scripts::default()
                    },
                );
                // Frames are numbered as they start, which is in the card's order.
                self.listeners.registered.sort_keys();
                self.is_idle = false;
            }
            UpdaterRequest::MvuListen { .. } => {}
            UpdaterRequest::MvuAnswer { number, json } => {
                let answer = parse_json(&json).and_then(serde_json::from_value).ok();
                self.listeners.answer(frame, number, answer);
            }
            UpdaterRequest::MvuParse { text, table } => {
                let table = parse_json(&table).ok().filter(Value::is_object);
                let table = table.ok_or(Refusal::Invalid(text!(
                    "Mvu.parseMessage takes a text and a table of variables"
                )))?;
                // Code that is not the card's does not get to run the card's listeners.
                let scripts = if may_listen {
                    self.listeners.scripts()
                } else {
                    Scripts::default()
                };
                let progress = mvu::start(
                    table,
                    Message {
                        text: &text,
                        expanded: &text,
                        source: Source::Other,
                    },
                    &scripts,
                );
                self.listeners.drive(Purpose::Parse(call), progress, cx);
                return Ok(());
            }
        }
        cx.resolve(call, ());
        Ok(())
    }

    fn report(&mut self, report: &Value, cx: &mut Context) {
        if let Ok(report) = ChangesReport::deserialize(report) {
            self.is_idle = false;
            return self.lanes.report(report, cx);
        }
        match StoryReport::deserialize(report) {
            Ok(StoryReport::StoryAwaited { number }) => {
                self.awaited = Some(number);
                // The line says so if a prompt has begun to wait.
                self.is_idle &= !self.lanes.bookkeeper().is_busy();
            }
            Ok(StoryReport::TakeBackDeleted { is_taken_back }) => {
                self.deletions.take_back(is_taken_back, cx);
                cx.save_soon();
            }
            Err(_) if report["dryRun"] == false && report["generation"] != "quiet" => {
                cx.story().into_iter().for_each(Story::forget_late_clicks);
                self.deletions.withdraw(cx);
            }
            Err(_) => {}
        }
    }

    fn observe(&mut self, happening: &Happening, cx: &mut Context) {
        match happening {
            Happening::ChatOpened => {
                self.deletions.withdraw(cx);
                self.listeners.abandon_story();
                self.lanes.stop(cx);
                self.lanes.views.offer(false, cx);
                (self.lanes, self.is_idle, self.fuel) = (Lanes::default(), false, FUEL);
            }
            Happening::FrameClosed(frame)
                if self.listeners.registered.shift_remove(frame).is_some() =>
            {
                self.listeners.abandon_story();
                self.lanes.abandon();
            }
            _ => {}
        }
    }

    fn finished(&mut self, finished: Finished, cx: &mut Context) {
        self.is_idle &= !self.lanes.finished(finished, cx);
    }

    fn settle(&mut self, cx: &mut Context) {
        let permit = permit(cx);
        if let Some(story) = cx.story() {
            self.is_idle &= std::mem::replace(&mut story.is_folded, permit.is_some());
            story.is_behind &= story.is_folded;
        }
        if permit.is_none() {
            self.lanes.stop(cx);
        }
        let is_overdue = (self.lanes.bookkeeper().deadline()).is_some_and(|it| it <= cx.now());
        let is_chosen = keeps_books(cx);
        self.is_idle &= !self.lanes.views.offer(permit.is_some(), cx)
            & (std::mem::replace(&mut self.has_second_model, is_chosen) == is_chosen)
            & !is_overdue;
        self.hear_news(cx);
        self.scripts_due = None;
        self.resting_until
            .take_if(|it| *it <= cx.now())
            .into_iter()
            .for_each(|_| self.fuel = FUEL);
        let is_read = cx.open_chat().is_some_and(|it| it.story.mirror.is_read);
        self.busy_from = match permit {
            Some(permit) if is_read => self.work(&permit, cx),
            permit => {
                self.take_outcomes(None, cx);
                permit.map(|_| 0)
            }
        };
        if let Some(bookkeeping) = cx.story().map(|it| &mut it.bookkeeping) {
            bookkeeping.is_busy = self.lanes.bookkeeper().is_busy()
                || bookkeeping.is_busy && self.busy_from.is_some();
        }
        if let Some(number) = self.awaited.take_if(|_| self.busy_from.is_none()) {
            let has_variables = has_variables(cx);
            cx.query(StoryQuery::StorySettled {
                number,
                has_variables,
            });
        }
    }

    fn deadline(&self) -> Option<Millis> {
        let deadlines = [
            self.listeners.deadline(),
            self.lanes.bookkeeper().deadline(),
            self.scripts_due,
            self.resting_until,
        ];
        deadlines.into_iter().flatten().min()
    }

    /// A status bar never starts with the values of the turn before.
    fn prepare(&mut self, app: AppId, cx: &mut Context) -> bool {
        let waits = |app: &App| {
            app.is_in_message()
                && self.busy_from.is_some_and(|it| it <= app.owner.index())
                && app.found.shows(|it| it.tavern_helper)
        };
        !cx.app(app).is_ok_and(waits)
    }
}

impl Updater {
    fn hear_news(&mut self, cx: &mut Context) {
        let Some(news) = cx
            .story()
            .map(|it| std::mem::take(&mut it.news))
            .filter(|it| it.has_any)
        else {
            return;
        };
        self.is_idle = false;
        self.lanes.hear(&news, cx);
        self.deletions.note(news.deleted, cx);
    }

    /// Gives the first message whose variables are still due, unless that is up to the user.
    fn work(&mut self, permit: &Permit, cx: &mut Context) -> Option<usize> {
        self.take_outcomes(Some(permit), cx);
        self.hear_news(cx);
        if self.is_idle {
            return None;
        }
        let have_scripts_started = self.have_scripts_started(cx);
        let due = loop {
            let mut desk = Desk {
                cx,
                permit,
                listeners: &mut self.listeners,
                have_scripts_started,
                fuel: &mut self.fuel,
            };
            let due = self.lanes.advance(&mut desk);
            let has_outcome = self.take_outcomes(Some(permit), cx);
            // What they have recorded may be work for the other lane.
            let has_recorded = cx
                .story()
                .is_some_and(|it| std::mem::take(&mut it.news.has_any));
            if !has_outcome && !has_recorded {
                break due.err();
            }
        };
        self.is_idle = due.is_none();
        match due {
            None => (self.fuel, self.scripts_due) = (FUEL, None),
            Some(_) if self.fuel == 0 => drop(self.resting_until.get_or_insert(cx.now() + 1)),
            Some(_) => {}
        }
        let is_asking = cx.reviews().any(Party::is_asking) || cx.card_scripts().any(App::is_asking);
        let is_up_to_user = is_asking && !have_scripts_started;
        cx.story()?.is_behind &= !is_up_to_user;
        due.filter(|_| !is_up_to_user)
    }

    /// Hands on the results of the updates that have ended, and says whether there were any.
    fn take_outcomes(&mut self, permit: Option<&Permit>, cx: &mut Context) -> bool {
        let mut has_any = false;
        while let Some((purpose, outcome)) = self.listeners.next_done(cx) {
            has_any = true;
            match (purpose, permit) {
                (Purpose::Parse(call), _) => cx.resolve(call, outcome.table),
                (_, None) => self.lanes.abandon(),
                (_, Some(permit)) => {
                    let mut desk = Desk {
                        cx,
                        permit,
                        listeners: &mut self.listeners,
                        have_scripts_started: true,
                        fuel: &mut self.fuel,
                    };
                    self.lanes.take_outcome(purpose, outcome, &mut desk);
                }
            }
        }
        has_any
    }

    fn have_scripts_started(&mut self, cx: &Context) -> bool {
        let Some(mut have_started) = mvu_review(cx).map(Review::is_done) else {
            return true;
        };
        for script in cx
            .scripts()
            .filter(|it| it.found.shows(|it| it.tavern_helper))
        {
            match script.frame().map(|it| (it.id, it.mounted + START_MS)) {
                Some((frame, due))
                    if due <= cx.now() || self.listeners.registered.contains_key(&frame) =>
                {
                    continue;
                }
                Some((_, due)) => self.scripts_due = Some(due),
                None => {}
            }
            have_started = false;
        }
        have_started
    }
}
