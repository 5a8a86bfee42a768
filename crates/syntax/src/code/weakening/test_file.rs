//! One version of a file of tests, with the helpers and constants that its tests can use.

use std::collections::{HashMap, HashSet};

use greenlatch_model::syntax::TestDefinition;

use super::matchers::split_name;
use super::predicate::is_constant;
use crate::code::parse::Source;
use crate::code::term::{Kind, Term};
use crate::code::testing::{Test, test_items, tests};
use crate::code::vocabulary::Word;

pub struct TestFile<'a> {
    pub source: &'a Source,
    pub tests: Vec<Test<'a>>,
    /// Functions that are no tests, in source order.
    pub helpers: HashMap<&'a str, Vec<&'a Term>>,
    /// The values of variables outside any test.
    pub values: HashMap<&'a str, Vec<&'a Term>>,
    /// Names imported from among the tests.
    pub imported_helpers: HashSet<&'a str>,
    /// The numbers and strings outside any test.
    pub shared_literals: HashSet<&'a str>,
}

impl<'a> TestFile<'a> {
    /// With `is_inline`, most of the file is code under test.
    pub fn of(source: &'a Source, is_inline: bool) -> Self {
        let mut file = Self {
            source,
            tests: tests(source),
            helpers: HashMap::new(),
            values: HashMap::new(),
            imported_helpers: HashSet::new(),
            shared_literals: HashSet::new(),
        };
        let mut pending = if is_inline { test_items(source) } else { vec![&source.root] };
        if pending.is_empty() {
            file.tests.clear();
        }
        let starts: HashSet<*const Term> = file.tests.iter().map(|t| t.term as *const _).collect();
        while let Some(term) = pending.pop() {
            if !starts.contains(&std::ptr::from_ref(term)) {
                file.note(term);
                pending.extend(term.children.iter().rev());
            }
        }
        file
    }

    /// Takes the helpers of a file without tests, where they are named as assertions, for tests.
    pub fn with_helpers_as_tests(mut self) -> Self {
        let is_support = std::mem::take(&mut self.tests).is_empty();
        let is_verb = |word: &String| matches!(&**word, "assert" | "check" | "verify" | "expect");
        let asserts = |name: &str| is_support && split_name(name).first().is_some_and(is_verb);
        for (&name, functions) in self.helpers.iter().filter(|(name, _)| asserts(name)) {
            self.tests.extend(functions.iter().map(|&function| {
                let definition =
                    TestDefinition { name: name.into(), groups: Vec::new(), line: function.line };
                Test {
                    definition,
                    term: function,
                    function,
                    context: Default::default(),
                    title: None,
                }
            }));
        }
        self.tests.sort_by_key(|test| test.definition.line);
        self
    }

    fn note(&mut self, term: &'a Term) {
        let (target, value) = (term.target(), term.value());
        let is_import = term.is(Kind::Import) || (target.exists() && value.spells(Word::Import));
        match term.kind {
            _ if is_import => {
                let written = self.source.quote(term).to_lowercase();
                if term.words().spellings(Word::Support).any(|word| written.contains(word)) {
                    self.imported_helpers.extend(term.names());
                }
            }
            Kind::Function if !term.text.is_empty() => {
                self.helpers.entry(&term.text).or_default().push(term)
            }
            Kind::Assign if value.is(Kind::Function) => {
                self.helpers.entry(&target.text).or_default().push(value)
            }
            Kind::Assign if target.is(Kind::Name) => {
                self.values.entry(&target.text).or_default().push(value)
            }
            Kind::Literal | Kind::Text => drop(self.shared_literals.insert(&term.text)),
            _ => {}
        }
    }

    /// The value of a variable that is given one once.
    pub fn value(&self, name: &str) -> Option<&'a Term> {
        match self.values.get(name)?[..] {
            [only] => Some(only),
            _ => None,
        }
    }

    /// The value of a variable that is named as a constant is, or holds a table.
    pub fn constant(&self, name: &str) -> Option<&'a Term> {
        let is_fixed = |value: &&Term| match value.kind {
            Kind::List | Kind::Record => !value.children.is_empty(),
            _ => is_constant(value) && name.starts_with(char::is_uppercase),
        };
        self.value(name).filter(is_fixed)
    }

    /// The helper of that name that is nearest above `line`, or else the first.
    pub fn helper(&self, name: &str, line: u32) -> Option<&'a Term> {
        let all = self.helpers.get(name)?;
        all.iter().rfind(|helper| helper.line <= line).or(all.first()).copied()
    }
}
