//! The texts in SillyTavern's files that can reach the chat page, or be templates.

use ember_format::card::{self, Script};
use ember_format::card_parts::{Parts, PartsError};
use serde::Deserialize;
use serde::de::IgnoredAny;
use serde_json::json;
use serde_json::value::RawValue;

use crate::js_string::{Text, text_in};
use crate::report::{Lines, Problem};
use crate::templates::{Kind, Written, written_in};

/// Ends the name of a regex script that is switched off.
pub const DISABLED: &str = " (disabled)";

/// The fields that matter of a message, card, preset or regex script. Any may be missing or null.
#[derive(Default, Deserialize)]
#[serde(default, expecting = "an object")]
pub struct Json {
    digest: Option<IgnoredAny>,
    artifact: Option<IgnoredAny>,

    chat_metadata: Option<IgnoredAny>,
    user_name: Option<IgnoredAny>,
    chat: Option<Messages>,
    mes: Option<Text>,
    swipes: Option<Vec<Option<Text>>>,

    spec: Option<IgnoredAny>,
    data: Option<Box<Json>>,
    first_mes: Option<Text>,
    alternate_greetings: Option<Vec<Option<Text>>>,
    group_only_greetings: Option<Vec<Option<Text>>>,
    extensions: Option<Extensions>,
    character_book: Option<Box<RawValue>>,
    description: Option<Box<RawValue>>,
    personality: Option<Box<RawValue>>,
    scenario: Option<Box<RawValue>>,
    mes_example: Option<Box<RawValue>>,
    system_prompt: Option<Box<RawValue>>,
    post_history_instructions: Option<Box<RawValue>>,

    entries: Option<Box<RawValue>>,
    prompts: Option<Box<RawValue>>,

    #[serde(rename = "scriptName")]
    script_name: Option<Text>,
    #[serde(rename = "replaceString")]
    replace_string: Option<Text>,
    disabled: Option<bool>,
    #[serde(rename = "markdownOnly")]
    markdown_only: Option<bool>,
    #[serde(rename = "promptOnly")]
    prompt_only: Option<bool>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Extensions {
    regex_scripts: Option<Vec<Json>>,
    /// Tavern Helper's background scripts, under its present and its earlier key.
    tavern_helper: serde_json::Value,
    #[serde(rename = "TavernHelper_scripts")]
    tavern_helper_scripts: serde_json::Value,
    ember: serde_json::Value,
    depth_prompt: serde_json::Value,
}

#[derive(Deserialize)]
struct Book<'a> {
    #[serde(borrow)]
    entries: &'a RawValue,
}

/// A card's `chat` is the name of its last chat.
#[derive(Deserialize)]
#[serde(untagged)]
enum Messages {
    List(Vec<Json>),
    Name(IgnoredAny),
}

/// A text that the host would format as a message.
pub struct Shown<'a> {
    pub place: String,
    pub text: &'a str,
    /// Whether macros and captures in it are filled in first.
    pub template: bool,
}

pub fn parse(text: &str) -> Result<Vec<Json>, Problem> {
    let parsed = if text.trim_start().starts_with('[') {
        serde_json::from_str(text)
    } else {
        serde_json::from_str(text).map(|one| vec![one])
    };
    parsed.map_err(|error| invalid(&error, &Lines::new(text), 0))
}

/// Describes an error in JSON that starts after `skipped` lines.
pub fn invalid(error: &serde_json::Error, lines: &Lines, skipped: usize) -> Problem {
    let message = error.to_string();
    let cause = message
        .rsplit_once(" at line ")
        .map_or(message.as_str(), |(cause, _)| cause);
    let what = if error.is_data() {
        "this is not a package, chat, card or regex script"
    } else {
        "this is not valid JSON"
    };
    let at =
        lines.start(skipped + error.line().saturating_sub(1)) + error.column().saturating_sub(1);
    Problem::new(format!("{what}: {cause:.160}"), "export the file again").at(lines, at..at + 1)
}

pub fn is_chat_line(line: &str) -> bool {
    line.starts_with('{')
        && serde_json::from_str(line)
            .is_ok_and(|json: Json| json.is_chat_header() || json.mes.is_some())
}

impl Json {
    pub fn is_package(&self) -> bool {
        self.digest.is_some() || self.artifact.is_some()
    }

    pub fn is_chat_header(&self) -> bool {
        self.mes.is_none() && (self.chat_metadata.is_some() || self.user_name.is_some())
    }

