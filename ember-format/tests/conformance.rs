//! The scanner against CommonMark's examples. They are not part of the repository.

use ember_format::{Form, scan};
use serde::Deserialize;

#[derive(Deserialize)]
struct Example {
    number: u32,
    markdown: String,
    html: String,
}

/// The examples in which we differ on purpose; `docs/blocks.md` gives the reasons.
const DIFFERENT: [u32; 2] = [137, 161];

/// Labels every marker in turn as JavaScript, and collects the code that then becomes a block.
fn fenced_code(markdown: &str) -> Vec<String> {
    let mut text = markdown.to_owned();
    let mut from = 0;
    while let Some(start) = ["```", "~~~"]
        .iter()
        .filter_map(|marker| text[from..].find(marker))
        .min()
        .map(|at| from + at)
    {
        let mark = char::from(text.as_bytes()[start]);
        let info = text.len() - text[start..].trim_start_matches(mark).len();
        let labelled = format!("{}js {}", &text[..info], &text[info..]);
        from = info;
        if let Some(block) = scan(&labelled)
            .into_iter()
            .find(|block| block.span.start == start)
        {
            from = block.span.end;
            text = labelled;
        }
    }
    scan(&text)
        .into_iter()
        .filter(|block| block.form == Form::Javascript)
        .map(|block| block.body)
        .filter(|body| !body.trim().is_empty())
        .collect()
}

/// The content of the code blocks that CommonMark renders.
fn rendered_code(html: &str) -> Vec<String> {
    let content = |block: &str| {
        let code = block
            .split_once('>')?
            .1
            .split_once("</code>")?
            .0
            .strip_suffix('\n')?;
        Some(
            code.replace("&lt;", "<")
                .replace("&gt;", ">")
                .replace("&quot;", "\"")
                .replace("&amp;", "&"),
        )
    };
    html.split("<pre><code")
        .skip(1)
        .filter_map(content)
        .filter(|code| !code.trim().is_empty())
        .collect()
}

#[test]
#[ignore = "needs the conformance data"]
fn fences_start_and_end_where_commonmark_says() {
    /// Indented code in examples that also have markers. It renders as fenced code does.
    const INDENTED: [(u32, &str); 2] = [(134, "```\naaa\n```"), (280, "baz")];
    let folder =
        std::env::var("EMBER_CONFORMANCE").expect("EMBER_CONFORMANCE names the data's folder");
    let json = std::fs::read_to_string(format!("{folder}/commonmark-blocks.json")).unwrap();
    let examples: Vec<Example> = serde_json::from_str(&json).unwrap();
    let mut different = Vec::new();
    for Example {
        number,
        markdown,
        html,
    } in &examples
    {
        let fenced = markdown.contains("```") || markdown.contains("~~~");
        let mut expected = if fenced {
            rendered_code(html)
        } else {
            Vec::new()
        };
        expected.retain(|code| !INDENTED.contains(&(*number, code)));
        let found = fenced_code(markdown);
        if found != expected {
            println!("{number}: {markdown:?} gave {found:?}, not {expected:?}");
            different.push(*number);
        }
    }
    assert_eq!(different, DIFFERENT, "of {} examples", examples.len());
}
