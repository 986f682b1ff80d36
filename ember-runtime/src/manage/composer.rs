//! Takes a saved app through the message box unharmed.
//!
//! The box drops carriage returns, and sending runs macros and unescapes `\{`. So the box gets
//! the fence with those spots broken by an invisible character, which JavaScript reads as a blank,
//! and the sent message gets the exact fence back.

use ember_format::Package;

use crate::text::without_macros;

const BREAK: char = '\u{FEFF}';

/// The draft with the package's fence added.
pub(crate) fn with_fence(draft: &str, package: &Package) -> String {
    let fence = for_the_box(&package.artifact().canonical_fence());
    if draft.trim().is_empty() {
        return fence;
    }
    // After a command the fence would be part of it, and inside an open fence it would be quoted.
    if draft.trim_start().starts_with('/') || ember_format::ends_inside_fence(draft) {
        return format!("{fence}\n\n{draft}");
    }
    let breaks = draft.len() - draft.trim_end_matches('\n').len();
    format!("{draft}{}{fence}", &"\n\n"[breaks.min(2)..])
}

/// Whether the text has been through [`with_fence`] and may need putting right.
pub(crate) fn may_hold_fence(sent: &str) -> bool {
    sent.contains("```ember\n")
}

/// The sent message with the library's fences as they are packaged, if that differs.
pub(crate) fn as_packaged<'a>(
    sent: &str,
    packages: impl Iterator<Item = &'a Package>,
) -> Option<String> {
    let mut text = sent.to_owned();
    for package in packages {
        let fence = package.artifact().canonical_fence();
        let boxed = for_the_box(&fence);
        if boxed != fence {
            text = text.replace(&boxed, &fence);
        }
    }
    (text != sent).then_some(text)
}

fn for_the_box(fence: &str) -> String {
    let fence = fence.replace("\r\n", "\n").replace('\r', "\n");
    let mut out = String::with_capacity(fence.len());
    for (at, character) in fence.char_indices() {
        out.push(character);
        let rest = &fence[at + character.len_utf8()..];
        let is_live = match character {
            '{' => rest.starts_with('{'),
            '\\' => rest.starts_with(['{', '}']),
            '<' => {
                let start = &fence[at..fence.floor_char_boundary(at + 16)];
                without_macros(start).starts_with("<\u{200B}")
            }
            _ => false,
        };
        if is_live {
            out.push(BREAK);
        }
    }
    out
}
