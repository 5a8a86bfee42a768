//! Scripts that commit, push or edit code. A release script would otherwise take any code past us.

use greenlatch_model::command::{Action, Command, Joint, Step};
use greenlatch_model::{RelPath, files};
use greenlatch_shell::{git_line_of, is_passed_on, stops_at_a_failure};

use super::branches::Branches;
use super::programs;
use crate::Facts;

/// A script with one of these makes a repository of its own, as tests do.
const OTHER_REPOSITORY: [&str; 3] = ["git init", "git clone", "mktemp -d"];
/// Scripts may call each other in a circle.
const MAX_DEPTH: usize = 3;

/// The line with each script that may commit or push replaced by its test runs and those
/// steps. What else it does is left out: a release could not be tested after its own version bump.
pub(super) fn spelt_out(command: &Command, facts: &Facts) -> Command {
    let mut line = Command { steps: Vec::new(), ..command.clone() };
    for step in &command.steps {
        match storing_steps(step, &command.text, facts, 0) {
            Some(steps) => line.steps.extend(steps),
            None => line.steps.push(step.clone()),
        }
    }
    line
}

fn stores(step: &Step) -> bool {
    matches!(step.action, Action::Commit(_) | Action::Publish { .. })
}

fn storing_steps(step: &Step, line: &str, facts: &Facts, depth: usize) -> Option<Vec<Step>> {
    (depth < MAX_DEPTH && step.action == Action::Unknown && facts.runs_here(step)).then_some(())?;
    let of_tool = || git_line_of(step, &|dir, name| facts.project.script(dir, name));
    let of_program = || programs::storing_line(step, line, facts);
    let text = of_tool().or_else(|| text_of(step, facts)).or_else(of_program)?;
    (!OTHER_REPOSITORY.iter().any(|sign| text.contains(sign))).then_some(())?;
    let (script, mut steps) = (parsed(step, &text, facts)?, Vec::new());
    let branches = Branches::of(&text, &step.words)?;
    for (at, inner) in script.steps.iter().enumerate().filter(|(_, it)| branches.may_reach(it)) {
        let mut inner = inner.clone();
        if inner.joint == Joint::Then && stops_at_a_failure(&script, at) {
            inner.joint = Joint::And;
        }
        match &mut inner.action {
            Action::Test(test) => {
                let mut later = at + 1..script.steps.len();
                let store = later.rfind(|it| stores(&script.steps[*it]));
                test.hides_status |=
                    !is_passed_on(&script, at) && !store.is_some_and(|it| script.guards(at, it));
            }
            // That is the project's own choice, and the names are known only when it runs.
            Action::Commit(commit) => commit.no_verify = false,
            Action::Publish { no_verify, sources } => (*no_verify, *sources) = Default::default(),
            _ if inner.staging.is_some() => {}
            _ => {
                steps.extend(storing_steps(&inner, &text, facts, depth + 1).into_iter().flatten());
                continue;
            }
        }
        steps.push(inner);
    }
    steps.first_mut()?.joint = step.joint;
    steps.iter().any(stores).then_some(steps)
}

/// Whether the step runs a script that commits code which it has just changed, other than a version.
pub(super) fn commits_own_edit(step: &Step, facts: &Facts) -> bool {
    let text = text_of(step, facts).filter(|_| storing_steps(step, "", facts, 0).is_some());
    let Some(text) = text else { return false };
    let (Some(script), Some(branches)) =
        (parsed(step, &text, facts), Branches::of(&text, &step.words))
    else {
        return false;
    };
    let edits = |it: &Step| {
        let paths =
            it.writes.iter().map(|path| path.file_name().unwrap_or_default().to_string_lossy());
        let said = format!("{} {}", it.words.join(" "), paths.collect::<String>());
        let is_tested_code =
            |path: &RelPath| files::is_code(path) && !facts.suites_of(path).is_empty();
        !said.to_lowercase().contains("version")
            && (greenlatch_shell::edits_code(it, &script.text)
                || (it.program() != "git" && facts.inputs_written(it).iter().any(is_tested_code))
                || it.program() == "patch")
    };
    let mut is_untested = false;
    script.steps.iter().filter(|it| branches.may_reach(it)).any(|it| {
        is_untested = edits(it) || (is_untested && !matches!(it.action, Action::Test(_)));
        is_untested && matches!(it.action, Action::Commit(_))
    })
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

pub(super) fn text_of(step: &Step, facts: &Facts) -> Option<String> {
    let project = facts.project;
    (step.action == Action::Unknown && facts.runs_here(step)).then_some(())?;
    let named = greenlatch_shell::script_text(step, &|dir, name| project.script(dir, name));
    named.or_else(|| project.script_of(step))
}

pub(super) fn parsed(step: &Step, text: &str, facts: &Facts) -> Option<Command> {
    let mut script = facts.project.command_in(step.dir.as_ref()?, text);
    // Most scripts begin by going to their project's top, in a way that can't be followed.
    script.steps.iter_mut().for_each(|it| it.dir = it.dir.take().or_else(|| step.dir.clone()));
    Some(script)
}
