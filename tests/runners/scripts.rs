//! Playwright, tap, tape, Deno and Bats, and the programs that stand in front of JavaScript runners.

use std::os::unix::fs::symlink;

use super::{Calc, Way, with_node};
use crate::examples::node_modules;
use crate::support::{Agent, Project};

const CALC: (&str, &str) = ("calc.js", "exports.add = (a, b) => a + b;\n");
const IGNORED: (&str, &str) = (".gitignore", "node_modules\ntest-results\ncoverage\n.tap\n.nx\n");
const NOT_GREEN: &[&str] = &["red", "incomplete", "partial"];

/// A project for which `init` writes the first of `commands`.
fn found(files: &[(&str, &str)], source: &'static str, commands: [&'static str; 2]) -> Calc {
    let project = with_node(&[files, &[IGNORED]].concat());
    project.greenlatch(&["init"]).exits(0);
    let config = project.read("greenlatch.toml");
    assert!(config.contains(commands[0]), "{config}");
    Calc::new(project, source, commands)
}

/// Gives the project the packages that CI installs apart from the others.
fn link_own_typescript(project: &Project) {
    let packages = node_modules().with_file_name("own-typescript").join("node_modules");
    symlink(packages, project.path("node_modules")).unwrap();
}

impl Calc {
    /// A failure is named, a filtered pass leaves it standing, and a witnessed pass closes it.
    fn goes_from_red_to_green(&self) {
        self.edit("a - b");
        self.gives(Way::Run, self.command, &["red"]);
        let check = self.project.check();
        assert!(check["failing"].to_string().contains("adds"), "{check}");
        self.edit("a + b");
        self.gives(Way::Observed, self.filtered, &["partial", "red"]);
        let agent = Agent::witnessed(&self.project, "bash");
        agent.bash(&format!("{} | tail -1", self.command)).is_silent();
        assert_eq!(self.project.runs().last().unwrap(), "witnessed passed");
        self.project.is("green");
    }

    fn is_no_pass_with(&self, file: &str, start: &str, traps: &[&str]) {
        for trap in traps {
            self.project.write(file, format!("{start}{trap}\n"));
            self.gives(Way::Run, self.command, NOT_GREEN);
        }
    }
}

