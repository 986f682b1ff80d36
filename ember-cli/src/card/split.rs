//! Takes a card apart into files. What has no file of its own stays in `card.yaml`.

use std::collections::BTreeMap;
use std::path::Path;

use serde_yaml::{Mapping, Value};

use super::front_end::{FIXED, FrontEnd};
use super::layout::{self, numbered};
use super::tree::{self, tagged, text_of};

/// The fields of prose, and their files.
const PROSE: [(&str, &str); 9] = [
    ("description", "description.md"),
    ("personality", "personality.md"),
    ("scenario", "scenario.md"),
    ("first_mes", "greeting.md"),
    ("mes_example", "examples.md"),
    ("creator_notes", "notes.md"),
    ("creatorcomment", "notes.md"),
    ("system_prompt", "system-prompt.md"),
    ("post_history_instructions", "post-history.md"),
];

/// By path, with forward slashes.
pub type Files = BTreeMap<String, Vec<u8>>;

pub fn split(mut card: Value) -> Files {
    let mut splitter = Splitter::default();
    if let Some(data) = card.get_mut("data") {
        splitter.fields(data, "");
    }
    // Version 1 has its fields here, and later versions repeat some.
    let prefix = if splitter.files.is_empty() { "" } else { "v1/" };
    splitter.fields(&mut card, prefix);
    splitter.add(layout::CARD, tree::to_yaml(&card));
    splitter.files
}

#[derive(Default)]
struct Splitter {
    files: Files,
}

impl Splitter {
    fn add(&mut self, path: &str, content: String) {
        self.files.insert(path.into(), content.into());
    }

    fn fields(&mut self, fields: &mut Value, prefix: &str) {
        for (field, name) in PROSE {
            let Some(value) = fields.get_mut(field) else {
                continue;
            };
            let Some((_, file)) = text_of(value).and_then(layout::file_for) else {
                continue;
            };
            // A repeated text has one file, so that an edit reaches both places.
            let paths = [
                name.into(),
                format!("{prefix}{name}"),
                format!("{prefix}{field}.md"),
            ];
            let is_free =
                |path: &&String| self.files.get(*path).is_none_or(|it| it == file.as_bytes());
            if let Some(path) = paths.iter().find(is_free) {
                self.text(value, path);
            }
        }
        for (field, folder) in [
            ("alternate_greetings", "greetings"),
            ("group_only_greetings", "group-greetings"),
        ] {
            for (name, greeting) in named(items(fields.get_mut(field)), &[]) {
                self.text(greeting, &format!("{prefix}{folder}/{name}.md"));
            }
        }
        if let Some(entries) = fields
            .get_mut("character_book")
            .and_then(|it| it.get_mut("entries"))
        {
            self.lorebook(entries, &format!("{prefix}lorebook"));
        }
        let Some(extensions) = fields.get_mut("extensions") else {
            return;
        };
        if let Some(parts) = extensions.get_mut("ember") {
            self.parts(parts, prefix);
        }
        for (name, script) in named(items(extensions.get_mut("regex_scripts")), &["scriptName"]) {
            self.regex_script(script, &format!("{prefix}front-ends/{name}"));
        }
        let mut scripts = Vec::new();
        for (key, value) in extensions.as_mapping_mut().into_iter().flatten() {
            if key == "tavern_helper" || key == "TavernHelper_scripts" {
                find_scripts(value, &mut scripts);
            }
        }
        for (name, script) in named(scripts, &["name"]) {
            self.text(
                &mut script["content"],
                &format!("{prefix}scripts/{name}.js"),
            );
        }
    }

    /// Moves a text to a file, if it is one that a file can hold.
    fn text(&mut self, value: &mut Value, path: &str) {
        if let Some((tag, file)) = text_of(value)
            .filter(|it| !it.is_empty())
            .and_then(layout::file_for)
        {
            self.add(path, file);
            *value = tagged(tag, path);
        }
    }

    fn lorebook(&mut self, entries: &mut Value, folder: &str) {
        let defaults = layout::entry_defaults();
        let list = named(items(Some(entries)), &["comment", "name"]);
        let is_whole = |entry: &Value| {
            entry.get("content").is_some()
                && defaults.iter().all(|(key, _)| entry.get(key).is_some())
        };
        // Entries that lack a field must not gain it, so their settings stay in the list.
        let is_folder = !list.is_empty() && list.iter().all(|(_, entry)| is_whole(entry));
        for (name, entry) in list {
            let path = format!("{folder}/{name}.md");
            if let Some(fields) = entry.as_mapping().filter(|_| is_folder) {
                self.add(&path, entry_file(fields));
            } else if let Some(content) = entry.get_mut("content") {
                self.text(content, &path);
            }
        }
        if is_folder {
            *entries = tagged(layout::LOREBOOK_TAG, folder);
        }
    }

