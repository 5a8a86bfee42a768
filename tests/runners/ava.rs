use super::{Calc, with_node};
use crate::support::Agent;

#[test]
#[ignore = "needs AVA; .ci/run runs it"]
fn ava_is_found_witnessed_and_observed() {
    let tests = "import test from 'ava';\nimport { add } from '../calc.mjs';\n\
        test('adds', (t) => { t.is(add(2, 3), 5); });\ntest('zero', (t) => { t.is(add(2, 0), 2); });\n";
    let project = with_node(&[
        ("package.json", r#"{"devDependencies": {"ava": "8"}}"#),
        ("calc.mjs", "export const add = (a, b) => a + b;\n"),
        ("test/calc.mjs", tests),
        (".gitignore", "node_modules\n"),
    ]);
    project.greenlatch(&["init"]).exits(0);
    assert!(project.read("greenlatch.toml").contains("npx ava"));
    let calc = Calc::new(project, "calc.mjs", ["npx ava", "npx ava -m zero"]);
    calc.goes_through_every_state(&["process.exit(0)"]);
    calc.counts(&["npx ava --tap", "npx ava || true"]);

    let agent = Agent::witnessed(&calc.project, "bash");
    for (body, expected) in [("a - b", "witnessed failed"), ("a + b", "witnessed passed")] {
        calc.edit(body);
        agent.bash("npx ava | tail -1").is_silent();
        assert_eq!(calc.project.runs().last().unwrap(), expected);
    }
}
