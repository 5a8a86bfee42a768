//! A commit that rewords a message or moves a default leaves its test behind. What tells that from
//! a bug is that the code itself spells out the value which the test now expects, in place of the
//! one that it did.

use std::collections::HashMap;

use greenlatch_evidence::git::{self, Position};
use greenlatch_model::event::FileChange;
use greenlatch_model::files::FileKind;
use greenlatch_model::text;
use greenlatch_syntax::references::loads;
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

    fn is_of_numbers(&self) -> bool {
        self.0.iter().all(|(word, count)| *count == 0 || word.starts_with(char::is_numeric))
    }

    /// Whether both have a part of a name in common, as `DEFAULT_TIMEOUT` and `client.timeout` do.
    fn shares_a_name(&self, other: &Self) -> bool {
        let parts = |it: &Self| -> Vec<String> {
            let parts = it.0.keys().flat_map(|word| word.split('_'));
            let names = parts.filter(|it| it.len() > 3 && it.starts_with(char::is_alphabetic));
            names.map(str::to_lowercase).collect()
        };
        let theirs = parts(other);
        parts(self).iter().any(|own| theirs.iter().any(|it| it.contains(own) || own.contains(it)))
    }

    fn is_part_of(&self, other: &Self) -> bool {
        let mut changed = self.0.iter().filter(|(_, count)| **count != 0);
        changed.clone().any(|(word, _)| !COMMON_VALUES.contains(&&*word.to_lowercase()))
            && changed.all(|(word, count)| {
                other.0.get(word).is_some_and(|it| it.signum() == count.signum())
            })
    }
}

/// The places where the latest commits changed something other than tests, each with its file.
pub(super) struct RecentCommits(Vec<(String, Rewording)>);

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
        let files = patches.split("\ndiff --git ").filter_map(|patch| {
            let path = patch.lines().find_map(|line| line.strip_prefix("+++ "))?.trim_end();
            let kind = workspace.checkout.kinds.of(path);
            matches!(kind, FileKind::Source | FileKind::Other).then_some((path, patch))
        });
        let of_hunk = |hunk: &str| {
            let mut rewording = Rewording::default();
            for line in hunk.lines().skip(1) {
                rewording
                    .add(line, i32::from(line.starts_with('+')) - i32::from(line.starts_with('-')));
            }
            rewording
        };
        let hunks = files.flat_map(|(path, patch)| {
            patch.split("\n@@").skip(1).map(move |hunk| (path.to_owned(), of_hunk(hunk)))
        });
        Self(hunks.collect())
    }

    /// Whether one of them made the same replacement as the file's first change from `line` on.
    pub fn call_for(&self, file: &FileChange, line: u32) -> bool {
        let [before, after] = file.sides();
        let diff = TextDiff::from_lines(before, after);
        let mut steps = diff.ops().iter().filter(|step| step.tag() != DiffTag::Equal);
        let Some(step) = steps.find(|step| step.new_range().end >= line as usize) else {
            return false;
        };
        let mut own = Rewording::default();
        for (text, lines, sign) in [(before, step.old_range(), -1), (after, step.new_range(), 1)] {
            text.lines().take(lines.end).skip(lines.start).for_each(|it| own.add(it, sign));
        }
        self.0.iter().any(|(path, committed)| {
            // Any version or setting may have gone from one number to another.
            let is_related = || {
                *path == file.path || loads(&file.path, after, path) || own.shares_a_name(committed)
            };
            own.is_part_of(committed) && (!own.is_of_numbers() || is_related())
        })
    }
}
