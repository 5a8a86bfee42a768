//! Only the packages that a change can affect are demanded.

use super::observed;
use crate::support::Project;

#[test]
fn cargo_needs_the_changed_packages_and_their_dependents() {
    let project = Project::with(&[
        (".gitignore", "target\n"),
        ("Cargo.toml", "[workspace]\nresolver = '2'\nmembers = ['base', 'app', 'other']\n"),
    ]);
    for (name, needs) in [("base", ""), ("app", "base.path = '../base'"), ("other", "")] {
        let manifest = format!("package.name = '{name}'\n[dependencies]\n{needs}\n");
        project.write(&format!("{name}/Cargo.toml"), manifest);
        project.write(&format!("{name}/src/lib.rs"), "#[test] fn works() { assert!(true); }\n");
    }
    project.greenlatch(&["run"]).exits(0);
    project.commit();

    project.sh("echo 'pub fn a() {}' >> base/src/lib.rs").exits(0);
    observed(&project, "cargo test -p base");
    project.is("partial");
    observed(&project, "cargo test -p other");
    project.is("partial");
    observed(&project, "cd app && cargo test");
    project.is("green");

    project.sh("echo 'pub fn a() {}' >> other/src/lib.rs").exits(0);
    project.sh("greenlatch run -- cargo test -p other").exits(0);
    project.is("green");
    project.sh("echo '[profile.test]' >> Cargo.toml").exits(0);
    observed(&project, "cargo test -p other");
    project.is("partial");
}

/// `app` depends on `base`, and `other` stands alone.
fn packages(top: &[(&str, &str)], version: &str) -> Project {
    let project = Project::with(top);
    project.write(".gitignore", "node_modules\n");
    for (name, needs) in [("base", ""), ("app", &*format!(r#""base": "{version}""#)), ("other", "")]
    {
        let manifest = format!(
            r#"{{"name": "{name}", "version": "1.0.0", "dependencies": {{{needs}}},
                 "scripts": {{"test": "node --test"}}}}"#
        );
        let used = if name == "app" { "base" } else { "./index.js" };
        let test = format!(
            "require('node:test')('one', () => require('node:assert').ok(require('{used}')));"
        );
        project.write(&format!("packages/{name}/package.json"), manifest);
        project.write(&format!("packages/{name}/index.js"), "module.exports = 1;\n");
        project.write(&format!("packages/{name}/one.test.js"), test);
    }
    project
}

/// `all` tests every package, and `one` the package whose name follows.
fn follows_dependents(project: &Project, all: &str, one: &str) {
    project.commit();
    observed(project, all).never_says("does not count");
    project.is("green");

    project.write("packages/other/index.js", "module.exports = 2;\n");
    observed(project, &one.replace("{}", "other"));
    project.is("green");

    project.write("packages/base/index.js", "module.exports = 2;\n");
    observed(project, &one.replace("{}", "base"));
    assert!(project.is("stale")["next"].as_str().unwrap().contains("packages/app"));
    assert_eq!(project.greenlatch(&["run"]).exits(0).text().matches("# tests 1").count(), 1);

    project.write("packages/base/index.js", "module.exports = 0;\n");
    observed(project, &format!("{all} || true"));
    project.is("red");
    project.write("packages/base/index.js", "module.exports = 3;\n");
    project.sh(&format!("greenlatch run -- {all}")).exits(0);
    project.is("green");
}

#[test]
#[ignore = "needs npm; .ci/run runs it"]
fn npm_workspaces() {
    let project = packages(&[("package.json", r#"{"workspaces": ["packages/*"]}"#)], "*");
    project.sh("npm install --offline --no-audit").exits(0);
    follows_dependents(&project, "npm test --workspaces", "npm test -w {}");
}

#[test]
#[ignore = "needs pnpm; .ci/run runs it"]
fn pnpm_workspaces() {
    let top = [("package.json", "{}"), ("pnpm-workspace.yaml", "packages:\n  - packages/*\n")];
    let project = packages(&top, "workspace:*");
    project.sh("pnpm install --offline").exits(0);
    follows_dependents(&project, "pnpm -r test", "pnpm --filter {} test");
}
