//! What CSS and class names show: pictures, fonts, viewport sizing, Tailwind and Font Awesome.
//!
//! This reads text and not CSS tokens, because it also gets pieces of CSS from strings. An
//! address that it misses is still stopped by the frame's policy.

use ember_text::text;

use crate::avatars::names_host_media;
use crate::findings::{Findings, is_font_file, web_address};
use crate::lines::Lines;

const ICON_STYLES: [&str; 6] = ["fas", "far", "fab", "fa-solid", "fa-regular", "fa-brands"];

/// Tailwind classes that nobody would choose for a class of their own, as `flex` or `hidden`.
const UTILITIES: &str = "flex-col flex-wrap flex-1 items-center items-start items-end justify-between \
    justify-center justify-end w-full h-full h-screen min-h-screen mx-auto font-bold font-semibold \
    font-medium font-mono text-white text-black bg-white bg-black overflow-hidden inset-0";
const NUMBERED: &str = "p px py pt pb pl pr m mx my mt mb ml mr w h gap gap-x gap-y space-x space-y \
    grid-cols col-span opacity z";
const SIZED: &str = "text rounded shadow max-w";
const SIZES: &str = "xs sm md lg xl 2xl 3xl 4xl 5xl full";
const COLOURED: &str = "bg text border from via to ring";

impl Findings {
    pub fn css(&mut self, css: &str, lines: &Lines) {
        let lower = without_comments(css).to_ascii_lowercase();
        self.viewport |= has_viewport_unit(&lower) || fills_the_window(&lower);
        if lower.contains("font awesome") {
            self.used.insert("fontawesome");
        }
        if lower.contains('{') {
            for piece in css.split('.').skip(1) {
                let end = piece.find(|each: char| !each.is_ascii_alphanumeric() && each != '-');
                let class = &piece[..end.unwrap_or(piece.len())];
                if is_utility(class) {
                    self.styled.insert(class.into());
                }
            }
        }
        let (mut at, mut in_font_face) = (0, false);
        while let Some(found) = lower[at..].find(['@', '}', '(']) {
            let start = at + found;
            let rest = &lower[start..];
            at = start + 1;
            in_font_face =
                rest.starts_with("@font-face") || (in_font_face && !rest.starts_with('}'));
            let from = match rest.strip_prefix("@import").map(str::trim_start) {
                Some(after) => lower.len() - after.strip_prefix("url(").unwrap_or(after).len(),
                None if rest.starts_with('(') && lower[..start].ends_with("url") => at,
                None => continue,
            };
            let (address, length) = leading_address(&css[from..]);
            at = from + length;
            if rest.starts_with('@') {
                self.stylesheet(address, lines.at(start));
            } else if in_font_face || web_address(address).is_some_and(|url| is_font_file(&url)) {
                self.font(address, lines.at(start));
            } else {
                self.possible_host_media(address);
                self.media(address, lines.at(start), &text!("shows a remote picture"));
            }
        }
    }

    /// Text that is certainly a list of classes.
    pub fn classes(&mut self, list: &str) {
        self.possible_classes(list);
        for class in list.split_ascii_whitespace() {
            // Variants such as `hover:` and `md:` come first.
            let name = class.split_once('[').map_or(class, |(name, _)| name);
            let class = &class[name.rfind(':').map_or(0, |at| at + 1)..];
            self.viewport |= class.ends_with("h-screen") || has_viewport_unit(class);
            if is_utility(class) {
                self.utilities.insert(class.into());
            }
        }
    }

    /// An app that shows SillyTavern's media sees as much of the user's as one that shows an avatar.
    pub fn possible_host_media(&mut self, text: &str) {
        self.analysis.tavern_helper |= names_host_media(text);
    }

    /// Any string, since these classes and paths mean nothing else.
    pub fn possible_classes(&mut self, text: &str) {
        self.possible_host_media(text);
        let words = || text.split_ascii_whitespace();
        words().for_each(|word| self.analysis.avatars.see_class(word));
        if words().any(|word| word.starts_with("fa-"))
            && words().any(|word| word == "fa" || ICON_STYLES.contains(&word))
            || ICON_STYLES[3..].contains(&text.trim())
            || words()
                .next()
                .is_some_and(|word| ICON_STYLES.contains(&word) && word != "far" && word != "fab")
        {
            self.used.insert("fontawesome");
        }
    }
}

fn is_utility(class: &str) -> bool {
    let listed = |list: &str, word: &str| list.split(' ').any(|each| each == word);
    let is_number = |text: &str| text.len() <= 4 && text.parse::<f32>().is_ok();
    let Some((name, value)) = class.split_once("-[").or_else(|| class.rsplit_once('-')) else {
        return false;
    };
    let shade = value.split('/').next().unwrap_or_default();
    let coloured = name
        .split_once('-')
        .is_some_and(|(name, _)| listed(COLOURED, name));
    listed(UTILITIES, class)
        || (class.ends_with(']') && class.contains("-["))
        || (is_number(value) && listed(NUMBERED, name))
        || (listed(SIZED, name) && listed(SIZES, value))
        || (coloured && is_number(shade) && shade.ends_with('0'))
}

/// Blanks comments out, keeping every offset.
fn without_comments(css: &str) -> String {
    let mut kept = String::with_capacity(css.len());
    let mut rest = css;
    while let Some((before, after)) = rest.split_once("/*") {
        let Some(length) = after.find("*/") else {
            break;
        };
        kept.push_str(before);
        kept.extend(std::iter::repeat_n(' ', length + 4));
        rest = &after[length + 2..];
    }
    kept + rest
}

/// The quoted or bare address that starts `text`, and how much of the text it takes.
fn leading_address(text: &str) -> (&str, usize) {
    let trimmed = text.trim_start();
    let (inside, closer) = match trimmed.chars().next() {
        Some(quote @ ('"' | '\'')) => (&trimmed[1..], quote),
        _ => (trimmed, ')'),
    };
    let length = inside.find(closer).unwrap_or(inside.len());
    (inside[..length].trim(), text.len() - inside.len() + length)
}

fn has_viewport_unit(css: &str) -> bool {
    let units = ["vh", "vmin", "vmax"].into_iter();
    let mut found = units.flat_map(|unit| css.match_indices(unit));
    found.any(|(at, unit)| {
        let before = css[..at]
            .strip_suffix(['d', 's', 'l'])
            .unwrap_or(&css[..at]);
        let digits = before.trim_end_matches(|each: char| {
            each.is_ascii_digit() || each == '.' || each == super::values::HOLE
        });
        // Base64 has such letters too, but not between these neighbours.
        digits.len() < before.len()
            && !digits.ends_with(|each: char| each.is_ascii_alphabetic())
            && !css[at + unit.len()..].starts_with(|each: char| each.is_ascii_alphanumeric())
    })
}

fn fills_the_window(css: &str) -> bool {
    css.split('}')
        .filter_map(|rule| rule.rsplit_once('{'))
        .any(|(before, declarations)| {
            let selectors = before.rsplit(['{', ';']).next().unwrap_or_default();
            selectors
                .split(',')
                .any(|selector| matches!(selector.trim(), "html" | "body" | ":root"))
                && is_full_height(declarations)
        })
}

pub(super) fn is_full_height(declarations: &str) -> bool {
    declarations
        .split(';')
        .filter_map(|each| each.split_once(':'))
        .any(|(name, value)| {
            matches!(name.trim(), "height" | "min-height") && value.trim().starts_with("100%")
        })
}
