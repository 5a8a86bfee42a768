//! What the rules remember of one agent session.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use greenlatch_model::command::{Action, Command, Ending, Joint, Step};
use greenlatch_model::config::{Phase, Suite};
use greenlatch_model::event::Todo;
use greenlatch_model::files::FileKind;
use greenlatch_model::run::{Fingerprint, Scope};
use greenlatch_model::{RelPath, Timestamp, files, globs};
use serde::{Deserialize, Serialize};

use crate::nudges::digest;
use crate::refactor::Refactor;
use crate::waivers::Waivers;
use crate::workers::Workers;
use crate::writer::has_content_rules;
use crate::{Act, Facts, Nudges, Spans, push_bounded};

const MAX_PATHS: usize = 300;
const MAX_TOLD: usize = 200;

/// All that a decision may change.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct State {
    /// This session's memory.
    pub session: Session,
    /// The refusals that let a retry through, in any session.
    pub nudges: Nudges,
}

/// One session's memory, for one project. The aliases are the names in files of version 1.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Session {
    /// What the agent may have changed since the baseline.
    pub touches: Touches,
    /// Suites that a stop left unverified, with their fingerprints from before the change.
    #[serde(alias = "debts")]
    pub unverified: BTreeMap<String, Option<Fingerprint>>,
    /// Those of them that lack more than a fix for failures from before the agent's changes.
    #[serde(alias = "own_debts")]
    pub(crate) unverified_by_agent: BTreeSet<String>,
    /// The tests that a stop let through weakened, each after its file. A commit may yet hold them.
    pub left_weakened: Vec<(RelPath, Option<String>)>,
    /// The last stop left a command running that may write any file.
    pub(crate) left_a_writer: bool,
    /// The last test command was narrowed, which its report files don't show.
    pub(crate) ran_in_part: bool,
    /// When the agent ran a formatter by itself.
    pub formatter_runs: Spans,
    /// The delegated work so far.
    pub cycle: Cycle,
    /// The last stop ended the turn with nothing open.
    #[serde(alias = "settled")]
    pub(crate) turn_ended: bool,
    /// The agent has acted since a stop last passed, so a person's prompt interrupts it.
    pub(crate) is_busy: bool,
    /// The content on which this turn began, if its prompt interrupted the agent.
    pub(crate) interrupted_on: Option<Fingerprint>,
    /// The refactor that the agent has declared in its open work.
    pub refactor: Option<Refactor>,
    /// What was refused lately, and what of that the user has allowed.
    pub waivers: Waivers,
    pub(crate) workers: Workers,
    /// `test_first` has made its note in this turn.
    pub(crate) test_first_noted: bool,
    /// It has refused a stop of the open work.
    pub(crate) test_first_refused: bool,
    /// The names of the tests that one edit last added together.
    pub(crate) added_at_once: Vec<String>,
    /// Stops refused in this turn.
    pub(crate) blocks: u32,
    /// The start of the last refused stop's text, and a key of its causes.
    pub(crate) last_refusal: Option<(String, String)>,
    pub(crate) commit_refused: bool,
    pub(crate) old_failures_refused: bool,
    pub(crate) todos: Vec<Todo>,
    /// The content on which each required command last succeeded.
    pub(crate) succeeded: BTreeMap<String, Fingerprint>,
    /// The names of files that the agent wrote itself, and so are no runner's reports.
    pub(crate) authored: Vec<String>,
    /// Keys of things that are said only once.
    pub(crate) told: Vec<String>,
}

/// How far one session's delegated work has come.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Cycle {
    pub(crate) finished: BTreeSet<Phase>,
    /// The agents that have finished, in order.
    pub(crate) called: Vec<String>,
    /// The content when the runner last finished.
    pub(crate) verified_on: Option<Fingerprint>,
    pub(crate) searches: u32,
    pub(crate) fetches: u32,
    /// The orchestrator has yet to hear the verdict after a worker.
    #[serde(alias = "owes_verdict")]
    pub(crate) verdict_is_due: bool,
    /// A stop has passed with every phase complete.
    pub(crate) is_complete: bool,
}

