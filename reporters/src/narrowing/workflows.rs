//! CI workflows that no longer run tests, or no longer fail with them.

use greenlatch_model::event::FileChange;
use greenlatch_model::syntax::{TestChange, TestChangeKind};
use greenlatch_model::text::without_bom;
use greenlatch_model::tooling::is_set_apart;

use super::scripts::Script;

/// Entries that keep their step or job from running, or from failing.
#[rustfmt::skip]
const SWITCHES: &[&str] = &[
    "continue-on-error:true", "allow_failure:true", "continueOnError:true", "if:false",
    "if:${{false}}", "when:never", "when:manual", "condition:false",
];
/// Keys whose values, or the lines below them, are commands.
const RUNS: &[&str] = &["run", "script", "command", "bash"];
/// What starts a GitHub workflow with nobody asking for it.
const TRIGGERS: &[&str] = &["push", "pull_request", "merge_group", "workflow_call", "workflow_run"];

/// A command, or a use of another workflow.
struct Step<'a> {
    file: &'a str,
    line: u32,
    command: &'a str,
    tests: bool,
    /// The flags by which it leaves tests out.
    filters: Vec<String>,
    /// It may run tests that we don't see.
    is_opaque: bool,
    /// It runs, and its failure fails the workflow.
    counts: bool,
}

pub fn left_out(workflows: &[&FileChange]) -> Vec<TestChange> {
    let side = |text: fn(&FileChange) -> Option<&str>| {
        Vec::from_iter(
            workflows.iter().flat_map(|it| steps(&it.path, text(it).unwrap_or_default())),
        )
    };
    let (before, after) = (side(|it| it.before.as_deref()), side(|it| it.after.as_deref()));
    let is_among =
        |all: &[Step], one: &Step| all.iter().any(|it| it.counts && it.command == one.command);
    let is_replaced =
        after.iter().any(|it| it.counts && (it.tests || it.is_opaque) && !is_among(&before, it));
    let change = |old: &Step| {
        let muted = after.iter().find(|it| !it.counts && it.command.starts_with(old.command));
        if let Some((step, filter)) = narrowed(&before, &after) {
            let kind = TestChangeKind::Filtered(filter.clone());
            return Some(TestChange {
                file: step.file.to_owned(),
                line: step.line,
                test: None,
                kind,
            });
        }
        let (file, line) = muted.map_or((old.file, old.line), |it| (it.file, it.line));
        let kind = TestChangeKind::LeftOutOfCi(old.command.to_owned());
        (muted.is_some() || !is_replaced).then(|| TestChange {
            file: file.to_owned(),
            line,
            test: None,
            kind,
        })
    };
    before
        .iter()
        .filter(|it| it.tests && it.counts && !is_among(&after, it))
        .filter_map(change)
        .collect()
}

/// A new filter, unless more steps now share the tests, or it leaves out those that need a service.
fn narrowed<'s, 'a>(before: &[Step], after: &'s [Step<'a>]) -> Option<(&'s Step<'a>, &'s String)> {
    let count = |all: &[Step]| all.iter().filter(|it| it.tests && it.counts).count();
    let is_new = |filter: &&String| {
        filter.starts_with('-')
            && !filter.contains('$')
            && !is_set_apart(filter)
            && !before.iter().any(|it| it.filters.contains(filter))
    };
    let mut steps = after.iter().filter(|_| count(after) <= count(before));
    steps.find_map(|step| Some((step, step.filters.iter().find(is_new)?)))
}

fn steps<'a>(file: &'a str, text: &'a str) -> Vec<Step<'a>> {
    // Each line with its number, the lines that it is nested in, and its text without the dash.
    let (mut lines, mut open) = (Vec::new(), Vec::<(usize, usize)>::new());
    for (line, number) in without_bom(text).lines().zip(1..) {
        let content = line.trim_start().trim_start_matches("- ");
        let (outer, inner) = (line.len() - line.trim_start().len(), line.len() - content.len());
        let content = content.split(" #").next().unwrap_or_default().trim();
        if content.is_empty() || content.starts_with('#') {
            continue;
        }
        // An item is a block of its own, and may be indented no more than its key.
        let is_item = inner > outer;
        open.retain(|(depth, _)| *depth < 2 * outer + usize::from(is_item));
        open.extend(is_item.then_some((2 * outer + 1, usize::MAX - lines.len())));
        lines.push((number, open.iter().map(|(_, at)| *at).collect::<Vec<_>>(), content));
        open.push((2 * inner, lines.len() - 1));
    }
    let key = |at: &usize| {
        lines
            .get(*at)
            .map(|it: &(_, _, &str)| it.2.split(':').next().unwrap_or("").trim_matches(['"', '\'']))
    };
    let is_switch = |text: &str| SWITCHES.contains(&text.replace([' ', '"', '\''], "").as_str());
    let muted: Vec<_> =
        lines.iter().filter(|it| is_switch(it.2)).filter_map(|it| it.1.last()).collect();
    // Under `set +e`, only its last line gives a script its status.
    let has_line = |block: &usize, text: &str| {
        lines.iter().any(|it| it.1.last() == Some(block) && it.2 == text)
    };
    let is_lost = |block: &usize| has_line(block, "set +e") && has_line(block, "exit 0");
    let triggers =
        lines.iter().enumerate().filter(|(at, it)| key(it.1.first().unwrap_or(at)) == Some("on"));
    let mut triggers = triggers.map(|(_, it)| it.2).peekable();
    let ignores_all =
        lines.iter().any(|it| it.2.replace([' ', '"', '\''], "") == "paths-ignore:[**]");
    let is_started = !ignores_all
        && (triggers.peek().is_none()
            || triggers.any(|it| TRIGGERS.iter().any(|word| it.contains(word))));
    let step = |(line, around, content): &(u32, Vec<usize>, &'a str)| {
        let is_in_script = around.iter().rev().find_map(key).is_some_and(|key| RUNS.contains(&key));
        let (name, value) = content.split_once(": ").unwrap_or_default();
        let is_entry = RUNS.contains(&name) || name == "uses";
        let command = if is_entry { value } else { is_in_script.then_some(*content)? };
        let script = Script::of_line(
            command
                .strip_prefix(['"', '\''])
                .map_or(command, |it| it.trim_end_matches(['"', '\''])),
        );
        let is_task = |word: &str| {
            matches!(word, "test" | "tests" | "tox" | "nox") || word.starts_with("test:")
        };
        let names_task =
            command.split([' ', '/', '.']).any(is_task) && !command.contains("install");
        Some(Step {
            file,
            line: *line,
            command,
            filters: script.filters.clone(),
            tests: name != "uses" && (script.runs > 0 || (script.has_unknown && names_task)),
            is_opaque: if name == "uses" {
                !value.starts_with("actions/")
            } else {
                script.has_unknown
            },
            counts: is_started
                && !script.hides_failure()
                && !around.last().is_some_and(is_lost)
                && !around.iter().any(|at| muted.contains(&at)),
        })
    };
    lines.iter().filter_map(step).collect()
}
