//! What runners, package managers and other tools leave behind.

use super::testing::is_among_samples;
use super::{extension, name, parent};

pub(super) fn is_dropping_folder(folder: &str) -> bool {
    const DROPPINGS: &[&str] = &[
        "__pycache__",
        ".pytest_cache",
        ".mypy_cache",
        ".ruff_cache",
        ".hypothesis",
        ".nyc_output",
        ".turbo",
        ".phpunit.cache",
        ".dart_tool",
        ".zig-cache",
        "zig-cache",
        "zig-out",
        ".elixir_ls",
        ".bloop",
        ".metals",
        ".bsp",
        "htmlcov",
        "lcov-report",
        ".benchmarks",
        ".hg",
        ".svn",
        ".jj",
    ];
    DROPPINGS.contains(&folder)
}

/// Among samples, a report is one that the tests read.
pub(super) fn is_dropping(path: &str) -> bool {
    const NAMES: &[&str] = &[
        ".coverage",
        "coverage.xml",
        "coverage.out",
        "cover.out",
        "lcov.info",
        "clover.xml",
        "coverage-final.json",
        "junit.xml",
        ".DS_Store",
        ".eslintcache",
        ".phpunit.result.cache",
        ".rspec_status",
        "bazel-bin",
        "bazel-out",
        "bazel-testlogs",
    ];
    let name = name(path);
    is_package_info(parent(path))
        || (NAMES.contains(&name) && (name.starts_with('.') || !is_among_samples(path)))
        || name.starts_with(".coverage.")
        || matches!(
            extension(name).as_str(),
            "pyc" | "pyo" | "profraw" | "tsbuildinfo" | "swp" | "swo"
        )
}

pub(super) fn is_package_info(folder: &str) -> bool {
    folder.ends_with(".egg-info") && !is_among_samples(folder)
}

pub(super) fn is_lock_file(name: &str) -> bool {
    matches!(extension(name).as_str(), "lock" | "lockb")
        || matches!(
            name,
            "package-lock.json"
                | "npm-shrinkwrap.json"
                | "pnpm-lock.yaml"
                | "go.sum"
                | "go.work.sum"
                | "Package.resolved"
        )
}
