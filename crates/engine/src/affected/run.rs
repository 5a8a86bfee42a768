//! `greenlatch run --affected`: runs what is left of the affected tests, or lists them.

use anyhow::Result;
use greenlatch_model::affected::{Affected, Untraced};
use greenlatch_model::config::{StopNeeds, Suite};
use greenlatch_model::text;
use greenlatch_model::verdict::{Reason, Verdict};
use greenlatch_reporters::affected::{Picker, Selector};
use greenlatch_reporters::launch::{Launch, Options};

use super::{Tally, keep, reach, tally, with_changes};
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
        let need = || Need::of(workspace, suite);
        if (Runs { workspace, suite, options: &|| Some(Options::default()), tell: &tell })
            .all(&need)?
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
    let need = || match Need::of(workspace, suite) {
        Need::Unchanged => Need::Everything(Untraced::NoBase),
        need => need,
    };
    Runs { workspace, suite, options, tell: &|_| {} }.all(&need).map(drop)
}

/// The runs for one suite.
struct Runs<'a> {
    workspace: &'a Workspace,
    suite: &'a Suite,
    /// `None` once the time is up.
    options: &'a dyn Fn() -> Option<Options>,
    tell: &'a dyn Fn(&str),
}

/// How a run has ended.
#[derive(PartialEq, Eq)]
enum End {
    Interrupted,
    /// It has failed, or can't run here.
    Settled,
    Open,
}

impl Runs<'_> {
    /// Runs what is left, and then the whole suite if that passes and settles nothing. Returns
    /// whether a run was interrupted.
    fn all(&self, first_need: &dyn Fn() -> Need) -> Result<bool> {
        let Self { workspace, suite, tell, .. } = *self;
        let (project, end) = (workspace.project(), self.picking()?);
        if end != End::Open {
            return Ok(end == End::Interrupted);
        }
        let mut need = first_need();
        if let Need::Units(_, Some(line)) = &need {
            tell(&format!("running `{}`", text::one_line(line, 300)));
            let end = self.part(&|| Launch::of_part(&project, suite, line))?;
            if end != End::Open {
                return Ok(end == End::Interrupted);
            }
            need = match Need::of(workspace, suite) {
                // Its tests were all skipped, or it ended in some way that a full run may not.
                Need::Units(_, Some(_)) if workspace.verdict(suite).verdict != Verdict::Stale => {
                    Need::Everything(Untraced::Unsettled)
                }
                need => need,
            };
        }
        let Need::Everything(cause) = need else { return Ok(false) };
        tell(&Affected::Everything { cause }.to_string());
        // Asking for the affected tests switches the tracing on.
        let traced = Suite { stop_needs: StopNeeds::Affected, ..suite.clone() };
        self.start(&|| Launch::of_suite(&project, &traced))
    }

    /// Where nothing has run on this content yet, a runner may pick its tests as it starts.
    fn picking(&self) -> Result<End> {
        let Self { workspace, suite, tell, .. } = *self;
        let selector = Selector::of(workspace.project(), suite).ok().filter(|selector| {
            selector.runs_project_code()
                && matches!(workspace.verdict(suite).verdict, Verdict::Missing | Verdict::Stale)
                && workspace.checkout.kept_reach(suite, &workspace.tree()).is_none()
        });
        let picker = selector.as_ref().and_then(|selector| {
            with_changes(workspace, suite, selector, |changes| Picker::of(selector, changes))
                .ok()?
        });
        let Some(picker) = picker else { return Ok(End::Open) };
        tell("running the test files that the changes can reach");
        let content = workspace.fingerprint(suite);
        let end = self.part(&|| picker.launch())?;
        if let Some(reach) = picker.reach().filter(|_| workspace.fingerprint(suite) == content) {
            _ = keep(workspace, suite, reach);
        }
        Ok(end)
    }

    fn part<'w>(&'w self, launch: &dyn Fn() -> Launch<'w>) -> Result<End> {
        let Self { workspace, suite, .. } = *self;
        // This part opens no gate there, yet it decides our exit status.
        let is_interrupted = suite.stop_needs == StopNeeds::Full
            && readiness::ask(workspace, suite).is_some_and(|it| it.interrupted_by.is_some());
        if is_interrupted || self.start(launch)? {
            return Ok(End::Interrupted);
        }
        let verdict = workspace.verdict(suite);
        Ok(if verdict.verdict == Verdict::Red || verdict.is_not_ready() {
            End::Settled
        } else {
            End::Open
        })
    }

    /// Returns whether the run was interrupted.
    fn start<'w>(&'w self, launch: &dyn Fn() -> Launch<'w>) -> Result<bool> {
        let Some(options) = (self.options)() else { return Ok(true) };
        let ran = retries::run(self.workspace, launch, options, self.tell)?;
        ran.fault.map_or(Ok(ran.interrupted), Err)
    }
}
