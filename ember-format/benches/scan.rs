//! The scanner's speed on a 50 KB reply and on ten times that: `cargo bench -p ember-format`.

use std::hint::black_box;
use std::time::{Duration, Instant};

use ember_format::scan;

const USUAL: usize = 50_000;
const PROSE: &str =
    "*She sets the lantern down.* \"The tide turns at `dusk`,\" she says, <i>softly</i>.\n\n";
const ROW: &str = "    <div class=\"row\" style=\"gap: 4px\"><b>Rope</b> <span>2</span></div>\n";

/// A name, and the text before, the part that repeats and the text after.
const MESSAGES: [(&str, &str, &str, &str); 14] = [
    ("prose", "", PROSE, ""),
    (
        "one fenced document",
        "```html\n<body>\n",
        ROW,
        "<script>draw()</script></body>\n```",
    ),
    (
        "a fence still streaming",
        "```js\n",
        "root.append(`${rope} coils`);\n",
        "",
    ),
    (
        "many small apps",
        "",
        "Choose.\n\n```js\nroot.textContent = 'lit';\n```\n\n",
        "",
    ),
    ("one unfenced card", "<div>\n", ROW, "</div>"),
    (
        "cards that share a sheet",
        "<style>.say { color: teal }</style>\n\n",
        "He nods.\n\n<div class=\"say\">Aye.</div>\n\n",
        "",
    ),
    ("hostile: nested tags", "", "<div>", "\n```js\n"),
    ("hostile: open tags", "", "<a x=\"<a \" ", ""),
    (
        "hostile: open scripts",
        "```html\n",
        "<script>\n```\n",
        "</script>",
    ),
    ("hostile: open comments", "", "a <!-- ", ""),
    (
        "hostile: sheets amid prose",
        "",
        "<style>.a{}</style> x <div class=b>y</div> z ",
        "",
    ),
    ("hostile: markers", "", "a ``` b ~~~ c ```` ", ""),
    ("hostile: quotations", "", "> - ", ""),
    (
        "hostile: scripts amid prose",
        "",
        "<p id=a>x</p> y <script>a</script> z ",
        "",
    ),
];

fn median(text: &str) -> Duration {
    let started = Instant::now();
    let mut times = Vec::new();
    while times.len() < 5 || started.elapsed() < Duration::from_millis(200) {
        let start = Instant::now();
        black_box(scan(black_box(text)));
        times.push(start.elapsed());
    }
    times.sort();
    times[times.len() / 2]
}

fn main() {
    println!(
        "{:<30} {:>10} {:>10} {:>7}",
        "median time to scan", "50 KB", "500 KB", "growth"
    );
    for (name, before, repeated, after) in MESSAGES {
        let [usual, large] = [USUAL, USUAL * 10].map(|size| {
            median(&format!(
                "{before}{}{after}",
                repeated.repeat(size / repeated.len())
            ))
        });
        println!(
            "{name:<30} {usual:>10.1?} {large:>10.1?} {:>6.1}x",
            large.div_duration_f64(usual)
        );
    }
}
