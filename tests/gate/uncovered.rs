//! Added lines that no test executed.

use crate::support::calc::{CODE, SOURCE, calc};
use crate::support::{Agent, Project};

/// Its runner reports the first two lines of `path` as not executed, in the file after `--cov=`.
fn measuring(path: &str) -> Project {
    let project = calc();
    let report = format!(
        "for word; do case $word in --cov=*) printf 'SF:{path}\\nDA:1,0\\nDA:2,0\\nend_of_record\\n' > ${{word#*=}} ;; esac; done\nfilter="
    );
    let runner = include_str!("../support/scripted_pytest.sh");
    project.install("pytest", &runner.replacen("filter=", &report, 1));
    project
}

const UNUSED: &str = "def unused():\n    return 7\n";

#[test]
fn lines_are_named_from_a_usual_file_or_one_in_the_command() {
    for file in ["lcov.info", "lines.info"] {
        let project = measuring("src/new.py");
        let agent = Agent::new(&project);
        agent.write("src/new.py", UNUSED);
        agent.bash(&format!("pytest --cov={file}")).passes().says("src/new.py:1-2");
    }
}

#[test]
fn coverage_of_a_filtered_run_accuses_no_line() {
    let project = measuring("src/new.py");
    let agent = Agent::new(&project);
    agent.write("src/new.py", UNUSED);
    agent.bash("pytest -k add --cov=lcov.info");
    agent.bash("pytest").says("lcov.info is not from a full run").never_says("(uncovered)");
}

#[test]
fn code_that_only_moved_is_not_added() {
    let project = measuring("src/new.py");
    let agent = Agent::new(&project);
    agent.write("src/new.py", CODE);
    agent.write(SOURCE, "from new import *\n");
    agent.bash("pytest --cov=lcov.info").is_silent();
}
