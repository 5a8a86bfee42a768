//! `go test`.

use std::collections::HashMap;
use std::path::Path;

use serde::Deserialize;

use super::flags::{Effect, Flags};
use super::picking::{Picking, Unit, Way, repeated};
use super::selection::{Operands, Selection};
use super::{Delivery, Instrument, Output, Render, Runner, after, owned, resolve};

pub static RUNNER: Runner = Runner {
    name: "go",
    commands: &["go test"],
    recognise: |program, words| after("test", words).filter(|_| program == "go"),
    flags: FLAGS,
    operands: Operands::Paths(|_| owned(&[ONE_PACKAGE])),
    flag_variables: &["GOFLAGS"],
    refine,
    output: Output { console: &["go", "go-json"], sums_up: false, ..Output::PLAIN },
    instrument,
    picking: Picking { endings: &["go"], way: Way::ByUnit { unit, filter } },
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
    selection.regard(Effect::Idle, |flag| flag.is(&["-count"]) && flag.value() == "0");
    for package in &mut selection.operands {
        *package = match package.strip_suffix("/...") {
            Some(tree) => tree.to_owned(),
            None => format!("{}/{ONE_PACKAGE}", package.trim_end_matches('/')),
        };
    }
}

fn instrument(selection: &Selection, _: &Path) -> Option<Instrument> {
    let console = Console { verbose: selection.has(&["-v", "-bench"]), held: HashMap::new() };
    let delivery = Delivery::Stdout(Box::new(console));
    (!selection.has(&["-json", "-args"])).then(|| Instrument { flags: owned(&["-json"]), delivery })
}

fn unit(selection: &Selection, file: &Path) -> Option<Unit> {
    let flags = repeated(selection, &["-tags", "-race", "-short", "-mod", "-ldflags"]);
    let words = [owned(&["go", "test", "-count=1"]), flags].concat();
    Some(Unit { dir: file.parent()?.to_owned(), words })
}

fn filter(names: &[&str]) -> Vec<String> {
    vec![format!("-run=^({})$", names.join("|"))]
}

/// Rebuilds the console from JSON events. Without `-v`, a test's output shows only if it fails.
struct Console {
    verbose: bool,
    held: HashMap<(String, String), String>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "PascalCase")]
struct Event {
    action: String,
    package: String,
    test: String,
    output: String,
}

impl Render for Console {
    fn render(&mut self, line: &[u8]) -> Vec<u8> {
        const MOST_HELD: usize = 1 << 20;
        let Ok(Event { action, package, test, output }) = serde_json::from_slice(line) else {
            return line.to_vec();
        };
        let shown = match action.as_str() {
            _ if self.verbose => output,
            _ if output == "PASS\n" || output.starts_with("=== ") => String::new(),
            // A panic or a time-out ends the package and leaves its tests without a verdict.
            _ if test.is_empty() && output.starts_with("FAIL\t") => {
                let cut_short = self.held.extract_if(|(owner, _), _| *owner == package);
                cut_short.map(|(_, text)| text).chain([output]).collect()
            }
            _ if test.is_empty() => output,
            "output" => {
                let held = self.held.entry((package, test)).or_default();
                held.push_str(&output);
                if held.len() > MOST_HELD { std::mem::take(held) } else { String::new() }
            }
            "fail" => self.held.remove(&(package, test)).unwrap_or_default(),
            "pass" | "skip" => {
                self.held.remove(&(package, test));
                String::new()
            }
            _ => String::new(),
        };
        shown.into_bytes()
    }
}
