//! The scripts in `package.json`, as npm, pnpm, yarn, bun, turbo and nx run them, and Deno's tasks.

mod nx;

use std::path::Path;

use serde_json::Value;

use super::calls::{Call, Resolver, ends_with_step, quoted};
use super::workspaces;
use super::{deno, resolve, tools};
use crate::folder;

/// What a package manager is asked to do.
#[derive(Debug, Default)]
pub struct Request {
    /// The script's name, or with `executes` a program's.
    pub name: String,
    /// The words that it passes on.
    pub arguments: Vec<String>,
    /// The packages to run it in, where an empty list means all; `None` is the package at hand.
    pub filters: Option<Vec<String>>,
    executes: bool,
    /// `pre` and `post` scripts are not run.
    skips_hooks: bool,
    dir: Option<String>,
    /// Words added to the command are passed on only after `--`.
    needs_separator: bool,
    /// For nx, the other targets and what else tells one of its runs from another.
    nx: Option<Vec<String>>,
}

/// A `package.json`.
pub struct Manifest(Value);

impl Manifest {
    pub fn read(dir: &Path) -> Option<Self> {
        serde_json::from_str(&folder::read(&dir.join("package.json"))?).ok().map(Self)
    }

    pub fn name(&self) -> &str {
        self.0["name"].as_str().unwrap_or_default()
    }

    pub fn script(&self, name: &str) -> Option<&str> {
        self.0["scripts"][name].as_str()
    }
}

/// The managers' own flags that change neither what runs nor where.
#[rustfmt::skip]
const QUIET_FLAGS: &[&str] = &[
    "-s", "--silent", "-q", "--quiet", "--if-present", "--color", "--no-color", "--yes", "-y", "--no",
    "--bun", "--stream", "--parallel", "--no-bail", "--aggregate-output", "--sequential", "--force",
    "--continue", "--no-cache", "--no-daemon", "--summarize", "--only", "--workspace-root", "-v",
    "--verbose", "-p", "-i", "--interlaced", "-t", "--topological", "--include-workspace-root",
];
#[rustfmt::skip]
const QUIET_OPTIONS: &[&str] = &[
    "--loglevel", "--reporter", "--workspace-concurrency", "--concurrency", "--output-logs", "--ui",
    "--log-order", "--cache-dir", "--cache", "--env-mode", "--elide-lines",
];

/// Whether the words start scripts in other packages of a workspace.
pub fn fans_out(words: &[String]) -> bool {
    (0..words.len()).any(|at| match words[at].as_str() {
        "turbo" | "lerna" | "nx" | "wsrun" | "lage" => true,
        manager @ ("npm" | "pnpm" | "yarn" | "bun") => {
            Request::read(manager, &words[at + 1..]).is_some_and(|it| it.filters.is_some())
        }
        _ => false,
    })
}

/// Follows `call` if it asks a package manager to run something.
pub fn follow(resolver: &mut Resolver, call: &Call) -> Option<()> {
    let manager = match call.program() {
        "node" if call.words.get(1).is_some_and(|word| word == "--run") => "npm",
        manager @ ("npm" | "pnpm" | "yarn" | "bun" | "turbo" | "nx") => manager,
        "deno" => return follow_deno_task(resolver, call),
        _ => return None,
    };
    let request = match manager {
        "nx" => nx::request(&call.words[1..])?,
        _ => Request::read(manager, &call.words[1..])?,
    };
    let mut call = call.clone();
    call.dir = resolve(&call.dir, request.dir.as_deref().unwrap_or("."));
    if let Some(separators) = call.separators.as_mut().filter(|_| request.needs_separator) {
        separators.push("--");
    }
    if request.filters.is_some() {
        call.separators = None;
        for (member, dir, manifest) in workspaces::members(resolver.project, &call.dir, &request) {
            if manager == "nx" && nx::replaces_script(&dir, &manifest, &request.name) {
                continue;
            }
            let inner = Call { dir, member: Some(member), ..call.clone() };
            request.run(resolver, manager, inner, Some(&manifest));
        }
        call.words = request.canonical_words();
        call.fans_out = Some(request.name);
        resolver.add(call);
        return Some(());
    }
    let root = resolver.project.root;
    let mut folders = call.dir.ancestors().take_while(|dir| dir.starts_with(root));
    let package = folders.find_map(|dir| Some((dir.to_owned(), Manifest::read(dir)?)));
    let (dir, manifest) = package.unzip();
    if manifest.as_ref().is_some_and(|manifest| request.script(manifest).is_some()) {
        call.dir = dir?;
    }
    request.run(resolver, manager, call, manifest.as_ref())
}

fn follow_deno_task(resolver: &mut Resolver, call: &Call) -> Option<()> {
    let [_, verb, name, arguments @ ..] = &call.words[..] else { return None };
    let line = (verb == "task").then(|| deno::task(&call.dir, name))??;
    let inner = Call { depth: call.depth + 1, script: Some(name.clone()), ..call.clone() };
    let arguments = quoted(arguments.iter().map(String::as_str));
    follow_script(resolver, &format!("{line} {arguments}"), &inner);
    Some(())
}

