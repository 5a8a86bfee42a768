//! New behaviour needs a test. At `block` and `warn` that is a failing one before each edit; at
//! `nudge` the order is the agent's affair, and the stop judges the outcome.

use std::cell::LazyCell;

use greenlatch_model::config::{Level, NeededAt, Suite};
use greenlatch_model::event::FileChange;
use greenlatch_model::files::{self, FileKind};
use greenlatch_model::rule::RuleId;
use greenlatch_model::text;

use crate::ruling::{Finding, Ruling};
use crate::session::Session;
use crate::{EditedFile, Facts, Job, refactor};

/// Whether the test-first rules speak of this file as source.
pub(crate) fn governs(path: &str, facts: &Facts) -> bool {
    facts.kinds.of(path) == FileKind::Source && !facts.kinds.is_exempt(path)
}

/// The suite in which a test of this file belongs.
fn suite_for<'f>(path: &str, facts: &'f Facts) -> Option<&'f Suite> {
    // A package's own suite is a better place for the test than those of its dependents.
    let is_its_own = |suite: &&Suite| {
        let is_inside = greenlatch_model::globs::is_within(path, &suite.dir);
        (facts.project.may_test(suite, path), is_inside, suite.dir.len())
    };
    let suites = facts.test_suites_of(path).into_iter();
    let suite =
        suites.filter(|suite| suite.is_needed_at(NeededAt::Stop)).rev().max_by_key(is_its_own);
    suite.filter(|suite| !suite.command.is_empty())
}

pub(crate) fn check(
    edit: &dyn EditedFile,
    facts: &Facts,
    session: &mut Session,
    ruling: &mut Ruling,
) {
    let (path, level) = (edit.path(), facts.config.rules.test_first);
    let has_had_its_say = level == Level::Nudge && session.test_first_noted;
    if level == Level::Off || has_had_its_say || !governs(path, facts) {
        return;
    }
    let is_own = || edit.is_new() || session.touches.edited.contains_key(path);
    if files::is_named_as_scratch(path) && is_own() && edit.change().is_some_and(shows_a_result) {
        return;
    }
    // Telling a check from a suite of tests may mean reading its scripts, so that comes last.
    let suites = facts.suites_of(path);
    let is_red = |it: &&Suite| facts.runs.has_open_failure(it) && !facts.project.is_check(it);
    if suites.iter().all(|it| it.command.is_empty()) || suites.iter().any(is_red) {
        return;
    }
    // At `nudge` the order is free, so a test that has not run yet is no fault.
    if level != Level::Nudge && skips_the_red(edit, facts, session, ruling) {
        return;
    }
    let found = LazyCell::new(|| edit.new_behaviour());
    let is_judged = edit.has_grammar() && suites.iter().all(|it| facts.project.may_test(it, path));
    if is_judged && found.is_empty() {
        return;
    }
    let Some(suite) = suite_for(path, facts) else { return };
    let advice = LazyCell::new(|| {
        let command = facts.project.command_of(suite);
        match level {
            Level::Nudge => format!(
                "Before you finish, add or change a test for it, and run `{command}`.{}",
                refactor::offer(facts)
            ),
            _ => format!(
                "Write one test for it, run `{command}` to see it fail, then make this edit.{}",
                refactor::offer(facts)
            ),
        }
    });
    // Where no suite may be able to test the file, a refusal would leave no way on.
    if !edit.has_grammar() || !facts.project.may_test(suite, path) {
        if edit.change().is_some_and(adds_lines)
            && !refactor::lifts(suite, facts, session)
            && session.is_news(&format!("test_first {path}"))
        {
            let cause = format!(
                "no test is failing, and {path} is source. If this edit adds behaviour, it needs one."
            );
            ruling.find(Finding::new(RuleId::TestFirst, Level::Warn, cause).advice(&*advice));
            session.test_first_noted = true;
        }
        return;
    }
    if found.is_empty() || refactor::lifts(suite, facts, session) {
        return;
    }
    session.test_first_noted = true;
    let level = if level == Level::Nudge { Level::Warn } else { level };
    let cause = format!("this edit adds behaviour to {path}, and no test is failing.");
    for new in found.iter().take(3) {
        let finding = Finding::new(RuleId::TestFirst, level, &cause).about(path, "");
        ruling.find(finding.detail(format!("line {}: {}", new.line, new.kind)).advice(&*advice));
    }
}

