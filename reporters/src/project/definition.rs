//! What a suite's command starts, and how other calls measure up to it.

use std::path::PathBuf;

use greenlatch_model::command::{Command, Step};
use greenlatch_model::config::Suite;
use greenlatch_model::report::EXIT_CODE_FORMAT;
use greenlatch_model::run::Scope;
use greenlatch_model::text::one_line;

use crate::Project;
use crate::runners::calls::{Call, Resolver};
use crate::runners::flags::Effect;
use crate::runners::selection::Selection;
use crate::runners::{RUNNERS, resolve, tools};

/// Variables that pick no tests, by the start of their names.
#[rustfmt::skip]
const NEUTRAL_VARIABLES: &[&str] = &[
    "PATH", "HOME", "TMPDIR", "TZ", "LANG", "LC_", "TERM", "COLUMNS", "NO_COLOR", "FORCE_COLOR",
    "CLICOLOR", "PYTHON", "VIRTUAL_ENV", "UV_", "NODE_ENV", "NODE_OPTIONS", "NODE_NO_WARNINGS",
    "NODE_PATH", "TS_NODE_", "RUST_BACKTRACE", "RUST_LOG", "RUST_TEST_THREADS", "CARGO_TERM_",
    "CARGO_TARGET_DIR", "CARGO_BUILD_JOBS", "CARGO_INCREMENTAL", "CGO_ENABLED", "GOCACHE",
    "JAVA_HOME", "RAILS_ENV", "TURBO_", "DEBUG", "PS1", "CONDA_", "NVM_", "PYENV_",
];

/// A suite's command, worked out.
pub struct SuiteCommand<'a> {
    pub suite: &'a Suite,
    pub dir: PathBuf,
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
}

/// How much some calls cover, and which of them do.
pub struct Match {
    pub scope: Scope,
    pub calls: Vec<usize>,
}

impl<'a> SuiteCommand<'a> {
    pub fn of(project: Project, suite: &'a Suite) -> Self {
        let dir = resolve(project.root, &suite.dir);
        let Command { steps, .. } = greenlatch_shell::parse(&suite.command, &dir);
        let with_calls = |step: Step| {
            let mut calls = Resolver::calls(project, &step);
            calls.retain(|call| call.member.is_none());
            (step, calls)
        };
        let steps = steps.into_iter().filter(|step| !moves(step)).map(with_calls).collect();
        Self { suite, dir, steps }
    }

    pub fn by_exit_code(&self) -> bool {
        self.suite.format.as_deref() == Some(EXIT_CODE_FORMAT)
    }

    /// The calls that a run must match. A lint or a build step is not one of them.
    fn parts<'c>(&self, calls: impl Iterator<Item = &'c Call> + Clone) -> Vec<&'c Call> {
        let counts = |call: &&Call| match self.by_exit_code() {
            true => !tools::is_silent(&call.words) && !tools::is_echo(&call.words),
            false => call.may_run_tests(),
        };
        let parts: Vec<_> = calls.clone().filter(counts).collect();
        if parts.is_empty() { calls.collect() } else { parts }
    }

    fn all_parts(&self) -> Vec<&Call> {
        self.parts(self.steps.iter().flat_map(|(_, calls)| calls))
    }

    /// Whether it starts something that we can't see into.
    pub fn is_opaque(&self) -> bool {
        self.all_parts().iter().any(|part| part.selection.is_none())
    }

    /// Whether its own command or config can make a runner tell of filtered tests.
    pub fn expects_filter(&self) -> bool {
        self.all_parts()
            .iter()
            .any(|part| part.selection.as_ref().is_none_or(Selection::is_filtered))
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

    /// How much of the whole suite the numbered calls cover.
    pub fn cover(&self, calls: &[(usize, &Call)]) -> Option<Match> {
        self.cover_parts(&self.all_parts(), calls)
    }

    /// Whether the shell works some of its words out, so that no real command repeats them.
    pub fn is_dynamic(&self) -> bool {
        let expands =
            |step: &Step| step.dynamic || step.env.iter().any(|(_, it)| it.contains(['$', '`']));
        self.steps.iter().any(|(step, _)| expands(step))
    }

    /// Which of its several parts the calls run in full. nextest and `cargo test --doc` are the two
    /// parts of `cargo test`.
    pub fn share_of(&self, calls: &[&Call]) -> Option<Share> {
        let parts = self.all_parts();
        let is_whole = |call: &Call, part| scope_of(call, part) == Some(Scope::Full);
        let covered: Vec<_> = match parts[..] {
            [only] => {
                let is_half = |complete: &fn(&mut Selection) -> bool| {
                    calls.iter().map(|call| (*call).clone()).any(|mut call| {
                        call.selection.as_mut().is_some_and(complete) && is_whole(&call, only)
                    })
                };
                DOCTEST_HALVES.iter().map(is_half).collect()
            }
            _ => parts.iter().map(|part| calls.iter().any(|call| is_whole(call, part))).collect(),
        };
        let is_all = self
            .cover(&calls.iter().copied().enumerate().collect::<Vec<_>>())
            .is_some_and(|it| it.scope == Scope::Full);
        (covered.contains(&true) && !is_all).then_some(Share { covered })
    }

    /// How much of one of its steps they cover.
    pub fn cover_step(&self, step: usize, calls: &[(usize, &Call)]) -> Option<Match> {
        self.cover_parts(&self.parts(self.steps[step].1.iter()), calls)
    }

    fn cover_parts(&self, parts: &[&Call], calls: &[(usize, &Call)]) -> Option<Match> {
        let mut cover = Match { scope: Scope::Full, calls: Vec::new() };
        let (mut tests_something, mut lacks_something) = (false, false);
        for (position, part) in parts.iter().enumerate() {
            let scopes = calls.iter().filter_map(|(id, call)| Some((*id, scope_of(call, part)?)));
            let Some((id, scope)) = scopes.min_by_key(|(_, scope)| narrowness(scope)) else {
                lacks_something = true;
                continue;
            };
            tests_something |= part.runs_tests() || position + 1 == parts.len();
            cover.add(scope, [id]);
        }
        if lacks_something {
            let cause = format!("only a part of `{}`", one_line(&self.suite.command, 80));
            cover.add(Scope::Partial(cause), []);
        }
        tests_something.then_some(cover)
    }
}

