//! `lint.json`, in tdd-guard's shape, with our own record under one more key.

use std::collections::BTreeMap;
use std::fs;

use anyhow::Result;
use greenlatch_evidence::Mark;
use greenlatch_evidence::store::{BRIEF, Store, VERSION};
use greenlatch_model::Timestamp;
use greenlatch_model::lint::{LintIssue, Severity};
use serde::{Deserialize, Serialize};
use serde_json::json;

pub const LINT_JSON: &str = "lint.json";

const MAX_FILES: usize = 200;
const MAX_ISSUES: usize = 50;

#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Record {
    version: u32,
    pub files: BTreeMap<String, Watched>,
    /// The session for which the whole-project linters last ran, and on what content.
    pub project_linted: Option<(String, Mark)>,
}

/// A file that the agent has edited.
#[derive(Clone, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Watched {
    /// The session that did so.
    pub session: String,
    /// A key of the text that was linted.
    pub content: String,
    /// Keys of the findings that are not the agent's; `None` if it was not linted beforehand.
    pub old: Option<Vec<String>>,
    pub after_edit: Vec<LintIssue>,
    /// How many runs its suites had on record when those findings arose.
    pub runs: u64,
    pub after_green: Vec<LintIssue>,
}

impl Watched {
    pub fn issues(&self) -> impl Iterator<Item = &LintIssue> {
        self.after_edit.iter().chain(&self.after_green)
    }
}

impl Record {
    /// A file that is damaged or another tool's holds nothing against the agent.
    pub fn read(store: &Store) -> Self {
        #[derive(Deserialize)]
        struct File {
            greenlatch: Record,
        }
        let bytes = fs::read(store.path(LINT_JSON)).unwrap_or_default();
        let record = serde_json::from_slice::<File>(&bytes).ok().map(|file| file.greenlatch);
        record.filter(|record| (1..=VERSION).contains(&record.version)).unwrap_or_default()
    }

    pub fn update(store: &Store, change: impl FnOnce(&mut Self)) -> Result<()> {
        let locked = store.lock(BRIEF)?;
        let mut record = Self { version: VERSION, ..Self::read(store) };
        if record.files.len() >= MAX_FILES {
            record.files.retain(|_, file| file.issues().next().is_some());
            while record.files.len() >= MAX_FILES && record.files.pop_first().is_some() {}
        }
        change(&mut record);
        for issues in
            record.files.values_mut().flat_map(|it| [&mut it.after_edit, &mut it.after_green])
        {
            issues.truncate(MAX_ISSUES);
        }
        let issues: Vec<_> = record.files.values().flat_map(Watched::issues).collect();
        let errors = issues.iter().filter(|issue| issue.severity == Severity::Error).count();
        let file = json!({
            "timestamp": Timestamp::now(),
            "files": record.files.keys().collect::<Vec<_>>(),
            "issues": issues,
            "errorCount": errors,
            "warningCount": issues.len() - errors,
            "hasNotifiedAboutLintIssues": !issues.is_empty(),
            "greenlatch": record,
        });
        locked.write_json(LINT_JSON, &file)
    }
}
