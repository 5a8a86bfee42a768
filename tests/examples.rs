//! Each example does what examples/README.md says.

use std::env;
use std::os::unix::fs::symlink;
use std::path::PathBuf;

use crate::support::{Project, repository};

/// A checkout that holds a copy of the example.
pub fn example(name: &str) -> Project {
    let project = Project::new();
    let mut copy = project.command("cp");
    copy.arg("-R").arg(repository().join("examples").join(name).join(".")).arg(".");
    assert!(copy.status().unwrap().success());
    project.sh("rm -rf .claude target node_modules").exits(0);
    project.commit();
    project
}

/// Where jest and vitest are installed.
pub fn node_modules() -> PathBuf {
    env::var_os("GREENLATCH_TEST_NODE_MODULES").expect("run this with `just test-real`").into()
}

/// Green, stale, red and green again, with the `greenlatch` that the shell words `binary` start.
pub fn walk_through(project: &Project, binary: &str, source: &str) {
    let greenlatch = |arguments: &str| project.sh(&format!("{binary} {arguments}"));
    greenlatch("check").exits(1).says("missing");
    greenlatch("run").exits(0).says("green");
    greenlatch("check").exits(0);
    let right = project.read(source);
    project.write(source, right.replace("100 - discount", "100 + discount"));
    greenlatch("check").exits(1).says("stale").says(source);
    greenlatch("run").exits(1);
    let failing = &greenlatch("check --json").exits(1).json()["failing"];
    assert!(failing[0].as_str().unwrap().contains("discount"), "{failing}");
    project.write(source, right);
    greenlatch("check").exits(0).says("green");
}

#[test]
fn rust() {
    walk_through(&example("rust"), "greenlatch", "src/lib.rs");
}

#[test]
#[ignore = "needs pytest; .ci/run runs it"]
fn python() {
    walk_through(&example("python"), "greenlatch", "cart.py");
}

#[test]
#[ignore = "needs jest; .ci/run runs it"]
fn jest() {
    let project = example("jest");
    symlink(node_modules(), project.scratch.path().join("node_modules")).unwrap();
    walk_through(&project, "greenlatch", "cart.js");
}

#[test]
#[ignore = "needs bun; .ci/run runs it"]
fn bun() {
    walk_through(&example("bun"), "greenlatch", "cart.js");
}
