//! Following a test's calls: assertions, helpers and skips.

use greenlatch_model::files::extension;

use super::assertions::{Assertions, is_failure, unknown};
use super::claim::{Claim, Relation, joined, made};
use super::conditions::{present, vacuous};
use super::matchers::words;
use super::reading::{Intent, Reach, Reader, Skip};
use super::suite::TestFile;
use crate::code::behaviour::{among, is_library, passed_parameters};
use crate::code::languages::Words;
use crate::code::testing::Test;
use crate::code::tree::{Kind, Term};

/// How many helpers deep a test is followed.
const CALL_DEPTH: usize = 4;
/// What a call that skips may be a method of.
#[rustfmt::skip]
const SKIPPERS: Words = &[
    "", "pytest", "unittest", "self", "this", "static", "t", "tb", "b", "ctx", "context", "test",
    "assert", "assume", "assumptions",
];
/// What runs before each test of a group.
#[rustfmt::skip]
const SET_UPS: Words = &[
    "setup", "setupclass", "setupmethod", "setupmodule", "setupbeforeclass", "before", "beforeeach",
    "beforeall", "testinitialize",
];
/// First words of the names of helpers that assert.
const CHECKING: Words = &["verify", "check", "expect", "expects", "ensure", "should", "received"];
/// First words of other calls that fail when something is amiss.
const DEMANDING: Words = &["expect", "must", "wait", "require", "should"];

impl<'r, 'a> Reader<'r, 'a> {
    /// Reads what a test has from its marks and from the groups around it.
    pub fn surroundings(&mut self, test: &Test<'a>) {
        for (written, line) in &test.context.skips {
            let is_conditional = written.contains(['(', ' '])
                && !["(true)", "(any())"].iter().any(|end| written.to_lowercase().ends_with(end));
            self.reading.skips.push(Skip { line: *line, is_conditional });
        }
        let rows = self.reading.rows.iter().flat_map(Term::walk);
        let marks = rows.filter(|term| term.is(Kind::Pair) && term.at(0).text == "marks");
        let style = &self.file.source.language.tests;
        let marks =
            marks.filter(|marks| marks.names().any(|name| style.skip_marks.contains(&name)));
        let skips: Vec<_> =
            marks.map(|row| Skip { line: row.line, is_conditional: true }).collect();
        self.reading.skips.extend(skips);
        for item in test.context.scopes.iter().flat_map(|scope| scope.statements()) {
            let is_set_up = among(&item.text, SET_UPS)
                || (item.is(Kind::Function)
                    && item.marks().iter().any(|mark| {
                        among(&mark.text, SET_UPS) || mark.names().any(|name| name == "autouse")
                    }));
            if self.is_skip(item) && !item.rest().iter().any(|given| given.is(Kind::Function)) {
                self.skip(item);
            } else if is_set_up {
                let start = self.reading.checks.len();
                self.within(Reach::Always, |reader| match item.kind {
                    Kind::Function => reader.closure(item),
                    _ => item.rest().iter().for_each(|given| reader.visit(given, false)),
                });
                self.reading.checks.truncate(start);
            }
        }
        for mark in test.function.marks() {
            let is_option = |term: &Term| term.at(0).text.starts_with("expected");
            if among(&mark.text, &["shouldpanic", "expectedexception"])
                || (mark.text == "Test" && mark.children.iter().any(is_option))
            {
                let claim =
                    Claim::new(Relation::Raises, Term::default(), joined(mark.children.clone()));
                self.note(mark, vec![claim], Intent::Assertion);
                self.reach =
                    if mark.text == "should_panic" { Reach::Swallowed } else { Reach::Sometimes };
            } else if mark.names().any(|name| name == "ExpectedResult")
                || mark.text == "DoesNotPerformAssertions"
                || (mark.text == "test_case" && self.file.source.quote(mark).contains("=>"))
            {
                self.note_unseen(mark, Intent::Possible);
            }
        }
    }

    pub fn is_skip(&self, term: &Term) -> bool {
        let language = self.file.source.language;
        let call = if term.is(Kind::Throw) { term.at(0) } else { term };
        let owner = &call.at(0).text;
        let is_call =
            call.is(Kind::Call) || (call.is(Kind::Name) && language.calls_without_parentheses);
        is_call
            && language.tests.skip_calls.contains(&&*call.text)
            && (owner.is_empty() || among(owner, SKIPPERS))
    }

    pub fn skip(&mut self, term: &Term) {
        let has_condition = term.text.starts_with("assume") || term.text == "importorskip";
        let is_conditional = self.reach != Reach::Always || has_condition;
        self.reading.skips.push(Skip { line: self.call_line.unwrap_or(term.line), is_conditional });
    }

