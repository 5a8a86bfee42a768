//! `check --base`: a branch's tests against those of the commit that it left.

use std::path::Path;

use anyhow::{Context, Result, anyhow};
use greenlatch_evidence::git;
use greenlatch_evidence::ledger::Insight;

use greenlatch_model::files::{CONFIG_FILE, FileKind};
use greenlatch_model::gap::{Absence, Gap};
use greenlatch_model::text;

use greenlatch_model::verdict::Verdict;
use greenlatch_rules::weakened;
pub use greenlatch_rules::weakened::BranchReview;

use crate::blame::{Earlier, texts_of};
use crate::gaps;
use crate::policy::{self, Policy};
use crate::status;
use crate::verdicts::Overall;
use crate::weakenings::{self, Work};
use crate::workspace::{Workspace, project_root};

/// The project at `dir` under the config at `base`, and the commit at which HEAD left that.
pub fn under_base(dir: &Path, base: &str) -> Result<(Workspace, String)> {
    let root = project_root(dir)?;
    let (tip, fork) = commits(&root, base)?;
    let mut policy = Policy::default();
    let config = git::content(&root, &tip, CONFIG_FILE);
    let config = config.map(String::from_utf8).transpose();
    let name = format!("{CONFIG_FILE} at {base}");
    policy.config = config.map_err(|error| anyhow!(policy::unreadable(&name, &error)))?;
    let workspace = Workspace::under(policy, root);
    workspace.ensure_sound().with_context(|| format!("the config at {base} can't be used"))?;
    Ok((workspace, fork))
}

/// The verdict, and how the tests differ from those at `fork`, where the branch left `base`.
pub fn check(workspace: &Workspace, base: &str, fork: &str) -> Result<(Overall, BranchReview)> {
    let mut overall = status::check(workspace)?;

    let paths = git::changed_since(workspace.root(), fork);
    let mut paths = paths.with_context(|| format!("git can't compare the tree with {base}"))?;
    let unwatched = git::unwatched(workspace.root()).into_iter();
    let (hidden, mut absent): (Vec<_>, Vec<_>) =
        unwatched.partition(|path| workspace.root().join(path).symlink_metadata().is_ok());
    absent.retain(|path| {
        let matters = paths.remove(path) || workspace.checkout.kinds.of(path) == FileKind::Test;
        matters && workspace.suites().iter().any(|suite| workspace.is_input(suite, path))
    });
    paths.extend(hidden);
    let inputs = paths.iter().filter(|path| !workspace.checkout.kinds.is_inert(path));
    let (changes, unread) = texts_of(workspace, inputs, Earlier::Commit(fork));
    let mut comparison = workspace.compare_tests(&changes);
    comparison.unchecked.extend(unread);
    weakenings::weigh(workspace, Work::Branch(fork), &mut comparison);
    if overall.verdict == Verdict::Green {
        add_unrun(gaps::on_branch(workspace, &changes, &comparison), &mut overall);
    }
    let review = weakened::in_branch(comparison, &workspace.config, base);
    let of_runs = overall.suites.iter().flat_map(|suite| &suite.mentions);
    let repeated: Vec<_> = of_runs.filter(|it| review.names(it)).map(ToString::to_string).collect();
    overall.mentions.retain(|mention| !repeated.contains(mention));

    if Policy::read(workspace.root()).config != workspace.policy.config {
        overall.mentions.push(format!("{CONFIG_FILE} differs from {base}'s, which was applied"));
        // A run under the branch's own config may not count.
        if matches!(overall.verdict, Verdict::Missing | Verdict::Stale | Verdict::Partial) {
            overall.next = format!("greenlatch run --base {base}");
        }
    }
    if let Some(reason) =
        review.refusal(&workspace.config).filter(|_| overall.verdict < Verdict::Weakened)
    {
        (overall.verdict, overall.reason) = (Verdict::Weakened, reason);
    }
    if !absent.is_empty() && overall.verdict < Verdict::Incomplete {
        let reason = format!("git leaves {} out of this checkout", text::list(&absent, 3));
        (overall.verdict, overall.reason) = (Verdict::Incomplete, reason);
        overall.next = "git sparse-checkout disable".to_owned();
    }
    Ok((overall, review))
}

/// A test that its runner passes over proves nothing. One that needs a feature or a platform may
/// have a job of its own.
fn add_unrun(gaps: Vec<Gap>, overall: &mut Overall) {
    let is_passed_over = |gap: &Gap| {
        matches!(gap, Gap::Unrun { cause: Absence::NotCollected | Absence::NoModLine, .. })
    };
    let (passed_over, doubtful): (Vec<_>, Vec<_>) = gaps.into_iter().partition(is_passed_over);
    let is_news = |gap: &&Gap| !matches!(gap, Gap::Unrun { cause: Absence::Skipped, .. });
    overall.mentions.extend(doubtful.iter().filter(is_news).map(ToString::to_string));
    if !passed_over.is_empty() {
        (overall.verdict, overall.reason) = (Verdict::Partial, text::list(&passed_over, 3));
    }
}

/// The commit that `base` names, and the one at which HEAD left it.
fn commits(root: &Path, base: &str) -> Result<(String, String)> {
    let unchecked = "so the tests could not be compared";
    git::line(root, &["rev-parse", "--git-dir"])
        .with_context(|| format!("this is no git checkout, {unchecked}"))?;
    git::commit(root, "HEAD").with_context(|| format!("there is no commit yet, {unchecked}"))?;
    let advice = || match git::line(root, &["rev-parse", "--is-shallow-repository"]).as_deref() {
        Some("true") => "; this clone is shallow, so run `git fetch --unshallow`",
        _ => "",
    };
    let tip = git::commit(root, base)
        .with_context(|| format!("git knows no commit `{base}`, {unchecked}{}", advice()))?;
    let fork = git::line(root, &["merge-base", &tip, "HEAD"]).with_context(|| {
        format!("`{base}` shares no history with HEAD, {unchecked}{}", advice())
    })?;
    Ok((tip, fork))
}
