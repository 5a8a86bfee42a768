//! Following a test, and the helpers that it calls, to list what it checks.

use std::collections::{HashMap, HashSet};

use super::predicate::{Predicate, Relation, Strength, is_blank, is_constant, joined, literal};
use super::test_file::TestFile;
use super::{conditions, rows};
use crate::code::term::{Kind, Term};
use crate::code::testing::{Skip, Test};
use crate::code::vocabulary::Word;

/// The most terms that are visited for one test.
const MAX_STEPS: usize = 50_000;
/// The largest value that is put in the place of its variable.
const MAX_VALUE_SIZE: usize = 2_000;
/// How many lines of an assertion are kept to quote it.
const QUOTED_LINES: usize = 3;

/// Whether a check can fail the test.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Reach {
    Always,
    Sometimes,
    Swallowed,
    Never,
}

/// How surely a statement is there to check something.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Intent {
    Assertion,
    /// It can fail the test on the way to something else, as `unwrap` does.
    Incidental,
    /// A helper that we don't see, and that may assert.
    Possible,
}

#[derive(Clone, Debug)]
pub struct Check {
    pub says: Predicate,
    pub strength: Strength,
    pub reach: Reach,
    pub intent: Intent,
    /// Its line in the test's file.
    pub line: u32,
    /// Its start as written.
    pub written: String,
    /// A digest of the statement, before any variable is replaced by its value.
    pub spelling: u64,
}

impl Check {
    pub fn can_fail(&self) -> bool {
        self.reach <= Reach::Sometimes && self.strength != Strength::Vacuous
    }

    /// Whether it can fail, and we see that it can.
    pub fn is_sure(&self) -> bool {
        self.can_fail() && self.intent != Intent::Possible
    }
}

/// A test with its file and what it checks.
pub struct TestCase<'a> {
    /// The place of its file among the changed ones, the same before and after.
    pub place: usize,
    pub file: &'a TestFile<'a>,
    pub test: &'a Test<'a>,
    pub checks: Vec<Check>,
    pub skips: Vec<Skip>,
    pub rows: Vec<Term>,
    /// It has rows that we can't see.
    pub has_unseen_rows: bool,
    /// It was too large to follow to its end.
    pub is_too_large: bool,
}

impl<'a> TestCase<'a> {
    /// Follows each test of each file.
    pub fn all_in(files: &'a [TestFile<'a>]) -> Vec<Self> {
        let of_file =
            |place: usize| files[place].tests.iter().map(move |it| follow(it, place, files));
        (0..files.len()).flat_map(of_file).collect()
    }

    pub fn name(&self) -> &str {
        &self.test.definition.name
    }

    pub fn body(&self) -> &'a Term {
        self.test.body()
    }

    pub fn is_skipped(&self) -> bool {
        self.skips.iter().any(|skip| !skip.is_conditional)
    }

    /// The project's functions whose results it checks.
    pub fn callees(&self) -> HashSet<&str> {
        let subjects = self.checks.iter().map(|check| &check.says.subject);
        let is_blind = subjects.clone().all(|subject| !subject.exists());
        let calls = subjects.chain(is_blind.then(|| self.body())).flat_map(|it| it.all(Kind::Call));
        calls.filter(|it| !it.words().is_library(&it.text)).map(|call| &*call.text).collect()
    }
}

pub(super) struct Walker<'a> {
    /// The file of the code being followed.
    pub file: &'a TestFile<'a>,
    /// The changed files of the same version.
    pub files: &'a [TestFile<'a>],
    pub case: TestCase<'a>,
    pub locals: HashMap<&'a str, Term>,
    pub local_functions: HashMap<&'a str, &'a Term>,
    /// The test and the helpers being followed, outermost first.
    pub stack: Vec<&'a Term>,
    pub reach: Reach,
    pub intent: Intent,
    /// The line to blame while the code is in another file.
    pub call_line: Option<u32>,
    steps_left: usize,
}

