use crate::support::calc::{CODE, SOURCE, TESTS, calc};
use crate::support::{Agent, Output, Project};

const RATES: &str = "src/rates.py";

/// Runs each command that the refusal gives for a part that stands by itself, and `act` in its turn.
fn follow_the_way_through(agent: &Agent, refusal: &Output, act: &str) {
    let text = refusal.text();
    let way = text.split("stands by itself").nth(1).unwrap();
    let [set_aside, test, bring_back, ..] =
        way.split('`').skip(1).step_by(2).collect::<Vec<_>>()[..]
    else {
        panic!("{way}");
    };
    for line in [set_aside, test, act, bring_back] {
        agent.bash(&format!("{line} && echo {line:?} >> ../done")).is_silent();
    }
    assert_eq!(agent.project.read("../done").lines().count(), 4);
    assert_eq!(agent.project.sh("git stash list; git ls-files --unmerged").stdout, "");
}

fn committed(project: &Project, path: &str) -> String {
    project.sh(&format!("git show HEAD:{path}")).stdout
}

#[test]
fn a_new_module_that_the_change_imports_must_be_in_the_commit() {
    let project = calc();
    let agent = Agent::new(&project);
    agent.write(RATES, "RATE = 2\n");
    agent.append(SOURCE, "from rates import RATE\n");
    agent.bash("pytest");
    for line in ["git commit -am x", "git commit -am x && git push", "rtk git commit -am x"] {
        agent.asks_to_run(line).refuses("`git add -- src/rates.py`");
    }
    agent.asks_to_run("git add -A && git commit -m x").is_silent();
    agent.bash("git add -- src/rates.py && git commit -qam x").is_silent();
}

#[test]
fn scratch_files_and_docs_beside_a_commit_meet_silence() {
    let project = calc();
    let agent = Agent::new(&project);
    agent.changes_code();
    for (path, text) in
        [("tmp/try.py", "import calc\n"), ("notes.txt", "calc"), ("out/a.json", "1")]
    {
        agent.write(path, text);
    }
    agent.append("README.md", "More.\n");
    agent.bash("pytest");
    agent.asks_to_run("git commit -am x").is_silent();
    agent.asks_to_run("lint && git commit -am x").is_silent();
    agent.bash("git add src && git commit -qm x").is_silent();
    agent.breaks_code();
    agent.bash("git commit -qm docs README.md").is_silent();
}

#[test]
fn an_ignored_module_that_the_change_imports_is_refused_once() {
    let project = calc();
    project.write(".gitignore", "lib/\n");
    let agent = Agent::new(&project);
    agent.write("lib/rates.py", "RATE = 2\n");
    agent.changes_code();
    agent.bash("pytest");
    agent.asks_to_run("git add -A && git commit -m x").is_silent();
    agent.append(SOURCE, "import lib.rates\n");
    agent.bash("pytest");
    agent.asks_to_run("git add -A && git commit -m x").refuses("git add --force -- lib/rates.py");
    agent.asks_to_run("git add -A && git commit -m x").is_silent();
}

#[test]
fn a_part_that_stands_by_itself_goes_through_as_the_refusal_says() {
    let project = calc();
    let agent = Agent::new(&project);
    agent.changes_code();
    agent.append(TESTS, "\n\ndef test_zero():\n    assert add(0, 0) == 0\n");
    agent.bash("pytest");
    let commit = "git add src && git commit -qm x";
    let refusal = agent.asks_to_run(commit);
    follow_the_way_through(&agent, refusal.refuses(TESTS), commit);
    assert!(committed(&project, SOURCE).contains("LIMIT"));
    assert!(!committed(&project, TESTS).contains("zero") && project.read(TESTS).contains("zero"));
    agent.bash("git commit -qam y").is_silent();
    agent.stop().is_silent();
}

