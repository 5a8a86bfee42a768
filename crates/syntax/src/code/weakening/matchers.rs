//! What the frameworks' matchers mean, told from the words in their names.

use super::claim::{Claim, Relation, joined, length_of, literal, made, number};
use super::conditions;
use crate::code::languages::Words;
use crate::code::tree::{Kind, Term};

/// Words in a matcher's name that carry no meaning.
#[rustfmt::skip]
const FILLERS: Words = &[
    "assert", "debug", "prop", "expect", "should", "must", "to", "be", "been", "is", "are", "have",
    "has", "does", "a", "an", "that", "and", "which", "deep", "strict", "of", "than", "async",
    "resolves", "eventually", "or",
];
const NEGATIONS: Words = &["not", "refute", "wont", "no", "never"];

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Meaning {
    /// Only a link in a chain.
    Filler,
    Equal,
    Unequal,
    /// Equal within a distance.
    Near,
    /// Equal to so many decimal places.
    Rounded,
    True,
    False,
    Null,
    Present,
    Empty,
    Length,
    Compares(&'static str),
    /// The subject comes first.
    Holds,
    /// The subject comes last, where both are arguments.
    Within,
    Sort,
    Raises,
    Called,
    Calls,
    CalledOnce,
    CalledOnceWith,
    Unknown,
}

#[rustfmt::skip]
const MEANINGS: &[(Meaning, Words)] = &[
    (Meaning::Filler, &["", "as", "describedas", "withmessagecontext", "because"]),
    (Meaning::Equal, &[
        "eq", "eql", "equal", "equals", "same", "sameas", "exactly", "equalvalues", "equivalent",
        "dictequal", "listequal", "tupleequal", "setequal", "sequenceequal", "multilineequal",
        "arrayequals", "iterableequals", "containsexactly", "jsoneq", "yamleq",
    ]),
    (Meaning::Unequal, &["ne"]),
    (Meaning::Near, &["indelta", "inepsilon", "equalswithdelta", "approximately", "within"]),
    (Meaning::Rounded, &["close", "almostequal"]),
    (Meaning::True, &["true", "truthy", "ok"]),
    (Meaning::False, &["false", "falsy", "falsey"]),
    (Meaning::Null, &["null", "nil", "none", "undefined", "nullvalue", "hidden"]),
    (Meaning::Present, &[
        "defined", "exist", "present", "anything", "inthedocument", "visible", "attached",
    ]),
    (Meaning::Empty, &["empty"]),
    (Meaning::Length, &["length", "len", "size", "count"]),
    (Meaning::Compares(">"), &["greater", "above", "gt"]),
    (Meaning::Compares(">="), &["greaterequal", "atleast", "least", "gte"]),
    (Meaning::Compares("<"), &["less", "below", "lt"]),
    (Meaning::Compares("<="), &["lessequal", "atmost", "most", "lte"]),
    (Meaning::Holds, &[
        "contain", "contains", "containequal", "include", "includes", "match", "matches",
        "matchobject", "regex", "regexp", "startwith", "startswith", "endwith", "endswith",
        "containsstring", "containskey", "key", "property", "subset", "between", "inrange", "one",
        "attribute", "containsexactlyinanyorder", "containexactly", "matcharray", "countequal",
        "elementsmatch",
    ]),
    (Meaning::Within, &[
        "in", "stringcontainsstring", "stringstartswith", "stringendswith", "arraykey",
        "matchesregularexpression",
    ]),
    (Meaning::Sort, &[
        "instance", "type", "kind", "array", "string", "int", "float", "numeric", "bool",
        "positive", "negative", "assignablefrom", "respond",
    ]),
    (Meaning::Raises, &[
        "throw", "throws", "throwerror", "throwsexception", "throwsexactly", "throwsany", "raise",
        "raises", "raiseerror", "raiseexception", "raisesregex", "rejects", "panics", "error",
        "exception", "thrownby", "catch",
    ]),
    (Meaning::Called, &["called", "awaited"]),
    (Meaning::Calls, &["calledtimes", "callcount"]),
    (Meaning::CalledOnce, &["calledonce", "awaitedonce"]),
    (Meaning::CalledOnceWith, &["calledoncewith", "calledexactlyoncewith", "awaitedoncewith"]),
];

/// The lower-case words of a name in snake or camel case.
pub fn words(name: &str) -> Vec<String> {
    let mut words: Vec<String> = Vec::new();
    let mut previous = '_';
    for letter in name.chars() {
        match words.last_mut() {
            _ if !letter.is_alphanumeric() => {}
            Some(word)
                if previous.is_alphanumeric()
                    && (previous.is_uppercase() || !letter.is_uppercase()) =>
            {
                word.extend(letter.to_lowercase())
            }
            _ => words.push(letter.to_lowercase().collect()),
        }
        previous = letter;
    }
    words
}

/// What a matcher's name means, and whether it is negated.
pub fn meaning(name: &str) -> (Meaning, bool) {
    let mut words = words(name);
    let negated = words.iter().any(|word| NEGATIONS.contains(&&**word));
    if words.last().is_some_and(|last| matches!(&**last, "a" | "an")) {
        return (Meaning::Sort, negated);
    }
    words.retain(|word| !NEGATIONS.contains(&&**word) && !FILLERS.contains(&&**word));
    let key = words.concat();
    let find = |key: &str| MEANINGS.iter().find(|(_, names)| names.contains(&key));
    // testify has a twin of each function that takes a format.
    let found = find(&key).or_else(|| find(key.strip_suffix('f')?));
    (found.map_or(Meaning::Unknown, |(meaning, _)| *meaning), negated)
}

/// The claims of a matcher about `subject`.
pub fn apply(meaning: Meaning, negated: bool, subject: Term, arguments: &[Term]) -> Vec<Claim> {
    use Meaning::*;
    let first = arguments.first().cloned().unwrap_or_default();
    let equal = |subject, expected| Claim::between(Relation::Equal, subject, expected);
    let calls = |subject| made(Kind::Member, "calls", vec![subject]);
    let second = arguments.get(1).and_then(|given| number(given).or(number(given.at(1))));
    let claim = match meaning {
        True | False => return conditions::claims(&action(subject), (meaning == True) != negated),
        Filler | Equal | Unequal if first.exists() => {
            let is_truth = first.is(Kind::Literal) && matches!(&*first.text, "true" | "false");
            if is_truth && subject.is(Kind::Operator) && subject.text != "[]" {
                return conditions::claims(&subject, (first.text == "true") != negated);
            }
            equal(subject, first).negated_if(meaning == Unequal)
        }
        Filler | Equal | Unequal => return Vec::new(),
        Near => Claim { tolerance: second.unwrap_or_default(), ..equal(subject, first) },
        Rounded => {
            let is_distance = arguments.get(1).is_some_and(|given| given.at(0).text == "delta");
            let tolerance = second.map_or(0.0, |given| match is_distance || given.fract() != 0.0 {
                true => given,
                false => 10f64.powf(-given) / 2.0,
            });
            Claim { tolerance, ..equal(subject, first) }
        }
        Null | Present => equal(subject, literal("null")).negated_if(meaning == Present),
        Empty => equal(subject, made(Kind::List, "", Vec::new())),
        Length => equal(length_of(subject), first),
        Compares(operator) => {
            let claim = conditions::comparison(operator, subject, first, !negated);
            return claim.map(Claim::normalised).into_iter().collect();
        }
        Holds | Within => Claim::new(Relation::Part, subject, joined(arguments.to_vec())),
        Sort => Claim::new(Relation::Sort, subject, first),
        Raises => Claim::new(Relation::Raises, action(subject), joined(arguments.to_vec())),
        Called if negated => return vec![equal(calls(subject), literal("0"))],
        Called => Claim::new(Relation::Truthy, calls(subject), Term::default()),
        Calls => equal(calls(subject), first),
        CalledOnce => equal(calls(subject), literal("1")),
        CalledOnceWith => {
            let with = apply(Unknown, negated, subject.clone(), arguments);
            return [with, apply(CalledOnce, negated, subject, &[])].concat();
        }
        Unknown => Claim::new(Relation::Unknown, subject, joined(arguments.to_vec())),
    };
    vec![claim.negated_if(negated).normalised()]
}

/// What a closure or a block does last.
pub fn action(term: Term) -> Term {
    let last = match term.kind {
        Kind::Function => term.body().statements().last(),
        Kind::Block | Kind::Return => term.children.last(),
        _ => return term,
    };
    action(last.cloned().unwrap_or_default())
}
