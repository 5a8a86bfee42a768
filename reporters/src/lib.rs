//! Reporters record and never judge: they find a project's suites, recognise and start test
//! commands, and read what the runners write.

pub mod discover;
pub mod formats;
pub mod runners;