/// Objects to code that comes between a new test and its first run, and gives whether it did.
fn skips_the_red(
    edit: &dyn EditedFile,
    facts: &Facts,
    session: &Session,
    ruling: &mut Ruling,
) -> bool {
    let path = edit.path();
    // Any later run may have shown the test, even one that leaves the suite short of green.
    let is_unrun = |it: &&Suite| facts.runs.was_left_green(it) && facts.project.may_test(it, path);
    let suite = LazyCell::new(|| suite_for(path, facts).filter(is_unrun));
    let is_in_suite = |test: &str| suite.is_some_and(|suite| facts.is_input(suite, test));
    let Some(awaited) = edit.awaited_change(&is_in_suite) else { return false };
    let Some(suite) = suite.filter(|suite| !refactor::lifts(suite, facts, session)) else {
        return false;
    };
    let cause = format!(
        "this edit changes {path}, and no test is failing, though `{}` in {} is new.",
        text::one_line(&awaited.test, 80),
        awaited.file
    );
    let finding = Finding::new(RuleId::TestFirst, facts.config.rules.test_first, cause);
    let detail = format!("line {}: {}", awaited.change.line, awaited.change.kind);
    ruling.find(finding.about(path, "").detail(detail).advice(format!(
        "With only the test written, run `{}` to see it fail, then change the code. If it passes, a refactor may follow.",
        facts.project.command_of(suite)
    )));
    true
}

/// A script that is only there to be looked at prints, or asserts.
fn shows_a_result(change: &FileChange) -> bool {
    change.after.as_ref().is_some_and(|text| prints_in(text) > 0 || text.contains("assert"))
}

pub(crate) fn prints_in(code: &str) -> usize {
    const CALLS: [&str; 8] =
        ["print", "Print", "console.", "puts", "echo", "var_dump", "dbg!", "t.Log"];
    CALLS.iter().map(|call| code.matches(call).count()).sum()
}

fn adds_lines(change: &FileChange) -> bool {
    let before = change.before.as_deref().unwrap_or_default();
    let before: std::collections::HashSet<_> = before.lines().map(str::trim).collect();
    let is_code = |line: &&str| {
        !line.is_empty()
            && !["//", "# ", "--", "/*", "* "].iter().any(|mark| line.starts_with(mark))
    };
    change
        .after
        .iter()
        .flat_map(|after| after.lines())
        .map(str::trim)
        .filter(is_code)
        .any(|line| !before.contains(line))
}

/// `may_run` is false where the stop passes whatever is found.
pub(crate) fn at_stop(
    facts: &Facts,
    may_run: bool,
    session: &mut Session,
    ruling: &mut Ruling,
) -> Result<(), Job> {
    let is_passing = ruling.findings.iter().all(|finding| finding.rule != RuleId::Stop);
    // While the tests are not passing, there is something more pressing to say.
    let is_all_well = ruling.findings.is_empty();
    if is_passing {
        refactor::at_stop(facts, session, ruling);
    }
    if !is_all_well {
        return Ok(());
    }
    match facts.config.rules.test_first {
        Level::Off => {}
        Level::Nudge => judge_outcome(facts, may_run, session, ruling)?,
        Level::Warn => mention_unjudged(facts, session, ruling),
        Level::Block => {
            mention_unjudged(facts, session, ruling);
            mention_piecemeal(facts, session, ruling);
        }
    }
    uncovered(facts, facts.config.rules.uncovered, session, ruling);
    Ok(())
}

/// The suite that should have a test for what the agent has added to this file.
fn expects_a_test<'f>(path: &str, facts: &'f Facts, session: &Session) -> Option<&'f Suite> {
    let suite = suite_for(path, facts).filter(|_| governs(path, facts))?;
    // A refactor that a new test or a question has ended was one all the same.
    let is_expected = !session.refactor.as_ref().is_some_and(|it| it.covered(suite))
        && facts.project.may_test(suite, path)
        && facts.changes_to(suite).is_some()
        && !facts.runs.is_accepted(suite)
        && facts.runs.has_tests(suite);
    is_expected.then_some(suite)
}

