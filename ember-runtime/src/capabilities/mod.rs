//! All that apps can do, and all that Ember does for them beyond giving them a frame.

mod app_state;
mod arguments;
mod avatars;
mod card_events;
mod card_scripts;
mod chat_edits;
mod chat_name;
mod clipboard;
mod downloads;
mod draft;
mod generation;
mod greeting;
mod guide;
mod indexed_db;
mod injected_prompt;
mod injections;
mod lorebooks;
mod network;
mod new_macros;
mod outside_code;
mod prompt_macros;
mod reply_allowance;
mod side_requests;
mod slash;
mod turns;
mod updater;
mod variables;
mod vendor_files;
mod web_storage;

pub use guide::{GUIDE, declines_guide};
pub use lorebooks::restored_lorebook;

use crate::kernel::Registrar;

pub fn register(all: &mut impl Registrar) {
    // First, since what an app needs of the others depends on its outside code.
    all.add::<outside_code::OutsideCode>();
    all.add::<app_state::AppState>();
    all.add::<avatars::Avatars>();
    all.add::<card_events::CardEvents>();
    all.add::<card_scripts::CardScripts>();
    all.add::<chat_edits::ChatEdits>();
    all.add::<chat_name::ChatName>();
    all.add::<clipboard::Clipboard>();
    all.add::<downloads::Downloads>();
    all.add::<draft::Drafts>();
    all.add::<greeting::Greetings>();
    all.add::<guide::Guide>();
    all.add::<indexed_db::IndexedDb>();
    all.add::<injections::Injections>();
    all.add::<lorebooks::Lorebooks>();
    all.add::<network::Network>();
    all.add::<prompt_macros::PromptMacros>();
    all.add::<side_requests::SideRequests>();
    all.add::<slash::Slash>();
    all.add::<turns::Turns>();
    all.add::<vendor_files::VendorFiles>();
    all.add::<updater::Updater>();
    all.add::<variables::Variables>();
    all.add::<web_storage::WebStorage>();
}
