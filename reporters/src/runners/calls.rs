//! Sees through launchers and package scripts to the programs that a command starts.

use std::path::{Path, PathBuf};

use greenlatch_model::command::Step;
use greenlatch_model::slashed;
use greenlatch_model::text::one_line;
use greenlatch_shell::launchers::{self, Kind};
use greenlatch_system::real_path;

use super::flags::Effect;
use super::selection::Selection;
use super::workspaces::Member;
use super::{
    RUNNERS, Runner, builds, gtest, measuring, program_name, resolve, scripts, tools, variables,
};
use crate::Project;

/// Scripts may call each other in a circle.
const MAX_LOOKUPS: usize = 512;
const MAX_SCRIPT_DEPTH: usize = 8;

/// A program that a command starts in the end.
#[derive(Clone, Debug, Default)]
pub struct Call {
    /// The program and its arguments.
    pub words: Vec<String>,
    pub dir: PathBuf,
    pub env: Vec<(String, String)>,
    /// Some word's value is unknown.
    pub dynamic: bool,
    /// Those of [`Step::bare_globs`] with a `**`, which means more to a runner than to a shell.
    pub bare_globs: Vec<String>,
    /// What it selects, if the program is a known runner.
    pub selection: Option<Selection>,
    /// What to put between the typed command and flags meant for this call, if flags can reach it.
    pub separators: Option<Vec<&'static str>>,
    /// It runs this script in the packages of a workspace.
    pub fans_out: Option<String>,
    /// The package for which such a call starts it.
    pub member: Option<Member>,
    /// How many package scripts lie between it and the typed command.
    pub depth: usize,
    /// One of those scripts may end well though it fails.
    pub hides_status: bool,
    /// The package script that starts it.
    pub script: Option<String>,
    /// That is a `pre` or `post` script, in which only a known runner is taken to run tests.
    pub is_in_hook: bool,
    /// `python -m` starts it.
    pub is_module: bool,
    /// A launcher such as `coverage run` measures it.
    pub is_measured: bool,
    /// A later step of its suite judges what was measured.
    pub feeds_a_report: bool,
}

impl Call {
    /// A runner that is at work with these arguments. In watch mode, its plug-in sees each round.
    pub fn of_runner(runner: &'static Runner, arguments: &[String], dir: &Path) -> Self {
        let mut selection = Selection::new(runner, arguments, &[], dir);
        selection.reclassify(Effect::Harmless, |flag| flag.effect == Effect::Watches);
        let selection = Some(selection);
        Self { words: arguments.to_vec(), dir: dir.to_owned(), selection, ..Self::default() }
    }

    /// The program's bare name.
    pub fn program(&self) -> &str {
        self.words.first().map_or("", |word| program_name(word))
    }

