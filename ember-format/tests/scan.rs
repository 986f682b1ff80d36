//! What becomes a block, on messages as people and models write them.

use std::fs;

use ember_format::Form::{Ember, Html, Javascript, Static};
use ember_format::{Form, ends_inside_fence, replace_source, scan};

/// Each row is a message with the form and body of each of its blocks, all of them closed.
#[track_caller]
fn assert_blocks(rows: &[(&str, &[(Form, &str)])]) {
    let mut wrong = Vec::new();
    for (text, expected) in rows {
        for line_break in ["\n", "\r\n"] {
            let text = text.replace('\n', line_break);
            let found: Vec<_> = scan(&text)
                .into_iter()
                .map(|block| (block.form, block.body, block.closed))
                .collect();
            let expected: Vec<_> = expected
                .iter()
                .map(|(form, body)| (*form, body.replace('\n', line_break), true))
                .collect();
            if found != expected {
                wrong.push(format!("{text:?}\n   gave {found:?}"));
                break;
            }
        }
    }
    assert!(wrong.is_empty(), "{}", wrong.join("\n"));
}

#[track_caller]
fn assert_no_blocks(texts: &[&str]) {
    assert_blocks(
        &texts
            .iter()
            .map(|text| (*text, &[][..]))
            .collect::<Vec<_>>(),
    );
}

/// Each text is one block of this form, alone and amid prose.
#[track_caller]
fn assert_whole(form: Form, texts: &[&str]) {
    for text in texts {
        assert_blocks(&[
            (text, &[(form, text)]),
            (
                &format!("*Before.*\n\n{text}\n\nAfter <b>that</b>."),
                &[(form, text)],
            ),
        ]);
    }
}

const GO: &[(Form, &str)] = &[(Javascript, "go();")];
const SCRIPT: &[(Form, &str)] = &[(Html, "<script>go()</script>")];

#[test]
fn every_habit_is_found_as_its_kind() {
    let folder = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/fixtures/cases");
    let expected: serde_json::Map<_, _> =
        serde_json::from_str(include_str!("fixtures/cases/expected.json")).unwrap();
    assert_eq!(expected.len(), 23);
    for (name, case) in expected {
        let clean = fs::read_to_string(format!("{folder}/{name}.md")).unwrap();
        for text in [format!("\u{feff}{}", clean.replace('\n', "\r\n")), clean] {
            let found: Vec<_> = scan(&text)
                .iter()
                .map(|block| (block.form == Static, block.closed))
                .collect();
            let wanted: &[_] = match case["kind"].as_str().unwrap() {
                "static" => &[(true, true)],
                // A JavaScript snippet is known for one only when it fails to draw.
                "not-run" if name != "teaching-snippet" => &[],
                _ => &[(false, true)],
            };
            assert_eq!(found, wanted, "{name}");
        }
    }
}

#[test]
fn markers_and_labels_may_be_written_in_any_way() {
    for text in [
        "```js\ngo();\n```",
        "~~~javascript\ngo();\n~~~\n",
        "`````JavaScript  \ngo();\n`````  \n",
        "``` JS\t\ngo();\n````",
        "\u{feff}```js\ngo();\n```",
        "```js title=\"a.js\" {1,3}\ngo();\n```",
        "```js:app.js\ngo();\n```",
        "```{.js}\ngo();\n```",
        "```language-js\ngo();\n```",
        "   ```js\n   go();\n   ```",
        "Text\n```js\ngo();\n```\nText",
        "```js\ngo();\n      ```\n\nText",
    ] {
        assert_blocks(&[(text, GO)]);
    }
    assert_no_blocks(&[
        "```json\n{}\n```",
        "```jsx\n<a/>\n```",
        "```java\ngo();\n```",
        "``js\ngo();\n``",
        "```js\n\n```",
    ]);
}

