//! Tests that a later definition of the same name replaces.

use std::collections::HashMap;
use std::ptr;

use super::discover::Test;
use crate::code::languages::Feature;
use crate::code::parse::Source;

/// Those of a file's `tests` that never run, and of which no copy does.
pub fn shadowed<'t, 'a>(source: &Source, tests: &'t [Test<'a>]) -> Vec<&'t Test<'a>> {
    if !source.language.has(Feature::LastNameWins) {
        return Vec::new();
    }
    // The arms of an `if` may each define it.
    let plain = tests.iter().filter(|it| it.context.skips.iter().all(|skip| !skip.is_conditional));
    let (mut classes, mut functions) = (HashMap::new(), HashMap::new());
    let scope = |test: &Test| test.context.scopes.last().map(|scope| scope.span.start);
    for test in plain.clone() {
        classes.insert(&test.definition.groups, scope(test));
        functions.insert((&test.definition.groups, &test.definition.name), test);
    }
    let is_replaced = |test: &&Test| {
        let (groups, name) = (&test.definition.groups, &test.definition.name);
        let last = functions[&(groups, name)];
        scope(last) != classes[groups] || (!ptr::eq(last, *test) && last.term != test.term)
    };
    plain.filter(is_replaced).collect()
}
