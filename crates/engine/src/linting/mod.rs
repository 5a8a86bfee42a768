//! Tells the lint findings that the agent brought from those that were there before.

mod file;
mod linters;

use anyhow::Result;
use file::{LINT_JSON, Record, Watched};
use greenlatch_evidence::store::{self, Locked};
use greenlatch_model::config::{Level, LintTime, NeededAt};
use greenlatch_model::lint::LintIssue;
use greenlatch_rules::{Changes, Runs};
pub use linters::last_words;

use crate::facts::SessionFacts;
use crate::moved::{added_lines, new_lines};
use crate::workspace::Workspace;

const MAX_OLD: usize = 2000;

fn is_on(workspace: &Workspace) -> bool {
    workspace.config.rules.lint != Level::Off && !workspace.config.linters.is_empty()
}

/// Drops all findings, when the user accepts them.
pub fn forget(locked: &Locked<'_>) -> Result<()> {
    locked.remove(LINT_JSON)
}

/// Lines move with every edit, so a finding is known by its words, without their numbers.
fn key_of(issue: &LintIssue) -> String {
    let words = issue.message.split_whitespace().filter(|word| {
        !word
            .trim_matches(|c: char| c.is_ascii_punctuation())
            .starts_with(|c: char| c.is_ascii_digit())
    });
    let words: Vec<_> = words.chain(issue.rule.as_deref()).collect();
    store::key(&words.join(" "))[..8].to_owned()
}

/// Takes out one issue for each key, the earliest first.
fn without(issues: Vec<LintIssue>, keys: impl Iterator<Item = String>) -> Vec<LintIssue> {
    let mut keys: Vec<_> = keys.collect();
    let mut is_known =
        |key| keys.iter().position(|it| *it == key).map(|at| keys.swap_remove(at)).is_some();
    issues.into_iter().filter(|issue| !is_known(key_of(issue))).collect()
}

fn content_key(workspace: &Workspace, path: &str) -> String {
    workspace.checkout.text(path).map(|text| store::key(&text)).unwrap_or_default()
}

fn lint_file(workspace: &Workspace, path: &str) -> (Vec<LintIssue>, Vec<String>) {
    let (mut issues, mut faults) = (Vec::new(), Vec::new());
    if workspace.root().join(path).is_file() {
        for linter in linters::covering(workspace, LintTime::Edit, path) {
            match linters::run(workspace, linter, &[path]) {
                Ok(found) => issues.extend(found),
                Err(fault) => faults.push(fault),
            }
        }
    }
    (issues, faults)
}

/// What is on record of a file, unless another session edited it last.
fn watched(facts: &SessionFacts<'_>, path: &str) -> Watched {
    let session = facts.info.session;
    let own = Record::read(&facts.workspace.checkout.store).files.remove(path);
    own.filter(|file| file.session == session)
        .unwrap_or_else(|| Watched { session: session.to_owned(), ..Watched::default() })
}

fn save(facts: &SessionFacts<'_>, change: impl FnOnce(&mut Record)) {
    if let Err(fault) = Record::update(&facts.workspace.checkout.store, change) {
        facts.notice(format!("{fault:#}"));
    }
}

fn is_linted_at_edits(workspace: &Workspace, path: &str) -> bool {
    is_on(workspace) && !linters::covering(workspace, LintTime::Edit, path).is_empty()
}

/// Learns which findings a file has before the agent edits it.
pub fn before_edit(facts: &SessionFacts<'_>, path: &str) {
    let workspace = facts.workspace;
    if !is_linted_at_edits(workspace, path) {
        return;
    }
    let (mut file, content) = (watched(facts, path), content_key(workspace, path));
    if file.old.is_none() || file.content != content {
        let (issues, faults) = lint_file(workspace, path);
        let old = without(issues, file.after_edit.iter().map(key_of));
        file.old = faults.is_empty().then(|| old.iter().take(MAX_OLD).map(key_of).collect());
        if file.after_edit.is_empty() {
            file.content = content;
        }
        save(facts, |record| drop(record.files.insert(path.to_owned(), file)));
    }
}

/// Lints a file that was edited, and returns the findings that the agent has not been told of.
pub fn after_edit(facts: &SessionFacts<'_>, path: &str) -> Vec<LintIssue> {
    if !is_linted_at_edits(facts.workspace, path) {
        return Vec::new();
    }
    let before = watched(facts, path);
    without(relint(facts, path).after_edit, before.after_edit.iter().map(key_of))
}

fn runs_on_record(workspace: &Workspace, path: &str) -> u64 {
    let suites = workspace.suites().iter().filter(|suite| suite.depends_on(path));
    suites.map(|suite| workspace.summary(suite).sequence).sum()
}

