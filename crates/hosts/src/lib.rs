//! The hook dialects and set-up files of coding agents.
