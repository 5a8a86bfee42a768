//! JavaScript runners each load modules in their own way, so this looks at what the disk would give
//! them: where `node_modules` leads, and how old the build output is that the tests name.

use std::cell::LazyCell;
use std::fs;
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime, UNIX_EPOCH};

use greenlatch_model::config::Suite;
use greenlatch_model::files::{self, FileKind, FileKinds};
use greenlatch_model::globs::{Globs, is_within};
use greenlatch_model::report::OtherCode;
use greenlatch_model::text::one_line;
use greenlatch_model::tooling::is_setup;
use greenlatch_model::{RelPath, slashed};
use greenlatch_system::real_path;
use ignore::WalkBuilder;
use serde_json::Value;

use super::Removed;
use crate::folder;
use crate::runners::{configs, resolve};

const MANIFEST: &str = "package.json";
const OUTPUTS: [&str; 4] = ["dist", "build", "lib", "out"];
const SOURCES: [&str; 3] = ["src", "source", "lib"];
const BUILD_SCRIPTS: [&str; 5] = ["build", "compile", "bundle", "prepare", "prepack"];
/// With one of these in a config, a package's name may lead to its source.
const ALIASES: [&str; 5] = ["alias", "\"paths\"", "moduleNameMapper", "onditions", "tsconfigPaths"];
const MANAGERS: [(&str, &str); 4] =
    [("pnpm-lock.yaml", "pnpm"), ("yarn.lock", "yarn"), ("bun.lock", "bun"), ("bun.lockb", "bun")];

/// One suite's inputs.
struct Inputs<'a> {
    root: &'a Path,
    suite: &'a Suite,
    paths: Vec<RelPath>,
}

struct Package<'a> {
    /// From the root; empty for the root itself.
    folder: &'a str,
    manifest: Value,
}

/// What a run of `suite` would load in place of the checkout's code. `paths` gives every input.
pub fn other_code<Paths: Iterator<Item = RelPath>>(
    root: &Path,
    suite: &Suite,
    paths: impl FnOnce() -> Paths,
    removed: Removed<'_>,
) -> Option<OtherCode> {
    root.join(&suite.dir).join(MANIFEST).is_file().then_some(())?;
    let (globs, gone) = (Globs::new(&suite.paths), LazyCell::new(removed));
    let removed = &|| gone.to_vec();
    let inputs = Inputs { root, suite, paths: paths().filter(|path| globs.admits(path)).collect() };
    let manifests = inputs.paths.iter().filter(|path| files::name(path) == MANIFEST);
    let mut packages = manifests.filter_map(|path| {
        let manifest = serde_json::from_str(&folder::read(&root.join(path))?).ok()?;
        Some(Package { folder: files::parent(path), manifest })
    });
    packages
        .find_map(|package| {
            inputs.linked_elsewhere(&package).or_else(|| inputs.old_build(&package, removed))
        })
        .or_else(|| inputs.old_twin())
}

