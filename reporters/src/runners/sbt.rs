//! sbt, with ScalaTest, MUnit or any framework that leaves the summary to it.

use std::path::Path;

use greenlatch_model::config::Suite;
use greenlatch_model::report::{Counts, Report, TestState};

use super::configs::Configs;
use super::flags::{Effect, Flag, Flags};
use super::picking::Picking;
use super::reading::{Reading, behind};
use super::selection::{Operands, Selection};
use super::{Clues, Output, Runner};
use crate::folder::{self, Search};

pub static RUNNER: Runner = Runner {
    name: "sbt",
    commands: &["sbt", "sbtn"],
    recognise: Some(|program, words| {
        let tests = || commands(&FLAGS.read(words).operands).any(|it| test_task(&it).is_some());
        (matches!(program, "sbt" | "sbtn") && tests()).then(|| words.to_vec())
    }),
    discover,
    configs: Configs { files: &["build.sbt"], holds: |_, _| false, ..Configs::NONE },
    flags: FLAGS,
    operands: Operands::Lists,
    harmless_variables: &["COURSIER_*", "SBT_NATIVE_CLIENT"],
    refine,
    honours_focus: true,
    output: Output {
        console: &["sbt"],
        read: Some(read),
        sums_up: false,
        why_silent: |own| own.has(QUIET).then_some("that log level hides sbt's results"),
        ..Output::PLAIN
    },
    picking: Picking::whole(&["scala"]),
    ..Runner::PLAIN
};

const QUIET: &[&str] = &["-error", "--error", "-warn", "--warn"];

#[rustfmt::skip]
const FLAGS: Flags = Flags {
    harmless: &[
        "-v", "--verbose", "-batch", "--batch", "-client", "--client", "--server", "-no-colors",
        "--no-colors", "--color", "--supershell", "-mem=", "--mem=", "-J-X*", "-Dsbt.color",
        "-Dsbt.log.*", "-Dsbt.supershell", "-Dsbt.ci", "-error", "--error", "-warn", "--warn",
        "-info", "--info",
    ],
    idle: &["-h", "-help"],
    ..Flags::NONE
};

/// Since version 2, `test` leaves out what has passed before.
fn skips_passed_tests(dir: &Path) -> bool {
    let properties = folder::read(&dir.join("project/build.properties")).unwrap_or_default();
    let mut lines = properties.lines().map(|line| line.replace(' ', ""));
    lines
        .any(|line| line.strip_prefix("sbt.version=").is_some_and(|it| !it.starts_with(['0', '1'])))
}

fn discover(Clues { folder, .. }: &Clues) -> Option<Suite> {
    let has_tests =
        folder.search(|_| true, |inner, _| inner.dir.contains("src/test")) != Search::Absent;
    let task = if skips_passed_tests(&folder.path("")) { "testFull" } else { "test" };
    has_tests.then(|| Suite::new("sbt", format!("sbt {task}")))
}

/// The line that runs every test, if this one ends with a task that leaves some out.
pub fn in_full(line: &str, selection: &Selection) -> Option<String> {
    let flag =
        selection.with(Effect::Incremental).next().filter(|_| *selection.runner == RUNNER)?;
    let task = if skips_passed_tests(&selection.dir) { "testFull" } else { "test" };
    Some(format!("{}{task}", line.trim_end().strip_suffix(&flag.name)?))
}

/// The line of MUnit's `test("name".only)`.
pub fn focused_test(path: &str, text: &str) -> Option<u32> {
    let is_focused =
        |line: &str| line.contains("\".only") && line.trim_start().starts_with("test(");
    let at = text.lines().position(is_focused).filter(|_| path.ends_with(".scala"))?;
    u32::try_from(at + 1).ok()
}

fn commands(operands: &[String]) -> impl Iterator<Item = String> {
    let all = operands.iter().flat_map(|operand| operand.split(';'));
    all.map(|command| command.trim().replace(" / ", "/")).filter(|command| !command.is_empty())
}

/// The project, the task and the arguments of a command such as `+core/Test/testOnly *Cart`.
fn test_task(command: &str) -> Option<(&str, &str, &str)> {
    let command = command.trim_start_matches(['+', '~', ' ']);
    let (key, arguments) = command.split_once(' ').unwrap_or((command, ""));
    let (scope, task) = key.rsplit_once(['/', ':']).unwrap_or(("", key));
    let project = if scope == "Test" { "" } else { scope.trim_end_matches("/Test") };
    matches!(task, "test" | "testFull" | "testOnly" | "testQuick")
        .then_some((project, task, arguments))
}

