//! Guarding keeps a script valid and on its lines, and adds nothing but guards and braces.
//! Macros can be filled into any source.

#![no_main]

use ember_format::Runtime;
use ember_page::{Options, build, macros};

const GUARD: &str = "{typeof __emberLoop=='function'&&__emberLoop();";

libfuzzer_sys::fuzz_target!(|source: &str| {
    for runtime in [Runtime::Javascript, Runtime::Html] {
        let filled = macros::expand(runtime, source, &mut |_| "</script></xmp><evil>".into());
        assert!(source.contains("evil") || !filled.contains("</script></xmp><evil>"));

        let [plain, guarded] =
            [false, true].map(|guard_loops| build(runtime, source, &[], Options { guard_loops }));
        assert_eq!(plain.is_ok(), guarded.is_ok());
        let (Ok(plain), Ok(guarded)) = (plain, guarded) else {
            continue;
        };
        assert_eq!(plain.html.lines().count(), guarded.html.lines().count());
        assert_eq!(plain.scripts.len(), guarded.scripts.len());
        for (plain, guarded) in plain.scripts.iter().zip(&guarded.scripts) {
            let bare = |code: &str| code.replace(GUARD, "").replace('}', "");
            assert_eq!(bare(&plain.code), bare(&guarded.code));
            // Each guard is one more level, which can take a script past the limit on nesting.
            let parses = |code: &str| {
                let error = ember_analysis::analyze(Runtime::Javascript, code).syntax_error;
                error.is_none_or(|it| it.message.contains("nest"))
            };
            // Browsers take `{let}` for a variable of that name, and oxc does not.
            let is_valid = |code: &str| parses(code) || parses(&code.replace("let}", "let;}"));
            assert!(!parses(&plain.code) || is_valid(&guarded.code) || plain.code == guarded.code);
        }
    }
});
