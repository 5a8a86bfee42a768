//! Whether git's pre-commit hook puts code in a commit that no test has seen. A hook that only
//! changes files does not: the commit fails, or goes without the change.

use std::path::Path;

use greenlatch_evidence::git;
use greenlatch_model::command::Step;
use greenlatch_rules::Project;
use greenlatch_shell::{edits_code, may_edit_code, mentions_fixing};

/// Tools that stage what their tasks have changed, each with where those tasks are listed.
#[rustfmt::skip]
const STAGING_TOOLS: [(&str, &[&str]); 2] = [
    ("lint-staged", &[
        ".lintstagedrc", ".lintstagedrc.json", ".lintstagedrc.yml", ".lintstagedrc.yaml",
        ".lintstagedrc.js", ".lintstagedrc.mjs", "lint-staged.config.js", "lint-staged.config.mjs",
    ]),
    ("lefthook", &["lefthook.yml", ".lefthook.yml", "lefthook.yaml", "lefthook.toml"]),
];

pub fn rewrite_code(root: &Path, project: &dyn Project) -> bool {
    let Some(installed) = git::pre_commit_hook(root).and_then(|it| project.text_of(&it)) else {
        return false;
    };
    // husky installs a stub, which runs the project's own file.
    let text = project.text_of(&root.join(".husky/pre-commit")).unwrap_or(installed);
    let hook = project.command_in(root, &text);
    let scripts = |dir: &Path, name: &str| project.script(dir, name);
    let edits = |step: &Step| {
        step.rewrites()
            || edits_code(step, &text)
            || may_edit_code(step, &scripts)
            || step.writes.iter().any(|path| project.file_at(path).is_some())
    };
    let stages_its_edits = hook.steps.iter().rposition(|step| step.staging.is_some());
    let tool_fixes = |(tool, configs): &(&str, &[&str])| {
        let in_manifest = || {
            let manifest = project.text_of(&root.join("package.json"))?;
            Some(serde_json::from_str::<serde_json::Value>(&manifest).ok()?.get(tool)?.to_string())
        };
        let tasks = configs.iter().find_map(|name| project.text_of(&root.join(name)));
        let stages = |tasks: &String| *tool != "lefthook" || tasks.contains("stage_fixed");
        tasks.or_else(in_manifest).filter(stages).is_some_and(|tasks| mentions_fixing(&tasks))
    };
    stages_its_edits.is_some_and(|at| hook.steps[..at].iter().any(edits))
        || STAGING_TOOLS.iter().any(tool_fixes)
}
