//! `mix test`, with ExUnit.

use greenlatch_model::config::Suite;
use greenlatch_model::report::{Counts, Report, TestState};

use super::configs::mentions;
use super::flags::{Effect, Flags};
use super::picking::Picking;
use super::reading::{Reading, before, fraction, out_of};
use super::selection::Operands;
use super::{Clues, Output, Runner, owned};

pub static RUNNER: Runner = Runner {
    name: "mix",
    commands: &["mix test"],
    discover,
    flags: FLAGS,
    operands: Operands::Paths(|dir| {
        let has_others =
            ["apps_path:", "test_paths:"].iter().any(|it| mentions(dir, &["mix.exs"], it));
        owned(&[if has_others { "." } else { "test" }])
    }),
    harmless_variables: &["MIX_HOME", "MIX_QUIET", "HEX_*"],
    refine: |selection| {
        selection.reclassify(Effect::Incremental, |flag| flag.is(&["--stale", "--failed"]));
        selection.limit_time(&["--timeout"], Some(6e4));
    },
    output: Output {
        console: &["exunit"],
        read: Some(read),
        sums_up: false,
        doubt: |excerpt| excerpt.needs(&["Finished in "]),
        ..Output::PLAIN
    },
    picking: Picking::whole(&["exs"]),
    ..Runner::PLAIN
};

#[rustfmt::skip]
const FLAGS: Flags = Flags {
    harmless: &[
        "--color", "--seed=", "--max-cases=", "--max-requires=", "--trace", "--slowest=", "--force",
        "--slowest-modules=", "--timeout=", "--raise", "--all-warnings", "--no-deps-check",
        "--no-archives-check", "--preload-modules", "--export-coverage=",
    ],
    filters: &["--exclude=", "--partitions=", "-n=", "--name-pattern=", "--stale", "--failed"],
    stricter: &["--include=", "--cover", "--warnings-as-errors", "--repeat-until-failure="],
    // `--only` also takes in tests that the project excludes.
    laxer: &[],
    settings: &["--only=", "--no-compile", "--no-start", "--exit-status=", "--formatter="],
    fail_fast: &["--max-failures="],
    idle: &["--dry-run"],
    watch: &["--listen-on-stdin"],
};

fn discover(Clues { folder, manifests, .. }: &Clues) -> Option<Suite> {
    let place = if manifests.contains("apps_path:") { "apps" } else { "test" };
    folder.holds(place, |name| name.ends_with("_test.exs")).then(|| Suite::new("mix", "mix test"))
}

fn read(text: &str) -> Option<Report> {
    let (mut reading, mut has_timed) = (Reading::default(), false);
    for line in text.lines().map(str::trim_end) {
        if line.starts_with("Running ExUnit with seed: ") {
            reading.begin();
        } else if line.starts_with("Excluding tags: [")
            && line.split(['[', ',', ']', ' ']).any(|it| it == ":test")
        {
            reading.narrowed(line);
        } else if line.starts_with("Finished in ") && line.contains(" seconds") {
            has_timed = true;
            reading.end_message();
        } else if let Some(counts) = summary(line).filter(|_| has_timed) {
            has_timed = false;
            reading.close(counts);
        } else if let Some(title) = numbered(line) {
            match title.split_once(": failure on setup_all") {
                Some((module, _)) => reading.error(module, title),
                None => failure(title, &mut reading),
            }
        } else if line.starts_with("== Compilation error in file ") {
            reading.build_error(line.trim_matches(['=', ' ']));
        } else if line == "There are no tests to run" {
            reading.close(Counts::default());
        } else if line.starts_with("Coverage test failed") {
            reading.error("coverage", line);
        } else if line.contains("Test suite aborted after successful execution") {
            reading.error("warnings", line);
        } else if line.starts_with("**") || line.starts_with(' ') {
            reading.explain(line);
        } else if !line.is_empty() {
            reading.end_message();
        }
    }
    reading.finish("exunit")
}

fn numbered(line: &str) -> Option<&str> {
    let (number, title) = line.trim_start().split_once(") ")?;
    number.parse::<u32>().ok().filter(|_| line.find(')') <= Some(4)).map(|_| title)
}

/// `test adds (CalcTest)`
fn failure(title: &str, reading: &mut Reading) {
    let parts = title.strip_suffix(')').and_then(|it| it.rsplit_once(" ("));
    if let Some(((kind, name), module)) =
        parts.and_then(|(it, module)| Some((it.split_once(' ')?, module)))
        && matches!(kind, "test" | "doctest" | "property" | "feature")
    {
        reading.test([module, name, title], TestState::Failed);
    }
}

/// `1 doctest, 3 tests, 1 failure, 1 skipped (1 excluded)`, or since 1.20 `Result: 2/3 passed`.
fn summary(line: &str) -> Option<Counts> {
    let [invalid, skipped, excluded] =
        ["invalid", "skipped", "excluded"].map(|it| before(line, &[it]));
    if let Some(result) = line.strip_prefix("Result: ") {
        let first = result.split(' ').next()?;
        let (passed, ran) = fraction(first).or_else(|| first.parse().ok().map(|all| (all, all)))?;
        let failed = ran.saturating_sub(passed).saturating_add(invalid);
        return Some(Counts { passed, failed, skipped: skipped.saturating_add(excluded) });
    }
    let (kinds, _) = line.split_once(" failure")?;
    let numbers = kinds.split(", ").map(|item| item.split(' ').next()?.parse::<u64>().ok());
    let mut numbers = numbers.collect::<Option<Vec<_>>>()?;
    let failed = numbers.pop()?.saturating_add(invalid);
    // Before 1.19 the total holds the excluded tests.
    let uncounted = if line.ends_with(" excluded)") { excluded } else { 0 };
    let total = numbers.into_iter().fold(uncounted, u64::saturating_add);
    Some(out_of(total, failed, skipped.saturating_add(excluded)))
}
