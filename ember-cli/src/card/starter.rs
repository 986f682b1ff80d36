//! The small card that `ember card new` writes.

use super::split::Files;
use super::{layout, tree};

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
    // The host keeps a lorebook in a file of its name.
    let book = name.replace(|it| r#"/\?<>:*|""#.contains(it), "") + " lore";
    let [name, book] = [name, &book].map(|it| tree::to_yaml(&it.into()));
    let pieces = include_str!("../../starter/card.yaml").split("NAME");
    let card =
        Vec::from_iter(pieces.map(|it| it.replace("BOOK", book.trim_end()))).join(name.trim_end());
    let files = files.into_iter().chain([(layout::CARD, card.as_bytes())]);
    files
        .map(|(path, bytes)| (path.into(), bytes.into()))
        .collect()
}
