//! Which files a text may load. It goes by words, so it needs no grammar and no resolver.

use std::collections::HashSet;

use greenlatch_model::files;

/// With these, a line starts to bring in other code.
#[rustfmt::skip]
const IMPORTS: &[&str] = &[
    "import", "from", "use", "using", "mod", "require", "require_relative", "load", "autoload",
    "source", "pytest_plugins",
];
/// A file with such a stem stands for its folder.
const ENTRIES: &[&str] = &["__init__", "index", "mod"];
/// These languages find a class's file by the class's name.
const BY_CLASS: &[&str] = &["java", "kt", "scala", "groovy", "cs", "vb", "php", "swift", "rb"];
/// These name other code by a path in quotes, and the words around it are no files.
const BY_PATH: &[&str] =
    &["js", "jsx", "mjs", "cjs", "ts", "tsx", "mts", "cts", "vue", "svelte", "astro", "go"];

fn stem(name: &str) -> &str {
    name.rsplit_once('.').map_or(name, |(stem, _)| stem)
}

/// The files of a Go package see each other with no import. A crate's tests and binary know its
/// library by a name that only the manifest tells.
fn implied_by(path: &str) -> Option<String> {
    let folder = files::parent(path);
    match files::extension(path).as_str() {
        "go" => Some(format!("{folder}/")),
        "rs" if files::name(folder) == "tests"
            || matches!(files::name(path), "main.rs" | "lib.rs") =>
        {
            Some(format!("{}/lib.rs", files::parent(folder)))
        }
        _ => None,
    }
}

/// Whether the text of the file at `path` may load the one at `target`.
pub fn loads(path: &str, text: &str, target: &str) -> bool {
    let wanted = names_of(target);
    let is_likely = wanted.iter().any(|name| text.contains(name));
    implied_by(path).is_some_and(|name| wanted.contains(&name))
        || (is_likely && names_in(path, text).iter().any(|name| wanted.contains(name)))
}

/// The names by which other files may load the one at `path`.
pub fn names_of(path: &str) -> Vec<String> {
    let (name, ending) = (files::name(path), files::extension(path));
    let mut names = vec![name.to_owned()];
    if files::is_code(path) || ending == "json" {
        let is_entry = ENTRIES.contains(&stem(name)) || ending == "go";
        names.push(if is_entry { files::name(files::parent(path)) } else { stem(name) }.to_owned());
    }
    if ending == "rb" {
        let capital = |word: &str| {
            word.chars()
                .take(1)
                .flat_map(char::to_uppercase)
                .chain(word.chars().skip(1))
                .collect::<String>()
        };
        names.push(stem(name).split('_').map(capital).collect());
    }
    names.extend(implied_by(path).filter(|_| ending == "go" || name == "lib.rs"));
    names.retain(|name| !name.is_empty());
    names
}

/// The names by which the text of the file at `path` may load others.
pub fn names_in(path: &str, text: &str) -> HashSet<String> {
    let (ending, mut names) = (files::extension(path), HashSet::new());
    for token in text.split(|c: char| !is_in_word(c) && !"-./".contains(c)) {
        if token.contains('/') {
            names.extend(token.split('/').flat_map(|part| [part, stem(part)]));
        } else if token.contains('.') {
            names.insert(token);
        }
    }
    for (line, is_import) in lines_of(text).filter(|_| !BY_PATH.contains(&ending.as_str())) {
        let words = || line.split(|c| !is_in_word(c));
        if is_import || line.contains("import_module(") {
            names.extend(words());
        } else if BY_CLASS.contains(&ending.as_str()) {
            names.extend(words().filter(|word| word.starts_with(char::is_uppercase)));
        }
    }
    names.into_iter().map(str::to_owned).chain(implied_by(path)).collect()
}

/// Whether a statement of the text brings in code from a module or folder of this name.
pub fn imports(text: &str, name: &str) -> bool {
    let has_name = |line: &str| line.split(|c| !is_in_word(c) && c != '-').any(|it| it == name);
    let calls = |line: &str| ["require(", "import(", "include"].iter().any(|it| line.contains(it));
    text.contains(name)
        && lines_of(text).any(|(line, is_import)| (is_import || calls(line)) && has_name(line))
}

/// The lines of a text that are no comment and bring in no code.
pub fn other_than_imports(text: &str) -> impl Iterator<Item = &str> {
    let is_other = |line: &&str| {
        !["#", "//", "*"].iter().any(|it| line.trim_start().starts_with(it))
            && !["require(", "import(", ".mock(", " from '", " from \""]
                .iter()
                .any(|it| line.contains(it))
    };
    lines_of(text).filter(|(_, is_import)| !is_import).map(|(line, _)| line).filter(is_other)
}

