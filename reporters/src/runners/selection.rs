//! Which tests a runner's command picks, and how that compares with what a suite's command picks.

use std::path::{Path, PathBuf};

use greenlatch_model::run::{Scope, WATCH_MODE};
use greenlatch_model::slashed;
use greenlatch_model::text::one_line;
use greenlatch_system::real_path;

use super::differences::Differences;
use super::flags::{Arguments, Effect, Flag};
use super::{Runner, configs, resolve, variables};
use crate::folder;
use crate::settings::FLAGS_KEY;

/// What a runner makes of the words that are no flags.
#[derive(Clone, Copy, Debug)]
pub enum Operands {
    /// Names or patterns. Without any, every test runs.
    Filters,
    /// What to run, in place of a default that we can't see.
    Lists,
    /// Files and folders, in place of those that the function gives for a folder.
    Paths(fn(&Path) -> Vec<String>),
}

/// The tests that one command of one runner picks.
#[derive(Clone, Debug)]
pub struct Selection {
    pub runner: &'static Runner,
    /// The folder whose project it tests.
    pub dir: PathBuf,
    pub flags: Vec<Flag>,
    pub operands: Vec<String>,
    /// The packages of a cargo workspace, where it is not all of them.
    pub packages: Option<Vec<String>>,
    pub skips_doctests: bool,
    /// How long a test may take, in the runner's unit.
    pub time_limit: f64,
}

impl Selection {
    pub fn new(
        runner: &'static Runner,
        arguments: &[String],
        env: &[(String, String)],
        dir: &Path,
    ) -> Self {
        let Arguments { mut flags, mut operands } = runner.flags.read(arguments);
        for name in runner.flag_variables {
            let Some(text) = variables::value(env, name) else { continue };
            let held = runner.flags.read(&shlex::split(&text).unwrap_or_else(|| vec![text]));
            flags.extend(held.flags.into_iter().map(|flag| Flag { variable: Some(name), ..flag }));
            operands.extend(held.operands);
        }
        for name in runner.filter_variables {
            // Names such as `TEST` are too common to heed unless the command itself sets them.
            if let Some((_, value)) = env.iter().rev().find(|(set, _)| set == name) {
                let (values, variable) = (vec![value.clone()], Some(*name));
                flags.push(Flag { values, variable, ..Flag::implied(name, Effect::Filters) });
            }
        }
        Self::of(runner, Arguments { flags, operands }, dir)
    }

    /// What these flags do in any project and session.
    pub fn of_flags(runner: &'static Runner, words: &[String]) -> Self {
        Self::of(runner, runner.flags.read(words), Path::new("/"))
    }

    fn of(runner: &'static Runner, Arguments { flags, operands }: Arguments, dir: &Path) -> Self {
        let (dir, time_limit) = (dir.to_owned(), f64::INFINITY);
        let mut selection = Self {
            runner,
            dir,
            flags,
            operands,
            packages: None,
            skips_doctests: false,
            time_limit,
        };
        (runner.refine)(&mut selection);
        selection
    }

    /// Reads the time limit from the flags of these names. With no `default`, as where the config
    /// sets one, there is nothing to compare it with.
    pub fn limit_time(&mut self, names: &[&str], default: Option<f64>) {
        let Some(default) = default else {
            return self.reclassify(Effect::Setting, |flag| flag.is(names));
        };
        let given = self.flags.iter().rfind(|flag| flag.is(names)).map(|flag| {
            let digits = flag.value().trim_end_matches(char::is_alphabetic);
            let unit = match &flag.value()[digits.len()..] {
                "s" => 1e3,
                "m" => 6e4,
                _ => 1.0,
            };
            digits.parse().ok().filter(|it| *it > 0.0).map_or(f64::INFINITY, |it: f64| it * unit)
        });
        self.time_limit = given.unwrap_or(default);
    }

    /// Whether one of the runner's config files holds this word.
    pub fn is_configured(&self, word: &str) -> bool {
        configs::mentions(&self.dir, self.runner.configs.files, word)
    }

