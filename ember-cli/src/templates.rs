//! Finds the templates of a card, a lorebook or a preset, with their faults.

use std::collections::{BTreeMap, HashSet};

use ember_template::{Entry, Role, Template, compile, join, names};
use indexmap::IndexMap;
use serde::Deserialize;
use serde_json::Value;
use serde_json::value::RawValue;

use crate::js_string::text_in;
use crate::report::{App, Lines, Place, Problem};

/// A text that may be a template.
pub struct Written {
    pub place: String,
    pub title: String,
    pub content: String,
    pub kind: Kind,
    /// Such an entry is there for `getwi`, which can give it names.
    pub is_off: bool,
}

#[derive(Clone, PartialEq)]
pub enum Kind {
    Field,
    Greeting,
    /// The prompts of a preset follow each other, as the entries of one place in the prompt do.
    Prompt,
    /// With that place, and its order there.
    Entry(String, i64),
}

/// An entry as a card or a lorebook's file has it, or a prompt of a preset.
#[derive(Deserialize)]
struct Stored<'a> {
    #[serde(borrow)]
    content: Option<&'a RawValue>,
    comment: Option<&'a RawValue>,
    name: Option<&'a RawValue>,
    #[serde(default, alias = "insertion_order")]
    order: Value,
    #[serde(default)]
    position: Value,
    #[serde(default)]
    depth: Value,
    #[serde(default)]
    extensions: Value,
    #[serde(default)]
    enabled: Value,
    #[serde(default)]
    disable: Value,
}

/// `list` is a list or an object of entries or prompts. Anything else has none.
pub fn written_in(list: &RawValue, is_preset: bool) -> Vec<Written> {
    let by_key = || serde_json::from_str::<IndexMap<String, &RawValue>>(list.get());
    let items = serde_json::from_str::<Vec<&RawValue>>(list.get())
        .or_else(|_| by_key().map(|it| it.into_values().collect()));
    let read = |(at, item): (usize, &RawValue)| {
        let stored: Stored = serde_json::from_str(item.get()).ok()?;
        let titles = [stored.comment, stored.name].into_iter().flatten();
        let title = titles.filter_map(text_in).find(|it| !it.is_empty());
        let either = |own: &Value, key: &str| stored.extensions.get(key).unwrap_or(own).to_string();
        let place = match either(&stored.position, "position") {
            at_depth if at_depth == "4" => format!("depth {}", either(&stored.depth, "depth")),
            position => position,
        };
        let name = title
            .as_ref()
            .map_or((at + 1).to_string(), |it| format!("\"{it:.80}\""));
        Some(Written {
            place: format!("{} {name}", if is_preset { "prompt" } else { "entry" }),
            title: title.unwrap_or_default(),
            is_off: !is_preset && (stored.enabled == false || stored.disable == true),
            content: text_in(stored.content?)?,
            kind: if is_preset {
                Kind::Prompt
            } else {
                Kind::Entry(place, stored.order.as_i64().unwrap_or(100))
            },
        })
    };
    items
        .unwrap_or_default()
        .into_iter()
        .enumerate()
        .filter_map(read)
        .collect()
}

impl Written {
    fn read(&self) -> Entry<'_> {
        match self.kind {
            Kind::Entry(..) => Entry::read(&self.title, &self.content),
            _ => Entry::of_field(&self.content),
        }
    }
}

