//! Where apps come from: the blocks of messages, and the repair dialog's preview.

mod format;
mod messages;
pub mod preview;
mod tokens;

pub use format::format;
pub use messages::Messages;
pub use tokens::Tokens;
