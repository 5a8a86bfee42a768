//! What the disk tells of which suites read a housekeeping file.

use std::collections::{BTreeMap, BTreeSet};
use std::path::PathBuf;
use std::sync::{Arc, Mutex, PoisonError};

use greenlatch_model::config::Suite;
use greenlatch_model::files;
use greenlatch_model::housekeeping::Surroundings;
use greenlatch_reporters::Project;

/// The settings of shells and tools, which a sandbox keeps an agent from planting.
#[rustfmt::skip]
const GUARDED: &[&str] = &[
    ".bashrc", ".bash_profile", ".profile", ".zshrc", ".zprofile", ".gitconfig", ".ripgreprc",
    ".idea", ".vscode",
];

#[derive(Debug)]
pub struct OnDisk {
    root: PathBuf,
    /// By a suite's folder and command.
    words: Mutex<BTreeMap<[String; 2], Arc<BTreeSet<String>>>>,
}

impl OnDisk {
    pub fn new(root: PathBuf) -> Self {
        Self { root, words: Mutex::default() }
    }
}

impl Surroundings for OnDisk {
    fn words_of(&self, suite: &Suite) -> Arc<BTreeSet<String>> {
        let project = Project { root: &self.root, suites: std::slice::from_ref(suite) };
        let mut known = self.words.lock().unwrap_or_else(PoisonError::into_inner);
        let entry = known.entry([suite.dir.clone(), suite.command.clone()]);
        Arc::clone(entry.or_insert_with(|| Arc::new(project.words_started_by(suite))))
    }

    fn is_stub(&self, path: &str) -> bool {
        self.root.join(path).symlink_metadata().is_ok_and(|file| {
            file.len() == 0
                && (file.permissions().readonly() || GUARDED.contains(&files::name(path)))
        })
    }
}
