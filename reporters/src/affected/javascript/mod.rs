//! jest's and vitest's related tests. Both follow only the imports that are spelled out in test
//! files, so the text is searched for what they would miss.

mod asking;
mod unseen;

use std::collections::{BTreeMap, BTreeSet};
use std::path::PathBuf;

use greenlatch_model::RelPath;
use greenlatch_model::affected::{Reach, Untraced, Why};
use greenlatch_model::files::{self, FileKind};
use greenlatch_model::report::Report;
use greenlatch_syntax::code::focused_test;

use super::{Changes, Ecosystem, Selector, add_reaching};
use crate::discover::mentions;
use crate::folder;
use crate::runners::flags::Effect;
use crate::runners::resolve;
use crate::runners::selection::Selection;
pub use asking::Picker;
use asking::{Answer, Question};

/// The runner is asked about each file by itself, to find those that no test reaches.
const MAX_ASKED: usize = 25;
/// The flags that pick whole files.
#[rustfmt::skip]
const BY_FILE: &[&str] = &[
    "--findRelatedTests", "related", "--changed", "--changedSince", "--onlyChanged", "-o",
    "--lastCommit", "--testPathPattern", "--testPathPatterns", "--shard",
];
/// The folder of modules that stand in for others. vitest does not follow their imports.
const MOCKS: &str = "__mocks__/";
/// Ways in which a test can read code as text.
const READS: &[&str] = &["readFile", "readdir", "createReadStream"];
/// jest's settings that name code which runs for every test.
#[rustfmt::skip]
const SET_UP: &[&str] = &[
    "setup", "Setup", "Teardown", "transform", "nvironment", "erializer", "resolver", "preset",
    "moduleNameMapper", "runner", "Runner", "import ", "require(", "projects",
];

/// The test files that a run takes whole. The flags that pick them are removed.
pub(super) fn take_files(selection: &mut Selection, report: &Report) -> Option<Vec<String>> {
    // vitest takes `a.test.js:12` for one test.
    (!selection.operands.iter().any(|word| word.contains(':'))).then_some(())?;
    let is_literal = selection.runner.name == "vitest" || selection.has(&["--runTestsByPath"]);
    let is_own_pattern = |word: &&String| {
        is_literal || !word.contains(['[', '(', '{', '+', '*', '?', '$', '^', '|'])
    };
    let names_tests = !selection.has(BY_FILE);
    let named = selection.operands.iter().filter(|_| names_tests).filter(is_own_pattern);
    let all: BTreeSet<_> = named.chain(report.tests.iter().map(|test| &test.module)).collect();
    let files =
        all.into_iter().filter(|it| resolve(&selection.dir, it).is_file()).cloned().collect();
    selection.take(&[BY_FILE, &["--runTestsByPath"]].concat());
    Some(files)
}

pub(super) fn reach(selector: &Selector, changes: &Changes) -> Reach {
    let survey = Survey::of(selector, changes)?;
    survey.reach(selector, asking::ask(selector, &survey.question))
}

/// What the text of the suite's code tells, and what is left to ask its runner.
struct Survey {
    changed: Vec<RelPath>,
    texts: BTreeMap<RelPath, String>,
    question: Question,
}

impl Survey {
    fn of(selector: &Selector, changes: &Changes) -> Result<Self, Untraced> {
        if changes.paths.len() > MAX_ASKED {
            return Err(Untraced::TooMany);
        }
        if let Some(path) = changes.paths.iter().find(|path| path.contains(MOCKS)) {
            return Err(Untraced::Shared(path.clone()));
        }
        // Neither follows an import of types, which matters where the tests check those.
        let (root, own) = (selector.project.root, &selector.selection);
        if own.has(&["--typecheck"]) || own.is_configured("typecheck:") {
            return Err(Untraced::NoSelector);
        }
        let checks_types = own.is_configured("ts-jest");
        let texts: BTreeMap<_, _> = ((changes.inputs)().into_iter())
            .filter(|path| selector.is_its_code(path) || crate::is_runner_config(path))
            .filter_map(|path| folder::read(&root.join(&path)).map(|text| (path, text)))
            .collect();
        let has_unseen_mocks = selector.ecosystem == Ecosystem::Vitest
            && texts.iter().any(|(path, text)| path.contains(MOCKS) && names_own_code(text));
        let mut question = Question::about(selector, changes.paths);
        for (path, text) in &texts {
            let (file, has_any) =
                (root.join(path), |signs: &[&str]| signs.iter().any(|sign| text.contains(sign)));
            let names = unseen::constant_imports(text, selector.ecosystem)
                .filter(|_| !(has_unseen_mocks && has_any(&[".mock(", ".doMock("])));
            if names.is_none()
                || (checks_types && has_any(&["import type", "export type {", "export type *"]))
                || (changes.kinds.of(path) == FileKind::Test && has_any(READS))
            {
                question.opaque.push(file.clone());
            }
            match names {
                Some(names) => {
                    question.named.extend(names.iter().map(|it| (file.clone(), it.to_string())))
                }
                None => question.run_unseen.push(file),
            }
        }
        Ok(Self { changed: changes.paths.to_vec(), texts, question })
    }

