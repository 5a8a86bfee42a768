//! Matches the steps of a command line with a project's suites.

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::ops::RangeInclusive;
use std::path::Path;
use std::slice;

use greenlatch_model::command::{Action, Command, Joint, Step, TestCommand};
use greenlatch_model::config::Suite;
use greenlatch_model::run::{Conditions, Scope, Target};
use greenlatch_model::text::one_line;

use super::definition::{DOCTEST_HALVES, Match, SuiteCommand, differences, moves, narrowness};
use crate::Project;
use crate::runners::calls::{Call, Resolver};
use crate::runners::selection::Selection;
use crate::runners::{program_name, resolve, status, variables};

/// One suite's share of a command line.
pub struct SuiteRun<'a> {
    pub suite: Option<&'a Suite>,
    pub scope: Scope,
    pub conditions: Conditions,
    /// The steps that make it up.
    pub steps: RangeInclusive<usize>,
    /// Its calls, as positions in [`Plan::calls`].
    pub calls: Vec<usize>,
    /// The suite's own command or config filters its tests.
    pub expects_filter: bool,
    /// No redirection among its steps hides what the suite is judged by.
    pub may_redirect: bool,
}

/// The test runs in a command line.
#[derive(Default)]
pub struct Plan<'a> {
    /// The programs that the line starts, each with the position of its step.
    pub calls: Vec<(usize, Call)>,
    pub runs: Vec<SuiteRun<'a>>,
}

impl<'a> SuiteRun<'a> {
    fn new(definition: &SuiteCommand<'a>, steps: RangeInclusive<usize>, cover: Match) -> Self {
        let redirects = definition.steps.iter().any(|(step, _)| step.stdout_redirected);
        Self {
            suite: Some(definition.suite),
            scope: cover.scope,
            conditions: cover.conditions,
            steps,
            calls: cover.calls,
            expects_filter: definition.expects_filter(),
            may_redirect: definition.by_exit_code()
                || definition.suite.report.is_some()
                || (redirects && definition.steps.len() > 1),
        }
    }

    fn without_suite(scope: Scope, steps: RangeInclusive<usize>, calls: Vec<usize>) -> Self {
        Self {
            suite: None,
            scope,
            conditions: Conditions::default(),
            steps,
            calls,
            expects_filter: false,
            may_redirect: false,
        }
    }

    pub fn target(&self) -> Target {
        Target { suite: self.suite.map(|suite| suite.name.clone()), scope: self.scope.clone() }
    }
}

impl<'a> Plan<'a> {
    /// The test runs that can be recognised in `command`.
    pub fn of(project: Project<'a>, command: &Command) -> Self {
        let mut plan = Self::default();
        for (at, step) in command.steps.iter().enumerate() {
            if !may_test(project, step) {
                continue;
            }
            // Where the folder is unknown, a runner is still one, but of no suite.
            let dir = step.dir.clone().or_else(|| Some("/".into()));
            let calls = Resolver::calls(project, &Step { dir, ..step.clone() });
            plan.calls.extend(calls.into_iter().map(|call| (at, call)));
        }
        plan.match_suites(project, command);
        plan
    }

    /// The same for a line that the hook has seen. Setting a variable to the session's own value
    /// changes nothing.
    pub fn of_typed(project: Project<'a>, command: &Command) -> Self {
        let mut command = command.clone();
        for step in &mut command.steps {
            let all: BTreeMap<_, _> = step.env.drain(..).collect();
            step.env.extend(
                all.into_iter()
                    .filter(|(name, value)| variables::of_session(name).as_ref() != Some(value)),
            );
        }
        Self::of(project, &command)
    }

    /// The test runs of a runner that is already at work.
    pub fn of_call(project: Project<'a>, call: Call) -> Self {
        let mut plan = Self { calls: vec![(0, call)], runs: Vec::new() };
        plan.match_suites(project, &Command { steps: vec![Step::default()], ..Command::default() });
        plan
    }

    /// A command that the user says is a test run, of `suite` if one is given.
    pub fn of_request(project: Project<'a>, command: &Command, suite: Option<&'a Suite>) -> Self {
        let suites = suite.map_or(project.suites, slice::from_ref);
        let mut plan = Self::of(Project { suites, ..project }, command);
        if plan.runs.is_empty() {
            let cause = match plan.calls.iter().find_map(|(_, call)| call.idle_flag()) {
                Some(flag) => format!("kept from running tests by {flag}"),
                None => "not a known test command".to_owned(),
            };
            plan.runs.push(plan.whole_line(command, Scope::Partial(cause)));
        }
        for planned in plan.runs.iter_mut().filter(|planned| planned.suite.is_none()) {
            if let Some(suite) = suite {
                (planned.suite, planned.scope) = (Some(suite), not_its_command(suite));
            }
        }
        plan
    }

