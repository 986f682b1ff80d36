//! What goes into the prompt of a side request, read from the argument of `generate` or `generateRaw`.

use std::collections::BTreeMap;

use ember_text::{Text, text};
use serde::{Deserialize, Serialize};
use serde_json::Value;
use ts_rs::TS;

use crate::capabilities::injected_prompt::{InjectedPrompt, SpeakerRole};
use crate::capabilities::new_macros::without_new_macros;
use crate::refusal::Refusal;

/// A part of the prompt that the host fills in.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, TS)]
#[serde(rename_all = "snake_case")]
pub enum HostPart {
    WorldInfoBefore,
    PersonaDescription,
    CharDescription,
    CharPersonality,
    Scenario,
    WorldInfoAfter,
    DialogueExamples,
    ChatHistory,
    UserInput,
}

const USUAL_ORDER: [HostPart; 9] = [
    HostPart::WorldInfoBefore,
    HostPart::PersonaDescription,
    HostPart::CharDescription,
    HostPart::CharPersonality,
    HostPart::Scenario,
    HostPart::WorldInfoAfter,
    HostPart::DialogueExamples,
    HostPart::ChatHistory,
    HostPart::UserInput,
];

#[derive(Clone, Debug, Serialize, TS)]
pub struct SpokenText {
    role: SpeakerRole,
    content: String,
}

#[derive(Clone, Debug, Serialize, TS)]
#[serde(untagged)]
pub enum PromptPart {
    Host(HostPart),
    Text(SpokenText),
}

#[derive(Clone, Debug, Serialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct SidePrompt {
    /// The user's preset arranges the prompt. Where the API has no such preset, `order` does.
    preset: bool,
    order: Vec<PromptPart>,
    input: String,
    /// Texts in the place of the host's.
    #[ts(type = "Partial<Record<HostPart, string>>")]
    overrides: BTreeMap<HostPart, String>,
    /// Messages in the place of the chat's.
    history: Option<Vec<SpokenText>>,
    /// How many of the last messages go in, if not all that fit.
    history_length: Option<u32>,
    /// Whether what lorebooks and extensions put between the messages goes in.
    depth_entries: bool,
    /// It has the texts that apps have injected, and so uses up those that are meant for one prompt.
    uses_injected_texts: bool,
    injections: Vec<InjectedPrompt>,
    json_schema: Value,
}

impl SidePrompt {
    pub fn read(config: &Value, raw: bool) -> Result<Self, Refusal> {
        if !config.is_object() {
            return Err(Refusal::Invalid(text!(
                "pass an object, as in generate({ user_input })"
            )));
        }
        refuse_unsupported(config)?;
        let order: Vec<_> = match list(config, "ordered_prompts")?.filter(|_| raw) {
            Some(parts) => parts.iter().map(part).collect::<Result<_, _>>()?,
            None => USUAL_ORDER.map(PromptPart::Host).into(),
        };
        let (given, mut overrides) = (&config["overrides"], BTreeMap::new());
        for (name, value) in given.as_object().into_iter().flatten() {
            if let (Ok(part), true) = (
                HostPart::deserialize(Value::from(&**name)),
                value.is_string(),
            ) {
                overrides.insert(part, text(given, name)?);
            }
        }
        let history = list(&given["chat_history"], "prompts")?;
        let injections = list(config, "injects")?.into_iter().flatten();
        let (length, schema) = (&config["max_chat_history"], &config["json_schema"]);
        if !(length.is_null() || length == "all" || length.is_u64()) {
            return Err(wrong("max_chat_history", text!("'all' or a whole number")));
        }
        if !(schema.is_null() || schema["name"].is_string() && schema["value"].is_object()) {
            return Err(wrong("json_schema", Text::verbatim("{ name, value }")));
        }
        let depth_entries = given["chat_history"]["with_depth_entries"] != false;
        let is_history = |it: &PromptPart| matches!(it, PromptPart::Host(HostPart::ChatHistory));
        Ok(Self {
            preset: !raw,
            uses_injected_texts: !raw || depth_entries && order.iter().any(is_history),
            order,
            input: text(config, "user_input")?,
            overrides,
            history: history
                .map(|it| it.iter().map(spoken).collect())
                .transpose()?,
            history_length: length.as_u64().and_then(|it| it.try_into().ok()),
            depth_entries,
            injections: injections
                .map(InjectedPrompt::read)
                .collect::<Result<_, _>>()?,
            json_schema: schema.clone(),
        })
    }
}

fn refuse_unsupported(config: &Value) -> Result<(), Refusal> {
    let is_set = |it: &Value| match it {
        Value::Object(fields) => fields.values().any(|it| !it.is_null()),
        Value::Array(items) => !items.is_empty(),
        other => !other.is_null() && other != "" && other != "in_use",
    };
    let note = &config["overrides"]["chat_history"]["author_note"];
    let options = ["custom_api", "preset_name", "tools", "image"].map(|it| (it, &config[it]));
    match options
        .into_iter()
        .chain([("author_note", note)])
        .find(|it| is_set(it.1))
    {
        Some((name, _)) => Err(Refusal::Unsupported(text!(
            "`{}` is not available in Ember: an app asks the user's own model, with their settings and in text",
            name
        ))),
        None => Ok(()),
    }
}

fn part(given: &Value) -> Result<PromptPart, Refusal> {
    match given {
        Value::String(_) => HostPart::deserialize(given)
            .map(PromptPart::Host)
            .map_err(|error| {
                Refusal::Invalid(Text::verbatim(format!("`ordered_prompts`: {error}")))
            }),
        _ => spoken(given).map(PromptPart::Text),
    }
}

fn spoken(given: &Value) -> Result<SpokenText, Refusal> {
    if !given.is_object() {
        return Err(Refusal::Invalid(text!(
            "a prompt must be { role, content }"
        )));
    }
    refuse_unsupported(given)?;
    Ok(SpokenText {
        role: SpeakerRole::read(&given["role"])?.unwrap_or_default(),
        content: text(given, "content")?,
    })
}

fn text(fields: &Value, name: &str) -> Result<String, Refusal> {
    match &fields[name] {
        Value::Null => Ok(String::new()),
        Value::String(text) => Ok(without_new_macros(text, "")),
        _ => Err(wrong(name, text!("a string"))),
    }
}

fn list<'a>(fields: &'a Value, name: &str) -> Result<Option<&'a Vec<Value>>, Refusal> {
    match &fields[name] {
        Value::Null => Ok(None),
        Value::Array(items) => Ok(Some(items)),
        _ => Err(wrong(name, text!("a list"))),
    }
}

fn wrong(name: &str, must: Text) -> Refusal {
    Refusal::Invalid(text!("`{}` must be {}", name, must))
}
