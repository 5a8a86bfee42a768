//! Gradle. Its results are read from the files that a suite's `report` names.

use std::fs;
use std::path::{Path, PathBuf};

use greenlatch_model::config::Suite;
use greenlatch_model::run::Via;

use super::configs::Configs;
use super::flags::Flags;
use super::picking::Picking;
use super::selection::{Operands, Selection};
use super::{Output, Runner, owned};

pub static RUNNER: Runner = Runner {
    name: "gradle",
    commands: &["gradle", "gradlew"],
    recognise: Some(|program, words| {
        let tests = || FLAGS.read(words).operands.iter().any(|task| runs_tests(task));
        (matches!(program, "gradle" | "gradlew") && tests()).then(|| words.to_vec())
    }),
    discover: |clues| {
        let command = if clues.folder.has("gradlew") { "./gradlew test" } else { "gradle test" };
        let report = Some("**/build/test-results/**/TEST-*.xml".to_owned());
        Some(Suite { report, ..Suite::new("gradle", command) })
    },
    configs: Configs {
        files: &["build.gradle", "build.gradle.kts"],
        holds: |_, setting| {
            let blocks = setting.keys.iter().rev().skip(1);
            blocks
                .flat_map(|key| key.split(|c: char| !c.is_alphanumeric()))
                .any(|word| matches!(word, "test" | "Test"))
        },
        excluding: &["exclude", "excludeTags", "excludeTestsMatching", "includeTestsMatching"],
        including: &["include"],
        switches: &[("enabled", "false"), ("ignoreFailures", "true")],
    },
    flags: FLAGS,
    harmless_variables: &["GRADLE_USER_HOME"],
    operands: Operands::Lists,
    refine,
    fails_fast: true,
    uncached,
    output: Output { doubt: |excerpt| excerpt.needs(&["BUILD SUCCESSFUL"]), ..Output::PLAIN },
    picking: Picking::whole(&["java"]),
    ..Runner::PLAIN
};

#[rustfmt::skip]
const FLAGS: Flags = Flags {
    harmless: &[
        "-q", "--quiet", "-i", "--info", "-d", "--debug", "-w", "--warn", "-s", "--stacktrace", "-S",
        "--console=", "--warning-mode=", "--daemon", "--offline", "--parallel", "--max-workers=",
        "--continue", "--rerun", "--rerun-tasks", "--build-cache", "--configuration-cache",
        "--refresh-dependencies", "--scan",
    ],
    filters: &["--tests=", "-x=", "--exclude-task="],
    settings: &["-p=", "--project-dir=", "-P=", "-D="],
    fail_fast: &["--fail-fast"],
    idle: &["-m", "--dry-run", "--test-dry-run", "-h", "-v"],
    watch: &["-t", "--continuous"],
    ..Flags::NONE
};

/// Tests may read what no task declares, so Gradle must not keep their results.
const RERUN_TESTS: &str = "gradle.beforeProject { project ->
    project.tasks.withType(org.gradle.api.tasks.testing.AbstractTestTask).configureEach { task ->
        task.outputs.upToDateWhen(org.gradle.api.specs.Specs.satisfyNone())
    }
}
";

/// `--rerun-tasks` builds all again, which is too slow to add unasked. It is the way out where a
/// task of another type runs the tests.
fn uncached(via: Via, scratch: &Path) -> Vec<String> {
    if via == Via::Run {
        return owned(&["--rerun-tasks"]);
    }
    let script = scratch.join("rerun-tests.gradle");
    let written = fs::write(&script, RERUN_TESTS).ok().and(script.to_str());
    written.map(|script| format!("--init-script={script}")).into_iter().collect()
}

/// Why the console is no whole run: it shows a kept result for a task that has one of the `reports`.
pub fn replay(console: &str, dir: &Path, reports: impl Fn() -> Vec<PathBuf>) -> Option<String> {
    let reports = std::cell::LazyCell::new(reports);
    console.lines().find_map(|line| {
        let (task, outcome) = line.strip_prefix("> Task ")?.trim_end().split_once(' ')?;
        let (project, name) = task.rsplit_once(':')?;
        let project = project.rsplit_once(':').map_or(dir, |(_, last)| Path::new(last));
        let folder = project.join("build/test-results").join(name);
        let is_its = |report: &PathBuf| report.parent().is_some_and(|own| own.ends_with(&folder));
        (matches!(outcome, "UP-TO-DATE" | "FROM-CACHE") && reports.iter().any(is_its)).then(|| {
            format!("Gradle did not run {task}, which is {outcome}; `--rerun-tasks` runs it")
        })
    })
}

fn runs_tests(task: &str) -> bool {
    let name = task.rsplit(':').next().unwrap_or(task);
    let prepares = ["clean", "compile", "assemble"].iter().any(|verb| name.starts_with(verb));
    matches!(name, "test" | "check" | "build") || (name.ends_with("Test") && !prepares)
}

/// `build` runs `check`, which runs `test`.
fn refine(selection: &mut Selection) {
    selection.operands.retain(|task| runs_tests(task));
    for (task, included) in [("build", "check"), ("check", "test")] {
        if selection.operands.iter().any(|given| given == task) {
            selection.operands.push(included.to_owned());
        }
    }
}
