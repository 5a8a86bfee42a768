//! An orchestrating agent delegates, phase by phase, and does not do the work itself.

mod cycle;
mod names;

use greenlatch_model::command::{Action, Command, Joint, Step};
use greenlatch_model::config::{Level, Phase, Role};
use greenlatch_model::event::{Caller, Delegation};
use greenlatch_model::files::FileKind;
use greenlatch_model::rule::RuleId;
use names::call;

use crate::ruling::{Finding, Ruling};
use crate::session::{Cycle, Session};
use crate::{Act, Facts, completion};

pub(crate) fn level_for(caller: &Caller, facts: &Facts) -> Level {
    names::level_for(caller, &facts.config.delegation, facts.config.rules.delegation)
}

fn banner(title: &str, level: Level) -> String {
    format!("[{title}{}]", if level == Level::Warn { "" } else { " - BLOCKED" })
}

/// The work that an act amounts to, by the role that should do it.
fn work(act: Act<'_>, facts: &Facts) -> Vec<(Role, String)> {
    let writing = |path: &str, only_tests: &dyn Fn() -> bool| match facts.kinds.of(path) {
        FileKind::Source if !only_tests() => {
            Some((Role::Implementer, format!("write source ({path})")))
        }
        FileKind::Source | FileKind::Test => {
            Some((Role::TestWriter, format!("write tests ({path})")))
        }
        FileKind::Inert | FileKind::Other => None,
    };
    match act {
        Act::Edit(edits) => edits
            .iter()
            .filter_map(|edit| writing(edit.path(), &|| edit.touches_only_tests()))
            .collect(),
        Act::Shell(command) => {
            let written = command.steps.iter().flat_map(|step| facts.inputs_written(step));
            let tests = command.tests().take(1).map(|_| (Role::Runner, "run tests".to_owned()));
            let patch = command.steps.iter().find(|step| patches(step) && facts.runs_here(step));
            let patch = patch.map(|_| (Role::Implementer, "apply a patch".to_owned()));
            written.filter_map(|path| writing(&path, &|| false)).chain(patch).chain(tests).collect()
        }
        _ => Vec::new(),
    }
}

fn patches(step: &Step) -> bool {
    let has = |words: &[&str]| step.words.iter().any(|word| words.contains(&word.as_str()));
    let is_git_apply = step.program() == "git" && has(&["apply"]) && !has(&["stash"]);
    let only_looks = has(&["--check", "--stat", "--numstat", "--dry-run"]);
    step.action == Action::Rewrite && (step.program() == "patch" || is_git_apply) && !only_looks
}

/// A search that filters a pipe is none of the tree.
fn searches(command: &Command) -> bool {
    command.steps.iter().any(|step| {
        step.action == Action::Search && (step.joint != Joint::Pipe || !step.launchers.is_empty())
    })
}

fn budgeted(act: Act<'_>) -> Option<Role> {
    match act {
        Act::Search => Some(Role::Explore),
        Act::Shell(command) if searches(command) => Some(Role::Explore),
        Act::FetchDocs => Some(Role::Docs),
        _ => None,
    }
}

pub(crate) fn check(act: Act<'_>, level: Level, facts: &Facts, cycle: &Cycle, ruling: &mut Ruling) {
    if level == Level::Off {
        return;
    }
    let config = &facts.config.delegation;
    let mut undelegated = work(act, facts);
    undelegated.extend(match budgeted(act) {
        Some(Role::Explore) if cycle.searches >= config.search_budget => {
            Some((Role::Explore, format!("search more than {} times", config.search_budget)))
        }
        Some(Role::Docs) if cycle.fetches >= config.docs_budget => {
            Some((Role::Docs, format!("fetch docs more than {} times", config.docs_budget)))
        }
        _ => None,
    });
    undelegated.dedup_by_key(|(role, _)| *role);
    for (role, what) in undelegated {
        let Some(agent) = config.agents(role).first().copied() else { continue };
        let heading = format!(
            "{} greenlatch: an orchestrator may not {what}.",
            banner("DELEGATION REQUIRED", level)
        );
        let mut advice = format!("Delegate it to `{agent}`: {}", call(agent, facts));
        // That call alone would only meet the phase gate.
        if role != Role::Runner
            && let Some(open) = cycle.first_open(cycle::phase_of(role), facts)
        {
            let step = cycle.next_step(open, facts);
            advice += &format!("\nThe {open} phase comes before that. {step}");
        }
        ruling.find(Finding::new(RuleId::Delegation, level, heading).advice(advice));
    }
    // The runner may always start: seeing red is part of every phase.
    if let Act::Delegate(delegation) = act
        && let Some(role) = names::roles_of(delegation, config)
            .into_iter()
            .min_by_key(|role| (*role != Role::Runner, cycle::phase_of(*role)))
        && role != Role::Runner
    {
        let phase = cycle::phase_of(role);
        gate(&format!("start {phase}"), phase, level, facts, cycle, ruling);
    }
}

