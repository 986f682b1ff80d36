//! What follows from the user's answers and clicks.

use ember_format::Permission::{self, ChatRead, Inject, NetworkFetch, Submit};
use ember_policy::{
    Answer, CLICK_LIFETIME_MS, Clicks, Denial, Grants, MAX_DECISIONS, MAX_ORIGINS, Need, Privilege,
    Question, Ruling, Subject,
};
use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};

const SEND: Need = Need::Permission(Submit);

fn app(permissions: &[Permission]) -> Subject {
    Subject {
        source: "digest".into(),
        chat: "chat".into(),
        message: "message".into(),
        permissions: permissions.iter().copied().collect(),
        from_character: true,
        ..Subject::default()
    }
}

fn origin(host: &str) -> Need {
    Need::Origin(format!("https://{host}"))
}

fn outcome(grants: &Grants, subject: &Subject, need: Need) -> &'static str {
    match grants.ruling(subject, &need) {
        Ruling::Allowed => "allowed",
        Ruling::Open => "ask",
        Ruling::Denied(_) => "denied",
    }
}

fn answer(grants: &mut Grants, subject: &Subject, need: Need, answer: Answer) -> Question {
    assert_eq!(grants.ruling(subject, &need), Ruling::Open);
    let question = grants.question(subject, &need);
    grants.record(subject, &question, answer, 0);
    question
}

#[test]
fn a_change_in_source_chat_or_message_asks_again() {
    let (mut grants, first) = (Grants::default(), app(&[Submit]));
    answer(&mut grants, &first, SEND, Answer::Allow);
    for (other, expected, why) in [
        (
            Subject {
                title: "renamed".into(),
                ..first.clone()
            },
            "allowed",
            "the same app",
        ),
        (
            Subject {
                source: "other".into(),
                ..first.clone()
            },
            "ask",
            "edited",
        ),
        (
            Subject {
                chat: "other".into(),
                ..first.clone()
            },
            "ask",
            "another chat",
        ),
        (
            Subject {
                message: "other".into(),
                ..first.clone()
            },
            "ask",
            "another message",
        ),
        (app(&[Submit, Inject]), "allowed", "better inference"),
    ] {
        assert_eq!(outcome(&grants, &other, SEND), expected, "{why}");
    }
}

#[test]
fn one_answer_covers_the_set_and_its_named_origins_and_no_other() {
    let mut grants = Grants::default();
    let subject = Subject {
        origins: ["https://maps.example".to_owned()].into(),
        ..app(&[Submit, Inject, NetworkFetch])
    };
    assert_eq!(
        answer(&mut grants, &subject, SEND, Answer::Allow).origins,
        subject.origins
    );
    assert_eq!(
        outcome(&grants, &subject, Need::Permission(Inject)),
        "allowed"
    );
    assert_eq!(
        outcome(&grants, &subject, origin("maps.example")),
        "allowed"
    );

    let later = answer(
        &mut grants,
        &subject,
        origin("maps.example.test"),
        Answer::Deny,
    );
    assert!(
        later.permissions.is_empty(),
        "only the new origin is asked about"
    );
    assert_eq!(
        outcome(&grants, &subject, origin("maps.example.test")),
        "denied"
    );
    assert_eq!(outcome(&grants, &subject, SEND), "allowed");
    assert_eq!(grants.denied(&subject), Some(later));
}

#[test]
fn a_standing_rule_covers_the_characters_apps_in_its_chat() {
    let mut grants = Grants::default();
    let denied = Subject {
        source: "denied".into(),
        ..app(&[Submit])
    };
    answer(&mut grants, &denied, SEND, Answer::Deny);
    answer(&mut grants, &app(&[Submit]), SEND, Answer::Always);
    let next = Subject {
        source: "next".into(),
        message: "next".into(),
        ..app(&[Submit, Inject])
    };
    for (subject, need, expected, why) in [
        (next.clone(), SEND, "allowed", "a later app"),
        (
            next.clone(),
            Need::Permission(Inject),
            "ask",
            "a permission outside the rule",
        ),
        (
            Subject {
                from_character: false,
                ..next.clone()
            },
            SEND,
            "ask",
            "a user's message",
        ),
        (
            Subject {
                chat: "other".into(),
                ..next.clone()
            },
            SEND,
            "ask",
            "another chat",
        ),
        (denied, SEND, "denied", "an app that was denied by name"),
    ] {
        assert_eq!(outcome(&grants, &subject, need), expected, "{why}");
    }
    grants.rules.clear();
    assert_eq!(outcome(&grants, &next, SEND), "ask");
    assert_eq!(
        outcome(&grants, &app(&[Submit]), SEND),
        "ask",
        "the app that it was given to"
    );
}

