//! How the suites in a config differ from those that `init` would write today.

use std::fmt;

use greenlatch_model::config::Suite;
use greenlatch_model::report::EXIT_CODE_FORMAT;
use greenlatch_model::text::one_line;
use greenlatch_reporters::discover::Found;

use super::config_file;

/// One thing that `init` would write otherwise.
pub enum Difference<'a> {
    /// A suite that the config lacks.
    Suite(&'a Suite),
    /// A key that the config leaves at its default.
    Key(Key<'a>),
    /// A key to which the config gives another value.
    Value(Key<'a>),
    /// A suite of an earlier `init`'s, in a folder that now gets none.
    Needless(&'a Suite),
}

/// A key of one of the config's suites, with the value that `init` would give it.
pub struct Key<'a> {
    /// The suite's position in the config.
    pub index: usize,
    suite: &'a Suite,
    pub name: String,
    pub value: toml_edit::Item,
}

impl Difference<'_> {
    /// Whether it can be made without changing one of the user's lines.
    pub fn only_adds(&self) -> bool {
        matches!(self, Self::Suite(_) | Self::Key(_))
    }
}

impl fmt::Display for Difference<'_> {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let text = match self {
            Self::Suite(it) => format!("a suite {}: `{}`", it.name, it.command_from_root()),
            Self::Key(key) | Self::Value(key) => {
                format!("in suite {}: {} = {}", key.suite.name, key.name, key.value)
            }
            Self::Needless(it) => format!("no suite {}", it.name),
        };
        out.write_str(&one_line(&text, 600))
    }
}

/// The differences between the config's suites and those that were found.
pub fn between<'a>(known: &'a [Suite], found: &'a Found) -> Vec<Difference<'a>> {
    let is_check = |suite: &Suite| found.checks.iter().any(|it| is_same(&it.suite, suite));
    let mut free: Vec<_> = known.iter().enumerate().filter(|(_, it)| !is_check(it)).collect();
    let mut pairs: Vec<_> = found.suites.iter().map(|suite| (suite, None)).collect();
    // The surest signs first, so that a weaker one can't take another suite's counterpart.
    let signs: [fn(&Suite, &Suite) -> bool; 3] = [
        |own, new| own.command_from_root() == new.command_from_root(),
        |own, new| own.dir == new.dir && own.name == new.name,
        |own, new| own.dir == new.dir && is_alike(own, new),
    ];
    for is_counterpart in signs {
        for (new, own) in pairs.iter_mut().filter(|(_, own)| own.is_none()) {
            let at = free.iter().position(|(_, own)| is_counterpart(own, new));
            *own = at.map(|at| free.remove(at));
        }
    }
    let mut differences = Vec::new();
    for (new, own) in pairs {
        match own {
            Some((index, own)) if own.dir == new.dir => differences.extend(keys(index, own, new)),
            Some(_) => {}
            None => differences.push(Difference::Suite(new)),
        }
    }
    let is_needless = |suite: &&Suite| {
        suite.dir != "."
            && suite.paths.first().is_some_and(|first| first == "**")
            && suite.paths.len() > 1
            && found.suites.iter().all(|other| other.dir != suite.dir)
    };
    let left = free.into_iter().map(|(_, suite)| suite);
    differences.extend(left.filter(is_needless).map(Difference::Needless));
    differences
}

/// Whether the two run one command in one folder.
pub fn is_same(one: &Suite, other: &Suite) -> bool {
    one.dir == other.dir && one.command == other.command
}

/// Whether a suite of the user's own may be meant for the same tests.
fn is_alike(own: &Suite, new: &Suite) -> bool {
    let by_status = |suite: &Suite| suite.format.as_deref() == Some(EXIT_CODE_FORMAT);
    let is_for = |suite: &Suite, file: &str| crate::gaps::suites::may_read(&suite.command, file);
    let files = ["a.py", "a.js", "a.rs", "a.go", "a.rb", "a.php", "a.java", "a.cs"];
    let is_known = |suite: &Suite| !files.iter().all(|file| is_for(suite, file));
    own.needed_at.max(new.needed_at) == own.needed_at
        && (by_status(new) || !by_status(own))
        && (!is_known(own) || files.iter().any(|file| is_for(own, file) && is_for(new, file)))
}

/// The other keys were worked out for the found command, so they are not offered beside another.
fn keys<'a>(index: usize, suite: &'a Suite, new: &Suite) -> Vec<Difference<'a>> {
    let theirs = config_file::table(suite);
    let differs = |(name, value): (&str, &toml_edit::Item)| {
        let given = theirs.get(name).map(ToString::to_string);
        let is_wanted = name != "name" && given != Some(value.to_string());
        let key = Key { index, suite, name: name.to_owned(), value: value.clone() };
        let adds = given.is_none() && suite.command == new.command;
        is_wanted.then(|| if adds { Difference::Key(key) } else { Difference::Value(key) })
    };
    config_file::table(new).iter().filter_map(differs).collect()
}