fn relint(facts: &SessionFacts<'_>, path: &str) -> Watched {
    let (workspace, mut file) = (facts.workspace, watched(facts, path));
    let (mut issues, faults) = lint_file(workspace, path);
    faults.into_iter().for_each(|fault| facts.notice(fault));
    let is_on_added_line = (!issues.is_empty()).then(|| {
        let change = workspace.checkout.texts_since_commit(path, "HEAD");
        let added = change.as_ref().map(added_lines).unwrap_or_default();
        move |issue: &LintIssue| added.contains(&issue.line)
    });
    if let Some(is_on_added_line) = is_on_added_line {
        // Of several findings in the same words, those on untouched lines are the old ones.
        issues.sort_by_key(&is_on_added_line);
        issues = match &file.old {
            Some(old) => without(issues, old.iter().cloned()),
            None => issues.into_iter().filter(is_on_added_line).collect(),
        };
    }
    let content = content_key(workspace, path);
    if content != file.content {
        file.after_green.clear();
    }
    if without(issues.clone(), file.after_edit.iter().map(key_of)).len() == issues.len() {
        file.runs = runs_on_record(workspace, path);
    }
    (file.after_edit, file.content) = (issues, content);
    save(facts, |record| drop(record.files.insert(path.to_owned(), file.clone())));
    file
}

/// Runs the whole-project linters, once for each content that is green. They are too slow to run
/// beforehand, so the findings on the lines that the agent added are taken as new.
pub fn after_green(facts: &SessionFacts<'_>) -> Vec<LintIssue> {
    let workspace = facts.workspace;
    let slow: Vec<_> =
        workspace.config.linters.iter().filter(|it| it.time() == LintTime::Green).collect();
    if !is_on(workspace) || slow.is_empty() || facts.blame.suites().is_empty() {
        return Vec::new();
    }
    let known = Record::read(&workspace.checkout.store);
    let mark = (facts.info.session.to_owned(), workspace.tree().mark().clone());
    let is_green = facts.blame.suites().iter().any(|it| facts.verdict(&it.suite).passes_so_far());
    if !is_green || known.project_linted.as_ref() == Some(&mark) {
        return Vec::new();
    }
    let (changes, mut issues) = (facts.blame.texts(), Vec::new());
    for linter in slow {
        let is_covered =
            |path: &&str| linters::covering(workspace, LintTime::Green, path).contains(&linter);
        let paths = changes.iter().filter(|it| it.after.is_some()).map(|it| it.path.as_str());
        let paths: Vec<_> = paths.filter(is_covered).collect();
        match (!paths.is_empty()).then(|| linters::run(workspace, linter, &paths)) {
            Some(Ok(found)) => issues.extend(found),
            Some(Err(fault)) => facts.notice(fault),
            None => {}
        }
    }
    let (mut news, mut files) = (Vec::new(), Vec::new());
    for change in changes {
        let (mut file, added) = (watched(facts, &change.path), new_lines(change, changes));
        let own =
            issues.iter().filter(|issue| issue.file == change.path && added.contains(&issue.line));
        let earlier = std::mem::replace(&mut file.after_green, own.cloned().collect());
        news.extend(without(file.after_green.clone(), earlier.iter().map(key_of)));
        if !(file.after_green.is_empty() && earlier.is_empty()) {
            let content = content_key(workspace, &change.path);
            if content != file.content {
                (file.content, file.old, file.after_edit) = (content, None, Vec::new());
            }
            files.push((change.path.clone(), file));
        }
    }
    save(facts, |record| {
        let own = record.files.values_mut().filter(|file| file.session == facts.info.session);
        own.for_each(|file| file.after_green.clear());
        record.files.extend(files);
        record.project_linted = Some(mark);
    });
    news
}

/// The session's findings that are not fixed.
pub fn open_issues(facts: &SessionFacts<'_>) -> Vec<LintIssue> {
    // The run may have been one that the hook did not see.
    after_green(facts);
    confirmed(facts, |_, _| true)
}

/// Those that have outlasted a green run. Until one, a finding may be a step in a longer change.
pub fn overdue(facts: &SessionFacts<'_>) -> Vec<LintIssue> {
    let workspace = facts.workspace;
    confirmed(facts, |path, file| {
        let mut suites = workspace.suites().iter().filter(|suite| suite.depends_on(path));
        suites.all(|suite| !suite.is_needed_at(NeededAt::Stop) || facts.was_left_green(suite))
            && (!file.after_green.is_empty() || file.runs != runs_on_record(workspace, path))
    })
}

/// Files are linted again first, since a fix may have come through the shell, another file or the
/// linter's own config.
fn confirmed(facts: &SessionFacts<'_>, counts: impl Fn(&str, &Watched) -> bool) -> Vec<LintIssue> {
    let files = Record::read(&facts.workspace.checkout.store).files.into_iter();
    let own = files.filter(|(_, file)| file.session == facts.info.session);
    let counted = own.filter(|(path, file)| file.issues().next().is_some() && counts(path, file));
    counted.flat_map(|(path, _)| Vec::from_iter(relint(facts, &path).issues().cloned())).collect()
}
