//! Which apps have a frame, and starting them.

use std::cmp::Reverse;
use std::rc::Rc;

use ember_format::Permission;
use ember_page::{Options, Page, Sources};
use ember_policy::Need;
use ember_text::text;

use super::app::{App, Frame, Life};
use super::block::FoundBlock;
use super::current_block::reading;
use super::freeze_guard::{FreezeGuard, starting_apps};
use super::happening::Happening;
use super::registry::Registry;
use super::state::State;
use crate::limits;
use crate::protocol::{AppId, Effect, LogTopic, Start};

/// Takes away the frames that are far off, but for those touched last.
pub(super) fn unmount_unwanted(state: &mut State) {
    let mut touched: Vec<_> = state
        .apps()
        .filter_map(|app| Some((app.touched?, app.id)))
        .collect();
    touched.sort_unstable_by_key(|&touch| Reverse(touch));
    touched.truncate(if state.options.run_apps {
        limits::KEPT_FRAMES
    } else {
        0
    });
    let unwanted = (state.apps())
        .filter(|app| app.frame().is_some() && !state.is_wanted(app))
        .filter(|app| !touched.iter().any(|&(_, id)| id == app.id));
    for id in unwanted.map(|app| app.id).collect::<Vec<_>>() {
        state.unmount(id);
    }
}

/// Gives frames to the apps that are due: those in view first, then the newest.
///
/// Those of one message that are in view start together, in reading order. A card's scripts start
/// one after another in a line of their own, so that no reader waits for them.
pub(super) fn mount_next(
    state: &mut State,
    registry: &mut Registry,
    guard: &FreezeGuard,
) -> Vec<Effect> {
    let batch_of = |state: &State, app: &App| {
        (app.is_in_message() && state.in_view.contains(&app.slot())).then_some(app.owner.index())
    };
    let mut lines = [Vec::new(), Vec::new()];
    for app in starting_apps(state) {
        lines[usize::from(app.is_script())].push(batch_of(state, app));
    }
    // A script stands at the last message, and would start with the greeting's values before that is known.
    let knows_end = (state.chats.open.as_ref()).is_some_and(|it| it.story.mirror.is_read);
    let waiting = state
        .apps()
        .filter(|app| matches!(app.life, Life::Unread | Life::Waiting(_)))
        .filter(|app| knows_end || !app.is_script());
    let mut due: Vec<_> = (waiting
        .filter(|app| state.is_wanted(app) && !state.is_held_by_review(app)))
    .map(|app| {
        let is_urgent = !app.is_in_message()
            || app.is_pinned
            || state.in_view.contains(&app.slot())
            || state.is_kept_running(app.id);
        let order = (!is_urgent, Reverse(app.owner.index()), app.owner.ordinal());
        (order, app.id, app.is_script(), batch_of(state, app))
    })
    .collect();
    due.sort_unstable();
    let mut mounts = Vec::new();
    for (_, id, is_script, batch) in due {
        let starting = &mut lines[usize::from(is_script)];
        let may_join = starting.len() < limits::STARTING_TOGETHER
            && starting.iter().all(|it| batch.is_some() && *it == batch);
        if may_join && prepare(state, registry, guard, id).is_some() {
            mounts.extend(mount(state, registry, guard, id));
            starting.push(batch);
        }
    }
    mounts
}

/// Takes the app as far as it can go without a frame. Gives something if it can start.
fn prepare(
    state: &mut State,
    registry: &mut Registry,
    guard: &FreezeGuard,
    id: AppId,
) -> Option<()> {
    let found = state.app(id)?.found.clone();
    if let Some(trouble) = guard.objection(found.digest()) {
        state.halt(id, trouble);
        return None;
    }
    if state.app(id)?.page().is_none() {
        let mut is_linked = true;
        registry.each(state, |it, cx| is_linked &= it.link(id, cx));
        is_linked.then_some(())?;
        let page = build(state, guard, id, &found, None)?;
        state.app_mut(id)?.life = Life::Waiting(Some(page));
    }
    state.app(id).filter(|it| !it.is_asking())?;
    // A getter cannot wait for an answer, so its app starts after that.
    let needs = found.code().ok()?.analysis.needs.iter();
    let needs = needs.map(|it| (it.permission, it.synchronous));
    let missed = found.missed.borrow().clone();
    for (permission, _) in needs.chain(missed).filter(|it| it.1) {
        state
            .ask_unless_answered(id, &Need::Permission(permission))
            .then_some(())?;
    }
    let mut is_ready = true;
    registry.each(state, |it, cx| is_ready = is_ready && it.prepare(id, cx));
    is_ready.then_some(())
}

