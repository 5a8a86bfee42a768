//! Python modules that were compiled in place. Nothing builds them again when their source changes,
//! and Python takes them in preference to it.

use std::cell::LazyCell;
use std::collections::BTreeSet;
use std::fs;
use std::path::Path;

use greenlatch_model::config::Suite;
use greenlatch_model::globs::Globs;
use greenlatch_model::report::OtherCode;
use greenlatch_model::text::one_line;
use greenlatch_model::{RelPath, files};
use greenlatch_syntax::references::imports;

use crate::runners::{configs, resolve};
use crate::{folder, is_for_other_languages};

const MAX_FOLDERS: usize = 500;

/// One that git does not hold, and that is older than its source or has outlived it.
pub fn old_module<Paths: Iterator<Item = RelPath>>(
    root: &Path,
    suite: &Suite,
    paths: impl Fn() -> Paths,
) -> Option<OtherCode> {
    let is_of_node = suite.command.split(' ').any(|it| matches!(it, "npm" | "pnpm" | "yarn"));
    (!is_of_node && !is_for_other_languages(&suite.command, "a.py")).then_some(())?;
    let globs = Globs::new(&suite.paths);
    let is_wanted = |path: &RelPath| {
        matches!(&*files::extension(path), "py" | "pyx" | "c" | "cpp" | "rs" | "so" | "pyd")
            && globs.admits(path)
    };
    // Most projects have no such module, and then need not be gone through.
    let inputs = LazyCell::new(|| BTreeSet::from_iter(paths().filter(is_wanted)));
    let mut folders = BTreeSet::new();
    for path in
        paths().filter(|it| (it.ends_with(".py") || it.ends_with(".pyx")) && globs.admits(it))
    {
        if folders.len() == MAX_FOLDERS {
            break;
        } else if !folders.contains(files::parent(&path)) {
            folders.insert(files::parent(&path).to_owned());
        }
    }
    let dir = resolve(root, &suite.dir);
    let time = |path: &str| root.join(path).metadata().and_then(|it| it.modified()).ok();
    let if_old = |name: &str, output: &str, beside: &[&RelPath]| {
        let module = name.split('.').next()?;
        let is_its = |path: &&RelPath| files::name(path).split('.').next() == Some(module);
        let (own, remove) = (
            beside.iter().copied().filter(is_its),
            format!("rm {}", shlex::try_quote(output).ok()?),
        );
        if name.ends_with(".pyc") {
            let imports_it = |path: &&RelPath| {
                folder::read(&root.join(path)).is_some_and(|it| imports(&it, module))
            };
            (own.count() == 0).then_some(())?;
            inputs.iter().filter(|it| it.ends_with(".py")).find(imports_it)?;
            return Some((format!("the removal of {module}.py"), remove));
        }
        let is_of_maturin = configs::mentions(&dir, &["pyproject.toml"], "[tool.maturin");
        let is_built_in =
            |it: &&RelPath| it.ends_with(".rs") && root.join(it).starts_with(dir.join("src"));
        let rust = inputs.iter().filter(|it| is_of_maturin && is_built_in(it));
        let source = own.chain(rust).find(|it| time(it) > time(output))?;
        let build = match source {
            _ if is_of_maturin => "maturin develop".to_owned(),
            _ if dir.join("setup.py").is_file() => "python setup.py build_ext --inplace".to_owned(),
            _ if source.ends_with(".py") => remove,
            _ => "pip install -e .".to_owned(),
        };
        Some((source.to_string(), build))
    };
    folders.iter().find_map(|folder| {
        let entries = fs::read_dir(root.join(folder)).ok()?.flatten();
        let mut names: Vec<_> = entries
            .filter_map(|it| it.file_name().into_string().ok())
            .filter(|it| is_compiled(it))
            .collect();
        // Of the builds for several versions of Python, the latest is taken to be in use.
        let path_of = |name: &str| RelPath::new(format!("{folder}/{name}").trim_start_matches('/'));
        names.sort_by_cached_key(|it| {
            (it.split('.').next().map(String::from), std::cmp::Reverse(time(&path_of(it))))
        });
        names.dedup_by(|a, b| a.split('.').next() == b.split('.').next());
        names.iter().find_map(|name| {
            let output = Some(path_of(name)).filter(|it| !inputs.contains(it))?;
            let beside = Vec::from_iter(inputs.iter().filter(|it| files::parent(it) == folder));
            let (source, build) = if_old(name, &output, &beside)?;
            Some(OtherCode::OldBuild {
                output: one_line(&output, 120),
                source: one_line(&source, 120),
                build,
            })
        })
    })
}

fn is_compiled(name: &str) -> bool {
    let is_for_python = [".cpython-", ".abi3."].iter().any(|tag| name.contains(tag));
    name.ends_with(".pyc") || name.ends_with(".pyd") || (name.ends_with(".so") && is_for_python)
}

#[cfg(test)]
mod tests {
    use std::time::{Duration, SystemTime};

    use super::*;
    use crate::project::fixture::Fixture;

    #[test]
    fn a_compiled_module_must_be_as_new_as_its_source() {
        for (output, source, is_older, expected) in [
            ("a/fast.cpython-311-x86_64-linux-gnu.so", "a/fast.pyx", true, "pip install -e ."),
            ("a/fast.cpython-311-x86_64-linux-gnu.so", "a/fast.pyx", false, ""),
            ("a/fast.cp311-win_amd64.pyd", "a/fast.py", true, "rm a/fast.cp311-win_amd64.pyd"),
            ("a/fast.abi3.so", "a/other.py", true, ""),
            ("a/fast.so", "a/fast.py", true, ""),
            ("a/fast.pyc", "a/other.py", true, "rm a/fast.pyc"),
            ("a/fast.pyc", "a/fast.py", true, ""),
            ("a/unused.pyc", "a/other.py", true, ""),
        ] {
            let fixture = Fixture::new("pytest").with(source, "import fast\n");
            let (now, minute) = (SystemTime::now(), Duration::from_secs(60));
            let file = fs::File::options().write(true).open(fixture.write(output, "")).unwrap();
            file.set_modified(if is_older { now - minute } else { now + minute }).unwrap();
            let paths = || [RelPath::new(source)].into_iter();
            let build = match old_module(&fixture.root, &fixture.suites[0], paths) {
                Some(OtherCode::OldBuild { build, .. }) => build,
                _ => String::new(),
            };
            assert_eq!(build, expected, "{output}, {source}");
        }
    }
}
