//! Bazel. It keeps a result by the content of the target's inputs, so a cached pass is a pass.

use greenlatch_model::config::Suite;
use greenlatch_model::report::{Counts, Report, TestState};

use super::configs::{Configs, mentions};
use super::flags::{Flags, filters_after_dashes};
use super::reading::{Reading, before};
use super::selection::{Operands, Selection};
use super::{Boundary, Clues, Output, Runner};
use crate::folder::{Folder, Search};

pub static RUNNER: Runner = Runner {
    name: "bazel",
    commands: &["bazel test", "bazelisk test", "bazel coverage"],
    recognise: Some(|program, words| {
        let verb = words.iter().position(|word| !word.starts_with('-'))?;
        let tests =
            matches!(program, "bazel" | "bazelisk") && matches!(&*words[verb], "test" | "coverage");
        // After `--`, a pattern with a minus takes targets away.
        let words = || [&words[..verb], &words[verb + 1..]].concat();
        tests.then(|| filters_after_dashes(words(), "--test_filter", |it| it.starts_with('-')))
    }),
    discover,
    configs: Configs { files: &["MODULE.bazel", ".bazelrc"], holds: |_, _| false, ..Configs::NONE },
    flags: FLAGS,
    operands: Operands::Lists,
    harmless_variables: &["BAZELISK_HOME"],
    refine,
    filters_by_config: |dir| mentions(dir, &[".bazelrc"], "_filter"),
    output: Output {
        console: &["bazel"],
        read: Some(read),
        boundary: Boundary::Closes(is_summary),
        doubt: |excerpt| excerpt.needs(&["Build completed successfully"]),
        ..Output::PLAIN
    },
    ..Runner::PLAIN
};

#[rustfmt::skip]
const FLAGS: Flags = Flags {
    harmless: &[
        "--test_output=", "--test_summary=", "--test_verbose_timeout_warnings", "-k", "--keep_going",
        "-j=", "--jobs=", "--local_test_jobs=", "--color=", "--curses=", "-s", "--subcommands",
        "--verbose_failures", "--sandbox_debug", "--show_*", "--noshow_*", "--announce_rc", "-t",
        "--cache_test_results", "--nocache_test_results", "--disk_cache=", "--repository_cache=",
        "--remote_cache=", "--output_user_root=", "--output_base=", "--batch", "--max_idle_secs=",
        "--profile=", "--build_event_*=",
    ],
    filters: &[
        "--test_filter=", "--test_tag_filters=", "--test_size_filters=", "--test_timeout_filters=",
        "--test_lang_filters=", "--build_tests_only", "--build_tag_filters=",
    ],
    stricter: &["--runs_per_test="],
    settings: &[
        "--config=", "-c=", "--compilation_mode=", "--test_arg=", "--test_env=", "--define=",
        "--flaky_test_attempts=", "--test_timeout=", "--run_under=",
    ],
    fail_fast: &["--notest_keep_going"],
    idle: &["--nobuild", "--noanalyze", "--check_tests_up_to_date"],
    ..Flags::NONE
};

const EVERYTHING: &str = "//...";

fn discover(Clues { folder, .. }: &Clues) -> Option<Suite> {
    let defines_test = |inner: &Folder, name: &str| {
        matches!(name, "BUILD" | "BUILD.bazel") && inner.read(name).contains("_test(")
    };
    let has_tests = folder.search(|_| true, defines_test) != Search::Absent;
    has_tests.then(|| Suite::new("bazel", format!("bazel test {EVERYTHING} --test_output=errors")))
}

fn refine(selection: &mut Selection) {
    for pattern in &mut selection.operands {
        if matches!(pattern.trim_start_matches("//"), "..." | "...:all" | "...:*") {
            EVERYTHING.clone_into(pattern);
        }
    }
}

fn is_summary(line: &str) -> bool {
    line.starts_with("Executed ") && line.contains(" out of ") && line.contains(" test")
}

fn read(text: &str) -> Option<Report> {
    let mut reading = Reading::default();
    for line in text.lines().map(str::trim_end) {
        if let Some((label, status)) = result(line) {
            let names = [label.split(':').next()?, label.rsplit(':').next()?, label];
            match status.split([' ', ',']).next() {
                _ if status.starts_with("FAILED TO BUILD") => reading.build_error(label),
                Some(word @ ("PASSED" | "FLAKY")) => {
                    reading.test(names, TestState::Passed);
                    reading.report.tests.last_mut()?.flaky = word == "FLAKY";
                }
                Some("SKIPPED") => reading.test(names, TestState::Skipped),
                Some("FAILED" | "TIMEOUT") => {
                    reading.test(names, TestState::Failed);
                    let log = text.split_once(&format!("Test output for {label}:\n"));
                    let log = log.map_or(status, |(_, log)| log).lines();
                    log.take_while(|it| !it.starts_with("====="))
                        .for_each(|it| reading.explain(it));
                }
                Some("NO" | "INCOMPLETE") => reading.unfinished(&format!("{label} has no result")),
                _ => continue,
            }
            reading.open();
        } else if let Some((_, figures)) = line.split_once(": ").filter(|_| is_summary(line)) {
            let (passed, failed) =
                (before(figures, &["test", "tests"]), before(figures, &["fail", "fails"]));
            reading.close(Counts { passed, failed, skipped: before(figures, &["was", "were"]) });
        } else if line.starts_with("ERROR: No test targets were found") {
            reading.close(Counts::default());
        } else if line.contains(": Build did NOT complete successfully") {
            let errors = text.lines().filter(|line| line.starts_with("ERROR: ")).take(3);
            errors.chain([line]).for_each(|line| reading.build_error(line));
            reading.end_message();
        }
    }
    reading.finish(RUNNER.name)
}

/// `//cart:adds      (cached) PASSED in 0.1s`
fn result(line: &str) -> Option<(&str, &str)> {
    let (label, status) = line.split_once(' ').filter(|_| line.starts_with(['/', '@']))?;
    let status = status.trim_start();
    let status = status.split_once("cached) ").map_or(status, |(_, status)| status);
    label.contains("//").then_some((label, status))
}
