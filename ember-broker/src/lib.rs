//! Rules for the network requests of untrusted apps.
