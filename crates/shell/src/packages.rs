//! Commands that change what is installed and leave no trace in a manifest or a lock file.

use greenlatch_model::command::{Step, program_name};

use crate::{has_option, launchers, operands};

/// The Python packages that a step removes, or puts at another version.
pub fn replaced_packages(step: &Step) -> Vec<String> {
    let launched = launchers::innermost(&step.words);
    let interpreted = launchers::interpreted(launched);
    let words = interpreted.as_deref().unwrap_or(launched);
    let is_pip = |word: &String| matches!(program_name(word), "pip" | "pip3");
    let Some(at) = words.iter().take(2).position(is_pip) else { return Vec::new() };
    let arguments = &words[at + 1..];
    let given = operands(arguments, &["-r", "-c", "-e", "-i", "--index-url", "--python"]);
    let Some((&verb, specifiers)) = given.split_first() else { return Vec::new() };
    let takes_all =
        verb == "uninstall" || (verb == "install" && has_option(arguments, &['U'], "upgrade"));
    let is_replaced = |it: &&&str| takes_all || (verb == "install" && it.contains(['=', '<', '>']));
    let name = |specifier: &&str| {
        specifier.chars().take_while(|c| c.is_alphanumeric() || "-_".contains(*c)).collect()
    };
    let names = specifiers.iter().filter(is_replaced).map(name);
    names.filter(|name: &String| !name.is_empty()).collect()
}
