//! Coverage floors that a change lowers or removes. In any syntax, one is a key and then a number.

use std::collections::BTreeMap;

use greenlatch_model::event::FileChange;
use greenlatch_model::syntax::{TestChange, TestChangeKind};
use greenlatch_model::text::without_bom;

/// Pieces of the keys and flags that are floors wherever they stand.
#[rustfmt::skip]
const FLOORS: &[&str] = &[
    "failunder", "minimumcoverage", "coveragethreshold", "testcoveragelines", "testcoveragebranches",
    "testcoveragefunctions",
];
/// Keys that are floors in a file which has one of `SIGNS`.
const MEASURES: &[&str] = &["lines", "branches", "functions", "statements", "minimum", "target"];
const SIGNS: &[&str] = &["coverage", "nyc", "c8", "jacoco", "codecov"];

struct Floor<'a> {
    /// The same for each spelling, so that a floor can move between a flag and a file.
    kind: &'static str,
    key: &'a str,
    value: f64,
    file: &'a str,
    line: u32,
}

pub fn lowered(configs: &[&FileChange]) -> Vec<TestChange> {
    let side = |text: fn(&FileChange) -> Option<&str>| {
        let mut by_kind: BTreeMap<_, Vec<_>> = BTreeMap::new();
        for floor in configs.iter().flat_map(|it| floors(&it.path, text(it).unwrap_or_default())) {
            by_kind.entry(floor.kind).or_default().push(floor);
        }
        by_kind.values_mut().for_each(|all| all.sort_by(|a, b| b.value.total_cmp(&a.value)));
        by_kind
    };
    let (before, mut after) = (side(|it| it.before.as_deref()), side(|it| it.after.as_deref()));
    let lowest_loss = |(kind, old): (_, Vec<Floor>)| {
        let new = after.remove(kind).unwrap_or_default();
        let is_kept = |one: &Floor| new.iter().any(|it| it.value == one.value);
        // One of several equal floors may go, as when a flag repeated the config.
        let is_lower = |(at, one): &(usize, &Floor)| match new.get(*at) {
            Some(now) => now.value < one.value,
            None => !is_kept(one) && new.last().is_none_or(|least| least.value < one.value),
        };
        let (at, was) = old.iter().enumerate().filter(|(_, it)| it.value != 0.0).find(is_lower)?;
        let place = new.get(at).unwrap_or(was);
        let kind =
            TestChangeKind::LowerFloor { key: was.key.to_owned(), was: was.value.to_string() };
        Some(TestChange { file: place.file.to_owned(), line: place.line, test: None, kind })
    };
    before.into_iter().filter_map(lowest_loss).collect()
}

fn floors<'a>(file: &'a str, text: &'a str) -> Vec<Floor<'a>> {
    let lower = text.to_lowercase();
    let measures = SIGNS.iter().any(|sign| lower.contains(sign) || file.contains(sign));
    let kind_of = |key: &str| {
        let plain = key.to_lowercase().replace(['-', '_'], "");
        let last = plain.rsplit('.').next().unwrap_or_default();
        let is_floor = FLOORS.iter().any(|piece| plain.contains(piece));
        let is_it =
            |it: &&&str| if is_floor { plain.ends_with(**it) } else { measures && last == **it };
        MEASURES.iter().find(is_it).copied().or(is_floor.then_some("total"))
    };
    let mut found = Vec::new();
    let lines = without_bom(text)
        .lines()
        .zip(1..)
        .filter(|(it, _)| !it.trim_start().starts_with(['#', ';', '/']));
    for (text, line) in lines {
        let words = text.split(|c: char| !c.is_alphanumeric() && !"_-.".contains(c));
        let words: Vec<_> = words.filter(|word| !word.is_empty()).collect();
        for pair in words.windows(2) {
            let value = pair[1].parse().ok().filter(|value: &f64| value.is_finite());
            let floor =
                |value| Some(Floor { kind: kind_of(pair[0])?, key: pair[0], value, file, line });
            found.extend(value.and_then(floor));
        }
    }
    found
}
