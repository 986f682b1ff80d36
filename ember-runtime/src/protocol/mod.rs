//! Every value that crosses between the runtime, the extension and an app's frame.
//!
//! The TypeScript types are generated from these, so a new variant fails type-checking there
//! until somebody handles it.

/// Declares types that travel as JSON. Enums are tagged with `kind`, and names are camelCase.
macro_rules! wire {
    () => {};
    ($(#[$meta:meta])* pub struct $name:ident $body:tt $($rest:tt)*) => {
        #[derive(Clone, Debug, PartialEq)]
        $(#[$meta])*
        #[cfg_attr(feature = "ts", derive(ts_rs::TS))]
        #[serde(rename_all = "camelCase")]
        pub struct $name $body
        $crate::protocol::wire! { $($rest)* }
    };
    ($(#[$meta:meta])* pub enum $name:ident $body:tt $($rest:tt)*) => {
        #[derive(Clone, Debug, PartialEq)]
        $(#[$meta])*
        #[cfg_attr(feature = "ts", derive(ts_rs::TS))]
        #[serde(tag = "kind", rename_all = "camelCase", rename_all_fields = "camelCase")]
        pub enum $name $body
        $crate::protocol::wire! { $($rest)* }
    };
    // An enum that only arrives, and that [`from_json`] tells by its `kind`.
    ($(#[$meta:meta])* pub incoming $name:ident $body:tt $($rest:tt)*) => {
        #[derive(Clone, Debug, PartialEq, serde::Deserialize)]
        $(#[$meta])*
        #[cfg_attr(feature = "ts", derive(ts_rs::TS), ts(tag = "kind"))]
        #[serde(rename_all = "camelCase", rename_all_fields = "camelCase")]
        pub enum $name $body
        $crate::protocol::wire! { $($rest)* }
    };
    // An enum of bare words, which travels as a string.
    ($(#[$meta:meta])* pub words $name:ident $body:tt $($rest:tt)*) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
        $(#[$meta])*
        #[cfg_attr(feature = "ts", derive(ts_rs::TS))]
        #[serde(rename_all = "camelCase")]
        pub enum $name $body
        $crate::protocol::wire! { $($rest)* }
    };
}
pub(crate) use wire;

mod card;
mod effect;
mod errand;
mod event;
mod guest;
mod helper;
mod read;
#[cfg(feature = "ts")]
mod typescript;

pub use card::*;
pub use effect::*;
pub use errand::*;
pub use event::*;
pub use guest::*;
pub use helper::*;
pub use read::from_json;
pub(crate) use read::from_value;
#[cfg(feature = "ts")]
pub use typescript::typescript;

/// Milliseconds since the epoch.
pub type Millis = u64;
/// One element in the page that stands for a block. The extension numbers them.
pub type SlotId = u32;
/// One run of an app in one frame. The runtime numbers them and never uses a number twice.
pub type FrameId = u32;
/// One call from a frame. The extension numbers them; the frame has no say in it.
pub type CallId = u32;
