//! Tasks that are declared as data: Task's, mise's and Composer's.

use serde_json::Value;

use super::{Task, UNKNOWN, setting_up, substitute};
use crate::discover::manifests::{data, entries, items, text};
use crate::folder::Folder;
use crate::runners::calls::quoted;

pub fn of_taskfile(folder: &Folder) -> Vec<Task> {
    let is_taskfile =
        |name: &&str| name.to_lowercase().starts_with("taskfile.") && name.ends_with("ml");
    let file = folder.files().find(is_taskfile).map(|name| data(folder, name)).unwrap_or_default();
    let task = |(name, task): (&str, &Value)| {
        let fill = |line: &str| {
            substitute(line, ["{{", "}}"], |expression| {
                let name = expression.trim_start_matches('.');
                let set = text(&task["vars"][name]).or_else(|| text(&file["vars"][name]));
                let unset = if name == "CLI_ARGS" { "" } else { UNKNOWN };
                set.filter(|it| !it.contains("{{")).unwrap_or_else(|| unset.to_owned())
            })
        };
        let loaded = (!file["dotenv"].is_null()).then(|| ("ENV_FILE", UNKNOWN.to_owned()));
        let env = variables(&file["env"]).chain(variables(&task["env"])).chain(loaded);
        let dir = task["dir"].as_str().map(fill);
        let start = setting_up(dir.as_deref(), env.map(|(name, value)| (name, fill(&value))));
        let call = |entry: &Value| {
            let called =
                entry.as_str().or(entry["task"].as_str()).filter(|_| entry["vars"].is_null());
            quoted(["task", called.unwrap_or(UNKNOWN)])
        };
        let line = |entry: &Value| match entry.as_str().or(entry["cmd"].as_str()) {
            Some(command) => start.clone() + &fill(command),
            None => call(entry),
        };
        let body =
            if task.is_object() { [&task["cmds"], &task["cmd"]] } else { [task, &Value::Null] };
        let watches = (task["watch"] == true).then(|| "watch".to_owned());
        let lines =
            items(&task["deps"]).map(call).chain(body.into_iter().flat_map(items).map(line));
        Task::new("task", name, lines.chain(watches).collect())
    };
    entries(&file["tasks"]).map(task).collect()
}

pub fn of_mise(folder: &Folder) -> Vec<Task> {
    let name = ["mise.toml", ".mise.toml"].into_iter().find(|name| folder.has(name));
    let file = name.map(|name| data(folder, name)).unwrap_or_default();
    let task = |(name, task): (&str, &Value)| {
        let fill = |line: &str| substitute(line, ["{{", "}}"], |_| UNKNOWN.to_owned());
        let dir = task["dir"].as_str().map(|dir| fill(dir.trim_start_matches("{{config_root}}/")));
        let env = variables(&file["env"]).chain(variables(&task["env"]));
        let env = env.filter(|(name, _)| *name != "_").map(|(name, value)| (name, fill(&value)));
        let start = setting_up(dir.as_deref(), env);
        let call = |need: &Value| quoted(["mise", "run", need.as_str().unwrap_or(UNKNOWN)]);
        let line = |line: &Value| start.clone() + &fill(line.as_str().unwrap_or(UNKNOWN));
        let body =
            items(if task.is_object() { &task["run"] } else { task }).chain(task.get("file"));
        Task::new(
            "mise run",
            name,
            items(&task["depends"]).map(call).chain(body.map(line)).collect(),
        )
    };
    entries(&file["tasks"]).map(task).collect()
}

pub fn of_composer(folder: &Folder) -> Vec<Task> {
    const INSTALLED: [&str; 8] =
        ["phpunit", "pest", "paratest", "phpstan", "psalm", "pint", "phpcs", "php-cs-fixer"];
    let file = data(folder, "composer.json");
    let line = |line: &str| {
        let line = line.replace("@additional_args", "").replace("@no_additional_args", "");
        match line.split_once(' ').unwrap_or((&line, "")) {
            ("@php", rest) => format!("php {rest}"),
            ("@putenv", _) => UNKNOWN.to_owned(),
            (callback, _) if callback.contains("::") => String::new(),
            (script, rest) if script.starts_with('@') => {
                format!("composer {} {rest}", &script[1..])
            }
            // Composer puts this folder on the `PATH` of its scripts.
            (program, _) if INSTALLED.contains(&program) => format!("vendor/bin/{line}"),
            _ => line,
        }
    };
    let task = |(name, script)| {
        Task::new("composer", name, items(script).filter_map(Value::as_str).map(line).collect())
    };
    entries(&file["scripts"]).map(task).collect()
}

/// The names and values in a table of variables.
pub fn variables(table: &Value) -> impl Iterator<Item = (&str, String)> {
    entries(table).map(|(name, value)| (name, text(value).unwrap_or_else(|| UNKNOWN.to_owned())))
}
