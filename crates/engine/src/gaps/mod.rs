//! Finds what of the agent's changes no suite's verdict is about.

mod bats;
mod classes;
pub mod collected;
mod deferred;
pub mod disturbances;
mod failed_imports;
mod failures;
pub mod foreseen;
pub mod globs;
mod left_out_files;
mod left_out_tests;
pub mod names;
pub mod reported;
mod rust_modules;
pub mod suites;
mod unfound;
mod unrun;

use std::cell::OnceCell;

use greenlatch_evidence::ledger::{Shown, unnamed_suite};
use greenlatch_model::RelPath;
use greenlatch_model::config::{NeededAt, Suite};
use greenlatch_model::event::FileChange;
use greenlatch_model::files::{self, FileKind};
use greenlatch_model::gap::{Absence, Gap};
use greenlatch_model::syntax::{DueTest, Naming, TestComparison};
use greenlatch_model::verdict::Verdict;
use greenlatch_rules::Changes;
use greenlatch_syntax::code;
use unrun::Work;

use crate::blame::Blame;
use crate::workspace::Workspace;

/// The most files that are searched for a test's name.
const MAX_SEARCHED: usize = 5000;

/// What the runs on the present content have named. Most stops never ask.
struct Runs<'a> {
    workspace: &'a Workspace,
    all: OnceCell<Vec<(Vec<Shown<'static>>, Suite)>>,
}

impl Runs<'_> {
    fn by_suite(&self) -> &[(Vec<Shown<'static>>, Suite)] {
        let workspace = self.workspace;
        let of = |suite| (workspace.checkout.shown(&suite, &workspace.fingerprint(&suite)), suite);
        self.all.get_or_init(|| with_stand_in(workspace).map(of).collect())
    }

    /// Each with whether it is a full run of one of the project's suites.
    fn iter(&self) -> impl Iterator<Item = (&Shown<'static>, bool)> {
        self.by_suite().iter().flat_map(|(runs, suite)| {
            runs.iter().map(|run| (run, run.is_full && self.workspace.suites().contains(suite)))
        })
    }

    /// The names in the suites' full runs, or in all.
    fn names(&self, only_full: bool) -> names::Names<'_> {
        names::Names::of(self.iter().filter(|(_, is_full)| *is_full || !only_full).map(|it| it.0))
    }
}

pub fn at_stop(blame: &Blame<'_>) -> Vec<Gap> {
    let (workspace, changed) = (blame.workspace, &blame.own().paths);
    let mut gaps = disturbances::at_stop(workspace, &blame.file.rules.touches);
    let baseline = blame.file.baseline.as_ref();
    gaps.extend(baseline.iter().flat_map(|it| crate::reads::changed_since(workspace, it.time)));
    if changed.is_empty() {
        return gaps;
    }
    let ends = |baseline: &crate::session_file::Baseline| {
        let of = |suite: Suite| {
            let is_stand_in = !workspace.suites().contains(&suite);
            workspace.checkout.loose_ends(&suite, is_stand_in, baseline.time)
        };
        with_stand_in(workspace).map(of).collect::<Vec<_>>()
    };
    let ends = baseline.map(ends).unwrap_or_default();
    let runs = &Runs { workspace, all: OnceCell::new() };
    gaps.extend(failures::of(runs, &ends, baseline.and_then(|it| it.mark.as_ref())));
    let (unheld, homeless) = suites::at_stop(blame, runs);
    gaps.extend(left_out_files::at_stop(workspace, changed, &unheld));
    gaps.extend(unheld);
    gaps.extend(bats::left_out(runs, changed));
    gaps.extend(left_out_tests::at_stop(runs, changed));
    gaps.extend(deferred::unrun(blame, runs));
    gaps.extend(globs::at_stop(workspace, changed));
    let skipped: Vec<_> = ends.iter().flat_map(|it| it.skipped.clone()).collect();
    gaps.extend(failed_imports::at_stop(runs, changed, &skipped));
    let lost: Vec<_> = ends.into_iter().flat_map(|it| it.lost).collect();
    let (texts, comparison) = (blame.texts(), blame.test_comparison());
    let work = Work { texts, comparison, origin: &|suite| blame.baseline_fingerprint(suite) };
    gaps.extend(unrun::of(&work, runs, &lost, &homeless));
    gaps.extend(unfound::of(runs, texts));
    gaps
}

