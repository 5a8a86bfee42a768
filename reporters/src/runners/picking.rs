//! How a runner is told to run just some tests.

use std::env;
use std::ffi::OsString;
use std::path::{Path, PathBuf};

use greenlatch_model::report::TestCase;

use super::RUNNERS;
use super::flags::{Effect, Flag};
use super::selection::Selection;

/// What a runner offers for picking tests by their place in the source.
#[derive(Debug)]
pub struct Picking {
    /// The endings of the files in which it finds tests.
    pub endings: &'static [&'static str],
    pub strategy: Strategy,
}

#[derive(Debug)]
pub enum Strategy {
    /// Words for the end of the suite's command, given the tests' files and names.
    Appended(fn(&Selection, &[String], &[&str]) -> Vec<String>),
    /// A command for each unit that is built, so that one's errors don't stop another's tests.
    ByUnit {
        /// A file's unit, given what the suite selects.
        unit: fn(&Selection, &Path) -> Option<Unit>,
        /// Words for the end of that command, given the tests' names.
        filter: fn(&[&str]) -> Vec<String>,
    },
}

/// What is built as one, a cargo target or a Go package: the folder and the words of its command.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
pub struct Unit {
    pub dir: PathBuf,
    pub words: Vec<String>,
}

impl Picking {
    pub const NONE: Self = Self::whole(&[]);

    /// A JavaScript runner that takes files as its operands.
    pub const BY_FILE: Self = Self {
        endings: JAVASCRIPT,
        strategy: Strategy::Appended(|selection, files, _| files_for(selection, files)),
    };

    /// The suite's command is run as it is.
    pub const fn whole(endings: &'static [&'static str]) -> Self {
        Self { endings, strategy: Strategy::Appended(|_, _, _| Vec::new()) }
    }
}

pub const JAVASCRIPT: &[&str] = &["js", "jsx", "mjs", "cjs", "ts", "tsx", "mts", "cts"];

/// `files`, unless the command has operands, which files would only add to.
pub fn files_for(selection: &Selection, files: &[String]) -> Vec<String> {
    if selection.operands.is_empty() { files.to_vec() } else { Vec::new() }
}

/// A regular expression for any of these texts.
pub fn any_of<'a>(texts: impl Iterator<Item = &'a str>) -> String {
    let escaped = |text: &str| -> String {
        let with_escape = |c| r"\^$.|?*+()[]{}".contains(c).then_some('\\').into_iter().chain([c]);
        text.chars().flat_map(with_escape).collect()
    };
    format!("({})", texts.map(escaped).collect::<Vec<_>>().join("|"))
}

/// `flag` with a pattern for the tests' titles, unless the command has a filter that it would replace.
pub fn by_title(flag: &str, selection: &Selection, tests: &[&TestCase]) -> Option<Vec<String>> {
    let titles = any_of(tests.iter().map(|test| test.name.as_str()));
    selection.with(Effect::Filters).next().is_none().then(|| vec![format!("{flag}={titles}$")])
}

/// The flags of these names, as they can be typed again.
pub fn repeated(selection: &Selection, names: &[&str]) -> Vec<String> {
    let flags = selection.flags.iter().filter(|flag| flag.is(names));
    let typed = |flag: &Flag| match flag.value() {
        "" => flag.name.clone(),
        value => format!("{}={value}", flag.name),
    };
    flags.map(typed).collect()
}

/// Variables that make runners name the tests that pass, even behind `make test`.
pub fn variables_that_name_passes() -> impl Iterator<Item = (&'static str, OsString)> {
    RUNNERS.iter().filter_map(|runner| {
        let (flags, name) = (runner.output.naming_flags?, *runner.flag_variables.first()?);
        Some((name, [env::var_os(name).unwrap_or_default(), flags.into()].join(" ".as_ref())))
    })
}
