//! What a script has done to its stand-in, as data that the extension may show.

use ember_sanitize::nodes;
use ember_text::text;
use serde::{Deserialize, Serialize};
use ts_rs::TS;

use crate::limits;
use crate::refusal::Refusal;

#[derive(Clone, Debug, Deserialize, Serialize, TS)]
#[serde(
    tag = "kind",
    rename_all = "camelCase",
    rename_all_fields = "camelCase"
)]
pub enum PageWish {
    /// The rows of the chat that it has removed or hidden, by the extension's numbers.
    Hide {
        rows: Vec<u32>,
    },
    /// Left, top, right and bottom of each thing that floats in its frame.
    Float {
        boxes: Vec<[i32; 4]>,
    },
    Wand {
        items: Vec<WandItem>,
    },
    /// It has moved the chat into a layout of its own.
    Shell,
    /// Its style sheets, with `None` for one that is as it was, and the classes of its `body`.
    Styles {
        sheets: Vec<Option<String>>,
        classes: String,
    },
    /// The body of the call is the file that its nodes and styles know by this address.
    Picture {
        address: String,
    },
    /// `place` is `dock`, `settings` or a row's number.
    Piece {
        place: String,
        piece: Option<PagePiece>,
    },
}

#[derive(Clone, Debug, Deserialize, Serialize, TS)]
pub struct WandItem {
    id: u32,
    label: String,
    /// A class of Font Awesome's, or nothing.
    icon: String,
}

/// One place of the page, as one script has made it.
#[derive(Clone, Debug, Deserialize, Serialize, TS)]
pub struct PagePiece {
    /// Each comes after its parent and its earlier siblings.
    nodes: Vec<PageNode>,
    /// The given nodes that are gone.
    removed: Vec<u32>,
    text: RowText,
    /// That of the row's text when this was made.
    version: u32,
}

/// What becomes of a message's own text.
#[derive(Clone, Copy, Debug, Deserialize, Serialize, TS)]
#[serde(rename_all = "camelCase")]
pub enum RowText {
    Stays,
    /// The piece has it.
    Redrawn,
    Hidden,
}

#[derive(Clone, Debug, Deserialize, Serialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct PageNode {
    id: u32,
    parent: u32,
    /// Empty for a text.
    tag: String,
    is_svg: bool,
    /// A text, or a control's state.
    text: String,
    attributes: Vec<(String, String)>,
    /// How often the script has set a control's state.
    edition: u32,
    /// Of a given node: it is under another parent, and it has other attributes or text.
    is_moved: bool,
    is_changed: bool,
}

impl PageWish {
    /// Takes out whatever could run or connect.
    pub fn clean(&mut self) -> Result<(), Refusal> {
        match self {
            Self::Float { boxes } => boxes.truncate(limits::FLOATS),
            Self::Wand { items } => {
                items.truncate(limits::WAND_ITEMS);
                items.iter_mut().for_each(WandItem::clean);
            }
            Self::Piece {
                piece: Some(piece), ..
            } => {
                if piece.nodes.len() > limits::PIECE_NODES {
                    return Err(Refusal::OverLimit(text!(
                        "a script shows at most {} nodes in one place",
                        limits::PIECE_NODES
                    )));
                }
                piece.nodes.iter_mut().for_each(PageNode::clean);
            }
            _ => {}
        }
        Ok(())
    }
}

impl WandItem {
    fn clean(&mut self) {
        self.label = self.label.chars().take(limits::APP_NAME).collect();
        let is_name = |it: &str| {
            it.bytes()
                .all(|it| it.is_ascii_alphanumeric() || it == b'-')
        };
        if !self.icon.strip_prefix("fa-").is_some_and(is_name) {
            self.icon.clear();
        }
    }
}

impl PageNode {
    fn clean(&mut self) {
        if !self.tag.is_empty() {
            self.tag = nodes::element(&self.tag, self.is_svg).to_owned();
        }
        let is_svg = self.is_svg;
        (self.attributes).retain(|(name, value)| nodes::attribute(name, value, is_svg));
    }
}
