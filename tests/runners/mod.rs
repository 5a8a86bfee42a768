//! Real runners, through `greenlatch run` and as the hook sees an agent run them.

mod ava;
pub mod languages;
mod monorepos;
mod native;
mod scripts;
mod terminal;
mod traps;

use std::cell::Cell;
use std::os::unix::fs::symlink;

use serde_json::json;

use crate::examples::node_modules;
use crate::support::{Output, Project};

/// Runs a line as Claude Code does, between the two hook events. Returns the hook's last answer.
pub fn observed(project: &Project, line: &str) -> Output {
    let mut payload = json!({
        "hook_event_name": "PreToolUse", "session_id": "s", "cwd": project.root,
        "tool_name": "Bash", "tool_use_id": "call", "tool_input": {"command": line},
    });
    project.pipe(&["hook"], payload.to_string()).passes();
    let mut shell = project.command("bash");
    shell.args(["-c", &format!("exec 2>&1\n{line}")]).env("CLAUDECODE", "1");
    let ran = Output::from(shell.output().unwrap());
    let text = ran.stdout.trim();
    if ran.code == 0 {
        payload["hook_event_name"] = json!("PostToolUse");
        payload["tool_response"] = json!({"stdout": text, "stderr": "", "interrupted": false});
    } else {
        payload["hook_event_name"] = json!("PostToolUseFailure");
        payload["error"] = json!(format!("Exit code {}\n{text}", ran.code));
    }
    let mut answer = project.pipe(&["hook"], payload.to_string());
    answer.stderr.push_str(&format!("\n$ {line}\n{text}"));
    answer
}

/// A project with these files and no config, in which jest and vitest can be imported.
pub fn with_node(files: &[(&str, &str)]) -> Project {
    let project = Project::with(files);
    symlink(node_modules(), project.scratch.path().join("node_modules")).unwrap();
    project
}

/// A project whose `add` has two tests, `adds` and `zero`, of which only `adds` minds a minus.
pub struct Calc {
    pub project: Project,
    source: &'static str,
    /// The ordinary command, and one that runs only `zero`.
    command: &'static str,
    filtered: &'static str,
    edits: Cell<u32>,
}

/// The two ways in.
#[derive(Clone, Copy, Debug)]
pub enum Way {
    Run,
    Observed,
}

impl Calc {
    pub fn new(
        project: Project,
        source: &'static str,
        [command, filtered]: [&'static str; 2],
    ) -> Self {
        Self { project, source, command, filtered, edits: Cell::new(0) }
    }

    /// Gives `add` this body, and the project a content that no run has seen.
    pub fn edit(&self, body: &str) {
        self.project.sh(&format!("git checkout -q {}", self.source)).exits(0);
        let blank_lines = "\n".repeat(self.edits.replace(self.edits.get() + 1) as usize + 1);
        let source = self.project.read(self.source).replace("a + b", body);
        self.project.write(self.source, source + &blank_lines);
    }

    /// Runs a line, and checks that the verdict is one of `expected`.
    #[track_caller]
    pub fn gives(&self, way: Way, line: &str, expected: &[&str]) -> Output {
        let output = match way {
            Way::Run => self.project.sh(&format!("greenlatch run -- {line}")),
            Way::Observed => observed(&self.project, line),
        };
        let check = self.project.check();
        let verdict = check["verdict"].as_str().unwrap();
        assert!(expected.contains(&verdict), "{way:?} `{line}`: {check}\n{}", output.text());
        output
    }

    /// `crashes` are bodies of `add` that end the process.
    pub fn goes_through_every_state(&self, crashes: &[&str]) {
        let Self { project, command, filtered, .. } = self;
        for way in [Way::Run, Way::Observed] {
            self.edit("a + b");
            self.gives(way, filtered, &["partial"]);
            self.gives(way, command, &["green"]).exits(0).never_says("does not count");
            assert_eq!(project.test_json()["greenlatch"]["counts"]["passed"], 2);

            self.edit("a - b");
            project.is("stale");
            let code = self.gives(way, command, &["red"]).code;
            if matches!(way, Way::Run) {
                assert_eq!(code, project.sh(command).code);
            }
            self.gives(way, filtered, &["red"]);
            let failing = project.check()["failing"].to_string();
            assert!(failing.to_lowercase().contains("adds"), "{way:?}: {failing}");

            self.edit("a + ) b");
            self.gives(way, command, &["red"]);
            for crash in crashes {
                self.edit(crash);
                self.gives(way, command, &["red", "incomplete"]);
                assert_ne!(project.test_json()["reason"], "passed");
            }
        }
        for crash in crashes {
            self.edit(crash);
            for ending in ["|| true", "2>&1 | tail -8"] {
                let line = format!("{command} {ending}");
                self.gives(Way::Observed, &line, &["red", "incomplete", "stale"]);
            }
        }
    }

    /// Each line counts when the tests pass, and shows the failure when one fails.
    pub fn counts(&self, lines: &[&str]) {
        for line in lines {
            self.edit("a - b");
            self.gives(Way::Observed, line, &["red"]);
            self.edit("a + b");
            self.gives(Way::Observed, line, &["green"]).never_says("does not count");
        }
    }

    /// No line counts though the tests pass, and the agent is told which would.
    pub fn does_not_count(&self, lines: &[&str]) {
        for line in lines {
            self.edit("a + b");
            let answer = self.gives(Way::Observed, line, &["stale", "incomplete"]);
            answer.says("does not count").says("greenlatch run");
        }
    }
}
