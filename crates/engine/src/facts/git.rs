//! What git has yet to store or send.

use std::collections::{BTreeMap, BTreeSet};

use greenlatch_evidence::{Change, git};
use greenlatch_model::command::Reach;
use greenlatch_model::config::Suite;
use greenlatch_model::slashed;
use greenlatch_model::tooling::holds_settings;
use greenlatch_model::{RelPath, files};
use greenlatch_rules::{FileStatus, Git, LeftOut, Tie, Version};

use super::{SessionFacts, git_hooks, ties};

const MAX_COMPARED: usize = 100;
const UNTRACKED: FileStatus =
    FileStatus { is_staged: false, is_unstaged: true, is_new: true, reach: Reach::Untracked };

impl SessionFacts<'_> {
    /// What the agent has lately written and `git status` passes over: ignored files, other than
    /// one machine's settings, and tracked ones that git is told not to look at.
    fn unlisted(&self, listed: &BTreeMap<RelPath, FileStatus>) -> Vec<(RelPath, FileStatus)> {
        let (file, root) = (self.blame.file, self.workspace.root());
        let is_shared = |path: &str| {
            let name = files::name(path);
            files::is_code(path)
                || files::is_among_samples(path)
                || (name.ends_with(".log")
                    && self.workspace.checkout.kinds.of(path) == files::FileKind::Test)
                || !(name.starts_with('.')
                    || name.ends_with(".env")
                    || name.ends_with(".log")
                    || holds_settings(name))
        };
        let written = file.rules.touches.paths().chain(file.earlier_touches.paths());
        let unlisted = written.filter(|it| is_shared(it) && !listed.contains_key(*it));
        let unlisted: Vec<&str> = unlisted.map(|path| &**path).collect();
        if unlisted.is_empty() {
            return Vec::new();
        }
        // A new worktree lacks generated files, and is given those of the main checkout.
        let main = greenlatch_evidence::root::in_main_checkout(root);
        let is_borrowed = |path: &RelPath| {
            let theirs = main.as_ref().and_then(|main| std::fs::read(main.join(path)).ok());
            theirs.is_some() && theirs == std::fs::read(root.join(path)).ok()
        };
        let ignored = git::ignored_among(root, &unlisted).into_iter().flatten();
        let ignored = ignored.filter(|it| !is_borrowed(it));
        let ignored = ignored.map(|it| (it, FileStatus { reach: Reach::Ignored, ..UNTRACKED }));
        let unwatched = git::unwatched(root).into_iter().filter(|path| {
            unlisted.contains(&&**path)
                && git::content(root, "", path) != std::fs::read(root.join(path)).ok()
        });
        // No `git add` takes these either.
        let stuck = FileStatus { is_new: false, reach: Reach::Ignored, ..UNTRACKED };
        ignored.chain(unwatched.map(|path| (path, stuck))).collect()
    }
}

