//! Package managers, their scripts and their workspaces.

use super::{FULL, Fixture, NO_TEST, PARTIAL};

#[test]
fn every_manager_runs_the_same_script() {
    Fixture::new("npm test")
        .with_package(".", "shop", "eslint . && cross-env NODE_ENV=test jest --ci")
        .covers(
            FULL,
            &[
                "npm test",
                "npm t --silent",
                "npm run -s test -- --verbose",
                "pnpm test --runInBand",
                "yarn run test",
                "bun run test",
                "node --run test",
                "cd src && npm test",
            ],
        )
        .covers(FULL, &["eslint . && npx jest", "yarn eslint . && yarn jest"])
        .covers(FULL, &["npx eslint . && pnpm exec jest", "eslint . && npm exec -- jest"])
        .covers(PARTIAL, &["npx jest", "eslint .; npx jest", "eslint src && npx jest"])
        .covers(PARTIAL, &["npm test -- -t a", "npm test cart", "yarn test -o", "npm test -- $A"])
        .covers("none full", &["bun test"])
        .covers(
            NO_TEST,
            &["npm install", "npm run build", "npm test -- --listTests", "yarn add a"],
        );
}

#[test]
fn scripts_call_scripts() {
    let scripts = r#"{"scripts": {
        "test": "npm run lint && npm run unit && npm run e2e", "lint": "eslint .",
        "unit": "vitest run", "e2e": "mocha e2e", "fast": "npm run unit -- -t fast"}}"#;
    Fixture::new("npm test")
        .with("package.json", &format!("\u{feff}{scripts}"))
        .covers(FULL, &["yarn test"])
        .covers(PARTIAL, &["npm run unit", "npm run e2e", "npm run fast", "npx vitest run"])
        .covers(NO_TEST, &["npm run lint"]);
}

#[test]
fn a_script_with_an_unknown_runner_counts_as_a_whole() {
    Fixture::new("npm test")
        .with_package(".", "shop", "jasmine")
        .covers(FULL, &["pnpm test", "npx jasmine"])
        .covers(PARTIAL, &["npm test -- --match a"]);
    Fixture::new("npm test").with("package.json", "{ broken").covers(FULL, &["npm test"]);
}

fn monorepo(suites: &[(&str, &str, &str)]) -> Fixture {
    Fixture::of(suites)
        .with_package(".", "top", "turbo run test")
        .with_package("packages/a", "@shop/a", "jest")
        .with_package("packages/b", "b", "vitest run")
}

#[test]
fn a_workspace_command_runs_each_packages_suite() {
    monorepo(&[("a", "packages/a", "pnpm test"), ("b", "packages/b", "pnpm test")])
        .covers(
            "a full, b full",
            &[
                "pnpm -r test",
                "npm test",
                "npm test --workspaces --if-present",
                "npx turbo run test --force",
                "pnpm turbo test",
                "yarn workspaces foreach -A run test",
                "bun run --filter '*' test",
                "pnpm --filter './packages/*' test",
            ],
        )
        .covers(
            "a full",
            &[
                "pnpm --filter @shop/a test",
                "pnpm -F a run test",
                "pnpm --filter '@shop/*' exec jest",
                "npm test -w packages/a",
                "npm --prefix packages/a test",
                "yarn workspace @shop/a test",
                "turbo run test --filter=!b",
                "cd packages/a && npm test",
            ],
        )
        .covers("b partial", &["pnpm --filter b test -t adds", "turbo test --filter b -- cart"])
        .covers(NO_TEST, &["pnpm -r build", "turbo run lint"]);
}

#[test]
fn a_workspace_command_can_be_the_suite() {
    monorepo(&[("s", ".", "npm test")])
        .covers(FULL, &["npm test", "turbo run test", "pnpm -r test"])
        .covers(PARTIAL, &["turbo run test --filter b", "cd packages/a && npm test"]);
}

#[test]
fn nx_runs_the_scripts_of_its_projects() {
    let packages = monorepo(&[("a", "packages/a", "npm test"), ("b", "packages/b", "npm test")]);
    packages
        .covers(
            "a full, b full",
            &["npx nx run-many -t test", "yarn nx run-many --targets=lint,test"],
        )
        .covers(
            "b full",
            &["nx test b", "nx run b:test --skip-nx-cache", "nx run-many -t test --exclude a"],
        )
        .covers("b partial", &["nx test b -- cart", "nx test b --testNamePattern=adds"])
        .covers(NO_TEST, &["nx build b", "nx run-many -t lint", "nx graph"]);
    packages.write("packages/b/project.json", r#"{"targets": {"test": {"command": "true"}}}"#);
    packages.covers("a full", &["nx run-many -t test"]);
    monorepo(&[("s", ".", "npx nx run-many -t test lint")])
        .covers(FULL, &["pnpm nx run-many -t lint,test --parallel 2 --output-style=static"])
        .covers(
            PARTIAL,
            &["nx run-many -t test", "nx affected -t test lint", "nx test b", "pnpm -r test"],
        );
}

#[test]
fn a_check_of_coverage_in_the_config_counts() {
    Fixture::new("nyc mocha")
        .with(".nycrc.json", r#"{"check-coverage": true}"#)
        .covers(FULL, &["npx nyc -r text mocha"])
        .covers(PARTIAL, &["mocha", "nyc --no-check-coverage mocha"]);
}

#[test]
fn a_deno_task_is_its_line() {
    Fixture::new("deno task test")
        .with("deno.json", r#"{"tasks": {"test": {"command": "deno lint && deno test -A"}}}"#)
        .covers(FULL, &["deno task test --parallel", "deno lint && deno test --allow-all"])
        .covers(PARTIAL, &["deno test -A", "deno task test a_test.ts"]);
}
