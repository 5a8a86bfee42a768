//! How the prelude reaches each host's shell, and the person's own.

use serde_json::json;

use super::in_both_shells;
use crate::support::calc::calc;
use crate::support::{Agent, Output, Project};

in_both_shells!(a_person_gets_the_same_witness, opencode_keeps_the_users_start_up_files);

fn a_person_gets_the_same_witness(shell: &'static str) {
    let project = calc();
    let set_up = format!("eval \"$(greenlatch shell {shell})\"");
    let typed = format!(
        "{set_up}\n{set_up}\nexport EDITOR=ed\npytest >/dev/null\ncommand -v pytest\n(~/bin/pytest -k add; echo after) | tail -1\n"
    );
    project.write("../typed", typed);
    project.sh(&format!("{shell} -i < ../typed")).says("home/bin/pytest\n").says("after\n");
    assert_eq!(project.runs(), ["witnessed passed", "witnessed passed partial"]);
}

#[test]
fn a_persons_own_trap_is_kept() {
    let project = calc();
    let lines = "trap 'echo \"seen: $BASH_COMMAND\" >> ~/seen' DEBUG\neval \"$(greenlatch shell bash)\"\npytest | tail -1\n";
    project.write("../typed", lines);
    project.sh("bash -i < ../typed; cat ~/seen").says("seen: tail -1");
    project.is("green");
}

#[test]
fn claude_code_gets_one_prelude_with_no_unchecked_text() {
    let project = calc();
    project.write(
        "greenlatch.toml",
        "[[suite]]\ncommand = \"'a);touch pwned;(b' && 'c`touch pwned`'\"\n",
    );
    project.write("../home/env.sh", "export THEIRS=1");
    Agent::witnessed(&project, "bash");
    let agent = Agent::witnessed(&project, "bash");
    assert_eq!(agent.sees("echo $THEIRS test").text(), "1 test\n");
    let text = project.read("../home/env.sh");
    assert_eq!(text.matches("greenlatch: begin").count(), 1);
    // `pkill -f` must find no program's name in it.
    for word in ["pwned", "pytest", "node", "vite", "python", project.root.to_str().unwrap()] {
        assert!(!text.contains(word), "{word}");
    }
    project.shell("sh", &text, "echo fine").output().map(Output::from).unwrap().exits(0);
}

fn opencode_keeps_the_users_start_up_files(shell: &'static str) {
    let project = calc();
    project.write("../mine/.zshenv", "MINE=yes\n");
    let payload = json!({
        "hook": "tool.execute.before", "directory": project.root, "session": {"top": "s"},
        "input": {"tool": "bash", "sessionID": "s", "callID": "c"}, "output": {"args": {"command": "pytest"}},
    });
    let mine = project.path("../mine");
    let theirs = format!("BASH_ENV={0}/.zshenv ZDOTDIR={0}", mine.display());
    let ask = || {
        project.sh(&format!("echo '{payload}' | {theirs} greenlatch hook --host opencode")).json()
    };
    let file = ask()["env"]["BASH_ENV"].as_str().unwrap().to_owned();
    assert!(file.starts_with(project.home().to_str().unwrap()));
    project
        .sh(&format!("cd $(dirname {file}); echo 'touch ~/planted' | tee -a bash_env .zshenv"))
        .exits(0);

    let answer = ask();
    let variables = answer["env"]
        .as_object()
        .unwrap()
        .iter()
        .map(|(name, value)| (name, value.as_str().unwrap()));
    let line = "pytest >/dev/null; echo $MINE $ZDOTDIR";
    let output =
        Output::from(project.command(shell).envs(variables).args(["-c", line]).output().unwrap());
    assert_eq!(output.text(), format!("yes {}\n", mine.display()));
    assert!(!project.home().join("planted").exists());
    project.is("green");
}

fn init(project: &Project, host: &str) -> Output {
    project.greenlatch(&["init", "--host", host])
}

#[test]
fn codex_gets_a_setting_beside_the_users_own() {
    for theirs in [
        "\u{feff}# mine\r\nmodel = \"x\"\r\n",
        "[shell_environment_policy]\ninherit = \"core\"\n",
        "[shell_environment_policy.set]\nA = \"1\"\n",
    ] {
        let project = calc();
        project.write(".codex/config.toml", theirs);
        init(&project, "codex").exits(0);
        let text = project.read(".codex/config.toml");
        assert!(text.starts_with(theirs) && text.contains("BASH_ENV"), "{text}");
        init(&project, "codex").says("nothing changed");
        project.greenlatch(&["doctor"]).says("Codex: test runs are witnessed");
        project.greenlatch(&["uninstall"]).exits(0);
        assert_eq!(project.read(".codex/config.toml"), theirs);
    }
    let (project, theirs) = (calc(), "[shell_environment_policy]\nset = { BASH_ENV = \"mine\" }\n");
    project.write(".codex/config.toml", theirs);
    init(&project, "codex").says("a BASH_ENV of yours");
    assert_eq!(project.read(".codex/config.toml"), theirs);
}

#[test]
fn gemini_gets_a_setting_only_where_that_hides_nothing() {
    let project = calc();
    init(&project, "gemini").exits(0);
    project.greenlatch(&["doctor"]).says("Gemini CLI: test runs are witnessed");

    project.write(".env", "KEY=1\n");
    project.greenlatch(&["doctor"]).exits(1).says(".gemini/.env hides .env");
    init(&project, "gemini").says("would hide .env");
    assert!(!project.path(".gemini/.env").exists());
    project.greenlatch(&["doctor"]).exits(0).says("not witnessed");

    project.write(".gemini/.env", "OWN=1\r\n");
    init(&project, "gemini").exits(0);
    assert!(project.read(".gemini/.env").starts_with("OWN=1\r\nBASH_ENV="));
    project.greenlatch(&["uninstall"]).exits(0);
    assert_eq!(project.read(".gemini/.env"), "OWN=1\r\n");
}

#[test]
fn doctor_says_whether_runs_are_witnessed() {
    let project = calc();
    project.greenlatch(&["init", "--host", "claude-code", "--host", "copilot"]).exits(0);
    let doctor = project.greenlatch(&["doctor"]);
    doctor
        .says("Claude Code: test runs are witnessed")
        .says("Copilot CLI: test runs are not witnessed");
}
