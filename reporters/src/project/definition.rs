//! What a suite's command starts, and how other calls measure up to it.

use std::path::PathBuf;

use greenlatch_model::command::Step;
use greenlatch_model::config::Suite;
use greenlatch_model::run::{Conditions, Scope};
use greenlatch_model::text::one_line;

use crate::Project;
use crate::runners::calls::{Call, Resolver};
use crate::runners::differences::Differences;
use crate::runners::flags::Effect;
use crate::runners::selection::Selection;
use crate::runners::variables::Variables;
use crate::runners::{RUNNERS, Runner, builds, measuring, resolve, sbt, tools, variables};

/// A suite's command, worked out.
pub struct SuiteCommand<'a> {
    pub suite: &'a Suite,
    pub dir: PathBuf,
    /// Its line, with what it lacks to test all of the present code, such as the build before `ctest`.
    pub line: String,
    /// Its steps other than `cd`, each with the programs that it starts.
    pub steps: Vec<(Step, Vec<Call>)>,
}

/// Each makes a selection whole, if it is the tests without the doctests, or those alone.
pub const DOCTEST_HALVES: [fn(&mut Selection) -> bool; 2] = [
    |own| std::mem::take(&mut own.skips_doctests),
    |own| own.has(&["--doc"]) && own.take(&["--doc"]).is_empty(),
];

/// A command's share in a suite that takes several.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Share {
    /// For each part of the suite's command, whether this one runs it in full.
    pub covered: Vec<bool>,
    /// The parts from this one on use what it builds, so their earlier passes no longer hold.
    pub outdates: usize,
    /// It runs nothing but parts whose failure fails the suite's command.
    pub is_decisive: bool,
    /// It builds binaries, which then lack an edit that was made meanwhile.
    pub compiles: bool,
    /// It starts no runner that we know, and another part does. So its status may be all there is.
    pub is_beside_a_runner: bool,
}

/// How much some calls cover, and which of them do.
pub struct Match {
    pub scope: Scope,
    pub calls: Vec<usize>,
    pub conditions: Conditions,
}

impl<'a> SuiteCommand<'a> {
    pub fn of(project: Project, suite: &'a Suite) -> Self {
        let written = Self::of_line(project, suite, suite.command.clone());
        let built = || {
            let build = builds::build_for(builds::unbuilt(written.calls())?, &written.dir)?;
            Some(format!("{build} && {}", written.line))
        };
        let in_full = || sbt::in_full(&written.line, written.calls().last()?.selection.as_ref()?);
        built().or_else(in_full).map_or(written, |line| Self::of_line(project, suite, line))
    }

    fn of_line(project: Project, suite: &'a Suite, line: String) -> Self {
        let dir = resolve(project.root, &suite.dir);
        let command = greenlatch_shell::parse(&line, &dir);
        let with_calls = |(at, step): (usize, &Step)| {
            let mut calls = Resolver::calls(project, step);
            calls.iter_mut().for_each(|call| {
                call.hides_status |= !greenlatch_shell::is_passed_on(&command, at)
            });
            calls.retain(|call| call.member.is_none());
            (step.clone(), calls)
        };
        let mut steps: Vec<_> = command
            .steps
            .iter()
            .enumerate()
            .filter(|(_, step)| !moves(step))
            .map(with_calls)
            .collect();
        if steps.iter().flat_map(|(_, calls)| calls).any(measuring::checks_a_floor) {
            let calls = steps.iter_mut().flat_map(|(_, calls)| calls);
            calls.for_each(|call| call.feeds_a_report = call.is_measured);
        }
        Self { suite, dir, line, steps }
    }

    pub fn by_exit_code(&self) -> bool {
        super::is_by_exit_code(self.suite)
    }

