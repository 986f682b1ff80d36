//! No order of events leaks a frame or prompt text, and no request has an effect without a grant.

#![no_main]

#[path = "../../ember-runtime/tests/runtime/deeds.rs"]
mod deeds;
#[allow(dead_code)]
#[path = "../../ember-runtime/tests/runtime/world.rs"]
mod world;

// The first line is the deeds, two bytes each. Every other line is a request.
libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let split = bytes
        .iter()
        .position(|&byte| byte == b'\n')
        .unwrap_or(bytes.len());
    let pairs = bytes[..split].chunks_exact(2).take(60);
    let deeds: Vec<_> = pairs
        .map(|pair| (pair[0] % deeds::KINDS, pair[1].into()))
        .collect();
    let requests = String::from_utf8_lossy(&bytes[split..]);
    deeds::check_frames_and_prompt(&deeds);
    deeds::check_nothing_happens_ungranted(&deeds, &Vec::from_iter(requests.lines()));
});