    pub fn runner(&self) -> Option<&'static Runner> {
        self.selection.as_ref().map(|selection| selection.runner)
    }

    /// The flag that keeps its runner from running any test.
    pub fn idle_flag(&self) -> Option<String> {
        Some(self.selection.as_ref()?.with(Effect::Idle).next()?.shown())
    }

    /// Why its console can't show a pass.
    pub fn why_silent(&self) -> Option<&'static str> {
        if self.fans_out.is_some() && self.program() == "nx" {
            return Some("nx hides what its tasks print, unless it has `--output-style=static`");
        }
        let selection = self.selection.as_ref()?;
        (selection.runner.output.why_silent)(selection)
    }

    /// Whether it is a runner that runs tests.
    pub fn runs_tests(&self) -> bool {
        self.selection.is_some() && self.idle_flag().is_none()
    }

    /// Whether it is a runner or a program that we don't know.
    pub fn may_run_tests(&self) -> bool {
        match self.selection {
            Some(_) => self.runs_tests(),
            None => {
                !self.is_in_hook && !tools::is_tool(&self.words) && !tools::is_echo(&self.words)
            }
        }
    }

    /// Whether a run that leaves it out does less.
    pub fn does_work(&self) -> bool {
        !tools::is_echo(&self.words)
            && !tools::is_silent(&self.words)
            && !tools::only_shows(&self.words)
    }

    /// The same, or it readies or checks files for the tests. A suite's own `rm` only tidies up.
    pub fn is_needed(&self) -> bool {
        self.does_work()
            || ((self.depth > 0 || self.copies())
                && !self.hides_status
                && tools::handles_files(&self.words))
    }

    /// Whether it puts a file in another place.
    pub fn copies(&self) -> bool {
        matches!(self.program(), "cp" | "mv" | "ln")
    }

    /// The call as a message names it.
    pub fn shown(&self) -> String {
        let words =
            [self.program()].into_iter().chain(self.words.iter().skip(1).map(String::as_str));
        format!("`{}`", one_line(&quoted(words), 60))
    }

    /// Whether the command sets this variable for it.
    pub fn sets(&self, variable: &str) -> bool {
        self.env.iter().any(|(name, _)| name == variable)
    }

    /// Whether the command has Python look for modules in the folder in which it runs.
    pub fn imports_from_its_folder(&self) -> bool {
        let path = self.env.iter().rfind(|(name, _)| name == "PYTHONPATH");
        self.is_module || path.is_some_and(|(_, path)| path.split(':').any(|entry| entry == "."))
    }

    /// What its words select, if as they stand they start a known runner.
    pub fn recognise(&self) -> Option<Selection> {
        let arguments = self.words.get(1..)?;
        RUNNERS.iter().find_map(|runner| {
            let arguments = runner.arguments(self.program(), arguments)?;
            let mut selection = Selection::new(runner, &arguments, &self.env, &self.dir);
            selection.expand_as_a_shell(&self.bare_globs);
            Some(selection)
        })
    }

    /// Takes launchers and interpreters off its front, until it is a runner or has none.
    pub fn look_behind_launchers(&mut self) {
        loop {
            self.selection = self.recognise();
            if self.selection.is_some() || !self.strip_launcher() {
                return;
            }
        }
    }

    fn strip_launcher(&mut self) -> bool {
        let Some(prefix) = launchers::prefix(&self.words) else {
            let Some(words) = launchers::interpreted(&self.words) else { return false };
            let flags = &self.words[1..self.words.len() - words.len()];
            self.env.extend(variables::of_interpreter(self.program(), flags, &self.env));
            self.env.extend(variables::of_shell(self.program(), flags, &self.dir.join(&words[0])));
            self.is_module = self.words.iter().take(flags.len() + 2).any(|it| it.starts_with("-m"));
            self.words = words;
            return true;
        };
        if prefix.kind == Kind::PackageManager {
            return false;
        }
        self.env.extend(variables::of_launcher(&self.words[..prefix.length]));
        self.env.extend(measuring::variables(&self.words[..prefix.length], &self.dir));
        self.is_measured |= measuring::TOOLS.contains(&self.program());
        self.env.extend(prefix.env);
        self.dir = resolve(&self.dir, prefix.dir.unwrap_or_default());
        self.words.drain(..prefix.length);
        // `npx jest@29` names a version.
        let program = &mut self.words[0];
        if let Some(at) = program.rfind('@').filter(|at| *at > 0 && !program.contains('/')) {
            program.truncate(at);
        }
        true
    }

    /// Gives one spelling to the many of a command that we can't see into.
    fn normalise(&mut self) {
        if matches!(self.program(), "make" | "gmake") {
            let mut words = std::mem::take(&mut self.words).into_iter().skip(1).peekable();
            self.words.push("make".to_owned());
            while let Some(word) = words.next() {
                match word.as_str() {
                    "-C" => self.dir = resolve(&self.dir, words.next().unwrap_or_default()),
                    "-s" | "--silent" | "--no-print-directory" | "-B" | "-k" => {}
                    "-j" => drop(words.next_if(|count| count.parse::<u32>().is_ok())),
                    _ if word.starts_with("-j") => {}
                    _ => self.words.push(word),
                }
            }
        } else if let Some(path) = self.words.first_mut().filter(|word| word.contains('/')) {
            *path = slashed(resolve(&self.dir, &path));
            self.words.retain(|word| !gtest::is_harmless(word));
        }
    }
}

