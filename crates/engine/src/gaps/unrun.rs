//! Tests that were added or changed, and that no run on the present content shows.

mod unnamed;

use std::cell::OnceCell;

use greenlatch_evidence::ledger::Shown;
use greenlatch_model::config::{NeededAt, Suite};
use greenlatch_model::event::FileChange;
use greenlatch_model::gap::{Absence, Gap};
use greenlatch_model::globs::is_within;
use greenlatch_model::run::Fingerprint;
use greenlatch_model::syntax::{DueTest, Guard, Naming, TestChangeKind, TestComparison};
use greenlatch_model::text::has_word;
use greenlatch_model::tooling::{is_beside_the_product, is_set_apart};
use greenlatch_model::{RelPath, files};
use greenlatch_syntax::code;

use super::names::{Names, Sighting, is_template};
use super::suites::{holds, may_read};
use super::{Runs, classes, deferred, files_with, is_passed_over, rust_modules, tests_in};
use crate::workspace::Workspace;

const MAX_DUE: usize = 500;
/// For how many new files all other tests are searched.
const MAX_COUNTED: usize = 10;
/// Words of a path or a condition that tie a test to some machines.
#[rustfmt::skip]
const PLATFORMS: &[&str] = &[
    "windows", "win", "win32", "unix", "linux", "macos", "darwin", "ios", "android", "wasm", "wasm32",
    "freebsd", "openbsd", "netbsd", "solaris", "plan9", "arm", "arm64", "aarch64", "amd64", "386",
    "target", "cgo", "miri", "ignore",
];
/// Words of a path under which tests often have a runner or a job of their own.
const APART: &[&str] =
    &["e2e", "cypress", "cy", "playwright", "browser", "templates", "template", "d"];
const OTHER_RUNNERS: [&str; 3] = ["@playwright/", "wasm_bindgen_test", "Deno.test"];
/// The languages whose runners give a test the name that it has in the source.
const PLAINLY_NAMED: &[&str] =
    &["py", "rs", "go", "js", "jsx", "mjs", "cjs", "ts", "tsx", "mts", "cts"];

/// The changes whose tests are looked for.
pub(super) struct Work<'a> {
    pub texts: &'a [FileChange],
    pub comparison: &'a TestComparison,
    /// The fingerprint of a suite's inputs before them.
    pub origin: &'a dyn Fn(&Suite) -> Option<Fingerprint>,
}

/// `lost` names further tests to look for. Those in `homeless` files are accounted for elsewhere.
pub(super) fn of(
    work: &Work<'_>,
    runs: &Runs<'_>,
    lost: &[String],
    homeless: &[RelPath],
) -> Vec<Gap> {
    let (workspace, kinds) = (runs.workspace, &runs.workspace.checkout.kinds);
    let changes = work.texts.iter().filter(|it| !homeless.iter().any(|path| **path == it.path));
    let mut due: Vec<_> = changes.flat_map(|it| code::due_tests(it, kinds)).take(MAX_DUE).collect();
    drop_helpers(workspace, &mut due);
    for (path, text) in files_with(workspace, lost) {
        let is_lost = |test: &DueTest| lost.contains(&test.definition.name) && !due.contains(test);
        let tests: Vec<_> =
            tests_in(workspace, &path, Some(text)).into_iter().filter(is_lost).collect();
        due.extend(tests);
    }
    let mut old = no_longer_sought(workspace, &work.comparison.rediscovering);
    old.retain(|test| !work.texts.iter().any(|it| it.path == test.file));
    if due.is_empty() && old.is_empty() {
        return Vec::new();
    }
    let is_in_new_file =
        |test: &&DueTest| work.texts.iter().any(|it| it.path == test.file && it.before.is_none());
    let firsts = due.chunk_by(|a, b| a.file == b.file).map(|tests| &tests[0]);
    let firsts = firsts.filter(is_in_new_file).take(MAX_COUNTED).cloned().collect();
    let (names, runs) = (runs.names(false), runs.by_suite());
    let in_doubt = runs.iter().map(|_| OnceCell::new()).collect();
    let search = Search { workspace, work, due: due.clone(), in_doubt, firsts, names, runs };
    let weakenings = &work.comparison.weakenings;
    due.retain(|test| {
        !weakenings
            .iter()
            .filter(|it| it.kind.is_evident() || matches!(it.kind, TestChangeKind::Skipped(_)))
            .any(|it| it.file == test.file && it.test.as_ref() == Some(&test.definition.name))
    });
    let is_left_out = |gap: &Gap| {
        is_passed_over(gap) || matches!(gap, Gap::Unrun { cause: Absence::Unshown, .. })
    };
    let old = old.into_iter().filter_map(|test| search.gap(test)).filter(is_left_out);
    due.into_iter().filter_map(|test| search.gap(test)).chain(old).collect()
}

