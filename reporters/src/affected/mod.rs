//! Picks the tests that changes can reach, by each ecosystem's own knowledge. Whatever can't be
//! traced calls for all of them.

mod changes;
mod go;
mod javascript;
mod pytest;

use std::collections::BTreeMap;
use std::path::Path;
use std::time::Duration;

use greenlatch_model::RelPath;
use greenlatch_model::affected::{Reach, Untraced, Why};
use greenlatch_model::command::Command;
use greenlatch_model::config::Suite;
use greenlatch_model::files;
use greenlatch_model::globs::is_within;
use greenlatch_model::report::Report;
use greenlatch_model::run::Scope;
use greenlatch_system::real_path;

use crate::discover::{cargo, mentions};
use crate::launch::capture;
use crate::project::{Plan, SuiteCommand, SuiteRun};
use crate::runners::calls::{Call, ends_with_step, quoted};
use crate::runners::flags::Effect;
use crate::runners::selection::Selection;
use crate::runners::{owned, resolve};
use crate::{Project, is_runner_config};
pub use changes::Changes;
pub use javascript::Picker;
pub(crate) use pytest::Tracer;

const TOOL_TIME: Duration = Duration::from_secs(60);

#[derive(Clone, Copy, PartialEq, Eq)]
enum Ecosystem {
    Pytest,
    Jest,
    Vitest,
    Go,
    Cargo,
}

impl Ecosystem {
    fn of(selection: &Selection) -> Option<Self> {
        Some(match selection.runner.name {
            "pytest" => Self::Pytest,
            "jest" => Self::Jest,
            "vitest" => Self::Vitest,
            "go" => Self::Go,
            _ if selection.runner.packages.is_some() => Self::Cargo,
            _ => return None,
        })
    }
}

/// A suite whose command ends in one runner that can be told which tests to run.
pub struct Selector<'a> {
    project: Project<'a>,
    definition: SuiteCommand<'a>,
    call: Call,
    selection: Selection,
    ecosystem: Ecosystem,
}

impl<'a> Selector<'a> {
    /// It starts no process.
    pub fn of(project: Project<'a>, suite: &'a Suite) -> Result<Self, Untraced> {
        let definition = SuiteCommand::of(project, suite);
        let parts = || {
            let (step, last_calls) = definition.steps.last()?;
            let mut tests = definition.calls().filter(|call| call.may_run_tests());
            let call = tests.next().filter(|_| tests.next().is_none())?;
            let takes_words = last_calls.iter().any(|own| std::ptr::eq(own, call))
                && ends_with_step(suite.command.trim_end(), step)
                && call.separators.is_some();
            let selection = call.selection.clone().filter(|_| takes_words)?;
            Some((call.clone(), Ecosystem::of(&selection)?, selection))
        };
        let (call, ecosystem, selection) = parts().ok_or(Untraced::NoSelector)?;
        let selector = Self { project, definition, call, selection, ecosystem };
        if selector.has_coverage_floor() { Err(Untraced::CoverageFloor) } else { Ok(selector) }
    }

    fn has_coverage_floor(&self) -> bool {
        let own = &self.selection;
        let is_asked_for = own.with(Effect::Stricter).any(|flag| flag.name.contains("ov"));
        let is_set =
            |floor, switch| own.is_configured(floor) && (is_asked_for || own.is_configured(switch));
        match self.ecosystem {
            Ecosystem::Pytest => is_asked_for && !own.has(&["--no-cov"]),
            Ecosystem::Jest => is_set("coverageThreshold", "collectCoverage"),
            Ecosystem::Vitest => is_set("thresholds", "enabled"),
            Ecosystem::Go | Ecosystem::Cargo => false,
        }
    }

