//! Times the sanitizer on cards of the usual size and ten times that, beside ammonia, which
//! only filters markup and passes CSS through unread. Then times the refusal of hostile input.

use std::hint::black_box;
use std::time::{Duration, Instant};

use ember_sanitize::{Options, sanitize};

const USUAL_BYTES: usize = 17_000;

fn main() {
    let options = Options::default();
    let mut ammonia = ammonia::Builder::default();
    ammonia
        .rm_clean_content_tags(["style"])
        .add_tags(["style"])
        .add_generic_attributes(["style", "class", "id"]);

    println!(
        "{:<16}{:>10}{:>10}{:>8}{:>12}",
        "card", "bytes", "ms", "MB/s", "ammonia ms"
    );
    for (name, card) in [
        (
            "status page",
            include_str!("../tests/fixtures/status-page.html"),
        ),
        (
            "inline styles",
            include_str!("../tests/fixtures/inline-panel.html"),
        ),
        ("SVG map", include_str!("../tests/fixtures/svg-map.html")),
    ] {
        for scale in [1, 10] {
            let html = card.repeat(USUAL_BYTES.div_ceil(card.len()) * scale);
            let ours = median_ms(|| {
                sanitize(black_box(&html), &options).expect("a card is within the limits")
            });
            let theirs = median_ms(|| ammonia.clean(black_box(&html)).to_string());
            let speed = html.len() as f64 / ours / 1000.0;
            println!(
                "{name:<16}{:>10}{ours:>10.3}{speed:>8.0}{theirs:>12.3}",
                html.len()
            );
        }
    }

    println!("\n{:<16}{:>10}{:>10}  outcome", "hostile", "bytes", "ms");
    let numbered = |count, each: fn(usize) -> String| (0..count).map(each).collect::<String>();
    for (name, html) in [
        ("nested tags", "<div>".repeat(100_000)),
        ("nested CSS", format!("<style>{}", "a{".repeat(100_000))),
        (
            "attributes",
            format!("<p {}>", numbered(100_000, |n| format!("a{n} "))),
        ),
        (
            "reopened tags",
            format!(
                "<p>{}{}",
                numbered(200, |n| format!("<b id={n}>")),
                "<p>x".repeat(100_000)
            ),
        ),
        (
            "stray end tags",
            "<span>".repeat(250) + &"</x>".repeat(900_000),
        ),
    ] {
        let time = median_ms(|| sanitize(black_box(&html), &options));
        println!(
            "{name:<16}{:>10}{time:>10.3}  {:?}",
            html.len(),
            sanitize(&html, &options).map(drop)
        );
    }
}

fn median_ms<T>(mut work: impl FnMut() -> T) -> f64 {
    let began = Instant::now();
    let mut times = Vec::new();
    while times.len() < 5 || began.elapsed() < Duration::from_millis(250) {
        let start = Instant::now();
        black_box(work());
        times.push(start.elapsed());
    }
    times.sort();
    times[times.len() / 2].as_secs_f64() * 1000.0
}
