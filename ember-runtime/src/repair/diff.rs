//! A diff by lines, after Myers.

use crate::protocol::{Change, Hunk};

/// Past this many changed lines, everything between the first and the last shows as changed.
/// This keeps the work linear.
const MOST_EDITS: usize = 600;
/// Unchanged lines around each change.
const CONTEXT: usize = 2;

pub(super) fn hunks(old: &str, new: &str) -> Vec<Hunk> {
    let (old, new): (Vec<_>, Vec<_>) = (old.lines().collect(), new.lines().collect());
    let changes = shortest(&old, &new).unwrap_or_else(|| wholesale(&old, &new));
    let mut hunks: Vec<Hunk> = Vec::new();
    let (mut x, mut y, mut joins) = (0, 0, false);
    for (at, &change) in changes.iter().enumerate() {
        x += usize::from(change != Change::Added);
        y += usize::from(change != Change::Removed);
        let around = &changes[at.saturating_sub(CONTEXT)..changes.len().min(at + CONTEXT + 1)];
        if around.iter().all(|&it| it == Change::Same) {
            joins = false;
            continue;
        }
        let (line, text) = match change {
            Change::Added => (y, new[y - 1]),
            _ => (x, old[x - 1]),
        };
        match hunks.last_mut().filter(|it| joins && it.change == change) {
            Some(hunk) => hunk.lines.push(text.into()),
            None => hunks.push(Hunk {
                change,
                line,
                lines: vec![text.into()],
            }),
        }
        joins = true;
    }
    hunks
}

/// `rounds[d][added]` is how many old lines are behind us after `d` edits, of which so many add.
fn shortest(old: &[&str], new: &[&str]) -> Option<Vec<Change>> {
    let mut rounds: Vec<Vec<usize>> = Vec::new();
    let adds = |before: &[usize], added: usize| {
        added == before.len() || added > 0 && before[added - 1] > before[added]
    };
    for edits in 0..=MOST_EDITS {
        let mut round = Vec::new();
        for mut added in 0..=edits {
            let mut x = match rounds.last() {
                None => 0,
                Some(before) if adds(before, added) => before[added - 1],
                Some(before) => before[added] + 1,
            };
            let y = |x| x + 2 * added - edits;
            while x < old.len() && new.get(y(x)) == Some(&old[x]) {
                x += 1;
            }
            round.push(x);
            if x != old.len() || y(x) != new.len() {
                continue;
            }
            let mut changes = Vec::new();
            for before in rounds.iter().rev() {
                let add = adds(before, added);
                added -= usize::from(add);
                let same = x - before[added] - usize::from(!add);
                changes.resize(changes.len() + same, Change::Same);
                changes.push(if add { Change::Added } else { Change::Removed });
                x = before[added];
            }
            changes.resize(changes.len() + x, Change::Same);
            changes.reverse();
            return Some(changes);
        }
        rounds.push(round);
    }
    None
}

fn wholesale(old: &[&str], new: &[&str]) -> Vec<Change> {
    let head = old.iter().zip(new).take_while(|(a, b)| a == b).count();
    let backwards = old[head..].iter().rev().zip(new[head..].iter().rev());
    let tail = backwards.take_while(|(a, b)| a == b).count();
    let mut changes = vec![Change::Same; head];
    changes.resize(old.len() - tail, Change::Removed);
    changes.resize(changes.len() + new.len() - head - tail, Change::Added);
    changes.resize(changes.len() + tail, Change::Same);
    changes
}
