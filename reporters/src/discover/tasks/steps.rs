//! Follows a task through the tasks and scripts that it starts, down to single commands.

use greenlatch_model::command::Step;
use greenlatch_shell::launchers;

use super::{Catalog, Task, UNKNOWN, shell_script};
use crate::Project;
use crate::discover::mentions;
use crate::runners::calls::{Call, Resolver, quoted};
use crate::runners::{measuring, program_name, resolve, tools};

/// Tasks may start each other in a circle.
const MAX_DEPTH: usize = 6;
const MAX_ACTIONS: usize = 600;

/// One command of a task.
pub struct Action {
    pub step: Step,
    /// The programs that it starts in the end.
    pub calls: Vec<Call>,
    /// It runs in CI, or in an environment that tox or hatch builds.
    pub is_borrowed: bool,
    /// The command before it that activates a virtual environment.
    pub activation: Option<String>,
    /// The line that holds it, which tells how its words were quoted.
    line: String,
}

impl Action {
    /// The first runner that it starts.
    pub fn runner(&self) -> Option<&Call> {
        self.calls.iter().find(|call| call.runs_tests())
    }

    /// Whether the tests end the same without it: it installs, tidies up, lints or reports.
    pub fn is_aside(&self) -> bool {
        !self.calls.is_empty() && self.calls.iter().all(is_aside)
    }

    /// Its launchers and words, each as a shell must be given it.
    pub fn typed_words(&self) -> Vec<String> {
        let is_assignment = |word: &&String| {
            self.step.env.iter().any(|(name, value)| **word == format!("{name}={value}"))
        };
        let launchers = self.step.launchers.iter().filter(|word| !is_assignment(word));
        let launchers = launchers.filter(|word| !matches!(word.as_str(), "exec" | "env" | "time"));
        let typed = |word: &String| {
            let is_glob = word.contains('*') && self.line.split_whitespace().any(|it| it == word);
            if is_glob { word.clone() } else { quoted([word.as_str()]) }
        };
        launchers.chain(&self.step.words).map(typed).collect()
    }
}

fn is_aside(call: &Call) -> bool {
    let words: Vec<_> = call.words.iter().skip(1).map(String::as_str).collect();
    match (call.program(), words.as_slice()) {
        ("source" | ".", [file]) => file.ends_with("activate"),
        ("cp" | "mv" | "ln" | "source" | ".", _) => false,
        ("coverage", ["report", ..]) => !measuring::checks_a_floor(call),
        ("coverage" | "pip" | "pip3" | "venv" | "virtualenv" | "open" | "command" | "type", _)
        | ("go", ["mod" | "get" | "install" | "clean" | "version", ..] | ["tool", "cover", ..])
        | ("cargo", ["clean" | "fetch" | "fmt", ..])
        | ("black" | "isort" | "gofmt" | "prettier", _)
        | ("artisan", ["config:clear", ..])
        | ("npm" | "pnpm" | "yarn" | "bun" | "bundle" | "composer", ["install" | "ci", ..])
        | ("uv" | "poetry" | "pdm", ["install" | "sync" | "pip" | "venv" | "-V", ..]) => true,
        ("find", _) => tools::is_tool(&call.words),
        _ => !call.does_work() || tools::only_checks(&call.words),
    }
}

impl Catalog<'_> {
    /// The commands that a task of the folder `dir` runs, in order.
    pub fn actions(&mut self, dir: &str, task: &Task) -> Vec<Action> {
        let start = Step { dir: Some(resolve(self.root, dir)), ..Step::default() };
        let mut actions = Vec::new();
        self.follow(&task.lines, &start, (task.is_borrowed, 0), &mut actions);
        actions
    }

    fn follow(
        &mut self,
        lines: &[String],
        outer: &Step,
        (is_borrowed, depth): (bool, usize),
        actions: &mut Vec<Action>,
    ) {
        let Some(dir) = &outer.dir else { return };
        for line in lines.iter().filter(|line| !line.trim().is_empty()) {
            let mut activation = None;
            for mut step in greenlatch_shell::parse(line, dir).steps {
                if step.words.is_empty() || actions.len() > MAX_ACTIONS {
                    continue;
                }
                step.env.splice(..0, outer.env.iter().cloned());
                step.nested |= outer.nested;
                if let [_, file] = &step.words[..]
                    && file.ends_with("/activate")
                {
                    activation = Some(quoted([".", file]));
                }
                if depth < MAX_DEPTH
                    && self.enter(&step, (is_borrowed, depth + 1), actions).is_some()
                {
                    continue;
                }
                let calls = Resolver::calls(Project { root: self.root, suites: &[] }, &step);
                let (activation, line) = (activation.clone(), line.clone());
                actions.push(Action { step, calls, is_borrowed, activation, line });
            }
        }
    }

    /// Follows the step, if it does no more than start tasks or a script of the project's.
    fn enter(
        &mut self,
        step: &Step,
        state: (bool, usize),
        actions: &mut Vec<Action>,
    ) -> Option<()> {
        let here = step.dir.as_ref()?;
        let launched = launchers::innermost(&step.words);
        let interpreted = launchers::interpreted(launched);
        let inner = interpreted.as_deref().unwrap_or(launched);
        let (mut dir, mut wanted) = (here.clone(), Vec::new());
        match (program_name(inner.first()?), &inner[1..]) {
            (_, []) if inner[0].contains('/') && !inner[0].contains("gradlew") => {
                let path = Some(resolve(here, &inner[0])).filter(|it| it.starts_with(self.root))?;
                self.follow(&[shell_script(&path)?.1], step, state, actions);
                return Some(());
            }
            ("make" | "gmake", arguments) => {
                let mut words = arguments.iter();
                while let Some(word) = words.next() {
                    match word.as_str() {
                        "-C" => dir = resolve(&dir, words.next()?),
                        "-f" => return None,
                        flag if flag.starts_with('-') => {}
                        target => wanted.push(quoted(["make", target])),
                    }
                }
            }
            ("tox", arguments) => {
                let named = arguments.iter().skip_while(|word| *word != "-e").nth(1);
                let named = named.filter(|it| !it.starts_with("py") && !it.contains(UNKNOWN));
                let names = named.map_or("py", String::as_str).split(',');
                wanted.extend(names.map(|name| quoted(["tox", "-e", name])));
            }
            ("poe" | "just" | "task", _) => wanted.push(quoted(inner.iter().map(String::as_str))),
            _ => wanted.push(quoted(step.words.iter().map(String::as_str))),
        }
        let tasks = self.tasks(&mentions::from_root(self.root, &dir)?);
        let find = |command: &String| tasks.iter().find(|task| task.command == *command);
        let found: Vec<_> = wanted.iter().map(find).collect::<Option<_>>()?;
        let start = Step { dir: Some(dir), ..step.clone() };
        for task in &found {
            self.follow(&task.lines, &start, (state.0 || task.is_borrowed, state.1), actions);
        }
        (!found.is_empty()).then_some(())
    }
}