    /// What kind of file this is from, if any that we know.
    pub fn kind(&self) -> Option<&'static str> {
        if self.spec.is_some() || self.card().first_mes.is_some() {
            Some("card")
        } else if self.replace_string.is_some() {
            Some("regex")
        } else if self.mes.is_some()
            || self.is_chat_header()
            || matches!(self.chat, Some(Messages::List(_)))
        {
            Some("chat")
        } else if self.entries.is_some() {
            Some("lorebook")
        } else {
            (self.extensions.is_some() || self.prompts.is_some()).then_some("preset")
        }
    }

    /// Newer cards repeat their fields under `data`, and those count.
    fn card(&self) -> &Self {
        self.data.as_deref().unwrap_or(self)
    }

    /// SillyTavern reads a card without `spec` as one of version 1, which has only its prose.
    pub fn lost_on_import(&self) -> Option<Problem> {
        let (lost, _) = [
            ("data", self.data.is_some()),
            ("extensions", self.extensions.is_some()),
            ("character_book", self.character_book.is_some()),
            (
                "alternate_greetings",
                numbered(&self.alternate_greetings).next().is_some(),
            ),
        ]
        .into_iter()
        .find(|(_, is_there)| *is_there && self.spec.is_none() && self.kind() == Some("card"))?;
        Some(Problem::new(
            format!("the card has no `spec`, so SillyTavern imports it without its `{lost}`"),
            "give it `spec: chara_card_v2` and `spec_version: '2.0'`, with its fields under `data`",
        ))
    }

    pub fn scripts(&self) -> Vec<Script> {
        self.card().extensions.as_ref().map_or_else(Vec::new, |it| {
            card::scripts(&json!({ "tavern_helper": it.tavern_helper, "TavernHelper_scripts": it.tavern_helper_scripts }))
        })
    }

    pub fn parts(&self) -> Result<Option<Parts>, PartsError> {
        let extensions = self.card().extensions.as_ref();
        Parts::read(&json!({ "ember": extensions.map(|it| &it.ember) }))
    }

    /// All that may be a template.
    pub fn written(&self) -> Vec<Written> {
        let card = self.card();
        let text = |raw: &Option<Box<RawValue>>| raw.as_deref().and_then(text_in);
        let note = card
            .extensions
            .as_ref()
            .and_then(|it| it.depth_prompt["prompt"].as_str());
        let fields = [
            ("system prompt", text(&card.system_prompt)),
            ("description", text(&card.description)),
            ("personality", text(&card.personality)),
            ("scenario", text(&card.scenario)),
            ("example messages", text(&card.mes_example)),
            ("character's note", note.map(String::from)),
            (
                "post-history instructions",
                text(&card.post_history_instructions),
            ),
        ];
        let fields = fields
            .into_iter()
            .filter_map(|it| Some((it.0.to_owned(), it.1?, Kind::Field)));
        let first = card
            .first_mes
            .iter()
            .map(|it| ("first message".into(), &*it.0));
        let others = numbered(&card.alternate_greetings)
            .map(|it| (format!("alternate greeting {}", it.0), it.1));
        let greetings = first
            .chain(others)
            .map(|it| (it.0, it.1.into(), Kind::Greeting));
        let mut all =
            Vec::from_iter(
                fields
                    .chain(greetings)
                    .map(|(place, content, kind)| Written {
                        place,
                        title: String::new(),
                        content,
                        kind,
                        is_off: false,
                    }),
            );
        let book = card
            .character_book
            .as_ref()
            .and_then(|it| serde_json::from_str::<Book>(it.get()).ok());
        let entries = book.map(|it| it.entries).or(self.entries.as_deref());
        all.extend(entries.into_iter().flat_map(|it| written_in(it, false)));
        all.extend(self.prompts.iter().flat_map(|it| written_in(it, true)));
        all
    }

    /// `index` is this item's among the messages of its chat, or the scripts of its list.
    pub fn shown(&self, index: usize) -> Vec<Shown<'_>> {
        let mut shown = Vec::new();
        let mut add = |place, text, template| {
            shown.push(Shown {
                place,
                text,
                template,
            })
        };
        if let Some(mes) = &self.mes {
            add(format!("message {index}"), mes.0.as_str(), false);
            for (number, swipe) in numbered(&self.swipes).filter(|(_, swipe)| *swipe != mes.0) {
                add(format!("message {index}, swipe {number}"), swipe, false);
            }
        }
        let for_prompt = self.prompt_only == Some(true) && self.markdown_only != Some(true);
        if let Some(Text(replacement)) = self.replace_string.as_ref().filter(|_| !for_prompt) {
            let name = self.script_name.as_ref().map_or_else(
                || (index + 1).to_string(),
                |Text(name)| format!("\"{name:.80}\""),
            );
            let state = if self.disabled == Some(true) {
                DISABLED
            } else {
                ""
            };
            add(format!("regex script {name}{state}"), replacement, true);
        }
        let card = self.card();
        if let Some(Text(greeting)) = card.first_mes.as_ref().or(self.first_mes.as_ref()) {
            add("first message".into(), greeting, true);
        }
        for (label, greetings) in [
            ("alternate", &card.alternate_greetings),
            ("group", &card.group_only_greetings),
        ] {
            for (number, greeting) in numbered(greetings) {
                add(format!("{label} greeting {number}"), greeting, true);
            }
        }
        let scripts = card
            .extensions
            .as_ref()
            .and_then(|extensions| extensions.regex_scripts.as_deref());
        let messages = match &self.chat {
            Some(Messages::List(messages)) => Some(messages.as_slice()),
            _ => None,
        };
        for list in [scripts, messages].into_iter().flatten() {
            shown.extend(
                list.iter()
                    .enumerate()
                    .flat_map(|(index, item)| item.shown(index)),
            );
        }
        shown
    }
}

fn numbered(texts: &Option<Vec<Option<Text>>>) -> impl Iterator<Item = (usize, &str)> {
    (1..)
        .zip(texts.iter().flatten())
        .filter_map(|(number, text)| Some((number, text.as_ref()?.0.as_str())))
}
