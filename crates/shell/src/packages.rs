//! Commands that change what is installed and leave no trace in a manifest or a lock file.

use greenlatch_model::command::{Step, program_name};

use crate::{has_option, launchers, operands};

/// The packages that a step removes, or puts at another version.
pub fn replaced_packages(step: &Step) -> Vec<String> {
    [of_python(step), of_node(step)].concat()
}

/// Without their scopes. Removing all of `node_modules` only tidies up.
fn of_node(step: &Step) -> Vec<String> {
    let arguments = step.words.get(1..).unwrap_or_default();
    let given = operands(arguments, &[]);
    let named: Vec<_> = match (step.program(), &given[..]) {
        ("rm", paths) => {
            paths.iter().filter_map(|it| Some(it.split_once("node_modules/")?.1)).collect()
        }
        ("npm", [verb, named @ ..]) if has_option(arguments, &[], "no-save") => {
            let is_removal = matches!(*verb, "uninstall" | "remove" | "rm");
            named.iter().copied().filter(|it| is_removal || it.rfind('@') > Some(0)).collect()
        }
        _ => Vec::new(),
    };
    let name = |it: &str| {
        let unscoped = if it.starts_with('@') { it.split_once('/')?.1 } else { it };
        let name = unscoped.split('@').next()?.trim_end_matches('/');
        (!name.is_empty() && !name.starts_with(['.', '*']) && !name.contains('/'))
            .then(|| name.to_owned())
    };
    named.into_iter().filter_map(name).collect()
}

fn of_python(step: &Step) -> Vec<String> {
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