impl Inputs<'_> {
    fn manager(&self) -> &'static str {
        let found = MANAGERS.iter().find(|(lock, _)| self.root.join(lock).is_file());
        found.map_or("npm", |(_, manager)| manager)
    }

    fn within<'p>(&'p self, folder: &'p str) -> impl Iterator<Item = &'p RelPath> {
        self.paths.iter().filter(move |path| folder.is_empty() || is_within(path, folder))
    }

    /// The suite's test files, with their texts.
    fn tests(&self) -> impl Iterator<Item = (&RelPath, String)> {
        let (kinds, dir) = (FileKinds::default(), self.suite.dir.trim_start_matches('.'));
        let tests = self
            .within(dir)
            .filter(move |path| kinds.of(path) == FileKind::Test && files::is_code(path));
        tests.filter_map(|path| Some((path, folder::read(&self.root.join(path))?)))
    }

    /// A package that is the same in both checkouts, or that nothing imports by name, does no harm.
    fn linked_elsewhere(&self, package: &Package) -> Option<OtherCode> {
        let (name, dir) = (package.manifest["name"].as_str()?, resolve(self.root, &self.suite.dir));
        let link = |above: &Path| real_path(above.join("node_modules").join(name)).ok();
        let target = dir.ancestors().find_map(link)?;
        let is_published = target.iter().any(|folder| folder == "node_modules");
        if is_published {
            return self.old_copy(package, name, &target);
        }
        if Some(&target) == real_path(self.root.join(package.folder)).ok().as_ref() {
            return None;
        }
        let differs = |path: &RelPath| {
            let theirs = target.join(path[package.folder.len()..].trim_start_matches('/'));
            fs::read(self.root.join(path)).ok() != fs::read(theirs).ok()
        };
        let is_used = self.is_imported(name, package.folder);
        (is_used && self.within(package.folder).any(differs)).then(|| OtherCode::Linked {
            package: one_line(name, 80),
            install: format!("{} install", self.manager()),
        })
    }

    /// Whether the suite's own code outside that package's source names it in an import.
    fn is_imported(&self, name: &str, folder: &str) -> bool {
        let source = Path::new(folder).join("src");
        let code = self
            .within(self.suite.dir.trim_start_matches('.'))
            .filter(|path| files::is_code(path) && !Path::new(&***path).starts_with(&source));
        let mut texts = code.filter_map(|path| folder::read(&self.root.join(path)));
        texts.any(|text| imports(&text).any(|own| is_within(own, name)))
    }

    fn old_build(&self, package: &Package, removed: Removed<'_>) -> Option<OtherCode> {
        // A workspace may build all its packages from the top.
        let of_workspace = || {
            let manifest = serde_json::from_str(&folder::read(&self.root.join(MANIFEST))?).ok()?;
            Some((".", build_script(&manifest)?))
        };
        let own = if package.folder.is_empty() { "." } else { package.folder };
        let (builder, script) =
            build_script(&package.manifest).map(|it| (own, it)).or_else(of_workspace)?;
        let path_of =
            |name: &str| format!("{}/{name}", package.folder).trim_start_matches('/').to_owned();
        let mut folders = SOURCES.iter().map(|name| path_of(name));
        let folder = folders.find(|it| self.within(it).next().is_some());
        let (source, kinds) = (folder.as_deref().unwrap_or(package.folder), FileKinds::default());
        // Data, and code outside a folder of sources, count if the build has made a file of them.
        let newer_than = |output: &str| {
            let is_built = |path: &&RelPath| {
                let twin =
                    self.root.join(output).join(path[source.len()..].trim_start_matches('/'));
                match kinds.of(path) {
                    FileKind::Source => folder.is_some() || twin.with_extension("js").is_file(),
                    FileKind::Other => folder.is_some() && twin.is_file(),
                    _ => false,
                }
            };
            let sources = self.within(source).filter(is_built);
            let (edited, newest) =
                sources.filter_map(|it| Some((modified(&self.root.join(it))?, it))).max()?;
            // An incremental build may find nothing to write but its own notes.
            let notes = fs::read_dir(self.root.join(package.folder))
                .into_iter()
                .flatten()
                .flatten()
                .map(|it| it.path());
            let notes = notes.filter(|path| path.extension().is_some_and(|it| it == "tsbuildinfo"));
            let mut times = built_files(&self.root.join(output))
                .chain(notes)
                .filter_map(|path| modified(&path))
                .peekable();
            (times.peek().is_some() && times.all(|time| time < edited)).then_some(newest)
        };
        let command = format!("{} run {script}", self.manager());
        let build = Suite { dir: builder.into(), ..Suite::new("", command) }.command_from_root();
        OUTPUTS.iter().find_map(|name| {
            let output = path_of(name);
            (self.root.join(&output).is_dir() && self.within(&output).next().is_none())
                .then_some(())?;
            let old = newer_than(&output).map(|newest| OtherCode::OldBuild {
                output: format!("{output}/"),
                source: one_line(newest, 120),
                build: build.clone(),
            });
            old.or_else(|| self.leftover(source, &output, removed))
                .filter(|_| self.loads(package, name))
        })
    }

    /// A built file whose source is gone, and that a test or the rest of the build still imports.
    fn leftover(&self, source: &str, output: &str, removed: Removed<'_>) -> Option<OtherCode> {
        let bare = |path: &Path| path.with_extension("");
        let left_by = |gone: RelPath| {
            let ending = match files::extension(&gone).as_str() {
                "mts" | "mjs" => "mjs",
                "cts" | "cjs" => "cjs",
                _ => "js",
            };
            let built = Path::new(output)
                .join(Path::new(&*gone).strip_prefix(source).ok()?)
                .with_extension(ending);
            let (file, stem) = (self.root.join(&built), bare(Path::new(&*gone)));
            let has_heir = || self.paths.iter().any(|it| bare(Path::new(&**it)) == stem);
            (file.is_file() && !has_heir()).then_some((gone, built, file))
        };
        let code = removed().into_iter().filter(|it| files::is_code(it));
        let leftovers: Vec<_> = code.filter_map(left_by).collect();
        leftovers.iter().find_map(|(gone, built, file)| {
            let others = built_files(&self.root.join(output)).filter(|it| {
                leftovers.iter().all(|(.., left)| left != it)
                    && it.extension().is_some_and(|it| it.to_string_lossy().ends_with("js"))
            });
            let tests = self.tests().map(|(path, text)| (self.root.join(path), text));
            let mut users =
                tests.chain(others.filter_map(|it| folder::read(&it).map(|text| (it, text))));
            users.find(|(path, text)| {
                imported_by(path, text).any(|it| it == *file || it == bare(file))
            })?;
            let built = slashed(built);
            Some(OtherCode::OldBuild {
                build: format!("rm {}", shlex::try_quote(&built).ok()?),
                output: one_line(&built, 120),
                source: format!("the removal of {}", one_line(gone, 120)),
            })
        })
    }

    /// A compiled `a.js` that is older than the `a.ts` beside it. Most runners load it first.
    fn old_twin(&self) -> Option<OtherCode> {
        /// A checkout writes the two one after the other.
        const CHECKOUT_TIME: Duration = Duration::from_millis(500);
        const OWN_ORDER: [&str; 4] = ["moduleFileExtensions", "extensions:", "tsx ", "bun test"];
        let dir = resolve(self.root, &self.suite.dir);
        let built = fs::read_dir(&dir).into_iter().flatten().flatten().map(|it| it.path());
        let notes = built.filter(|path| path.extension().is_some_and(|it| it == "tsbuildinfo"));
        let last_build = LazyCell::new(|| notes.filter_map(|path| modified(&path)).max());
        let (source, twin) = self.paths.iter().find_map(|source| {
            let twin =
                format!("{}.js", source.strip_suffix(".ts").or(source.strip_suffix(".tsx"))?);
            let compiled = modified(&self.root.join(&twin))?.max(last_build.unwrap_or(UNIX_EPOCH));
            let slack = if self.paths.iter().any(|it| **it == twin) {
                CHECKOUT_TIME
            } else {
                Duration::ZERO
            };
            (compiled + slack < modified(&self.root.join(source))? && !is_setup(source))
                .then_some((source, twin))
        })?;
        let configs = [MANIFEST, "jest.config.*", "vite.config.*", "vitest.config.*"];
        if OWN_ORDER
            .iter()
            .any(|it| self.suite.command.contains(it) || configs::mentions(&dir, &configs, it))
        {
            return None;
        }
        let builds_in_place =
            !["outDir", "noEmit"].iter().any(|it| configs::mentions(&dir, &["tsconfig.json"], it));
        let manifest = serde_json::from_str(&folder::read(&dir.join(MANIFEST))?).ok()?;
        let build = match build_script(&manifest).filter(|_| builds_in_place) {
            Some(script) => {
                Suite { command: format!("{} run {script}", self.manager()), ..self.suite.clone() }
                    .command_from_root()
            }
            None => format!("rm {}", shlex::try_quote(&twin).ok()?),
        };
        Some(OtherCode::OldBuild {
            output: one_line(&twin, 120),
            source: one_line(source, 120),
            build,
        })
    }

    /// A package that was installed from its folder as a copy, as `file:` does under pnpm and Yarn.
    fn old_copy(&self, package: &Package, name: &str, copy: &Path) -> Option<OtherCode> {
        let manifest = folder::read(&self.root.join(&self.suite.dir).join(MANIFEST))?;
        let manifest: Value = serde_json::from_str(&manifest).ok()?;
        let mut wanted = ["dependencies", "devDependencies"]
            .into_iter()
            .filter_map(|it| manifest[it][name].as_str());
        wanted.find(|it| it.starts_with("file:") || it.starts_with("workspace:"))?;
        let differs = |path: &&RelPath| {
            let theirs =
                fs::read(copy.join(path[package.folder.len()..].trim_start_matches('/'))).ok();
            files::is_code(path)
                && theirs.is_some()
                && theirs != fs::read(self.root.join(path)).ok()
        };
        let source = self
            .within(package.folder)
            .find(differs)
            .filter(|_| self.is_imported(name, package.folder))?;
        let output = format!("node_modules/{name}");
        let command = format!(
            "rm -rf {} && {} install --force",
            shlex::try_quote(&output).ok()?,
            self.manager()
        );
        let build = Suite { command, ..self.suite.clone() }.command_from_root();
        Some(OtherCode::OldBuild {
            output: one_line(&output, 120),
            source: one_line(source, 120),
            build,
        })
    }

    /// Whether the tests import from the package's output folder, by path or by the package's name.
    fn loads(&self, package: &Package, output: &str) -> bool {
        let (home, manifest) = (resolve(self.root, package.folder), &package.manifest);
        let entries = format!("{}{}", manifest["main"], manifest["exports"]);
        let is_entry = entries.contains(&format!("{output}/")) && !entries.contains("src/");
        let built = home.join(output);
        let is_built =
            |target: &PathBuf| target.starts_with(&built) || (is_entry && *target == home);
        // An entry point such as `index.js` or `bin/cli.js` may do no more than load the build.
        let leads_there = |target: &PathBuf| {
            let mut files =
                [target.clone(), target.with_extension("js"), target.join("index.js")].into_iter();
            let text = files.find_map(|file| Some((folder::read(&file)?, file)));
            text.is_some_and(|(text, file)| imported_by(&file, &text).any(|it| is_built(&it)))
        };
        let by_path = self.tests().any(|(path, text)| {
            imported_by(&self.root.join(path), &text)
                .chain(started_by(&text, &home, output))
                .any(|it| is_built(&it) || leads_there(&it))
        });
        let is_config =
            |path: &&RelPath| files::name(path).contains("config") || files::name(path) == MANIFEST;
        let has_aliases = || {
            let mut configs = self
                .paths
                .iter()
                .filter(is_config)
                .filter_map(|path| folder::read(&self.root.join(path)));
            configs.any(|text| ALIASES.iter().any(|word| text.contains(word)))
        };
        let by_name = || {
            manifest["name"].as_str().is_some_and(|name| self.is_imported(name, package.folder))
                && !has_aliases()
        };
        by_path || (is_entry && by_name())
    }
}

