//! Tells from rustc's errors which tests don't compile, and switches those off.

use std::collections::BTreeMap;
use std::path::Path;

use greenlatch_model::syntax::TestDefinition;
use greenlatch_model::text::one_line;
use greenlatch_syntax::code;

/// The file's text without the tests that have errors, and those tests with an error each.
pub fn without_culprits(
    file: &str,
    text: &str,
    output: &str,
) -> Option<(String, Vec<(TestDefinition, String)>)> {
    let tests = code::tests_in(file, text).filter(|_| file.ends_with(".rs"))?;
    let mut culprits = BTreeMap::new();
    for (line, error) in errors_in(file, output) {
        let holder = tests.iter().rfind(|test| test.line <= line);
        if let Some(test) = holder.filter(|test| line <= last_line(text, test.line)) {
            culprits.entry(test.line).or_insert_with(|| (test.clone(), one_line(error, 160)));
        }
    }
    let switch_off = |(line, number): (&str, u32)| match culprits.contains_key(&number) {
        true => format!("#[cfg(any())] {line}"),
        false => line.to_owned(),
    };
    let text = text.split_inclusive('\n').zip(1..).map(switch_off).collect();
    (!culprits.is_empty()).then(|| (text, culprits.into_values().collect()))
}

/// The line and the heading of each error in the file. Cargo's paths start at its workspace.
fn errors_in<'o>(file: &str, output: &'o str) -> Vec<(u32, &'o str)> {
    let located = |(heading, place): (&'o str, &str)| {
        let mut parts = place.trim_start().strip_prefix("--> ")?.rsplitn(3, ':').skip(1);
        let (line, path) = (parts.next()?.parse().ok()?, parts.next()?);
        (heading.starts_with("error") && Path::new(file).ends_with(path)).then_some((line, heading))
    };
    output.lines().zip(output.lines().skip(1)).filter_map(located).collect()
}

/// Where the braces that open at or after line `first` are closed.
fn last_line(text: &str, first: u32) -> u32 {
    let mut depth = 0;
    for (line, number) in text.lines().zip(1..).skip(first as usize - 1) {
        depth += line.matches('{').count() as isize - line.matches('}').count() as isize;
        if depth <= 0 && line.contains('}') {
            return number;
        }
    }
    u32::MAX
}
