//! pytest.

use std::fs;
use std::path::Path;

use greenlatch_model::config::Suite;
use greenlatch_model::files;
use greenlatch_model::report::TestCase;
use greenlatch_model::syntax::Setting;

use super::calls::quoted;
use super::configs::{self, Configs};
use super::flags::{Effect, Flag, Flags};
use super::picking::{Picking, Strategy, files_for};
use super::selection::{Operands, Selection};
use super::{
    Boundary, Clues, Excerpt, Instrument, Output, Runner, django, owned, resolve, unittest,
};
use crate::folder;
use crate::settings::{self, FLAGS_KEY};

pub static RUNNER: Runner = Runner {
    name: "pytest",
    family: "python",
    commands: &["pytest", "py.test", "pytest-3"],
    discover: |clues| Some(discover(clues)),
    configs: Configs {
        files: FILES,
        holds,
        excluding: &["norecursedirs", "collect_ignore", "collect_ignore_glob", Setting::HOOK],
        including: &["testpaths", "python_files"],
        switches: &[],
    },
    flags: FLAGS,
    harmless_variables: &["PYTEST_XDIST_*", "PYTEST_THEME*", "PYTEST_DEBUG_TEMPROOT"],
    non_incremental,
    operands: Operands::Paths(test_paths),
    flag_variables: &["PYTEST_ADDOPTS"],
    refine,
    filters_by_config,
    names_all_tests,
    output: Output {
        console: &["pytest"],
        boundary: Boundary::Closes(is_summary),
        doubt,
        naming_flags: Some("-vv --continue-on-collection-errors"),
        why_silent,
        ..Output::PLAIN
    },
    instrument,
    picking: Picking { endings: &["py"], strategy: Strategy::Appended(pick) },
    retry,
    finds: super::test_files::pytest,
    ..Runner::PLAIN
};

#[rustfmt::skip]
const FLAGS: Flags = Flags {
    harmless: &[
        "-q", "--quiet", "-v", "--verbose", "--verbosity=", "-s", "--capture=", "-r=", "-l",
        "--report-chars=", "--showlocals", "--tb=", "--full-trace", "--xfail-tb", "--show-capture=",
        "--color=", "--code-highlight=", "--no-header", "--no-summary", "--no-fold-skipped",
        "--force-short-summary", "--durations=", "--durations-min=", "--disable-warnings",
        "--disable-pytest-warnings", "-W=", "--pythonwarnings=", "--ff", "--failed-first", "--nf",
        "--new-first", "--cache-clear", "--pdb", "--basetemp=", "--assert=", "--setup-show",
        "--log-*=", "--junit-xml=", "--junit-prefix=", "--continue-on-collection-errors", "-n=",
        "--numprocesses=", "--maxprocesses=", "--max-worker-restart=", "--dist=", "--cov-report=",
        "--cov-context=", "--cov-precision=", "--no-cov-on-fail", "--reruns-delay=",
        "--timeout=", "--timeout-method=", "--html=", "--self-contained-html", "--json-report",
        "--json-report-file=", "--reuse-db", "--create-db", "--randomly-seed=", "--random-order",
        "--instafail", "--forked", "--benchmark-disable", "--hypothesis-seed=",
        "--hypothesis-show-statistics", "--snapshot-update",
    ],
    filters: &[
        "-k=", "-m=", "--deselect=", "--ignore=", "--ignore-glob=", "--lf", "--last-failed",
        "--sw*", "--stepwise*", "--lfnf=", "--last-failed-no-failures=", "--testmon", "--picked",
    ],
    stricter: &[
        "--doctest-modules", "--doctest-glob=", "--runslow", "--run-slow", "--strict*",
        "--runxfail", "--fail-on-flaky", "--cov=?", "--cov-fail-under=", "--cov-branch",
    ],
    laxer: &["--reruns="],
    settings: &[
        "-c=", "--config-file=", "-o=", "--override-ini=", "-p=", "--rootdir=", "--ds=",
        "--import-mode=", "--asyncio-mode=", "--nomigrations", "--log-level=", "--max-warnings=", "--cov-config=",
        "--cov-reset", "--cov-append",
    ],
    fail_fast: &["-x", "--exitfirst", "--maxfail="],
    idle: &[
        "--co", "--collect-only", "--setup-only", "--setup-plan", "--fixtures*", "--markers",
        "--cache-show", "-h", "-V",
    ],
    watch: &["-f", "--looponfail"],
};

