//! The WebAssembly binding of the Ember runtime.
