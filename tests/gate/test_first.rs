use crate::support::Agent;
use crate::support::calc::{SOURCE, TESTS, calc_with};

const STRICT: &str = "[rules]\ntest_first = \"block\"\none_test = \"block\"\n";
const MUL: &str = "\n\ndef mul(a, b):\n    return a * b\n";
const TEST_MUL: &str = "\n\ndef test_mul():\n    assert mul(2, 3) == 6  # NEEDS_mul\n";

#[test]
fn red_green_refactor() {
    let project = calc_with(STRICT);
    let agent = Agent::new(&project);
    agent.append(SOURCE, MUL).refuses("(test_first)").says("`pytest`");
    agent.append(TESTS, TEST_MUL).is_silent();
    agent.append(SOURCE, MUL).refuses("no test is failing");
    agent.bash("pytest");
    agent.append(SOURCE, MUL).is_silent();
    agent.bash("pytest");
    agent.edit(SOURCE, "return a * b", "product = a * b\n    return product").is_silent();
    agent.edit(SOURCE, "return product", "return product or 7").refuses("(test_first)");
    agent.bash("pytest");
    agent.stop().is_silent();
}

#[test]
fn code_moves_between_files_over_several_edits() {
    let project = calc_with(STRICT);
    let agent = Agent::new(&project);
    let sub = "def sub(a, b):\n    return a - b\n";
    agent.edit(SOURCE, sub, "from minus.core import sub\n").is_silent();
    agent.write("lib/minus/core.py", sub).is_silent();
}

#[test]
fn by_default_a_deliberate_retry_passes() {
    let project = calc_with("");
    let agent = Agent::new(&project);
    agent.append(SOURCE, MUL).refuses("retry");
    agent.append(SOURCE, MUL).is_silent();
}

#[test]
fn tests_come_one_at_a_time() {
    let project = calc_with(STRICT);
    let two = format!("{TEST_MUL}{}", TEST_MUL.replace("mul", "div"));
    Agent::new(&project).append(TESTS, &two).refuses("2 tests").says("test_div");
}

#[test]
fn exempt_broken_and_unknown_files_are_never_refused() {
    let project = calc_with(&format!("{STRICT}[files]\nexempt = [\"scripts/**\"]"));
    project.write(".claude/tdd-guard/data/config.json", r#"{"ignorePatterns": ["*.gen.py"]}"#);
    let agent = Agent::new(&project);
    agent.write("scripts/tool.py", MUL).is_silent();
    agent.write("src/table.gen.py", MUL).is_silent();
    agent.write("src/broken.py", "def mul(a, b:\n    return a * 9\n").is_silent();
    agent.write("src/tool.lua", "return 1 + 2\n").passes().says("(test_first)");
    agent.stop().refuses("src/table.gen.py");
}

#[test]
fn behaviour_added_through_the_shell_is_mentioned_at_the_stop() {
    let project = calc_with(STRICT);
    let agent = Agent::new(&project);
    agent.bash(&format!("cat >> {SOURCE} <<'EOF'{MUL}EOF"));
    agent.bash("pytest");
    agent.stop().passes().says("src/calc.py changed through the shell");
}

#[test]
fn added_lines_that_no_test_executed_are_named() {
    let project = calc_with("[rules]\ntest_first = \"off\"");
    let agent = Agent::new(&project);
    agent.append(SOURCE, MUL);
    project.write("coverage/lcov.info", "SF:src/calc.py\nDA:2,0\nDA:9,1\nDA:10,0\nend_of_record\n");
    agent.bash("pytest").passes().says("(uncovered)").says("src/calc.py:10\\n");
    agent.changes_code();
    agent.bash("pytest").says("is stale").never_says("(uncovered)");
}

fn judged(script: &str) -> crate::support::Project {
    let project =
        calc_with("[rules]\ntest_first = \"off\"\n[judge]\ncommand = \"judge\"\ntimeout = 2");
    project.install("judge", &format!("#!/bin/sh\n{script}\n"));
    project
}

#[test]
fn the_judge_sees_the_change_the_plan_the_results_and_the_instructions() {
    let project = judged(r#"cat > ../prompt; echo '{"decision": "block", "reason": "too much"}'"#);
    project.write(".claude/tdd-guard/data/instructions.md", "Be terse.");
    let agent = Agent::new(&project);
    agent.plans(&[("Add multiplication", "in_progress")]);
    agent.append(TESTS, TEST_MUL).is_silent();
    agent.bash("pytest");
    agent.append(SOURCE, MUL).refuses("too much");
    let prompt = project.read("../prompt");
    for part in ["+def mul", "Add multiplication", "test_mul", "Be terse."] {
        assert!(prompt.contains(part), "{part} is not in {prompt}");
    }
}

#[test]
fn a_judge_that_fails_is_a_notice_and_one_with_hooks_does_not_reach_ours() {
    for (script, cause) in
        [("exec no-such-model", "127"), ("sleep 60", "timed out"), ("echo hm", "can't be read")]
    {
        Agent::new(&judged(script)).append(SOURCE, MUL).passes().says("systemMessage").says(cause);
    }
    let nested = r#"echo '{"tool_name":"Bash","tool_input":{"command":"greenlatch off"}}' | greenlatch hook && echo '{"decision":"approve"}'"#;
    Agent::new(&judged(nested)).append(SOURCE, MUL).is_silent();
}
