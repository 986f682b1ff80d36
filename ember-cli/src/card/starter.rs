//! The small card that `ember card new` writes.

use super::layout;
use super::split::Files;

macro_rules! files {
    ($($path:literal),*) => {
        [$(($path, &include_bytes!(concat!("../../starter/", $path))[..])),*]
    };
}

pub fn files(name: &str) -> Files {
    let files = files![
        "avatar.png",
        "description.md",
        "front-ends/choices.html",
        "greeting.md",
        "lorebook/old-mill.md",
        "panel.html",
        "variables.yaml"
    ];
    let name = super::tree::to_yaml(&name.into());
    let card = include_str!("../../starter/card.yaml").replace("NAME", name.trim_end());
    let files = files.into_iter().chain([(layout::CARD, card.as_bytes())]);
    files.map(|(path, bytes)| (path.into(), bytes.into())).collect()
}
