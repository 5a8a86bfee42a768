//! Shell command lines.
