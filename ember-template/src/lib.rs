//! Compiles the prompt templates of lorebooks, cards and presets: EJS, as ST-Prompt-Template reads it.
//!
//! Nothing here runs a template. [`compile`] gives JavaScript for a sandbox, and says what that
//! will need. The code is made from the author's text alone: a macro in it becomes a call that
//! gives the macro's value, so no value can ever be read as code.
//!
//! ```
//! use ember_format::Permission;
//!
//! let template = ember_template::compile("Day <%= incvar('day') %>, in <%= '{{user}}' %>'s log")?;
//! assert_eq!(template.macros, ["{{user}}"]);
//! assert_eq!(template.permissions(), [Permission::VariablesWrite]);
//!
//! let error = ember_template::compile("Calm.\n<% if (storm { %>Waves.<% } %>").unwrap_err();
//! assert_eq!(error.line, 2);
//! # Ok::<(), ember_template::Error>(())
//! ```

mod compile;
mod entry;
mod error;
mod join;
pub mod macros;
pub mod names;
mod outline;
mod rewrite;
mod tags;
mod template;

pub use compile::{MAX_SOURCE, compile};
pub use entry::{Entry, Role, Side};
pub use error::Error;
pub use join::{Joined, join};
pub use tags::has_tags;
pub use template::Template;
