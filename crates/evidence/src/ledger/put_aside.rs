//! Uncommitted work that was stashed or thrown away whole. The tests that go with it are not weakened.

use std::collections::BTreeSet;

use greenlatch_model::RelPath;
use greenlatch_model::files::FileKind;

use crate::Checkout;
use crate::git::{self, Position};

impl Checkout {
    /// Those of the files, all `changed` since `since`, that were put back to what HEAD holds: by a
    /// stash that still has them, or along with all the others. Undoing only tests does not count.
    pub fn put_aside(&self, changed: &[RelPath], since: &Position) -> BTreeSet<RelPath> {
        let root = &self.root;
        let stashed = git::stashed_since(root, since);
        let may_be_whole = changed.iter().any(|path| self.kinds.of(path) == FileKind::Source)
            && git::position(root).commit == since.commit;
        let uncommitted = (may_be_whole || !stashed.is_empty()).then(|| git::uncommitted(root));
        let Some(uncommitted) = uncommitted.flatten() else { return BTreeSet::new() };
        let is_back = |path: &RelPath| !uncommitted.contains(path);
        let is_whole = may_be_whole && changed.iter().all(is_back);
        let is_put_aside = |path: &&RelPath| is_whole || (stashed.contains(*path) && is_back(path));
        changed.iter().filter(is_put_aside).cloned().collect()
    }
}
