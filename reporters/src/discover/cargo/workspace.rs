//! A cargo workspace, read from its manifests without starting cargo.

use std::path::{Component, Path, PathBuf};

use toml::{Table, Value};

use crate::folder::{self, Folder};

/// One `Cargo.toml`.
#[derive(Clone)]
pub struct Manifest {
    pub dir: PathBuf,
    pub table: Table,
}

impl Manifest {
    fn read(dir: &Path) -> Option<Self> {
        let table = folder::read(&dir.join("Cargo.toml"))?.parse().ok()?;
        Some(Self { dir: without_dots(dir), table })
    }

    pub fn get(&self, section: &str, key: &str) -> Option<&Value> {
        self.table.get(section)?.get(key)
    }

    fn name(&self) -> Option<&str> {
        self.get("package", "name")?.as_str()
    }

    /// The folders that a list in `[workspace]` names.
    fn folders(&self, key: &str) -> Vec<PathBuf> {
        let patterns = self.get("workspace", key).and_then(Value::as_array).into_iter().flatten();
        let expand = |pattern: &str| match pattern.split_once(['*', '?', '[']) {
            Some(_) => Folder::open(&self.dir, "").expand(pattern),
            None => vec![pattern.to_owned()],
        };
        let dirs = patterns.filter_map(Value::as_str).flat_map(expand);
        dirs.map(|dir| without_dots(&self.dir.join(dir))).collect()
    }

    pub fn path_dependencies(&self) -> impl Iterator<Item = &str> {
        const KINDS: [&str; 3] = ["dependencies", "dev-dependencies", "build-dependencies"];
        let targets = self.table.get("target").and_then(Value::as_table).into_iter().flatten();
        let sections = targets.map(|(_, target)| target).chain(self.table.get("workspace"));
        [&self.table]
            .into_iter()
            .chain(sections.filter_map(Value::as_table))
            .flat_map(|section| KINDS.iter().filter_map(|kind| section.get(*kind)?.as_table()))
            .flatten()
            .filter_map(|(_, dependency)| dependency.get("path")?.as_str())
    }
}

/// A workspace, or a package that stands alone.
pub struct Workspace {
    pub top: Manifest,
    pub members: Vec<Manifest>,
}

impl Workspace {
    /// The workspace whose top manifest is in `dir`.
    pub fn at(dir: &Path) -> Option<Self> {
        Manifest::read(dir).map(Self::under)
    }

    /// The workspace that cargo finds from `dir`, and the folder of the nearest manifest.
    pub fn around(dir: &Path) -> Option<(Self, PathBuf)> {
        let dir = without_dots(dir);
        let nearest = Manifest::read(dir.ancestors().find(|d| d.join("Cargo.toml").is_file())?)?;
        let here = nearest.dir.clone();
        let named = nearest.get("package", "workspace").and_then(Value::as_str);
        let named = named.map(|path| here.join(path));
        let above = (named.as_deref().into_iter().chain(here.ancestors()))
            .filter_map(Manifest::read)
            .filter(|manifest| manifest.table.contains_key("workspace"))
            .map(Self::under)
            .find(|found| found.top.dir == here || found.members.iter().any(|m| m.dir == here));
        Some((above.unwrap_or_else(|| Self::under(nearest)), here))
    }

    /// Path dependencies below the top are members too, unless they are excluded.
    fn under(top: Manifest) -> Self {
        if !top.table.contains_key("workspace") {
            return Self { members: vec![top.clone()], top };
        }
        let excluded = top.folders("exclude");
        let is_admitted = |dir: &PathBuf| !excluded.iter().any(|other| dir.starts_with(other));
        let listed = top.get("workspace", "members").and_then(Value::as_array);
        let is_listed = |dir: &PathBuf| {
            let mut literals = listed.into_iter().flatten().filter_map(Value::as_str);
            literals.any(|path| without_dots(&top.dir.join(path)) == *dir)
        };
        let mut pending = top.folders("members");
        pending.retain(|dir| is_admitted(dir) || is_listed(dir));
        pending.push(top.dir.clone());
        let mut members: Vec<Manifest> = Vec::new();
        while let Some(dir) = pending.pop() {
            if members.iter().any(|member| member.dir == dir) {
                continue;
            }
            let member = if dir == top.dir { Some(top.clone()) } else { Manifest::read(&dir) };
            let Some(member) = member else { continue };
            let used = member.path_dependencies().map(|path| without_dots(&dir.join(path)));
            pending.extend(used.filter(|dir| dir.starts_with(&top.dir) && is_admitted(dir)));
            members.push(member);
        }
        members.retain(|member| member.name().is_some());
        members.sort_by(|one, other| one.dir.cmp(&other.dir));
        Self { top, members }
    }

    /// The packages that cargo selects for the manifest in `dir`; `None` if that is all of them.
    pub fn default_selection(&self, dir: &Path) -> Option<Vec<String>> {
        let dir = without_dots(dir);
        let is_top = dir == self.top.dir;
        let chosen = if is_top && self.top.get("workspace", "default-members").is_some() {
            self.top.folders("default-members")
        } else if is_top && self.top.name().is_none() {
            return None;
        } else {
            vec![dir]
        };
        let selected = self.members.iter().filter(|member| chosen.contains(&member.dir));
        let names: Vec<_> = selected.filter_map(Manifest::name).map(str::to_owned).collect();
        (names.len() < self.members.len()).then_some(names)
    }
}

/// Cargo resolves `..` by the text of a path, not through links.
pub fn without_dots(path: &Path) -> PathBuf {
    let mut plain = PathBuf::new();
    for component in path.components() {
        if component != Component::ParentDir || !plain.pop() {
            plain.push(component);
        }
    }
    plain
}
