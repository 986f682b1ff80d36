//! A tracker's fields: variables that the player has declared, with kinds and limits as their schema.
//!
//! A table records the fields that it was made under. So old commands always run against the names
//! and limits that they were written for, and a change of fields is one more change in the record.
//!
//! ```
//! use ember_variables::mvu::{self, Message, Progress, Scripts, Source, table, tracker};
//! use serde_json::json;
//!
//! let fields = json!([{ "name": "Health", "kind": "meter", "max": 20, "start": 15 }]);
//! let fields = tracker::checked(serde_json::from_value(fields)?).unwrap();
//! let table = tracker::with_fields(table::empty(), &fields);
//! let text = "She rests. <TrackerUpdate>\nhealth: +9\n</TrackerUpdate>";
//! let message = Message { text, expanded: text, source: Source::Other };
//! let Progress::Done(outcome) = mvu::start(table, message, &Scripts::default()) else {
//!     unreachable!("without scripts there is no one to ask");
//! };
//! assert_eq!(outcome.table["stat_data"], json!({ "Health": 20 }));
//! # Ok::<(), serde_json::Error>(())
//! ```

mod commands;
mod field;
mod places;
mod refit;
mod words;

pub(super) use commands::run_own;
pub use commands::{choices_in, names_a_field, read_values};
pub use field::{CHOICES, Field, Kind, checked};
pub use refit::{apply_change, change_to, fields_of, renamed, with_fields};
pub use words::{folded, items_in, numbers_in};
