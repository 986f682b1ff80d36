//! The story: what has happened in a chat, and the variables that follow from it.
//!
//! Nothing here is guessed from text or tables afterwards. The mirror knows the chat's messages,
//! and the record has a step for each swipe that the updater has taken up. A step names the one
//! before it, and stays when its message goes. So the variables at any message are a fold over a
//! line of steps, and the tables in the messages are a cache that heals itself.

mod account;
mod bookkeeping;
mod changes;
mod condense;
mod correction;
mod costs;
mod doubles;
mod edits;
mod fold;
mod harmless_macros;
mod lines;
mod locks;
mod mirror;
mod opening;
mod record;
mod repeats;
mod seal;
mod second_model;
mod step;
mod tracked;
mod updater;
mod values;

pub use changes::change;
pub use lines::{Shift, Story};
pub use opening::OPENING;
pub use record::STATE_PREFIX;
pub use seal::table_in;
pub use second_model::keeps_books;
pub use step::Author;
pub use updater::{Updater, has_own_rules, mvu_review};