/// A function that only seems to be a test is a helper if another file uses it.
fn drop_helpers(workspace: &Workspace, due: &mut Vec<DueTest>) {
    let is_unmarked = |test: &DueTest| test.naming == Naming::Unmarked;
    let names: Vec<_> =
        due.iter().filter(|it| is_unmarked(it)).map(|it| it.definition.name.clone()).collect();
    for (path, text) in files_with(workspace, &names) {
        due.retain(|it| {
            !is_unmarked(it) || *path == it.file || !text.contains(&it.definition.name)
        });
    }
}

/// The tests that their runner found by default, below configs that now say where to look.
fn no_longer_sought(workspace: &Workspace, configs: &[String]) -> Vec<DueTest> {
    if configs.is_empty() {
        return Vec::new();
    }
    let (checkout, tree) = (&workspace.checkout, workspace.tree());
    let was_found = |path: &RelPath| {
        let name = files::name(path);
        configs.iter().any(|config| is_within(path, files::parent(config)))
            && checkout.kinds.of(path) == files::FileKind::Test
            && files::is_code(path)
            && (!name.ends_with(".py") || name.starts_with("test_") || name.ends_with("_test.py"))
            && !is_set_apart(path)
            && !code::is_sample(path)
    };
    let tests = tree
        .paths()
        .filter(was_found)
        .take(MAX_DUE)
        .flat_map(|path| tests_in(workspace, &path, checkout.text(&path)));
    let found = tests.filter(|test| !test.is_misplaced && test.guard.is_none());
    // They add nothing to a run's total.
    found.map(|test| DueTest { is_new: false, ..test }).collect()
}

struct Search<'a> {
    workspace: &'a Workspace,
    work: &'a Work<'a>,
    due: Vec<DueTest>,
    /// For each suite of `runs`, those of them that it may pass over.
    in_doubt: Vec<OnceCell<Vec<DueTest>>>,
    /// The first test of each new file.
    firsts: Vec<DueTest>,
    runs: &'a [(Vec<Shown<'a>>, Suite)],
    names: Names<'a>,
}