/// One report for each template, in the order of the prompt.
pub fn check(all: &[Written]) -> Vec<App> {
    let mut places = BTreeMap::<_, Vec<_>>::new();
    for (at, written) in all.iter().enumerate() {
        let (place, order) = match &written.kind {
            Kind::Entry(place, order) if written.read().role == Role::Lore => {
                ((all.len(), &**place), *order)
            }
            Kind::Prompt => ((all.len(), ""), 0),
            _ => ((at, ""), 0),
        };
        places.entry(place).or_default().push((order, written));
    }
    let mut found = Vec::new();
    for mut place in places.into_values() {
        place.sort_by_key(|it| it.0);
        let texts = Vec::from_iter(place.iter().map(|it| it.1.read().body));
        let mut joined = join(&texts, compile).into_iter().peekable();
        for (at, (_, written)) in place.into_iter().enumerate() {
            let compiled = joined
                .next_if(|it| it.texts.start == at)
                .map(|it| it.compiled);
            let entry = written.read();
            if compiled.is_some() || entry.condition.is_some() || entry.role != Role::Lore {
                let condition = entry.condition_source().map(|it| compile(&it));
                found.push((written, compiled, condition));
            }
        }
    }
    let templates = found.iter().flat_map(|it| it.1.iter().flatten());
    let declared = HashSet::from_iter(templates.flat_map(|it| it.declares.iter().map(|it| &**it)));
    let report = |(written, body, condition): &(&Written, Compiled, Compiled)| {
        let mut report = Report::new(written);
        if written.kind == Kind::Greeting {
            let first = written
                .content
                .split("<%")
                .next()
                .unwrap_or_default()
                .matches('\n')
                .count();
            report.fault(
                "Ember runs no template in a message",
                "move it into a lorebook entry",
                first,
            );
        } else if let Role::LeftOut(mark) = written.read().role {
            report.app.unsupported.push(mark.into());
            report.fault(
                format!("Ember leaves out entries with {mark}"),
                "use an ordinary entry, or a front end",
                0,
            );
        } else {
            let skipped = written.read().skipped_lines;
            body.iter()
                .for_each(|it| report.add(it, |line| skipped + line - 1, &declared));
            let at_if = written
                .content
                .lines()
                .position(|it| it.starts_with("@@if"))
                .unwrap_or(0);
            condition
                .iter()
                .for_each(|it| report.add(it, |_| at_if, &declared));
        }
        report.app
    };
    found.iter().map(report).collect()
}

type Compiled = Option<Result<Template, ember_template::Error>>;

struct Report<'a> {
    written: &'a Written,
    lines: Lines<'a>,
    app: App,
}

impl<'a> Report<'a> {
    fn new(written: &'a Written) -> Self {
        let lines = Lines::new(&written.content);
        let app = App {
            place: Place {
                within: Some(written.place.clone()),
                line: None,
            },
            text_hash: lines.hash(),
            ..App::default()
        };
        Self {
            written,
            lines,
            app,
        }
    }

    /// `index_of` gives the index of the text's line for a line of the template.
    fn add(
        &mut self,
        compiled: &Result<Template, ember_template::Error>,
        index_of: impl Fn(usize) -> usize,
        declared: &HashSet<&str>,
    ) {
        let template = match compiled {
            Ok(template) => template,
            Err(error) => {
                let remedy = "correct the template, or write <%% for a plain <%";
                return self.fault(error.message.to_string(), remedy, index_of(error.line));
            }
        };
        self.app.permissions.extend(template.permissions());
        self.app.permissions.sort();
        self.app.permissions.dedup();
        for (name, line) in template
            .foreign_names()
            .filter(|it| !declared.contains(it.0))
        {
            self.app.unsupported.push(name.into());
            if names::is_left_out(name) {
                let remedy =
                    "a template reads variables, messages and its lorebook; use a script for more";
                self.fault(
                    format!("Ember gives templates no `{name}`"),
                    remedy,
                    index_of(line),
                );
            } else if !self.written.is_off {
                let remedy = "declare it, read it with `getvar`, or test for it with `typeof`";
                self.fault(
                    format!("no template here declares `{name}`"),
                    remedy,
                    index_of(line),
                );
            }
        }
    }

    fn fault(&mut self, cause: impl Into<String>, remedy: &str, index: usize) {
        let problem = Problem::new(cause, remedy).at(&self.lines, self.lines.words(index));
        self.app.errors.push(problem);
    }
}
