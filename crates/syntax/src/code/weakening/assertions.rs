//! Recognising the calls that assert, in each framework's spelling.

use super::conditions;
use super::matchers::{apply, meaning, split_name};
use super::predicate::{Predicate, Relation, joined, number};
use crate::code::languages::{Feature, Language};
use crate::code::term::{Kind, Term};
use crate::code::vocabulary::{Meaning, Word::*, among};

/// Links whose argument is a matcher.
const TAKING_MATCHERS: &[&str] = &["to", "notto", "tonot", "should", "is", "not", "and", "or"];

/// Reads the calls of one file.
pub struct Assertions<'r> {
    pub language: &'r Language,
    /// Replaces variables by their values.
    pub resolve: &'r dyn Fn(&Term) -> Term,
}

impl Assertions<'_> {
    /// The predicates of a call; `None` if it is no assertion.
    pub fn predicates(&self, call: &Term) -> Option<Vec<Predicate>> {
        let links = call.links();
        self.fluent(&links).or_else(|| self.chained(&links)).or_else(|| self.classic(call))
    }

    fn resolved(&self, terms: &[Term]) -> Vec<Term> {
        terms.iter().map(self.resolve).collect()
    }

    /// `expect(x).not.toBe(1)`, `assertThat(x, is(1))`, `x.Should().Be(1)` and their like.
    fn fluent(&self, links: &[&Term]) -> Option<Vec<Predicate>> {
        let is_should = |link: &&Term| match &split_name(&link.text)[..] {
            [verb, ..] if !matches!(&**verb, "should" | "must" | "wont") => false,
            [] => false,
            [_] => !link.spells(NoAssertion),
            _ => meaning(&link.text, self.language).0 != Meaning::Unknown,
        };
        if let Some(at) = links.iter().position(|link| is_opener(link)) {
            return Some(self.opened(links[at], &links[at + 1..]));
        } else if links[0].spells(ImplicitSubject) {
            return Some(self.matchers(links[0], &links[1..], false));
        }
        let at = links[1..].iter().position(is_should)?;
        Some(self.matchers(&(self.resolve)(links[at]), &links[at + 1..], false))
    }

    /// The predicates of an opener and the links after it.
    fn opened(&self, opener: &Term, links: &[&Term]) -> Vec<Predicate> {
        let given = (self.resolve)(opener.argument(0));
        let is_caught = given.means(Catcher);
        let subject = if is_caught { given.argument(0) } else { &given };
        let is_alone = opener.arguments().len() == 1;
        let needs_matcher = opener.text == "expect" || (is_alone && opener.spells(NeedsMatcher));
        let mut predicates = match opener.argument(1) {
            _ if needs_matcher || !links.is_empty() => self.matchers(subject, links, false),
            matcher if matcher.is_named() => self.matchers(subject, &matcher.links(), false),
            _ => return conditions::predicates(subject, true),
        };
        let raises = is_caught || opener.means(Catcher);
        predicates.iter_mut().filter(|_| raises).for_each(|one| one.relation = Relation::Raises);
        predicates
    }

    /// `response.assertOk().assertJson(x)`, `verify(mock).send(x)` and their like: each call from
    /// the first that checks is a predicate about what came before that one.
    fn chained(&self, links: &[&Term]) -> Option<Vec<Predicate>> {
        let checks_response = |link: &Term| {
            link.means(ResponseCheck)
                || (link.text == "expect" && !link.spells(Unwrap))
                || (link.text.starts_with("assert") && !link.text.contains(['_', '!']))
        };
        let starts = |link: &&Term| match (link.receiver(), link.argument(0).kind) {
            _ if !link.is(Kind::Call) => false,
            (owner, _) if !owner.exists() => links.len() > 1 && link.means(Verify),
            (owner, _) if is_asserter(owner) => false,
            (_, Kind::Function) if link.spells(Verify) => true,
            (owner, Kind::Nothing) if link.spells(Verify) => owner.is(Kind::Name),
            _ => link.means(MockCheck) || checks_response(link),
        };
        let at = links.iter().position(starts)?;
        let subject = (self.resolve)(if at == 0 { links[0].argument(0) } else { links[at - 1] });
        let mut steps = Vec::new();
        for link in links[at..].iter().filter(|it| it.is(Kind::Call) && !it.means(Connector)) {
            let step = |arguments: &[Term]| free_call(link, self.resolved(arguments));
            match link.words().spellings(ResponseCheck).next() {
                Some(single) if link.spells(ResponseCheck) => {
                    let each = link.arguments().chunks(1).map(step);
                    steps.extend(each.map(|one| Term { text: single.to_owned(), ..one }));
                }
                _ => steps.push(step(link.arguments())),
            }
        }
        // What sets a mock up reads as one sentence.
        if !checks_response(links[at]) {
            steps = vec![joined(steps)];
        }
        let predicate = |step: Term| Predicate::new(Relation::Unknown, subject.clone(), step);
        (!steps.is_empty()).then(|| steps.into_iter().map(predicate).collect())
    }

    fn matchers(&self, subject: &Term, links: &[&Term], mut negated: bool) -> Vec<Predicate> {
        let mut predicates: Vec<Predicate> = Vec::new();
        let mut rejects = false;
        for (at, link) in links.iter().enumerate() {
            let (meaning, negates) = meaning(&link.text, self.language);
            negated ^= negates;
            let (argument, is_last) = (link.argument(0), at + 1 == links.len());
            let takes_matcher = among(&link.text, TAKING_MATCHERS);
            if takes_matcher && argument.is(Kind::Operator) {
                let bound = [(self.resolve)(argument.right())];
                let operator = [">", ">=", "<", "<="].into_iter().find(|one| *one == argument.text);
                let meaning = operator.map_or(Meaning::Unknown, Meaning::Compares);
                predicates.extend(apply(meaning, negated, subject.clone(), &bound));
            } else if takes_matcher && matches!(argument.kind, Kind::Call | Kind::Name) {
                predicates.extend(self.matchers(subject, &argument.links(), negated));
            } else if link.spells(Rejection) && !(is_last && link.is(Kind::Call)) {
                rejects = true;
            } else if let (Some(predicate), "of") = (predicates.last_mut(), &*link.text)
                && let Some(distance) = number(link.receiver().argument(0))
            {
                (predicate.expected, predicate.tolerance) = ((self.resolve)(argument), distance);
            } else if let Some(predicate) = predicates.last_mut().filter(|_| link.spells(Tolerance))
            {
                predicate.tolerance = number(argument).unwrap_or_default();
            } else if link.is(Kind::Call) || (is_last && !is_uncalled_matcher(link)) {
                let arguments = self.resolved(link.arguments());
                let mut new = apply(meaning, negated, subject.clone(), &arguments);
                new.iter_mut().filter(|_| rejects).for_each(|one| one.relation = Relation::Raises);
                negated &= new.is_empty();
                predicates.extend(new);
            }
        }
        let is_choice = links.iter().any(|link| among(&link.text, &["or"]));
        if is_choice { conditions::either(predicates) } else { predicates }
    }

    /// `assertEqual(a, b)`, `assert.Equal(t, a, b)`, `mock.assert_called_with(a)` and their like.
    fn classic(&self, call: &Term) -> Option<Vec<Predicate>> {
        let owner = Some(call).filter(|call| call.is(Kind::Call))?.receiver();
        let is_verb = |word: &String| matches!(&**word, "assert" | "refute");
        let is_named_so = split_name(&call.text).iter().take(2).any(is_verb)
            || (call.means(Assertion) && is_asserter(owner));
        let is_owned = match owner.spells(TestContext) || owner.spells(Suite) {
            true => call.means(ContextAssertion),
            false => owner.chain().take(2).any(|link| link.means(Asserter) || loads_assert(link)),
        };
        if !(is_named_so || is_owned) || call.spells(NoAssertion) {
            return None;
        }
        // testify's first argument only says which test is to fail.
        let is_context =
            self.language.has(Feature::ExpectedFirst) && call.argument(0).spells(TestContext);
        let skipped = usize::from(is_context && call.arguments().len() > 1);
        let mut arguments = self.resolved(&call.arguments()[skipped..]);
        let (meaning, negated) = meaning(&call.text, self.language);
        let meaning = match meaning {
            _ if !(is_owned || is_asserter(owner) || call.text.ends_with('!')) => {
                return Some(apply(meaning, negated, (self.resolve)(owner), &arguments));
            }
            _ if call.means(Identity) => Meaning::Equal,
            _ if call.spells(ErrorCheck) => {
                return Some(apply(Meaning::Nil, !negated, arguments.into_iter().next()?, &[]));
            }
            Meaning::Filler => Meaning::True,
            Meaning::Raises => return Some(raises(negated, arguments)),
            Meaning::Unknown => return Some(vec![unknown(call, arguments)]),
            other => other,
        };
        let meaning = self.order(call, meaning, &mut arguments);
        let (subject, rest) = arguments.split_first()?;
        Some(apply(meaning, negated, subject.clone(), rest))
    }

    /// Puts the subject first and drops any message. A tolerance changes the meaning.
    fn order(&self, call: &Term, meaning: Meaning, arguments: &mut Vec<Term>) -> Meaning {
        use Meaning::*;
        let arity = if matches!(meaning, True | False | Nil | Present | Empty) { 1 } else { 2 };
        if self.language.has(Feature::MessageFirst) && starts_with_message(arguments, arity) {
            arguments.remove(0);
        }
        let has_subject_second = match meaning {
            _ if arity == 1 || arguments.len() < 2 => false,
            Equal | Near => self.language.has(Feature::ExpectedFirst) && !call.means(Identity),
            Within => true,
            Type => arguments[0].is_capitalized(),
            _ => arguments[0].is_scalar(),
        };
        if has_subject_second {
            arguments.swap(0, 1);
        }
        if meaning == Equal && arguments.get(2).and_then(number).is_some() {
            return if call.spells(RoundedEqual) { Rounded } else { Near };
        } else if !matches!(meaning, Near | Rounded) {
            arguments.truncate(arity);
        }
        meaning
    }
}

