//! Commands in a card with a zod schema, which parses the whole state after each of them.
//!
//! Asking the card's frame once for each command would be slow. So we guess the edits of many
//! commands, and the frame tries them in turn. Its verdicts are then used for as long as the state
//! that it parsed is the one that the rules here give; from the first wrong guess on we ask again.

use std::collections::VecDeque;

use ember_text::{Text, text};
use serde_json::{Value, json};

use crate::Path;
use crate::mvu::command::{Command, Verb};
use crate::mvu::question::{Edit, Question, Verdict};
use crate::mvu::read::{argument, pointer};
use crate::mvu::reason::{Reason, Skipped, excerpt, named};
use crate::mvu::{js, limits};
use crate::path::index;

/// What MVU's zod helper stores as `schema`.
pub const SCHEMA: &str = "没有用别管这个";

/// About the most bytes in an answer, which can hold a whole state for each step.
const ANSWER_BYTES: usize = 4 << 20;

#[derive(Debug, Default)]
pub struct Executor {
    /// For each of the first commands, the step that was asked about, if it had one.
    guesses: Vec<Option<Vec<Edit>>>,
    /// The first command has been refused with one kind of new container, and gets the other.
    is_second_try: bool,
}

impl Executor {
    /// The question about the next commands, unless none is left.
    pub fn ask(
        &mut self,
        state: &Value,
        commands: &mut VecDeque<Command>,
        skipped: &mut Vec<Skipped>,
    ) -> Option<Question> {
        while let Err(reason) = plan(state, commands.front()?, self.is_second_try) {
            skipped.extend(
                commands
                    .pop_front()
                    .map(|it| Skipped::new(&it.source, reason)),
            );
        }
        let mut guessed = state.clone();
        let count = (ANSWER_BYTES / js::size(state)).max(1);
        self.guesses.clear();
        for (at, command) in commands.iter().take(count).enumerate() {
            let edits = match plan(&guessed, command, at == 0 && self.is_second_try) {
                Ok(plan) => Some(plan.edits),
                // The schema may yet fill in a default, or turn a text into a number.
                Err(_) if command.verb == Verb::Add => {
                    addition(&guessed, command).ok().map(|it| vec![it.1])
                }
                Err(_) => None,
            };
            for edit in edits.iter().flatten() {
                apply(edit, &mut guessed);
            }
            self.guesses.push(edits);
        }
        let steps = self.guesses.iter().flatten().cloned().collect();
        let state = state.clone();
        Some(Question::Validate { state, steps })
    }

    /// Settles at least the first command, or its first try. There is a verdict for each step.
    pub fn hear(
        &mut self,
        verdicts: Vec<Verdict>,
        state: &mut Value,
        commands: &mut VecDeque<Command>,
        skipped: &mut Vec<Skipped>,
    ) {
        let mut verdicts = verdicts.into_iter();
        let mut in_frame = InFrame::Ours;
        for (at, guess) in std::mem::take(&mut self.guesses).into_iter().enumerate() {
            let Some(command) = commands.front() else {
                return;
            };
            let verdict = guess.as_ref().and_then(|_| verdicts.next());
            let planned = plan(state, command, self.is_second_try);
            // The usual case, which costs no more than its edits.
            if let (Ok(plan), Some(Verdict::Unchanged), InFrame::Ours) =
                (&planned, &verdict, &in_frame)
                && guess.as_ref() == Some(&plan.edits)
                && plan.edits.iter().all(is_shallow_member)
            {
                for edit in &plan.edits {
                    apply(edit, state);
                }
                self.is_second_try = false;
                commands.pop_front();
                continue;
            }
            let mut theirs = match in_frame {
                InFrame::Ours => Some(state.clone()),
                InFrame::Other(known) => known,
            };
            let parsed = guess.and_then(|edits| edited(theirs.as_ref()?, &edits));
            let verdict = verdict.map(|it| output(it, parsed.as_ref().unwrap_or(&Value::Null)));
            if let Ok(plan) = &planned
                && at > 0
                && (parsed.is_none() || parsed != edited(state, &plan.edits))
            {
                return;
            }
            if let Some(Ok(output)) = &verdict {
                theirs = parsed.map(|mut it| {
                    overlay(&mut it, output.clone());
                    it
                });
            }
            let result = match (planned, verdict) {
                (Ok(plan), Some(Ok(output))) => {
                    plan.accept(output, state);
                    Ok(())
                }
                (Ok(plan), _) if plan.has_second_try => {
                    self.is_second_try = true;
                    return;
                }
                (Ok(_), Some(Err(message))) => Err(Reason::Refused { message }),
                (planned, _) => planned.map(drop),
            };
            skipped.extend(result.err().map(|it| Skipped::new(&command.source, it)));
            self.is_second_try = false;
            commands.pop_front();
            in_frame = match theirs.as_ref() == Some(state) {
                true => InFrame::Ours,
                false => InFrame::Other(theirs),
            };
        }
    }
}

