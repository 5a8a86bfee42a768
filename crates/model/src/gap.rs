//! What green suites don't vouch for, and the sentences for it.

use std::fmt::{self, Display, Formatter};

use crate::RelPath;
use crate::config::NeededAt;
use crate::files::CONFIG_FILE;
use crate::syntax::DueTest;
use crate::text::{list, one_line};

/// Something that no suite's verdict is about.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Gap {
    /// No run on this content shows the test.
    Unrun {
        /// The test.
        test: DueTest,
        /// Why, as far as is known.
        cause: Absence,
        /// The command that should show it.
        next: String,
    },
    /// A test failed, and no suite's full run has it.
    Failure {
        /// Its full name.
        name: String,
        /// Where it is.
        file: RelPath,
        /// It failed before the agent changed anything.
        is_old: bool,
    },
    /// A changed test file has not been run, and its suite is not needed yet.
    Deferred {
        /// The file.
        file: RelPath,
        /// The suite's name.
        suite: String,
        /// When the suite is needed.
        needed_at: NeededAt,
    },
    /// A package's tests, or those in one language, are in no suite.
    Package {
        /// The command that runs them, from the root.
        command: String,
        /// The agent has just added some, and they have not passed.
        needs_run: bool,
    },
    /// A suite's `paths` leave out a package that it uses.
    Dependency {
        /// The suite's name.
        suite: String,
        /// The package's folder.
        dir: String,
        /// The suite's command, if it must pass on the agent's change.
        due: Option<String>,
    },
    /// A suite's `paths` leave out a file that its code has come to read or run.
    LeftOutFile {
        /// The suite's name.
        suite: String,
        /// The file.
        file: RelPath,
        /// As for `Dependency`.
        due: Option<String>,
    },
    /// A suite's command leaves out tests that load the changed code, and no run has shown them.
    LeftOutTests {
        /// The suite's name.
        suite: String,
        /// Their files.
        files: Vec<RelPath>,
        /// A command that runs them, if they must pass.
        due: Option<String>,
    },
    /// Something that the code loads and that is no input has changed since the suite passed.
    Disturbed {
        /// What happened.
        change: Disturbance,
        /// The suite's command.
        next: String,
    },
    /// A glob in `paths` matches no file.
    DeadGlob {
        /// Whose it is.
        owner: GlobOwner,
        /// The glob.
        glob: String,
        /// As for `Dependency`.
        due: Option<String>,
    },
}

/// What the agent's commands did to something that is no input.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Disturbance {
    /// A program wrote this git-ignored file.
    Written(RelPath),
    /// This git-ignored file or folder was removed.
    Removed(RelPath),
    /// This empty folder was removed.
    RemovedFolder(RelPath),
    /// This installed package was removed, or put at another version.
    Package(String),
    /// This file, which a run was seen to open, was changed or removed.
    Read(RelPath),
}

/// What has `paths`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum GlobOwner {
    /// The suite of this name.
    Suite(String),
    /// The house rule with this reason.
    HouseRule(String),
    /// The linter with this command.
    Linter(String),
    /// The rules on words.
    Terms,
}

/// Why a test is in no run. A string is a line of the source.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Absence {
    /// A full run names all its tests, and not this one.
    NotCollected,
    /// Nothing declares its Rust module.
    NoModLine,
    /// It needs this feature or build tag.
    Switch(String),
    /// This may keep it from running here.
    Condition(String),
    /// The run skipped it.
    Skipped,
    /// It used to run, and is skipped if an import of the changed code fails.
    FailedImport,
    /// It may be for another runner or platform, or have another name.
    Unexplained,
    /// The run names no passing test, and there are signs that it left this one out.
    Unnamed,
    /// The same, and a command that does name them would tell.
    Unshown,
}

impl Gap {
    /// What the agent must do about it. With nothing, it is a suspicion or the user's business.
    pub fn repair(&self) -> Option<String> {
        Some(match self {
            Self::Unrun { cause: Absence::NotCollected, next, .. } => format!(
                "Name, mark and place it so that `{next}` runs it, and run that. If it is left out on purpose, run it by name."
            ),
            Self::Unrun { cause: Absence::NoModLine, next, .. } => {
                format!("Add the `mod` line, then run `{next}`.")
            }
            Self::Unrun { cause: Absence::Switch(_), next, .. } => {
                format!("Run it with that switched on: `{next}`.")
            }
            Self::Unrun { cause: Absence::Unshown, next, .. } => {
                format!("Show that it runs: `{next}`.")
            }
            Self::Unrun { cause: Absence::FailedImport, next, .. } => {
                format!("See that the import works, then run `{next}`.")
            }
            Self::Failure { is_old: false, .. } => {
                "Fix that, then run the test again as you did when it failed.".to_owned()
            }
            Self::Package { command: next, needs_run: true }
            | Self::Dependency { due: Some(next), .. }
            | Self::LeftOutFile { due: Some(next), .. }
            | Self::LeftOutTests { due: Some(next), .. }
            | Self::Disturbed { next, .. }
            | Self::DeadGlob { due: Some(next), .. } => format!("Run `{next}`."),
            _ => return None,
        })
    }

