//! Reads what earlier versions stored.
//!
//! What Ember 3 and Ember 4 stored is never changed, and none of their grants is taken over.

pub mod ember4_repairs;
pub mod ember4_settings;
pub mod ember4_state;
pub mod format1;
mod raw_object;
