//! The difference of two JSON values. Chats keep these for good, so the forms never change meaning.

use std::collections::{BTreeMap, BTreeSet};

use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

/// A shorter text is a name or a label, which is replaced even if it only grew.
const LONG_TEXT: usize = 64;
/// Deeper values are replaced whole, so that a patch nests little more than its value.
const MAX_DEPTH: usize = 16;
/// A list that loses more items than this, and more than it keeps, is replaced whole.
const MANY_REMOVALS: usize = 8;

/// What changed between two JSON values.
///
/// ```
/// use ember_variables::Patch;
/// use serde_json::json;
///
/// let patch = Patch::between(&json!({ "hp": 9, "gold": 1 }), &json!({ "hp": 7, "gold": 1 }));
/// assert_eq!(json!(patch), json!({ "hp": 7 }));
///
/// let mut other = json!({ "hp": 9, "gold": 50 });
/// patch.apply(&mut other);
/// assert_eq!(other, json!({ "hp": 7, "gold": 50 }));
/// ```
///
/// # Stored form
///
/// | JSON | Meaning |
/// | --- | --- |
/// | `{"key": patch, …}` | Patch these members; new ones go last. `{}` changes nothing. |
/// | null, a boolean, a number or a string | Become this. |
/// | `["=", value]` | Become this list or object. |
/// | `["-"]` | Remove this member. |
/// | `["by", from, to]` | Change this number by `to - from`. Anything else becomes `to`. |
/// | `["+", text]` | Add to the end of this string. |
/// | `["order", {"key": patch, …}, [key, position], …]` | Patch members, then move these keys. |
/// | `["items", length, edit, …]` | Edit a list that had `length` items. |
///
/// Steps count positions in the old list:
///
/// | Edit | Meaning |
/// | --- | --- |
/// | `["+", position, item, …]` | Insert before this position. At `length`, add to the end. |
/// | `["-", position, mark]` | Remove the nearest item that has this mark, if any. |
/// | `["~", position, mark, patch]` | Patch this item; if the length differs, the nearest with this mark. |
///
/// A mark is a checksum of the old item, by which it is found after it has moved: 32-bit FNV-1a of
/// a string's UTF-8, of a number's little-endian `f32`, of `true`, `false` or `null`, or of the
/// little-endian marks of a list's items. An object's is the wrapping sum of the marks of its
/// `[key, value]` pairs. Any other form changes nothing.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(transparent)]
pub struct Patch(Value);

impl Patch {
    /// The patch that turns `old` into exactly `new`, with its order of keys.
    pub fn between(old: &Value, new: &Value) -> Self {
        difference(old, new, Level::default()).map_or_else(Self::default, Self)
    }

    /// The same, but in another value each number changes by as much as it did here.
    ///
    /// ```
    /// use ember_variables::Patch;
    /// use serde_json::json;
    ///
    /// let purchase = Patch::relative(&json!({ "gold": 110 }), &json!({ "gold": 106 }));
    /// let mut richer = json!({ "gold": 150 });
    /// purchase.apply(&mut richer);
    /// assert_eq!(richer, json!({ "gold": 146 }));
    /// ```
    pub fn relative(old: &Value, new: &Value) -> Self {
        let top = Level {
            depth: 0,
            is_relative: true,
        };
        difference(old, new, top).map_or_else(Self::default, Self)
    }

    /// Makes the change. In a value other than the old one, all that the patch does not name stays.
    pub fn apply(&self, value: &mut Value) {
        apply(&self.0, value);
    }

    /// Whether the two values were the same.
    pub fn is_empty(&self) -> bool {
        self.0.as_object().is_some_and(Map::is_empty)
    }
}

impl Default for Patch {
    fn default() -> Self {
        Self(Map::new().into())
    }
}

/// Where a comparison stands.
#[derive(Clone, Copy, Default)]
struct Level {
    depth: usize,
    is_relative: bool,
}

fn form(name: &str, parts: impl IntoIterator<Item = Value>) -> Value {
    Value::Array([name.into()].into_iter().chain(parts).collect())
}

fn replacement(new: &Value) -> Value {
    match new {
        Value::Array(_) | Value::Object(_) => form("=", [new.clone()]),
        _ => new.clone(),
    }
}

/// Equal, and with keys in the same order.
fn identical(a: &Value, b: &Value) -> bool {
    match (a, b) {
        (Value::Array(a), Value::Array(b)) => {
            a.len() == b.len() && a.iter().zip(b).all(|(a, b)| identical(a, b))
        }
        (Value::Object(a), Value::Object(b)) => {
            a.len() == b.len() && (a.iter().zip(b)).all(|(a, b)| a.0 == b.0 && identical(a.1, b.1))
        }
        _ => a == b,
    }
}

