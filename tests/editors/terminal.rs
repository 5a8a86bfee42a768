//! A shell that keeps its folder, and says little of how a command ended.

use std::fs;

use serde_json::json;

use super::{BOTH, Chat, Cursor, VsCode};
use crate::support::Project;
use crate::support::calc::{CODE, SOURCE, SUITE, TESTS, calc, calc_with};

/// Its runner passes wherever it is started.
fn anywhere() -> Project {
    let project = calc();
    project.install("pytest", "#!/bin/sh\necho '=== test session starts ==='; echo 'collected 2 items'; echo '=== 2 passed in 0.01s ==='\n");
    project
}

#[test]
fn a_run_in_a_subfolder_is_not_the_whole_suite() {
    for kind in BOTH {
        let project = anywhere();
        let chat = Chat::new(kind, &project);
        chat.append("LIMIT = 1\n");
        chat.run("cd tests").is_silent();
        chat.run("pytest");
        chat.follows(chat.stop().refuses("cd "), "pytest").is_silent();
        chat.stop().is_silent();

        chat.prompt("Go on.").is_silent();
        chat.append("MORE = 1\n");
        for line in
            ["(cd src && ls)", "cd src && ls", "echo 'open", "cd ..", ". /dev/null", "pytest"]
        {
            chat.run(line).is_silent();
        }
        chat.stop().is_silent();
    }
}

#[test]
fn a_shell_that_cannot_be_followed_is_led_back() {
    let ways = ["cd \"$(echo tests)\"", "ls && cd tests", "Set-Location tests"];
    for (kind, away) in BOTH.into_iter().cycle().zip(ways) {
        let project = anywhere();
        let chat = Chat::new(kind, &project);
        chat.append("LIMIT = 1\n");
        chat.run(away);
        chat.run("pytest").remarks("in which folder");
        chat.follows(chat.stop().refuses("cd "), "pytest").is_silent();
        chat.stop().is_silent();
    }
}

#[test]
fn a_move_whose_end_was_not_seen_is_not_forgotten() {
    let project = anywhere();
    let chat = Chat::new(Cursor, &project);
    chat.append("LIMIT = 1\n");
    let moves = json!({"tool_name": "Shell", "tool_input": {"command": "cd tests; false"}});
    chat.event(["preToolUse", ""], moves).is_silent();
    chat.run("pytest").remarks("in which folder");
}

#[test]
fn a_suite_that_has_only_a_status_gets_advice_that_works() {
    for kind in BOTH {
        let project = calc();
        project.write("check.sh", "exit 0\n");
        let suite = "[[suite]]\ncommand = \"sh check.sh\"\nformat = \"exit-code\"\n";
        project.write("greenlatch.toml", format!("{suite}[rules]\ntest_first = \"off\"\n"));
        project.commit();
        let chat = Chat::new(kind, &project);
        chat.append("LIMIT = 1\n");
        chat.run("sh check.sh").remarks("does not count");
        chat.follows(chat.stop().refuses("greenlatch run"), "greenlatch run").is_silent();
        chat.stop().is_silent();
    }
}

#[test]
fn each_open_folder_is_gated_once() {
    for (kind, is_remote) in [(Cursor, false), (VsCode, false), (VsCode, true)] {
        let project = calc_with("[gate]\nmax_blocks = 9\n[rules]\ntest_first = \"off\"");
        let second = project.root.with_file_name("second");
        let config = format!("{SUITE}[gate]\nmax_blocks = 2\n[rules]\ntest_first = \"off\"\n");
        for (path, text) in
            [(SOURCE, CODE), (TESTS, &project.read(TESTS)), ("greenlatch.toml", &config)]
        {
            project.write(&format!("../second/{path}"), text);
        }
        let mut chat = Chat::unopened(kind, &project, "chat");
        chat.folders.push(second.clone());
        fs::create_dir_all(chat.storage()).unwrap();
        if !is_remote {
            fs::write(chat.storage().join("workspace.json"), r#"{"workspace": "file:///a"}"#)
                .unwrap();
        }
        let chat = chat.opened();
        chat.write(second.join(SOURCE).to_str().unwrap(), &format!("{CODE}A = 1\n")).is_silent();
        chat.stop().refuses("second");
        assert!(chat.run("pytest").remarks[0].contains("in which folder"));
        chat.follows(chat.stop().refuses("second"), "pytest").is_silent();
        chat.stop().is_silent();
    }
}

#[test]
fn a_command_that_a_house_rule_requires_can_be_fulfilled() {
    for kind in BOTH {
        let rule = "[[house_rule]]\nrequire_command = 'sh lint.sh'\nbefore = 'true ship'\nreason = 'Lint.'";
        let project = calc_with(rule);
        project.write("lint.sh", "test ! -e ~/broken\n");
        project.commit();
        let chat = Chat::new(kind, &project);
        chat.run("touch ~/broken").is_silent();
        chat.run("sh lint.sh").is_silent();
        chat.run("true ship").refuses("Lint.");
        chat.run("rm ~/broken").is_silent();
        chat.run("sh lint.sh").is_silent();
        chat.run("true ship").is_silent();
    }
}

#[test]
fn a_variable_that_an_earlier_command_exported_makes_a_run_partial() {
    for (kind, run) in BOTH.into_iter().zip(["pytest", "greenlatch run"]) {
        let project = calc();
        let chat = Chat::new(kind, &project);
        chat.append("LIMIT = 1\n");
        for line in ["export NO_COLOR=1", "(export SKIP_SLOW=1)", "SKIP_SLOW=1 ls", run] {
            chat.run(line).is_silent();
        }
        chat.stop().is_silent();

        chat.prompt("Go on.").is_silent();
        chat.append("MORE = 1\n");
        chat.run("export SKIP_SLOW=1 API_KEY=hunter2hunter2").is_silent();
        chat.run(run);
        chat.stop().refuses("`unset API_KEY SKIP_SLOW && pytest`");
        project.sh("! grep -r hunter2 .claude").exits(0);
        chat.run("unset API_KEY SKIP_SLOW && pytest").is_silent();
        chat.stop().is_silent();
    }
}
