//! Reading a plain condition, as `assert` and `if` have, as claims.

use super::claim::{Claim, Relation, Strength, empty_list, joined, literal, measured, number};
use crate::code::term::{Kind, Term};
use crate::code::vocabulary::{Meaning, Word};

/// What holds if `condition` has the given truth.
pub fn claims(condition: &Term, truth: bool) -> Vec<Claim> {
    match (condition.kind, &*condition.text, &condition.children[..]) {
        (Kind::Operator, "!", [inner]) => claims(inner, !truth),
        (Kind::Operator, operator @ ("&&" | "||"), [left, right]) => {
            let all = [claims(left, truth), claims(right, truth)].concat();
            if (operator == "&&") == truth { all } else { either(all) }
        }
        (Kind::Operator, "==" | "!=", [left, right])
            if left.spells(Word::Diff) && right.is_scalar() =>
        {
            let [expected, subject] = [0, 1].map(|at| left.argument(at).clone());
            let claim = Claim::between(Relation::Equal, subject, expected);
            vec![claim.negated_if((condition.text == "==") != truth).normalised()]
        }
        (Kind::Operator, operator, [left, right]) => {
            let claim = comparison(operator, left.clone(), right.clone(), truth);
            vec![claim.unwrap_or_else(|| truthy(condition).negated_if(!truth)).normalised()]
        }
        (Kind::Matches, _, [value, pattern]) => {
            vec![Claim::new(Relation::Unknown, value.clone(), pattern.clone()).negated_if(!truth)]
        }
        _ => vec![predicate(condition).negated_if(!truth).normalised()],
    }
}

/// Whether the condition has the given truth whatever the code does.
pub fn is_always(condition: &Term, truth: bool) -> bool {
    claims(condition, truth).iter().all(|claim| claim.strength() == Strength::Vacuous)
}

pub fn vacuous() -> Claim {
    truthy(&literal("true"))
}

fn truthy(term: &Term) -> Claim {
    Claim::new(Relation::Truthy, term.clone(), Term::default())
}

/// One claim for several of which any will do.
pub fn either(mut sides: Vec<Claim>) -> Vec<Claim> {
    // The side that can never hold, as in `x == 1 || false`, adds nothing.
    sides.retain(|side| !side.subject.is_scalar() || side.strength() == Strength::Vacuous);
    let is_opposed = |side: &Claim| {
        sides.contains(&side.clone().negated_if(true))
            || (side.relation == Relation::Raises && sides.contains(&present(side.subject.clone())))
    };
    if sides.iter().any(|side| side.strength() == Strength::Vacuous || is_opposed(side)) {
        return vec![vacuous()];
    } else if sides.len() < 2 {
        return sides;
    }
    let subject = sides[0].subject.clone();
    let choices = sides.into_iter().flat_map(|side| match side.expected.text == "|" {
        true => side.expected.children,
        false => vec![side.expected],
    });
    vec![Claim::new(Relation::Part, subject, Term::new(Kind::Operator, "|", choices.collect()))]
}

/// The claim that `left OPERATOR right` has the given truth.
pub fn comparison(operator: &str, left: Term, right: Term, truth: bool) -> Option<Claim> {
    let claim = match operator {
        "==" | "!=" => Claim::between(Relation::Equal, left, right).negated_if(operator == "!="),
        "<" | "<=" | ">" | ">=" => return Some(bound(operator, left, right, truth)),
        "in" | "not in" if right.is(Kind::List) && !left.is_scalar() => {
            let choices = Term::new(Kind::Operator, "|", right.children);
            Claim::new(Relation::Part, left, choices).negated_if(operator != "in")
        }
        "in" | "not in" => Claim::new(Relation::Part, right, left).negated_if(operator != "in"),
        "=~" => Claim::new(Relation::Part, left, right),
        "instanceof" => Claim::new(Relation::Sort, left, right),
        _ => return None,
    };
    Some(claim.negated_if(!truth))
}

fn bound(operator: &str, left: Term, right: Term, truth: bool) -> Claim {
    let is_below = operator.starts_with('<') == truth;
    if is_below && let Some((a, b)) = distance(&left) {
        let tolerance = number(&right).unwrap_or_default();
        return Claim { tolerance, ..Claim::between(Relation::Equal, a.clone(), b.clone()) };
    }
    let mut claim = Claim::between(Relation::Above, left, right).negated_if(is_below);
    // Lengths are whole, so `>= 1` is `> 0`.
    let is_inclusive = operator.ends_with('=') == truth;
    let is_length = measured(&claim.subject).is_some();
    if is_length
        && is_inclusive
        && let Some(limit) = number(&claim.expected)
    {
        claim.expected = literal(&(limit + if claim.negated { 1.0 } else { -1.0 }).to_string());
    }
    claim
}

/// The two sides of `abs(a - b)`.
fn distance(term: &Term) -> Option<(&Term, &Term)> {
    let difference = term.children.last().filter(|_| term.means(Word::Absolute))?;
    (difference.text == "-").then(|| (difference.left(), difference.right()))
}

fn predicate(term: &Term) -> Claim {
    if !matches!(term.kind, Kind::Call | Kind::Member) {
        return truthy(term);
    }
    let says = |meaning: Meaning| term.means(Word::Condition(meaning));
    let is_free = !term.receiver().exists() || term.receiver().means(Word::FunctionModule);
    let is_pair = term.arguments().len() > 1 && says(Meaning::Equal);
    let mut operands = term.children.iter().skip(usize::from(is_free || is_pair)).cloned();
    let subject = operands.next().unwrap_or_default();
    let rest: Vec<Term> = operands.collect();
    match &rest[..] {
        _ if !subject.exists() => truthy(term),
        [other, ..] if says(Meaning::Equal) => {
            Claim::between(Relation::Equal, subject, other.clone())
        }
        [_, ..] if says(Meaning::Holds) => Claim::new(Relation::Part, subject, joined(rest)),
        _ if says(Meaning::Type) => Claim::new(Relation::Sort, subject, joined(rest)),
        [] if says(Meaning::Nil) => present(subject).negated_if(true),
        [] if says(Meaning::Present) => present(subject),
        [] if says(Meaning::Raises) => Claim::new(Relation::Raises, subject, Term::default()),
        [] if says(Meaning::Empty) => Claim::new(Relation::Equal, subject, empty_list()),
        [] if says(Meaning::True) => truthy(&subject),
        _ if term.spells(Word::PatternTest) => pattern(&subject.children),
        _ => truthy(term),
    }
}

/// Rust's `matches!`, of which there are only the tokens. The pattern starts with a capital.
fn pattern(tokens: &[Term]) -> Claim {
    let is_variant = |token: &Term| token.is(Kind::Name) && token.is_capitalized();
    let start = tokens.iter().skip(1).position(is_variant).map_or(tokens.len(), |at| at + 1);
    let (subject, pattern) = (joined(tokens[..start].to_vec()), joined(tokens[start..].to_vec()));
    let is_open =
        pattern.walk().filter(|token| is_variant(token) || token.is_scalar()).count() == 1;
    let is = |word: Word| is_open && pattern.children.first().is_some_and(|it| it.spells(word));
    if is(Word::ErrVariant) {
        Claim::new(Relation::Raises, subject, Term::default())
    } else if is(Word::OkVariant) || is(Word::SomeVariant) {
        present(subject)
    } else {
        Claim::new(Relation::Equal, subject, pattern)
    }
}

/// That the subject is there, or is no error.
pub fn present(subject: Term) -> Claim {
    Claim::new(Relation::Equal, subject, literal("null")).negated_if(true)
}
