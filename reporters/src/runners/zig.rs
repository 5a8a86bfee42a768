//! `zig build test` and `zig test`.

use greenlatch_model::config::Suite;
use greenlatch_model::report::{Counts, Report, TestState};

use super::flags::{Flags, filters_after_dashes};
use super::picking::Picking;
use super::reading::{Reading, before, behind, fraction, is_compiler_error, out_of};
use super::selection::Operands;
use super::{Output, Runner, after};

pub static RUNNER: Runner = Runner {
    name: "zig",
    commands: &["zig test"],
    recognise: Some(recognise),
    discover: |clues| {
        let has_step =
            clues.manifests.split_whitespace().collect::<String>().contains("step(\"test\"");
        has_step.then(|| Suite::new("zig", "zig build test --summary all"))
    },
    flags: FLAGS,
    operands: Operands::Lists,
    output: Output { console: &["zig"], read: Some(read), passes_silently: true, ..Output::PLAIN },
    picking: Picking::whole(&["zig"]),
    ..Runner::PLAIN
};

#[rustfmt::skip]
const FLAGS: Flags = Flags {
    harmless: &[
        "--summary=", "--color=", "-j=", "--seed=", "--verbose*", "--prominent-compile-errors",
        "--error-style=", "--cache-dir=", "--global-cache-dir=", "-freference-trace", "-p=",
        "--prefix=", "--maxrss=",
    ],
    filters: &["--test-filter=", "-Dtest-filter="],
    settings: &["-D=", "-O=", "--build-file=", "-target="],
    idle: &["-h", "-l", "--list-steps", "--fetch", "--test-no-exec", "-fno-emit-bin"],
    watch: &["--watch", "--fuzz", "--webui"],
    ..Flags::NONE
};

fn recognise(program: &str, words: &[String]) -> Option<Vec<String>> {
    (program == "zig").then_some(())?;
    let Some(words) = after("build", words) else { return after("test", words) };
    // Build scripts often hand what follows `--` to the tests as their filter.
    let words = filters_after_dashes(words, "--test-filter", |_| true);
    FLAGS.read(&words).operands.iter().any(|step| step.contains("test")).then_some(words)
}

fn read(text: &str) -> Option<Report> {
    let mut reading = Reading::default();
    for line in text.lines().map(str::trim_end) {
        let quoted = line.strip_prefix("error: '").and_then(|rest| rest.rsplit_once("' "));
        if let Some(figures) = line.strip_prefix("Build Summary: ") {
            summary(figures, text, &mut reading);
        } else if let Some((title, event)) = quoted.filter(|(title, _)| title.contains("test.")) {
            let (module, name) = title.split_once("test.")?;
            reading.test([module.trim_end_matches('.'), name, title], TestState::Failed);
            reading.explain(event);
        } else if line.starts_with("error: the following build command") {
            reading.close(Counts::default());
            if !reading.has_failure() {
                reading.error("build", line);
            }
            reading.end_message();
        } else if line.starts_with("error: ") {
            reading.end_message();
        } else if is_compiler_error(line, ".zig") {
            reading.build_error(line);
        } else if let Some(counts) = own_summary(line).filter(|_| text.contains(".test")) {
            reading.close(counts);
        } else {
            reading.explain(line);
        }
    }
    reading.finish(RUNNER.name)
}

/// `3/3 steps succeeded; 2/3 tests passed; 1 skipped`
fn summary(figures: &str, text: &str, reading: &mut Reading) {
    let last_fraction = |text: &str| fraction(text.rsplit(' ').next()?);
    let Some((steps, all)) = figures.split_once(" steps ").and_then(|it| last_fraction(it.0))
    else {
        return;
    };
    let tests = figures.split_once(" tests passed").and_then(|(a, b)| Some((last_fraction(a)?, b)));
    if let Some(((passed, total), rest)) = tests {
        let skipped = before(rest, &["skipped"]);
        reading.close(Counts { passed, failed: out_of(total, passed, skipped).passed, skipped });
    }
    let runs = || text.lines().filter_map(|line| Some(line.split_once(" run ")?.1));
    // A step that is cached, or that has a test runner of its own, gives no numbers.
    let is_empty = text.trim_start().starts_with("Build Summary")
        && runs().next().is_some()
        && runs().all(|step| step.starts_with("test success"));
    if tests.is_none() {
        reading.close(Counts { passed: (steps == all && !is_empty).into(), ..Counts::default() });
    }
    reading.report.counts_packages |= tests.is_none() || runs().any(|it| it.contains(" cached"));
    if steps < all && !reading.has_failure() {
        reading.error("build", figures);
        text.lines()
            .filter(|line| line.contains("error: ") || line.contains("panic: "))
            .take(3)
            .for_each(|line| reading.explain(line));
        reading.end_message();
    }
}

/// The last line of `zig test`.
fn own_summary(line: &str) -> Option<Counts> {
    if line.starts_with("All ") && line.ends_with(" tests passed.") {
        return Some(out_of(behind(line, &["All"]), 0, 0));
    }
    let [passed, skipped, failed] = ["passed", "skipped", "failed"].map(|it| before(line, &[it]));
    let is_it = line == format!("{passed} passed; {skipped} skipped; {failed} failed.");
    is_it.then_some(Counts { passed, failed, skipped })
}