/// What the agent may have changed.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Touches {
    /// The files that editing tools wrote, and when last.
    pub edited: BTreeMap<RelPath, Timestamp>,
    /// The files and folders that commands evidently wrote, and when last.
    pub written: BTreeMap<RelPath, Timestamp>,
    /// Something ran that may have changed any file.
    pub anything: bool,
    /// When git last stashed, checked out or restored files.
    pub restored: Option<Timestamp>,
    /// Tests ran, which may have rewritten snapshots.
    pub snapshots: bool,
    /// When they or a commit ran. A test script or git's hooks may format or generate source.
    pub test_runs: Spans,
    /// The inert files that commands evidently wrote, where a rule reads their content.
    pub prose: BTreeSet<RelPath>,
    /// When the first program that may write anything was started, of those since a full run.
    pub unknown_since: Option<Timestamp>,
    /// The installed packages that commands removed or put at another version, and when.
    pub packages: BTreeMap<String, Timestamp>,
    /// What may be gone, and since when, though `written` can't tell: the ignored files that were
    /// there before a `git clean`, and what a line removes after its last test run.
    pub swept: BTreeMap<RelPath, Timestamp>,
    /// Those of them that were empty folders, which neither git nor a scan takes note of.
    pub empty_folders: BTreeSet<RelPath>,
}

impl Touches {
    /// Whether the agent can have changed nothing.
    pub fn is_empty(&self) -> bool {
        *self == Self::default()
    }

    /// The files and folders that it evidently wrote.
    pub fn paths(&self) -> impl Iterator<Item = &RelPath> {
        self.edited.keys().chain(self.written.keys())
    }

    /// When the agent last evidently wrote `path`.
    pub fn last_wrote(&self, path: &str) -> Option<Timestamp> {
        let by_command = self.written.iter().filter(|(written, _)| globs::is_within(path, written));
        by_command.map(|(_, time)| time).chain(self.edited.get(path)).max().copied()
    }
}

impl Session {
    /// Whether this is the first time that the session has `subject` to tell.
    pub fn is_news(&mut self, subject: &str) -> bool {
        let is_new = !self.has_told(subject);
        if is_new {
            push_bounded(&mut self.told, told_key(subject), MAX_TOLD);
        }
        is_new
    }

    pub(crate) fn has_told(&self, subject: &str) -> bool {
        self.told.contains(&told_key(subject))
    }

    /// Whether an earlier stop left the agent's own change to the suite unverified, and it stands.
    pub(crate) fn left_unverified(&self, suite: &Suite, facts: &Facts) -> bool {
        let origin = self
            .unverified
            .get(&suite.name)
            .filter(|_| self.unverified_by_agent.contains(&suite.name));
        origin.is_some_and(|origin| !facts.changes.is_back_at(suite, origin.as_ref()))
    }

    /// Whether the agent has been at work since a stop last ended the turn.
    pub fn is_mid_work(&self) -> bool {
        !self.turn_ended && !self.touches.is_empty()
    }

    /// Clears what counts per session; what is unverified stays.
    pub(crate) fn clear_counters(&mut self) {
        self.begin_turn();
        self.told.clear();
        self.old_failures_refused = false;
        (self.cycle.searches, self.cycle.fetches) = (0, 0);
    }

    pub(crate) fn begin_turn(&mut self) {
        (self.blocks, self.last_refusal, self.commit_refused) = (0, None, false);
        (self.test_first_noted, self.interrupted_on) = (false, None);
        self.refactor.iter_mut().for_each(Refactor::lapse);
    }

    /// Forgets what holds only for one piece of work, which is finished or accepted.
    pub fn end_work(&mut self) {
        (self.refactor, self.test_first_refused) = (None, false);
        self.added_at_once.clear();
    }

