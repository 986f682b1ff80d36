//! Decides what an Ember app may do.
//!
//! A manifest says what an app may ask for; only the user grants. [`Grants`] holds the user's answers, and
//! [`authorize`] is the only source of an [`Authorized`] request.
//!
//! ```
//! use ember_format::Permission;
//! use ember_policy::{Answer, Grants, Need, Ruling, Subject};
//!
//! let app = Subject {
//!     source: "sha256:4961…".into(),
//!     chat: "Mira/first meeting".into(),
//!     message: "5f0c".into(),
//!     permissions: [Permission::Submit].into(),
//!     ..Subject::default()
//! };
//! let send = Need::Permission(Permission::Submit);
//! let mut grants = Grants::default();
//!
//! assert_eq!(grants.ruling(&app, &send), Ruling::Open);
//! grants.record(&app, &grants.question(&app, &send), Answer::Allow, 0);
//! assert_eq!(grants.ruling(&app, &send), Ruling::Allowed);
//!
//! let edited = Subject { source: "sha256:8784…".into(), ..app };
//! assert_eq!(grants.ruling(&edited, &send), Ruling::Open);
//! ```

mod answers;
mod authorize;
mod cards;
mod click;
mod grants;
mod subject;

pub use answers::{Decision, Rule};
pub use authorize::{
    AppId, Attempt, Authorized, Caller, Freshness, Permit, Requirement, Verdict, authorize,
};
pub use cards::Card;
pub use click::{CLICK_LIFETIME_MS, Clicks, Privilege};
pub use grants::{Grants, MAX_DECISIONS};
pub use subject::{Answer, Denial, MAX_ORIGINS, Need, Question, Ruling, Subject};
