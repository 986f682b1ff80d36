//! One piece of text for the prompt, as `injectPrompts` and a side request's `injects` give it.

use ember_text::{Text, text};
use serde::{Deserialize, Serialize};
use serde_json::Value;
use ts_rs::TS;

use super::new_macros::without_new_macros;
use crate::limits;
use crate::refusal::Refusal;
use crate::text::utf16_len;

/// Who says something, in a prompt or in the chat.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize, TS)]
#[serde(rename_all = "camelCase")]
pub enum SpeakerRole {
    #[default]
    System,
    User,
    Assistant,
}

impl SpeakerRole {
    pub fn read(role: &Value) -> Result<Option<Self>, Refusal> {
        Option::deserialize(role)
            .map_err(|_| Refusal::Invalid(text!("`role` must be 'system', 'user' or 'assistant'")))
    }
}

#[derive(Clone, Debug, Serialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct InjectedPrompt {
    pub text: String,
    /// Messages from the end of the chat. Without it, the text is kept from the model.
    pub depth: Option<u32>,
    pub role: SpeakerRole,
    /// It can trigger lorebook entries.
    pub scan: bool,
}

impl InjectedPrompt {
    pub fn read(fields: &Value) -> Result<Self, Refusal> {
        let wrong = |name: &str, must: Text| {
            Refusal::Invalid(text!("an injected prompt's `{}` must be {}", name, must))
        };
        let text = (fields["content"].as_str())
            .filter(|it| utf16_len(it) <= limits::TEXT)
            .ok_or_else(|| {
                wrong(
                    "content",
                    text!("a string of at most {} characters", limits::TEXT),
                )
            })?;
        let depth = match &fields["depth"] {
            Value::Null => 0,
            // Cards say 999 or 9999 for "at the very start".
            depth => depth
                .as_u64()
                .ok_or_else(|| wrong("depth", text!("a whole number")))?
                .min(limits::PROMPT_DEPTH.into()),
        };
        let in_chat = match fields["position"].as_str() {
            None | Some("in_chat") => true,
            Some("none") => false,
            Some(_) => return Err(wrong("position", text!("'in_chat' or 'none'"))),
        };
        Ok(Self {
            text: without_new_macros(text, ""),
            depth: in_chat.then_some(depth as u32),
            role: SpeakerRole::read(&fields["role"])?.unwrap_or_default(),
            scan: fields["should_scan"] == true,
        })
    }
}
