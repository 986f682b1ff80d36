//! The text that a form control would have shown, for its stand-in.

use std::borrow::Cow;

use html5ever::local_name;

use crate::limits;
use crate::tree::{Node, Tree};

/// Gives `None` for an element whose children are its text.
pub(super) fn text<'a>(tree: &'a Tree, node: &'a Node) -> Option<Cow<'a, str>> {
    let filled = |name| node.attribute(name).filter(|text| !text.is_empty());
    let text = match node.name.local {
        local_name!("input") => match &*input_type(node) {
            "checkbox" | "radio" | "file" => None,
            "image" => filled("alt"),
            "submit" => filled("value").or(Some("Submit")),
            "reset" => filled("value").or(Some("Reset")),
            "password" => filled("value")
                .and(Some("••••••"))
                .or(filled("placeholder")),
            _ => filled("value").or(filled("placeholder")),
        },
        local_name!("textarea") if tree.text(node).is_empty() => filled("placeholder"),
        local_name!("select") => return Some(chosen(tree, node).into()),
        _ => return None,
    };
    Some(text.unwrap_or_default().into())
}

pub(super) fn input_type(input: &Node) -> String {
    input
        .attribute("type")
        .unwrap_or_default()
        .trim()
        .to_ascii_lowercase()
}

/// The selected options, or else the first.
fn chosen(tree: &Tree, select: &Node) -> String {
    let options = || {
        let in_groups = tree
            .children(select)
            .flat_map(|node| tree.children(node).chain([node]));
        in_groups.filter(|node| node.tag() == "option")
    };
    let mut chosen: Vec<_> = options()
        .filter(|option| option.attribute("selected").is_some())
        .collect();
    if chosen.is_empty() {
        chosen.extend(options().next());
    }
    let labels = chosen.into_iter().map(|option| {
        let mut label = option.attribute("label").unwrap_or_default().to_owned();
        if label.is_empty() {
            gather(tree, option, limits::DEPTH, &mut label);
        }
        label.trim().to_owned()
    });
    labels.collect::<Vec<_>>().join(", ")
}

fn gather(tree: &Tree, node: &Node, depth_left: usize, text: &mut String) {
    text.push_str(&node.text);
    if depth_left > 0 && !matches!(node.tag(), "script" | "style" | "template") {
        tree.children(node)
            .for_each(|child| gather(tree, child, depth_left - 1, text));
    }
}
