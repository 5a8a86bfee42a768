//! How a Rust file comes to be compiled: by a chain of `mod` lines, any of which may have a `cfg`.

use std::fs;

use greenlatch_evidence::Checkout;
use greenlatch_model::files;

/// The conditions on the `mod` lines that lead to the file; `None` if one of those is missing.
pub fn conditions(checkout: &Checkout, path: &str) -> Option<Vec<String>> {
    let (mut module, mut found) =
        (path.trim_end_matches(".rs").trim_end_matches("/mod"), Vec::new());
    loop {
        let (folder, name) = (files::parent(module), files::name(module));
        let is_target = matches!(name, "lib" | "main" | "build")
            || matches!(files::name(folder), "bin" | "examples" | "benches")
            || checkout.root.join(folder).join("Cargo.toml").exists()
            || (files::name(folder) == "tests"
                && checkout.root.join(files::parent(folder)).join("Cargo.toml").exists());
        if is_target || folder.is_empty() {
            return Some(found);
        }
        let beside = fs::read_dir(checkout.root.join(folder)).into_iter().flatten().flatten();
        let beside =
            beside.map(|entry| format!("{folder}/{}", entry.file_name().to_string_lossy()));
        let parents = beside.filter(|it| it.ends_with(".rs")).chain([format!("{folder}.rs")]);
        let declared =
            |parent: String| Some((declaration(&checkout.text(&parent)?, name)?, parent));
        let (marks, parent) = parents.filter(|parent| parent != path).find_map(declared)?;
        found.extend(marks);
        if matches!(files::name(&parent), "lib.rs" | "main.rs") {
            return Some(found);
        }
        module = folder;
    }
}

/// The `cfg` lines above the module's `mod` line, or above an `include!` or a `#[path]` of its file.
fn declaration(text: &str, name: &str) -> Option<Vec<String>> {
    let signs = [
        format!("mod {name};"),
        format!("mod r#{name};"),
        format!("{name}.rs\""),
        format!("mod {name} {{"),
    ];
    let lines: Vec<_> =
        text.lines().map(str::trim).filter(|line| !line.starts_with("//")).collect();
    let at = lines.iter().position(|line| signs.iter().any(|sign| line.contains(sign)))?;
    let above = lines[..at].iter().rev().take_while(|line| !line.ends_with([';', '}']));
    let is_condition = |line: &&&str| line.contains("cfg") && **line != "#[cfg(test)]";
    Some(above.chain([&lines[at]]).filter(is_condition).map(|line| (*line).to_owned()).collect())
}
