//! From a suite's ledger and the present content to one of the seven verdicts. [`verdict`] is the
//! only function that makes one, and it does no I/O.

use greenlatch_model::config::{KnownFailure, Suite};
use greenlatch_model::files::{self, FileKind};
use greenlatch_model::run::Fingerprint;
use greenlatch_model::text::Names;
use greenlatch_model::verdict::{Mention, Reason, SuiteVerdict, Trouble, Verdict};
use greenlatch_model::{RelPath, Timestamp};

use super::failures::Failure;
use super::results::ContentResults;
use super::state::Ledger;
use crate::{Checkout, Tree, git};

/// All that a verdict rests on besides the ledger and the suite's settings.
#[derive(Default)]
struct Present {
    now: Timestamp,
    fingerprint: Fingerprint,
    /// Why the ledger can't be trusted.
    fault: Option<Trouble>,
    /// The content that each run without a result began on, and whether it is still going.
    unended: Vec<(Fingerprint, bool)>,
    /// The inputs that differ from what the last run tested.
    changed: Vec<RelPath>,
    /// The other files that the tests read, and that have changed since they ran on this content.
    reread: Vec<RelPath>,
    are_output: bool,
    has_foreign_report: bool,
    /// The packages that the changes at hand can affect; `None` for all.
    affected: Option<Vec<String>>,
}

impl Checkout {
    /// What the record says of the suite on this content. Where some of its packages have passed,
    /// `affected` is asked which ones must have; `None` is all.
    pub fn verdict(
        &self,
        suite: &Suite,
        tree: &Tree,
        affected: &dyn Fn() -> Option<Vec<String>>,
    ) -> SuiteVerdict {
        let (ledger, fault) = match self.ensure_recordable(suite).and_then(|()| self.ledger(suite))
        {
            Ok(_) if self.has_lost_a_run(suite) => (Ledger::default(), Some(Trouble::NotRecorded)),
            Ok(ledger) => (ledger, None),
            Err(unusable) => (Ledger::default(), Some(unusable.into())),
        };
        let unended =
            ledger.running.iter().map(|run| (run.fingerprint.clone(), run.is_alive(&self.store)));
        let (fingerprint, unended) = (tree.fingerprint(suite), unended.collect());
        let now = Timestamp::now();
        let mut present = Present { now, fingerprint, fault, unended, ..Present::default() };
        let results = ledger.results_on(&present.fingerprint);
        if let Some(results) = results.filter(|it| it.full_pass.is_some()) {
            let later = self.changed_reads(suite).into_iter().filter(|it| it.0 > results.finished);
            present.reread = later.map(|(_, path)| path).collect();
            present.changed.clone_from(&present.reread);
        }
        match results {
            Some(results) if results.packages.is_empty() || results.full_pass.is_some() => {}
            Some(_) => present.affected = suite.is_green_by_packages().then(affected).flatten(),
            None => {
                present.changed = changed_since_last_run(&ledger, suite, tree);
                present.are_output = self.are_all_output(&present.changed);
                present.has_foreign_report = self.foreign_report().is_some();
            }
        }
        verdict(&ledger, suite, present)
    }

    fn are_all_output(&self, paths: &[RelPath]) -> bool {
        let looks_so = |path: &RelPath| {
            self.kinds.of(path) == FileKind::Other
                && matches!(files::extension(path).as_str(), "log" | "out" | "xml")
        };
        let are_untracked =
            || git::tracked(&self.root).is_some_and(|all| !paths.iter().any(|it| all.contains(it)));
        !paths.is_empty() && paths.iter().all(looks_so) && are_untracked()
    }
}

fn changed_since_last_run(ledger: &Ledger, suite: &Suite, tree: &Tree) -> Vec<RelPath> {
    let Some(last) = &ledger.last else { return Vec::new() };
    let since = tree.changes_for(suite, &last.mark).into_iter().flatten().map(|change| change.path);
    let changed: std::collections::BTreeSet<_> = since.chain(last.overtaken_by.clone()).collect();
    changed.into_iter().collect()
}