/// The files that can hold its settings, in the order in which it looks at them. The first four are
/// its alone.
#[rustfmt::skip]
const FILES: &[&str] = &[
    "pytest.toml", ".pytest.toml", "pytest.ini", ".pytest.ini", "pyproject.toml", "tox.ini",
    "setup.cfg", "conftest.py",
];

pub fn is_own_file(name: &str) -> bool {
    FILES[..4].contains(&name)
}

fn holds(file: &str, setting: &Setting) -> bool {
    match file {
        "conftest.py" => setting.is_under("collect") && setting.key() != "reason",
        _ => is_own_file(file) || setting.is_under("pytest"),
    }
}

/// Only `python -m pytest` puts the current folder on the import path.
fn discover(clues @ Clues { folder, manifests, tests, launcher }: &Clues) -> Suite {
    let imports_from = |place: &folder::Folder| {
        let lines = tests.iter().flat_map(|(_, text)| text.lines().map(str::trim_start));
        let imported =
            lines.filter_map(|it| it.strip_prefix("import ").or(it.strip_prefix("from ")));
        let mut modules = imported.filter_map(|it| it.split([' ', '.', ',']).next());
        modules.any(|module| place.has(module) || place.has(&format!("{module}.py")))
    };
    // pytest adds the folder of each test and `conftest.py`, or the one above their package.
    let adds_this_folder = |(path, _): &(String, String)| {
        let mut dir = files::parent(folder.relative(path));
        while !dir.is_empty() && folder.path(dir).join("__init__.py").exists() {
            dir = files::parent(dir);
        }
        dir.is_empty()
    };
    let sets_path = manifests.contains("pythonpath")
        || clues.tests_mention("sys.path")
        || configs::mentions(&folder.path(""), &["conftest.py", "tests/conftest.py"], "sys.path");
    let is_packaged = manifests.contains("[build-system]") || folder.has("setup.py");
    let finds_code = sets_path
        || (is_packaged && !launcher.is_empty())
        || (!manifests.contains("importlib")
            && (folder.has("conftest.py") || tests.iter().all(adds_this_folder)));
    let mut suite = match !finds_code && imports_from(folder) {
        true => clues.launched("pytest", &format!("{} -m pytest", unittest::interpreter(launcher))),
        false => clues.launched("pytest", "pytest"),
    };
    let is_installable = is_packaged || folder.has_any(&["pyproject.toml", "setup.cfg"]);
    if !sets_path && !is_installable && !imports_from(folder) && imports_from(&folder.child("src"))
    {
        suite.command.insert_str(0, "PYTHONPATH=src ");
    }
    // It collects a file of such a name only when it is told to.
    if let [(path, _)] = tests
        && matches!(folder.relative(path), "test.py" | "tests.py")
        && !["testpaths", "python_files"].iter().any(|key| manifests.contains(key))
    {
        suite.command += &format!(" {}", folder.relative(path));
    }
    if manifests.contains("pytest-django") && django::lacks_settings(clues, &suite) {
        suite.command.extend(django::test_settings(clues).map(|module| format!(" --ds={module}")));
    }
    suite
}

pub fn is_configured(clues: &Clues) -> bool {
    let headings = ["[tool.pytest", "[tool:pytest]", "[pytest]"];
    clues.folder.files().any(is_own_file) || headings.iter().any(|it| clues.manifests.contains(it))
}

