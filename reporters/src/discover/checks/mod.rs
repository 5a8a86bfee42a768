//! The lint, type, format and build checks that a project has set up.
//!
//! A check that rewrote files would make every suite stale, so a command is taken only if all that
//! it starts is known to leave them alone.

mod search;
mod tools;

use std::collections::BTreeSet;
use std::fmt;

use greenlatch_model::config::Suite;
use greenlatch_model::files;
use greenlatch_model::globs::is_within;
use greenlatch_model::report::EXIT_CODE_FORMAT;

use super::commands::Place;
use super::tasks::Catalog;
use super::{Ecosystem, Part, inputs};
use crate::folder::Folder;
use search::{Found, Search};
use tools::Tool;

/// What a check looks at.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum CheckKind {
    /// Likely mistakes.
    Lint,
    /// Types.
    Types,
    /// Layout.
    Format,
    /// That the product builds.
    Build,
}

impl fmt::Display for CheckKind {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str(match self {
            Self::Lint => "lint",
            Self::Types => "types",
            Self::Format => "format",
            Self::Build => "build",
        })
    }
}

/// A check, as the suite that `init --checks` adds.
#[derive(Debug)]
pub struct Check {
    /// What it looks at.
    pub kind: CheckKind,
    /// Its command and inputs.
    pub suite: Suite,
}

/// The checks of the root and of each part's folder, named apart from `suites`.
pub(super) fn find(catalog: &mut Catalog, parts: &[Part], suites: &[Suite]) -> Vec<Check> {
    let dirs: BTreeSet<_> = parts
        .iter()
        .filter(|part| !part.suites.is_empty())
        .map(|part| part.dir.as_str())
        .chain([""])
        .collect();
    let (mut checks, mut named) = (Vec::<Check>::new(), suites.to_vec());
    let mut above: Vec<(&str, Ecosystem, CheckKind)> = Vec::new();
    for dir in dirs {
        let folder = Folder::open(catalog.root, dir);
        let place = Place { root: catalog.root, dir };
        let tests =
            suites.iter().filter(|suite| suite.dir == if dir.is_empty() { "." } else { dir });
        let calls: Vec<_> = tests.flat_map(|suite| place.calls(&suite.command)).collect();
        let taken = calls.iter().filter_map(Tool::of).map(|tool| tool.name).collect();
        // A package without a lock file of its own is checked from the top of its workspace.
        let is_apart = folder.has("go.mod") || folder.files().any(|name| name.contains("lock"));
        let is_above = |&(top, ..): &&(&str, _, _)| !is_apart && is_within(dir, top);
        let covered = above.iter().filter(is_above).map(|(_, language, kind)| (*language, *kind));
        let covered = covered.collect();
        let search = Search { folder, place, taken, covered, found: Vec::new() };
        for Found { name, command, kind, tools, language } in search.run(catalog, parts) {
            let name = if dir.is_empty() { name } else { format!("{}-{name}", files::name(dir)) };
            let mut suite = Suite::new(inputs::distinct(&name, &named), command);
            suite.format = Some(EXIT_CODE_FORMAT.to_owned());
            suite.paths = paths(language, &tools, parts);
            if !dir.is_empty() {
                suite.dir = dir.to_owned();
            }
            above.push((dir, language, kind));
            named.push(suite.clone());
            checks.push(Check { kind, suite });
        }
    }
    checks
}

/// The files of the check's language and the configs of its tools. JavaScript's tools also read
/// styles, data and markup, so theirs are all files but the other languages' code.
fn paths(language: Ecosystem, tools: &[&Tool], parts: &[Part]) -> Vec<String> {
    let mut paths = vec!["**".to_owned()];
    if language == Ecosystem::Node {
        let others: BTreeSet<_> =
            parts.iter().map(|it| it.ecosystem).filter(|it| *it != language).collect();
        paths.extend(
            others.iter().filter_map(|it| it.endings().first()).map(|it| format!("!*.{it}")),
        );
    } else if language != Ecosystem::Other {
        let also: &[&str] = match language {
            Ecosystem::Python => &["*.ipynb", "setup.cfg", "tox.ini"],
            Ecosystem::Cargo => &["rust-toolchain*", ".cargo"],
            Ecosystem::Ruby => &["*.rake", "*.gemspec", "Rakefile", ".rubocop*"],
            Ecosystem::Php => &["*.neon"],
            Ecosystem::Dotnet => &["*proj", "*.props", ".editorconfig"],
            Ecosystem::Jvm => &["*.kts", "*.xml", "*.yml"],
            _ => &[],
        };
        let own = tools.iter().flat_map(|tool| tool.files).collect::<BTreeSet<_>>();
        let configs = language.manifests().iter().chain(also).map(|name| (*name).to_owned());
        let configs: Vec<_> = configs.chain(own.iter().map(|start| format!("*{start}*"))).collect();
        // One glob, since a glob that matches no file is reported.
        let sources = language.endings().iter().map(|ending| format!("*.{ending}"));
        paths = vec![format!("{{{}}}", sources.chain(configs).collect::<Vec<_>>().join(","))];
    }
    paths
}
