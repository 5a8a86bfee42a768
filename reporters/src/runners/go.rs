//! `go test`.

mod console;

use std::path::Path;

use greenlatch_model::config::Suite;
use greenlatch_model::report::TestCase;
use jiff::SignedDuration;

use super::flags::{Effect, Flags};
use super::picking::{Picking, Strategy, Unit, any_of, repeated};
use super::selection::{Operands, Selection};
use super::{Delivery, Instrument, Output, Runner, owned, resolve};
use crate::folder::{self, Folder};

pub static RUNNER: Runner = Runner {
    name: "go",
    commands: &["go test"],
    recognise: Some(recognise),
    discover: |_| Some(Suite::new("go", "go test ./...")),
    flags: FLAGS,
    harmless_variables: &[
        "GOROOT",
        "GOPATH",
        "GOBIN",
        "GOCACHE",
        "GOMODCACHE",
        "GOPROXY",
        "GOSUMDB",
        "GOTOOLCHAIN",
        "GOMAXPROCS",
    ],
    operands: Operands::Paths(|dir| owned(&[if is_only_package(dir) { "." } else { ONE_PACKAGE }])),
    flag_variables: &["GOFLAGS"],
    refine,
    output: Output { console: &["go", "go-json"], sums_up: false, ..Output::PLAIN },
    instrument,
    picking: Picking { endings: &["go"], strategy: Strategy::ByUnit { unit, filter } },
    retry,
    finds: super::test_files::go,
    ..Runner::PLAIN
};

#[rustfmt::skip]
const FLAGS: Flags = Flags {
    harmless: &[
        "-v", "-json", "-count=", "-timeout=", "-p=", "-parallel=", "-cpu=", "-shuffle=", "-cover",
        "-covermode=", "-coverpkg=", "-coverprofile=", "-mod=", "-modcacherw", "-trimpath",
        "-buildvcs", "-fullpath", "-a", "-x", "-bench=", "-benchmem", "-benchtime=", "-cpuprofile=",
        "-memprofile=", "-outputdir=", "-C=",
    ],
    filters: &["-run=", "-skip=", "-short", "-fuzz="],
    stricter: &["-race", "-msan", "-asan"],
    settings: &["-tags=", "-exec=", "-overlay=", "-vet=", "-ldflags=", "-gcflags="],
    fail_fast: &["-failfast"],
    idle: &["-list=", "-c", "-n", "-h"],
    ..Flags::NONE
};

/// Go's own, for a whole package. A longer one is typed out of habit, and hides nothing as a rule.
const USUAL_TIME_LIMIT: SignedDuration = SignedDuration::from_mins(10);

/// Stands for a folder's own package, as a path that holds none of the packages below it.
pub const ONE_PACKAGE: &str = "*.go";

/// `-C` may come before `test`, and a flag may be spelt `-count`, `--count` or `-test.count`.
fn recognise(program: &str, words: &[String]) -> Option<Vec<String>> {
    let at = if words.first()? == "-C" { 2 } else { usize::from(words[0].starts_with("-C=")) };
    let spelt = |word: &String| match word.strip_prefix("--").or(word.strip_prefix('-')) {
        Some(name) if !name.is_empty() => format!("-{}", name.trim_start_matches("test.")),
        _ => word.clone(),
    };
    let is_test = program == "go" && words.get(at)? == "test";
    is_test.then(|| words[..at].iter().chain(&words[at + 1..]).map(spelt).collect())
}

fn refine(selection: &mut Selection) {
    if let Some(dir) = selection.take(&["-C"]).pop() {
        selection.dir = resolve(&selection.dir, dir);
    }
    selection.reclassify(Effect::Idle, |flag| flag.is(&["-count"]) && flag.value() == "0");
    // With a `vendor` folder, `-mod=mod` builds other code, and passes over an outdated copy.
    if selection.dir.ancestors().any(|dir| dir.join("vendor/modules.txt").is_file()) {
        selection
            .reclassify(Effect::Setting, |flag| flag.is(&["-mod"]) && flag.value() != "vendor");
    }
    let limit = selection.flags.iter().rfind(|flag| flag.is(&["-timeout"]));
    let limit = limit.and_then(|flag| flag.value().parse::<SignedDuration>().ok());
    let limit = limit.filter(SignedDuration::is_positive).unwrap_or(USUAL_TIME_LIMIT);
    selection.time_limit = limit.min(USUAL_TIME_LIMIT).as_secs_f64();
    let manifest = folder::read(&selection.dir.join("go.mod")).unwrap_or_default();
    for package in &mut selection.operands {
        let inside = module_name(&manifest).and_then(|module| package.strip_prefix(module));
        if let Some(inside) = inside.filter(|rest| rest.is_empty() || rest.starts_with('/')) {
            *package = format!(".{inside}");
        }
        *package = match package.strip_suffix("/...") {
            Some(tree) => tree.to_owned(),
            None if package.trim_end_matches('/') == "." && is_only_package(&selection.dir) => {
                ".".to_owned()
            }
            None => format!("{}/{ONE_PACKAGE}", package.trim_end_matches('/')),
        };
    }
}

/// Whether the folder is a module of one package, so that `./...` names nothing more.
fn is_only_package(dir: &Path) -> bool {
    const MAX_FOLDERS: usize = 50;
    let has_code = |folder: &Folder| folder.files().any(|name| name.ends_with(".go"));
    let is_searched =
        |name: &&str| !name.starts_with(['.', '_']) && !matches!(*name, "testdata" | "vendor");
    let top = Folder::open(dir, "");
    let mut below: Vec<_> = top.folders().filter(is_searched).map(|name| top.join(name)).collect();
    for _ in 0..MAX_FOLDERS {
        let Some(path) = below.pop() else { return top.has("go.mod") && has_code(&top) };
        let folder = Folder::open(dir, &path);
        if has_code(&folder) {
            return false;
        }
        below.extend(folder.folders().filter(is_searched).map(|name| folder.join(name)));
    }
    false
}

/// The name in the text of a `go.mod`.
pub fn module_name(manifest: &str) -> Option<&str> {
    let rest = manifest.lines().find_map(|line| line.trim().strip_prefix("module"))?;
    Some(rest.split_whitespace().next()?.trim_matches('"'))
}

/// With `-v` the console names every test by itself.
fn instrument(selection: &Selection, _: &Path) -> Option<Instrument> {
    let is_plain = !selection.has(&["-json", "-args", "-v", "-bench", "-fuzz", "-x"]);
    let lists_packages = !selection.operands.is_empty();
    let delivery = Delivery::Stdout(Box::new(console::Console::new(lists_packages)));
    is_plain.then(|| Instrument { flags: owned(&["-json"]), delivery })
}

fn unit(selection: &Selection, file: &Path) -> Option<Unit> {
    let flags = repeated(selection, &["-tags", "-race", "-short", "-mod", "-ldflags"]);
    let words = [owned(&["go", "test", "-count=1"]), flags].concat();
    Some(Unit { dir: file.parent()?.to_owned(), words })
}

fn retry(selection: &Selection, tests: &[&TestCase]) -> Option<Vec<String>> {
    let names = any_of(tests.iter().filter_map(|test| test.full_name.split('/').next()));
    let uncached = (!selection.has(&["-count"])).then(|| "-count=1".to_owned());
    (!selection.has(&["-run", "-args"]))
        .then(|| uncached.into_iter().chain([format!("-run=^{names}$")]).collect())
}

fn filter(names: &[&str]) -> Vec<String> {
    vec![format!("-run=^({})$", names.join("|"))]
}
