//! Takes what the player does in the tracker's form, and says what its panel is to show.

use std::convert::Infallible;
use std::rc::Rc;

use ember_format::Permission;
use ember_text::{Text, text};
use ember_variables::Path;
use ember_variables::mvu::tracker;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use ts_rs::{TS, TypeVisitor};

use super::requests::StorySource;
use super::setup::TrackerSetup;
use crate::chat::identity::address_of;
use crate::kernel::{Capability, Context, Declarations, Happening};
use crate::protocol::{MessageKey, Translatable};
use crate::store::card_values;
use crate::story::{self, Author, OPENING};
use crate::text::without_macros;

/// Where a set-up is kept in the file of a character or a group.
const KEPT: &[&str] = &["tracker"];

#[derive(Clone, Debug, Deserialize, TS)]
#[serde(
    tag = "kind",
    rename_all = "camelCase",
    rename_all_fields = "camelCase"
)]
#[allow(clippy::enum_variant_names, reason = "all kinds share one namespace")]
enum TrackerReport {
    /// Starts it, or changes its fields. With `is_kept`, new chats of this character start with it.
    SaveTracker {
        setup: TrackerSetup,
        is_kept: bool,
    },
    StopTracker,
    /// What a model has read from the story, by the fields' names.
    FillTracker {
        values: Value,
    },
}

#[derive(Clone, Debug, Serialize, TS)]
#[serde(tag = "kind", rename_all = "camelCase")]
enum TrackerQuery {
    ShowTracker { view: TrackerView },
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, TS)]
#[serde(rename_all = "camelCase")]
struct TrackerView {
    /// The chat's, or else the one that is kept for its character, or else its card's.
    setup: Option<TrackerSetup>,
    /// The chat has it, and it has not been stopped.
    is_on: bool,
    is_kept: bool,
    /// Why it cannot run, or why the card's cannot be read.
    obstacle: Option<Translatable>,
    /// The present `stat_data`, once it has the fields.
    values: Option<Value>,
    /// The values that the model may not change, each as its keys.
    locks: Vec<Vec<String>>,
    /// The ids of the fields that have just begun in the middle of the story.
    unfilled: Vec<String>,
    /// The last message if it is a reply, and the next moves that it offers.
    choices: Option<(MessageKey, Vec<String>)>,
}

#[derive(Default)]
pub struct Tracker {
    shown: TrackerView,
    basis: Option<Basis>,
}

/// All that the view follows from. The updater gives a new `present` whenever it has done anything.
#[derive(PartialEq)]
struct Basis {
    setup: Option<Same<TrackerSetup>>,
    present: Option<Same<Value>>,
    lengths: [usize; 2],
    kept_revision: Option<u32>,
    first_review: Option<u32>,
    switches: [bool; 3],
}

/// Equal only to itself.
struct Same<T>(Rc<T>);

impl<T> PartialEq for Same<T> {
    fn eq(&self, other: &Self) -> bool {
        Rc::ptr_eq(&self.0, &other.0)
    }
}

impl Capability for Tracker {
    type Request = ();
    type Action = Infallible;
    const REPORTS: &[&str] = &["saveTracker", "stopTracker", "fillTracker"];

    fn declare(types: &mut Declarations) {
        types.report::<TrackerReport>();
        types.task::<TrackerQuery>();
        types.visit::<StorySource>();
    }

    fn report(&mut self, report: &Value, cx: &mut Context) {
        let old = cx.story().and_then(|it| it.tracker().cloned());
        match (TrackerReport::deserialize(report), old) {
            (Ok(TrackerReport::SaveTracker { setup, is_kept }), old) => {
                let length = cx.story().map(|it| it.mirror.length());
                let length = length.filter(|_| is_under_way(cx));
                if let Ok(setup) = setup.following(old.as_deref(), length) {
                    keep(is_kept.then_some(&setup), cx);
                    store(setup, cx);
                }
            }
            (Ok(TrackerReport::StopTracker), Some(old)) => drop(store(old.stopped(), cx)),
            (Ok(TrackerReport::FillTracker { values }), Some(old)) => drop(fill(&old, values, cx)),
            _ => {}
        }
    }

    fn observe(&mut self, happening: &Happening, _: &mut Context) {
        self.basis.take_if(|_| *happening == Happening::ChatOpened);
    }

    fn settle(&mut self, cx: &mut Context) {
        let owner = owner(cx);
        let is_loaded = (owner.as_ref()).is_none_or(|it| card_values::load(cx.files_mut(), it));
        let basis = cx.open_chat().map(|chat| {
            let (story, mirror) = (&chat.story, &chat.story.mirror);
            let file = owner.and_then(|it| card_values::file_of(cx.files(), &it));
            Basis {
                setup: story.tracker().cloned().map(Same),
                present: story.present.clone().map(Same),
                lengths: [mirror.length(), mirror.finished().len()],
                kept_revision: file.map(|it| it.revision()),
                first_review: cx.reviews().next().map(|it| it.id),
                switches: [
                    story.is_folded,
                    cx.options().run_apps,
                    is_loaded && mirror.is_read,
                ],
            }
        });
        if basis.is_some() && basis == self.basis {
            return;
        }
        self.basis = basis;
        if is_loaded {
            start_in_new_chat(cx);
        }
        let view = view(cx).unwrap_or_default();
        if view != self.shown {
            self.shown = view.clone();
            cx.query(TrackerQuery::ShowTracker { view });
        }
    }
}

