use ember_runtime::protocol::*;
use serde_json::{Value, json};

use crate::world::*;

const D3: &str = "```js\nd3.select(root)\n```";
const ZOD: &str = "```js\nz.string()\n```";
const FIRST: &str = "https://cdn.jsdelivr.net";
const SECOND: &str = "https://testingcf.jsdelivr.net";

/// An Ember without libraries, whose requests end only when the test says so. Gives the sites
/// that the user was told of.
fn allow_download(block: &str, hanging: &[&'static str]) -> (World, Vec<String>) {
    let mut world = World::with(&[]);
    world.host.lacks_libraries = true;
    world.say(block, false);
    let ConsentTopic::Download { origins, .. } = world.view(0).request.unwrap().about else {
        panic!("no download is asked for")
    };
    world.host.hanging.extend(["loadFile", "fetchCombined"]);
    world.host.hanging.extend(hanging);
    world.answer(0, Choice::Allow);
    (world, origins)
}

fn queries(world: &World, kind: &str) -> Vec<(TaskId, Value)> {
    let of_kind = |effect: &Effect| match effect {
        Effect::Query { task, work } if work["kind"] == kind => Some((*task, work.clone())),
        _ => None,
    };
    world.effects.iter().filter_map(of_kind).collect()
}

/// The requests for single files so far.
fn requests(world: &World) -> Vec<(TaskId, String)> {
    let url = |(task, work): (_, Value)| Some((task, work["download"].as_str()?.to_owned()));
    queries(world, "loadFile")
        .into_iter()
        .filter_map(url)
        .collect()
}

fn end(world: &mut World, task: TaskId, value: Value) {
    world.send(Event::Done {
        task,
        outcome: Outcome::Ok { value },
        host: IDLE,
    });
}

fn receive(world: &mut World, url: &str, bytes: u64) {
    let report = json!({ "kind": "fileReceived", "url": url, "bytes": bytes });
    world.send(Event::Report { report });
}

#[test]
fn a_mirror_that_hangs_costs_seconds_and_the_one_that_works_is_remembered() {
    let (mut world, _) = allow_download(D3, &[]);
    world.wait(2_500);
    let [(_, hanging), (task, url)] = &requests(&world)[..] else {
        panic!()
    };
    assert_eq!(*hanging, format!("{FIRST}/npm/d3@7.9.0/dist/d3.min.js"));
    assert!(url.starts_with(SECOND));
    end(&mut world, *task, json!("ready"));
    assert!(world.frame(0).is_some() && world.view(0).note.is_none());
    assert_eq!(queries(&world, "abortFile")[0].1["url"], *hanging);
    assert_eq!(queries(&world, "rememberMirror")[0].1["origin"], SECOND);

    let (mut later, _) = allow_download(D3, &["recallMirror"]);
    let task = queries(&later, "recallMirror")[0].0;
    end(&mut later, task, json!(SECOND));
    assert!(requests(&later)[0].1.starts_with(SECOND));
}

#[test]
fn a_slow_download_shows_its_progress_and_is_left_alone() {
    let (mut world, _) = allow_download(D3, &[]);
    let url = requests(&world)[0].1.clone();
    for _ in 0..60 {
        world.wait(2_000);
        receive(&mut world, &url, 4_000);
    }
    let progress = Note::Downloading {
        files_left: 1,
        kilobytes: 240,
    };
    assert_eq!(world.view(0).note, Some(progress));
    assert_eq!(requests(&world).len(), 1);
    assert!(queries(&world, "abortFile").is_empty());

    receive(&mut world, &url, 1_000_000);
    assert_eq!(queries(&world, "abortFile").len(), 1, "more than the file");
    assert_eq!(requests(&world).len(), 2);
}

#[test]
fn when_every_named_site_fails_the_reader_is_told_what_to_do_and_is_not_asked_again() {
    let (mut world, named) = allow_download(D3, &[]);
    for (nth, outcome) in ["altered", "missing"].into_iter().enumerate() {
        let task = requests(&world)[nth].0;
        end(&mut world, task, json!(outcome));
    }
    (0..7).for_each(|_| world.wait(2_500));
    let tried = requests(&world);
    assert_eq!(tried.len(), named.len());
    assert!(
        tried
            .iter()
            .zip(named)
            .all(|(it, site)| it.1.starts_with(&site))
    );
    let Some(Trouble::LibraryMissing { message }) = world.view(0).trouble else {
        panic!("the app still waits")
    };
    for part in [
        "D3",
        "unpkg.com did not answer",
        "cdn.jsdelivr.net sent something else",
        "Run again",
    ] {
        assert!(message.contains(part), "{message:?}");
    }
    world.host.hanging.clear();
    world.command(0, Command::Restart);
    assert!(world.frame(0).is_some());
}

#[test]
fn a_library_of_many_files_is_asked_for_in_few_requests_or_else_file_by_file() {
    let (mut world, _) = allow_download(ZOD, &[]);
    let combined = queries(&world, "fetchCombined");
    assert_eq!((combined.len(), requests(&world).len()), (3, 0));
    let start = format!("{FIRST}/combine/npm/zod@4.4.3/index.cjs,npm/zod@4.4.3/");
    assert!(combined[0].1["url"].as_str().unwrap().starts_with(&start));

    world.host.hanging.clear();
    for (task, _) in combined {
        end(&mut world, task, json!("Not supported"));
    }
    assert!(world.frame(0).is_some());
    assert_eq!(requests(&world).len(), 79);
    assert!(requests(&world).iter().all(|it| it.1.starts_with(FIRST)));
}
