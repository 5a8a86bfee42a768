//! No command destroys a file of the user's, or misreads one in silence.

use crate::support::calc::{CODE, SOURCE, calc};
use crate::support::{Agent, Project};

const PLUG_IN: &str = ".opencode/plugins/greenlatch.js";
const INIT: &[&str] = &["init", "--host", "opencode"];

fn plug_ins(project: &Project) -> String {
    project.sh("ls -A .opencode/plugins").stdout
}

#[test]
fn a_page_replaces_only_an_earlier_page() {
    let project = calc();
    project.write("index.html", "<!doctype html>\n<title>Mine</title>\n");
    for file in [SOURCE, "index.html"] {
        project.greenlatch(&["log", "--html", file]).exits(2).says(file);
    }
    assert!(project.read(SOURCE) == CODE && project.read("index.html").contains("Mine"));
    project.write("../page.html", "");
    project.greenlatch(&["log", "--html", "../page.html"]).exits(0);
    project.greenlatch(&["run"]).exits(0);
    project.greenlatch(&["log", "--html", "../page.html"]).exits(0);
    assert!(project.read("../page.html").contains("pytest"));
}

#[test]
fn init_writes_a_file_whole_or_not_at_all() {
    let project = calc();
    project.sh("trap '' XFSZ; ulimit -f 1; greenlatch init").exits(2).says("settings.json");
    assert_eq!(project.sh("ls -A .claude").stdout, "");
    project.sh("umask 022; greenlatch init").exits(0);
    project.sh("ls -l .claude/settings.json").says("-rw-r--r--");
}

#[test]
fn an_edited_plug_in_is_kept_as_a_copy() {
    let project = calc();
    project.greenlatch(INIT).exits(0);
    for (line, command) in [("first", INIT), ("second", &["uninstall"])] {
        project.write(PLUG_IN, project.read(PLUG_IN) + "// " + line);
        project.greenlatch(command).exits(0).says("greenlatch.js.bak");
    }
    assert_eq!(plug_ins(&project), "greenlatch.js.bak\ngreenlatch.js.bak.bak\n");
    assert!(project.read(&format!("{PLUG_IN}.bak")).ends_with("// first"));
    assert!(project.read(&format!("{PLUG_IN}.bak.bak")).ends_with("// second"));
}

#[test]
fn the_plug_in_of_an_earlier_release_is_simply_replaced() {
    let (project, released) = (calc(), include_str!("stored/opencode-0.1.0.js"));
    let for_the_user = released.replace(r#""opencode"]"#, r#""opencode", "--configured-only"]"#);
    for text in [released, &released.replace('\n', "\r\n"), &for_the_user] {
        project.write(PLUG_IN, text);
        project.greenlatch(INIT).exits(0).says("Updated").never_says("edited");
        assert_eq!(plug_ins(&project), "greenlatch.js\n");
    }
}

#[test]
fn a_text_file_that_is_not_utf8_is_named() {
    let (project, list) = (calc(), ".claude/terms.blocklist.jsonc");
    project.write(list, b"{\"terms\": [{\"term\": \"caf\xe9\"}]}");
    Agent::unseen(&project, "a").write("a.md", "café").passes().says(list).says("UTF-8");
    project.greenlatch(&["doctor"]).exits(1).says(list).says("UTF-8");
    project.write(list, "{\"terms\": [{\"term\": \"café\"}]}");
    Agent::new(&project).write("b.md", "café").refuses("café");

    project.sh(r"printf '# caf\351\n' >> greenlatch.toml; git commit -qam latin").exits(0);
    project.greenlatch(&["check", "--base", "main"]).exits(2).says("greenlatch.toml at main");
}
