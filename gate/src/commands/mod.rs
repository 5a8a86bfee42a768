//! One module for each subcommand.

pub mod check;
pub mod completions;
pub mod doctor;
pub mod hook;
pub mod init;
pub mod log;
pub mod overrule;
pub mod plugin;
pub mod prove;
pub mod report;
pub mod run;
pub mod status;
pub mod uninstall;
