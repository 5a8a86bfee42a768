//! The affected tests of jest, vitest, Go and cargo.

use super::{config, listed, passed, selects};
use crate::support::{Agent, Project};

fn javascript(command: &str, files: &[(&str, &str)]) -> Project {
    let config = config(command);
    let own = [("greenlatch.toml", config.as_str()), (".gitignore", "node_modules\n")];
    let project = Project::with(&[files, &own].concat());
    let modules = std::env::var("GREENLATCH_TEST_NODE_MODULES").unwrap();
    std::os::unix::fs::symlink(modules, project.path("node_modules")).unwrap();
    project.greenlatch(&["run"]).exits(0);
    project
}

fn follows_related_tests(project: &Project) {
    selects(
        project,
        &[
            ("echo ';' >> src/a.js", "test/a.test.js test/named.test.js"),
            ("echo ';' >> src/zone.js", "all"),
            ("echo ';' >> src/port.js", "all"),
            ("echo ';' >> src/orphan.js", "all"),
        ],
    );
    let agent = Agent::witnessed(project, "bash");
    agent.append("src/b.js", ";\n").passes();
    let loads = project.read("../loads");
    agent.stop().refuses("Run `greenlatch run --affected`");
    assert_eq!(project.read("../loads"), loads, "the hook has loaded the config");
    agent.bash("npm test -- test/b.test.js");
    project.greenlatch(&["run", "--affected"]).exits(0).says("2 of 2 affected test files");
    assert_eq!(project.is("partial")["suites"][0]["counts"]["passed"], 1);
    agent.stop().is_silent();

    project.sh("echo '// Starts a server by child_process.' >> boot.js").exits(0);
    project.greenlatch(&["run"]).exits(0);
    project.sh("echo ';' >> src/b.js").exits(0);
    project.greenlatch(&["run", "--affected", "--list"]).says("boot.js bears on them all");
}

