//! Gradle. Its results are read from the files that a suite's `report` names.

use greenlatch_model::config::Suite;

use super::configs::Configs;
use super::flags::Flags;
use super::picking::Picking;
use super::selection::{Operands, Selection};
use super::{Output, Runner};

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
    // `--rerun` would spare the build, but is unknown before Gradle 7.6.
    uncached: &["--rerun-tasks"],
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
