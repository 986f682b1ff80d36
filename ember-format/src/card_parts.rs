//! What a card declares for Ember, under `data.extensions.ember`.

use ember_text::{Text, text};
use serde_json::{Map, Value};

use crate::Runtime;
use crate::card::Script;

const KEY: &str = "ember";
const FIELDS: [&str; 6] = [
    "version",
    "panel",
    "background",
    "variables",
    "tracker",
    "guide",
];

/// A card's own panel, background apps and variables.
///
/// ```
/// use ember_format::card_parts::{Guide, Parts};
///
/// let extensions = serde_json::json!({ "ember": {
///     "version": 1,
///     "panel": { "name": "Hero", "runtime": "html", "source": "<b>HP</b>" },
///     "variables": { "hp": 10 },
///     "guide": "variables",
/// } });
/// let parts = Parts::read(&extensions)?.expect("the card has some");
/// assert_eq!((&*parts.apps[0].name, parts.guide), ("Hero", Guide::Variables));
/// # Ok::<(), ember_format::card_parts::PartsError>(())
/// ```
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Parts {
    /// The panel, if there is one, and then the background apps.
    pub apps: Vec<Script>,
    /// The values that the story's variables start from.
    pub variables: Option<Map<String, Value>>,
    /// The tracker that its chats start with: an object with `fields`.
    pub tracker: Option<Value>,
    /// What the model is to be taught.
    pub guide: Guide,
}

/// Which of Ember's instructions a card wants in the prompt.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Guide {
    /// `true`: how to write apps, and how to change the variables if there are any.
    #[default]
    All,
    /// `"variables"`: only the variables, and how to change them.
    Variables,
    /// `false`: nothing.
    Nothing,
}

/// Why a card's parts cannot be read.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{}", self.text())]
#[non_exhaustive]
pub enum PartsError {
    /// The card is for a later Ember.
    Version(String),
    /// The field at this path holds the wrong kind of value.
    Value {
        /// From `ember` on, with dots.
        path: String,
        /// As JSON would show it.
        wanted: &'static str,
    },
    /// Nothing has this name.
    Field(String),
}

impl PartsError {
    /// In words that can be translated.
    pub fn text(&self) -> Text {
        match self {
            Self::Version(version) => text!(
                "this card's Ember parts are of version {}; update Ember to play it",
                version
            ),
            Self::Value { path, wanted } => text!("in the card, {} must be {}", path, wanted),
            Self::Field(name) => text!(
                "in the card, ember has no field {}; use version, panel, background, variables, tracker, guide",
                name
            ),
        }
    }
}

impl Parts {
    /// The version of the format that this crate reads.
    pub const VERSION: u64 = 1;

    /// `None` if the card's `extensions` have nothing for Ember.
    pub fn read(extensions: &Value) -> Result<Option<Self>, PartsError> {
        let parts = match &extensions[KEY] {
            Value::Null => return Ok(None),
            parts @ Value::Object(_) => parts,
            _ => return Err(wrong(&[], "{ … }")),
        };
        let version = &parts["version"];
        let number = (version.as_f64()).or_else(|| version.as_str()?.trim().parse().ok());
        if !version.is_null() && number != Some(Self::VERSION as f64) {
            return Err(PartsError::Version(version.to_string()));
        }
        let mut names = parts.as_object().into_iter().flat_map(Map::keys);
        if let Some(unknown) = names.find(|it| !FIELDS.contains(&it.as_str())) {
            return Err(PartsError::Field(unknown.clone()));
        }
        let mut apps = Vec::new();
        if !parts["panel"].is_null() {
            apps.push(Script {
                is_panel: true,
                ..app(&parts["panel"], &["panel"])?
            });
        }
        match &parts["background"] {
            Value::Null => {}
            Value::Array(list) => {
                for (at, each) in list.iter().enumerate() {
                    apps.push(app(each, &["background", &at.to_string()])?);
                }
            }
            _ => return Err(wrong(&["background"], "[ … ]")),
        }
        let variables = match &parts["variables"] {
            Value::Null => None,
            Value::Object(values) => Some(values.clone()),
            _ => return Err(wrong(&["variables"], "{ … }")),
        };
        let tracker = match &parts["tracker"] {
            Value::Null => None,
            tracker if tracker["fields"].is_array() => Some(tracker.clone()),
            _ => return Err(wrong(&["tracker", "fields"], "[ … ]")),
        };
        let guide = match &parts["guide"] {
            Value::Null | Value::Bool(true) => Guide::All,
            Value::Bool(false) => Guide::Nothing,
            word if is_word(word, "variables") => Guide::Variables,
            _ => return Err(wrong(&["guide"], "true | false | \"variables\"")),
        };
        Ok(Some(Self {
            apps,
            variables,
            tracker,
            guide,
        }))
    }
}

fn app(value: &Value, path: &[&str]) -> Result<Script, PartsError> {
    let at = |field| [path, &[field]].concat();
    let source = (value["source"].as_str()).ok_or_else(|| wrong(&at("source"), "\"…\""))?;
    let source = source.trim_start_matches('\u{FEFF}');
    let runtime = match &value["runtime"] {
        Value::Null if source.trim_start().starts_with('<') => Runtime::Html,
        Value::Null => Runtime::Javascript,
        word if is_word(word, "html") => Runtime::Html,
        word if is_word(word, "javascript") => Runtime::Javascript,
        _ => return Err(wrong(&at("runtime"), "\"html\" | \"javascript\"")),
    };
    let path: Vec<_> = [&[KEY], path]
        .concat()
        .into_iter()
        .map(String::from)
        .collect();
    Ok(Script {
        id: path.join("."),
        name: value["name"].as_str().unwrap_or_default().trim().into(),
        source: source.into(),
        is_html: runtime == Runtime::Html,
        shows_buttons: true,
        data: value["data"]
            .as_object()
            .cloned()
            .unwrap_or_default()
            .into(),
        path,
        ..Script::default()
    })
}

fn is_word(value: &Value, word: &str) -> bool {
    (value.as_str()).is_some_and(|it| it.trim().eq_ignore_ascii_case(word))
}

fn wrong(path: &[&str], wanted: &'static str) -> PartsError {
    let path = [&[KEY], path].concat().join(".");
    PartsError::Value { path, wanted }
}
