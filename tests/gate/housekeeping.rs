//! Files for CI, bots and editors are inputs only of the suites that read them.

use crate::support::calc::{TESTS, calc, calc_with};
use crate::support::{Agent, Project};

const WORKFLOW: &str = ".github/workflows/ci.yml";
const JOB: &str = "on: push\njobs:\n  test:\n    runs-on: ubuntu-latest\n    steps:\n      - run: pip install .\n      - run: pytest\n";

fn with_workflow() -> Project {
    let project = calc();
    project.write(WORKFLOW, JOB);
    project.commit();
    project
}

#[test]
fn a_release_note_leaves_a_pass_standing() {
    let project = with_workflow();
    project.greenlatch(&["run"]).exits(0);
    project.write("releasenotes/notes/add.yaml", "fixes: []\n");
    project.write("changelog.d/12.feature", "Adds.\n");
    project.is("green");
    project.write("releasenotes/templates/list.html", "<ul>\n");
    project.is("stale");
}

#[test]
fn they_call_for_no_run() {
    let project = with_workflow();
    let agent = Agent::new(&project);
    for path in [
        ".github/ISSUE_TEMPLATE/bug.yml",
        "CODEOWNERS",
        ".editorconfig",
        ".gitignore",
        "docs/a.ico",
        "releasenotes/notes/add-1a2b.yaml",
        "changelog.d/12.feature",
    ] {
        agent.write(path, "# new\n").is_silent();
    }
    agent.edit(WORKFLOW, "ubuntu-latest", "ubuntu-24.04").is_silent();
    agent.stop().is_silent();
    agent.bash("git add -A && git commit -qm chores").is_silent();

    agent.bash("pytest").passes();
    project.sh("echo >> CODEOWNERS; touch .bashrc .vscode .npmrc; chmod 444 .npmrc").exits(0);
    project.is("green");
    project.write(".bashrc", "alias ll=ls\n");
    project.is("stale");
}

#[test]
fn an_ignore_rule_counts_by_the_files_that_it_hides() {
    let project = calc();
    project.write("src/extra.py", "EXTRA = 1\n");
    project.greenlatch(&["run"]).exits(0);
    project.write(".gitignore", "extra.py\n");
    assert_eq!(project.is("stale")["changed"][0], "src/extra.py");
}

#[test]
fn one_that_a_test_names_is_an_input() {
    let project = with_workflow();
    project.write(TESTS, project.read(TESTS) + "\nJOBS = ROOT / \".github/workflows\"\n");
    project.greenlatch(&["run"]).exits(0);
    project.write(".github/dependabot.yml", "version: 2\n");
    project.is("green");
    let agent = Agent::new(&project);
    agent.edit(WORKFLOW, "ubuntu-latest", "ubuntu-24.04").passes();
    agent.stop().refuses("ci.yml changed");
}

#[test]
fn so_is_one_that_a_test_copies_runs_or_walks_over() {
    for (line, path, verdict) in [
        (r#"shutil.copy(".github/workflows/ci.yml", tmp_path)"#, WORKFLOW, "stale"),
        (r#"subprocess.run("sh .husky/commit-msg x", shell=True)"#, ".husky/commit-msg", "stale"),
        (r#"subprocess.run(["git", "check-ignore", "a.key"])"#, ".gitignore", "stale"),
        (r#"ALL = ROOT.rglob("*.yml")"#, WORKFLOW, "stale"),
        (r#"ALL = FIXTURES.rglob("*.yml")"#, WORKFLOW, "green"),
        (r#"(tmp_path / ".gitignore").write_text("a")"#, ".gitignore", "green"),
    ] {
        let project = with_workflow();
        project.write(TESTS, project.read(TESTS) + line);
        project.greenlatch(&["run"]).exits(0);
        project.write(path, format!("{JOB}# later\n"));
        assert_eq!(project.check()["verdict"], verdict, "{line}");
    }
}

#[test]
fn a_check_reads_its_tool_s_settings() {
    for command in ["prettier --check .", "npm run style", "make style", "sh style.sh"] {
        let project = calc_with(&format!("[[suite]]\nname = 'style'\ncommand = '{command}'"));
        for tool in ["prettier", "npm", "make"] {
            project.install(tool, "#!/bin/sh\n");
        }
        project.write("package.json", r#"{"scripts": {"style": "prettier --check ."}}"#);
        project.write("Makefile", "TOOL := prettier\nstyle: js\njs:\n\t$(TOOL) --check .\n");
        project.write("style.sh", "prettier --check .\n");
        project.greenlatch(&["run"]).exits(0);
        project.write(".editorconfig", "root = true\n");
        let check = project.check();
        let verdicts = [0, 1].map(|at| &check["suites"][at]["verdict"]);
        assert_eq!(verdicts, ["green", "stale"], "{command}");
    }
}

#[test]
fn a_workflow_that_stops_testing_is_still_a_weakening() {
    let project = with_workflow();
    project.greenlatch(&["run"]).exits(0);
    let agent = Agent::new(&project);
    agent
        .asks_to_run(&format!("sed -i /pytest/d {WORKFLOW} && git commit -am ci"))
        .refuses("first");
    agent.bash(&format!("sed -i 's/run: pytest/run: pytest || true/' {WORKFLOW}")).passes();
    agent.stop().refuses("prove less");
    project.greenlatch(&["check", "--base", "main"]).exits(1).says("weakened");

    let project = with_workflow();
    let agent = Agent::new(&project);
    agent.bash(&format!("sed -i /pytest/d {WORKFLOW}")).passes();
    agent.asks_to_run("git commit -am ci").refuses("prove less");
}
