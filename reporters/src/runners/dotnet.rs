//! `dotnet test`. Its results are read from the files that a suite's `report` names.

use super::flags::Flags;
use super::picking::Picking;
use super::selection::Operands;
use super::{Output, Runner};

pub static RUNNER: Runner = Runner {
    name: "dotnet",
    commands: &["dotnet test"],
    flags: FLAGS,
    harmless_variables: &["DOTNET_ROOT", "DOTNET_NOLOGO", "DOTNET_CLI_*", "NUGET_*"],
    operands: Operands::Lists,
    output: Output {
        reports: &["junit", "trx", "nunit", "xunit", "ctrf"],
        // It sums up each project, and a project that does not build writes no report.
        doubt: |_| Some("only the exit status tells whether every project was built"),
        sums_up: false,
        ..Output::PLAIN
    },
    picking: Picking::whole(&["cs"]),
    ..Runner::PLAIN
};

#[rustfmt::skip]
const FLAGS: Flags = Flags {
    harmless: &[
        "-v=", "--verbosity=", "-l=", "--logger=", "--nologo", "--no-restore",
        "--results-directory=", "--collect=", "--blame", "--blame-hang", "--blame-crash",
        "--blame-hang-timeout=", "--tl",
    ],
    filters: &["--filter=", "-f=", "--framework="],
    settings: &["-s=", "--settings=", "--no-build", "-c=", "--configuration="],
    idle: &["-t", "--list-tests", "-h"],
    ..Flags::NONE
};
