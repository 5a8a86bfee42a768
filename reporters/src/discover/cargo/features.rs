//! cargo builds a package with every feature that the packages of one command ask of it. So one that
//! is tested alone may lack tests, or behave otherwise, than in a run of the whole workspace.

use std::collections::{BTreeMap, BTreeSet};

use cargo_metadata::{Dependency, DependencyKind, Package};

/// Stands for the package itself among its features.
const BUILT: &str = "";

type Members<'a> = BTreeMap<&'a str, &'a Package>;

/// Tells whether a member, built alone, gets the members' features that it has among all.
pub fn is_alike_alone<'a>(packages: &[&'a Package]) -> impl Fn(&str) -> bool + use<'a> {
    let members: Members = packages.iter().map(|it| (it.name.as_str(), *it)).collect();
    let mut of_all = switched_on(&members, &Vec::from_iter(members.keys().copied()));
    of_all.retain(|(name, feature)| {
        *feature != "default"
            && members.get(name).is_some_and(|it| it.features.contains_key(*feature))
    });
    move |name| {
        let Some((name, _)) = members.get_key_value(name).filter(|_| !of_all.is_empty()) else {
            return true;
        };
        let own = switched_on(&members, &[name]);
        of_all.iter().all(|it| own.contains(it) || !own.contains(&(it.0, BUILT)))
    }
}

/// The packages and their features in a test run of `roots`, as far as the members' manifests tell.
fn switched_on<'a>(members: &Members<'a>, roots: &[&'a str]) -> BTreeSet<(&'a str, &'a str)> {
    let mut pending: Vec<_> =
        roots.iter().flat_map(|it| [(*it, BUILT), (*it, "default")]).collect();
    let mut found = BTreeSet::new();
    while let Some((name, feature)) = pending.pop() {
        let is_new = found.insert((name, feature));
        let Some(member) = members.get(name).filter(|_| is_new) else { continue };
        let is_used =
            |it: &&Dependency| it.kind != DependencyKind::Development || roots.contains(&name);
        let dependencies = || member.dependencies.iter().filter(is_used);
        if feature == BUILT {
            pending.extend(dependencies().filter(|it| !it.optional).flat_map(asked_of));
        }
        for entry in member.features.get(feature).into_iter().flatten() {
            let (key, inner) = match (entry.strip_prefix("dep:"), entry.split_once('/')) {
                (Some(key), _) => (key, None),
                (None, Some((key, inner))) => (key, Some(inner)),
                (None, None) => {
                    pending.push((name, entry));
                    continue;
                }
            };
            let is_meant = |it: &&Dependency| {
                it.rename.as_ref().unwrap_or(&it.name) == key.trim_end_matches('?')
            };
            for dependency in dependencies().filter(is_meant) {
                pending.extend(inner.map(|inner| (dependency.name.as_str(), inner)));
                pending.extend(asked_of(dependency).filter(|_| !key.ends_with('?')));
            }
        }
    }
    found
}

fn asked_of(dependency: &Dependency) -> impl Iterator<Item = (&str, &str)> {
    let implied = [BUILT].into_iter().chain(dependency.uses_default_features.then_some("default"));
    let features = implied.chain(dependency.features.iter().map(String::as_str));
    features.map(|feature| (dependency.name.as_str(), feature))
}