#[test]
fn quotations_and_lists_lose_their_prefixes() {
    let two: &[(Form, &str)] = &[(Javascript, "if (a)\n\n  go();")];
    assert_blocks(&[
        ("> ```js\n> if (a)\n>\n>   go();\n> ```", two),
        ("> > ```js\n>> if (a)\n> >\n> >   go();\n> > ```", two),
        ("- ```js\n  if (a)\n\n    go();\n  ```", two),
        (
            "10. Step\n\n    ```js\n    if (a)\n\n      go();\n    ```",
            two,
        ),
        ("1. a\n   - b\n     > ```js\n     > go();\n     > ```", GO),
        ("-\t```js\n\tgo();\n\t```", GO),
        ("1. Step\n   ```js\ngo();\n```\n2. Step", GO),
        (
            "> <div>\n> <script>go()</script>\n> </div>",
            &[(Html, "<div>\n<script>go()</script>\n</div>")],
        ),
    ]);
}

#[test]
fn a_span_runs_from_marker_to_marker() {
    let text = "é\r\n> ```js\r\n> ---\r\n> id: a\r\n> ---\r\n>\r\n>  go();\r\n> ```  \r\nz";
    let block = &scan(text)[0];
    assert_eq!(&text[..block.span.start], "é\r\n> ");
    assert_eq!(&text[block.span.end..], "  \r\nz");
    assert_eq!(&text[block.source_span.clone()], "go();");
    assert_eq!(
        (block.source(), block.source_line(), block.fenced()),
        ("go();", 4, true)
    );
}

#[test]
fn markers_may_be_glued_to_tags_prose_and_code() {
    assert_blocks(&[
        (
            "<details><summary>Map</summary>```html\n<script>go()</script>\n```</details>",
            SCRIPT,
        ),
        (
            "<details><summary>Map</summary>```\n<script>go()</script>```</details>",
            SCRIPT,
        ),
        (
            "<details>\n  <summary>Map</summary>\n\n    ```js\n    go();\n    ```\n</details>",
            GO,
        ),
        ("<div class=\"a\">\n```js\ngo();\n```\n</div>", GO),
        ("<状态>```\n<script>go()</script>\n```</状态>", SCRIPT),
        ("Here it is: ```js\ngo();\n```", GO),
        (
            "She smiles.```\n<script>go()</script>\n```She leaves the room.",
            SCRIPT,
        ),
        ("```js\ngo();```\n\nDone.\n\n```\nHP 3\n```", GO),
        ("```js\ngo();\n``` Now choose.", GO),
        ("See ```html\n<script>go()</script>\n``` here", SCRIPT),
        ("See ```\n<script>go()</script>\n```, she says.", SCRIPT),
        ("(```\n<script>go()</script>\n```).", SCRIPT),
        ("\u{3000}\u{3000}```js\ngo();\n\u{3000}\u{3000}```", GO),
        ("\u{200b}```\n<script>go()</script>\n\u{200b}```", SCRIPT),
        ("```html<script>go()</script>\n```", SCRIPT),
        ("```js\ngo();\n``````js\ngo();\n```", &[GO[0], GO[0]]),
        ("```js\ngo();\n``` ```js\ngo();\n```", &[GO[0], GO[0]]),
        (
            "```\n<script>go()</script>\n``````\n<body>Hi</body>\n```",
            &[SCRIPT[0], (Static, "<body>Hi</body>")],
        ),
        ("Start it with ```js\n\n```js\ngo();\n```", GO),
        ("```\nHP 3```\n\n```js\ngo();\n```", GO),
        ("Nya~~~\n~~~ Chapter two ~~~\n```js\ngo();\n```", GO),
        ("One.\n\n~~~\n\n```js\ngo();\n```", GO),
    ]);
}

