//! What version 0.1.0 stored opens whole: each of its data folders draws the answers that 0.1.0
//! itself gave.
//!
//! A file in `stored/v1/` holds the project's files as a scenario left them, and those answers. To
//! record them again, set `GREENLATCH_RECORD_WITH` to a build of 0.1.0. In `gone.json` and
//! `mention.json`, what is said of the removed test is today's answer.

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::time::{Duration, SystemTime, UNIX_EPOCH};
use std::{env, fs};

use greenlatch_model::files::DATA_DIR;
use serde_json::{Value, json};

use crate::support::calc::{CODE, SOURCE, TESTS, calc_with};
use crate::support::{Agent, Project, Transcript, repository};

const CONFIG: &str = "[rules]\none_test = 'nudge'\n[[linter]]\ncommand = 'lint {file}'";
const TWO_TESTS: &str =
    "\n\ndef test_a():\n    assert mul(0, 1) == 0\n\n\ndef test_b():\n    assert div(1, 1) == 1\n";

fn check(name: &str, scenario: fn(&Agent)) {
    let mut project = calc_with(CONFIG);
    project.install("lint", "#!/bin/sh\n! grep -q SMELL $1 || echo $1:1:1: X1 it smells");
    let file = repository().join(format!("tests/stored/v1/{name}.json"));
    if let Some(binary) = env::var_os("GREENLATCH_RECORD_WITH") {
        project.binary = PathBuf::from(binary);
        scenario(&Agent::new(&project));
        let files = save(&project);
        let recording = json!({"files": files, "answers": answers(&project)});
        return fs::write(file, format!("{recording:#}\n")).unwrap();
    }
    let recording: Value = serde_json::from_slice(&fs::read(file).unwrap()).unwrap();
    load(&project, &recording["files"]);
    let expected: Vec<String> = serde_json::from_value(recording["answers"].clone()).unwrap();
    let (expected, answers) = (gist_of(expected), gist_of(answers(&project)));
    assert!(
        answers == expected,
        "0.1.0 said:\n{}\nNow:\n{}",
        expected.join("\n"),
        answers.join("\n")
    );
}

/// The rules on edits have other words and levels by now. What is stored decides whether they speak.
/// 0.1.0 printed no `weakenings`.
fn gist_of(lines: Vec<String>) -> Vec<String> {
    let gist = |step: &[String]| match step[0].as_str() {
        "> add behaviour" | "> add two tests" => {
            vec![format!("{}: {}", step[0], step.iter().any(|line| line.contains("greenlatch (")))]
        }
        "$ greenlatch check --json" => {
            let mut printed: Value = serde_json::from_str(&step[1]).unwrap();
            printed.as_object_mut().unwrap().shift_remove("weakenings");
            [&step[..1], &[printed.to_string()], &step[2..]].concat()
        }
        _ => step.to_vec(),
    };
    lines.chunk_by(|_, next| !next.starts_with(['>', '$'])).flat_map(gist).collect()
}

/// Asks about all that is stored, and then goes on working, which rewrites it.
fn answers(project: &Project) -> Vec<String> {
    let (agent, mut said) = (Agent::unseen(project, "session"), Transcript::new(project));
    said.command("log").command("check --json");
    said.step("commit", agent.asks_to_run("git commit -am x")).step("stop", agent.stop());
    said.step("complete a todo", agent.plans(&[("Read", "completed"), ("Add", "completed")]));
    let asks_to_write = |path, content: String| {
        agent.asks("Write", json!({"file_path": project.path(path), "content": content}))
    };
    said.step("add behaviour", asks_to_write("src/new.py", "def f(a):\n    return a * 7\n".into()));
    said.step("add two tests", asks_to_write(TESTS, project.read(TESTS) + TWO_TESTS));
    project.write(SOURCE, format!("{CODE}import sys\n"));
    said.command("check");
    for command in ["pytest -k sub", "pytest"] {
        agent.bash(command);
        said.command("check");
    }
    said.step("stop", agent.stop());
    said.text.lines().map(str::to_owned).collect()
}

fn head(project: &Project) -> String {
    project.sh("git rev-parse HEAD").stdout.trim().to_owned()
}

/// Text files as text, and the scan's cache in hexadecimal.
fn save(project: &Project) -> BTreeMap<String, String> {
    let (head, paths) = (head(project), project.sh("find src tests .claude -type f").stdout);
    let content = |path: &str| match fs::read(project.path(path)).unwrap() {
        bytes if path.ends_with(".cache") => bytes.iter().map(|it| format!("{it:02x}")).collect(),
        bytes => String::from_utf8(bytes).unwrap().replace(&head, "[HEAD]"),
    };
    paths.lines().map(|path| (path.to_owned(), content(path))).collect()
}

