//! A diff by lines.

use imara_diff::{Algorithm, Diff, InternedInput};

use crate::protocol::{Hunk, LineChange};

/// Unchanged lines around each change.
const CONTEXT: usize = 2;

pub(super) fn hunks(old: &str, new: &str) -> Vec<Hunk> {
    let mut input = InternedInput::default();
    input.update_before(old.lines());
    input.update_after(new.lines());
    let (old, new): (Vec<_>, Vec<_>) = (old.lines().collect(), new.lines().collect());
    let mut hunks = Vec::new();
    let mut push = |change, from: usize, to: usize| {
        let lines = if change == LineChange::Added {
            &new
        } else {
            &old
        };
        if from < to {
            hunks.push(Hunk {
                change,
                line: from + 1,
                lines: lines[from..to].iter().map(|it| it.to_string()).collect(),
            });
        }
    };
    let diff = Diff::compute(Algorithm::Myers, &input);
    let (mut changes, mut shown) = (diff.hunks().peekable(), 0);
    while let Some(imara_diff::Hunk { before, after }) = changes.next() {
        let (start, end) = (before.start as usize, before.end as usize);
        push(
            LineChange::Same,
            start.saturating_sub(CONTEXT).max(shown),
            start,
        );
        push(LineChange::Removed, start, end);
        push(LineChange::Added, after.start as usize, after.end as usize);
        shown = (end + CONTEXT).min(
            changes
                .peek()
                .map_or(old.len(), |it| it.before.start as usize),
        );
        push(LineChange::Same, end, shown);
    }
    hunks
}
