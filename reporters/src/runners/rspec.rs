//! RSpec.

use std::path::Path;

use super::configs::{self, Configs};
use super::flags::Flags;
use super::picking::Picking;
use super::selection::{Operands, Selection};
use super::{Instrument, Output, Runner, owned};

pub static RUNNER: Runner = Runner {
    name: "rspec",
    commands: &["rspec", "rake spec"],
    discover: |clues| {
        let has_specs = clues.folder.holds("spec", |name| name.ends_with("_spec.rb"));
        has_specs.then(|| clues.launched("rspec", "rspec"))
    },
    configs: Configs { files: &[".rspec", ".rspec-local"], ..Configs::NONE },
    flags: FLAGS,
    operands: Operands::Paths(|_| owned(&["spec"])),
    flag_variables: &["SPEC_OPTS"],
    filter_variables: &["SPEC"],
    filters_by_config,
    honours_focus: true,
    output: Output {
        console: &["rspec"],
        reports: &["rspec-json", "junit"],
        doubt: |excerpt| excerpt.needs(&["Finished in ", " example"]),
        ..Output::PLAIN
    },
    instrument,
    picking: Picking::whole(&["rb"]),
    ..Runner::PLAIN
};

#[rustfmt::skip]
const FLAGS: Flags = Flags {
    harmless: &[
        "-f=", "--format=", "-o=", "--out=", "--color", "--colour", "--force-color", "--tty", "-b",
        "--backtrace", "-p=#", "--profile=#", "-w", "--warnings", "--order=", "--seed=",
        "--deprecation-out=",
    ],
    filters: &[
        "-e=", "--example=", "-E=", "--example-matches=", "-t=", "--tag=", "--only-failures", "-n",
        "--next-failure", "--exclude-pattern=",
    ],
    settings: &[
        "-P=", "--pattern=", "--default-path=", "-O=", "--options=", "-I=", "-r=", "--require=",
    ],
    fail_fast: &["--fail-fast=#"],
    idle: &["--dry-run", "--init", "-h", "-v"],
    ..Flags::NONE
};

fn filters_by_config(dir: &Path) -> bool {
    let helpers = ["spec/spec_helper.rb", "spec/rails_helper.rb"];
    configs::mentions(dir, RUNNER.configs.files, "--tag")
        || configs::mentions(dir, &helpers, "_excluding")
}

/// Formats on the command line replace those in `.rspec`, which must be left to work.
fn instrument(selection: &Selection, scratch: &Path) -> Option<Instrument> {
    let taken = selection.has(&["-f", "--format", "-o", "--out"])
        || configs::mentions(&selection.dir, RUNNER.configs.files, "-f");
    let flags = ["--format=progress", "--format=json", "--out="];
    Instrument::to_file(&flags, scratch.join("report.json")).filter(|_| !taken)
}
