//! What a new text does to the commands of a step.

use ember_variables::mvu::{commands_in, without_reason};

use super::step::{Edit, Run};

/// The tags that open a whole block of commands.
const BLOCKS: [&str; 4] = [
    "<updatevariable",
    "<jsonpatch",
    "<json_patch",
    "<trackerupdate",
];

/// One run that takes the place of some of a step's.
pub struct Revision {
    pub replaces: std::ops::Range<usize>,
    pub commands: Vec<String>,
    /// It comes on top of all that has happened at the message, the player's changes too.
    pub is_on_top: bool,
}

/// Whether the step has to run again. Prose does not count, nor does removing whole blocks, which
/// people do to save tokens.
pub fn changes_commands(old: &str, new: &str) -> bool {
    let (before, after) = (commands_in(old), commands_in(new));
    let mut rest = before.iter();
    if !after.iter().all(|it| rest.any(|old| same(old, it))) {
        return true;
    }
    let blocks = |text: &str| {
        let text = text.to_ascii_lowercase();
        BLOCKS.map(|it| text.matches(it).count())
    };
    let (had, has) = (blocks(old), blocks(new));
    let removes_blocks = has < had || after.is_empty() && has == [0; BLOCKS.len()];
    after.len() < before.len() && !removes_blocks
}

/// `None` if the runs have these commands already.
pub fn revise(runs: &[Run], edit: &Edit) -> Option<Revision> {
    let recorded: Vec<_> = runs
        .iter()
        .flat_map(|it| it.own_commands().to_vec())
        .collect();
    let (before, after) = (commands_in(&edit.old), commands_in(&edit.new));
    let (start, end) = common_ends(&before, &after);
    let (removed, added) = (
        &before[start..before.len() - end],
        &after[start..after.len() - end],
    );
    if edit.is_continued && removed.is_empty() {
        // A reply that was cut off before its commands gets the listeners' turn once.
        let is_idle = |it: &Run| it.commands.is_empty();
        let kept = if runs.iter().all(is_idle) {
            0
        } else {
            runs.len()
        };
        return (!added.is_empty()).then(|| Revision {
            replaces: kept..runs.len(),
            commands: added.into(),
            is_on_top: true,
        });
    }
    // An app may have changed the text, or a block may have been removed. The record stayed then,
    // so only this edit's own difference is made to it.
    let wanted = match position(&recorded, removed) {
        Some(at) if !all_same(&recorded, &before) && !all_same(&recorded, &after) => {
            [&recorded[..at], added, &recorded[at + removed.len()..]].concat()
        }
        _ => after,
    };
    (!all_same(&recorded, &wanted)).then(|| narrowed(runs, &recorded, wanted))
}

/// Spares the runs at either end whose commands are as they were.
fn narrowed(runs: &[Run], recorded: &[String], wanted: Vec<String>) -> Revision {
    let (start, end) = common_ends(recorded, &wanted);
    let (mut replaces, mut commands) = (0..runs.len(), 0..wanted.len());
    let length = |at: usize| runs[at].own_commands().len();
    while replaces.len() > 1 && commands.start + length(replaces.start) <= start {
        commands.start += length(replaces.start);
        replaces.start += 1;
    }
    while replaces.len() > 1 && wanted.len() - commands.end + length(replaces.end - 1) <= end {
        commands.end -= length(replaces.end - 1);
        replaces.end -= 1;
    }
    Revision {
        replaces,
        commands: wanted[commands].into(),
        is_on_top: false,
    }
}

/// How many commands two lists share at the start, and how many others at the end.
fn common_ends(one: &[String], other: &[String]) -> (usize, usize) {
    let is_same = |it: &(&String, &String)| same(it.0, it.1);
    let start = one.iter().zip(other).take_while(is_same).count();
    let ends = one[start..].iter().rev().zip(other[start..].iter().rev());
    (start, ends.take_while(is_same).count())
}

/// Where `part` last stands in `all`. An empty one stands at the end.
fn position(all: &[String], part: &[String]) -> Option<usize> {
    (0..=all.len().checked_sub(part.len())?).rfind(|at| all_same(&all[*at..at + part.len()], part))
}

fn all_same(one: &[String], other: &[String]) -> bool {
    one.len() == other.len() && one.iter().zip(other).all(|(a, b)| same(a, b))
}

/// But for their remarks.
fn same(one: &str, other: &str) -> bool {
    one == other || without_reason(one) == without_reason(other)
}
