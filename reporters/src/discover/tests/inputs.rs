use super::*;

const BOTH: Files = &[
    ("pyproject.toml", ""),
    ("tests/test_a.py", PYTEST),
    ("shop/cart.py", ""),
    ("package.json", JEST),
    ("ui/cart.ts", ""),
    ("ui/cart.test.ts", "it('adds')"),
];

fn found(base: Files, more: Files) -> Vec<Suite> {
    for_init(project(&[base, more].concat()).path()).suites
}

#[test]
fn an_edit_demands_the_suite_of_its_own_language() {
    let suites = found(BOTH, &[("shop/words.py", "KINDS = ['node', 'ui']\n# See cart.ts.")]);
    for (path, expected) in [
        ("shop/new.py", &["pytest"][..]),
        ("pyproject.toml", &["pytest"]),
        ("ui/new.ts", &["npm"]),
        ("package.json", &["npm"]),
        ("schema.graphql", &["npm", "pytest"]),
    ] {
        assert_eq!(demanded(&suites, path), expected, "{path}");
    }
}

#[test]
fn a_suite_that_reads_or_runs_the_other_language_keeps_it() {
    let scripts = r#"{"scripts": {"pretest": "python3 gen.py", "test": "jest"}}"#;
    for file in [
        ("ui/a.test.ts", "import 'child_process'\nspawn('python3', [script])"),
        ("ui/a.test.ts", "const text = readFileSync('../shop/cart.py')"),
        ("ui/a.test.ts", "const SCRIPT = 'cart.py'"),
        ("ui/a.ts", "const all = glob('**/*.py')"),
        ("ui/a.ts", "readdirSync(join(root, 'shop'))"),
        ("ui/a.ts", "import { loadPyodide } from 'pyodide'"),
        ("package.json", scripts),
    ] {
        assert_eq!(demanded(&found(BOTH, &[file]), "shop/cart.py"), ["npm", "pytest"], "{file:?}");
    }
    let runs_node = ("tests/test_b.py", "import subprocess\nsubprocess.run(['node', a])");
    assert_eq!(demanded(&found(BOTH, &[runs_node]), "ui/cart.ts"), ["npm", "pytest"]);
    let fixture = ("tests/fixtures/a.ts", "");
    assert_eq!(demanded(&found(BOTH, &[fixture]), fixture.0), ["npm", "pytest"]);
}

#[test]
fn code_that_no_other_suite_tests_stays_an_input() {
    let suites =
        found(&[("tests/test_a.py", PYTEST), ("web/package.json", "{}")], &[("web/a.js", "")]);
    assert_eq!(demanded(&suites, "web/a.js"), ["pytest"]);
}

#[test]
fn a_root_suite_leaves_a_nested_application_out() {
    let files: Files = &[
        ("go.mod", "module a"),
        ("a_test.go", ""),
        ("ui/package.json", JEST),
        ("ui/src/a.css", ""),
    ];
    let suites = found(files, &[("ui/serve.go", "")]);
    assert_eq!(demanded(&suites, "ui/src/a.css"), ["ui"]);
    assert_eq!(demanded(&suites, "ui/serve.go"), ["go", "ui"]);
    let embeds = found(files, &[("a.go", "//go:embed ui/src/*\nvar files embed.FS")]);
    assert_eq!(demanded(&embeds, "ui/src/a.css"), ["go", "ui"]);

    let nested: Files = &[("package.json", JEST), ("app/package.json", JEST), ("app/a.js", "")];
    assert_eq!(demanded(&found(nested, &[]), "app/a.js"), ["app"]);
    let imports = found(nested, &[("a.js", "require('./app/a')")]);
    assert_eq!(demanded(&imports, "app/a.js"), ["npm", "app"]);
}

#[test]
fn a_binding_depends_on_the_code_that_it_wraps() {
    let files: Files = &[
        ("Cargo.toml", "[workspace]\nmembers = ['core', 'py']"),
        ("core/Cargo.toml", "package.name = 'core'"),
        ("core/src/lib.rs", RUST_TEST),
        ("py/Cargo.toml", "package.name = 'py'\ndependencies.core.workspace = true"),
        ("py/src/lib.rs", ""),
        ("py/pyproject.toml", ""),
        ("py/test_a.py", PYTEST),
    ];
    for path in ["core/src/lib.rs", "py/src/lib.rs"] {
        assert_eq!(demanded(&found(files, &[]), path), ["cargo", "py"]);
    }
}

#[test]
fn pytest_does_not_collect_an_application_with_its_own_environment() {
    let root = [("setup.py", ""), ("test_a.py", PYTEST)];
    let app = [("api/pyproject.toml", ""), ("api/uv.lock", ""), ("api/test_b.py", PYTEST)];
    let found = for_init(project(&[&root[..], &app].concat()).path()).suites;
    let typed: Vec<_> = found.iter().map(Suite::command_from_root).collect();
    assert_eq!(typed, ["pytest --ignore=api", "cd api && uv run pytest"]);
    assert_eq!(demanded(&found, "api/b.py"), ["api"]);
    let sample = [("examples/a/requirements.txt", ""), ("examples/a/test_b.py", PYTEST)];
    assert_eq!(commands(&[&root[..], &sample].concat()), ["pytest --ignore=examples"]);
}