/// It can run the other Python runners' tests, so a project that names it uses no other.
pub fn is_named(clues: &Clues) -> bool {
    is_configured(clues) || clues.manifests.contains("pytest") || clues.folder.has("conftest.py")
}

/// Whether it is told to find tests in files that are not named as tests.
pub fn searches_other_files(clues: &Clues) -> bool {
    ["--doctest-", "python_files"].iter().any(|key| clues.manifests.contains(key))
}

/// They run only what earlier runs or recent edits suggest.
pub const INCREMENTAL: [&str; 6] =
    ["--lf", "--last-failed", "--sw", "--stepwise", "--testmon", "--picked"];

fn refine(selection: &mut Selection) {
    const SAFE_TO_DROP: [&str; 4] = ["no:cacheprovider", "no:randomly", "no:sugar", "no:xdist"];
    const LOOKS: [&str; 4] = ["log_", "console_output_style=", "cache_dir=", "junit_"];
    let (dir, config) = (selection.dir.clone(), config_for(selection));
    let overrides = |flag: &Flag, key: &str| {
        flag.is(&["-o", "--override-ini"]) && flag.value().starts_with(key)
    };
    let own = selection.flags.extract_if(.., |flag| overrides(flag, "addopts=")).last();
    let own = own.and_then(|flag| shlex::split(&flag.value()["addopts=".len()..]));
    let added = FLAGS.read(&own.unwrap_or_else(|| configs::words(&config, FLAGS_KEY))).flags;
    let added = added.into_iter().map(|flag| {
        let effect = if flag.is(&INCREMENTAL) { Effect::Incremental } else { flag.effect };
        Flag { variable: Some(FLAGS_KEY), effect, ..flag }
    });
    selection.flags.splice(..0, added);
    selection.reclassify(Effect::Harmless, |flag| {
        (flag.is(&["-p"]) && SAFE_TO_DROP.contains(&flag.value()))
            || (flag.is(&["--rootdir"]) && resolve(&dir, flag.value()) == dir)
            || LOOKS.iter().any(|key| overrides(flag, key))
    });
    let has_timeout = !configs::words(&config, "timeout").is_empty();
    selection.limit_time(&["--timeout"], (!has_timeout).then_some(f64::INFINITY));
    weigh_warnings(selection, &configs::words(&config, "filterwarnings"));
    weigh_coverage(selection);
}

/// Hiding warnings is harmless where none is an error.
fn weigh_warnings(selection: &mut Selection, filters: &[String]) {
    let is_filter = |flag: &Flag| flag.is(&["-W", "--pythonwarnings"]);
    let raises = |flag: &Flag| is_filter(flag) && flag.value().starts_with("error");
    if filters.iter().any(|it| it.starts_with("error")) || selection.flags.iter().any(raises) {
        selection.reclassify(Effect::Laxer, is_filter);
    }
    selection.reclassify(Effect::Stricter, raises);
    // It also switches off the marks by which single tests make warnings errors.
    selection.reclassify(Effect::Laxer, |flag| flag.is(&["-p"]) && flag.value() == "no:warnings");
}

/// Coverage bears on the result only where it has a floor.
fn weigh_coverage(selection: &mut Selection) {
    const PLACES: [&str; 4] = [".coveragerc", "pyproject.toml", "setup.cfg", "tox.ini"];
    let is_off =
        |flag: &Flag| flag.is(&["--no-cov"]) || (flag.is(&["-p"]) && flag.value() == "no:cov");
    let concerns_it = |flag: &Flag| flag.name.starts_with("--cov") || is_off(flag);
    if !selection.flags.iter().any(concerns_it) {
        return;
    }
    if configs::mentions(&selection.dir, &PLACES, "fail_under") {
        selection.reclassify(Effect::Setting, |flag| flag.is(&["--cov-fail-under"]));
    } else if !selection.has(&["--cov-fail-under", "--cov-config"]) {
        return selection.reclassify(Effect::Harmless, concerns_it);
    }
    // Each further source, such as the tests themselves, may lift the figure over the floor.
    let first = selection.flags.iter().find(|flag| flag.is(&["--cov"])).cloned();
    let is_further = |flag: &Flag| flag.is(&["--cov"]) && !first.iter().any(|it| it.equals(flag));
    selection.reclassify(Effect::Setting, is_further);
    let is_on = first.is_some();
    selection.reclassify(if is_on { Effect::Laxer } else { Effect::Harmless }, is_off);
}

