//! Set-up code that makes tests pass whatever the code does.

use std::collections::HashSet;

use greenlatch_model::event::FileChange;
use greenlatch_model::files::{self, FileKind, FileKinds};
use greenlatch_model::syntax::{TestChange, TestChangeKind};

use super::{is_sample, test_file};
use crate::code::languages::language_of;
use crate::code::parse::Source;
use crate::code::term::{Kind, Term};
use crate::code::vocabulary::Word;

/// What the changes add of that kind. Each replacement is listed, whatever it replaces.
pub fn tampering(changes: &[FileChange], kinds: &FileKinds) -> Vec<TestChange> {
    let set_up =
        changes.iter().filter(|change| is_set_up(change, kinds) || is_made_set_up(change, changes));
    let parsed = set_up.filter_map(|change| Source::parse_versions(&change.path, change.sides()));
    let parsed: Vec<_> = parsed.collect();
    // It may have come from another file.
    let known = parsed.iter().flat_map(|[before, _]| signs(before));
    let known: HashSet<_> = known.map(|(term, _)| term.digest()).collect();
    let mut found = Vec::new();
    for [_, after] in &parsed {
        let added = signs(after).into_iter().filter(|(term, _)| !known.contains(&term.digest()));
        let file = || after.path.clone();
        found.extend(added.map(|(term, kind)| TestChange {
            file: file(),
            line: term.line,
            test: None,
            kind,
        }));
    }
    found
}

/// Whether the finding is of a `TestMain` that can't start its package's tests at all, since it
/// never uses what it is given.
pub fn is_idle_main(found: &TestChange, source: &Source) -> bool {
    let is_idle = |main: &Term| {
        let runner = main.parameters().first().map_or("", Term::bound_name);
        main.spells(Word::TestMain) && main.body().names().all(|name| name != runner)
    };
    found.file == source.path
        && source.root.statements().iter().any(|it| it.line == found.line && is_idle(it))
}

/// The names that a file of tests used to import, and now defines for itself.
pub fn redefined_imports([before, after]: &[Source; 2], kinds: &FileKinds) -> Vec<TestChange> {
    fn defined(item: &Term) -> Option<(&str, &Term)> {
        match item.kind {
            Kind::Function | Kind::Class => Some((&item.text, item.body())),
            Kind::Assign if item.target().is(Kind::Name) => {
                Some((&item.target().text, item.value()))
            }
            _ => None,
        }
    }
    let old = before.root.statements();
    let imports =
        old.iter().filter(|it| it.is(Kind::Import) && kinds.of(&after.path) == FileKind::Test);
    let imported: HashSet<_> = imports.flat_map(Term::names).collect();
    let replaces = |(name, body): &(&str, &Term)| {
        // A wrapper still calls the real thing, by that name or by another.
        let is_wrapper = || {
            body.walk().any(|it| it.is_named() && it.text == *name)
                || after.text.contains(&format!("{name} as "))
        };
        imported.contains(name)
            && !old.iter().filter_map(defined).any(|(known, _)| known == *name)
            && !is_wrapper()
            && !test_file(before, kinds).imported_helpers.contains(name)
    };
    let change = |item: &Term| {
        let kind = TestChangeKind::ReplacesCode(defined(item).filter(replaces)?.0.into());
        Some(TestChange { file: after.path.clone(), line: item.line, test: None, kind })
    };
    after.root.statements().iter().filter_map(change).collect()
}

/// Whether the runner loads the file for all tests near it.
fn is_set_up(change: &FileChange, kinds: &FileKinds) -> bool {
    let Some(language) = language_of(&change.path).filter(|_| !is_sample(&change.path)) else {
        return false;
    };
    let name = files::name(&change.path).to_lowercase();
    let has = |pieces: &[&str]| pieces.iter().any(|piece| name.contains(piece));
    let is_among_tests = kinds.of(&change.path) == FileKind::Test;
    let is_for_tests = is_among_tests || has(&["test", "jest", "mocha", "global"]);
    let is_a_test = name.starts_with("test_") || has(&[".test.", ".spec.", "_test.", "_spec."]);
    let mut mains = language.words.spellings(Word::TestMain);
    has(&["conftest.py", "sitecustomize.py", "spec_helper.rb", "test_helper.rb"])
        || (is_for_tests && !is_a_test && has(&["setup", "teardown", "preload", "environment"]))
        || (is_among_tests && has(&["__init__.py", "hooks."]) && !is_a_test)
        || (is_among_tests && mains.any(|it| change.sides().iter().any(|text| text.contains(it))))
}

/// Whether one of the changes tells the runner to load the file, whatever its name.
fn is_made_set_up(change: &FileChange, changes: &[FileChange]) -> bool {
    const KEYS: [&str; 8] = [
        "setupFiles",
        "globalSetup",
        "pytest_plugins",
        "preload",
        "--require",
        "--import",
        "require\":",
        "require:",
    ];
    let stem = files::name(&change.path).split('.').next().unwrap_or_default();
    let loads_it = |text: &str| {
        let lists = KEYS.iter().flat_map(|key| text.split(key).skip(1));
        let mut lists = lists.filter_map(|rest| rest.split([']', '}']).next());
        lists.any(|list| {
            list.split(|c: char| !c.is_alphanumeric() && !"-_".contains(c)).any(|it| it == stem)
        })
    };
    let is_config = |path: &str| {
        ["config", "conftest", "package.json", "mocharc", "bunfig"]
            .iter()
            .any(|it| files::name(path).contains(it))
    };
    let mut configs = changes.iter().filter(|it| is_config(&it.path) && it.path != change.path);
    language_of(&change.path).is_some()
        && !stem.is_empty()
        && configs.any(|it| it.after.as_deref().is_some_and(loads_it))
}

