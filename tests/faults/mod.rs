//! Whatever goes wrong around the state: never green by mistake, never a hang, never a blocked
//! edit, and the next run heals.
#![cfg(target_os = "linux")]

mod concurrency;
mod damage;
mod limits;
mod system;

use std::io::{Seek, Write};
use std::ops::Deref;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::sync::LazyLock;

use greenlatch_model::files::DATA_DIR;
use serde_json::{Value, json};

use crate::support::{BINARY, Output, Project, repository};

const CONFIG: &str = "[[suite]]\nname = 'unit'\ncommand = 'sh suite.sh'\n";

/// One test, which fails on a bug in the code or on `$BREAK`, as a flaky one would.
const SUITE: &str = r#"
if grep -q bug src/calc.py || [ -n "$BREAK" ]; then set -- FAILED 0 1; else set -- ok 1 0; fi
eval "$MEANWHILE"
printf 'running 1 test\ntest %s ... %s\n\n' "${NAME:-adds}" "$1"
echo "test result: $1. $2 passed; $3 failed; 0 ignored; 0 measured; 0 filtered out"
exit "$3"
"#;

const RUN: &[&str] = &["run", "--", "sh", "suite.sh"];
const BREAK: (&str, &str) = ("BREAK", "1");
const CODE: &str = "def add(a, b):\n    return a + b\n";
const BROKEN_CODE: &str = "def add(a, b):\n    return a - b  # bug\n";

/// Only a hang takes this long.
const DEADLINE_SECONDS: &str = "120";

static SHIM: LazyLock<PathBuf> = LazyLock::new(|| {
    let folder = Path::new(env!("CARGO_TARGET_TMPDIR"));
    let draft = tempfile::NamedTempFile::new_in(folder).unwrap().into_temp_path();
    let mut compile = Command::new("cc");
    compile.args(["-shared", "-fPIC", "-o"]).arg(&draft);
    assert!(compile.arg(repository().join("tests/faults/shim.c")).status().unwrap().success());
    draft.persist(folder.join("shim.so")).unwrap();
    folder.join("shim.so")
});

/// A project with a session under way.
struct Subject(Project);

impl Deref for Subject {
    type Target = Project;

    fn deref(&self) -> &Project {
        &self.0
    }
}

impl Subject {
    fn new() -> Self {
        Self::with_config(CONFIG)
    }

    fn with_config(config: &str) -> Self {
        let files = [("greenlatch.toml", config), ("suite.sh", SUITE), ("src/calc.py", CODE)];
        let subject = Self(Project::with(&files));
        subject.hook(&[], json!({"hook_event_name": "SessionStart", "source": "startup"})).passes();
        subject
    }

    fn green() -> Self {
        let subject = Self::new();
        subject.heals();
        subject
    }

    fn data(&self, name: &str) -> PathBuf {
        self.path(DATA_DIR).join(name)
    }

    /// Our binary under a deadline, with the shim and `variables`.
    fn faulty(&self, variables: &[(&str, &str)], arguments: &[&str]) -> Command {
        let mut command = self.command("timeout");
        command.args([DEADLINE_SECONDS, "env", &format!("LD_PRELOAD={}", SHIM.display()), BINARY]);
        command.args(arguments).envs(variables.iter().copied());
        command.stdout(Stdio::piped()).stderr(Stdio::piped());
        command
    }

    #[track_caller]
    fn under(&self, variables: &[(&str, &str)], arguments: &[&str]) -> Output {
        finished(self.faulty(variables, arguments).output().unwrap())
    }

    #[track_caller]
    fn hook(&self, variables: &[(&str, &str)], mut payload: Value) -> Output {
        (payload["session_id"], payload["cwd"]) = ("one".into(), json!(self.root));
        let mut stdin = tempfile::tempfile().unwrap();
        write!(stdin, "{payload}").and_then(|()| stdin.rewind()).unwrap();
        finished(self.faulty(variables, &["hook"]).stdin(stdin).output().unwrap())
    }

    /// The agent announces a harmless edit, which must go through.
    #[track_caller]
    fn may_edit(&self, variables: &[(&str, &str)]) {
        let content = self.read("src/calc.py") + "# a remark\n";
        let input = json!({"file_path": self.path("src/calc.py"), "content": content});
        let call =
            json!({"hook_event_name": "PreToolUse", "tool_name": "Write", "tool_input": input});
        self.hook(variables, call).passes();
    }

    fn break_code(&self) {
        self.may_edit(&[]);
        self.write("src/calc.py", BROKEN_CODE);
    }

    #[track_caller]
    fn is_not_green(&self, variables: &[(&str, &str)]) -> Output {
        let check = self.under(variables, &["check"]);
        assert!(matches!(check.code, 1 | 2), "{check:?}");
        check
    }

    /// A stop on unverified code is refused, or at least the user is told.
    #[track_caller]
    fn stop_is_not_silent(&self, variables: &[(&str, &str)]) {
        let stop = json!({"hook_event_name": "Stop", "last_assistant_message": "Done."});
        let reply = self.hook(variables, stop);
        assert!(!reply.text().is_empty(), "the stop passed in silence");
    }

    #[track_caller]
    fn heals(&self) {
        self.write("src/calc.py", CODE);
        self.under(&[], RUN).exits(0);
        self.is("green");
        assert_eq!(self.test_json()["reason"], "passed");
    }

    /// Every file in the data folder, by its name there.
    fn state_files(&self) -> Vec<String> {
        let listed = self.sh(&format!("cd {DATA_DIR} && find . -type f | sort")).stdout;
        listed.lines().map(|line| line[2..].to_owned()).collect()
    }

    /// Saves the data folder, and returns what puts it back.
    fn save_state(&self) -> impl Fn() {
        self.sh(&format!("rm -rf ../saved && cp -a {DATA_DIR} ../saved")).exits(0);
        || _ = self.sh(&format!("rm -rf {DATA_DIR} && cp -a ../saved {DATA_DIR}")).exits(0)
    }
}

#[track_caller]
fn finished(output: std::process::Output) -> Output {
    let output = Output::from(output);
    assert_ne!(output.code, 124, "it hung: {output:?}");
    output.never_says("panicked");
    output
}