#[test]
#[ignore = "needs Playwright; .ci/run runs it"]
fn playwright() {
    let start = "const { test, expect } = require('@playwright/test');\n";
    let tests = format!(
        "{start}const {{ add }} = require('../calc.js');\n\
        test('adds', () => expect(add(2, 3)).toBe(5));\ntest('zero', () => expect(add(2, 0)).toBe(2));\n"
    );
    let files = [
        ("package.json", r#"{"devDependencies": {"@playwright/test": "1"}}"#),
        ("playwright.config.js", "module.exports = { workers: 1 };\n"),
        ("tests/calc.spec.js", &tests),
        CALC,
    ];
    let calc = found(&files, CALC.0, ["npx playwright test", "npx playwright test -g zero"]);
    calc.goes_from_red_to_green();
    let traps =
        ["test.describe.only('a', () => { test('b', () => {}); });", "throw new Error('no');"];
    calc.is_no_pass_with("tests/more.spec.js", start, &traps);
}

#[test]
#[ignore = "needs tape; .ci/run runs it"]
fn tape() {
    let start = "const tape = require('tape');\n";
    let tests =
        format!("{start}tape('adds', async (t) => t.equal(require('../calc.js').add(2, 3), 5));\n");
    let zero = format!("{start}tape('zero', async (t) => t.pass());\n");
    let manifest = ("package.json", r#"{"devDependencies": {"tape": "5"}}"#);
    let files = [manifest, ("test/adds.js", &tests), ("test/zero.js", &zero), CALC];
    let calc =
        found(&files, CALC.0, ["npx tape 'test/**/*.{js,cjs,mjs}'", "npx tape test/zero.js"]);
    calc.goes_from_red_to_green();
    let traps = ["tape.only('a', async (t) => t.pass());", "tape('a', () => process.exit(0));"];
    calc.is_no_pass_with("test/more.js", start, &traps);
}

#[test]
#[ignore = "needs tap; .ci/run runs it"]
fn tap() {
    let tests = "const t = require('tap');\nconst { add } = require('../calc.js');\n\
        t.test('adds', async (t) => t.equal(add(2, 3), 5));\n\
        t.test('zero', async (t) => t.equal(add(2, 0), 2));\n";
    let files = [
        ("package.json", r#"{"devDependencies": {"tap": "21"}}"#),
        // This reporter prints no TAP.
        (".taprc", "reporter: silent\ntimeout: 600\n"),
        ("test/calc.js", tests),
        CALC,
    ];
    let calc = found(&files, CALC.0, ["npx tap", "npx tap -R tap -g zero"]);
    link_own_typescript(&calc.project);
    calc.goes_from_red_to_green();
    calc.project.write(CALC.0, format!("{}exports.unused = () => 1;\n", CALC.1));
    calc.gives(Way::Run, calc.command, &["red"]);
    calc.project.write(".taprc", "timeout: 600\n");
    let ran = calc.project.greenlatch(&["run"]);
    assert_eq!(ran.stdout.matches("ok 1 - adds").count(), 1, "{}", ran.text());
    calc.project.is("red");
}

#[test]
#[ignore = "needs Deno; .ci/run runs it"]
fn deno() {
    let tests = "import { add } from './calc.js';\n\
        Deno.test('adds', () => { if (add(2, 3) !== 5) throw new Error('no'); });\n\
        Deno.test('zero', () => { if (add(2, 0) !== 2) throw new Error('no'); });\n";
    let files = [
        ("deno.json", r#"{"tasks": {"test": "deno test --allow-read"}}"#),
        ("calc.js", "export const add = (a, b) => a + b;\n"),
        ("calc_test.js", tests),
    ];
    let calc = found(&files, "calc.js", ["deno task test", "deno test -R --filter zero"]);
    calc.goes_from_red_to_green();
    calc.goes_through_every_state(&["Deno.exit(0)"]);
    calc.counts(&["deno test -R --parallel", "deno test 2>&1 | tail -20"]);
    let traps = ["Deno.exit(0);", "Deno.test.only('a', () => {});", "throw new Error('no');"];
    calc.is_no_pass_with("more_test.js", "", &traps);
}

#[test]
#[ignore = "needs Bats; .ci/run runs it"]
fn bats() {
    let tests = "@test 'adds' {\n [ \"$(sh add.sh 2 3)\" = 5 ]\n}\n\
        @test 'zero' {\n [ \"$(sh add.sh 2 0)\" = 2 ]\n}\n";
    let files = [("add.sh", "a=$1 b=$2\necho $((a + b))\n"), ("test/add.bats", tests)];
    let calc = found(&files, "add.sh", ["bats test", "bats -f zero test"]);
    calc.goes_from_red_to_green();
    calc.counts(&["bats -T test/ || true", "TERM=xterm bats --pretty test"]);
    let traps = [
        "teardown_file() { false; }",
        "load absent",
        "# bats file_tags=bats:focus\n@test 'b' {\n true\n}",
    ];
    calc.is_no_pass_with("test/more.bats", "@test 'a' {\n true\n}\n", &traps);
}

const NODE_TEST: (&str, &str) = (
    "calc.test.js",
    "require('node:test')('adds', () => require('assert').equal(require('./calc.js').add(2, 3), 5));\n",
);

fn with_suite(files: &[(&str, &str)], suite: &str) -> Project {
    let config = format!("[[suite]]\nname = \"js\"\n{suite}\n");
    with_node(&[files, &[IGNORED, ("greenlatch.toml", &config)]].concat())
}

#[test]
#[ignore = "needs c8; .ci/run runs it"]
fn c8s_check_is_a_part_of_the_suite() {
    let manifest =
        ("package.json", r#"{"scripts": {"test": "c8 --include calc.js --100 node --test"}}"#);
    let project = with_suite(&[manifest, CALC, NODE_TEST], "command = \"npm test\"");
    let calc = Calc::new(project, CALC.0, ["npm test", "node --test"]);
    calc.gives(Way::Observed, "npx c8 -r lcov --100 --include calc.js node --test", &["green"]);
    calc.project.write(CALC.0, format!("{}exports.unused = () => 1;\n", CALC.1));
    calc.gives(Way::Run, "node --test", &["partial"]);
    calc.gives(Way::Observed, "npm test 2>&1 | tail -40", &["red"]);
}

#[test]
#[ignore = "needs nx; .ci/run runs it"]
fn what_nx_replays_is_no_run() {
    let files = [
        ("package.json", r#"{"name": "top", "workspaces": ["calc"]}"#),
        ("nx.json", r#"{"targetDefaults": {"test": {"cache": true}}, "analytics": false}"#),
        (".env", "NX_DAEMON=false\nNX_NO_CLOUD=true\nNX_ISOLATE_PLUGINS=false\n"),
        ("calc/package.json", r#"{"name": "calc", "scripts": {"test": "node --test"}}"#),
        ("calc/calc.js", CALC.1),
        ("calc/calc.test.js", NODE_TEST.1),
    ];
    let project = with_suite(&files, "command = \"npm test\"\ndir = \"calc\"");
    link_own_typescript(&project);
    let calc = Calc::new(project, "calc/calc.js", ["npx nx run-many -t test", ""]);
    let shown = "npx nx run-many -t test --output-style=static";
    calc.gives(Way::Observed, shown, &["green"]);
    // nx's cache does not know this input.
    calc.project.write("rates.json", "{}");
    calc.gives(Way::Observed, shown, &["stale", "incomplete"]).says("--skip-nx-cache");
    calc.gives(Way::Run, calc.command, &["green"]);
}

#[test]
#[ignore = "needs node; .ci/run runs it"]
fn a_failed_hook_shows_though_nodes_junit_hides_it() {
    let hooked = |body: &str| {
        format!(
            "const {{ describe, it, after }} = require('node:test');\n\
            describe('cart', () => {{ after(() => {{ {body} }}); it('adds', () => {{}}); }});\n"
        )
    };
    let to_file = "node --test --test-reporter=junit --test-reporter-destination=../r.xml";
    for (command, report) in
        [("node --test --test-reporter=junit", ""), (to_file, "report = '../r.xml'")]
    {
        let project = with_suite(&[], &format!("command = \"{command}\"\n{report}"));
        for (body, verdict) in [("throw new Error('no');", "red"), ("", "green")] {
            project.write("a.test.js", hooked(body));
            Agent::witnessed(&project, "bash").bash(command);
            project.is(verdict);
        }
    }
}

#[test]
#[ignore = "needs RSpec; .ci/run runs it"]
fn an_example_that_exits_shows_with_any_formatter() {
    let project = with_suite(&[(".rspec", "--format documentation\n")], "command = \"rspec\"");
    for line in ["greenlatch run", "greenlatch run -- rspec -f d"] {
        for (body, verdict) in [("exit 0", "incomplete"), ("", "green")] {
            let spec =
                format!("RSpec.describe('cart') {{ it('adds') {{}}; it('ends') {{ {body} }} }}");
            project.write("spec/cart_spec.rb", format!("# {line}\n{spec}\n"));
            project.sh(line).says("cart\n  adds\n");
            project.is(verdict);
        }
    }
}

#[test]
#[ignore = "needs RSpec and rake; .ci/run runs it"]
fn rake_is_given_no_flags_of_rspec() {
    let rakefile = "require 'rspec/core/rake_task'\nRSpec::Core::RakeTask.new(:spec)\n";
    let spec = ("spec/cart_spec.rb", "RSpec.describe('cart') { it('adds') {} }\n");
    let project = with_suite(&[("Rakefile", rakefile), spec], "command = \"rake spec\"");
    project.greenlatch(&["run"]).exits(0);
    project.is("green");
}
