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

const SCENE: &str = "```js\nnew Audio('assets/bgm/' + mood)\n```";

#[test]
fn the_hosts_media_needs_no_answer_but_only_goes_to_an_app_that_names_a_folder() {
    let mut world = World::with(&[SCENE, &app("a", ALL)]);
    world.host.hanging.push("readHostMedia");
    assert!(!world.asks(0, fetch("/Backgrounds/雨.jpg")));
    let work = world.acts("readHostMedia")[0];
    assert_eq!(work["path"], "/backgrounds/%E9%9B%A8.jpg");
    assert_eq!(work["mediaType"], "image/jpeg");
    for (index, path, reason) in [
        (1, "/backgrounds/a.jpg", "names a folder"),
        (0, "/characters/mira.png", "charAvatarPath"),
        (0, "/assets/a.json", "only pictures"),
        (0, "/user/files/a.png", "not a valid URL"),
    ] {
        assert_refused(world.allowed(index, fetch(path)), reason);
    }
    assert_eq!(world.acts("readHostMedia").len(), 1);
}

#[test]
fn an_app_with_the_hosts_media_gets_the_network_only_after_a_warning() {
    let both = SCENE.replace("new Audio", "fetch(next);new Audio");
    let mut world = World::with(&[&app("a", ALL), &both]);
    world.call(0, fetch(MAP));
    world.answer(0, Choice::Always);
    world.call(1, fetch(MAP));
    let ConsentTopic::Permissions { leak, .. } = world.view(1).request.unwrap().about else {
        panic!()
    };
    assert_eq!(leak, Some(Leak::Alone));
}

#[test]
fn guessing_at_names_closes_a_folder() {
    let mut world = World::with(&[SCENE]);
    world.host.hanging.push("readHostMedia");
    for guess in 0..1000 {
        world.effects.clear();
        load(&mut world, &format!("/user/images/{guess}.png"), "missing");
        world.wait(10);
    }
    assert_refused(world.allowed(0, fetch("/user/images/a.png")), "is closed");
    let call = load(&mut world, "/backgrounds/a.png", "answered");
    assert_eq!(world.endings[&call], Ok(Value::Null));
}

#[test]
fn one_answer_settles_the_requests_of_a_whole_message_and_a_later_allow_mends_them_all() {
    let bubble = |n| format!("```js\nimage.src = 'https://i.example.com/{n}.png'\n```\n\n");
    let mut world = World::with(&[&String::from_iter((0..10).map(bubble))]);
    let ask_all = |world: &mut World| {
        let frames = Vec::from_iter(world.frames.keys().copied());
        Vec::from_iter(
            frames
                .iter()
                .map(|it| world.call_from(*it, &fetch(MAP).to_string())),
        )
    };
    let requests = |world: &World| {
        let asks = |it: &&BlockView| matches!(it, BlockView::App { app } if app.request.is_some());
        world.views.values().filter(asks).count()
    };
    let calls = ask_all(&mut world);
    assert_eq!(calls.len(), 10);
    world.answer(0, Choice::Deny);
    assert_eq!(requests(&world), 0);
    for call in calls {
        assert_refused(world.endings[&call].clone(), "denied");
    }

    let denied = world.frames.clone();
    world.command(0, Command::Review);
    world.answer(0, Choice::Allow);
    assert!(world.frames.keys().all(|it| !denied.contains_key(it)));

    world = world.reload();
    ask_all(&mut world);
    assert_eq!((requests(&world), world.acts("fetch").len()), (0, 10));
}
