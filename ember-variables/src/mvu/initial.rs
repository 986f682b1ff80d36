//! Initial values, from lorebook entries and from the `<initvar>` blocks of a greeting.

use ember_text::text;
use serde_json::{Value, json};

use super::js::{self, Lists};
use super::offered::Offered;
use super::read::host_macros::without_notes;
use super::read::{blocks, data};
use super::reason::{EXCERPT, Problem};
use super::rules::meta;
use super::{limits, table};

/// A lorebook that is active in the chat.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Book {
    /// Tables remember by this which books they have loaded.
    pub name: String,
    /// It is the character's own book, whose values a greeting can replace.
    pub primary: bool,
    /// Disabled ones too. Those without [initial values](Entry::has_initial_values) may be left out.
    pub entries: Vec<Entry>,
}

impl Book {
    /// A book of these initial values, in which any object or list may grow or shrink, and a list
    /// of two is no value with its description. A `$meta` among the values has the last word.
    pub fn of_plain_values(name: String, mut values: serde_json::Map<String, Value>) -> Self {
        let open = json!({ "extensible": true, "recursiveExtensible": true, "strictSet": true });
        values.entry("$meta").or_insert(open);
        Self {
            name,
            primary: false,
            entries: vec![Entry {
                title: Entry::MARKER.into(),
                // No value can then be taken for a note, or a fence or a tag around the values.
                content: (Value::from(values).to_string())
                    .replace("{{", "\\u007b\\u007b")
                    .replace('`', "\\u0060")
                    .replace('<', "\\u003c"),
            }],
        }
    }
}

/// An entry of a lorebook.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Entry {
    /// What SillyTavern stores as `comment`.
    pub title: String,
    /// With SillyTavern's macros expanded.
    pub content: String,
}

impl Entry {
    /// In any letter case, it marks the title of an entry with initial values.
    pub const MARKER: &str = "[initvar]";

    /// Whether an entry of this title holds initial values.
    pub fn has_initial_values(title: &str) -> bool {
        title.to_ascii_lowercase().contains(Self::MARKER)
    }
}

/// Adds the initial values of the `books` that `table` has not loaded yet. Its own values win.
///
/// Of a book that it has loaded, it gets the values that have been added since, at any depth. What
/// play has removed does not come back.
///
/// Give the global books first, then the character's primary book, then its other ones. A book
/// with an entry that cannot be read is left out whole, and is loaded once it has been mended.
pub fn load_books(table: &mut Value, books: &[Book]) -> Vec<Problem> {
    let (loaded, problems) = add_values(table, books);
    if loaded {
        meta::move_to_schema(table);
    }
    problems
}

/// A greeting's table, before any event or command.
pub(super) fn for_greeting(
    mut variables: Value,
    text: &str,
    books: &[Book],
) -> (Value, Vec<Problem>) {
    // Starting again keeps a greeting's commands from counting twice.
    if table::is_valid(&variables) {
        table::store(&Value::Null, &mut variables);
    }
    let mut initial = table::empty();
    let mut problems = add_values(&mut initial, books).1;
    meta::move_to_schema(&mut initial);
    js::merge(&mut variables, initial, Lists::Replace);

    let mut own = None;
    let text = without_notes(text);
    let found = blocks::find(&text, &["initvar"]);
    for (at, block) in found.iter().filter(|it| it.is_closed).enumerate() {
        if at == limits::INITIAL_BLOCKS {
            let cause = text!("there are over {} blocks", at);
            problems.push(Problem::UnreadableGreeting { cause });
            break;
        }
        match data::initial_values(blocks::unfenced(block.body)) {
            Ok(values) => js::merge(own.get_or_insert_default(), values, Lists::Replace),
            Err(cause) => problems.push(Problem::UnreadableGreeting {
                cause: cause.clipped(EXCERPT),
            }),
        }
    }
    if let Some(values) = own {
        let primary = books.iter().find(|it| it.primary);
        variables["stat_data"] = values;
        let name = primary.map_or("unknown", |it| &it.name);
        let offered = variables["initialized_lorebooks"].get(name).cloned();
        variables["initialized_lorebooks"] = json!({ name: offered.unwrap_or(json!([])) });
        add_values(&mut variables, books);
        if meta::strip(&mut variables["stat_data"].clone()) {
            meta::move_to_schema(&mut variables);
        }
    }
    (variables, problems)
}

/// Also says whether a book was loaded, or gave a new value.
fn add_values(table: &mut Value, books: &[Book]) -> (bool, Vec<Problem>) {
    js::object(table);
    // Early versions of MVU kept a list of names.
    if let Value::Array(names) = &table["initialized_lorebooks"] {
        table["initialized_lorebooks"] = names
            .iter()
            .map(|it| (js::to_text(it), json!([])))
            .collect();
    }
    let (mut loaded, mut problems) = (false, Vec::new());
    for book in books {
        match add_book(table, book) {
            Ok(has_added) => loaded |= has_added,
            Err(problem) => problems.push(problem),
        }
    }
    (loaded, problems)
}

fn add_book(table: &mut Value, book: &Book) -> Result<bool, Problem> {
    let version = Offered::version_of(entries_of(book).map(|it| it.content.as_str()));
    let record = (table["initialized_lorebooks"].get(&book.name)).map(Offered::read);
    if (record.iter().flatten()).any(|it| it.is_current(&version)) {
        return Ok(false);
    }
    let mut values = values_of(book)?;
    let is_first_time = record.is_none();
    // Loaded without a record. Only at the top, if that is closed, can play have removed nothing.
    let is_unknown = matches!(record, Some(None));
    if is_unknown && values == json!({}) {
        // The host may not have its entries yet, and all of them would then seem new.
        return Ok(false);
    }
    let may_add = !(is_first_time || is_unknown && table["schema"]["extensible"] == true);
    let mut offered = record
        .flatten()
        .unwrap_or_else(|| Offered::below_the_top(&values));
    let state = &mut table["stat_data"];
    let has_added = offered.offer(&values, may_add.then_some(state), version);
    if is_first_time {
        js::object(&mut values).append(js::object(&mut table["stat_data"]));
        table["stat_data"] = values;
    }
    js::object(&mut table["initialized_lorebooks"]).insert(book.name.clone(), offered.to_list());
    Ok(is_first_time || has_added)
}

fn entries_of(book: &Book) -> impl Iterator<Item = &Entry> {
    (book.entries.iter()).filter(|it| Entry::has_initial_values(&it.title))
}

fn values_of(book: &Book) -> Result<Value, Problem> {
    let mut merged = json!({});
    for entry in entries_of(book) {
        let content = without_notes(&entry.content);
        let values = data::initial_values(unwrapped(&content)).map_err(|cause| {
            Problem::UnreadableEntry {
                book: book.name.clone(),
                entry: entry.title.clone(),
                cause: cause.clipped(EXCERPT),
            }
        })?;
        js::merge(&mut merged, values, Lists::Replace);
    }
    Ok(merged)
}

/// What is inside an entry's tags and fence, whatever notes surround them.
fn unwrapped(content: &str) -> &str {
    let tagged = blocks::find(content, &["initvar"])
        .into_iter()
        .find(|it| it.is_closed);
    let content = tagged.map_or(content, |it| it.body);
    let fenced = content.find("```").zip(content.rfind("\n```"));
    blocks::unfenced(
        fenced
            .and_then(|(start, end)| content.get(start..end))
            .unwrap_or(content),
    )
}
