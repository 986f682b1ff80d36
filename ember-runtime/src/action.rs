//! Turns a frame's request into an action that is valid, or says what is wrong with it.

use ember_broker::{Rules, UncheckedRequest};
use ember_format::Permission;
use ember_policy::{Need, Privilege};
use serde_json::Value;
use serde_json::value::RawValue;

use crate::helper::{self, Change};
use crate::limits;
use crate::protocol::{self, Request, Step};
use crate::refusal::Refusal;
use crate::state::Scope;
use crate::text::{clipped, utf16_len};

#[derive(Debug)]
pub(crate) enum Action {
    Submit {
        text: String,
        generate: bool,
    },
    Generate,
    Inject {
        id: String,
        content: String,
        depth: u32,
        ephemeral: bool,
    },
    StateRead {
        scope: Scope,
        key: String,
    },
    StateWrite {
        scope: Scope,
        key: String,
        json: String,
    },
    Fetch {
        request: ember_broker::Request,
        font: bool,
    },
    Copy {
        text: String,
    },
    SaveFile {
        name: String,
    },
    Slash {
        steps: Vec<Step>,
    },
    Draft {
        text: String,
    },
    Variables {
        change: Change,
    },
    Greeting {
        swipe: u32,
    },
}

impl Action {
    pub fn parse(json: &str, body_bytes: u64, rules: &Rules) -> Result<Self, Refusal> {
        if utf16_len(json) > limits::MESSAGE {
            return invalid(format!(
                "a call carries at most {} characters",
                limits::MESSAGE
            ));
        }
        let request = protocol::from_json(json)
            .or_else(|error| invalid(clipped(&format!("this call is malformed: {error}"))))?;
        Ok(match request {
            Request::Submit { args } => {
                let args = Args::of("ember.submit", "{ text }", &args)?;
                Self::Submit {
                    text: args.text("text")?,
                    generate: args.flag("generate"),
                }
            }
            Request::Generate => Self::Generate,
            Request::Inject { args } => {
                let args = Args::of("ember.inject", "{ content }", &args)?;
                Self::Inject {
                    id: args.name("id", limits::INJECTION_ID, "_-")?,
                    content: args.text("content")?,
                    depth: args.depth()?,
                    ephemeral: args.flag("ephemeral"),
                }
            }
            Request::StateRead { args } => {
                let args = Args::of("ember.state.read", "{ key }", &args)?;
                Self::StateRead {
                    scope: args.scope()?,
                    key: args.key()?,
                }
            }
            Request::StateWrite { args, json } => {
                let args = Args::of("ember.state.write", "{ key, value }", &args)?;
                Self::StateWrite {
                    scope: args.scope()?,
                    key: args.key()?,
                    json: args.value(json)?,
                }
            }
            Request::Fetch {
                url,
                method,
                headers,
                font,
            } => {
                let draft = if font {
                    UncheckedRequest::get(&url)
                } else {
                    UncheckedRequest {
                        url: &url,
                        method: &method,
                        headers: &headers,
                        body_bytes,
                    }
                };
                Self::Fetch {
                    request: rules.check(draft)?,
                    font,
                }
            }
            Request::Copy { text } => Self::Copy { text },
            Request::SaveFile { .. } if body_bytes > limits::SAVED_FILE => {
                return invalid(format!(
                    "a saved file has at most {} bytes",
                    limits::SAVED_FILE
                ));
            }
            Request::SaveFile { name } => Self::SaveFile {
                name: file_name(&name),
            },
            Request::Slash { script } => Self::Slash {
                steps: helper::steps(&script)?,
            },
            Request::CreateMessages { messages, options } => Self::Submit {
                text: one_user_message(&messages, &options)?,
                generate: false,
            },
            Request::SetMessages { changes } => Self::Greeting {
                swipe: helper::wanted_greeting(&changes)?,
            },
            Request::Draft { text } if utf16_len(&text) > limits::TEXT => {
                return invalid(format!("a draft has at most {} characters", limits::TEXT));
            }
            Request::Draft { text } => Self::Draft { text },
            Request::Variables {
                of,
                tag,
                before,
                after,
            } => Self::Variables {
                change: Change::between(of, tag, &before, after)?,
            },
        })
    }

