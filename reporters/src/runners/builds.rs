//! CMake's and Meson's build folders, and the commands that work on them.
//!
//! `ctest` and a test binary run whatever was built last, so they count only after a build. That
//! build has many spellings, and the folder itself tells which of them are the same.

use std::path::{Path, PathBuf};

use serde_json::Value;

use greenlatch_model::slashed;
use greenlatch_system::real_path;

use super::calls::{Call, quoted};
use super::flags::{Effect, Flag, Flags};
use super::selection::Selection;
use super::{ctest, meson, owned, program_name, resolve};
use crate::folder;

/// The programs that build in such a folder.
pub const BUILDERS: [&str; 4] = ["cmake", "meson", "make", "ninja"];
/// The endings of the files that they build.
pub const SOURCES: &[&str] = &["c", "cc", "cpp", "cxx", "m", "mm", "cu"];
pub const BUILD_TYPE: &str = "CMAKE_BUILD_TYPE";
/// A folder with no build type checks as much as one with this.
pub const DEBUG: &str = "CMAKE_BUILD_TYPE=Debug";
/// How far below its build folder a test binary is looked for.
const MAX_DEPTH: usize = 5;

/// Of all builders, after their folder.
#[rustfmt::skip]
const BUILD_FLAGS: Flags = Flags {
    harmless: &[
        "-j=#", "--jobs=#", "--parallel=#", "-l=", "-k=#", "-v", "--verbose", "--quiet",
        "--clean-first",
    ],
    settings: &["-C=", "--build=", "--target=+", "-t=+", "--config=", "--preset="],
    ..Flags::NONE
};

#[rustfmt::skip]
const CONFIGURE_FLAGS: Flags = Flags {
    harmless: &["-S=", "-G=", "-W="],
    settings: &["-B=", "-D="],
    ..Flags::NONE
};

/// A folder that has been configured.
pub struct BuildFolder {
    pub path: PathBuf,
    /// The folder of the project that it builds.
    pub source: PathBuf,
    pub is_meson: bool,
    /// The text that holds its options, one on a line.
    options: String,
}

impl BuildFolder {
    pub fn at(path: &Path) -> Option<Self> {
        let read = |name: &str| folder::read(&path.join(name));
        let (source, is_meson, options) = match read("CMakeCache.txt") {
            Some(cache) => (option(&cache, "CMAKE_HOME_DIRECTORY")?.to_owned(), false, cache),
            None => {
                let info: Value =
                    serde_json::from_str(&read("meson-info/meson-info.json")?).ok()?;
                let options = read("meson-private/cmd_line.txt").unwrap_or_default();
                (info["directories"]["source"].as_str()?.to_owned(), true, options)
            }
        };
        let source = real_path(&source).unwrap_or(source.into());
        Some(Self { path: path.to_owned(), source, is_meson, options })
    }

    pub fn around(path: &Path) -> Option<Self> {
        path.ancestors().take(MAX_DEPTH).find_map(Self::at)
    }

    /// The command that builds all of it, in `dir`.
    fn build(&self, dir: &Path) -> Vec<String> {
        let path = relative(&self.path, dir);
        match self.is_meson {
            true => owned(&["meson", "compile", "-C", &path]),
            false => owned(&["cmake", "--build", &path]),
        }
    }

    fn test(&self) -> Vec<String> {
        let path = relative(&self.path, &self.source);
        match self.is_meson {
            true => owned(&["meson", "test", "-C", &path]),
            false => owned(&["ctest", "--test-dir", &path]),
        }
    }

    /// The value of one of its options.
    pub fn option(&self, name: &str) -> Option<&str> {
        option(&self.options, name)
    }

    /// Whether it has the value that `-D` gives in `NAME=VALUE` or `NAME:TYPE=VALUE`.
    fn has_option(&self, definition: &str) -> bool {
        let name = definition.split([':', '=']).next().unwrap_or_default();
        let (wanted, own) = (option(definition, name), option(&self.options, name));
        if definition == DEBUG && own.is_none_or(str::is_empty) {
            return true;
        }
        let is_on = |it: &str| ["on", "1", "true", "yes"].contains(&&*it.to_lowercase());
        wanted.zip(own).is_some_and(|(a, b)| a == b || (is_on(a) && is_on(b)))
    }

    /// Whether it holds several configurations. Any other folder ignores the choice of one.
    fn has_configurations(&self) -> bool {
        option(&self.options, "CMAKE_CONFIGURATION_TYPES").is_some()
    }

    /// A plain `file(GLOB)` finds a new test only when CMake is run again.
    fn misses_new_files(&self) -> bool {
        let lists = ["CMakeLists.txt", "test/CMakeLists.txt", "tests/CMakeLists.txt"];
        let texts = lists.iter().filter_map(|name| folder::read(&self.source.join(name)));
        let text = texts.collect::<String>().to_lowercase();
        !self.is_meson
            && text.split(')').any(|it| {
                (it.contains("(glob") && !it.contains("configure_depends"))
                    || it.contains("aux_source_directory")
            })
    }
}

