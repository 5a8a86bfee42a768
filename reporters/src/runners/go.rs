//! `go test`.

mod console;

use std::path::Path;

use greenlatch_model::config::Suite;

use super::flags::{Effect, Flags};
use super::picking::{Picking, Strategy, Unit, repeated};
use super::selection::{Operands, Selection};
use super::{Delivery, Instrument, Output, Runner, owned, resolve};

pub static RUNNER: Runner = Runner {
    name: "go",
    commands: &["go test"],
    discover: |_| Some(Suite::new("go", "go test ./...")),
    flags: FLAGS,
    operands: Operands::Paths(|_| owned(&[ONE_PACKAGE])),
    flag_variables: &["GOFLAGS"],
    refine,
    output: Output { console: &["go", "go-json"], sums_up: false, ..Output::PLAIN },
    instrument,
    picking: Picking { endings: &["go"], strategy: Strategy::ByUnit { unit, filter } },
    ..Runner::PLAIN
};

#[rustfmt::skip]
const FLAGS: Flags = Flags {
    harmless: &[
        "-v", "-json", "-count=", "-timeout=", "-p=", "-parallel=", "-cpu=", "-shuffle=", "-race",
        "-cover", "-covermode=", "-coverpkg=", "-coverprofile=", "-vet=", "-mod=", "-modcacherw",
        "-trimpath", "-buildvcs", "-ldflags=", "-gcflags=", "-fullpath", "-a", "-x", "-bench=",
        "-benchmem", "-benchtime=", "-cpuprofile=", "-memprofile=", "-outputdir=", "-C=",
    ],
    filters: &["-run=", "-skip=", "-short", "-test.run=", "-test.skip=", "-test.short", "-fuzz="],
    settings: &["-tags=", "-exec=", "-overlay="],
    fail_fast: &["-failfast"],
    idle: &["-list=", "-c", "-n", "-h"],
    ..Flags::NONE
};

/// Stands for a folder's own package, as a path that holds none of the packages below it.
const ONE_PACKAGE: &str = "*.go";

fn refine(selection: &mut Selection) {
    if let Some(dir) = selection.take(&["-C"]).pop() {
        selection.dir = resolve(&selection.dir, dir);
    }
    selection.reclassify(Effect::Idle, |flag| flag.is(&["-count"]) && flag.value() == "0");
    for package in &mut selection.operands {
        *package = match package.strip_suffix("/...") {
            Some(tree) => tree.to_owned(),
            None => format!("{}/{ONE_PACKAGE}", package.trim_end_matches('/')),
        };
    }
}

/// With `-v` the console names every test by itself.
fn instrument(selection: &Selection, _: &Path) -> Option<Instrument> {
    let is_plain = !selection.has(&["-json", "-args", "-v", "-test.v", "-bench", "-fuzz", "-x"]);
    let lists_packages = !selection.operands.is_empty();
    let delivery = Delivery::Stdout(Box::new(console::Console::new(lists_packages)));
    is_plain.then(|| Instrument { flags: owned(&["-json"]), delivery })
}

fn unit(selection: &Selection, file: &Path) -> Option<Unit> {
    let flags = repeated(selection, &["-tags", "-race", "-short", "-mod", "-ldflags"]);
    let words = [owned(&["go", "test", "-count=1"]), flags].concat();
    Some(Unit { dir: file.parent()?.to_owned(), words })
}

fn filter(names: &[&str]) -> Vec<String> {
    vec![format!("-run=^({})$", names.join("|"))]
}
