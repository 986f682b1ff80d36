//! Tells a whole app from the part of one that a model answers with when it saves itself work.

use std::collections::HashSet;

const ELLIPSES: [&str; 2] = ["...", "…"];
const COMMENTS: [&str; 3] = ["//", "/*", "<!--"];
/// In a comment that is new, each says that something was left out.
const LEFT_OUT: &str = "existing code|rest of the|rest of your|rest of code|rest unchanged|\
    remains the same|remain the same|stays the same|remains unchanged|remain unchanged|\
    code unchanged|same as before|omitted|其余|省略|保持不变|代码不变|原有代码|现有代码";

/// Whether `new` has a line such as `// … existing code …` that `old` did not have.
pub fn has_gap(old: &str, new: &str) -> bool {
    let known: HashSet<_> = old.lines().map(str::trim).collect();
    let mut lines = new.lines().map(str::trim).filter(|it| !known.contains(it));
    lines.any(|line| {
        let comment = COMMENTS.iter().filter_map(|mark| {
            let (before, comment) = line.split_once(mark)?;
            // Not the slashes of an address.
            (!before.ends_with(':')).then_some(comment)
        });
        let comment = comment
            .max_by_key(|it| it.len())
            .map(|it| it.trim_start().to_lowercase());
        let dots = |text: &str| ELLIPSES.iter().any(|it| text.starts_with(it));
        match comment {
            Some(text) => dots(&text) || LEFT_OUT.split('|').any(|it| text.contains(it)),
            // Dots before a name or a bracket spread a list.
            None => {
                let rest = line.trim_start_matches(['.', '…']);
                dots(line)
                    && (rest.is_empty() || (rest.starts_with(' ') && rest.ends_with(['.', '…'])))
            }
        }
    })
}

/// Whether `new` is too little to stand for `old`, or uses what only `old` declares.
pub fn is_part(old: &str, new: &str) -> bool {
    let size = |text: &str| text.split_whitespace().map(str::len).sum::<usize>();
    let lines = |text: &str| text.lines().filter(|it| !it.trim().is_empty()).count();
    let is_short = match (lines(old), lines(new)) {
        (3.., 1) => size(new) * 5 < size(old) * 4,
        _ => size(new) * 2 < size(old) && size(old) > 100,
    };
    let (kept, used) = (declared(new, false), HashSet::<&str>::from_iter(names(new)));
    let lacks = |name: &&str| used.contains(name) && !kept.contains(name);
    is_short
        || has_gap(old, new)
        || (size(new) < size(old) && declared(old, true).iter().any(lacks))
}

/// The words of the code, but for members.
fn names(code: &str) -> impl Iterator<Item = &str> {
    let words = code.split(|it: char| !it.is_alphanumeric() && !"_$.".contains(it));
    words
        .filter_map(|it| it.split('.').next())
        .filter(|it| !it.is_empty())
}

/// With `at_margin`, only what lines without indentation start by declaring.
fn declared(code: &str, at_margin: bool) -> HashSet<&str> {
    let is_keyword = |it: &&str| ["function", "const", "let", "var", "class"].contains(it);
    let mut found = HashSet::new();
    for line in code.lines() {
        if at_margin {
            let words = Vec::from_iter(names(line).take(3));
            let at = words.iter().take(2).position(is_keyword);
            found.extend(
                at.and_then(|it| words.get(it + 1))
                    .filter(|_| !line.starts_with([' ', '\t'])),
            );
            continue;
        }
        for statement in line.split(';') {
            // The left side of each of `const a = 1, { b, c } = d`.
            let sides = statement.split(',').filter_map(|it| it.split('=').next());
            let words = sides.flat_map(names).skip_while(|it| !is_keyword(it));
            found.extend(words.take_while(|it| !["of", "in"].contains(it)));
        }
    }
    found
}
