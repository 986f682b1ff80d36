//! Rules for the network requests of untrusted apps.
//!
//! [`Rules`] turns an [`UncheckedRequest`] into a [`Request`] or a [`Refusal`]. A [`Queue`] decides
//! when each request starts and when it has gone silent or brought too much. Nothing here does
//! I/O or reads a clock: the caller sends the request, without credentials or a referrer,
//! and fails it with [`Refusal::Redirected`] instead of following a redirect.
//!
//! ```
//! use ember_broker::{UncheckedRequest, Queue, Rules, Order};
//!
//! let rules = Rules::new("tavern.example.org");
//! let request = rules.check(UncheckedRequest::get("https://PokeAPI.co./api/v2/pokemon/25"))?;
//! assert_eq!(request.origin(), "https://pokeapi.co");
//!
//! let mut queue = Queue::default();
//! assert!(matches!(queue.push(7, request, 0)?[..], [Order::Start(7, _)]));
//!
//! assert!(rules.check(UncheckedRequest::get("http://0x7f.1:8000/api/secrets/view")).is_err());
//! # Ok::<(), ember_broker::Refusal>(())
//! ```

mod host_file;
pub mod limits;
mod public_address;
mod queue;
mod refusal;
mod rules;
mod site;

pub use host_file::{HOST_ORIGIN, HostFile, from_host_page};
pub use queue::{Order, Queue};
pub use refusal::Refusal;
pub use rules::{Request, Rules, UncheckedRequest};
pub use site::Site;
