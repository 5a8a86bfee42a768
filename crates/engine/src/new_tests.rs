//! The tests that were added since the last green. A refactor needs none, so one says that the
//! source is about to do something new, however little the edit shows that.

use greenlatch_model::event::FileChange;
use greenlatch_model::files::FileKind;
use greenlatch_model::syntax::AwaitedChange;
use greenlatch_syntax::code::{self, Edit};

use crate::vicinity::Vicinity;

/// The most edited files that are searched for tests.
const MAX_SEARCHED: usize = 12;

impl Vicinity<'_> {
    /// A new test in one of the `wanted` files, with what `edit` may have changed for it.
    pub fn awaited_change(
        &self,
        edit: &Edit<'_>,
        wanted: &dyn Fn(&str) -> bool,
    ) -> Option<AwaitedChange> {
        let changes = self.since_green();
        // Code that gets a file of its own gets tests of its own, with no change in behaviour.
        let is_source = |it: &FileChange| self.kinds.of(&it.path) == FileKind::Source;
        if changes.iter().any(|it| it.before.is_none() && is_source(it)) {
            return None;
        }
        let may_hold_tests =
            |it: &&FileChange| code::may_hold_tests(it, self.kinds) && wanted(&it.path);
        let searched = || changes.iter().filter(may_hold_tests).take(MAX_SEARCHED);
        let earlier = || self.files.texts_at_green();
        let may_add = |it: &&FileChange| !is_source(it) || code::has_more_test_marks(it);
        let (file, test) = searched().filter(may_add).find_map(|it| {
            let test = Edit::parse(it)?.added_tests(&earlier).into_iter().next()?;
            Some((it.path.clone(), test.name))
        })?;
        let change = edit.possible_behaviour()?;
        // Where tests are being rearranged, one that seems new may stand for one that is gone.
        let is_rearranged = searched().filter_map(Edit::parse).any(|it| it.removes_a_test());
        (!is_rearranged).then_some(AwaitedChange { file, test, change })
    }

    /// What tools have changed since the last green, with the changes that are about to be made.
    fn since_green(&self) -> Vec<FileChange> {
        let mut changes = Vec::from_iter(self.others.iter().copied().chain([self.change]).cloned());
        for (path, text) in self.files.texts_at_green() {
            let before = Some(text).filter(|it| !it.is_empty());
            match changes.iter_mut().find(|it| it.path == path) {
                Some(planned) => planned.before = before,
                None => changes.push(FileChange { after: self.files.text(&path), before, path }),
            }
        }
        changes.retain(|it| it.before != it.after);
        changes
    }
}
