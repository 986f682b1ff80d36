//! Takes apart a response in which a mirror has joined several files.
//!
//! The mirror puts lines of its own before and between them, and promises nothing about those. So
//! a file is found by its size and its hash alone.

use ember_page::LibraryUse;

/// How many lines of the mirror's own may stand before a file. Its heading lists all the files.
const MAX_LINES_BETWEEN: usize = 100;

/// The texts of as many of `files` as stand in `response`, in order, up to the first that does not.
pub fn split(
    response: &str,
    files: &[LibraryUse],
    verify: impl Fn(&str, &[u8]) -> bool,
) -> Vec<String> {
    let mut rest = response;
    let take = |file: &LibraryUse| {
        let line_starts = rest.match_indices('\n').map(|(at, _)| at + 1);
        let mut starts = [0].into_iter().chain(line_starts).take(MAX_LINES_BETWEEN);
        let (text, after) = starts.find_map(|start| {
            let text = rest.get(start..start + file.bytes)?;
            verify(&file.file, text.as_bytes()).then(|| (text, &rest[start + file.bytes..]))
        })?;
        rest = after;
        Some(text.to_owned())
    };
    files.iter().map_while(take).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    const TEXTS: [&str; 3] = ["one();\n", "// 二\ntwo()", "three();\n"];

    /// Each file is named by its own text.
    fn found_in(response: &str) -> Vec<String> {
        let files = TEXTS.map(|text| LibraryUse {
            file: text.into(),
            title: String::new(),
            integrity: None,
            bytes: text.len(),
            binary: false,
        });
        split(response, &files, |file, bytes| file.as_bytes() == bytes)
    }

    #[test]
    fn files_are_found_whatever_the_mirror_puts_between_them() {
        for between in ["\n", "\n;\n", "\n/* 注释\n */\n\n"] {
            let response = format!("/**\n * Joined.\n */\n{}\n//# map", TEXTS.join(between));
            assert_eq!(found_in(&response), TEXTS, "{between:?}");
        }
    }

    #[test]
    fn nothing_is_taken_from_a_changed_file_on() {
        assert_eq!(
            found_in(&TEXTS.join("\n").replace("two", "owt")),
            TEXTS[..1]
        );
        assert!(found_in("<h1>Sign in to this network</h1>").is_empty());
    }
}
