//! What holds for every message and every artifact.
#![cfg(all(feature = "yaml", feature = "code"))]

use ember_format::{Artifact, Form, Manifest, Package, Permission, Runtime, replace_source, scan};
use ember_syntax::catalog;
use proptest::prelude::*;
use proptest::sample::{select, subsequence};
use proptest::test_runner::RngSeed;

const PIECES: &[&str] = &[
    "\n",
    "\n",
    "\n",
    "\n\n",
    "\r\n",
    "\r",
    " ",
    "    ",
    "\t",
    "> ",
    "- ",
    "1. ",
    "`",
    "``",
    "```",
    "```",
    "````",
    "~~~",
    "js",
    "html",
    "ember",
    "md",
    "```js\n",
    "```html\n",
    "```ember\n",
    "\n```\n",
    "---",
    "\n---\n",
    "id: a",
    "version: 2\nruntime: js",
    "<",
    ">",
    "</",
    "\"",
    "'",
    "=",
    "\\",
    "<div>",
    "</div>",
    "<div class=\"a\">",
    "<p ",
    "<script>",
    "</script>",
    "<style>",
    ".a{}",
    "</style>",
    "<script>go('a')</script>",
    "<div id=a></div>",
    "<p onclick=go()>",
    "<button>",
    "</button>",
    "<input a=b>",
    "<details>",
    "</details>",
    "<body>",
    "</body>",
    "<!DOCTYPE html>",
    "<pre>",
    "</pre>",
    "<svg>",
    "<!--",
    "-->",
    "<think>",
    "</think>",
    "go();",
    "//",
    "${",
    "}",
    "a",
    "Word",
    "é",
    "🐉",
    "\u{feff}",
    "\u{a0}",
];

fn soup() -> impl Strategy<Value = String> {
    prop::collection::vec(select(PIECES), 0..30).prop_map(|pieces| pieces.concat())
}

fn artifact() -> impl Strategy<Value = Artifact> {
    let title = (prop::collection::vec(any::<char>(), 0..130), soup());
    let lists = (
        subsequence(Permission::ALL.to_vec(), 0..4).prop_shuffle(),
        subsequence(catalog::aliases().collect::<Vec<_>>(), 0..4).prop_shuffle(),
    );
    (
        any::<Option<String>>(),
        title,
        select(&[Runtime::Javascript, Runtime::Html][..]),
        lists,
        soup(),
    )
        .prop_filter_map(
            "blank source",
            |(id, (characters, pieces), runtime, (permissions, libraries), source)| {
                let title = format!("{}{pieces}", String::from_iter(characters))
                    .as_str()
                    .into();
                let libraries = libraries.into_iter().map(String::from).collect();
                Artifact::new(
                    Manifest {
                        id,
                        title,
                        runtime,
                        permissions,
                        libraries,
                    },
                    &source,
                )
                .ok()
            },
        )
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(5), failure_persistence: None, cases: ProptestConfig::default().cases * 4, ..ProptestConfig::default() })]

    #[test]
    fn blocks_are_ordered_apart_and_hold_their_source(text in soup()) {
        let mut end = 0;
        for block in scan(&text) {
            prop_assert!(end <= block.span.start);
            prop_assert!(text[block.span.clone()].starts_with(['`', '~', '<']));
            prop_assert!(block.span.start <= block.source_span.start && block.source_span.end <= block.span.end);
            prop_assert!(text.get(block.source_span.clone()).is_some());
            if let Some(span) = block.artifact().err().and_then(|error| error.span()) {
                prop_assert!(block.body.get(span).is_some());
            }
            let repaired = replace_source(&text, &block, "<script>\nx()</script>");
            prop_assert!(repaired.starts_with(&text[..block.span.start]) && repaired.ends_with(&text[block.span.end..]));
            end = block.span.end;
        }
    }

    #[test]
    fn nothing_in_reasoning_or_a_longer_fence_is_a_block(text in soup()) {
        prop_assert_eq!(scan(&format!("<reasoning>{text}</reasoning>")), []);
        prop_assert_eq!(scan(&format!("{0}text\n{text}\n{0}", "`".repeat(150))), []);
    }

    #[test]
    fn no_beginning_of_a_canonical_fence_is_closed(artifact in artifact(), cut: prop::sample::Index) {
        let fence = artifact.canonical_fence();
        let beginning = &fence[..fence.floor_char_boundary(cut.index(fence.len()))];
        prop_assert!(scan(beginning).iter().all(|block| !block.closed));
    }

    #[test]
    fn an_artifact_survives_its_package_and_its_fence(artifact in artifact(), prefix in select(&["", "> ", ">   > "][..])) {
        let package = Package::parse(Package::from(artifact.clone()).to_json().as_bytes())?;
        prop_assert_eq!(package.artifact(), &artifact);
        let message = format!("Look:\n{}\nThere.", artifact.canonical_fence()).replace('\n', &format!("\n{prefix}"));
        let blocks = scan(&message);
        prop_assert_eq!(blocks.len(), 1);
        prop_assert_eq!(blocks[0].state_id(), artifact.state_id());
        prop_assert_eq!(blocks[0].artifact()?, artifact);
    }

    #[test]
    fn a_repair_reads_back_and_spares_its_neighbours(source in soup(), prefix in select(&["", "> ", "   "][..]), marker in select(&["```", "~~~"][..])) {
        let source = format!("x{}", source.replace('\r', ""));
        let text = format!("```js\na\n```\n{marker}js\n---\nid: b\n---\nb\n{marker}\n```js\nc\n```");
        let text = format!("{prefix}{}", text.replace('\n', &format!("\n{prefix}")));
        let blocks = scan(&replace_source(&text, &scan(&text)[1], &source));
        let found: Vec<_> = blocks.iter().map(|block| (block.form, block.source())).collect();
        prop_assert_eq!(found, ["a", &source, "c"].map(|source| (Form::Javascript, source)));
        prop_assert_eq!(blocks[1].declared_id(), Some("b".into()));
    }

    #[test]
    fn a_damaged_package_is_refused_or_unchanged(artifact in artifact(), at: prop::sample::Index, byte: u8) {
        let mut file = Package::from(artifact.clone()).to_json().into_bytes();
        let at = at.index(file.len());
        file[at] = byte;
        if let Ok(package) = Package::parse(&file) {
            prop_assert_eq!(package.artifact(), &artifact);
        }
    }
}