impl Match {
    /// Takes in more calls. The narrowest scope stands for all.
    pub fn add(&mut self, scope: Scope, calls: impl IntoIterator<Item = usize>) {
        if narrowness(&scope) > narrowness(&self.scope) {
            self.scope = scope;
        }
        self.calls.extend(calls);
        self.calls.sort_unstable();
        self.calls.dedup();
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
        (Some(run), Some(own)) if call.runs_tests() && part.runs_tests() => run.scope_of(own)?,
        _ if call.dir != part.dir => return None,
        (None, None) => scope_of_opaque(call, part)?,
        _ => (call.words == part.words).then_some(Scope::Full)?,
    };
    let unknown_words = call.dynamic && call.words.get(1..) != part.words.get(1..);
    let only_in = |one: &Call, other: &Call| {
        let own = one.env.iter().filter(|set| !other.env.contains(set));
        own.filter(|(name, _)| may_pick_tests(name, call)).cloned().collect::<Vec<_>>().into_iter()
    };
    let is_inherited = |(name, value): &(String, String)| {
        !call.sets(name) && std::env::var(name).is_ok_and(|own| own == *value)
    };
    let reads_variables = call.selection.is_none() || call.dynamic;
    let cause = if unknown_words {
        "run with an argument whose value is unknown".to_owned()
    } else if matches!(scope, Scope::Partial(_)) {
        return Some(scope);
    } else if let Some((name, _)) = only_in(part, call).find(|set| !is_inherited(set)) {
        format!("run without the suite's {name}")
    } else if let Some((name, _)) = only_in(call, part).next().filter(|_| reads_variables) {
        format!("possibly narrowed by {name}")
    } else {
        return Some(scope);
    };
    Some(Scope::Partial(cause))
}

/// A runner's own variables are judged with its flags.
fn may_pick_tests(name: &str, call: &Call) -> bool {
    let holds_flags = call.runner().is_some_and(|runner| runner.flag_variables.contains(&name));
    name != "CI" && !holds_flags && !NEUTRAL_VARIABLES.iter().any(|start| name.starts_with(start))
}

fn scope_of_opaque(call: &Call, part: &Call) -> Option<Scope> {
    let extra = call.words.strip_prefix(part.words.as_slice())?;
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
        runner.flag_variables.iter().any(|name| std::env::var_os(name).is_some() || call.sets(name))
    });
    let mut filters = readers.filter_map(|runner| {
        let selection = Selection::new(runner, &[], &call.env, &call.dir);
        selection.with(Effect::Filters).next().map(|flag| format!("filtered by {}", flag.shown()))
    });
    filters.next().map_or(Scope::Full, Scope::Partial)
}
