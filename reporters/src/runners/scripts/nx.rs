//! nx, which runs a target in some projects. That is a package's script, unless nx is told otherwise.

use std::path::Path;

use serde_json::Value;

use super::{Manifest, Request};
use crate::folder;
use crate::runners::flags::{Effect, Flags};

#[rustfmt::skip]
const FLAGS: Flags = Flags {
    harmless: &[
        "-t=+", "--target=+", "--targets=+", "-p=+", "--project=", "--projects=+", "--exclude=+",
        "--all", "--parallel=#", "--maxParallel=", "--skipNxCache", "--disableNxCache",
        "--skipRemoteCache", "--verbose", "--nxBail", "--cloud", "--tui", "--skipSync", "--base=",
        "--head=", "--uncommitted", "--untracked", "--outputStyle=",
    ],
    ..Flags::NONE
};

/// What nx is asked to run, if that may be tests.
pub fn request(words: &[String]) -> Option<Request> {
    let at = words.iter().position(|word| word == "--").unwrap_or(words.len());
    let read = FLAGS.read(&words[..at]);
    let listed = |names: &[&str]| -> Vec<String> {
        let values = read.flags.iter().filter(|flag| flag.is(names)).flat_map(|it| &it.values);
        values.flat_map(|list| list.split(',')).map(String::from).collect()
    };
    let mut projects = listed(&["-p", "--project", "--projects"]);
    let mut targets = listed(&["-t", "--target", "--targets"]);
    let (verb, mut rest) = read.operands.split_first()?;
    if verb == "run" {
        let (project, target) = rest.split_off_first()?.split_once(':')?;
        (projects, targets) = (vec![project.to_owned()], vec![target.to_owned()]);
    } else if verb != "run-many" && verb != "affected" {
        projects.extend(rest.split_off_first().cloned());
        // With no project, nx goes by the folder or by its config.
        projects.first()?;
        targets = vec![verb.clone()];
    }
    targets.sort_by_key(|target| (!target.starts_with("test"), target.clone()));
    let (name, other_targets) = targets.split_first().filter(|it| it.0.starts_with("test"))?;
    projects.extend(listed(&["--exclude"]).iter().map(|project| format!("!{project}")));
    // A stream mixes the projects' output. nx hands flags that it doesn't know to the task.
    let passed_on = read.flags.iter().filter(|flag| {
        flag.effect != Effect::Harmless
            || (flag.is(&["--outputStyle"]) && flag.value().contains("stream"))
    });
    let passed_on = passed_on.flat_map(|flag| [&flag.name].into_iter().chain(&flag.values));
    let arguments = passed_on.chain(rest).chain(words[at..].iter().skip(1)).cloned().collect();
    let affected = (verb == "affected").then(|| "--affected".to_owned());
    let nx = Some(other_targets.iter().cloned().chain(affected).collect());
    Some(Request {
        name: name.clone(),
        arguments,
        filters: Some(projects),
        nx,
        ..Request::default()
    })
}

/// Whether the target of this name in `dir` runs something other than the package's script.
pub fn replaces_script(dir: &Path, manifest: &Manifest, name: &str) -> bool {
    let project = folder::read(&dir.join("project.json"));
    let Ok(project) = project.map_or(Ok(Value::Null), |text| serde_json::from_str(&text)) else {
        return true;
    };
    [&project, &manifest.0["nx"]].iter().any(|own| {
        ["executor", "command", "options"].iter().any(|key| !own["targets"][name][key].is_null())
    })
}