fn non_incremental(selection: &Selection) -> Option<String> {
    selection.with(Effect::Incremental).next()?;
    let mut words = configs::words(&config_for(selection), FLAGS_KEY);
    words.retain(|word| !INCREMENTAL.contains(&word.as_str()));
    Some(quoted(["-o", &format!("addopts={}", quoted(words.iter().map(String::as_str)))]))
}

/// The config is looked for from the first path upwards.
fn config_for(selection: &Selection) -> Vec<Setting> {
    let start = resolve(&selection.dir, selection.operands.first().map_or(".", String::as_str));
    let mut folders = start.ancestors().take_while(|dir| dir.starts_with(&selection.dir));
    folders.find_map(config_in).unwrap_or_default()
}

/// The settings in the config that pytest would take from this folder.
fn config_in(dir: &Path) -> Option<Vec<Setting>> {
    first_config(dir, FILES)
}

fn first_config(dir: &Path, files: &[&str]) -> Option<Vec<Setting>> {
    let read = |file: &&str| {
        let mut all = settings::read(file, &folder::read(&dir.join(file))?)?;
        all.retain(|setting| holds(file, setting));
        (is_own_file(file) || !all.is_empty()).then_some(all)
    };
    files.iter().filter(|file| !file.ends_with(".py")).find_map(read)
}

/// pytest reads one config only. These are the settings that a `pytest.ini` hides, in its own form.
pub fn replaced_by(file: &Path) -> Option<String> {
    let at = FILES.iter().position(|own| file.ends_with(own) && own.ends_with("pytest.ini"))?;
    let hidden = first_config(file.parent()?, &FILES[at + 1..])?;
    let lines = hidden.iter().map(|one| format!("{} = {}\n", one.key(), one.value));
    Some(format!("[pytest]\n{}", lines.collect::<String>()))
}

fn setting(dir: &Path, key: &str) -> Vec<String> {
    configs::words(&config_in(dir).unwrap_or_default(), key)
}

pub fn test_paths(dir: &Path) -> Vec<String> {
    let paths = setting(dir, "testpaths");
    if paths.is_empty() { vec![".".to_owned()] } else { paths }
}

fn filters_by_config(dir: &Path) -> bool {
    let options = FLAGS.read(&setting(dir, FLAGS_KEY));
    let hooks = ["conftest.py", "tests/conftest.py", "test/conftest.py"];
    options.flags.iter().any(|flag| flag.is(&["-k", "-m", "--deselect"]))
        || configs::mentions(dir, &hooks, "pytest_deselected")
}

