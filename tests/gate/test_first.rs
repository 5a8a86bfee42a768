use serde_json::json;

use crate::support::calc::{SOURCE, TESTS, calc_with};
use crate::support::{Agent, Project};

pub const STRICT: &str = "[rules]\ntest_first = \"block\"\none_test = \"block\"\n";
pub const MUL: &str = "\n\ndef mul(a, b):\n    return a * b\n";
pub const TEST_MUL: &str = "\n\ndef test_mul():\n    assert mul(2, 3) == 6  # NEEDS_mul\n";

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

/// The syntax alone can't tell this from a refactor.
const DOUBTFUL: [&str; 2] = ["return a - b", "return functools.reduce(minus, [b], a)"];
const TEST_LESS: &str = "\n\ndef test_less():\n    assert sub(1, 2) == -1\n";

#[test]
fn a_new_test_is_run_before_the_code_changes() {
    let project = calc_with(STRICT);
    let agent = Agent::new(&project);
    agent.bash("pytest");
    agent.append(TESTS, TEST_LESS).is_silent();
    let refusal = agent.edit(SOURCE, DOUBTFUL[0], DOUBTFUL[1]);
    refusal.refuses("`test_less` in tests/test_calc.py is new").says("run `pytest`");
    // It passes, so it was a test of what the code does already.
    agent.bash("pytest -k test_less");
    agent.edit(SOURCE, DOUBTFUL[0], DOUBTFUL[1]).is_silent();
}

#[test]
fn stubs_renames_and_more_tests_may_follow_a_new_test() {
    let project = calc_with(STRICT);
    let agent = Agent::new(&project);
    agent.bash("pytest");
    agent.append(TESTS, TEST_MUL).is_silent();
    agent.append(SOURCE, "\n\ndef mul(a, b):\n    raise NotImplementedError\n").is_silent();
    agent.edit(SOURCE, "def sub(a, b):", "def sub(a, b, floor=None):").is_silent();
    agent.edit(SOURCE, "(a, b):\n    return a + b", "(x, y):\n    return x + y").is_silent();
    agent.append(TESTS, TEST_LESS).is_silent();
}

#[test]
fn a_renamed_test_is_no_sign_of_new_behaviour_and_the_default_level_asks_for_no_order() {
    let project = calc_with(STRICT);
    let agent = Agent::new(&project);
    agent.bash("pytest");
    agent.edit(TESTS, "test_sub", "test_difference").is_silent();
    agent.edit(SOURCE, DOUBTFUL[0], DOUBTFUL[1]).is_silent();

    let project = calc_with("");
    let agent = Agent::new(&project);
    agent.bash("pytest");
    agent.append(TESTS, TEST_LESS).is_silent();
    agent.edit(SOURCE, DOUBTFUL[0], DOUBTFUL[1]).is_silent();
}

#[test]
fn an_inline_test_may_be_written_alone_but_not_with_its_fix() {
    let config = format!("[[suite]]\ncommand = 'true'\nformat = 'exit-code'\n{STRICT}");
    let code = "pub fn is_on(flag: Result<bool, ()>) -> bool {\n    flag.is_ok()\n}\n";
    let test = "#[test]\nfn off() {\n    assert!(!is_on(Ok(false)));\n}\n";
    let project = Project::with(&[("src/lib.rs", code), ("greenlatch.toml", &config)]);
    let agent = Agent::new(&project);
    agent.bash("greenlatch run");
    let fixed = code.replace("is_ok()", "unwrap_or(false)");
    agent.write("src/lib.rs", &format!("{fixed}{test}")).refuses("`off` in src/lib.rs is new");
    agent.write("src/lib.rs", &format!("{code}{test}")).is_silent();
    agent.write("src/lib.rs", &format!("{fixed}{test}")).refuses("to see it fail");
}

