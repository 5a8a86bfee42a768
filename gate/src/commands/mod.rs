//! One module for each subcommand.

pub mod completions;
pub mod doctor;
pub mod init;
pub mod log;
pub mod uninstall;
