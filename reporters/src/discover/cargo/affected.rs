//! Which packages of a workspace a change can affect.

use std::collections::BTreeSet;
use std::path::Path;

use cargo_metadata::{DependencyKind, Metadata, MetadataCommand, Package};
use greenlatch_model::files;
use greenlatch_model::globs::is_within;
use greenlatch_system::real_path;
use serde::Deserialize;

use super::workspace::{Workspace, without_dots};
use crate::discover::mentions;
use crate::folder;

/// A package's folders that are not built for the packages that use it.
const OWN_USE: [&str; 3] = ["tests", "benches", "examples"];

/// The changed packages of the workspace at `dir` and all that depend on them, sorted by name.
///
/// `changed` is given from `root`. `None` means that a change can affect everything, or that
/// cargo can't tell.
pub fn affected_packages(root: &Path, dir: &Path, changed: &[String]) -> Option<Vec<String>> {
    let each = packages_by_change(root, dir, changed)?.into_iter().collect::<Option<Vec<_>>>()?;
    Some(each.into_iter().flatten().collect::<BTreeSet<_>>().into_iter().collect())
}

/// The same for each changed file by itself.
pub fn packages_by_change(
    root: &Path,
    dir: &Path,
    changed: &[String],
) -> Option<Vec<Option<Vec<String>>>> {
    let mut command = MetadataCommand::new();
    command.current_dir(root.join(dir)).no_deps().other_options(["--offline".to_owned()]);
    let metadata = command.exec().ok()?;
    let workspace = Workspace::at(metadata.workspace_root.as_std_path())?;
    let is_patched = ["patch", "replace"].iter().any(|key| workspace.top.table.contains_key(*key));
    if is_patched && is_used_from_outside(&metadata)? {
        return None;
    }
    let real_root = real_path(root).ok()?;
    let top = place(&real_root, metadata.workspace_root.as_std_path())?;
    let members = metadata.workspace_packages().into_iter();
    let members: Vec<_> = members.map(|p| Member::new(&real_root, p)).collect::<Option<_>>()?;
    let is_alike_alone = super::features::is_alike_alone(&metadata.workspace_packages());
    let mut each: Vec<_> = changed.iter().map(|path| affected_by(&members, &top, path)).collect();
    let mut unlike: BTreeSet<_> = each.iter().flatten().flatten().cloned().collect();
    unlike.retain(|name| !is_alike_alone(name));
    for packages in &mut each {
        packages.take_if(|names| names.iter().any(|name| unlike.contains(name)));
    }
    Some(each)
}

/// A patch can make a member the dependency of a package that is none, as the lock file then shows.
fn is_used_from_outside(metadata: &Metadata) -> Option<bool> {
    #[derive(Deserialize)]
    struct Lock {
        package: Vec<Locked>,
    }
    #[derive(Deserialize)]
    struct Locked {
        name: String,
        source: Option<String>,
        /// Each is a name, which a version may follow.
        #[serde(default)]
        dependencies: Vec<String>,
    }
    let lock = folder::read(metadata.workspace_root.join("Cargo.lock").as_std_path())?;
    let (lock, members) = (toml::from_str::<Lock>(&lock).ok()?, metadata.workspace_packages());
    let is_member = |name: &str| members.iter().any(|it| it.name.as_str() == name);
    let others = lock.package.iter().filter(|it| it.source.is_some() || !is_member(&it.name));
    let used = others.flat_map(|it| &it.dependencies);
    Some(used.filter_map(|it| it.split(' ').next()).any(is_member))
}

fn affected_by(members: &[Member], top: &str, path: &str) -> Option<Vec<String>> {
    let owner = owner(members, top, path)?;
    let is_built_in = !owner.for_own_use.iter().any(|folder| is_within(path, folder));
    let mut built = BTreeSet::from_iter(is_built_in.then_some(owner.name));
    let is_member = |dir: &String| members.iter().any(|member| member.dir == *dir);
    for member in members {
        let reads_a_change = member.reads.iter().any(|read| is_within(path, read));
        // A path dependency outside the workspace may lead back into it.
        if reads_a_change || member.runs_binaries || !member.path_dependencies.iter().all(is_member)
        {
            built.insert(member.name);
        }
    }
    let mut pending: Vec<_> = built.iter().copied().collect();
    while let Some(used) = pending.pop() {
        let users = members.iter().filter(|member| member.dependencies.contains(&used));
        pending.extend(users.map(|user| user.name).filter(|name| built.insert(name)));
    }
    let tests_with_it = |it: &&Member| it.dev_dependencies.iter().any(|used| built.contains(used));
    let mut affected: BTreeSet<_> =
        members.iter().filter(tests_with_it).map(|it| it.name).collect();
    affected.extend(built.iter().chain([&owner.name]));
    Some(affected.into_iter().map(str::to_owned).collect())
}

