//! The page that the loader builds, the loop guard and the limits.

use ember_analysis::catalog;
use ember_page::{self as page, CodeError, Options, Page};
use ember_syntax::Runtime::{self, Html, Javascript};
use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};

const GUARD: &str = "typeof __emberLoop=='function'&&__emberLoop();";
const STAND_IN: &str = "globalThis.Object(globalThis.__emberStandIn??(it=>it))";

fn build(runtime: Runtime, source: &str) -> Result<Page, CodeError> {
    page::build(runtime, source, &[], Options::default())
}

fn html(source: &str) -> Page {
    build(Html, source).unwrap_or_else(|error| panic!("{source}: {error}"))
}

fn rewritten(source: &str) -> String {
    build(Javascript, source).unwrap().scripts[0]
        .code
        .replace(GUARD, "G;")
        .replace(STAND_IN, "S")
}

fn aliases(page: &Page) -> String {
    page.setups
        .iter()
        .map(|setup| &*setup.alias)
        .collect::<Vec<_>>()
        .join(" ")
}

#[test]
fn every_kind_of_loop_is_guarded_in_place() {
    for (source, guarded) in [
        ("while (a);", "while (a){G;;}"),
        ("do a()\nwhile (b)", "do {G;a()}\nwhile (b)"),
        (
            "l: for (;;) for (a of b) continue l",
            "l: for (;;) {G;for (a of b) {G;continue l}}",
        ),
        (
            "if (a) for (b in c) d // e\nelse f",
            "if (a) for (b in c) {G;d} // e\nelse f",
        ),
        (
            "for await (a of b) {}top",
            "for await (a of b) {G;{}}globalThis.parent",
        ),
        ("'while (a);' // for (;;);", "'while (a);' // for (;;);"),
    ] {
        assert_eq!(rewritten(source), guarded);
    }
    let unguarded = page::build(Javascript, "for (;;);", &[], Options { guard_loops: false });
    assert_eq!(unguarded.unwrap().scripts[0].code, "for (;;);");
    assert!(
        html("<p onclick=for(;;)a(&quot;b&quot;)>")
            .html
            .contains("__emberLoop();a(&quot;b&quot;)}\">")
    );
}

#[test]
fn only_the_global_top_becomes_parent() {
    assert_eq!(
        rewritten("top.a; window?.top; self['top']; ({ top }); box.top; (top) => top; top = 1"),
        "globalThis.parent.a; window?.parent; self['parent']; ({ top:globalThis.parent }); box.top; (top) => top; top = 1"
    );
}

#[test]
fn whatever_may_be_a_location_passes_through_the_frame() {
    for (source, expected) in [
        ("location.host = a", "S((location)).host = a"),
        ("$(location).attr(a, b)", "$(S((location))).attr(a, b)"),
        ("a = { location }", "a = { location:S((location)) }"),
        ("location += a", "S((globalThis)).location += a"),
        ("[location] = a", "[S((globalThis)).location] = a"),
        (
            "({ location = location } = a)",
            "({ location:S((globalThis)).location = S((location)) } = a)",
        ),
        ("let location; location = a", "let location; location = a"),
        ("this.location = a", "S((this)).location = a"),
        (
            "(a, b).location.assign(c)",
            "(S((a, b))).location.assign(c)",
        ),
        ("top.location = a", "S((globalThis.parent)).location = a"),
        ("self[`location`] = a", "S((self))[`location`] = a"),
        ("self['loca' + 'tion']", "S((self))['loca' + 'tion']"),
        (
            "const key = 'location'; self[key]; self[a]",
            "const key = 'location'; S((self))[key]; self[a]",
        ),
        (
            "const { location: a } = self",
            "const { location: a } = S((self))",
        ),
        ("({ location: a } = self)", "({ location: a } = S((self)))"),
        (
            "Object.assign(self, { location: a }); f(self, 'location')",
            "Object.assign(S((self)), { location: a }); f(self, 'location')",
        ),
        (
            "Reflect.set(self, 'location', a)",
            "Reflect.set(S((self)), 'location', a)",
        ),
        ("a?.location.b", "S((a))?.location.b"),
        ("a?.b() // c\n.location.d", "S((a?.b()))?.\nlocation.d"),
        ("a?.b['location']", "S((a?.b))?.['location']"),
        (
            "new a.location.B(location)",
            "new (S((a))).location.B(S((location)))",
        ),
        (
            "({ a() { super.location } })",
            "({ a() { super.location } })",
        ),
        (
            "while (a) location = b",
            "while (a) {G;S((globalThis)).location = b}",
        ),
        (
            "while (a) var { location } = b",
            "while (a) {G;var { location } = S((b))}",
        ),
        ("typeof[a].location", "typeof S(([a])).location"),
        (
            "'location'; a.locations // location",
            "'location'; a.locations // location",
        ),
    ] {
        assert_eq!(rewritten(source), expected);
    }
}

