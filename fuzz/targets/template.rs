//! Any source compiles or names one of its lines, and what is compiled is JavaScript. Text is
//! printed as it is, and a sealed value opens no macro.

#![no_main]

use ember_analysis::{analyze, normalize};
use ember_format::Runtime;
use ember_template::macros::{LIVE, mark, seal, unseal};
use ember_template::{Entry, compile, has_tags, join};

libfuzzer_sys::fuzz_target!(|source: &str| {
    let plain = normalize(source);
    match compile(source) {
        Ok(template) => {
            let body = format!("async function f(){{{}\n}}", template.code);
            let error = analyze(Runtime::Javascript, &body).syntax_error;
            // Each call that is added is one more level.
            assert!(error.is_none_or(|it| it.message.contains("nest")), "{body}");
            assert!(
                template
                    .macros
                    .iter()
                    .all(|it| has_tags(source) && !it.is_empty())
            );
        }
        Err(error) => {
            assert!(has_tags(&plain));
            assert!((1..=plain.split('\n').count()).contains(&error.line));
        }
    }

    let value = source.replace([LIVE, '\u{2063}'], "");
    let sealed = seal(&value);
    assert!(!sealed.contains("{{") && !sealed.to_lowercase().contains("<user>"));
    assert_eq!(unseal(&sealed), value);
    assert_eq!(seal(&mark(&value)), value);

    let texts = Vec::from_iter(source.split('|').take(8));
    assert!(source.ends_with(Entry::read(texts[0], source).body));
    let mut next = 0;
    for joined in join(&texts, compile) {
        assert!(joined.texts.start >= next && (joined.texts.len() == 1 || joined.compiled.is_ok()));
        next = joined.texts.end;
    }
});