    /// Switching coverage off is harmless where nothing asks for a `threshold`.
    pub fn weigh_coverage(&mut self, threshold: &str) {
        let is_off = |flag: &Flag| flag.effect == Effect::Laxer && flag.name.contains("overage");
        let is_asked_for = self.with(Effect::Stricter).any(|flag| flag.name.contains("overage"));
        if self.flags.iter().any(is_off) && !is_asked_for && !self.is_configured(threshold) {
            self.reclassify(Effect::Harmless, is_off);
        }
    }

    /// The flags that have this effect.
    pub fn with(&self, effect: Effect) -> impl Iterator<Item = &Flag> {
        self.flags.iter().filter(move |flag| flag.effect == effect)
    }

    /// Those of them that are not from the runner's config.
    fn typed(&self, effect: Effect) -> impl Iterator<Item = &Flag> {
        self.with(effect).filter(|flag| flag.variable != Some(FLAGS_KEY))
    }

    /// Whether it has a flag of one of these names.
    pub fn has(&self, names: &[&str]) -> bool {
        self.flags.iter().any(|flag| flag.is(names))
    }

    /// Removes the flags of these names, and gives their values.
    pub fn take(&mut self, names: &[&str]) -> Vec<String> {
        self.flags.extract_if(.., |flag| flag.is(names)).flat_map(|flag| flag.values).collect()
    }

    /// Gives another effect to the flags that `applies` to.
    pub fn reclassify(&mut self, effect: Effect, applies: impl Fn(&Flag) -> bool) {
        self.flags.iter_mut().filter(|flag| applies(flag)).for_each(|flag| flag.effect = effect);
    }

    /// Treats a leading subcommand of one of these names as a flag with this effect.
    pub fn subcommand(&mut self, names: &[&str], effect: Effect) {
        if self.operands.first().is_some_and(|word| names.contains(&word.as_str())) {
            self.flags.push(Flag::implied(&self.operands.remove(0), effect));
        }
    }

    /// Whether the run ends at the first failure.
    pub fn fails_fast(&self) -> bool {
        self.with(Effect::FailsFast).next().is_some()
            || (self.runner.fails_fast && !self.has(&["--no-fail-fast"]))
    }

    /// Whether it asks for coverage.
    pub fn measures_coverage(&self) -> bool {
        self.flags.iter().any(|flag| flag.name.starts_with("--cov"))
    }

    /// Whether a sign of filtering in the output is to be expected of this command.
    pub fn is_filtered(&self) -> bool {
        let names_tests = !matches!(self.runner.operands, Operands::Paths(_));
        self.typed(Effect::Filters).chain(self.typed(Effect::Setting)).next().is_some()
            || (names_tests && !self.operands.is_empty())
            || (self.runner.filters_by_config)(&self.dir)
    }

    /// How much it covers of what the bare runner would run here.
    pub fn scope_alone(&self) -> Scope {
        let mut bare = Self { operands: Vec::new(), ..self.clone() };
        bare.flags.retain(|flag| flag.variable == Some(FLAGS_KEY));
        self.shortfall(&bare).map_or(Scope::Full, Scope::Partial)
    }

    /// How much it covers of `suite`, or `None` if it runs other tests altogether.
    pub fn scope_of(&self, suite: &Self) -> Option<Scope> {
        let reaches_in = suite.dir.starts_with(&self.dir)
            && !self.operands.is_empty()
            && self.operands.iter().all(|path| resolve(&self.dir, path).starts_with(&suite.dir));
        let elsewhere = self.dir != suite.dir
            && self.runner.packages.as_ref().is_some_and(|own| (own.starts_workspace)(&self.dir));
        if !self.runner.is_related(suite.runner)
            || !(self.dir.starts_with(&suite.dir) || reaches_in)
            || elsewhere
            || self.runs_only_beyond(suite)
        {
            return None;
        }
        if let Some(cause) = self.shortfall(suite) {
            return Some(Scope::Partial(cause));
        }
        Some(match (&self.packages, &suite.packages) {
            (Some(run), Some(all)) if all.iter().all(|name| run.contains(name)) => Scope::Full,
            (Some(run), _) => Scope::Packages(run.clone()),
            (None, _) => Scope::Full,
        })
    }

