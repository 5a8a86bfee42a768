//! What every coverage format comes down to.

use std::collections::BTreeMap;

/// What one coverage report says.
#[derive(Debug, Default)]
pub struct Coverage {
    /// The folders that relative names start from, where the report says.
    pub sources: Vec<String>,
    /// By the name that the report uses, with forward slashes.
    pub files: BTreeMap<String, Vec<LineRange>>,
    /// Go names a file by its import path, and counts whole blocks.
    pub is_go: bool,
}

/// Lines that were counted together.
#[derive(Clone, Copy, Debug)]
pub struct LineRange {
    /// From 1.
    pub first: u32,
    /// Inclusive.
    pub last: u32,
    /// They ran at least once.
    pub executed: bool,
}

impl Coverage {
    pub(super) fn file(&mut self, name: &str) -> &mut Vec<LineRange> {
        self.files.entry(name.replace('\\', "/")).or_default()
    }
}

impl LineRange {
    /// One line, from its number and count as they are written. Counts can be huge or negative.
    pub(super) fn line(number: &str, count: &str) -> Option<Self> {
        let line = number.trim().parse().ok()?;
        Some(Self { first: line, last: line, executed: count.trim().parse::<f64>().ok()? != 0.0 })
    }
}
