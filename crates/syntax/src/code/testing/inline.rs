//! Separating a source file's inline tests from its code.

use super::discover::test_items;
use crate::code::parse::Source;
use crate::code::term::{Kind, Term};

/// The text with its test items cut out.
pub fn without_tests(source: &Source) -> String {
    let mut text = source.text.clone();
    for item in test_items(source).into_iter().rev() {
        text.replace_range(item.span.clone(), "");
    }
    text
}

/// The code of `old` with the test items of `new`, each in the module that it has there.
pub fn splice_tests(old: &Source, new: &Source) -> Option<String> {
    let mut edits: Vec<_> =
        test_items(old).iter().map(|item| (item.span.clone(), String::new())).collect();
    for item in test_items(new) {
        let mut text = new.quote(item).to_owned();
        let mut home = &old.root;
        let mut missing = Vec::new();
        for module in enclosing(&new.root, item) {
            let heading = |source: &Source, class: &Term| {
                source.text.get(class.span.start..class.body().span.start).map(str::to_owned)
            };
            let is_twin = |other: &&Term| {
                other.is(Kind::Class) && other.body().exists() && other.text == module.text
            };
            let twins = || home.statements().iter().filter(is_twin);
            match twins().find(|twin| heading(old, twin) == heading(new, module)).or(twins().next())
            {
                Some(twin) if missing.is_empty() => home = twin.body(),
                _ => missing.extend(heading(new, module)),
            }
        }
        for heading in missing.iter().rev() {
            text = format!("{heading}{{\n{text}\n}}");
        }
        let end = if std::ptr::eq(home, &old.root) { old.text.len() } else { home.span.end - 1 };
        edits.push((end..end, format!("\n{text}\n")));
    }
    edits.sort_by_key(|(span, _)| span.start);
    let mut text = old.text.clone();
    for (span, replacement) in edits.into_iter().rev() {
        text.get(span.clone())?;
        text.replace_range(span, &replacement);
    }
    Some(text)
}

/// The modules and classes around `item`, outermost first.
fn enclosing<'a>(root: &'a Term, item: &'a Term) -> impl Iterator<Item = &'a Term> {
    let inside = move |body: &'a Term| {
        let holds =
            |class: &&Term| class.is(Kind::Class) && class.body().span.contains(&item.span.start);
        body.statements().iter().filter(|class| !std::ptr::eq(*class, item)).find(holds)
    };
    std::iter::successors(inside(root), move |class| inside(class.body()))
}
