//! Maven. Its results are read from the files that a suite's `report` names.

use greenlatch_model::config::Suite;

use super::configs::Configs;
use super::flags::{Effect, Flag, Flags};
use super::picking::Picking;
use super::selection::Selection;
use super::{Output, Runner};

pub static RUNNER: Runner = Runner {
    name: "maven",
    commands: &["mvn", "mvnw"],
    recognise: Some(|program, words| {
        let tests = || words.iter().any(|word| PHASES.contains(&word.as_str()));
        (matches!(program, "mvn" | "mvnw" | "mvnd") && tests()).then(|| words.to_vec())
    }),
    discover: |clues| {
        let command = if clues.folder.has("mvnw") { "./mvnw test" } else { "mvn test" };
        let report = Some("**/target/surefire-reports/TEST-*.xml".to_owned());
        clues.folder.has("pom.xml").then(|| Suite { report, ..Suite::new("maven", command) })
    },
    configs: Configs {
        files: &["pom.xml", ".mvn/maven.config"],
        holds: |file, one| {
            file != "pom.xml"
                || ["surefire", "skiptests", "maven.test"].iter().any(|it| one.is_under(it))
        },
        excluding: &["exclude", "excludedGroups"],
        including: &["include"],
        switches: &[
            ("skipTests", "true"),
            ("maven.test.skip", "true"),
            ("skip", "true"),
            ("testFailureIgnore", "true"),
        ],
    },
    flags: FLAGS,
    flag_variables: &["MAVEN_ARGS", "MAVEN_OPTS"],
    refine,
    fails_fast: true,
    output: Output { doubt: |excerpt| excerpt.needs(&["BUILD SUCCESS"]), ..Output::PLAIN },
    picking: Picking::whole(&["java"]),
    finds: super::test_files::surefire,
    ..Runner::PLAIN
};

/// The phases that run tests. Each runs those before it.
const PHASES: [&str; 5] = ["test", "package", "integration-test", "verify", "install"];

#[rustfmt::skip]
const FLAGS: Flags = Flags {
    harmless: &[
        "-q", "--quiet", "-B", "--batch-mode", "-ntp", "--no-transfer-progress", "-e", "--errors",
        "-X", "--debug", "-o", "--offline", "-U", "--update-snapshots", "-T=", "--threads=", "-V",
        "-fae", "--fail-at-end", "-s=", "--settings=", "--color=", "-Dstyle.color",
        "-Dmaven.repo.local", "-DtrimStackTrace", "-Dsurefire.useFile", "-Xm*",
    ],
    filters: &[
        "-Dtest", "-Dit.test", "-Dgroups", "-DexcludedGroups", "-DskipITs", "-pl=", "--projects=",
        "-rf=", "--resume-from=", "-N", "--non-recursive",
    ],
    settings: &["-P=", "--activate-profiles=", "-f=", "--file="],
    idle: &["-DskipTests", "-Dmaven.test.skip", "-h", "-v"],
    ..Flags::NONE
};

fn refine(selection: &mut Selection) {
    let last = PHASES.iter().rposition(|phase| selection.operands.iter().any(|goal| goal == phase));
    selection.operands.clear();
    // Failsafe's tests run from `integration-test` on.
    if last >= PHASES.iter().position(|phase| *phase == "integration-test") {
        selection.flags.push(Flag::implied("verify", Effect::Stricter));
    }
}
