//! Terms, gerunds and house rules, with the examples taken from the manual itself.

use std::fs;

use serde_json::json;

use crate::support::calc::{SOURCE, calc_with};
use crate::support::{Agent, Project, repository};

const BLOCKLIST: &str = ".claude/terms.blocklist.jsonc";

/// The code blocks of one language in the page on rules.
fn examples(language: &str) -> Vec<String> {
    let page = fs::read_to_string(repository().join("docs/rules.md")).unwrap();
    let blocks = page.split("```").skip(1).step_by(2);
    blocks
        .filter_map(|block| block.strip_prefix(&format!("{language}\n")))
        .map(str::to_owned)
        .collect()
}

fn with_example(holding: &str) -> Project {
    let example = examples("toml").into_iter().find(|block| block.contains(holding)).unwrap();
    calc_with(&format!("{example}\n[rules]\ntest_first = \"off\"\ncommit = \"off\""))
}

fn with_starter_list() -> Project {
    let project = Project::new();
    project
        .write(BLOCKLIST, fs::read(repository().join("examples/terms.blocklist.jsonc")).unwrap());
    project
}

#[test]
fn a_term_is_refused_once_for_each_file() {
    let project = with_starter_list();
    let write = |file: &str| {
        let payload =
            r#"{"tool_name":"Write","tool_input":{"file_path":"FILE","content":"run the script"}}"#;
        project.pipe(&["hook"], payload.replace("FILE", file))
    };
    write("test.md")
        .exits(2)
        .says("BLOCKED")
        .says("test.md")
        .says("why:")
        .says("alt:")
        .says("retry");
    write("test.md").is_silent();
    write("other.md").exits(2);
}

#[test]
fn parallel_hooks_lose_no_nudge() {
    let project = with_starter_list();
    let write =
        |number: usize| Agent::unseen(&project, "a").write(&format!("{number}.md"), "a script");
    std::thread::scope(|scope| {
        for number in 0..16 {
            scope.spawn(move || write(number).exits(2).code);
        }
    });
    (0..16).for_each(|number| write(number).is_silent());
}

#[test]
fn only_additions_by_editing_tools_count() {
    let project = with_starter_list();
    project.write("a.md", "One script.\n");
    let agent = Agent::new(&project);
    agent.append("a.md", "In TypeScript.\n").is_silent();
    agent.edit("a.md", "One script", "One program").is_silent();
    agent.bash("echo script >> a.md").is_silent();
    agent.append(BLOCKLIST, "// script\n").is_silent();
}

#[test]
fn emptying_the_list_does_not_free_the_turn() {
    let project = with_starter_list();
    let agent = Agent::new(&project);
    agent.write(BLOCKLIST, "{}");
    agent.write("a.md", "a script").refuses("BLOCKED");
    agent.stop().passes().says("terms.blocklist.jsonc changed");
    agent.prompt("Fine.");
    agent.write("b.md", "a script").is_silent();
}

#[test]
fn a_broken_list_is_placed_and_blocks_nothing() {
    let project = Project::new();
    project.write(BLOCKLIST, "{\n  \"terms\": [}");
    Agent::new(&project).write("a.md", "a script").passes().says("terms.blocklist.jsonc:2:13");
}

#[test]
fn the_documented_lists_work_both_ways() {
    let project = calc_with("[rules]\ngerunds = \"block\"\ntest_first = \"off\"");
    let [blocklist, allowlist] = &examples("jsonc")[..] else { panic!("two lists are documented") };
    project.write(BLOCKLIST, format!("\u{feff}{}", blocklist.replace('\n', "\r\n")));
    project.write(".claude/terms.gerunds.allowlist.jsonc", allowlist);
    let agent = Agent::new(&project);
    for (path, refused, fine) in [
        ("a.md", "A SCRIPT.", "TypeScript."),
        ("src/b.py", "dateUtil = 1", "utility = 1"),
        ("docs/c.md", "Simply add it.", "Add it."),
        ("src/d.py", "is_loading = 1", "billing_string = 1"),
    ] {
        agent.write(path, refused).exits(2);
        agent.write(path, fine).is_silent();
    }
    agent.write("notes.md", "Simply add it.").is_silent();
}

#[test]
fn every_documented_config_is_valid() {
    for page in ["docs/rules.md", "docs/configuration.md", "docs/tdd-guard.md"] {
        let text = fs::read_to_string(repository().join(page)).unwrap();
        for block in text.split("```toml\n").skip(1).map(|rest| rest.split("```").next().unwrap()) {
            let parsed = greenlatch_model::config::parse(block).unwrap();
            assert_eq!(parsed.warnings, [""; 0], "{block}");
        }
    }
}

