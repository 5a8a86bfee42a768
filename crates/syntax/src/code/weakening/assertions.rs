//! Recognising the calls that assert, in each framework's spelling.

use super::claim::{Claim, Relation, is_scalar, joined, made, number};
use super::conditions;
use super::matchers::{Meaning, apply, meaning, words};
use crate::code::behaviour::among;
use crate::code::languages::Words;
use crate::code::tree::{Kind, Term};

/// Objects whose methods are all assertions.
const ASSERTERS: Words = &[
    "assert",
    "require",
    "should",
    "assertions",
    "classicassert",
    "collectionassert",
    "stringassert",
];
/// Calls that take the subject of a chain of matchers.
const OPENERS: Words =
    &["expect", "assertthat", "assertthatthrownby", "assertthatcode", "expecttypeof", "soft"];
/// The methods of AVA's and tap's `t`, and of testify's suites.
#[rustfmt::skip]
const CONTEXT_METHODS: Words = &[
    "is", "not", "true", "false", "truthy", "falsy", "ok", "notok", "equal", "notequal", "same",
    "deepequal", "throws", "throwsasync", "regex", "like", "snapshot", "noerror", "nil", "notnil",
    "len", "contains", "empty",
];

/// Links whose argument is a matcher.
const TAKING_MATCHERS: Words = &["to", "notto", "tonot", "should", "is", "not", "and", "or"];
/// Methods that start to check a response or a mock.
const LINKS: Words = &[
    "andexpect",
    "andexpectall",
    "received",
    "didnotreceive",
    "expects",
    "shouldreceive",
    "verifyall",
];

/// Reads the calls of one file.
pub struct Assertions<'r> {
    /// Replaces variables by their values.
    pub resolve: &'r dyn Fn(&Term) -> Term,
    /// The language's habit is `assertEquals(expected, actual)`.
    pub expected_first: bool,
    pub is_rust: bool,
}