#[test]
fn so_does_an_older_staged_version_of_the_same_line() {
    let project = calc();
    let agent = Agent::new(&project);
    agent.changes_code();
    agent.bash("git add -A");
    agent.edit(SOURCE, "LIMIT = 1", "LIMIT = 2");
    agent.bash("pytest");
    let refusal = agent.asks_to_run("git commit -qm x");
    follow_the_way_through(&agent, refusal.refuses("what is staged"), "git commit -qm x");
    assert!(committed(&project, SOURCE).ends_with("LIMIT = 1\n"));
    assert!(project.read(SOURCE).ends_with("LIMIT = 2\n"));
}

#[test]
fn what_was_green_is_committed_and_pushed_while_the_work_goes_on() {
    let project = calc();
    project.sh("git init -q --bare ../remote && git remote add origin ../remote").exits(0);
    let agent = Agent::new(&project);
    agent.changes_code();
    agent.bash("pytest && git add -A");
    agent.breaks_code();
    agent.asks_to_run("git commit -qam x").refuses("stale");
    agent.bash("git commit -qm x").is_silent();
    agent.asks_to_run("git push origin main").is_silent();
}

#[test]
fn a_change_that_only_a_third_file_joins_is_refused_once_and_an_unrelated_one_is_not() {
    let project = calc();
    project.write(RATES, "RATE = 1\n");
    project.commit();
    let agent = Agent::new(&project);
    agent.changes_code();
    agent.write(RATES, "RATE = 2\n");
    agent.bash("pytest");
    let commit = || agent.asks_to_run("git commit -m x src/calc.py");
    commit().passes().says(RATES);
    project.write("app.py", "import calc\nimport rates\n");
    project.sh("git add app.py && git commit -qm app").exits(0);
    agent.bash("pytest");
    commit().refuses(RATES);
    commit().is_silent();
}

#[test]
fn a_project_in_a_folder_of_its_repository_is_judged_alike() {
    let mut project = calc();
    project.sh("mkdir app && git mv src tests greenlatch.toml app && git commit -qm app").exits(0);
    project.root.push("app");
    let agent = Agent::new(&project);
    agent.write(RATES, "RATE = 2\n");
    agent.append(SOURCE, "import rates\n");
    agent.bash("pytest");
    agent.asks_to_run("git commit -am x").refuses("ran with: src/rates.py");
    agent.asks_to_run("git add .. && git commit -m x").is_silent();
}

#[test]
fn an_alias_commits_as_what_it_stands_for() {
    let project = calc();
    let aliases = "git config alias.save '!git add -A && git commit' && git config alias.st status";
    project.sh(aliases).exits(0);
    let agent = Agent::new(&project);
    agent.changes_code();
    agent.asks_to_run("git st").is_silent();
    agent.asks_to_run("git save -m x").refuses("missing");
    agent.asks_to_run("pytest && git save -m x").is_silent();
}

#[test]
fn a_test_gutted_through_the_shell_is_refused_at_the_commit() {
    let project = calc();
    let agent = Agent::new(&project);
    agent.write(SOURCE, &format!("{CODE}LIMIT = 1\n"));
    agent.bash("sed -i.bak 's/assert add.*/pass/' tests/test_calc.py && rm tests/*.bak");
    agent.bash("pytest");
    agent.asks_to_run("git commit -am x && git push").refuses("(weakened)");
}

#[test]
fn pushing_every_branch_sends_those_that_are_not_checked_out() {
    let project = calc();
    let agent = Agent::new(&project);
    agent.bash("pytest");
    agent.asks_to_run("git push --all").is_silent();
    let other = "git checkout -qb b && echo 'B = 1' >> src/calc.py && git commit -qam b";
    project.sh(&format!("{other} && git checkout -q main")).exits(0);
    agent.asks_to_run("git push --all").refuses("not checked out");
}

