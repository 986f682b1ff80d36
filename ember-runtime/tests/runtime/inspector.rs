use ember_runtime::protocol::*;

use crate::world::*;

fn revoke(world: &mut World, wanted: Wanted) {
    let app = world.app_of(0);
    world
        .engine
        .decisions()
        .revoke_for_app(app, wanted)
        .unwrap();
    world.wait(0);
}

fn standings(world: &mut World) -> Vec<Standing> {
    let rows = world.inspection(0).permissions;
    rows.iter().map(|row| row.standing).collect()
}

#[test]
fn a_call_that_the_manifest_does_not_list_is_diagnosed_at_its_line() {
    let mut world = World::with(&[&app("a", "").replace("root.append(1)", "ember.generate()")]);
    let diagnostics = world.inspection(0).diagnostics;
    assert_eq!(diagnostics[0].line, Some(6));
    assert!(diagnostics[0].text.ends_with("does not list host.generate"));
}

#[test]
fn revoking_an_origin_ends_its_requests_and_leaves_the_other_answers() {
    let mut world = World::with(&[&app("a", "host.inject, network.fetch")]);
    world.allowed(0, inject("kept")).unwrap();
    world.call(0, fetch("https://a.example.com/"));
    world.answer(0, Choice::Allow);
    let calls: Vec<_> = (0..8)
        .map(|_| world.call(0, fetch("https://b.example.com/")))
        .collect();
    world.answer(0, Choice::Always);

    world.effects.clear();
    revoke(
        &mut world,
        Wanted::Origin {
            origin: "https://b.example.com".into(),
        },
    );
    assert!(calls.iter().all(|call| world.endings[call].is_err()));
    assert!(world.acts("fetch").is_empty());
    assert_eq!(standings(&mut world), [Standing::Allowed; 3]);
    assert_eq!(world.injected(), ["kept"]);
    world.call(0, fetch("https://b.example.com/"));
    assert!(world.view(0).request.is_some());
}

#[test]
fn taking_a_denial_back_restarts_the_app_that_gave_up_over_it() {
    let mut world = World::with(&[&app("a", "host.inject")]);
    world.call(0, inject("x"));
    world.answer(0, Choice::Deny);
    assert_eq!(standings(&mut world), [Standing::Denied]);
    let frame = world.frame(0);
    revoke(
        &mut world,
        Wanted::Permission {
            permission: ember_format::Permission::Inject,
        },
    );
    assert_eq!(standings(&mut world), [Standing::NotAsked]);
    assert!(world.frame(0).is_some() && world.frame(0) != frame);
}
