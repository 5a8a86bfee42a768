//! Following a test's calls: assertions, helpers and skips.

use super::assertions::{Assertions, is_failure, unknown};
use super::claim::{Claim, Relation, joined};
use super::conditions::{present, vacuous};
use super::matchers::words;
use super::reading::{Intent, Reach, Reader};
use super::suite::TestFile;
use crate::code::languages::Feature;
use crate::code::term::{Kind, Term};
use crate::code::testing::{Skip, Test};
use crate::code::vocabulary::{Word, among};

/// How many helpers deep a test is followed.
const CALL_DEPTH: usize = 4;
/// Names of modules that hold helpers for tests.
const SUPPORT: &[&str] = &["common", "helpers", "support"];
/// First words of the names of helpers that assert.
const CHECKING: &[&str] = &["verify", "check", "expect", "expects", "ensure", "should", "received"];
/// First words of other calls that fail when something is amiss.
const DEMANDING: &[&str] = &["expect", "must", "wait", "require", "should"];

/// A function, and the file that it is in.
type Helper<'r, 'a> = (&'a Term, &'r TestFile<'a>);

impl<'r, 'a> Reader<'r, 'a> {
    /// Reads what a test has from its marks and from the groups around it.
    pub fn surroundings(&mut self, test: &Test<'a>) {
        self.reading.skips.extend(&test.context.skips);
        let pairs = self.reading.rows.iter().flat_map(|row| row.all(Kind::Pair));
        let options = pairs.filter(|pair| pair.key().spells(Word::RowOptions));
        let skipping = options.filter(|pair| pair.named().any(|name| name.spells(Word::SkipMark)));
        self.reading
            .skips
            .extend(skipping.map(|row| Skip { line: row.line, is_conditional: true }));
        for item in test.context.scopes.iter().flat_map(|scope| scope.statements()) {
            let sets_up = |mark: &Term| {
                mark.means(Word::SetUp) || mark.named().any(|it| it.spells(Word::SetUp))
            };
            let is_marked = item.is(Kind::Function) && item.marks().iter().any(sets_up);
            if self.is_skip(item) && !item.takes_function() {
                self.skip(item);
            } else if is_marked || item.means(Word::SetUp) {
                let start = self.reading.checks.len();
                self.within(Reach::Always, |reader| match item.kind {
                    Kind::Function => reader.closure(item),
                    _ => reader.arguments(item),
                });
                self.reading.checks.truncate(start);
            }
        }
        test.function.marks().iter().for_each(|mark| self.mark(mark));
    }

    /// Notes what a test's mark checks.
    fn mark(&mut self, mark: &Term) {
        let is_test_mark = mark.spells(Word::TestMark);
        let has_option = mark.arguments().iter().any(|it| it.key().spells(Word::RaisesMark));
        let has_result = is_test_mark
            && mark.spells(Word::RowMark)
            && self.file.source.quote(mark).contains("=>");
        if mark.means(Word::RaisesMark) || (is_test_mark && has_option) {
            let claim =
                Claim::new(Relation::Raises, Term::default(), joined(mark.children.clone()));
            self.note(mark, vec![claim], Intent::Assertion);
            self.reach =
                if mark.spells(Word::CatchAll) { Reach::Swallowed } else { Reach::Sometimes };
        } else if has_result || mark.walk().any(|part| part.spells(Word::CheckingMark)) {
            self.note_unseen(mark, Intent::Possible);
        }
    }

    fn has(&self, feature: Feature) -> bool {
        self.file.source.language.has(feature)
    }

    pub fn is_skip(&self, term: &Term) -> bool {
        let call = if term.is(Kind::Throw) { term.value() } else { term };
        let owner = call.receiver();
        (call.is(Kind::Call) || (call.is(Kind::Name) && self.has(Feature::BareCalls)))
            && (call.spells(Word::SkipCall) || call.spells(Word::Assumption))
            && (owner.text.is_empty() || owner.means(Word::Tester) || owner.means(Word::SelfName))
    }

    pub fn skip(&mut self, term: &Term) {
        let is_conditional = self.reach != Reach::Always || term.spells(Word::Assumption);
        self.reading.skips.push(Skip { line: self.call_line.unwrap_or(term.line), is_conditional });
    }

    fn arguments(&mut self, call: &'a Term) {
        call.arguments().iter().for_each(|given| self.visit(given, false));
    }

    pub fn call(&mut self, term: &'a Term, is_statement: bool) {
        let (owner, callback) = (term.receiver(), term.argument(0));
        let is_call = term.is(Kind::Call) || (is_statement && self.has(Feature::BareCalls));
        if let Some(function) = self.local_functions.get(&*term.text).filter(|_| !owner.exists()) {
            return self.enter((function, self.file), term, true);
        } else if is_call && let Some(helper) = self.helper(term) {
            return self.enter(helper, term, is_statement);
        } else if term.is(Kind::Name) && !is_call {
            return;
        } else if is_statement && is_failure(term) {
            return self.note_unseen(term, Intent::Incidental);
        }
        let language = self.file.source.language;
        let assertions = Assertions { language, resolve: &|term| self.resolve(term) };
        let is_handler = term.spells(Word::Handler);
        if !(is_handler && owner.is(Kind::Call))
            && let Some(claims) = assertions.claims(term)
        {
            return self.assertion(term, claims);
        }
        let reach = match callback.kind {
            _ if is_statement && term.spells(Word::CatchAll) => Reach::Swallowed,
            _ if term.spells(Word::MaybeRuns) => Reach::Sometimes,
            _ if term.spells(Word::Timer) && !self.waits() => Reach::Sometimes,
            Kind::Function if is_handler && !callback.walk().any(is_failure) => Reach::Swallowed,
            _ => Reach::Always,
        };
        self.within(reach, |reader| {
            reader.visit(owner, false);
            match term.means(Word::ForEach) {
                true => reader.over(owner, |reader| reader.arguments(term)),
                false => reader.arguments(term),
            }
            if let Some(claim) = reader.unwrapped(term) {
                reader.note(term, vec![claim], Intent::Incidental);
            } else if is_call && let Some(intent) = reader.unseen_intent(term, is_statement) {
                reader.note_unseen(term, intent);
            }
        });
    }

    fn assertion(&mut self, term: &'a Term, mut claims: Vec<Claim>) {
        let source = self.file.source;
        // `assertEqual(x, x)` and `expect(x).toBe(x)`.
        let arguments = || term.chain().flat_map(Term::arguments);
        let operands: Vec<&Term> = arguments().filter(|it| !it.spells(Word::TestContext)).collect();
        let is_own_twin = matches!(operands[..], [a, b] if a == b && a.is(Kind::Name));
        if is_own_twin && claims.iter().all(|it| it.relation == Relation::Equal && !it.negated) {
            claims = vec![vacuous()];
        }
        // The tree has no type arguments, and C# names the error in one.
        let mut names = term.words().spellings(Word::TypedRaise);
        let written =
            names.find_map(|name| source.quote(term).split_once(name)?.1.split('(').next());
        if let Some((_, error)) = written.and_then(|call| call.strip_suffix('>')?.split_once('<')) {
            let untyped = claims.iter_mut().filter(|claim| claim.relation == Relation::Raises);
            untyped.for_each(|claim| claim.expected = Term::new(Kind::Name, error, Vec::new()));
        }
        let is_promise =
            term.chain().any(|link| link.is(Kind::Member) && link.spells(Word::Awaited));
        let lead = source.text.get(..term.span.start).unwrap_or_default().trim_end();
        let is_dropped = is_promise && lead.ends_with([';', '{', '}', ')']);
        let start = self.reading.checks.len();
        // `assertAll` and its like are only as good as what is in them.
        if claims.iter().all(|claim| claim.relation == Relation::Unknown) {
            arguments().filter(|it| it.is(Kind::Function)).for_each(|block| self.closure(block));
        }
        if self.reading.checks.len() == start || !term.means(Word::AssertionGroup) {
            let reach = if is_dropped { Reach::Sometimes } else { Reach::Always };
            self.within(reach, |reader| reader.note(term, claims, Intent::Assertion));
        }
    }

    /// Whether the test has a way to wait for a timer.
    fn waits(&self) -> bool {
        let test = self.stack[0];
        !test.parameters().is_empty()
            || test.named().any(|name| name.spells(Word::Waiter) || name.text.contains("Timers"))
    }

    /// What Rust's `unwrap`, `expect` and `?` demand.
    fn unwrapped(&self, call: &Term) -> Option<Claim> {
        let rest = self.file.source.text.get(call.span.end..)?;
        if call.spells(Word::Unwrap) {
            Some(present(self.resolve(call.receiver())))
        } else if call.spells(Word::UnwrapError) {
            Some(Claim::new(Relation::Raises, self.resolve(call.receiver()), Term::default()))
        } else {
            let is_tried = call.words().spellings(Word::TryOperator).any(|it| rest.starts_with(it));
            is_tried.then(|| present(self.resolve(call)))
        }
    }

    /// What to make of a call that is neither a known assertion nor a helper that we see.
    fn unseen_intent(&self, call: &Term, is_statement: bool) -> Option<Intent> {
        let (owner, words) = (call.receiver(), words(&call.text));
        let first = words.first().map_or("", String::as_str);
        let is_query = words.iter().any(|word| word == "by") && matches!(first, "get" | "find");
        if is_query || (DEMANDING.contains(&first) && owner.exists()) {
            return Some(Intent::Incidental);
        } else if !is_statement || call.words().is_library(&call.text) {
            return None;
        }
        let keyword = self.file.source.quote(call).split(' ').next().unwrap_or_default();
        let is_creation = call.is_capitalized() && call.words().spells(Word::New, keyword);
        let mut parameters = self.stack[0].parameters().iter().flat_map(Term::names);
        let is_provided = match owner.exists() {
            true => owner.is(Kind::Name) && owner.spells(Word::SelfName),
            false => {
                (self.has(Feature::ImplicitSelf) && !is_creation)
                    || parameters.any(|name| name == call.text)
            }
        };
        let is_context = |given: &Term| given.is(Kind::Name) && given.spells(Word::TestContext);
        let may_assert = CHECKING.contains(&first)
            || call.arguments().iter().any(is_context)
            || call.chain().last().is_some_and(|root| self.is_support(root))
            || (call.text.ends_with('!') && self.has(Feature::Macros))
            || (is_provided && !call.takes_function());
        may_assert.then_some(Intent::Possible)
    }

    /// Whether the name comes from among the tests' helpers.
    fn is_support(&self, name: &Term) -> bool {
        self.file.imported_helpers.contains(&*name.text) || among(&name.text, SUPPORT)
    }

    /// A claim that one of the tests' own predicates holds says what the predicate does.
    pub fn opened(&mut self, claim: Claim) -> Vec<Claim> {
        let call = &claim.subject;
        let is_asked = claim.relation == Relation::Truthy && call.is(Kind::Call);
        let Some((function, _)) = self.helper(call).filter(|_| is_asked) else {
            return vec![claim];
        };
        let answer = match function.body().statements() {
            [only] if only.is(Kind::Return) => only.value(),
            [only] if matches!(only.kind, Kind::Operator | Kind::Call | Kind::Literal) => only,
            _ => return vec![Claim { relation: Relation::Unknown, ..claim }],
        };
        let outer = self.locals.clone();
        self.pass(function, call.arguments());
        let claims = self.asserted(answer, !claim.negated);
        self.locals = outer;
        claims
    }

    fn helper(&self, call: &Term) -> Option<Helper<'r, 'a>> {
        let is_kin = |file: &&TestFile| {
            file.tests.is_empty() && std::ptr::eq(file.source.language, self.file.source.language)
        };
        let mut files = [self.file].into_iter().chain(self.files.iter().filter(is_kin));
        let found = files.find_map(|file| Some((file.helper(&call.text, call.line)?, file)))?;
        let owner = call.receiver();
        let is_own = [Word::SelfName, Word::Super, Word::Suite].iter().any(|it| owner.spells(*it));
        (!owner.exists() || is_own || self.is_support(owner)).then_some(found)
    }

    /// Gives the function's parameters their values.
    fn pass(&mut self, function: &'a Term, arguments: &[Term]) {
        for (at, parameter) in function.passed_parameters().iter().enumerate() {
            let name = parameter.names().next().unwrap_or_default();
            let keyword = arguments.iter().find(|it| it.is(Kind::Pair) && it.key().text == name);
            let placed = arguments.get(at).filter(|given| !given.is(Kind::Pair));
            match keyword.map(Term::value).or(placed) {
                Some(value) => self.bind(parameter, value.clone()),
                None => drop(self.locals.remove(name)),
            }
        }
    }

    fn enter(&mut self, (function, file): Helper<'r, 'a>, call: &'a Term, is_statement: bool) {
        self.arguments(call);
        let arguments: Vec<Term> = call.arguments().iter().map(|it| self.resolve(it)).collect();
        let is_open = self.stack.iter().any(|open| std::ptr::eq(*open, function));
        if is_open || self.stack.len() > CALL_DEPTH {
            return self.note(call, vec![unknown(call, arguments)], Intent::Possible);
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
