//! Commits and pushes that a script, an alias or git's own hook stands between.

use crate::support::calc::{SOURCE, calc};
use crate::support::{Agent, Project};

fn with_script(path: &str, text: &str) -> Project {
    let project = calc();
    project.write(path, text);
    project.sh(&format!("chmod +x {path}")).exits(0);
    project.sh("git add -A && git commit -qnm script --allow-empty").exits(0);
    project.sh("git init -q --bare ../remote && git remote add origin ../remote").exits(0);
    project.sh("git push -qu origin HEAD").exits(0);
    project
}

#[test]
fn a_script_that_commits_needs_green() {
    let release = "#!/bin/sh\ncd \"$(dirname \"$0\")\"\nsed -i s/1/2/ src/version.py\ngit add -A\ngit commit -m release\ngit push\n";
    let project = with_script("release.sh", release);
    project.write("package.json", r#"{"scripts": {"ship": "git commit -am ship && git push"}}"#);
    project.commit();
    let agent = Agent::new(&project);
    agent.changes_code();
    let lines = ["./release.sh", "sh release.sh 1.2", "npm run ship"];
    for line in lines {
        agent.asks_to_run(line).refuses("Run `pytest`");
    }
    agent.bash("pytest");
    for line in lines {
        agent.asks_to_run(line).is_silent();
    }
}

#[test]
fn a_script_that_tests_first_or_may_not_commit_is_let_be() {
    for text in [
        "#!/bin/sh\nset -eu\npytest\ngit commit -am x\n",
        "#!/bin/sh\nif [ \"$1\" = ship ]; then git commit -am x; fi\n",
        "#!/bin/sh\ncd \"$(mktemp -d)\"\ngit init\ngit commit -am x\n",
        "#!/usr/bin/env python3\nusage = (\ngit commit -am x\n)\n",
    ] {
        let project = with_script("dev", text);
        let agent = Agent::new(&project);
        agent.changes_code();
        agent.asks_to_run("./dev").is_silent();
    }
}

#[test]
fn a_task_is_judged_by_its_recipe_and_not_by_its_name() {
    let tasks =
        "lint:\n\truff check --fix .\ncheck:\n\truff check .\nship: check\n\t@git commit -am x\n";
    let project = with_script("Makefile", tasks);
    let agent = Agent::new(&project);
    agent.changes_code();
    agent.asks_to_run("make ship").refuses("Run `pytest`");
    agent.bash("pytest");
    agent.asks_to_run("make ship").is_silent();
    agent.asks_to_run("make lint && git commit -am x").refuses("by itself");
    agent.asks_to_run("make check && git commit -am x").is_silent();
}

#[test]
fn an_alias_from_the_same_line_is_followed() {
    let project = calc();
    let agent = Agent::new(&project);
    agent.changes_code();
    agent.asks_to_run("git config alias.ci 'commit -a' && git ci -m x").refuses("Run `pytest`");
    agent.asks_to_run("git config alias.st status && git st").is_silent();
}

#[test]
fn a_pass_after_an_uncommitted_fix_does_not_guard_a_push() {
    let project = with_script("fix.sh", "sed -i /BUG/d src/calc.py\n");
    project.write("ready.sh", "echo ready\n");
    project.write(SOURCE, project.read(SOURCE) + "BUG_add = 1\n");
    project.commit();
    let agent = Agent::new(&project);
    agent.asks_to_run("sh fix.sh && pytest && git push").refuses("(commit)");
    agent.asks_to_run("sh ready.sh && pytest && git push").is_silent();
}

#[test]
fn a_hook_that_commits_its_own_edits_parts_commit_and_push() {
    for (hook, rewrites) in [
        ("ruff check --fix .\ngit add -u\n", true),
        ("sed -i s/a/b/ src/calc.py && git add src\n", true),
        ("black .\ngit add -u\n", false),
        ("ruff check --fix .\n", false),
    ] {
        let project = with_script(".git/hooks/pre-commit", hook);
        let agent = Agent::new(&project);
        agent.changes_code();
        agent.bash("pytest");
        agent.asks_to_run("git commit -am x").is_silent();
        agent.asks_to_run("git commit -am x && pytest && git push").is_silent();
        let reply = agent.asks_to_run("git commit -am x && git push");
        if rewrites {
            reply.refuses("Commit first");
        } else {
            reply.is_silent();
        }
    }
}

#[test]
fn the_log_of_a_push_or_a_build_is_no_change() {
    let project = with_script("build.sh", "echo built\n");
    let agent = Agent::new(&project);
    agent.changes_code();
    agent.bash("pytest");
    agent.bash("git commit -qam x && git push 2>&1 | tee push.log").is_silent();
    agent.bash("sh build.sh > build.log").is_silent();
    agent.stop().is_silent();
}

#[test]
fn a_test_run_guards_a_scripts_commit_only_if_its_failure_ends_the_script() {
    let project = calc();
    let agent = Agent::new(&project);
    agent.changes_code();
    for (start, guards) in [
        ("set -e\npytest || echo failed\n", false),
        ("set -e\npytest && echo passed\n", false),
        ("set -e\npytest | tee ../log\n", false),
        ("set -e\nset +e\npytest\n", false),
        ("# set -e\npytest\n", false),
        ("pytest\nset -e\n", false),
        ("set -euo pipefail\npytest | tee ../log\n", true),
        ("set -o errexit\npytest\necho passed\n", true),
        ("#!/bin/sh -e\npytest\n", true),
        ("pytest && ", true),
    ] {
        project.write("../ship.sh", format!("{start}git commit -am x\necho shipped\n"));
        let reply = agent.asks_to_run("sh ../ship.sh");
        assert_eq!(reply.text().contains("Run `pytest`"), !guards, "{start}");
    }
}

#[test]
fn a_commit_is_found_in_a_recipe_a_function_and_an_inner_script() {
    let project = with_script("save.sh", "notes=$(mktemp)\ngit commit -am x\n");
    let tasks = "ship: save\n\t@echo done\nsave:\n\tgit commit -am x\ntested: check save\ncheck:\n\tpytest\nlax:\n\t-pytest\n\t./save.sh\n";
    project.write("Makefile", tasks);
    project.write("package.json", r#"{"scripts": {"ship": "sh save.sh"}}"#);
    project.write("main.sh", "main() {\n  git commit -am x\n}\nmain \"$@\"\n");
    project.write("sync.sh", "if [ -n \"$(git status -s)\" ]; then\n  git commit -am x\nfi\n");
    project.write("tasks.sh", "ship() {\n  git commit -am x\n}\n\"$@\"\n");
    project.commit();
    let agent = Agent::new(&project);
    agent.changes_code();
    let lines = [
        "./save.sh",
        ". ./save.sh",
        "make ship",
        "make lax",
        "npm run ship",
        "sh main.sh",
        "sh sync.sh",
    ];
    for line in lines {
        agent.asks_to_run(line).refuses("Run `pytest`");
    }
    for line in ["make tested", "make check", "make -n ship", "sh tasks.sh lint"] {
        agent.asks_to_run(line).is_silent();
    }
    agent.bash("pytest");
    for line in lines {
        agent.asks_to_run(line).is_silent();
    }
}

#[test]
fn a_commit_under_a_condition_counts_unless_the_arguments_lead_elsewhere() {
    let by_case = "#!/bin/sh\nsave() {\n  git commit -am x\n}\ncase \"$1\" in\n  lint) ruff check ;;\n  ship|release)\n    save\n    ;;\nesac\n";
    let by_name = "#!/bin/sh\nlint() {\n  ruff check\n}\nship() {\n  git commit -am x\n}\n\"$@\"\n";
    let by_test =
        "#!/bin/sh\nif [ \"$1\" = ship ]; then\n  git commit -am x\nelse\n  ruff check\nfi\n";
    for text in [by_case, by_name, by_test] {
        let project = with_script("dev", text);
        let agent = Agent::new(&project);
        agent.changes_code();
        agent.asks_to_run("./dev lint").is_silent();
        agent.asks_to_run("./dev ship").refuses("Run `pytest`");
        agent.bash("pytest");
        agent.asks_to_run("./dev ship").is_silent();
    }
    let text =
        "#!/bin/sh\nif [ -z \"$CI\" ] && [ \"$1\" != --dry-run ]; then\n  git commit -am x\nfi\n";
    let project = with_script("dev", text);
    let agent = Agent::new(&project);
    agent.changes_code();
    agent.asks_to_run("./dev --dry-run").is_silent();
    agent.asks_to_run("./dev").refuses("Run `pytest`");
}

#[test]
fn a_commit_is_found_in_python_and_javascript() {
    let commit = "subprocess.run(\n    ['git', 'commit', '-am', 'x'], check=True)\n";
    let project = with_script("tools/save.py", commit);
    project.write("tools/ship.mjs", "execSync('git commit -am x');\nexecSync('git push');\n");
    project.write("tools/tasks.py", format!("if sys.argv[1] == 'release':\n    {commit}"));
    project.write("tools/hint.py", "print('now run git commit')\nsubprocess.run(['git', 'log'])\n");
    project.write("package.json", r#"{"scripts": {"ship": "node tools/ship.mjs"}}"#);
    project.commit();
    let agent = Agent::new(&project);
    agent.changes_code();
    let lines = [
        "python3 tools/save.py",
        "uv run python tools/save.py",
        "npm run ship",
        "python tools/tasks.py release",
        r#"python -c "import os; os.system('git commit -am x')""#,
    ];
    for line in lines {
        agent.asks_to_run(line).refuses("Run `pytest`");
    }
    for line in
        ["python tools/tasks.py lint", "python tools/hint.py", "python -c 'print(\"git commit\")'"]
    {
        agent.asks_to_run(line).is_silent();
    }
    agent.bash("pytest");
    for line in lines {
        agent.asks_to_run(line).is_silent();
    }
}

#[test]
fn a_commit_is_found_in_a_module_a_task_and_a_library_call() {
    let project = with_script("tools/save.py", "import git\ngit.Repo().index.commit('x')\n");
    project.write("tasks.py", "@task\ndef release(c):\n    c.run('git commit -am x')\n");
    project.write("cmd/ship/main.go", "exec.Command(\"git\", \"commit\", \"-am\", \"x\").Run()\n");
    project.commit();
    let agent = Agent::new(&project);
    agent.changes_code();
    let lines = ["python -m tools.save", "uv run inv release", "go run ./cmd/ship"];
    for line in lines {
        agent.asks_to_run(line).refuses("Run `pytest`");
    }
    for line in ["inv lint", "python -m http.server", "go run ./cmd/other"] {
        agent.asks_to_run(line).is_silent();
    }
    agent.bash("pytest");
    for line in lines {
        agent.asks_to_run(line).is_silent();
    }
}

#[test]
fn a_tool_that_commits_or_pushes_needs_green() {
    let scripts = r#"{"scripts": {"release": "release-it", "postversion": "git push --tags"}}"#;
    let project = with_script("package.json", scripts);
    let agent = Agent::new(&project);
    agent.changes_code();
    project.commit();
    agent.append(SOURCE, "RATE = 2\n");
    project.sh("git add -A").exits(0);
    let lines = [
        "npx release-it",
        "npm run release",
        "npm version patch",
        "cargo release patch -x",
        "cz commit",
    ];
    for line in lines {
        agent.asks_to_run(line).refuses("Run `pytest`");
    }
    for line in
        ["npx release-it --dry-run", "npm version", "cargo release patch", "cargo build --release"]
    {
        agent.asks_to_run(line).is_silent();
    }
    agent.bash("pytest");
    project.commit();
    for line in lines {
        agent.asks_to_run(line).is_silent();
    }
}
