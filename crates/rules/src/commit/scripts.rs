//! Scripts that commit, push or edit code. A release script would otherwise take any code past us.

use greenlatch_model::command::{Action, Command, Joint, Step};
use greenlatch_model::files;

use crate::Facts;

/// A script with one of these makes a repository of its own, as tests do.
const OTHER_REPOSITORY: [&str; 3] = ["git init", "git clone", "mktemp"];

/// The line with each script that surely commits or pushes replaced by its test runs and those
/// steps. What else it does is left out: a release could not be tested after its own version bump.
pub(super) fn spelt_out(command: &Command, facts: &Facts) -> Command {
    let mut line = Command { steps: Vec::new(), ..command.clone() };
    for step in &command.steps {
        match storing_steps(step, facts) {
            Some(steps) => line.steps.extend(steps),
            None => line.steps.push(step.clone()),
        }
    }
    line
}

fn storing_steps(step: &Step, facts: &Facts) -> Option<Vec<Step>> {
    let text = text_of(step, facts).filter(|text| text.contains("git ") || text.contains("gh "))?;
    (!OTHER_REPOSITORY.iter().any(|sign| text.contains(sign))).then_some(())?;
    let stores = |it: &Step| matches!(it.action, Action::Commit(_) | Action::Publish { .. });
    let mut steps = parsed(step, &text, facts)?.steps;
    steps.retain(|it| {
        !it.nested && (stores(it) || it.staging.is_some() || matches!(it.action, Action::Test(_)))
    });
    let ends_at_a_failure = text.contains("set -e") || text.contains("errexit");
    for (rank, inner) in steps.iter_mut().enumerate() {
        inner.joint = match inner.joint {
            _ if rank == 0 => step.joint,
            Joint::Then if ends_at_a_failure => Joint::And,
            joint => joint,
        };
        match &mut inner.action {
            // That is the project's own choice, and the names are known only when it runs.
            Action::Commit(commit) => commit.no_verify = false,
            Action::Publish { no_verify, sources } => (*no_verify, *sources) = Default::default(),
            _ => {}
        }
    }
    steps.iter().any(stores).then_some(steps)
}

/// Whether the step runs a script that evidently changes code.
pub(super) fn edits_code(step: &Step, facts: &Facts) -> bool {
    let script = text_of(step, facts).and_then(|text| parsed(step, &text, facts));
    script.is_some_and(|script| {
        script.steps.iter().any(|it| {
            let is_editor = matches!(it.program(), "sed" | "perl" | "git" | "patch");
            let writes_code = || facts.inputs_written(it).iter().any(|path| files::is_code(path));
            greenlatch_shell::edits_code(it, &script.text)
                || (is_editor && (it.rewrites() || writes_code()))
        })
    })
}

fn text_of(step: &Step, facts: &Facts) -> Option<String> {
    let project = facts.project;
    (step.action == Action::Unknown && facts.runs_here(step)).then_some(())?;
    let named = greenlatch_shell::script_text(step, &|dir, name| project.script(dir, name));
    named.or_else(|| project.script_of(step))
}

fn parsed(step: &Step, text: &str, facts: &Facts) -> Option<Command> {
    let mut script = facts.project.command_in(step.dir.as_ref()?, text);
    // Most scripts begin by going to their project's top, in a way that can't be followed.
    script.steps.iter_mut().for_each(|it| it.dir = it.dir.take().or_else(|| step.dir.clone()));
    Some(script)
}
