use ember_runtime::protocol::*;
use serde_json::{Value, json};

use crate::world::*;

const MAP: &str = "https://i.example.com/map.png";
const SITE: [&str; 2] = ["https://example.com", "https://*.example.com"];

fn world_with(block: &str, external_media: bool) -> World {
    let mut world = World::with(&[]);
    world.external_media = external_media;
    world.say(block, false);
    world
}

/// Asks for a picture, allows its origin, and has the broker's request end like this.
fn load(world: &mut World, url: &str, end: &str) -> CallId {
    let mut request = fetch(url);
    request["media"] = json!(true);
    let call = world.call(0, request);
    if world.view(0).request.is_some() {
        world.answer(0, Choice::Allow);
    }
    let task = world.effects.iter().find_map(|it| match it {
        Effect::Act { task, work } if work["call"] == call => Some(*task),
        _ => None,
    });
    if let Some(task) = task {
        let outcome = Outcome::Ok { value: json!(end) };
        world.send(Event::Done {
            task,
            outcome,
            host: IDLE,
        });
    }
    world.wait(0);
    call
}

/// What the policy of the latest frame lets through.
fn sources(world: &mut World) -> Vec<String> {
    world.wait(0);
    let latest = world.effects.iter().rev().find_map(|it| match it {
        Effect::Mount { start, .. } => Some(start.media_sources.clone()),
        _ => None,
    });
    latest.unwrap()
}

fn cause(world: &World) -> Option<MediaFailure> {
    match world.view(0).note? {
        Note::MediaFailed { cause, .. } => Some(cause),
        _ => None,
    }
}

#[test]
fn a_site_opens_after_its_own_question_and_closes_with_either_answer() {
    for (end, revoked) in [
        ("unreadable", "media:https://example.com"),
        ("redirected", "https://i.example.com"),
    ] {
        let mut world = world_with(&app("a", ALL), false);
        load(&mut world, MAP, end);
        assert!(sources(&mut world).is_empty());
        let ConsentTopic::Permissions { origins, .. } = world.view(0).request.unwrap().about else {
            panic!()
        };
        assert_eq!(origins, ["media:https://example.com"]);
        world.answer(0, Choice::Allow);
        assert_eq!(sources(&mut world), SITE);

        world = world.reload();
        assert_eq!(sources(&mut world), SITE);
        let call = load(&mut world, MAP, end);
        assert_eq!(world.endings[&call], Ok(Value::from("direct")));

        let (app, origin) = (world.app_of(0), revoked.into());
        (world
            .engine
            .decisions()
            .revoke_for_app(app, Wanted::Origin { origin }))
        .unwrap();
        assert!(sources(&mut world).is_empty(), "{revoked}");
    }
}

#[test]
fn external_media_answers_only_for_an_untouched_app_without_the_story() {
    for (block, touched, opens) in [
        (app("a", ALL), false, true),
        (app("a", ALL), true, false),
        (bar("network.fetch"), false, false),
    ] {
        let mut world = world_with(&block, true);
        if touched {
            world.click(0);
        }
        load(&mut world, MAP, "unreadable");
        assert_eq!(sources(&mut world) == SITE, opens);
        assert_eq!(world.view(0).request.is_none(), opens);
        world.external_media = false;
        world.reconcile();
        assert!(sources(&mut world).is_empty());
    }
}

#[test]
fn a_denied_site_stays_closed_with_external_media_allowed() {
    let mut world = world_with(&app("a", ALL), false);
    let call = load(&mut world, MAP, "unreadable");
    world.answer(0, Choice::Deny);
    assert_refused(world.endings[&call].clone(), "denied");
    world.external_media = true;
    world.reconcile();
    world.command(0, Command::Restart);
    assert!(sources(&mut world).is_empty());
}

#[test]
fn a_dead_host_or_a_second_site_gets_a_reason_and_no_place_in_the_policy() {
    let mut world = world_with(&app("a", ALL), true);
    load(&mut world, "https://gone.example.net/a.png", "unreachable");
    assert_eq!(cause(&world), Some(MediaFailure::Unreachable));
    world.wait(60_000);
    load(&mut world, MAP, "unreadable");
    let call = load(&mut world, "https://example.org/a.png", "unreadable");
    assert_refused(world.endings[&call].clone(), "only one such site");
    assert_eq!(cause(&world), Some(MediaFailure::SecondSite));
    assert_eq!(sources(&mut world), SITE);
}
