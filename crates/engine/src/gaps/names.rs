//! Finds a test, as its source defines it, among the names that runs have shown. A false miss
//! refuses honest work, so any plausible name will do.

use std::collections::HashMap;

use greenlatch_evidence::ledger::{Shown, base_name};
use greenlatch_model::files;
use greenlatch_model::syntax::{DueTest, Naming};

/// One test's result.
#[derive(Clone, Copy)]
pub struct Sighting<'a> {
    pub module: &'a str,
    name: &'a str,
    pub full_name: &'a str,
    pub has_run: bool,
}

pub struct Names<'a> {
    all: Vec<Sighting<'a>>,
    /// By each part of the full name: a test with subtests or cases is only a part of theirs.
    by_part: HashMap<String, Vec<usize>>,
}

/// Consoles escape and fold the rest.
fn letters(text: &str) -> String {
    text.chars().filter(|c| c.is_alphanumeric() || *c == '_').collect()
}

impl<'a> Names<'a> {
    pub fn of(runs: impl Iterator<Item = &'a Shown<'a>>) -> Self {
        let mut names = Self { all: Vec::new(), by_part: HashMap::new() };
        for (module, tests) in runs.flat_map(|run| &run.modules) {
            for (name, full_name, has_run) in tests {
                let parts = [" > ", "::", "/"].into_iter().flat_map(|mark| full_name.split(mark));
                for part in parts.chain([name, base_name(name)]) {
                    let (places, at) =
                        (names.by_part.entry(letters(part)).or_default(), names.all.len());
                    places.extend((places.last() != Some(&at)).then_some(at));
                }
                names.all.push(Sighting { module, name, full_name, has_run: *has_run });
            }
        }
        names
    }

    /// The results that can be the test's.
    pub fn find(&self, test: &DueTest) -> Vec<Sighting<'a>> {
        let name = &test.definition.name;
        let may_be_it = |it: &Sighting| test.is_shared || !is_other_file(it.module, test);
        let places = self.by_part.get(&letters(name)).into_iter().flatten();
        let exact: Vec<_> = places.map(|at| self.all[*at]).filter(may_be_it).collect();
        let fits = |it: &Sighting| match test.naming {
            Naming::Computed => is_file_of(it.module, test),
            Naming::Extended => {
                let begins_case = |c: char| "_( ".contains(c) || c.is_numeric() || c.is_uppercase();
                it.name.strip_prefix(name).is_some_and(|it| it.starts_with(begins_case))
            }
            Naming::Written if is_template(test) => {
                it.full_name.split(" > ").chain([it.name]).any(|title| fits_title(name, title))
            }
            Naming::Written | Naming::Unmarked => {
                it.full_name.contains(name) && name.contains(" > ")
            }
        };
        match exact.is_empty() {
            true => self.all.iter().copied().filter(fits).filter(may_be_it).collect(),
            false => exact,
        }
    }

    /// Whether a test with this title or template, or a subtest of it, ran.
    pub fn has_run(&self, title: &str) -> bool {
        let places = self.by_part.get(&letters(title)).into_iter().flatten();
        places
            .map(|at| &self.all[*at])
            .chain(self.all.iter().filter(|it| fits_title(title, it.name)))
            .any(|it| it.has_run)
    }

    /// Whether a class of this name ran, or of the name that a Ruby file of it would hold.
    pub fn has_class(&self, name: &str) -> bool {
        let (name, is_break) = (name.replace('_', ""), |c: char| !c.is_alphanumeric() && c != '_');
        let modules = self.all.chunk_by(|a, b| a.module == b.module).map(|it| it[0].module);
        modules.flat_map(|it| it.split(is_break)).any(|word| word.eq_ignore_ascii_case(&name))
    }

    /// Whether tests of its file ran; `None` if the runs name no files of that kind.
    pub fn has_file_of(&self, test: &DueTest) -> Option<bool> {
        let modules = || self.all.iter().map(|it| it.module);
        let is_alike = |module: &str| files::extension(module) == files::extension(&test.file);
        let is_there = modules().any(|module| is_file_of(module, test));
        (is_there || modules().any(is_alike)).then_some(is_there)
    }
}

pub fn is_template(test: &DueTest) -> bool {
    test.definition.name.contains(['%', '$']) || test.definition.name.contains("#{")
}

fn stem(path: &str) -> &str {
    files::name(path).rsplit_once('.').map_or(path, |(stem, _)| stem)
}

/// The file may have been compiled, or hold a class of its name.
fn is_file_of(module: &str, test: &DueTest) -> bool {
    module.contains(stem(&test.file)) && !is_other_file(module, test)
}

/// Python's files stay where they are, and so can be told from a namesake in another folder.
fn is_other_file(module: &str, test: &DueTest) -> bool {
    if files::extension(module) != files::extension(&test.file) {
        return false;
    } else if files::extension(module) != "py" {
        return files::name(&module.replace('\\', "/")) != files::name(&test.file);
    }
    let parts = |path: &str| -> Vec<String> {
        let is_place =
            |part: &&str| !part.is_empty() && !test.definition.groups.iter().any(|it| it == part);
        path.rsplit(['/', '.', '\\']).filter(is_place).map(str::to_owned).collect()
    };
    parts(module).iter().zip(parts(&test.file)).any(|(theirs, own)| *theirs != own)
}

/// The source knows Go's subtests and rstest's cases by the function that they are in.
pub fn in_source<'a>(name: &'a str, shown: &'a str) -> &'a str {
    let is_subtest = shown.starts_with("Test") && shown.ends_with(&format!("/{name}"));
    let outer = match is_subtest {
        true => shown.split('/').next(),
        false => shown.rsplit("::").nth(1).filter(|_| name.starts_with("case_")),
    };
    outer.unwrap_or(base_name(name))
}

/// Whether `title` can come from a template with `%s`, `$name` or `${value}` in it.
pub fn fits_title(template: &str, title: &str) -> bool {
    let (mut pieces, mut rest) = (Vec::new(), template);
    while let Some(at) = rest.find(['%', '$']) {
        pieces.push(&rest[..at]);
        let hole = &rest[at + 1..];
        let length = match &rest[at..=at] {
            "%" => hole.chars().next().map_or(0, char::len_utf8),
            _ if hole.starts_with('{') => hole.find('}').map_or(hole.len(), |end| end + 1),
            _ => hole
                .find(|c: char| !c.is_alphanumeric() && !"_.#".contains(c))
                .unwrap_or(hole.len()),
        };
        rest = &hole[length..];
    }
    let Some((first, inner)) = pieces.split_first() else { return template == title };
    let middle = title.strip_prefix(first).and_then(|tail| tail.strip_suffix(rest));
    middle.is_some_and(|middle| {
        inner.iter().try_fold(middle, |left, piece| Some(left.split_once(piece)?.1)).is_some()
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_title_fits_its_template() {
        for (template, title, fits) in [
            ("adds %i and %i", "adds 1 and 2", true),
            ("adds $a.b to ${list[0]}!", "adds 1 to x!", true),
            ("takes 10%", "takes 10%", true),
            ("adds %i and %i", "adds 1 or 2", false),
            ("adds", "adds more", false),
        ] {
            assert_eq!(fits_title(template, title), fits, "{template}");
        }
    }
}
