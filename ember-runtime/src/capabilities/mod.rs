//! All that apps can call for.

mod app_state;
mod arguments;
mod branches;
mod card_copy;
mod card_events;
mod card_scripts;
mod chat_edits;
mod chat_name;
mod chat_view;
mod clipboard;
mod downloads;
mod draft;
pub mod generation;
mod greeting;
mod indexed_db;
mod initial_values;
mod injected_prompt;
mod injections;
mod lorebooks;
mod network;
mod new_macros;
mod reply_allowance;
mod shared_values;
mod side_requests;
mod slash;
mod stand_in;
mod turns;
pub(crate) mod variables;
mod web_storage;

pub use lorebooks::{restored_copy, restored_lorebook};

use crate::kernel::Registrar;

pub fn register(all: &mut impl Registrar) {
    all.add::<app_state::AppState>();
    all.add::<branches::Branches>();
    all.add::<card_copy::CardCopy>();
    all.add::<card_events::CardEvents>();
    all.add::<card_scripts::CardScripts>();
    all.add::<chat_edits::ChatEdits>();
    all.add::<chat_name::ChatName>();
    all.add::<clipboard::Clipboard>();
    all.add::<downloads::Downloads>();
    all.add::<draft::Drafts>();
    all.add::<greeting::Greetings>();
    all.add::<indexed_db::IndexedDb>();
    all.add::<initial_values::InitialValues>();
    all.add::<injections::Injections>();
    all.add::<lorebooks::Lorebooks>();
    all.add::<network::Network>();
    all.add::<side_requests::SideRequests>();
    all.add::<slash::Slash>();
    all.add::<shared_values::SharedValues>();
    all.add::<stand_in::StandIn>();
    all.add::<turns::Turns>();
    all.add::<crate::story::Updater>();
    all.add::<variables::Variables>();
    all.add::<web_storage::WebStorage>();
}
