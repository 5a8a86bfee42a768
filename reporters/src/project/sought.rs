//! Whether a suite's runner looks for a test. A run that names no passes can't tell, so the command
//! and the config must leave no doubt of it.

use std::path::Path;

use greenlatch_model::config::Suite;
use greenlatch_model::globs::{Globs, is_within};
use greenlatch_model::syntax::{DueTest, Guard, Setting};
use greenlatch_model::{files, slashed};

use crate::runners::configs::{self, HOOKS, NAMING, PLACING};
use crate::runners::flags::{Effect, Flag};
use crate::runners::selection::{Operands, Selection};
use crate::{Project, folder, settings};

/// How sure it is that a runner looks for a test.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Sought {
    /// Something chooses among the tests of a file.
    Perhaps,
    /// The file's name or place may keep the runner from it.
    IfItsFileIs,
    /// Nothing speaks against it.
    Surely,
}

impl Project<'_> {
    /// For tests of one file, each; `None` if the suite starts no runner that we know to read it.
    pub fn sought(&self, suite: &Suite, tests: &[DueTest]) -> Option<Vec<Sought>> {
        let file = &tests.first()?.file;
        let (path, ending) = (self.root.join(file), files::extension(file));
        let calls = self.calls_started_by(suite);
        let selections = calls.iter().filter_map(|call| call.selection.as_ref());
        let readers = selections.filter(|own| own.runner.picking.endings.contains(&&*ending));
        let searches: Vec<_> = readers.filter_map(|own| Search::of(own, &path)).collect();
        let is_in_reach = self.may_collect(suite, &[file]) == [true];
        let most = if is_in_reach { Sought::Surely } else { Sought::IfItsFileIs };
        let best = |test| Some(searches.iter().map(|it| it.seeks(test)).max()?.min(most));
        tests.iter().map(best).collect()
    }
}

/// All that bears on how one runner treats one file.
struct Search<'s> {
    selection: &'s Selection,
    /// From the runner's folder.
    file: String,
    settings: Vec<Setting>,
    /// A config chooses tests in a way that can't be read off it.
    is_opaque: bool,
}

impl<'s> Search<'s> {
    fn of(selection: &'s Selection, file: &Path) -> Option<Self> {
        let (known, mut all, mut is_opaque) = (&selection.runner.configs, Vec::new(), false);
        let below = slashed(file.strip_prefix(&selection.dir).ok()?);
        let folders = file.ancestors().skip(1).take_while(|it| it.starts_with(&selection.dir));
        for path in folders.flat_map(|dir| configs::files_in(dir, known.files)) {
            let (Some(text), path) = (folder::read(&path), slashed(&path)) else { continue };
            let Some(mut own) = settings::read(&path, &text) else {
                is_opaque = true;
                continue;
            };
            let is_computed = |key: &&str| {
                *key != Setting::HOOK
                    && [":", " =", "."].iter().any(|next| text.contains(&format!("{key}{next}")))
                    && !own.iter().any(|one| one.keys.iter().any(|it| it == key))
            };
            is_opaque |= files::is_code(&path)
                && (HOOKS.iter().any(|hook| text.contains(hook))
                    || known.excluding.iter().chain(known.including).any(is_computed));
            own.retain(|one| configs::owner(&path, one) == Some(selection.runner));
            all.extend(own);
        }
        Some(Self { selection, file: below, settings: all, is_opaque })
    }

    fn seeks(&self, test: &DueTest) -> Sought {
        let mark = match &test.guard {
            Some(Guard::Condition(line)) => line,
            _ => "",
        };
        let (file, title) = (&self.file, &test.definition.name);
        let described = format!("{file} {} {title} {mark}", test.definition.groups.join(" "));
        let filters = |flag: &Flag| {
            let is_negative = ["ignore", "exclude", "deselect", "skip"];
            let excludes = is_negative.iter().any(|it| flag.name.to_lowercase().contains(it))
                || (flag.value().starts_with("not ") && !flag.value().contains(" and "));
            !excludes || flag.values.iter().any(|value| may_match(value, &described))
        };
        let picks_by_name = |one: &Setting| {
            let is_default = matches!(&*one.value, "test_*" | "test*" | "Test*");
            (NAMING.contains(&one.key()) && !is_default)
                || ["grep", "namepattern", "group", "filter"]
                    .iter()
                    .any(|it| one.key().to_lowercase().contains(it) && self.excludes(one))
        };
        if self.selection.with(Effect::Filters).any(filters)
            || self.settings.iter().any(picks_by_name)
        {
            Sought::Perhaps
        } else if self.finds_file() {
            Sought::Surely
        } else {
            Sought::IfItsFileIs
        }
    }

    fn excludes(&self, one: &Setting) -> bool {
        let excluding = self.selection.runner.configs.excluding;
        one.key() != Setting::HOOK
            && (one.value.starts_with('!') || one.keys.iter().any(|it| excluding.contains(&&**it)))
    }

    fn finds_file(&self) -> bool {
        let (runner, file) = (self.selection.runner, &self.file);
        let (exclusions, others): (Vec<_>, Vec<_>) =
            self.settings.iter().partition(|one| self.excludes(one));
        let mut excluded = exclusions.iter().flat_map(|one| one.value.split_whitespace());
        let is_moved = others.iter().any(|one| PLACING.contains(&one.key()) && one.value != ".");
        let under = |key: &&str| {
            let own = others.iter().filter(|one| one.key() == *key);
            Vec::from_iter(own.flat_map(|one| one.value.split_whitespace()))
        };
        let operands = self.selection.operands.iter().map(String::as_str);
        let is_place = |word: &&str| match runner.operands {
            Operands::Paths(_) => word == file,
            _ => {
                word.contains('*') || files::is_code(word) || self.selection.dir.join(word).is_dir()
            }
        };
        let lists = runner.configs.including.iter().map(under);
        let lists: Vec<_> = lists.chain([operands.filter(is_place).collect()]).collect();
        let is_spelt_out = |it: &&str| files::name(it).contains('.') && takes_in(it, file);
        !(self.is_opaque
            || is_moved
            || self.selection.packages.is_some()
            || excluded.any(|pattern| may_match(pattern, file)))
            && lists.iter().all(|all| all.is_empty() || all.iter().any(|it| takes_in(it, file)))
            && ((runner.finds)(file) || lists.iter().flatten().any(is_spelt_out))
    }
}

/// Whether a folder or a plain glob evidently holds the file.
fn takes_in(pattern: &str, file: &str) -> bool {
    let pattern =
        pattern.trim_start_matches("<rootDir>").trim_start_matches("./").trim_matches('/');
    is_within(file, pattern) || (pattern.contains('*') && Globs::new(&[pattern]).matches(file))
}

/// Whether a path, a glob, a regular expression or a formula may match, going by its words alone.
fn may_match(pattern: &str, text: &str) -> bool {
    let (pattern, text) = (pattern.replace("<rootDir>", "").to_lowercase(), text.to_lowercase());
    let words = pattern.split(|c: char| !c.is_alphanumeric());
    let mut words = words.filter(|it| it.len() > 1 && !["not", "or"].contains(it)).peekable();
    match words.peek() {
        None => pattern != ".*",
        Some(_) if pattern.contains(['|', '{', '[', '(', ' ']) => words.any(|it| text.contains(it)),
        Some(_) => words.all(|it| text.contains(it)),
    }
}
