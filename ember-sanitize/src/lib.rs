//! Turns untrusted HTML and CSS into inert markup.
