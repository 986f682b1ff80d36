use ember_runtime::protocol::*;

use crate::world::*;

fn standings(world: &mut World) -> Vec<Standing> {
    let wishes = world.inspection(0).wishes;
    wishes.iter().map(|wish| wish.standing).collect()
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
    world.revoke(0, "https://b.example.com");
    assert!(calls.iter().all(|call| world.endings[call].is_err()));
    assert!(
        !world
            .effects
            .iter()
            .any(|it| matches!(it, Effect::Fetch { .. }))
    );
    assert_eq!(standings(&mut world), [Standing::Allowed; 3]);
    assert_eq!(world.injected(), ["kept"]);
    world.call(0, fetch("https://b.example.com/"));
    assert!(world.card(0).ask.is_some());
}

#[test]
fn taking_a_denial_back_restarts_the_app_that_gave_up_over_it() {
    let mut world = World::with(&[&app("a", "host.inject")]);
    world.call(0, inject("x"));
    world.answer(0, Choice::Deny);
    assert_eq!(standings(&mut world), [Standing::Denied]);
    let frame = world.frame(0);
    world.revoke(0, "host.inject");
    assert_eq!(standings(&mut world), [Standing::NotAsked]);
    assert!(world.frame(0).is_some() && world.frame(0) != frame);
}