/// The tests that a branch adds or changes, and that no run shows.
pub fn on_branch(
    workspace: &Workspace,
    texts: &[FileChange],
    comparison: &TestComparison,
) -> Vec<Gap> {
    let runs = &Runs { workspace, all: OnceCell::new() };
    let unrun = unrun::of(&Work { texts, comparison, origin: &|_| None }, runs, &[], &[]);
    [unrun, unfound::of(runs, texts)].concat()
}

/// A suite that has not passed since a file changed which its code uses and its `paths` leave out,
/// with the command that runs it.
pub fn overtaken_suite(workspace: &Workspace, changed: &[RelPath]) -> Option<(Gap, String)> {
    left_out_files::at_stop(workspace, changed, &[]).into_iter().find_map(|gap| {
        let Gap::LeftOutFile { due: Some(next), .. } = gap.clone() else { return None };
        Some((gap, next))
    })
}

/// Whether the gap is a test that its runner does not find on any machine.
pub fn is_passed_over(gap: &Gap) -> bool {
    matches!(gap, Gap::Unrun { cause: Absence::NotCollected | Absence::NoModLine, .. })
}

/// The suites, and the nameless one under which all other runs are recorded.
fn with_stand_in(workspace: &Workspace) -> impl Iterator<Item = Suite> {
    workspace.known_suites().iter().cloned().chain([unnamed_suite()])
}

/// All tests that a file with this text defines.
fn tests_in(workspace: &Workspace, path: &str, text: Option<String>) -> Vec<DueTest> {
    let whole = FileChange { path: path.to_owned(), before: None, after: text };
    let mut tests = code::due_tests(&whole, &workspace.checkout.kinds);
    tests.retain(|it| it.naming != Naming::Unmarked);
    tests
}

pub fn may_hold_tests(workspace: &Workspace, path: &str) -> bool {
    match workspace.checkout.kinds.of(path) {
        FileKind::Test => files::is_code(path),
        kind => kind == FileKind::Source && files::extension(path) == "rs",
    }
}

/// The files that may define a test of one of these names, with their texts.
pub fn files_with<'a>(
    workspace: &'a Workspace,
    names: &'a [String],
) -> impl Iterator<Item = (RelPath, String)> + 'a {
    let checkout = &workspace.checkout;
    let most = if names.is_empty() { 0 } else { MAX_SEARCHED };
    let paths: Vec<_> =
        workspace.tree().paths().filter(|it| may_hold_tests(workspace, it)).take(most).collect();
    let texts = paths.into_iter().filter_map(|path| Some((checkout.text(&path)?, path)));
    let holds_one = |text: &str| names.iter().any(|name| text.contains(name));
    texts.filter(move |(text, _)| holds_one(text)).map(|(text, path)| (path, text))
}

/// The suite's command, unless it has passed since these files, which are not its inputs, changed.
fn due_run(workspace: &Workspace, suite: &Suite, changed: &[&RelPath]) -> Option<String> {
    let green = workspace.checkout.last_green(suite);
    let since = green.and_then(|green| workspace.tree().changes_since(&green.mark));
    let has_passed = since.is_some_and(|all| !all.iter().any(|it| changed.contains(&&it.path)))
        && workspace.verdict(suite).verdict == Verdict::Green;
    let name = shlex::try_quote(&suite.name).unwrap_or_default();
    (!has_passed && suite.is_needed_at(NeededAt::Stop)).then(|| {
        match workspace.needs_own_run(suite) {
            true => format!("{} --suite {name}", workspace.own_run()),
            false => workspace.command_of(suite),
        }
    })
}