fn verdict(ledger: &Ledger, suite: &Suite, present: Present) -> SuiteVerdict {
    let (results, last) = (ledger.results_on(&present.fingerprint), ledger.last.as_ref());
    let reason = reason(ledger, suite, &present);
    let failures = results.iter().flat_map(|results| &results.failures);
    let excused = suite.excused_at(present.now);
    let failures: Vec<_> = failures.filter(|failure| !failure.is_among(&excused)).collect();
    let mentions = results.map(|results| mentions(results, &reason, suite, present.now));
    SuiteVerdict {
        suite: suite.name.clone(),
        verdict: reason.verdict(),
        reason,
        next: match last.map(|last| &last.command).filter(|command| !command.is_empty()) {
            _ if !suite.command.is_empty() => suite.command_from_root(),
            Some(command) => format!("greenlatch run -- {command}"),
            None => "greenlatch run -- <the test command>".to_owned(),
        },
        changed: present.changed,
        failing: failures.iter().map(|failure| failure.shown()).collect(),
        mentions: mentions.unwrap_or_default(),
        counts: results.map(|it| it.counts).or(last.map(|it| it.counts)),
        finished: results.map(|it| it.finished).or(last.map(|it| it.finished)),
        affected: None,
        first_message: failures.first().and_then(|failure| failure.message.clone()),
        ran_in_full: results.is_some_and(|results| results.ran_in_full),
        open_failure: !ledger.open.is_empty(),
        running: present.unended.iter().any(|(_, is_alive)| *is_alive),
    }
}

fn reason(ledger: &Ledger, suite: &Suite, present: &Present) -> Reason {
    let results = ledger.results_on(&present.fingerprint);
    let has_unended = |is_alive| present.unended.contains(&(present.fingerprint.clone(), is_alive));
    let packages_suffice = || {
        let has_passed = |name| results.is_some_and(|results| results.packages.contains(name));
        let is_clean = ledger.open.is_empty() && ledger.weakened.is_empty();
        is_clean && present.affected.as_ref().is_some_and(|names| names.iter().all(has_passed))
    };
    let ignored_pass = present.has_foreign_report;
    match (results.map(|results| results.reason(&suite.excused_at(present.now))), &ledger.last) {
        _ if let Some(fault) = &present.fault => Reason::Incomplete(fault.clone()),
        (Some(red @ Reason::Failing(_)), _) => red,
        _ if has_unended(true) => Reason::Incomplete(Trouble::Running),
        _ if has_unended(false) => Reason::Incomplete(Trouble::Killed),
        (Some(pass), _) if pass.verdict() == Verdict::Green && !present.reread.is_empty() => {
            let files = present.reread.clone();
            Reason::Changed { files, during_run: false, are_output: false, ignored_pass }
        }
        (Some(Reason::NoFullPass { .. }), _) if packages_suffice() => Reason::ChangedPackagesPassed,
        (Some(Reason::NoFullPass { narrowed, .. }), _) => {
            let open_failures = ledger.open.iter().map(Failure::shown).collect();
            Reason::NoFullPass { narrowed, open_failures }
        }
        (Some(reason), _) => reason,
        (None, Some(last)) => Reason::Changed {
            files: present.changed.clone(),
            during_run: !last.overtaken_by.is_empty(),
            are_output: present.are_output,
            ignored_pass,
        },
        (None, None) => Reason::NoRun { ignored_pass },
    }
}

fn mentions(
    results: &ContentResults,
    reason: &Reason,
    suite: &Suite,
    now: Timestamp,
) -> Vec<Mention> {
    let (mut known, mut expired) = (Vec::new(), Vec::new());
    for failure in &results.failures {
        let is_its = |entry: &&KnownFailure| failure.is_among(std::slice::from_ref(&entry.name));
        let entries = || suite.known_failures.iter().filter(is_its);
        match entries().find(|entry| entry.holds_at(now)) {
            Some(entry) => {
                known.push(KnownFailure { name: failure.full_name.clone(), ..entry.clone() })
            }
            None => expired.extend(
                entries().next().cloned().map(Mention::Expired).filter(|it| !expired.contains(it)),
            ),
        }
    }
    let not_ready = match (reason, &results.trouble) {
        (Reason::Failing(_), Some(Trouble::NotReady(cause))) => {
            Some(Mention::NotReady(cause.clone()))
        }
        _ => None,
    };
    // Until a full run passes, it may as well depend on another test.
    let is_flaky = !results.flaky.is_empty() && !matches!(reason, Reason::PassedAlone(_));
    let own = [
        is_flaky.then(|| Mention::Flaky(Names::new(&results.flaky, 5))),
        (!known.is_empty()).then(|| Mention::KnownFailures(Names::new(&known, 5))),
    ];
    let causes = not_ready.into_iter().chain(expired.into_iter().take(3));
    causes.chain(results.mentions.iter().cloned()).chain(own.into_iter().flatten()).collect()
}