/// The state that the frame has made the next step's edits to.
enum InFrame {
    Ours,
    /// `None` where we cannot say.
    Other(Option<Value>),
}

/// Whether the edit neither replaces the whole state, nor can make it too deep.
fn is_shallow_member(edit: &Edit) -> bool {
    let (Edit::Set { path, .. }
    | Edit::Add { path, .. }
    | Edit::Unset { path }
    | Edit::Splice { path, .. }) = edit;
    (1..limits::DEPTH).contains(&path.len())
}

/// For a table that was made with a schema which is not there now.
pub fn run_unchecked(state: &mut Value, command: &Command) -> Result<(), Reason> {
    let plan = plan(state, command, false)?;
    plan.accept(edited(state, &plan.edits).unwrap_or_default(), state);
    Ok(())
}

/// The schema's output for the state that it has `parsed`, or its complaint.
pub fn output(verdict: Verdict, parsed: &Value) -> Result<Value, Text> {
    match verdict {
        Verdict::Unchanged => output(Verdict::Output(parsed.clone()), parsed),
        Verdict::Output(output)
            if output.is_object() && js::depth(&output) <= 2 * limits::DEPTH =>
        {
            Ok(output)
        }
        Verdict::Output(_) => Err(text!("its output is not a set of variables")),
        Verdict::Error(message) => Err(Text::verbatim(excerpt(&message))),
    }
}

/// `{...state, ...output}`.
pub fn overlay(state: &mut Value, mut output: Value) {
    js::object(state).append(js::object(&mut output));
}

struct Plan {
    edits: Vec<Edit>,
    has_second_try: bool,
}

impl Plan {
    fn accept(&self, output: Value, state: &mut Value) {
        for edit in &self.edits {
            if let Edit::Unset { path } = edit
                && let [key] = &path[..]
                && output.get(key).is_none()
            {
                js::object(state).shift_remove(key);
            }
        }
        overlay(state, output);
    }
}

/// The edits of `command`. They can all be applied to `state`.
fn plan(state: &Value, command: &Command, is_second_try: bool) -> Result<Plan, Reason> {
    let path = writable(state, command, 0)?;
    let mut has_second_try = false;
    let edits = match command.verb {
        Verb::Set => vec![assignment(
            state,
            &path,
            argument::value(command.last_arg())?,
        )?],
        Verb::Add => {
            let (amount, edit) = addition(state, command)?;
            let old = path
                .get(state)
                .ok_or_else(|| Reason::NotFound { path: named(&path) })?;
            let sum = old.as_f64().and_then(|it| js::number(it + amount));
            sum.ok_or_else(|| Reason::CannotAdd { path: named(&path) })?;
            vec![edit]
        }
        Verb::Insert => {
            let key = (command.args.len() > 2)
                .then(|| argument::value(&command.key(state)))
                .transpose()?;
            let value = argument::value(command.last_arg())?;
            if let Some(container) = path.get(state).filter(|it| !it.is_null()) {
                insertion(container, &path, key, value)?
            } else {
                let needs_list = key.as_ref().map_or(!value.is_object(), |it| it == "-");
                has_second_try =
                    !is_second_try && !needs_list && key.as_ref().is_none_or(Value::is_number);
                let empty = if needs_list || is_second_try {
                    json!([])
                } else {
                    json!({})
                };
                let inserted = insertion(&empty, &path, key, value)?;
                [assignment(state, &path, empty)?]
                    .into_iter()
                    .chain(inserted)
                    .collect()
            }
        }
        Verb::Delete => {
            let parts = (0..command.args.len()).map(|at| writable(state, command, at));
            let parts = parts.collect::<Result<Vec<_>, _>>()?;
            vec![removal(
                state,
                &Path::from_keys(parts.iter().flat_map(Path::keys)),
            )?]
        }
        Verb::Move => movement(state, &path, &writable(state, command, 1)?)?,
    };
    Ok(Plan {
        edits,
        has_second_try,
    })
}

/// A path without the prefixes that models add. A key that starts with `_` is not theirs to write.
fn writable(state: &Value, command: &Command, at: usize) -> Result<Path, Reason> {
    let path = command.path(at, state)?;
    // An operation that inserts at the top has only the prefix as its container.
    let inserts = command.verb == Verb::Insert && !command.pointers.is_empty();
    let has_prefix = matches!(path.keys(), [first, rest @ ..]
        if pointer::PREFIXES.contains(&first.as_str()) && (inserts || !rest.is_empty()));
    let path = Path::from_keys(&path.keys()[usize::from(has_prefix)..]);
    if path.keys().iter().any(|it| it.starts_with('_')) {
        return Err(Reason::ReadOnly { path: named(&path) });
    }
    Ok(path)
}

