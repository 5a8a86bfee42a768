//! What is known of each test runner: one file for each, and one line in the list below.

pub mod builds;
pub mod calls;
pub mod configs;
pub mod differences;
pub mod flags;
pub mod measuring;
pub mod picking;
mod reading;
pub mod recipes;
pub mod scripts;
pub mod selection;
pub mod status;
mod test_files;
pub mod tools;
pub mod variables;
pub mod workspaces;

use std::path::{Component, Path, PathBuf};

use configs::Configs;
use flags::Flags;
pub use greenlatch_model::command::program_name;
use greenlatch_model::config::{NeededAt, Suite};
use greenlatch_model::files;
use greenlatch_model::report::{Report, TestCase};
use greenlatch_model::run::Via;
use picking::Picking;
use selection::{Operands, Selection};

use crate::folder::Folder;

/// rustfmt does not follow these modules, so `just fmt` names their files to it.
macro_rules! runners {
    ($($module:ident,)*) => {
        $(pub mod $module;)*
        /// Every runner. Where two fit a project or a console, the first one has it.
        pub static RUNNERS: &[&Runner] = &[$(&$module::RUNNER),*];
    };
}

runners! {
    cargo,
    nextest,
    django,
    unittest,
    pytest,
    bun,
    node,
    vitest,
    jest,
    mocha,
    ava,
    tap,
    tape,
    deno,
    playwright,
    cypress,
    bats,
    go,
    rspec,
    minitest,
    pest,
    phpunit,
    maven,
    gradle,
    dotnet,
    sbt,
    bazel,
    ctest,
    meson,
    gtest,
    catch2,
    swift,
    mix,
    dart,
    zig,
}

/// One test runner.
#[derive(Debug)]
pub struct Runner {
    /// Its name, as messages and plug-ins give it.
    pub name: &'static str,
    /// Runners of one family find some of the same tests.
    pub family: &'static str,
    /// The family's other runners find all of its tests.
    pub interchangeable: bool,
    /// The shortest commands that start it. The shell's witness looks out for their first and last
    /// words.
    pub commands: &'static [&'static str],
    /// Where `commands` can't tell: its arguments, if a program and the words after it start it.
    pub recognise: Option<Recognise>,
    /// Its suite, if a project in its language shows signs of it.
    pub discover: fn(&Clues) -> Option<Suite>,
    /// Its tests drive a browser, so they are too slow to demand at a stop.
    pub drives_browser: bool,
    /// Its config files.
    pub configs: Configs,
    /// Whether it takes a file, given from its folder, for tests unless it is told otherwise.
    pub finds: fn(&str) -> bool,
    /// What its flags do.
    pub flags: Flags,
    /// What the words that are no flags mean.
    pub operands: Operands,
    /// Variables that hold more flags.
    pub flag_variables: &'static [&'static str],
    /// Variables that pick tests.
    pub filter_variables: &'static [&'static str],
    /// Variables of its own that don't bear on the result. A `*` at either end stands for anything.
    pub harmless_variables: &'static [&'static str],
    /// Completes a selection with what no table can say.
    pub refine: fn(&mut Selection),
    /// Whether the project's own config in this folder leaves tests out.
    pub filters_by_config: fn(&Path) -> bool,
    /// Whether a selection's folders hold all that the bare runner would find.
    pub names_all_tests: fn(&Selection) -> bool,
    /// How it divides a workspace, if it does.
    pub packages: Option<Packages>,
    /// It gives up at a failure unless told otherwise.
    pub fails_fast: bool,
    /// A `.only` or a focus mark in a test file narrows it.
    pub honours_focus: bool,
    /// Whether the command is surely this runner. Where not, output that we can't read is no crash.
    pub is_certain: fn(&Selection) -> bool,
    /// Whether it waits for changes though no flag says so.
    pub waits: fn(&Selection) -> bool,
    /// Flags that make it run tests whose result it has kept. They may name a file in this folder.
    pub uncached: fn(Via, &Path) -> Vec<String>,
    /// Flags for its variable that undo the incremental ones in its config. `greenlatch run` sets them.
    pub non_incremental: fn(&Selection) -> Option<String>,
    /// What it writes.
    pub output: Output,
    /// How to get a report that is better than its console.
    pub instrument: fn(&Selection, &Path) -> Option<Instrument>,
    /// Where the chosen report hides failures: flags for its variable that get another in this file.
    pub cross_check: fn(&Selection, &Path) -> Option<String>,
    /// How to run just some tests.
    pub picking: Picking,
    /// Words for the end of a command that has just ended, with which it runs these failed tests again
    /// and names those that pass.
    pub retry: fn(&Selection, &[&TestCase]) -> Option<Vec<String>>,
}

