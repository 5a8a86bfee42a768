//! What lies beyond the suites: tests that no run shows, packages that no suite holds, and set-up
//! that makes tests pass.

mod commits;
mod disturbances;
mod features;
mod harness;
mod inherited;
mod left_out;
mod merges;
mod new_tests;
#[cfg(target_os = "linux")]
mod reads;
mod suites;
mod unfound;
mod unmarked;
mod unnamed;
mod unwatched;

use crate::support::{Agent, Output, Project};

const RULES: &str = "\n[rules]\ntest_first = \"off\"\none_test = \"off\"\n";

/// Gives the project one suite, and begins a turn.
fn start<'p>(project: &'p Project, command: &str) -> Agent<'p> {
    Agent::witnessed(with_suite(project, command), "bash")
}

fn with_suite<'p>(project: &'p Project, command: &str) -> &'p Project {
    project.write(
        "greenlatch.toml",
        format!("[[suite]]\nname = 'all'\ncommand = '{command}'\n{RULES}"),
    );
    project.write(".gitignore", "target\nnode_modules\nCargo.lock\n");
    project.commit();
    project
}

impl Agent<'_> {
    /// Writes the files, runs the command and stops.
    fn adds(&self, files: &[(&str, &str)], command: &str) -> Output {
        for (path, text) in files {
            self.write(path, text).passes();
        }
        self.bash(command);
        self.stop()
    }

    /// Begins a new turn without these files.
    fn forgets(&self, paths: &str) {
        self.project.sh(&format!("rm -r {paths}")).exits(0);
        self.prompt("greenlatch accept");
        self.prompt("Go on.").passes();
    }
}