fn assignment(state: &Value, path: &Path, value: Value) -> Result<Edit, Reason> {
    if path.keys().is_empty() && !value.is_object() {
        return Err(Reason::NeedsObject { path: named(path) });
    }
    // A gap in a list would be saved as nulls, and a distant index would take all memory.
    let mut place = state;
    for (at, key) in path.keys().iter().enumerate() {
        let length = place.as_array().map_or(0, Vec::len);
        let fits = index(key).map_or(!place.is_array(), |it| place.is_object() || it <= length);
        if !fits {
            let path = named(&Path::from_keys(&path.keys()[..at]));
            return Err(Reason::NoSuchItem {
                path,
                item: excerpt(key),
            });
        }
        place = crate::path::child(place, key).unwrap_or(&Value::Null);
    }
    let path = path.keys().to_vec();
    Ok(Edit::Set { path, value })
}

fn addition(state: &Value, command: &Command) -> Result<(f64, Edit), Reason> {
    let path = writable(state, command, 0)?.keys().to_vec();
    let value = argument::value(command.last_arg())?;
    let amount = js::to_number(&value).ok_or_else(|| Reason::not_a_number(&value))?;
    Ok((amount, Edit::Add { path, amount }))
}

fn insertion(
    container: &Value,
    path: &Path,
    key: Option<Value>,
    value: Value,
) -> Result<Vec<Edit>, Reason> {
    let members = match (container, key, value) {
        (Value::Array(_), key, value) => {
            // As in JavaScript, a key that is no number means the start.
            let start = key
                .filter(|it| it != "-")
                .map_or(i32::MAX, |it| js::to_number(&it).unwrap_or(0.0) as i32);
            let path = path.keys().to_vec();
            return Ok(vec![Edit::Splice {
                path,
                start,
                remove: 0,
                items: vec![value],
            }]);
        }
        (Value::Object(_), Some(key), value) => [(js::to_text(&key), value)].into_iter().collect(),
        (Value::Object(_), None, Value::Object(members)) => members,
        (Value::Object(_), None, _) => return Err(Reason::NeedsObject { path: named(path) }),
        _ => return Err(Reason::NotAContainer { path: named(path) }),
    };
    let edits = members.into_iter().map(|(key, value)| {
        let is_read_only = key.starts_with('_') && container.get(&key).is_some();
        let path: Vec<_> = path.keys().iter().cloned().chain([key]).collect();
        if is_read_only {
            return Err(Reason::ReadOnly {
                path: named(&Path::from_keys(path)),
            });
        }
        Ok(Edit::Set { path, value })
    });
    edits.collect()
}

fn removal(state: &Value, path: &Path) -> Result<Edit, Reason> {
    path.get(state)
        .ok_or_else(|| Reason::NotFound { path: named(path) })?;
    let (key, parents) = path
        .keys()
        .split_last()
        .ok_or_else(|| Reason::Required { key: named(path) })?;
    Ok(match (Path::from_keys(parents).get(state), key.parse()) {
        (Some(Value::Array(_)), Ok(start)) => Edit::Splice {
            path: parents.to_vec(),
            start,
            remove: 1,
            items: Vec::new(),
        },
        _ => Edit::Unset {
            path: path.keys().to_vec(),
        },
    })
}

fn movement(state: &Value, from: &Path, to: &Path) -> Result<Vec<Edit>, Reason> {
    let mut edits = vec![removal(state, from)?];
    let value = from.get(state).cloned().unwrap_or_default();
    if to.keys().len() + js::depth(&value) > 2 * limits::DEPTH {
        return Err(Reason::TooDeep);
    }
    let state = edited(state, &edits).unwrap_or_default();
    let (key, parents) = to
        .keys()
        .split_last()
        .ok_or_else(|| Reason::NeedsObject { path: named(to) })?;
    let parent = Path::from_keys(parents);
    match parent.get(&state).filter(|it| it.is_array()) {
        Some(list) => edits.extend(insertion(list, &parent, Some(key.as_str().into()), value)?),
        None => edits.push(assignment(&state, to, value)?),
    }
    Ok(edits)
}

fn edited(state: &Value, edits: &[Edit]) -> Option<Value> {
    let mut copy = state.clone();
    edits.iter().try_for_each(|it| apply(it, &mut copy))?;
    Some(copy)
}

/// `None` where we cannot say what the frame makes of it.
fn apply(edit: &Edit, state: &mut Value) -> Option<()> {
    match edit {
        Edit::Set { path, value } => Path::from_keys(path).set(state, value.clone()).ok()?,
        Edit::Add { path, amount } => {
            let place = Path::from_keys(path).get_mut(state)?;
            *place = js::number(place.as_f64()? + amount)?;
        }
        Edit::Unset { path } => drop(Path::from_keys(path).unset(state)),
        Edit::Splice {
            path,
            start,
            remove,
            items,
        } => {
            let list = Path::from_keys(path).get_mut(state)?.as_array_mut()?;
            let start = js::splice_start(f64::from(*start), list.len());
            let end = list.len().min(start + *remove as usize);
            list.splice(start..end, items.iter().cloned());
        }
    }
    Some(())
}
