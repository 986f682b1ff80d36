//! The texts that teach the model to write apps, and to change a card's variables.

use std::convert::Infallible;
use std::sync::LazyLock;

use ember_analysis::catalog;
use ember_format::card_parts;
use serde::{Deserialize, Serialize};
use serde_json::Value;
use ts_rs::TS;

use crate::capabilities::generation::{Aside, GenerationReport};
use crate::kernel::{Capability, Context, Declarations, Party, Review};
use crate::story::keeps_books;
use crate::tracker;

const NAMED_LIBRARIES: [&str; 6] = ["d3", "three", "p5", "anime", "chartjs", "matter"];
const VARIABLES: &str =
    "The story's variables are now:\n{{format_message_variable::stat_data}}\nKeep to them.";
/// How to change the variables of a card's Ember parts.
pub const VARIABLE_RULES: &str = include_str!("guide_variables.txt");

pub static GUIDE: LazyLock<String> = LazyLock::new(|| {
    let name = |alias| {
        let library = catalog::find(alias)?;
        Some(format!("{} {}", library.global.as_ref()?, library.version))
    };
    let libraries = Vec::from_iter(NAMED_LIBRARIES.into_iter().filter_map(name));
    include_str!("guide.txt").replace("LIBRARIES", &libraries.join(", "))
});

#[derive(Clone, Debug, Serialize, TS)]
#[serde(
    tag = "kind",
    rename_all = "camelCase",
    rename_all_fields = "camelCase"
)]
enum GuideQuery {
    /// The text goes after the main prompt.
    SetGuide { text: Option<String> },
    /// It changes with every turn, so it goes to the chat's end, where it spoils no cached prompt.
    SetVariablesGuide { text: Option<String> },
}

#[derive(Default)]
pub struct Guide {
    sent: Option<String>,
    sent_for_variables: String,
    speaker: Option<String>,
    aside: Aside,
}

/// Whether a card goes without the guide to apps, unless the user says otherwise.
/// One that was written for Tavern Helper has a prompt that is tuned to its own front ends.
pub fn declines_guide(review: &Review) -> bool {
    let is_for_helper = || {
        review.declared.has_helper_scripts
            || review
                .blocks()
                .iter()
                .any(|it| it.shows(|it| it.tavern_helper))
    };
    (review.declared.guide).map_or_else(is_for_helper, |it| it != card_parts::Guide::All)
}

impl Capability for Guide {
    type Request = ();
    type Action = Infallible;
    const REPORTS: &[&str] = &["generationStarted", "generationEnded"];

    fn declare(types: &mut Declarations) {
        types.report::<GenerationReport>();
        types.task::<GuideQuery>();
    }

    fn report(&mut self, report: &Value, _: &mut Context) {
        let Ok(report) = GenerationReport::deserialize(report) else {
            return;
        };
        self.aside.follow(&report);
        if let GenerationReport::GenerationStarted { character, .. } = report {
            self.speaker = character;
        }
    }

    fn settle(&mut self, cx: &mut Context) {
        let (options, speaker) = (cx.options(), self.speaker.as_ref());
        let is_off = speaker.is_some_and(|it| options.guide_off_for.contains(it));
        let is_on = options.guide && options.run_apps && !self.aside.0;
        let is_declined = !speaker.is_some_and(|it| options.guide_on_for.contains(it))
            && cx
                .reviews()
                .any(|it| Some(&it.card.avatar) == speaker && declines_guide(it));
        let teaches_variables = is_on
            && cx.reviews().any(|it| {
                it.declared.variables.is_some()
                    && it.declared.guide != Some(card_parts::Guide::Nothing)
            });
        let text = (is_on && !is_off && !is_declined)
            .then(|| options.guide_text.as_deref().unwrap_or(&GUIDE).trim());
        if text != self.sent.as_deref() {
            self.sent = text.map(str::to_owned);
            cx.query(GuideQuery::SetGuide {
                text: self.sent.clone(),
            });
        }
        let of_card = teaches_variables.then(|| match keeps_books(cx) {
            true => format!("[{VARIABLES}]"),
            false => format!("[{VARIABLES} {}]", VARIABLE_RULES.trim()),
        });
        let of_tracker = tracker::guide(cx).filter(|_| !self.aside.0);
        let text = Vec::from_iter(of_card.into_iter().chain(of_tracker)).join("\n");
        if text != self.sent_for_variables {
            self.sent_for_variables.clone_from(&text);
            cx.query(GuideQuery::SetVariablesGuide {
                text: Some(text).filter(|it| !it.is_empty()),
            });
        }
    }
}
