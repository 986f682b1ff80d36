//! Which message the updater has to take up next.

use std::collections::HashMap;

use ember_variables::mvu::{Event, Scripts};

use super::tables::is_needed;
use crate::protocol::SwipeFacts;
use crate::story::lines::Story;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Goal {
    /// The initial values of the first message.
    Greeting,
    /// Those of a chat without messages.
    Opening,
    /// The step of a message whose variables nothing has, with the card's listeners.
    Step,
    /// The step of a message from before the record, only to carry an edit through it. No listener
    /// hears of it, and what they did is in the next table that the chat has.
    OldStep,
    /// The step of a message whose commands have changed.
    Revision,
    /// Only the status bar's tag in its text.
    Placeholder,
}

#[derive(Clone, Copy)]
pub struct Due {
    pub index: usize,
    pub swipe: usize,
    pub goal: Goal,
}

impl Due {
    /// For the selected swipe of the message.
    pub fn at(index: usize, goal: Goal, story: &Story) -> Self {
        let swipe = story.mirror.messages()[index].swipe;
        Self { index, swipe, goal }
    }
}

/// `greeted` has what was registered when each greeting got its values in this page.
pub fn next(
    story: &mut Story,
    greeted: &HashMap<usize, Scripts>,
    scripts: &Scripts,
) -> Option<Due> {
    if story.lacks_opening() {
        return Some(Due {
            index: 0,
            swipe: 0,
            goal: Goal::Opening,
        });
    }
    let (length, has_greeting) = (story.mirror.finished().len(), !story.starts_from_opening());
    if let Some(swipe) = due_greeting(story, greeted, scripts).filter(|_| has_greeting) {
        return Some(Due {
            index: 0,
            swipe,
            goal: Goal::Greeting,
        });
    }
    let last_known = (0..length).rfind(|it| is_known(story, *it)).unwrap_or(0);
    let edited = story
        .record
        .edited()
        .filter_map(|it| story.mirror.position(it));
    let edited = edited.filter(|it| *it <= last_known && *it < length).min();
    // The difference can only be carried through messages that have steps.
    let unlinked =
        edited.and_then(|from| (from.max(1)..=last_known).find(|it| !is_linked(story, *it)));
    let lacking = (0..length).find(|&index| {
        let is_wanted = index > last_known
            || is_needed(index, length)
            || story.mirror.messages()[index].has_arrived;
        is_wanted && !is_known(story, index)
    });
    let Some(mut index) = unlinked.or(lacking.filter(|_| edited.is_none())) else {
        let edited = edited?;
        let old_swipe = (edited + 1..=last_known).find_map(|it| unlinked_swipe(story, it));
        return old_swipe.or(Some(Due::at(edited, Goal::Revision, story)));
    };
    while index > 0 && !is_known(story, index - 1) {
        index -= 1;
    }
    let is_new = story.mirror.messages()[index].has_arrived && !is_known(story, index);
    let goal = match () {
        () if index == 0 && has_greeting => Goal::Greeting,
        () if unlinked.is_some() && !is_new => Goal::OldStep,
        () => Goal::Step,
    };
    Some(Due::at(index, goal, story))
}

/// Another swipe of the message with a table from before the record. The player can go back to it.
fn unlinked_swipe(story: &Story, index: usize) -> Option<Due> {
    let message = &story.mirror.messages()[index];
    let is_unlinked = |(number, swipe): &(usize, &SwipeFacts)| {
        let step = swipe.stamp().and_then(|it| story.step(it));
        *number != message.swipe && swipe.has_table() && step.is_none_or(|it| it.runs.is_empty())
    };
    let (swipe, _) = message.swipes.iter().enumerate().find(is_unlinked)?;
    Some(Due {
        index,
        swipe,
        goal: Goal::OldStep,
    })
}

/// Whether its variables can be had: from the record, or from a table that is its own.
fn is_known(story: &mut Story, index: usize) -> bool {
    let message = &story.mirror.messages()[index];
    message.has_table() && (!message.has_arrived || index == 0) || story.line_at(index).is_some()
}

fn is_linked(story: &mut Story, index: usize) -> bool {
    story.head(index) != index
        || story.line_at(index).is_some()
            && story
                .step_at(index)
                .is_some_and(|it| it.checkpoint.is_none())
}

/// Until the story begins, every greeting has values, and a schema or a listener that registers
/// late still gets its say.
fn due_greeting(
    story: &mut Story,
    greeted: &HashMap<usize, Scripts>,
    scripts: &Scripts,
) -> Option<usize> {
    let [message] = story.mirror.finished() else {
        return None;
    };
    let hears_start = |it: &Scripts| it.events.contains(&Event::Initialized);
    let lacks = |then: &Scripts| {
        scripts.schema && !then.schema || hears_start(scripts) && !hears_start(then)
    };
    let is_due = |number: &usize| {
        let swipe = &message.swipes[*number];
        let step = swipe.stamp().and_then(|it| story.step(it));
        match step.filter(|it| !it.runs.is_empty()) {
            Some(_) => false,
            None => {
                !swipe.has_table() && step.is_none_or(|it| !it.is_made())
                    || greeted.get(number).is_some_and(lacks)
            }
        }
    };
    [message.swipe]
        .into_iter()
        .chain(0..message.swipes.len())
        .find(is_due)
}
