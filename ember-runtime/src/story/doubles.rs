//! Has an event count once if the story's model and the second one have both written a command for it.

use std::collections::HashSet;

use serde_json::Value;

use super::step::Run;
use super::values::Reader;
use super::{fold, harmless_macros};

/// Drops the second model's commands for what the reply's own have changed already.
/// `base` is what the first run starts from.
pub(super) fn drop_doubles(runs: &mut [Run], base: &Value) {
    let has_own = runs.iter().any(|it| !it.own_commands().is_empty());
    let Some(booked) = runs.first().filter(|it| it.booked > 0 && has_own).cloned() else {
        return;
    };
    let touched = |commands: Vec<String>| {
        let run = Run {
            commands,
            ..Run::default()
        };
        let after = fold::unchecked(&run, base.clone());
        let differences = Reader::of(base).differences(base, &after).into_iter();
        HashSet::<_>::from_iter(differences.map(|it| {
            let item = it.item.and(it.new.or(it.old)).map(|it| it.to_string());
            (it.place.path, item)
        }))
    };
    let own = |run: &Run| run.resolved().into_iter().take(run.own_commands().len());
    let taken = touched(runs.iter().flat_map(own).collect());
    let (run, mut dice) = (&mut runs[0], booked.dice.iter());
    (run.commands, run.dice, run.booked) = (Vec::new(), Vec::new(), 0);
    for (at, (command, resolved)) in booked.commands.iter().zip(booked.resolved()).enumerate() {
        let count = harmless_macros::find(command).count();
        let its_dice = Vec::from_iter(dice.by_ref().take(count).cloned());
        let is_booked = at >= booked.own_commands().len();
        if !is_booked || touched(vec![resolved]).is_disjoint(&taken) {
            run.commands.push(command.clone());
            run.dice.extend(its_dice);
            run.booked += usize::from(is_booked);
        }
    }
}