#[test]
fn markers_inside_code_do_not_close_its_fence() {
    for (language, form, body) in [
        (
            "js",
            Javascript,
            "text.replace(/```/g, '```');\n// ends with ```\n/*\n * ```\n */\ngo(); // or ```",
        ),
        (
            "js",
            Javascript,
            "const s = `\n\\`\\`\\`\n`;\nconst t = '```<b>';",
        ),
        (
            "js",
            Javascript,
            "const note = `\n```\ninside\n```\n`;\ngo();",
        ),
        (
            "html",
            Html,
            "<script>\nconst s = `\n```\ninside\n```\n`;\n</script>",
        ),
        (
            "html",
            Html,
            "<textarea hidden>\n```json\n{}\n```\n</textarea>\n<script>go()</script>",
        ),
        (
            "html",
            Html,
            "<div id=data>\n```yaml\nhp: 3\n```\n</div>\n<script>go()</script>",
        ),
        (
            "",
            Html,
            "<div><span style=\"display: none\">Now:\n```\nHP 3\n```\n</span></div>\n<script>go()</script>",
        ),
        (
            "",
            Html,
            "<body>\n<div id=\"data\">\n```\nHP 3\n```\n</div>\n<script>go()</script>\n</body>",
        ),
        ("js", Javascript, "/* Usage:\n```js\ngo();\n```\n*/\ngo();"),
        ("html", Html, "<!--\n```\n-->\n<script>go()</script>"),
        (
            "html",
            Html,
            "<p>Type <code>```</code> to start</p><script>go()</script>",
        ),
    ] {
        assert_blocks(&[(
            &format!("```{language}\n{body}\n```\n\nText\n\n```js\ngo();\n```"),
            &[(form, body), GO[0]],
        )]);
    }
}

#[test]
fn a_block_with_an_open_tag_does_not_swallow_its_neighbour() {
    assert_blocks(&[
        (
            "```html\n<body><p>Hi</p>\n```\n\n```html\n<body><script>go()</script></body>\n```",
            &[
                (Static, "<body><p>Hi</p>"),
                (Html, "<body><script>go()</script></body>"),
            ],
        ),
        (
            "```html\n<pre>Hi\n```\nEnd it with `</pre>`.",
            &[(Static, "<pre>Hi")],
        ),
        (
            "```html\n<body><p>Hi</p>\n```\nThen:\n```html\n<p>Bye</p></body>\n```",
            &[(Static, "<body><p>Hi</p>"), (Static, "<p>Bye</p></body>")],
        ),
        (
            "```js\nconst tick = /`/;\n```\n\n```js\ngo(`a`);\n```",
            &[(Javascript, "const tick = /`/;"), (Javascript, "go(`a`);")],
        ),
        (
            "```js\nconst a = `cut\n```\n\n```js\ngo(`a`);\n```",
            &[(Javascript, "const a = `cut"), (Javascript, "go(`a`);")],
        ),
    ]);
}

#[test]
fn quoted_and_hidden_text_holds_no_blocks() {
    assert_no_blocks(&[
        "````markdown\n```js\ngo();\n```\n````",
        "````\n```html\n<script>go()</script>\n```\n````",
        "~~~\n```js\ngo();\n```\n~~~",
        "```md\n```js\ngo();\n```\n\n```js\ngo();\n```\n```",
        "````text\n```js\ngo();\n```",
        "```xml\n<script>go()</script>\n```",
        "Shown:\n\n    ```js\n    go();\n    ```",
        "Use `<script>go()</script>` or ``<button>`a`</button>`` or ```js go()```.",
        "<details><summary>How</summary>Write `<script>go()</script>`.</details> Done.",
        "\\<script>go()\\</script>",
        "<!--\n```js\ngo();\n```\n<script>go()</script> -->",
        "<think>\n```js\ngo();\n```\n</think>",
        "<Thinking mode=\"deep\"><button>Go</button></THINKING >",
        "<reasoning>\n```js\ngo();\n```",
        "A draft:\n```js\ngo();\n```\n<script>go()</script></think>The reply.",
        "<think>`</think>`\n```js\ngo();\n```\n</think>",
        "<div><think><script>go()</script></think></div>",
        "Put it in a <script> tag, style it in a <style> tag, and add a <button> or an <input>.",
    ]);
    assert_blocks(&[
        ("<think>```js\nnot();</think>```js\ngo();\n```", GO),
        ("```js\ngo();\n```\n<think>a</think>", GO),
        (
            "```js\nsay('<think>');\n```\n```js\ngo();\n```",
            &[(Javascript, "say('<think>');"), GO[0]],
        ),
        ("```markdown\n```js\nnot();\n```\n\n```js\ngo();\n```", GO),
        (
            "Use the <script> tag:\n```html\n<script>go()</script>\n```",
            SCRIPT,
        ),
        ("It`s late.\n```js\ngo();\n```", GO),
    ]);
}

