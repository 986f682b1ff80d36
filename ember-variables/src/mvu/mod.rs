//! The updater of MVU cards: reads the commands in a message and gives the next table.
//!
//! It stores what MagVarUpdate stores, so a chat can move between the two. No value is run as
//! JavaScript. What only a card's scripts can say, it asks its caller; see [`start`].

mod answer;
mod command;
mod initial;
mod js;
pub mod limits;
mod list;
mod locks;
mod offered;
mod placeholder;
mod question;
mod read;
mod reason;
mod rules;
pub mod table;
pub mod tracker;
mod update;

pub use answer::{Answered, Unusable, read_answer, without_reasoning, without_updates};
pub use initial::{Book, Entry, load_books};
pub use list::{commands_in, commands_in_lines, has_tracker_block, text_of, without_reason};
pub use placeholder::{for_readers, with_placeholder, without_placeholder, without_tracker_blocks};
pub use question::{Answer, Edit, Event, Question, Scripts, Verdict};
pub use read::continued::PLACEHOLDER;
pub use reason::{Problem, Reason, Skipped};
pub use update::{
    Message, Outcome, Progress, SHORTEST_REPLY, Source, Waiting, start, start_locked, start_with,
};
