//! Puts the question to jest or vitest: in a process of its own, or in the one that runs the tests.

use std::fs;
use std::path::{Path, PathBuf};

use greenlatch_model::RelPath;
use greenlatch_model::affected::Reach;
use serde::{Deserialize, Serialize};
use tempfile::TempDir;

use super::Survey;
use crate::affected::{Changes, Ecosystem, Selector};
use crate::launch::{Launch, scratch_folder};
use crate::runners::calls::quoted;
use crate::runners::owned;

const VITEST: &str = include_str!("vitest.mjs");

#[derive(Default, Serialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct Question {
    /// The runner's arguments.
    words: Vec<String>,
    changed: Vec<PathBuf>,
    /// The files whose tests any change may reach.
    pub opaque: Vec<PathBuf>,
    /// Those of them that may run any code.
    pub run_unseen: Vec<PathBuf>,
    /// Files, each with a name that it imports by way of a constant.
    pub named: Vec<(PathBuf, String)>,
}

impl Question {
    pub fn about(selector: &Selector, changed: &[RelPath]) -> Self {
        let (words, runner) = (selector.call.words.iter(), selector.selection.runner.name);
        Self {
            words: words.skip_while(|it| !it.contains(runner)).skip(1).cloned().collect(),
            changed: changed.iter().map(|path| selector.project.root.join(path)).collect(),
            ..Self::default()
        }
    }
}

/// What the runner says.
#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub(super) struct Answer {
    /// The test files that import each changed file, and then those that import an opaque one.
    pub related: Vec<Vec<PathBuf>>,
    /// vitest's configs, with what they import.
    pub configs: Vec<PathBuf>,
    /// The same for its set-up files.
    pub set_up: Vec<PathBuf>,
    /// The files with a constant that may name the project's code, which count as opaque.
    pub inside: Vec<PathBuf>,
}

/// Asks a process that runs no tests.
pub(super) fn ask(selector: &Selector, question: &Question) -> Option<Answer> {
    selector.call.words.iter().find(|it| it.contains(selector.selection.runner.name))?;
    let input = serde_json::to_string(question).ok()?;
    let output = if selector.ecosystem == Ecosystem::Vitest {
        let script = format!("{VITEST}await answerAlone(await import('vitest/node'));");
        let env = [("VITEST", "true"), ("NODE_ENV", "test")];
        selector.ask(&owned(&["node", "--input-type=module", "--eval", &script]), &input, &env)?
    } else {
        let installed =
            |dir: &Path| Some(dir.join("node_modules/.bin/jest")).filter(|it| it.is_file());
        let jest = selector.selection.dir.ancestors().find_map(installed);
        let scratch = scratch_folder().ok()?;
        let script = scratch.path().join("related.cjs");
        fs::write(&script, include_str!("jest.cjs")).ok()?;
        let jest = jest.unwrap_or_else(|| "jest".into()).to_string_lossy().into_owned();
        let flags = owned(&["--listTests", &format!("--testSequencer={}", script.display())]);
        selector.ask(&[vec![jest], question.words.clone(), flags].concat(), &input, &[])?
    };
    // A config may print anything first.
    serde_json::from_str(output.lines().rfind(|line| line.starts_with('{'))?).ok()
}

/// Has the vitest that runs the tests pick them too. It must transform all code to follow the
/// imports, which would otherwise be done twice.
pub struct Picker<'s> {
    selector: &'s Selector<'s>,
    survey: Survey,
    scratch: TempDir,
}

impl<'s> Picker<'s> {
    const SCRIPT: &'static str = "picker.mjs";

    /// `None` if the tests must be known before they are run.
    pub fn of(selector: &'s Selector<'s>, changes: &Changes) -> Option<Self> {
        let is_needed = !changes.paths.is_empty() && selector.obstacle(changes).is_none();
        (selector.ecosystem == Ecosystem::Vitest && is_needed).then_some(())?;
        // What the suite's own flags pick may depend on more than the content.
        (!selector.selection.has(super::BY_FILE)).then_some(())?;
        let (survey, scratch) = (Survey::of(selector, changes).ok()?, scratch_folder().ok()?);
        let question = serde_json::to_vec(&survey.question).ok()?;
        fs::write(scratch.path().join("question.json"), question).ok()?;
        fs::write(scratch.path().join(Self::SCRIPT), VITEST).ok()?;
        let picker = Self { selector, survey, scratch };
        // One more reporter would replace those of a config, which our own are not added to either.
        picker.launch().gets_machine_report().then_some(picker)
    }

    /// The run. By `--changed` it counts for the files in its report alone, whatever has picked them.
    pub fn launch(&self) -> Launch<'s> {
        let Selector { project, definition, call, .. } = self.selector;
        let added = quoted(call.separators.iter().flatten().copied().chain(["--changed"]));
        let line = format!("{} {added}", definition.suite.command.trim_end());
        let reporter = format!("--reporter={}", self.scratch.path().join(Self::SCRIPT).display());
        Launch::of_part(project, definition.suite, &line).with_last_word(reporter)
    }

    /// What the changes can reach, if the run has told.
    pub fn reach(&self) -> Option<Reach> {
        let answer = fs::read(self.scratch.path().join("answer.json")).ok()?;
        Some(self.survey.reach(self.selector, Some(serde_json::from_slice(&answer).ok()?)))
    }
}
