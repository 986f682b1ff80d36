//! Reads a tracker's block, which has one `Name: value` to a line.
//!
//! Only the fields can tell what a value means, so each line becomes the operation `line` with its
//! two texts. Bullets, numbering, bold type, headings with indented lines, and JSON are all taken.

use std::ops::Range;

use serde_json::{Value, json};

use super::json::{self, Words};
use super::operations;
use super::tags::{self, Kind, Tag};
use crate::mvu::command::{Command, Found};
use crate::mvu::{js, limits};

/// The start of such a command's source.
const START: &str = r#"{"op":"line","#;
/// A longer one is a sentence with a colon.
const NAME_CHARS: usize = 120;
const VALUE_BYTES: usize = 8_000;

/// The body of the block that `tag` opens, and where the block ends. `None` if prose only mentions
/// the tag. Models also close a block with a second opening tag, or not at all.
pub(super) fn block<'a>(
    text: &str,
    tag: &Tag,
    mut later: impl Iterator<Item = &'a Tag>,
    limit: usize,
) -> Option<(Range<usize>, usize)> {
    let next = later.find(|it| it.kind == Kind::Lines || it.ends(Kind::Reasoning));
    let body = tag.end..next.map_or(limit, |it| it.start);
    let first = text[body.clone()].lines().next().unwrap_or_default().trim();
    let closer = next.filter(|it| it.ends(Kind::Lines) || text[it.end..].trim().is_empty());
    let starts_line = text[..tag.start].trim_end_matches(' ').ends_with('\n');
    let is_block = closer.is_some() || starts_line || first.is_empty();
    is_block.then(|| (body.clone(), closer.map_or(body.end, |it| it.end)))
}

/// Each block from tag to tag, with whether it is closed.
pub fn blocks(text: &str) -> Vec<(Range<usize>, bool)> {
    let (tags, mut found) = (tags::all(text), Vec::<(Range<usize>, bool)>::new());
    let tags = Vec::from_iter(
        tags.iter()
            .filter(|it| it.kind == Kind::Lines || it.ends(Kind::Reasoning)),
    );
    for (at, tag) in tags.iter().enumerate().filter(|it| it.1.opens(Kind::Lines)) {
        if found.last().is_none_or(|it| it.0.end <= tag.start)
            && let Some((body, end)) = block(text, tag, tags[at + 1..].iter().copied(), text.len())
        {
            found.push((tag.start..end, end > body.end));
        }
    }
    found
}

pub(super) fn read(body: &str) -> Vec<Found> {
    let (body, mut entries) = (super::blocks::unfenced(body), Vec::new());
    let object = body
        .trim_start()
        .starts_with('{')
        .then(|| json::read_one(body.trim(), Words::Calculate));
    match object {
        Some(Ok(Some(object))) => flatten("", &object, &mut entries),
        _ => read_lines(body, &mut entries),
    }
    let command = |(path, value): (String, String)| {
        let value = &value[..value.floor_char_boundary(VALUE_BYTES)];
        operations::command(&json!({ "op": "line", "path": path, "value": value }))
    };
    entries
        .into_iter()
        .take(limits::COMMANDS + 1)
        .map(command)
        .collect()
}

/// The name and the value of a command that was a line.
pub fn parts_of(command: &Command) -> Option<(String, String)> {
    let source = Some(&command.source).filter(|it| it.starts_with(START))?;
    let item: Value = serde_json::from_str(source).ok()?;
    Some((js::to_text(&item["path"]), js::to_text(&item["value"])))
}

/// Without `- `, `* ` or `1. ` at its start.
pub fn without_bullet(line: &str) -> &str {
    let line = line.trim();
    let unnumbered = line.trim_start_matches(|it: char| it.is_ascii_digit());
    let marks: &[&str] = match line.len() - unnumbered.len() {
        0 => &["- ", "* ", "• ", "•", "· "],
        1 | 2 => &[". ", ") ", "、"],
        _ => &[],
    };
    let rest = marks.iter().find_map(|it| unnumbered.strip_prefix(it));
    rest.map_or(line, str::trim_start)
}

/// A line that ends with its colon.
struct Heading {
    depth: usize,
    name: String,
    items: Vec<String>,
}

fn read_lines(body: &str, entries: &mut Vec<(String, String)>) {
    let mut headings = Vec::<Heading>::new();
    let path = |headings: &[Heading], name: Option<&str>| {
        Vec::from_iter(headings.iter().map(|it| it.name.as_str()).chain(name)).join("/")
    };
    let close = |headings: &mut Vec<Heading>, entries: &mut Vec<_>| {
        let name = path(headings, None);
        let items = headings.pop().map(|it| it.items).unwrap_or_default();
        entries.extend((!items.is_empty()).then(|| (name, items.join(" | ") + " |")));
    };
    for raw in body
        .replace("<br>", "\n")
        .lines()
        .take(4 * limits::COMMANDS)
    {
        let line = without_bullet(raw);
        if line.is_empty() || line.starts_with(['`', '#', '<']) || line.starts_with("//") {
            continue;
        }
        let entry = entry_in(line);
        // A bullet, or a line without a name, is below the heading before it even without a margin.
        let is_item = line.len() < raw.trim().len() || entry.is_none();
        let depth = 2 * (raw.len() - raw.trim_start().len()) + usize::from(is_item);
        while headings.last().is_some_and(|it| it.depth >= depth) {
            close(&mut headings, entries);
        }
        match (entry, headings.last_mut()) {
            (Some((name, "")), _) => {
                let (name, items) = (name.into(), Vec::new());
                headings.extend((headings.len() < 4).then_some(Heading { depth, name, items }));
            }
            (Some((name, value)), _) => entries.push((path(&headings, Some(name)), value.into())),
            (None, Some(heading)) => heading.items.push(line.into()),
            (None, None) => {}
        }
    }
    while !headings.is_empty() {
        close(&mut headings, entries);
    }
}

/// Also `Health -5` and `Health = 5`.
fn entry_in(line: &str) -> Option<(&str, &str)> {
    let is_change = |at: &usize| {
        let amount = line[*at..].strip_prefix(['+', '-', '−', '＋']);
        *at > 0 && amount.is_some_and(|it| it.starts_with(|it: char| it.is_ascii_digit()))
    };
    let signed =
        || (line.char_indices().map(|it| it.0).find(is_change)).map(|it| line.split_at(it));
    let (name, value) = (line.split_once([':', '：']))
        .or_else(|| line.split_once('='))
        .or_else(signed)?;
    let name = name.trim_matches(['*', '"', '\'', '[', ']', '【', '】', ' ', '\t']);
    let value = value.split(" // ").next().unwrap_or_default();
    let value = value
        .trim_start_matches("**")
        .trim()
        .trim_end_matches([',', ';', '；']);
    (!name.is_empty() && name.chars().count() <= NAME_CHARS).then_some((name, value))
}

fn flatten(path: &str, value: &Value, entries: &mut Vec<(String, String)>) {
    let name = path.trim_start_matches('/').to_owned();
    match value {
        Value::Object(members) => {
            (members.iter()).for_each(|(key, it)| flatten(&format!("{path}/{key}"), it, entries));
        }
        Value::Array(items) => {
            entries.push((
                name,
                Vec::from_iter(items.iter().map(js::to_text)).join(" | ") + " |",
            ));
        }
        Value::Null => {}
        _ => entries.push((name, js::to_text(value))),
    }
}
