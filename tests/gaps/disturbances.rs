//! What the code loads and git does not hold.

use crate::support::calc::{SOURCE, TESTS, calc};
use crate::support::{Agent, Project};

fn generating() -> Project {
    let project = calc();
    project.write(".gitignore", "gen/\nscratch/\ndist/\ncache/\nlocal.yaml\n*.csv\n");
    project.write(TESTS, format!("RATES = 'rates.csv'\n{}", project.read(TESTS)));
    let uses = "import yaml\nfrom gen import rates\nimport dist\nopen('local.yaml')\nopen('cache/a.json')\nopen('out.csv', 'w')\n";
    project.write(SOURCE, format!("{uses}{}", project.read(SOURCE)));
    project.commit();
    project.install("generate", "#!/bin/sh\nmkdir -p \"$(dirname \"$1\")\"\necho 2 > \"$1\"\n");
    project.install("pip", "#!/bin/sh\n");
    for path in ["gen/rates.py", "scratch/a.py", "dist/a.py", "cache/a.json", "local.yaml"] {
        project.write(path, "1\n");
    }
    project.sh("touch -d '1 hour ago' gen/rates.py local.yaml").exits(0);
    project.greenlatch(&["run"]).exits(0);
    project
}

#[test]
fn a_change_after_the_last_run_calls_for_another() {
    for (line, cause) in [
        ("generate gen/rates.py", "`gen/rates.py` was written"),
        ("generate local.yaml", "`local.yaml` was written"),
        ("generate rates.csv", "`rates.csv` was written"),
        ("rm -rf gen", "`gen` was removed"),
        ("git clean -fdxq -e .claude", "`gen` was removed"),
        ("git clean -fXq gen", "`gen` was removed"),
        ("pytest && rm -rf gen", "`gen` was removed"),
        ("rm local.yaml", "`local.yaml` was removed"),
        ("pip uninstall -y yaml", "package `yaml`"),
        ("pip install 'yaml<2'", "package `yaml`"),
    ] {
        let project = generating();
        let agent = Agent::witnessed(&project, "bash");
        agent.bash(line).is_silent();
        agent.stop().refuses(cause).says("Run `pytest`");
        agent.bash("pytest");
        agent.stop().is_silent();
    }
}

#[test]
fn builds_caches_scratch_and_tools_call_for_none() {
    let project = generating();
    let agent = Agent::new(&project);
    for line in [
        "generate dist/a.py; generate cache/a.json; generate scratch/a.py; generate out.csv",
        "git clean -fXq dist scratch",
        "rm -rf dist cache scratch node_modules",
        "pip install ruff==1 yaml; pip uninstall -y black",
    ] {
        agent.bash(line).is_silent();
        agent.stop().is_silent();
    }
}

#[test]
fn a_log_that_the_agent_fills_with_data_is_an_input_again() {
    let project = calc();
    let agent = Agent::witnessed(&project, "bash");
    agent.bash("pytest > rates.txt; pytest | tee more.txt");
    project.is("green");
    agent.write("rates.txt", "5\n");
    agent.stop().refuses("rates.txt");
    agent.bash("pytest");
    agent.bash("echo 6 > more.txt");
    agent.stop().refuses("more.txt");
}

#[test]
fn a_run_in_the_generators_own_line_is_enough_if_the_line_gets_to_it() {
    let project = generating();
    let agent = Agent::witnessed(&project, "bash");
    agent.bash("generate gen/rates.py && false && pytest");
    agent.stop().refuses("`gen/rates.py` was written");
    agent.bash("generate gen/rates.py && sleep 0.1 && pytest");
    agent.stop().is_silent();
}

#[test]
fn a_run_that_does_not_count_is_not_enough() {
    let project = generating();
    let agent = Agent::new(&project);
    agent.bash("generate gen/rates.py && pytest").says("does not count");
    agent.stop().refuses("`gen/rates.py` was written");
}

#[test]
fn a_removal_before_the_run_of_its_line_calls_for_none() {
    for line in ["rm -rf gen && pytest", "git clean -fXq gen; pytest"] {
        let project = generating();
        let agent = Agent::witnessed(&project, "bash");
        agent.bash(line);
        agent.stop().is_silent();
    }
}

#[test]
fn an_empty_folder_counts_if_the_code_names_it_and_does_not_make_it() {
    for (code, line, is_needed) in [
        ("open('out/a.txt', 'w')", "rmdir out", true),
        ("os.listdir('out')", "rm -r out", true),
        ("os.listdir('out')", "git clean -fdq", true),
        ("os.listdir('out')", "pytest && sleep 0.05 && git clean -fdq", true),
        ("os.listdir('out')", "pytest; sleep 0.05; rmdir out", true),
        ("os.listdir('out')", "rmdir out && pytest", false),
        ("os.listdir('out')", "rmdir out; mkdir out", false),
        ("os.makedirs('out')", "rmdir out", false),
        ("print('outer')", "git clean -fdq", false),
        ("run('build')", "rm -rf build", false),
    ] {
        let project = calc();
        project.write(TESTS, format!("{}\n{code}\n", project.read(TESTS)));
        project.commit();
        project.sh("mkdir out").exits(0);
        let agent = Agent::witnessed(&project, "bash");
        agent.bash("pytest");
        agent.bash(line).is_silent();
        if is_needed {
            agent.stop().refuses("the empty folder `out` was removed");
            agent.bash("pytest");
        }
        agent.stop().is_silent();
    }
}