/// Builds the app's page from its block's source or from another. If that fails, so does the app.
fn build(
    state: &mut State,
    guard: &FreezeGuard,
    id: AppId,
    found: &Rc<FoundBlock>,
    filled: Option<(&str, &[(String, String)])>,
) -> Option<Page> {
    let written = state.app(id)?.owner.written();
    let built = found
        .code()
        .map_err(|error| (error.text(), error.line()))
        .and_then(|code| {
            let (manifest, options) = (
                code.artifact.manifest(),
                Options {
                    guard_loops: guard.guards_loops(&code.digest),
                },
            );
            let is_plain = filled.is_none() && written.is_none() && options.guard_loops;
            if let Some(page) = code.page.get().filter(|_| is_plain) {
                return Ok(page.clone());
            }
            let own = code.artifact.page_source();
            let (source, filled_pages) = filled.unwrap_or((&own, &[]));
            let sources = Sources {
                runtime: manifest.runtime,
                source,
                written: written.unwrap_or(&own),
                libraries: &manifest.libraries,
                outside: &code.outside,
                filled_pages,
            };
            let page = reading(found.fingerprint, || {
                ember_page::build_from(sources, options)
            });
            let mut copies = state.apps().filter(|it| Rc::ptr_eq(&it.found, found));
            if let (Ok(page), true) = (&page, is_plain && copies.nth(1).is_some()) {
                code.page.get_or_init(|| page.clone());
            }
            page.map_err(|error| {
                (
                    error.message,
                    error.line.map(|it| it + found.block.source_line()),
                )
            })
        });
    built
        .map_err(|(message, line)| state.fail(id, message, line))
        .ok()
}

fn mount(
    state: &mut State,
    registry: &mut Registry,
    guard: &FreezeGuard,
    id: AppId,
) -> Option<Effect> {
    let (mut frame, found) = (
        Frame::new(state.fresh_number(), state.now),
        state.app(id)?.found.clone(),
    );
    let mut start = Start {
        buttons: found.shows(|it| it.buttons) && state.options.plain_buttons,
        ..Start::default()
    };
    let mut source = None;
    registry.each(state, |it, cx| {
        source = it.start(id, frame.id, &mut start, cx).or(source.take())
    });
    let rebuilt = match source {
        Some(source) => Some(build(
            state,
            guard,
            id,
            &found,
            Some((&source, &start.filled_pages)),
        )?),
        None => None,
    };
    let subject = state.app(id)?.subject();
    let is_lacking = |it: (&Permission, &bool)| *it.1 && !state.grants.allows(subject, *it.0);
    frame.missed_a_call = found.missed.borrow().iter().any(is_lacking)
        || found.shows(|it| {
            it.needs
                .iter()
                .filter(|it| it.synchronous || it.permission.reveals_story())
                .any(|it| !state.grants.allows(subject, it.permission))
        });
    let (number, app) = (frame.id, state.app_mut(id)?);
    if let Life::Waiting(page) = std::mem::replace(&mut app.life, Life::Running(frame)) {
        start.page = rebuilt.or(page).unwrap_or_default();
    }
    let slot = app.slot();
    state.record(id, LogTopic::Frame, text!("started"));
    state.announce(Happening::FrameOpened(id));
    Some(Effect::Mount {
        slot,
        frame: number,
        start: Box::new(start),
        max_message: limits::MESSAGE,
    })
}
