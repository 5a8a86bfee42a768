//! A pass counts only if the tests loaded this checkout's code.

use crate::support::{Agent, Project};

const FARE: &str = "def fare(km):\n    return 3 + 2 * km\n";
const CONFIG: &str = "[[suite]]\ncommand = 'pytest'\n[rules]\ntest_first = 'off'\n";
const PYTEST: &str = "~/venv/bin/python -m pytest";

/// A project in the `src` layout, and an environment that borrows pytest. `$S` is its packages.
fn installed(install: &str) -> Project {
    let project = Project::with(&[
        (".gitignore", "_version.py\n.claude/worktrees\n"),
        ("greenlatch.toml", CONFIG),
        ("pyproject.toml", "[project]\nname = 'fare'\nversion = '1'\n"),
        ("src/fare/__init__.py", "from . import _version\nfrom .rates import fare\n"),
        ("src/fare/_version.py", ""),
        ("src/fare/rates.py", FARE),
        (
            "tests/test_fare.py",
            "from fare import fare\n\n\ndef test_fare():\n    assert fare(4) == 11\n",
        ),
    ]);
    let venv = "python3 -m venv --without-pip ~/venv && S=$(echo ~/venv/lib/*/site-packages) && \
        python3 -c 'import pytest; print(pytest.__path__[0] + \"/..\")' > $S/tools.pth";
    project.sh(&format!("{venv} && {install}")).exits(0);
    project
}

#[test]
#[ignore = "needs pytest; .ci/run runs it"]
fn a_worktree_is_tested_though_the_install_leads_to_the_first_checkout() {
    for tree in [".claude/worktrees/w", "../second"] {
        let project =
            installed(&format!("echo $PWD/src > $S/fare.pth && git worktree add -q {tree}"));
        let agent = Agent::witnessed(&project, "bash");
        for (change, verdict) in [
            ("true", "green"),
            ("sed -i s/2/5/ src/fare/rates.py", "red"),
            ("git checkout -q . && rm src/fare/rates.py", "red"),
            (
                "git checkout -q . && git mv src/fare/rates.py src/fare/new.py && sed -i s/rates/new/ src/fare/__init__.py",
                "green",
            ),
        ] {
            agent
                .bash(&format!("cd {tree} && {change} && {PYTEST} -n 1 | tail -1"))
                .never_says("does not count");
            let check = project.greenlatch(&["-C", tree, "check", "--json"]).json();
            assert_eq!(check["verdict"], verdict, "{tree}, {change}: {check}");
        }
    }
}

#[test]
#[ignore = "needs pytest; .ci/run runs it"]
fn an_installed_copy_counts_only_while_it_is_the_same() {
    let project = installed("cp -r src/fare $S/");
    let agent = Agent::witnessed(&project, "bash");
    agent.bash(PYTEST).is_silent();
    project.is("green");
    agent.write("src/fare/rates.py", &FARE.replace('2', "5")).passes();
    agent
        .bash(PYTEST)
        .says("differs from src/fare/rates.py")
        .says("pip install -e .")
        .never_says("greenlatch run");
    agent.stop().refuses("installed copy");
    agent.write("src/fare/rates.py", &FARE.replace("3 + 2 * km", "2 * km + 3")).passes();
    agent.bash(&format!("cp -r src/fare ~/venv/lib/*/site-packages && {PYTEST}")).is_silent();
    agent.stop().is_silent();
}

#[test]
#[ignore = "needs pytest; .ci/run runs it"]
fn an_old_copy_on_the_search_path_is_no_pass() {
    for copy in ["$PWD/../copy", "$PWD/built"] {
        let project = installed(&format!(
            "echo built >> .git/info/exclude && cp -r src {copy} && echo {copy} > $S/fare.pth"
        ));
        let agent = Agent::witnessed(&project, "bash");
        agent.bash(PYTEST).is_silent();
        agent.write("src/fare/rates.py", &FARE.replace('2', "5")).passes();
        agent.bash(PYTEST).says("differs from src/fare/rates.py");
    }
}

#[test]
#[ignore = "needs pytest; .ci/run runs it"]
fn without_the_witness_other_code_is_no_pass() {
    for install in ["cp -r src/fare $S/", "cp -r src ../first && echo $PWD/../first > $S/fare.pth"]
    {
        let project = installed(install);
        let agent = Agent::new(&project);
        agent.bash("../home/venv/bin/python -m pytest").is_silent();
        agent.write("src/fare/rates.py", &FARE.replace('2', "5")).passes();
        agent.bash("../home/venv/bin/python -m pytest").says("differs from src/fare/rates.py");
        project.is("incomplete");
    }
}