#[test]
fn what_is_cut_off_is_not_closed() {
    for (text, in_fence) in [
        ("```js", true),
        ("```js\ngo(", true),
        ("````js\ngo();\n```\n", true),
        ("```ember\nversion: 2", true),
        ("```\n<!DOCTYPE html>\n<p>Hi", true),
        ("> ```js\n> go(\n\nLater.", false),
        ("- ```js\n  go(\n- Next", false),
        ("<script>go(", false),
        ("Text <script src=\"a", false),
        ("<div><script>go()</script><p class=\"", false),
        ("<div>Hi</div><style>p {", false),
    ] {
        let closed: Vec<_> = scan(text).iter().map(|block| block.closed).collect();
        assert_eq!(
            (closed, ends_inside_fence(text)),
            (vec![false], in_fence),
            "{text:?}"
        );
    }
    assert!(ends_inside_fence("```python\nprint("));
}

#[test]
fn unfenced_markup_with_code_or_controls_needs_a_frame() {
    assert_whole(
        Html,
        &[
            "<script>go()</script>",
            "<SCRIPT>if (a<b) go('</div>', `\n\n`)</SCRIPT>",
            "<div onclick=\"a > b && go()\">Go</div>",
            "<a href=\"javascript:go()\">Go</a>",
            "<style>p { color: red }</style>\n\n<p id=\"a\"></p>\n<!-- then -->\n<script>go()</script>",
            "<!DOCTYPE html>\n<html><body>\n\nText\n\n<script>go()</script></body></html>",
            "<div><input type=\"radio\" name=\"tab\" id=\"a\"><label for=\"a\">A</label></div>",
            "<button>Left</button> | <button>Right</button><br>\n<button>Back</button>",
            "<label for=\"n\">Name</label> <input id=\"n\">\n<button data-submit>Send</button>",
            "<div>\n<label for=\"s\">Pick</label><select id=\"s\"><option>A</select>\n\nThen\n\n<button data-submit>Send</button></div>",
            "<div>(´・ω・`)</div><script>go(`a`)</script>",
            "<div><script>go()</script>",
            "<dice-tray></dice-tray>\n<script>go()</script>",
            "<div>\n<pre>\n```\nHP 3\n```\n</pre>\n<script>go()</script></div>",
        ],
    );
    assert_blocks(&[
        (
            "You may <button>run</button> or else *quietly* <button>hide</button>.",
            &[
                (Html, "<button>run</button>"),
                (Html, "<button>hide</button>"),
            ],
        ),
        (
            "<choices>\n**Pick:**\n<button>Go</button>\n</choices>",
            &[(Html, "<button>Go</button>")],
        ),
        (
            "<details><summary>More</summary>\n\n**Pick:**\n\n<button>Go</button>\n</details>",
            &[(Html, "<button>Go</button>")],
        ),
    ]);
}

#[test]
fn an_open_element_does_not_take_an_end_tag_from_outside_its_fence() {
    assert_blocks(&[(
        "<div>\n```html\n<div id=a onclick=go()>\n```\n</div>\n\n```js\ngo();\n```",
        &[(Html, "<div id=a onclick=go()>"), (Javascript, "go();")],
    )]);
}