/// Works out the calls of one command.
pub struct Resolver<'a> {
    pub project: Project<'a>,
    calls: Vec<Call>,
    lookups: usize,
}

impl<'a> Resolver<'a> {
    /// Every program that `step` starts, in order. None if its folder is unknown.
    pub fn calls(project: Project<'a>, step: &Step) -> Vec<Call> {
        let mut resolver = Self { project, calls: Vec::new(), lookups: 0 };
        resolver.step(step, &Call { separators: Some(Vec::new()), ..Call::default() });
        resolver.calls
    }

    /// Follows a step of the script that `outer` runs.
    pub fn step(&mut self, step: &Step, outer: &Call) {
        let Some(dir) = &step.dir else { return };
        let outside = !dir.starts_with(self.project.root);
        let real = outside.then(|| real_path(dir).ok()).flatten();
        let is_fed = step.launchers.iter().any(|word| program_name(word) == "xargs");
        self.follow(Call {
            words: step.words.iter().cloned().chain(is_fed.then(|| "$@".to_owned())).collect(),
            dir: real.unwrap_or_else(|| dir.clone()),
            env: [outer.env.as_slice(), &variables::of_launcher(&step.launchers), &step.env]
                .concat(),
            dynamic: outer.dynamic || step.dynamic,
            bare_globs: outer
                .bare_globs
                .iter()
                .chain(&step.bare_globs)
                .filter(|it| it.contains("**"))
                .cloned()
                .collect(),
            ..outer.clone()
        });
    }

    /// Follows a call down to the programs that it starts.
    pub fn follow(&mut self, mut call: Call) {
        let is_on_bun = call.program().starts_with("bun") && call.words.contains(&"--bun".into());
        call.look_behind_launchers();
        if is_on_bun && call.runner() != Some(&super::bun::RUNNER) {
            call.env.push((variables::OTHER_RUNTIME.into(), "bun".into()));
        }
        if let Some(task) = super::minitest::default_task(&call) {
            call.words.push(task.to_owned());
            (call.selection, call.separators) = (call.recognise(), None);
        }
        self.lookups += 1;
        let within_bounds = self.lookups < MAX_LOOKUPS && call.depth < MAX_SCRIPT_DEPTH;
        if call.selection.is_none() {
            if within_bounds && scripts::follow(self, &call).is_some() {
                return;
            }
            call.normalise();
            builds::normalise(&mut call);
        }
        self.add(call);
    }

    pub fn add(&mut self, call: Call) {
        self.calls.push(call);
    }
}

/// Whether words added to the end of `line` become arguments of `step`.
pub fn ends_with_step(line: &str, step: &Step) -> bool {
    let words = shlex::split(line).unwrap_or_default();
    let Some(before) = words.strip_suffix(step.words.as_slice()) else { return false };
    let is_inline_script = |word: &String| word.starts_with('-') && word.ends_with('c');
    !line.contains('#') && !step.nested && !before.last().is_some_and(is_inline_script)
}

/// `words` as a shell would have to be given them.
pub fn quoted<'a>(words: impl IntoIterator<Item = &'a str>) -> String {
    let is_plain = |c: char| c.is_alphanumeric() || "-_./:=@,+%".contains(c);
    let quote = |word: &str| match shlex::try_quote(word) {
        Ok(quoted) if word.is_empty() || !word.chars().all(is_plain) => quoted.into_owned(),
        _ => word.to_owned(),
    };
    words.into_iter().map(quote).collect::<Vec<_>>().join(" ")
}
