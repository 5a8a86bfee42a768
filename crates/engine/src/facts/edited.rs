//! One file of an edit, as the rules see it.

use std::cell::OnceCell;
use std::fs;
use std::mem::ManuallyDrop;

use greenlatch_evidence::ledger::Insight;
use greenlatch_hosts::edit::view;
use greenlatch_model::event::FileChange;
use greenlatch_model::syntax::{NewBehaviour, TestChange, TestDefinition};
use greenlatch_model::{RelPath, files};
use greenlatch_reporters::narrowing::narrowings;
use greenlatch_rules::EditedFile;
use greenlatch_syntax::code::{self, Edit};

use crate::blame::{Blame, earlier_texts};
use crate::moved;
use crate::weakenings::{self, Work};
use crate::workspace::Workspace;

const MAX_NEIGHBOURS: usize = 60;
const NEIGHBOUR_BYTES: usize = 1 << 20;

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

    /// Where code that seems new may have come from.
    fn elsewhere(&self) -> Vec<(String, String)> {
        let mut texts = self.workspace.checkout.texts_at_green();
        let others = self.call.iter().filter(|(path, _)| *path != self.path());
        texts.extend(others.filter_map(|(path, change)| {
            Some((path.to_string(), change.as_ref()?.before.clone()?))
        }));
        let mut room = NEIGHBOUR_BYTES;
        for path in self.neighbours().into_iter().take(MAX_NEIGHBOURS) {
            let text = self.workspace.checkout.text(&path).filter(|text| text.len() <= room);
            if let Some(text) = text {
                room -= text.len();
                texts.push((path.clone(), view(&path, text)));
            }
        }
        texts
    }

    /// The same, and what takes longer to find: distant files, and code that this turn deleted.
    fn anywhere(&self) -> Vec<(String, String)> {
        let mut texts =
            self.change().map(|it| moved::origins(self.workspace, it)).unwrap_or_default();

        let (touches, checkout) = (&self.blame.file.rules.touches, &self.workspace.checkout);
        // Only the baseline has a text that was not kept since the last green, or a folder's.
        let is_lost = |path: &RelPath| {
            files::extension(path) == files::extension(self.path())
                && checkout.kinds.of(path) == checkout.kinds.of(self.path())
                && !checkout.is_edited_since_green(path)
        };
        if touches.paths().any(is_lost)
            || touches.written.keys().any(|path| !files::name(path).contains('.'))
        {
            texts.extend(earlier_texts(&self.blame.texts_without_scan(self.path())));
        }
        for near in self.elsewhere() {
            if !texts.contains(&near) {
                texts.push(near);
            }
        }
        texts
    }

    /// `texts` between the earlier and the later versions of the files that the change under way
    /// has edited: an edit may only follow their lead.
    fn amid_versions(&self, texts: Vec<(String, String)>) -> Vec<(String, String)> {
        let checkout = &self.workspace.checkout;
        let greens = checkout.texts_at_green();
        let is_other = |path: &str| path != self.path();
        let edited = greens.iter().filter(|(path, _)| is_other(path)).take(MAX_NEIGHBOURS);
        let now =
            edited.filter_map(|(path, _)| Some((path.clone(), view(path, checkout.text(path)?))));
        let planned = |version: fn(&FileChange) -> &Option<String>| {
            let changes = self.call.iter().filter_map(|(_, change)| change.as_ref());
            let others = changes.filter(move |change| is_other(&change.path));
            others.map(move |it| (it.path.clone(), version(it).clone().unwrap_or_default()))
        };
        let earlier = greens.iter().cloned().chain(planned(|change| &change.before));
        let mut all = Vec::new();
        for version in earlier.chain(texts).chain(now).chain(planned(|change| &change.after)) {
            if !all.contains(&version) {
                all.push(version);
            }
        }
        all
    }

    /// The files of the same kind and language in its folder; for a new file, in the one above too.
    fn neighbours(&self) -> Vec<String> {
        let (own, kinds) = (self.path(), &self.workspace.checkout.kinds);
        let folder = files::parent(own);
        let is_new = self.change().is_some_and(|change| change.before.is_none());
        let above = (is_new && !folder.is_empty()).then(|| files::parent(folder));
        let mut paths = Vec::new();
        for folder in [folder].into_iter().chain(above) {
            let entries =
                fs::read_dir(self.workspace.root().join(folder)).into_iter().flatten().flatten();
            let names =
                entries.take(2000).map(|entry| entry.file_name().to_string_lossy().into_owned());
            let alike = names.filter(|name| files::extension(name) == files::extension(own));
            let mut found: Vec<_> = alike
                .map(|name| format!("{folder}/{name}").trim_start_matches('/').to_owned())
                .collect();
            found.sort();
            paths.extend(
                found.into_iter().filter(|path| path != own && kinds.of(path) == kinds.of(own)),
            );
        }
        paths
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
        let Some(edit) = self.parsed() else { return Vec::new() };
        let found = edit.new_behaviour(&|| self.amid_versions(self.elsewhere()));
        if found.is_empty() || !self.change().is_some_and(moved::may_span_files) {
            return found;
        }
        edit.new_behaviour(&|| self.amid_versions(self.anywhere()))
    }

    fn added_tests(&self) -> Vec<TestDefinition> {
        let Some(edit) = self.parsed() else { return Vec::new() };
        let found = edit.added_tests(&|| self.elsewhere());
        if found.len() > 1 { edit.added_tests(&|| self.anywhere()) } else { found }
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