#[test]
fn a_bare_fence_may_start_with_an_xml_declaration() {
    for (form, markup) in [
        (Static, "<svg><circle r=\"1\"/></svg>"),
        (Html, "<html><script>go()</script></html>"),
    ] {
        let body = format!("<?xml version=\"1.0\"?>\n{markup}");
        assert_blocks(&[(&format!("```\n{body}\n```"), &[(form, &body)])]);
    }
    assert_no_blocks(&["```\n<?xml version=\"1.0\"?>\n<note><to>Ash</to></note>\n```"]);
}

#[test]
fn prose_between_a_script_and_its_markup_is_left_out_and_survives_a_repair() {
    // M is the markup and S the script. Each row has a message, its body, and the prose above and below.
    for (text, body, above, below) in [
        (
            "M\n\nShe <b>waits</b>.\n\nS",
            "M\n\n\n\nS",
            "",
            "\n\nShe <b>waits</b>.\n\n",
        ),
        ("S\n\n*She waits.*\nM", "S\n\n\nM", "\n\n*She waits.*\n", ""),
        (
            "M points\nShe waits.\nS",
            "M points\n\nS",
            "",
            "\nShe waits.\n",
        ),
        (
            "S\nShe waits.\nYou have M",
            "S\n\nYou have M",
            "\nShe waits.\n",
            "",
        ),
        ("M\nOne.\nM\nTwo.\nS", "M\nOne.\nM\n\nS", "", "\nTwo.\n"),
        ("> M\n> She waits.\n> S", "M\n\nS", "", "\n> She waits.\n> "),
        ("> S\n> She waits.\n> M", "S\n\nM", "\n> She waits.\n> ", ""),
    ] {
        for line_break in ["\n", "\r\n"] {
            let fill = |text: &str| {
                text.split('\n')
                    .map(|line| {
                        let word = |word| match word {
                            "M" => "<div onclick=go()></div>",
                            "S" => "<script>function go() {}</script>",
                            other => other,
                        };
                        line.split(' ').map(word).collect::<Vec<_>>().join(" ")
                    })
                    .collect::<Vec<_>>()
                    .join(line_break)
            };
            let (text, above, below) = (fill(text), fill(above), fill(below));
            let [block] = &scan(&text)[..] else {
                panic!("{text:?} is not one block")
            };
            assert_eq!(block.body, fill(body));
            assert_eq!(block.prose(&text), (&*above, &*below));
            let (margin, source) = (&text[..block.span.start], "<button>Go</button>");
            assert_eq!(
                replace_source(&text, block, source),
                [margin, &above, source, &below].concat()
            );
        }
    }
}

#[test]
fn markup_that_the_host_would_break_is_static() {
    assert_whole(
        Static,
        &[
            "<div>\n\n    <p>Hi</p>\n\n</div>",
            "<div>\n\t<p>Hi</p>\n</div>",
            "<svg viewBox=\"0 0 2 2\"><circle r=\"1\"/></svg>",
            "<style>.a { color: red }</style>\n<div class=\"a\">Hi</div>",
            "<details><style>b { color: red }</style><summary>A</summary><b>Hi</b></details>",
            "<div><img src=\"a.png\" onerror=\"this.remove()\"></div>",
            "<div><img src=\"a.png\" onload=\"this.style.opacity = 1\"></div>",
        ],
    );
    assert_blocks(&[
        (
            "<div style=\"color: red\">Hi</div>\n",
            &[(Static, "<div style=\"color: red\">Hi</div>")],
        ),
        ("```html\n<b>Hi</b>\n```", &[(Static, "<b>Hi</b>")]),
        (
            "```\n<table><tr><td>Hi</td></tr></table>\n```",
            &[(Static, "<table><tr><td>Hi</td></tr></table>")],
        ),
    ]);
}

#[test]
fn a_sheet_reaches_the_cards_that_prose_parts_it_from() {
    let sheet = "<style>.say { color: teal }</style>";
    let card = "<div class=\"say\">Aye</div>";
    assert_blocks(&[(
        &format!("{sheet}{card}\n\nHe nods.\n\n{card}\n\nAnd <div class=\"other\">so</div>"),
        &[
            (Static, &format!("{sheet}{card}")),
            (Static, &format!("{card}{sheet}")),
        ],
    )]);
}

