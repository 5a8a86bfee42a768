//! The variables that a witnessed command was given. One that the agent's own line has set may
//! narrow the run, while what the session began with belongs to every run alike.

use std::collections::BTreeSet;
use std::env;
use std::ffi::OsString;
use std::process::Command;

use super::shims;
use crate::runners::RUNNERS;

/// What `export -p` gave before the line, and what it gives at the command.
const EXPORTS: [&str; 2] = ["GREENLATCH_EXPORTS_BEFORE", "GREENLATCH_EXPORTS"];
/// The names that were set for a wrapper around this command.
pub(super) const CHANGED: &str = "GREENLATCH_CHANGED";
/// The shell keeps these up by itself.
const SHELLS_OWN: [&str; 7] = ["_", "PWD", "OLDPWD", "SHLVL", "SHELLOPTS", "BASH_ENV", "ZDOTDIR"];

/// The variables that the line has set.
#[derive(Default)]
pub struct Environment {
    changes: Vec<(String, String)>,
    /// Those of them that were taken out of our own environment.
    withheld: Vec<(OsString, OsString)>,
}

impl Environment {
    /// Works them out, and takes from this process what only concerns us or only the command: the
    /// flags in `PYTEST_ADDOPTS` must not seem to be the suite's too.
    ///
    /// # Safety
    ///
    /// No other thread may be running.
    pub unsafe fn take() -> Self {
        let [before, now] = EXPORTS
            .map(|name| env::var_os(name).unwrap_or_default().to_string_lossy().into_owned());
        let inherited = env::var(CHANGED).unwrap_or_default();
        let names: BTreeSet<_> =
            changed_names(&before, &now).chain(inherited.split_whitespace()).collect();
        let value = |name: &str| Some((name.to_owned(), env::var(name).ok()?));
        let changes: Vec<_> = names.into_iter().filter_map(value).collect();
        let holds_flags =
            |name: &str| RUNNERS.iter().any(|runner| runner.flag_variables.contains(&name));
        let withheld = changes.iter().filter(|(name, _)| holds_flags(name));
        let withheld: Vec<(OsString, OsString)> =
            withheld.map(|(name, value)| (name.into(), value.into())).collect();
        for name in withheld.iter().map(|(name, _)| name.clone()).chain(EXPORTS.map(OsString::from))
        {
            // SAFETY: the caller has no other thread.
            unsafe { env::remove_var(name) };
        }
        Self { changes, withheld }
    }

    /// Their names and values.
    pub fn changes(&self) -> &[(String, String)] {
        &self.changes
    }

    /// What a command that we record must be given, for its environment to be as without us.
    pub fn restored(&self) -> Vec<(OsString, OsString)> {
        let path = shims::outer_path().map(|path| ("PATH".into(), path));
        self.withheld.iter().cloned().chain(path).collect()
    }

    /// The command as its caller meant it. What it starts in turn may still meet a wrapper's shims.
    pub(super) fn untouched(&self, words: &[OsString]) -> Command {
        let mut command = Command::new(shims::behind(&words[0]));
        command.args(&words[1..]).envs(self.withheld.iter().cloned());
        command
    }
}

fn changed_names<'a>(before: &'a str, now: &'a str) -> impl Iterator<Item = &'a str> {
    let before: BTreeSet<_> = assignments(before).collect();
    let changed = assignments(now).filter(move |own| !before.contains(own));
    let names = changed.filter_map(|own| own.split(['=', ' ']).next());
    names.filter(|name| !SHELLS_OWN.contains(name) && !name.to_lowercase().contains("greenlatch"))
}

/// The first line of each `NAME=value`, in bash's or zsh's spelling.
fn assignments(exports: &str) -> impl Iterator<Item = &str> {
    exports.lines().filter_map(|line| {
        let mut rest =
            ["declare ", "export ", "typeset "].iter().find_map(|it| line.strip_prefix(it))?;
        while rest.starts_with('-') {
            rest = rest.split_once(' ')?.1;
        }
        Some(rest)
    })
}