/// The script that builds a package. `prepare` mostly installs git's hooks.
fn build_script(manifest: &Value) -> Option<&'static str> {
    let builds =
        |name: &&str| manifest["scripts"][name].as_str().is_some_and(|it| !it.contains("husky"));
    BUILD_SCRIPTS.into_iter().find(builds)
}

/// What the text of `file` imports by path.
fn imported_by<'t>(file: &Path, text: &'t str) -> impl Iterator<Item = PathBuf> + use<'t> {
    let dir = file.parent().unwrap_or(file).to_owned();
    imports(text).filter(|it| it.starts_with('.')).map(move |it| resolve(&dir, it))
}

/// The package's programs that a test may start as processes: its files in `output` or `bin`.
fn started_by(text: &str, home: &Path, output: &str) -> Vec<PathBuf> {
    if !["child_process", "execa"].iter().any(|it| text.contains(it)) {
        return Vec::new();
    }
    let words: Vec<_> = text
        .split(|c: char| !c.is_alphanumeric() && !"-_.".contains(c))
        .filter(|it| !it.is_empty())
        .collect();
    let named = words.windows(2).filter(|pair| [output, "bin"].contains(&pair[0]));
    named.map(|pair| home.join(pair[0]).join(pair[1])).filter(|file| file.is_file()).collect()
}

/// The modules that a file names in `require` and `import`, other than for their types.
fn imports(text: &str) -> impl Iterator<Item = &str> {
    let is_code = |line: &&str| {
        !["//", "*", "import type "].iter().any(|start| line.trim_start().starts_with(start))
    };
    text.lines().filter(is_code).flat_map(|line| {
        let rests = ["require(", "import(", "import ", "from "]
            .into_iter()
            .flat_map(|word| line.split(word).skip(1));
        rests.filter_map(|rest| rest.strip_prefix(['\'', '"'])?.split(['\'', '"']).next())
    })
}

fn built_files(folder: &Path) -> impl Iterator<Item = PathBuf> + use<> {
    let entries = WalkBuilder::new(folder).standard_filters(false).build().flatten();
    entries.map(ignore::DirEntry::into_path).filter(|path| path.is_file())
}

fn modified(path: &Path) -> Option<SystemTime> {
    path.metadata().and_then(|file| file.modified()).ok()
}
