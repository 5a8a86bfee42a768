//! What the frameworks' matchers mean, told from the words in their names.

use super::conditions;
use super::predicate::{
    CALLS, Predicate, Relation, empty_list, given_number, joined, length_of, literal,
};
use crate::code::languages::{Feature, Language};
use crate::code::term::{Kind, Term};
use crate::code::vocabulary::{Meaning, Word};

/// Words in a matcher's name that carry no meaning.
#[rustfmt::skip]
const FILLERS: &[&str] = &[
    "assert", "debug", "prop", "expect", "should", "must", "to", "be", "been", "is", "are", "have",
    "has", "does", "a", "an", "that", "and", "which", "deep", "strict", "of", "than", "async",
    "resolves", "eventually", "or",
];
const NEGATIONS: &[&str] = &["not", "refute", "wont", "no", "never"];

/// The lower-case words of a name in snake or camel case.
pub fn split_name(name: &str) -> Vec<String> {
    let mut words: Vec<String> = Vec::new();
    let mut previous = '_';
    for letter in name.chars() {
        let continues =
            previous.is_alphanumeric() && (previous.is_uppercase() || !letter.is_uppercase());
        match words.last_mut() {
            _ if !letter.is_alphanumeric() => {}
            Some(word) if continues => word.extend(letter.to_lowercase()),
            _ => words.push(letter.to_lowercase().collect()),
        }
        previous = letter;
    }
    words
}

/// What a matcher's name means, and whether it is negated.
pub fn meaning(name: &str, language: &Language) -> (Meaning, bool) {
    let mut words = split_name(name);
    let negated = words.iter().any(|word| NEGATIONS.contains(&&**word));
    if words.last().is_some_and(|last| matches!(&**last, "a" | "an")) {
        return (Meaning::Type, negated);
    }
    words.retain(|word| !NEGATIONS.contains(&&**word) && !FILLERS.contains(&&**word));
    let key = words.concat();
    let find = |key: &str| language.words.matcher(key);
    let twin = key.strip_suffix('f').filter(|_| language.has(Feature::FormatTwins));
    let found = match twin.unwrap_or(&key) {
        "" => Some(Meaning::Filler),
        _ => find(&key).or_else(|| find(twin?)),
    };
    (found.unwrap_or(Meaning::Unknown), negated)
}

/// The predicates of a matcher about `subject`.
pub fn apply(meaning: Meaning, negated: bool, subject: Term, arguments: &[Term]) -> Vec<Predicate> {
    use Meaning::*;
    let first = arguments.first().cloned().unwrap_or_default();
    let equal = |subject, expected| Predicate::between(Relation::Equal, subject, expected);
    let calls = |subject| Term::new(Kind::Member, CALLS, vec![subject]);
    let second = arguments.get(1).and_then(given_number);
    let predicate = match meaning {
        True | False => {
            return conditions::predicates(&action(subject), (meaning == True) != negated);
        }
        Filler | Equal | Unequal if first.exists() => {
            let is_truth = first.is(Kind::Literal) && matches!(&*first.text, "true" | "false");
            if is_truth && subject.is(Kind::Operator) && subject.text != "[]" {
                return conditions::predicates(&subject, (first.text == "true") != negated);
            }
            equal(subject, first).negated_if(meaning == Unequal)
        }
        Filler | Equal | Unequal => return Vec::new(),
        Near => Predicate { tolerance: second.unwrap_or_default(), ..equal(subject, first) },
        Rounded => {
            let is_distance = arguments.get(1).is_some_and(|it| it.key().spells(Word::Tolerance));
            let places = second.filter(|given| !is_distance && given.fract() == 0.0);
            let tolerance = places.map(|places| 10f64.powi(-places as i32) / 2.0).or(second);
            Predicate { tolerance: tolerance.unwrap_or_default(), ..equal(subject, first) }
        }
        Nil | Present => equal(subject, literal("null")).negated_if(meaning == Present),
        Empty => equal(subject, empty_list()),
        Size => equal(length_of(subject), first),
        Compares(operator) => {
            let predicate = conditions::comparison(operator, subject, first, !negated);
            return predicate.map(Predicate::normalised).into_iter().collect();
        }
        Holds | Within => Predicate::new(Relation::Part, subject, joined(arguments.to_vec())),
        Type => Predicate::new(Relation::Type, subject, first),
        Raises => Predicate::new(Relation::Raises, action(subject), joined(arguments.to_vec())),
        Called if negated => return vec![equal(calls(subject), literal("0"))],
        Called => Predicate::truthy(calls(subject)),
        Calls => equal(calls(subject), first),
        CalledOnce => equal(calls(subject), literal("1")),
        CalledOnceWith => {
            let with = apply(Unknown, negated, subject.clone(), arguments);
            return [with, apply(CalledOnce, negated, subject, &[])].concat();
        }
        Unknown => Predicate::new(Relation::Unknown, subject, joined(arguments.to_vec())),
    };
    vec![predicate.negated_if(negated).normalised()]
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