impl Search<'_> {
    fn gap(&self, mut test: DueTest) -> Option<Gap> {
        let (workspace, mut sightings) = (self.workspace, self.names.find(&test));
        // No build has the condition `tests`, which is a slip for `test`.
        test.guard.take_if(|it| matches!(it, Guard::Condition(line) if line == "#[cfg(tests)]"));
        let is_declared =
            files::extension(&test.file) != "rs" || self.follow_mods(&mut test, &mut sightings);
        if let Some((module, package)) = go_package(workspace, &test.file) {
            sightings.retain(|it| it.module == package || !it.module.starts_with(&module));
        }
        if let Some(class) = self.stray_class(&test) {
            sightings.retain(|it| it.full_name.contains(&class) || it.module.contains(&class));
            (test.guard, test.is_misplaced) = (None, true);
        }
        if self.are_all_of_namesakes(&test, &sightings) {
            sightings.clear();
        }
        if sightings.iter().any(|it| it.has_run) {
            return None;
        }
        // A suite that a stop does not need speaks only for its own tests, once it has run.
        let deferred = deferred::owner(workspace, &test.file);
        let holds_it = |suite: &Suite| {
            workspace.suites().contains(suite)
                && holds(workspace, suite, &test.file)
                && deferred.map_or(suite.is_needed_at(NeededAt::Stop), |own| own == suite)
        };
        let owners: Vec<_> = self.runs.iter().filter(|(_, suite)| holds_it(suite)).collect();
        let names_all =
            |runs: &[Shown]| runs.iter().any(|run| run.takes_whole(&test.file) && run.names_all);
        let unnamed = owners.iter().find(|(runs, _)| !names_all(runs));
        let cause = match unnamed {
            _ if !sightings.is_empty() => Absence::Skipped,
            Some((runs, suite)) => {
                let run = runs.iter().find(|run| run.is_full)?;
                let is_sure = owners.len() == 1 && may_read(&suite.command, &test.file);
                self.unnamed_absence(&test, (is_declared, is_sure), run, suite)?
            }
            None if self.names.has_file_of(&test) != Some(true) && self.was_given(&test) => {
                return None;
            }
            None => {
                let is_owned = owners.iter().any(|(_, suite)| may_read(&suite.command, &test.file));
                self.absence(&test, is_declared, is_owned)?
            }
        };
        let is_demand = matches!(
            cause,
            Absence::NotCollected | Absence::NoModLine | Absence::Switch(_) | Absence::Unshown
        );
        let cause = if is_demand && deferred.is_some() { Absence::Unexplained } else { cause };
        let nearest = owners.iter().map(|(_, suite)| suite).max_by_key(|suite| suite.dir.len());
        let next = nearest.map(|suite| workspace.command_of(suite)).unwrap_or_default();
        let next = match &cause {
            Absence::Switch(line) => switched_on(&next, line, self.has_unnamed_observed_run()),
            Absence::Unshown => self.way_to_show(&test, &unnamed?.1)?,
            _ => next,
        };
        Some(Gap::Unrun { test, cause, next })
    }

    /// mocha and node name no files, and a new package is often a copy of another. There, a new
    /// file's first test has run only if its title shows as often as the files define it.
    fn are_all_of_namesakes(&self, test: &DueTest, sightings: &[Sighting]) -> bool {
        let (name, checkout) = (&test.definition.name, &self.workspace.checkout);
        let is_rust = files::extension(&test.file) == "rs";
        let manifest = if is_rust { "Cargo.toml" } else { "package.json" };
        let is_in_new_package = self.work.texts.iter().any(|it| {
            it.before.is_none()
                && files::name(&it.path) == manifest
                && is_within(&test.file, files::parent(&it.path))
        });
        let definitions = |(path, text): (RelPath, String)| {
            let is_alike = match is_in_new_package {
                true => files::name(&path) == files::name(&test.file),
                false => {
                    files::parent(&path).split('/').next()
                        == files::parent(&test.file).split('/').next()
                }
            };
            let is_always_built =
                || rust_modules::conditions(checkout, &path).is_some_and(|it| it.is_empty());
            let is_due = is_alike
                && !is_apart(&path, &text)
                && !is_set_apart(&path)
                && !code::is_sample(&path)
                && (!is_rust || is_always_built());
            let tests = tests_in(self.workspace, &path, is_due.then_some(text));
            tests.iter().filter(|it| it.definition.name == *name && it.guard.is_none()).count()
        };
        let names_no_files = || !sightings.iter().any(|it| files::is_code(it.module));
        let can_be_counted = match is_rust {
            true => is_in_new_package && sightings.iter().all(|it| !it.module.is_empty()),
            false => {
                files::share_a_toolchain("js", &files::extension(&test.file))
                    && (is_in_new_package || self.workspace.test_suites().len() == 1)
                    && names_no_files()
            }
        };
        can_be_counted
            && !sightings.is_empty()
            && self.runs.iter().flat_map(|(runs, _)| runs).all(|run| run.is_full)
            && self.firsts.contains(test)
            && files_with(self.workspace, std::slice::from_ref(name))
                .map(definitions)
                .sum::<usize>()
                > sightings.len()
    }

    /// The test's class, if runners pass it over by its name and nothing inherits or uses it.
    fn stray_class(&self, test: &DueTest) -> Option<String> {
        let Some(Guard::Condition(line)) = &test.guard else { return None };
        let class = test.definition.groups.last()?;
        let is_for_heirs = ["Base", "Abstract", "Mixin"].iter().any(|word| class.contains(word));
        if !line.starts_with(&format!("class {class}")) || is_for_heirs || test.is_misplaced {
            return None;
        }
        let mut users = files_with(self.workspace, std::slice::from_ref(class));
        let is_used = |text: &str| {
            let is_definition = |at: usize| text[..at].ends_with("class ");
            text.contains("__test__") || text.match_indices(class).any(|it| !is_definition(it.0))
        };
        (!users.any(|(_, text)| is_used(&text))).then(|| class.clone())
    }

    /// Whether `mod` lines lead to the test's file. Their conditions are the test's too.
    fn follow_mods(&self, test: &mut DueTest, sightings: &mut Vec<Sighting>) -> bool {
        let module = files::name(test.file.trim_end_matches(".rs").trim_end_matches("/mod"));
        let is_in_it = |it: &Sighting| {
            has_part(&it.module.replace('-', "_").replace('/', "::"), &module.replace('-', "_"))
                || has_part(it.full_name, module)
        };
        if sightings.iter().any(is_in_it) {
            return true;
        }
        let checkout = &self.workspace.checkout;
        let conditions = rust_modules::conditions(checkout, &test.file);
        let guard = conditions.iter().flatten().next().map(|line| match line.contains("feature") {
            true => Guard::Switch(line.clone()),
            false => Guard::Condition(line.clone()),
        });
        test.guard = test.guard.take().or(guard);
        if conditions.is_none() {
            sightings.clear();
        } else if test.guard.is_some() && rust_modules::is_in_names(checkout, &test.file) {
            // These are of other files. Output that names no binaries may hide this one's name.
            sightings.retain(|it| it.module.is_empty());
        }
        conditions.is_some()
    }

    /// Why runs that name all their tests lack this one; `None` if they may have it by another name.
    fn absence(&self, test: &DueTest, is_declared: bool, is_owned: bool) -> Option<Absence> {
        let (path, has_file) = (&test.file, self.names.has_file_of(test));
        let is_plain = PLAINLY_NAMED.contains(&files::extension(path).as_str());
        let is_unspelled = test.naming == Naming::Computed || is_template(test) || !is_plain;
        let text = self.workspace.checkout.text(path).unwrap_or_default();
        let is_apart = is_apart(path, &text);
        if is_owned
            && !is_plain
            && !is_apart
            && test.guard.is_none()
            && classes::is_lacking(self.workspace, &self.names, test, &text)
        {
            return Some(Absence::NotCollected);
        }
        if is_owned && is_unspelled && (has_file != Some(false) || test.is_shared) {
            return None;
        }
        // A function that defines tests may be called, or not.
        let may_be_uncalled = has_file == Some(true)
            && test.naming != Naming::Unmarked
            && files::extension(path) != "py"
            && files::extension(path) != "rs";
        Some(match test.guard.clone() {
            Some(Guard::Switch(line)) if is_owned && !has_word(&line, PLATFORMS) => {
                Absence::Switch(line)
            }
            Some(Guard::Switch(line) | Guard::Condition(line)) => Absence::Condition(line),
            None if !is_owned || !is_plain || is_apart || may_be_uncalled => Absence::Unexplained,
            None if is_declared => Absence::NotCollected,
            None => Absence::NoModLine,
        })
    }
}