    /// A suite's own command as `greenlatch run` starts it with `env`, and the one run that it is.
    pub fn of_suite(
        project: Project<'a>,
        suite: &'a Suite,
        env: &[(String, String)],
    ) -> (Command, Self) {
        let definition = SuiteCommand::of(project, suite);
        let mut command = greenlatch_shell::parse(&definition.line, &definition.dir);
        command.text.clone_from(&definition.line);
        let env = [env, &definition.non_incremental(env)].concat();
        command.steps.iter_mut().for_each(|step| drop(step.env.splice(..0, env.iter().cloned())));
        let mut plan = Self::of(Project { suites: slice::from_ref(suite), ..project }, &command);
        let own = plan.runs.iter().find(|planned| planned.suite.is_some());
        let mut planned =
            plan.whole_line(&command, own.map_or(Scope::Full, |own| own.scope.clone()));
        (planned.suite, planned.expects_filter) = (Some(suite), definition.expects_filter());
        planned.conditions = own.map(|own| own.conditions.clone()).unwrap_or_default();
        plan.runs = vec![planned];
        (command, plan)
    }

    fn whole_line(&self, command: &Command, scope: Scope) -> SuiteRun<'a> {
        let counts = |call: &Call| call.member.is_none() && (!call.is_in_hook || call.runs_tests());
        let own = self.calls.iter().enumerate().filter(|(_, (_, call))| counts(call));
        let steps = 0..=command.steps.len().saturating_sub(1);
        SuiteRun::without_suite(scope, steps, own.map(|(id, _)| id).collect())
    }

    pub fn targets(&self) -> Vec<Target> {
        self.runs.iter().map(SuiteRun::target).collect()
    }

    /// The calls of one run.
    pub fn calls_of<'p>(&'p self, planned: &'p SuiteRun) -> impl Iterator<Item = &'p Call> + Clone {
        planned.calls.iter().map(|id| &self.calls[*id].1)
    }

    /// The other steps that must pass before a run's first runner, and those after its last.
    pub fn steps_around(&self, planned: &SuiteRun) -> [Vec<&Call>; 2] {
        let member = self.calls_of(planned).next().map(|call| &call.member);
        let own = self
            .calls
            .iter()
            .filter(|(at, call)| planned.steps.contains(at) && Some(&call.member) == member);
        let calls: Vec<_> = own
            .map(|(_, call)| call)
            .filter(|call| call.does_work() && !call.hides_status)
            .collect();
        let Some(first) = calls.iter().position(|call| call.runs_tests()) else {
            return Default::default();
        };
        let last = calls.iter().rposition(|call| call.runs_tests()).unwrap_or(first);
        [calls[..first].to_vec(), calls[last + 1..].to_vec()]
    }

    /// Writes what was found into the steps.
    pub fn mark(&self, command: &mut Command) {
        for (at, step) in command.steps.iter_mut().enumerate() {
            let holding: Vec<_> =
                self.runs.iter().filter(|planned| planned.steps.contains(&at)).collect();
            if holding.is_empty() {
                continue;
            }
            let ending = holding.iter().filter(|planned| *planned.steps.end() == at);
            let targets = ending.map(|planned| planned.target()).collect();
            step.action = Action::Test(TestCommand { targets, ..TestCommand::default() });
            if holding.iter().all(|planned| planned.may_redirect) {
                (step.stdout_redirected, step.stderr_redirected) = (false, false);
            }
        }
    }

    /// Marks the runs whose status does not tell whether they passed. Only what they guard cares.
    pub fn mark_hidden_statuses(&self, project: Project, command: &mut Command) {
        for planned in &self.runs {
            let end = *planned.steps.end();
            let is_defining = planned.suite.is_some_and(super::is_by_exit_code);
            let goes_on = |next: &Step| match next.joint {
                Joint::Pipe => command.steps[end].fails_pipe,
                joint => joint != Joint::Then || next.in_if.is_some(),
            };
            if is_defining || !command.steps.get(end + 1).is_some_and(goes_on) {
                continue;
            }
            let mut calls = self.calls.iter().filter(|(at, _)| planned.steps.contains(at));
            let is_hidden = calls.any(|(at, call)| {
                (call.runs_tests() && *at != end && !command.guards(*at, end + 1))
                    || status::is_hidden(project, call)
            });
            if let Action::Test(test) = &mut command.steps[end].action {
                test.hides_status |= is_hidden;
            }
        }
    }

    fn match_suites(&mut self, project: Project<'a>, command: &Command) {
        let steps = &command.steps;
        let is_near = |suite: &&Suite| {
            let dir = resolve(project.root, &suite.dir);
            self.calls.iter().any(|(_, call)| {
                let here = call.selection.as_ref().map_or(&call.dir, |selection| &selection.dir);
                let reaches = call.selection.is_some() && dir.starts_with(here);
                is_ours(project.root, here) && (here.starts_with(&dir) || reaches)
            })
        };
        let near = project.suites.iter().filter(is_near);
        let definitions: Vec<_> = near.map(|suite| SuiteCommand::of(project, suite)).collect();
        for definition in definitions.iter().filter(|definition| definition.steps.len() > 1) {
            let found = (0..steps.len()).filter_map(|at| self.sequence(definition, steps, at));
            self.runs.extend(found.collect::<Vec<_>>());
        }
        let mut groups: Vec<_> = self.calls.iter().map(|(at, call)| (*at, &call.member)).collect();
        groups.dedup();
        let mut found: Vec<SuiteRun> = Vec::new();
        for (at, member) in groups {
            let mut calls = self.numbered(at);
            calls.retain(|(_, call)| call.member == *member);
            let takers = || self.runs.iter().filter(|planned| planned.steps.contains(&at));
            let is_taken = takers().next().is_some();
            let mut runs = matches(&definitions, at, &calls, &self.passed_before(command, at));
            runs.retain(|planned| !is_taken || planned.scope == Scope::Full);
            runs.retain(|planned| takers().all(|taker| taker.suite != planned.suite));
            let has_members = found.last().is_some_and(|last| *last.steps.end() == at);
            if !is_taken && !has_members && member.is_none() {
                calls.retain(|(id, _)| !runs.iter().any(|planned| planned.calls.contains(id)));
                let definitions = if runs.is_empty() { definitions.as_slice() } else { &[] };
                runs.extend(calls.iter().filter_map(|call| stray(definitions, at, *call)));
            }
            found.extend(runs);
        }
        self.runs.extend(found);
        self.runs.sort_by_key(|planned| *planned.steps.end());
        for at in (1..self.runs.len()).rev() {
            let Some(whole) = self.with_doctests(&definitions, command, at) else { continue };
            self.runs.splice(at - 1..=at, [whole]);
        }
    }

    /// `cargo nextest run && cargo test --doc` as one run, if it ends with run `at`.
    fn with_doctests(
        &self,
        definitions: &[SuiteCommand<'a>],
        command: &Command,
        at: usize,
    ) -> Option<SuiteRun<'a>> {
        let [first, second] = self.runs.get(at - 1..=at)? else { return None };
        let (&[tests], &[docs]) = (&first.calls[..], &second.calls[..]) else { return None };
        let (start, end) = (*first.steps.start(), *second.steps.end());
        let own = definitions.iter().find(|own| Some(own.suite) == first.suite)?;
        let is_whole_once = |id: usize, complete: fn(&mut Selection) -> bool| {
            let mut call = self.calls[id].1.clone();
            call.selection.as_mut().is_some_and(complete)
                && own
                    .cover(&[(id, &call)], &self.passed_before(command, start))
                    .is_some_and(|cover| cover.scope == Scope::Full)
        };
        let is_pair = first.scope != Scope::Full
            && end == start + 1
            && command.steps[end].joint == Joint::And
            && is_whole_once(tests, DOCTEST_HALVES[0])
            && is_whole_once(docs, DOCTEST_HALVES[1]);
        let cover = Match::new(Scope::Full, vec![tests, docs]);
        is_pair.then(|| SuiteRun::new(own, start..=end, cover))
    }

    /// The calls that must have passed for step `at` to start.
    pub fn passed_before(&self, command: &Command, at: usize) -> Vec<&Call> {
        let earlier = self.calls.iter().filter(|(own, _)| *own < at && command.guards(*own, at));
        earlier.map(|(_, call)| call).filter(|call| !call.hides_status).collect()
    }

    fn numbered(&self, step: usize) -> Vec<(usize, &Call)> {
        let own = self.calls.iter().enumerate().filter(|(_, (at, _))| *at == step);
        own.map(|(id, (_, call))| (id, call)).collect()
    }

    /// The suite's compound command, if the steps from `start` on repeat it.
    fn sequence(
        &self,
        definition: &SuiteCommand<'a>,
        steps: &[Step],
        start: usize,
    ) -> Option<SuiteRun<'a>> {
        let mut typed = (start..steps.len()).filter(|at| *at == start || !moves(&steps[*at]));
        let mut whole = Match::new(Scope::Full, Vec::new());
        let mut end = start;
        for (position, (own, _)) in definition.steps.iter().enumerate() {
            end = typed.next()?;
            let step = &steps[end];
            let stricter = step.joint == Joint::And && own.joint == Joint::Then;
            if position > 0 && step.joint != own.joint && !stricter {
                return None;
            }
            let mut calls = self.numbered(end);
            calls.retain(|(_, call)| call.member.is_none());
            let cover = definition.cover_step(position, &calls)?;
            whole.add(cover);
        }
        Some(SuiteRun::new(definition, start..=end, whole))
    }
}