#[test]
fn a_handler_is_kept_from_the_location_even_if_a_script_declares_that_name() {
    let page = html("<script>var location</script><p onclick='location = a'>");
    let markup = page.html.replace(STAND_IN, "S");
    assert!(markup.contains("S((globalThis)).location = a"), "{markup}");
}

#[test]
fn a_script_is_wrapped_only_if_it_is_valid_no_other_way() {
    for (scripts, wrapped) in [
        (
            &["var a; function f() {}", "var a; function f() {}"][..],
            &[false, false][..],
        ),
        (&["async function f() { await a }"], &[false]),
        (
            &[
                "await a",
                "await (a)",
                "for await (a of b);",
                "if (a) return",
            ],
            &[true; 4],
        ),
        (
            &["const a = 1", "let a", "var a", "let b"],
            &[false, true, true, false],
        ),
        (&["function f() {}", "class f {}"], &[false, true]),
        (
            &["let top", "var location = 'Inn'", "const root = 1"],
            &[true, true, false],
        ),
    ] {
        let source: String = scripts
            .iter()
            .map(|code| format!("<script>{code}</script>"))
            .collect();
        let found: Vec<bool> = html(&source)
            .scripts
            .iter()
            .map(|script| script.wrap.is_some())
            .collect();
        assert_eq!(found, wrapped, "{source}");
    }
    assert!(
        build(Javascript, "import _ from 'lodash'; await _")
            .unwrap()
            .scripts[0]
            .module
    );
}