    pub fn call(&mut self, term: &'a Term, is_statement: bool) {
        let source = self.file.source;
        let is_call =
            term.is(Kind::Call) || (is_statement && source.language.calls_without_parentheses);
        if let Some(function) =
            self.local_functions.get(&*term.text).filter(|_| !term.at(0).exists())
        {
            return self.enter(function, self.file, term, true);
        } else if is_call && let Some((function, file)) = self.helper(term) {
            return self.enter(function, file, term, is_statement);
        } else if term.is(Kind::Name) && !is_call {
            return;
        } else if is_statement && is_failure(term) {
            return self.note_unseen(term, Intent::Incidental);
        }
        let assertions = Assertions {
            is_rust: source.path.ends_with(".rs"),
            resolve: &|term| self.resolve(term),
            expected_first: ["go", "java", "cs", "php", "rb"].contains(&&*extension(&source.path)),
        };
        let is_handler = term.text == "catch" && term.at(0).is(Kind::Call);
        if let Some(claims) = assertions.claims(term).filter(|_| !is_handler) {
            return self.assertion(term, claims);
        }
        let swallows = term.text == "catch"
            && !term.at(1).walk().any(is_failure)
            && term.at(1).is(Kind::Function);
        let reach = match &*term.text {
            "catch_unwind" if is_statement => Reach::Swallowed,
            "ifPresent" => Reach::Sometimes,
            "setTimeout" if !self.waits() => Reach::Sometimes,
            _ if swallows => Reach::Swallowed,
            _ => Reach::Always,
        };
        self.within(reach, |reader| {
            reader.visit(term.at(0), false);
            let arguments =
                |reader: &mut Self| term.rest().iter().for_each(|a| reader.visit(a, false));
            match among(&term.text, &["foreach", "each", "eachpair", "eachwithindex"]) {
                true => reader.over(term.at(0), arguments),
                false => arguments(reader),
            }
            if let Some(claim) = reader.unwrapped(term) {
                reader.note(term, vec![claim], Intent::Incidental);
            } else if let Some(intent) =
                reader.unseen_intent(term, is_statement).filter(|_| is_call)
            {
                reader.note_unseen(term, intent);
            }
        });
    }

    fn assertion(&mut self, term: &'a Term, mut claims: Vec<Claim>) {
        let source = self.file.source;
        // `assertEqual(x, x)` and `expect(x).toBe(x)`.
        let operands: Vec<&Term> =
            term.chain().flat_map(Term::rest).filter(|a| a.text != "t").collect();
        let is_own_twin = matches!(operands[..], [a, b] if a == b && a.is(Kind::Name));
        if is_own_twin
            && claims.iter().all(|claim| claim.relation == Relation::Equal && !claim.negated)
        {
            claims = vec![vacuous()];
        }
        // The tree has no type arguments, and C# names the error in one.
        let written =
            source.quote(term).split_once("Throw").and_then(|(_, rest)| rest.split('(').next());
        if let Some((_, error)) = written.and_then(|call| call.strip_suffix('>')?.split_once('<')) {
            let untyped = claims.iter_mut().filter(|claim| claim.relation == Relation::Raises);
            untyped.for_each(|claim| claim.expected = made(Kind::Name, error, Vec::new()));
        }
        let is_promise = term
            .chain()
            .any(|link| link.is(Kind::Member) && matches!(&*link.text, "rejects" | "resolves"));
        let lead = source.text.get(..term.span.start).unwrap_or_default().trim_end();
        let is_dropped = is_promise && lead.ends_with([';', '{', '}', ')']);
        let mut blocks = term.chain().flat_map(Term::rest).filter(|given| given.is(Kind::Function));
        let start = self.reading.checks.len();
        // `assertAll` and its like are only as good as what is in them.
        if claims.iter().all(|claim| claim.relation == Relation::Unknown) {
            blocks.by_ref().for_each(|block| self.closure(block));
        }
        if self.reading.checks.len() == start
            || !among(&term.text, &["assertall", "multiple", "assertsoftly"])
        {
            let reach = if is_dropped { Reach::Sometimes } else { Reach::Always };
            self.within(reach, |reader| reader.note(term, claims, Intent::Assertion));
        }
    }

    /// Whether the test has a way to wait for a timer.
    fn waits(&self) -> bool {
        let test = self.stack[0];
        !test.parameters().is_empty()
            || test.names().any(|name| name == "Promise" || name.contains("Timers"))
    }

    /// What Rust's `unwrap`, `expect` and `?` demand.
    fn unwrapped(&self, call: &Term) -> Option<Claim> {
        let source = Some(self.file.source).filter(|source| source.path.ends_with(".rs"))?;
        let rest = source.text.get(call.span.end..)?;
        match &*call.text {
            "unwrap" | "expect" => Some(present(self.resolve(call.at(0)))),
            "unwrap_err" | "expect_err" => {
                Some(Claim::new(Relation::Raises, self.resolve(call.at(0)), Term::default()))
            }
            _ => (rest.starts_with('?') || rest.starts_with(".await?"))
                .then(|| present(self.resolve(call))),
        }
    }