/// Survives a trip through JavaScript, which reorders numeric keys and turns `1.0` into `1`.
fn mark(value: &Value) -> u32 {
    const START: u32 = 0x811c_9dc5;
    fn hash(start: u32, bytes: &[u8]) -> u32 {
        (bytes.iter()).fold(start, |sum, &it| {
            (sum ^ u32::from(it)).wrapping_mul(0x0100_0193)
        })
    }
    let chain = |sum, mark: u32| hash(sum, &mark.to_le_bytes());
    match value {
        Value::String(text) => hash(START, text.as_bytes()),
        // Adding zero turns -0 into 0.
        Value::Number(it) => chain(START, (it.as_f64().unwrap_or(0.0) as f32 + 0.0).to_bits()),
        Value::Array(items) => items.iter().map(mark).fold(START, chain),
        Value::Object(members) => (members.iter())
            .map(|(key, it)| chain(chain(START, hash(START, key.as_bytes())), mark(it)))
            .fold(0, u32::wrapping_add),
        _ => hash(START, value.to_string().as_bytes()),
    }
}

fn difference(old: &Value, new: &Value, level: Level) -> Option<Value> {
    if identical(old, new) {
        return None;
    }
    let inner = Level {
        depth: level.depth + 1,
        ..level
    };
    let edit = match (old, new) {
        (Value::Number(_), Value::Number(_)) if level.is_relative => {
            Some(form("by", [old.clone(), new.clone()]))
        }
        _ if level.depth == MAX_DEPTH => None,
        (Value::Object(old), Value::Object(new)) => Some(object_difference(old, new, inner)),
        (Value::Array(old), Value::Array(new)) => list_difference(old, new, inner),
        (Value::String(old), Value::String(new)) if old.len() >= LONG_TEXT => {
            new.strip_prefix(old).map(|it| form("+", [it.into()]))
        }
        _ => None,
    };
    Some(edit.unwrap_or_else(|| replacement(new)))
}

fn object_difference(old: &Map<String, Value>, new: &Map<String, Value>, level: Level) -> Value {
    let positions: BTreeMap<_, _> = new.keys().zip(0..).collect();
    let mut members = Map::new();
    // Where each member belongs, in the order that patching alone would leave them.
    let mut order = Vec::new();
    for (key, before) in old {
        order.extend(positions.get(key));
        let patch = match new.get(key) {
            Some(after) => difference(before, after, level),
            None => Some(form("-", [])),
        };
        members.extend(patch.map(|it| (key.clone(), it)));
    }
    for (key, added) in new.iter().filter(|it| !old.contains_key(it.0)) {
        order.push(positions[key]);
        members.insert(key.clone(), replacement(added));
    }
    if order.is_sorted() {
        return members.into();
    }
    let stays = longest_rising_run(&order);
    let moves = new.keys().enumerate().filter(|(at, _)| !stays[*at]);
    let moves = moves.map(|(at, key)| form(key, [at.into()]));
    form("order", [members.into()].into_iter().chain(moves))
}

/// For each number of a permutation, whether it is in the longest rising subsequence.
fn longest_rising_run(order: &[usize]) -> Vec<bool> {
    let mut ends: Vec<usize> = Vec::new();
    let mut previous = vec![None; order.len()];
    for &number in order {
        let length = ends.partition_point(|&end| end < number);
        previous[number] = ends[..length].last().copied();
        match ends.get_mut(length) {
            Some(end) => *end = number,
            None => ends.push(number),
        }
    }
    let mut is_in = vec![false; order.len()];
    for number in std::iter::successors(ends.last().copied(), |&it| previous[it]) {
        is_in[number] = true;
    }
    is_in
}

/// A position in the old list, and one in the new where the edit needs it.
enum Edit {
    Insert(usize, usize),
    Remove(usize),
    Change(usize, usize),
}

