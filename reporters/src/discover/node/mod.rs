//! JavaScript packages and workspaces, under npm, pnpm, yarn or bun.

mod command;
mod workspace;

use serde_json::Value;

use super::{Discovery, Ecosystem, Part, mentions};
use crate::folder::Folder;
use command::Manager;

pub(super) fn detect(folder: &Folder, discovery: &mut Discovery) {
    let is_bare_root = folder.dir.is_empty() && discovery.parts.is_empty() && has_scripts(folder);
    let is_package = folder.has_any(&["package.json", "pnpm-workspace.yaml", "bunfig.toml"]);
    if !(is_package || is_bare_root) || discovery.is_claimed(Ecosystem::Node, &folder.dir) {
        return;
    }
    let top = Package::read(folder.clone(), discovery);
    let manager = Manager::of(&top);
    let (members, left_out) = workspace::members(&top);
    for dir in left_out {
        discovery.claim(Ecosystem::Node, &dir);
    }
    let members: Vec<_> =
        members.into_iter().map(|member| Package::read(member, discovery)).collect();
    let top_script = command::scripted(&top, manager, discovery);
    let runs_members_itself = top_script.is_some() && !command::delegates(&top);
    let mut own = top.part();
    // A compiler alias can lead anywhere, and the top package's dependencies are hoisted to all.
    let has_aliases = folder.read_all(|name| name.starts_with("tsconfig")).contains("\"paths\"");
    let mut parts = Vec::new();
    for member in &members {
        let mut part = member.part();
        part.used_names.extend(own.used_names.iter().cloned());
        part.used_paths.extend(has_aliases.then(|| folder.join("*")));
        let inferred = || command::inferred(member, &top, manager).filter(|_| !runs_members_itself);
        part.suites.extend(command::scripted(member, manager, discovery).or_else(inferred));
        parts.push(part);
        discovery.claim(Ecosystem::Node, &member.folder.dir);
    }
    let members_have_suites = parts.iter().any(|part| !part.suites.is_empty());
    if runs_members_itself || !members_have_suites {
        own.suites.extend(top_script.or_else(|| command::inferred(&top, &top, manager)));
    }
    if !own.suites.is_empty() {
        discovery.parts.push(own);
    }
    discovery.parts.extend(parts);
}

fn has_scripts(folder: &Folder) -> bool {
    folder.files().any(command::is_script) || folder.has_any(&["src", "test", "tests"])
}

/// A folder and its `package.json`.
struct Package<'a> {
    folder: Folder<'a>,
    manifest: Value,
}

impl<'a> Package<'a> {
    fn read(folder: Folder<'a>, discovery: &mut Discovery) -> Self {
        let manifest = serde_json::from_str(&folder.read("package.json")).unwrap_or_else(|error| {
            if folder.has("package.json") {
                discovery
                    .note(format!("{} is not valid JSON: {error}.", folder.join("package.json")));
            }
            Value::Null
        });
        Self { folder, manifest }
    }

    fn script(&self, name: &str) -> Option<&str> {
        self.manifest["scripts"][name].as_str()
    }

    /// Each dependency's name and version.
    fn dependencies(&self) -> impl Iterator<Item = (&str, &str)> {
        ["dependencies", "devDependencies", "peerDependencies", "optionalDependencies"]
            .into_iter()
            .filter_map(|table| self.manifest[table].as_object())
            .flatten()
            .map(|(name, version)| (name.as_str(), version.as_str().unwrap_or_default()))
    }

    fn part(&self) -> Part {
        let is_config = |name: &str| {
            name == "package.json" || name.starts_with("tsconfig") || name.contains(".config.")
        };
        let mut part = Part::new(Ecosystem::Node, &self.folder, "");
        part.name = self.manifest["name"].as_str().map(str::to_owned);
        part.used_paths.extend(mentions::paths(&self.folder.dir, &self.folder.read_all(is_config)));
        for (name, version) in self.dependencies() {
            let alias = version.strip_prefix("workspace:").or_else(|| version.strip_prefix("npm:"));
            let real_name = alias.and_then(|alias| alias.rsplit_once('@')).map(|(name, _)| name);
            part.used_names.extend([name].into_iter().chain(real_name).map(str::to_owned));
        }
        part
    }
}