/// `pytest tests/` is all of `pytest` where no test file lies elsewhere. A setting or a plug-in's
/// flag may make other files tests, and a large tree is not searched.
fn names_all_tests(selection: &Selection) -> bool {
    const MAX_ENTRIES: usize = 5000;
    const UNSEARCHED: [&str; 5] = ["node_modules", "__pycache__", "build", "dist", "venv"];
    let dir = &selection.dir;
    let named: Vec<_> = selection.operands.iter().map(|path| resolve(dir, path)).collect();
    let collects =
        |flag: &Flag| flag.effect == Effect::Setting || flag.name.starts_with("--doctest");
    let is_plain = !selection.flags.iter().any(collects)
        && FLAGS.read(&setting(dir, FLAGS_KEY)).operands.is_empty()
        && ["python_files", "testpaths", "norecursedirs"]
            .iter()
            .all(|key| setting(dir, key).is_empty())
        && !configs::mentions(dir, &["conftest.py"], "pytest_collect_file");
    if !is_plain || !named.iter().all(|path| path.is_dir()) {
        return false;
    }
    let (mut pending, mut seen) = (vec![dir.clone()], 0);
    while let Some(folder) = pending.pop() {
        for entry in fs::read_dir(folder).into_iter().flatten().flatten() {
            let (path, name) = (entry.path(), entry.file_name().to_string_lossy().into_owned());
            seen += 1;
            let is_test = name.ends_with("_test.py")
                || (name.starts_with("test") && name.ends_with(".txt"))
                || (name.starts_with("test_") && name.ends_with(".py"));
            if is_test || seen > MAX_ENTRIES {
                return false;
            }
            let is_skipped = name.starts_with('.') || UNSEARCHED.contains(&name.as_str());
            if !is_skipped
                && path.is_dir()
                && !named.contains(&path)
                && !path.join("pyvenv.cfg").exists()
            {
                pending.push(path);
            }
        }
    }
    true
}

fn is_summary(line: &str) -> bool {
    let line = line.trim_matches(['=', ' ']);
    let Some((counts, time)) = line.rsplit_once(" in ") else { return false };
    let seconds = time.split(' ').next().and_then(|time| time.strip_suffix('s'));
    (counts.starts_with(|c: char| c.is_ascii_digit()) || counts == "no tests ran")
        && seconds.is_some_and(|seconds| seconds.parse::<f64>().is_ok())
}

/// An interrupt, `pytest.exit` and a coverage failure all leave a clean summary, and say so just
/// before it. `-s` prints no progress, so the start of the session will do as well.
fn doubt(excerpt: &Excerpt) -> Option<&'static str> {
    if !excerpt.text.lines().any(is_summary) {
        return Some("the output does not show pytest's summary");
    }
    let reached_end = !excerpt.cut
        || ["[100%]", "test session starts"].iter().any(|mark| excerpt.text.contains(mark));
    (!reached_end).then_some("the output does not show that the run reached `[100%]`")
}

fn why_silent(selection: &Selection) -> Option<&'static str> {
    let count = |names| selection.flags.iter().filter(|it| it.is(names)).count();
    (count(&["-q", "--quiet"]) >= count(&["-v", "--verbose"]) + 2)
        .then_some("with `-q` twice, in the command or in `addopts`, pytest prints no summary")
}

/// A second `--junitxml` would take the project's own report away.
fn instrument(selection: &Selection, scratch: &Path) -> Option<Instrument> {
    let taken = selection.has(&["--junit-xml"])
        || selection.flags.iter().any(|flag| flag.value() == "no:junitxml");
    // Under the newer family `record_property` draws a warning, which a project may make an error.
    let flags = ["--override-ini=junit_family=xunit1", "--junitxml="];
    Instrument::to_file(&flags, scratch.join("report.xml")).filter(|_| !taken)
}

/// Its cache knows the failures exactly. `-k` also finds a name in longer ones.
fn retry(selection: &Selection, tests: &[&TestCase]) -> Option<Vec<String>> {
    if !selection.flags.iter().any(|flag| flag.value() == "no:cacheprovider") {
        return Some(owned(&["--last-failed", "--last-failed-no-failures=none"]));
    }
    let names: Vec<_> = tests.iter().filter_map(|test| test.name.split('[').next()).collect();
    (!selection.has(&["-k"])).then(|| owned(&["-k", &names.join(" or ")]))
}

/// A node id that is not found would stop the whole run, so the names go through `-k`.
fn pick(selection: &Selection, files: &[String], names: &[&str]) -> Vec<String> {
    let any = names.join(" or ");
    let flags = ["--continue-on-collection-errors", "--maxfail=0", "-k", &any];
    [owned(&flags), files_for(selection, files)].concat()
}
