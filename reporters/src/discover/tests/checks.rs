use super::*;

fn checks(files: Files) -> Vec<String> {
    let found = for_init(project(files).path()).checks;
    found.iter().map(|it| format!("{}: {}", it.kind, it.suite.command_from_root())).collect()
}

#[test]
fn a_tool_that_is_set_up_is_a_check() {
    let python = "[tool.ruff]\nfix = true\n[tool.black]\n[tool.mypy]\nfiles = ['src']";
    let cases: [(Files, &[&str]); 5] = [
        (
            &[("pyproject.toml", python), ("uv.lock", "")],
            &[
                "lint: uv run ruff check . --no-fix",
                "types: uv run mypy",
                "format: uv run black --check .",
            ],
        ),
        (&[("Cargo.toml", ""), (".rustfmt.toml", "")], &["format: cargo fmt --all --check"]),
        (&[("Gemfile", ""), (".rubocop.yml", "")], &["lint: bundle exec rubocop"]),
        (
            &[
                ("package.json", r#"{"devDependencies": {"typescript": "5"}}"#),
                ("tsconfig.json", "{}"),
            ],
            &["types: npx tsc --noEmit"],
        ),
        (&[("package.json", "{}"), ("tsconfig.json", "{}"), ("pyproject.toml", "")], &[]),
    ];
    for (files, expected) in cases {
        assert_eq!(checks(files), expected);
    }
}

#[test]
fn the_projects_own_line_comes_first() {
    let config = ("pyproject.toml", "[tool.ruff]\n[tool.mypy]");
    let ci = "on: push\njobs: {a: {steps: [{run: mypy --strict src}, {run: ruff check --fix}]}}";
    let in_ci = [config, (".github/workflows/a.yml", ci)];
    assert_eq!(checks(&in_ci), ["lint: ruff check .", "types: mypy --strict src"]);
    assert_eq!(
        checks(&[config, ("Makefile", "lint:\n\truff check src\n\tmypy src\n")]),
        ["lint: make lint"]
    );
}

#[test]
fn no_check_rewrites_files_or_waits() {
    let with = |scripts: serde_json::Value| {
        let manifest = serde_json::json!({ "scripts": scripts }).to_string();
        checks(&[("package.json", &manifest), (".gitignore", "dist/\n")])
    };
    for (name, script) in [
        ("lint", "eslint . --fix"),
        ("lint", "eslint . && prettier -w ."),
        ("lint", "node tidy.js"),
        ("format", "prettier --write ."),
        ("typecheck", "tsc --watch"),
        ("build", "biome check --write && tsup"),
    ] {
        assert_eq!(with(serde_json::json!({ name: script })), [""; 0], "{script}");
    }
    assert_eq!(
        with(serde_json::json!({"lint": "run-s lint:*", "lint:js": "eslint --fix"})),
        [""; 0]
    );
    let sound = serde_json::json!({"lint": "eslint .", "format": "prettier -c .", "build": "tsup"});
    assert_eq!(
        with(sound),
        ["lint: npm run lint", "format: npm run format", "build: npm run build"]
    );
    assert_eq!(checks(&[("Makefile", "lint:\n\tblack .\nformat:\n\truff format\n")]), [""; 0]);
    assert_eq!(checks(&[("package.json", r#"{"scripts": {"build": "tsup"}}"#)]), [""; 0]);
}

#[test]
fn what_the_test_script_runs_is_no_check_of_its_own() {
    let scripts = r#"{"scripts": {"test": "npm run lint && jest", "lint": "eslint ."}}"#;
    assert_eq!(checks(&[("package.json", scripts)]), [""; 0]);
}

#[test]
fn a_check_has_the_inputs_of_its_language() {
    let scripts = r#"{"scripts": {"test": "jest", "lint": "eslint ."}}"#;
    let files = [("package.json", scripts), ("ruff.toml", ""), ("tests/test_a.py", PYTEST)];
    let found = for_init(project(&files).path()).checks;
    let suites: Vec<_> = found.into_iter().map(|check| check.suite).collect();
    assert!(suites.iter().all(|suite| suite.format.as_deref() == Some("exit-code")));
    assert_eq!(demanded(&suites, "src/a.ts"), ["lint"]);
    assert_eq!(demanded(&suites, "src/a.py"), ["ruff"]);
    assert_eq!(demanded(&suites, "ruff.toml"), ["lint", "ruff"]);
}