    /// The texts in it that come from the agent's commands and edits, and so may hold a secret.
    pub fn quotes(&mut self) -> impl Iterator<Item = &mut String> {
        self.refactor.iter_mut().flat_map(|it| &mut it.reasons).chain(self.waivers.summaries())
    }

    /// Takes note of what an act may change.
    pub(crate) fn note(&mut self, act: Act<'_>, facts: &Facts) {
        match act {
            Act::Edit(edits) => {
                for path in edits.iter().map(|edit| edit.path()) {
                    self.note_author(Path::new(path));
                    if !facts.kinds.is_inert(path) {
                        self.touches.edited.insert(RelPath::new(path), facts.now);
                        self.turn_ended = false;
                    }
                }
            }
            Act::EditElsewhere(path) => {
                self.note_author(path);
                let input = facts.project.file_at(path).filter(|it| !facts.kinds.is_inert(it));
                if let Some(input) = input {
                    self.touches.edited.insert(input, facts.now);
                    self.turn_ended = false;
                }
            }
            Act::Shell(command) => self.note_command(command, facts),
            Act::Unknown => self.note_anything(),
            Act::Todos(_) | Act::Delegate(_) | Act::Search | Act::FetchDocs => {}
        }
        let Touches { edited, written, anything, .. } = &mut self.touches;
        for paths in [edited, written] {
            while paths.len() > MAX_PATHS && paths.pop_first().is_some() {
                *anything = true;
            }
        }
    }

    /// Takes note that a command starts or, with an `ending`, has returned.
    pub(crate) fn note_span(&mut self, command: &Command, ending: Option<Ending>, facts: &Facts) {
        let (now, scripts) = (facts.now, |dir: &Path, name: &str| facts.project.script(dir, name));
        if ending.is_none() {
            self.note_disturbances(command, now);
        }
        self.note_swept(command, ending.is_some(), facts);
        let may_rewrite = |step: &Step| matches!(step.action, Action::Test(_) | Action::Commit(_));
        let spans = if command.steps.iter().any(may_rewrite) {
            &mut self.touches.test_runs
        } else if greenlatch_shell::only_formats(command, &scripts) {
            &mut self.formatter_runs
        } else {
            return;
        };
        match ending {
            None => spans.begin(now),
            Some(Ending::Background | Ending::TimedOut) => {}
            Some(_) if command.steps.iter().any(|step| step.background) => {}
            Some(_) => spans.end(now),
        }
    }

    fn note_disturbances(&mut self, command: &Command, now: Timestamp) {
        let Touches { unknown_since, packages, .. } = &mut self.touches;
        // After `build && …` has failed at the build, no test runs.
        let mut may_have_failed = false;
        for step in &command.steps {
            may_have_failed &= step.joint != Joint::Then;
            match &step.action {
                Action::Test(test) if test.targets.iter().any(|it| it.scope == Scope::Full) => {
                    unknown_since.take_if(|_| !may_have_failed);
                }
                Action::Unknown => _ = unknown_since.get_or_insert(now),
                _ => {}
            }
            may_have_failed |= !matches!(step.program(), "cd" | "export" | "source" | ".");
            let room = MAX_PATHS.saturating_sub(packages.len());
            let changed = greenlatch_shell::replaced_packages(step).into_iter().take(room);
            packages.extend(changed.map(|name| (name, now)));
        }
    }