fn list_difference(old: &[Value], new: &[Value], level: Level) -> Option<Value> {
    let mut edits = align(old, new);
    if old.len() == new.len() {
        let changed = (0..old.len()).filter(|&at| !identical(&old[at], &new[at]));
        // Numbers belong to their positions, as in a grid. Other items are things that can move.
        let are_numbers = changed.clone().all(|at| old[at].is_number());
        if changed.clone().count() < edits.len() + usize::from(are_numbers) {
            edits = changed.map(|at| Edit::Change(at, at)).collect();
        }
    }
    let removals = edits.iter().filter(|it| matches!(it, Edit::Remove(_)));
    if removals.count() > MANY_REMOVALS.max(old.len() / 2) {
        return None;
    }
    let mut parts = vec![Value::from(old.len())];
    let mut inserting_at = None;
    for edit in edits {
        let target = |at: usize| [at.into(), mark(&old[at]).into()];
        match (edit, parts.last_mut()) {
            (Edit::Insert(at, from), Some(Value::Array(edit))) if inserting_at == Some(at) => {
                edit.push(new[from].clone());
            }
            (Edit::Insert(at, from), _) => {
                inserting_at = Some(at);
                parts.push(form("+", [at.into(), new[from].clone()]));
            }
            (Edit::Remove(at), _) => parts.push(form("-", target(at))),
            (Edit::Change(at, from), _) => {
                let patch = difference(&old[at], &new[from], level);
                parts.push(form("~", target(at).into_iter().chain(patch)));
            }
        }
    }
    Some(form("items", parts))
}

/// Walks both lists, and at each mismatch takes the shorter way to the next match.
fn align(old: &[Value], new: &[Value]) -> Vec<Edit> {
    let same = |(a, b): &(&Value, &Value)| identical(a, b);
    let start = old.iter().zip(new).take_while(same).count();
    let tails = old[start..].iter().rev().zip(new[start..].iter().rev());
    let tail = tails.take_while(same).count();
    let (old, new) = (&old[..old.len() - tail], &new[..new.len() - tail]);
    let (in_old, in_new) = (Marks::of(old, start), Marks::of(new, start));
    let (mut edits, mut at, mut from) = (Vec::new(), start, start);
    while at < old.len() || from < new.len() {
        let (removes, inserts) = match (old.get(at), new.get(from)) {
            (Some(a), Some(b)) if identical(a, b) => {
                (at, from) = (at + 1, from + 1);
                continue;
            }
            (Some(a), Some(b)) => {
                let removals = in_old.next(mark(b), at).map_or(usize::MAX, |it| it - at);
                let inserts = (in_new.next(mark(a), from)).map_or(usize::MAX, |it| it - from);
                let is_change = removals == inserts && matches!(removals, 0 | usize::MAX);
                (removals <= inserts, is_change || inserts < removals)
            }
            (a, b) => (a.is_some(), b.is_some()),
        };
        if removes && inserts {
            edits.push(Edit::Change(at, from));
            (at, from) = (at + 1, from + 1);
        } else if removes {
            let next = new.get(from).and_then(|it| in_old.next(mark(it), at + 1));
            let end = next.unwrap_or(at + 1);
            edits.extend((at..end).map(Edit::Remove));
            at = end;
        } else {
            let next = old.get(at).and_then(|it| in_new.next(mark(it), from + 1));
            let end = next.unwrap_or(from + 1);
            edits.extend((from..end).map(|it| Edit::Insert(at, it)));
            from = end;
        }
    }
    edits
}

/// The positions of a list's items, by mark.
struct Marks(BTreeSet<(u32, usize)>);

impl Marks {
    fn of(items: &[Value], start: usize) -> Self {
        let mut marks = BTreeSet::new();
        marks.extend(items[start..].iter().map(mark).zip(start..));
        Self(marks)
    }

    fn next(&self, mark: u32, from: usize) -> Option<usize> {
        let found = self.0.range((mark, from)..=(mark, usize::MAX)).next();
        found.map(|it| it.1)
    }

    fn take_nearest(&mut self, mark: u32, to: usize) -> Option<usize> {
        let before = self.0.range((mark, 0)..(mark, to)).next_back();
        let both = self.next(mark, to).into_iter().chain(before.map(|it| it.1));
        let nearest = both.min_by_key(|it| it.abs_diff(to))?;
        self.0.remove(&(mark, nearest));
        Some(nearest)
    }
}

fn parts(form: &Value) -> Option<(&str, &[Value])> {
    let (name, parts) = form.as_array()?.split_first()?;
    Some((name.as_str()?, parts))
}

fn position(value: &Value) -> Option<usize> {
    value.as_u64()?.try_into().ok()
}