#[test]
#[ignore = "needs pytest; .ci/run runs it"]
fn bytecode_of_the_same_size_and_second_is_not_trusted() {
    let project = installed("echo $PWD/src > $S/fare.pth");
    let agent = Agent::witnessed(&project, "bash");
    let dated = "touch -d '+1 hour' ../when; touch -r ../when src/fare/rates.py";
    agent.bash(&format!("unset PYTHONDONTWRITEBYTECODE; {dated}; {PYTEST}; sed -i s/2/5/ src/fare/rates.py; touch -r ../when src/fare/rates.py; {PYTEST}"));
    project.is("red");
}

#[test]
fn cargo_rebuilds_a_file_that_was_moved_back() {
    let source = "pub fn fare(km: u32) -> u32 { 3 + 2 * km }\n#[test]\nfn four() { assert_eq!(fare(4), 11); }\n";
    let manifest =
        "[package]\nname = 'fare'\nversion = '0.1.0'\nedition = '2021'\n[lib]\ndoctest = false\n";
    let project = Project::with(&[
        (".gitignore", "target\nCargo.lock\n"),
        ("Cargo.toml", manifest),
        ("src/lib.rs", source),
    ]);
    project.write("../broken.rs", source.replace("2 *", "5 *"));
    project.greenlatch(&["run"]).exits(0);
    project.sh("mv ../broken.rs src/lib.rs").exits(0);
    Agent::new(&project).bash("cargo test");
    project.is("red");
}

const JS: &str = "exports.fare = (km) => 3 + 2 * km;\n";

fn test_of(module: &str) -> String {
    format!(
        "require('node:test')('fare', (t) => t.assert.equal(require('{module}').fare(4), 11));\n"
    )
}

#[test]
#[ignore = "needs Node; .ci/run runs it"]
fn build_output_that_the_tests_load_must_be_newer_than_its_source() {
    let manifest = r#"{"main": "dist/fare.js", "scripts": {"build": "mkdir -p dist && cp src/* dist", "test": "node --test"}}"#;
    for (module, is_built) in [("../dist/fare.js", true), ("..", true), ("../src/fare.js", false)] {
        let files = [
            (".gitignore", "dist\n"),
            ("package.json", manifest),
            ("src/fare.js", JS),
            ("test/a.test.js", &test_of(module)),
        ];
        let project = Project::with(&files);
        let agent = Agent::new(&project);
        agent.bash("npm run build >/dev/null; sleep 0.05; echo '// note' >> src/fare.js");
        let answer = agent.bash("npm test");
        if is_built {
            answer.says("dist/, which is older than src/fare.js; run `npm run build`");
            project.is("incomplete");
            agent.bash("npm run build");
            agent.bash("npm test").is_silent();
        }
        project.is("green");
    }
}

