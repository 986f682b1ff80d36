//! Tells a game that is played with the arrow keys, by its source.

/// Bytes. A longer source is a bundle, and names every key in some library.
const LONGEST_GAME: usize = 80_000;

pub(super) fn are_used_by(source: &str) -> bool {
    let has = |words: &[&str]| words.iter().any(|it| source.contains(it));
    let has_code = |code| {
        source
            .match_indices(code)
            .any(|(at, _)| is_key_code(&source[..at], &source[at + 2..]))
    };
    source.len() < LONGEST_GAME
        && has(&["keydown", "keyup", "keyPressed", "keyIsDown"])
        && (has(&["ArrowLeft", "ArrowRight", "LEFT_ARROW", "RIGHT_ARROW"])
            || has(&["keyCode", ".which", "keyIsDown"]) && (has_code("37") || has_code("39")))
}

/// Whether the number between these is compared, looked up or named as a key, and is no colour or length.
fn is_key_code(before: &str, after: &str) -> bool {
    let is_part = |it: char| it.is_alphanumeric() || "#._%-".contains(it);
    if before.ends_with(is_part) || after.starts_with(is_part) {
        return false;
    }
    let (before, after) = (before.trim_end(), after.trim_start());
    let name = before
        .strip_suffix([':', '='])
        .map(|it| it.trim_end().to_lowercase());
    ["==", ">=", "case", "[", "keyIsDown("]
        .iter()
        .any(|it| before.ends_with(it))
        || after.starts_with("==")
        || after.starts_with(':') && before.ends_with(['{', ','])
        || name.is_some_and(|it| it.ends_with("left") || it.ends_with("right"))
}

#[cfg(test)]
mod tests {
    #[test]
    fn only_a_number_that_stands_for_a_key_makes_a_game() {
        for (code, is_game) in [
            ("if (e.keyCode === 37) left()", true),
            ("switch (e.keyCode) { case 39: right() }", true),
            ("const moves = { 37: [-1, 0] }", true),
            ("const LEFT = 37;", true),
            ("if (held[37]) left()", true),
            ("color: #D4AF37; background: rgba(212,175,37,.39)", false),
            ("left: 37px; right: 39%; content: '&#39;'; age = 37;", false),
        ] {
            let source = format!("onkeydown = (e) => e.keyCode == 13 && send(); {code}");
            assert_eq!(super::are_used_by(&source), is_game, "{code}");
        }
    }
}
