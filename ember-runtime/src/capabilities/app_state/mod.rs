//! `ember.state`: values that an app keeps in its chat.
//!
//! | Scope | Key in the store |
//! | --- | --- |
//! | chat | `chat/<owner>/<key>` |
//! | story | `step/<owner>/<stamp>/<place among the message's apps with that id>` |
//!
//! The owner is the app's id, or `<stamp>#<place in its message>` when it has none.

mod calls;
mod inherit;
mod owner;
mod runs;
mod steps;

pub use calls::AppState;
