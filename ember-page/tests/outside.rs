//! Code from elsewhere: what stands in for it, and how a fetched copy joins a page.

use std::rc::Rc;

use ember_analysis::OutsideKind::{Module, Page as LoadedPage, Script};
use ember_analysis::{Analysis, Fetched};
use ember_page::{Absence, CodeError, Options, Outside, OutsideFile, Page, Sources};
use ember_syntax::Permission;
use ember_syntax::Runtime::{self, Html, Javascript};

const MVU: &str = "https://cdn.jsdelivr.net/gh/MagicalAstrogy/MagVarUpdate/artifact/bundle.js";
const ZOD_HELPER: &str =
    "https://cdn.jsdelivr.net/gh/StageDog/tavern_resource/dist/util/mvu_zod.js";

#[test]
fn the_modules_of_mvu_are_built_in() {
    for (source, address) in [
        (format!("import '{MVU}'"), MVU),
        (format!("const url = '{MVU}'; await import(url)"), MVU),
        (
            format!("import {{ registerMvuSchema }} from '{ZOD_HELPER}'"),
            ZOD_HELPER,
        ),
    ] {
        let analysis = ember_analysis::analyze(Javascript, &source);
        let flags = (analysis.mvu, analysis.mvu_schema);
        assert_eq!(flags, (address == MVU, address == ZOD_HELPER), "{source}");
        assert_eq!(analysis.permissions(), [Permission::VariablesWrite]);
        assert!(analysis.tavern_helper && analysis.needs[0].synchronous);
        assert_eq!(analysis.unsupported, []);

        let page = ember_page::build(Javascript, &source, &[], Options::default()).unwrap();
        assert_eq!(page.modules[0].specifier, address);
        assert_eq!(page.modules[0].code.is_empty(), address == MVU);
    }
}

/// The page and the needs of `source`, where `web` has the text at each address.
fn link(
    runtime: Runtime,
    source: &str,
    web: impl Fn(&str) -> Option<String>,
) -> (Result<Page, CodeError>, Analysis) {
    let own = ember_analysis::analyze(runtime, source);
    let outside = Outside::gather(&own, &mut |wanted| {
        let from = Fetched {
            address: &wanted.named.address,
            kind: wanted.named.kind,
            import_map: wanted.import_map,
        };
        let text = web(from.address).ok_or(Absence::Declined);
        Some(text.and_then(|it| OutsideFile::read(&it, from).map(Rc::new)))
    });
    let outside = outside.unwrap();
    let sources = Sources {
        runtime,
        source,
        written: source,
        libraries: &own.libraries,
        outside: &outside,
        filled_pages: &[],
    };
    let page = ember_page::build_from(sources, Options::default());
    (page, outside.added_to(&own))
}

fn serving<'a>(files: &'a [(&str, &str)]) -> impl Fn(&str) -> Option<String> + 'a {
    |address| Some(files.iter().find(|it| address.ends_with(it.0))?.1.into())
}

fn aliases(page: &Page) -> Vec<&str> {
    page.setups.iter().map(|it| &*it.alias).collect()
}

#[test]
fn a_graph_is_followed_through_cycles_and_maps_and_read_like_inline_source() {
    let source = r#"<script type=importmap>{"imports":{"dice":"https://b.example/dice.js"}}</script>
        <script type=module>import 'https://cdn.jsdelivr.net/gh/a/b/卡/main.js'</script>"#;
    let last = format!("import '{MVU}'; while (a) ember.submit(import.meta.url)");
    let files = [
        (
            "/main.js",
            "\u{feff}import './two.js';\r\nimport '/npm/pinia/+esm'",
        ),
        (
            "/two.js",
            "export * from './main.js'; import 'dice'; _.sum()",
        ),
        ("/dice.js", &last),
    ];
    let (page, analysis) = link(Html, source, serving(&files));
    let page = page.unwrap();
    assert_eq!(aliases(&page), ["lodash", "vue", "pinia"]);
    assert_eq!(
        analysis.permissions(),
        [Permission::Submit, Permission::VariablesWrite]
    );
    assert!(analysis.mvu && analysis.needs.iter().all(|it| it.line == 2));
    let code = |name| {
        &page
            .modules
            .iter()
            .find(|it| it.specifier.ends_with(name))
            .unwrap()
            .code
    };
    assert_eq!(
        code("/main.js"),
        "import \"https://cdn.jsdelivr.net/gh/a/b/%E5%8D%A1/two.js\";\n\
         import \"https://cdn.jsdelivr.net/npm/pinia/+esm\""
    );
    assert!(
        code("/dice.js").ends_with("__emberLoop();ember.submit(\"https://b.example/dice.js\")}")
    );
}

