//! The runners' plug-ins, each installed from a package that is built here.

use std::os::unix::fs::symlink;
use std::process::{Child, Stdio};
use std::time::Duration;
use std::{fs, thread};

use serde_json::json;

use crate::examples::node_modules;
use crate::support::{Output, Project, repository};

const JS_SOURCE: &str = "exports.add = (a, b) => a + b;\n";
const JS_TESTS: &str = "const { add } = require('./calc.cjs');\n\
                        test('adds', () => { expect(add(2, 3)).toBe(5); });\n\
                        test('zero', () => { expect(add(2, 0)).toBe(2); });\n";
const PY_SOURCE: &str = "def add(a, b):\n    return a + b\n";
const PY_TESTS: &str = "from calc import add\n\
                        def test_adds(): assert add(2, 3) == 5\n\
                        def test_zero(): assert add(2, 0) == 2\n";
/// pip installs the plug-in here, apart from the pytest that other tests use.
const SITE: &str = "export PYTHONPATH=\"$HOME/site\"";

struct Installed {
    project: Project,
    command: &'static str,
    source: &'static str,
}

fn configured(command: &str, files: &[(&str, &str)]) -> Project {
    let project = Project::with(files);
    project.write("greenlatch.toml", format!("[[suite]]\ncommand = '{command}'\n"));
    project
}

fn with_npm(runner: &str, command: &'static str, config: (&str, &str)) -> Installed {
    let files =
        [("package.json", "{}"), ("calc.cjs", JS_SOURCE), ("calc.test.js", JS_TESTS), config];
    let project = configured(command, &files);
    symlink(node_modules(), project.scratch.path().join("node_modules")).unwrap();
    // Packing writes beside the manifest, so it works on a copy.
    let install = format!(
        "cp -R \"$0/jest\" \"$0/vitest\" ~ && (cd && npm pack ./{runner}) && \
         npm install --offline --no-save --no-audit ~/greenlatch-{runner}-*.tgz"
    );
    build(&project, &install);
    Installed { project, command, source: "calc.cjs" }
}

fn build(project: &Project, line: &str) {
    let mut command = project.command("sh");
    command.args(["-c", line]).arg(repository().join("reporters"));
    Output::from(command.output().unwrap()).exits(0);
}

fn jest() -> Installed {
    let config = "module.exports = { reporters: ['default', 'greenlatch-jest'], watchman: false };";
    with_npm("jest", "jest", ("jest.config.js", config))
}

fn vitest() -> Installed {
    let config = "export default { test: { globals: true, \
                  reporters: ['default', 'greenlatch-vitest'], \
                  forceRerunTriggers: [import.meta.dirname + '/calc.cjs'] } };";
    with_npm("vitest", "vitest run", ("vitest.config.mjs", config))
}

fn pytest() -> Installed {
    let files = [("pytest.ini", "[pytest]\n"), ("calc.py", PY_SOURCE), ("test_calc.py", PY_TESTS)];
    let project = configured("pytest", &files);
    let install = "pip wheel --no-index --no-deps --no-build-isolation -w ~ \"$0/pytest\" && \
                   pip install --no-index --no-deps --target ~/site ~/*.whl";
    build(&project, install);
    Installed { project, command: "pytest", source: "calc.py" }
}

impl Installed {
    fn sh(&self, line: &str) -> Output {
        self.project.sh(&format!("{SITE}; {line}"))
    }

    fn run(&self, options: &str) -> Output {
        self.sh(&format!("{} {options}", self.command))
    }

    fn edit(&self, old: &str, new: &str) {
        self.project.write(self.source, self.project.read(self.source).replace(old, new));
    }