    fn reach(&self, selector: &Selector, answer: Option<Answer>) -> Reach {
        let Self { changed, texts, question } = self;
        let failed = || Untraced::ToolFailed(selector.selection.runner.name.to_owned());
        let answer = answer.filter(|answer| answer.related.len() == changed.len() + 1);
        let Answer { related, configs, set_up, inside } = answer.ok_or_else(failed)?;
        let own = |files: &[PathBuf]| -> Vec<_> {
            files.iter().filter_map(|it| selector.place(it)).map(RelPath::new).collect()
        };
        let (configs, set_up) = match selector.ecosystem {
            Ecosystem::Vitest => (own(&configs), own(&set_up)),
            _ => jest_set_up(selector, texts)
                .into_iter()
                .cloned()
                .partition(|it| it.contains(".config.")),
        };
        let is_shared = |path: &&RelPath| configs.contains(path) || set_up.contains(path);
        // A set-up file that starts a server or a build may run any code, for any test.
        let unseen = [own(&question.run_unseen), own(&inside)].concat();
        let leads_anywhere = |path: &&RelPath| unseen.contains(path);
        if let Some(path) = changed.iter().find(is_shared).or(set_up.iter().find(leads_anywhere)) {
            return Err(Untraced::Shared(path.clone()));
        }
        let placed = |tests: Vec<PathBuf>| tests.iter().map(|it| selector.place(it)).collect();
        let related: Option<Vec<Vec<_>>> = related.into_iter().map(placed).collect();
        let (mut related, mut units) = (related.ok_or_else(failed)?.into_iter(), BTreeMap::new());
        for (path, tests) in changed.iter().zip(&mut related) {
            add_reaching(&mut units, path, tests)?;
        }
        for test in related.flatten() {
            units.entry(test).or_insert(Why::Opaque);
        }
        let mut needed = texts.iter().filter(|(path, _)| units.contains_key(&***path));
        match needed.find(|(path, text)| focused_test(path, text).is_some()) {
            Some((path, _)) => Err(Untraced::Focused(path.clone())),
            None => Ok(units),
        }
    }
}

/// Whether the text has a relative path or an alias in it.
fn names_own_code(text: &str) -> bool {
    let is_own = |name: &str| ["./", "../", "@/", "#", "~"].iter().any(|it| name.starts_with(it));
    text.lines().flat_map(mentions::literals).any(is_own)
}

/// The files that jest's configs lead to. An alias may stand for any folder, so one that is
/// not given by a relative path is known by its name alone.
fn jest_set_up<'t>(
    selector: &Selector,
    texts: &'t BTreeMap<RelPath, String>,
) -> BTreeSet<&'t RelPath> {
    let flags = selector.selection.with(Effect::Setting).flat_map(|flag| &flag.values);
    let given: Vec<_> = flags.map(|value| files::name(value)).collect();
    let is_start = |path: &&RelPath| {
        let name = files::name(path);
        let is_config = ["jest.", "babel.", "setupTests."];
        name == "package.json"
            || given.contains(&name)
            || is_config.iter().any(|it| name.starts_with(it))
    };
    let mut by_name = BTreeMap::<_, Vec<_>>::new();
    for path in texts.keys().filter(|path| files::is_code(path)) {
        by_name.entry(files::name(module_of(path))).or_default().push(path);
    }
    let mut found: BTreeSet<_> = texts.keys().filter(is_start).collect();
    let mut pending: Vec<_> = found.iter().map(|path| (*path, true)).collect();
    while let Some((path, is_config)) = pending.pop() {
        let text = match files::name(path) {
            "package.json" => jest_section(&texts[path]).unwrap_or_default(),
            _ => texts[path].clone(),
        };
        if is_config && !SET_UP.iter().any(|word| text.contains(word)) {
            continue;
        }
        for literal in text.lines().flat_map(mentions::literals) {
            let is_relative = literal.starts_with("./") || literal.starts_with("../");
            let exact = mentions::resolve(files::parent(path), literal).filter(|_| is_relative);
            let named = module_of(exact.as_deref().unwrap_or(literal));
            // A config's bare folder is where to search, or what an alias stands for.
            let is_folder =
                |it: &RelPath| is_config && !literal.contains("index") && it.contains("/index.");
            let is_meant = |it: &&&RelPath| {
                (exact.is_none() || is_config || module_of(it) == named) && !is_folder(it)
            };
            let meant = by_name.get(files::name(named)).into_iter().flatten().filter(is_meant);
            pending.extend(meant.filter(|it| found.insert(it)).map(|it| (*it, false)));
        }
    }
    found
}

fn jest_section(manifest: &str) -> Option<String> {
    let manifest: serde_json::Value = serde_json::from_str(manifest).ok()?;
    serde_json::to_string_pretty(manifest.get("jest")?).ok()
}

/// A file as an import may name it.
fn module_of(path: &str) -> &str {
    let bare =
        path.rsplit_once('.').filter(|_| files::is_code(path)).map_or(path, |(bare, _)| bare);
    bare.strip_suffix("/index").unwrap_or(bare)
}
