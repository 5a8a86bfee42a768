//! Django's `manage.py test`.

use greenlatch_model::config::Suite;

use super::flags::Flags;
use super::picking::{Picking, Strategy};
use super::{Clues, Runner, configs, pytest, unittest};

pub static RUNNER: Runner = Runner {
    name: "django",
    family: "python",
    commands: &["manage.py test", "django-admin test", "django test"],
    discover,
    flags: FLAGS,
    refine: |selection| selection.operands.retain(|label| label != "."),
    output: unittest::OUTPUT,
    picking: Picking {
        endings: &["py"],
        strategy: Strategy::Appended(|_, _, names| unittest::pick(&["-v", "2"], names)),
    },
    retry: |_, tests| Some(unittest::retry(&["-v", "2"], tests)),
    finds: super::test_files::unittest,
    ..Runner::PLAIN
};

#[rustfmt::skip]
const FLAGS: Flags = Flags {
    harmless: &[
        "-v=", "--verbosity=", "--noinput", "--keepdb", "--parallel=?", "--shuffle=#", "-r",
        "--reverse", "-b", "--buffer", "--timing", "--durations=", "-d", "--debug-sql",
        "--no-color", "--force-color", "--traceback", "--no-faulthandler",
    ],
    filters: &["-k=", "--tag=", "--exclude-tag="],
    settings: &["-p=", "--pattern=", "--settings=", "--testrunner=", "--debug-mode"],
    fail_fast: &["--failfast"],
    idle: &["-h"],
    ..Flags::NONE
};

/// A library has no `manage.py`. It brings a script for its tests, or settings among them.
fn discover(clues @ Clues { folder, .. }: &Clues) -> Option<Suite> {
    let python = unittest::PYTHON;
    let runs_django = |script: &&str| configs::mentions(&folder.path(""), &[script], "django");
    let script =
        || ["runtests.py", "run_tests.py", "tests/runtests.py"].into_iter().find(runs_django);
    let command = if pytest::is_named(clues) {
        return None;
    } else if folder.has("manage.py") {
        format!("{python} manage.py test")
    } else if let Some(script) = script() {
        format!("{python} {script}")
    } else {
        format!("{python} -m django test --settings={}", test_settings(clues)?)
    };
    Some(clues.launched("django", &command))
}

/// The module of settings that lies among the tests.
pub fn test_settings(clues: &Clues) -> Option<String> {
    #[rustfmt::skip]
    const PLACES: &[&str] = &[
        "tests/settings", "tests/test_settings", "test_settings", "tests/testapp/settings",
        "testapp/settings", "tests/settings/__init__",
    ];
    let is_one = |place: &&&str| {
        configs::mentions(&clues.folder.path(""), &[&format!("{place}.py")], "INSTALLED_APPS")
    };
    PLACES.iter().find(is_one).map(|place| place.trim_end_matches("/__init__").replace('/', "."))
}

/// Whether the tests need Django's settings, and nothing gives them to the suite's command.
pub fn lacks_settings(clues: &Clues, suite: &Suite) -> bool {
    const SIGNS: [&str; 4] =
        ["DJANGO_SETTINGS_MODULE", "settings.configure", "--ds", "django.setup"];
    const SET_UP: [&str; 4] = ["conftest.py", "tests/conftest.py", "tests/__init__.py", ".env"];
    let gives_them = |sign: &&str| {
        let config =
            clues.folder.read_all(|name| name != "tox.ini" && pytest::RUNNER.configs.include(name));
        let in_tox = clues.folder.read("tox.ini");
        config.contains(sign)
            || in_tox.split("[pytest]").nth(1).is_some_and(|section| section.contains(sign))
            || suite.command.contains(sign)
            || clues.tests_mention(sign)
            || configs::mentions(&clues.folder.path(""), &SET_UP, sign)
    };
    suite.name != RUNNER.name
        && !clues.folder.has("manage.py")
        && (clues.tests_mention("django.test") || clues.tests_mention("django_db"))
        && !SIGNS.iter().any(gives_them)
}
