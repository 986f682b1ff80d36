//! App sessions, state and prompt text as a state machine without I/O.
