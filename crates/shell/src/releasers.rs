//! Programs other than git that commit or push, such as release tools and commit prompts.

use greenlatch_model::command::Step;

use crate::formatters::{Scripts, runs};

/// Each is a program, with any subcommand.
#[rustfmt::skip]
const BY_LINE: [(&str, &[&str]); 3] = [
    ("git commit -m x", &[
        "cz commit", "cz c", "git cz", "git-cz", "czg", "cog commit", "aicommits", "oco", "gt create",
        "gt modify", "standard-version", "commit-and-tag-version", "cog bump",
    ]),
    ("git commit -am x", &["cz bump", "jj commit"]),
    ("git push", &[
        "release-it", "semantic-release", "bumpp", "tbump", "lerna publish", "lerna version",
        "cargo release", "mvn release:prepare", "mvnw release:prepare", "git review",
    ]),
];
/// With one of these, such a program only shows something, or keeps its work here.
#[rustfmt::skip]
const HARMLESS: &[&str] = &[
    "--help", "-h", "--version", "--dry-run", "--noop", "--print", "--print-tag", "--no-push",
    "--no-git", "--no-git.push", "--release-version", "--get-next", "--files-only",
    "--only-patch", "-DdryRun=true", "changelog", "generate-config", "config",
];

/// What a step has git do with the work, as a shell's line, if it is such a program.
pub fn git_line_of(step: &Step, scripts: Scripts<'_>) -> Option<String> {
    let has = |words: &[&str]| step.words.iter().any(|it| words.contains(&it.as_str()));
    if runs(&["npm version", "pnpm version"], step) && step.words.len() > 2 && !has(HARMLESS) {
        // Its own commit holds only the version, but its scripts often push.
        let names = ["preversion", "version", "postversion"].into_iter();
        let lines = names.filter_map(|name| scripts(step.dir.as_deref()?, name));
        return Some(Vec::from_iter(lines).join(" && "));
    }
    let is_trial = has(HARMLESS) || (runs(&["cargo release"], step) && !has(&["-x", "--execute"]));
    let (line, _) = BY_LINE.iter().find(|(_, forms)| !is_trial && runs(forms, step))?;
    Some((*line).to_owned())
}