/// The definition of a CMake folder's build type, if it has one.
pub fn chosen_type(path: &Path) -> Option<String> {
    let folder = BuildFolder::at(path)?;
    let chosen = option(&folder.options, BUILD_TYPE).filter(|it| !it.is_empty())?;
    Some(format!("{BUILD_TYPE}={chosen}"))
}

/// Whether a project's CMake code chooses a build type, or demands that one is chosen.
pub fn sets_own_type(lists: &str) -> bool {
    let code: String = lists.to_uppercase().split_whitespace().collect();
    ["SET(", "NOT"].iter().any(|start| code.contains(&format!("{start}{BUILD_TYPE}")))
}

/// The folder whose binaries a call runs.
pub fn used_by(call: &Call) -> Option<BuildFolder> {
    match &call.selection {
        Some(own) if let Some(path) = folder_of(own) => BuildFolder::around(&path),
        _ => BuildFolder::around(
            call.dir.join(call.words.first().filter(|_| is_binary(call))?).parent()?,
        ),
    }
}

fn option<'t>(options: &'t str, name: &str) -> Option<&'t str> {
    let mut pairs = options.lines().filter_map(|line| line.split_once('='));
    Some(pairs.find(|(key, _)| key.trim().split(':').next() == Some(name))?.1.trim())
}

pub fn relative(path: &Path, dir: &Path) -> String {
    let inside = slashed(path.strip_prefix(dir).unwrap_or(path));
    if inside.is_empty() { ".".to_owned() } else { inside }
}

/// Moves a selection from its build folder, which `flag` may name, to the project that is built.
pub fn place(selection: &mut Selection, flag: &str) {
    let named = selection.take(&[flag]).pop().unwrap_or_default();
    let path = resolve(&selection.dir, named);
    if let Some(folder) = BuildFolder::around(&path) {
        if !folder.has_configurations() {
            selection.reclassify(Effect::Stricter, |flag| flag.is(&["-C", "--build-config"]));
        }
        selection.dir = folder.source;
    }
    let values = vec![relative(&path, &selection.dir)];
    selection.flags.push(Flag { values, ..Flag::implied(flag, Effect::Setting) });
}

/// The build folder of a selection that has been placed.
fn folder_of(selection: &Selection) -> Option<PathBuf> {
    let flag = match selection.runner {
        runner if *runner == ctest::RUNNER => ctest::FOLDER_FLAG,
        runner if *runner == meson::RUNNER => meson::FOLDER_FLAG,
        _ => return None,
    };
    Some(resolve(&selection.dir, selection.flags.iter().find(|own| own.is(&[flag]))?.value()))
}

/// Gives one spelling to `cmake --build build -j8`, `make -C build` and `ninja -C build`. With the
/// target `test`, each is the runner that it starts.
pub fn normalise(call: &mut Call) -> Option<()> {
    let words = match (call.program(), call.words.get(1).map(String::as_str)) {
        ("cmake", Some("--build")) | ("make" | "ninja", _) => &call.words[1..],
        ("meson", Some("compile")) => &call.words[2..],
        _ => return None,
    };
    let is_count = |word: &&String| call.dynamic && word.contains('$') && word.contains("nproc");
    let arguments =
        BUILD_FLAGS.read(&Vec::from_iter(words.iter().filter(|it| !is_count(it)).cloned()));
    let (mut path, mut targets) = (call.dir.clone(), arguments.operands);
    let mut others = Vec::new();
    for flag in arguments.flags.into_iter().filter(|flag| flag.effect != Effect::Harmless) {
        match flag.name.as_str() {
            "-C" | "--build" if !flag.value().starts_with('-') => {
                path = resolve(&path, flag.value())
            }
            "--target" => targets.extend(flag.values),
            "-t" if call.program() == "cmake" => targets.extend(flag.values),
            "--config" => others.extend([flag.name].into_iter().chain(flag.values)),
            _ => return None,
        }
    }
    targets.retain(|target| target != "all" && !target.starts_with("VERBOSE="));
    let folder = BuildFolder::at(&path)?;
    others.retain(|_| folder.has_configurations());
    call.words = match &targets[..] {
        [] => [folder.build(&folder.source), others].concat(),
        [only] if only == "test" && others.is_empty() => folder.test(),
        _ => return None,
    };
    (call.dir, call.separators) = (folder.source, None);
    call.selection = call.recognise();
    Some(())
}

/// Whether the command configures or builds, and runs no test.
pub fn only_builds(words: &[String]) -> bool {
    let Some((program, arguments)) = words.split_first() else { return false };
    let has = |flags: &[&str]| arguments.iter().any(|word| flags.contains(&word.as_str()));
    let may_test =
        || has(&["test", "check", "RUN_TESTS"]) || arguments.iter().any(|it| it.starts_with("run"));
    match program_name(program) {
        "cmake" if has(&["--build"]) => !may_test(),
        "cmake" => !has(&["-E", "-P", "--workflow"]),
        "meson" => has(&["setup"]) || (has(&["compile"]) && !may_test()),
        _ => false,
    }
}

