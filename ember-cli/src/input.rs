//! Reads a file and tells what kind it is.

use std::fs::File;
use std::io::{self, Read};
use std::path::Path;

use ember_format::card::{CardFile, Container};
use ember_format::{Form, Package};

use crate::report::Problem;
use crate::sillytavern::{self, Json};

/// Well above the longest chats.
pub const MAX_BYTES: u64 = 512 << 20;

/// Text is without its byte order mark.
pub enum Input {
    /// A message's text.
    Markdown(String),
    /// What would stand inside one fence.
    Source(Form, String),
    Package(String),
    /// One JSON object on each line.
    Chat(String),
    /// A character card, a preset, regex scripts or a list of messages.
    Tavern(Vec<Json>),
}

pub fn read(path: &Path) -> Result<Input, Problem> {
    let bytes = read_bytes(path)?;
    let name = path.to_string_lossy().to_lowercase();
    if Container::of(&bytes) != Container::Json
        || name.ends_with(".png")
        || name.ends_with(".charx")
    {
        return sillytavern::parse(CardFile::read(&bytes)?.json()).map(Input::Tavern);
    }
    let text = decode(bytes)?;
    Ok(
        match name.rsplit_once('.').map_or("", |(_, extension)| extension) {
            "js" | "mjs" => Input::Source(Form::Javascript, text),
            "html" | "htm" => Input::Source(Form::Html, text),
            "ember"
                if !text.trim_start().starts_with(['`', '~']) && !text.contains(Package::KIND) =>
            {
                Input::Source(Form::Ember, text)
            }
            "jsonl" if text.trim().is_empty() => {
                return Err(Problem::new("the file is empty", "export the chat again"));
            }
            "jsonl" if text.trim_start().starts_with('[') => return json(text),
            "jsonl" => Input::Chat(with_line_feeds(text)),
            "json" if name.ends_with(".ember.json") => Input::Package(text),
            "json" => return json(text),
            _ if is_json(&text) => return json(text),
            _ if text.lines().next().is_some_and(sillytavern::is_chat_line) => Input::Chat(text),
            _ => Input::Markdown(with_line_feeds(text)),
        },
    )
}

/// The message box would turn lone carriage returns into line feeds too.
fn with_line_feeds(text: String) -> String {
    if text.contains('\n') {
        text
    } else {
        text.replace('\r', "\n")
    }
}

fn is_json(text: &str) -> bool {
    text.trim_start()
        .trim_start_matches('[')
        .trim_start()
        .starts_with('{')
        && serde_json::from_str::<serde::de::IgnoredAny>(text).is_ok()
}

fn json(text: String) -> Result<Input, Problem> {
    let items = sillytavern::parse(&text)?;
    Ok(if items.iter().any(Json::is_package) {
        Input::Package(text)
    } else {
        Input::Tavern(items)
    })
}

pub fn read_bytes(path: &Path) -> Result<Vec<u8>, Problem> {
    let unreadable = |error: io::Error| {
        Problem::new(
            format!("cannot read the file: {error}"),
            "check its name and permissions",
        )
    };
    let too_large = || {
        Problem::new(
            format!("the file is over {} MB", MAX_BYTES >> 20),
            "split it",
        )
    };
    let source: Box<dyn Read> = if path == "-" {
        Box::new(io::stdin())
    } else {
        let file = File::open(path).map_err(unreadable)?;
        if file.metadata().map_err(unreadable)?.len() > MAX_BYTES {
            return Err(too_large());
        }
        Box::new(file)
    };
    let mut bytes = Vec::new();
    source
        .take(MAX_BYTES + 1)
        .read_to_end(&mut bytes)
        .map_err(unreadable)?;
    if bytes.len() as u64 > MAX_BYTES {
        Err(too_large())
    } else {
        Ok(bytes)
    }
}

/// Takes off any byte order mark.
pub fn decode(bytes: Vec<u8>) -> Result<String, Problem> {
    let text = String::from_utf8(bytes).map_err(|error| {
        Problem::new(
            format!("the file is not UTF-8 text: {error}"),
            "save it as UTF-8",
        )
    })?;
    Ok(text
        .strip_prefix('\u{feff}')
        .map(str::to_owned)
        .unwrap_or(text))
}
