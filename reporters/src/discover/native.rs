//! Projects whose one manifest tells their runner: CMake, Meson, Bazel, sbt, Swift, Mix, Dart, Zig.

use greenlatch_model::globs::is_within;

use super::{Discovery, Ecosystem, Part};
use crate::folder::Folder;
use crate::runners::{Clues, Runner, bazel, ctest, dart, meson, mix, sbt, swift, zig};

/// How a manifest stands to others.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Kind {
    /// Each is a package of its own.
    Package,
    /// The outermost one builds all below it.
    Build,
    /// The same, and it is often a second way to build what has a suite already.
    OtherBuild,
}

static SYSTEMS: [(&[&str], &Runner, Kind); 8] = [
    (&["Package.swift"], &swift::RUNNER, Kind::Package),
    (&["pubspec.yaml"], &dart::RUNNER, Kind::Package),
    (&["mix.exs"], &mix::RUNNER, Kind::Package),
    (&["build.sbt"], &sbt::RUNNER, Kind::OtherBuild),
    (&["CMakeLists.txt"], &ctest::RUNNER, Kind::Build),
    (&["meson.build"], &meson::RUNNER, Kind::Build),
    (&["build.zig"], &zig::RUNNER, Kind::Package),
    (&["MODULE.bazel", "WORKSPACE", "WORKSPACE.bazel"], &bazel::RUNNER, Kind::OtherBuild),
];

/// Where these projects keep other people's.
const VENDORED: [&str; 9] = [
    "3rdparty",
    "_deps",
    "contrib",
    "deps",
    "ext",
    "extern",
    "external",
    "subprojects",
    "thirdparty",
];

pub(super) fn detect(folder: &Folder, discovery: &mut Discovery) {
    let is_vendored = folder.dir.split('/').any(|name| VENDORED.contains(&&*name.to_lowercase()));
    let present = SYSTEMS
        .iter()
        .filter(|(names, ..)| !is_vendored && folder.files().any(|it| names.contains(&it)));
    for (names, runner, kind) in present {
        let has_suite = |part: &&Part| !part.suites.is_empty();
        let mut around = discovery
            .parts
            .iter()
            .filter(has_suite)
            .filter(|part| is_within(&folder.dir, &part.dir));
        let above = || {
            folder
                .dir
                .match_indices('/')
                .map(|(at, _)| &folder.dir[..at])
                .chain([""])
                .filter(|dir| *dir != folder.dir)
        };
        let outer = |name: &str| {
            above().find_map(|dir| crate::folder::read(&folder.root().join(dir).join(name)))
        };
        let is_covered = match kind {
            Kind::Package => {
                names[0] == "mix.exs" && outer(names[0]).is_some_and(|it| it.contains("apps_path:"))
            }
            _ if names.iter().any(|name| outer(name).is_some()) => true,
            // A native part of another language's package is built by that.
            Kind::Build => around.any(|part| part.ecosystem == Ecosystem::Other),
            Kind::OtherBuild => around.any(|part| part.dir == folder.dir),
        };
        if is_covered {
            continue;
        }
        let manifests = &folder.read_all(|name| names.contains(&name) || name == "build.zig.zon");
        let mut part = Part::new(Ecosystem::Other, folder, manifests);
        part.suites.extend((runner.discover)(&Clues {
            folder,
            manifests,
            tests: &[],
            launcher: "",
        }));
        let is_tested = !part.suites.is_empty();
        // A package without tests can still be another's input.
        if is_tested || (*kind == Kind::Package && !folder.dir.is_empty()) {
            discovery.parts.push(part);
        }
        if is_tested {
            return;
        }
    }
}
