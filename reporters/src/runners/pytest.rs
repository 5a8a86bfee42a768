//! pytest.

use std::fs;
use std::path::Path;

use greenlatch_model::syntax::Setting;

use super::configs::{self, Configs};
use super::flags::{Effect, Flags};
use super::picking::{Picking, Strategy, files_for};
use super::selection::{Operands, Selection};
use super::{Boundary, Clues, Excerpt, Instrument, Output, Runner, owned, resolve};
use crate::{folder, settings};

pub static RUNNER: Runner = Runner {
    name: "pytest",
    family: "python",
    commands: &["pytest", "py.test", "pytest-3"],
    discover: |clues| Some(clues.launched("pytest", "pytest")),
    configs: Configs {
        files: FILES,
        holds,
        excluding: &["norecursedirs", "collect_ignore", "collect_ignore_glob", Setting::HOOK],
        including: &["testpaths", "python_files"],
        switches: &[],
    },
    flags: FLAGS,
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
    ..Runner::PLAIN
};

#[rustfmt::skip]
const FLAGS: Flags = Flags {
    harmless: &[
        "-q", "--quiet", "-v", "--verbose", "--verbosity=", "-s", "--capture=", "-r=", "-l",
        "--report-chars=", "--showlocals", "--tb=", "--full-trace", "--xfail-tb", "--show-capture=",
        "--color=", "--code-highlight=", "--no-header", "--no-summary", "--no-fold-skipped",
        "--force-short-summary", "--durations=", "--durations-min=", "--disable-warnings",
        "--disable-pytest-warnings", "-W=", "--pythonwarnings=", "--max-warnings=", "--strict*",
        "--runxfail", "--ff", "--failed-first", "--nf", "--new-first", "--cache-clear", "--pdb",
        "--basetemp=", "--import-mode=", "--assert=", "--setup-show", "--log-*=", "--junit-xml=",
        "--junit-prefix=", "--continue-on-collection-errors", "-n=", "--numprocesses=",
        "--maxprocesses=", "--max-worker-restart=", "--dist=", "--cov=?", "--cov-report=",
        "--cov-config=", "--cov-fail-under=", "--cov-context=", "--cov-precision=", "--cov-append",
        "--cov-branch", "--cov-reset", "--no-cov-on-fail", "--reruns=", "--reruns-delay=",
        "--fail-on-flaky", "--timeout=", "--timeout-method=", "--html=", "--self-contained-html",
        "--json-report", "--json-report-file=", "--asyncio-mode=", "--reuse-db", "--create-db",
        "--nomigrations", "--randomly-seed=", "--random-order", "--instafail", "--forked",
        "--benchmark-disable", "--hypothesis-seed=", "--hypothesis-show-statistics",
        "--snapshot-update",
    ],
    filters: &[
        "-k=", "-m=", "--deselect=", "--ignore=", "--ignore-glob=", "--lf", "--last-failed", "--sw*",
        "--stepwise*", "--lfnf=", "--last-failed-no-failures=", "--testmon", "--picked",
    ],
    widening: &["--doctest-modules", "--doctest-glob=", "--runslow", "--run-slow"],
    settings: &["-c=", "--config-file=", "-o=", "--override-ini=", "-p=", "--rootdir=", "--ds="],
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

fn refine(selection: &mut Selection) {
    const SAFE_TO_DROP: [&str; 6] =
        ["no:cacheprovider", "no:warnings", "no:randomly", "no:sugar", "no:cov", "no:xdist"];
    const LOOKS: [&str; 4] = ["log_", "console_output_style=", "cache_dir=", "junit_"];
    selection.reclassify(Effect::Harmless, |flag| {
        (flag.is(&["-p"]) && SAFE_TO_DROP.contains(&flag.value()))
            || (flag.is(&["-o", "--override-ini"])
                && LOOKS.iter().any(|key| flag.value().starts_with(key)))
    });
}

/// The words of a setting, from the config that pytest would use.
fn setting(dir: &Path, key: &str) -> Vec<String> {
    let read = |file: &&str| {
        let mut all = settings::read(file, &folder::read(&dir.join(file))?)?;
        all.retain(|setting| holds(file, setting));
        (is_own_file(file) || !all.is_empty()).then_some(all)
    };
    let mut files = FILES.iter().filter(|file| !file.ends_with(".py"));
    configs::words(&files.find_map(read).unwrap_or_default(), key)
}

pub fn test_paths(dir: &Path) -> Vec<String> {
    let paths = setting(dir, "testpaths");
    if paths.is_empty() { vec![".".to_owned()] } else { paths }
}

fn filters_by_config(dir: &Path) -> bool {
    let options = FLAGS.read(&setting(dir, "addopts"));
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
    let configured = FLAGS.read(&setting(dir, "addopts"));
    let mut flags = configured.flags.iter().chain(&selection.flags);
    let is_plain = !flags.any(|flag| matches!(flag.effect, Effect::Widens | Effect::Setting))
        && configured.operands.is_empty()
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
    let configured = FLAGS.read(&setting(&selection.dir, "addopts")).flags;
    let count = |names| configured.iter().chain(&selection.flags).filter(|it| it.is(names)).count();
    (count(&["-q", "--quiet"]) >= count(&["-v", "--verbose"]) + 2)
        .then_some("with `-q` twice, in the command or in `addopts`, pytest prints no summary")
}

/// A second `--junitxml` would take the project's own report away.
fn instrument(selection: &Selection, scratch: &Path) -> Option<Instrument> {
    let taken = selection.has(&["--junit-xml"])
        || selection.flags.iter().any(|flag| flag.value() == "no:junitxml")
        || setting(&selection.dir, "addopts").iter().any(|word| word.contains("junit"));
    // Under the newer family `record_property` draws a warning, which a project may make an error.
    let flags = ["--override-ini=junit_family=xunit1", "--junitxml="];
    Instrument::to_file(&flags, scratch.join("report.xml")).filter(|_| !taken)
}

/// A node id that is not found would stop the whole run, so the names go through `-k`.
fn pick(selection: &Selection, files: &[String], names: &[&str]) -> Vec<String> {
    let any = names.join(" or ");
    let flags = ["--continue-on-collection-errors", "--maxfail=0", "-k", &any];
    [owned(&flags), files_for(selection, files)].concat()
}
