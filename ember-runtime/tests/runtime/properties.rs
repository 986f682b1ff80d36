use ember_format::Permission;
use ember_runtime::descriptors;
use ember_runtime::protocol::*;
use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};

use crate::play::*;
use crate::world::*;

fn moves() -> impl Strategy<Value = Vec<(u8, usize)>> {
    prop::collection::vec((0..KINDS, 0..200usize), 1..120)
}

proptest! {
    #![proptest_config(Config { rng_seed: RngSeed::Fixed(5), cases: 64, failure_persistence: None, ..Config::default() })]

    #[test]
    fn each_app_has_one_frame_and_nothing_outlives_its_message(moves in moves()) {
        check_frames_and_prompt(&moves);
    }

    #[test]
    fn nothing_reaches_the_host_without_an_allow(moves in moves()) {
        check_nothing_happens_ungranted(&moves, &[]);
    }
}

/// This also shows that the property above would notice each call, were it let through.
#[test]
fn each_call_needs_exactly_what_its_descriptor_says() {
    for descriptor in descriptors()
        .into_iter()
        .filter(|it| !it.for_scripts && (it.permission.is_some() || it.click.is_some()))
    {
        for (click, choice) in [
            (true, Choice::Allow),
            (true, Choice::Deny),
            (false, Choice::Allow),
        ] {
            let permissions = descriptor
                .permission
                .into_iter()
                .chain([Permission::VariablesRead]);
            let source = bar(&Vec::from_iter(permissions.map(Permission::name)).join(", "));
            let mut world =
                World::with(&[&source.replace("getCurrentMessageId()", "getVariables()")]);
            world.say("Hello.", true);
            world.answer(0, Choice::Allow);
            if let Some(permission) = descriptor.permission {
                let app = world.app_of(0);
                world
                    .engine
                    .decisions()
                    .revoke_for_app(app, Wanted::Permission { permission })
                    .unwrap();
                world.wait(0);
            }
            world.effects.clear();
            if click {
                world.click(0);
            }
            world.call(0, example(descriptor));
            let is_done = |world: &World| {
                world
                    .effects
                    .iter()
                    .any(|it| !matches!(it, Effect::Tell { .. }) && reaches_beyond(it, &[]))
            };
            if world.view(0).request.is_some() {
                assert!(
                    !is_done(&world),
                    "{descriptor:?} did not wait for its answer"
                );
                world.answer(0, choice);
            }
            let expected = (click || descriptor.click.is_none())
                && (choice == Choice::Allow || descriptor.permission.is_none());
            assert_eq!(
                is_done(&world),
                expected,
                "{descriptor:?}, click: {click}, {choice:?}"
            );
        }
    }
}

#[test]
fn every_permission_has_a_call_or_is_one_to_read() {
    for &permission in Permission::ALL {
        assert!(
            permission.reveals_story()
                || descriptors()
                    .iter()
                    .any(|it| it.permission == Some(permission)),
            "{permission}"
        );
    }
}