fn judge_outcome(
    facts: &Facts,
    may_run: bool,
    session: &Session,
    ruling: &mut Ruling,
) -> Result<(), Job> {
    let has_a_test = |path: &str| {
        facts.suites_of(path).into_iter().any(|suite| facts.changes.has_worked_on_tests(suite))
    };
    let proves = may_run && facts.config.gate.run_on_stop;
    let wanted = |path: &str| {
        expects_a_test(path, facts, session).is_some() && (proves || !has_a_test(path))
    };
    let mut gained = facts.changes.made_without_red(&wanted);
    let mut cause =
        "behaviour was added, and no test was added, changed or seen failing.".to_owned();
    if gained.iter().any(|(path, _)| !has_a_test(path)) {
        gained.retain(|(path, _)| !has_a_test(path));
    } else if !gained.is_empty() {
        let unproven = facts.done.unproven.as_ref().ok_or(Job::Prove)?;
        if unproven.is_empty() {
            return Ok(());
        }
        cause = format!(
            "behaviour was added, and the new or changed tests pass without it too: {}.",
            text::list(unproven, 3)
        );
    }
    let level = if session.test_first_refused { Level::Warn } else { Level::Block };
    for (path, new) in &gained {
        let Some(suite) = suite_for(path, facts) else { continue };
        let finding = Finding::new(RuleId::TestFirst, level, &cause).about(path, "");
        let finding = finding.detail(format!("{path}:{}: {}", new.line, new.kind));
        ruling.find(match level {
            Level::Warn => finding,
            _ => finding.advice(format!(
                "Add a test that fails without the change, and run `{}`. If it needs none, as in a refactor, tell the user why and finish: this is asked once.",
                facts.project.command_of(suite)
            )),
        });
    }
    Ok(())
}

/// What a command wrote was not judged as an edit.
fn mention_unjudged(facts: &Facts, session: &mut Session, ruling: &mut Ruling) {
    let wanted = |path: &str| {
        !session.touches.edited.contains_key(path) && expects_a_test(path, facts, session).is_some()
    };
    let files = facts.changes.made_without_red(&wanted).into_iter().map(|(path, _)| path);
    let files: Vec<_> = files.filter(|path| session.is_news(&format!("no red {path}"))).collect();
    if !files.is_empty() {
        ruling.notice(format!(
            "{} changed through the shell, with no failing test seen first.",
            text::list(&files, 5)
        ));
    }
}

/// An edit may pass as the next step of a refactor in other files. Seen together, they may be none.
fn mention_piecemeal(facts: &Facts, session: &mut Session, ruling: &mut Ruling) {
    let edited = &session.touches.edited;
    if edited.keys().filter(|path| governs(path, facts)).count() < 2 {
        return;
    }
    let wanted = |path: &str| {
        let suite = expects_a_test(path, facts, session).filter(|_| edited.contains_key(path));
        suite.is_some_and(|suite| !facts.changes.has_worked_on_tests(suite))
    };
    let gained = facts.changes.made_without_red(&wanted).into_iter();
    let gained = gained.filter(|(path, _)| session.is_news(&format!("no red {path}")));
    let places: Vec<_> = gained.map(|(path, new)| format!("{path}:{}", new.line)).collect();
    if !places.is_empty() {
        ruling.notice(format!(
            "taken together, the edits seem to add behaviour, with no failing test seen first: {}.",
            text::list(&places, 5)
        ));
    }
}

/// Over-implementation, measured: added lines that no test executed.
pub(crate) fn uncovered(facts: &Facts, level: Level, session: &mut Session, ruling: &mut Ruling) {
    if level == Level::Off {
        return;
    }
    let uncovered = facts.changes.uncovered();
    for (path, lines) in uncovered.lines.iter().filter(|(path, _)| governs(path, facts)) {
        let finding = Finding::new(RuleId::Uncovered, level, "no test executed these added lines.");
        let finding = finding.about(path, "").detail(format!("{path}:{}", text::ranges(lines)));
        ruling.find(finding.advice("Test them, or remove them."));
    }
    uncovered
        .unchecked
        .iter()
        .filter(|one| session.is_news(one))
        .for_each(|one| ruling.notice(format!("coverage was not checked: {one}.")));
}
