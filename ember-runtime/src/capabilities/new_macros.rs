//! Keeps an app from adding anything that the host or another extension would run.
//!
//! Lorebook entries and messages come with macros and templates of their own, which must survive
//! an app's edit. So only the tags that are new get a zero-width space.

use std::collections::HashSet;

use crate::text::without_templates;

/// How a tag opens and closes: a macro, an escaped one, and ST-Prompt-Template's code and decorators.
const TAGS: [(&str, &str); 4] = [("{{", "}}"), ("{\\{", "\n"), ("<%", "%>"), ("@@", "\n")];
/// Macros that only give a name or a part of the story.
const PLAIN: &str = "user char newline lastmessage lastusermessage lastcharmessage lastmessageid \
    get_message_variable format_message_variable get_chat_variable format_chat_variable";

/// `text`, in which only plain macros and the tags that `before` has still work.
pub fn without_new_macros(text: &str, before: &str) -> String {
    let known: HashSet<&str> = tags(before).map(|(_, tag)| tag).collect();
    // After a tag's first character, with what goes there.
    let mut cuts =
        Vec::from_iter(
            tags(text).map(|(at, tag)| match known.contains(tag) || is_plain(tag) {
                true => (at + 1, ""),
                false => (at + 1, "\u{200B}"),
            }),
        );
    cuts.sort_unstable();
    let (mut out, mut from) = (String::with_capacity(text.len()), 0);
    for (to, gap) in cuts.into_iter().chain([(text.len(), "")]) {
        // A template can also be opened by entities, and the cut keeps this off the known ones.
        out += &without_templates(&text[from..to]);
        out += gap;
        from = to;
    }
    out
}

/// Each tag with its offset. One that is left open ends where the next of its kind starts.
fn tags(text: &str) -> impl Iterator<Item = (usize, &str)> {
    TAGS.into_iter().flat_map(move |(open, close)| {
        let starts =
            (0..text.len()).filter(move |at| text.as_bytes()[*at..].starts_with(open.as_bytes()));
        starts.map(move |at| {
            let rest = &text[at + open.len()..];
            let inner = &rest[..rest.find(open).unwrap_or(rest.len())];
            let length = inner.find(close).map_or(inner.len(), |it| it + close.len());
            (at, text[at..at + open.len() + length].trim_end())
        })
    })
}

fn is_plain(tag: &str) -> bool {
    let inner = tag.strip_prefix("{{").and_then(|it| it.strip_suffix("}}"));
    let name = inner
        .and_then(|it| it.split("::").next())
        .unwrap_or_default();
    (PLAIN.split_ascii_whitespace()).any(|it| it.eq_ignore_ascii_case(name.trim()))
}

#[cfg(test)]
mod tests {
    use super::without_new_macros;

    #[test]
    fn only_new_tags_that_do_something_are_broken() {
        let before = "{{roll:d6}} <% if (night) { %> {{setvar::a::{{user}}}}\n@@activate";
        for expected in [
            before,
            "{{User}} <user> 龙 {\"a\":{\"b\":1}} {{get_message_variable::stat_data.金}}",
            "{·{setvar::a::1}} {{roll:d6}} {·{roll:d20}}",
            "<·% alert(1) %> <% if (night) { %>",
            "\\{·\\{input}} {·{{user}}}",
            "&lt;·% alert(1) %&gt;",
            "@@activate\n@·@if alert(1)",
        ] {
            let written = without_new_macros(&expected.replace('·', ""), before);
            assert_eq!(written, expected.replace('·', "\u{200B}"));
        }
    }
}
