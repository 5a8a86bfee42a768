//! Which rules hear of a tool call, and in what order.

use greenlatch_model::command::{Command, Ending};
use greenlatch_model::config::Level;
use greenlatch_model::event::{Caller, Delegation, Todo, TodoUpdate, ToolResult, Worker};

use crate::response::Response;
use crate::ruling::Ruling;
use crate::session::{Session, State};
use crate::writer::Writer;
use crate::{
    Act, EditedFile, Facts, Job, LintJob, commit, content, delegation, house, judge, lint,
    one_test, protect, refactor, test_first, todo, weakened,
};

/// Decides on a tool call that is about to run.
pub fn before_tool(
    act: Act<'_>,
    caller: &Caller,
    facts: &Facts,
    state: &mut State,
) -> Result<Response, Job> {
    let (State { session, nudges }, now) = (state, facts.now);
    let (mut ruling, held) = (Ruling::default(), delegation::level_for(caller, facts));
    delegation::check(act, held, facts, &session.cycle, &mut ruling);
    session.waivers.apply(&mut ruling, now);
    // Advice on how to do a thing is no use to an agent that must not do it.
    let must_delegate = ruling.refuses(nudges, now);
    protect::check(act, facts.config.rules.protect, facts.project, session, &mut ruling);
    let mut plan = None;
    match act {
        Act::Edit(edits) if !must_delegate => {
            // The job is asked for first, so that the edits are not analysed twice.
            let overdue = lint::at_edit(edits, facts)?;
            check_edits(edits, facts, session, &mut ruling);
            ruling.findings.extend(overdue);
            session.waivers.apply(&mut ruling, now);
            if !ruling.refuses(nudges, now) {
                for edit in edits {
                    judge::check(*edit, facts, session, &mut ruling)?;
                }
            }
        }
        Act::Shell(command) => {
            house::at_command(command, facts, session, &mut ruling);
            weakened::at_command(command, facts, &mut ruling);
            commit::check(command, facts, (session, nudges), &mut ruling);
        }
        Act::Todos(update) => {
            let after = plan.insert(todo::updated(&session.todos, update));
            if todo::claims_work(&session.todos, after, &facts.config.todo) {
                todo::check(after, facts, session, &mut ruling)?;
                delegation::at_todo(held, facts, &session.cycle, &mut ruling);
            }
        }
        _ => {}
    }
    delegation::name_the_runner(held, facts, &mut ruling);
    session.waivers.apply(&mut ruling, now);
    let observes = facts.config.gate.observe;
    if observes || !ruling.refuses(nudges, now) {
        content::let_through(&ruling, session);
    } else {
        session.waivers.note_refused(&ruling.findings, nudges, now);
    }
    let mut response = ruling.conclude(nudges, now);
    if observes {
        response.only_observe();
    }
    if response.refusal.is_none() {
        if let Act::Shell(command) = act {
            refactor::before_command(command, facts, session);
            session.note_span(command, None, facts);
        }
        session.workers.note(act, caller);
        session.note(act, facts);
        session.is_busy |= !matches!(caller, Caller::Worker(_)) && !session.touches.is_empty();
        delegation::spend(act, held, &mut session.cycle);
        if let Some(plan) = plan {
            let earlier = std::mem::replace(&mut session.todos, plan);
            if matches!(caller, Caller::Worker(_)) {
                todo::keep_completed(earlier, &mut session.todos);
            }
        }
    }
    Ok(response)
}

fn check_edits(
    edits: &[&dyn EditedFile],
    facts: &Facts,
    session: &mut Session,
    ruling: &mut Ruling,
) {
    for edit in edits.iter().copied() {
        let Some(change) = edit.change() else { continue };
        content::check(change, &|| edit.is_new(), Writer::Edit, facts, ruling);
        weakened::at_edit(edit, facts, ruling);
        test_first::check(edit, facts, session, ruling);
        one_test::check(edit, facts, session, ruling);
    }
}

/// Takes note of a tool call that has returned. Nothing is refused any more.
pub fn after_tool(
    act: Act<'_>,
    result: &ToolResult,

    caller: &Caller,
    facts: &Facts,
    state: &mut State,
) -> Result<Response, Job> {
    let (session, mut ruling) = (&mut state.session, Ruling::default());
    session.note(act, facts);
    if let Act::Shell(command) = act {
        let ending = if let ToolResult::Output(it) = result { it.ending } else { Ending::Unknown };
        session.note_span(command, Some(ending), facts);
        refactor::after_command(command, facts, session, &mut ruling);
    }
    match (act, result) {
        (Act::Shell(command), ToolResult::Output(output))
            if matches!(output.ending, Ending::Exit(0) | Ending::NoFailureShown) =>
        {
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
    match act {
        Act::Edit(edits) if *result != ToolResult::Failed => {
            for edit in edits {
                lint::tell(LintJob::AfterEdit(edit.path().to_owned()), facts, &mut ruling)?;
            }
        }
        Act::Shell(command) if left_a_suite_green(command, facts) => {
            lint::tell(LintJob::AfterGreen, facts, &mut ruling)?;
            let level = facts.config.rules.uncovered.min(Level::Warn);
            test_first::uncovered(facts, level, session, &mut ruling);
        }
        _ => {}
    }
    let has_returned = matches!(act, Act::Delegate(_)) && *result != ToolResult::Launched;
    if has_returned {
        session.workers.ended(None);
    }
    if has_returned || !matches!(caller, Caller::Worker(_)) {
        session.workers.tell_parent(caller, facts, &mut ruling);
    }
    delegation::tell_verdict(caller, facts, &mut session.cycle, &mut ruling);
    Ok(ruling.conclude(&mut state.nudges, facts.now))
}

fn left_a_suite_green(command: &Command, facts: &Facts) -> bool {
    let tests = command.tests().filter(|(step, _)| facts.runs_here(step));
    tests.flat_map(|(_, test)| &test.targets).any(|target| {
        let name = target.suite.as_deref().unwrap_or_default();
        facts.project.suites().iter().any(|it| it.name == name && facts.runs.was_left_green(it))
    })
}

/// Takes note of a subagent that has finished.
pub fn worker_stop(worker: &Worker, facts: &Facts, state: &mut State) -> Response {
    state.session.workers.ended(Some(&worker.id));
    let worker = Delegation { agent: Some(worker.name.clone()), category: None };
    delegation::finished(&worker, facts, &mut state.session.cycle);
    Response::default()
}