/// Leaves the projects that are tested as the operands.
fn refine(selection: &mut Selection) {
    for command in commands(&std::mem::take(&mut selection.operands)) {
        let mut imply = |name: &str, effect, value: &str| {
            selection
                .flags
                .push(Flag { values: vec![value.to_owned()], ..Flag::implied(name, effect) });
        };
        let Some((project, task, arguments)) = test_task(&command) else {
            match command.as_str() {
                "clean" | "compile" | "Test/compile" | "update" | "reload" => {}
                check if check.contains("Check") && !check.contains(' ') => {
                    imply(check, Effect::Stricter, "")
                }
                other => imply(other, Effect::Setting, ""),
            }
            continue;
        };
        if command.starts_with('~') {
            imply("~", Effect::Watches, "");
        } else if command.starts_with('+') {
            imply("+", Effect::Stricter, project);
        }
        if task == "testOnly" || !arguments.is_empty() {
            imply(task, Effect::Filters, arguments);
        } else if task == "testQuick" || (task == "test" && skips_passed_tests(&selection.dir)) {
            imply(task, Effect::Incremental, "");
        }
        selection.operands.push(format!("{project}/test").trim_start_matches('/').to_owned());
    }
}

fn read(text: &str) -> Option<Report> {
    let (mut reading, mut suite) = (Reading::default(), "");
    // Where both sum a project up, sbt counts ScalaTest's tests too.
    let mut sums = [Counts::default(); 2];
    for line in text.lines().map(str::trim_end) {
        let (level, rest) =
            line.strip_prefix('[').and_then(|it| it.split_once(']')).unwrap_or(("", line));
        let rest = rest.trim_start();
        if let Some((writer, counts)) = summary(rest).filter(|_| !level.is_empty()) {
            reading.open();
            let sum = &mut sums[writer];
            sum.passed = sum.passed.saturating_add(counts.passed);
            sum.failed = sum.failed.saturating_add(counts.failed);
            sum.skipped = sum.skipped.saturating_add(counts.skipped);
        } else if matches!(level, "success" | "error")
            && ["Total time: ", "elapsed time: "].iter().any(|it| rest.starts_with(it))
        {
            let [own, sbts] = std::mem::take(&mut sums);
            reading.close(Counts {
                passed: own.passed.max(sbts.passed),
                failed: own.failed.max(sbts.failed),
                skipped: own.skipped.max(sbts.skipped),
            });
            if level == "error" && !reading.has_failure() {
                let errors = text.lines().filter_map(|line| line.strip_prefix("[error] "));
                errors.take(5).for_each(|line| reading.error("build", line));
            }
        } else if let Some((title, _)) = rest.split_once(" *** FAILED ***") {
            let name = title.trim_start_matches("- ");
            reading.test([suite, name, &format!("{suite} {name}")], TestState::Failed);
        } else if let Some((name, _)) = rest.split_once(" *** ABORTED ***") {
            reading.error(name, "the suite was aborted");
        } else if let Some(failure) = rest.strip_prefix("==> X ") {
            let is_time = |word: &&str| {
                word.strip_suffix('s')
                    .is_some_and(|it| it.contains('.') && it.parse::<f64>().is_ok())
            };
            let title =
                failure.split(' ').take_while(|word| !is_time(word)).collect::<Vec<_>>().join(" ");
            let title = title.trim_end();
            let name = title.strip_prefix(suite).map_or(title, |name| name.trim_start_matches('.'));
            reading.test([suite, name, title], TestState::Failed);
            reading.explain(&failure[title.len()..]);
        } else if let Some(name) = rest.strip_suffix(':').filter(|name| !name.contains(' ')) {
            suite = name;
            reading.end_message();
        } else if rest.starts_with(['-', '+']) && rest[1..].starts_with(' ')
            || rest.starts_with("Run completed")
        {
            reading.end_message();
        } else {
            reading.explain(rest);
        }
    }
    reading.finish(RUNNER.name)
}

/// ScalaTest's totals for a project, as 0, or sbt's own, as 1.
fn summary(text: &str) -> Option<(usize, Counts)> {
    let writer = match text.split_once(": ")? {
        ("Tests", figures) if figures.starts_with("succeeded ") => 0,
        ("Passed" | "Failed" | "Error", figures) if figures.starts_with("Total ") => 1,
        _ => return None,
    };
    let text = text.to_lowercase();
    let counts = Counts {
        passed: behind(&text, &["succeeded", "passed"]),
        failed: behind(&text, &["failed", "errors"]),
        skipped: behind(&text, &["canceled", "ignored", "pending", "skipped"]),
    };
    Some((writer, counts))
}
