//! What one assertion says, in a form that is the same for every framework.

use crate::code::behaviour::among;
use crate::code::languages::Words;
use crate::code::tree::{Kind, Term};

const LENGTHS: Words = &["len", "length", "size", "count", "sizeof"];
#[rustfmt::skip]
pub const WILDCARDS: Words = &[
    "any", "anything", "isany", "anyint", "anylong", "anystring", "anylist", "anyargs",
    "instanceof", "kindof", "anythingoftype",
];
const PARTIAL_MATCHERS: Words =
    &["objectcontaining", "arraycontaining", "stringcontaining", "stringmatching", "hashincluding"];
/// Error types that nearly every failure has.
#[rustfmt::skip]
pub const BROAD_ERRORS: Words = &[
    "exception", "baseexception", "error", "throwable", "standarderror", "runtimeexception",
];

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
    Sort,
    Raises,
    /// A helper or matcher whose code we don't see.
    Unknown,
}

/// How much a claim rules out.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Strength {
    Vacuous,
    Loose,
    Broad,
    Partial,
    Exact,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Claim {
    pub relation: Relation,
    pub negated: bool,
    pub subject: Term,
    pub expected: Term,
    /// How far off a number may be.
    pub tolerance: f64,
}

pub fn made(kind: Kind, text: &str, children: Vec<Term>) -> Term {
    Term { kind, text: text.to_owned(), children, ..Term::default() }
}

pub fn literal(text: &str) -> Term {
    made(Kind::Literal, text, Vec::new())
}

/// The one term, or several as a list.
pub fn joined(mut terms: Vec<Term>) -> Term {
    if terms.len() > 1 { made(Kind::List, "", terms) } else { terms.pop().unwrap_or_default() }
}

pub fn length_of(term: Term) -> Term {
    made(Kind::Call, "len", vec![term])
}

pub fn number(term: &Term) -> Option<f64> {
    term.is(Kind::Literal).then(|| term.text.parse().ok())?
}

pub fn is_scalar(term: &Term) -> bool {
    matches!(term.kind, Kind::Literal | Kind::Text)
}

/// Whether the term is written out in full, with no variable or call in it.
pub fn is_constant(term: &Term) -> bool {
    match term.kind {
        Kind::Pair => is_constant(term.at(1)),
        Kind::List | Kind::Record | Kind::Operator => term.children.iter().all(is_constant),
        _ => is_scalar(term),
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
            Kind::Pair => pending.push(term.at(1)),
            Kind::Operator if term.text == "[]" => pending.push(term.at(0)),
            _ => pending.extend(&term.children),
        }
    }
    found
}

/// What a length is taken of.
pub fn measured(term: &Term) -> Option<&Term> {
    if !matches!(term.kind, Kind::Call | Kind::Member) || !among(&term.text, LENGTHS) {
        return None;
    }
    match (term.at(0).exists(), term.rest()) {
        (true, []) => Some(term.at(0)),
        (false, [only]) => Some(only),
        _ => None,
    }
}

/// How surely a term is the expected side of a comparison.
fn expectedness(term: &Term) -> u8 {
    let is_named_so = |link: &Term| {
        let name = link.text.to_lowercase();
        name.starts_with("want") || name.starts_with("expect") || name == "approx"
    };
    match term {
        _ if is_scalar(term) => 4,
        _ if is_constant(term) => 3,
        _ if term.chain().any(is_named_so) => 2,
        _ => u8::from(matches!(term.kind, Kind::List | Kind::Record | Kind::Template)),
    }
}

