//! Fits CSS that was written for a whole window into a chat message.
//!
//! None of this is needed for safety. It keeps a card from being wider than its message, a
//! screen high, or invisible because all of it is out of the flow.

use crate::allow::ROOT_SELECTOR;

/// The height of the window that a block believes it is in.
const WINDOW_PIXELS: f32 = 560.0;
/// `min-height: 100vh` only means "fill the window", so a block may be shorter.
const MIN_WINDOW_PIXELS: f32 = 240.0;

/// What a block of declarations styles.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Subject {
    Html,
    Body,
    Other,
}

/// What the CSS asks of the box around it.
#[derive(Default)]
pub(crate) struct Findings {
    /// Something takes its height from the window, so the box needs one.
    pub needs_height: bool,
    /// The page paints its own background, and so expects a tab's black text.
    pub has_canvas: bool,
    /// The root's font size in pixels, which a `rem` in the chat page would ignore.
    pub rem: Option<f32>,
    /// It came from a `style` attribute, which no sheet overrides.
    rem_is_inline: bool,
}

pub(super) enum Unit {
    Same,
    Renamed(&'static str),
    Pixels(f32),
}

/// What one block of declarations says about `position: fixed`.
#[derive(Default)]
pub(super) struct Block {
    fixed: bool,
    /// A backdrop, a particle or something hidden, which needs no room.
    ornament: bool,
    /// It covers or crosses the window.
    spans: bool,
    centred: bool,
    width: bool,
    top: bool,
    bottom: bool,
    left: bool,
    right: bool,
}

impl Subject {
    pub(super) fn of(selectors: &str) -> Self {
        let has = |name| {
            selectors.contains("inert-") && selectors.split(',').any(|one| one.trim() == name)
        };
        if has("inert-html") || has(ROOT_SELECTOR) {
            Self::Html
        } else if has("inert-body") {
            Self::Body
        } else {
            Self::Other
        }
    }
}

impl Findings {
    /// `depth` is 0 in a `style` attribute, and 1 in a rule under no condition.
    pub(super) fn note(&mut self, subject: Subject, property: &str, value: &str, depth: usize) {
        if subject == Subject::Other {
            return;
        }
        let value = bare(value);
        match property {
            "height" => self.needs_height |= value == "100%",
            "background" | "background-color" | "background-image" => {
                let clear = ["none", "transparent", "inherit", "initial", "unset"]
                    .iter()
                    .any(|word| value.starts_with(word));
                let tint = value.starts_with("rgba(") || value.starts_with("hsla(");
                self.has_canvas |= !clear && !tint;
            }
            "font-size" if subject == Subject::Html && depth <= 1 && !self.rem_is_inline => {
                self.rem_is_inline = depth == 0;
                let pixels = |(unit, each): (&str, f32)| {
                    Some(value.strip_suffix(unit)?.parse::<f32>().ok()? * each)
                };
                let size = [("px", 1.0), ("%", 0.16), ("em", 16.0), ("pt", 4.0 / 3.0)]
                    .into_iter()
                    .find_map(pixels);
                self.rem = size.filter(|&size| size != 16.0);
            }
            _ => {}
        }
    }
}

pub(super) fn unit(unit: &str, property: &str, rem: Option<f32>) -> Unit {
    if unit == "px" || property.is_empty() {
        return Unit::Same;
    }
    match (unit.strip_prefix(['d', 's', 'l']).unwrap_or(unit), property) {
        ("vw" | "vi", _) => Unit::Renamed("cqw"),
        ("vmin", _) => Unit::Renamed("cqmin"),
        ("vmax", _) => Unit::Renamed("cqmax"),
        ("vh" | "vb", "max-height") => Unit::Same,
        ("vh" | "vb", "min-height") => Unit::Pixels(MIN_WINDOW_PIXELS / 100.0),
        ("vh" | "vb", _) => Unit::Pixels(WINDOW_PIXELS / 100.0),
        _ if unit == "rem" => rem.map_or(Unit::Same, Unit::Pixels),
        _ => Unit::Same,
    }
}

impl Block {
    pub fn note(&mut self, property: &str, value: &str) {
        match property {
            "position" => self.fixed = bare(value).eq_ignore_ascii_case("fixed"),
            "content" => self.ornament = true,
            "pointer-events" | "display" => self.ornament |= value.starts_with("none"),
            "z-index" => self.ornament |= value.starts_with('-'),
            "visibility" => self.ornament |= value.starts_with("hidden"),
            "inset" => self.spans = true,
            "height" => {
                let pixels = bare(value)
                    .strip_suffix("px")
                    .and_then(|number| number.parse().ok());
                self.spans |= value.starts_with("100%") || pixels == Some(WINDOW_PIXELS);
            }
            "animation" => self.spans |= value.contains("infinite"),
            "transform" => self.centred |= value.contains("-50%"),
            "width" => self.width = true,
            "top" => self.top = true,
            "bottom" => self.bottom = true,
            "left" => self.left = true,
            "right" => self.right = true,
            _ => {}
        }
    }

    /// Puts a floating panel into the flow, where the message makes room for it.
    pub fn settle(self, out: &mut String, findings: &mut Findings) {
        if !self.fixed || self.ornament {
            return;
        }
        if self.spans || (self.top && self.bottom) {
            findings.needs_height = true;
            return;
        }
        out.push_str("position:relative!important;inset:auto!important;max-width:100%;");
        if !(self.width || (self.left && self.right)) {
            out.push_str("width:fit-content;");
        }
        if self.centred {
            out.push_str("transform:none!important;margin-inline:auto;");
        } else if self.right && !self.left {
            out.push_str("margin-left:auto;");
        }
    }
}

/// A value without its `!important`.
fn bare(value: &str) -> &str {
    value.split('!').next().unwrap_or(value).trim_end()
}
