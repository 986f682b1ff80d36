//! Pacing, timeouts and size caps, on a simulated clock.

use std::collections::BTreeSet;

use ember_broker::{Order, Queue, Refusal, Request, Rules, UncheckedRequest, limits};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

fn request(body_bytes: u64) -> Request {
    let unchecked = UncheckedRequest {
        method: "POST",
        body_bytes,
        ..UncheckedRequest::get("https://example.com/")
    };
    Rules::new("localhost").check(unchecked).unwrap()
}

fn queue_of(count: usize, body_bytes: u64) -> Queue<usize> {
    let mut queue = Queue::default();
    for id in 0..count {
        assert_eq!(
            queue.push(id, request(body_bytes), 0).unwrap().len(),
            usize::from(id < 4)
        );
    }
    queue
}

#[test]
fn a_gallery_of_a_hundred_slow_pictures_loads_in_order() {
    let mut queue = queue_of(100, 0);
    for id in 0..96 {
        let now = (id as u64 / 4 + 1) * 11_999;
        assert_eq!(queue.expire(now), []);
        assert_eq!(queue.finish(id, now), [Order::Start(id + 4, request(0))]);
    }
}

#[test]
fn a_timeout_starts_when_its_request_does() {
    let mut queue = queue_of(5, 0);
    let orders = queue.expire(12_000);
    assert_eq!(
        orders[3..],
        [
            Order::Abort(3, Refusal::Silent { seconds: 12 }),
            Order::Start(4, request(0))
        ]
    );
    assert_eq!(queue.deadline(), Some(24_000));
}

#[test]
fn a_response_that_trickles_in_arrives_until_the_outer_bound() {
    let mut queue = queue_of(1, 0);
    for now in (0..limits::TOTAL_MS).step_by(11_999) {
        assert_eq!(queue.expire(now), [], "at {now}");
        assert_eq!(queue.received(0, 1, now), []);
    }
    assert_eq!(queue.deadline(), Some(limits::TOTAL_MS));
    assert_eq!(
        queue.expire(limits::TOTAL_MS),
        [Order::Abort(0, Refusal::TooSlow)]
    );
}

#[test]
fn pictures_and_uploads_may_take_longer_to_begin_but_not_to_go_on() {
    for (accept, body_bytes, seconds) in [
        ("application/json", 0, 12),
        ("text/html, image/*", 0, 12),
        ("image/*, */*;q=0.8", 0, 60),
        (" Audio/ogg", 0, 60),
        ("*/*", 1_000_000, 112),
    ] {
        let headers = [("Accept".to_owned(), accept.to_owned())];
        let unchecked = UncheckedRequest {
            url: "https://example.com/",
            method: "POST",
            headers: &headers,
            body_bytes,
        };
        let mut queue = Queue::default();
        for id in 0..2 {
            queue
                .push(id, Rules::new("localhost").check(unchecked).unwrap(), 0)
                .unwrap();
        }
        let end = seconds * 1000;
        assert_eq!(queue.expire(end - 1), [], "{accept}");
        queue.received(1, 0, end - 1);
        assert_eq!(
            queue.expire(end),
            [Order::Abort(0, Refusal::Silent { seconds })],
            "{accept}"
        );
        assert_eq!(queue.deadline(), Some(end - 1 + 12_000), "{accept}");
    }
}

#[test]
fn a_response_is_aborted_by_the_byte_that_passes_the_cap() {
    let mut queue = queue_of(5, 0);
    assert_eq!(queue.received(0, 12_000_000, 1), []);
    assert_eq!(queue.received(1, 1, 1), []);
    assert_eq!(
        queue.received(0, 1, 1),
        [
            Order::Abort(0, Refusal::TooLarge),
            Order::Start(4, request(0))
        ]
    );
    assert_eq!(queue.received(0, u64::MAX, 2), []);
}

#[test]
fn a_request_cancelled_while_waiting_is_never_sent() {
    let mut queue = queue_of(6, 0);
    assert_eq!(queue.finish(4, 1), []);
    assert_eq!(queue.finish(0, 1), [Order::Start(5, request(0))]);
}

#[test]
fn the_queue_is_bounded_in_requests_and_in_bytes() {
    for (waiting, bytes) in [(limits::WAITING, 0), (16, 1_000_000)] {
        let mut queue = queue_of(4 + waiting, bytes);
        assert_eq!(queue.push(9999, request(bytes), 0), Err(Refusal::QueueFull));
        queue.finish(0, 0);
        assert_eq!(queue.push(9999, request(bytes), 0), Ok(vec![]));
    }
}

proptest! {
    #![proptest_config(ProptestConfig {
        rng_seed: RngSeed::Fixed(5),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn four_run_whenever_four_can_and_no_request_is_lost(events in prop::collection::vec((0..6, 0..40_usize, 0..3000_u64), 0..80)) {
        let mut queue = Queue::default();
        let (mut waiting, mut running, mut now) = (BTreeSet::new(), BTreeSet::new(), 0);
        for (new_id, (kind, id, amount)) in events.into_iter().enumerate() {
            now += amount;
            let orders = match kind {
                0 => queue.expire(now),
                1 => queue.received(id, amount * 8000, now),
                2 => {
                    waiting.remove(&id);
                    running.remove(&id);
                    queue.finish(id, now)
                }
                _ => {
                    waiting.insert(new_id);
                    queue.push(new_id, request(amount), now).unwrap()
                }
            };
            for order in orders {
                match order {
                    Order::Start(id, _) => prop_assert!(waiting.pop_first() == Some(id) && running.insert(id)),
                    Order::Abort(id, _) => prop_assert!(running.remove(&id)),
                }
            }
            prop_assert_eq!(running.len(), (running.len() + waiting.len()).min(4));
            prop_assert_eq!(queue.deadline().is_some(), !running.is_empty());
        }
        prop_assert_eq!(queue.drain(), running.into_iter().chain(waiting).collect::<Vec<_>>());
        prop_assert_eq!(queue.deadline(), None);
    }
}
