//! What a shell looks out for. Its choice need only be generous: we decide again, on real arguments.

use std::collections::BTreeSet;

use greenlatch_shell::launchers;

use super::wrappers;
use crate::Project;
use crate::project::SuiteCommand;
use crate::runners::{RUNNERS, builds, tools};

/// Launchers whose command runs as another user, or outlives them.
pub(super) const DETACHING: [&str; 2] = ["sudo", "setsid"];
const BUILT_IN: [&str; 3] = ["command", "builtin", "exec"];
/// A shorter sign counts only as a whole word.
const MIN_PART: usize = 3;

/// The programs that may start tests, and the words of which their command then holds one.
pub fn vocabulary(project: Project) -> (Vec<String>, Vec<String>) {
    let commands = || RUNNERS.iter().flat_map(|runner| runner.commands).chain(wrappers::ALWAYS);
    let programs = commands().filter_map(|command| command.split(' ').next());
    let programs = programs.chain(wrappers::programs()).chain(launchers::programs());
    let programs = programs.filter(|name| !DETACHING.contains(name) && !BUILT_IN.contains(name));
    let mut programs: BTreeSet<_> = programs.map(String::from).collect();

    let last_words = commands().filter_map(|command| command.rsplit(' ').next());
    let signs = last_words.chain(wrappers::TEST_WORDS.iter().copied());
    let mut signs: BTreeSet<_> =
        signs.map(|sign| sign.trim_start_matches('-').to_owned()).collect();
    let is_in = |text: &str, sign: &String| sign.len() >= MIN_PART && text.contains(sign);

    let mut add = |program: &str, text: &str| {
        programs.insert(program.to_owned());
        if !signs.iter().any(|sign| is_in(text, sign)) {
            signs.insert(program.to_owned());
        }
    };
    // `greenlatch run` must learn which variables the line has set.
    add("greenlatch", "");
    let suites: Vec<_> =
        project.suites.iter().map(|suite| SuiteCommand::of(project, suite)).collect();
    let steps = suites.iter().flat_map(|suite| &suite.steps).map(|(step, _)| step);
    for step in steps.filter(|step| !tools::is_silent(&step.words) && !tools::is_echo(&step.words))
    {
        add(step.program(), &step.words.join(" "));
    }
    // The agent may run a script's lint and build steps by themselves, or without their launcher.
    let calls = || suites.iter().flat_map(SuiteCommand::calls).filter(|call| call.does_work());
    for call in calls().filter(|call| call.selection.is_none() && call.fans_out.is_none()) {
        add(call.program(), &call.words.join(" "));
    }
    // A build folder's `make` or `ninja` does what the suite's own step does.
    if calls().any(|call| builds::only_builds(&call.words)) {
        builds::BUILDERS.iter().for_each(|program| add(program, ""));
    }
    signs.extend(calls().filter_map(|call| call.script.clone()));
    let is_needed = |sign: &&String| !signs.iter().any(|part| part != *sign && is_in(sign, part));
    (programs.into_iter().collect(), signs.iter().filter(is_needed).cloned().collect())
}
