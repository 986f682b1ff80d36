//! Sources with macros in all kinds of places, and values that try to get out of them.
//! `§` stands for a macro, and `…` for what a place holds.

use proptest::prelude::*;
use proptest::sample::select;

/// Each place is listed with whether a value must arrive there exactly.
type Places = &'static [(&'static str, bool)];

const MARKUP: Places = &[
    ("<p>§</p>", true),
    ("<p><§> &amp;§§</p>", true),
    ("<div class=§></div>", true),
    ("<div class = a§ id=b></div>", true),
    ("<div title='§' lang=\"§\"></div>", true),
    ("<img src=§ alt=&§>", true),
    ("<textarea>.<§</textarea>", true),
    ("<textarea></§></textarea>", true),
    ("<svg><title>§</title><text x=§>§</text></svg>", true),
    ("<script type=application/json>[\"§\", §]</script>", true),
    ("<script type=text/template><b class=§>§</b></script>", true),
    ("<a href=§>a</a>", false),
    ("<a href=' java§§'>a</a>", false),
    ("<form action=\"§\"></form>", false),
    (
        "<svg><a xlink:href=§><set attributeName=§ to=§ /></a></svg>",
        false,
    ),
    ("<iframe srcdoc='<b>§</b>'>§</iframe>", false),
    ("<script type=text/plain>§§</script>", false),
    ("<script type=§>§</script>", false),
    ("<xmp>§§</xmp>", false),
    ("<noscript><b title=§>§</b></noscript>", false),
    ("<!-- --§> § -->", false),
    ("<?note §?>", false),
    ("<svg><![CDATA[ § > § ]]></svg>", false),
    (
        "<svg><textarea><a onclick='f(§)'></a></textarea></svg>",
        false,
    ),
    ("<div on§=f() data-§=§></div>", false),
    ("<h§>a</h§>", false),
];
const CODE: Places = &[
    ("f('§')", true),
    ("f(\"a\\§\", '</§>')", true),
    ("f(`§ $§ ${g('§')}`)", true),
    ("f(String.raw`§`)", true),
    ("f(1 / 2, /['\"]/, '§')", true),
    ("if (a) /'/.test('§')", true),
    ("f({ '§': 1, §: 2 })", true),
    ("a.innerHTML = '<b class=§>§</b>'", true),
    ("a.innerHTML = '<b onclick=\"f(\\'§\\')\"></b>'", true),
    ("a.innerHTML = '<a href=§ style=color:§></a>'", false),
    ("f(§, a -§, () => §)", false),
    ("a\n§.b", false),
    ("f(/§/, /[§]§*/u)", false),
    ("f() /* *§/ § */ // §\n", false),
    ("f(a.§, { § })", false),
];
const CSS: Places = &[
    ("content: '§'; top: 0", false),
    ("width: §%; color: \\§; top: 0", false),
    ("background: url(§), url(\"§\"); top: 0", false),
    ("/* § */ top: calc(§ + 1px); left: 0", false),
];
const AROUND: [&str; 6] = [
    "…",
    "<!DOCTYPE html><body>…",
    "<table><tr><td>…</td></tr></table>",
    "<template>…</template>",
    "<svg><foreignObject>…</foreignObject></svg>",
    "<math><mi>…</mi></math>",
];
const ATTACKS: &str = "'·\"·`·\\·\n·\r·\u{2028}· ·\t·;·(·)·{·}·[·]·/·*·$·${·*/·/*·//·<·>·=·&·%·-·é·🐉·a·1·\
    evil()·-->·--!>·]]>·<!--·</script>·<script>·/script>·script·</style>·</textarea>·</title>·</xmp>·\
    </noscript>·<img src=x onerror=evil()>· onclick=evil() ·click·javascript:evil()·script:evil()·\
    data:text/html,<b>·&#39;·&quot;·quot;·%27·%22·@import 'a';·url(·u0027";

/// A source, and whether its first macro's value must arrive exactly.
pub fn source() -> impl Strategy<Value = (String, bool)> {
    let place = || prop_oneof![2 => plain(MARKUP), 3 => code(), 1 => css()];
    (select(&AROUND[..]), place(), place()).prop_map(|(around, (first, exact), (second, _))| {
        (around.replace('…', &(first + &second)), exact)
    })
}

pub fn value() -> impl Strategy<Value = String> {
    let piece = select(ATTACKS.split('·').collect::<Vec<_>>());
    prop::collection::vec(piece, 0..5).prop_map(|pieces| pieces.concat())
}

fn plain(places: Places) -> impl Strategy<Value = (String, bool)> {
    select(places).prop_map(|(place, exact)| (place.into(), exact))
}

fn code() -> impl Strategy<Value = (String, bool)> {
    let in_script = (
        select(CODE),
        select(
            &[
                "<script>…</script>",
                "<SCRIPT type=module>…</SCRIPT >",
                "<svg><script><![CDATA[…]]></script></svg>",
            ][..],
        ),
    )
        .prop_map(|((code, exact), script)| (script.replace('…', code), exact));
    let in_handler = in_attribute(CODE, &["onclick", "ONLOAD", "@click", "href"]);
    prop_oneof![in_script, in_handler]
}

fn css() -> impl Strategy<Value = (String, bool)> {
    let sheets = &[
        "<style>p { … } b {}</style>",
        "<svg><style>p { … } b {}</style></svg>",
    ][..];
    let in_sheet = (select(CSS), select(sheets))
        .prop_map(|((css, exact), sheet)| (sheet.replace('…', css), exact));
    prop_oneof![in_sheet, in_attribute(CSS, &["style"])]
}

/// In any quotes or none, with character references where they are needed and some where not.
fn in_attribute(
    places: Places,
    names: &'static [&'static str],
) -> impl Strategy<Value = (String, bool)> {
    let spelling = (
        select(&["=", " = ", "\n=\t"][..]),
        select(&["\"", "'", ""][..]),
        select(&["", "'\"", "/`\\("][..]),
    );
    (select(places), select(names), spelling).prop_map(
        |((content, exact), name, (equals, quote, also))| {
            let content = match name {
                "href" => {
                    let encoded = content.replace('\n', "%0A").replace("('", "(%27");
                    format!(" Java\tScript:{encoded}")
                }
                _ => content.into(),
            };
            let needed = if quote.is_empty() { " \t\n>\"'" } else { quote };
            let spell = |it: char| match needed.contains(it) || also.contains(it) {
                true => format!("&#x{:x};", u32::from(it)),
                false => it.into(),
            };
            let value: String = content.chars().map(spell).collect();
            (
                format!("<a {name}{equals}{quote}{value}{quote}></a>"),
                exact,
            )
        },
    )
}
