//! Following a test's calls: assertions, helpers and skips.

use super::assertions::{Assertions, is_failure, unknown};
use super::conditions::{failing, present, vacuous};
use super::matchers::split_name;
use super::predicate::{Predicate, Relation};
use super::test_case::{Intent, Reach, Walker};
use super::test_file::TestFile;
use crate::code::languages::Feature;
use crate::code::term::{Kind, Term};
use crate::code::testing::{Skip, Test, may_vary};
use crate::code::vocabulary::{Word::*, among};

/// How many helpers deep a test is followed.
const MAX_CALL_DEPTH: usize = 4;
/// Names of modules that hold helpers for tests.
const SUPPORT: &[&str] = &["common", "helpers", "support"];
/// First words of the names of helpers that assert.
const CHECKING: &[&str] = &["verify", "check", "expect", "expects", "ensure", "should", "received"];
/// First words of other calls that fail when something is amiss.
const DEMANDING: &[&str] = &["expect", "must", "wait", "require", "should"];

/// A function, and the file that it is in.
type Helper<'a> = (&'a Term, &'a TestFile<'a>);

impl<'a> Walker<'a> {
    /// Reads what a test has from its marks and from the groups around it.
    pub fn context(&mut self, test: &Test<'a>) {
        let pairs = self.case.rows.iter().flat_map(|row| row.all(Kind::Pair));
        let options = pairs.filter(|pair| pair.key().spells(RowOptions));
        let skipping = options.filter(|pair| pair.named().any(|name| name.spells(SkipMark)));
        self.case.skips.extend(skipping.map(|row| Skip { line: row.line, is_conditional: true }));
        for &item in test.context.surroundings.iter().flat_map(|all| all.iter()) {
            let sets_up =
                |mark: &Term| mark.means(SetUp) || mark.named().any(|it| it.spells(SetUp));
            let is_marked = item.is(Kind::Function) && item.marks().iter().any(sets_up);
            if self.is_skip(item) && !item.takes_function() {
                self.skip(item);
            } else if is_marked || item.means(SetUp) {
                let start = self.case.checks.len();
                self.within(Reach::Always, |walker| match item.kind {
                    Kind::Function => walker.closure(item),
                    _ => walker.arguments(item),
                });
                self.case.checks.truncate(start);
            }
        }
        test.function.marks().iter().for_each(|mark| self.mark(mark));
    }