type Recognise = fn(&str, &[String]) -> Option<Vec<String>>;

/// What discovery has found in one project.
pub struct Clues<'a> {
    pub folder: &'a Folder<'a>,
    /// The text of its manifests; for JavaScript, the names of the tools that it installs.
    pub manifests: &'a str,
    /// The path from the root and the text of a few test files.
    pub tests: &'a [(String, String)],
    /// What starts an installed program, with a space after it.
    pub launcher: &'a str,
}

impl Clues<'_> {
    /// The suites of the runners that read files with this ending, the likeliest first.
    pub fn suites(&self, ending: &str) -> impl Iterator<Item = Suite> {
        let readers = RUNNERS.iter().filter(move |own| own.picking.endings.contains(&ending));
        readers.filter_map(|runner| {
            let needed_at = if runner.drives_browser { NeededAt::Ci } else { NeededAt::Stop };
            Some(Suite { needed_at, ..(runner.discover)(self)? })
        })
    }

    fn launched(&self, name: &str, command: &str) -> Suite {
        Suite::new(name, format!("{}{command}", self.launcher))
    }

    /// The suite of `command`, if the project installs the tool of this name.
    fn if_installed(&self, name: &str, command: &str) -> Option<Suite> {
        self.manifests.split(' ').any(|tool| tool == name).then(|| self.launched(name, command))
    }

    fn tests_mention(&self, word: &str) -> bool {
        self.tests.iter().any(|(_, text)| text.contains(word))
    }
}

/// What a runner that tests the packages of a workspace knows of a folder.
#[derive(Debug)]
pub struct Packages {
    pub starts_workspace: fn(&Path) -> bool,
    pub has_doctests: fn(&Path) -> bool,
}

/// What a runner writes.
#[derive(Debug)]
pub struct Output {
    /// The formats of its console, the usual one first.
    pub console: &'static [&'static str],
    /// Reads a console that `greenlatch-formats` has no reader for. `None` if the text shows no run.
    pub read: Option<fn(&str) -> Option<Report>>,
    /// The other formats that it can write.
    pub reports: &'static [&'static str],
    /// The line by which the output of several runs is told apart.
    pub boundary: Boundary,
    /// That line goes to standard output, and the results to standard error.
    pub is_split: bool,
    /// It ends with one summary of the whole run, not with one for each binary or package.
    pub sums_up: bool,
    /// Why this text, with no exit status to back it, does not show that the run ended well.
    pub doubt: fn(&Excerpt) -> Option<&'static str>,
    /// Flags for its variable, with which the console names every test that it can run.
    pub naming_flags: Option<&'static str>,
    /// It may print no results when all tests pass, so that its exit status must tell.
    pub passes_silently: bool,
    /// Why the console of this command can't show a pass at all.
    pub why_silent: fn(&Selection) -> Option<&'static str>,
}

/// A line that each run prints once.
#[derive(Clone, Copy, Debug)]
pub enum Boundary {
    /// There is none.
    Unmarked,
    /// It comes before all results.
    Opens(fn(&str) -> bool),
    /// It comes after all results.
    Closes(fn(&str) -> bool),
}

/// The part of a runner's console that was seen.
pub struct Excerpt<'a> {
    /// The text, without escape sequences.
    pub text: &'a str,
    /// Its beginning may be missing.
    pub cut: bool,
    /// The command asks for coverage, whose threshold can fail a run.
    pub with_coverage: bool,
    /// What the text says.
    pub report: &'a Report,
}

impl Excerpt<'_> {
    /// Doubts the text unless it holds every one of `marks`.
    fn needs(&self, marks: &[&str]) -> Option<&'static str> {
        let whole = marks.iter().all(|mark| self.text.contains(mark));
        (!whole).then_some("the output does not show the whole summary")
    }
}

/// What to add to a command to get its machine report.
pub struct Instrument {
    /// Flags for the end of the command.
    pub flags: Vec<String>,
    /// Where the report then appears.
    pub delivery: Delivery,
}

/// Where a machine report appears.
pub enum Delivery {
    /// In this file. If it is missing, the runner died.
    File(PathBuf),
    /// In this file, unless the project's config sends it elsewhere.
    FileOrNothing(PathBuf),
    /// On standard output, in place of the console, which is rebuilt from it.
    Stdout(Box<dyn Render>),
}

/// Turns a machine report into the text that the runner would have printed.
pub trait Render {
    /// Takes in a line, and adds to what is due on standard output and standard error.
    fn line(&mut self, line: &[u8], due: &mut [Vec<u8>; 2]);
    /// The report has ended.
    fn end(&mut self, due: &mut [Vec<u8>; 2]);
}

