//! `test_first` at its default level.

use super::test_first::{MUL, TEST_MUL};
use crate::support::calc::{CODE, SOURCE, TESTS, calc_with};
use crate::support::{Agent, Project};

const DIV: &str = "\n\ndef div(a, b):\n    return a / b\n";

#[test]
fn behaviour_with_no_test_draws_one_note_and_one_refusal_in_each_piece_of_work() {
    let project = calc_with("");
    let agent = Agent::new(&project);
    for name in ["first", "second"] {
        let operator = if name == "first" { MUL } else { DIV };
        agent.append(SOURCE, operator).passes().says("(test_first)").says("Before you finish");
        agent
            .append(SOURCE, &format!("\n\ndef {name}(a):\n    return a % {}\n", name.len()))
            .is_silent();
        agent.bash("pytest");
        agent.stop().refuses("no test was added").says("src/calc.py:");
        agent.stop().passes().says("no test was added").never_says("NOT VERIFIED");
        agent.stop().is_silent();
        agent.prompt("More.");
    }
}

#[test]
fn a_test_in_any_order_or_a_red_will_do() {
    let ways: [&dyn Fn(&Agent); 4] = [
        &|agent| _ = agent.append(TESTS, TEST_MUL),
        &|agent| _ = agent.edit(TESTS, "== 3\n", "== 3\n    assert mul(1, 3) == 3\n"),
        &|agent| _ = agent.write("tests/data/products.csv", "2,3,6\n"),
        &|agent| {
            agent.breaks_code();
            agent.bash("pytest");
            agent.edit(SOURCE, "BUG_add = 1\n", "");
        },
    ];
    for way in ways {
        let project = calc_with("");
        let agent = Agent::new(&project);
        agent.append(SOURCE, MUL).passes();
        way(&agent);
        agent.bash("pytest");
        agent.stop().is_silent();
    }
}

#[test]
fn the_shell_a_comment_among_the_tests_or_a_question_is_no_way_round() {
    let project = calc_with("");
    let agent = Agent::new(&project);
    agent.bash(&format!("cat >> {SOURCE} <<'EOF'{MUL}EOF"));
    agent.append(TESTS, "# mul is fine\n");
    agent.bash("pytest");
    agent.says("QUESTION: like this?").passes();
    agent.prompt("Yes.");
    agent.stop().refuses("(test_first)");
    agent.append(TESTS, TEST_MUL);
    agent.bash("pytest");
    agent.stop().is_silent();
}

#[test]
fn a_scratch_file_that_is_gone_and_moved_code_draw_nothing() {
    let project = calc_with("");
    let agent = Agent::new(&project);
    agent.write("try.py", MUL).passes();
    agent.bash("rm try.py");
    let sub = "def sub(a, b):\n    return a - b\n";
    agent.write("lib/minus.py", sub);
    agent.edit(SOURCE, sub, "from minus import sub\n");
    agent.bash("pytest");
    agent.stop().is_silent();
}

#[test]
fn two_new_files_are_not_each_others_origin() {
    let project = calc_with("");
    let agent = Agent::new(&project);
    let body = "(job.minutes for job in jobs if job.billable and job.closed)\n";
    agent.write("src/total.py", &format!("def total(jobs):\n    return sum{body}")).passes();
    agent.write("src/longest.py", &format!("def longest(jobs):\n    return max{body}")).passes();
    agent.bash("pytest");
    agent.stop().refuses("(test_first)");
}

#[test]
fn content_that_passed_before_is_not_new() {
    let project = calc_with("");
    project.write(SOURCE, format!("{CODE}{MUL}"));
    project.greenlatch(&["run"]).exits(0);
    project.write(SOURCE, CODE);
    let agent = Agent::new(&project);
    agent.append(SOURCE, MUL).passes();
    agent.stop().is_silent();
}

#[test]
fn with_run_on_stop_the_new_test_must_fail_on_the_old_source() {
    let stop_after = |test: &str| {
        let project = calc_with("[gate]\nrun_on_stop = true");
        let agent = Agent::new(&project);
        agent.append(SOURCE, MUL).passes();
        agent.append(TESTS, test);
        [agent.stop(), agent.stop()]
    };
    stop_after(TEST_MUL)[0].is_silent();
    let [first, second] = stop_after("\n\ndef test_more():\n    assert add(2, 2) == 4\n");
    first.refuses("pass without it too").says("test_more");
    second.passes().says("pass without it too");
}

#[test]
fn a_doctest_or_an_inline_test_is_a_test() {
    const CODE: &str =
        "pub fn one() -> u32 { 1 }\n#[test]\nfn is_one() { assert_eq!(one(), 1); }\n";
    const TRIPLE: &str = "pub fn triple(a: u32) -> u32 { a * 3 }\n";
    let stop_after = |more: String| {
        let config = "[[suite]]\ncommand = 'true'\nformat = 'exit-code'\n";
        let project = Project::with(&[("greenlatch.toml", config), ("src/lib.rs", CODE)]);
        let agent = Agent::new(&project);
        agent.append("src/lib.rs", &more).passes();
        agent.bash("greenlatch run");
        agent.stop()
    };
    stop_after(TRIPLE.to_owned()).refuses("(test_first)");
    stop_after(format!("/// ```\n/// assert_eq!(lib::triple(1), 3);\n/// ```\n{TRIPLE}"))
        .is_silent();
    stop_after(format!("{TRIPLE}#[test]\nfn triples() {{ assert_eq!(triple(1), 3); }}\n"))
        .never_says("test_first");
}
