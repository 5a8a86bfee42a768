//! One file of an edit, as the rules see it.

use std::cell::OnceCell;
use std::mem::ManuallyDrop;

use greenlatch_evidence::ledger::Insight;
use greenlatch_model::event::FileChange;
use greenlatch_model::syntax::{AwaitedChange, NewBehaviour, TestChange, TestDefinition};
use greenlatch_model::{RelPath, files};
use greenlatch_reporters::narrowing::narrowings;
use greenlatch_rules::EditedFile;
use greenlatch_syntax::code::{self, Edit};

use crate::blame::{Blame, earlier_texts};
use crate::vicinity::{Texts, Vicinity};
use crate::weakenings::{self, Work};
use crate::workspace::Workspace;

/// A file's path, and its texts unless the edit would not apply.
pub type Planned = (RelPath, Option<FileChange>);

pub struct Edited<'a> {
    workspace: &'a Workspace,
    blame: &'a Blame<'a>,
    planned: &'a Planned,
    /// All files of the same tool call.
    call: &'a [Planned],
    /// Never freed: that takes about 3% of the hook's time, just before it exits.
    parsed: ManuallyDrop<OnceCell<Option<Edit<'a>>>>,
}

impl<'a> Edited<'a> {
    pub fn all(blame: &'a Blame<'a>, call: &'a [Planned]) -> Vec<Self> {
        let workspace = blame.workspace;
        let one = |planned| Self { workspace, blame, planned, call, parsed: Default::default() };
        call.iter().map(one).collect()
    }

    fn parsed(&self) -> Option<&Edit<'a>> {
        self.parsed.get_or_init(|| Edit::parse(self.planned.1.as_ref()?)).as_ref()
    }

    fn parsed_in_vicinity(&self) -> Option<(&Edit<'a>, Vicinity<'_>)> {
        let checkout = &self.workspace.checkout;
        let others = self.call.iter().filter(|(path, _)| *path != self.path());
        let vicinity = Vicinity {
            files: checkout,
            kinds: &checkout.kinds,
            change: self.change()?,
            others: others.filter_map(|(_, change)| change.as_ref()).collect(),
            lost: Box::new(|| self.lost_texts()),
        };
        Some((self.parsed()?, vicinity))
    }

    /// Only the baseline has a text that was not kept since the last green, or a folder's.
    fn lost_texts(&self) -> Texts {
        let (touches, checkout) = (&self.blame.file.rules.touches, &self.workspace.checkout);
        let is_lost = |path: &RelPath| {
            files::extension(path) == files::extension(self.path())
                && checkout.kinds.of(path) == checkout.kinds.of(self.path())
                && !checkout.is_edited_since_green(path)
        };
        let may_be_lost = touches.paths().any(is_lost)
            || touches.written.keys().any(|path| !files::name(path).contains('.'));
        match may_be_lost {
            true => earlier_texts(&self.blame.texts_without_scan(self.path())),
            false => Vec::new(),
        }
    }
}

impl EditedFile for Edited<'_> {
    fn path(&self) -> &str {
        &self.planned.0
    }

    fn change(&self) -> Option<&FileChange> {
        self.planned.1.as_ref()
    }

    fn has_grammar(&self) -> bool {
        code::is_supported(self.path())
    }

    fn is_new(&self) -> bool {
        !self.workspace.root().join(self.path()).exists()
    }

    fn new_behaviour(&self) -> Vec<NewBehaviour> {
        let parsed = self.parsed_in_vicinity();
        parsed.map(|(edit, vicinity)| vicinity.new_behaviour(edit)).unwrap_or_default()
    }

    fn awaited_change(&self, is_in_suite: &dyn Fn(&str) -> bool) -> Option<AwaitedChange> {
        let (edit, vicinity) = self.parsed_in_vicinity()?;
        vicinity.awaited_change(edit, is_in_suite)
    }

    fn added_tests(&self) -> Vec<TestDefinition> {
        let Some((edit, vicinity)) = self.parsed_in_vicinity() else { return Vec::new() };
        let found = edit.added_tests(&|| vicinity.near());
        if found.len() > 1 { edit.added_tests(&|| vicinity.anywhere()) } else { found }
    }

    fn ahead_of_the_code(&self, tests: &[TestDefinition]) -> Vec<String> {
        let ahead = |change| super::subjects::ahead_of_the_code(self.blame, change, tests);
        self.change().map(ahead).unwrap_or_default()
    }

    fn weakenings(&self) -> Vec<TestChange> {
        let in_tests = self.parsed().map(|edit| edit.weakenings(&self.workspace.checkout.kinds));
        let found = in_tests.into_iter().chain(self.change().map(narrowings)).flatten().collect();
        let work = Work::Turn(self.blame.file.baseline.as_ref());
        weakenings::weigh_edit(self.workspace, work, self.change(), found)
    }

    fn weakenings_since_baseline(&self) -> Option<Vec<TestChange>> {
        let mut changes = self.parsed().map(|_| self.blame.texts_without_scan(self.path()))?;
        let own = changes.iter_mut().find(|change| change.path == self.path())?;
        own.after.clone_from(&self.change()?.after);
        Some(self.workspace.compare_tests(&changes).weakenings)
    }

    fn touches_only_tests(&self) -> bool {
        self.parsed().is_some_and(Edit::touches_only_tests)
    }
}