/// Whether `value` was written. A patch that only removes creates nothing.
fn apply(patch: &Value, value: &mut Value) -> bool {
    match (patch, parts(patch)) {
        (Value::Object(members), _) => return apply_members(members, value),
        (_, Some(("=", [new]))) => *value = new.clone(),
        (_, Some(("by", [from, to]))) => *value = shifted(value, from, to).unwrap_or(to.clone()),
        (_, Some(("+", [Value::String(end)]))) => match value {
            Value::String(text) => text.push_str(end),
            _ => *value = end.as_str().into(),
        },
        (_, Some(("order", [Value::Object(members), moves @ ..]))) => {
            let written = apply_members(members, value);
            if let Value::Object(object) = value {
                reorder(moves, object);
            }
            return written;
        }
        (_, Some(("items", [length, edits @ ..]))) => {
            let old = value.as_array_mut().map(std::mem::take);
            let was_list = old.is_some();
            let items = apply_edits(position(length), edits, old.unwrap_or_default());
            if items.is_empty() && !was_list {
                return false;
            }
            *value = items.into();
        }
        (Value::Array(_), _) => return false,
        _ => *value = patch.clone(),
    }
    true
}

/// `value + to - from`, unless that is simply `to`. Fractions keep 12 digits, as MVU's sums do.
fn shifted(value: &Value, from: &Value, to: &Value) -> Option<Value> {
    let whole = || {
        value
            .as_i64()?
            .checked_add(to.as_i64()?.checked_sub(from.as_i64()?)?)
    };
    if let Some(whole) = whole() {
        return Some(whole.into());
    }
    let shift = Some(value.as_f64()? - from.as_f64()?).filter(|it| *it != 0.0)?;
    let sum: f64 = format!("{:.11e}", to.as_f64()? + shift).parse().ok()?;
    // Written out, a whole number has no fraction, and is read back as one.
    sum.to_string().parse().ok()
}

fn apply_members(patches: &Map<String, Value>, value: &mut Value) -> bool {
    let mut created = Map::new();
    let object = value.as_object_mut().unwrap_or(&mut created);
    let is_removal = |patch| matches!(parts(patch), Some(("-", [])));
    if patches.values().any(is_removal) {
        object.retain(|key, _| !patches.get(key).is_some_and(is_removal));
    }
    for (key, patch) in patches {
        let mut added = Value::Null;
        if let Some(member) = object.get_mut(key) {
            apply(patch, member);
        } else if apply(patch, &mut added) {
            object.insert(key.clone(), added);
        }
    }
    if !created.is_empty() {
        *value = created.into();
    }
    value.is_object()
}

fn reorder(moves: &[Value], object: &mut Map<String, Value>) {
    let mut moved = Vec::new();
    for (key, to) in moves.iter().filter_map(parts) {
        if let (Some(to), Some(member)) = (to.first().and_then(position), object.get_mut(key)) {
            moved.push((to, key, member.take()));
        }
    }
    let keys: BTreeSet<_> = moved.iter().map(|it| it.1).collect();
    let others = std::mem::take(object).into_iter();
    let mut others = others.filter(|it| !keys.contains(it.0.as_str()));
    for (to, key, member) in moved {
        object.extend(others.by_ref().take(to.saturating_sub(object.len())));
        object.entry(key).or_insert(member);
    }
    object.extend(others);
}

fn apply_edits(length: Option<usize>, edits: &[Value], mut items: Vec<Value>) -> Vec<Value> {
    let end = items.len();
    let edits = edits.iter().filter_map(|edit| {
        let (name, parts) = parts(edit)?;
        Some((name, position(parts.first()?)?, &parts[1..]))
    });
    let needs_marks =
        |(name, ..): (&str, usize, &[Value])| name == "-" || (name == "~" && length != Some(end));
    let searched = edits.clone().any(needs_marks);
    let mut marks = Marks::of(&items, if searched { 0 } else { end });
    let mut find = |mark: &Value, at| marks.take_nearest(mark.as_u64()?.try_into().ok()?, at);
    let (mut inserts, mut removed) = (BTreeMap::<_, Vec<_>>::new(), BTreeSet::new());
    for (name, at, parts) in edits {
        match (name, parts) {
            ("+", new) => {
                let at = if Some(at) == length { end } else { at.min(end) };
                inserts.entry(at).or_default().extend_from_slice(new);
            }
            ("-", [mark]) => removed.extend(find(mark, at)),
            ("~", [mark, patch]) => {
                let moved = (length != Some(end)).then(|| find(mark, at)).flatten();
                if let Some(item) = items.get_mut(moved.unwrap_or(at)) {
                    apply(patch, item);
                }
            }
            _ => {}
        }
    }
    let mut result = Vec::with_capacity(end);
    for (at, item) in items.into_iter().map(Some).chain([None]).enumerate() {
        result.extend(inserts.remove(&at).unwrap_or_default());
        result.extend(item.filter(|_| !removed.contains(&at)));
    }
    result
}
