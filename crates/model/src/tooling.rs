//! The code that sets a project's tools up, and other code that is not the product.

use crate::path::{extension, name, parent};

pub(crate) const SCRIPTS: &[&str] =
    &["js", "jsx", "mjs", "cjs", "ts", "tsx", "mts", "cts", "vue", "svelte", "astro"];

/// Whether the file is code that sets up a build, a runner or a linter.
pub fn is_setup(path: &str) -> bool {
    const NAMES: &[&str] = &[
        "setup.py",
        "noxfile.py",
        "build.rs",
        "gulpfile.js",
        "Gruntfile.js",
        "build.gradle.kts",
        "settings.gradle.kts",
    ];
    let name = name(path);
    let is_script = SCRIPTS.contains(&extension(path).as_str());
    let has_mark = [".config.", ".conf.", ".setup."].iter().any(|mark| name.contains(mark));
    let is_marked = NAMES.contains(&name) || (is_script && has_mark);
    name.starts_with('.')
        || name.starts_with("setupTests.")
        || (is_marked && !path.split('/').any(is_source_folder))
}

/// Whether the file is code for which nobody writes a test: set-up, an example, a benchmark.
pub fn is_beside_the_product(path: &str) -> bool {
    const FOLDERS: &[&str] = &["examples", "benches", "benchmarks", "docs", "doc"];
    let mut outer = parent(path).split('/').take_while(|folder| !is_source_folder(folder));
    is_setup(path) || outer.any(|folder| FOLDERS.contains(&folder))
}

fn is_source_folder(folder: &str) -> bool {
    matches!(folder, "src" | "lib" | "app" | "internal" | "pkg")
}