    /// The calls that give the results. A lint or a build step is not one of them.
    fn parts<'c>(&self, calls: impl Iterator<Item = &'c Call> + Clone) -> Vec<&'c Call> {
        let counts = |call: &&Call| match self.by_exit_code() {
            true => !tools::is_silent(&call.words) && !tools::is_echo(&call.words),
            false => call.may_run_tests(),
        };
        let parts: Vec<_> = calls.clone().filter(counts).collect();
        if parts.is_empty() { calls.collect() } else { parts }
    }

    fn all_parts(&self) -> Vec<&Call> {
        self.parts(self.calls())
    }

    pub fn calls(&self) -> impl Iterator<Item = &Call> + Clone {
        self.steps.iter().flat_map(|(_, calls)| calls)
    }

    /// Whether it starts something that we can't see into.
    pub fn is_opaque(&self) -> bool {
        self.all_parts().iter().any(|part| part.selection.is_none())
    }

    /// Whether the call does all that one of its own does.
    pub fn has_step(&self, call: &Call) -> bool {
        self.calls().any(|own| scope_of(call, own) == Some(Scope::Full))
    }

    /// Whether it starts nothing but linters, compilers and their like.
    pub fn has_only_tools(&self) -> bool {
        self.calls().all(|call| !call.may_run_tests()) && self.calls().any(Call::does_work)
    }

    /// Whether its own command or config can make a runner tell of filtered tests.
    pub fn expects_filter(&self) -> bool {
        self.all_parts()
            .iter()
            .any(|part| part.selection.as_ref().is_none_or(Selection::is_filtered))
    }

    /// The variables to add to `env` so that no runner's config leaves tests out by earlier runs.
    pub fn non_incremental(&self, env: &Variables) -> Vec<(String, String)> {
        let variable = |selection: &Selection| {
            let flags = (selection.runner.non_incremental)(selection)?;
            let name = *selection.runner.flag_variables.first()?;
            Some((
                name.to_owned(),
                format!("{} {flags}", variables::value(env, name).unwrap_or_default()),
            ))
        };
        self.calls().filter_map(|call| call.selection.as_ref()).filter_map(variable).collect()
    }

    pub fn may_write(&self, format: &str) -> bool {
        let known = RUNNERS.iter().any(|runner| runner.writes(format));
        let runners: Vec<_> = self.all_parts().iter().filter_map(|part| part.runner()).collect();
        let writers = RUNNERS.iter().filter(|writer| writer.writes(format));
        let mut pairs = writers.flat_map(|writer| runners.iter().map(move |own| (*writer, *own)));
        !known
            || runners.is_empty()
            || self.is_opaque()
            || pairs.any(|(writer, own)| {
                writer == own || (own.interchangeable && own.is_related(writer))
            })
    }

    /// Whether one of `calls` picks tests among this suite's own paths.
    pub fn is_aim_of<'c>(&self, mut calls: impl Iterator<Item = &'c Call>) -> bool {
        let parts = self.all_parts();
        calls.any(|call| {
            let mut pairs = parts
                .iter()
                .filter_map(|part| call.selection.as_ref().zip(part.selection.as_ref()));
            pairs.any(|(run, own)| run.runner == own.runner && run.aims_at(own))
        })
    }

    /// How much of the whole suite the numbered calls cover, after those that have `passed`.
    pub fn cover(&self, calls: &[(usize, &Call)], passed: &[&Call]) -> Option<Match> {
        self.cover_calls(&self.calls().collect::<Vec<_>>(), calls, passed)
    }

    /// Whether the shell works some of its words or variables out, or a step is none that the
    /// witness sees, so that only the typed line repeats it.
    pub fn is_dynamic(&self) -> bool {
        let expands =
            |step: &Step| step.dynamic || step.env.iter().any(|(_, it)| it.contains(['$', '`']));
        let sets_variables = |step: &Step| {
            let activates = step.words.last().is_some_and(|file| file.ends_with("activate"));
            matches!(step.program(), "source" | "." | "eval" | "unset") && !activates
        };
        let is_unseen = |call: &Call| call.depth == 0 && call.copies() && call.is_needed();
        self.steps.iter().any(|(step, _)| expands(step) || sets_variables(step))
            || self.calls().any(is_unseen)
    }

    /// Which of its several parts the calls run in full. nextest and `cargo test --doc` are the two
    /// parts of `cargo test`.
    pub fn share_of(&self, calls: &[&Call]) -> Option<Share> {
        let all = self.cover(&calls.iter().copied().enumerate().collect::<Vec<_>>(), &[]);
        if all.is_some_and(|all| all.scope == Scope::Full) {
            return None;
        }
        let is_whole = |call: &Call, part| scope_of(call, part) == Some(Scope::Full);
        let parts: Vec<_> = self.calls().filter(|call| call.is_needed()).collect();
        let (mut covered, mut outdates) = (Vec::new(), usize::MAX);
        for part in &parts {
            let is_run = calls.iter().any(|call| is_whole(call, part));
            let is_half = |complete: fn(&mut Selection) -> bool| {
                calls.iter().map(|call| (*call).clone()).any(|mut call| {
                    call.selection.as_mut().is_some_and(complete) && is_whole(&call, part)
                })
            };
            match part.runner().is_some_and(|runner| runner.packages.is_some()) {
                true => covered.extend(DOCTEST_HALVES.map(|half| is_run || is_half(half))),
                false => covered.push(is_run),
            }
            if is_run && !part.runs_tests() && !tools::only_checks(&part.words) {
                outdates = outdates.min(covered.len());
            }
        }
        let decides =
            |call: &&Call| parts.iter().any(|part| !part.hides_status && is_whole(call, part));
        let is_decisive =
            calls.iter().copied().filter(|call| call.does_work()).all(|it| decides(&it));
        let compiles = calls.iter().any(|call| builds::BUILDERS.contains(&call.program()));
        let is_beside_a_runner = parts.iter().any(|part| part.runs_tests())
            && calls.iter().all(|call| call.selection.is_none());
        let share = Share { covered, outdates, is_decisive, compiles, is_beside_a_runner };
        share.covered.contains(&true).then_some(share)
    }

    /// How much of one of its steps they cover.
    pub fn cover_step(&self, step: usize, calls: &[(usize, &Call)]) -> Option<Match> {
        self.cover_calls(&self.steps[step].1.iter().collect::<Vec<_>>(), calls, &[])
    }

    fn cover_calls(
        &self,
        own: &[&Call],
        calls: &[(usize, &Call)],
        passed: &[&Call],
    ) -> Option<Match> {
        let (parts, mut cover) =
            (self.parts(own.iter().copied()), Match::new(Scope::Full, Vec::new()));
        let (mut tests_something, mut lacks_something) = (false, false);
        for (position, part) in parts.iter().enumerate() {
            let scopes =
                calls.iter().filter_map(|(id, call)| Some((*id, *call, scope_of(call, part)?)));
            let Some((id, call, scope)) = scopes.min_by_key(|(.., scope)| narrowness(scope)) else {
                lacks_something = true;
                continue;
            };
            tests_something |= part.runs_tests() || position + 1 == parts.len();
            cover.add(Match {
                scope,
                calls: vec![id],
                conditions: differences(call, part).conditions,
            });
        }
        if lacks_something {
            let cause = format!("only a part of `{}`", one_line(&self.suite.command, 80));
            cover.add(Match::new(Scope::Partial(cause), Vec::new()));
        }
        let is_done = |step: &Call| {
            let mut all = calls.iter().map(|(_, call)| call).chain(passed);
            parts.iter().any(|part| std::ptr::eq(*part, step))
                || all.any(|call| scope_of(call, step) == Some(Scope::Full))
        };
        let mut left_out = Differences::default();
        let mut missing: Vec<_> =
            own.iter().filter(|step| step.is_needed() && !is_done(step)).collect();
        // A build would stand for the step that configures it, so it is the one to name.
        missing.sort_by_key(|step| builds::configures(step));
        for step in missing {
            left_out.laxer(format!("run without the suite's step {}", step.shown()), ());
        }
        let scope = left_out.cause.map_or(Scope::Full, Scope::Partial);
        cover.add(Match { scope, calls: Vec::new(), conditions: left_out.conditions });
        tests_something.then_some(cover)
    }
}

