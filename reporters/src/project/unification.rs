//! cargo builds a crate with every feature that the packages of one command ask of it. So a run of
//! some packages may test other code than the suite's command does, and only cargo's resolver knows.

use std::collections::{BTreeMap, BTreeSet};
use std::env;
use std::process::{Child, Command, Stdio};

use greenlatch_model::config::Suite;

use crate::Project;
use crate::runners::picking::repeated;
use crate::runners::selection::Selection;

/// The flags that bear on which features are switched on.
const RESOLVING: [&str; 5] =
    ["--all-features", "--no-default-features", "-F", "--features", "--target"];

/// Each crate's sets of features. One that build scripts use too may be built twice.
type Builds<'t> = BTreeMap<&'t str, BTreeSet<BTreeSet<&'t str>>>;

impl Project<'_> {
    /// A clause on how a run of these packages is built otherwise than the suite's, if it may be.
    pub fn built_otherwise(&self, suite: &Suite, packages: &[String]) -> Option<String> {
        let calls = self.calls_started_by(suite);
        let mut selections = calls.iter().filter_map(|call| call.selection.as_ref());
        let selection = selections.find(|own| own.runner.packages.is_some())?;
        let started = [Some(packages), selection.packages.as_deref()].map(|it| tree(selection, it));
        let printed = started.map(|child| {
            let output = child?.wait_with_output().ok().filter(|it| it.status.success())?;
            String::from_utf8(output.stdout).ok()
        });
        let [Some(part), Some(whole)] = printed else {
            return Some("of some packages, whose features `cargo tree` could not tell".to_owned());
        };
        let (name, feature) = lacking(&builds(&part), &builds(&whole))?;
        Some(format!(
            "built without the feature `{feature}` of `{name}`, which other packages switch on"
        ))
    }
}

fn tree(selection: &Selection, packages: Option<&[String]>) -> Option<Child> {
    let mut command = Command::new(env::var_os("CARGO").unwrap_or_else(|| "cargo".into()));
    command.args(["tree", "--frozen", "--color=never", "--prefix=none", "--format={p}|{f}"]);
    match packages {
        Some(names) => command.args(names.iter().map(|name| format!("--package={name}"))),
        None => command.arg("--workspace").args(repeated(selection, &["--exclude"])),
    };
    // It asks the compiler about the target, and the project's config must not choose that program.
    command.envs([("RUSTC_WRAPPER", ""), ("RUSTC_WORKSPACE_WRAPPER", "")]);
    command.env("RUSTC", env::var_os("RUSTC").unwrap_or_else(|| "rustc".into()));
    let flags = repeated(selection, &RESOLVING).into_iter();
    command.args(flags.map(|it| it.replacen("-F=", "--features=", 1))).current_dir(&selection.dir);
    command.stdin(Stdio::null()).stdout(Stdio::piped()).stderr(Stdio::null()).spawn().ok()
}

fn builds(tree: &str) -> Builds<'_> {
    let mut builds = Builds::new();
    for (id, features) in tree.lines().filter_map(|line| line.rsplit_once('|')) {
        let features = features.trim_end_matches("(*)").trim().split(',');
        // `default` only stands for others, which are listed too.
        let features = features.filter(|it| !matches!(*it, "" | "default"));
        builds.entry(id).or_default().insert(features.collect());
    }
    builds
}

/// A crate of the `part`, and a feature that the `whole` gives it besides.
fn lacking<'t>(part: &Builds<'t>, whole: &Builds<'t>) -> Option<(&'t str, &'t str)> {
    part.iter().find_map(|(id, own)| {
        let theirs = whole.get(id)?;
        let is_alike = own.is_subset(theirs)
            && theirs.iter().all(|all| own.iter().any(|it| it.is_superset(all)));
        let mut features = theirs.iter().flatten().filter(|_| !is_alike);
        let feature = features.find(|it| !own.iter().all(|build| build.contains(*it)))?;
        Some((id.split(' ').next()?, *feature))
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_crate_that_the_part_builds_can_lack_a_feature() {
        for (part, whole, expected) in [
            ("a v1|std", "a v1|default,std\nb v1|rc", None),
            ("a v1|std", "a v1|rc,std (*)", Some(("a", "rc"))),
            ("a v1|std", "a v1|std\na v2|rc", None),
            // A build script's copy.
            ("a v1|rc,std", "a v1|rc,std\na v1|std", None),
            ("a v1|std", "a v1|rc,std\na v1|std", Some(("a", "rc"))),
        ] {
            assert_eq!(lacking(&builds(part), &builds(whole)), expected, "{whole}");
        }
    }
}