#[test]
fn an_end_tag_in_a_string_does_not_end_the_script() {
    let page =
        html("<script>a = '</script>' + `<!--<script></SCRIPT>`</script><p><script>b</script>");
    let codes: Vec<_> = page.scripts.iter().map(|script| &*script.code).collect();
    assert_eq!(codes, ["a = '</script>' + `<!--<script></SCRIPT>`", "b"]);
    assert_eq!(
        html(r#"<script type=application/json>"</script>"</script>"#).texts,
        [r#""</script>""#]
    );
    assert_eq!(
        html("<script>a b</script><script>c</script>").scripts.len(),
        2
    );
}

#[test]
fn what_cannot_run_is_refused_with_its_cause_and_line() {
    for (runtime, source, cause, line) in [
        (Javascript, "\u{feff}await a;\r\nb c", "SyntaxError", 2),
        (Javascript, "a;\n}); (function () {", "SyntaxError", 2),
        (Html, "<p>\n<script>\nif (a {}</script>", "SyntaxError", 3),
        (Html, "\n<script>a()", "cut off", 2),
        (
            Html,
            "\n<SCRIPT SRC=//example.com/a.js></SCRIPT>",
            "//example.com/a.js",
            2,
        ),
        (
            Html,
            "<svg><script href='https://example.com/a.js'/></svg>",
            "example.com/a.js",
            1,
        ),
        (
            Javascript,
            "\n\nimport 'https://esm.sh/left-pad'",
            "left-pad",
            3,
        ),
    ] {
        let error = build(runtime, source).unwrap_err();
        assert!(
            error.message.contains(cause) && error.line == Some(line),
            "{source}: {error}"
        );
    }
    let unknown = page::build(Javascript, "a", &["chart".into()], Options::default()).unwrap_err();
    assert!(unknown.message.contains("\"chart\"") && unknown.message.contains("chartjs"));
}

#[test]
fn well_known_addresses_map_to_the_catalog_and_lookalikes_do_not() {
    for (address, expected) in [
        (
            "https://testingcf.jsdelivr.net/npm/pinia/+esm",
            Some("vue pinia"),
        ),
        (
            "https://cdnjs.cloudflare.com/ajax/libs/three.js/r128/three.min.js",
            Some("three"),
        ),
        (
            "https://cdnjs.cloudflare.com/ajax/libs/Chart.js/4.4.0/chart.umd.js",
            Some("chartjs"),
        ),
        (
            "https://cdn.bootcdn.net/ajax/libs/animejs/3.2.1/anime.min.js",
            Some("anime"),
        ),
        (
            "https://cdn.jsdelivr.net/npm/@tailwindcss/browser@4",
            Some("tailwind"),
        ),
        ("https://cdn.tailwindcss.com", Some("tailwind")),
        ("https://d3js.org/d3.v7.min.js", Some("d3")),
        (
            "https://code.jquery.com/ui/1.13.2/jquery-ui.js",
            Some("jquery jquery-ui"),
        ),
        ("https://esm.sh/zod@4?bundle", Some("zod")),
        ("chart.js/auto", Some("chartjs")),
        (
            "https://esm.sh/react-dom@18/client",
            Some("react react-dom"),
        ),
        (
            "https://unpkg.com/canvas-confetti@1.6.0/dist/confetti.browser.min.js",
            Some("confetti"),
        ),
        ("react-dom/server", None),
        (
            "three/addons/controls/OrbitControls.js",
            Some("three three-orbit"),
        ),
        ("three/addons/loaders/GLTFLoader.js", None),
        ("https://unpkg.com/gsap/ScrollTrigger.js", None),
        ("https://unpkg.com/d3-sankey", None),
        ("https://unpkg.com.example.com/d3", None),
        ("https://notunpkg.com/d3", None),
        ("https://cdn.jsdelivr.net/gh/someone/d3/index.js", None),
    ] {
        let page = build(Javascript, &format!("import '{address}'"));
        assert_eq!(
            page.ok().map(|page| aliases(&page)).as_deref(),
            expected,
            "{address}"
        );
    }
    let mapped = r#"<script type=importmap>{"imports":{"a/":"https://unpkg.com/klona/"}}</script>
        <script type=module>import 'a/dist/index.mjs'</script>"#;
    assert_eq!(html(mapped).setups[0].addresses, ["a/dist/index.mjs"]);
}

#[test]
fn every_library_has_its_files_pinned_and_follows_what_it_needs() {
    for alias in catalog::aliases() {
        let page = page::build(Javascript, "", &[alias.into()], Options::default()).unwrap();
        assert_eq!(page.setups.last().unwrap().alias, alias);
        for entry in page.setups.iter().flat_map(|setup| &setup.entries) {
            let file = page
                .libraries
                .iter()
                .find(|each| each.file == *entry)
                .expect(entry);
            assert_eq!(file.integrity.is_none(), entry.starts_with('/'), "{entry}");
            assert!(!page::verify_library_file(entry, b"altered"));
        }
    }
}

#[test]
fn markup_that_would_make_a_request_is_made_inert() {
    let page = html(
        "<html><base href=a><meta HTTP-EQUIV=refresh content=0><link rel=preconnect href=//a.example>\
         <link rel='stylesheet dns-prefetch' href=https://fonts.example/a><iframe>b</iframe>\
         <video SRC=https://a.example/b poster=data:, autofocus></video><template shadowrootmode=open>",
    );
    assert_eq!(
        page.html.replace("<!---->", ""),
        "<html><link rel=\"stylesheet\" data-ember-href=https://fonts.example/a>\
         <video data-ember-src=https://a.example/b poster=data:, data-ember-removed></video><template data-ember-removed=open>"
    );
}

#[test]
fn sizing_by_the_viewport_is_noticed() {
    for (source, viewport) in [
        ("<style>p { min-height: calc(100dvh - 1px) }</style>", true),
        (
            "<style>@media all { html, body { height: 100% } }</style>",
            true,
        ),
        ("<p class=min-h-screen>", true),
        ("<p style='width: 80vmin'>", true),
        ("<script>a.height = window.innerHeight</script>", true),
        ("<script>a.style.height = '50vh'</script>", true),
        (
            "<style>p { height: 100%; background: url(data:,Ab3vhQ) }</style>100vh",
            false,
        ),
    ] {
        assert_eq!(html(source).viewport, viewport, "{source}");
    }
}

/// Ways to nest: what comes first, what repeats, and what closes each repeat.
const NESTINGS: [(&str, &str, &str); 26] = [
    ("", "(", ")"),
    ("", "[", "]"),
    ("", "{", "}"),
    ("", "`${", "}`"),
    ("x=", "{a:", "}"),
    ("", "f(", ")"),
    ("", "(function(){", "})"),
    ("", "!", ""),
    ("", "- ", ""),
    ("", "a=", ""),
    ("", "a=>", ""),
    ("", "a?b:", ""),
    ("", "a**", ""),
    ("", "new ", ""),
    ("", "typeof\n", ""),
    ("", "if(a)", ""),
    ("", "if(a)b,c;else ", ""),
    ("", "if(a)do;while(b);else ", ""),
    ("", "l:", ""),
    ("x=", "class extends ", "{}"),
    ("", "a.", ""),
    ("", "a||", ""),
    ("{}/'/;", "(", ")"),
    ("x={}/'/'+", "(", ")"),
    ("if(a)/`/;", "(", ")"),
    ("<!--`\n", "(", ")"),
];

#[test]
fn no_depth_of_nesting_overflows_the_stack() {
    // Unoptimized frames are several times the size of those in the binding, which has 1 MB.
    let thread = std::thread::Builder::new().stack_size(4 << 20).spawn(|| {
        for (start, open, close) in NESTINGS {
            let nested = |depth| format!("{start}{}a{}", open.repeat(depth), close.repeat(depth));
            assert_eq!(build(Javascript, &nested(50)).err(), None, "{open}");
            for depth in [99, 199, 265, 399, 799] {
                ember_analysis::analyze(Javascript, &nested(depth));
            }
            let error = build(Javascript, &nested(30_000)).unwrap_err();
            assert!(
                error.message.contains("nests too deeply"),
                "{start}{open}: {error}"
            );
        }
    });
    thread.unwrap().join().unwrap();
    assert!(
        build(Html, &"<div>".repeat(100_000))
            .unwrap_err()
            .message
            .contains("nests")
    );
}

#[test]
fn long_flat_code_is_not_taken_for_deep_code() {
    for piece in [
        "a = !b\n",
        "if(a){}",
        "'<p>' + a + ",
        "a=b?c:d,",
        "{}/a/.test(b);",
        "do{}while(a);",
        "a++/2;",
    ] {
        assert_eq!(
            build(Javascript, &(piece.repeat(5000) + "a")).err(),
            None,
            "{piece}"
        );
    }
    assert!(
        build(
            Javascript,
            &format!("x = {{ {} }}", "a: () => !b,".repeat(5000))
        )
        .is_ok()
    );
}

fn pieces(list: &'static str) -> impl Strategy<Value = String> {
    let piece = prop::sample::select(list.split('·').collect::<Vec<_>>());
    prop::collection::vec(piece, 0..24).prop_map(|pieces| pieces.concat())
}

proptest! {
    #![proptest_config(Config { cases: 2000, rng_seed: RngSeed::Fixed(5), failure_persistence: None, ..Config::default() })]

    #[test]
    fn markup_keeps_its_lines_and_never_spells_a_frame_or_hint(source in pieces(
        "<·>·\n·\"·'·=· ·/·é·&#10;·<!--·-->·<svg>·<style>·</style>·<script>·</script>·<textarea>·<noscript>·</div>·<p ·onclick=·\
         for(;;);·iframe·<IFRAME ·<link rel=preconnect·<meta http-equiv·<base>·<script type=a>·autofocus"
    )) {
        if let Ok(page) = build(Html, &source) {
            prop_assert_eq!(page.html.matches('\n').count(), source.matches('\n').count());
            let markup = page.html.to_ascii_lowercase().replace(['\n', '>', '/'], " ") + " ";
            for opening in ["<iframe ", "<link ", "<base "] {
                prop_assert!(!markup.contains(opening), "{}", page.html);
            }
        }
    }

    #[test]
    fn guarded_code_keeps_its_lines_and_stays_valid(source in pieces(
        "while(a)·for(;;)·for(a of b)·do ·if(a)·else ·{·}·{}·;·;·\n·a·top·/·/a/·`é`·// c\n·l:·await "
    )) {
        if let Ok(page) = build(Javascript, &source) {
            let code = &page.scripts[0].code;
            prop_assert_eq!(code.lines().count(), source.lines().count());
            prop_assert_eq!(ember_analysis::analyze(Javascript, code).syntax_error, None, "{}", code);
        }
    }

    #[test]
    fn code_that_names_a_location_keeps_its_lines_and_stays_valid(source in pieces(
        "location·location·.location·?.location·['location']·?.a·.a·()·(a)·(a,a)·[a]·`a`·a·top·=·;·\n·// c\n·new ·typeof·while(a)·var{location}=·import(a)"
    )) {
        if let Ok(page) = build(Javascript, &source) {
            let code = &page.scripts[0].code;
            prop_assert_eq!(code.lines().count(), source.lines().count());
            prop_assert_eq!(ember_analysis::analyze(Javascript, code).syntax_error, None, "{}", code);
        }
    }
}