#[test]
#[ignore = "needs Node; .ci/run runs it"]
fn a_link_to_another_checkouts_package_is_no_pass() {
    let project = Project::with(&[
        (".gitignore", "node_modules\n.claude\n"),
        ("greenlatch.toml", "[[suite]]\ncommand = 'node --test'\ndir = 'web'\n"),
        ("core/package.json", r#"{"name": "core"}"#),
        ("core/index.js", JS),
        ("web/package.json", r#"{"name": "web"}"#),
        ("web/a.test.js", &test_of("core")),
    ]);
    let install = "mkdir node_modules && ln -s ../core node_modules/core";
    project.sh(&format!("{install} && git worktree add -q .claude/w")).exits(0);
    let run = |first: &str| project.sh(&format!("cd .claude/w && {first} && greenlatch run"));
    run("true").exits(0);
    run("sed -i s/2/5/ core/index.js")
        .exits(1)
        .says("another checkout's `core`; run `npm install`");
    run(install).exits(1).says("red");
}

#[test]
#[ignore = "needs pytest; .ci/run runs it"]
fn a_worktree_is_tested_though_the_search_path_leads_to_the_first_checkout() {
    let project = installed(
        "git rm -q pyproject.toml && git commit -qm bare && git worktree add -q ../second",
    );
    let run = "export PYTHONPATH=$PWD/src; cd ../second; greenlatch run";
    project.sh(run).exits(0);
    project.write("../second/src/fare/rates.py", FARE.replace('2', "5"));
    project.sh(run).exits(1).says("test_fare");
}

#[test]
#[ignore = "needs pytest; .ci/run runs it"]
fn an_ignored_copy_that_comes_first_on_the_path_counts_only_while_it_is_the_same() {
    let project = Project::with(&[
        (".gitignore", "build\n"),
        ("greenlatch.toml", CONFIG),
        ("pytest.ini", "[pytest]\npythonpath = build/lib src\n"),
        ("build/lib/fare.py", FARE),
        ("src/fare.py", FARE),
        ("test_fare.py", "from fare import fare\ndef test_fare():\n    assert fare(4) == 11\n"),
    ]);
    let agent = Agent::witnessed(&project, "bash");
    agent.bash("pytest").is_silent();
    agent.write("src/fare.py", &FARE.replace('2', "5")).passes();
    agent.bash("pytest").says("older than src/fare.py").says("rm -r build/lib/fare.py");
    agent.stop().refuses("build/lib/fare.py");
    agent.bash("rm -r build/lib/fare.py; pytest");
    project.is("red");
}

#[test]
#[ignore = "needs Node; .ci/run runs it"]
fn an_old_build_is_found_however_it_is_made_and_reached() {
    let starts =
        "require('node:test')('a', () => require('child_process').execSync('node dist/fare.js'))";
    let manifest = r#"{"name": "a", "scripts": {"compile": "cp lib/fare.js dist"}}"#;
    for (test, is_loaded) in
        [(test_of("./index"), true), (starts.to_owned(), true), (test_of("./lib/fare"), false)]
    {
        let project = Project::with(&[
            (".gitignore", "dist\n"),
            ("greenlatch.toml", "[[suite]]\ncommand = 'node --test'\n"),
            ("package.json", manifest),
            ("index.js", "module.exports = require('./dist/fare')"),
            ("lib/fare.js", JS),
            ("dist/fare.js", JS),
            ("a.test.js", &test),
        ]);
        let run = project.sh("touch -t 202001010000 dist/fare.js && greenlatch run");
        if is_loaded {
            run.exits(1).says("run `npm run compile`")
        } else {
            run.exits(0)
        };
        project.sh("npm run compile && greenlatch run").exits(0);
    }
}

#[test]
#[ignore = "needs Node; .ci/run runs it"]
fn an_old_twin_or_copy_of_the_source_is_no_pass() {
    let project = Project::with(&[
        (".gitignore", "node_modules\n"),
        ("greenlatch.toml", "[[suite]]\ncommand = 'node --test'\n"),
        ("package.json", r#"{"dependencies": {"core": "file:core"}}"#),
        ("core/package.json", r#"{"name": "core"}"#),
        ("core/index.js", JS),
        ("fare.ts", ""),
        ("fare.js", JS),
        ("a.test.js", &test_of("core")),
        ("b.test.js", &test_of("./fare")),
    ]);
    let run = |first: &str| project.sh(&format!("{first} && greenlatch run"));
    run("mkdir node_modules && cp -R core node_modules && touch -t 202001010000 fare.*").exits(0);
    run("echo >> core/index.js").exits(1).says("node_modules/core, which is older");
    run("cp core/* node_modules/core && echo >> fare.ts").exits(1).says("`rm fare.js`");
}

#[test]
fn a_go_workspace_may_not_take_a_module_of_ours_from_elsewhere() {
    let project = Project::with(&[
        (".gitignore", "go.work\n"),
        ("greenlatch.toml", "[[suite]]\ncommand = 'go test -v ./...'\n"),
        ("go.mod", "module example.test/shop\n"),
        ("rates/go.mod", "module example.test/rates\n"),
    ]);
    project.install("go", "#!/bin/sh\nprintf '=== RUN   TestA\\n--- PASS: TestA (0.00s)\\nPASS\\nok  \\texample.test/shop\\t0.1s\\n'\n");
    project.write("go.work", "use (\n\t.\n\t../other\n)\n");
    for (module, status) in [("tools", 0), ("rates", 1)] {
        project.write("../other/go.mod", format!("module example.test/{module}\n"));
        project.write("a.go", module);
        project.greenlatch(&["run"]).exits(status);
    }
}

#[test]
#[ignore = "needs pytest; .ci/run runs it"]
fn an_installed_copy_may_have_neither_old_data_nor_a_removed_module() {
    for is_witnessed in [true, false] {
        let project = installed("echo 2 > src/fare/rate.txt && cp -r src/fare $S/");
        let agent =
            if is_witnessed { Agent::witnessed(&project, "bash") } else { Agent::new(&project) };
        let pytest = || agent.bash("../home/venv/bin/python -m pytest");
        pytest().is_silent();
        agent.write("src/fare/rate.txt", "5\n");
        pytest().says("differs from src/fare/rate.txt");
        agent.bash("echo 2 > src/fare/rate.txt; git rm -q src/fare/rates.py");
        pytest().says("differs from src/fare/rates.py");
    }
    let nest = "mkdir src/fare/rates && git mv src/fare/rates.py src/fare/rates/__init__.py";
    let project = installed(&format!("{nest} && git commit -qm a && cp -r src/fare $S/"));
    let agent = Agent::witnessed(&project, "bash");
    agent.bash("git rm -qr src/fare/rates");
    agent.bash(PYTEST).says("differs from src/fare/rates/__init__.py");
}

#[test]
#[ignore = "needs Node; .ci/run runs it"]
fn the_top_may_build_a_package_and_a_build_keeps_what_a_rename_leaves() {
    let project = Project::with(&[
        (".gitignore", "dist\n"),
        ("greenlatch.toml", "[[suite]]\ncommand = 'node --test'\n"),
        (
            "package.json",
            r#"{"scripts": {"build": "mkdir -p core/dist && cp core/src/* core/dist"}}"#,
        ),
        ("core/package.json", r#"{"name": "core"}"#),
        ("core/src/fare.js", JS),
        ("a.test.js", &test_of("./core/dist/fare.js")),
    ]);
    let run = |first: &str| project.sh(&format!("{first} && greenlatch run"));
    run("npm run build").exits(0);
    run("sleep 0.05; echo >> core/src/fare.js").exits(1).says("run `npm run build`");
    run("git mv core/src/fare.js core/src/price.js && npm run build")
        .exits(1)
        .says("run `rm core/dist/fare.js`");
    project.write("a.test.js", test_of("./core/dist/price.js"));
    run("true").exits(0);
    project.write("core/src/old.js", "require('./fare.js');\n");
    run("npm run build && git add core/src/old.js && git commit -qm a core/src/old.js && git rm -q core/src/old.js").exits(0);
}

#[test]
#[ignore = "needs pytest and Go; .ci/run runs it"]
fn a_program_that_the_tests_start_must_be_as_new_as_its_source() {
    let go = [
        ("go.mod", "module example.com/app\n"),
        ("cmd/app/main.go", "package main\n\nfunc main() {}\n"),
    ];
    let rust = [
        ("Cargo.toml", "[package]\nname = 'app'\nversion = '0.1.0'\n"),
        ("src/main.rs", "fn main() {}\n"),
    ];
    for (files, build, program) in [
        (go, "go build -o bin/app ./cmd/app", "bin/app"),
        (rust, "cargo build --bin app", "target/debug/app"),
    ] {
        let project = Project::with(&files);
        project.write(".gitignore", "bin\ntarget\n");
        project.write("greenlatch.toml", CONFIG);
        let starts = |program: &str| {
            project.write("test_app.py", format!("import subprocess\n\n\ndef test_app():\n    assert subprocess.call('{program}') == 0\n"));
        };
        let run = |first: &str| project.sh(&format!("{first} && greenlatch run"));
        let edit = format!("sleep 0.05; echo >> {}", files[1].0);
        starts(program);
        run(build).exits(0);
        run(&edit).exits(1).says(&format!("run `{build}`"));
        run(build).exits(0);
        starts("true");
        run(&edit).exits(0);
        for aside in [
            format!("# As {program} does"),
            format!("BUILD = [\"go\", \"build\", \"-o\", \"{program}\"]"),
        ] {
            project.write("test_app.py", format!("{}\n{aside}\n", project.read("test_app.py")));
            run(&edit).exits(0);
        }
    }
}

#[test]
#[ignore = "needs Node; .ci/run runs it"]
fn a_build_is_old_for_data_and_for_source_at_the_top_and_not_for_a_move_before_it() {
    for (build, source) in [("cp src/* dist", "src/rate.json"), ("cp fare.js dist", "fare.js")] {
        let manifest = format!(
            r#"{{"scripts": {{"build": "mkdir -p dist && {build}", "test": "node --test"}}}}"#
        );
        let project = Project::with(&[
            (".gitignore", "dist\n"),
            ("package.json", &manifest),
            (&source.replace("rate.json", "fare.js"), JS),
            ("a.test.js", &test_of("./dist/fare.js")),
        ]);
        project.sh(&format!("touch {source}; npm run build")).exits(0);
        let agent = Agent::witnessed(&project, "bash");
        agent.bash(&format!("sleep 0.05; echo >> {source}"));
        agent.bash("npm test").says(&format!("older than {source}"));
        agent.bash(&format!("cp {source} ../new; sleep 0.05; mv ../new {source}; npm run build"));
        agent.bash("npm test").is_silent();
        project.is("green");
    }
}

#[test]
#[ignore = "needs pytest; .ci/run runs it"]
fn without_the_witness_a_copy_of_a_flat_package_is_no_pass() {
    let pytest = r#"printf '#!/bin/sh\nexec ~/venv/bin/python -I -m pytest' > ~/venv/bin/pytest; chmod +x ~/venv/bin/pytest"#;
    let project = installed(&format!("mv src/fare . && rmdir src && cp -r fare $S/ && {pytest}"));
    let agent = Agent::new(&project);
    agent.write("fare/rates.py", &FARE.replace("3 + 2 * km", "2 * km + 3")).passes();
    agent.bash("../home/venv/bin/pytest").says("differs from fare/rates.py");
    agent.bash("../home/venv/bin/python -m pytest").is_silent();
}
