//! Decides what an Ember app may do.