/// The lines of a text that load code and go on if that fails: pytest's `importorskip`, and those in a
/// `try` block.
pub fn optional_imports(text: &str) -> String {
    let indent = |line: &str| line.len() - line.trim_start().len();
    let (mut found, mut block) = (String::new(), None);
    for line in text.lines().filter(|line| !line.trim().is_empty()) {
        block.take_if(|outer| indent(line) <= *outer);
        let code = line.trim_start();
        if ["try:", "try {"].iter().any(|start| code.starts_with(start)) {
            block = block.or(Some(indent(line)));
        }
        if let Some((_, name)) = code.split_once("importorskip(") {
            found.extend(["import ", &name.replace(['"', '\'', '(', ')'], " "), "\n"]);
        } else if block.is_some() && ["import", "require("].iter().any(|it| code.contains(it)) {
            found.extend([code.trim_start_matches("try:").trim_start(), "\n"]);
        }
    }
    found
}

/// The lines of a text that load code under a name which they work out, or all code of a folder.
pub fn computed_loads(text: &str) -> impl Iterator<Item = &str> {
    const BY_NAME: [&str; 4] = ["import_module(", "__import__(", "require(", "import("];
    #[rustfmt::skip]
    const BY_FOLDER: [&str; 6] = [
        "iter_modules(", "walk_packages(", "spec_from_file_location(", "import.meta.glob",
        "require.context(", "require_all",
    ];
    let is_spelled_out = |argument: &str| {
        let (mut letters, rest) = (argument.chars(), argument.get(1..).unwrap_or_default());
        let end =
            letters.next().filter(|it| "'\"".contains(*it)).and_then(|it| rest.split_once(it));
        argument.is_empty()
            || end.is_some_and(|(_, after)| after.trim_start().starts_with([')', ',']))
    };
    let computes = move |line: &&str| {
        let mut arguments = BY_NAME.iter().filter_map(|call| Some(line.split_once(call)?.1.trim()));
        arguments.any(|it| !is_spelled_out(it)) || BY_FOLDER.iter().any(|call| line.contains(call))
    };
    text.lines().filter(computes)
}

fn is_in_word(c: char) -> bool {
    c.is_alphanumeric() || c == '_'
}

/// Each with whether it belongs to an import statement.
fn lines_of(text: &str) -> impl Iterator<Item = (&str, bool)> {
    text.lines().scan(false, |is_open, line| {
        let mut words = line.split(|c| !is_in_word(c));
        let first = words.find(|word| !matches!(*word, "" | "pub" | "crate" | "super"));
        let is_import = *is_open || first.is_some_and(|word| IMPORTS.contains(&word));
        let opens = line.trim_end().ends_with(['(', '{', '\\']) && !line.contains("mod ");
        *is_open = is_import && (opens || (*is_open && !line.contains([')', '}', ';'])));
        Some((line, is_import))
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_language_names_its_files() {
        for (path, text, target) in [
            ("a.py", "from lib.rates import RATE", "lib/rates.py"),
            ("a.py", "from . import (\n    tax,\n    rates,\n)", "rates/__init__.py"),
            ("a.py", "open('rates.csv')", "data/rates.csv"),
            ("a.ts", "import {\n a\n} from './day-rates.js'", "day-rates.ts"),
            ("a.js", "require('../rates')", "rates/index.js"),
            ("a.rs", "pub(crate) mod rates;", "src/rates.rs"),
            ("p/tests/a.rs", "use fares::fare;", "p/src/lib.rs"),
            ("p/a.go", "package p", "p/rates.go"),
            ("a.go", "import \"app/rates\"", "rates/day.go"),
            ("A.java", "class A { int a = Rates.DAY; }", "Rates.java"),
            ("A.cs", "new Rates()", "Rates.cs"),
            ("a.php", "<?php use App\\Rates;", "src/Rates.php"),
            ("a.rb", "DayRates.new", "day_rates.rb"),
            ("a.c", "#include \"rates.h\"", "rates.h"),
        ] {
            assert!(loads(path, text, target), "{text}");
        }
    }

    #[test]
    fn a_word_in_the_code_is_no_file() {
        for (path, text, target) in [
            ("a.py", "import os\ntmp = debug(tmp.name)", "tmp.py"),
            ("a.py", "import notes", "notes.txt"),
            ("a.js", "import { debug } from 'debug'", "debug.js"),
            ("a.rs", "mod tests {\n    fn scratch() {}\n}", "scratch.rs"),
            ("p/a.go", "package p", "tmp/try.go"),
        ] {
            assert!(!loads(path, text, target), "{text}");
        }
    }
}
