//! What can be told of a test where the suite's run names no passes, as an observed `pytest -q` does.

use greenlatch_evidence::ledger::Shown;
use greenlatch_model::config::Suite;
use greenlatch_model::files;
use greenlatch_model::gap::Absence;
use greenlatch_model::report::EXIT_CODE_FORMAT;
use greenlatch_model::syntax::{DueTest, Guard, Naming};
use greenlatch_model::text::has_word;

use super::{PLATFORMS, Search, is_apart};
use crate::gaps::collected;
use crate::gaps::names::is_template;
use crate::gaps::suites::holds;

/// How the suite's total has followed the new tests.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Growth {
    Unknown,
    None,
    TooLittle,
    /// By one for each of them, and none stands for several.
    Exact,
    /// A test with several cases may have made up for one that did not run.
    Enough,
}

fn adds_to_total(test: &DueTest) -> bool {
    test.is_new && test.guard.is_none() && !test.is_shared
}

impl Search<'_> {
    fn all_runs(&self) -> impl Iterator<Item = &Shown<'_>> {
        self.runs.iter().flat_map(|(runs, _)| runs)
    }

    /// Whether a run that names no passes was given the test's file.
    pub(super) fn was_given(&self, test: &DueTest) -> bool {
        self.all_runs().any(|run| run.was_given(&test.file))
    }

    pub(super) fn has_unnamed_observed_run(&self) -> bool {
        self.all_runs().any(|run| run.is_observed && !run.names_all)
    }

    /// What the source, the config and the totals tell. It `is_sure` that no other suite may have
    /// run the test.
    pub(super) fn unnamed_absence(
        &self,
        test: &DueTest,
        (is_declared, is_sure): (bool, bool),
        run: &Shown,
        suite: &Suite,
    ) -> Option<Absence> {
        let (workspace, comparison) = (self.workspace, self.work.comparison);
        let is_by_status = run.format == EXIT_CODE_FORMAT;
        let growth = if is_by_status { Growth::Unknown } else { self.growth(suite) };
        let is_short = |is: Growth| test.is_new && growth == is && comparison.departed.is_empty();
        let text = workspace.checkout.text(&test.file).unwrap_or_default();
        let is_bare = run.format == "unittest" && test.definition.groups.is_empty();
        let is_astray = test.is_misplaced
            || (growth == Growth::Unknown
                && run.format == "unittest"
                && self.escapes_discovery(test, &text, suite));
        let is_elsewhere = workspace.project().may_collect(suite, &[&test.file]) == [false]
            && !self.all_runs().any(|run| !run.is_full && run.takes_whole(&test.file));
        let is_switched =
            matches!(&test.guard, Some(Guard::Switch(line)) if !has_word(line, PLATFORMS));
        let is_counted_in = growth == Growth::Exact && adds_to_total(test);
        let is_in_doubt = || {
            !is_counted_in
                && !self.was_given(test)
                && ((test.is_new && is_astray) || self.may_be_passed_over(test, suite))
        };
        let has_signs = is_bare || is_short(Growth::None) || is_short(Growth::TooLittle);
        let has_signs = !is_by_status && (has_signs || !is_declared || is_elsewhere || is_switched);
        if !has_signs && !is_in_doubt() {
            return None;
        }
        // A run by name may have had it, and would not say so.
        let may_have_run = self.all_runs().any(|run| !run.is_full && !run.names_all);
        let is_plain = test.guard.is_none() || (is_switched && run.is_observed);
        let is_evidence = is_sure && is_plain && !is_by_status && !is_apart(&test.file, &text);
        let is_counted_out = is_short(Growth::None)
            && !may_have_run
            && !is_switched
            && comparison.weakenings.is_empty()
            && comparison.changed_expectations.is_empty();
        let is_never_run = is_counted_out || (is_bare && !text.contains("FunctionTestCase"));
        Some(match (is_evidence, is_never_run) {
            (true, true) if is_declared => Absence::NotCollected,
            (true, true) => Absence::NoModLine,
            (true, false) if self.way_to_show(test, suite).is_some() => Absence::Unshown,
            _ => Absence::Unnamed,
        })
    }

    fn growth(&self, suite: &Suite) -> Growth {
        let workspace = self.workspace;
        let total_on = |fingerprint| workspace.checkout.total_on(suite, &fingerprint);
        let before = (self.work.origin)(suite).and_then(total_on);
        let Some((was, is)) = before.zip(total_on(workspace.fingerprint(suite))) else {
            return Growth::Unknown;
        };
        let own = || self.due.iter().filter(|it| holds(workspace, suite, &it.file));
        let new = own().filter(|it| adds_to_total(it)).count() as u64;
        let is_single = |it: &DueTest| it.naming == Naming::Written && !is_template(it);
        match is.checked_sub(was) {
            Some(0) => Growth::None,
            Some(more) if more < new => Growth::TooLittle,
            Some(more) if more == new && own().all(is_single) => Growth::Exact,
            _ => Growth::Enough,
        }
    }

    fn may_be_passed_over(&self, test: &DueTest, suite: &Suite) -> bool {
        let mut cells = self.runs.iter().zip(&self.in_doubt);
        let is_it = |it: &DueTest| (&it.file, &it.definition) == (&test.file, &test.definition);
        cells.find(|((_, own), _)| own == suite).is_some_and(|(_, cell)| {
            cell.get_or_init(|| collected::in_doubt(self.workspace, suite, &self.due))
                .iter()
                .any(is_it)
        })
    }

    /// Whether unittest by default passes over the test's file, for its name or for want of a package.
    fn escapes_discovery(&self, test: &DueTest, text: &str, suite: &Suite) -> bool {
        let folder = files::parent(&test.file);
        let is_searched = folder == suite.dir
            || suite.command.contains(files::name(folder))
            || self.workspace.root().join(folder).join("__init__.py").exists();
        let is_named = files::name(&test.file).starts_with("test") || suite.command.contains(" -p");
        text.contains("TestCase") && !(is_searched && is_named)
    }

    /// A command that would tell whether the test runs, and that has not been tried on this content.
    pub(super) fn way_to_show(&self, test: &DueTest, suite: &Suite) -> Option<String> {
        let workspace = self.workspace;
        let (runs, _) = self.runs.iter().find(|(_, own)| own == suite)?;
        let through_us = || {
            let name = shlex::try_quote(&suite.name).ok()?;
            let is_untried = runs.iter().all(|run| run.is_observed || !run.is_full);
            is_untried.then(|| format!("{} --suite {name}", workspace.own_run()))
        };
        let by_file = || {
            (workspace.project().takes_files(suite) && !self.was_given(test)).then_some(())?;
            let file = test.file.strip_prefix(&format!("{}/", suite.dir)).unwrap_or(&test.file);
            Some(format!("{} {}", workspace.command_of(suite), shlex::try_quote(file).ok()?))
        };
        through_us().or_else(|| naming_passes(&workspace.command_of(suite))).or_else(by_file)
    }
}

/// The command in a form that names each test, where it ends with a runner that does so on request.
fn naming_passes(command: &str) -> Option<String> {
    let last = command.rsplit("&&").next()?;
    let runners = [("-m unittest", "-v"), ("manage.py test", "-v 2"), ("pytest", "-vv")];
    let (_, flag) =
        runners.iter().find(|(runner, _)| last.contains(runner) && !last.contains(['|', ';']))?;
    Some(format!("{command} {flag}"))
}
