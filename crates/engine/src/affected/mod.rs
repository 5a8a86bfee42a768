//! Which tests the changes since the last full pass can reach, and which of them are still to pass.

pub mod run;
pub(crate) mod slow;

use std::cell::LazyCell;
use std::collections::BTreeMap;

use greenlatch_model::RelPath;
use greenlatch_model::affected::{Affected, Reach, Untraced, Why};
use greenlatch_model::config::{StopNeeds, Suite};
use greenlatch_model::verdict::{Reason, SuiteVerdict, Verdict};
use greenlatch_reporters::affected::{Changes, Selector};

use crate::workspace::Workspace;

/// A longer command is left to `greenlatch run --affected`.
const MAX_LINE: usize = 250;

/// The affected units, by whether they have passed on the present content.
struct Tally {
    passed: BTreeMap<String, Why>,
    left: BTreeMap<String, Why>,
}

/// How far the affected tests have passed, where that matters. This runs none of the project's code.
pub(crate) fn progress(
    workspace: &Workspace,
    suite: &Suite,
    verdict: &SuiteVerdict,
) -> Option<Affected> {
    let is_wanted = suite.stop_needs == StopNeeds::Affected;
    if verdict.verdict <= Verdict::Weakened
        || verdict.running
        || verdict.is_not_ready()
        || matches!(verdict.reason, Reason::PassedAlone(_))
        || !(is_wanted || verdict.verdict == Verdict::Partial)
    {
        return None;
    }
    let kept = workspace.checkout.kept_reach(suite, &workspace.tree());
    if kept.is_none() && !is_wanted {
        return None;
    }
    let found = || {
        let selector = Selector::of(workspace.project(), suite)?;
        let own_run = own_run(workspace, suite);
        let reach = match kept {
            Some(reach) => reach,
            None => match reach(workspace, suite, &selector, false) {
                // The agent's shell may have the tool that the hook lacks.
                None | Some(Err(Untraced::ToolFailed(_))) => {
                    return Ok(Affected::Unasked { next: own_run });
                }
                Some(reach) => keep(workspace, suite, reach),
            },
        };
        let Tally { passed, left } = tally(workspace, (suite, verdict), &selector, reach?)?;
        let left: Vec<_> = left.into_keys().collect();
        let next = match left.is_empty() {
            true => String::new(),
            false => {
                let command = selector.line_for(&left).ok_or(Untraced::NoSelector)?;
                let line = workspace.command_of(&Suite { command, ..suite.clone() });
                if line.len() > MAX_LINE || workspace.needs_own_run(suite) { own_run } else { line }
            }
        };
        Ok(Affected::Known { unit: selector.unit(), passed: passed.len(), left, next })
    };
    Some(found().unwrap_or_else(|cause| Affected::Everything { cause }))
}

fn own_run(workspace: &Workspace, suite: &Suite) -> String {
    let line = format!("{} --affected", workspace.own_run());
    match workspace.known_suites() {
        [_] => line,
        _ => format!("{line} --suite {}", shlex::try_quote(&suite.name).unwrap_or_default()),
    }
}

/// One event asks for a verdict several times, and the hook can't ask every tool.
fn keep(workspace: &Workspace, suite: &Suite, reach: Reach) -> Reach {
    // These may end with no change of the content.
    if !matches!(reach, Err(Untraced::NoBase | Untraced::NoTrace))
        && let Err(fault) = workspace.checkout.keep_reach(suite, &workspace.tree(), &reach)
    {
        tracing::debug!(%fault, "the affected tests were not kept");
    }
    reach
}

/// `None` if only the project's code can tell, and that may not run.
fn reach(
    workspace: &Workspace,
    suite: &Suite,
    selector: &Selector,
    may_run: bool,
) -> Option<Reach> {
    let found = with_changes(workspace, suite, selector, |changes| {
        match selector.runs_project_code() && !may_run {
            true => selector.obstacle(changes).map(Err),
            false => Some(selector.reach(changes)),
        }
    });
    found.unwrap_or_else(|cause| Some(Err(cause)))
}

/// Gives `read` the changes since the tests were last known to pass.
fn with_changes<T>(
    workspace: &Workspace,
    suite: &Suite,
    selector: &Selector,
    read: impl FnOnce(&Changes) -> T,
) -> Result<T, Untraced> {
    let (checkout, tree) = (&workspace.checkout, workspace.tree());
    let (base, trace) = match selector.needs_trace().then(|| checkout.trace(suite)) {
        Some(None) => return Err(Untraced::NoTrace),
        Some(Some((moment, trace))) => (Some(moment), Some(trace)),
        None => (checkout.last_green(suite), None),
    };
    let since_base = base.as_ref().and_then(|base| tree.changes_for(suite, &base.mark));
    let paths: Vec<RelPath> = match (&base, &since_base) {
        (_, Some(changes)) => changes.iter().map(|change| change.path.clone()).collect(),
        (Some(_), None) => return Err(Untraced::TooMany),
        (None, None) => match checkout.changed_since_upstream(&tree) {
            Some(all) => all.into_iter().filter(|it| workspace.is_input(suite, it)).collect(),
            None => return Err(Untraced::NoBase),
        },
    };
    let earlier = |path: &str| {
        let change = since_base.iter().flatten().find(|change| change.path == path)?;
        let commit = base.as_ref()?.position.commit.as_deref();
        change.is_in_place().then(|| checkout.texts(change, commit)?.before)?
    };
    let new_since_upstream = LazyCell::new(|| checkout.new_since_upstream().unwrap_or_default());
    let is_new = |path: &str| match &since_base {
        Some(changes) => changes.iter().any(|change| change.path == path && change.is_new()),
        None => new_since_upstream.contains(path),
    };
    Ok(read(&Changes {
        root: &checkout.root,
        paths: &paths,
        is_new: &is_new,
        earlier: &earlier,
        inputs: &|| tree.paths().filter(|path| suite.depends_on(path)).collect(),
        kinds: &checkout.kinds,
        trace: trace.as_ref(),
    }))
}

/// Adds the units that are failing, and sorts out those that have passed.
fn tally(
    workspace: &Workspace,
    (suite, verdict): (&Suite, &SuiteVerdict),
    selector: &Selector,
    mut units: BTreeMap<String, Why>,
) -> Result<Tally, Untraced> {
    let parts = workspace.checkout.parts(suite, &workspace.tree());
    let failing: Vec<_> = parts.failing.iter().filter_map(|it| selector.unit_of(it)).collect();
    units.extend(failing.iter().map(|unit| (unit.clone(), Why::Failing)));
    let is_red = verdict.verdict == Verdict::Red;
    let (passed, left): (BTreeMap<_, _>, BTreeMap<_, _>) =
        units.into_iter().partition(|(unit, _)| {
            selector.is_among(unit, &parts.places, &parts.packages)
                && !(is_red && failing.contains(unit))
        });
    let is_settled = verdict.passes_so_far() && !passed.is_empty();
    match parts.has_weakening || (left.is_empty() && !is_settled) {
        true => Err(Untraced::Unsettled),
        false => Ok(Tally { passed, left }),
    }
}