    fn note_swept(&mut self, command: &Command, has_returned: bool, facts: &Facts) {
        let Touches { swept, empty_folders, .. } = &mut self.touches;
        let cleans = |step: &Step| greenlatch_shell::removes_ignored(step) && facts.runs_here(step);
        let prunes = |step: &Step| {
            greenlatch_shell::removes_untracked_folders(step) && facts.runs_here(step)
        };
        let removes = |step: &&Step| matches!(step.program(), "rm" | "rmdir" | "mv");
        let last_run = command.steps.iter().rposition(|it| matches!(it.action, Action::Test(_)));
        let untested = &command.steps[last_run.map_or(0, |at| at + 1)..];
        let mut paths = Vec::new();
        if !has_returned && command.steps.iter().any(cleans) {
            paths = facts.git.ignored();
            paths.retain(|path| !facts.kinds.is_inert(path) && !facts.kinds.is_inert_folder(path));
        } else if has_returned && untested.iter().any(cleans) {
            paths.extend(swept.keys().cloned());
        }
        if !has_returned {
            let named =
                command.steps.iter().filter(removes).flat_map(|it| facts.inputs_written(it));
            let pruned = command.steps.iter().any(prunes).then(|| facts.git.untracked());
            let all = named.chain(pruned.into_iter().flatten());
            let room = MAX_PATHS.saturating_sub(empty_folders.len());
            let empty =
                Vec::from_iter(all.filter(|it| facts.project.is_empty_folder(it)).take(room));
            empty_folders.extend(empty.iter().cloned());
            paths.extend(empty);
        } else if last_run.is_some() && untested.iter().any(prunes) {
            paths.extend(empty_folders.iter().cloned());
        }
        if has_returned && last_run.is_some() {
            paths.extend(untested.iter().filter(removes).flat_map(|it| facts.inputs_written(it)));
        }
        for path in paths {
            if swept.len() < MAX_PATHS || swept.contains_key(&path) {
                swept.insert(path, facts.now);
            }
        }
    }

    /// Takes note that something ran that may have changed any file.
    pub(crate) fn note_anything(&mut self) {
        (self.touches.anything, self.turn_ended) = (true, false);
    }

    fn note_command(&mut self, command: &Command, facts: &Facts) {
        let mut shows_tests = false;
        for step in &command.steps {
            shows_tests = matches!(step.action, Action::Test(_))
                || (shows_tests && step.joint == Joint::Pipe);
            let is_log = |path: &RelPath| shows_tests && is_plain_output(path, facts);
            for path in facts.inputs_written(step).into_iter().filter(|path| !is_log(path)) {
                self.touches.written.insert(path, facts.now);
                self.turn_ended = false;
            }
        }
        if command.writes().next().is_some() && has_content_rules(facts) {
            let written = command.writes().filter_map(|path| facts.project.relative(path));
            let room = MAX_PATHS.saturating_sub(self.touches.prose.len());
            self.touches.prose.extend(written.filter(|it| facts.kinds.is_inert(it)).take(room));
        }
        self.note_authors(command);
        if let Some((_, test)) = command.tests().last() {
            self.ran_in_part = test.targets.iter().any(|target| target.scope != Scope::Full);
        } else if command.steps.iter().any(|step| step.action == Action::Unknown) {
            // It may be a runner that we don't know.
            self.ran_in_part = false;
        }
        if command.steps.iter().any(greenlatch_shell::restores_files) {
            self.touches.restored = Some(facts.now);
        }
        self.touches.snapshots |= command.tests().next().is_some();
        if command.may_change_anything() {
            self.note_anything();
        }
    }

    pub(crate) fn note_authors(&mut self, command: &Command) {
        let runs_tests = command.tests().next().is_some();
        let relays = |step: &&Step| {
            matches!(step.program(), "rm" | "cp" | "mv") || (runs_tests && step.program() == "tee")
        };
        let own =
            command.steps.iter().filter(|step| step.action == Action::Contained && !relays(step));
        own.flat_map(|step| &step.writes).for_each(|path| self.note_author(path));
    }

    fn note_author(&mut self, path: &Path) {
        let name = path.file_name().unwrap_or_default().to_string_lossy().into_owned();
        if !files::is_code(&name) && !self.authored.contains(&name) {
            push_bounded(&mut self.authored, name, MAX_TOLD / 4);
        }
    }
}

fn told_key(subject: &str) -> String {
    digest(&[subject])[..12].to_owned()
}

fn is_plain_output(path: &str, facts: &Facts) -> bool {
    facts.kinds.of(path) == FileKind::Other
        && matches!(files::extension(path).as_str(), "log" | "out" | "txt" | "tmp")
}
