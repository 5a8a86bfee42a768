//! Programs of the project that its tests start, and that no test command builds: Go's in `bin`, and
//! cargo's under another runner or profile.

use std::fs;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use greenlatch_model::config::Suite;
use greenlatch_model::files::{self, FileKind, FileKinds};
use greenlatch_model::report::OtherCode;
use greenlatch_model::text::one_line;
use greenlatch_model::{RelPath, slashed};

use crate::folder;
use crate::runners::go::module_name;
use crate::runners::resolve;

const STARTERS: [&str; 6] =
    ["os/exec", "subprocess", "child_process", "execa", "Command::new", "@test"];

/// A test with one of these builds the program for itself, wherever it puts it.
const BUILDS: [&str; 2] = [r#""go", "build""#, r#""build", "-o""#];

/// One that a test names by its folder and its name, and that is older than its source.
pub fn old_program<Paths: Iterator<Item = RelPath>>(
    root: &Path,
    suite: &Suite,
    paths: impl Fn() -> Paths,
) -> Option<OtherCode> {
    let mut tops = vec![resolve(root, &suite.dir), resolve(root, ".")];
    tops.dedup();
    let of_go = tops.iter().filter(|top| top.join("go.mod").is_file());
    let of_go = of_go.flat_map(|top| ["bin", "build", ""].map(|it| (top, top.join(it))));
    let of_cargo = tops
        .iter()
        .flat_map(|top| ["target/release", "target/debug"].map(|it| (top, top.join(it))));
    of_go.chain(of_cargo).find_map(|(top, place)| {
        let entries = fs::read_dir(&place).ok()?.flatten().map(|it| it.path());
        let mut programs =
            entries.filter(|it| it.is_file() && it.extension().is_none_or(|it| it == "exe"));
        programs.find_map(|program| {
            let is_named = || is_started(root, suite, (top, &program), paths());
            let (source, build) = match place.starts_with(top.join("target")) {
                true => newer_in_cargo(&program).filter(|_| is_named()),
                false if paths().any(|it| root.join(&it) == program) || !is_named() => None,
                false => newer_in_go(top, &program, paths().map(|it| root.join(&it))),
            }?;
            let shown = |path: &Path| Some(one_line(&slashed(path.strip_prefix(root).ok()?), 120));
            let dir = shown(top).filter(|it| !it.is_empty()).unwrap_or(".".into());
            let build = Suite { dir, ..Suite::new("", build) }.command_from_root();
            Some(OtherCode::OldBuild { output: shown(&program)?, source: shown(&source)?, build })
        })
    })
}

fn modified(path: &Path) -> Option<SystemTime> {
    path.metadata().and_then(|it| it.modified()).ok()
}

/// Cargo lists a program's sources in a file beside it.
fn newer_in_cargo(program: &Path) -> Option<(PathBuf, String)> {
    let list = folder::read(&program.with_extension("d"))?;
    let list = list.lines().next()?.split_once(": ")?.1.replace("\\ ", "\0");
    let mut sources = list.split(' ').map(|it| PathBuf::from(it.replace('\0', " ")));
    let source = sources.find(|it| {
        it.extension().is_some_and(|it| it == "rs") && modified(it) > modified(program)
    })?;
    let profile = if program.parent()?.ends_with("release") { " --release" } else { "" };
    Some((source, format!("cargo build{profile} --bin {}", program.file_stem()?.to_str()?)))
}

/// Go writes the path of a program's package into it.
fn newer_in_go(
    top: &Path,
    program: &Path,
    mut paths: impl Iterator<Item = PathBuf>,
) -> Option<(PathBuf, String)> {
    let is_source = |name: &str| name.ends_with(".go") && !name.ends_with("_test.go");
    let built = modified(program);
    let source = paths.find(|it| {
        it.starts_with(top) && it.to_str().is_some_and(is_source) && modified(it) > built
    })?;
    let module = format!("path\t{}", module_name(&folder::read(&top.join("go.mod"))?)?);
    let bytes = fs::read(program).ok()?;
    let package = String::from_utf8_lossy(&bytes).split_once(&module)?.1.lines().next()?.to_owned();
    let words =
        ["go", "build", "-o", &slashed(program.strip_prefix(top).ok()?), &format!(".{package}")];
    Some((source, shlex::try_join(words).ok()?))
}

/// Whether a test that starts programs spells the path's last two parts, in one string or in two.
fn is_started(
    root: &Path,
    suite: &Suite,
    (top, program): (&Path, &Path),
    paths: impl Iterator<Item = RelPath>,
) -> bool {
    let parts = [program.parent().and_then(Path::file_name), program.file_stem()];
    let parts = parts.map(|it| it.and_then(|it| it.to_str()).unwrap_or_default());
    let kinds = FileKinds::default();
    let tests = paths
        .filter(|it| files::is_code(it) && kinds.of(it) == FileKind::Test && suite.depends_on(it));
    tests.filter_map(|it| folder::read(&root.join(&it))).any(|text| {
        let is_code =
            |line: &&str| !["//", "# "].iter().any(|it| line.trim_start().starts_with(it));
        let text = Vec::from_iter(text.lines().filter(is_code)).join("\n");
        let words = text.split(|c: char| !c.is_alphanumeric() && !"-_".contains(c));
        let words = words.filter(|it| !it.is_empty());
        STARTERS.iter().any(|it| text.contains(it))
            && !BUILDS.iter().any(|it| text.contains(it))
            && match program.parent() == Some(top) {
                true => ['"', '\'', ' ']
                    .iter()
                    .any(|end| text.contains(&format!("./{}{end}", parts[1]))),
                false => Vec::from_iter(words).windows(2).any(|pair| pair == parts),
            }
    })
}
