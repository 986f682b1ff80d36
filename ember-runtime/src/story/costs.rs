//! The requests that were made beside the story's own, under `asked/<stamp>/<id>` in the chat's store.

use serde::{Deserialize, Serialize};
use serde_json::json;
use ts_rs::TS;

use super::record::id_at;
use crate::chat::store::Store;
use crate::kernel::Context;

const PREFIX: &str = "asked/";

/// One request to a model.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, TS)]
#[serde(default, rename_all = "camelCase")]
pub struct SideCost {
    /// The title of the app that asked. Without one it was Ember, for the second model.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[ts(optional)]
    pub app: Option<String>,
    /// Estimates of the tokens in the prompt and in the answer.
    pub sent: u32,
    pub received: u32,
}

impl SideCost {
    /// From sizes in UTF-8, of which a token has about as many bytes in English as in Chinese.
    pub fn of_bytes(app: Option<String>, [sent, received]: [u32; 2]) -> Self {
        let [sent, received] = [sent, received].map(|it| it.saturating_mul(2).div_ceil(7));
        Self {
            app,
            sent,
            received,
        }
    }
}

/// Notes an app's request at the present of a chat that has variables.
pub fn note_cost(cost: SideCost, cx: &mut Context) {
    let story = cx.story().filter(|it| it.is_folded);
    let stamp = story.and_then(|it| it.stamp_of_table(it.mirror.finished().len().checked_sub(1)?));
    if let Some(stamp) = stamp {
        note_cost_at(&stamp, &cost, cx);
    }
}

/// It goes with the chat's next save.
pub(super) fn note_cost_at(stamp: &str, cost: &SideCost, cx: &mut Context) {
    let Some(chat) = cx.open_chat() else { return };
    let mut keys = (cx.now()..).map(|it| format!("{PREFIX}{stamp}/{}", id_at(it)));
    let key = keys.find(|it| chat.store.get(it).is_none());
    cx.keep(Vec::from_iter(key.zip(Some(Some(json!(cost).to_string())))));
    cx.story().into_iter().for_each(|it| it.news.has_any = true);
}

pub(super) fn costs_at<'a>(
    stamp: &str,
    store: &'a Store,
) -> impl Iterator<Item = SideCost> + use<'a> {
    let entries = store.under(&format!("{PREFIX}{stamp}/"));
    entries.filter_map(|it| serde_json::from_str(it.1).ok())
}