#[test]
fn behaviour_that_passed_as_a_refactors_next_step_is_mentioned_at_the_stop() {
    for (step, is_new) in [("if b: return a\n    return a - b", true), ("return (a - b)", false)] {
        let project = calc_with(STRICT);
        project.write("src/names.py", "def first(names):\n    return names[0]\n");
        let agent = Agent::new(&project);
        agent
            .edit("src/names.py", "(names):\n    return names", "(it):\n    return it")
            .is_silent();
        agent.edit(SOURCE, "return a - b", step).is_silent();
        agent.bash("pytest");
        match is_new {
            true => _ = agent.stop().passes().says("taken together").says("src/calc.py:6"),
            false => agent.stop().is_silent(),
        }
    }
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
fn a_caller_may_follow_a_rename_in_a_distant_file() {
    let project = calc_with(STRICT);
    project.write("lib/model/job.py", "class Job:\n    banned: list\n");
    project
        .write("app/plan.py", "def clashes(job, team):\n    return job.banned + team.excludes\n");
    let agent = Agent::new(&project);
    agent.edit("app/plan.py", "job.banned", "job.excludes").refuses("(test_first)");
    agent.edit("lib/model/job.py", "banned", "excludes").is_silent();
    agent.edit("app/plan.py", "job.banned", "job.excludes").is_silent();
}

#[test]
fn debug_prints_and_stories_draw_nothing() {
    let project = calc_with(STRICT);
    let agent = Agent::new(&project);
    agent.edit(SOURCE, "return a - b", "print('a is', a)\n    return a - b").is_silent();
    agent.edit(SOURCE, "return a - b", "print('b is', b)\n    return a - b").is_silent();
    agent
        .write("src/Sum.stories.jsx", "export const Big = () => <Sum of={[9, 9]} />;\n")
        .is_silent();
    agent.bash("pytest");
    agent.stop().is_silent();
}

#[test]
fn tests_come_one_at_a_time() {
    let project = calc_with(STRICT);
    let two = format!("{TEST_MUL}{}", TEST_MUL.replace("mul", "div"));
    Agent::new(&project).append(TESTS, &two).refuses("2 tests").says("test_div");
}

const TWO_OF_OLD_CODE: &str = "\n\ndef test_zero():\n    assert add(0, 0) == 0\n\n\n\
                               def test_less():\n    assert isinstance(sub(1, 2), int)\n";

#[test]
fn tests_of_existing_behaviour_come_in_any_number() {
    let project = calc_with(STRICT);
    project.write("src/other.py", MUL);
    let agent = Agent::new(&project);
    agent.append(TESTS, TWO_OF_OLD_CODE).is_silent();
    let unimported = "def test_one():\n    assert mul(1, 1) == 1\n\n\ndef test_nil():\n    assert mul(0, 1) == 0\n";
    agent.write("tests/test_more.py", unimported).is_silent();
    let by_helper =
        unimported.replace("mul", "twice") + "\n\ndef twice(a, b):\n    return add(a, b)\n";
    agent.write("tests/test_helped.py", &by_helper).is_silent();
    let prints = |name: &str| {
        format!(
            "def test_{name}(capsys):\n    add(1, 2)\n    assert capsys.readouterr().{name} == ''\n"
        )
    };
    agent.write("tests/test_quiet.py", &(prints("out") + &prints("err"))).is_silent();
}

#[test]
fn several_new_tests_that_turn_out_to_fail_are_objected_to_once() {
    for (failing, is_refused) in [("BUG_zero = BUG_less = 1\n", true), ("BUG_zero = 1\n", false)] {
        let project = calc_with(STRICT);
        project.write("src/bugs.py", failing);
        let agent = Agent::new(&project);
        agent.append(TESTS, TWO_OF_OLD_CODE).is_silent();
        agent.bash("pytest");
        if is_refused {
            agent.append(SOURCE, MUL).refuses("(one_test)").says("test_zero, test_less");
        }
        agent.append(SOURCE, MUL).is_silent();
    }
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

#[test]
fn coverage_that_earlier_work_left_behind_draws_no_notice() {
    let project = calc_with("[rules]\ntest_first = \"off\"");
    project.write("coverage/lcov.info", "SF:src/calc.py\nDA:2,0\nend_of_record\n");
    project.sh("touch -t 202001010000 coverage/lcov.info").exits(0);
    let agent = Agent::new(&project);
    agent.changes_code();
    agent.bash("pytest").is_silent();
    agent.stop().is_silent();
}

const PRICE: &str = "def price(count):\n    return count * 90 if count > 10 else count * 100\n";

#[test]
fn code_moves_from_anywhere_and_by_any_steps() {
    let steps: [&dyn Fn(&Agent); 4] = [
        &|_| {},
        &|agent| agent.bash("rm -r src/shop").is_silent(),
        &|agent| agent.bash("rm src/shop/price.py").is_silent(),
        &|agent| {
            agent.write("src/shop/price.py", "").is_silent();
            agent.bash("pytest").is_silent();
        },
    ];
    for first_steps in steps {
        let project = calc_with(STRICT);
        project.write("src/shop/price.py", PRICE);
        let agent = Agent::new(&project);
        agent.bash("pytest");
        first_steps(&agent);
        agent.write("lib/till/sums.py", &PRICE.replace("90", "85")).refuses("(test_first)");
        agent.write("lib/till/sums.py", PRICE).is_silent();
    }
}

#[test]
fn tests_move_from_a_distant_folder() {
    let project = calc_with(STRICT);
    let agent = Agent::new(&project);
    agent.write("lib/deep/down/test_sums.py", &project.read(TESTS)).is_silent();
}

#[test]
fn set_up_and_examples_need_no_failing_test() {
    let project = calc_with(&format!("{STRICT}[files]\nexempt = [\"!benchmarks/**\"]"));
    let agent = Agent::new(&project);
    for path in ["setup.py", "docs/conf.py", "api/noxfile.py", "examples/shop.py"] {
        agent.write(path, PRICE).is_silent();
    }
    for path in ["jest.config.js", "web/vitest.setup.ts", ".eslintrc.js"] {
        agent.write(path, "export default { dir: process.cwd() };\n").is_silent();
    }
    for path in ["src/setup.py", "src/docs/page.py", "benchmarks/product.py"] {
        agent.write(path, &PRICE.replace("90", "85")).refuses("(test_first)");
    }
}

#[test]
fn a_language_that_no_suite_runs_gets_only_a_warning() {
    let code = "export const twice = (a) => a * 2;\n";
    let project = calc_with(STRICT);
    Agent::new(&project).write("static/menu.js", code).passes().says("(test_first)");
    let project = calc_with(&format!("[[suite]]\ncommand = \"npx vitest run\"\n{STRICT}"));
    Agent::new(&project).write("static/menu.js", code).refuses("`npx vitest run`");
}

#[test]
fn a_refactor_may_begin_far_from_the_code_that_it_changes() {
    let project = calc_with(&format!("[[suite]]\ncommand = 'vitest'\n{STRICT}"));
    project.write("src/shop/price.py", PRICE);
    project.write("web/a/sums.js", "export function total(all) { return all.length * 2; }\n");
    let caller =
        "import * as sums from '../a/sums';\nexport const show = (all) => sums.total(all);\n";
    project.write("web/b/page.js", caller);
    let agent = Agent::new(&project);
    agent.write("lib/till/bulk.py", "def is_bulk(count):\n    return count > 10\n").is_silent();
    agent.edit("web/b/page.js", "total(all)", "total(all) + 7").refuses("(test_first)");
    agent.edit("web/b/page.js", "sums.total", "sums.amount").is_silent();
}

#[test]
fn straight_quotes_in_an_edit_stand_for_the_files_curly_ones() {
    let project = calc_with(STRICT);
    project.write(SOURCE, "def greet():\r\n    return \"say \u{201c}hi\u{201d} now\"\r\n");
    let input = json!({"file_path": SOURCE, "old_string": "say \"hi\" now", "new_string": "say \"hi\" later"});
    Agent::new(&project).asks("Edit", input).refuses("(test_first)");
}

#[test]
fn a_throw_away_script_needs_no_test() {
    let script = "for n in [1, 2]:\n    if n > 1:\n        print(n * 7)\n";
    let project = calc_with(STRICT);
    project.write("check.py", "");
    let agent = Agent::new(&project);
    for path in ["check.py", "checkout.py", "src/debug.py"] {
        agent.write(path, script).refuses("(test_first)");
    }
    agent.write("debug.py", "def div(a, b):\n    return a // b\n").refuses("(test_first)");
    for path in ["repro.py", "verify_fix.py", "tmp/a.py"] {
        agent.write(path, script).is_silent();
        agent.append(path, MUL).is_silent();
    }
}
