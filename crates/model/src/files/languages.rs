//! Which files are code, and which languages go together.

use super::extension;

/// Whether the file is in a programming language.
pub fn is_code(path: &str) -> bool {
    const ENDINGS: &[&str] = &[
        "rs", "py", "pyi", "pyx", "ipynb", "js", "jsx", "mjs", "cjs", "ts", "tsx", "mts", "cts",
        "vue", "svelte", "astro", "go", "java", "kt", "kts", "scala", "groovy", "clj", "cljs",
        "rb", "rake", "php", "cs", "fs", "vb", "c", "h", "cc", "cpp", "cxx", "hpp", "hh", "m",
        "mm", "swift", "dart", "ex", "exs", "erl", "hs", "ml", "lua", "pl", "pm", "r", "jl", "zig",
        "nim", "sh", "bash", "zsh", "ps1", "sql", "sol", "elm", "hxx", "ipp", "tpp", "inl", "cppm",
        "cu", "cuh", "heex",
    ];
    ENDINGS.contains(&extension(path).as_str())
}

/// Whether files with these endings can be parts of one program.
pub fn share_a_toolchain(one: &str, other: &str) -> bool {
    const GROUPS: &[&[&str]] = &[
        crate::tooling::SCRIPTS,
        &["py", "pyi", "pyx", "ipynb"],
        &["rb", "rake"],
        &["ex", "exs", "erl", "heex"],
        &[
            "c", "h", "cc", "cpp", "cxx", "hpp", "hh", "hxx", "ipp", "tpp", "inl", "cppm", "cu",
            "cuh", "m", "mm", "zig", "swift",
        ],
        &["cs", "fs", "vb"],
        &["java", "kt", "kts", "scala", "groovy", "clj"],
    ];
    one == other || GROUPS.iter().any(|group| group.contains(&one) && group.contains(&other))
}