#[test]
fn a_permission_that_is_inferred_later_is_asked_about_alone() {
    let (mut grants, wider) = (Grants::default(), app(&[Submit, Inject]));
    answer(&mut grants, &app(&[Submit]), SEND, Answer::Allow);
    let question = answer(&mut grants, &wider, Need::Permission(Inject), Answer::Deny);
    assert_eq!(question.permissions, [Inject].into());
    assert_eq!(outcome(&grants, &wider, SEND), "allowed");
}

#[test]
fn a_rule_does_not_pass_to_another_chat_of_the_same_name() {
    let within = |identity: &str| Subject {
        chat_identity: Some(identity.into()),
        message: identity.into(),
        ..app(&[Submit])
    };
    let mut grants = Grants::default();
    answer(&mut grants, &within("deleted"), SEND, Answer::Always);
    assert_eq!(outcome(&grants, &within("new"), SEND), "ask");
}

#[test]
fn a_stale_tab_adds_its_answer_and_brings_back_none() {
    let other = Subject {
        message: "other".into(),
        ..app(&[Inject])
    };
    let mut loaded = Grants::default();
    answer(&mut loaded, &app(&[Submit]), SEND, Answer::Always);
    let (mut stored, mut stale) = (loaded.clone(), loaded.clone());
    stored.revoke(&app(&[Submit]), &SEND);
    answer(&mut stale, &other, Need::Permission(Inject), Answer::Allow);
    stored.merge(&loaded, &stale);
    assert_eq!(outcome(&stored, &app(&[Submit]), SEND), "ask");
    assert!(stored.allows(&other, Inject));
}

#[test]
fn rules_for_reading_and_for_an_origin_do_not_add_up_to_a_leak() {
    let mut grants = Grants::default();
    answer(
        &mut grants,
        &app(&[ChatRead]),
        Need::Permission(ChatRead),
        Answer::Always,
    );
    answer(
        &mut grants,
        &app(&[NetworkFetch]),
        origin("maps.example"),
        Answer::Always,
    );
    let both = Subject {
        source: "both".into(),
        reads_story: true,
        ..app(&[ChatRead, NetworkFetch])
    };
    answer(&mut grants, &both, origin("maps.example"), Answer::Always);
    let again = Subject {
        message: "next".into(),
        ..both
    };
    assert_eq!(outcome(&grants, &again, origin("maps.example")), "allowed");
    assert_eq!(grants.rules.len(), 2);
}

#[test]
fn stored_answers_are_bounded() {
    let (mut grants, subject) = (Grants::default(), app(&[NetworkFetch]));
    for number in 0..MAX_ORIGINS {
        answer(
            &mut grants,
            &subject,
            origin(&format!("{number}.example")),
            Answer::Allow,
        );
    }
    assert_eq!(outcome(&grants, &subject, origin("more.example")), "denied");
    for number in 0..MAX_DECISIONS {
        let other = Subject {
            message: number.to_string(),
            ..app(&[Submit])
        };
        answer(&mut grants, &other, SEND, Answer::Allow);
    }
    assert_eq!(grants.decisions.len(), MAX_DECISIONS);
    assert_eq!(outcome(&grants, &subject, origin("0.example")), "ask");
}

#[test]
fn a_click_needs_both_a_gesture_and_the_browsers_word() {
    for (gesture, active) in [(0, true), (1, false)] {
        let mut clicks = Clicks::default();
        clicks.observe(gesture, active, 1);
        assert_eq!(clicks.spend(&[Privilege::Submit], 2), Err(Denial::NoClick));
    }
}

#[test]
fn a_renewed_click_pays_for_nothing_twice() {
    let (mut clicks, late) = (Clicks::default(), 60 * CLICK_LIFETIME_MS);
    clicks.observe(1, true, 0);
    clicks.spend(&[Privilege::Submit], 1).unwrap();
    assert!(!clicks.is_live(CLICK_LIFETIME_MS));
    clicks.renew(late);
    assert_eq!(
        clicks.spend(&[Privilege::Submit], late),
        Err(Denial::ClickSpent)
    );
    assert_eq!(clicks.spend(&[Privilege::Generate], late), Ok(()));
}

fn subjects() -> impl Strategy<Value = Subject> {
    let permissions = prop::sample::subsequence(vec![Submit, Inject, NetworkFetch], 1..=3);
    ("[ab]", "[ab]", "[ab]", permissions, any::<bool>()).prop_map(
        |(source, chat, message, set, character)| Subject {
            source,
            chat,
            message,
            from_character: character,
            ..app(&set)
        },
    )
}

fn needs() -> impl Strategy<Value = Need> {
    prop::sample::select(vec![
        SEND,
        Need::Permission(Inject),
        origin("a.example"),
        origin("b.example"),
    ])
}

