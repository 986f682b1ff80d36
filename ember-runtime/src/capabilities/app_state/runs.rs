//! Makes story state a function of the messages and the player's clicks.
//!
//! What an app writes as it starts counts once for each source and each state before it. An app
//! whose start has not been run on those is run, in the order of the chat, wherever the user has
//! scrolled. When it starts again, its writes change nothing, and it is given a value from
//! the record with which it also shows the stored result.

use std::collections::HashMap;

use ember_format::Permission;
use ember_variables::Patch;
use indexmap::IndexMap;
use serde_json::Value;

use super::owner::owner_of;
use super::steps::{Place, basis, walk};
use crate::kernel::{App, Context};
use crate::migrate::format1::UNKNOWN_RUN;
use crate::protocol::{AppId, FrameId, Millis};

/// An app's start lasts this long from its first use of the story, or until a click.
const START_MS: Millis = 5_000;
/// It is judged when it has not used the story for this long.
const QUIET_MS: Millis = 300;
/// An app that has not used the story after this long is taken not to.
const SILENT_MS: Millis = 2_000;

#[derive(Default)]
pub struct Runs {
    runs: HashMap<FrameId, Run>,
    /// How many of a key's inputs have not led an app to show its result.
    tries: HashMap<(AppId, String), Tries>,
    /// What each frame believes a key to hold, if it has read that.
    believed: HashMap<(FrameId, String), Value>,
    /// The apps whose start is out of date, for each owner in the order of the chat.
    outdated: Vec<Vec<(AppId, String)>>,
    /// `outdated` has to be worked out again.
    pub must_plan: bool,
    pub deadline: Option<Millis>,
}

/// What one frame has done with the story as it started.
struct Run {
    app: AppId,
    basis: String,
    began: Millis,
    /// Until it is judged.
    last_used: Option<Millis>,
    keys: IndexMap<String, KeyRun>,
}

struct KeyRun {
    /// This run makes the key's start, instead of repeating it.
    counts: bool,
    /// The key's value before the app, when this run first used it.
    before: Value,
    input: Value,
    was_read: bool,
    written: Option<Value>,
}

struct Tries {
    /// The result that they were meant to lead to.
    result: Value,
    count: usize,
}

impl Runs {
    /// Whether a call that arrives now is part of the app's start.
    pub fn is_starting(&self, app: &App, now: Millis) -> bool {
        let is_early = |frame| {
            self.runs
                .get(frame)
                .is_none_or(|it| now < it.began + START_MS)
        };
        !app.is_closing()
            && app
                .frame()
                .is_some_and(|it| !it.clicks.has_any() && is_early(&it.id))
    }

    pub fn read_at_start(&mut self, app: &App, place: &Place, key: &str, now: Millis) -> Value {
        let run = self.key_run(app, place, key, now);
        run.was_read |= run.written.is_none();
        run.written.clone().unwrap_or_else(|| run.input.clone())
    }

    pub fn write_at_start(
        &mut self,
        app: &App,
        place: &mut Place,
        key: &str,
        value: Value,
        now: Millis,
    ) {
        let run = self.key_run(app, place, key, now);
        if run.counts {
            let change = place.step.keys.entry(key.into()).or_default();
            (change.basis, change.start) = (
                basis(app, &run.before),
                Patch::relative(&run.before, &value),
            );
        }
        run.written = Some(value);
    }

    pub fn forget_frame(&mut self, frame: FrameId) {
        self.runs.remove(&frame);
        self.believed.retain(|it, _| it.0 != frame);
    }

    pub fn note_read(&mut self, app: &App, key: &str, value: &Value) {
        let place = app.frame().map(|it| (it.id, key.to_owned()));
        self.believed.extend(place.zip(Some(value.clone())));
    }

    /// Gives what the frame believed until now.
    pub fn note_written(&mut self, app: &App, key: &str, value: &Value) -> Option<Value> {
        let believed = self.believed.get_mut(&(app.frame()?.id, key.into()))?;
        Some(std::mem::replace(believed, value.clone()))
    }

    pub fn settle(&mut self, cx: &mut Context) {
        let now = cx.now();
        let is_quiet = |it: &Run| it.last_used.is_some_and(|it| it + QUIET_MS <= now);
        let quiet: Vec<_> = self
            .runs
            .iter()
            .filter(|it| is_quiet(it.1))
            .map(|(frame, it)| (*frame, it.app))
            .collect();
        for (frame, app) in quiet {
            self.judge(app, frame, cx);
        }
        if std::mem::take(&mut self.must_plan) {
            self.plan(cx);
        }
        let can_run = |it: &&(AppId, String)| {
            cx.app(it.0)
                .is_ok_and(|it| !it.is_halted() && (it.frame().is_some() || !it.is_asking()))
        };
        let next: Vec<_> = self
            .outdated
            .iter()
            .filter_map(|it| it.iter().find(can_run))
            .cloned()
            .collect();
        let deadlines: Vec<_> = next
            .iter()
            .filter_map(|(app, basis)| self.advance(*app, basis, cx))
            .collect();
        cx.keep_running(next.into_iter().map(|it| it.0).collect());
        let judgements = self
            .runs
            .values()
            .filter_map(|it| Some(it.last_used? + QUIET_MS));
        self.deadline = judgements
            .chain(deadlines)
            .chain(self.must_plan.then_some(now))
            .min();
    }

