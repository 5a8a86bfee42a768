//! Whether each suite can pass: by its set-up, by its record and, if asked, by a run.

use anyhow::Result;
use greenlatch_model::config::Suite;
use greenlatch_model::files::{CONFIG_FILE, DATA_DIR};
use greenlatch_model::report::{Counts, Outcome, Report};
use greenlatch_model::verdict::{Reason, Trouble, Verdict};
use greenlatch_reporters::Obstacle;
use greenlatch_reporters::launch::{Launch, Options};

use super::{Findings, check_command, programs};
use crate::retries;
use crate::workspace::Workspace;

pub fn check(workspace: &Workspace, may_run: bool, findings: &mut Findings) -> Result<()> {
    let suites = workspace.known_suites();
    if workspace.test_suites().is_empty() {
        let repair = format!("add a [[suite]] with the test command to {CONFIG_FILE}.");
        match suites.is_empty() {
            true => findings.problem("No tests were found, so nothing is verified.", &repair),
            false => findings.note(&format!("No suite runs tests; {repair}")),
        }
    }
    for suite in suites {
        let problems = findings.problems;
        check_set_up(workspace, suite, findings);
        if findings.problems > problems {
            continue;
        }
        if !may_run {
            check_record(workspace, suite, findings);
        } else if !try_out(workspace, suite, findings)? {
            findings.has_untried_suites = true;
            break;
        }
    }
    Ok(())
}

fn check_set_up(workspace: &Workspace, suite: &Suite, findings: &mut Findings) {
    let (owner, dir) = (format!("Suite {}", suite.name), workspace.root().join(&suite.dir));
    if !dir.is_dir() {
        let repair = format!("correct its `dir` in {CONFIG_FILE}.");
        return findings.problem(&format!("{owner}: there is no folder {}.", suite.dir), &repair);
    }
    let is_on_path = |program: &str| programs::for_shell(program, &dir).is_some();
    match workspace.project().obstacle_of(suite, &is_on_path) {
        Some(obstacle) => {
            let (cause, repair) = in_words(&obstacle, suite);
            findings.problem(&format!("{owner}: {cause}."), &format!("{repair}."));
        }
        None => check_command(&owner, &suite.command, &dir, findings),
    }
}

/// What is wrong, and the repair.
fn in_words(obstacle: &Obstacle, suite: &Suite) -> (String, String) {
    let format = suite.format.as_deref().unwrap_or_default();
    let new_command = |kind: &str| format!("give it a `command` in {CONFIG_FILE} that {kind}");
    let drop_format = format!("take `format` out of {CONFIG_FILE}, or correct it");
    match obstacle {
        Obstacle::UnknownFormat => (
            format!("`{format}` is not a format"),
            format!("{drop_format}; `greenlatch report --help` lists the formats"),
        ),
        Obstacle::OtherFormat => (format!("its runner does not write `{format}`"), drop_format),
        Obstacle::Watches => {
            ("its command waits for changes, and never ends".into(), new_command("runs once"))
        }
        Obstacle::Idle(flag) => {
            (format!("{flag} keeps its tests from running"), new_command("runs them"))
        }
        Obstacle::RunsNothing => ("its script runs nothing".into(), new_command("runs the tests")),
        Obstacle::Partial(cause) => {
            (format!("every run of it is partial ({cause})"), new_command("runs all its tests"))
        }
        Obstacle::NeedsReport(runner) => (
            format!("{runner} prints no results that greenlatch reads"),
            format!("give it a `report` glob in {CONFIG_FILE}, or `format = \"exit-code\"`"),
        ),
        Obstacle::DropsStatus(call) => (
            format!("it is judged by its exit status, and drops that of {call}"),
            new_command("fails when that does"),
        ),
        Obstacle::NoTask(name, file) => {
            (format!("{file} has no `{name}`"), format!("add that, or {}", new_command("exists")))
        }
        Obstacle::Missing(path) => {
            (format!("there is no {path}"), format!("correct its `command` in {CONFIG_FILE}"))
        }
        Obstacle::NotInstalled(program) => {
            (format!("`{program}` is not installed"), "install the package's dependencies".into())
        }
    }
}

/// Where no state is kept yet, none is made.
fn check_record(workspace: &Workspace, suite: &Suite, findings: &mut Findings) {
    let is_kept = workspace.root().join(DATA_DIR).is_dir();
    let reason = is_kept.then(|| workspace.verdict(suite).reason);
    findings.has_untried_suites |= !is_kept || workspace.checkout.last_green(suite).is_none();
    let Some(Reason::Incomplete(trouble)) = reason else { return };
    let text = format!("Suite {}: {trouble}.", suite.name);
    match trouble {
        Trouble::Newer(_) => findings.problem(&text, "upgrade greenlatch."),
        _ => {
            findings.has_untried_suites = true;
            findings.note(&text);
        }
    }
}

/// Runs the suite and records that. Returns whether the user lets us go on.
fn try_out(workspace: &Workspace, suite: &Suite, findings: &mut Findings) -> Result<bool> {
    let (owner, command) = (format!("Suite {}", suite.name), suite.command_from_root());
    findings.note(&format!("{owner}: running `{command}`."));
    let launch = || Launch::of_suite(&workspace.project(), suite);
    let ran =
        retries::run(workspace, &launch, Options { quiet: true, ..Options::default() }, &|_| {})?;
    if let Some(fault) = ran.fault {
        let text = format!("{owner}: its run could not be recorded: {fault:#}.");
        findings.problem(&text, &format!("see that {DATA_DIR} can be written."));
        return Ok(true);
    }
    let Some(run) = ran.runs.first().filter(|_| !ran.interrupted) else { return Ok(false) };
    let (verdict, read) = (workspace.verdict(suite), what_was_read(&run.report, ran.exit_code));
    let text = format!("{owner}: {read}. It is {}: {}.", verdict.verdict, verdict.reason);
    let has_results = run.report.counts.ran() > 0;
    match (verdict.verdict, run.report.outcome(run.exit_code)) {
        (Verdict::Green, _) => findings.sound(&text),
        (Verdict::Red | Verdict::Weakened, _) if has_results => {
            findings.has_untried_suites |= workspace.checkout.last_green(suite).is_none();
            findings.note(&text);
        }
        _ if run.report.not_ready => {
            findings.problem(&format!("{owner} is {}: {}.", verdict.verdict, verdict.reason), "start what its tests need.");
        }
        (Verdict::Stale, Outcome::Passed) => findings.problem(
            &text,
            &format!("if the run itself writes those files, list them under `[files] products` in {CONFIG_FILE}."),
        ),
        _ => {
            let last = ran.output.lines().rfind(|line| !line.trim().is_empty());
            let last = last.map(|line| format!(" Its output ends: {}", line.trim()));
            let text = greenlatch_evidence::secrets::masked(&(text + &last.unwrap_or_default()));
            findings.problem(&text, &format!("run `{command}`, and mend what it shows."));
        }
    }
    Ok(true)
}

fn what_was_read(report: &Report, status: i32) -> String {
    let Counts { passed, failed, skipped } = report.counts;
    if report.format.is_empty() || report.is_by_status() {
        return format!("exit status {status}, and no results were read");
    }
    let format = &report.format;
    format!(
        "exit status {status}; read as {format}: {passed} passed, {failed} failed, {skipped} skipped"
    )
}