impl Instrument {
    /// A report in `file`, whose path is glued to the last of `flags`.
    fn to_file(flags: &[&str], file: PathBuf) -> Option<Self> {
        let mut flags = owned(flags);
        flags.last_mut()?.push_str(file.to_str()?);
        Some(Self { flags, delivery: Delivery::File(file) })
    }
}

impl Runner {
    /// The defaults that a runner's own file builds on.
    const PLAIN: Self = Self {
        name: "",
        family: "",
        interchangeable: false,
        commands: &[],
        recognise: None,
        discover: |_| None,
        drives_browser: false,
        configs: Configs::NONE,
        flags: Flags::NONE,
        finds: |_| true,
        operands: Operands::Filters,
        flag_variables: &[],
        filter_variables: &[],
        harmless_variables: &[],
        refine: |_| {},
        filters_by_config: |_| false,
        names_all_tests: |_| false,
        packages: None,
        fails_fast: false,
        honours_focus: false,
        is_certain: |_| true,
        waits: |_| false,
        uncached: |_, _| Vec::new(),
        non_incremental: |_| None,
        output: Output::PLAIN,
        instrument: |_, _| None,
        cross_check: |_, _| None,
        picking: Picking::NONE,
        retry: |_, _| None,
    };

    /// The runner of this name.
    pub fn named(name: &str) -> Option<&'static Self> {
        RUNNERS.iter().copied().find(|runner| runner.name.eq_ignore_ascii_case(name))
    }

    /// The runner whose console has this format.
    pub fn of_console(format: &str) -> Option<&'static Self> {
        RUNNERS.iter().copied().find(|runner| runner.output.console.contains(&format))
    }

    /// Its arguments, if the program and the words after it start this runner.
    pub fn arguments(&self, program: &str, words: &[String]) -> Option<Vec<String>> {
        let by_command = |command: &&str| match command.split_once(' ') {
            Some((own, subcommand)) => after(subcommand, words).filter(|_| own == program),
            None => (*command == program).then(|| words.to_vec()),
        };
        match self.recognise {
            Some(recognise) => recognise(program, words),
            None => self.commands.iter().find_map(by_command),
        }
    }

    /// Whether it can write this format.
    pub fn writes(&self, format: &str) -> bool {
        self.output.console.contains(&format) || self.output.reports.contains(&format)
    }

    /// Whether the two find some of the same tests.
    pub fn is_related(&self, other: &Self) -> bool {
        self == other || (!self.family.is_empty() && self.family == other.family)
    }
}

impl PartialEq for Runner {
    fn eq(&self, other: &Self) -> bool {
        self.name == other.name
    }
}

impl Output {
    const PLAIN: Self = Self {
        console: &[],
        read: None,
        reports: &["junit"],
        boundary: Boundary::Unmarked,
        is_split: false,
        sums_up: true,
        doubt: |_| None,
        naming_flags: None,
        passes_silently: false,
        why_silent: |_| None,
    };

    /// Whether `text` holds the line with which a run starts.
    pub fn shows_start(&self, text: &str) -> bool {
        matches!(self.boundary, Boundary::Opens(is_mark) if text.lines().any(is_mark))
    }
}

/// `path` as seen from `dir`, with `.` and `..` worked out and no look at the disk.
pub fn resolve(dir: &Path, path: impl AsRef<Path>) -> PathBuf {
    let mut resolved = PathBuf::new();
    for component in dir.join(path).components() {
        match component {
            Component::CurDir => {}
            Component::ParentDir => drop(resolved.pop()),
            other => resolved.push(other),
        }
    }
    resolved
}

/// The words after `subcommand`, if they start with it.
fn after(subcommand: &str, words: &[String]) -> Option<Vec<String>> {
    words.split_first().filter(|(first, _)| *first == subcommand).map(|(_, rest)| rest.to_vec())
}

pub fn owned(words: &[&str]) -> Vec<String> {
    words.iter().map(|word| (*word).to_owned()).collect()
}

/// Whether the runners that a command line names are all for other languages than the file's.
pub fn is_for_other_languages(command: &str, path: &str) -> bool {
    let words: Vec<_> = command.split_whitespace().map(program_name).collect();
    let is_named = |own: &&str| own.split(' ').all(|word| words.contains(&word));
    let runners =
        RUNNERS.iter().filter(|own| words.contains(&own.name) || own.commands.iter().any(is_named));
    let endings: Vec<_> = runners.flat_map(|runner| runner.picking.endings).collect();
    !endings.is_empty()
        && !endings.iter().any(|own| files::share_a_toolchain(own, &files::extension(path)))
}
