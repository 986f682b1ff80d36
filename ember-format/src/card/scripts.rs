//! The code that a character card brings: Tavern Helper's scripts, and front ends.

use serde_json::Value;

use crate::block::Prose;
use crate::{Block, Form, scan};

const CURRENT: &str = "tavern_helper";
const OLDER: &str = "TavernHelper_scripts";

/// A script that runs in the background for as long as its card's chat is open.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Script {
    /// Tavern Helper's id for it.
    pub id: String,
    /// What the author calls it.
    pub name: String,
    /// Its code, without any fence around it.
    pub source: String,
    /// Its source is markup. Tavern Helper's scripts are all JavaScript.
    pub is_html: bool,
    /// It is the card's panel, and so is meant to draw.
    pub is_panel: bool,
    /// Its buttons, hidden ones too.
    pub buttons: Vec<Button>,
    /// Whether any of them may show.
    pub shows_buttons: bool,
    /// Its variables.
    pub data: Value,
    /// The keys that lead from the card's `extensions` to the script.
    pub path: Vec<String>,
}

/// A button of a [`Script`].
#[derive(Clone, Debug, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
#[cfg_attr(feature = "ts", derive(ts_rs::TS), ts(rename = "ScriptButton"))]
#[non_exhaustive]
pub struct Button {
    /// Its label, which also names its event.
    pub name: String,
    /// Whether the reader sees it.
    #[serde(default)]
    pub visible: bool,
}

impl Script {
    /// The script as a block.
    pub fn block(&self) -> Block {
        Block {
            span: 0..self.source.len(),
            source_span: 0..self.source.len(),
            body: self.source.clone(),
            borrowed_styles: String::new(),
            form: if self.is_html {
                Form::Html
            } else {
                Form::Javascript
            },
            closed: true,
            fence: None,
            prefix: String::new(),
            prose: Prose::default(),
        }
    }
}

/// The enabled scripts in a card's `extensions`, in either of the forms that Tavern Helper has used.
///
/// ```
/// let script = serde_json::json!({ "name": "Dice", "enabled": true, "content": "roll();" });
/// let extensions = serde_json::json!({ "tavern_helper": { "scripts": [script] } });
/// assert_eq!(ember_format::card::scripts(&extensions)[0].source, "roll();");
/// ```
pub fn scripts(extensions: &Value) -> Vec<Script> {
    let root = Place {
        value: extensions,
        path: Vec::new(),
    };
    let list = match &extensions[CURRENT] {
        Value::Null => Some(root.at(OLDER)),
        Value::Array(_) => (root.at(CURRENT).items())
            .rfind(|pair| pair.value[0] == "scripts")
            .and_then(|pair| pair.items().nth(1)),
        _ => Some(root.at(CURRENT).at("scripts")),
    };
    let in_folder = |item: Place<'_>| -> Vec<Script> {
        let items = match &item.value["value"] {
            _ if item.value["type"] != "folder" => vec![item],
            // The older form's folders have no switch.
            Value::Array(_) => item.at("value").items().collect(),
            _ if item.value["enabled"] == true => item.at("scripts").items().collect(),
            _ => Vec::new(),
        };
        items.into_iter().filter_map(script).collect()
    };
    list.iter()
        .flat_map(Place::items)
        .flat_map(in_folder)
        .collect()
}

/// The apps that the card's enabled regex scripts put into messages, before anything is filled in.
pub fn regex_front_ends(extensions: &Value) -> Vec<Block> {
    let scripts = extensions["regex_scripts"].as_array().into_iter().flatten();
    scripts
        .filter(|it| {
            it["disabled"] != true && (it["promptOnly"] != true || it["markdownOnly"] == true)
        })
        .filter_map(|it| it["replaceString"].as_str())
        .flat_map(front_ends)
        .collect()
}

/// The apps in a greeting, or in what a regex script puts into a message.
pub fn front_ends(text: &str) -> Vec<Block> {
    let mut blocks = scan(text);
    blocks.retain(|it| it.form != Form::Static && it.closed);
    blocks
}

struct Place<'a> {
    value: &'a Value,
    path: Vec<String>,
}

impl<'a> Place<'a> {
    fn at(&self, key: &str) -> Self {
        self.child(&self.value[key], key.into())
    }

    fn items(&self) -> std::vec::IntoIter<Self> {
        let items = self.value.as_array().into_iter().flatten().enumerate();
        Vec::from_iter(items.map(|(at, item)| self.child(item, at.to_string()))).into_iter()
    }

    fn child(&self, value: &'a Value, key: String) -> Self {
        Self {
            value,
            path: [&self.path[..], &[key]].concat(),
        }
    }
}

fn script(item: Place) -> Option<Script> {
    let Place { value, path } = if item.value["value"].is_object() {
        item.at("value")
    } else {
        item
    };
    let text = |key: &str| value[key].as_str().unwrap_or_default();
    let source = unfenced(text("content"));
    let buttons = value["button"]["buttons"]
        .as_array()
        .or(value["buttons"].as_array());
    let button = |it: &Value| {
        Some(Button {
            name: it["name"].as_str()?.into(),
            visible: it["visible"] == true,
        })
    };
    (value["enabled"] == true && !source.trim().is_empty()).then(|| Script {
        id: text("id").into(),
        name: text("name").trim().into(),
        source: source.into(),
        buttons: buttons.into_iter().flatten().filter_map(button).collect(),
        shows_buttons: value["button"]["enabled"] != false,
        data: value["data"]
            .as_object()
            .cloned()
            .unwrap_or_default()
            .into(),
        path,
        ..Script::default()
    })
}

fn unfenced(content: &str) -> &str {
    let content = content.trim_start_matches('\u{FEFF}');
    let fenced = content
        .trim()
        .strip_prefix("```")
        .and_then(|it| it.strip_suffix("```"));
    fenced
        .and_then(|it| it.split_once('\n'))
        .map_or(content, |it| it.1.trim_end_matches('`'))
}
