//! `swift test`, which runs XCTest and then Swift Testing.

use greenlatch_model::config::Suite;
use greenlatch_model::report::{Report, TestState};

use super::flags::Flags;
use super::picking::Picking;
use super::reading::{Reading, before, behind, fraction, is_compiler_error, out_of};
use super::{Output, Runner};

pub static RUNNER: Runner = Runner {
    name: "swift",
    commands: &["swift test", "xcrun test"],
    recognise: Some(|program, words| match (program, words) {
        ("swift", [verb, rest @ ..]) if verb == "test" => Some(rest.to_vec()),
        ("xcrun", [tool, verb, rest @ ..]) if tool == "swift" && verb == "test" => {
            Some(rest.to_vec())
        }
        _ => None,
    }),
    discover: |clues| {
        clues.manifests.contains(".testTarget").then(|| Suite::new("swift", "swift test"))
    },
    flags: FLAGS,
    refine: |selection| {
        selection.subcommand(&["list", "last"], super::flags::Effect::Idle);
        let path = selection.take(&["--package-path"]).pop().unwrap_or_default();
        selection.dir = super::resolve(&selection.dir, path);
    },
    output: Output {
        console: &["swift"],
        read: Some(read),
        sums_up: false,
        doubt: |excerpt| {
            excerpt.cut.then_some("each of the two test libraries has its own summary")
        },
        ..Output::PLAIN
    },
    picking: Picking::whole(&["swift"]),
    ..Runner::PLAIN
};

#[rustfmt::skip]
const FLAGS: Flags = Flags {
    harmless: &[
        "-v", "--verbose", "--vv", "--very-verbose", "-q", "--quiet", "-j=", "--jobs=", "--parallel",
        "--num-workers=", "--xunit-output=", "--enable-code-coverage", "--disable-sandbox",
        "--scratch-path=", "--cache-path=", "--skip-update", "--disable-automatic-resolution",
        "--color-diagnostics", "--enable-xctest", "--enable-swift-testing",
    ],
    filters: &[
        "--filter=", "--skip=", "-s=", "--specifier=", "--test-product=", "--disable-xctest",
        "--disable-swift-testing",
    ],
    stricter: &["--sanitize="],
    settings: &[
        "--skip-build", "--package-path=", "-c=", "--configuration=", "-Xswiftc=", "-Xcc=",
        "-Xlinker=", "--traits=",
    ],
    idle: &["-l", "--list-tests", "--show-codecov-path", "--show-code-coverage-path", "-h"],
    ..Flags::NONE
};

#[derive(Default)]
struct Console<'t> {
    reading: Reading,
    /// Of the run in progress. Both libraries count failed assertions, and not failed tests.
    failed: u64,
    skipped: u64,
    /// XCTest's outermost suite has ended, so the next totals are the run's.
    is_ending: bool,
    /// What XCTest has printed since a test began.
    output: Vec<&'t str>,
    /// How many tests `--parallel` has started, and out of how many. It prints no summary.
    parallel: Option<(u64, u64)>,
}

fn read(text: &str) -> Option<Report> {
    let mut console = Console::default();
    for line in text.lines().map(str::trim) {
        let _ = console
            .xctest(line)
            .or_else(|| console.swift_testing(line))
            .or_else(|| console.other(line));
    }
    let Console { mut reading, parallel, .. } = console;
    if let Some((started, total)) = parallel {
        if started < total || reading.is_open() {
            reading.unfinished("the output ends before the last test");
        }
        reading.close(out_of(started, 0, 0));
        let counts = &mut reading.report.counts;
        counts.passed = counts.passed.saturating_sub(counts.failed);
        let cause = "`--parallel` prints no summary, and the exit status is not known";
        reading.report.open_ended = Some(cause.to_owned());
    }
    if !reading.is_recognised() {
        let errors = text.lines().filter(|line| is_compiler_error(line, ".swift"));
        errors.for_each(|line| reading.build_error(line));
    }
    reading.finish(RUNNER.name)
}

impl<'t> Console<'t> {
    fn xctest(&mut self, line: &'t str) -> Option<()> {
        let outermost = ["Test Suite 'All tests' ", "Test Suite 'Selected tests' "];
        if let Some(event) = outermost.iter().find_map(|start| line.strip_prefix(start)) {
            self.is_ending = !event.starts_with("started");
            if !self.is_ending {
                self.reading.begin();
            }
        } else if line.starts_with("Executed ") && std::mem::take(&mut self.is_ending) {
            self.skipped = before(line.split_once(" with ")?.1, &["test", "tests"]);
            self.close(behind(line, &["Executed"]), before(line, &["failure", "failures"]) > 0);
        } else {
            let (title, event) = line.split_once("Test Case '")?.1.split_once("' ")?;
            let (class, name) = title.trim_matches(['-', '[', ']']).rsplit_once([' ', '.'])?;
            let output = std::mem::take(&mut self.output);
            self.reading.open();
            self.ended([class, name, &format!("{class}.{name}")], event);
            output.iter().for_each(|line| self.reading.explain(line));
            self.reading.end_message();
        }
        Some(())
    }

    fn swift_testing(&mut self, line: &str) -> Option<()> {
        let (symbol, rest) = line.split_once(' ').filter(|(symbol, _)| !symbol.is_ascii())?;
        let Some(rest) = rest.trim_start().strip_prefix("Test ").filter(|_| symbol != "↳") else {
            return (symbol == "↳").then(|| self.reading.explain(rest));
        };
        if rest == "run started." {
            self.reading.begin();
        } else if rest.starts_with("run with ") {
            self.close(before(rest, &["test", "tests"]), !rest.contains(" passed after "));
        } else {
            let (name, event) = match rest.strip_prefix('"') {
                Some(quoted) => quoted.split_once("\" ")?,
                None => rest.split_once(' ').filter(|(name, _)| name.ends_with(')'))?,
            };
            let event = event
                .split_once(" test case")
                .filter(|_| event.starts_with("with "))
                .map_or(event, |it| it.1);
            let (event, name) =
                (event.trim_start_matches("s ").trim_start(), name.trim_end_matches("()"));
            if event.starts_with("recorded an issue") {
                self.reading.test(["", name, name], TestState::Failed);
                self.reading.explain(event);
            } else {
                self.ended(["", name, name], event);
            }
        }
        Some(())
    }

    fn other(&mut self, line: &'t str) -> Option<()> {
        self.output.push(line);
        if line.starts_with("error: ") && line.contains("unexpected signal code") {
            self.reading.unfinished(line);
        }
        let (progress, _) = line.strip_prefix('[')?.split_once("] Testing ")?;
        self.parallel = fraction(progress);
        Some(())
    }

    fn ended(&mut self, names: [&str; 3], event: &str) {
        let state = match event.split([' ', '.', ':']).next() {
            Some("passed") => TestState::Passed,
            Some("failed") => TestState::Failed,
            Some("skipped") => TestState::Skipped,
            _ => return,
        };
        self.failed += u64::from(state == TestState::Failed);
        self.skipped += u64::from(state == TestState::Skipped);
        self.reading.test(names, state);
    }

    fn close(&mut self, total: u64, has_failed: bool) {
        self.reading.close(out_of(total, self.failed.max(has_failed.into()), self.skipped));
        (self.failed, self.skipped) = (0, 0);
    }
}
