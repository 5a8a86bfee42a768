//! Puts the project's own test command in place of the usual one for its ecosystem.
//!
//! Where `make test` does no more than start a runner, the suite gets that runner's line. The
//! witness sees through make, so both forms then count, and so does the bare runner where it does
//! as much. A task that also builds or sets something up becomes the suite's command itself.

use std::path::Path;

use greenlatch_model::config::{NeededAt, Suite};
use greenlatch_model::slashed;

use super::commands::{self, Place};
use super::tasks::steps::Action;
use super::tasks::{Catalog, Task, UNKNOWN, guides};
use super::widening::widened;
use super::{Discovery, Ecosystem, Part};
use crate::folder::Folder;
use crate::runners::calls::{Call, quoted};
use crate::runners::flags::{Effect, Flag};
use crate::runners::{Runner, pytest, resolve, unittest};

/// The names of tasks that run the tests, the likeliest first.
#[rustfmt::skip]
const TEST_TASKS: &[&str] = &[
    "test", "tests", "test-unit", "test_unit", "test:unit", "unit-test", "unit-tests", "unittest",
    "unit", "pytest", "check",
];
/// A task with more runs than these is better typed by its name.
const MAX_RUNS: usize = 3;

pub(super) fn apply(catalog: &mut Catalog, discovery: &mut Discovery) {
    if discovery.parts.iter().all(|part| part.due_suites().next().is_none()) {
        // A project of an unknown kind may still have a task for its tests.
        let part = Part::new(Ecosystem::Other, &Folder::open(catalog.root, ""), "");
        let part = Part { doubt: Some(String::new()), ..part.with_suite(Suite::new("tests", "")) };
        discovery.parts.insert(0, part);
    }
    for at in 0..discovery.parts.len() {
        for index in 0..discovery.parts[at].suites.len() {
            let (parts, part) = (&discovery.parts, &discovery.parts[at]);
            let search = Search::new(catalog.root, parts, part, &part.suites[index]);
            let Some(choice) = search.choose(catalog) else { continue };
            let suite = search.suite(&choice);
            let part = &mut discovery.parts[at];
            part.runs_anything |= matches!(choice, Choice::Task(..));
            (part.suites[index], part.doubt) = (suite, None);
        }
    }
}

enum Choice {
    /// The usual command is the project's too.
    Usual,
    /// A runner's command line.
    Line(String),
    /// A task runner's name, and the task's command.
    Task(String, String),
}

/// The search for one suite's command.
struct Search<'a> {
    place: Place<'a>,
    part: &'a Part,
    usual: &'a Suite,
    /// What the usual command starts.
    calls: Vec<Call>,
    /// No other suite has this folder.
    is_alone: bool,
    /// The part has suites for other runners too.
    has_siblings: bool,
}

impl<'a> Search<'a> {
    fn new(root: &'a Path, parts: &[Part], part: &'a Part, usual: &'a Suite) -> Self {
        let place = Place { root, dir: &part.dir };
        let here = parts.iter().filter(|other| other.dir == part.dir);
        let is_alone = here.flat_map(Part::due_suites).count() == 1;
        let has_siblings = part.due_suites().count() > 1;
        Self { place, part, usual, calls: place.calls(&usual.command), is_alone, has_siblings }
    }

    fn choose(&self, catalog: &mut Catalog) -> Option<Choice> {
        (self.usual.needed_at == NeededAt::Stop).then_some(())?;
        match self.in_tasks(catalog).or_else(|| self.in_ci(catalog))? {
            // Without its build, a run would test the last one's programs.
            Choice::Line(_) if self.builds_first() => Some(Choice::Usual),
            Choice::Line(line) => Some(Choice::Line(widened(self.place, &line).unwrap_or(line))),
            choice => Some(choice),
        }
    }

