//! No order of events leaks a frame or prompt text, and no request has an effect without a grant.

#![no_main]
#![allow(dead_code, reason = "the tests use more of these modules")]

#[path = "../../ember-runtime/tests/runtime/host.rs"]
mod host;
#[path = "../../ember-runtime/tests/runtime/host_story.rs"]
mod host_story;
#[path = "../../ember-runtime/tests/runtime/play.rs"]
mod play;
#[path = "../../ember-runtime/tests/runtime/world.rs"]
mod world;

// The first line is the moves, two bytes each. Every other line is a request.
libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let split = bytes
        .iter()
        .position(|&byte| byte == b'\n')
        .unwrap_or(bytes.len());
    let pairs = bytes[..split].chunks_exact(2).take(60);
    let moves: Vec<_> = pairs
        .map(|pair| (pair[0] % play::KINDS, pair[1].into()))
        .collect();
    let requests = String::from_utf8_lossy(&bytes[split..]);
    play::check_frames_and_prompt(&moves);
    play::check_nothing_happens_ungranted(&moves, &Vec::from_iter(requests.lines()));
});
