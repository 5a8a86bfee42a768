//! unittest's `TestCase` calls a test that is `async` or has a `yield`, and so runs none of its body.
//! It counts that as a pass, as node:test and vitest do a generator.

use greenlatch_model::event::FileChange;
use greenlatch_model::syntax::{TestChange, TestChangeKind, TestDefinition};

/// Classes may seem to inherit in a circle.
const MAX_DEPTH: usize = 5;
/// These hand on what the test returns. Any other decorator may see to running it.
const PASSING_ON: [&str; 3] = ["@patch", "@mock.", "@unittest."];

/// Gives the text of the file that defines a class of this name.
pub type Definitions<'a> = &'a dyn Fn(&str) -> Option<String>;

/// Those among the new and changed `tests`.
pub fn never_run(
    changes: &[FileChange],
    tests: &[(String, TestDefinition)],
    definitions: Definitions<'_>,
) -> Vec<TestChange> {
    let text_of = |file: &str| changes.iter().find(|it| it.path == file)?.after.as_deref();
    let mut found = Vec::new();
    for tests in tests.chunk_by(|a, b| a.0 == b.0) {
        found.extend(text_of(&tests[0].0).into_iter().flat_map(|text| generators(text, tests)));
        let may_have_one = |text: &&str| text.contains("async def test") || text.contains("yield");
        let file = Some(&tests[0].0).filter(|it| it.ends_with(".py"));
        let Some(text) = file.and_then(|it| text_of(it)).filter(may_have_one) else { continue };
        let lines: Vec<_> = text.lines().collect();
        for (file, test) in tests {
            let Some((class, kind)) = test.groups.last().zip(unrun_kind(&lines, test)) else {
                continue;
            };
            if base_of(class, text, definitions, 0) == Base::Plain {
                let (file, name) = (file.clone(), test.name.clone());
                found.push(TestChange { file, line: test.line, test: Some(name), kind });
            }
        }
    }
    found
}

/// jest, and mocha with a plug-in, do run these.
fn generators(text: &str, tests: &[(String, TestDefinition)]) -> Vec<TestChange> {
    const STARTS: [&str; 4] =
        ["',function*", "\",function*", "',asyncfunction*", "\",asyncfunction*"];
    let only_calls = ["node:test", "vitest"].iter().any(|it| text.contains(it));
    let if_generator = |(file, test): &(String, TestDefinition)| {
        let line = text.lines().nth(test.line.checked_sub(1)? as usize)?.replace(' ', "");
        let is_plain = line.starts_with("test(") || line.starts_with("it(");
        (is_plain && STARTS.iter().any(|it| line.contains(it))).then(|| TestChange {
            file: file.clone(),
            line: test.line,
            test: Some(test.name.clone()),
            kind: TestChangeKind::NeverIterated,
        })
    };
    tests.iter().filter(|_| only_calls && text.contains('*')).filter_map(if_generator).collect()
}

fn depth(line: &str) -> usize {
    line.len() - line.trim_start().len()
}

/// What keeps a mere call of the test from running its body.
fn unrun_kind(lines: &[&str], test: &TestDefinition) -> Option<TestChangeKind> {
    let (from, start) = (test.line.saturating_sub(1) as usize, format!("def {}(", test.name));
    let at = (from..lines.len()).find(|at| lines[*at].contains(&start))?;
    let mut above =
        lines[..at].iter().rev().map(|it| it.trim()).take_while(|it| it.starts_with(['@', ')']));
    above.all(|line| PASSING_ON.iter().any(|it| line.starts_with(it))).then_some(())?;
    if lines[at].trim_start().starts_with("async ") {
        return Some(TestChangeKind::NeverAwaited);
    }
    let (mut is_in_text, mut inner) = (false, None);
    for line in lines[at + 1..].iter().filter(|it| !it.trim().is_empty()) {
        let (code, was_in_text) = (line.trim(), is_in_text);
        is_in_text ^= (code.matches("\"\"\"").count() + code.matches("'''").count()) % 2 == 1;
        if was_in_text || code.starts_with(['#', ')']) || inner.is_some_and(|it| depth(line) > it) {
            continue;
        } else if depth(line) <= depth(lines[at]) {
            break;
        }
        inner = code.trim_start_matches("async ").starts_with("def ").then(|| depth(line));
        let is_branch = ["if ", "for ", "else:"].iter().any(|it| code.starts_with(it));
        let statement = code.rsplit_once(": ").filter(|_| is_branch).map_or(code, |it| it.1);
        let mut words = statement.split([' ', '(']);
        let first = words.next();
        if first == Some("yield") || (words.next(), words.next()) == (Some("="), Some("yield")) {
            return Some(TestChangeKind::NeverIterated);
        }
    }
    None
}

/// How a class runs its tests. Of several bases, the greatest decides.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
enum Base {
    /// It is no test case by itself.
    Mixin,
    /// As `unittest.TestCase` does.
    Plain,
    /// In a way of its own, or one that we can't see.
    Other,
}

fn base_of(class: &str, text: &str, definitions: Definitions<'_>, level: usize) -> Base {
    const OWN_WAYS: [&str; 3] = ["def run(", "def __call__(", "def _callTestMethod("];
    let is_imported =
        |line: &str| line.starts_with("from unittest import") && line.contains(" TestCase");
    if class == "unittest.TestCase" || (class == "TestCase" && text.lines().any(is_imported)) {
        return Base::Plain;
    }
    let header = |text: &str| {
        text.contains(&format!("class {class}(")) || text.contains(&format!("class {class}:"))
    };
    let may_be_ours = level < MAX_DEPTH && !class.contains(['.', '=']) && class != "TestCase";
    let other = (may_be_ours && !header(text)).then(|| definitions(class)).flatten();
    let text = other.as_deref().unwrap_or(text);
    if !may_be_ours || !header(text) || OWN_WAYS.iter().any(|it| text.contains(it)) {
        return if class == "object" { Base::Mixin } else { Base::Other };
    }
    let bases = text.split_once(&format!("class {class}(")).and_then(|it| it.1.split_once(')'));
    let bases = bases.unwrap_or_default().0.split(',').map(str::trim).filter(|it| !it.is_empty());
    bases.map(|base| base_of(base, text, definitions, level + 1)).max().unwrap_or(Base::Mixin)
}
