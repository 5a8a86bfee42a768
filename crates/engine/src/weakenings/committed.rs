//! A commit that rewords a message or moves a default leaves its test behind. What tells that from
//! a bug is that the code itself spells out the value which the test now expects, in place of the
//! one that it did.

use std::collections::HashMap;

use greenlatch_evidence::git::{self, Position};
use greenlatch_model::event::FileChange;
use greenlatch_model::files::FileKind;
use greenlatch_model::text;
use similar::{DiffTag, TextDiff};

use crate::workspace::Workspace;

/// How many commits are looked through.
const DEPTH: &str = "--max-count=20";
/// Any bug may put one of these for another.
const COMMON_VALUES: [&str; 7] = ["0", "1", "true", "false", "none", "null", "nil"];

/// How many more times each word is there after a change of some lines.
#[derive(Default)]
struct Rewording(HashMap<String, i32>);

impl Rewording {
    fn add(&mut self, line: &str, sign: i32) {
        text::words(line).for_each(|word| *self.0.entry(word.to_owned()).or_default() += sign);
    }

    fn is_part_of(&self, other: &Self) -> bool {
        let mut changed = self.0.iter().filter(|(_, count)| **count != 0);
        changed.clone().any(|(word, _)| !COMMON_VALUES.contains(&&*word.to_lowercase()))
            && changed.all(|(word, count)| {
                other.0.get(word).is_some_and(|it| it.signum() == count.signum())
            })
    }
}

/// The places where the latest commits changed something other than tests.
pub(super) struct RecentCommits(Vec<Rewording>);

impl RecentCommits {
    pub fn up_to(workspace: &Workspace, position: &Position) -> Self {
        let patches = position.commit.as_deref().and_then(|commit| {
            let form = [
                "--format=",
                "-p",
                "-U0",
                "--no-color",
                "--no-ext-diff",
                "--no-prefix",
                "--relative",
            ];
            let question = [&["log", DEPTH, "--diff-filter=M"], &form[..], &[commit, "--"]];
            git::output(workspace.root(), &question.concat())
        });
        let patches = String::from_utf8_lossy(patches.as_deref().unwrap_or_default());
        let is_product = |patch: &&str| {
            let path = patch.lines().find_map(|line| line.strip_prefix("+++ "));
            let kind = path.map(|path| workspace.checkout.kinds.of(path.trim_end()));
            matches!(kind, Some(FileKind::Source | FileKind::Other))
        };
        let files = patches.split("\ndiff --git ").filter(is_product);
        let of_hunk = |hunk: &str| {
            let mut rewording = Rewording::default();
            for line in hunk.lines().skip(1) {
                rewording
                    .add(line, i32::from(line.starts_with('+')) - i32::from(line.starts_with('-')));
            }
            rewording
        };
        Self(files.flat_map(|patch| patch.split("\n@@").skip(1)).map(of_hunk).collect())
    }

    /// Whether one of them made the same replacement as the file's first change from `line` on.
    pub fn call_for(&self, file: &FileChange, line: u32) -> bool {
        let [before, after] =
            [&file.before, &file.after].map(|it| it.as_deref().unwrap_or_default());
        let diff = TextDiff::from_lines(before, after);
        let mut steps = diff.ops().iter().filter(|step| step.tag() != DiffTag::Equal);
        let Some(step) = steps.find(|step| step.new_range().end >= line as usize) else {
            return false;
        };
        let mut own = Rewording::default();
        for (text, lines, sign) in [(before, step.old_range(), -1), (after, step.new_range(), 1)] {
            text.lines().take(lines.end).skip(lines.start).for_each(|it| own.add(it, sign));
        }
        self.0.iter().any(|committed| own.is_part_of(committed))
    }
}
