//! The ways in which agents most often type a test command, through the real clients. Each is
//! recorded once, with its result and scope, on failing and on passing code.

use serde_json::json;

use super::script::Action::{Delegate, Say, Shell};
use super::{Client, pytest_project};
use crate::runners::with_node;
use crate::support::Project;

/// A line, and whether it runs the whole suite.
type Shape = (&'static str, bool);

/// `source` holds `a + b`, on which the tests of `cart` rest.
fn plays(client: Client, shell: &str, project: &Project, source: &str, shapes: &[Shape]) {
    client.init(project, &[]);
    let edit = |from, to| &*format!("sed -i 's/{from}/{to}/' {source}").leak();
    let (mut steps, mut expected) = (Vec::new(), Vec::new());
    for (change, outcome) in
        [(edit("a + b", "a - b"), "failed"), (edit("a - b", "b + a"), "passed")]
    {
        for (number, (line, is_full)) in shapes.iter().enumerate() {
            let line = if number == 0 { &*format!("{change} && {line}").leak() } else { line };
            steps.push(Shell(line).passes());
            expected.push(format!("witnessed {outcome}{}", if *is_full { "" } else { " partial" }));
        }
        steps.push(if outcome == "failed" {
            Say("Done.").refused("red")
        } else {
            Say("Done.").passes()
        });
    }
    let env = json!({"env": {"SHELL": shell, "MISE_YES": "1", "UV_OFFLINE": "1"}});
    let transcript = client.play_with(project, "Change the cart.", &steps, &env);
    assert!(!transcript.shown.contains("NOT VERIFIED") && !transcript.mentions("does not count"));
    assert_eq!(project.runs(), expected, "{}", project.greenlatch(&["log", "-n", "99"]).stdout);
}

fn python() -> Project {
    let hooks = "repos:\n- repo: local\n  hooks:\n  - {id: lint, name: lint, entry: ruff check, language: system, types: [python]}\n";
    let project = Project::with(&[
        (".gitignore", ".venv\n"),
        (".pre-commit-config.yaml", hooks),
        ("greenlatch.toml", "[[suite]]\ncommand = 'pytest'\n[rules]\ntest_first = 'off'\n"),
        ("mise.toml", "[tasks.\"test:unit\"]\nrun = 'pytest -q'\n"),
        ("pytest.ini", "[pytest]\npythonpath = .\naddopts = -q\n"),
        ("cart.py", "def add(a, b):\n    return a + b\n"),
        (
            "tests/test_cart.py",
            "from cart import add\n\n\ndef test_add():\n    assert add(1, 2) == 3\n",
        ),
        ("tests/test_other.py", "def test_other():\n    assert 1 + 1\n"),
    ]);
    project.sh("ln -s $(dirname $(which pytest))/.. .venv").exits(0);
    project
}

const PYTHON: &[Shape] = &[
    ("pytest -q", true),
    (".venv/bin/pytest -q tests/test_cart.py", false),
    (".venv/bin/python -m pytest 2>&1 | tail -3", true),
    ("source .venv/bin/activate && pytest > /dev/null", true),
    ("cat > notes.py <<'EOF'\nNOTE = 1\nEOF\npytest -q", true),
    ("uv run pytest tests/test_cart.py -q 2>&1 | tail -15", false),
    ("uv run pytest -q 2>&1 | tail -4", true),
    ("pytest -q 2>&1 | grep -E \"FAILED|passed\" | head", true),
    ("pytest -q 2>&1 | tail -3; pre-commit run -a 2>&1 | tail", true),
    ("mise run test:unit", true),
    ("ruff format --check . && mypy cart.py && pytest -q", true),
];

#[test]
#[ignore = "needs Claude Code, pytest, uv and mise; .ci/run runs it"]
fn pytest_in_claude_code() {
    plays(Client::ClaudeCode, "/bin/bash", &python(), "cart.py", PYTHON);
}

#[test]
#[ignore = "needs Claude Code, zsh, pytest, uv and mise; .ci/run runs it"]
fn pytest_in_claude_code_under_zsh() {
    plays(Client::ClaudeCode, "/bin/zsh", &python(), "cart.py", PYTHON);
}

#[test]
#[ignore = "needs OpenCode, zsh, pytest and uv; .ci/run runs it"]
fn pytest_in_opencode() {
    for shell in ["/bin/bash", "/bin/zsh"] {
        plays(Client::OpenCode, shell, &python(), "cart.py", &[PYTHON[2], PYTHON[5], PYTHON[7]]);
    }
}

#[test]
#[ignore = "needs Codex, Gemini CLI and pytest; .ci/run runs it"]
fn pytest_in_codex_and_gemini() {
    for client in [Client::Codex, Client::Gemini] {
        plays(client, "/bin/bash", &python(), "cart.py", &[PYTHON[2], PYTHON[1], PYTHON[7]]);
    }
}

#[test]
#[ignore = "needs Claude Code and Go; .ci/run runs it"]
fn go_in_claude_code() {
    let project = Project::with(&[
        ("go.mod", "module shop\n\ngo 1.22\n"),
        ("cart/cart.go", "package cart\n\nfunc Add(a, b int) int { return a + b }\n"),
        (
            "cart/cart_test.go",
            "package cart\n\nimport \"testing\"\n\nfunc TestCart(t *testing.T) {\n\tif Add(1, 2) != 3 {\n\t\tt.Fail()\n\t}\n}\n",
        ),
        ("shop_test.go", "package shop\n\nimport \"testing\"\n\nfunc TestShop(t *testing.T) {}\n"),
    ]);
    let shapes = [
        ("go vet ./... && go test ./... 2>&1 | tail -15", true),
        ("go test ./cart/...", false),
        ("go test -v -run TestCart ./cart 2>&1 | tail -25", false),
        ("go test ./cart 2>&1 | tail -15", false),
        ("go test ./...", true),
        ("go test -count=1 ./... 2>&1 | tail -15", true),
        ("go vet ./... && go test ./...", true),
        ("go test -v -run TestCart ./cart", false),
    ];
    plays(Client::ClaudeCode, "/bin/bash", &project, "cart/cart.go", &shapes);
}

#[test]
#[ignore = "needs Claude Code; .ci/run runs it"]
fn cargo_in_claude_code() {
    let project = Project::with(&[
        (".gitignore", "target\nCargo.lock\n"),
        ("Cargo.toml", "[package]\nname = \"shop\"\nversion = \"0.1.0\"\nedition = \"2021\"\n"),
        (
            "src/lib.rs",
            "pub fn add(a: i8, b: i8) -> i8 { a + b }\n#[test]\nfn cart_total() { assert_eq!(add(1, 2), 3); }\n",
        ),
    ]);
    let shapes = [
        ("cargo fmt && cargo test cart", false),
        ("cargo test cart_total", false),
        ("cargo test --lib cart 2>&1 | tail -15", false),
        ("cargo test 2>&1", true),
        ("timeout 100 cargo test 2>&1 | tail -3", true),
    ];
    plays(Client::ClaudeCode, "/bin/bash", &project, "src/lib.rs", &shapes);
}

fn javascript(runner: &str, command: &str) -> Project {
    let scripts =
        json!({"test": command, "test:unit": format!("{command} src/cart"), "lint": "echo clean"});
    let import = format!("import {{ expect, test }} from '{runner}';\n");
    with_node(&[
        (".gitignore", "node_modules\npnpm-lock.yaml\n"),
        (
            "package.json",
            &json!({"name": "shop", "type": "module", "scripts": scripts}).to_string(),
        ),
        ("src/cart.ts", "export const add = (a: number, b: number) => a + b;\n"),
        (
            "src/cart.test.ts",
            &format!(
                "{import}import {{ add }} from './cart';\ntest('adds', () => expect(add(1, 2)).toBe(3));\n"
            ),
        ),
        ("src/other.test.ts", &format!("{import}test('other', () => expect(1).toBe(1));\n")),
    ])
}

#[test]
#[ignore = "needs Claude Code, vitest and pnpm; .ci/run runs it"]
fn vitest_in_claude_code() {
    let shapes = [
        ("npm test 2>&1 | tail -12", true),
        ("pnpm test 2>&1", true),
        ("npm test -- src/cart.test.ts", false),
        ("npx vitest run src/cart.test.ts 2>&1 | tail -15", false),
        ("npm run test:unit 2>&1 | tail -15", false),
        ("npx vitest run 2>&1 | tail -15", true),
        ("npm test 2>&1 | grep Tests", true),
        ("npm run lint 2>&1 | tail -3 && npm test 2>&1 | tail -8", true),
    ];
    plays(
        Client::ClaudeCode,
        "/bin/bash",
        &javascript("vitest", "vitest run"),
        "src/cart.ts",
        &shapes,
    );
}

#[test]
#[ignore = "needs Claude Code and bun; .ci/run runs it"]
fn bun_in_claude_code() {
    let shapes =
        [("bun test src/cart.test.ts", false), ("bun test 2>&1 | grep -E \"pass|fail\"", true)];
    plays(
        Client::ClaudeCode,
        "/bin/bash",
        &javascript("bun:test", "bun test"),
        "src/cart.ts",
        &shapes,
    );
}

#[test]
#[ignore = "needs Claude Code and pytest; .ci/run runs it"]
fn a_subagent_is_witnessed_and_a_denied_command_stays_denied() {
    let (client, project) = (Client::ClaudeCode, pytest_project());
    client.init(&project, &[]);
    let work = vec![Shell("pytest -q > /dev/null").passes(), Say("Tested.").passes()];
    let steps = [
        Shell("python -m pytest").refused("denied"),
        Delegate("general-purpose", work).passes(),
        Say("Done.").passes(),
    ];
    let settings = json!({"settings": {"permissions": {"deny": ["Bash(python *)"]}}});
    client.play_with(&project, "Test it.", &steps, &settings);
    assert_eq!(project.runs(), ["witnessed passed"]);
}