impl Assertions<'_> {
    /// The claims of a call; `None` if it is no assertion.
    pub fn claims(&self, call: &Term) -> Option<Vec<Claim>> {
        let mut links: Vec<&Term> = call.chain().collect();
        links.reverse();
        self.fluent(&links).or_else(|| self.chained(&links)).or_else(|| self.classic(call))
    }

    fn resolved(&self, terms: &[Term]) -> Vec<Term> {
        terms.iter().map(self.resolve).collect()
    }

    /// `expect(x).not.toBe(1)`, `assertThat(x, is(1))`, `x.Should().Be(1)` and their like.
    fn fluent(&self, links: &[&Term]) -> Option<Vec<Claim>> {
        let is_opener = |link: &Term| {
            let owner = link.at(0);
            let is_free = !owner.exists()
                || among(&owner.text, ASSERTERS)
                || (!owner.is(Kind::Call)
                    && among(&owner.text, &["chai", "expect", "this", "softly", "g"]));
            let is_that = link.text == "That" && owner.exists();
            link.is(Kind::Call) && is_free && (among(&link.text, OPENERS) || is_that)
        };
        let is_should = |link: &Term| {
            let words = words(&link.text);
            let is_verb = |word: &String| matches!(&**word, "should" | "must" | "wont");
            let is_bare = words.len() == 1 && link.text != "Must";
            let is_matcher = words.len() > 1 && meaning(&link.text).0 != Meaning::Unknown;
            link.at(0).exists() && words.first().is_some_and(is_verb) && (is_bare || is_matcher)
        };
        if let Some(at) = links.iter().position(|link| is_opener(link)) {
            let opener = links[at];
            let mut subject = (self.resolve)(opener.at(1));
            let is_caught = among(&subject.text, &["catchthrowable", "catchexception"]);
            if is_caught {
                subject = subject.at(1).clone();
            }
            let mut matchers = links[at + 1..].to_vec();
            // These two check nothing without a matcher.
            let needs_matcher = opener.text == "expect"
                || (opener.text == "assertThat" && opener.rest().len() == 1);
            if matchers.is_empty() && !needs_matcher {
                if !opener.at(2).is_named() {
                    return Some(conditions::claims(&subject, true));
                }
                matchers.extend(opener.at(2).chain());
                matchers.reverse();
            }
            let raises = is_caught || opener.text.ends_with("ThrownBy");
            let mut claims = self.matchers(&subject, &matchers, false);
            claims.iter_mut().filter(|_| raises).for_each(|one| one.relation = Relation::Raises);
            return Some(claims);
        } else if links[0].text == "is_expected" {
            return Some(self.matchers(links[0], &links[1..], false));
        }
        let at = links.iter().position(|link| is_should(link))?;
        Some(self.matchers(&(self.resolve)(links[at].at(0)), &links[at..], false))
    }

    /// `response.assertOk().assertJson(x)`, `verify(mock).send(x)` and their like: each call from
    /// the first that checks is a claim about what came before that one.
    fn chained(&self, links: &[&Term]) -> Option<Vec<Claim>> {
        let starts = |link: &&Term| {
            let is_named_so = among(&link.text, LINKS)
                || (link.text == "expect" && !self.is_rust)
                || (link.text == "Verify" && link.at(1).is(Kind::Function))
                || (link.text == "verify" && link.at(0).is(Kind::Name) && link.rest().is_empty())
                || (link.text.starts_with("assert") && !link.text.contains(['_', '!']));
            let is_mockito =
                among(&link.text, &["verify"]) && !link.at(0).exists() && links.len() > 1;
            link.is(Kind::Call) && (is_mockito || (is_named_so && !is_asserter(link.at(0))))
        };
        let at = links.iter().position(starts)?;
        let subject = (self.resolve)(if at == 0 { links[0].at(1) } else { links[at - 1] });
        let calls = links[at..]
            .iter()
            .filter(|link| link.is(Kind::Call) && !among(&link.text, &["assert", "end", "then"]));
        let claim = |name: &str, arguments: &[Term]| {
            let arguments = [vec![Term::default()], self.resolved(arguments)].concat();
            Claim::new(Relation::Unknown, subject.clone(), made(Kind::Call, name, arguments))
        };
        let of_link = |link: &&Term| match &*link.text {
            "andExpectAll" => link.rest().chunks(1).map(|one| claim("andExpect", one)).collect(),
            name => vec![claim(name, link.rest())],
        };
        // What sets a mock up reads as one sentence.
        let is_sentence = !links[at].text.starts_with("assert")
            && !among(&links[at].text, &LINKS[..2])
            && links[at].text != "expect";
        let claims: Vec<Claim> = calls.flat_map(of_link).collect();
        if is_sentence {
            let expected = joined(claims.into_iter().map(|claim| claim.expected).collect());
            return Some(vec![Claim::new(Relation::Unknown, subject, expected)]);
        }
        Some(claims).filter(|claims| !claims.is_empty())
    }

    fn matchers(&self, subject: &Term, links: &[&Term], mut negated: bool) -> Vec<Claim> {
        let mut claims: Vec<Claim> = Vec::new();
        let mut rejects = false;
        for (at, link) in links.iter().enumerate() {
            let (meaning, negates) = meaning(&link.text);
            negated ^= negates;
            let (argument, is_last) = (link.at(1), at + 1 == links.len());
            let takes_matcher = among(&link.text, TAKING_MATCHERS)
                && matches!(argument.kind, Kind::Call | Kind::Name | Kind::Operator);
            if takes_matcher && argument.is(Kind::Operator) {
                let bound = [(self.resolve)(argument.at(1))];
                let operator = [">", ">=", "<", "<="].into_iter().find(|one| *one == argument.text);
                let meaning = operator.map_or(Meaning::Unknown, Meaning::Compares);
                claims.extend(apply(meaning, negated, subject.clone(), &bound));
            } else if takes_matcher {
                let mut inner: Vec<&Term> = argument.chain().collect();
                inner.reverse();
                claims.extend(self.matchers(subject, &inner, negated));
            } else if link.text == "rejects" || (link.text == "Throws" && !is_last) {
                rejects = true;
            } else if let (Some(claim), "of", Some(distance)) =
                (claims.last_mut(), &*link.text, number(links[at.saturating_sub(1)].at(1)))
            {
                (claim.expected, claim.tolerance) = ((self.resolve)(argument), distance);
            } else if let (Some(claim), "Within") = (claims.last_mut(), &*link.text) {
                claim.tolerance = number(argument).unwrap_or_default();
            } else if link.is(Kind::Call) || (is_last && !is_uncalled_matcher(link)) {
                let mut new = apply(meaning, negated, subject.clone(), &self.resolved(link.rest()));
                new.iter_mut().filter(|_| rejects).for_each(|one| one.relation = Relation::Raises);
                negated &= new.is_empty();
                claims.extend(new);
            }
        }
        match links.iter().any(|link| among(&link.text, &["or"])) {
            true => conditions::either(claims),
            false => claims,
        }
    }

    /// `assertEqual(a, b)`, `assert.Equal(t, a, b)`, `mock.assert_called_with(a)` and their like.
    fn classic(&self, call: &Term) -> Option<Vec<Claim>> {
        let (owner, words) = (call.at(0), words(&call.text));
        let is_verb = |word: &String| matches!(&**word, "assert" | "refute");
        let is_named_so = words.iter().take(2).any(is_verb)
            || (owner.text == "this" && call.text.starts_with("expectException"));
        let is_owned = owner.chain().take(2).any(|link| among(&link.text, ASSERTERS))
            && !(owner.text == "require" && owner.at(1).is(Kind::Text))
            && !among(&call.text, &["new", "resolve"])
            || (matches!(&*owner.text, "t" | "s" | "suite") && among(&call.text, CONTEXT_METHODS));
        let is_pytest = among(&call.text, &["raises", "warns", "deprecatedcall"])
            && matches!(&*owner.text, "" | "pytest");
        if !call.is(Kind::Call) || !(is_named_so || is_owned || is_pytest) {
            return None;
        }
        let mut arguments = call.rest();
        if matches!(&*call.at(1).text, "t" | "tb" | "T") && arguments.len() > 1 && self.is_go(call)
        {
            arguments = &arguments[1..];
        }
        let mut arguments = self.resolved(arguments);
        let is_helper_object = is_owned || is_asserter(owner) || call.text.ends_with('!');
        let (mut meaning, negated) = meaning(&call.text);
        if !is_helper_object {
            return Some(apply(meaning, negated, (self.resolve)(owner), &arguments));
        }
        let takes_two = among(&call.text, &["is", "not", "assertis", "assertisnot"]);
        if meaning == Meaning::Filler {
            meaning = if takes_two { Meaning::Equal } else { Meaning::True };
        }
        if meaning == Meaning::Raises {
            return Some(raises(call, negated, arguments));
        }
        let arity = match meaning {
            Meaning::Unknown => return Some(vec![unknown(&call.text, arguments)]),
            Meaning::True | Meaning::False | Meaning::Null | Meaning::Present | Meaning::Empty => 1,
            _ => 2,
        };
        // JUnit 4 puts the message first.
        let ends_in_value = arguments.last().is_some_and(|last| {
            !is_scalar(last)
                && !matches!(last.kind, Kind::Template | Kind::Function | Kind::Operator)
        });
        if arguments.len() > arity
            && arguments[0].is(Kind::Text)
            && (arity == 1 || (ends_in_value && call.text.starts_with("assert")))
        {
            arguments.remove(0);
        }
        if arguments.len() > 1 && arity == 2 && self.has_subject_second(meaning, &arguments) {
            arguments.swap(0, 1);
        }
        if meaning == Meaning::Equal && arguments.get(2).and_then(number).is_some() {
            meaning = if call.text == "Equal" { Meaning::Rounded } else { Meaning::Near };
        } else if !matches!(meaning, Meaning::Near | Meaning::Rounded) {
            arguments.truncate(arity);
        }
        let (subject, rest) = arguments.split_first()?;
        Some(apply(meaning, negated, subject.clone(), rest))
    }

    fn is_go(&self, call: &Term) -> bool {
        self.expected_first && !call.text.contains('_')
    }

    fn has_subject_second(&self, meaning: Meaning, arguments: &[Term]) -> bool {
        match meaning {
            Meaning::Equal | Meaning::Near => self.expected_first,
            Meaning::Within => true,
            Meaning::Sort => arguments[0].text.starts_with(char::is_uppercase),
            _ => is_scalar(&arguments[0]),
        }
    }
}

