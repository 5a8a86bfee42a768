//! CTest. It builds nothing; see `builds.rs`.

use std::path::Path;

use greenlatch_model::config::Suite;
use greenlatch_model::report::{Counts, Report, TestState};

use super::configs::Configs;
use super::flags::{Effect, Flags};
use super::picking::Picking;
use super::reading::{Reading, before, behind, fraction, out_of};
use super::{Boundary, Clues, Output, Runner, builds, gtest};

pub const FOLDER_FLAG: &str = "--test-dir";

pub static RUNNER: Runner = Runner {
    name: "ctest",
    commands: &["ctest"],
    discover,
    configs: Configs {
        files: &["CMakeLists.txt", "CMakePresets.json"],
        holds: |_, _| false,
        ..Configs::NONE
    },
    flags: FLAGS,
    harmless_variables: &[
        "CTEST_OUTPUT_ON_FAILURE",
        "CTEST_PARALLEL_LEVEL",
        "CTEST_PROGRESS_OUTPUT",
        "CMAKE_BUILD_PARALLEL_LEVEL",
        "NINJA_STATUS",
    ],
    refine: |selection| {
        builds::place(selection, FOLDER_FLAG);
        selection.limit_time(&["--timeout"], Some(1500.0));
        selection.reclassify(Effect::Stricter, |flag| flag.value().starts_with("until-fail:"));
    },
    output: Output {
        console: &["ctest"],
        read: Some(read),
        boundary: Boundary::Opens(|line| line.starts_with(START)),
        doubt: |excerpt| excerpt.needs(&["% tests passed"]),
        why_silent: |own| own.has(&["-Q", "--quiet"]).then_some("`-Q` hides CTest's results"),
        ..Output::PLAIN
    },
    picking: Picking::whole(builds::SOURCES),
    ..Runner::PLAIN
};

#[rustfmt::skip]
const FLAGS: Flags = Flags {
    harmless: &[
        "-V", "-VV", "--verbose", "--extra-verbose", "--debug", "-Q", "--quiet", "--progress",
        "--output-on-failure", "-j=#", "--parallel=#", "--test-load=", "--schedule-random", "-O=",
        "--output-log=", "--output-junit=", "--no-tests=", "--no-label-summary", "--timeout=",
        "--no-compress-output", "--test-output-*=", "--max-width=",
    ],
    filters: &[
        "-R=", "--tests-regex=", "-E=", "--exclude-regex=", "-L=", "--label-regex=", "-LE=",
        "--label-exclude=", "-I=", "--tests-information=", "--tests-from-file=",
        "--exclude-from-file=", "--rerun-failed", "-F", "--stop-time=",
    ],
    settings: &[
        "--test-dir=", "--preset=", "-C=", "--build-config=", "--repeat=", "-T=", "-D=", "-M=",
        "-S=", "-FA=", "-FS=", "-FC=",
    ],
    fail_fast: &["--stop-on-failure"],
    idle: &["-N", "--show-only", "--list-presets", "--print-labels", "-h", "--help-*"],
    ..Flags::NONE
};

const START: &str = "Test project ";

fn discover(Clues { folder, .. }: &Clues) -> Option<Suite> {
    let code = |text: String| {
        let lines = text.lines().map(|line| line.split('#').next().unwrap_or_default());
        lines.collect::<Vec<_>>().join(" ").replace(" (", "(")
    };
    let modules = folder.child("cmake").read_all(|name| name.ends_with(".cmake"));
    let top = code(folder.read("CMakeLists.txt") + "\n" + &modules);
    let enables = |text: &str| {
        let text = text.to_lowercase().replace(' ', "");
        text.contains("enable_testing(") || text.contains("include(ctest)")
    };
    // CTest finds tests from the folder that enables them downwards.
    let below = match enables(&top) {
        true => String::new(),
        false => {
            let has_tests = |name: &&str| enables(&code(folder.child(name).read("CMakeLists.txt")));
            let added = ["test", "tests", "src"].into_iter().filter(|name| top.contains(name));
            format!("/{}", added.into_iter().find(has_tests)?)
        }
    };
    let build = builds::folder_name(folder, false);
    // The folder keeps any option that an earlier command gave it. A release build has no `assert`,
    // and with the tests switched off, CTest still runs their old binaries.
    let build_type = (!builds::sets_own_type(&top))
        .then(|| builds::chosen_type(&folder.path(build)).unwrap_or(builds::DEBUG.to_owned()));
    let tests = switch_for_tests(&top).or(top.contains("BUILD_TESTING").then_some("BUILD_TESTING"));
    let options = build_type.into_iter().chain(tests.map(|name| format!("{name}=ON")));
    let switch: String = options.map(|option| format!(" -D{option}")).collect();
    let test = format!("ctest --test-dir {build}{below} --output-on-failure");
    Some(Suite::new(
        "ctest",
        format!("cmake -S . -B {build}{switch} && cmake --build {build} && {test}"),
    ))
}

