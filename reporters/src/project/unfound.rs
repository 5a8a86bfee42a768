//! New tests that a suite's runner never gets to, in languages whose runs name few tests or none.
//! The file's name tells, or what the build has left behind.

use std::cmp::Reverse;
use std::fs;
use std::path::{Path, PathBuf};

use greenlatch_model::config::Suite;
use greenlatch_model::event::FileChange;
use greenlatch_model::files;

use crate::narrowing::cpp;
use crate::runners::builds::{self, BuildFolder};
use crate::runners::calls::Call;
use crate::runners::{configs, dart, mix, zig};
use crate::{Project, folder};

/// A larger build folder is not searched.
const MAX_ENTRIES: usize = 50_000;
/// How many of the latest binaries in Zig's cache are read.
const MAX_BINARIES: usize = 20;

/// A test that a passing run of its suite has not had.
pub struct Unfound {
    /// Its name in the source.
    pub name: String,
    /// Its first line, from 1.
    pub line: u32,
    /// The build files name it, so it may be meant for another platform or option.
    pub is_conditional: bool,
}

impl Unfound {
    /// Whether the change adds a test in one of these languages.
    pub fn may_lie_in(change: &FileChange) -> bool {
        first_new_test(change).is_some()
    }
}

impl Project<'_> {
    /// The first test that the change adds, if the suite passes it over.
    pub fn unfound_test(&self, suite: &Suite, change: &FileChange) -> Option<Unfound> {
        let (path, (name, line)) = (&*change.path, first_new_test(change)?);
        let calls = self.calls_started_by(suite);
        let of = |runner| calls.iter().find(|call| call.runner() == Some(runner));
        let is_elsewhere = || self.may_collect(suite, &[path]) == [false];
        let mut is_conditional = false;
        let is_unfound = match &*files::extension(path) {
            "ex" | "exs" => {
                let keys = ["test_pattern", "test_load_filters"];
                let dir = &of(&mix::RUNNER)?.dir;
                !keys.iter().any(|key| configs::mentions(dir, &["mix.exs"], key))
                    && (!path.ends_with("_test.exs") || is_elsewhere())
            }
            "dart" => {
                let dir = &of(&dart::RUNNER)?.dir;
                !path.ends_with("_test.dart")
                    && !configs::mentions(dir, dart::RUNNER.configs.files, "filename:")
                    && !folder::has_code(dir, "dart", |it| it.contains(files::name(path)))
            }
            "zig" => !is_in_zig_cache(of(&zig::RUNNER)?, &name)?,
            _ if cpp::is_header(path) => {
                let source = calls.iter().find_map(builds::used_by)?.source;
                let includes_it = |folder: &folder::Folder, other: &str| {
                    cpp::is_cpp(other)
                        && other != files::name(path)
                        && folder.read(other).contains(files::name(path))
                };
                folder::Folder::open(&source, "").search(|_| true, includes_it)
                    == folder::Search::Absent
            }
            _ => {
                let build = calls.iter().find_map(builds::used_by)?;
                let targets = targets_with(&build, files::name(path), &name)?;
                is_conditional = targets.is_empty() && is_named_to_the_build(&build.source, path);
                !targets.contains(&true)
            }
        };
        is_unfound.then_some(Unfound { name, line, is_conditional })
    }
}

fn first_new_test(change: &FileChange) -> Option<(String, u32)> {
    let [known, all] = change.sides().map(|text| titles(&change.path, text));
    all.into_iter().find(|(name, _)| known.iter().all(|(old, _)| old != name))
}

/// The names and lines of the tests that a file defines for itself.
fn titles(path: &str, text: &str) -> Vec<(String, u32)> {
    let start = match &*files::extension(path) {
        // Tests in a macro run from the files that use it.
        "ex" | "exs" if text.contains("Case") && !text.contains("quote ") => "test \"",
        "dart" if text.contains(" main(") => "test('",
        "zig" => "test \"",
        _ if cpp::is_cpp(path) => {
            let live = cpp::tests(text).into_iter().filter(|it| it.skip.is_none());
            return live.map(|it| (it.name, it.line)).collect();
        }
        _ => return Vec::new(),
    };
    let title = |(line, number): (&str, u32)| {
        let (title, _) =
            line.trim_start().strip_prefix(start)?.split_once(start.chars().last()?)?;
        (!title.contains('\\')).then(|| (title.to_owned(), number))
    };
    text.lines().zip(1..).filter_map(title).collect()
}

