//! JavaScript packages and workspaces, under npm, pnpm, yarn or bun.

mod command;
mod workspace;

use greenlatch_model::config::{NeededAt, Suite};
use greenlatch_model::files;
use serde_json::Value;

use super::commands::Place;
use super::{Discovery, Ecosystem, Part, is_a_sample, is_for_end_to_end, manifests, mentions};
use crate::folder::Folder;
pub(super) use command::Manager;

pub(super) fn detect(folder: &Folder, discovery: &mut Discovery) {
    let is_bare_root = folder.dir.is_empty() && discovery.parts.is_empty() && has_scripts(folder);
    let is_package = folder.has_any(&["package.json", "pnpm-workspace.yaml", "bunfig.toml"]);
    if !(is_package || is_bare_root) || discovery.is_claimed(Ecosystem::Node, &folder.dir) {
        return;
    }
    let top = Package::read(folder.clone());
    let manager = Manager::of(folder, &top.manifest);
    let (members, left_out) = workspace::members(&top);
    for dir in left_out {
        discovery.claim(Ecosystem::Node, &dir);
    }
    let top_script = command::scripted(&top, manager, discovery);
    let own_script = top_script.as_ref().filter(|_| !command::delegates(&top));
    let mut own = top.part();
    // A compiler alias can lead anywhere, and the top package's tools are hoisted to all.
    let shared_tools = manifests::entries(&top.manifest["devDependencies"]);
    let shared_tools: Vec<_> = shared_tools.map(|(name, _)| name.to_owned()).collect();
    let has_aliases = folder.read_all(|name| name.starts_with("tsconfig")).contains("\"paths\"");
    let mut parts = Vec::new();
    for member in members.into_iter().map(Package::read) {
        let (mut part, dir) = (member.part(), &member.folder.dir);
        part.used_names.extend(shared_tools.iter().cloned());
        part.used_paths.extend(has_aliases.then(|| folder.join("*")));
        if !folder.relative(dir).split('/').any(is_a_sample) {
            // Tests that have no plain script of their own are left to the top's.
            let is_own = own_script.is_none() || command::has_usual_script(&member);
            let scripted = is_own.then(|| command::scripted(&member, manager, discovery)).flatten();
            let inferred =
                || own_script.is_none().then(|| command::inferred(&member, &top, manager));
            let suite = scripted.or_else(|| inferred()?);
            let is_covered = |suite: &Suite| {
                own_script
                    .is_some_and(|script| workspace::is_run_from_top(&member, suite, &top, script))
            };
            part.suites.extend(suite.filter(|suite| !is_covered(suite)));
            if is_for_end_to_end(files::name(dir)) {
                part.suites.iter_mut().for_each(|suite| suite.needed_at = NeededAt::Ci);
            }
            if part.suites.iter().all(|suite| suite.needed_at == NeededAt::Stop) {
                part.suites.extend(command::end_to_end(&member, manager));
            }
        }
        discovery.claim(Ecosystem::Node, dir);
        parts.push(part);
    }
    let members_have_suites = parts.iter().any(|part| !part.suites.is_empty());
    if own_script.is_some() || !members_have_suites {
        own.suites.extend(top_script.or_else(|| command::inferred(&top, &top, manager)));
        own.used_paths.extend(parts.iter().map(|part| format!("{}/package.json", part.dir)));
    }
    own.suites.extend(command::end_to_end(&top, manager));
    if !own.suites.is_empty() {
        discovery.parts.push(own);
    }
    discovery.parts.extend(parts);
}

/// The folders of the packages in the workspace whose top is `folder`.
pub(super) fn member_folders<'a>(folder: &Folder<'a>) -> Vec<Folder<'a>> {
    workspace::members(&Package::read(folder.clone())).0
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
    fn read(folder: Folder<'a>) -> Self {
        Self { manifest: manifests::data(&folder, "package.json"), folder }
    }

    fn place(&self) -> Place<'_> {
        Place { root: self.folder.root(), dir: &self.folder.dir }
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
