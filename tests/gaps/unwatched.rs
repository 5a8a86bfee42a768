//! Files that are no inputs, and that a run opens with nobody watching.

use crate::support::Agent;
use crate::support::calc::{TESTS, calc};

const PAGES: [&str; 2] = ["guide/fares.md", "guide/other.md"];

#[test]
fn a_test_that_walks_the_project_may_have_opened_any() {
    for (walk, may_open) in [("ROOT.rglob('*')", true), ("ROOT.rglob('*.py')", false)] {
        let project = calc();
        project.write(TESTS, format!("{}\nFILES = {walk}\n", project.read(TESTS)));
        project.write(PAGES[0], "1\n");
        project.commit();
        let agent = Agent::new(&project);
        agent.bash("pytest");
        agent.append("README.md", "2\n");
        agent.stop().is_silent();
        project.sh("sleep 0.05").exits(0);
        agent.append(PAGES[0], "2\n");
        if may_open {
            agent.stop().refuses(PAGES[0]);
            agent.bash("sleep 0.05; pytest");
        }
        agent.stop().is_silent();
    }
}

#[test]
fn a_time_of_access_tells_of_one() {
    let project = calc();
    project.sh("cp ~/bin/pytest ~/bin/scripted").exits(0);
    // Whether a read sets that time depends on how the scratch folder is mounted.
    let script = format!("#!/bin/sh\nsleep 0.05; touch -a {}\nexec scripted \"$@\"\n", PAGES[0]);
    project.install("pytest", &script);
    PAGES.iter().for_each(|page| project.write(page, "1\n"));
    project.commit();
    let agent = Agent::new(&project);
    agent.bash("pytest");
    project.sh("sleep 0.05").exits(0);
    agent.append(PAGES[1], "2\n");
    agent.stop().is_silent();
    agent.append(PAGES[0], "2\n");
    agent.stop().refuses(PAGES[0]);
}