fn view(cx: &Context) -> Option<TrackerView> {
    let story = &cx.open_chat()?.story;
    let own = story.tracker();
    let running = own.filter(|_| story.is_tracked());
    let offered = own.is_none().then(|| offered(cx)).flatten();
    let has_all = |values: &&Value| {
        running.is_some_and(|it| it.fields.iter().all(|it| values.get(&it.name).is_some()))
    };
    let last = story.mirror.messages().last();
    let last = last.filter(|it| it.is_reply() && !it.is_unfinished);
    let choices = last.filter(|_| running.is_some_and(|it| it.choices));
    Some(TrackerView {
        obstacle: obstacle(cx)
            .or(offered.clone().and_then(Result::err))
            .map(Into::into),
        setup: (own.map(|it| it.for_the_form())).or(offered.and_then(Result::ok)),
        is_on: running.is_some(),
        is_kept: kept(cx).is_some(),
        values: story.present.as_deref().filter(has_all).cloned(),
        locks: running.map(|_| story.locks()).unwrap_or_default(),
        unfilled: running
            .map(|it| it.to_fill(story.mirror.length()))
            .unwrap_or_default(),
        choices: choices.map(|it| {
            let offered = tracker::choices_in(&story.last_commands());
            (
                it.key,
                offered.iter().map(|it| without_macros(it)).collect(),
            )
        }),
    })
}

fn obstacle(cx: &Context) -> Option<Text> {
    let chat = cx.open_chat()?;
    match () {
        () if !chat.story.is_tracked() || chat.story.is_folded => None,
        () if !cx.options().run_apps => Some(text!("apps are switched off in Ember's settings")),
        () if chat.story.has_other_updater => {
            Some(text!("MVU in Tavern Helper keeps this chat's variables"))
        }
        () => story::mvu_review(cx)
            .map(|_| text!("the card has not been allowed to keep its variables")),
    }
}

/// Like the greeting's values, it is saved with whatever the player does first.
fn start_in_new_chat(cx: &mut Context) -> Option<()> {
    let story = &cx.open_chat()?.story;
    if story.tracker().is_some() || !story.mirror.is_read || is_under_way(cx) {
        return None;
    }
    let setup = offered(cx)?.ok()?;
    cx.keep(vec![setup.entry()]);
    cx.story()?.track(setup);
    Some(())
}

fn is_under_way(cx: &Context) -> bool {
    (cx.open_chat()).is_some_and(|it| it.story.mirror.last_user_message().is_some())
}

fn store(setup: TrackerSetup, cx: &mut Context) -> Option<()> {
    let permit = cx.permit(&cx.open_chat()?.player, Permission::VariablesWrite)?;
    cx.write(&permit, None, vec![setup.entry()]).ok()?;
    cx.story()?.track(setup);
    cx.save_soon();
    Some(())
}

fn fill(setup: &TrackerSetup, mut values: Value, cx: &mut Context) -> Option<()> {
    let permit = cx.permit(&cx.open_chat()?.player, Permission::VariablesWrite)?;
    let story = cx.story()?;
    let stamp = match story.mirror.finished().len().checked_sub(1) {
        Some(last) => story.stamp_of_table(last)?,
        None => OPENING.into(),
    };
    let present = story.present.clone()?;
    for lock in story.locks().into_iter().map(Path::from_keys) {
        if let Some(value) = lock.get(&present).filter(|_| {
            lock.keys()
                .first()
                .is_some_and(|it| values.get(it).is_some())
        }) {
            _ = lock.set(&mut values, value.clone());
        }
    }
    let filled = setup.filled_with(&values).ok()?;
    // From nothing, so that it gives these values whatever was there.
    let tables = [json!({ "stat_data": {} }), json!({ "stat_data": values })];
    story::change(cx, &permit, None, &stamp, Author::Player, tables.each_ref()).ok()?;
    store(filled, cx)
}

/// The name under which Ember's own files keep things for the open chat's character or group.
fn owner(cx: &Context) -> Option<String> {
    let address = address_of(&cx.open_chat()?.key)?;
    address
        .character
        .or(address.group.map(|it| format!("group/{it}")))
}

fn kept(cx: &Context) -> Option<TrackerSetup> {
    let stored = card_values::overlay(cx.files(), &owner(cx)?, KEPT);
    TrackerSetup::deserialize(stored).ok()?.checked().ok()
}

fn keep(setup: Option<&TrackerSetup>, cx: &mut Context) -> Option<()> {
    let (owner, setup) = (owner(cx)?, setup.map(TrackerSetup::for_new_chats));
    if !card_values::load(cx.files_mut(), &owner) || setup.is_none() && kept(cx).is_none() {
        return None;
    }
    let stored = setup.map_or(json!({}), |it| json!(it));
    for (name, change) in card_values::replace(cx.files(), &owner, KEPT, &stored).ok()? {
        cx.change_file(&name, &change);
    }
    Some(())
}

/// For a chat that has none of its own.
fn offered(cx: &Context) -> Option<Result<TrackerSetup, Text>> {
    let of_card = || cx.reviews().find_map(|it| it.declared.tracker.as_ref());
    kept(cx)
        .map(Ok)
        .or_else(|| of_card().map(TrackerSetup::of_card))
}