/// Whether an assertion's receiver is the framework, and not the thing that is checked.
fn is_asserter(owner: &Term) -> bool {
    !owner.exists()
        || among(
            &owner.text,
            &["self", "this", "static", "pytest", "testing", "t", "chai", "sinon", "tc"],
        )
        || (owner.text.starts_with(char::is_uppercase) && !owner.is(Kind::Call))
}

/// Jest's `expect(x).toBeTruthy` without brackets does nothing.
fn is_uncalled_matcher(link: &Term) -> bool {
    link.text.strip_prefix("to").is_some_and(|rest| rest.starts_with(char::is_uppercase))
}

pub fn unknown(name: &str, arguments: Vec<Term>) -> Claim {
    let operands = [vec![Term::default()], arguments].concat();
    Claim::new(Relation::Unknown, made(Kind::Call, name, operands), Term::default())
}

fn raises(call: &Term, negated: bool, mut arguments: Vec<Term>) -> Vec<Claim> {
    // testify's `Error(t, err)` and `ErrorIs(t, err, target)`.
    if call.text.contains("Error") && !arguments.is_empty() {
        let error = arguments.remove(0);
        return match call.text.ends_with("Is") {
            true => apply(Meaning::Equal, negated, error, &arguments),
            false => apply(Meaning::Null, !negated, error, &[]),
        };
    }
    let action = arguments.iter().position(|argument| argument.is(Kind::Function));
    let action = action.map(|at| arguments.remove(at)).unwrap_or_default();
    if let Some(types) = arguments.first_mut().filter(|first| first.is(Kind::List)) {
        (types.kind, types.text) = (Kind::Operator, "|".to_owned());
    }
    let expected = joined(arguments);
    apply(Meaning::Raises, negated, action, expected.statements())
}

/// Whether the statement fails the test outright.
pub fn is_failure(statement: &Term) -> bool {
    const FAILURES: Words = &[
        "fail",
        "failnow",
        "failf",
        "flunk",
        "fatal",
        "fatalf",
        "panic",
        "panic!",
        "unreachable!",
        "unreachable",
        "raise",
        "todo!",
        "unimplemented!",
        "bail!",
    ];
    let owner = &statement.at(0).text;
    match statement.kind {
        Kind::Throw => true,
        Kind::Return => is_failure(statement.at(0)),
        Kind::Assert => statement.at(0).text == "false",
        Kind::Name => statement.text == "flunk",
        Kind::Call if among(&statement.text, &["error", "errorf"]) => {
            matches!(&**owner, "t" | "tb" | "b" | "f" | "T" | "tt")
        }
        Kind::Call if statement.text == "done" => statement.at(1).exists(),
        Kind::Call => among(&statement.text, FAILURES),
        _ => false,
    }
}
