//! Facts from syntax trees. Nothing here does I/O.

pub mod code;
pub mod references;
