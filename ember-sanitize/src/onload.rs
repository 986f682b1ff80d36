//! Shows each picture as its `onload` handler would leave it.
//!
//! Without this, a picture that fades in would stay invisible. What is changed here goes through
//! the same cleaning as all that the author wrote.

use ember_syntax::html::onload::{Change, Relative, Restyling, restylings};

use crate::tree::{Node, Tree};
use crate::{Options, address};

/// Many pictures can share one parent, so its classes are rewritten only while they are few.
const MAX_CLASS_BYTES: usize = 1_000;

pub(crate) fn apply(tree: &mut Tree, options: &Options) {
    for id in tree.ids() {
        let picture = tree.node(id);
        let Some(handler) = (picture.tag() == "img")
            .then(|| picture.attribute("onload"))
            .flatten()
            .filter(|_| may_load(picture, options))
            .map(str::to_owned)
        else {
            continue;
        };
        let covers = covers_its_neighbours(picture);
        for Restyling { path, change } in restylings(&handler).unwrap_or_default() {
            // A placeholder under the picture stays, to show if the picture does not arrive.
            let is_placeholder = matches!(path[..], [Relative::Previous])
                && change == Change::Style("display".into(), "none");
            let target = path
                .iter()
                .try_fold(id, |id, step| tree.relative(id, *step));
            if let Some(target) = target.filter(|_| !(covers && is_placeholder)) {
                restyle(tree.node_mut(target), change);
            }
        }
    }
}

fn may_load(picture: &Node, options: &Options) -> bool {
    picture
        .sources()
        .any(|it| address::picture(it, options).is_some())
}

fn covers_its_neighbours(picture: &Node) -> bool {
    let style = picture.attribute("style").unwrap_or_default();
    let mut declarations = style.split(';').filter_map(|it| it.split_once(':'));
    declarations.any(|(name, value)| {
        name.trim().eq_ignore_ascii_case("position")
            && value.trim().eq_ignore_ascii_case("absolute")
    })
}

fn restyle(node: &mut Node, change: Change) {
    match change {
        Change::Style(name, value) => {
            let value = if value.is_empty() {
                "revert-layer"
            } else {
                value
            };
            node.append_to("style", &format!(";{name}:{value}"));
        }
        Change::AddClasses(classes) => node.append_to("class", &format!(" {}", classes.join(" "))),
        Change::RemoveClasses(classes) => {
            if let Some(all) = node
                .attribute("class")
                .filter(|it| it.len() <= MAX_CLASS_BYTES)
            {
                let kept = all
                    .split_ascii_whitespace()
                    .filter(|it| !classes.contains(it));
                let kept = Vec::from_iter(kept).join(" ");
                node.remove_attribute("class");
                node.append_to("class", &kept);
            }
        }
        Change::Unhide => node.remove_attribute("hidden"),
    }
}