    /// What this takes from a click, or `None` when it needs no click.
    pub fn privileges(&self) -> Option<&'static [Privilege]> {
        match self {
            Self::Submit { generate: true, .. } => Some(&[Privilege::Submit, Privilege::Generate]),
            Self::Submit { .. } => Some(&[Privilege::Submit]),
            Self::Generate => Some(&[Privilege::Generate]),
            Self::Copy { .. } => Some(&[Privilege::Copy]),
            Self::SaveFile { .. } => Some(&[Privilege::SaveFile]),
            Self::Draft { .. } | Self::Greeting { .. } => Some(&[]),
            Self::Inject { .. }
            | Self::Slash { .. }
            | Self::Variables { .. }
            | Self::StateRead { .. }
            | Self::StateWrite { .. }
            | Self::Fetch { .. } => None,
        }
    }

    pub fn takes_a_turn(&self) -> bool {
        matches!(
            self,
            Self::Submit { .. } | Self::Generate | Self::Greeting { .. }
        )
    }

    /// For the log.
    pub fn describe(&self) -> String {
        match self {
            Self::Submit { text, .. } => format!("submit: {text}"),
            Self::Generate => "generate".into(),
            Self::Inject { id, depth, .. } => format!("inject {id} at depth {depth}"),
            Self::StateRead { key, .. } => format!("state.read {key}"),
            Self::StateWrite { key, .. } => format!("state.write {key}"),
            Self::Fetch { request, .. } => format!("{} {}", request.method(), request.url()),
            Self::Copy { .. } => "copy to the clipboard".into(),
            Self::SaveFile { name } => format!("save {name}"),
            Self::Slash { .. } => "triggerSlash".into(),
            Self::Draft { text } => format!("draft: {text}"),
            Self::Variables { change } => {
                format!("change {:?} variables", change.of).to_ascii_lowercase()
            }
            Self::Greeting { swipe } => format!("pick greeting {swipe}"),
        }
    }
}

impl ember_policy::Action for Action {
    fn need(&self) -> Need {
        Need::Permission(match self {
            Self::Submit { .. } => Permission::Submit,
            Self::Generate => Permission::Generate,
            Self::Inject { .. } => Permission::Inject,
            Self::StateRead { .. } => Permission::StateRead,
            Self::StateWrite { .. } => Permission::StateWrite,
            Self::Draft { .. } => Permission::Draft,
            Self::Greeting { .. } => Permission::Greeting,
            Self::Variables { change } if !change.is_empty() => Permission::VariablesWrite,
            Self::Variables { .. } | Self::Slash { .. } => return Need::Nothing,
            Self::Fetch {
                request,
                font: false,
            } => return Need::Origin(request.origin().into()),
            Self::Fetch { .. } | Self::Copy { .. } | Self::SaveFile { .. } => return Need::Nothing,
        })
    }
}

/// The object that the author passed to a method.
struct Args<'a> {
    method: &'static str,
    fields: &'a Value,
}

impl<'a> Args<'a> {
    fn of(method: &'static str, shape: &str, fields: &'a Value) -> Result<Self, Refusal> {
        if !fields.is_object() {
            return invalid(format!("pass an object, as in {method}({shape})"));
        }
        Ok(Self { method, fields })
    }

    fn wrong<T>(&self, field: &str, must: &str) -> Result<T, Refusal> {
        invalid(format!("{}: `{field}` must be {must}", self.method))
    }

    fn flag(&self, field: &str) -> bool {
        self.fields[field] == true
    }

