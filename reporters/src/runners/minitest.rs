//! minitest and test-unit, through `rake test`, `rails test` or `ruby` on a test file.

use greenlatch_model::config::Suite;
use greenlatch_model::report::{Report, TestState};

use super::calls::Call;
use super::flags::{Effect, Flag, Flags};
use super::picking::Picking;
use super::reading::{Reading, before, out_of};
use super::selection::{Operands, Selection};
use super::{Boundary, Clues, Output, Runner, owned, program_name};

pub static RUNNER: Runner = Runner {
    name: "minitest",
    commands: &["minitest", "rake test", "rails test", "rails t"],
    recognise: Some(recognise),
    discover,
    flags: FLAGS,
    operands: Operands::Paths(|_| owned(&["test"])),
    flag_variables: &["TESTOPTS"],
    filter_variables: &["TEST", "N", "X", "DEFAULT_TEST", "DEFAULT_TEST_EXCLUDE"],
    refine,
    honours_focus: true,
    output: Output {
        console: &["minitest"],
        read: Some(read_test_unit),
        boundary: Boundary::Opens(|line| line.starts_with("Run options: ")),
        doubt: |excerpt| excerpt.needs(&[" assertions, "]),
        ..Output::PLAIN
    },
    picking: Picking::whole(&["rb"]),
    finds: super::test_files::minitest,
    ..Runner::PLAIN
};

#[rustfmt::skip]
const FLAGS: Flags = Flags {
    harmless: &[
        "-v", "--verbose", "-s=", "--seed=", "-p", "--pride", "-b", "--backtrace", "-d",
        "--defer-output", "-c", "--color", "-w", "--warnings", "-I=", "--trace", "--profile=#",
    ],
    filters: &["-n=", "--name=", "-i=", "--include=", "-e=", "--exclude="],
    fail_fast: &["-f", "--fail-fast"],
    idle: &["-h", "--dry-run"],
    ..Flags::NONE
};

/// Stands for the task `test`, which is also the name of its folder.
const DEFAULT_TASK: &str = "test:";

fn recognise(program: &str, words: &[String]) -> Option<Vec<String>> {
    match program {
        "rake" | "rails" => {
            let at = words.iter().position(|it| !it.starts_with('-') && !is_preparation(it))?;
            let mut words = words.to_vec();
            match words[at].as_str() {
                "test" | "t" => words[at] = DEFAULT_TASK.to_owned(),
                task => (program == "rails" && task.starts_with("test:")).then_some(())?,
            }
            Some(words)
        }
        "minitest" => Some(words.to_vec()),
        "ruby"
            if FLAGS
                .read(words)
                .operands
                .first()
                .is_some_and(|it| is_test_file(program_name(it))) =>
        {
            Some(words.to_vec())
        }
        _ => None,
    }
}

/// The task that runs the tests, if the call is a bare `rake` whose Rakefile makes it the default.
pub fn default_task(call: &Call) -> Option<&'static str> {
    (call.program() == "rake" && call.words.len() == 1).then_some(())?;
    let rakefile = crate::folder::read(&call.dir.join("Rakefile"))?;
    let is_default = |line: &&str| line.starts_with("task") && line.contains("default");
    let defaults: Vec<_> = rakefile.lines().map(str::trim).filter(is_default).collect();
    let has = |task: &str| {
        let mut words = defaults.iter().flat_map(|line| line.split([' ', ',', '[', ']', '(', ')']));
        words.any(|word| word.trim_matches([':', '"', '\'']) == task)
    };
    match (has("test"), has("spec")) {
        _ if rakefile.contains("Cucumber") => None,
        (true, false) => Some("test"),
        (false, true) if rakefile.contains("RSpec") => Some("spec"),
        _ => None,
    }
}

fn is_preparation(task: &str) -> bool {
    matches!(task, "db:test:prepare" | "test:prepare" | "db:prepare" | "compile")
}

/// Rake takes variables among its tasks, and Rails has a task for each folder of tests.
fn refine(selection: &mut Selection) {
    let words = std::mem::take(&mut selection.operands);
    let runs_all = |task: &str| matches!(task, DEFAULT_TASK | "test:db" | "test:all");
    let is_whole = words.iter().any(|word| runs_all(word));
    let is_further =
        |task: &str| task.starts_with("test:") && !runs_all(task) && !is_preparation(task);
    if is_whole && words.iter().any(|word| is_further(word)) {
        selection.flags.push(Flag::implied("test", Effect::Stricter));
    }
    for word in words {
        let effect = match word.split_once('=') {
            Some(("TESTOPTS" | "A", options)) => {
                let held = FLAGS.read(&shlex::split(options).unwrap_or_else(|| owned(&[options])));
                selection.flags.extend(held.flags);
                selection.operands.extend(held.operands);
                continue;
            }
            Some(("SEED", _) | ("RAILS_ENV", "test")) => Effect::Harmless,
            _ if matches!(word.as_str(), "test:all" | "compile") => Effect::Stricter,
            _ if runs_all(&word) || is_preparation(&word) => Effect::Harmless,
            // `test:system` runs tests that `test` leaves out.
            _ if is_further(&word) && is_whole => Effect::Stricter,
            _ if is_further(&word) => Effect::Setting,
            _ => {
                selection.operands.push(word);
                continue;
            }
        };
        selection.flags.push(Flag::implied(&word, effect));
    }
}

fn read_test_unit(text: &str) -> Option<Report> {
    // minitest's own reader has the run, if there is one.
    (!text.contains("Run options: ")).then_some(())?;
    let mut reading = Reading::default();
    for line in text.lines().map(str::trim_end) {
        let failure = line.strip_prefix("Failure: ").or_else(|| line.strip_prefix("Error: "));
        let failure = failure
            .and_then(|it| it.split_once("): ").map_or(it.strip_suffix(')'), |it| Some(it.0)));
        if line.starts_with("Loaded suite ") {
            reading.begin();
        } else if let Some((name, class)) = failure.and_then(|it| it.rsplit_once('(')) {
            reading.test([class, name, &format!("{class}#{name}")], TestState::Failed);
            reading.explain(line);
        } else if line.contains(" assertions, ") && line.ends_with(" notifications") {
            let [failed, skipped] =
                [["failures", "errors"], ["pendings", "omissions"]].map(|it| before(line, &it));
            reading.close(out_of(before(line, &["tests"]), failed, skipped));
        } else if line.starts_with("=====") {
            reading.end_message();
        } else {
            reading.explain(line);
        }
    }
    reading.finish("test-unit")
}

fn is_test_file(name: &str) -> bool {
    name.ends_with("_test.rb")
        || (name.starts_with("test_") && name.ends_with(".rb") && name != "test_helper.rb")
}

fn discover(clues @ Clues { folder, .. }: &Clues) -> Option<Suite> {
    const EVERY_TEST: &str = r#"ruby -Ilib -Itest -e 'Dir["./test/**/{test_*,*_test}.rb"].each { |file| require file }'"#;
    let rakefile = folder.read("Rakefile");
    let has_task =
        ["Test", "task :test", "task test:", "Hoe."].iter().any(|it| rakefile.contains(it));
    folder.holds("test", is_test_file).then(|| match has_task {
        _ if folder.path("bin/rails").exists() => Suite::new("minitest", "bin/rails test"),
        true => clues.launched("minitest", "rake test"),
        false => clues.launched("minitest", EVERY_TEST),
    })
}
