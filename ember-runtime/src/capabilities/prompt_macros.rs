//! Fills in the variable macros of a finished prompt.

use std::collections::HashMap;
use std::convert::Infallible;

use ember_variables::{macros, mvu};
use serde::{Deserialize, Serialize};
use serde_json::Value;
use ts_rs::TS;

use crate::kernel::{Capability, Context, Declarations};
use crate::story::mvu_review;
use crate::text::{parse_json, without_templates};

#[derive(Clone, Debug, Deserialize, TS)]
#[serde(
    tag = "kind",
    rename_all = "camelCase",
    rename_all_fields = "camelCase"
)]
enum PromptReport {
    /// The parts of the prompt, and the JSON text of each scope's variables.
    PromptTexts {
        texts: Vec<String>,
        tables: HashMap<String, String>,
    },
}

#[derive(Clone, Debug, Serialize, TS)]
#[serde(
    tag = "kind",
    rename_all = "camelCase",
    rename_all_fields = "camelCase"
)]
enum PromptTextQuery {
    /// New texts for the parts at these positions.
    ReplacePromptTexts { texts: Vec<(usize, String)> },
}

#[derive(Default)]
pub struct PromptMacros;

impl Capability for PromptMacros {
    type Request = ();
    type Action = Infallible;
    const REPORTS: &[&str] = &["promptTexts"];

    fn declare(types: &mut Declarations) {
        types.report::<PromptReport>();
        types.task::<PromptTextQuery>();
    }

    fn report(&mut self, report: &Value, cx: &mut Context) {
        let Ok(PromptReport::PromptTexts { texts, tables }) = PromptReport::deserialize(report)
        else {
            return;
        };
        let (hides_placeholder, mut parsed) = (mvu_review(cx).is_some(), HashMap::new());
        let mut value_of = |found: &macros::Macro| {
            let read = || parse_json(&without_templates(tables.get(found.scope.name())?)).ok();
            found.look_up(
                parsed
                    .entry(found.scope)
                    .or_insert_with(|| read().unwrap_or_default()),
            )
        };
        let changed = texts.iter().enumerate().filter_map(|(at, text)| {
            let shown = if hides_placeholder {
                mvu::without_placeholder(text)
            } else {
                text.into()
            };
            let expanded = macros::expand(&shown, &mut value_of);
            (expanded != **text).then(|| (at, expanded.into_owned()))
        });
        cx.query(PromptTextQuery::ReplacePromptTexts {
            texts: changed.collect(),
        });
    }
}
