//! Puts an edit to the user's `[judge]` command.

use std::time::Duration;

use greenlatch_model::event::{FileChange, Todo};
use greenlatch_model::text;
use greenlatch_reporters::launch::capture;
use greenlatch_rules::judge::{Question, objection};
use similar::TextDiff;

use crate::linting::last_words;
use crate::workspace::Workspace;

/// Set for the judge, whose own hooks must do nothing.
pub const INSIDE_JUDGE: &str = "GREENLATCH_JUDGE";

pub fn ask(
    workspace: &Workspace,
    change: &FileChange,
    todos: &[Todo],
) -> Result<Option<String>, String> {
    let Some(judge) = &workspace.config.judge else { return Ok(None) };
    let after = change.after.as_deref().unwrap_or_default();
    let diff = change.before.as_deref().map(|before| {
        TextDiff::from_lines(before, after).unified_diff().context_radius(8).to_string()
    });
    let name = format!("{}/instructions.md", greenlatch_model::files::DATA_DIR);
    let instructions = crate::policy::read_text(&workspace.root().join(&name), &name)?;
    let question = Question {
        path: &change.path,
        is_new: diff.is_none(),
        change: diff.as_deref().unwrap_or(after),
        todos,
        results: &latest_results(workspace),
        instructions: instructions.as_deref().map(text::without_bom),
    };
    let seconds = judge.seconds();
    let (variables, limit) = ([(INSIDE_JUDGE, "1")], Duration::from_secs(seconds));
    let answer = capture(&judge.command, workspace.root(), &question.prompt(), &variables, limit);
    let answer = answer.map_err(|error| format!("it could not be started ({error})"))?;
    match answer.exit_code {
        Some(0) => objection(&answer.stdout),
        None => Err(format!("it timed out after {seconds} s")),
        Some(code) => Err(format!(
            "it exited with status {code} ({})",
            last_words(&answer.stderr, &answer.stdout)
        )),
    }
}

fn latest_results(workspace: &Workspace) -> String {
    workspace.take_in_foreign();
    let latest = workspace.checkout.store.journalled_runs().next_back();
    let Some((_, run)) = latest else { return "No run is on record.".to_owned() };
    let counts = run.counts;
    let mut results = format!(
        "The run {}: {} passed, {} failed, {} skipped.",
        run.outcome, counts.passed, counts.failed, counts.skipped
    );
    results.extend(run.failures.iter().map(|(name, message)| format!("\n- {name}: {message}")));
    results
}
