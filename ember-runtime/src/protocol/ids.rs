//! The numbers by which things are named.

pub use ember_policy::AppId;

/// Milliseconds since the epoch.
pub type Millis = u64;
/// One element in the page that stands for a block. The extension numbers them.
pub type SlotId = u32;
/// One run of an app in one frame. The runtime numbers them and never uses a number twice.
pub type FrameId = u32;
/// One call from a frame. The extension numbers them in order; the frame has no say in it.
pub type CallId = u32;
/// One piece of work that the extension does and reports the end of. The runtime numbers them.
pub type TaskId = u32;