    fn parts(&mut self, parts: &mut Value, prefix: &str) {
        if let Some(panel) = parts.get_mut("panel") {
            self.app(panel, &format!("{prefix}panel"));
        }
        for (name, app) in named(items(parts.get_mut("background")), &["name"]) {
            self.app(app, &format!("{prefix}background/{name}"));
        }
        for name in ["variables", "tracker"] {
            if let Some(data) = parts.get_mut(name).filter(|it| it.is_mapping()) {
                let path = format!("{prefix}{name}.yaml");
                self.add(&path, tree::to_yaml(data));
                *data = tagged(layout::DATA_TAG, path);
            }
        }
    }

    fn app(&mut self, app: &mut Value, stem: &str) {
        let is_html = app["runtime"] == "html";
        let Some(source) = app.get_mut("source") else {
            return;
        };
        let is_html = is_html || text_of(source).is_some_and(|it| it.trim_start().starts_with('<'));
        self.text(
            source,
            &format!("{stem}.{}", if is_html { "html" } else { "js" }),
        );
    }

    fn regex_script(&mut self, script: &mut Value, stem: &str) {
        if let Some(front_end) = FrontEnd::of(script)
            && let Some((layout::TEXT_TAG, file)) = layout::file_for(&front_end.source)
        {
            let path = format!("{stem}.{}", front_end.extension());
            let name = Path::new(&path).file_stem().unwrap_or_default();
            let usual = front_end.script(&name.to_string_lossy());
            let mut fields = Mapping::from_iter([
                ("tag".into(), front_end.tag.into()),
                ("file".into(), path.as_str().into()),
            ]);
            let own = script.as_mapping().cloned().unwrap_or_default().into_iter();
            fields.extend(own.filter(|(key, it)| {
                usual.get(key) != Some(it) && !FIXED.iter().any(|it| key == it)
            }));
            self.add(&path, file);
            *script = tagged(layout::FRONT_END_TAG, fields);
        } else if let Some(replacement) = script.get_mut("replaceString") {
            self.replacement(replacement, stem);
        }
    }

    /// Its captures and macros are meant, so it is kept as it is written. A fence stays behind.
    fn replacement(&mut self, replacement: &mut Value, stem: &str) {
        let Some(text) = text_of(replacement) else {
            return;
        };
        match fenced(text) {
            Some([opener, source, closer]) if layout::file_for(source).is_some() => {
                let is_script = opener.trim_end().ends_with("js") || opener.contains("javascript");
                let mut pieces = [opener, source, closer].map(Value::from);
                self.text(
                    &mut pieces[1],
                    &format!("{stem}.{}", if is_script { "js" } else { "html" }),
                );
                *replacement = tagged(layout::JOIN_TAG, pieces.to_vec());
            }
            _ if text.contains('<') => self.text(replacement, &format!("{stem}.html")),
            _ => {}
        }
    }
}

/// The opening line, the source and the closing line of a text that is one fence.
fn fenced(text: &str) -> Option<[&str; 3]> {
    let inner = text.trim_start().strip_prefix("```")?.split_once('\n')?.1;
    let source = inner
        .trim_end()
        .strip_suffix("```")?
        .trim_end_matches('`')
        .trim_end();
    let (opener, closer) = (&text[..text.len() - inner.len()], &inner[source.len()..]);
    Some([opener, source, closer])
}

fn entry_file(entry: &Mapping) -> String {
    let mut fields = entry.clone();
    let (tag, body) = text_of(&entry["content"])
        .and_then(layout::file_for)
        .unwrap_or_default();
    match tag {
        layout::TEXT_TAG => _ = fields.shift_remove("content"),
        layout::CRLF_TAG => fields["content"] = tagged(tag, Value::Null),
        _ => {}
    }
    format!("---\n{}---\n{body}", tree::to_yaml(&fields.into()))
}

fn items(list: Option<&mut Value>) -> Vec<&mut Value> {
    list.and_then(Value::as_sequence_mut)
        .into_iter()
        .flatten()
        .collect()
}

/// Each item with a name for its file, from the first of `fields` that has text.
fn named<'a>(items: Vec<&'a mut Value>, fields: &[&str]) -> Vec<(String, &'a mut Value)> {
    let count = items.len();
    let name = |(index, item): (usize, &'a mut Value)| {
        let mut names = fields.iter().filter_map(|it| text_of(&item[it]));
        (
            numbered(
                index,
                count,
                names.find(|it| !it.is_empty()).unwrap_or_default(),
            ),
            item,
        )
    };
    items.into_iter().enumerate().map(name).collect()
}

/// Tavern Helper has nested its scripts in several ways. Those that are switched off count too.
fn find_scripts<'a>(value: &'a mut Value, found: &mut Vec<&'a mut Value>) {
    if value["content"].is_string() {
        return found.push(value);
    }
    match value {
        Value::Sequence(items) => items.iter_mut().for_each(|it| find_scripts(it, found)),
        Value::Mapping(fields) => (fields.iter_mut().filter(|(key, _)| *key != "variables"))
            .for_each(|(_, it)| find_scripts(it, found)),
        _ => {}
    }
}
