//! Finds what a reader would call an app whose author gave it no title.

use ember_syntax::html::{Token, Tokens, texts};

use crate::{Artifact, Runtime};

/// Digests need a title, but these tell a reader nothing.
const STAND_IN_TITLES: [&str; 3] = [
    "Untitled artifact",
    "Legacy Ember artifact",
    "Interactive HTML",
];
/// Characters.
const LONGEST: usize = 40;
/// Bytes of a script that are searched.
const SCRIPT_START: usize = 4_000;

/// Whether this is a title that Ember gives for want of the author's.
pub fn is_stand_in_title(title: &str) -> bool {
    STAND_IN_TITLES.contains(&title)
}

impl Artifact {
    /// Its title, or else its id or the first words that it shows. It is no part of the digest.
    ///
    /// ```
    /// let name = |text| ember_format::scan(text)[0].artifact().unwrap().name();
    /// assert_eq!(name("```html\n<p>Welcome<h2>旅店 &amp; Inn</h2><script>go()</script>\n```").unwrap(), "旅店 & Inn");
    /// assert_eq!(name("```js\n// Dice tray\nroll();\n```").unwrap(), "Dice tray");
    /// assert_eq!(name("```js\nb = make('button'); b.textContent = 'Open the door';\n```").unwrap(), "Open the door");
    /// assert_eq!(name("```js\nroll();\n```"), None);
    /// ```
    pub fn name(&self) -> Option<String> {
        let title = self.manifest().title.to_string();
        if !is_stand_in_title(&title) {
            return Some(title);
        }
        let words = match self.manifest().runtime {
            Runtime::Html => words_of_markup(self.source()),
            Runtime::Javascript => words_of_script(self.source()),
        };
        words.or_else(|| self.written_manifest().id)
    }
}

fn words_of_markup(markup: &str) -> Option<String> {
    let rank = |tag: &str| match tag {
        "title" => 0,
        "h1" | "h2" | "h3" | "h4" | "summary" | "legend" | "caption" => 1,
        _ => 2,
    };
    let named = texts(markup).filter(|it| is_wording(it.1) && it.1.trim() != "Document");
    let (_, text) = named.min_by_key(|it| rank(&it.0))?;
    // The tokenizer decodes character references only in an attribute.
    let attribute = format!("<a b=\"{}\">", text.replace('"', "&quot;"));
    let Some(Token::Start(tag)) = Tokens::new(&attribute).next() else {
        return None;
    };
    tag.get("b").map(shortened)
}

/// Its opening comment, or else the first string that reads like a label.
fn words_of_script(script: &str) -> Option<String> {
    let script = &script[..script.floor_char_boundary(SCRIPT_START)];
    let first_line = script.trim_start().lines().next()?;
    let comment = (first_line.strip_prefix("//")).or_else(|| first_line.strip_prefix("/*"));
    let comment = comment.map(|it| it.trim_matches(['/', '*', '-', '=', ' ']));
    if let Some(comment) = comment.filter(|it| is_wording(it)) {
        return Some(shortened(comment));
    }
    let mut rest = script;
    while let Some(at) = rest.find(['\'', '"', '`']) {
        let (string, after) = rest[at + 1..].split_once(&rest[at..=at])?;
        let is_label = string.starts_with(|it: char| it.is_uppercase() || !it.is_ascii());
        if string.trim_start().starts_with('<') {
            if let Some(words) = words_of_markup(string) {
                return Some(words);
            }
        } else if is_label && is_wording(string) {
            return Some(shortened(string));
        }
        rest = after;
    }
    None
}

fn is_wording(text: &str) -> bool {
    text.chars()
        .filter(|it| it.is_alphabetic())
        .nth(1)
        .is_some()
        && !text.contains('{')
}

fn shortened(text: &str) -> String {
    let words = Vec::from_iter(text.split_whitespace().take(LONGEST)).join(" ");
    let words = words.trim_end_matches([':', '：']);
    match words.char_indices().nth(LONGEST) {
        Some((end, _)) => format!("{}…", words[..end].trim_end()),
        None => words.into(),
    }
}