/// The folder that a call configures, and its `-D` options, if it says no more than those.
fn configuration(call: &Call) -> Option<(PathBuf, Vec<String>)> {
    let words = match (call.program(), call.words.get(1)?.as_str()) {
        ("meson", "setup") => &call.words[2..],
        ("cmake", _) => &call.words[1..],
        _ => return None,
    };
    let arguments = CONFIGURE_FLAGS.read(words);
    let named = arguments.operands.first().filter(|_| call.program() == "meson");
    let (mut path, mut options) = (named.cloned().unwrap_or_default(), Vec::new());
    for flag in arguments.flags.iter().filter(|flag| flag.effect != Effect::Harmless) {
        match flag.name.as_str() {
            "-B" => flag.value().clone_into(&mut path),
            "-D" => options.push(flag.value().to_owned()),
            _ => return None,
        }
    }
    Some((resolve(&call.dir, path), options))
}

/// Whether the call only configures a build folder.
pub fn configures(call: &Call) -> bool {
    configuration(call).is_some()
}

/// Whether `call` builds a folder that is configured as `step` would, or configures it so, which makes
/// that step needless.
pub fn stands_for(call: &Call, step: &Call) -> bool {
    let Some((path, options)) = configuration(step) else { return false };
    if let Some((own_path, own)) = configuration(call).filter(|_| call.dir == step.dir) {
        // An option that is left out stays as the folder has it. A new one holds no old binary.
        let is_kept =
            |wanted: &&String| BuildFolder::at(&path).is_none_or(|it| it.has_option(wanted));
        return own_path == path
            && call.program() == step.program()
            && own.iter().all(|it| options.contains(it))
            && options.iter().all(|it| own.contains(it) || (is_usual(it) && is_kept(&it)));
    }
    BuildFolder::at(&path).is_some_and(|folder| {
        let builds = match &call.selection {
            Some(own) => folder.is_meson && call.runs_tests() && folder_of(own) == Some(path),
            None => call.dir == folder.source && call.words.starts_with(&folder.build(&call.dir)),
        };
        builds && options.iter().all(|it| folder.has_option(it)) && !folder.misses_new_files()
    })
}

fn is_usual(definition: &str) -> bool {
    [DEBUG, "BUILD_TESTING=ON"].contains(&definition)
}

/// The first of these calls that may run tests, if it runs binaries that no call before it builds.
pub fn unbuilt<'c>(calls: impl Iterator<Item = &'c Call>) -> Option<&'c Call> {
    let mut steps = calls.filter(|call| call.does_work() && !configures(call));
    let first = steps.find(|call| !super::tools::only_checks(&call.words))?;
    let is_unbuilt = match &first.selection {
        Some(own) => *own.runner == ctest::RUNNER && !own.has(&["--build-and-test"]),
        None => is_binary(first),
    };
    is_unbuilt.then_some(first)
}

fn is_binary(call: &Call) -> bool {
    let path = call.words.first().filter(|word| word.contains('/')).map(|it| call.dir.join(it));
    let starts = [&b"\x7fELF"[..], b"\xcf\xfa\xed\xfe", b"\xca\xfe\xba\xbe", b"MZ"];
    path.and_then(|path| folder::start::<4>(&path))
        .is_some_and(|start| starts.iter().any(|magic| start.starts_with(magic)))
}

/// The command, for `dir`, that builds what an [`unbuilt`] call runs.
pub fn build_for(call: &Call, dir: &Path) -> Option<String> {
    let flag = |names: &[&str]| call.selection.as_ref()?.flags.iter().find(|it| it.is(names));
    let mut words = match (flag(&["--preset"]), &call.selection) {
        (Some(preset), _) => {
            let presets = folder::read(&call.dir.join("CMakePresets.json"))?;
            let presets: Value = serde_json::from_str(&presets).ok()?;
            presets["buildPresets"].as_array()?.iter().find(|it| it["name"] == preset.value())?;
            owned(&["cmake", "--build", "--preset", preset.value()])
        }
        (None, Some(own)) => BuildFolder::around(&folder_of(own)?)?.build(dir),
        (None, None) => BuildFolder::around(Path::new(&call.words[0]).parent()?)?.build(dir),
    };
    if let Some(config) = flag(&["-C", "--build-config"]) {
        words.extend(owned(&["--config", config.value()]));
    }
    Some(quoted(words.iter().map(String::as_str)))
}

/// A name for a new build folder, which is `build` unless that holds something else.
pub fn folder_name(project: &folder::Folder, is_meson: bool) -> &'static str {
    let build = project.child("build");
    let is_free = match BuildFolder::at(&project.path("build")) {
        Some(own) => own.is_meson == is_meson,
        None => {
            !project.files().any(|name| name.eq_ignore_ascii_case("build"))
                && build.files().chain(build.folders()).all(|it| it.starts_with(['.', 'C']))
        }
    };
    if is_free { "build" } else { "builddir" }
}