fn follow<'a>(test: &'a Test<'a>, place: usize, files: &'a [TestFile<'a>]) -> TestCase<'a> {
    let (file, checks, skips) = (&files[place], Vec::new(), test.context.skips.clone());
    let rows = rows::of_test(test, file);
    let (has_unseen_rows, rows) = (rows.is_none(), rows.unwrap_or_default());
    let mut walker = Walker {
        file,
        files,
        case: TestCase {
            place,
            file,
            test,
            checks,
            skips,
            rows,
            has_unseen_rows,
            is_too_large: false,
        },
        locals: HashMap::new(),
        local_functions: HashMap::new(),
        stack: vec![test.function],
        reach: Reach::Always,
        intent: Intent::Assertion,
        call_line: None,
        steps_left: MAX_STEPS,
    };
    walker.context(test);
    match test.function.kind {
        Kind::Function => walker.statement(test.body()),
        _ => walker.note_unseen(test.function, Intent::Possible),
    }
    if walker.case.is_too_large {
        walker.case.checks.clear();
    }
    walker.case
}

impl<'a> Walker<'a> {
    /// The term with its variables replaced by their values.
    pub fn resolve(&self, term: &Term) -> Term {
        let known = || self.locals.get(&*term.text).or_else(|| self.file.constant(&term.text));
        match term.kind {
            Kind::Name if term.spells(Word::Null) => literal("null"),
            Kind::Name => known().unwrap_or(term).clone(),
            Kind::Pair => term.with_children(vec![term.key().clone(), self.resolve(term.value())]),
            _ => term.with_children(term.children.iter().map(|it| self.resolve(it)).collect()),
        }
    }

    pub fn note(&mut self, term: &Term, predicates: Vec<Predicate>, intent: Intent) {
        let cost = predicates.iter().map(|predicate| predicate.subject.walk().count() / 8).sum();
        self.steps_left = self.steps_left.saturating_sub(cost);
        // The first line of a block says what it checks; that of a call may be just its name.
        let lines = if matches!(term.kind, Kind::Call | Kind::Assert) { QUOTED_LINES } else { 1 };
        let written = self.file.source.quote(term).lines().take(lines).map(str::trim);
        let written = written.collect::<Vec<_>>().join(" ");
        let spelling = term.digest();
        let opened: Vec<_> = predicates.into_iter().flat_map(|it| self.opened(it)).collect();
        for predicate in opened {
            // Go's `if err != nil` guards a step, and goes when the step can no longer fail.
            let Predicate { subject, expected, negated, .. } = &predicate;
            let is_nil = subject.is(Kind::Member) && !negated && expected.text == "null";
            // So does a callback's `if (err) done(err)`, when the test comes to use `await`.
            let is_unset = term.is(Kind::Branch) && predicate.is_falsy();
            let guards_step = (is_nil || is_unset) && subject.spells(Word::ErrorValue);
            let intent = match intent {
                Intent::Assertion if guards_step => Intent::Incidental,
                Intent::Assertion => self.intent,
                other => other,
            };
            let repeats = |last: &Check| {
                last.says == predicate && last.line + 1 == term.line && last.reach == self.reach
            };
            if self.case.checks.last().is_some_and(repeats) {
                continue;
            }
            self.case.checks.push(Check {
                strength: predicate.strength(),
                says: predicate,
                reach: self.reach,
                intent,
                spelling,
                line: self.call_line.unwrap_or(term.line),
                written: written.trim_end_matches([' ', '{', ';', ':']).to_owned(),
            });
        }
    }

    /// Notes something that may fail the test in a way that we don't follow.
    pub fn note_unseen(&mut self, term: &Term, intent: Intent) {
        let predicate = Predicate::new(Relation::Unknown, self.resolve(term), Term::default());
        self.note(term, vec![predicate], intent);
    }

    /// Notes the demand that `subject` raises one of `errors`.
    pub fn note_raises(&mut self, term: &Term, subject: Term, errors: Vec<Term>) {
        let raises = Predicate::new(Relation::Raises, subject, joined(errors));
        self.note(term, vec![raises], Intent::Assertion);
    }

    pub fn statement(&mut self, term: &'a Term) {
        self.visit(term, true);
    }

    pub fn visit(&mut self, term: &'a Term, is_statement: bool) {
        self.steps_left = self.steps_left.saturating_sub(1);
        if self.steps_left == 0 {
            self.case.is_too_large = true;
            return;
        }
        match term.kind {
            _ if is_statement && self.is_skip(term) => self.skip(term),
            Kind::Block => term.children.iter().for_each(|child| self.statement(child)),
            Kind::Assert => {
                let predicates = self.asserted(term.condition(), true);
                self.note(term, predicates, Intent::Assertion);
            }
            Kind::Call | Kind::Member | Kind::Name => self.call(term, is_statement),
            Kind::Assign => self.assignment(term),
            Kind::Function if is_statement && term.is_named() && term.marks().is_empty() => {
                self.local_functions.insert(&term.text, term);
            }
            Kind::Function => self.closure(term),
            Kind::Branch => self.branch(term),
            Kind::Loop => self.repetition(term),
            Kind::Try => self.attempt(term),
            Kind::With => self.with(term),
            Kind::Return | Kind::Jump => {
                self.visit(term.value(), true);
                self.reach = Reach::Never;
            }
            Kind::Throw => self.note_unseen(term, Intent::Incidental),
            _ => term.children.iter().for_each(|child| self.visit(child, false)),
        }
    }

    /// The predicates of a condition as it is written.
    pub fn asserted(&self, condition: &Term, truth: bool) -> Vec<Predicate> {
        let is_own_twin = condition.left().is(Kind::Name) && condition.left() == condition.right();
        match is_own_twin && condition.text == if truth { "==" } else { "!=" } {
            true => vec![conditions::vacuous()],
            false => conditions::predicates(&self.resolve(condition), truth),
        }
    }

    pub fn closure(&mut self, function: &'a Term) {
        let (reach, locals) = (self.reach, self.locals.clone());
        function.parameters().iter().for_each(|parameter| self.forget(parameter));
        self.statement(function.body());
        (self.reach, self.locals) = (reach, locals);
    }

    /// Makes the values of a pattern's variables unknown.
    pub fn forget(&mut self, pattern: &Term) {
        pattern.names().for_each(|name| drop(self.locals.remove(name)));
    }

    fn assignment(&mut self, term: &'a Term) {
        let (target, written) = (term.target(), term.value());
        if written.is(Kind::Function) && target.is(Kind::Name) {
            self.local_functions.insert(&target.text, written);
            return;
        }
        self.visit(written, target.text == "_");
        let value = self.resolve(written);
        let is_plain = matches!(&*term.text, "" | "let") && value.exists();
        let is_filled_later = is_blank(&value) && !value.is_scalar();
        let is_variable = is_constant(&value) && self.is_changed(&target.text);
        if is_plain && !is_filled_later && !is_variable {
            self.bind(target, value);
        } else {
            self.locals.remove(&*target.text);
        }
    }

    /// Whether the present function assigns to the variable again, or lends it out.
    fn is_changed(&self, name: &str) -> bool {
        let Some(function) = self.stack.last() else { return true };
        let assigns = |term: &&Term| term.target().names().any(|target| target == name);
        let (source, written) = (self.file.source, self.file.source.quote(function));
        let lends = |sign: &&str| written.contains(&format!("{sign}{name}"));
        function.all(Kind::Assign).filter(assigns).count() > 1
            || source.language.lends.iter().any(lends)
    }

    pub fn bind(&mut self, pattern: &'a Term, value: Term) {
        let member = |name: &str| Term::new(Kind::Member, name, vec![value.clone()]);
        let part = |name: &str| Term { words: pattern.words, ..member(name) };
        match pattern.kind {
            Kind::Name if value.walk().nth(MAX_VALUE_SIZE).is_some() => {
                self.locals.remove(&*pattern.text);
            }
            Kind::Name => drop(self.locals.insert(&pattern.text, value)),
            Kind::Parameter => self.bind(pattern.pattern(), value),
            Kind::Record => {
                for pair in &pattern.children {
                    self.bind(pair.value(), part(&pair.key().text));
                }
            }
            Kind::List => {
                let has_error = pattern.children.iter().any(|name| name.spells(Word::ErrorValue));
                for (at, name) in pattern.children.iter().enumerate() {
                    let part = match value.children.get(at) {
                        Some(cell) if value.is(Kind::List) => cell.clone(),
                        _ if name.spells(Word::ErrorValue) => part(&name.text),
                        _ if at == 0 && has_error => value.clone(),
                        _ => part(&at.to_string()),
                    };
                    self.bind(name, part);
                }
            }
            _ => {}
        }
    }
}