proptest! {
    #![proptest_config(Config { rng_seed: RngSeed::Fixed(5), failure_persistence: None, ..Config::default() })]

    #[test]
    fn whatever_is_allowed_was_declared_and_was_shown_to_the_user(
        steps in prop::collection::vec(
            (subjects(), needs(), prop::sample::select(vec![Answer::Allow, Answer::Deny, Answer::Always])),
            1..60,
        ),
    ) {
        let mut grants = Grants::default();
        let mut said: Vec<(Subject, Question, Answer)> = Vec::new();
        for (subject, need, answer) in steps {
            let names = |question: &Question| match &need {
                Need::Permission(it) => subject.permissions.contains(it) && question.permissions.contains(it),
                Need::Origin(it) => subject.permissions.contains(&NetworkFetch) && question.origins.contains(it),
                Need::Nothing | Need::CardsAddress(_) => true,
            };
            match grants.ruling(&subject, &need) {
                Ruling::Allowed => {
                    let agreed = said.iter().any(|(asker, question, answer)| {
                        let same = (&asker.source, &asker.chat, &asker.message) == (&subject.source, &subject.chat, &subject.message);
                        let standing = *answer == Answer::Always && asker.chat == subject.chat && subject.from_character;
                        *answer != Answer::Deny && names(question) && (same || standing)
                    });
                    prop_assert!(agreed);
                }
                Ruling::Open => {
                    let question = grants.question(&subject, &need);
                    prop_assert!(names(&question) && grants.is_open(&subject, &question));
                    grants.record(&subject, &question, answer, 0);
                    let expected = if answer == Answer::Deny { "denied" } else { "allowed" };
                    prop_assert_eq!(outcome(&grants, &subject, need), expected);
                    said.push((subject, question, answer));
                }
                Ruling::Denied(_) => {}
            }
        }
        let stored = serde_json::to_string(&(&grants.decisions, &grants.rules)).unwrap();
        let (decisions, rules) = serde_json::from_str(&stored).unwrap();
        prop_assert_eq!(Grants { decisions, rules }, grants);
    }
}

fn bubble(source: &str, reads_story: bool) -> Subject {
    Subject {
        source: source.into(),
        origins: ["https://i.example".to_owned()].into(),
        reads_story,
        ..app(&[Submit, NetworkFetch])
    }
}

/// Answers in a message of the apps "a", "b" and "c".
fn answer_for_message(grants: &mut Grants, subject: &Subject, question: &Question, answer: Answer) {
    grants.record(subject, question, answer, 0);
    grants.share(subject, question, ["a", "b", "c"].map(String::from).into());
}

#[test]
fn an_answer_about_a_site_serves_the_message_as_it_was_and_nothing_else() {
    let elsewhere = Subject {
        message: "other".into(),
        ..bubble("b", false)
    };
    for (answer, warned, other, expected, why) in [
        (
            Answer::Allow,
            false,
            bubble("b", false),
            "allowed",
            "a neighbour",
        ),
        (
            Answer::Deny,
            false,
            bubble("b", true),
            "denied",
            "a neighbour",
        ),
        (
            Answer::Allow,
            false,
            bubble("b", true),
            "ask",
            "nobody was told of the story",
        ),
        (
            Answer::Allow,
            true,
            bubble("b", true),
            "allowed",
            "the user was told",
        ),
        (
            Answer::Allow,
            true,
            bubble("new", false),
            "ask",
            "edited since",
        ),
        (Answer::Allow, true, elsewhere, "ask", "another message"),
    ] {
        let (mut grants, first) = (Grants::default(), bubble("a", warned));
        let question = grants.question(&first, &SEND);
        answer_for_message(&mut grants, &first, &question, answer);
        assert_eq!(
            outcome(&grants, &other, origin("i.example")),
            expected,
            "{why}"
        );
        assert_eq!(outcome(&grants, &other, SEND), "ask", "{why}");
    }
}

#[test]
fn a_shared_answer_can_be_changed_and_revoked_from_any_app_of_the_message() {
    let all = ["a", "b", "c"].map(|it| bubble(it, false));
    let outcomes = |grants: &Grants| {
        all.each_ref()
            .map(|it| outcome(grants, it, origin("i.example")))
    };
    for revoked in [origin("i.example"), Need::Permission(NetworkFetch)] {
        let mut grants = Grants::default();
        let question = Question {
            origins: all[0].origins.clone(),
            ..Question::default()
        };
        answer_for_message(&mut grants, &all[0], &question, Answer::Deny);
        let again = grants.denied(&all[1]).unwrap();
        answer_for_message(&mut grants, &all[1], &again, Answer::Allow);
        assert_eq!(outcomes(&grants), ["allowed"; 3]);
        assert!(all.iter().all(|it| grants.denied(it).is_none()));
        grants.revoke(&all[2], &revoked);
        assert_eq!(outcomes(&grants), ["ask"; 3]);
    }
}
