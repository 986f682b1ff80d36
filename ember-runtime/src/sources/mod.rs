//! Where apps come from: the blocks of messages, character cards, and the repair dialog's preview.

mod cards;
mod format;
mod messages;
pub mod preview;
mod tokens;

pub use cards::Cards;
pub use format::format;
pub use messages::Messages;
pub use tokens::Tokens;
