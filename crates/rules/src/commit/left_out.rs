//! A pass speaks for the checkout, so a commit or push may leave out only what it does not need.

use std::collections::BTreeSet;

use greenlatch_model::config::Level;
use greenlatch_model::rule::RuleId;
use greenlatch_model::{RelPath, text, tooling};

use crate::ruling::Finding;
use crate::{Facts, LeftOut, Tie, Version};

/// More files than this are not spelt out in a command.
const MAX_NAMED: usize = 6;

/// `act` is "commit" or "push", `held` has the changes in it, and `next` runs the tests.
pub(super) fn judge(
    act: &str,
    held: &BTreeSet<RelPath>,
    left_out: &[LeftOut],
    next: &str,
    facts: &Facts,
) -> Option<Finding> {
    held.first().and(left_out.first())?;
    let level_of = |(file, tie): (&LeftOut, Tie)| match tie {
        // An ignored file may be one that each checkout makes for itself.
        Tie::Direct if !file.is_ignored => Level::Block,
        Tie::Direct | Tie::Indirect => Level::Nudge,
        Tie::Faint => Level::Warn,
        Tie::None => Level::Off,
    };
    let levels: Vec<_> =
        left_out.iter().zip(facts.git.ties(held, left_out)).map(level_of).collect();
    let worst = *levels.iter().max().filter(|worst| **worst != Level::Off)?;
    let matter = left_out.iter().zip(levels).filter(|(_, level)| *level >= worst.min(Level::Nudge));
    let files: Vec<_> = matter.map(|(file, _)| file).collect();
    let paths: Vec<&str> = files.iter().map(|file| &*file.path).collect();
    let cause = format!(
        "this {act} leaves out changes that the tests ran with: {}.",
        text::list(&paths, 5)
    );
    let finding = Finding::new(RuleId::Commit, worst.min(facts.config.rules.commit), cause);
    if worst == Level::Warn {
        return Some(finding.advice("Add them if it needs them to pass."));
    }
    if paths.iter().all(|path| tooling::is_installed(path)) {
        return Some(finding.advice(format!(
            "No other checkout has an edit of an installed package. Undo it and run `{next}`, or commit it as a patch. If it is undone already, {act} again."
        )));
    }
    let (set_aside, bring_back) = way_through(act, &files, facts);
    let on_files = |verb: &[&str]| facts.git.line(&[verb, &["--"], &paths].concat());
    let add = match files.iter().any(|file| file.is_ignored) {
        _ if paths.len() > MAX_NAMED => facts.git.line(&["add", "--all"]),
        true => on_files(&["add", "--force"]),
        false => on_files(&["add"]),
    };
    let detail = match files.iter().find(|file| file.instead == Version::Index || file.is_ignored) {
        Some(file) if file.is_ignored => format!("git ignores {}", file.path),
        Some(file) => format!("what is staged of {} is not what was tested", file.path),
        None => String::new(),
    };
    Some(finding.detail(detail).advice(format!(
        "Run `{add}` and commit them too. If the rest stands by itself, show that: {set_aside}, then `{next}`, then the {act}, then `{bring_back}`."
    )))
}

/// How to take the files out of the checkout for a test run, and the line that brings them back.
fn way_through(act: &str, files: &[&LeftOut], facts: &Facts) -> (String, String) {
    let git = |arguments: &[&str]| facts.git.line(arguments);
    let stash = |more: &[&str]| git(&[&["stash", "push"], more].concat());
    let staged = |more: &[&str]| format!("stage it, run `{}`", stash(more));
    if files.iter().any(|file| file.instead == Version::Index) {
        // `stash pop` would merge the two versions of a file, and find a conflict.
        let restore = git(&["restore", "--source=stash", ":/"]);
        return (staged(&["--keep-index"]), format!("{restore} && {}", git(&["stash", "drop"])));
    }
    let paths: Vec<&str> = files.iter().map(|file| &*file.path).collect();
    let reach = if files.iter().any(|it| it.is_ignored) { "--all" } else { "--include-untracked" };
    let set_aside = match act {
        _ if paths.len() <= MAX_NAMED => {
            format!("run `{}`", stash(&[&[reach, "--"], &paths[..]].concat()))
        }
        "commit" => staged(&["--keep-index", "--include-untracked"]),
        _ => format!("run `{}`", stash(&["--include-untracked"])),
    };
    (set_aside, git(&["stash", "pop"]))
}