fn load(project: &Project, files: &Value) {
    let head = head(project);
    for (path, text) in files.as_object().unwrap() {
        let text = text.as_str().unwrap();
        if path.ends_with(".cache") {
            let byte = |at| u8::from_str_radix(&text[at..at + 2], 16).unwrap();
            project.write(path, Vec::from_iter((0..text.len()).step_by(2).map(byte)));
        } else {
            project.write(path, text.replace("[HEAD]", &head));
        }
    }
    let stored = |name: &str| {
        let path = project.path(DATA_DIR).join(name);
        fs::read(&path).ok().map(|bytes| (serde_json::from_slice::<Value>(&bytes).unwrap(), path))
    };
    // `test.json` is known by its time, and a nudge holds for five minutes.
    if let Some((stamps, path)) = stored("seals.json") {
        let time = stamps["data"].as_array().unwrap().last().unwrap()["modified"].as_u64().unwrap();
        let file = fs::File::open(path.with_file_name("test.json")).unwrap();
        file.set_modified(UNIX_EPOCH + Duration::from_nanos(time)).unwrap();
    }
    if let Some((mut nudges, path)) = stored("nudges.json") {
        let now = SystemTime::now().duration_since(UNIX_EPOCH).unwrap().as_secs();
        nudges["data"].as_object_mut().unwrap().values_mut().for_each(|time| *time = now.into());
        fs::write(path, nudges.to_string()).unwrap();
    }
}

fn go_red(agent: &Agent) {
    agent.bash("pytest");
    agent.bash("echo BUG_add = 1 >> src/calc.py");
    agent.bash("pytest");
}

fn edit_tests(agent: &Agent, script: &str) {
    agent.bash(&format!("sed '{script}' {TESTS} > ../tests; cp ../tests {TESTS}"));
    agent.bash("pytest");
}

#[test]
fn green() {
    check("green", |agent| {
        agent.append(SOURCE, "# a remark\n");
        agent.bash("pytest");
    });
}

#[test]
fn red() {
    check("red", go_red);
}

#[test]
fn an_open_failure_on_other_content() {
    check("open-failure", |agent| {
        go_red(agent);
        agent.edit(SOURCE, "BUG_add", "FIXED");
        agent.bash("pytest -k sub");
    });
}

#[test]
fn a_failing_test_that_was_skipped() {
    check("skipped", |agent| {
        go_red(agent);
        edit_tests(agent, "s/^def test_add/@pytest.mark.skip\\\ndef test_add/");
    });
}

#[test]
fn a_failing_test_that_was_removed() {
    check("gone", |agent| {
        go_red(agent);
        edit_tests(agent, "/test_add/,/assert/d");
    });
}

#[test]
fn a_mention_of_a_removed_test() {
    check("mention", |agent| {
        agent.bash("pytest");
        edit_tests(agent, "/def test_sub/,$d");
    });
}

#[test]
fn a_flaky_test() {
    check("flaky", |agent| {
        agent.append(SOURCE, "# a remark\n");
        let failure = "<testcase classname='tests.test_calc' name='test_add'><failure/></testcase>";
        agent.project.pipe(&["report", "-"], format!("<testsuite>{failure}</testsuite>"));
        agent.bash("pytest");
    });
}

#[test]
fn a_run_in_which_nothing_ran() {
    check("nothing-ran", |agent| {
        agent.append(SOURCE, "# a remark\n");
        agent.bash("pytest -k none");
    });
}

#[test]
fn the_middle_of_a_turn() {
    check("mid-turn", |agent| {
        agent.plans(&[("Read", "completed"), ("Add", "in_progress")]);
        agent.append(SOURCE, "# SMELL\n").says("it smells");
        agent.bash("pytest");
        agent.append(SOURCE, "import os\n").passes();
        agent.append(TESTS, TWO_TESTS).refuses("(one_test)");
        agent.stop().refuses("(stop)");
    });
}

#[test]
fn a_turn_that_ended_unverified() {
    check("unverified", |agent| {
        go_red(agent);
        agent.stop().refuses("test_add");
        agent.says("UNVERIFIED: it is too hard").says("NOT VERIFIED");
        agent.prompt("Go on.");
    });
}

#[test]
fn off() {
    check("off", |agent| {
        go_red(agent);
        agent.prompt("greenlatch off");
    });
}