    /// What to make of a call that is neither a known assertion nor a helper that we see.
    fn unseen_intent(&self, call: &Term, is_statement: bool) -> Option<Intent> {
        let (owner, words) = (call.at(0), words(&call.text));
        let first = words.first().map_or("", String::as_str);
        let source = self.file.source;
        let is_inherited = match &*extension(&source.path) {
            "java" | "cs" | "rb" if !owner.exists() => {
                !call.text.starts_with(char::is_uppercase)
                    || !source.quote(call).starts_with("new ")
            }
            _ => matches!(&*owner.text, "self" | "this") && owner.is(Kind::Name),
        };
        let is_parameter = |name: &str| self.stack[0].at(1).names().any(|given| given == name);
        let takes_context =
            call.rest().iter().any(|given| given.is(Kind::Name) && given.text == "t");
        let is_support = call.chain().last().is_some_and(|root| {
            self.file.imported_helpers.contains(&*root.text)
                || among(&root.text, &["common", "helpers", "support"])
        });
        let has_block = call.rest().iter().any(|given| given.is(Kind::Function));
        let may_assert = CHECKING.contains(&first)
            || takes_context
            || is_support
            || call.text.ends_with('!') && source.path.ends_with(".rs")
            || (!has_block && (is_inherited || (!owner.exists() && is_parameter(&call.text))));
        let is_query = words.iter().any(|word| word == "by") && matches!(first, "get" | "find");
        let is_demand = DEMANDING.contains(&first) && owner.exists();
        if is_demand || is_query {
            Some(Intent::Incidental)
        } else {
            (is_statement && may_assert && !is_library(&call.text) && call.text != "dbg!")
                .then_some(Intent::Possible)
        }
    }

    /// A claim that one of the tests' own predicates holds says what the predicate does.
    pub fn opened(&mut self, claim: Claim) -> Vec<Claim> {
        let call = &claim.subject;
        let is_asked = claim.relation == Relation::Truthy && call.is(Kind::Call);
        let Some((function, _)) = self.helper(call).filter(|_| is_asked) else {
            return vec![claim];
        };
        let answer = match function.body().statements() {
            [only] if only.is(Kind::Return) => only.at(0),
            [only] if matches!(only.kind, Kind::Operator | Kind::Call | Kind::Literal) => only,
            _ => return vec![Claim { relation: Relation::Unknown, ..claim }],
        };
        let outer = self.locals.clone();
        self.pass(function, call.rest());
        let claims = self.asserted(answer, !claim.negated);
        self.locals = outer;
        claims
    }

    fn helper(&self, call: &Term) -> Option<(&'a Term, &'r TestFile<'a>)> {
        let owner = call.at(0);
        let is_ours = !owner.exists()
            || matches!(
                &*owner.text,
                "self" | "this" | "Self" | "static" | "s" | "suite" | "super"
            )
            || self.file.imported_helpers.contains(&*owner.text)
            || among(&owner.text, &["common", "helpers", "support"]);
        let is_kin = |file: &&TestFile| {
            file.tests.is_empty()
                && file.source.language.extensions == self.file.source.language.extensions
        };
        let mut files = [self.file].into_iter().chain(self.files.iter().filter(is_kin));
        files.find_map(|file| Some((file.helper(&call.text, call.line).filter(|_| is_ours)?, file)))
    }

    /// Gives the function's parameters their values.
    fn pass(&mut self, function: &'a Term, arguments: &[Term]) {
        for (at, parameter) in passed_parameters(function).iter().enumerate() {
            let name = parameter.names().next().unwrap_or_default();
            let keyword =
                arguments.iter().find(|given| given.is(Kind::Pair) && given.at(0).text == name);
            match keyword
                .map(|pair| pair.at(1))
                .or(arguments.get(at).filter(|given| !given.is(Kind::Pair)))
            {
                Some(value) => self.bind(parameter, value.clone()),
                None => drop(self.locals.remove(name)),
            }
        }
    }

    fn enter(
        &mut self,
        function: &'a Term,
        file: &'r TestFile<'a>,
        call: &'a Term,
        is_statement: bool,
    ) {
        call.rest().iter().for_each(|given| self.visit(given, false));
        let arguments: Vec<Term> = call.rest().iter().map(|given| self.resolve(given)).collect();
        if self.stack.len() > CALL_DEPTH
            || self.stack.iter().any(|open| std::ptr::eq(*open, function))
        {
            return self.note(call, vec![unknown(&call.text, arguments)], Intent::Possible);
        }
        let outer = (self.file, self.locals.clone(), self.intent, self.call_line);
        if !std::ptr::eq(file, self.file) {
            self.call_line.get_or_insert(call.line);
        }
        if !is_statement {
            self.intent = Intent::Incidental;
        }
        self.file = file;
        self.pass(function, &arguments);
        self.stack.push(function);
        self.within(Reach::Always, |reader| reader.statement(function.body()));
        self.stack.pop();
        (self.file, self.locals, self.intent, self.call_line) = outer;
    }
}
