//! Coverage files.
#![allow(unused_variables, missing_docs)]
use std::path::{Path, PathBuf};
pub struct Coverage;
pub fn find(dir: &Path) -> Vec<PathBuf> {
    Vec::new()
}
pub fn read(file: &Path) -> anyhow::Result<Coverage> {
    anyhow::bail!("no reader")
}
impl Coverage {
    pub fn unexecuted(&self, root: &Path, dir: &str, path: &str) -> Option<Vec<u32>> {
        None
    }
}