/// Most steps are known to be something else, and cost nothing more.
fn may_test(project: Project, step: &Step) -> bool {
    let Some(program) = step.words.first().filter(|_| !moves(step)) else { return false };
    match &step.action {
        Action::Unknown => true,
        Action::Test(test) => !test.records_itself,
        Action::Greenlatch(_) => false,
        _ => project.suites.iter().any(|suite| suite.command.contains(program_name(program))),
    }
}

/// Whether `dir` is in this checkout, and not in a worktree or a dependency below it.
pub fn is_ours(root: &Path, dir: &Path) -> bool {
    let Ok(inside) = dir.strip_prefix(root) else { return false };
    !inside.iter().any(|folder| matches!(folder.to_str(), Some(".claude" | "node_modules")))
}

/// Every suite that the calls cover in full, or else the one that they come closest to.
fn matches<'a>(
    definitions: &[SuiteCommand<'a>],
    at: usize,
    calls: &[(usize, &Call)],
    passed: &[&Call],
) -> Vec<SuiteRun<'a>> {
    let covers = definitions.iter().filter_map(|own| Some((own, own.cover(calls, passed)?)));
    let (mut chosen, narrowed): (Vec<_>, Vec<_>) =
        covers.partition(|(_, cover)| cover.scope == Scope::Full);
    // A command that is one suite's own says nothing of another that it merely includes.
    let is_own = |(own, cover): &(&SuiteCommand, Match)| {
        let mut theirs = own.steps.iter().flat_map(|(_, calls)| calls);
        let used = || calls.iter().filter(|(id, _)| cover.calls.contains(id));
        theirs.any(|part| used().any(|(_, call)| call.words == part.words))
    };
    let owned: Vec<_> =
        chosen.iter().filter(|one| is_own(one)).map(|one| one.1.calls.clone()).collect();
    chosen.retain(|one| is_own(one) || !owned.contains(&one.1.calls));
    if chosen.is_empty() {
        chosen.extend(narrowed.into_iter().min_by_key(|(own, cover)| {
            let aimed = own.is_aim_of(calls.iter().map(|(_, call)| *call));
            (Reverse(own.dir.components().count()), narrowness(&cover.scope), !aimed)
        }));
    }
    chosen.into_iter().map(|(own, cover)| SuiteRun::new(own, at..=at, cover)).collect()
}