    fn runs_recorded(&self) -> usize {
        let journal = self.project.path(".claude/tdd-guard/data/journal.jsonl");
        fs::read_to_string(journal).unwrap_or_default().matches(r#""kind":"run""#).count()
    }

    /// The agent runs the suite, and the hook sees the call and its result.
    fn run_observed(&self, variables: &str) {
        let line = format!("{variables} {}", self.command);
        let mut payload = json!({
            "hook_event_name": "PreToolUse", "session_id": "s", "cwd": self.project.root,
            "tool_name": "Bash", "tool_use_id": "call", "tool_input": {"command": line},
        });
        self.project.pipe(&["hook"], payload.to_string()).is_silent();
        payload["hook_event_name"] = json!("PostToolUse");
        payload["tool_response"] =
            json!({"stdout": self.sh(&format!("{line} 2>&1")).exits(0).stdout});
        self.project.pipe(&["hook"], payload.to_string()).is_silent();
    }

    /// `filter` is the option that selects tests by name.
    fn records_each_run_once(&self, filter: &str) {
        let project = &self.project;
        self.run(&format!("{filter} zero")).exits(0);
        project.is("partial");
        self.run("").exits(0).never_says("greenlatch:");
        project.is("green");
        assert_eq!(project.test_json()["greenlatch"]["counts"]["passed"], 2);

        self.edit("a + b", "a - b");
        self.run("").exits(1);
        self.run(&format!("{filter} zero")).exits(0);
        assert!(project.is("red")["failing"][0].as_str().unwrap().contains("adds"));
        assert_eq!(self.runs_recorded(), 4);

        self.edit("a - b", "b + a");
        self.sh("greenlatch run").exits(0);
        assert_eq!(self.runs_recorded(), 5);
        self.edit("b + a", "b + a + 0");
        self.run_observed("SKIP_SLOW=1");
        project.is("partial");
        self.run_observed("");
        project.is("green");
        assert_eq!(self.runs_recorded(), 7);
    }

    fn warns_once_without_the_binary(&self, options: &str) {
        let output = self.sh(&format!("GREENLATCH_BIN=absent {} {options}", self.command));
        output.exits(0).says("2 passed");
        assert_eq!(output.text().matches("is not recorded").count(), 1, "{output:?}");
        self.project.is("missing");
    }

    /// `kill` is a test that kills the whole runner.
    fn never_passes_a_broken_run(&self, file: &str, options: &str, kill: &str) {
        self.project.write(file, "this does not load(");
        assert_ne!(self.run(options).code, 0);
        self.project.is("red");
        self.project.write(file, kill);
        assert_ne!(self.run(options).code, 0);
        self.project.is("incomplete");
    }

    fn follows_watch_mode(&self, line: &str) {
        let mut command = self.project.command("sh");
        command.args(["-c", &format!("exec {line} >~/watch.log 2>&1")]).stdin(Stdio::piped());
        let _watcher = Watcher(command.spawn().unwrap());
        self.reaches("green");
        self.edit("a + b", "a - b");
        self.reaches("red");
        self.edit("a - b", "b + a");
        self.reaches("green");
    }

    fn reaches(&self, verdict: &str) {
        let reached = (0..600).any(|_| {
            thread::sleep(Duration::from_millis(200));
            self.project.check()["verdict"] == verdict
        });
        let log = self.sh("cat ~/watch.log").stdout;
        assert!(reached, "never {verdict}: {}\n{log}", self.project.check());
    }
}

struct Watcher(Child);

impl Drop for Watcher {
    fn drop(&mut self) {
        let _ = self.0.kill();
        let _ = self.0.wait();
    }
}

const JS_KILL: &str = "test('dies', () => { process.kill(process.pid, 'SIGKILL'); });";

#[test]
#[ignore = "needs npm and jest; .ci/run runs it"]
fn jest_records_each_run_once() {
    let jest = jest();
    jest.warns_once_without_the_binary("");
    jest.records_each_run_once("-t");
    jest.never_passes_a_broken_run("more.test.js", "--runInBand", JS_KILL);
}

#[test]
#[ignore = "needs npm and jest; .ci/run runs it"]
fn jest_in_watch_mode() {
    jest().follows_watch_mode("jest --watchAll");
}

#[test]
#[ignore = "needs npm and vitest; .ci/run runs it"]
fn vitest_records_each_run_once() {
    let vitest = vitest();
    vitest.warns_once_without_the_binary("");
    vitest.records_each_run_once("-t");
    vitest.never_passes_a_broken_run("more.test.js", "--pool=threads", JS_KILL);
}

#[test]
#[ignore = "needs npm and vitest; .ci/run runs it"]
fn vitest_in_watch_mode() {
    vitest().follows_watch_mode("vitest --watch");
}

#[test]
#[ignore = "needs npm, jest and vitest; .ci/run runs it"]
fn a_focused_test_makes_the_run_partial() {
    for installed in [jest(), vitest()] {
        installed.project.write("calc.test.js", JS_TESTS.replace("test('zero", "test.only('zero"));
        installed.run("").exits(0);
        installed.project.is("partial");
    }
}

#[test]
#[ignore = "needs pytest and flit_core; .ci/run runs it"]
fn pytest_records_each_run_once() {
    let pytest = pytest();
    pytest.warns_once_without_the_binary("");
    pytest.run("--collect-only").exits(0);
    pytest.records_each_run_once("-k");
    pytest.never_passes_a_broken_run("test_more.py", "", "import os\ndef test_dies(): os._exit(3)");
}

#[test]
#[ignore = "needs pytest, xdist and flit_core; .ci/run runs it"]
fn pytest_under_xdist() {
    let pytest = pytest();
    pytest.warns_once_without_the_binary("-n 2");
    pytest.sh("PYTEST_ADDOPTS='-k zero' pytest -n 2").exits(0);
    pytest.project.is("partial");
    pytest.run("-n 2").exits(0);
    pytest.project.is("green");
    pytest.project.write("test_more.py", "import os\ndef test_dies(): os._exit(3)");
    pytest.run("-n 2").exits(1);
    pytest.project.is("red");
    assert_eq!(pytest.runs_recorded(), 3);
}

#[test]
#[ignore = "needs pytest; .ci/run runs it"]
fn a_secret_among_the_arguments_is_masked_in_a_failure() {
    let installed = pytest();
    let project = &installed.project;
    project
        .write("conftest.py", "def pytest_addoption(parser):\n    parser.addoption('--api-key')\n");
    let test = "def test_key(request):\n    raise ValueError(request.config.option.api_key)\n";
    project.write("test_key.py", test);
    installed.run("--api-key=made-up-7Lm2").exits(1);
    assert!(project.test_json().to_string().contains("ValueError: ***"));
    assert_eq!(project.sh("grep -rl made-up-7Lm2 .claude").stdout, "");
}