fn starts_with_message(arguments: &[Term], arity: usize) -> bool {
    use Kind::*;
    let [first, .., last] = arguments else { return false };
    let ends_in_message = matches!(last.kind, Literal | Text | Template | Function | Operator);
    first.is(Text) && arguments.len() > arity && (arity == 1 || !ends_in_message)
}

fn is_opener(link: &Term) -> bool {
    let owner = link.receiver();
    let is_framework = || !owner.is(Kind::Call) && owner.means_any(&[Framework, Opener]);
    let is_free = || !owner.exists() || is_framework() || owner.means(Asserter);
    link.is(Kind::Call) && link.means(Opener) && is_free()
}

/// Whether an assertion's receiver is the framework, and not the thing that is checked.
fn is_asserter(owner: &Term) -> bool {
    let is_class = owner.is_capitalized() && !owner.is(Kind::Call);
    !owner.exists() || is_class || owner.means_any(&[SelfName, Framework, TestContext])
}

/// Node's module may be used where it is loaded, as in `require("node:assert").equal(a, b)`.
fn loads_assert(link: &Term) -> bool {
    let is_its_name = |text: &str| text.split([':', '/']).any(|part| part == "assert");
    link.is(Kind::Call) && link.text == "require" && is_its_name(&link.argument(0).text)
}