    /// Whether all that it names lies outside the folder of a suite that names no such thing, as a
    /// scratch test in the temporary folder does.
    fn runs_only_beyond(&self, suite: &Self) -> bool {
        let is_beyond = |own: &Self, operand: &String| {
            let path = resolve(&own.dir, operand.split("::").next().unwrap_or_default());
            let (Ok(path), Ok(dir)) = (real_path(path), real_path(&suite.dir)) else {
                return false;
            };
            !path.starts_with(&dir) && !dir.starts_with(&path)
        };
        let suite_goes_there = || {
            suite.operands.iter().any(|operand| is_beyond(suite, operand))
                || (matches!(suite.runner.operands, Operands::Paths(_)) && self.aims_at(suite))
        };
        !self.operands.is_empty()
            && self.operands.iter().all(|operand| is_beyond(self, operand))
            && !suite_goes_there()
    }

    /// Whether it picks some test that lies among the suite's own paths.
    pub fn aims_at(&self, suite: &Self) -> bool {
        let theirs = suite.paths();
        self.paths().iter().any(|path| theirs.iter().any(|own| path.starts_with(own)))
    }

    /// Whether a file lies among the paths that it searches for tests.
    pub fn reaches(&self, file: &Path) -> bool {
        self.paths().iter().any(|path| file.starts_with(path))
    }

    /// Why it may leave out a test that `suite` runs.
    fn shortfall(&self, suite: &Self) -> Option<String> {
        if self.with(Effect::Watches).next().is_some() {
            return Some(WATCH_MODE.to_owned());
        }
        if self.runner != suite.runner && !self.runner.interchangeable {
            return Some(format!("run by {}, not {}", self.runner.name, suite.runner.name));
        }
        let lacks_doctests = || {
            let lacks = self.skips_doctests && !suite.skips_doctests;
            let packages = suite.runner.packages.as_ref().filter(|_| lacks)?;
            (packages.has_doctests)(&suite.dir).then(|| "without doctests".into())
        };
        let cause = self.flag_shortfall(suite).or_else(|| self.operand_shortfall(suite));
        let cause = cause.or_else(|| self.folder_shortfall(suite));
        cause.or_else(lacks_doctests).map(|cause| one_line(&cause, 160))
    }

    fn flag_shortfall(&self, suite: &Self) -> Option<String> {
        let only_in = |one: &Self, other: &Self, effect| {
            // What a variable of ours adds, it adds to the suite's command too, yet it narrows.
            let shared = |flag: &Flag| {
                let inherited = flag.effect == Effect::Filters
                    && flag.variable.is_some_and(|name| variables::of_session(name).is_some());
                !inherited && other.flags.iter().any(|theirs| theirs.equals(flag))
            };
            one.with(effect).find(|flag| !shared(flag)).map(Flag::shown)
        };
        if let Some(flag) = only_in(self, suite, Effect::Filters) {
            return Some(format!("filtered by {flag}"));
        }
        if let Some(flag) = self.with(Effect::Incremental).next() {
            return Some(format!(
                "{} leaves tests out; `greenlatch run` runs them all",
                flag.shown()
            ));
        }
        // Filters can add up (`--lib --bins`) or replace those in the config.
        let filter_matters = || {
            self.typed(Effect::Filters).next().is_some()
                || (suite.runner.filters_by_config)(&suite.dir)
        };
        Differences::of_flags(self, suite).cause.or_else(|| {
            let flag = only_in(suite, self, Effect::Filters).filter(|_| filter_matters())?;
            Some(format!("run without the suite's {flag}"))
        })
    }

