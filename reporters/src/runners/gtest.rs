//! GoogleTest. Its binaries have no fixed name, so one counts where a suite's command names it.

use std::fs;
use std::path::Path;

use greenlatch_model::files;
use greenlatch_model::report::{Report, TestState};
use greenlatch_model::text::plain;

use super::builds::BuildFolder;
use super::reading::{Reading, before, out_of};
use super::{Output, Runner, catch2};
use crate::folder::{self, Folder, Search};

pub static RUNNER: Runner = Runner {
    name: "gtest",
    harmless_variables: &["GTEST_BRIEF", "GTEST_PRINT_*", "GTEST_OUTPUT", "GTEST_SHUFFLE"],
    output: Output {
        console: &["gtest"],
        read: Some(read),
        sums_up: false,
        doubt: |_| Some("a sanitizer or a destructor can fail a binary after its summary"),
        ..Output::PLAIN
    },
    ..Runner::PLAIN
};

/// Whether a binary's flag only changes the output or the order.
pub fn is_harmless(word: &str) -> bool {
    let harmless =
        ["brief", "color", "print_time", "print_utf8", "output", "shuffle", "random_seed"];
    let name = word.strip_prefix("--gtest_").and_then(|flag| flag.split('=').next());
    name.is_some_and(|name| harmless.contains(&name))
}

/// CTest and Meson go by a binary's status, which is 0 after `exit(0)` in a test. Their log has its
/// output, in sections that start with one mark and hold the other if it passed.
pub(super) fn check_log(log: &Path, [start, passed]: [&str; 2], reading: &mut Reading) {
    const MAX_BINARIES: usize = 10;
    let Some(bytes) = small_file(log) else { return };
    let text = plain(&String::from_utf8_lossy(&bytes));
    // CTest gives a reason where a pattern in the output decides, and a crash may be expected.
    let is_by_status = |it: &&str| it.contains(passed) && !it.contains("\nTest Pass Reason:");
    let mut silent = Vec::new();
    for section in text.split(start).filter(is_by_status) {
        let (report, name) = (read(section).or_else(|| catch2::read(section)), first_line(section));
        if report.is_none() {
            silent.push(section);
        } else if report.as_ref().is_some_and(|it| it.counts.failed > 0) && must_pass(section, log)
        {
            reading.error(name, "tests in it failed, and its `main` still gave 0");
        }
        if report.is_some_and(|it| it.unfinished.is_some() && it.counts.failed == 0) {
            reading.unfinished(&format!("`{name}` exited with 0 before its tests had ended"));
        }
    }
    if let Some(section) = silent.into_iter().take(MAX_BINARIES).find(|it| lacks_its_main(it, log))
    {
        let name = first_line(section);
        reading.unfinished(&format!("`{name}` holds tests, and has a `main` that runs none"));
    }
}

fn first_line(section: &str) -> &str {
    section.lines().next().unwrap_or_default().trim()
}

/// Whether the section is CTest's, of a test that is not meant to fail.
fn must_pass(section: &str, log: &Path) -> bool {
    let own = section.lines().find_map(|line| line.strip_prefix("Directory: ")).map(Path::new);
    let folders = own.into_iter().chain(log.ancestors().nth(3).filter(|_| own.is_some()));
    let lists: String =
        folders.filter_map(|it| folder::read(&it.join("CTestTestfile.cmake"))).collect();
    lists.contains(first_line(section)) && !lists.contains("WILL_FAIL")
}

/// Linked beside `gtest_main`, the application's own `main` takes its place without a word.
fn lacks_its_main(section: &str, log: &Path) -> bool {
    let command =
        section.lines().find_map(|line| line.strip_prefix("Command: \"")?.strip_suffix('"'));
    let registers_tests = |binary: &str| {
        let bytes = small_file(binary.as_ref()).unwrap_or_default();
        memchr::memmem::find(&bytes, b"MakeAndRegisterTestInfo").is_some()
    };
    let has_no_caller = |build: BuildFolder| {
        let runs_them = |folder: &Folder, name: &str| {
            files::is_code(name) && folder.read(name).contains("RUN_ALL_TESTS")
        };
        Folder::open(&build.source, "").search(|_| true, runs_them) == Search::Absent
    };
    command.is_some_and(registers_tests) && BuildFolder::around(log).is_some_and(has_no_caller)
}

fn small_file(path: &Path) -> Option<Vec<u8>> {
    const MAX_SIZE: u64 = 64 << 20;
    let is_small = fs::metadata(path).is_ok_and(|it| it.is_file() && it.len() <= MAX_SIZE);
    is_small.then(|| fs::read(path))?.ok()
}

fn read(text: &str) -> Option<Report> {
    let (mut reading, mut output, mut lines) = (Reading::default(), Vec::new(), text.lines());
    while let Some(line) = lines.next().map(str::trim_end) {
        let Some((label, rest)) = labelled(line) else {
            if line.starts_with("Note: Google Test filter = ")
                || line.starts_with("Note: This is test shard ")
            {
                reading.narrowed(line);
            }
            output.push(line);
            continue;
        };
        let title = rest.split([' ', ',']).next().unwrap_or_default();
        let names = title.rsplit_once('.').map(|(suite, name)| [suite, name, title]);
        match (label, names) {
            ("==========", _) if rest.starts_with("Running ") => reading.begin(),
            ("==========", _) if rest.contains(" ran.") => {
                let figure = |wanted: &str| {
                    let mut totals =
                        lines.clone().filter_map(labelled).take_while(|it| it.0 != label);
                    let is_it =
                        |it: &(&str, &str)| it.0 == wanted && it.1.starts_with(char::is_numeric);
                    totals.find(is_it).map(|(_, rest)| before(rest, &["test", "tests"]))
                };
                let total = rest.split(' ').next()?.parse().unwrap_or(0);
                let skipped = figure("SKIPPED").unwrap_or(0);
                match figure("PASSED") {
                    Some(passed) => {
                        reading.close(out_of(total, out_of(total, passed, skipped).passed, skipped))
                    }
                    None => reading.open(),
                }
            }
            ("RUN", _) => reading.open(),
            ("OK", Some(names)) => reading.test(names, TestState::Passed),
            ("SKIPPED", Some(names)) if reading.is_open() => {
                reading.test(names, TestState::Skipped)
            }
            ("FAILED", Some(names)) => {
                reading.test(names, TestState::Failed);
                output.iter().for_each(|line| reading.explain(line));
            }
            ("FAILED", None) if title.ends_with(':') => {
                reading.error(title.trim_end_matches(':'), rest)
            }
            _ => {}
        }
        output.clear();
    }
    reading.finish(RUNNER.name)
}

/// The label of `[  FAILED  ] Calc.Adds`, and the rest. A test's output may stand before it.
fn labelled(line: &str) -> Option<(&str, &str)> {
    const LABELS: [&str; 7] = [
        "[==========] ",
        "[----------] ",
        "[ RUN      ] ",
        "[       OK ] ",
        "[  FAILED  ] ",
        "[  PASSED  ] ",
        "[  SKIPPED ] ",
    ];
    let is_own = |before: &str, label: &str| before.is_empty() || label == LABELS[3];
    LABELS.iter().find_map(|label| {
        let (_, rest) = line.split_once(label).filter(|(before, _)| is_own(before, label))?;
        Some((label.trim_matches(['[', ']', ' ']), rest))
    })
}
