//! Where one command of a script ends and the next begins.

/// One command's part of a script.
pub struct Piece {
    /// With its pipes unescaped.
    pub text: String,
    /// The next command gets its result, as it does not after `||`.
    pub pipes: bool,
}

/// A pipe ends a command only before one of `starts`, so a choice such as "Fight | Flee" stays whole.
pub fn split(script: &str, starts: &[char]) -> impl Iterator<Item = Piece> {
    let last_close = script.rfind("}}").unwrap_or(0);
    let mut rest = script.trim_start_matches(|it| is_separator(it) || it == '\u{feff}');
    std::iter::from_fn(move || {
        if rest.is_empty() {
            return None;
        }
        let (mut text, mut in_macro) = (String::new(), false);
        while let Some(next) = rest.chars().next() {
            let mut length = next.len_utf8();
            match next {
                '\\' if rest.starts_with("\\|") => rest = &rest[1..],
                '{' if rest.starts_with("{{") => in_macro = script.len() - rest.len() < last_close,
                '}' if rest.starts_with("}}") => in_macro = false,
                '|' if !in_macro => {
                    let following = rest.trim_start_matches(is_separator);
                    if following.is_empty() || following.starts_with(starts) {
                        break;
                    }
                    length = rest.len() - following.len();
                }
                _ => {}
            }
            text.push_str(&rest[..length]);
            rest = &rest[length..];
        }
        let pipes = !rest.starts_with("||");
        rest = rest.trim_start_matches(is_separator);
        Some(Piece { text, pipes })
    })
}

/// The first word, and what follows the blanks after it.
pub fn first_word(text: &str) -> (&str, &str) {
    let (word, rest) = text.split_once(char::is_whitespace).unwrap_or((text, ""));
    (word, rest.trim_start())
}

fn is_separator(character: char) -> bool {
    character == '|' || character.is_whitespace()
}
