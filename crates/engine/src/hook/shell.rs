//! The events of shell commands.

use std::path::{Path, PathBuf};

use greenlatch_evidence::{CLOCK_TICK, git, root, secrets};
use greenlatch_model::Timestamp;
use greenlatch_model::command::{Action, Command, CommandOutput, Ending, Step, Syntax};
use greenlatch_model::event::{Decision, ToolResult};
use greenlatch_model::files::FileKinds;
use greenlatch_model::tooling::holds_settings;
use greenlatch_rules::Act;
use greenlatch_shell as shell;

use super::call::{Call, merge};
use super::commits::Committing;
use super::pending::Pending;
use super::{checkouts, observed, prelude};
use crate::expected;
use crate::witness::guard;

pub fn decide(
    call: &Call<'_>,
    id: Option<&str>,
    (line, syntax, dir): (&str, Syntax, Option<&Path>),
    result: Option<&ToolResult>,
) -> Decision {
    let name = Pending::name(call, id.unwrap_or(line));
    // By the time it returns, the line may have moved the agent to another folder.
    let earlier = result.and_then(|_| Pending::take(call, &name));
    let dir = earlier.as_ref().map_or_else(
        || root::resolve(&call.cwd.join(dir.unwrap_or(Path::new("")))),
        |it| it.dir.clone(),
    );
    let parsed = shell::parse_as(syntax, line, (&dir, &call.exports.variables), Some(git::alias));
    let mut pending = earlier.unwrap_or_else(|| Pending::new(dir));

    let roots = checkouts::of(call, &parsed, &mut pending, result.is_some());
    let mut decision = call.at_each(roots, |handler| {
        let command = handler.workspace.with_tests_marked(parsed.clone());
        let is_here = |step: &Step| {
            step.dir
                .as_ref()
                .map_or(handler.is_home(), |dir| handler.workspace.relative(dir).is_some())
        };
        let tests: Vec<_> = command.tests().filter(|(step, _)| is_here(step)).collect();
        let is_observed = tests.iter().any(|(_, test)| !test.records_itself);
        let wrapper = handler.workspace.project().wrapper_in(&command);
        let may_test = is_observed || wrapper.is_some();
        let logs = printed_to(&command, wrapper).filter_map(|it| handler.workspace.file_at(it));
        // A log that can't be noted stays an input.
        let _ = handler.workspace.checkout.note_logs(logs);
        if result.is_some() {
            let workspace = &handler.workspace;
            // What it writes into the project is a test's made-up key, or lies where we look anyway.
            let mut written = command.steps.iter().flat_map(|step| &step.writes);
            if !written.any(|it| workspace.file_at(it).is_some()) {
                secrets::remember(&workspace.checkout.store, line);
            }
            let by_hand = command.steps.iter().filter(|step| spells_out(step) && !may_test);
            let filled = by_hand.flat_map(|step| &step.writes).take(100);
            let filled: Vec<_> = filled.filter_map(|it| workspace.file_at(it)).collect();
            let _ = workspace.checkout.forget_logs(&filled);
            handler.note_written(
                authored(&command, &workspace.checkout.kinds)
                    .filter_map(|it| workspace.file_at(it)),
                result,
            );
        }
        let mut decision = match result {
            // PowerShell may give 0 for a program that it never found, or for a script that failed.
            Some(ToolResult::Output(output @ CommandOutput { ending: Ending::Exit(0), .. }))
                if may_test && syntax == Syntax::PowerShell =>
            {
                let output = CommandOutput { ending: Ending::Unknown, ..output.clone() };
                observed::record(handler, &command, &output, &pending)
            }
            Some(ToolResult::Output(output)) if may_test => {
                observed::record(handler, &command, output, &pending)
            }
            _ => Decision::default(),
        };
        let is_witnessed = || syntax == Syntax::Posix && prelude::is_in_place(handler);
        let mut unwrapped = handler.workspace.unwrapped(&parsed);
        if result.is_none() && is_observed && handler.is_on() && !is_witnessed() {
            guard::distrust(&handler.workspace, &mut unwrapped);
        }
        let response = handler.respond_to(Act::Shell(&unwrapped), result);
        if let Some(committing) = pending.commit_in(&handler.workspace) {
            merge(&mut decision, committing.conclude(&handler.workspace));
        } else if result.is_none() && handler.is_on() {
            let steps: Vec<_> = unwrapped.steps.iter().filter(|step| is_here(step)).collect();
            let committing = Committing::by(&steps, &handler.workspace, &response);
            committing.into_iter().for_each(|it| pending.expect_commit(&handler.workspace, it));
        }
        merge(&mut decision, handler.in_words(response));
        if may_test && result.is_none() && decision.refusal.is_none() {
            pending.began.get_or_insert_with(Timestamp::now);
            if is_observed {
                let targets = tests.iter().flat_map(|(_, test)| &test.targets);
                crate::caches::prepare(&handler.workspace, &command, targets);
                pending.begin(&handler.workspace);
                // File times lag, so a report that is written at once would seem older than its run.
                if handler.workspace.known_suites().iter().any(|it| it.report.is_some()) {
                    std::thread::sleep(CLOCK_TICK.unsigned_abs());
                }
            }
        }
        if !tests.is_empty() && decision.refusal.is_none() && !is_witnessed() {
            expected::note(&handler.workspace, if result.is_none() { &tests } else { &[] });
        }
        if !tests.is_empty() {
            let is_coming = result.is_none() && decision.refusal.is_none() && handler.is_on();
            guard::note(&handler.workspace, is_coming.then_some(&command));
        }
        if handler.is_on() { decision } else { Decision::default() }
    });
    if result.is_none() && decision.refusal.is_none() {
        merge(&mut decision, pending.keep(call, &name));
    }
    decision
}

/// The files that a line's test runs print to, at once or down a pipe, and other programs' logs.
fn printed_to<'a>(
    command: &'a Command,
    wrapper: Option<&'a Step>,
) -> impl Iterator<Item = &'a PathBuf> {
    let pipe = move |step| {
        std::iter::successors(Some(step), move |it: &&'a Step| command.steps.get(it.pipes_into?))
    };
    let runs = command.tests().map(|(step, _)| step).chain(wrapper);
    let programs = command.steps.iter().filter(|step| {
        matches!(step.action, Action::Unknown | Action::Commit(_) | Action::Publish { .. })
    });
    let is_plain_log = |path: &&PathBuf| path.extension().is_some_and(|ending| ending == "log");
    let of_programs = programs.flat_map(pipe).take(100).flat_map(|step| &step.writes);
    runs.flat_map(pipe)
        .take(100)
        .flat_map(|step| &step.writes)
        .chain(of_programs.filter(is_plain_log))
}

fn spells_out(step: &Step) -> bool {
    matches!(step.program(), "echo" | "printf" | "cp")
        || (step.inline_input && matches!(step.program(), "cat" | "tee"))
}

/// The files that a line writes as an editor would, and not as a place for its output.
fn authored<'a>(command: &'a Command, kinds: &'a FileKinds) -> impl Iterator<Item = &'a PathBuf> {
    command.steps.iter().flat_map(|step| {
        step.writes.iter().take(100).filter(|path| {
            let name = path.file_name().unwrap_or_default().to_string_lossy();
            let is_in_place = step.words.iter().any(|word| word.ends_with(&*name))
                && matches!(step.program(), "sed" | "perl");
            is_in_place
                || (spells_out(step) && holds_settings(&name))
                || kinds.is_compared(&name)
                || name.starts_with(".env")
        })
    })
}
