//! Tests may read what no rule takes for an input: prose, a workflow, git-ignored data, a file of
//! another language. A full run shows which, and a later change to one calls for another.

mod walks;

use std::collections::BTreeSet;

use greenlatch_evidence::CLOCK_TICK;
use greenlatch_evidence::reads::Watch;
use greenlatch_model::config::{NeededAt, Suite};
use greenlatch_model::files::{self, Presumed};
use greenlatch_model::gap::{Disturbance, Gap};
use greenlatch_model::globs::Globs;
use greenlatch_model::run::{Scope, Target};
use greenlatch_model::{RelPath, Timestamp};

use crate::gaps::disturbances::{files_in, is_worth_a_look};
use crate::gaps::suites::{has_paths_of_init, may_read};
use crate::workspace::Workspace;

/// Of each kind of file.
const MAX_WATCHED: usize = 2000;

/// What one command reads.
pub struct Reading<'w> {
    workspace: &'w Workspace,
    suites: Vec<&'w Suite>,
    files: BTreeSet<RelPath>,
    began: Timestamp,
    /// No other program that may have read them ran beside the tests.
    is_alone: bool,
    watch: Option<Watch>,
}

impl<'w> Reading<'w> {
    /// Begins to watch, if the command is a full run of some suite.
    pub fn begin(workspace: &'w Workspace, targets: &[Target]) -> Option<Self> {
        let reading = Self::since(workspace, targets, Timestamp::now(), true)?;
        Some(Self { watch: workspace.checkout.watch(&reading.files), ..reading })
    }

    /// For a command that `began` with nobody watching.
    pub fn since(
        workspace: &'w Workspace,
        targets: &[Target],
        began: Timestamp,
        is_alone: bool,
    ) -> Option<Self> {
        let is_run = |suite: &&Suite| {
            targets
                .iter()
                .any(|it| it.scope == Scope::Full && it.suite.as_ref() == Some(&suite.name))
        };
        let suites = workspace.known_suites().iter().filter(is_run);
        let suites: Vec<_> = suites.filter(|it| !workspace.project().is_check(it)).collect();
        // There is no telling which of several suites opened a file, so one's inputs are left out.
        let each = suites.iter().map(|it| candidates(workspace, it));
        let files = each.reduce(|some, others| &some & &others).filter(|it| !it.is_empty())?;
        Some(Self { workspace, suites, files, began, is_alone, watch: None })
    }

    /// Keeps what the command has opened. It must come before we read any file ourselves.
    pub fn end(self) {
        let checkout = &self.workspace.checkout;
        let opened =
            self.watch.as_ref().map_or_else(|| self.unwatched(), |it| checkout.opened_under(it));
        if let Err(fault) = checkout.keep_reads(&self.suites, &opened) {
            tracing::debug!(%fault, "what the run read was not kept");
        }
    }

    /// What it has opened, or may have, as far as that shows afterwards.
    fn unwatched(&self) -> Vec<RelPath> {
        let (workspace, checkout) = (self.workspace, &self.workspace.checkout);
        let may_open_any = self.suites.iter().any(|suite| walks::go_through_all(workspace, suite));
        let is_read = |path: &&RelPath| {
            checkout.is_as_at(path, self.began)
                && (may_open_any || (self.is_alone && checkout.was_read_since(path, self.began)))
        };
        self.files.iter().filter(is_read).cloned().collect()
    }
}

/// The files that we, and not the user, have ruled out as the suite's inputs.
fn candidates(workspace: &Workspace, suite: &Suite) -> BTreeSet<RelPath> {
    let (tree, kinds, root) = (workspace.tree(), &workspace.checkout.kinds, workspace.root());
    let paths = Globs::new(&suite.paths);
    // Packaging tools, git and the agent's host open these whatever the tests do.
    let is_read_by_tools = |path: &str| {
        let stem = files::name(path).split(['.', '-']).next().unwrap_or_default().to_uppercase();
        files::is_notice(&stem)
            || matches!(&*stem, "" | "AGENTS" | "CLAUDE" | "GEMINI")
            || kinds.is_runner_config(path)
    };
    let is_wanted = |path: &RelPath| {
        !is_read_by_tools(path) && (has_paths_of_init(suite) || paths.admits(path))
    };
    let prose = tree
        .set_aside()
        .filter(|it| matches!(kinds.presumed(it), Some(Presumed::Prose | Presumed::Housekeeping)));
    let is_own_language = |path: &RelPath| files::is_code(path) && may_read(&suite.command, path);
    let left_out = tree.left_out_of(suite).into_iter().filter(|path| !is_own_language(path));
    let entries = tree.ignored().filter(|it| is_worth_a_look(workspace, it));
    let ignored = entries.flat_map(|it| files_in(&root.join(it))).take(MAX_WATCHED);
    let ignored = ignored
        .filter(|it| it.is_file())
        .filter_map(|it| greenlatch_evidence::root::relative(root, &it));
    let is_data = |path: &RelPath| {
        !files::is_code(path) && !kinds.is_inert(path) && tree.modified(path).is_none()
    };
    (prose.filter(is_wanted).take(MAX_WATCHED))
        .chain(left_out.filter(is_wanted).take(MAX_WATCHED))
        .chain(ignored.filter(is_data).filter(is_wanted))
        .collect()
}

/// One gap for each suite that has read a file which changed after `start`, and after its last run.
pub fn changed_since(workspace: &Workspace, start: Timestamp) -> Vec<Gap> {
    let gap = |suite: &Suite| {
        let (time, path) = workspace.checkout.changed_reads(suite).into_iter().max()?;
        let is_due = time + CLOCK_TICK > start
            && workspace.verdict(suite).finished.is_none_or(|it| it < time + CLOCK_TICK);
        let change = Disturbance::Read(path);
        is_due.then(|| Gap::Disturbed { change, next: workspace.command_of(suite) })
    };
    let suites = workspace.known_suites().iter();
    suites.filter(|it| it.is_needed_at(NeededAt::Stop)).filter_map(gap).collect()
}
