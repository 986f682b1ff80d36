//! Requests to the user's model whose answer goes to the app, and adds no message.

mod calls;
mod prompt;

pub use calls::SideRequests;