#[test]
fn a_package_that_the_top_command_runs_has_no_suite() {
    let vitest = r#"{"scripts": {"test": "vitest run"}}"#;
    let top = r#"{"workspaces": ["packages/*"], "scripts": {"test": "vitest run"}}"#;
    let files =
        [("package.json", top), ("packages/a/package.json", vitest), ("packages/a/a.js", "")];
    let config = |test: &str| format!("export default defineConfig({{ test: {{ {test} }} }})");
    for (test, own_config, count) in [
        ("", false, 1),
        ("", true, 2),
        ("projects: ['packages/*']", true, 1),
        ("include: ['src/**/*.test.ts']", false, 2),
        ("exclude: ['packages/a/**']", false, 2),
        ("exclude: ['packages/**']", false, 2),
    ] {
        let (config, own) = (config(test), if own_config { "vitest.config.ts" } else { "b.js" });
        let own = format!("packages/a/{own}");
        let suites = found(&files, &[("vitest.config.ts", &config), (&own, "")]);
        assert_eq!(suites.len(), count, "{test} {own}");
        assert_eq!(demanded(&suites, "packages/a/a.js")[0], "npm");
    }
    assert_eq!(found(&files, &[("packages/b/package.json", JEST)]).len(), 2);
    let other_name = JEST.replace("test", "test:built");
    assert_eq!(found(&files, &[("packages/b/package.json", &other_name)]).len(), 1);
}

#[test]
fn samples_are_no_suites_even_as_members_of_a_workspace() {
    let top = r#"{"workspaces": ["*/*"], "scripts": {"test": "npm test --workspaces"}}"#;
    let members = ["examples/a", "templates/b", "apps/demo-shop", "libs/template-engine"];
    let members = members.map(|dir| format!("{dir}/package.json"));
    let files: Vec<_> = members.iter().map(|path| (path.as_str(), JEST)).collect();
    let files = [&files[..], &[("package.json", top), ("{{name}}/package.json", JEST)]].concat();
    assert_eq!(commands(&files), ["cd libs/template-engine && npm test"]);
}

#[test]
fn end_to_end_suites_are_left_to_ci() {
    let scripts = r#"{"scripts": {"test": "jest", "e2e:ui": "playwright test --ui", "test:e2e": "playwright test"}}"#;
    let browser = "from playwright.sync_api import Page\ndef test_a(page): pass";
    let cases: [(Files, &[&str], &str); 5] = [
        (&[("package.json", scripts)], &["npm test"], "npm run test:e2e"),
        (&[("package.json", r#"{"scripts": {"test": "cypress run"}}"#)], &[], "npm test"),
        (
            &[("package.json", JEST), ("playwright.config.ts", "")],
            &["npm test"],
            "npx playwright test",
        ),
        (
            &[("package.json", JEST), ("e2e/package.json", JEST)],
            &["npm test"],
            "cd e2e && npm test",
        ),
        (
            &[("tests/test_a.py", PYTEST), ("tests/e2e/test_b.py", browser)],
            &["pytest --ignore=tests/e2e"],
            "pytest tests/e2e",
        ),
    ];
    for (files, at_stop, in_ci) in cases {
        let suites = found(files, &[]);
        let needed = |moment| {
            let own = suites.iter().filter(|suite| suite.needed_at == moment);
            own.map(Suite::command_from_root).collect::<Vec<_>>()
        };
        assert_eq!(needed(NeededAt::Stop), at_stop);
        assert_eq!(needed(NeededAt::Ci), [in_ci]);
    }
}

#[test]
fn a_word_that_is_also_a_folders_name_is_no_use_of_it() {
    let route = ("ui/routes.ts", "export const route = { path: 'shop' }");
    assert_eq!(demanded(&found(BOTH, &[route]), "shop/cart.py"), ["pytest"]);
    let apart: Files =
        &[("api/setup.py", ""), ("api/test_a.py", PYTEST), ("web/package.json", JEST)];
    for (start, expected) in [("parent", &["web"][..]), ("parent.parent", &["api", "web"])] {
        let source = format!("PAGES = Path(__file__).{start} / 'web'");
        assert_eq!(demanded(&found(apart, &[("api/a.py", &source)]), "web/a.js"), expected);
    }
}

#[test]
fn a_script_that_a_test_starts_may_run_another_language() {
    for (program, runs_it) in [("./build.sh", true), ("bin/cli", true), ("/bin/ls", false)] {
        let test = format!("import subprocess\nsubprocess.run(['{program}'])\n{PYTEST}");
        let more = [("test_cli.py", &*test), ("build.sh", ""), ("bin/cli", ""), ("ui/b.ts", "")];
        assert_eq!(demanded(&found(BOTH, &more), "ui/b.ts").contains(&"pytest"), runs_it);
    }
}
