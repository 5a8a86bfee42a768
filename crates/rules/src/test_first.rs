//! New behaviour needs a failing test, and tests come one at a time.

use std::cell::LazyCell;

use greenlatch_model::config::{Level, Suite};
use greenlatch_model::event::FileChange;
use greenlatch_model::files::FileKind;
use greenlatch_model::rule::RuleId;
use greenlatch_model::text;

use crate::ruling::{Finding, Ruling};
use crate::session::Session;
use crate::{EditedFile, Facts};

/// Whether the test-first rules speak of this file as source.
pub(crate) fn governs(path: &str, facts: &Facts) -> bool {
    facts.kinds.of(path) == FileKind::Source && !facts.kinds.is_exempt(path)
}

pub(crate) fn check(
    edit: &dyn EditedFile,
    facts: &Facts,
    session: &mut Session,
    ruling: &mut Ruling,
) {
    let (path, level) = (edit.path(), facts.config.rules.test_first);
    if level == Level::Off || !governs(path, facts) {
        return;
    }
    let suites = facts.suites_of(path);
    let speaks_it = |suite: &Suite| facts.project.may_test(suite, path);
    // A package's own suite is a better place for the test than those of its dependents.
    let is_its_own = |suite: &&&Suite| {
        (speaks_it(suite), greenlatch_model::globs::is_within(path, &suite.dir), suite.dir.len())
    };
    let Some(suite) = suites.iter().rev().max_by_key(is_its_own) else { return };
    if suite.command.is_empty() || suites.iter().any(|suite| facts.runs.has_open_failure(suite)) {
        return;
    }
    let advice = LazyCell::new(|| {
        format!(
            "Write one test for it, run `{}` to see it fail, then make this edit.",
            facts.project.command_of(suite)
        )
    });
    // Where no suite may be able to test the file, a refusal would leave no way on.
    if !edit.has_grammar() || !speaks_it(suite) {
        if edit.change().is_some_and(adds_lines) && session.is_news(&format!("test_first {path}")) {
            let cause = format!(
                "no test is failing, and {path} is source. If this edit adds behaviour, it needs one."
            );
            ruling.find(Finding::new(RuleId::TestFirst, Level::Warn, cause).advice(&*advice));
        }
        return;
    }
    let cause = format!("this edit adds behaviour to {path}, and no test is failing.");
    for new in edit.new_behaviour().iter().take(3) {
        let finding = Finding::new(RuleId::TestFirst, level, &cause).about(path, "");
        ruling.find(finding.detail(format!("line {}: {}", new.line, new.kind)).advice(&*advice));
    }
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

pub(crate) fn one_test(edit: &dyn EditedFile, facts: &Facts, ruling: &mut Ruling) {
    let (path, level) = (edit.path(), facts.config.rules.one_test);
    if level == Level::Off || facts.kinds.is_inert(path) || facts.kinds.is_exempt(path) {
        return;
    }
    let names: Vec<_> = edit.added_tests().into_iter().map(|test| test.name).collect();
    if names.len() > 1 {
        let cause = format!(
            "this edit adds {} tests to {path} at once: {}.",
            names.len(),
            text::list(&names, 5)
        );
        let finding = Finding::new(RuleId::OneTest, level, cause).about(path, "");
        ruling.find(finding.advice("Add one, see it fail, make it pass, then add the next."));
    }
}

pub(crate) fn at_stop(facts: &Facts, session: &mut Session, ruling: &mut Ruling) {
    let rules = &facts.config.rules;
    // While the tests are not passing, there is something more pressing to say.
    if !ruling.findings.is_empty() {
        return;
    }
    if rules.test_first != Level::Off {
        let mut files = facts.changes.made_without_red();
        files.retain(|path| governs(path, facts) && session.is_news(&format!("no red {path}")));
        if !files.is_empty() {
            ruling.notice(format!(
                "{} changed through the shell, with no failing test seen first.",
                text::list(&files, 5)
            ));
        }
    }
    uncovered(facts, rules.uncovered, session, ruling);
}

/// Over-implementation, measured: added lines that no test executed.
pub(crate) fn uncovered(facts: &Facts, level: Level, session: &mut Session, ruling: &mut Ruling) {
    if level == Level::Off {
        return;
    }
    let uncovered = facts.changes.uncovered();
    for (path, lines) in uncovered.lines.iter().filter(|(path, _)| governs(path, facts)) {
        let finding = Finding::new(RuleId::Uncovered, level, "no test executed these added lines.");
        let finding = finding.about(path, "").detail(format!("{path}:{}", ranges(lines)));
        ruling.find(finding.advice("Test them, or remove them."));
    }
    uncovered
        .unchecked
        .iter()
        .filter(|one| session.is_news(one))
        .for_each(|one| ruling.notice(one));
}

/// "3-5, 9"
fn ranges(lines: &[u32]) -> String {
    let range = |run: &[u32]| match run {
        [first, .., last] => format!("{first}-{last}"),
        _ => run[0].to_string(),
    };
    text::list(&lines.chunk_by(|one, next| one + 1 == *next).map(range).collect::<Vec<_>>(), 10)
}