    fn key_run(&mut self, app: &App, place: &Place, key: &str, now: Millis) -> &mut KeyRun {
        let begin = || Run {
            app: app.id,
            basis: basis(app, &place.before),
            began: now,
            last_used: None,
            keys: IndexMap::new(),
        };
        let run = self
            .runs
            .entry(app.frame().map_or(0, |it| it.id))
            .or_insert_with(begin);
        run.last_used = Some(now);
        run.keys.entry(key.into()).or_insert_with(|| {
            let (before, change, result) = (
                place.value_before(key),
                place.change(key),
                place.result(key),
            );
            let counts = match change.start.is_empty() {
                true => change.click.is_empty(),
                false => change.basis != basis(app, &before),
            };
            let tried = self
                .tries
                .get(&(app.id, key.into()))
                .filter(|it| it.result == result);
            let mut inputs = change.inputs(&before).into_iter();
            let input = inputs
                .nth(tried.map_or(0, |it| it.count))
                .filter(|_| !counts);
            KeyRun {
                counts,
                input: input.unwrap_or_else(|| before.clone()),
                before,
                was_read: false,
                written: None,
            }
        })
    }

    fn plan(&mut self, cx: &Context) {
        self.tries.retain(|(app, _), _| cx.app(*app).is_ok());
        self.outdated.clear();
        let Some(chat) = cx
            .open_chat()
            .filter(|it| !it.store.is_unreadable() && cx.chat_has_answers())
        else {
            return;
        };
        let writers = cx.apps().filter(|app| {
            app.found.names_story_scope()
                && app.found.state_id().is_some()
                && cx.grants().allows(app.subject(), Permission::StateWrite)
        });
        let mut owners = IndexMap::<_, Vec<_>>::new();
        writers.for_each(|app| owners.entry(owner_of(app)).or_default().push(app));
        for mut apps in owners.into_values() {
            apps.sort_by_key(|it| (it.owner.index(), it.owner.ordinal()));
            let mut outdated = Vec::new();
            walk(&apps, chat, cx, &mut |app, _, before, step| {
                let basis = basis(app, before);
                if step.ran != basis && step.ran != UNKNOWN_RUN {
                    outdated.push((app.id, basis));
                }
            });
            self.outdated.push(outdated);
        }
    }

    /// Sees to the first app of an owner that is out of date. Gives the time to look again.
    fn advance(&mut self, app: AppId, basis: &str, cx: &mut Context) -> Option<Millis> {
        let frame = cx.app(app).ok()?.frame()?;
        let (id, silent_from, is_in_play) =
            (frame.id, frame.mounted + SILENT_MS, frame.clicks.has_any());
        match self.runs.get(&id) {
            Some(run) if run.basis != basis && !is_in_play => cx.restart(app),
            Some(run) if run.last_used.is_some() => {}
            // A game is not taken from under the player. It runs again when it next starts.
            Some(run) if run.basis != basis => self.pass_over(app),
            None if cx.now() < silent_from => return Some(silent_from),
            _ => self.judge(app, id, cx),
        }
        None
    }

    fn pass_over(&mut self, app: AppId) {
        self.outdated
            .iter_mut()
            .for_each(|it| it.retain(|it| it.0 != app));
    }

    /// Takes the frame's start as finished, and starts the app again if it shows something else
    /// than what is stored.
    fn judge(&mut self, id: AppId, frame: FrameId, cx: &mut Context) {
        let mut run = self.runs.get_mut(&frame);
        run.iter_mut().for_each(|it| it.last_used = None);
        let Ok((app, chat)) = cx.app_in_chat(id) else {
            return;
        };
        let (mut place, permit) = (
            Place::of(app, chat, cx),
            cx.permit(app, Permission::StateWrite),
        );
        let current = basis(app, &place.before);
        if run.as_ref().is_some_and(|it| it.basis != current) {
            return;
        }
        // What an earlier source or an earlier state led to, and this run has not made again.
        for (key, change) in &mut place.step.keys {
            if permit.is_some()
                && change.basis != basis(app, place.before.get(key).unwrap_or(&Value::Null))
            {
                (change.basis, change.start) = Default::default();
            }
        }
        let mut must_restart = false;
        for (key, run) in run
            .iter()
            .flat_map(|it| &it.keys)
            .filter(|it| it.1.was_read)
        {
            let (result, shown) = (
                place.result(key),
                run.written.as_ref().unwrap_or(&run.input),
            );
            let (before, change) = (place.value_before(key), place.change(key));
            let tried = self
                .tries
                .get(&(id, key.clone()))
                .filter(|it| it.result == result);
            let count = tried.map_or(0, |it| it.count);
            if *shown == result {
                let needed_result = count > 0 && run.input == result && change.click.is_empty();
                place
                    .step
                    .keys
                    .entry(key.clone())
                    .and_modify(|it| it.from_result |= needed_result);
                if needed_result {
                    self.tries.remove(&(id, key.clone()));
                }
            } else if count + usize::from(!run.counts) < change.inputs(&before).len() {
                // A start that has just counted was given none of them.
                let count = count + usize::from(!run.counts);
                must_restart = true;
                self.tries
                    .insert((id, key.clone()), Tries { result, count });
            }
        }
        place.step.ran = current;
        let (change, is_in_play) = (
            place.to_store(chat),
            app.frame().is_some_and(|it| it.clicks.has_any()),
        );
        if let Some((permit, change)) = permit.zip(change) {
            self.must_plan |= cx.write(&permit, None, vec![change]).is_ok();
        }
        self.pass_over(id);
        if must_restart && !is_in_play {
            cx.restart(id);
        }
    }
}
