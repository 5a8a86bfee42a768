//! The commands in CI workflows: GitHub's, GitLab's, CircleCI's and Travis's.

use serde_json::Value;

use super::declared::variables;
use super::{UNKNOWN, setting_up, substitute};
use crate::discover::manifests::{data, entries, items};
use crate::folder::Folder;

const MAX_WORKFLOWS: usize = 40;
/// CI sets many variables for itself. These are the ones without which tests don't load.
const NEEDED: [&str; 2] = ["DJANGO_SETTINGS_MODULE", "PYTHONPATH"];

/// The scripts that run on a push or a pull request, each with its folder and variables.
pub fn lines(root: &Folder) -> Vec<String> {
    let mut lines = Vec::new();
    let workflows = root.child(".github/workflows");
    for name in workflows.files().filter(|name| name.ends_with("ml")).take(MAX_WORKFLOWS) {
        lines.extend(of_github(&data(&workflows, name)));
    }
    let (gitlab, travis) = (data(root, ".gitlab-ci.yml"), data(root, ".travis.yml"));
    for job in entries(&gitlab).map(|(_, job)| job).chain([&travis]) {
        let script = items(&job["script"]).filter_map(Value::as_str);
        lines.push(script.collect::<Vec<_>>().join("\n"));
    }
    let circle = data(&root.child(".circleci"), "config.yml");
    for step in entries(&circle["jobs"]).flat_map(|(_, job)| items(&job["steps"])) {
        lines.extend(step["run"].as_str().or(step["run"]["command"].as_str()).map(String::from));
    }
    lines
}

fn of_github(workflow: &Value) -> Vec<String> {
    let triggers = workflow["on"].to_string();
    let is_on_changes = ["push", "pull_request", "merge_group", "workflow_call"];
    if !workflow["on"].is_null() && !is_on_changes.iter().any(|it| triggers.contains(it)) {
        return Vec::new();
    }
    let fill = |text: &str| substitute(text, ["${{", "}}"], |_| UNKNOWN.to_owned());
    let mut lines = Vec::new();
    for (_, job) in entries(&workflow["jobs"]) {
        for step in items(&job["steps"]).filter(|step| step["continue-on-error"] != true) {
            let Some(script) = step["run"].as_str() else { continue };
            let places = [step, &job["defaults"]["run"], &workflow["defaults"]["run"]];
            let dir = places.iter().find_map(|it| it["working-directory"].as_str()).map(fill);
            let env = [workflow, job, step].into_iter().flat_map(|it| variables(&it["env"]));
            let env = env.filter(|(name, value)| NEEDED.contains(name) && !value.contains('$'));
            lines.push(setting_up(dir.as_deref(), env) + &fill(script));
        }
    }
    lines
}
