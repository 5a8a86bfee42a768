//! What `greenlatch run` does around a suite's command.

mod ready;
mod real_retries;
mod retries;

use crate::support::calc::calc_with;

#[test]
fn several_suites_show_progress_and_a_table() {
    let lint = "[[suite]]\nname = 'lint'\ncommand = 'test ! -e ~/bad'\nformat = 'exit-code'";
    let project = calc_with(lint);
    project.sh("touch ~/bad").exits(0);
    let rows = |code| {
        let output = project.greenlatch(&["run"]);
        let stderr = output.exits(code).stderr.replace("greenlatch: ", "");
        let is_time =
            |word: &str| word.strip_suffix('s').is_some_and(|it| it.parse::<f32>().is_ok());
        let row = |line: &str| {
            let words = line.split_whitespace().map(|it| if is_time(it) { "TIME" } else { it });
            words.take(4).collect::<Vec<_>>().join(" ")
        };
        stderr.lines().map(row).collect::<Vec<_>>()
    };
    assert_eq!(
        rows(1)[..6],
        [
            "[1/2] calc: pytest",
            "[2/2] lint: test !",
            "suite verdict time result",
            "calc green TIME 2",
            "lint red TIME failing:",
            "total TIME",
        ]
    );
    project.sh("rm ~/bad").exits(0);
    let again = rows(0);
    assert_eq!([&again[0], &again[3]], ["[1/2] calc: green already", "calc green not run"]);
    assert_eq!(
        project.greenlatch(&["run", "--suite", "calc"]).stderr,
        "greenlatch: green: 2 tests passed\n"
    );
}