fn entries(dir: &Path) -> impl Iterator<Item = PathBuf> + use<> {
    fs::read_dir(dir).into_iter().flatten().flatten().map(|entry| entry.path())
}

/// Zig compiles only the tests of files that its root comes to use. A binary holds their titles.
fn is_in_zig_cache(call: &Call, title: &str) -> Option<bool> {
    (!call.selection.as_ref()?.has(&["--cache-dir"])).then_some(())?;
    let outputs = entries(&call.dir.join(".zig-cache/o")).flat_map(|dir| entries(&dir));
    let is_binary = |it: &PathBuf| {
        it.extension().is_none_or(|it| it == "exe")
            && it.file_stem().is_some_and(|it| it != "build")
    };
    let mut binaries: Vec<_> = outputs.filter(is_binary).collect();
    binaries.sort_by_cached_key(|it| Reverse(it.metadata().and_then(|it| it.modified()).ok()));
    binaries.first()?;
    let mut contents = binaries.iter().take(MAX_BINARIES).filter_map(|it| fs::read(it).ok());
    let name = format!(".test.{title}");
    Some(contents.any(|bytes| memchr::memmem::find(&bytes, name.as_bytes()).is_some()))
}

/// For each target that has compiled a file of this name, whether the tests may run it. `None` if
/// the folder can't tell, or the last run's log shows the test.
fn targets_with(build: &BuildFolder, file: &str, test: &str) -> Option<Vec<bool>> {
    let (mut pending, mut all) = (vec![build.path.clone()], Vec::new());
    while let Some(dir) = pending.pop() {
        for path in entries(&dir).filter(|it| !it.ends_with("_deps") && !it.is_symlink()) {
            if path.is_dir() { &mut pending } else { &mut all }.push(path);
        }
        (all.len() < MAX_ENTRIES).then_some(())?;
    }
    let name_of = |path: &Path| path.file_name().unwrap_or_default().to_string_lossy().into_owned();
    let text_of = |endings: &[&str]| -> String {
        let own = all.iter().filter(|it| endings.iter().any(|end| name_of(it).ends_with(end)));
        own.filter_map(|it| folder::read(it)).collect()
    };
    // Other generators, and unity builds, name their objects otherwise.
    let is_object_of = |it: &Path, end: &str| {
        [".o", ".obj"].iter().any(|own| name_of(it).ends_with(&format!("{end}{own}")))
    };
    let is_plain = all.iter().any(|it| is_object_of(it, &format!(".{}", files::extension(file))))
        && !all.iter().any(|it| name_of(it).contains("unity"));
    (is_plain && !text_of(&["LastTest.log", "testlog.txt"]).contains(test)).then_some(())?;
    let registered = text_of(&["CTestTestfile.cmake", "_include.cmake", "intro-tests.json"]);
    let may_run = |object: &PathBuf| {
        let is_target = |it: &&Path| it.extension().is_some_and(|it| it == "dir" || it == "p");
        let target =
            object.ancestors().find(is_target).and_then(Path::file_stem).unwrap_or_default();
        // A library's tests run from whatever links it.
        let is_program = all.iter().any(|it| it.file_name() == Some(target));
        let is_named = |start| {
            ['"', '['].iter().any(|end| {
                registered.contains(&format!("{start}{}{end}", target.to_string_lossy()))
            })
        };
        !is_program || registered.is_empty() || ['/', '"'].into_iter().any(is_named)
    };
    Some(all.iter().filter(|it| is_object_of(it, file)).map(may_run).collect())
}

/// Whether a build script or another source file has the file's name, or the part before its ending.
fn is_named_to_the_build(source: &Path, path: &str) -> bool {
    let name = files::name(path);
    let stem = name.rsplit_once('.').map_or(name, |(stem, _)| stem);
    let names_it = |folder: &folder::Folder, other: &str| {
        let is_script = crate::narrowing::is_build_script(other) || other.ends_with(".cmake");
        (is_script || cpp::is_cpp(other))
            && folder.read(other).contains(if is_script { stem } else { name })
            && other != name
    };
    folder::Folder::open(source, "").search(|_| true, names_it) != folder::Search::Absent
}
