use super::*;

fn package(name: &str, dependency: &str) -> String {
    let dependencies = serde_json::json!({ dependency: "*" });
    let manifest = serde_json::json!({
        "name": name, "scripts": {"test": "jest"}, "dependencies": dependencies
    });
    manifest.to_string()
}

fn workspace(top: Files) -> TempDir {
    let (cart, web) = (package("@shop/cart", "@shop/money"), package("web", "@shop/cart"));
    let members = [
        ("packages/money/package.json", r#"{"name": "@shop/money"}"#),
        ("packages/cart/package.json", &cart),
        ("packages/mail/package.json", &package("@shop/mail", "left-pad")),
        ("apps/web/package.json", &web),
    ];
    project(&[&members, top].concat())
}

const NPM: (&str, &str) = (
    "package.json",
    r#"{"workspaces": ["packages/*", "./apps/web/"], "scripts": {"test": "npm test --workspaces"}}"#,
);

#[test]
fn a_change_demands_its_package_and_the_dependents() {
    let block =
        "# members\r\npackages:\r\n  - 'packages/**' # all\r\n\r\n  - apps/*\r\nother:\r\n  - x";
    let flow = "packages: [\"packages/*\", 'apps/*']";
    for top in [NPM, ("pnpm-workspace.yaml", block), ("pnpm-workspace.yaml", flow)] {
        let found = suites(workspace(&[top]).path());
        assert_eq!(demanded(&found, "packages/money/index.js"), ["web", "cart"]);
        assert_eq!(demanded(&found, "packages/mail/index.js"), ["mail"]);
        assert_eq!(demanded(&found, "apps/web/index.js"), ["web"]);
        for shared in ["package-lock.json", "jest.preset.js", "config/babel.js"] {
            assert_eq!(demanded(&found, shared), ["web", "cart", "mail"], "{shared}");
        }
    }
}

#[test]
fn a_folder_that_is_no_package_is_everyones_input() {
    let found = suites(workspace(&[NPM, ("packages/shared/a.js", "")]).path());
    assert_eq!(demanded(&found, "packages/shared/a.js").len(), 3);
    assert_eq!(demanded(&found, "packages/mail/a.js"), ["mail"]);
}

#[test]
fn undeclared_uses_count() {
    for source in ["require('../../money/index.js')", "import a from \"@shop/money/round\""] {
        let found = for_init(workspace(&[NPM, ("packages/mail/src/a.js", source)]).path());
        assert_eq!(demanded(&found.suites, "packages/money/a.js").len(), 3, "{source}");
    }
    let aliases = ("tsconfig.base.json", r#"{"compilerOptions": {"paths": {}}}"#);
    let found = suites(workspace(&[NPM, aliases]).path());
    assert_eq!(demanded(&found, "packages/mail/a.js").len(), 3);
}

#[test]
fn the_top_package_is_a_suite_when_it_runs_tests_itself() {
    for (script, count) in
        [("turbo run test", 3), ("pnpm -r test", 3), ("mocha && lerna run test", 4)]
    {
        let top = serde_json::json!({"workspaces": ["*/*"], "scripts": {"test": script}});
        let found = suites(workspace(&[("package.json", &top.to_string())]).path());
        assert_eq!(found.len(), count, "{script}");
    }
}

#[test]
fn projects_in_subfolders_are_suites_of_their_own() {
    let root = project(&[
        ("web/package.json", JEST),
        ("services/api/pyproject.toml", "dependencies = ['shop_core>=1']"),
        ("services/api/tests/test_a.py", PYTEST),
        ("libs/core/pyproject.toml", "[project]\nname = \"Shop-Core\""),
        ("libs/core/tests/test_a.py", PYTEST),
        ("go [old]/go.mod", "module a"),
        ("go [old]/a_test.go", ""),
    ]);
    let found = suites(root.path());
    assert_eq!(demanded(&found, "web/a.js"), ["web"]);
    assert_eq!(demanded(&found, "go [old]/a.go"), ["go [old]"]);
    assert_eq!(demanded(&found, "libs/core/a.py"), ["core", "api"]);
    assert_eq!(demanded(&found, "proto/shop.proto").len(), 4);
}

#[test]
fn a_front_end_does_not_depend_on_the_code_of_the_root() {
    let found = suites(project(&[("tests/test_a.py", PYTEST), ("web/package.json", JEST)]).path());
    assert_eq!(demanded(&found, "shop/cart.py"), ["pytest"]);
    assert_eq!(demanded(&found, "openapi.json"), ["pytest", "web"]);
}

#[test]
fn samples_and_other_peoples_code_are_no_suites() {
    let files = [
        ("package.json", JEST),
        (".gitignore", "/scratch\n"),
        ("scratch/package.json", JEST),
        ("examples/a/package.json", JEST),
        ("tests/fixtures/package.json", JEST),
        ("node_modules/a/package.json", JEST),
        ("upstream/.git", ""),
        ("upstream/package.json", JEST),
        ("scripts/test_release.py", PYTEST),
    ];
    assert_eq!(commands(&files), ["npm test"]);
}

#[test]
fn a_nested_project_is_a_suite_unless_its_parent_runs_it() {
    let nested = [("test_a.py", PYTEST), ("b/setup.py", ""), ("b/test_b.py", PYTEST)];
    assert_eq!(commands(&nested), ["pytest"]);
    let narrowed = [("pytest.ini", "[pytest]\ntestpaths = test_a.py")];
    assert_eq!(commands(&[&nested[..], &narrowed].concat()), ["pytest", "cd b && pytest"]);
    let go = [("go.mod", ""), ("a_test.go", ""), ("b/go.mod", ""), ("b/b_test.go", "")];
    assert_eq!(commands(&go), ["go test ./...", "cd b && go test ./..."]);
}

#[test]
fn suites_have_distinct_names() {
    let files =
        [("a/ui/package.json", JEST), ("b/ui/package.json", JEST), ("npm/package.json", JEST)];
    let found = for_init(project(&[&files[..], &[("package.json", JEST)]].concat()).path());
    let names: Vec<_> = found.suites.iter().map(|suite| suite.name.as_str()).collect();
    assert_eq!(names, ["npm", "npm-2", "a/ui", "b/ui"]);
}
