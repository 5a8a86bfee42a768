//! The git commands that move content between the checkout, the stash and branches.

use greenlatch_model::command::Step;

use crate::{git, has_option, operands};

/// Where a step takes content from, or puts it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Transfer<'a> {
    /// It puts all changes to tracked files in the stash.
    Stash,
    /// It brings the newest stash back.
    Pop,
    /// It starts this branch at HEAD.
    Branch(&'a str),
    /// It merges this commit in git's usual way.
    Merge(&'a str),
    /// It merges this commit in the same way, and only stages the result.
    Squash(&'a str),
    /// It pulls from a remote, and makes no commit.
    FastForward,
    /// It joins HEAD with a remote's branch that it names.
    Pull(&'a str, &'a str),
    /// It writes content that HEAD does not have, and does not commit it.
    Uncommitted,
}

impl<'a> Transfer<'a> {
    /// `None` for any other step.
    pub fn of(step: &'a Step) -> Option<Self> {
        let Some((verb, arguments)) = git::subcommand(step) else {
            return Some(Self::Uncommitted).filter(|_| step.rewrites() && step.program() != "gh");
        };
        let has = |letters: &[char], long| has_option(arguments, letters, long);
        let has_only = |known: &[&str]| {
            let mut options = arguments.iter().filter(|word| word.starts_with('-'));
            options.all(|it| ["-q", "--quiet"].iter().chain(known).any(|known| known == it))
        };
        let given = operands(arguments, &["-m", "--message", "-s", "--source", "-X"]);
        let creates = has(&['b', 'B', 'c', 'C'], "create");
        Some(match (verb, &given[..]) {
            ("stash", [] | ["push"]) if has_only(&["-u", "--include-untracked", "-m"]) => {
                Self::Stash
            }
            ("stash", ["pop" | "apply"]) if has_only(&[]) => Self::Pop,
            ("checkout" | "switch", [name]) if creates => Self::Branch(name),
            ("merge", [name]) if has_only(&["--ff-only", "--ff", "--no-ff", "--no-edit", "-m"]) => {
                Self::Merge(name)
            }
            ("merge", [name]) if has_only(&["--squash"]) => Self::Squash(name),
            ("pull", _)
                if has(&[], "ff-only") && has_only(&["--ff-only"]) && !given.contains(&".") =>
            {
                Self::FastForward
            }
            ("pull", [remote, branch, ..]) => Self::Pull(remote, branch),
            ("stash", ["pop" | "apply" | "branch", ..]) | ("apply", _) => Self::Uncommitted,
            ("checkout", [source, _, ..])
                if !creates && *source != "HEAD" && arguments[0] != "--" =>
            {
                Self::Uncommitted
            }
            ("restore", _) if has(&['s'], "source") => Self::Uncommitted,
            ("merge", _) if has(&[], "squash") || has(&[], "no-commit") => Self::Uncommitted,
            ("cherry-pick" | "revert", _) if has(&['n'], "no-commit") => Self::Uncommitted,
            _ => return None,
        })
    }
}
