//! Blocks lie in order inside the text, and an app's canonical fence is the same app again.

#![no_main]

use ember_format::{Artifact, Form, replace_source, scan};

libfuzzer_sys::fuzz_target!(|text: &str| {
    let mut end = 0;
    for block in scan(text) {
        assert!(end <= block.span.start && block.span.start < block.span.end);
        assert!(text.get(block.span.clone()).is_some());
        assert!(text.get(block.source_span.clone()).is_some());
        end = block.span.end;

        let replaced = replace_source(text, &block, "x");
        assert!(replaced.starts_with(text[..block.span.start].trim_end_matches([' ', '\t'])));
        assert!(replaced.ends_with(&text[end..]));
        if block.form != Form::Static
            && let Ok(artifact) = block.artifact()
        {
            assert_eq!(block.declared_id(), artifact.manifest().id);
            check_round_trip(&artifact);
        }
    }
});

fn check_round_trip(artifact: &Artifact) {
    let blocks = scan(&artifact.canonical_fence());
    assert!(blocks.len() == 1 && blocks[0].closed);
    assert_eq!(blocks[0].artifact().unwrap().digest(), artifact.digest());
}