impl Request {
    fn read(manager: &str, words: &[String]) -> Option<Self> {
        let is_npm = manager == "npm";
        let owns_later_flags = is_npm || manager == "turbo";
        let filters = (manager == "turbo").then(Vec::new);
        let mut request = Self { needs_separator: owns_later_flags, filters, ..Self::default() };
        let mut has_verb = false;
        let mut words = words.iter().map(String::as_str);
        while let Some(word) = words.next() {
            let named = !request.name.is_empty();
            match word {
                "--" if !named => request.needs_separator = false,
                "--" if request.executes && !is_npm => request.arguments.push(word.to_owned()),
                "--" => {
                    request.needs_separator = false;
                    request.arguments.extend(words.by_ref().map(String::from));
                }
                _ if named && !(request.needs_separator && word.starts_with('-')) => {
                    request.arguments.push(word.to_owned());
                }
                "run" | "run-script" if !has_verb => has_verb = true,
                "--run" if !has_verb => (has_verb, request.skips_hooks) = (true, true),
                _ if word.starts_with('-') => request.flag(manager, word, &mut words)?,
                _ if has_verb => request.name = word.to_owned(),
                "exec" | "x" | "dlx" => (has_verb, request.executes) = (true, true),
                "workspace" => request.filter(words.next()?),
                "workspaces" | "foreach" | "recursive" => {
                    request.filters.get_or_insert_default();
                }
                "test" | "t" | "tst" if manager != "bun" => request.name = "test".to_owned(),
                "test" if request.filters.is_none() => return None,
                _ if is_npm => return None,
                _ => request.name = word.to_owned(),
            }
        }
        (!request.name.is_empty()).then_some(request)
    }

    /// Takes in one of the manager's own flags. One that we don't know may narrow the run, so it
    /// is treated as if it were passed on.
    fn flag<'a>(
        &mut self,
        manager: &str,
        word: &'a str,
        rest: &mut impl Iterator<Item = &'a str>,
    ) -> Option<()> {
        let (name, attached) = word.split_once('=').map_or((word, None), |(a, b)| (a, Some(b)));
        let mut value = || attached.or_else(|| rest.next());
        match name {
            "--prefix" | "-C" | "--dir" | "--cwd" => self.dir = Some(value()?.to_owned()),
            "--filter" | "-F" | "--workspace" | "--include" => self.filter(value()?),
            "-w" if manager == "npm" => self.filter(value()?),
            "-r" | "--recursive" | "--workspaces" | "-ws" | "--ws" | "-A" | "--all" => {
                self.filters.get_or_insert_default();
            }
            "--ignore-scripts" => self.skips_hooks = true,
            _ if QUIET_OPTIONS.contains(&name) => drop(value()),
            _ if QUIET_FLAGS.contains(&name) => {}
            _ => self.arguments.push(word.to_owned()),
        }
        Some(())
    }

    fn filter(&mut self, filter: &str) {
        self.filters.get_or_insert_default().push(filter.to_owned());
    }

    fn script<'a>(&self, manifest: &'a Manifest) -> Option<&'a str> {
        manifest.script(&self.name).filter(|_| !self.executes)
    }

    /// One spelling for every manager's way to run a script across a workspace.
    fn canonical_words(&self) -> Vec<String> {
        let filters = self.filters.iter().flatten().filter(|filter| *filter != "*");
        // nx also runs targets that are no scripts.
        let program = if self.nx.is_some() { "nx" } else { "workspaces" };
        let start = [program.to_owned(), self.name.clone()];
        let start = start.into_iter().chain(self.nx.iter().flatten().cloned());
        let filters = filters.map(|filter| format!("--filter={filter}"));
        start.chain(filters).chain(self.arguments.clone()).collect()
    }

    /// Follows the script, or else the program of that name, in the folder of `call`.
    fn run(
        &self,
        resolver: &mut Resolver,
        manager: &str,
        mut call: Call,
        manifest: Option<&Manifest>,
    ) -> Option<()> {
        call.depth += 1;
        let Some((manifest, script)) = manifest.and_then(|own| Some((own, self.script(own)?)))
        else {
            let falls_back = !matches!(manager, "npm" | "turbo") && call.member.is_none();
            call.words = [self.name.clone()].into_iter().chain(self.arguments.clone()).collect();
            let is_known = matches!(&*self.name, "turbo" | "nx")
                || call.recognise().is_some()
                || tools::is_tool(&call.words);
            return (self.executes || (falls_back && is_known)).then(|| resolver.follow(call));
        };
        call.script = Some(self.name.clone());
        let skips_hooks = || self.skips_hooks || (manager == "yarn" && is_modern_yarn(&call.dir));
        let hook = |resolver: &mut Resolver, when: &str| {
            let name = format!("{when}{}", self.name);
            if let Some(script) = manifest.script(&name).filter(|_| !skips_hooks()) {
                let call =
                    Call { separators: None, script: Some(name), is_in_hook: true, ..call.clone() };
                follow_script(resolver, script, &call);
            }
        };
        hook(resolver, "pre");
        let arguments = quoted(self.arguments.iter().map(String::as_str));
        follow_script(resolver, &format!("{script} {arguments}"), &call);
        hook(resolver, "post");
        Some(())
    }
}

/// Since version 2, yarn runs no `pre` and `post` scripts.
fn is_modern_yarn(dir: &Path) -> bool {
    let lock = dir.ancestors().find_map(|dir| folder::read(&dir.join("yarn.lock")));
    lock.is_some_and(|text| text.contains("\n__metadata:"))
}

fn follow_script(resolver: &mut Resolver, script: &str, call: &Call) {
    let command = greenlatch_shell::parse(script, &call.dir);
    for (index, step) in command.steps.iter().enumerate() {
        let takes_flags = index + 1 == command.steps.len() && ends_with_step(script, step);
        let separators = call.separators.clone().filter(|_| takes_flags);
        let hides_status = call.hides_status || !greenlatch_shell::is_passed_on(&command, index);
        resolver.step(step, &Call { separators, hides_status, ..call.clone() });
    }
}