/// A test run that matches no suite's command. It may still be a part of one like `make test`.
fn stray<'a>(
    definitions: &[SuiteCommand<'a>],
    at: usize,
    (id, call): (usize, &Call),
) -> Option<SuiteRun<'a>> {
    let tests_packages = call.fans_out.as_ref().is_some_and(|script| script.starts_with("test"));
    if !call.runs_tests() && !tests_packages {
        return None;
    }
    let may_hold = |own: &&SuiteCommand| {
        call.dir.starts_with(&own.dir)
            && own.is_opaque()
            && !own.by_exit_code()
            && !own.has_only_tools()
    };
    let holder = definitions.iter().filter(may_hold).min_by_key(|own| Reverse(&own.dir));
    let alone = call.selection.as_ref().map_or(Scope::Full, Selection::scope_alone);
    Some(match holder {
        Some(own) => {
            let bare = call.runner().map(|runner| Selection::new(runner, &[], &[], &call.dir));
            let conditions =
                differences(call, &Call { selection: bare, ..Call::default() }).conditions;
            let scope = if alone == Scope::Full { not_its_command(own.suite) } else { alone };
            SuiteRun::new(own, at..=at, Match { scope, calls: vec![id], conditions })
        }
        None => SuiteRun::without_suite(alone, at..=at, vec![id]),
    })
}

fn not_its_command(suite: &Suite) -> Scope {
    Scope::Partial(format!("not the suite's own command, `{}`", one_line(&suite.command, 80)))
}