    /// pytest stays in the folder in which it is started. From above, it finds `api/rates.json` and
    /// `api.rates`, where the suite's own command in `api` does not.
    fn folder_shortfall(&self, suite: &Self) -> Option<String> {
        let way = slashed(suite.dir.strip_prefix(&self.dir).ok()?);
        (!way.is_empty() && self.runner.family == "python").then_some(())?;
        let module = way.replace('/', ".");
        let mut signs = vec![format!("'{way}/"), format!("\"{way}/")];
        if !suite.dir.join("__init__.py").exists()
            && !suite.dir.join(&way).exists()
            && !suite.dir.join("src").join(&way).exists()
        {
            signs.extend([
                format!("from {module}."),
                format!("from {module} "),
                format!("import {module}."),
            ]);
        }
        folder::has_code(&suite.dir, "py", |text| signs.iter().any(|sign| text.contains(sign)))
            .then(|| format!("run from above `{way}`, which its code names"))
    }

    fn operand_shortfall(&self, suite: &Self) -> Option<String> {
        if self.dir != suite.dir && self.dir.starts_with(&suite.dir) {
            return (self.runner.packages.is_none() || !self.operands.is_empty())
                .then(|| "run in a subfolder".to_owned());
        }
        // The shell has expanded the globs of a command that was witnessed.
        let expanded = suite.expanded(&self.operands);
        let suite = expanded.as_ref().unwrap_or(suite);
        let (ours, theirs) = (self.names(), suite.names());
        let includes_theirs = !theirs.is_empty() && theirs.iter().all(|name| ours.contains(name));
        let covered = match self.runner.operands {
            Operands::Paths(_) => {
                let ours = self.paths();
                suite.paths().iter().all(|path| ours.iter().any(|own| path.starts_with(own)))
                    || (self.dir == suite.dir
                        && suite.operands.is_empty()
                        && (self.runner.names_all_tests)(self))
            }
            _ if self.dir != suite.dir => false,
            Operands::Filters => ours.is_empty() || includes_theirs,
            Operands::Lists => ours == theirs || includes_theirs,
        };
        (!covered).then(|| match (self.operands.first(), suite.operands.first()) {
            (Some(operand), _) => format!("limited to `{operand}`"),
            (None, Some(operand)) => format!("run without the suite's `{operand}`"),
            (None, None) => "limited to one folder".to_owned(),
        })
    }

    /// Puts the files in place of these operands. Where none fits, the runner gets the pattern.
    pub fn expand_as_a_shell(&mut self, globs: &[String]) {
        let expand = |word: &String| {
            let files = globs.contains(word).then(|| self.files_of(&word.replace("**", "*")));
            files.flatten().unwrap_or_else(|| vec![word.clone()])
        };
        self.operands = self.operands.iter().flat_map(expand).collect();
    }

    /// With the files in place of each glob that is not among `kept`, if it has such a glob.
    fn expanded(&self, kept: &[String]) -> Option<Self> {
        // One that starts at the top would be followed through all that is installed.
        let is_glob = |word: &String| {
            word.contains(['*', '?'])
                && !kept.contains(word)
                && !word.trim_start_matches("./").starts_with("**")
        };
        let expand = |word: &String| {
            is_glob(word)
                .then(|| self.files_of(word))
                .flatten()
                .unwrap_or_else(|| vec![word.clone()])
        };
        let operands = || self.operands.iter().flat_map(expand).collect();
        let has_glob = self.operands.iter().any(is_glob);
        has_glob.then(|| Self { operands: operands(), ..self.clone() })
    }

    fn files_of(&self, glob: &str) -> Option<Vec<String>> {
        let pattern = Path::new(&glob::Pattern::escape(self.dir.to_str()?)).join(glob);
        let found = glob::glob(pattern.to_str()?).ok()?.flatten();
        let inside = found.filter_map(|path| path.strip_prefix(&self.dir).ok().map(slashed));
        Some(inside.collect::<Vec<_>>()).filter(|files| !files.is_empty())
    }

    fn names(&self) -> Vec<&str> {
        self.operands
            .iter()
            .map(|name| name.trim_start_matches("./").trim_end_matches('/'))
            .collect()
    }

    fn paths(&self) -> Vec<PathBuf> {
        let paths = match self.runner.operands {
            _ if !self.operands.is_empty() => self.operands.clone(),
            Operands::Paths(default) => default(&self.dir),
            _ => vec![".".to_owned()],
        };
        paths.iter().map(|path| resolve(&self.dir, path)).collect()
    }
}
