//! Where apps come from: the blocks of messages, character cards, and the repair dialog's preview.

mod cards;
mod format;
mod front_ends;
mod growing;
mod messages;
pub mod pins;
pub mod preview;
mod still_pictures;
mod tokens;

pub use cards::Cards;
pub use format::format;
pub use messages::Messages;
pub use still_pictures::still_picture;
pub use tokens::Tokens;