impl Git for SessionFacts<'_> {
    /// Where git can't tell, as before a `git init` in the same line, any input may be new.
    fn status(&self) -> &BTreeMap<RelPath, FileStatus> {
        self.status.get_or_init(|| {
            let Some(listed) = git::status(self.workspace.root()) else {
                return self.workspace.tree().paths().map(|path| (path, UNTRACKED)).collect();
            };
            let mut files = BTreeMap::<_, FileStatus>::new();
            for (path, letters) in listed {
                let is_staged = files.contains_key(&path);
                let status = match letters {
                    [b'?', _] => FileStatus { is_staged, is_new: !is_staged, ..UNTRACKED },
                    [index, checkout] => FileStatus {
                        is_staged: index != b' ',
                        is_unstaged: checkout != b' ',
                        is_new: letters.contains(&b'A'),
                        reach: Reach::Tracked,
                    },
                };
                files.insert(path, status);
            }
            files.extend(self.unlisted(&files));
            files
        })
    }

    fn ignored(&self) -> Vec<RelPath> {
        without_slashes(git::ignored(self.workspace.root()))
    }

    fn untracked(&self) -> Vec<RelPath> {
        without_slashes(git::untracked_entries(self.workspace.root()))
    }

    fn unpublished(&self) -> BTreeSet<RelPath> {
        let all = || self.workspace.tree().paths().collect();
        git::unpublished(self.workspace.root()).unwrap_or_else(all)
    }

    fn unpublished_elsewhere(&self, name: &str) -> BTreeSet<RelPath> {
        git::unpublished_elsewhere(self.workspace.root(), name).unwrap_or_default()
    }

    fn committed_since(&self, name: &str) -> Option<BTreeMap<RelPath, bool>> {
        let root = self.workspace.root();
        let base = git::commit(root, name)?;
        let added = git::differing(root, &["--diff-filter=A", &base, "HEAD"])?;
        let changed = git::differing(root, &[&base, "HEAD"])?.into_iter();
        Some(changed.map(|path| (path.clone(), added.contains(&path))).collect())
    }

    fn branch(&self) -> Option<String> {
        git::branch(self.workspace.root())
    }

    fn ahead(&self, tip: &str, other: &str) -> Option<BTreeSet<RelPath>> {
        let root = self.workspace.root();
        let range = format!("{}...{}", git::commit(root, other)?, git::commit(root, tip)?);
        git::differing(root, &[&range])
    }

    fn ties(&self, held: &BTreeSet<RelPath>, left_out: &[LeftOut]) -> Vec<Tie> {
        ties::of(
            self.workspace,
            [&self.blame.file.rules.touches, &self.blame.file.earlier_touches],
            held,
            left_out,
        )
    }

    fn held_as_at_green(&self, suite: &Suite, left_out: &[LeftOut]) -> Option<Vec<RelPath>> {
        let (workspace, checkout) = (self.workspace, &self.workspace.checkout);
        let green =
            checkout.last_green(suite).filter(|_| !workspace.summary(suite).has_open_failure)?;
        let changes = workspace.tree().changes_for(suite, &green.mark)?;
        let file_of = |change: &Change| left_out.iter().find(|file| file.path == change.path);
        let could_be = (1..=MAX_COMPARED).contains(&changes.len())
            && changes.iter().all(|change| file_of(change).is_some());
        could_be.then_some(())?;
        let if_held = |change: &Change| {
            let commit = match file_of(change)?.instead {
                Version::Absent => return change.is_new().then(|| change.path.clone()),
                Version::Head => "HEAD",
                Version::Index => "",
            };
            let held = git::content(workspace.root(), commit, &change.path)?;
            let tested = checkout.texts(change, green.position.commit.as_deref())?.before?;
            (tested.as_bytes() == held).then(|| change.path.clone())
        };
        changes.iter().map(if_held).collect()
    }

    fn hook_rewrites_code(&self) -> bool {
        git_hooks::rewrite_code(self.workspace.root(), self)
    }

    fn line(&self, arguments: &[&str]) -> String {
        let root = slashed(self.workspace.root());
        let is_at_root = self.workspace.reader_dir == self.workspace.root();
        let start = if is_at_root { &["git"][..] } else { &["git", "-C", &root] };
        let is_plain =
            |word: &str| word.chars().all(|c| c.is_alphanumeric() || "-_./:=".contains(c));
        let quoted = |word: &&str| match shlex::try_quote(word) {
            Ok(quoted) if !is_plain(word) => quoted.into_owned(),
            _ => (*word).to_owned(),
        };
        start.iter().chain(arguments).map(quoted).collect::<Vec<_>>().join(" ")
    }
}

fn without_slashes(entries: Option<BTreeSet<RelPath>>) -> Vec<RelPath> {
    entries.into_iter().flatten().map(|it| RelPath::new(it.trim_end_matches('/'))).collect()
}