    fn runner(&self) -> Option<&'static Runner> {
        self.calls.iter().find_map(Call::runner)
    }

    fn builds_first(&self) -> bool {
        self.calls.len() > 1 && !self.is_scripted()
    }

    fn suite(&self, choice: &Choice) -> Suite {
        let usual = self.usual.clone();
        match choice {
            Choice::Usual => usual,
            Choice::Task(tool, command) => {
                Suite { report: usual.report, ..Suite::new(tool, command) }
            }
            Choice::Line(line) => match self.place.calls(line).iter().find_map(Call::runner) {
                Some(other) if self.runner().is_none_or(|own| !own.is_related(other)) => {
                    Suite::new(other.name.split(' ').next().unwrap_or_default(), line)
                }
                Some(other) if self.runner() != Some(other) => Suite::new(other.name, line),
                _ => Suite { command: line.clone(), ..usual },
            },
        }
    }

    /// The tasks of the part's own folder come before those of the root.
    fn in_tasks(&self, catalog: &mut Catalog) -> Option<Choice> {
        let dirs = [self.place.dir].into_iter().chain((!self.place.dir.is_empty()).then_some(""));
        for dir in dirs {
            let tasks = catalog.tasks(dir);
            let named = |name| tasks.iter().filter(move |task| task.name == name);
            let mut tests: Vec<_> = TEST_TASKS.iter().copied().flat_map(named).collect();
            tests.sort_by_key(|task| task.is_borrowed);
            let mut choices = tests.into_iter().filter_map(|task| {
                self.of_task(task, &catalog.actions(dir, task), dir == self.place.dir)
            });
            if let Some(choice) = choices.next() {
                return Some(choice);
            }
        }
        None
    }

    fn of_task(&self, task: &Task, actions: &[Action], is_here: bool) -> Option<Choice> {
        if actions.iter().flat_map(|action| &action.calls).any(commands::never_ends) {
            return None;
        }
        let (own, others): (Vec<_>, Vec<_>) = actions.iter().partition(|it| self.is_own(it));
        let itself = || Choice::Task(task.tool().to_owned(), task.command.clone());
        let picks_a_few = |action: &&Action| {
            let selection = action.runner().and_then(|call| call.selection.as_ref());
            selection.is_some_and(|it| {
                it.with(Effect::Incremental).next().is_some()
                    || it.has(&pytest::INCREMENTAL)
                    || it.with(Effect::Filters).any(picks_by_name)
                    || it.operands.iter().any(|operand| operand.contains("::"))
            })
        };
        if !own.is_empty() && own.iter().all(picks_a_few) {
            return None;
        }
        if task.is_borrowed || (!own.is_empty() && own.iter().all(|action| action.is_borrowed)) {
            let is_all_there_is = is_here && self.part.doubt.is_some() && !actions.is_empty();
            return self.of_borrowed(&own).or_else(|| is_all_there_is.then(itself));
        }
        let tests =
            |it: &&Action| it.runner().is_some() || it.calls.iter().any(commands::is_end_to_end);
        let waits =
            |it: &Action| it.calls.iter().any(|it| commands::flag_to_run_once(it).is_some());
        let does_more = others.iter().any(|action| !tests(action) && !action.is_aside());
        let can_stand = is_here
            && self.is_alone
            && !others.iter().any(tests)
            && !actions.iter().any(waits)
            && (!own.is_empty() || (does_more && self.is_meant(task)));
        let line = self.joined(&own);
        let does_as_much = |line: &String| self.place.covers(line, &self.usual.command);
        let rival = (!line.as_ref().is_some_and(does_as_much)).then_some(task);
        match line {
            Some(line) if !does_more && self.is_usual(&line) => Some(Choice::Usual),
            None if !can_stand => None,
            _ if self.is_documented(rival) => Some(Choice::Usual),
            Some(line) if !(does_more && can_stand) => Some(Choice::Line(line)),
            _ => Some(itself()),
        }
    }

    /// Whether a task in which no runner shows is surely the one for the tests.
    fn is_meant(&self, task: &Task) -> bool {
        let is_surer = self.is_scripted() || self.builds_first();
        self.part.doubt.is_some() || (task.name.starts_with("test") && !is_surer)
    }

    fn is_scripted(&self) -> bool {
        self.calls.iter().any(|call| call.script.is_some())
    }

    /// Whether the line only spells out what the package's script does.
    fn is_usual(&self, line: &str) -> bool {
        self.is_scripted() && self.place.are_alike(line, &self.usual.command)
    }

    /// Whether the guides name the usual command, and not a `rival` that would not count for it.
    fn is_documented(&self, rival: Option<&Task>) -> bool {
        let named = guides::commands(&Folder::open(self.place.root, self.place.dir));
        self.part.doubt.is_none()
            && rival.is_none_or(|task| {
                !named.iter().any(|it| it.contains(task.command.trim_start_matches("./")))
            })
            && named.iter().any(|command| self.place.are_alike(command, &self.usual.command))
    }

    /// Whether the action runs this suite's kind of tests in its folder.
    fn is_own(&self, action: &Action) -> bool {
        let Some(selection) = action.runner().and_then(|call| call.selection.as_ref()) else {
            return false;
        };
        let (theirs, here) = (selection.runner, self.place.path());
        let endings = self.part.ecosystem.endings();
        let is_of_its_kind = match self.runner() {
            Some(own) if own.is_related(theirs) => true,
            Some(_) if self.has_siblings => false,
            None if endings.is_empty() => true,
            _ => theirs.picking.endings.iter().any(|ending| endings.contains(ending)),
        };
        is_of_its_kind
            && action.step.dir.as_ref().is_some_and(|dir| resolve(dir, ".") == here)
            && resolve(&selection.dir, ".") == here
            && !action.calls.iter().any(|it| commands::is_end_to_end(it) || it.member.is_some())
    }

    /// The actions as one command line, if all their words are known.
    fn joined(&self, actions: &[&Action]) -> Option<String> {
        let mut lines = actions.iter().map(|it| self.line(it)).collect::<Option<Vec<_>>>()?;
        lines.dedup();
        if lines.is_empty() || lines.len() > MAX_RUNS {
            return None;
        }
        let activation = actions[0].activation.iter().cloned();
        Some(activation.chain(lines).collect::<Vec<_>>().join(" && "))
    }

    /// The action as it can be typed in the part's folder, without the variables that don't bear on
    /// the result. A borrowed one also loses such flags, whose plug-ins a person may lack.
    fn line(&self, action: &Action) -> Option<String> {
        let assignment =
            |(name, value): &(String, String)| format!("{name}={}", quoted([&**value]));
        let mut words: Vec<_> = action.step.env.iter().map(assignment).collect();
        let (mut variables, mut at) = (words.len(), 0);
        words.extend(self.launched(action)?);
        if let Some(flag) = action.calls.iter().find_map(commands::flag_to_run_once) {
            (action.runner()?.script.is_none()).then(|| words.push(flag.to_owned()))?;
        }
        let whole = words.join(" ");
        while at < if action.is_borrowed { words.len() } else { variables } {
            let without = |count: usize| {
                let rest = [&words[..at], words.get(at + count..)?].concat();
                self.place.are_alike(&rest.join(" "), &whole).then_some(rest)
            };
            let has_value = words.get(at + 1).is_some_and(|word| !word.starts_with('-'));
            // A value that stayed behind would pass for a path.
            let takes_value = || {
                let read = |runner: &Runner| runner.flags.read(&words[at..at + 2]);
                let runner = action.runner().and_then(Call::runner);
                runner.is_some_and(|it| read(it).operands.is_empty())
            };
            let shorter = match words[at].as_str() {
                _ if at < variables => without(1).inspect(|_| variables -= 1),
                "-m" if words[at - 1].contains("python") || words[at - 1] == "run" => None,
                flag if flag.starts_with('-') && has_value && takes_value() => without(2),
                flag if flag.starts_with('-') => {
                    without(1).or_else(|| has_value.then(|| without(2))?)
                }
                _ => None,
            };
            match shorter {
                Some(rest) => words = rest,
                None => at += 1,
            }
        }
        let (mut line, here) = (words.join(" "), self.place.path());
        if action.is_borrowed {
            let here = slashed(here);
            line = line.replace(&format!("{here}/"), "").replace(&here, ".");
        }
        let is_unknown = line.contains(UNKNOWN)
            || line.contains(['$', '`', '\n'])
            || line.contains(&slashed(self.place.root))
            || (!action.is_borrowed && (action.step.nested || action.step.dynamic));
        (!is_unknown).then_some(line)
    }

    /// The action's words, behind what starts them on a person's machine.
    fn launched(&self, action: &Action) -> Option<Vec<String>> {
        let (call, typed) = (action.runner()?, action.typed_words());
        if self.part.ecosystem != Ecosystem::Python || call.script.is_some() {
            return Some(typed);
        }
        if !action.is_borrowed {
            // A task may take the project's environment for granted.
            let is_bare = action.activation.is_none()
                && !typed[0].contains('/')
                && typed.get(1).is_none_or(|verb| verb != "run" || typed[0] == "coverage");
            let launcher = self.part.launcher.split_whitespace().filter(|_| is_bare);
            return Some(launcher.map(String::from).chain(typed).collect());
        }
        let is_as_module =
            action.step.words.iter().take_while(|it| **it != call.words[0]).any(|it| it == "-m");
        // pytest's old name is no module.
        let program = if call.program() == "py.test" { "pytest" } else { call.program() };
        let start = match (program, unittest::interpreter(self.part.launcher)) {
            (script, python) if script.ends_with(".py") => format!("{python} {}", call.words[0]),
            ("pytest", _) if !is_as_module && !self.usual.command.contains(" -m ") => {
                "pytest".into()
            }
            (module, python) => format!("{python} -m {}", module.trim_end_matches("-admin")),
        };
        let start = format!("{}{}", self.part.launcher, start.replace(" ./", " "));
        let arguments = call.words[1..].iter().map(|word| quoted([word.as_str()]));
        Some(start.split(' ').map(String::from).chain(arguments).collect())
    }

    fn in_ci(&self, catalog: &mut Catalog) -> Option<Choice> {
        // Their steps in CI lean on earlier ones, as `--no-build` does, or publish as well.
        if matches!(self.part.ecosystem, Ecosystem::Jvm | Ecosystem::Dotnet) || self.is_scripted() {
            return None;
        }
        let actions = catalog.in_ci();
        self.of_borrowed(&actions.iter().filter(|it| self.is_own(it)).collect::<Vec<_>>())
    }

    /// CI and tox run variants side by side. The plainest one that leaves no test out is the suite.
    fn of_borrowed(&self, actions: &[&Action]) -> Option<Choice> {
        let is_sound = self.part.doubt.is_none();
        let is_fit = |action: &&&Action| {
            let is_python = self.part.ecosystem == Ecosystem::Python;
            !action.calls.iter().any(commands::never_ends)
                && (!is_sound
                    || is_python
                    || action.runner().and_then(Call::runner) == self.runner())
        };
        let lines: Vec<_> =
            actions.iter().filter(is_fit).take(12).map(|it| self.line(it)).collect();
        let mut known: Vec<_> = lines.iter().flatten().collect();
        known.sort_by_key(|line| (line.len(), *line));
        known.dedup();
        let usual = &self.usual.command;
        if is_sound && known.iter().any(|line| self.place.are_alike(line, usual)) {
            return Some(Choice::Usual);
        }
        let is_the_only_one = lines.iter().all(|line| line.as_ref() == known.first().copied());
        let is_whole = |line: &&&String| {
            !is_sound || self.place.covers(line, usual) || (is_the_only_one && self.is_broad(line))
        };
        let line = *known.iter().find(is_whole)?;
        Some(match self.place.covers(line, usual) && self.is_documented(None) {
            true => Choice::Usual,
            false => Choice::Line(line.clone()),
        })
    }

    /// Whether the line runs whole folders of tests, and is not one job's piece of them.
    fn is_broad(&self, line: &str) -> bool {
        const PIECES: &[&str] = &["--shard", "--splits", "--group", "--filter", "-k", "-t"];
        let calls = self.place.calls(line);
        calls.iter().filter_map(|call| call.selection.as_ref()).all(|selection| {
            let is_file = |it: &String| it.contains("::") || self.place.path().join(it).is_file();
            !selection.has(PIECES) && !selection.operands.iter().any(is_file)
        }) && matches!(self.part.ecosystem, Ecosystem::Python | Ecosystem::Php | Ecosystem::Node)
    }
}

/// Whether a filter names the tests to run, rather than some to leave out.
fn picks_by_name(flag: &Flag) -> bool {
    flag.is(&["-k", "-t", "--testNamePattern", "--grep", "-run"]) && !flag.value().contains("not ")
}