/// Jest's `expect(x).toBeTruthy` without brackets does nothing.
fn is_uncalled_matcher(link: &Term) -> bool {
    link.text.strip_prefix("to").is_some_and(|rest| rest.starts_with(char::is_uppercase))
}

/// The call without its receiver, and with other arguments.
fn free_call(call: &Term, arguments: Vec<Term>) -> Term {
    Term { kind: Kind::Call, ..call.with_children([vec![Term::default()], arguments].concat()) }
}

pub fn unknown(call: &Term, arguments: Vec<Term>) -> Predicate {
    Predicate::new(Relation::Unknown, free_call(call, arguments), Term::default())
}

fn raises(negated: bool, mut arguments: Vec<Term>) -> Vec<Predicate> {
    let action = arguments.iter().position(|argument| argument.is(Kind::Function));
    let action = action.map(|at| arguments.remove(at)).unwrap_or_default();
    if let Some(types) = arguments.first_mut().filter(|first| first.is(Kind::List)) {
        (types.kind, types.text) = (Kind::Operator, "|".to_owned());
    }
    apply(Meaning::Raises, negated, action, joined(arguments).statements())
}

/// Whether the statement fails the test outright.
pub fn is_failure(statement: &Term) -> bool {
    match statement.kind {
        Kind::Throw => true,
        Kind::Return => is_failure(statement.value()),
        Kind::Assert => statement.condition().text == "false",
        Kind::Name => statement.spells(BareFailure),
        Kind::Call if statement.means(ErrorReport) => statement.receiver().means(Tester),
        Kind::Call if statement.spells(Done) => statement.argument(0).exists(),
        Kind::Call => statement.means_any(&[Failure, BareFailure, Thrower]),
        _ => false,
    }
}
