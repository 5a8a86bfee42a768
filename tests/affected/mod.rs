//! `greenlatch run --affected` and `stop_needs = "affected"`.

mod ecosystems;
mod gate;
mod pytest;

use crate::support::Project;

fn config(command: &str) -> String {
    format!(
        "[[suite]]\nname = 'unit'\ncommand = '{command}'\nstop_needs = 'affected'\n[rules]\ntest_first = 'off'\n"
    )
}

/// A project on which a full run has passed.
fn passed(command: &str, files: &[(&str, &str)]) -> Project {
    let project = Project::with(&[files, &[("greenlatch.toml", &config(command))]].concat());
    project.greenlatch(&["run"]).exits(0);
    project
}

/// The units that `--list` names, or `all`.
fn listed(project: &Project) -> String {
    let list = project.greenlatch(&["run", "--affected", "--list"]);
    if list.exits(0).stdout.contains("all tests are needed") {
        return "all".to_owned();
    }
    let units = list.stdout.lines().filter_map(|line| line.strip_prefix("  ")?.split(": ").next());
    units.collect::<Vec<_>>().join(" ")
}

/// Makes each change by itself, and compares what is then listed.
#[track_caller]
fn selects(project: &Project, cases: &[(&str, &str)]) {
    let found = |(change, _): &(&str, &str)| {
        project.sh(change).exits(0);
        let units = listed(project);
        project.sh("git checkout -q . && git clean -qfd").exits(0);
        format!("{change} => {units}")
    };
    let expected: Vec<_> = cases.iter().map(|(change, all)| format!("{change} => {all}")).collect();
    assert_eq!(cases.iter().map(found).collect::<Vec<_>>().join("\n"), expected.join("\n"));
}