/// Tells an orchestrator who is to run the tests that another rule asks for.
pub(crate) fn name_the_runner(level: Level, facts: &Facts, ruling: &mut Ruling) {
    let runners = facts.config.delegation.agents(Role::Runner);
    let Some(runner) = runners.first().filter(|_| level != Level::Off) else { return };
    for finding in ruling.findings.iter_mut().filter(|finding| finding.asks_for_a_run) {
        finding.advice += &format!(" Leave the run to `{runner}`: {}", call(runner, facts));
    }
}

/// Counts an act that goes ahead against its budget.
pub(crate) fn spend(act: Act<'_>, level: Level, cycle: &mut Cycle) {
    match budgeted(act).filter(|_| level != Level::Off) {
        Some(Role::Explore) => cycle.searches = cycle.searches.saturating_add(1),
        Some(_) => cycle.fetches = cycle.fetches.saturating_add(1),
        None => {}
    }
}

/// Objects to doing `what` while a phase before `limit` is open. Returns whether one is.
fn gate(
    what: &str,
    limit: Phase,
    level: Level,
    facts: &Facts,
    cycle: &Cycle,
    ruling: &mut Ruling,
) -> bool {
    let Some(open) = cycle.first_open(limit, facts) else { return false };
    let heading = format!(
        "{} greenlatch: you can't {what} while the {open} phase is open.",
        banner("PHASE GATE", level)
    );
    let finding =
        Finding::new(RuleId::Delegation, level, heading).detail(cycle.progress(open, facts));
    ruling.findings.insert(0, finding.advice(cycle.next_step(open, facts)));
    true
}

pub(crate) fn at_todo(level: Level, facts: &Facts, cycle: &Cycle, ruling: &mut Ruling) {
    if level != Level::Off && facts.is_home {
        gate("complete a todo", Phase::Complete, level, facts, cycle, ruling);
    }
}

pub(crate) fn at_stop(level: Level, facts: &Facts, session: &mut Session, ruling: &mut Ruling) {
    if level != Level::Off && facts.is_home && !facts.are_changes_accepted() {
        session.cycle.is_complete =
            !gate("finish", Phase::Complete, level, facts, &session.cycle, ruling);
    }
    name_the_runner(level, facts, ruling);
}

/// A person's prompt after a complete cycle starts a new one.
pub(crate) fn at_prompt(facts: &Facts, cycle: &mut Cycle) {
    let is_on = facts.config.rules.delegation != Level::Off;
    if is_on && (cycle.is_complete || cycle.first_open(Phase::Complete, facts).is_none()) {
        *cycle = Cycle::default();
    }
}

pub(crate) fn finished(worker: &Delegation, facts: &Facts, cycle: &mut Cycle) {
    if facts.config.rules.delegation != Level::Off && facts.is_home {
        let name = worker.agent.as_deref().or(worker.category.as_deref()).unwrap_or("a worker");
        cycle.finish(name, &names::roles_of(worker, &facts.config.delegation), facts);
    }
}

/// Gives the orchestrator the true verdict after a runner or an implementer.
pub(crate) fn tell_verdict(caller: &Caller, facts: &Facts, cycle: &mut Cycle, ruling: &mut Ruling) {
    if level_for(caller, facts) != Level::Off && std::mem::take(&mut cycle.verdict_is_due) {
        let states: Vec<_> = cycle::verdicts(facts)
            .iter()
            .map(|(_, verdict)| completion::state(facts, verdict))
            .collect();
        ruling.context.push(format!("greenlatch: by the recorded runs, {}.", states.join("; ")));
    }
}

/// The table for the session's briefing.
pub(crate) fn table(facts: &Facts) -> String {
    let config = &facts.config.delegation;
    let work = |role| match role {
        Role::Explore => format!("search, after {} of your own", config.search_budget),
        Role::Docs => format!("fetch docs, after {} of your own", config.docs_budget),
        Role::Planner => "plan the tests".to_owned(),
        Role::TestWriter => "write tests".to_owned(),
        Role::Implementer => "write source".to_owned(),
        Role::Runner => "run tests".to_owned(),
    };
    let filled = Role::ALL
        .into_iter()
        .map(|role| (role, config.agents(role)))
        .filter(|(_, agents)| !agents.is_empty());
    let rows: String = filled
        .map(|(role, agents)| format!("| {} | {} |\n", work(role), agents.join(", ")))
        .collect();
    let phases: Vec<_> = cycle::phases(facts).map(|phase| phase.to_string()).collect();
    format!(
        "As the orchestrator, delegate: {}\n| To | Delegate to |\n|---|---|\n{rows}Phases, in order: {}. Plans and notes are yours to write.",
        call("AGENT", facts),
        phases.join(" > ")
    )
}