#[test]
#[ignore = "needs jest; .ci/run runs it"]
fn jest_names_the_related_tests() {
    let test = |name: &str| format!("test('it', () => {{ expect(require({name})).toBe(1); }});\n");
    follows_related_tests(&javascript(
        "npm test",
        &[
            ("package.json", r#"{"scripts": {"test": "jest -i"}}"#),
            (
                "jest.config.js",
                "require('fs').appendFileSync('../loads', '.');\nmodule.exports = { setupFiles: ['<rootDir>/boot.js'] };\n",
            ),
            ("boot.js", "require('./src/zone');\n"),
            ("src/zone.js", ""),
            ("src/orphan.js", ""),
            ("src/a.js", "require('./zone');\nmodule.exports = 1;\n"),
            ("src/b.js", "module.exports = 1;\n"),
            ("test/a.test.js", &test("'../src/a'")),
            ("test/b.test.js", &test("'../src/b'")),
            ("test/named.test.js", &test("'../src/' + 'a'")),
        ],
    ));
}

#[test]
#[ignore = "needs vitest; .ci/run runs it"]
fn vitest_names_the_related_tests() {
    let test = |name: &str| {
        format!(
            "import {{ test, expect }} from 'vitest';\ntest('it', async () => {{ expect((await import({name})).default).toBe(1); }});\n"
        )
    };
    follows_related_tests(&javascript(
        "npm test",
        &[
            ("package.json", r#"{"type": "module", "scripts": {"test": "vitest run"}}"#),
            (
                "vitest.config.js",
                "import fs from 'fs';\nimport './src/port.js';\nfs.appendFileSync('../loads', '.');\nexport default { cacheDir: '../cache', test: { setupFiles: ['./boot.js'], coverage: { exclude: ['src/a.js'] } } };\n",
            ),
            ("boot.js", "import './src/zone.js';\n"),
            ("src/zone.js", ""),
            ("src/orphan.js", ""),
            ("src/port.js", ""),
            ("src/a.js", "import './zone.js';\nimport './port.js';\nexport default 1;\n"),
            ("src/b.js", "export default 1;\n"),
            ("test/a.test.js", &test("'../src/a.js'")),
            ("test/b.test.js", &test("'../src/b.js'")),
            ("test/named.test.js", &test("['..', 'src', 'a.js'].join('/')")),
        ],
    ));
}

#[test]
#[ignore = "needs vitest; .ci/run runs it"]
fn one_vitest_picks_the_tests_and_runs_them() {
    let test =
        |code: &str| format!("import {{ test }} from 'vitest';\n{code}\ntest('it', () => {{}});\n");
    let imports = |name: &str| {
        test(&format!("const target = '{name}';\nawait import(target).catch(() => {{}});"))
    };
    let project = javascript(
        "npm test",
        &[
            ("package.json", r#"{"type": "module", "scripts": {"test": "vitest run test/"}}"#),
            (
                "vitest.config.js",
                "import fs from 'fs';\nfs.appendFileSync('../loads', '.');\nexport default { cacheDir: '../cache', resolve: { alias: { 'edge:a': process.cwd() + '/a.js' } }, test: { setupFiles: ['./boot.js'] } };\n",
            ),
            ("boot.js", ""),
            ("a.js", ""),
            ("orphan.js", ""),
            ("apart/a.test.js", &test("import '../a.js';\nthrow 1;")),
            ("test/a.test.js", &test("import '../a.js';")),
            ("test/alias.test.js", &imports("edge:a")),
            ("test/platform.test.js", &imports("edge:env")),
        ],
    );
    let after = |change: &str| {
        project.sh(&format!("git checkout -q . && rm -f ../loads && {change}")).exits(0);
        project.greenlatch(&["run", "--affected"])
    };
    after("echo ';' > a.js").exits(0).says("2 of 2 affected test files");
    assert_eq!(listed(&project), "test/a.test.js test/alias.test.js");
    assert_eq!(project.read("../loads"), ".");
    project.is("partial");
    after("echo 'throw 1' > a.js").exits(1);
    project.is("red");
    after("echo 'not code' > a.js").exits(1);
    project.is("red");
    for needs_all in ["orphan.js", "boot.js"] {
        after(&format!("echo ';' > {needs_all}")).exits(0).says("all tests are needed");
        assert_eq!(project.is("green")["suites"][0]["counts"]["passed"], 3);
        project.commit();
    }
}

#[test]
#[ignore = "needs vitest; .ci/run runs it"]
fn vitest_s_mocks_may_lead_to_any_code() {
    let test = |code: &str| {
        format!("import {{ test, vi }} from 'vitest';\n{code}\ntest('it', () => {{}});\n")
    };
    let project = javascript(
        "npm test",
        &[
            ("package.json", r#"{"type": "module", "scripts": {"test": "vitest run"}}"#),
            ("a.js", ""),
            ("b.js", ""),
            ("__mocks__/b.js", "import '../a.js';\n"),
            ("a.test.js", &test("import './a.js';")),
            ("mocked.test.js", &test("import './b.js';\nvi.mock('./b.js');")),
            ("plain.test.js", &test("import './b.js';")),
        ],
    );
    selects(&project, &[("echo ';' > a.js", "a.test.js mocked.test.js")]);
}

#[test]
#[ignore = "needs go; .ci/run runs it"]
fn go_follows_the_imports_of_tests_too() {
    let test = |package: &str, import: &str| {
        format!(
            "package {package}\n\nimport \"testing\"\n{import}\n\nfunc TestIt(t *testing.T) {{}}\n"
        )
    };
    let project = passed(
        "go test ./...",
        &[
            ("go.mod", "module shop\n\ngo 1.21\n"),
            ("base/base.go", "package base\n"),
            ("base/base_test.go", &test("base", "")),
            ("base/testdata/in.txt", ""),
            ("top.go", "package shop\n\nimport _ \"shop/base\"\n"),
            ("top_test.go", &test("shop", "")),
            ("checks/checks_test.go", &test("checks_test", "import _ \"shop\"")),
            ("apart/apart_test.go", &test("apart", "")),
        ],
    );
    selects(
        &project,
        &[
            ("echo 'var A = 1' >> base/base.go", "*.go base/*.go checks/*.go"),
            ("echo 'var A = 1' >> base/base_test.go", "base/*.go"),
            ("echo 1 > base/testdata/in.txt", "all"),
            ("echo 'package base' > base/base_plan9.go", "all"),
            ("rm base/base.go", "*.go base/*.go checks/*.go"),
            ("rm -r base", "all"),
        ],
    );
    let agent = Agent::witnessed(&project, "bash");
    agent.append("top.go", "\nvar A = 1\n").passes();
    agent.bash("go test ./checks/...");
    agent.stop().refuses("1 of 2 affected packages").says("Run `go test .`");
    agent.bash("go test .");
    agent.stop().is_silent();
}

#[test]
#[ignore = "needs go; .ci/run runs it"]
fn go_follows_tests_that_open_the_source_of_another_package() {
    let reader = |package: &str, call: &str| {
        format!(
            "package {package}\n\nimport \"os\"\nimport \"testing\"\n\nfunc TestIt(t *testing.T) {{ os.{call} }}\n"
        )
    };
    let project = passed(
        "go test ./...",
        &[
            ("go.mod", "module shop\n\ngo 1.21\n"),
            ("one/a.go", "package one\n"),
            ("deep/two/a.go", "package two\n"),
            ("deep/a_test.go", &reader("deep", r#"ReadDir("two")"#)),
            ("lists/a_test.go", &reader("lists", r#"Open("../one")"#)),
            ("names/a_test.go", &reader("names", r#"ReadFile(os.Getenv("DIR") + "/a.go")"#)),
            ("plain/a_test.go", &reader("plain", r#"ReadFile("../one/testdata/in.txt")"#)),
        ],
    );
    selects(
        &project,
        &[
            ("echo 'var A = 1' >> one/a.go", "lists/*.go names/*.go one/*.go"),
            ("echo 'var A = 1' >> deep/two/a.go", "deep/*.go deep/two/*.go names/*.go"),
        ],
    );
}

fn workspace(config: &str) -> Project {
    let manifest = |name: &str, more: &str| {
        format!(
            "[package]\nname = '{name}'\nversion = '0.1.0'\nedition = '2021'\n[lib]\ndoctest = false\n{more}"
        )
    };
    let code = "#[test]\nfn it() {}\n";
    let project = Project::with(&[
        ("greenlatch.toml", config),
        (".gitignore", "target\n"),
        ("Cargo.toml", "[workspace]\nmembers = ['a', 'b', 'c']\nresolver = '2'\n"),
        ("a/Cargo.toml", &manifest("a", "")),
        ("b/Cargo.toml", &manifest("b", "[dev-dependencies]\na.path = '../a'\n")),
        ("c/Cargo.toml", &manifest("c", "")),
        ("a/src/lib.rs", code),
        ("b/src/lib.rs", code),
        (
            "c/src/lib.rs",
            &format!("pub const PAGE: &str = include_str!(\"../README.md\");\n{code}"),
        ),
        ("c/README.md", "One.\n"),
        ("a/src/spare.rs", ""),
        ("a/tests/old.bin", "1"),
    ]);
    project.sh("cargo generate-lockfile --offline").exits(0);
    project.commit();
    project
}

#[test]
fn cargo_runs_the_changed_packages_since_the_upstream_commit() {
    let project = workspace(&config("cargo test --workspace"));
    assert_eq!(listed(&project), "all");
    project.sh("git branch -q trunk && git branch -q -u trunk").exits(0);
    project.greenlatch(&["run", "--affected"]).exits(0).says("no affected test is left");
    selects(
        &project,
        &[
            ("echo 'pub fn f() {}' >> a/src/lib.rs", "a b"),
            ("echo Two. > c/README.md", "c"),
            ("rm a/src/spare.rs", "a b"),
            ("echo 1 > a/tests/new.bin; echo '// new.bin' > a/tests/it.rs", "a"),
            ("echo 1 > a/tests/new.bin", "all"),
            ("echo 2 > a/tests/old.bin; echo '// old.bin' > a/tests/it.rs", "all"),
            ("echo '[features]' >> a/Cargo.toml", "all"),
            ("echo 'fn main() {}' > a/build.rs", "all"),
        ],
    );
    project.sh("echo 'pub fn f() {}' >> c/src/lib.rs").exits(0);
    project.greenlatch(&["run", "--affected"]).exits(0).says("`cargo test -p c`");
    assert_eq!(project.is("partial")["suites"][0]["affected"]["passed"], 1);
}

#[test]
fn with_the_setting_a_push_needs_the_whole_workspace() {
    for needs in ["'affected'", "'full'"] {
        let project = workspace(&config("cargo test --workspace").replace("'affected'", needs));
        project.greenlatch(&["run"]).exits(0);
        let agent = Agent::witnessed(&project, "bash");
        agent.append("c/src/lib.rs", "#[test]\nfn more() { assert!(PAGE.is_empty()) }\n").passes();
        agent.bash("cargo test -p c");
        agent.stop().refuses("more");
        agent.edit("c/src/lib.rs", "include_str!(\"../README.md\")", "\"\"").passes();
        agent.bash("cargo test -p c");
        agent.stop().is_silent();
        agent.bash("git commit -qam more").is_silent();
        if needs == "'affected'" {
            project.greenlatch(&["check"]).exits(1).says("partial").says("1 of 1 affected package");
            agent.asks_to_run("git push").refuses("Run `cargo test --workspace`");
            agent.bash("cargo test --workspace");
        }
        project.is("green");
        agent.asks_to_run("git push").is_silent();
    }
}