impl Match {
    pub fn new(scope: Scope, calls: Vec<usize>) -> Self {
        Self { scope, calls, conditions: Conditions::default() }
    }

    /// Takes in more calls. The narrowest scope stands for all.
    pub fn add(&mut self, Self { scope, calls, conditions }: Self) {
        if narrowness(&scope) > narrowness(&self.scope) {
            self.scope = scope;
        }
        self.calls.extend(calls);
        self.calls.sort_unstable();
        self.calls.dedup();
        self.conditions.laxer.extend(conditions.laxer);
        self.conditions.stricter.extend(conditions.stricter);
        self.conditions.incidental.extend(conditions.incidental);
        self.conditions.is_elsewhere |= conditions.is_elsewhere;
        self.conditions.imports_more |= conditions.imports_more;
    }
}

/// Whether the step only changes the folder, which the later steps carry with them.
pub fn moves(step: &Step) -> bool {
    step.words
        .first()
        .is_none_or(|word| matches!(word.as_str(), "cd" | "pushd" | "popd" | "export"))
}

pub fn narrowness(scope: &Scope) -> u8 {
    match scope {
        Scope::Full => 0,
        Scope::Packages(_) => 1,
        Scope::Partial(_) => 2,
    }
}

/// How much of `part` the call covers, or `None` if it is something else.
fn scope_of(call: &Call, part: &Call) -> Option<Scope> {
    let scope = match (&call.selection, &part.selection) {
        (_, None) if builds::stands_for(call, part) => return Some(Scope::Full),
        (Some(run), Some(own)) if call.runs_tests() && part.runs_tests() => run.scope_of(own)?,
        _ if call.dir != part.dir => return None,
        (None, None) => scope_of_opaque(call, part)?,
        _ => (call.words == part.words).then_some(Scope::Full)?,
    };
    Some(match scope {
        _ if call.dynamic && call.words.get(1..) != part.words.get(1..) => {
            Scope::Partial("run with an argument whose value is unknown".to_owned())
        }
        Scope::Partial(_) => scope,
        _ => differences(call, part).cause.map_or(scope, Scope::Partial),
    })
}

