//! `greenlatch prove`: shows that the new and changed tests fail without the change.

mod baseline;
mod copy;
mod environment;
mod finding;
mod isolation;
mod results;
mod trial;

use std::collections::BTreeMap;
use std::path::Path;

use anyhow::Result;
use greenlatch_model::config::Suite;
use greenlatch_model::text::counted;
use greenlatch_model::verdict::Verdict;

use crate::workspace::Workspace;
use crate::{console, session_file};
use baseline::Baseline;
use copy::Copy;
use finding::Finding;
use results::Test;
use trial::{Interrupted, Trial};

#[derive(clap::Args)]
pub struct Args {
    /// The old source [default: the commit at which the agent's turn began, else HEAD]
    #[arg(long, value_name = "REF")]
    base: Option<String>,
    /// Also run the tests that were already seen red
    #[arg(long)]
    rerun: bool,
}

/// Findings by the test's position.
type Findings = BTreeMap<usize, Finding>;

pub fn run(Args { base, rerun }: Args, dir: &Path) -> Result<u8> {
    let workspace = Workspace::open(dir)?;
    let turn = session_file::latest_baseline_commit(&workspace.checkout.store);
    let baseline = Baseline::find(&workspace.checkout, base.as_deref(), turn.as_deref())?;
    let comparison = baseline.compare_tests();
    let tests = comparison.new_or_changed.into_iter();
    let mut tests: Vec<_> = tests.map(|(file, definition)| Test { file, definition }).collect();
    tests.sort_by(|a, b| (&a.file, a.definition.line).cmp(&(&b.file, b.definition.line)));

    let red = if rerun { BTreeMap::new() } else { seen_red(&workspace, &baseline, &tests) };
    let findings = match try_tests(&workspace, &baseline, &tests, &red) {
        Err(error) if error.is::<Interrupted>() => {
            console::warn(&error.to_string());
            return Ok(130);
        }
        findings => findings?,
    };
    for (at, finding) in &findings {
        console::say(&format!("{:<10}{}", finding.label(), tests[*at].shown()));
        console::say(&format!("{:<10}  {}", "", finding.explained()));
    }
    for sentence in &comparison.unchecked {
        console::say(&format!("{:<10}{sentence}", "unchecked"));
    }
    let proven = findings.values().filter(|finding| finding.is_proof()).count();
    let (all, base) = (counted(tests.len() as u64, "new or changed test"), baseline.shown());
    console::say(&match tests.len() {
        0 => format!("Found no new or changed test since {base}."),
        _ => format!("{proven} of {all} proven against {base}."),
    });
    Ok(u8::from(proven < tests.len() || !comparison.unchecked.is_empty()))
}

/// The tests that were seen to fail, each with whether its suite is green now.
///
/// The ledger has only names. So a namesake is run again, and so is a test that the baseline has
/// too: it may have failed long before this change.
fn seen_red(workspace: &Workspace, baseline: &Baseline, tests: &[Test]) -> BTreeMap<usize, bool> {
    let (checkout, mut red) = (&workspace.checkout, BTreeMap::new());
    let project = workspace.project();
    for (at, test) in tests.iter().enumerate() {
        let is_unique = tests.iter().filter(|other| other.name() == test.name()).count() == 1;
        let saw_it = |suite: &&Suite| checkout.seen_red(suite).iter().any(|it| it == test.name());
        let suite = project.suites_for_file(&test.file).into_iter().find(saw_it);
        if let Some(suite) = suite.filter(|_| is_unique && !baseline.has_test_named(test.name())) {
            red.insert(at, workspace.verdict(suite).verdict == Verdict::Green);
        }
    }
    red
}

fn try_tests(
    workspace: &Workspace,
    baseline: &Baseline,
    tests: &[Test],
    red: &BTreeMap<usize, bool>,
) -> Result<Findings> {
    let (settled, chosen): (Vec<_>, Vec<_>) =
        (0..tests.len()).partition(|at| red.get(at) == Some(&true));
    let mut findings: Findings = settled.into_iter().map(|at| (at, Finding::SeenRed)).collect();
    if chosen.is_empty() {
        return Ok(findings);
    }
    let (source, manifests) = baseline.reversals()?;
    console::warn("copying the project");
    let copy = Copy::of(&workspace.checkout.root)?;
    let mut trial = Trial::new(&copy, workspace.known_suites(), tests)?;
    // If this build fails, the tests say so.
    trial.rebuild("present", &source)?;
    trial.run_present(&chosen)?;

    let mut open = Vec::new();
    for &at in trial.passing.keys() {
        match at {
            _ if red.contains_key(&at) => drop(findings.insert(at, Finding::SeenRed)),
            _ if source.is_empty() => drop(findings.insert(at, Finding::SameSource)),
            _ if baseline.lacks_source(&tests[at].file) => {
                findings.insert(at, Finding::InNewFile);
            }
            _ => open.push(at),
        }
    }
    if !open.is_empty() {
        trial.reverse(&source)?;
        match trial.rebuild("old", &source)? {
            None => trial.run_old(&open)?,
            Some(cause) => {
                findings.extend(open.iter().map(|at| (*at, Finding::Unchecked(cause.clone()))));
            }
        }
    }
    findings.append(&mut trial.findings);

    // What keeps the old source from building may be a dependency that the change took away.
    open.retain(|at| matches!(findings[at], Finding::Unloadable(_)));
    if !open.is_empty() && !manifests.is_empty() {
        trial.reverse(&manifests)?;
        trial.run_old(&open)?;
        let ran = |finding: &Finding| matches!(finding, Finding::PassedBefore | Finding::Failed(_));
        findings.extend(trial.findings.into_iter().filter(|(_, finding)| ran(finding)));
    }
    Ok(findings)
}
