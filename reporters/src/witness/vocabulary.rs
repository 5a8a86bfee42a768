//! What a shell looks out for. Its choice need only be generous: we decide again, on real arguments.

use std::collections::BTreeSet;
use std::path::Path;

use greenlatch_model::config::Suite;
use greenlatch_shell::launchers;

use super::wrappers;
use crate::runners::{RUNNERS, tools};

/// Launchers whose command runs as another user, or outlives them.
pub(super) const DETACHING: [&str; 2] = ["sudo", "setsid"];
const BUILT_IN: [&str; 3] = ["command", "builtin", "exec"];
/// A shorter sign counts only as a whole word.
const MIN_PART: usize = 3;

/// The programs that may start tests, and the words of which their command then holds one.
pub fn vocabulary(suites: &[Suite]) -> (Vec<String>, Vec<String>) {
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

    let steps =
        suites.iter().flat_map(|own| greenlatch_shell::parse(&own.command, Path::new("/")).steps);
    for step in steps.filter(|step| !tools::is_silent(&step.words) && !tools::is_echo(&step.words))
    {
        programs.insert(step.program().to_owned());
        if !signs.iter().any(|sign| is_in(&step.words.join(" "), sign)) {
            signs.insert(step.program().to_owned());
        }
    }
    let is_needed = |sign: &&String| !signs.iter().any(|part| part != *sign && is_in(sign, part));
    (programs.into_iter().collect(), signs.iter().filter(is_needed).cloned().collect())
}
