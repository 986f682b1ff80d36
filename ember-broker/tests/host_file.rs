//! Which of SillyTavern's own files an app may read.

use ember_broker::{HOST_ORIGIN, HostFile, Order, Queue, Refusal, Request, Rules, limits};

fn served(address: &str) -> Option<String> {
    let request = Request::for_host_file(&HostFile::at(address)?, "GET").ok()?;
    Some(request.url().into())
}

#[test]
fn media_is_found_however_an_author_writes_its_path() {
    for (address, path) in [
        ("/backgrounds/inn.jpg", "/backgrounds/inn.jpg"),
        (" ./Backgrounds/Inn.JPG?v=2#a\n", "/backgrounds/Inn.JPG"),
        ("..\\backgrounds\\inn.jpg", "/backgrounds/inn.jpg"),
        ("/thumbnail?type=bg&file=a b.jpg", "/backgrounds/a%20b.jpg"),
        ("assets/bgm/雨.mp3", "/assets/bgm/%E9%9B%A8.mp3"),
        ("assets/bgm/%E9%9B%A8.mp3", "/assets/bgm/%E9%9B%A8.mp3"),
        (
            "characters/Old Tom/joy.png",
            "/characters/Old%20Tom/joy.png",
        ),
        ("/user/images/Mira/1..2.webm", "/user/images/Mira/1..2.webm"),
        ("https://sillytavern.invalid/img/a.svg", "/img/a.svg"),
    ] {
        assert_eq!(served(address).as_deref(), Some(path), "{address}");
    }
}

#[test]
fn no_spelling_reaches_a_card_or_anything_outside_the_folders() {
    for address in [
        "/api/ping",
        "/api/a.png",
        "/user/files/a.png",
        "/User/Files/a.png",
        "/chats/Mira/a.png",
        "/backgrounds.png",
        "/backgrounds-old/a.png",
        "/backgrounds/",
        "/backgrounds/../user/files/a.png",
        "/backgrounds/%2e%2E/user/files/a.png",
        "/backgrounds/.\t./user/files/a.png",
        "/backgrounds\\..\\user\\files\\a.png",
        "/backgrounds/..%2Fuser%2ffiles/a.png",
        "/backgrounds/..%5Cuser%5cfiles/a.png",
        "/backgrounds/%252e%252e/user/files/a.png",
        "/backgrounds/a.json%00.png",
        "/backgrounds/a.json?.png",
        "/backgrounds/a.json#.png",
        "/assets/live2d/model.json",
        "/assets/a.png/b",
        "/characters/Mira.png",
        "/CHARACTERS/Mira.PNG",
        "/characters//Mira.png",
        "/characters/./Mira.png",
        "/characters/%2e/Mira.png",
        "/characters/ /Mira.png",
        "/characters/Mira/../Mira.png",
        "/characters/Mira/.. /Mira.png",
        "/characters/Mira/..%2fMira.png",
        "/characters/Mira.png/",
        "/characters/Mira.png/.",
        "/user avatars/me.png",
        "/thumbnail?type=avatar&file=Mira.png",
        "/thumbnail?type=bg&file=../characters/Mira.png",
        "//example.com/backgrounds/a.png",
        "/\\example.com/backgrounds/a.png",
        "https://sillytavern.invalid.example.com/backgrounds/a.png",
        "https://sillytavern.invalid:8000/backgrounds/a.png",
        "blob:https://sillytavern.invalid/backgrounds/a.png",
        "file:///backgrounds/a.png",
    ] {
        assert_eq!(served(address), None, "{address}");
    }
}

#[test]
fn a_file_can_only_be_read_and_its_origin_is_never_contacted() {
    let file = HostFile::at("/backgrounds/a.png").unwrap();
    assert!(Request::for_host_file(&file, "get").is_ok());
    for method in ["POST", "PUT", "DELETE", "HEAD"] {
        let refusal = Request::for_host_file(&file, method).unwrap_err();
        assert_eq!(refusal, Refusal::NotHostMedia, "{method}");
    }
    assert!(Rules::new("localhost").origin(HOST_ORIGIN).is_err());
}

#[test]
fn a_recording_from_the_host_may_be_larger_than_one_from_the_web() {
    let file = HostFile::at("/assets/ambient/rain.ogg").unwrap();
    let mut queue = Queue::default();
    let request = Request::for_host_file(&file, "GET").unwrap();
    queue.push(1, request, 0).unwrap();
    assert_eq!(queue.received(1, limits::HOST_FILE_BYTES, 0), []);
    assert_eq!(
        queue.received(1, 1, 0),
        [Order::Abort(1, Refusal::HostFileTooLarge)]
    );
}
