//! What the change under way has done to other files, of which an edit may be only the next step.

use greenlatch_model::text::words;

use std::collections::{BTreeMap, HashMap, HashSet};

use super::balance::Sums;
use crate::code::is_supported;
use crate::code::testing::is_test_path;

/// The earliest and the latest text of each file of code, other than `own`, that has both.
pub fn versions<'f>(own: &str, files: &'f [(String, String)]) -> Vec<[&'f str; 2]> {
    let mut texts: BTreeMap<&str, Vec<&str>> = BTreeMap::new();
    for (path, text) in files.iter().filter(|(path, _)| path != own) {
        texts.entry(path).or_default().push(text);
    }
    let ends = |(path, texts): (&str, Vec<&'f str>)| match texts[..] {
        [first, .., last] if is_supported(path) && !is_test_path(path) => Some([first, last]),
        _ => None,
    };
    texts.into_iter().filter_map(ends).collect()
}

/// The words gained and lost by the files whose change involves one of `names`, and by all of them.
/// Texts are compared, since parsing them all would take too long.
pub fn sums(versions: &[[&str; 2]], names: &HashSet<&str>) -> [Sums; 2] {
    let [mut linked, mut all] = [Sums::default(); 2];
    for [before, after] in versions {
        let lines =
            code_lines(before).map(|it| (it, -1)).chain(code_lines(after).map(|it| (it, 1)));
        let lines = surplus(lines).into_iter();
        let words = surplus(lines.flat_map(|(line, more)| words(line).map(move |it| (it, more))));
        let sums = Sums::of(words.values().copied());
        all = all + sums;
        if words.keys().any(|word| names.contains(word)) {
            linked = linked + sums;
        }
    }
    [linked, all]
}

fn code_lines(text: &str) -> impl Iterator<Item = &str> {
    let is_comment = |line: &str| ["//", "/*", "*", "#"].iter().any(|it| line.starts_with(it));
    text.lines().map(str::trim).filter(move |line| !is_comment(line))
}

/// The total for each text, where that is not zero.
fn surplus<'t>(counts: impl Iterator<Item = (&'t str, isize)>) -> HashMap<&'t str, isize> {
    let mut totals = HashMap::new();
    counts.for_each(|(text, count)| *totals.entry(text).or_default() += count);
    totals.retain(|_, total| *total != 0);
    totals
}