impl Claim {
    pub fn new(relation: Relation, subject: Term, expected: Term) -> Self {
        Self { relation, negated: false, subject, expected, tolerance: 0.0 }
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

    pub fn is_falsy(&self) -> bool {
        self.relation == Relation::Truthy && self.negated
    }

    /// One spelling for lengths, emptiness, truth and nearness.
    pub fn normalised(mut self) -> Self {
        use Relation::*;
        if self.relation == Equal && self.expected.is(Kind::Call) && self.expected.text == "approx"
        {
            let given = self.expected.rest().iter().skip(1);
            let given = given.filter_map(|option| number(option).or(number(option.at(1))));
            self.tolerance = given.fold(0.0, f64::max);
            self.expected = self.expected.at(1).clone();
        }
        if self.relation == Equal
            && among(&self.subject.text, &["type", "typeof"])
            && !self.subject.is(Kind::Member)
            && let Some(value) =
                self.subject.children.last().filter(|value| value.exists()).cloned()
        {
            return Self { relation: Sort, subject: value, ..self };
        }
        if let Some(list) = measured(&self.expected).filter(|list| list.is(Kind::List)) {
            self.expected = literal(&list.children.len().to_string());
        }
        if let Some(whole) = measured(&self.subject).cloned() {
            let is_some = self.relation == Above && !self.negated;
            match number(&self.expected) {
                Some(0.0) if self.relation == Equal && !self.negated => {
                    (self.subject, self.expected) = (whole, made(Kind::List, "", Vec::new()))
                }
                Some(0.0) if self.relation == Equal || is_some => {
                    return Self::new(Truthy, whole, Term::default());
                }
                _ => self.subject = length_of(whole),
            }
        }
        let truth = self.expected.is(Kind::Literal).then_some(&*self.expected.text);
        match (self.relation, truth) {
            (Equal, Some(truth @ ("true" | "false"))) => {
                let negated = self.negated != (truth == "false");
                Self { relation: Truthy, negated, expected: literal("true"), ..self }
            }
            (Equal, None) if self.negated && is_blank(&self.expected) => {
                Self::new(Truthy, self.subject, Term::default())
            }
            _ => self,
        }
    }

    pub fn strength(&self) -> Strength {
        use Relation::*;
        let is_partial = || among(&self.expected.text, PARTIAL_MATCHERS);
        match self.relation {
            _ if self.is_vacuous() => Strength::Vacuous,
            // What a query must find is all in the query.
            Equal | Truthy if self.negated == (self.relation == Equal) && self.is_query() => {
                Strength::Partial
            }
            Equal if self.negated || self.subject == self.expected => Strength::Loose,
            Equal if self.expected.is_named() && among(&self.expected.text, WILDCARDS) => {
                Strength::Loose
            }
            // The expected value stands in for a missing one.
            Equal
                if matches!(&*self.subject.text, "??" | "||")
                    && *self.subject.at(1) == self.expected =>
            {
                Strength::Loose
            }
            Equal if is_partial() => Strength::Partial,
            Truthy if !self.expected.exists() => Strength::Broad,
            Sort if self.negated => Strength::Loose,
            Sort => Strength::Broad,
            Above | Part => Strength::Partial,
            Raises if self.negated => Strength::Loose,
            Raises => {
                let is_specific = |part: &Term| {
                    part.is(Kind::Text) || (part.is_named() && !among(&part.text, BROAD_ERRORS))
                };
                if self.expected.walk().any(is_specific) {
                    Strength::Exact
                } else {
                    Strength::Broad
                }
            }
            Equal | Truthy | Unknown => Strength::Exact,
        }
    }

    /// Whether it only says that a page's element, looked up by a literal, is there or not.
    pub fn is_query(&self) -> bool {
        let finds = |link: &Term| link.text.contains("By") || among(&link.text, &["locator"]);
        (!self.expected.exists() || self.expected.text == "null")
            && finds(&self.subject)
            && self.subject.at(1).is(Kind::Text)
    }

    fn is_vacuous(&self) -> bool {
        let (subject, expected) = (&self.subject, &self.expected);
        match self.relation {
            Relation::Truthy => is_scalar(subject) && is_blank(subject) == self.negated,
            Relation::Equal if is_scalar(subject) && is_scalar(expected) => {
                (subject == expected) != self.negated
            }
            Relation::Above => match (number(subject), number(expected)) {
                (Some(_), Some(_)) => true,
                (_, Some(least)) => least < 0.0 && !self.negated && measured(subject).is_some(),
                _ => false,
            },
            Relation::Part => {
                expected.is(Kind::Text)
                    && matches!(&*expected.text, "" | ".*" | "/.*/")
                    && !self.negated
            }
            Relation::Sort => among(&expected.text, &["object"]) && expected.is(Kind::Name),
            _ => false,
        }
    }
}

/// All the plain values in a term, with keys and truth values.
pub fn cells(term: &Term) -> Vec<&str> {
    let scalars = term.walk().filter(|term| matches!(term.kind, Kind::Literal | Kind::Text));
    scalars.map(|term| &*term.text).collect()
}