/// Whether the tests of this file may be for another runner or platform.
pub(super) fn is_apart(path: &str, text: &str) -> bool {
    let stem = path.rsplit_once('.').map_or(path, |(stem, _)| stem);
    has_word(stem, APART)
        || has_word(stem, PLATFORMS)
        || is_beside_the_product(path)
        || OTHER_RUNNERS.iter().any(|sign| text.contains(sign))
}

/// The import paths of a Go file's module and of its package.
fn go_package(workspace: &Workspace, path: &str) -> Option<(String, String)> {
    let dir = files::parent(path.strip_suffix(".go")?);
    std::path::Path::new(dir).ancestors().filter_map(|it| it.to_str()).find_map(|top| {
        let manifest = workspace.checkout.text(format!("{top}/go.mod").trim_start_matches('/'))?;
        let module = greenlatch_reporters::go_module_name(&manifest)?;
        let package = format!("{module}/{}", dir[top.len()..].trim_start_matches('/'));
        Some((module.to_owned(), package.trim_end_matches('/').to_owned()))
    })
}

fn has_part(path: &str, name: &str) -> bool {
    path.split("::").any(|part| part == name)
}

/// The command with the features or build tags that the line names. It goes `through_us` where its
/// own output would name no test.
fn switched_on(command: &str, line: &str, through_us: bool) -> String {
    let us = if through_us { "greenlatch run -- " } else { "" };
    let features: Vec<_> = line.split('"').skip(1).step_by(2).collect();
    let tags = line.split([' ', '(', ')']).skip(1).filter(|it| it.starts_with(char::is_alphabetic));
    let (runners, option): (&[&str], _) = match &features[..] {
        [] => (&["go test"], format!("-tags {}", tags.collect::<Vec<_>>().join(","))),
        _ if line.contains("not(") => {
            (&["cargo test", "cargo nextest run"], "--no-default-features".into())
        }
        _ => (&["cargo test", "cargo nextest run"], format!("--features {}", features.join(","))),
    };
    match runners.iter().find(|runner| command.contains(**runner)) {
        Some(runner) => command.replacen(runner, &format!("{us}{runner} {option}"), 1),
        None => format!("{us}{} {option}", runners[0]),
    }
}
