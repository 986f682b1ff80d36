//! Paths, patches, MVU's commands and prompt macros for a story's variables.
