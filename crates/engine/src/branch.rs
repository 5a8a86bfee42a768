//! `check --base`: a branch's tests against those of the commit that it left.

use std::collections::BTreeSet;
use std::path::Path;

use anyhow::{Context, Result, anyhow};
use greenlatch_evidence::git;
use greenlatch_evidence::ledger::{Insight, TEST_JSON};
use greenlatch_model::event::FileChange;
use greenlatch_model::files::{CONFIG_FILE, DATA_DIR, FileKind};
use greenlatch_model::gap::{Absence, Gap};
use greenlatch_model::syntax::TestEdit;
use greenlatch_model::verdict::Verdict;
use greenlatch_model::{RelPath, text};
use greenlatch_rules::weakened;
pub use greenlatch_rules::weakened::BranchReview;

use crate::blame::{Earlier, texts_of};
use crate::gaps;
use crate::policy::{self, Policy};
use crate::prove::kept;
use crate::verdicts::Overall;
use crate::weakenings::{self, Work};
use crate::workspace::{Workspace, project_root};
use crate::{status, tampering};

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

/// A reviewer's word for one commit. Whoever calls us has asked the forge for it.
pub struct Approval {
    /// The reviewer's name.
    pub reviewer: String,
    /// The commit that they saw.
    pub commit: String,
}

/// What follows from a branch's weakenings.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Consequence {
    /// There are none, or they fail the check.
    Enforced,
    /// The base's config has the rule only warn.
    Reported,
    /// This reviewer has approved them.
    WaivedBy(String),
}

/// A branch against the commit at which it left its base.
pub(crate) struct Checked {
    pub overall: Overall,
    pub review: BranchReview,
    pub consequence: Consequence,
    /// The files that differ.
    pub paths: BTreeSet<RelPath>,
    /// Both sides of those that are code.
    pub changes: Vec<FileChange>,
    pub edits: Vec<TestEdit>,
}

/// The verdict, and how the tests differ from those at `fork`, where the branch left `base`.
pub(crate) fn check(
    workspace: &Workspace,
    (base, fork): (&str, &str),
    approval: Option<&Approval>,
) -> Result<Checked> {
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
    comparison.tampering.extend(tampering::namesakes(workspace, &changes));
    tampering::keep_relevant(workspace, &changes, &mut comparison);
    weakenings::weigh(workspace, Work::Branch(fork), &mut comparison);
    if overall.verdict == Verdict::Green {
        add_unrun(gaps::on_branch(workspace, &changes, &comparison), &mut overall);
    }
    if overall.verdict == Verdict::Green
        && let Some((gap, next)) =
            gaps::overtaken_suite(workspace, &Vec::from_iter(paths.iter().cloned()))
    {
        (overall.verdict, overall.reason, overall.next) = (Verdict::Stale, gap.to_string(), next);
    }
    let edits = std::mem::take(&mut comparison.edits);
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
    let refusal = review.refusal(&workspace.config);
    let consequence = match approval.filter(|_| refusal.is_some()) {
        Some(approval) if covers(approval, workspace.root(), fork, &review) => {
            Consequence::WaivedBy(approval.reviewer.clone())
        }
        Some(Approval { reviewer, .. }) => {
            overall.mentions.push(format!("`{reviewer}` approved other content than this"));
            Consequence::Enforced
        }
        None if refusal.is_none() && !review.weakenings.is_empty() => Consequence::Reported,
        None => Consequence::Enforced,
    };
    let refuses = consequence == Consequence::Enforced && overall.verdict < Verdict::Weakened;
    if let Some(reason) = refusal.filter(|_| refuses) {
        (overall.verdict, overall.reason) = (Verdict::Weakened, reason);
    }
    if overall.verdict < Verdict::Incomplete && has_committed_evidence(workspace) {
        let reason = format!("git tracks evidence in {DATA_DIR}, which can't stand for a run");
        (overall.verdict, overall.reason) = (Verdict::Incomplete, reason);
        overall.next = format!("git rm -rf {DATA_DIR}");
    }
    if !absent.is_empty() && overall.verdict < Verdict::Incomplete {
        let reason = format!("git leaves {} out of this checkout", text::list(&absent, 3));
        (overall.verdict, overall.reason) = (Verdict::Incomplete, reason);
        overall.next = "git sparse-checkout disable".to_owned();
    }
    Ok(Checked { overall, review, consequence, paths, changes, edits })
}

/// Whether the weakenings are those of the approved commit, or of a forge's trial merge of that into
/// the base.
fn covers(approval: &Approval, root: &Path, fork: &str, review: &BranchReview) -> bool {
    let Some(approved) = git::commit(root, &approval.commit) else { return false };
    let is = |name, commit: &str| git::commit(root, name).is_some_and(|it| it == commit);
    let are_committed = git::uncommitted(root)
        .is_some_and(|edited| review.weakenings.iter().all(|it| !edited.contains(&*it.file)));
    are_committed && (is("HEAD", &approved) || (is("HEAD^2", &approved) && is("HEAD^1", fork)))
}

/// A ledger that comes with the branch would be its author's own word for a pass.
fn has_committed_evidence(workspace: &Workspace) -> bool {
    let foreign = workspace.config.compat.tdd_guard_reporters.then_some(TEST_JSON);
    let names = ["suites", kept::FILE].into_iter().chain(foreign);
    let places: Vec<_> = names.map(|name| format!("{DATA_DIR}/{name}")).collect();
    let list = ["ls-files", "-z", "--"].into_iter().chain(places.iter().map(String::as_str));
    git::paths(workspace.root(), &Vec::from_iter(list)).is_some_and(|all| !all.is_empty())
}

/// A test that its runner passes over proves nothing. One that needs a feature or a platform may
/// have a job of its own.
fn add_unrun(gaps: Vec<Gap>, overall: &mut Overall) {
    let (passed_over, doubtful): (Vec<_>, Vec<_>) =
        gaps.into_iter().partition(gaps::is_passed_over);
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