#[test]
fn a_sheet_alone_goes_to_its_card_and_is_kept_from_the_host() {
    for (sheet, card) in [
        (
            ".say { top: 0 } p { color: red }",
            "<div class=\"say\">Aye</div>",
        ),
        ("#say { top: 0 }", "<div\nID = 'say'>Aye</div>"),
        ("td, th { top: 0 }", "<table><tr><td>Aye</td></tr></table>"),
        (
            ":root { --ink: red }",
            "<p style=\"color: var(--ink)\">Aye</p>",
        ),
        (".say { top: 0 }", "<span class=say>Aye</span>"),
        (".say { top: 0 }", "<style>b {}</style><p class=say>Aye</p>"),
    ] {
        let sheet = format!("<STYLE>{sheet}</STYLE>");
        let (taken, styled) = ((Static, ""), (Static, &*format!("{card}{sheet}")));
        assert_blocks(&[
            (&format!("{sheet}\nHe nods.\n{card}"), &[taken, styled]),
            (&format!("{card}\n\nHe nods.\n\n{sheet}"), &[styled, taken]),
        ]);
    }
    assert_no_blocks(&[
        "<style>q { color: red }</style>\n\nHe nods.\n\n<div>Aye</div>",
        "<style>.say { top: 0 }</style>\n\nHe says <span class=say>aye</span>.",
    ]);
}

#[test]
#[cfg(all(feature = "yaml", feature = "code"))]
fn an_app_borrows_a_sheet_without_a_change_of_its_digest() {
    let sheet = "<style>.say { color: teal }</style>";
    let card = "<div class=say><button>Aye</button></div>";
    let blocks = scan(&format!("{sheet}\n\nHe nods.\n\n{card}"));
    assert_eq!((blocks[0].form, &*blocks[0].body), (Static, ""));
    let app = blocks[1].artifact().unwrap();
    assert_eq!(app.page_source(), format!("{card}{sheet}"));
    assert_eq!(app.digest(), scan(card)[0].artifact().unwrap().digest());
}

#[test]
fn markup_with_a_variable_macro_needs_a_frame() {
    let with_macro = |text: &str| text.replace('§', "{{get_message_variable::hp}}");
    for markup in [
        "<div>HP §</div>",
        "<p>HP <b>§</b></p>",
        "<span class=hp>§</span>",
        "<progress value=§></progress>",
        "<img src=\"§\">",
        "<div><a href=\"https://example.com\">§</a></div>",
        "<div>\n\nHP <b>§</b>\n\n</div>",
        "<details><summary>State</summary>\n\nHP §\n\n</details>",
    ] {
        assert_whole(Html, &[&with_macro(markup)]);
    }
    let card = with_macro("<div>HP §</div>");
    assert_blocks(&[
        (&format!("```html\n{card}\n```"), &[(Html, &card)]),
        (
            &format!("<div>\n\n*She waits.*\n\n{card}\n</div>"),
            &[(Html, &card)],
        ),
    ]);
    assert_no_blocks(&[&with_macro("HP §, <b>low</b>, as in `<p>§</p>`.")]);
}

#[test]
fn what_the_host_shows_well_stays_with_it() {
    assert_no_blocks(&[
        "<b>Bold</b>",
        "```html\n<a href=\"page.html\">Next</a>\n```",
        "Add <script src=\"a.js\"> to the page.\n\nThen reload.",
        "<inner-voice id=\"a\"><p>*She waits.*</p></inner-voice>",
        "A <span style=\"color: red\">red</span> <a href=\"https://example.com\">link</a>, 1 < 2 and <3.",
        "<div><a href=\"https://example.com\">Map</a></div>",
        "<details><summary>Notes</summary>\n\n- **one**\n- two\n\n</details>",
        "<details>\n<summary>Notes</summary>\n\nPlain words.\n\n</details>",
        "<div align=\"center\">\n\n# Chapter one\n\n</div>",
        "<scene online=\"yes\">\n\n*She waits.*\n\n</scene>",
        "<input>I open the door.</input> <style>terse</style> <select>one</select>",
        "<options><option>Run</option></options> <select>none</select>",
        "Prose.\n\n<div class=\"note\">Hi</div>",
        "<img src=\"a.png\">",
        "```\n<Body> bruised\n<Style> casual\n<Summary>tired</Summary>\n```",
        "```\n<status>rested</status>\n```",
        "```\nif (a < b) go();\n```",
        "```html\n<meta charset=\"utf-8\">\n```",
        "```html\n<ul>\n  <li>...</li>\n</ul>\n```",
    ]);
}

