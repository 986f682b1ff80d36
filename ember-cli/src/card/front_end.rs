//! The display-only regex script that shows a front end in place of a tag.

use ember_format::Runtime;
use serde_yaml::{Mapping, Value};
use sha2::{Digest, Sha256};

use super::escape;
use super::tree::text_of;

/// The fields that make a regex script a front end, which an author therefore cannot set.
pub const FIXED: [&str; 4] = ["findRegex", "replaceString", "markdownOnly", "promptOnly"];
/// The lines of a replacement that come before the source.
pub const LINES_BEFORE: usize = 2;

pub struct FrontEnd {
    pub tag: String,
    pub runtime: Runtime,
    /// With nothing in it that the host would change.
    pub source: String,
}

impl FrontEnd {
    /// The front end that gives this script back, but for fields that an author can set.
    pub fn of(script: &Value) -> Option<Self> {
        let pattern = text_of(&script["findRegex"])?;
        let mut letters = pattern.strip_prefix('/')?.strip_suffix("/i")?.chars();
        let mut tag = String::new();
        while let Some(letter) = letters.next() {
            tag.push(if letter == '\\' {
                letters.next()?
            } else {
                letter
            });
        }
        let (opener, rest) = text_of(&script["replaceString"])?.trim().split_once('\n')?;
        let runtime = if opener.ends_with("js") {
            Runtime::Javascript
        } else {
            Runtime::Html
        };
        let source = escape::for_replacement(runtime, rest.rsplit_once('\n')?.0).ok()?;
        let found = Self {
            tag,
            runtime,
            source,
        };
        let is_same = found.script("").iter().all(|(key, made)| {
            let is_fixed = FIXED.iter().any(|it| key == it);
            script.get(key).is_some_and(|it| !is_fixed || it == made)
        });
        let is_free = script.get("tag").is_none() && script.get("file").is_none();
        (is_same && is_free && is_tag(&found.tag)).then_some(found)
    }

    pub fn extension(&self) -> &'static str {
        match self.runtime {
            Runtime::Html => "html",
            Runtime::Javascript => "js",
        }
    }

    pub fn replacement(&self) -> String {
        let longest = self.source.split(|it| it != '`').map(str::len).max();
        let fence = "`".repeat(longest.unwrap_or(0).max(2) + 1);
        format!("\n{fence}{}\n{}\n{fence}\n", self.extension(), self.source)
    }

    pub fn script(&self, name: &str) -> Mapping {
        let mut pattern = String::new();
        for letter in self.tag.chars() {
            pattern.extend(r"\/^$.|?*+()[]{}".contains(letter).then_some('\\'));
            pattern.push(letter);
        }
        // The host wants a UUID, and the same folder should give the same card.
        let hash = format!("{:x}", Sha256::digest(&self.tag));
        let id = [0..8, 8..12, 12..16, 16..20, 20..32].map(|part| &hash[part]);
        let fields: [(&str, Value); 13] = [
            ("id", id.join("-").into()),
            ("scriptName", name.into()),
            ("findRegex", format!("/{pattern}/i").into()),
            ("replaceString", self.replacement().into()),
            ("trimStrings", Value::Sequence(Vec::new())),
            // The character's messages.
            ("placement", vec![2].into()),
            ("disabled", false.into()),
            ("markdownOnly", true.into()),
            ("promptOnly", false.into()),
            ("runOnEdit", true.into()),
            ("substituteRegex", 0.into()),
            ("minDepth", Value::Null),
            ("maxDepth", Value::Null),
        ];
        fields
            .into_iter()
            .map(|(key, it)| (key.into(), it))
            .collect()
    }
}

pub fn is_tag(text: &str) -> bool {
    !text.is_empty() && text == text.trim() && !text.contains(['\n', '\r'])
}