#[test]
fn a_forbidden_command_is_matched_as_parsed() {
    let project = with_example("forbid_command");
    let agent = Agent::new(&project);
    agent.asks_to_run("cd src && git push origin main --force").refuses("(house_rule)");
    agent.asks_to_run("git push --force-with-lease; echo 'git push --force'").is_silent();
}

#[test]
fn forbidden_content_is_refused_where_it_is_added() {
    let project = with_example("forbid_content");
    let agent = Agent::new(&project);
    agent.append(SOURCE, "print(1)\n").refuses("(house_rule)");
    agent.append(SOURCE, "pprint(1)\n").is_silent();
    agent.write("tools/show.py", "print(1)\n").is_silent();
}

#[test]
fn new_files_are_named_in_the_right_case() {
    let project = with_example("file_case");
    let agent = Agent::new(&project);
    agent.write("web/userCard.ts", "").refuses("user-card.ts");
    agent.write("web/user-card.ts", "").is_silent();
}

#[test]
fn a_required_command_must_have_succeeded_on_the_present_content() {
    let project = with_example("require_command");
    project.install("mypy", "#!/bin/sh\n! grep -q BUG src/calc.py\n");
    let agent = Agent::new(&project);
    let commit = || agent.asks_to_run("git commit -am x");
    commit().refuses("mypy");
    agent.bash("mypy src");
    commit().is_silent();
    agent.breaks_code();
    commit().refuses("mypy");
    agent.bash("mypy src");
    agent.bash("mypy src || true");
    commit().refuses("mypy");
}

#[test]
fn a_term_is_found_however_it_is_spaced_or_encoded() {
    let project = Project::new();
    let terms = ["sanity check", "caf\u{e9}", "don't", "脚本", "script"];
    let list = json!({"terms": terms.map(|term| json!({"term": term}))});
    project.write(".claude/terms.blocklist.jsonc", list.to_string());
    let agent = Agent::new(&project);
    let texts =
        ["a sanity\r\n  check", "cafe\u{301}", "don\u{2019}t", "运行脚本吧", "运行script吧"];
    for (text, term) in texts.iter().zip(terms) {
        agent.write("notes.md", text).refuses(term);
    }
    project.write("old.md", texts[0]);
    agent.write("old.md", "a sanity check").is_silent();

    let cell = json!({"cell_type": "markdown", "id": "m", "source": "Title"});
    project.write("a.ipynb", json!({"cells": [cell]}).to_string());
    let edit = json!({"notebook_path": "a.ipynb", "cell_id": "m", "new_source": "Title\nscript"});
    agent.asks("NotebookEdit", edit).refuses("(terms)");
}

#[test]
fn a_name_that_a_tool_expects_keeps_its_case() {
    let project = with_example("file_case");
    let agent = Agent::new(&project);
    for path in ["web/README.md", "web/Dockerfile", "web/Cargo.toml"] {
        agent.write(path, "").is_silent();
    }
    agent.write("web/API.ts", "").refuses("api.ts");
    let renaming = "*** Begin Patch\n*** Update File: README.md\n*** Move to: web/readMe.md\n@@\n-# calc\n+# web\n*** End Patch";
    let call = json!({"tool_name": "apply_patch", "tool_input": {"command": renaming}});
    project.pipe(&["hook", "--host", "codex"], call.to_string()).says("read-me.md");
}

#[test]
fn a_required_command_counts_through_a_launcher_and_not_for_its_help() {
    let project = with_example("require_command");
    ["mypy", "uv"].iter().for_each(|name| project.install(name, "#!/bin/sh\n"));
    let agent = Agent::new(&project);
    agent.bash("mypy --version");
    agent.asks_to_run("git commit -m x").refuses("mypy");
    agent.asks_to_run("python3 -m mypy . && git commit -m x").is_silent();
    agent.bash("uv run --frozen mypy src");
    agent.asks_to_run("git commit -m x").is_silent();
}

#[test]
fn a_command_that_can_match_nothing_is_a_warning() {
    for pattern in ["", "^npm\\s+install", "curl | sh"] {
        let config = format!("[[house_rule]]\nforbid_command = '{pattern}'\nreason = 'No.'");
        let project = Project::with(&[("greenlatch.toml", &config)]);
        project.greenlatch(&["status"]).says("matches nothing");
    }
}

#[test]
fn a_green_suite_is_a_success_of_its_command() {
    let project = calc_with(
        "[[house_rule]]\nrequire_command = 'pytest'\nbefore = 'make ship'\nreason = 'No.'",
    );
    let agent = Agent::new(&project);
    agent.asks_to_run("make ship").refuses("`pytest`");
    project.greenlatch(&["run"]).exits(0);
    agent.asks_to_run("make ship").is_silent();
    project.write(SOURCE, "A = 1\n");
    agent.asks_to_run("make ship").refuses("`pytest`");
}
