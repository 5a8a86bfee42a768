//! One script run in many packages: which packages, and which part of the output is whose.

use std::path::{Path, PathBuf};

use greenlatch_model::globs::Globs;

use super::resolve;
use super::scripts::{Manifest, Request};
use crate::Project;

const NX_HEADING: &str = "> nx run ";

/// A package in which a workspace command runs a script.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Member {
    /// Its name in `package.json`.
    pub name: String,
    /// Its folder, from where the command runs.
    pub folder: String,
    pub script: String,
    /// The command names this package and no other.
    pub alone: bool,
}

/// One package's part of the output.
#[derive(Debug, PartialEq, Eq)]
pub struct Section {
    /// The package's name or folder.
    pub label: String,
    pub text: String,
}

/// The packages below `dir` that have a suite and that `request` evidently selects.
pub fn members(
    project: Project,
    dir: &Path,
    request: &Request,
) -> Vec<(Member, PathBuf, Manifest)> {
    let filters = request.filters.as_deref().unwrap_or_default();
    let mut dirs: Vec<_> =
        project.suites.iter().map(|own| resolve(project.root, &own.dir)).collect();
    dirs.sort();
    dirs.dedup();
    let member = |own: PathBuf| {
        let folder = own.strip_prefix(dir).ok()?.to_str()?.replace('\\', "/");
        let manifest = (!folder.is_empty()).then(|| Manifest::read(&own))??;
        let name = manifest.name().to_owned();
        let alone = matches!(filters, [only] if names(only, &name, &folder));
        let (dropped, taken): (Vec<_>, Vec<_>) = filters.iter().partition(|f| f.starts_with('!'));
        let selected = (taken.is_empty() || taken.iter().any(|f| selects(f, &name, &folder)))
            && !dropped.iter().any(|filter| selects(&filter[1..], &name, &folder));
        let member = Member { name, folder, script: request.name.clone(), alone };
        selected.then_some((member, own, manifest))
    };
    dirs.into_iter().filter_map(member).collect()
}

fn names(filter: &str, name: &str, folder: &str) -> bool {
    let path = filter.trim_start_matches("./").trim_end_matches('/');
    filter == name || path == folder || name.split_once('/').is_some_and(|(_, own)| own == filter)
}

/// Dots add a package's dependencies or dependents, which are not followed.
fn selects(filter: &str, name: &str, folder: &str) -> bool {
    let filter = filter.trim_start_matches("...").trim_end_matches("...").trim_matches(['{', '}']);
    let glob = || Globs::new(&[filter]);
    names(filter, name, folder)
        || (filter.contains('*')
            && glob().matches(if filter.starts_with('.') { folder } else { name }))
}

/// Sorts the lines of `text` by the package whose `script` printed them.
pub fn sections(text: &str, script: &str) -> Vec<Section> {
    let mut sections = of_nx(text, script);
    if !sections.is_empty() {
        return sections;
    }
    for (label, line) in text.lines().filter_map(|line| prefixed(line, script)) {
        add(&mut sections, label, line);
    }
    if sections.is_empty() {
        let mut current = None;
        let mut lines = text.lines();
        while let Some(line) = lines.next() {
            current =
                yarn_heading(line, lines.clone()).or_else(|| heading(line, script)).or(current);
            if let Some(label) = current {
                add(&mut sections, label, line);
            }
        }
    }
    sections
}

/// The parts that start with `> nx run web:test`, and end at the next task or at nx's own words.
fn of_nx(text: &str, script: &str) -> Vec<Section> {
    let (mut sections, mut current) = (Vec::new(), None);
    for line in text.lines() {
        if let Some((_, task)) = line.split_once(NX_HEADING) {
            let (project, target) =
                task.split(' ').next().and_then(|it| it.split_once(':')).unzip();
            current = project.filter(|_| target.is_some_and(|it| it.trim_matches('"') == script));
        } else if line.trim_start_matches([' ', '>']).starts_with("NX  ") {
            current = None;
        }
        if let Some(label) = current {
            add(&mut sections, label, line);
        }
    }
    sections
}

fn add(sections: &mut Vec<Section>, label: &str, line: &str) {
    let at = sections.iter().rposition(|section| section.label == label).unwrap_or_else(|| {
        sections.push(Section { label: label.to_owned(), text: String::new() });
        sections.len() - 1
    });
    sections[at].text.extend([line, "\n"]);
}

/// Splits `web:test: text` (turbo), `packages/web test: text` (pnpm, bun) or `[web]: text` (yarn).
fn prefixed<'a>(line: &'a str, script: &str) -> Option<(&'a str, &'a str)> {
    let (label, rest) = match line.strip_prefix('[') {
        Some(line) => line.split_once("]:")?,
        None => {
            let (label, rest) = line.split_once([':', ' '])?;
            (label, rest.strip_prefix(script)?.strip_prefix([':', '$'])?)
        }
    };
    let is_name = |c: char| c.is_alphanumeric() || "@/._-".contains(c);
    let rest = if rest.is_empty() { rest } else { rest.strip_prefix(' ')? };
    (!label.is_empty() && label.chars().all(is_name)).then_some((label, rest))
}

/// The package in `> web@1.0.0 test` (npm, pnpm) or `::group::web:test` (turbo on GitHub).
fn heading<'a>(line: &'a str, script: &str) -> Option<&'a str> {
    if let Some(task) = line.strip_prefix("::group::") {
        return task.strip_suffix(script)?.strip_suffix(':');
    }
    // npm does not name a package that has no version.
    if line.strip_prefix("> ") == Some(script) {
        return Some("a package without a version");
    }
    let mut words = line.strip_prefix("> ")?.split(' ');
    let (name, _version) = words.next()?.rsplit_once('@')?;
    (words.next() == Some(script) && !name.is_empty()).then_some(name)
}

/// The package in yarn 1's `> web`, which the script's line follows.
fn yarn_heading<'a>(line: &'a str, mut later: std::str::Lines) -> Option<&'a str> {
    let name = line.strip_prefix("> ").filter(|it| !it.contains(' '))?;
    let next = later.find(|it| !it.starts_with("warning ") && !it.starts_with("yarn run v"))?;
    next.starts_with("$ ").then_some(name)
}

impl Section {
    /// Whether it is the output of `member`.
    pub fn is_of(&self, member: &Member) -> bool {
        self.label == member.name || self.label == member.folder
    }

    /// Why it is no run, if it was printed from a cache. A cache's key may lack some of the inputs.
    pub fn replay(&self) -> Option<String> {
        let is_from_nx = |line: &str| {
            let remark = line.split_once(NX_HEADING).and_then(|(_, task)| task.split_once(" ["));
            remark.is_some_and(|(_, remark)| remark.contains("cache"))
        };
        let (program, flag) = self.text.lines().find_map(|line| match line {
            _ if line.starts_with("cache hit") => Some(("turbo", "--force")),
            _ => is_from_nx(line).then_some(("nx", "--skip-nx-cache")),
        })?;
        Some(format!("{program} replayed {} from its cache; `{flag}` runs it", self.label))
    }

    /// Whether the package's script only says that there are no tests, or passes the work on.
    pub fn is_placeholder(&self) -> bool {
        const IDLE: [&str; 7] = ["echo", "exit", "true", "turbo", "npm", "pnpm", "yarn"];
        let mut shown = self.text.lines().filter_map(|line| line.strip_prefix(['>', '$']));
        let script = shown.next_back().or(self.text.lines().next()).unwrap_or_default();
        script.split_whitespace().next().is_some_and(|program| IDLE.contains(&program))
    }
}
