//! Files that only seem to lie outside the project's inputs.

use crate::support::calc::{SOURCE, calc};
use crate::support::{Agent, Project};

/// A green project, after `setup`.
fn green(setup: &str) -> Project {
    let project = calc();
    project.sh(setup).exits(0);
    project.commit();
    project.greenlatch(&["run"]).exits(0);
    project
}

/// A change to `path`, by a tool and by the shell, calls for a run, and a run is enough.
#[track_caller]
fn is_owed(project: &Project, path: &str, name: &str) {
    let agent = Agent::new(project);
    agent.write(path, "RATE = 5\n").passes();
    agent.stop().refuses(name);
    agent.bash("pytest").is_silent();
    agent.stop().passes();
    agent.prompt("Again.").passes();
    agent.bash(&format!("echo 'RATE = 6' > {path}")).passes();
    agent.stop().refuses(name);
}

#[test]
fn prose_that_the_code_reads_is_owed_and_other_prose_is_not() {
    let project = green(&format!(
        "mkdir texts; echo | tee texts/hello.md texts/ideas.md; echo \"open('texts/hello.md')\" >> {SOURCE}"
    ));
    let agent = Agent::named(&project, "writer");
    agent.append("README.md", "More.\n").is_silent();
    agent.append("texts/ideas.md", "More.\n").is_silent();
    agent.stop().is_silent();
    is_owed(&project, "texts/hello.md", "hello.md");
}

#[test]
fn tested_code_in_the_agents_folder_is_owed_and_its_notes_are_not() {
    let project = green(
        "mkdir -p .claude/hooks; echo > .claude/hooks/guard.py; \
         echo \"run_path('.claude/hooks/guard.py')\" > tests/test_guard.py",
    );
    let agent = Agent::named(&project, "planner");
    for path in ["plans/a.md", "plans/try.py", "hooks/NOTES.md", "settings.local.json"] {
        agent.write(&format!(".claude/{path}"), "{}\n").is_silent();
    }
    agent.stop().is_silent();
    is_owed(&project, ".claude/hooks/guard.py", "guard.py");
}

#[test]
fn an_ignored_file_that_the_agent_wrote_is_owed() {
    for path in ["vendor/rates.py", "node_modules/rates/rates.js", ".env"] {
        let project = green(r"printf 'vendor\nnode_modules\n.env\n' > .gitignore");
        project.write(path, "RATE = 2\n");
        is_owed(&project, path, path);
    }
    let project = green("echo vendor > .gitignore; mkdir vendor; echo 2 > vendor/rates.json");
    let agent = Agent::new(&project);
    agent.bash("sed -i.bak s/2/5/ vendor/rates.json");
    agent.stop().refuses("rates.json");
    for line in ["echo 2 > local.json", "cp README.md local.json", "cat > local.json <<E\n2\nE"] {
        let project = green("echo local.json > .gitignore");
        let agent = Agent::new(&project);
        agent.bash(line);
        agent.stop().refuses("local.json");
    }
}

#[test]
fn ignored_output_and_scratch_files_are_not_owed() {
    let project = green(r"printf 'out\ntmp\n' > .gitignore; mkdir out");
    let agent = Agent::new(&project);
    agent.write("tmp/try.py", "print(1)\n").is_silent();
    agent.write("out/notes.md", "An idea.\n").is_silent();
    agent.bash("ls > out/files.txt; echo '{}' > out/answer.json").is_silent();
    agent.stop().is_silent();
    project.is("green");
}

#[test]
fn a_run_may_rebuild_an_ignored_file_that_the_agent_once_wrote() {
    let project = green(
        "echo dist > .gitignore; mv ~/bin/pytest ~/bin/real; \
         printf '#!/bin/sh\\nsleep 0.05; mkdir -p dist; echo $$ > dist/a.js; exec real \"$@\"' > ~/bin/pytest; \
         chmod +x ~/bin/pytest",
    );
    let agent = Agent::new(&project);
    agent.write("dist/a.js", "patched\n").passes();
    agent.bash("pytest").is_silent();
    agent.stop().is_silent();
}

#[test]
fn a_nested_repository_or_config_is_owed_to_the_outer_suite() {
    for nest in ["git init -q && git add -A && git commit -qm first", ": > greenlatch.toml"] {
        let project = green(&format!("mkdir vendor; cd vendor; echo > rates.py; {nest}"));
        is_owed(&project, "vendor/rates.py", "rates.py");
    }
}

#[test]
fn a_nested_project_that_no_outer_suite_uses_needs_only_its_own_run() {
    let project = calc();
    project.sh("mkdir app; git mv src tests greenlatch.toml app; touch app/pytest.ini").exits(0);
    project.commit();
    let agent = Agent::new(&project);
    agent.append("app/src/calc.py", "LIMIT = 1\n").passes();
    agent.bash("cd app && pytest").is_silent();
    agent.stop().is_silent();
}

#[test]
fn what_lies_behind_a_link_is_owed_by_either_path() {
    for path in ["vendor/rates.py", "../beside/rates.py"] {
        let project = green("mkdir ../beside; echo > ../beside/rates.py; ln -s ../beside vendor");
        let agent = Agent::named(&project, "writer");
        agent.write("../elsewhere.py", "RATE = 5\n").is_silent();
        agent.stop().is_silent();
        is_owed(&project, path, "vendor/rates.py");
    }
}

#[test]
fn the_home_folder_is_a_project_if_it_has_a_config() {
    let project = calc();
    let at_home = |line: &str| project.sh(&format!("export HOME=$PWD; {line}"));
    at_home("greenlatch run && echo more > .bash_history && greenlatch check").exits(0);
    at_home("echo 'LIMIT = 1' >> src/calc.py; greenlatch check").exits(1).says("stale");
    at_home("rm greenlatch.toml; greenlatch check").exits(2).says("home folder");
}

#[test]
fn a_runs_own_log_comes_and_goes() {
    for is_witnessed in [true, false] {
        let project = green("true");
        let agent =
            if is_witnessed { Agent::witnessed(&project, "bash") } else { Agent::new(&project) };
        for (at, (run, then)) in [
            ("pytest > out.txt 2>&1; tail out.txt", "rm out.txt"),
            ("pytest | tee test.log", "rm test.log"),
            ("pytest | tee once.log; rm once.log", "true"),
            ("pytest > kept.txt 2>&1", "git add -A && git commit -m Change"),
        ]
        .into_iter()
        .enumerate()
        {
            agent.bash(&format!("echo '# {at}' >> {SOURCE}")).passes();
            agent.bash(run).passes();
            agent.bash(then).passes();
            project.is("green");
        }
        agent.stop().is_silent();
        agent.bash("echo more >> kept.txt").passes();
        project.is("stale");
        agent.bash("pytest > kept.txt 2>&1; rm kept.txt").passes();
        agent.bash("pytest").passes();
        project.is("green");
        agent.write("out.txt", "data\n").passes();
        project.is("stale");
    }
}

#[test]
fn a_report_among_the_samples_is_an_input() {
    for (path, verdict) in [
        ("tests/fixtures/junit.xml", "stale"),
        ("tests/data/a.egg-info/PKG-INFO", "stale"),
        ("tests/junit.xml", "green"),
        ("data/coverage.xml", "green"),
        ("src/a.egg-info/PKG-INFO", "green"),
    ] {
        let project = crate::support::calc::calc();
        project.greenlatch(&["run"]).exits(0);
        project.write(path, "new");
        project.is(verdict);
    }
}
