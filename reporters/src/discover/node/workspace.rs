//! The members of an npm, yarn, bun, pnpm or lerna workspace.

use std::collections::BTreeSet;

use greenlatch_model::config::Suite;
use greenlatch_model::files::parent;
use serde_json::Value;

use super::Package;
use crate::discover::manifests::data;
use crate::folder::Folder;
use crate::runners::calls::Call;
use crate::runners::configs;
use crate::runners::flags::Effect;
use crate::runners::selection::Selection;
use crate::settings;

/// The member packages, and the folders that a negated pattern leaves out.
pub fn members<'a>(top: &Package<'a>) -> (Vec<Folder<'a>>, BTreeSet<String>) {
    let [pnpm, lerna] = ["pnpm-workspace.yaml", "lerna.json"].map(|it| data(&top.folder, it));
    let declared = &top.manifest["workspaces"];
    let lists = [declared, &declared["packages"], &lerna["packages"], &pnpm["packages"]];
    let patterns =
        lists.into_iter().filter_map(Value::as_array).flatten().filter_map(Value::as_str);
    let (mut dirs, mut left_out) = (BTreeSet::new(), BTreeSet::new());
    for pattern in patterns {
        match pattern.strip_prefix('!') {
            Some(negated) => left_out.extend(top.folder.expand(negated)),
            None => dirs.extend(top.folder.expand(pattern)),
        }
    }
    let root = top.folder.root();
    let members = dirs
        .difference(&left_out)
        .filter(|dir| **dir != top.folder.dir && root.join(dir).join("package.json").exists())
        .map(|dir| Folder::open(root, dir));
    (members.collect(), left_out)
}

/// Whether the top package's test script runs a member's tests, as the member's own would.
pub fn is_run_from_top(member: &Package, own: &Suite, top: &Package, script: &Suite) -> bool {
    let (theirs, ours) = (top.place().calls(&script.command), member.place().calls(&own.command));
    let dir = top.folder.relative(&member.folder.dir);
    let is_run = |call: &Call| {
        let Some(own) = &call.selection else { return !call.may_run_tests() };
        let has_config = member
            .folder
            .files()
            .any(|name| name != "package.json" && own.runner.configs.include(name))
            || !member.manifest[own.runner.name].is_null();
        let mut runs =
            theirs.iter().filter(|it| it.member.is_none()).filter_map(|it| it.selection.as_ref());
        runs.any(|run| run.runner == own.runner && reaches(run, &top.folder, dir, has_config))
    };
    ours.iter().any(Call::runs_tests) && ours.iter().all(is_run)
}

/// Whether a run at the top finds the tests in `dir`, as far as its arguments and config show.
fn reaches(run: &Selection, top: &Folder, dir: &str, has_config: bool) -> bool {
    let configs = &run.runner.configs;
    let read = |name: &str| settings::read(name, &top.read(name)).unwrap_or_default();
    let files = top.files().filter(|name| configs.include(name));
    let all = files.flat_map(|name| read(name).into_iter().map(move |one| (name, one)));
    let all: Vec<_> =
        all.filter(|(name, one)| configs::owner(name, one).is_some()).map(|it| it.1).collect();
    let values = |keys: &[&str]| -> Vec<&str> {
        all.iter().filter(|one| keys.contains(&one.key())).map(|one| one.value.as_str()).collect()
    };
    let leads_there = |pattern: &&str| {
        let pattern = pattern.trim_start_matches("<rootDir>").trim_start_matches(['.', '/']);
        let fixed = pattern.split(['*', '{', '(', '?', '\\']).next().unwrap_or_default();
        dir.starts_with(fixed) || fixed.starts_with(&format!("{dir}/"))
    };
    let projects = values(&["projects", "workspace"]);
    let has_projects =
        !projects.is_empty() || top.files().any(|name| name.starts_with("vitest.workspace"));
    let operands = run.operands.iter().map(String::as_str).collect();
    let searches_all = matches!(run.runner.name, "jest" | "vitest" | "bun" | "node");
    (searches_all || !run.operands.is_empty())
        && (has_projects || !has_config)
        && run.with(Effect::Filters).chain(run.with(Effect::Setting)).next().is_none()
        && [operands, projects, values(configs.including)]
            .iter()
            .all(|it| it.is_empty() || it.iter().any(leads_there))
        && !values(configs.excluding).iter().any(|it| {
            it.contains(dir)
                || it.trim_matches(['/', '*']).ends_with(parent(dir)) && dir.contains('/')
        })
}
