//! Which rules hear of a tool call, and in what order.

use greenlatch_model::command::Ending;
use greenlatch_model::config::Level;
use greenlatch_model::event::{Caller, Delegation, Todo, TodoUpdate, ToolResult, Worker};
use greenlatch_model::lint::LintIssue;

use crate::ruling::{Response, Ruling};
use crate::session::{Session, State};
use crate::{
    Act, EditedFile, Facts, commit, delegation, house, judge, lint, protect, test_first, todo,
    vocabulary, weakened,
};

/// Decides on a tool call that is about to run.
pub fn before_tool(
    act: Act<'_>,
    caller: &Caller,
    facts: &dyn Facts,
    state: &mut State,
) -> Response {
    let (State { session, nudges }, now) = (state, facts.now());
    let (mut ruling, held) = (Ruling::default(), delegation::level_for(caller, facts));
    delegation::check(act, held, facts, &session.cycle, &mut ruling);
    // Advice on how to do a thing is no use to an agent that must not do it.
    let must_delegate = ruling.refuses(nudges, now);
    protect::check(act, facts, session, &mut ruling);
    let mut plan = None;
    match act {
        Act::Edit(edits) if !must_delegate => {
            check_edits(edits, facts, session, &mut ruling);
            if !ruling.refuses(nudges, now) {
                edits.iter().for_each(|edit| judge::check(*edit, facts, session, &mut ruling));
            }
        }
        Act::Shell(command) => {
            house::at_command(command, facts, session, &mut ruling);
            commit::check(command, facts, session, &mut ruling);
        }
        Act::Todos(update) => {
            let after = plan.insert(todo::updated(&session.todos, update));
            if todo::claims_work(&session.todos, after, &facts.config().todo) {
                todo::check(after, facts, session, &mut ruling);
                delegation::at_todo(held, facts, &session.cycle, &mut ruling);
            }
        }
        _ => {}
    }
    delegation::name_the_runner(held, facts, &mut ruling);
    let outcome = ruling.conclude(nudges, now);
    if outcome.decision.refusal.is_none() {
        session.note(act, facts);
        delegation::spend(act, held, &mut session.cycle);
        if let Some(plan) = plan {
            let earlier = std::mem::replace(&mut session.todos, plan);
            if matches!(caller, Caller::Worker(_)) {
                todo::keep_completed(earlier, &mut session.todos);
            }
        }
    }
    outcome
}

fn check_edits(
    edits: &[&dyn EditedFile],
    facts: &dyn Facts,
    session: &mut Session,
    ruling: &mut Ruling,
) {
    for edit in edits.iter().copied() {
        let Some(change) = edit.change() else { continue };
        vocabulary::check(change, facts, ruling);
        house::at_edit(edit, facts, ruling);
        weakened::at_edit(edit, facts, ruling);
        test_first::check(edit, facts, session, ruling);
        test_first::one_test(edit, facts, ruling);
    }
    lint::at_edit(edits, facts, ruling);
}

/// What came of a tool call, besides its result.
#[derive(Clone, Debug, Default)]
pub struct Aftermath {
    /// The lint findings that it brought up.
    pub lint_issues: Vec<LintIssue>,
    /// It ran tests, and left a suite green.
    pub turned_green: bool,
}

/// Takes note of a tool call that has returned. Nothing is refused any more.
pub fn after_tool(
    (act, result): (Act<'_>, &ToolResult),
    aftermath: &Aftermath,
    caller: &Caller,
    facts: &dyn Facts,
    state: &mut State,
) -> Response {
    let (session, mut ruling) = (&mut state.session, Ruling::default());
    session.note(act, facts);
    match (act, result) {
        (Act::Shell(command), ToolResult::Output(output)) if output.ending == Ending::Exit(0) => {
            house::after_success(command, facts, session);
        }
        (Act::Delegate(worker), ToolResult::Done) => {
            delegation::finished(worker, facts, &mut session.cycle)
        }
        (Act::Todos(TodoUpdate::Item(item)), ToolResult::TodoCreated(id)) => {
            session.todos = todo::updated(
                &session.todos,
                &TodoUpdate::Item(Todo { id: Some(id.clone()), ..item.clone() }),
            );
        }
        _ => {}
    }
    lint::tell(&aftermath.lint_issues, &mut ruling);
    if aftermath.turned_green {
        test_first::uncovered(
            facts,
            facts.config().rules.uncovered.min(Level::Warn),
            session,
            &mut ruling,
        );
    }
    delegation::tell_verdict(
        delegation::level_for(caller, facts),
        facts,
        &mut session.cycle,
        &mut ruling,
    );
    ruling.conclude(&mut state.nudges, facts.now())
}

/// Takes note of a subagent that has finished.
pub fn worker_stop(worker: &Worker, facts: &dyn Facts, state: &mut State) -> Response {
    let worker = Delegation { agent: Some(worker.name.clone()), category: None };
    delegation::finished(&worker, facts, &mut state.session.cycle);
    Response::default()
}
