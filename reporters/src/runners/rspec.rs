//! RSpec.

use std::path::Path;

use super::configs::{self, Configs};
use super::flags::{Effect, Flags};
use super::picking::Picking;
use super::selection::{Operands, Selection};
use super::{Instrument, Output, Runner, owned};

pub static RUNNER: Runner = Runner {
    name: "rspec",
    commands: &["rspec", "rake spec"],
    discover: |clues| {
        let has_specs = clues.folder.holds("spec", |name| name.ends_with("_spec.rb"));
        // minitest has specs too.
        let is_other = clues.manifests.contains("minitest") && !clues.manifests.contains("rspec");
        let command = if is_other && !clues.folder.has(".rspec") { "rake" } else { "rspec" };
        has_specs.then(|| clues.launched(command, command))
    },
    configs: Configs { files: &[".rspec", ".rspec-local"], ..Configs::NONE },
    flags: FLAGS,
    operands: Operands::Paths(|_| owned(&["spec"])),
    flag_variables: &["SPEC_OPTS"],
    filter_variables: &["SPEC"],
    refine,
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
    finds: |path| path.ends_with("_spec.rb"),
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

/// Its Rake task spells the default pattern out.
fn refine(selection: &mut Selection) {
    const DEFAULT: &str = "spec/**{,/*/**}/*_spec.rb";
    selection.reclassify(Effect::Harmless, |it| it.is(&["--pattern"]) && it.value() == DEFAULT);
}

fn filters_by_config(dir: &Path) -> bool {
    let helpers = ["spec/spec_helper.rb", "spec/rails_helper.rb"];
    configs::mentions(dir, RUNNER.configs.files, "--tag")
        || configs::mentions(dir, &helpers, "_excluding")
}

/// Only the JSON shows an example that has called `exit`. Formats on the command line replace those
/// in the options files, so these are repeated. `SPEC_OPTS` would replace ours.
fn instrument(selection: &Selection, scratch: &Path) -> Option<Instrument> {
    const FORMATS: &[&str] = &["-f", "--format", "-o", "--out"];
    let chosen: Vec<_> = selection.flags.iter().filter(|flag| flag.is(FORMATS)).collect();
    if chosen.iter().any(|flag| flag.variable.is_some()) {
        return None;
    }
    let texts = configs::texts(&selection.dir, RUNNER.configs.files);
    let formats_in = |text: &String| {
        let flags = FLAGS.read(&shlex::split(text)?).flags.into_iter().filter(|it| it.is(FORMATS));
        let words: Vec<_> =
            flags.flat_map(|flag| [vec![flag.name], flag.values].concat()).collect();
        (!words.is_empty()).then_some(words)
    };
    let is_template = texts.iter().any(|text| text.contains("<%") && text.contains("-f"));
    let own = match texts.iter().rev().find_map(formats_in) {
        _ if !chosen.is_empty() => Vec::new(),
        _ if is_template => return None,
        configured => configured.unwrap_or_else(|| owned(&["--format=progress"])),
    };
    let flags: Vec<_> = own.iter().map(String::as_str).chain(["--format=json", "--out="]).collect();
    Instrument::to_file(&flags, scratch.join("report.json"))
}