/// The option by which a project builds its tests.
fn switch_for_tests(lists: &str) -> Option<&str> {
    let options = lists.split(')').filter_map(|command| {
        let (verb, arguments) = command.split_once('(')?;
        let verb = verb.trim().to_lowercase();
        let name = arguments.split_whitespace().next()?;
        let words: Vec<_> = name.split('_').map(str::to_uppercase).collect();
        let is_it = verb.ends_with("option")
            && name.chars().all(|c| c.is_ascii_alphanumeric() || c == '_')
            && matches!(words.last()?.as_str(), "TEST" | "TESTS" | "TESTING" | "UNITTESTS")
            && !words.iter().any(|word| matches!(word.as_str(), "NO" | "SKIP" | "DISABLE"));
        is_it.then_some(name)
    });
    // Longer names are for special tests, as in `CART_FUZZ_TESTS`.
    let plain_length = |name: &str| {
        let verbs = ["BUILD_", "ENABLE_", "WITH_", "UNIT_"];
        verbs.iter().fold(name.to_uppercase(), |name, verb| name.replace(verb, "")).len()
    };
    options.min_by_key(|name| plain_length(name))
}

fn read(text: &str) -> Option<Report> {
    let (mut reading, mut folder, mut lines) = (Reading::default(), None, text.lines());
    while let Some(line) = lines.next().map(str::trim_end) {
        if let Some(path) = line.strip_prefix(START) {
            reading.begin();
            folder = Some(path);
        } else if let Some((name, state)) = result(line) {
            reading.open();
            reading.test(["", name, name], state);
        } else if line.trim_start().starts_with("Start ") {
            reading.end_message();
        } else if line == "No tests were found!!!" || line == "No test configuration file found!" {
            reading.close(Counts::default());
        } else if is_summary(line) {
            let lists =
                lines.clone().take_while(|line| !line.starts_with(START) && !is_summary(line));
            summary(line, lists, &mut reading);
        } else {
            reading.explain(line);
        }
    }
    if let Some(folder) = folder.filter(|_| !reading.has_failure()) {
        let log = Path::new(folder).join("Testing/Temporary/LastTest.log");
        gtest::check_log(&log, [" Testing: ", "\nTest Passed.\n"], &mut reading);
    }
    reading.finish(RUNNER.name)
}

fn is_summary(line: &str) -> bool {
    line.split_once("% tests passed").is_some_and(|(share, _)| share.parse::<u8>().is_ok())
}

/// The total leaves disabled tests out, and counts skipped ones among the passes.
fn summary<'t>(line: &str, lists: impl Iterator<Item = &'t str>, reading: &mut Reading) {
    let (mut skipped, mut disabled) = (0, 0);
    for entry in lists.filter(|line| line.starts_with('\t')) {
        let entry = entry.split_once(" - ").and_then(|(_, entry)| entry.rsplit_once(" ("));
        match entry.map(|(name, rest)| (name, rest.split(')').next())) {
            Some((_, Some("Skipped"))) => skipped += 1,
            Some((_, Some("Disabled"))) => disabled += 1,
            Some((name, _)) => reading.test(["", name, name], TestState::Failed),
            None => {}
        }
    }
    let failed = line.split_once(',').map_or(0, |(_, rest)| before(rest, &["tests"]));
    let counts = out_of(behind(line, &["of"]), failed, skipped);
    reading.close(Counts { skipped: skipped + disabled, ..counts });
}

/// `1/4 Test #1: adds ......   Passed    0.00 sec`
fn result(line: &str) -> Option<(&str, TestState)> {
    let (progress, rest) = line.trim_start().split_once(" Test ")?;
    fraction(progress)?;
    let (name, status) = rest.strip_suffix(" sec")?.split_once(": ")?.1.rsplit_once(" .")?;
    let state = match status.trim_start_matches(['.', ' ']) {
        status if status.starts_with("Passed") => TestState::Passed,
        status if status.starts_with("***Skipped") || status.contains("(Disabled)") => {
            TestState::Skipped
        }
        _ => TestState::Failed,
    };
    Some((name, state))
}