struct Member<'a> {
    name: &'a str,
    dir: String,
    dependencies: Vec<&'a str>,
    dev_dependencies: Vec<&'a str>,
    path_dependencies: Vec<String>,
    /// The folders below its own that hold a target.
    target_folders: Vec<String>,
    /// Those of [`OWN_USE`] that none of its other code names.
    for_own_use: Vec<String>,
    /// Paths outside its folder that its targets or sources name, as `include_str!` does.
    reads: Vec<String>,
    /// It has cargo find or build a binary, which may be any member's.
    runs_binaries: bool,
}

impl<'a> Member<'a> {
    fn new(root: &Path, package: &'a Package) -> Option<Self> {
        let dir = place(root, package.manifest_path.parent()?.as_std_path())?;
        let targets = package.targets.iter().filter_map(|target| target.src_path.parent());
        let mut reads: Vec<_> =
            targets.filter_map(|path| place(root, path.as_std_path())).collect();
        let is_below = |it: &&String| **it != dir && is_within(it, &dir);
        let target_folders = reads.iter().filter(is_below).cloned().collect();
        let in_own = |name: &str| mentions::resolve(&dir, name).unwrap_or_default();
        let shipped = package.targets.iter().filter(|it| {
            !(it.is_test() || it.is_bench() || it.is_example() || it.is_custom_build())
        });
        let shipped: Vec<_> = shipped
            .map(|it| place(root, it.src_path.parent()?.as_std_path()))
            .collect::<Option<_>>()?;
        let mut for_own_use = OWN_USE.to_vec();
        for_own_use.retain(|name| {
            let folder = in_own(name);
            !shipped.iter().any(|it| is_within(it, &folder) || is_within(&folder, it))
        });
        let mut runs_binaries = false;
        for (path, text) in mentions::sources(root, &dir).filter(|(path, _)| path.ends_with(".rs"))
        {
            runs_binaries |= ["cargo_bin(", "escargot::", "new(\"cargo\")", "(\"CARGO\")"]
                .iter()
                .any(|it| text.contains(it));
            for_own_use.retain(|name| {
                let is_named =
                    ['/', '\\', '"'].iter().any(|end| text.contains(&format!("{name}{end}")));
                !is_named || is_within(&path, &in_own(name))
            });
            // Macros look from the file, and running tests from the package.
            let named = mentions::paths(files::parent(&path), &text);
            reads.extend(named.filter(|read| !is_within(&dir, read)));
            reads.extend(mentions::paths(&dir, &text).filter(|read| !is_within(&dir, read)));
        }
        reads.retain(|read| !is_within(read, &dir));
        let paths = package.dependencies.iter().filter_map(|used| used.path.as_ref());
        let names = |is_dev: bool| {
            let used = package.dependencies.iter();
            let used = used.filter(|it| (it.kind == DependencyKind::Development) == is_dev);
            used.map(|it| it.name.as_str()).collect()
        };
        Some(Self {
            name: package.name.as_str(),
            dependencies: names(false),
            dev_dependencies: names(true),
            target_folders,
            for_own_use: for_own_use.into_iter().map(in_own).collect(),
            dir,
            path_dependencies: paths.filter_map(|path| place(root, path.as_std_path())).collect(),
            reads,
            runs_binaries,
        })
    }
}

/// The package that a file belongs to. Beside the top manifest, only its target folders count.
fn owner<'m, 'a>(members: &'m [Member<'a>], top: &str, path: &str) -> Option<&'m Member<'a>> {
    let holders = members.iter().filter(|member| is_within(path, &member.dir));
    let member = holders.max_by_key(|member| member.dir.len())?;
    let inner = path[member.dir.len()..].trim_start_matches('/');
    let own = ["src", "tests", "benches", "examples", "build.rs"];
    let is_own = own.iter().any(|place| is_within(inner, place))
        || member.target_folders.iter().any(|folder| is_within(path, folder));
    (member.dir != top || is_own).then_some(member)
}

fn place(root: &Path, path: &Path) -> Option<String> {
    mentions::from_root(root, &real_path(without_dots(path)).ok()?)
}
