//! No request panics or stays unanswered, and none from a denied app has an effect.

#![no_main]
#![allow(dead_code, reason = "the tests use more of these modules")]

#[path = "../../ember-runtime/tests/runtime/host.rs"]
mod host;
#[path = "../../ember-runtime/tests/runtime/host_story.rs"]
mod host_story;
#[path = "../../ember-runtime/tests/runtime/requests.rs"]
mod requests;
#[path = "../../ember-runtime/tests/runtime/world.rs"]
mod world;

use ember_runtime::protocol::Choice;

// The first byte is the user's answer. A whole request follows, or else two bytes that pick a kind
// of call and one of its values, and a text to put there.
libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let request = match bytes {
        [_, b'{', ..] => String::from_utf8_lossy(&bytes[1..]).into_owned(),
        [_, call, nth, text @ ..] => requests::example_with(
            (*call).into(),
            (*nth).into(),
            &String::from_utf8_lossy(text),
        ),
        _ => return,
    };
    let choice = if bytes[0] == b'D' {
        Choice::Deny
    } else {
        Choice::Allow
    };
    requests::check_request(&request, choice);
});