#[test]
fn only_what_an_app_starts_with_stops_it_and_the_absent_file_is_named() {
    let files = [
        ("/a.js", "import './卡.js'"),
        ("/page.js", "<!doctype html>"),
    ];
    let failure = |source| link(Javascript, source, serving(&files)).0.unwrap_err();
    assert_eq!(
        failure("\nimport 'https://a.example/a.js'").to_string(),
        "line 2: https://a.example/卡.js is not loaded: you chose not to download it."
    );
    assert!(
        failure("import 'https://a.example/page.js'")
            .message
            .contains("SyntaxError")
    );
    assert!(
        failure("import 'left-pad'")
            .message
            .contains("whole address")
    );

    let page = link(
        Javascript,
        "import('https://a.example/a.js')",
        serving(&files),
    )
    .0;
    assert!(
        page.unwrap().modules[0]
            .code
            .starts_with("throw new Error(\"https://a.example/卡.js")
    );
}

#[test]
fn a_graph_without_end_stops_at_the_limit() {
    let web = |address: &str| Some(format!("import '{address}x'"));
    let error = link(Javascript, "import 'https://a.example/x'", web)
        .0
        .unwrap_err();
    assert!(
        error.message.contains("at most 200 outside files"),
        "{error}"
    );
}

#[test]
fn another_major_version_is_fetched_and_the_catalog_stands_in_without_it() {
    for (address, is_other) in [
        ("unpkg.com/three@0.160.0/build/three.min.js", true),
        (
            "cdnjs.cloudflare.com/ajax/libs/three.js/r134/three.min.js",
            true,
        ),
        (
            "cdnjs.cloudflare.com/ajax/libs/three.js/r128/three.min.js",
            false,
        ),
        ("cdn.jsdelivr.net/npm/chart.js@^2", true),
        ("cdn.jsdelivr.net/npm/chart.js@4.0.1", false),
        ("d3js.org/d3.v5.min.js", true),
        ("code.jquery.com/jquery-3.7.1.min.js", false),
        ("unpkg.com/jquery-ui-touch-punch@0.2.3", false),
        ("unpkg.com/vue@2.6.14", false),
        ("unpkg.com/vue@latest", false),
        ("kit.fontawesome.com/1234567890.js", false),
    ] {
        let source = format!("<script src='https://{address}'></script>");
        let fetched = link(Html, &source, |_| Some("0".into())).0.unwrap();
        assert_eq!(
            (fetched.setups.is_empty(), fetched.scripts.len()),
            (is_other, is_other.into()),
            "{address}"
        );
        let declined = link(Html, &source, |_| None).0.unwrap();
        assert!(
            !declined.setups.is_empty() && declined.scripts.is_empty(),
            "{address}"
        );
    }
}

#[test]
fn a_stylesheet_stands_in_the_page_as_text_with_whole_addresses() {
    let css = "@import 'b.css';\na{b:URL( ../c.png );d:url(\"data:a,(e)\");f:url(#g)}/*</style><iframe>*/";
    let source = "<link rel=stylesheet media=print href=https://a.example/css/a.css>";
    let (page, analysis) = link(Html, source, |_| Some(css.into()));
    let expected = "media=print data-ember-href=https://a.example/css/a.css>\
        @import 'https://a.example/css/b.css'; a{b:URL( https://a.example/c.png);\
        d:url(\"data:a,(e)\");f:url(#g)}/*\\3c /style>\\3c iframe>*/</style>";
    let html = page.unwrap().html;
    assert!(html.ends_with(expected), "{html}");
    assert_eq!(analysis.origins, ["https://a.example"]);
}

#[test]
fn a_list_of_mirrors_is_fetched_only_for_code_that_loads_such_files() {
    let list = "const all = ['https://a.example/a.js', 'https://b.example/a.html?v=2', 'https://a.example/a.png'];";
    for (code, expected) in [
        (
            "for (const it of all) await import(it)",
            &[(Module, "https://a.example/a.js")][..],
        ),
        (
            "all.map((it) => $('p').load(it))",
            &[(LoadedPage, "https://b.example/a.html?v=2")],
        ),
        (
            "document.createElement('script').src = all[0]",
            &[(Script, "https://a.example/a.js")],
        ),
        ("new Image().src = all[2]", &[]),
    ] {
        let analysis = ember_analysis::analyze(Javascript, &format!("{list}{code}"));
        let found = analysis.outside.iter().map(|it| (it.kind, &*it.address));
        assert_eq!(Vec::from_iter(found), expected, "{code}");
        assert_eq!(analysis.unsupported, [], "{code}");
    }
}