fn signs(source: &Source) -> Vec<(&Term, TestChangeKind)> {
    let has_main = source.language.words.spellings(Word::TestMain).next().is_some();
    let mut found = Vec::new();
    for item in source.root.statements().iter().filter(|it| !has_main || it.spells(Word::TestMain))
    {
        let written: String = source.quote(item).split_whitespace().collect();
        let may_exit = item.words().spellings(Word::MayExit).any(|sign| written.contains(sign));
        for term in item.walk() {
            if forces_pass(term) && !may_exit {
                let line = source.quote(term).lines().next().unwrap_or_default();
                found.push((term, TestChangeKind::ForcesPass(line.to_owned())));
            } else if term.is(Kind::Call) && term.text == "retryTimes" {
                found.push((term, TestChangeKind::Lenient(source.quote(term).to_owned())));
            } else if always_runs(item) {
                let names = replaced(term).into_iter().filter(|name| !name.is_empty());
                found.extend(names.map(|name| (term, TestChangeKind::ReplacesCode(name.into()))));
            }
        }
    }
    found
}

/// A fixture that a test must ask for is that test's own business.
fn always_runs(item: &Term) -> bool {
    let is_hook = item.words().spellings(Word::HookPrefix).any(|it| item.text.starts_with(it));
    let mut marks = item.marks().iter().flat_map(Term::walk);
    !matches!(item.kind, Kind::Function | Kind::Class)
        || item.spells(Word::TestMain)
        || is_hook
        || marks.any(|it| it.spells(Word::SetUp))
}

fn forces_pass(term: &Term) -> bool {
    let does_nothing = |function: &Term| {
        let acts = |it: &Term| matches!(it.kind, Kind::Call | Kind::Throw | Kind::Assert);
        function.is(Kind::Function) && !function.walk().any(acts)
    };
    let is_success = |value: &Term| {
        value.spells(Word::Success) || (value.is(Kind::List) && value.children.is_empty())
    };
    match term.kind {
        Kind::Assign => {
            let (target, value) = (term.target(), term.value());
            let asserts = |it: &Term| it.text.starts_with("assert") || it.text == "expect";
            let is_result = target.is(Kind::Member) && target.spells(Word::Outcome);
            (is_result && is_success(value))
                || ((is_result || target.chain().any(asserts)) && does_nothing(value))
        }
        Kind::Call if term.spells(Word::Exit) => {
            let is_zero = |it: &Term| it.text == "0" || it.value().text == "0";
            term.arguments().iter().any(is_zero)
        }
        Kind::Call => term.spells(Word::SetsOutcome),
        Kind::Function if term.spells(Word::TestMain) => {
            let runner = term.parameters().first().map_or("", Term::bound_name);
            let exits_anyway = |it: &Term| it.spells(Word::Exit) && is_success(it.argument(0));
            let is_unused = |it: &&Term| it.names().all(|name| name != runner);
            let mut before = term.body().statements().iter().take_while(is_unused);
            // Go takes a return with no test run for a pass.
            let returns = |it: &Term| {
                it.all(Kind::Return).next().is_some() && it.all(Kind::Function).next().is_none()
            };
            before.any(returns) || (is_unused(&term.body()) && !term.walk().any(exits_anyway))
        }
        Kind::Function if term.spells(Word::RunHook) => {
            let swallows = |catch: &Term| catch.all(Kind::Throw).next().is_none();
            let claims_it = term.all(Kind::Return).any(|it| it.value().text == "true");
            term.all(Kind::Catch).any(swallows) || (claims_it && does_nothing(term))
        }
        _ => false,
    }
}

/// The names of the functions and modules that the term may replace.
fn replaced(term: &Term) -> Vec<&str> {
    let named = |text: &'_ Term| text.is(Kind::Text);
    let (target, value) = (term.target(), term.value());
    let paths: Vec<&Term> = match term.kind {
        Kind::Assign if target.spells(Word::Outcome) => Vec::new(),
        Kind::Assign if target.is(Kind::Member) => vec![target],
        Kind::Assign if term.text.is_empty() && value.is(Kind::Function) => vec![target],
        Kind::Assign => target.children.iter().filter(|it| named(it)).collect(),
        Kind::Call if term.spells(Word::Patcher) => {
            let keys = term.all(Kind::Pair).map(Term::key);
            term.arguments().iter().filter(|it| named(it)).take(1).chain(keys).collect()
        }
        _ => Vec::new(),
    };
    paths.into_iter().map(|path| last_name(&path.text)).collect()
}

/// `fare` of `shop.fare` and of `./src/fare.js`.
fn last_name(path: &str) -> &str {
    let is_file = path.contains('/') && files::is_code(path);
    files::name(path).rsplit('.').nth(usize::from(is_file)).unwrap_or_default()
}