/// How the call's flags and variables differ from those of `part`.
pub fn differences(call: &Call, part: &Call) -> Differences {
    let runners = call.selection.as_ref().zip(part.selection.as_ref());
    let mut found = runners.map(|(run, own)| Differences::of_flags(run, own)).unwrap_or_default();
    // libtest's JSON needs it. Otherwise it only lets code build that the compiler would refuse.
    let is_for_json =
        |name: &str| name == "RUSTC_BOOTSTRAP" && call.words.iter().any(|it| it.ends_with("json"));
    let mut env = call.env.clone();
    env.retain(|variable| !is_for_json(&variable.0) || part.env.contains(variable));
    variables::compare((&env, &part.env), call.runner(), &call.dir, &mut found);
    // npm exports many of these, so one counts only where a script uses it.
    let is_used = |name: &str| {
        name.starts_with("npm_config_") && call.words.iter().any(|it| it.contains(name))
    };
    for variable in call.env.iter().filter(|it| is_used(&it.0) && !part.env.contains(it)) {
        found.laxer(format!("run with another {}", variable.0), &variable.1);
    }
    if part.feeds_a_report && !call.is_measured {
        found.laxer("run without measuring the coverage that the suite checks".to_owned(), ());
    }
    // These start each package's tests in its own folder.
    let picks_folder = |it: &Runner| matches!(it.name, "cargo test" | "nextest" | "go");
    found.conditions.is_elsewhere =
        call.dir != part.dir && !call.runner().is_some_and(picks_folder);
    found.conditions.imports_more =
        call.imports_from_its_folder() && !part.imports_from_its_folder();
    found
}

fn scope_of_opaque(call: &Call, part: &Call) -> Option<Scope> {
    // `tsc` is the same tool as `node_modules/.bin/tsc`.
    let skip = usize::from(tools::is_tool(&part.words) && call.program() == part.program());
    if skip == 1 && tools::deciding_arguments(&call.words) == tools::deciding_arguments(&part.words)
    {
        return Some(inherited_scope(call));
    }
    let extra = call.words.get(skip..)?.strip_prefix(part.words.get(skip..)?)?;
    let Some(first) = extra.first() else { return Some(inherited_scope(call)) };
    // `docker compose run app pytest` ends in a runner, which tells what `-q` does.
    let inner = |words: &[String]| {
        let mut tails = (1..part.words.len()).map(|start| words[start..].to_vec());
        tails.find_map(|words| Call { words, ..call.clone() }.recognise())
    };
    match inner(&call.words).zip(inner(&part.words)) {
        Some((run, _)) if run.with(Effect::Idle).next().is_some() => None,
        Some((run, own)) => run.scope_of(&own),
        None if !call.may_run_tests() || matches!(first.as_str(), "-h" | "--help" | "-n") => None,
        None => Some(Scope::Partial(format!("possibly narrowed by `{}`", one_line(first, 80)))),
    }
}

/// Whatever runner the call starts, it may find a filter in the environment.
fn inherited_scope(call: &Call) -> Scope {
    let readers = RUNNERS.iter().filter(|runner| {
        runner
            .flag_variables
            .iter()
            .any(|name| variables::of_session(name).is_some() || call.sets(name))
    });
    let mut filters = readers.filter_map(|runner| {
        let selection = Selection::new(runner, &[], &call.env, &call.dir);
        selection.with(Effect::Filters).next().map(|flag| format!("filtered by {}", flag.shown()))
    });
    filters.next().map_or(Scope::Full, Scope::Partial)
}
