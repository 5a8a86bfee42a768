//! Each way to install: the binary lands outside the checkout, and does the main job from there.

use std::fs;
use std::process::Command;

use serde_json::Value;

use crate::examples::{example, walk_through};
use crate::support::{BINARY, Output, Project, repository};

const VERSION: &str = env!("CARGO_PKG_VERSION");

fn committed(file: &str) -> String {
    fs::read_to_string(repository().join(file)).unwrap()
}

/// Runs a program of packaging/ beside the project.
fn packaging(project: &Project, program: &str, arguments: &[&str]) -> Output {
    let mut command = project.command("python3");
    command.arg(repository().join("packaging").join(program)).args(arguments);
    command.current_dir(project.scratch.path()).output().unwrap().into()
}

/// `installed` is the program itself, with no launcher before it, and it works.
fn does_the_main_job(project: &Project, installed: &str) {
    let start = &fs::read(project.path(installed)).unwrap()[..4];
    assert_eq!(start, &fs::read(BINARY).unwrap()[..4]);
    walk_through(project, installed, "src/lib.rs");
    let set_up =
        format!("PATH=\"$(dirname {installed}):$PATH\"; greenlatch init && greenlatch doctor");
    project.sh(&set_up).exits(0).says("prefix/bin/greenlatch").says("refused an untested change");
}

fn packed_and_installed(kind: &str, install: &str) {
    let project = example("rust");
    packaging(&project, "pack.py", &[BINARY, "--only", kind]).exits(0);
    project.sh(&format!("cd .. && {install}")).exits(0);
    does_the_main_job(&project, "../prefix/bin/greenlatch");
}

#[test]
#[ignore = "needs Python and npm; .ci/run runs it"]
fn npm() {
    packed_and_installed("npm", "npm install --offline --global --prefix prefix ./dist/*.tgz");
}

#[test]
#[ignore = "needs Python; .ci/run runs it"]
fn wheel() {
    let install = "python3 -m venv prefix && prefix/bin/pip install --no-index dist/*.whl";
    packed_and_installed("wheel", install);
}

#[test]
#[ignore = "needs Python; .ci/run runs it"]
fn archive() {
    packed_and_installed("archive", "mkdir -p prefix/bin && tar -xf dist/*.tar.gz -C prefix/bin");
}

#[test]
#[ignore = "needs a git checkout, and builds the binary twice more; .ci/run runs it"]
fn cargo_install_from_a_path_and_from_a_git_url() {
    let url = format!("file://{}", repository().display());
    for source in [&["--path", "gate"][..], &["--git", &url, "greenlatch"]] {
        let project = example("rust");
        let mut install = Command::new(env!("CARGO"));
        install.current_dir(repository()).args(["install", "--locked", "--debug"]).args(source);
        install.arg("--root").arg(project.scratch.path().join("prefix"));
        // A folder of its own, so that the binary which other tests are using stays in place.
        install.args(["--target-dir", concat!(env!("CARGO_TARGET_TMPDIR"), "/install")]);
        Output::from(install.output().unwrap()).exits(0);
        does_the_main_job(&project, "../prefix/bin/greenlatch");
    }
}

#[test]
#[ignore = "needs pre-commit; .ci/run runs it"]
fn the_pre_commit_hooks_stop_an_untested_and_a_red_commit() {
    let hooks = Project::with(&[(".pre-commit-hooks.yaml", &committed(".pre-commit-hooks.yaml"))]);
    let (url, rev) = (hooks.root.display(), hooks.sh("git rev-parse HEAD").stdout);
    let project = example("rust");
    let commit_with = |id: &str| {
        let config = format!("repos:\n- repo: {url}\n  rev: {rev}  hooks:\n  - id: {id}\n");
        project.write(".pre-commit-config.yaml", config);
        project.sh("git add -A && git commit -m change")
    };
    project.sh("pre-commit install").exits(0);
    commit_with("greenlatch-check").exits(1).says("missing");
    commit_with("greenlatch").exits(0).says("Passed");
    project.write("src/lib.rs", project.read("src/lib.rs").replace("100 - ", "100 + "));
    commit_with("greenlatch").exits(1).says("red");
}

/// The start of a static program for a platform, as far as pack.py reads it.
fn header(fields: &[(usize, &[u8])]) -> [u8; 128] {
    let mut header = [0; 128];
    for (offset, bytes) in fields {
        header[*offset..][..bytes.len()].copy_from_slice(bytes);
    }
    header
}

#[test]
#[ignore = "needs Python; .ci/run runs it"]
fn each_released_platform_is_told_from_its_header_and_reaches_the_formula() {
    let project = Project::without_git();
    let platforms = [
        (header(&[(0, b"\x7fELF"), (18, b"\x3e")]), "linux-x64", "musllinux_1_1_x86_64.whl"),
        (header(&[(0, b"\x7fELF"), (18, b"\xb7")]), "linux-arm64", "musllinux_1_1_aarch64.whl"),
        (header(&[(0, b"\xcf\xfa\xed\xfe\x07\0\0\x01")]), "darwin-x64", "10_12_x86_64.whl"),
        (header(&[(0, b"\xcf\xfa\xed\xfe\x0c\0\0\x01")]), "darwin-arm64", "11_0_arm64.whl"),
        (header(&[(0, b"MZ"), (60, b"\x40"), (68, b"\x64\x86")]), "win32-x64", "win_amd64.whl"),
    ];
    for (header, npm, wheel) in platforms {
        project.write("program", header);
        packaging(&project, "pack.py", &["project/program"]).exits(0).says(npm).says(wheel);
    }
    let formula = packaging(&project, "homebrew.py", &["dist", "https://example.invalid/#{a}"]);
    formula.exits(0).says(r"/\#{a}/releases/").says("greenlatch-aarch64-apple-darwin.tar.gz");
    project.write("program", "#!/bin/sh\n");
    packaging(&project, "pack.py", &["project/program"]).exits(2).says("not a program");
}

#[test]
fn the_claude_code_plug_in_has_the_hooks_that_init_writes() {
    let project = Project::new();
    project.greenlatch(&["init"]).exits(0);
    let texts = [
        project.read(".claude/settings.json"),
        committed("packaging/claude-code/hooks/hooks.json"),
    ];
    let [written, packed] = texts.map(|text| serde_json::from_str::<Value>(&text).unwrap());
    assert_eq!(packed, written);
}

#[test]
fn every_manifest_has_the_binarys_version() {
    for file in [
        "packaging/claude-code/.claude-plugin/plugin.json",
        "reporters/jest/package.json",
        "reporters/vitest/package.json",
        "reporters/pytest/pyproject.toml",
    ] {
        let text = committed(file);
        let line = text.lines().find(|line| line.contains("version")).unwrap();
        assert!(line.contains(&format!("\"{VERSION}\"")), "{file}: {line}");
    }
}
