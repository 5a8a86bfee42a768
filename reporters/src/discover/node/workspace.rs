//! The members of an npm, yarn, bun, pnpm or lerna workspace.

use std::collections::BTreeSet;

use serde_json::Value;

use super::Package;
use crate::folder::Folder;

/// The member packages, and the folders that a negated pattern leaves out.
pub fn members<'a>(top: &Package<'a>) -> (Vec<Folder<'a>>, BTreeSet<String>) {
    let yaml = top.folder.read("pnpm-workspace.yaml");
    let lerna: Value = serde_json::from_str(&top.folder.read("lerna.json")).unwrap_or_default();
    let declared = &top.manifest["workspaces"];
    let lists = [declared, &declared["packages"], &lerna["packages"]];
    let in_json = lists.into_iter().filter_map(Value::as_array).flatten().filter_map(Value::as_str);
    let (mut dirs, mut left_out) = (BTreeSet::new(), BTreeSet::new());
    for pattern in in_json.chain(pnpm_patterns(&yaml)) {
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

/// The list under `packages:`, in block or flow style.
fn pnpm_patterns(yaml: &str) -> Vec<&str> {
    let mut lines = yaml.lines().map(|line| line.split('#').next().unwrap_or_default());
    let Some(first) = lines.find_map(|line| line.strip_prefix("packages:")) else {
        return Vec::new();
    };
    let rest = lines.take_while(|line| line.is_empty() || line.starts_with([' ', '\t', '-', ']']));
    let entries =
        [first].into_iter().chain(rest).flat_map(|line| match line.trim().strip_prefix("- ") {
            Some(entry) => vec![entry],
            None => line.split(['[', ',', ']']).collect(),
        });
    entries.map(|entry| entry.trim().trim_matches(['"', '\''])).filter(|e| !e.is_empty()).collect()
}