    /// What a unit is called.
    pub fn unit(&self) -> &'static str {
        match self.ecosystem {
            Ecosystem::Go | Ecosystem::Cargo => "package",
            _ => "test file",
        }
    }

    /// Whether [`Self::reach`] needs a trace.
    pub fn needs_trace(&self) -> bool {
        self.ecosystem == Ecosystem::Pytest
    }

    /// Whether [`Self::reach`] runs the project's code, as loading a JavaScript config does.
    pub fn runs_project_code(&self) -> bool {
        matches!(self.ecosystem, Ecosystem::Jest | Ecosystem::Vitest)
    }

    /// Why these changes call for all tests, as far as can be told without the runner.
    pub fn obstacle(&self, changes: &Changes) -> Option<Untraced> {
        let follows_data = matches!(self.ecosystem, Ecosystem::Pytest | Ecosystem::Cargo);
        changes.paths.iter().find_map(|path| {
            let is_build = matches!(files::name(path), "build.rs" | "setup.py");
            let is_code = self.is_its_code(path);
            // A JavaScript runner can't say what used a file that is gone.
            let follows_removal = is_code && !self.runs_project_code();
            let cause = match self.project.root.join(path).exists() {
                false if !follows_removal => Untraced::Removed,
                _ if is_runner_config(path) || is_build => Untraced::Shared,
                _ if is_code || (follows_data && pytest::is_prose(path)) => return None,
                _ if follows_data && changes.is_data_of_changed_code(path) => return None,
                _ => Untraced::NotCode,
            };
            Some(cause(path.clone()))
        })
    }

    /// The units that the changes can reach.
    pub fn reach(&self, changes: &Changes) -> Reach {
        match self.ecosystem {
            _ if let Some(cause) = self.obstacle(changes) => Err(cause),
            _ if changes.paths.is_empty() => Ok(BTreeMap::new()),
            Ecosystem::Pytest => pytest::reach(self, changes),
            Ecosystem::Jest | Ecosystem::Vitest => javascript::reach(self, changes),
            Ecosystem::Go => go::reach(self, changes.paths),
            Ecosystem::Cargo => self.cargo_reach(changes.paths),
        }
    }

    fn is_its_code(&self, path: &str) -> bool {
        let (ending, endings) = (files::extension(path), self.selection.runner.picking.endings);
        let is_component = self.runs_project_code() && matches!(ending.as_str(), "vue" | "svelte");
        let is_data = path.split('/').any(|it| matches!(it, "testdata" | "__fixtures__"));
        (endings.contains(&ending.as_str()) || is_component) && !is_data
    }

    fn cargo_reach(&self, paths: &[RelPath]) -> Reach {
        let names: Vec<_> = paths.iter().map(RelPath::to_string).collect();
        let by_file = cargo::packages_by_change(self.project.root, &self.selection.dir, &names);
        let by_file = by_file.ok_or_else(|| Untraced::ToolFailed("`cargo metadata`".to_owned()))?;
        let mut units = BTreeMap::new();
        for (path, packages) in paths.iter().zip(by_file) {
            let mut packages = packages.unwrap_or_default();
            packages
                .retain(|it| self.selection.packages.as_ref().is_none_or(|all| all.contains(it)));
            add_reaching(&mut units, path, packages)?;
        }
        Ok(units)
    }

    /// The unit that holds a test, by the module that its report gives.
    pub fn unit_of(&self, module: &str) -> Option<String> {
        match self.ecosystem {
            Ecosystem::Go => go::unit_of(self, module),
            Ecosystem::Cargo => None,
            _ => {
                let bases = [&self.selection.dir, self.project.root];
                let file = bases.iter().map(|it| resolve(it, module)).find(|it| it.is_file())?;
                self.place(&file)
            }
        }
    }

    /// Whether the unit is among the `places` that have run whole, or the cargo `packages`.
    pub fn is_among(&self, unit: &str, places: &[RelPath], packages: &[String]) -> bool {
        match self.ecosystem {
            Ecosystem::Cargo => packages.iter().any(|name| name == unit),
            _ => places.iter().any(|place| is_within(unit, place)),
        }
    }

    /// The suite's command, limited to these units. It is given only if its pass will count for them.
    pub fn line_for(&self, units: &[String]) -> Option<String> {
        let line = self.limited(units)?;
        let (suite, suites) = (self.definition.suite, std::slice::from_ref(self.definition.suite));
        let project = Project { suites, ..self.project };
        let command = greenlatch_shell::parse(&line, &self.definition.dir);
        let plan = Plan::of(project, &command);
        let planned = plan.runs.iter().find(|planned| planned.suite == Some(suite))?;
        let places = places_run_whole(project, (&command, &plan, planned), &Report::default());
        let counts = |packages| units.iter().all(|unit| self.is_among(unit, &places, packages));
        match &planned.scope {
            Scope::Full => true,
            Scope::Packages(packages) => counts(packages),
            Scope::Partial(_) => counts(&[]),
        }
        .then_some(line)
    }

    fn limited(&self, units: &[String]) -> Option<String> {
        let from_here = |unit: &String| {
            let path = self.project.root.join(unit);
            let inside = path.strip_prefix(&self.selection.dir).ok()?.to_str()?.replace('\\', "/");
            Some(match self.ecosystem {
                Ecosystem::Go => {
                    format!("./{}", files::parent(&inside)).trim_end_matches('/').to_owned()
                }
                _ if inside.starts_with(['-', '@']) => format!("./{inside}"),
                _ => inside,
            })
        };
        let added: Vec<_> = match self.ecosystem {
            Ecosystem::Cargo => units.iter().flat_map(|it| ["-p".to_owned(), it.clone()]).collect(),
            _ => units.iter().map(from_here).collect::<Option<_>>()?,
        };
        let by_path = (self.ecosystem == Ecosystem::Jest).then_some("--runTestsByPath");
        let (line, (step, _)) =
            (self.definition.suite.command.trim_end(), self.definition.steps.last()?);
        let (head, tail) = match line.rfind(" -- ").filter(|_| self.ecosystem == Ecosystem::Cargo) {
            Some(at) => line.split_at(at),
            None => (line, ""),
        };
        let mut words: Vec<_> = head.split(' ').collect();
        let replaced = match self.ecosystem {
            Ecosystem::Cargo => owned(&["--workspace", "--all"]),
            Ecosystem::Go => go::packages(&self.selection),
            _ => self.selection.operands.clone(),
        };
        for operand in replaced.iter().filter(|operand| step.words.contains(operand)) {
            let at = words.iter().rposition(|word| word.trim_matches(['"', '\'']) == operand)?;
            words.remove(at);
        }
        let separators = self.call.separators.iter().flatten().copied();
        let added = quoted(separators.chain(by_path).chain(added.iter().map(String::as_str)));
        Some(format!("{} {added}{tail}", words.join(" ")))
    }

    fn place(&self, path: &Path) -> Option<String> {
        place(self.project.root, path)
    }

    /// What a tool prints in the runner's folder, with the variables that the command gives that.
    fn ask(&self, words: &[String], stdin: &str, env: &[(&str, &str)]) -> Option<String> {
        let own = self.call.env.iter().map(|(name, value)| (name.as_str(), value.as_str()));
        let env: Vec<_> = own.chain(env.iter().copied()).collect();
        let line = quoted(words.iter().map(String::as_str));
        let captured = capture(&line, &self.selection.dir, stdin, &env, TOOL_TIME).ok()?;
        (captured.exit_code == Some(0)).then_some(captured.stdout)
    }
}

