//! Django's `manage.py test`.

use super::flags::Flags;
use super::picking::{Picking, Strategy};
use super::{Runner, pytest, unittest};

pub static RUNNER: Runner = Runner {
    name: "django",
    family: "python",
    commands: &["manage.py test", "django-admin test", "django test"],
    discover: |clues| {
        let suite = clues.launched("django", &format!("{} manage.py test", unittest::PYTHON));
        (clues.folder.has("manage.py") && !pytest::is_named(clues)).then_some(suite)
    },
    flags: FLAGS,
    refine: |selection| selection.operands.retain(|label| label != "."),
    output: unittest::OUTPUT,
    picking: Picking {
        endings: &["py"],
        strategy: Strategy::Appended(|_, _, names| unittest::pick(&["-v", "2"], names)),
    },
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
