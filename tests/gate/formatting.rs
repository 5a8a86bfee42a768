use crate::support::Agent;
use crate::support::calc::{SOURCE, calc};

/// A formatter that makes this replacement.
fn formatter(replacement: &str) -> String {
    format!("#!/bin/sh\nsed -i.bak '{replacement}' {SOURCE} && rm {SOURCE}.bak\n")
}

fn after_green(act: impl Fn(&Agent)) -> crate::support::Output {
    let project = calc();
    project.install("black", &formatter("s/a + b/a+b/"));
    project.install("tidy", &formatter("s/a + b/a+b/"));
    project.install("yapf", &formatter("s/a + b/a * b/"));
    project.install("ruff", "#!/bin/sh\necho 'does not parse'; exit 2\n");
    let agent = Agent::new(&project);
    agent.bash("pytest");
    act(&agent);
    agent.stop()
}

#[test]
fn a_formatter_and_a_plain_comment_need_no_new_run() {
    after_green(|agent| drop(agent.bash("black ."))).passes().says("only the formatting");
    after_green(|agent| drop(agent.append(SOURCE, "# Why.\n")))
        .passes()
        .says("only the formatting");
}

#[test]
fn any_other_change_of_layout_does() {
    let breaks_line = |agent: &Agent| drop(agent.edit(SOURCE, "a - b", "a -\n        b"));
    after_green(breaks_line).refuses("stale");
    after_green(|agent| drop(agent.bash("tidy"))).refuses("stale");
    after_green(|agent| drop(agent.bash("yapf -i"))).refuses("stale");
    after_green(|agent| {
        agent.bash("black .");
        breaks_line(agent);
        agent.bash("ruff format");
    })
    .refuses("stale");
}

#[test]
fn a_package_script_is_a_formatter_if_its_line_is() {
    for (scripts, is_formatter) in [
        (r#""format": "prettier --write .""#, true),
        (r#""format": "npm run -s a", "a": "prettier --write .""#, true),
        (r#""format": "prettier --write . && eslint --fix .""#, false),
        (r#""format": "prettier --write .", "postformat": "node a.js""#, false),
        (r#""format": "npm run format""#, false),
    ] {
        let project = calc();
        project.write("package.json", format!(r#"{{"scripts": {{{scripts}}}}}"#));
        project.install("npm", &formatter("s/a + b/a+b/"));
        let agent = Agent::new(&project);
        agent.bash("pytest");
        agent.bash("npm run format");
        assert_eq!(agent.stop().text().contains("only the formatting"), is_formatter, "{scripts}");
    }
}

#[test]
fn the_layout_of_a_file_that_a_test_reads_needs_a_run() {
    for (line, commented, is_read) in [
        ("HEADER = open('src/calc.py').readline()", SOURCE, true),
        ("SOURCES = ROOT.glob('*.py')", SOURCE, true),
        ("SAMPLES = 'fixtures'", "tests/fixtures/ugly.py", true),
        ("SAMPLES = listdir('tests/ui')", "tests/ui/ugly.py", true),
        ("# Tests of calc.py.", SOURCE, false),
        ("SAMPLE = 'fixtures/ugly.py'", SOURCE, false),
    ] {
        let project = calc();
        project.write("tests/helpers.py", format!("{line}\n"));
        project.write("tests/fixtures/ugly.py", "x=1\n");
        project.write("tests/ui/ugly.py", "x=1\n");
        let agent = Agent::new(&project);
        agent.bash("pytest");
        agent.append(commented, "# Why.\n");
        assert_eq!(agent.stop().text().contains("only the formatting"), !is_read, "{line}");
    }
}