    /// Notes what a test's mark checks.
    fn mark(&mut self, mark: &Term) {
        let is_test_mark = mark.spells(TestMark);
        let has_option = mark.arguments().iter().any(|it| it.key().spells(RaisesMark));
        let has_result =
            is_test_mark && mark.spells(RowMark) && self.file.source.quote(mark).contains("=>");
        if mark.means(RaisesMark) || (is_test_mark && has_option) {
            self.note_raises(mark, Term::default(), mark.children.clone());
            self.reach = if mark.spells(CatchAll) { Reach::Swallowed } else { Reach::Sometimes };
        } else if has_result || mark.walk().any(|part| part.spells(CheckingMark)) {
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
            && (call.spells(SkipCall) || call.spells(Assumption))
            && (owner.text.is_empty() || owner.means_any(&[Tester, SelfName]))
    }

    pub fn skip(&mut self, term: &Term) {
        let given = term.argument(0);
        let is_reason = matches!(given.kind, Kind::Text | Kind::Template);
        let takes_condition =
            term.spells(Assumption) || (term.spells(ConditionalSkip) && !is_reason);
        let is_conditional = self.reach != Reach::Always || (takes_condition && may_vary(given));
        self.case.skips.push(Skip { line: self.call_line.unwrap_or(term.line), is_conditional });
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
        let is_handler = term.spells(Handler);
        let handles_promise = is_handler && owner.is(Kind::Call);
        if !handles_promise && let Some(predicates) = assertions.predicates(term) {
            return self.assertion(term, predicates);
        }
        let reach = match callback.kind {
            _ if is_statement && term.spells(CatchAll) => Reach::Swallowed,
            _ if term.spells(MaybeRuns) => Reach::Sometimes,
            _ if term.spells(Timer) && !self.waits() => Reach::Sometimes,
            Kind::Function if is_handler && !callback.walk().any(is_failure) => Reach::Swallowed,
            _ => Reach::Always,
        };
        self.within(reach, |walker| {
            walker.visit(owner, false);
            match term.means(ForEach) {
                true => walker.over(owner, |walker| walker.arguments(term)),
                false => walker.arguments(term),
            }
            if let Some(predicate) = walker.unwrapped(term) {
                walker.note(term, vec![predicate], Intent::Incidental);
            } else if is_call && let Some(intent) = walker.unseen_intent(term, is_statement) {
                walker.note_unseen(term, intent);
            }
        });
    }

    fn assertion(&mut self, term: &'a Term, mut predicates: Vec<Predicate>) {
        let (source, written) = (self.file.source, self.file.source.quote(term));
        // `assertEqual(x, x)` and `expect(x).toBe(x)`.
        let arguments = || term.chain().flat_map(Term::arguments);
        let operands: Vec<&Term> = arguments().filter(|it| !it.spells(TestContext)).collect();
        let is_own_twin = matches!(operands[..], [a, b] if a == b && a.is(Kind::Name));
        if is_own_twin && predicates.iter().all(|it| it.relation == Relation::Equal && !it.negated)
        {
            predicates = vec![vacuous()];
        }
        // The tree has no type arguments, and C# names the error in one.
        let mut names = term.words().spellings(TypedRaise);
        let callee = names.find_map(|name| written.split_once(name)?.1.split('(').next());
        if let Some((_, error)) = callee.and_then(|call| call.strip_suffix('>')?.split_once('<')) {
            for raises in predicates.iter_mut().filter(|it| it.relation == Relation::Raises) {
                raises.expected = Term::new(Kind::Name, error, Vec::new());
            }
        }
        let is_promise = term.chain().any(|link| link.is(Kind::Member) && link.spells(Awaited));
        let lead = source.text.get(..term.span.start).unwrap_or_default().trim_end();
        let is_dropped = is_promise && lead.ends_with([';', '{', '}', ')']);
        let start = self.case.checks.len();
        // `assertAll` and its like are only as good as what is in them.
        if predicates.iter().all(|predicate| predicate.relation == Relation::Unknown) {
            arguments().filter(|it| it.is(Kind::Function)).for_each(|block| self.closure(block));
        }
        if self.case.checks.len() == start || !term.means(AssertionGroup) {
            let reach = if is_dropped { Reach::Sometimes } else { Reach::Always };
            self.within(reach, |walker| walker.note(term, predicates, Intent::Assertion));
        }
    }

    /// Whether the test has a way to wait for a timer.
    fn waits(&self) -> bool {
        let (test, words) = (self.stack[0], self.file.source.language.words);
        let moves_clock = |name: &str| words.spellings(Clock).any(|piece| name.contains(piece));
        let waits = |name: &str| words.spells(Waiter, name) || moves_clock(name);
        !test.parameters().is_empty() || test.names().any(waits)
    }

    /// What Rust's `unwrap`, `expect` and `?` demand.
    fn unwrapped(&self, call: &Term) -> Option<Predicate> {
        let rest = self.file.source.text.get(call.span.end..)?;
        if call.spells(Unwrap) {
            Some(present(self.resolve(call.receiver())))
        } else if call.spells(UnwrapError) {
            Some(failing(self.resolve(call.receiver())))
        } else {
            let is_tried = call.words().spellings(TryOperator).any(|it| rest.starts_with(it));
            is_tried.then(|| present(self.resolve(call)))
        }
    }

    /// What to make of a call that is neither a known assertion nor a helper that we see.
    fn unseen_intent(&self, call: &Term, is_statement: bool) -> Option<Intent> {
        let (owner, words) = (call.receiver(), split_name(&call.text));
        let first = words.first().map_or("", String::as_str);
        let is_query = words.iter().any(|word| word == "by") && matches!(first, "get" | "find");
        if is_query || (DEMANDING.contains(&first) && owner.exists()) {
            return Some(Intent::Incidental);
        } else if !is_statement || call.words().is_library(&call.text) {
            return None;
        }
        let keyword = self.file.source.quote(call).split(' ').next().unwrap_or_default();
        let is_creation = call.is_capitalized() && call.words().spells(New, keyword);
        let mut parameters = self.stack[0].parameters().iter().flat_map(Term::names);
        let is_inherited = self.has(Feature::ImplicitSelf) && !is_creation;
        let is_provided = match owner.kind {
            Kind::Nothing => is_inherited || parameters.any(|name| name == call.text),
            kind => kind == Kind::Name && owner.spells(SelfName),
        };
        let is_context = |given: &Term| given.is(Kind::Name) && given.spells(TestContext);
        // `t.Run("name", function)` hands the test on.
        let starts_subtest =
            is_context(call.receiver()) && call.text == "Run" && !call.takes_function();
        let may_assert = CHECKING.contains(&first)
            || starts_subtest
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

    /// A predicate that one of the tests' own functions holds says what the function does.
    pub fn opened(&mut self, predicate: Predicate) -> Vec<Predicate> {
        let call = &predicate.subject;
        let is_asked = predicate.relation == Relation::Truthy && call.is(Kind::Call);
        let Some((function, _)) = self.helper(call).filter(|_| is_asked) else {
            return vec![predicate];
        };
        let answer = match function.body().statements() {
            [only] if only.is(Kind::Return) => only.value(),
            [only] if matches!(only.kind, Kind::Operator | Kind::Call | Kind::Literal) => only,
            _ => return vec![Predicate { relation: Relation::Unknown, ..predicate }],
        };
        let outer = self.locals.clone();
        self.pass(function, call.arguments());
        let predicates = self.asserted(answer, !predicate.negated);
        self.locals = outer;
        predicates
    }

    fn helper(&self, call: &Term) -> Option<Helper<'a>> {
        let is_kin = |file: &&TestFile| {
            file.tests.is_empty() && std::ptr::eq(file.source.language, self.file.source.language)
        };
        let mut files = [self.file].into_iter().chain(self.files.iter().filter(is_kin));
        let found = files.find_map(|file| Some((file.helper(&call.text, call.line)?, file)))?;
        let owner = call.receiver();
        let is_own = [SelfName, Super, Suite].iter().any(|it| owner.spells(*it));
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

    fn enter(&mut self, (function, file): Helper<'a>, call: &'a Term, is_statement: bool) {
        self.arguments(call);
        let arguments: Vec<Term> = call.arguments().iter().map(|it| self.resolve(it)).collect();
        let is_open = self.stack.iter().any(|open| std::ptr::eq(*open, function));
        if is_open || self.stack.len() > MAX_CALL_DEPTH {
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
        self.within(Reach::Always, |walker| walker.statement(function.body()));
        self.stack.pop();
        (self.file, self.locals, self.intent, self.call_line) = outer;
    }
}
