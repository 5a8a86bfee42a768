//! `meson test`, which builds what its tests need.

use greenlatch_model::config::Suite;
use greenlatch_model::report::{Counts, Report, TestState};

use super::configs::Configs;
use super::flags::Flags;
use super::picking::Picking;
use super::reading::{Reading, fraction};
use super::{Boundary, Clues, Output, Runner, builds, gtest};

pub const FOLDER_FLAG: &str = "-C";

pub static RUNNER: Runner = Runner {
    name: "meson",
    commands: &["meson test"],
    discover,
    configs: Configs { files: &["meson.build"], holds: |_, _| false, ..Configs::NONE },
    flags: FLAGS,
    harmless_variables: &["MESON_TESTTHREADS", "MESON_NUM_PROCESSES"],
    refine: |selection| {
        builds::place(selection, FOLDER_FLAG);
        selection.limit_time(&["-t", "--timeout-multiplier"], Some(1.0));
    },
    output: Output {
        console: &["meson"],
        read: Some(read),
        boundary: Boundary::Closes(|line| line.starts_with(END)),
        doubt: |excerpt| excerpt.needs(&["Ok: ", "Fail: "]),
        ..Output::PLAIN
    },
    picking: Picking::whole(builds::SOURCES),
    ..Runner::PLAIN
};

#[rustfmt::skip]
const FLAGS: Flags = Flags {
    harmless: &[
        "-v", "--verbose", "-q", "--quiet", "--print-errorlogs", "--no-stdsplit", "--logbase=",
        "-j=", "--num-processes=", "--max-lines=", "-t=", "--timeout-multiplier=",
    ],
    filters: &["--no-suite=", "--slice=", "--exclude="],
    stricter: &["--repeat="],
    // `--suite` also takes in tests that the default set-up excludes.
    settings: &["-C=", "--suite=", "--no-rebuild", "--setup=", "--wrapper=", "--test-args="],
    fail_fast: &["--maxfail="],
    idle: &["--list", "--benchmark", "-h"],
    ..Flags::NONE
};

const END: &str = "Full log written to ";

fn discover(Clues { folder, .. }: &Clues) -> Option<Suite> {
    let defines_test = |inner: &crate::folder::Folder, name: &str| {
        let calls = |line: &str| {
            line.trim().strip_prefix("test").is_some_and(|it| it.trim().starts_with('('))
        };
        name == "meson.build" && inner.read(name).lines().any(calls)
    };
    let found = folder.search(|inner| inner.has("meson.build"), defines_test);
    let build = builds::folder_name(folder, true);
    let options = folder.read_all(|name| matches!(name, "meson.options" | "meson_options.txt"));
    let switch = switch_for_tests(&options).unwrap_or_default();
    let command = format!("meson setup {build}{switch} && meson test -C {build} --print-errorlogs");
    (found == crate::folder::Search::Found).then(|| Suite::new("meson", command))
}

/// The flag that switches a project's tests on, if they are off by default.
fn switch_for_tests(options: &str) -> Option<String> {
    let options: String = options.split_whitespace().collect();
    options.split("option('").find_map(|option| {
        let (name, rest) = option.split_once('\'')?;
        let is_it = ["test", "tests", "build_tests", "enable_tests", "with_tests", "unit_tests"];
        is_it.contains(&&*name.replace('-', "_")).then_some(())?;
        let values = [("value:false", "true"), ("value:'disabled'", "enabled")];
        let (_, on) = values.iter().find(|(off, _)| rest.contains(off))?;
        Some(format!(" -D{name}={on}"))
    })
}

fn read(text: &str) -> Option<Report> {
    let (mut reading, mut counts) = (Reading::default(), None::<Counts>);
    for line in text.lines().map(str::trim_end) {
        let figure = line.split_once(':').and_then(|(a, b)| Some((a, b.trim().parse().ok()?)));
        if let Some((title, state)) = result(line) {
            reading.open();
            reading.test(["", title.rsplit([':', '/']).next()?.trim(), title], state);
        } else if let Some(("Ok", passed)) = figure {
            counts = Some(Counts { passed, ..Counts::default() });
        } else if let Some(((label, count), counts)) = figure.zip(counts.as_mut()) {
            let sum = match label {
                "Expected Fail" | "Skipped" | "Ignored" => &mut counts.skipped,
                _ => &mut counts.failed,
            };
            *sum = sum.saturating_add(count);
        } else if let Some((log, counts)) = line.strip_prefix(END).zip(counts) {
            reading.close(counts);
            if !reading.has_failure() {
                gtest::check_log(log.as_ref(), ["\ntest:  ", " exit status 0\n"], &mut reading);
            }
        } else if matches!(line, "No tests defined." | "No suitable tests defined.") {
            reading.close(Counts::default());
        } else if line.starts_with("Could not rebuild ") {
            let errors = text.lines().filter(|line| line.to_lowercase().contains("error"));
            reading.build_error(errors.into_iter().find(|it| !it.contains(" -c ")).unwrap_or(line));
        } else if line == "Summary of Failures:" {
            reading.end_message();
        } else if !line.starts_with(['―', '>']) {
            reading.explain(line);
        }
    }
    reading.finish(RUNNER.name)
}

/// `1/4 calc / adds      FAIL            0.03s   exit status 1`
fn result(line: &str) -> Option<(&str, TestState)> {
    let (progress, rest) = line.trim_start().split_once(' ')?;
    fraction(progress)?;
    let words: Vec<_> = rest.split_whitespace().collect();
    let is_time = |word: &str| word.strip_suffix('s').is_some_and(|it| it.parse::<f64>().is_ok());
    words.windows(2).filter(|pair| is_time(pair[1])).find_map(|pair| {
        let state = match pair[0] {
            "OK" => TestState::Passed,
            "SKIP" | "EXPECTEDFAIL" | "IGNORED" => TestState::Skipped,
            "FAIL" | "ERROR" | "TIMEOUT" | "INTERRUPT" | "UNEXPECTEDPASS" => TestState::Failed,
            _ => return None,
        };
        Some((rest.rsplit_once(&format!(" {} ", pair[0]))?.0.trim(), state))
    })
}
