//! Sanitized markup, parsed again, is within the allow-list, and sanitizing it changes nothing.

#![no_main]

use ember_sanitize::{Options, audit, sanitize};

libfuzzer_sys::fuzz_target!(|html: &str| {
    let options = Options {
        external_media: html.len().is_multiple_of(2),
        own_host: "tavern.example.org".into(),
    };
    if let Ok(clean) = sanitize(html, &options) {
        audit(&clean, &options).unwrap();
        assert_eq!(sanitize(&clean, &options).unwrap(), clean);
    }
});