    /// What the user can do about it in the config, as a clause.
    pub fn setting(&self) -> Option<String> {
        match self {
            Self::Package { .. } => Some(format!("add a [[suite]] for them to {CONFIG_FILE}")),
            Self::Dependency { dir, .. } => {
                Some(format!("add \"{dir}/**\" to them in {CONFIG_FILE}"))
            }
            Self::LeftOutFile { file, .. } => {
                Some(format!("add \"/{file}\" to them in {CONFIG_FILE}"))
            }
            Self::LeftOutTests { .. } => {
                Some(format!("widen its command or add a [[suite]] for them in {CONFIG_FILE}"))
            }
            Self::DeadGlob { .. } => Some(format!("correct that in {CONFIG_FILE}")),
            Self::Unrun { .. }
            | Self::Failure { .. }
            | Self::Disturbed { .. }
            | Self::Deferred { .. } => None,
        }
    }
}

fn quoted(text: &str) -> String {
    format!("`{}`", one_line(text, 100))
}

impl Display for Gap {
    /// A clause.
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        match self {
            Self::Unrun { test: DueTest { file, definition, .. }, cause, .. } => {
                write!(f, "{file}:{}: {} {cause}", definition.line, quoted(&definition.name))
            }
            Self::Failure { name, file, .. } => {
                write!(f, "{file}: {} failed, and has not been seen to pass since", quoted(name))
            }
            Self::Deferred { file, suite, needed_at } => {
                let suite = quoted(suite);
                write!(
                    f,
                    "{file} was changed and not run; the suite {suite} is needed only {needed_at}"
                )
            }
            Self::Package { command, .. } => {
                write!(f, "no suite holds the tests of {}", quoted(command))
            }
            Self::Dependency { suite, dir, .. } => {
                write!(f, "the suite {} uses {dir}, which its `paths` leave out", quoted(suite))
            }
            Self::LeftOutFile { suite, file, .. } => {
                write!(f, "the suite {} uses {file}, which its `paths` leave out", quoted(suite))
            }
            Self::LeftOutTests { suite, files, .. } => {
                let (suite, files) = (quoted(suite), list(files, 3));
                write!(
                    f,
                    "the suite {suite} leaves out tests in {files}, which use the changed code"
                )
            }
            Self::Disturbed { change, .. } => write!(f, "{change} after the tests last ran"),
            Self::DeadGlob { owner, glob, .. } => {
                write!(f, "{} in the `paths` of {owner} matches no file", quoted(glob))
            }
        }
    }
}

impl Display for Disturbance {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        match self {
            Self::Written(path) => write!(f, "the git-ignored {} was written", quoted(path)),
            Self::Removed(path) => write!(f, "the git-ignored {} was removed", quoted(path)),
            Self::RemovedFolder(path) => write!(f, "the empty folder {} was removed", quoted(path)),
            Self::Read(path) => write!(f, "{}, which the tests read, was changed", quoted(path)),
            Self::Package(name) => write!(f, "the installed package {} was changed", quoted(name)),
        }
    }
}

impl Display for GlobOwner {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        match self {
            Self::Suite(name) => write!(f, "the suite {}", quoted(name)),
            Self::HouseRule(reason) => write!(f, "the house rule {}", quoted(reason)),
            Self::Linter(command) => write!(f, "the linter {}", quoted(command)),
            Self::Terms => f.write_str("[terms]"),
        }
    }
}

impl Display for Absence {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        match self {
            Self::NotCollected => f.write_str("did not run"),
            Self::NoModLine => f.write_str("did not run: no `mod` line declares its file"),
            Self::Switch(line) => write!(f, "did not run: it is behind {}", quoted(line)),
            Self::Condition(line) => write!(f, "did not run here; see {}", quoted(line)),
            Self::Skipped => f.write_str("was skipped, or allowed to fail"),
            Self::FailedImport => f.write_str(
                "ran before and is now skipped, as it is when importing the changed code fails",
            ),
            Self::Unexplained => f.write_str("is in no run that was seen"),
            Self::Unnamed | Self::Unshown => {
                f.write_str("may not have run; the run names no passing test")
            }
        }
    }
}
