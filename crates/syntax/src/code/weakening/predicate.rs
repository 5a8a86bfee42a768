//! What one assertion says, in a form that is the same for every framework.
//!
//! `assert x == 1` and `expect(x).toBe(1)` are one predicate, so respelling a check loses nothing.

use crate::code::term::{Kind, Term};
use crate::code::vocabulary::Word;

/// The member that stands for a mock's calls, in every framework.
pub const CALLS: &str = "calls";

/// How the subject is held against what is expected.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Relation {
    Equal,
    Truthy,
    /// The subject is above the expected value; negated, below it.
    Above,
    /// It holds, matches or is one of the expected.
    Part,
    /// It is of a type, or has some other broad quality.
    Type,
    Raises,
    /// A helper or matcher whose code we don't see.
    Unknown,
}

/// How much a predicate rules out.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Strength {
    Vacuous,
    Loose,
    Broad,
    Partial,
    Exact,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Predicate {
    pub relation: Relation,
    pub negated: bool,
    pub subject: Term,
    pub expected: Term,
    /// How far off a number may be.
    pub tolerance: f64,
}

pub fn empty_list() -> Term {
    Term::new(Kind::List, "", Vec::new())
}

pub fn literal(text: &str) -> Term {
    Term::new(Kind::Literal, text, Vec::new())
}

/// The one term, or several as a list.
pub fn joined(mut terms: Vec<Term>) -> Term {
    if terms.len() > 1 { Term::new(Kind::List, "", terms) } else { terms.pop().unwrap_or_default() }
}

pub fn length_of(term: Term) -> Term {
    Term::new(Kind::Call, "len", vec![term])
}

pub fn number(term: &Term) -> Option<f64> {
    term.is(Kind::Literal).then(|| term.text.parse().ok())?
}

/// The number that an argument gives, by position or by keyword.
pub fn given_number(argument: &Term) -> Option<f64> {
    number(argument).or(number(argument.value()))
}

/// Whether the term is written out in full, with no variable or call in it.
pub fn is_constant(term: &Term) -> bool {
    match term.kind {
        Kind::Pair => is_constant(term.value()),
        Kind::List | Kind::Record | Kind::Operator => term.children.iter().all(is_constant),
        _ => term.is_scalar(),
    }
}

/// Whether it is zero, false, null or empty.
pub fn is_blank(term: &Term) -> bool {
    match term.kind {
        Kind::Literal => matches!(&*term.text, "0" | "false" | "null"),
        Kind::Text => term.text.is_empty(),
        Kind::List | Kind::Record => term.children.is_empty(),
        _ => false,
    }
}

/// The numbers and strings in a term, but for keys and indexes.
pub fn literals(term: &Term) -> Vec<&str> {
    let mut found = Vec::new();
    let mut pending = vec![term];
    while let Some(term) = pending.pop() {
        match term.kind {
            Kind::Literal if matches!(&*term.text, "true" | "false" | "null") => {}
            Kind::Literal | Kind::Text if !term.text.is_empty() => found.push(&*term.text),
            Kind::Pair => pending.push(term.value()),
            Kind::Operator if term.text == "[]" => pending.push(term.left()),
            _ => pending.extend(&term.children),
        }
    }
    found
}

/// What a length is taken of.
pub fn measured(term: &Term) -> Option<&Term> {
    let whole = match (term.receiver().exists(), term.arguments()) {
        (true, []) => term.receiver(),
        (false, [only]) if term.is(Kind::Call) => only,
        _ => return None,
    };
    term.means(Word::Length).then_some(whole)
}

/// How surely a term is the expected side of a comparison.
fn expectedness(term: &Term) -> u8 {
    let is_named_so = |link: &Term| {
        let name = link.text.to_lowercase();
        name.starts_with("want") || name.starts_with("expect") || link.means(Word::Approx)
    };
    match term {
        _ if term.is_scalar() => 4,
        _ if is_constant(term) => 3,
        _ if term.chain().any(is_named_so) => 2,
        _ => u8::from(matches!(term.kind, Kind::List | Kind::Record | Kind::Template)),
    }
}

impl Predicate {
    pub fn new(relation: Relation, subject: Term, expected: Term) -> Self {
        Self { relation, negated: false, subject, expected, tolerance: 0.0 }
    }

    pub fn truthy(subject: Term) -> Self {
        Self::new(Relation::Truthy, subject, Term::default())
    }

    /// A comparison whose sides may have been given in either order.
    pub fn between(relation: Relation, subject: Term, expected: Term) -> Self {
        if expectedness(&subject) > expectedness(&expected) {
            Self::new(relation, expected, subject).negated_if(relation == Relation::Above)
        } else {
            Self::new(relation, subject, expected)
        }
    }

    pub fn negated_if(self, negated: bool) -> Self {
        Self { negated: self.negated != negated, ..self }
    }

