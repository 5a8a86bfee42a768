//! Report files on disk.
#![allow(unused_variables, missing_docs)]
use greenlatch_model::{Timestamp, report::Report};
use std::path::PathBuf;
pub struct ReportFile {
    pub path: PathBuf,
    pub modified: Timestamp,
    pub report: Report,
}
pub fn read_files(paths: &[PathBuf], format: Option<&str>) -> Vec<ReportFile> {
    Vec::new()
}
