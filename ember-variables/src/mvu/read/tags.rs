//! The tags that decide whether the commands between them count.

/// No tag of ours is longer, with its attributes.
const LONGEST: usize = 120;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    Update,
    Patch,
    /// A tracker's lines.
    Lines,
    /// What a card has the model write before its commands.
    Analysis,
    Reasoning,
    Script,
}

impl Kind {
    /// `name` is in lower case, without `_` and `-`.
    fn named(name: &str) -> Option<Self> {
        Some(match name {
            "updatevariable" | "updatevariables" | "variableupdate" | "update" => Self::Update,
            "jsonpatch" => Self::Patch,
            "trackerupdate" | "trackerupdates" | "updatetracker" => Self::Lines,
            "analysis" | "analyze" | "analyse" | "updateanalysis" | "分析" => Self::Analysis,
            "think" | "thinking" | "thought" | "thoughts" | "reasoning" | "reflection"
            | "scratchpad" | "cot" | "draft" | "planning" | "思考" | "思维链" | "草稿" => {
                Self::Reasoning
            }
            "script" => Self::Script,
            _ => return None,
        })
    }
}

#[derive(Clone, Debug)]
pub struct Tag {
    pub kind: Kind,
    pub name: String,
    pub closes: bool,
    pub start: usize,
    pub end: usize,
}

impl Tag {
    /// The tag whose `<` is at `start`.
    pub fn at(text: &str, start: usize) -> Option<Self> {
        let rest = &text[start + 1..];
        let rest = &rest[..rest.floor_char_boundary(LONGEST)];
        let length = rest.find(['<', '>']).unwrap_or(rest.len());
        let (inside, is_whole) = (&rest[..length], rest[length..].starts_with('>'));
        let named = inside.strip_prefix('/').unwrap_or(inside).trim_start();
        let kind_of = |name: &str| {
            let name = name.replace(['_', '-', ' '], "").to_ascii_lowercase();
            Some((Kind::named(&name)?, name))
        };
        let (kind, name) = match named.split_once(char::is_whitespace) {
            Some((name, attributes)) if attributes.contains('=') || name == "script" => {
                kind_of(name)
            }
            _ => kind_of(named),
        }?;
        // A script's attributes may be of any length.
        let is_tag = (is_whole || kind == Kind::Script) && !inside.ends_with('/');
        is_tag.then(|| Self {
            kind,
            name,
            closes: inside.starts_with('/'),
            start,
            end: start + 1 + length + usize::from(is_whole),
        })
    }

    pub fn opens(&self, kind: Kind) -> bool {
        self.kind == kind && !self.closes
    }

    pub fn ends(&self, kind: Kind) -> bool {
        self.kind == kind && self.closes
    }
}

/// In text order.
pub fn all(text: &str) -> Vec<Tag> {
    let starts = text.match_indices('<');
    starts.filter_map(|(at, _)| Tag::at(text, at)).collect()
}
