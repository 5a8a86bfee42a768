//! A justfile's recipes, as they run when they are given no arguments.

use std::collections::BTreeMap;

use super::{Task, UNKNOWN, recipe_line, setting_up, substitute};
use crate::folder::Folder;

pub fn tasks(folder: &Folder) -> Vec<Task> {
    let is_justfile = |name: &str| name.trim_start_matches('.').eq_ignore_ascii_case("justfile");
    let text = folder.read_all(is_justfile).replace("\r\n", "\n").replace("\\\n", " ");
    let (mut variables, mut env) = (BTreeMap::new(), Vec::new());
    let (mut recipes, mut dir) = (Vec::<(&str, Option<&str>, Vec<&str>)>::new(), None);
    for line in text.lines().filter(|line| !line.trim_start().starts_with('#') || is_shebang(line))
    {
        if line.starts_with([' ', '\t']) {
            recipes.last_mut().into_iter().for_each(|recipe| recipe.2.push(line.trim()));
        } else if line.starts_with("set dotenv") && !line.contains("false") {
            env.extend(folder.has(".env").then(|| ("ENV_FILE", UNKNOWN.to_owned())));
        } else if line.starts_with('[') {
            dir = line.split(['"', '\'']).nth(1).filter(|_| line.contains("working-dir")).or(dir);
        } else if let Some((name, value)) = line.split_once(":=") {
            let value = literal(value);
            env.extend(name.strip_prefix("export ").map(|name| (name.trim(), value.clone())));
            variables.insert(name.trim_start_matches("export ").trim(), value);
        } else if line.contains(':') {
            recipes.push((line.trim_start_matches('@'), dir.take(), Vec::new()));
        }
    }
    let task = |(head, dir, body): &(&str, Option<&str>, Vec<&str>)| {
        let (signature, needs) = head.split(" #").next()?.rsplit_once(':')?;
        let mut words = shlex::split(signature)?.into_iter();
        let name = words.next()?;
        let parameters: Vec<_> = words.collect();
        let mut known = variables.clone();
        for parameter in &parameters {
            // One that needs an argument is no command by itself.
            let optional = parameter.strip_prefix('*').map(|name| (name, ""));
            let (name, value) = parameter.split_once('=').or(optional)?;
            known.insert(name.trim_start_matches(['*', '+', '$']), value.to_owned());
        }
        let start = setting_up(*dir, env.iter().cloned());
        let line = |line: &&str| {
            let value = |name: &str| known.get(name).map_or(UNKNOWN.to_owned(), String::clone);
            let line = recipe_line(line).replace("\"$@\"", "");
            substitute(&line, ["{{", "}}"], value)
        };
        let mut lines: Vec<_> = body.iter().map(line).collect();
        if let Some(first) = body.first().filter(|first| is_shebang(first)) {
            lines = vec![if first.contains("sh") { lines.join("\n") } else { UNKNOWN.to_owned() }];
        }
        let lines = lines.into_iter().map(|line| start.clone() + &line);
        let task = Task::new("just", &name, dependencies(needs).into_iter().chain(lines).collect());
        Some(Task { is_default: recipes.first().is_some_and(|first| first.0 == *head), ..task })
    };
    recipes.iter().filter_map(task).collect()
}

fn is_shebang(line: &str) -> bool {
    line.starts_with([' ', '\t', '#']) && line.trim_start().starts_with("#!") && line.contains('/')
}

/// `a (b "x") && c` as one call of just for each.
fn dependencies(needs: &str) -> Vec<String> {
    let pieces = needs.split(['(', ')']).enumerate();
    let calls = pieces.flat_map(|(at, piece)| match at % 2 {
        0 => piece.split_whitespace().filter(|word| *word != "&&").collect(),
        _ => vec![piece],
    });
    calls.map(|call| format!("just {call}")).collect()
}

/// The value of an expression that is one string.
fn literal(expression: &str) -> String {
    let expression = expression.trim();
    match shlex::split(expression).as_deref() {
        Some([text]) if expression.starts_with(['"', '\'']) => text.clone(),
        _ => UNKNOWN.to_owned(),
    }
}