    fn text(&self, field: &str) -> Result<String, Refusal> {
        match self.fields[field].as_str() {
            Some(text) if utf16_len(text) > limits::TEXT => {
                self.wrong(field, &format!("at most {} characters long", limits::TEXT))
            }
            Some(text) if !text.trim().is_empty() => Ok(text.to_owned()),
            _ => self.wrong(field, "a string that is not blank"),
        }
    }

    fn name(&self, field: &str, longest: usize, signs: &str) -> Result<String, Refusal> {
        let valid = |name: &str| {
            name.len() <= longest
                && name.starts_with(|it: char| it.is_ascii_alphanumeric())
                && name
                    .chars()
                    .all(|it| it.is_ascii_alphanumeric() || signs.contains(it))
        };
        match &self.fields[field] {
            Value::Null => Ok("default".into()),
            Value::String(name) if valid(name) => Ok(name.clone()),
            _ => self.wrong(
                field,
                &format!(
                    "up to {longest} ASCII letters, digits and `{signs}`, starting with a letter or digit"
                ),
            ),
        }
    }

    fn key(&self) -> Result<String, Refusal> {
        self.name("key", limits::STATE_KEY, "_.-")
    }

    fn depth(&self) -> Result<u32, Refusal> {
        let depth = &self.fields["depth"];
        match depth.as_u64().and_then(|depth| u32::try_from(depth).ok()) {
            Some(depth) if depth <= limits::INJECTION_DEPTH => Ok(depth),
            _ if depth.is_null() => Ok(0),
            _ => self.wrong(
                "depth",
                &format!("a whole number from 0 to {}", limits::INJECTION_DEPTH),
            ),
        }
    }

    fn scope(&self) -> Result<Scope, Refusal> {
        match &self.fields["scope"] {
            scope if scope.is_null() || scope == "chat" => Ok(Scope::Chat),
            scope if scope == "story" => Ok(Scope::Story),
            _ => self.wrong("scope", "'chat' or 'story'"),
        }
    }

    fn value(&self, json: Option<String>) -> Result<String, Refusal> {
        match json {
            Some(json) if json.len() > limits::STATE_VALUE => self.wrong(
                "value",
                &format!("at most {} bytes as JSON", limits::STATE_VALUE),
            ),
            Some(json) if serde_json::from_str::<&RawValue>(&json).is_ok() => Ok(json),
            _ => self.wrong(
                "value",
                "something that JSON can hold; write null to clear a key",
            ),
        }
    }
}

/// The text of the only use of `createChatMessages` that is the same as `submit`.
fn one_user_message(messages: &Value, options: &Value) -> Result<String, Refusal> {
    let message = &messages[0];
    let is_blank =
        |it: &Value| it.is_null() || *it == false || it.as_object().is_some_and(|it| it.is_empty());
    let plain = messages[1].is_null()
        && message["role"] == "user"
        && ["is_hidden", "data", "extra"]
            .iter()
            .all(|it| is_blank(&message[it]))
        && ["insert_before", "insert_at"]
            .iter()
            .all(|it| options[it].is_null() || options[it] == "end");
    if !plain {
        return Err(Refusal::Unsupported(
            "createChatMessages only adds one plain user message at the end in Ember, as in createChatMessages([{ role: 'user', message }])".into(),
        ));
    }
    let args = Args {
        method: "createChatMessages",
        fields: message,
    };
    args.text("message")
}

fn invalid<T>(message: String) -> Result<T, Refusal> {
    Err(Refusal::Invalid(message))
}

/// A name without folders, and without the direction marks that disguise an extension.
fn file_name(wanted: &str) -> String {
    let plain = |it: char| it.is_alphanumeric() || " .,_-()[]+".contains(it);
    let name: String = wanted
        .chars()
        .take(120)
        .map(|it| if plain(it) { it } else { '_' })
        .collect();
    match name.trim_matches([' ', '.']) {
        "" => "download".into(),
        name => name.into(),
    }
}
