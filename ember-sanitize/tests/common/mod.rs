//! Every test cleans through here, so each of its inputs also checks the two standing promises.
#![allow(dead_code, reason = "each test file uses a part")]

use ember_sanitize::{Options, audit, sanitize};

pub fn external() -> Options {
    Options {
        external_media: true,
        own_host: "tavern.example.org".into(),
    }
}

pub fn clean_with(html: &str, options: &Options) -> String {
    let clean = sanitize(html, options).unwrap_or_else(|error| panic!("{html:?}: {error}"));
    let own = |output: &str| output.split_once("</style>").unwrap().1.to_owned();
    assert_eq!(
        audit(&clean, options),
        Ok(()),
        "{html:?} gave {:?}",
        own(&clean)
    );
    let again = sanitize(&clean, options).unwrap();
    assert_eq!(
        own(&again),
        own(&clean),
        "{html:?} changed when cleaned again"
    );
    clean
}

pub fn clean(html: &str) -> String {
    clean_with(html, &Options::default())
}

/// What is inside the stand-in for `<body>`.
pub fn body(html: &str) -> String {
    let clean = clean(html);
    let (_, rest) = clean.split_once("<inert-body>").unwrap();
    rest.strip_suffix("</inert-body></inert-html></inert-view>")
        .unwrap()
        .to_owned()
}

/// What becomes of a stylesheet.
pub fn sheet(css: &str) -> String {
    let clean = clean(&format!("<style>{css}</style>"));
    let own = clean
        .split_once("</style><style>")
        .and_then(|(_, rest)| rest.split_once("</style>"));
    own.map_or("", |(css, _)| css).to_owned()
}