#[test]
fn fifty_blocks_are_all_found_in_order() {
    let forms = [
        (Javascript, "```js\ngo();\n```"),
        (Html, "<button>Go</button>"),
        (Ember, "~~~ember\nbad\n~~~"),
    ];
    let text: String = (0..50)
        .map(|index| format!("Part {index}.\n{}\n", forms[index % 3].1))
        .collect();
    let found: Vec<_> = scan(&text)
        .into_iter()
        .map(|block| (block.form, &text[block.span]))
        .collect();
    assert_eq!(
        found,
        (0..50).map(|index| forms[index % 3]).collect::<Vec<_>>()
    );
}

#[test]
fn deep_nesting_hides_no_fence_after_it() {
    for opener in ["<div>", "<details>", "<b>", "> ", "- ", "("] {
        let text = format!("{}\n\n```js\ngo();\n```", opener.repeat(100_000));
        assert_eq!(
            scan(&text).pop().map(|block| block.body).as_deref(),
            Some("go();"),
            "{opener}"
        );
    }
}

#[test]
fn a_repair_changes_only_the_source() {
    for (text, source, repaired) in [
        (
            "a\r\n```js\r\nold\r\n```\r\nold",
            "x\ny",
            "a\r\n```js\r\nx\r\ny\r\n```\r\nold",
        ),
        (
            "- ~~~JS a\n  ---\n  id: a\n  ---\n  old\n  ~~~",
            "x\n~~~",
            "- ~~~~JS a\n  ---\n  id: a\n  ---\n  x\n  ~~~\n  ~~~~",
        ),
        (
            "> ```ember\n> version: 2\n> ---\n> ```",
            "x",
            "> ```ember\n> version: 2\n> ---\n> x\n> ```",
        ),
        ("```js\nold();```", "x // y", "```js\nx // y\n```"),
        ("```js\nold(", "x", "```js\nx\n```"),
        (
            "a <button>Old</button> b",
            "<button>New</button>",
            "a <button>New</button> b",
        ),
        (
            "a <button>Old</button> b",
            "Pick <button>New</button>",
            "a \n```html\nPick <button>New</button>\n```\n b",
        ),
        (
            "```\n<script>old</script>\n```",
            "Hi <script>x</script>",
            "```html\nHi <script>x</script>\n```",
        ),
    ] {
        assert_eq!(replace_source(text, &scan(text)[0], source), repaired);
    }
}

#[test]
fn a_picture_is_an_app_only_if_its_onload_does_more_than_change_looks() {
    for (handler, form) in [
        ("this.previousElementSibling.style.display='none'", Static),
        (
            " this.classList.add('a', 'b');\r\n this.onload = null; ",
            Static,
        ),
        (
            "this.parentNode?.classList.remove(&quot;wait&quot;)",
            Static,
        ),
        ("this.hidden=false;this.nextElementSibling.remove()", Static),
        ("start()", Html),
        ("this.style.opacity=1;start()", Html),
        ("this.style.width=this.naturalWidth+'px'", Html),
        ("this.style.color='a'+pick()+'b'", Html),
        ("this.parentElement.textContent='Ready'", Html),
    ] {
        let blocks = scan(&format!("<div><img src=a.png ONLOAD=\"{handler}\"></div>"));
        assert_eq!(blocks[0].form, form, "{handler}");
    }
}
