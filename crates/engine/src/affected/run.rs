//! `greenlatch run --affected`: runs what is left of the affected tests, or lists them.

use anyhow::Result;
use greenlatch_model::affected::{Affected, Untraced};
use greenlatch_model::config::{StopNeeds, Suite};
use greenlatch_model::text;
use greenlatch_model::verdict::{Reason, Verdict};
use greenlatch_reporters::affected::Selector;
use greenlatch_reporters::launch::{Launch, Options};

use super::{Tally, keep, reach, tally};
use crate::run::chosen;
use crate::verdicts::Overall;
use crate::workspace::Workspace;
use crate::{Tell, readiness, retries};

/// What a suite still needs.
enum Need {
    Green,
    /// It has not run, and is as it is upstream.
    Unchanged,
    /// With the command for the units that are left.
    Units(Tally, Option<String>),
    Everything(Untraced),
}

impl Need {
    fn of(workspace: &Workspace, suite: &Suite) -> Self {
        let verdict = workspace.verdict(suite);
        if verdict.verdict == Verdict::Green {
            return Self::Green;
        }
        if matches!(verdict.reason, Reason::PassedAlone(_)) {
            return Self::Everything(Untraced::Unsettled);
        }
        let found = || {
            let selector = Selector::of(workspace.project(), suite)?;
            let kept = workspace.checkout.kept_reach(suite, &workspace.tree());
            let fresh =
                || reach(workspace, suite, &selector, true).map(|it| keep(workspace, suite, it));
            let kept = kept.filter(|it| !matches!(it, Err(Untraced::ToolFailed(_))));
            let units = kept.or_else(fresh).unwrap_or(Err(Untraced::NoSelector))?;
            let is_untried = matches!(verdict.verdict, Verdict::Missing | Verdict::Stale);
            if units.is_empty() && is_untried && !verdict.open_failure {
                return Ok(Self::Unchanged);
            }
            let tally = tally(workspace, (suite, &verdict), &selector, units)?;
            let left: Vec<_> = tally.left.keys().cloned().collect();
            let line =
                (!left.is_empty()).then(|| selector.line_for(&left).ok_or(Untraced::NoSelector));
            Ok(Self::Units(tally, line.transpose()?))
        };
        match found().unwrap_or_else(Self::Everything) {
            need if need.is_met() && verdict.is_not_ready() => {
                Self::Everything(Untraced::Unsettled)
            }
            need => need,
        }
    }

    fn is_met(&self) -> bool {
        matches!(self, Self::Green | Self::Unchanged | Self::Units(_, None))
    }
}

/// The affected tests of the suite of this name, or of all, each with its reason.
pub fn list(workspace: &Workspace, name: Option<&str>) -> Result<Vec<String>> {
    let mut lines = Vec::new();
    for suite in chosen(workspace, name)? {
        let name = text::one_line(&suite.name, 80);
        match Need::of(workspace, suite) {
            Need::Green => lines.push(format!("{name}: a full run has passed on this content")),
            Need::Unchanged => {
                lines.push(format!("{name}: nothing differs from the upstream commit"))
            }
            Need::Everything(cause) => {
                lines.push(format!("{name}: {}", Affected::Everything { cause }))
            }
            Need::Units(Tally { passed, left }, line) => {
                lines.push(match line {
                    Some(line) => format!("{name}: {line}"),
                    None => format!("{name}: the affected tests have passed"),
                });
                for (units, note) in [(left, ""), (passed, " (has passed)")] {
                    let row = |(unit, why): (String, _)| {
                        format!("  {}: {why}{note}", text::one_line(&unit, 300))
                    };
                    lines.extend(units.into_iter().map(row));
                }
            }
        }
    }
    Ok(lines)
}

/// Runs them. Returns whether all have now passed, and a line on how the suites stand.
pub fn suites(workspace: &Workspace, name: Option<&str>, tell: Tell) -> Result<(bool, String)> {
    let suites = chosen(workspace, name)?;
    for suite in suites {
        let tell = |news: &str| tell(&format!("{}: {news}", text::one_line(&suite.name, 80)));
        if run(workspace, (suite, Need::of(workspace, suite)), &|| Some(Options::default()), &tell)?
        {
            break;
        }
    }
    let overall = Overall::of(suites.iter().map(|suite| workspace.verdict(suite)).collect());
    Ok(match suites.iter().all(|suite| Need::of(workspace, suite).is_met()) {
        true if overall.verdict != Verdict::Green => {
            let state = text::one_line(&format!("{}: {}", overall.verdict, overall.reason), 1200);
            (true, format!("no affected test is left to run. The verdict is {state}"))
        }
        is_met => (is_met, overall.line()),
    })
}

/// The same for `run_on_stop`. A stop needs a pass even where nothing differs from upstream.
pub(crate) fn at_stop(
    workspace: &Workspace,
    suite: &Suite,
    options: &dyn Fn() -> Option<Options>,
) -> Result<()> {
    let need = match Need::of(workspace, suite) {
        Need::Unchanged => Need::Everything(Untraced::NoBase),
        need => need,
    };
    run(workspace, (suite, need), options, &|_| {}).map(drop)
}

/// Runs what is left, and then the whole suite if that passes and settles nothing. `options` gives
/// `None` once the time is up. Returns whether a run was interrupted.
fn run(
    workspace: &Workspace,
    (suite, mut need): (&Suite, Need),
    options: &dyn Fn() -> Option<Options>,
    tell: &dyn Fn(&str),
) -> Result<bool> {
    // Asking for the affected tests switches the tracing on.
    let traced = Suite { stop_needs: StopNeeds::Affected, ..suite.clone() };
    let project = workspace.project();
    let start = |part: Option<&str>| {
        let Some(options) = options() else { return Ok(true) };
        let launch = || match part {
            Some(line) => Launch::of_part(&project, suite, line),
            None => Launch::of_suite(&project, &traced),
        };
        let ran = retries::run(workspace, &launch, options, tell)?;
        ran.fault.map_or(Ok(ran.interrupted), Err)
    };
    if let Need::Units(_, Some(line)) = &need {
        tell(&format!("running `{}`", text::one_line(line, 300)));
        // This part opens no gate there, yet it decides our exit status.
        if suite.stop_needs == StopNeeds::Full
            && readiness::ask(workspace, suite).is_some_and(|it| it.interrupted_by.is_some())
        {
            return Ok(true);
        }
        let interrupted = start(Some(line))?;
        let verdict = workspace.verdict(suite);
        if interrupted || verdict.verdict == Verdict::Red || verdict.is_not_ready() {
            return Ok(interrupted);
        }
        need = match Need::of(workspace, suite) {
            // Its tests were all skipped, or it ended in some way that a full run may not.
            Need::Units(_, Some(_)) if verdict.verdict != Verdict::Stale => {
                Need::Everything(Untraced::Unsettled)
            }
            need => need,
        };
    }
    let Need::Everything(cause) = need else { return Ok(false) };
    tell(&Affected::Everything { cause }.to_string());
    start(None)
}