    /// The mock whose calls it counts.
    pub fn mock(&self) -> Option<&Term> {
        (self.subject.text == CALLS).then(|| self.subject.receiver())
    }

    pub fn is_falsy(&self) -> bool {
        self.relation == Relation::Truthy && self.negated
    }

    /// One spelling for lengths, emptiness, truth and nearness.
    pub fn normalised(mut self) -> Self {
        use Relation::*;
        let is_equal = self.relation == Equal;
        if is_equal && self.expected.is(Kind::Call) && self.expected.spells(Word::Approx) {
            let options = self.expected.arguments().iter().skip(1);
            self.tolerance = options.filter_map(given_number).fold(0.0, f64::max);
            self.expected = self.expected.argument(0).clone();
        }
        let is_type =
            is_equal && self.subject.means(Word::TypeOf) && !self.subject.is(Kind::Member);
        if is_type && let Some(value) = self.subject.children.last().filter(|it| it.exists()) {
            return Self { relation: Type, subject: value.clone(), ..self };
        }
        if let Some(list) = measured(&self.expected).filter(|list| list.is(Kind::List)) {
            self.expected = literal(&list.children.len().to_string());
        }
        if let Some(whole) = measured(&self.subject).cloned() {
            let is_some = self.relation == Above && !self.negated;
            match number(&self.expected) {
                Some(0.0) if is_equal && !self.negated => {
                    (self.subject, self.expected) = (whole, empty_list())
                }
                Some(0.0) if is_equal || is_some => return Self::truthy(whole),
                _ => self.subject = length_of(whole),
            }
        }
        let truth = self.expected.is(Kind::Literal).then_some(&*self.expected.text);
        match (self.relation, truth) {
            (Equal, Some(truth @ ("true" | "false"))) => {
                let negated = self.negated != (truth == "false");
                Self { relation: Truthy, negated, expected: literal("true"), ..self }
            }
            (Equal, None) if self.negated && is_blank(&self.expected) => Self::truthy(self.subject),
            _ => self,
        }
    }

    pub fn strength(&self) -> Strength {
        use Relation::*;
        use Strength::*;
        let (subject, expected) = (&self.subject, &self.expected);
        let is_specific =
            |part: &Term| part.is(Kind::Text) || (part.is_named() && !part.means(Word::BroadError));
        match self.relation {
            _ if self.is_vacuous() => Vacuous,
            // What a query must find is all in the query.
            Equal if self.negated && self.is_query() => Partial,
            Truthy if !self.negated && self.is_query() => Partial,
            Equal if self.negated || subject == expected => Loose,
            Equal if expected.is_named() && expected.means(Word::Wildcard) => Loose,
            // The expected value stands in for a missing one.
            Equal if matches!(&*subject.text, "??" | "||") && subject.right() == expected => Loose,
            Equal if expected.means(Word::PartialMatcher) => Partial,
            Truthy if !expected.exists() => Broad,
            Type | Raises if self.negated => Loose,
            Type => Broad,
            Above | Part => Partial,
            Raises if !expected.walk().any(is_specific) => Broad,
            Equal | Truthy | Raises | Unknown => Exact,
        }
    }

    /// Whether it only says that a page's element, looked up by a literal, is there or not.
    pub fn is_query(&self) -> bool {
        (!self.expected.exists() || self.expected.text == "null")
            && self.subject.argument(0).is(Kind::Text)
            && (self.subject.text.contains("By") || self.subject.means(Word::Locator))
    }

    fn is_vacuous(&self) -> bool {
        let (subject, expected) = (&self.subject, &self.expected);
        match self.relation {
            // `assert (a == b, "why")` checks a tuple.
            Relation::Truthy if subject.is(Kind::List) => {
                let is_with_message = |[claim, why]: &[Term; 2]| {
                    claim.is(Kind::Operator) && matches!(why.kind, Kind::Text | Kind::Template)
                };
                !self.negated && subject.children[..].try_into().is_ok_and(is_with_message)
            }
            Relation::Truthy => subject.is_scalar() && is_blank(subject) == self.negated,
            Relation::Equal if subject.is_scalar() && expected.is_scalar() => {
                (subject == expected) != self.negated
            }
            Relation::Above => match (number(subject), number(expected)) {
                (Some(_), Some(_)) => true,
                (_, Some(least)) => least < 0.0 && !self.negated && measured(subject).is_some(),
                _ => false,
            },
            Relation::Part if expected.is(Kind::Text) => {
                !self.negated && matches!(&*expected.text, "" | ".*" | "/.*/")
            }
            Relation::Type => expected.is(Kind::Name) && expected.means(Word::RootType),
            _ => false,
        }
    }
}

/// All the plain values in a term, with keys and truth values.
pub fn cells(term: &Term) -> Vec<&str> {
    term.walk().filter(|term| term.is_scalar()).map(|term| &*term.text).collect()
}