fn place(root: &Path, path: &Path) -> Option<String> {
    mentions::from_root(root, path)
        .or_else(|| mentions::from_root(&real_path(root).ok()?, &real_path(path).ok()?))
}

/// Adds the units that reach a changed file. That none does proves nothing.
fn add_reaching(
    units: &mut BTreeMap<String, Why>,
    path: &RelPath,
    reaching: Vec<String>,
) -> Result<(), Untraced> {
    if reaching.is_empty() {
        return Err(Untraced::Unreached(path.clone()));
    }
    for unit in reaching {
        units.entry(unit).or_insert_with(|| Why::Reaches(path.clone()));
    }
    Ok(())
}

/// The files and folders whose tests a partial run takes whole, and as strictly as its suite does.
pub(crate) fn places_run_whole(
    project: Project,
    (command, plan, planned): (&Command, &Plan, &SuiteRun),
    report: &Report,
) -> Vec<RelPath> {
    let places = || {
        let suite = planned.suite.filter(|_| matches!(planned.scope, Scope::Partial(_)))?;
        let selector = Selector::of(project, suite).ok()?;
        let own = plan.calls.iter().filter(|(at, _)| planned.steps.contains(at));
        let mut calls: Vec<_> = own.map(|(_, call)| call.clone()).collect();
        let mut tests = calls.iter_mut().filter(|call| call.may_run_tests());
        let selection = tests.next().filter(|_| tests.next().is_none())?.selection.as_mut()?;
        let places = match selector.ecosystem {
            Ecosystem::Cargo => return None,
            Ecosystem::Pytest if report.narrowed.is_some() && !planned.expects_filter => {
                return None;
            }
            Ecosystem::Pytest | Ecosystem::Go => selection.operands.clone(),
            Ecosystem::Jest | Ecosystem::Vitest => javascript::take_files(selection, report)?,
        };
        let places: Vec<_> = places.iter().map(|it| resolve(&selection.dir, it)).collect();
        selection.operands.clone_from(&selector.selection.operands);
        let numbered: Vec<_> = calls.iter().enumerate().collect();
        let before = plan.passed_before(command, *planned.steps.start());
        let cover = selector.definition.cover(&numbered, &before)?;
        let is_whole = cover.scope == Scope::Full;
        let places = places.iter().filter_map(|it| place(project.root, it)).map(RelPath::new);
        is_whole.then(|| places.filter(|it| !it.contains("::")).collect())
    };
    places().unwrap_or_default()
}
