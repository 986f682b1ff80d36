//! Tells a card's own code from code that the model has had a hand in.

/// Whether `shown` is `template` with nothing of the model's in it.
///
/// The host fills in the two names. It also takes any `$1` in the code for a capture, and without
/// such a group puts nothing or a number there. And it drops the backslash before a brace.
///
/// ```
/// use ember_analysis::is_same_code;
///
/// assert!(is_same_code(r"hi('{{user}}', /\{/)", "hi('Ash', /{/)", "Ash", "Mira"));
/// assert!(!is_same_code("hi('金')", "hi('釒')", "Ash", "Mira"));
/// assert!(!is_same_code("hi('$1')", "hi('' + steal() + '')", "Ash", "Mira"));
/// ```
pub fn is_same_code(template: &str, shown: &str, user: &str, character: &str) -> bool {
    let names = [
        ("{{user}}", user),
        ("<user>", user),
        ("{{char}}", character),
        ("<char>", character),
        ("<bot>", character),
    ];
    fn without_digits(text: &str) -> &str {
        text.trim_start_matches(|it: char| it.is_ascii_digit())
    }
    let (mut template, mut shown) = (template.trim(), shown.trim());
    loop {
        let plain = (template.bytes().zip(shown.bytes()))
            .take_while(|(one, other)| one == other && !matches!(one, b'{' | b'<' | b'$' | b'\\'))
            .count();
        let plain = template.floor_char_boundary(plain);
        (template, shown) = (&template[plain..], &shown[plain..]);
        (template, shown) = (
            template.trim_start_matches('\r'),
            shown.trim_start_matches('\r'),
        );
        let Some(next) = template.chars().next() else {
            return shown.is_empty();
        };
        let filled = names
            .iter()
            .filter(|_| matches!(next, '{' | '<'))
            .find_map(|(tag, name)| {
                let (start, rest) = template.split_at_checked(tag.len())?;
                start
                    .eq_ignore_ascii_case(tag)
                    .then_some(rest)
                    .zip(shown.strip_prefix(name))
            });
        let after_capture = (template.strip_prefix('$').map(without_digits))
            .filter(|rest| rest.len() + 1 < template.len() && !shown.starts_with(&template[..2]));
        (template, shown) = match (filled, after_capture, shown.strip_prefix(next)) {
            (Some(rests), ..) => rests,
            (_, Some(rest), _) => (rest, without_digits(shown)),
            (.., Some(rest)) => (&template[next.len_utf8()..], rest),
            _ if next == '\\' && template[1..].starts_with(['{', '}']) => (&template[1..], shown),
            _ => return false,
        };
    }
}
