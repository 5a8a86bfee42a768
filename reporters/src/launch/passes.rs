//! unittest has no report, and names its passes only with `-v`. Our `sitecustomize` lists them.

use std::fs;
use std::path::{Path, PathBuf};

use greenlatch_model::report::{TestCase, TestState};
use greenlatch_model::run::Run;

use crate::project::Plan;
use crate::reach::Imports;
use crate::runners::unittest;

pub struct Passes(PathBuf);

impl Passes {
    /// Has the list written, if the command is one run that prints as unittest does.
    pub fn ask(plan: &Plan, scratch: &Path) -> Option<Self> {
        let [only] = &plan.runs[..] else { return None };
        let mut runners = plan.calls_of(only).filter_map(|call| call.runner());
        runners.find(|it| it.output.console == unittest::OUTPUT.console)?;
        let folder = Imports::folder(scratch);
        let file = folder.join("passes");
        fs::create_dir_all(folder).and_then(|()| fs::write(&file, "")).ok()?;
        Some(Self(file))
    }

    /// Adds them to a run that has just so many. A test that runs other tests makes the list longer.
    pub fn add_to(&self, Run { report, .. }: &mut Run) {
        let list = fs::read_to_string(&self.0).unwrap_or_default();
        let tests = list.split_terminator('\0').map(test_of).collect::<Option<Vec<_>>>();
        let Some(tests) = tests else { return };
        let passed = tests.iter().filter(|test| test.state == TestState::Passed).count();
        if !report.names_passes() && passed as u64 == report.counts.passed {
            report.tests.retain(|test| test.state == TestState::Failed);
            report.tests.extend(tests);
        }
    }
}

/// From unittest's progress mark and the test's id. `None` where a whole class or module was skipped,
/// whose tests the list then lacks, and where a subtest was, whose test is then no pass in it.
fn test_of(entry: &str) -> Option<TestCase> {
    let (state, id) = match entry.split_at_checked(1)? {
        (".", id) => (TestState::Passed, id),
        (_, id) if id.starts_with("setUp") || id.starts_with("unittest.loader.") => return None,
        (_, id) if id.contains(' ') => return None,
        (_, id) => (TestState::Skipped, id),
    };
    let (class, name) = id.rsplit_once('.').unwrap_or(("", id));
    let [module, name, full_name] = [class, name, id].map(str::to_owned);
    Some(TestCase { module, name, full_name, state, message: None, flaky: false })
}