#[test]
fn a_script_guards_a_commit_only_if_it_fails_with_its_tests() {
    let package = |script: &str| format!(r#"{{"scripts": {{"test": "{script}"}}}}"#);
    for (command, file, text, guards) in [
        ("npm test", "package.json", package("node --test && echo done"), true),
        ("npm test", "package.json", package("node --test | tee log"), false),
        ("npm test", "package.json", package("node --test || true"), false),
        ("npm test", "package.json", package("node --test; echo done"), false),
        ("make test", "Makefile", "test:\n\t@pytest\n\techo done\nb:\n\t-pytest\n".into(), true),
        ("make test", "Makefile", "test:\n\t-pytest\n".into(), false),
        ("make test", "Makefile", "test:\n\t$(PYTEST) | tee log\n".into(), false),
        ("./t.sh", "t.sh", "#!/bin/sh\nset -eo pipefail\npytest | tee log\nls\n".into(), true),
        ("./t.sh", "t.sh", "#!/bin/sh\npytest || exit 1\nls\n".into(), true),
        ("./t.sh", "t.sh", "#!/bin/sh\npytest\nls\n".into(), false),
        ("pytest | tee log", "log", String::new(), false),
    ] {
        let config = format!("[[suite]]\ncommand = '{command}'\n");
        let project = Project::with(&[("greenlatch.toml", &config), (file, &text)]);
        project.write(SOURCE, CODE);
        let line = format!("{command} && git add -A && git commit -m x");
        let answer = Agent::new(&project).asks_to_run(&line);
        assert_eq!(answer.code == 0, guards, "{text}: {answer:?}");
    }
}

#[test]
fn a_reset_gives_the_next_commit_what_it_undoes() {
    let project = calc();
    project.sh("git branch base").exits(0);
    let agent = Agent::new(&project);
    agent.write(RATES, "RATE = 2\n");
    agent.append(SOURCE, "from rates import RATE\n");
    agent.bash("pytest && git add -A && git commit -qm x").is_silent();
    for base in ["HEAD~1", "base"] {
        agent.asks_to_run(&format!("git reset {base} && git commit -am y")).refuses(RATES);
        agent.asks_to_run(&format!("git reset {base} && git add . && git commit -m y")).is_silent();
        agent.asks_to_run(&format!("git reset --soft {base} && git commit -m y")).is_silent();
    }
    agent.breaks_code();
    agent.asks_to_run("git ls-files -m | xargs git commit -m y").refuses("stale");
    project.commit();
    for base in ["HEAD~2", "$(git merge-base base HEAD)"] {
        agent.asks_to_run(&format!("git reset --soft {base} && git commit -m y")).refuses("stale");
    }
}

#[test]
fn a_program_that_evidently_edits_code_is_tested_before_its_commit() {
    let project = calc();
    let agent = Agent::new(&project);
    let script = |path: &str| format!("python3 - <<'E'\nopen('{path}', 'a').write('x')\nE\n");
    agent.bash("pytest");
    agent.asks_to_run("./codemod && git commit -am x && git push").refuses("by itself");
    agent.asks_to_run("lint && git commit --amend -m reworded").is_silent();
    agent.changes_code();
    agent.bash("pytest");
    for edit in [script(SOURCE), "ruff check --fix . && ".to_owned()] {
        agent.asks_to_run(&format!("{edit}git commit -am x")).refuses("by itself");
        agent.asks_to_run(&format!("{edit}pytest && git commit -am x")).is_silent();
    }
    agent.asks_to_run(&format!("{}git commit -am x", script("README.md"))).is_silent();
}

#[test]
fn what_a_hook_of_git_rewrites_is_the_agents_change() {
    for (hook, is_refused) in [("true", false), ("echo BUG_add = 1 >> src/calc.py", true)] {
        let project = calc();
        project.write(".git/hooks/pre-commit", format!("#!/bin/sh\nsleep 0.1; {hook}\n"));
        project.sh("chmod +x .git/hooks/pre-commit").exits(0);
        let agent = Agent::new(&project);
        agent.append("README.md", "More.\n");
        agent.bash("git commit -qam docs").is_silent();
        assert_eq!(agent.stop().text().contains("calc.py"), is_refused, "{hook}");
    }
}

#[test]
fn a_left_out_file_that_is_loaded_under_a_computed_name_is_refused_once() {
    for (loader, is_refused) in [
        ("rule = import_module(f'rules.{name}')", true),
        ("rules = pkgutil.iter_modules(['rules'])", true),
        ("rule = import_module(f'themes.{name}')", false),
    ] {
        let project = calc();
        project.write(SOURCE, format!("{loader}\n{}", project.read(SOURCE)));
        project.commit();
        let agent = Agent::new(&project);
        agent.changes_code();
        agent.write("rules/night.py", "RATE = 2\n").passes();
        agent.bash("pytest");
        if is_refused {
            agent.asks_to_run("git commit -am x").refuses("rules/night.py");
        }
        agent.asks_to_run("git commit -am x").passes();
    }
}

#[test]
fn what_git_does_not_list_may_be_needed_too() {
    for (hide, path, is_needed) in [
        ("echo rates.json >> .git/info/exclude", "src/rates.json", true),
        (
            "touch src/rates.json && git add -A && git commit -qm a && git update-index --skip-worktree src/rates.json",
            "src/rates.json",
            true,
        ),
        ("echo .env >> .git/info/exclude", ".env", false),
    ] {
        let project = calc();
        project.sh(hide).exits(0);
        let agent = Agent::new(&project);
        agent.write(path, "2\n");
        agent.append(SOURCE, &format!("RATES = open('{path}').read()\n"));
        agent.bash("pytest");
        let commit = agent.asks_to_run("git commit -am rates");
        if is_needed {
            commit.refuses(path);
        } else {
            commit.is_silent();
        }
    }
}

#[test]
fn a_wildcard_stages_what_the_shell_makes_of_it() {
    let project = calc();
    let agent = Agent::new(&project);
    agent.write("src/tables/rates.py", "RATE = 2\n");
    agent.append(SOURCE, "from tables.rates import RATE\n");
    agent.bash("pytest");
    agent.asks_to_run("git add src/*.py && git commit -m x").refuses("src/tables/rates.py");
    for paths in ["'src/*.py'", "src/*", "*.py", "src/*.py src/*/*.py"] {
        agent.asks_to_run(&format!("git add {paths} && git commit -m x")).is_silent();
    }
}

#[test]
fn a_step_that_stages_nothing_leaves_the_older_version_in_the_commit() {
    let project = calc();
    let agent = Agent::new(&project);
    agent.breaks_code();
    agent.bash("git add -A");
    agent.edit(SOURCE, "BUG_add", "LIMIT");
    agent.bash("pytest");
    for line in ["git add src missing.txt; git commit -m x", "echo x | xargs git commit -m"] {
        agent.asks_to_run(line).refuses("is not what was tested");
    }
    agent.asks_to_run("git add src README.md tests; git commit -m x").is_silent();
}

#[test]
fn a_commit_that_a_finder_or_a_fed_script_starts_needs_green() {
    let project = calc();
    let agent = Agent::new(&project);
    let script = |code: &str| format!("python3 - <<'E'\n{code}\nE");
    let lines = [
        "find src -name '*.py' -exec git commit -m x {} +".to_owned(),
        script("subprocess.run(['git', 'commit', '-am', 'x'])"),
    ];
    agent.changes_code();
    lines.iter().for_each(|line| _ = agent.asks_to_run(line).refuses("(commit)"));
    agent.asks_to_run(&script("open('notes', 'w').write('run(git commit)')")).is_silent();
    agent.bash("pytest");
    lines.iter().for_each(|line| agent.asks_to_run(line).is_silent());
}

#[test]
fn a_run_guards_a_commit_only_if_its_status_gets_there() {
    let project = calc();
    let agent = Agent::witnessed(&project, "bash");
    agent.changes_code();
    for (line, guards) in [
        ("if pytest; then @; fi", true),
        ("pytest || exit 1; @", true),
        ("set -o pipefail; pytest | tail && @", true),
        ("(pytest && echo ok) | tail && @", false),
        ("pytest && echo ok; if true; then @; fi", false),
    ] {
        let answer = agent.asks_to_run(&line.replace('@', "git commit -am x"));
        if guards { answer.is_silent() } else { _ = answer.refuses("Run `pytest`") }
    }
}

#[test]
fn data_in_a_folder_that_the_code_names_is_refused_once() {
    for (line, made_by, is_needed) in [
        ("glob('schema/*.sql')", "cp schema/1.sql schema/2.sql", true),
        ("open(f'templates/{name}.html')", "mkdir templates; echo a > templates/day.html", true),
        ("(HERE / 'cases').iterdir()", "echo 2 > tests/cases/a.txt", true),
        ("open(f'out/{name}.json', 'w')", "mkdir out; sh ../export.sh", false),
        ("1", "mkdir migrations; echo 'A = 1' > migrations/0002_rate.py", true),
        ("'//go:embed static'", "mkdir static; echo a > static/a.txt", true),
        ("open('schema/1.sql')", "cp schema/1.sql schema/2.sql", false),
        ("open('out/a.json', 'w')", "mkdir out; pytest && sh ../export.sh", false),
        ("1", "mkdir -p cmd/migrate; echo 'A = 1' > cmd/migrate/main.py", false),
        ("'schema'", "cp schema/1.sql schema/2.sql", true),
        ("answer['schema']", "cp schema/1.sql schema/2.sql", false),
        ("len(schema)", "cp schema/1.sql schema/2.sql", false),
    ] {
        let project = calc();
        project.write("schema/1.sql", "select 1;\n");
        project.write("tests/cases/a.txt", "1\n");
        project.write("../export.sh", "echo 1 > out/a.json\n");
        project.write(TESTS, format!("{}\n\nDATA = {line}\n", project.read(TESTS)));
        project.commit();
        let agent = Agent::new(&project);
        agent.bash(made_by);
        agent.changes_code();
        agent.bash("pytest");
        let commit = || agent.asks_to_run("git add src && git commit -m x");
        if is_needed {
            assert!(commit().text().contains("and commit them too"), "{line}");
            commit().passes();
        } else {
            commit().is_silent();
        }
    }
}

#[test]
fn a_lock_file_goes_with_its_manifest() {
    let project = calc();
    project.write("pyproject.toml", "[project]\n");
    project.write("uv.lock", "1\n");
    project.commit();
    let agent = Agent::new(&project);
    agent.changes_code();
    agent.write("uv.lock", "2\n");
    agent.bash("pytest");
    agent.asks_to_run("git add src && git commit -m x").is_silent();
    agent.append("pyproject.toml", "description = 'a'\n");
    agent.bash("pytest");
    agent.asks_to_run("git add src pyproject.toml && git commit -m x").is_silent();
    agent.append("pyproject.toml", "dependencies = ['a']\n");
    agent.bash("pytest");
    agent.asks_to_run("git add src pyproject.toml && git commit -m x").refuses("uv.lock");
    agent.asks_to_run("git commit -am x").is_silent();
}

#[test]
fn an_ignored_log_is_missed_if_it_is_a_fixture() {
    for (log, is_needed) in [("tests/sample.log", true), ("out.log", false)] {
        let project = calc();
        project.write(".gitignore", "*.log\n");
        project.commit();
        let agent = Agent::new(&project);
        agent.write(log, "started\n").passes();
        agent.append(TESTS, &format!("\n\nLOG = '{log}'\n")).passes();
        agent.bash("pytest");
        let commit = agent.asks_to_run("git add -A && git commit -m x");
        if is_needed { _ = commit.refuses(log) } else { commit.is_silent() }
    }
}

#[test]
fn an_edit_of_an_installed_package_is_in_no_commit_unless_as_a_patch() {
    for has_patch in [false, true] {
        let project = calc();
        project.write(".gitignore", "node_modules\n");
        project.write("node_modules/rates/index.js", "exports.rate = 5;\n");
        project.commit();
        let agent = Agent::new(&project);
        agent.changes_code();
        agent.write("node_modules/rates/index.js", "exports.rate = 2;\n").passes();
        if has_patch {
            agent.write("patches/rates.patch", "-5\n+2\n").passes();
        }
        agent.bash("pytest");
        let ask = || agent.asks_to_run("git add -A && git commit -m x");
        if !has_patch {
            ask().refuses("an edit of an installed package");
        }
        ask().passes();
    }
}
