use ember_format::Permission;
use ember_runtime::descriptors;
use ember_runtime::protocol::*;
use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};

use crate::allowances::{self, check_nothing_reaches_the_host_unallowed};
use crate::play::{self, check_frames_and_prompt};
use crate::requests::{check_request, example, example_with};
use crate::world::*;

fn moves(kinds: u8) -> impl Strategy<Value = Vec<(u8, usize)>> {
    prop::collection::vec((0..kinds, 0..200usize), 1..120)
}

proptest! {
    #![proptest_config(Config { rng_seed: RngSeed::Fixed(5), cases: 64, failure_persistence: None, ..Config::default() })]

    #[test]
    fn each_app_has_one_frame_and_nothing_outlives_its_message(moves in moves(play::KINDS)) {
        check_frames_and_prompt(&moves);
    }

    #[test]
    fn nothing_reaches_the_host_without_an_allow(moves in moves(allowances::KINDS)) {
        check_nothing_reaches_the_host_unallowed(&moves);
    }
}

/// What the fuzzer does, with values that have upset other programs.
#[test]
fn no_value_in_any_place_of_a_request_upsets_the_runtime() {
    let values = [
        "null",
        "-1",
        "1e308",
        "",
        "[]",
        "{}",
        "[[null]]",
        "\u{0}{{",
        "18446744073709551615",
    ];
    for call in 0..descriptors().len() {
        for nth in 0..6 {
            let value = values[(call + nth * 4) % values.len()];
            check_request(
                &example_with(call, nth, value),
                [Choice::Allow, Choice::Deny][nth % 5 / 4],
            );
        }
    }
}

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
                world.effects.iter().any(|it| match it {
                    Effect::Act { .. } => true,
                    Effect::Journal { chat, lines, .. } => {
                        !lines.is_empty() && !chat.contains("answers")
                    }
                    Effect::Resolve { json, .. } => json.starts_with(r#"{"key""#),
                    _ => false,
                })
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

#[test]
fn the_list_of_work_has_each_task_once_and_nothing_else() {
    let types = ember_runtime::typescript();
    let definition = |name: &str| {
        let rest = types
            .split_once(&format!("export type {name} = "))
            .unwrap()
            .1;
        rest.split_once("\nexport type").map_or(rest, |it| it.0)
    };
    let members = definition("Task").trim().trim_end_matches(';').split(" | ");
    let kinds = members.flat_map(|it| definition(it).split(r#""kind": ""#).skip(1));
    let mut declared = Vec::from_iter(kinds.map(|it| it.split('"').next().unwrap()));
    let mut listed = Vec::from_iter(ember_runtime::work::WORK.iter().map(|it| it.0));
    declared.sort_unstable();
    listed.sort_unstable();
    assert_eq!(listed, declared);
}
