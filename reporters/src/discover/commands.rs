//! What a command would do in a folder, by the same reasoning that judges a run.

use std::path::{Path, PathBuf};
use std::slice;

use greenlatch_model::config::Suite;
use greenlatch_model::run::Scope;

use crate::Project;
use crate::project::Plan;
use crate::runners::calls::{Call, Resolver};
use crate::runners::flags::Effect;
use crate::runners::{program_name, resolve};

/// A folder of the project, in which commands are weighed.
#[derive(Clone, Copy)]
pub struct Place<'a> {
    pub root: &'a Path,
    pub dir: &'a str,
}

impl Place<'_> {
    pub fn path(self) -> PathBuf {
        resolve(self.root, self.dir)
    }

    /// The programs that `command` starts in the end.
    pub fn calls(self, command: &str) -> Vec<Call> {
        let project = Project { root: self.root, suites: &[] };
        let steps = greenlatch_shell::parse(command, &self.path()).steps;
        steps.iter().flat_map(|step| Resolver::calls(project, step)).collect()
    }

    /// Whether a run of `command` is a full run of a suite whose command is `other`.
    pub fn covers(self, command: &str, other: &str) -> bool {
        let mut suite = Suite::new("", other);
        if !self.dir.is_empty() {
            suite.dir = self.dir.to_owned();
        }
        let project = Project { root: self.root, suites: slice::from_ref(&suite) };
        let plan = Plan::of(project, &greenlatch_shell::parse(command, &self.path()));
        plan.runs.iter().any(|run| run.suite.is_some() && run.scope == Scope::Full)
    }

    /// Whether either command can stand for the other.
    pub fn are_alike(self, one: &str, other: &str) -> bool {
        one == other || (self.covers(one, other) && self.covers(other, one))
    }
}

/// Whether the call runs until it is stopped, whatever its terminal.
pub fn never_ends(call: &Call) -> bool {
    #[rustfmt::skip]
    const WATCHERS: &[&str] = &[
        "nodemon", "watchexec", "entr", "ptw", "pytest-watch", "pytest_watcher", "guard", "reflex",
        "bacon", "cargo-watch", "onchange", "chokidar", "fswatch", "inotifywait", "goconvey",
    ];
    const FLAGS: &[&str] = &["--watch", "--watchAll", "--watch=true", "--ui", "--open", "--pdb"];
    let has = |words: &[&str]| call.words.iter().any(|word| words.contains(&word.as_str()));
    let by_words = || {
        WATCHERS.contains(&call.program())
            || call.words.iter().take(2).any(|word| program_name(word) == "watch")
            || has(FLAGS)
            || (call.program() == "cypress" && has(&["open"]))
    };
    match &call.selection {
        Some(selection) => selection.with(Effect::Watches).next().is_some() || has(&["--pdb"]),
        None => call.does_work() && by_words(),
    }
}

/// The flag that makes the call run once, if without one it waits for changes in a terminal.
pub fn flag_to_run_once(call: &Call) -> Option<&'static str> {
    let has = |starts: &[&str]| {
        call.words.iter().any(|word| starts.iter().any(|start| word.starts_with(start)))
    };
    let verb = call.words.get(1).map_or("", String::as_str);
    match (call.program(), verb) {
        ("vitest", _) if verb != "run" && !has(&["--run", "--no-watch", "--watch="]) => {
            Some("--run")
        }
        ("react-scripts" | "craco" | "react-app-rewired", "test")
            if !call.sets("CI") && !has(&["--watchAll="]) =>
        {
            Some("--watchAll=false")
        }
        ("ng", "test") if !has(&["--watch", "--no-watch"]) => Some("--watch=false"),
        ("karma", "start") if !has(&["--single-run", "--singleRun"]) => Some("--single-run"),
        _ => None,
    }
}

/// Programs that run nothing but end-to-end tests.
pub const DRIVERS: [&str; 6] =
    ["testcafe", "nightwatch", "wdio", "protractor", "detox", "codeceptjs"];

/// Whether the call tests a running application through a browser or a device.
pub fn is_end_to_end(call: &Call) -> bool {
    let drives = |pair: &[String]| {
        matches!(
            (program_name(&pair[0]), pair[1].as_str()),
            ("playwright", "test") | ("cypress", "run" | "open") | ("ng", "e2e")
        )
    };
    // `start-server-and-test` and its like take the command as one word.
    let words: Vec<_> = call.words.iter().flat_map(|it| it.split(' ')).map(String::from).collect();
    let picked = || call.selection.iter().flat_map(|selection| &selection.operands);
    call.does_work()
        && (call.runner().is_some_and(|runner| runner.drives_browser)
            || DRIVERS.contains(&call.program())
            || words.windows(2).any(drives)
            || (picked().next().is_some() && picked().all(|path| names_end_to_end(path))))
}

/// Whether a path or a script's name says that it holds end-to-end tests.
pub fn names_end_to_end(name: &str) -> bool {
    let mut parts = name.split(|c: char| !c.is_alphanumeric());
    parts.any(|part| matches!(part, "e2e" | "E2E" | "cypress" | "playwright"))
}
