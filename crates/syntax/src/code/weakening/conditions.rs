//! Reading a plain condition, as `assert` and `if` have, as predicates.

use super::predicate::{
    Predicate, Relation, Strength, empty_list, joined, literal, measured, number,
};
use crate::code::term::{Kind, Term};
use crate::code::vocabulary::{Meaning, Word};

/// What holds if `condition` has the given truth.
pub fn predicates(condition: &Term, truth: bool) -> Vec<Predicate> {
    let operator = if condition.is(Kind::Operator) { &*condition.text } else { "" };
    let predicate = match (operator, &condition.children[..]) {
        ("!", [inner]) => return predicates(inner, !truth),
        ("&&" | "||", [left, right]) => {
            let all = [predicates(left, truth), predicates(right, truth)].concat();
            return if (operator == "&&") == truth { all } else { either(all) };
        }
        ("==" | "!=", [left, right]) if left.spells(Word::Diff) && right.is_scalar() => {
            comparison(operator, left.argument(1).clone(), left.argument(0).clone(), truth)
        }
        (_, [value, pattern]) if condition.is(Kind::Matches) => {
            let matches = Predicate::new(Relation::Unknown, value.clone(), pattern.clone());
            return vec![matches.negated_if(!truth)];
        }
        ("", _) => None,
        (_, [left, right]) => comparison(operator, left.clone(), right.clone(), truth),
        _ => None,
    };
    vec![predicate.unwrap_or_else(|| of_call(condition).negated_if(!truth)).normalised()]
}

/// Whether the condition has the given truth whatever the code does.
pub fn is_always(condition: &Term, truth: bool) -> bool {
    predicates(condition, truth).iter().all(|predicate| predicate.strength() == Strength::Vacuous)
}

pub fn vacuous() -> Predicate {
    Predicate::truthy(literal("true"))
}

/// One predicate for several of which any will do.
pub fn either(mut sides: Vec<Predicate>) -> Vec<Predicate> {
    // The side that can never hold, as in `x == 1 || false`, adds nothing.
    sides.retain(|side| !side.subject.is_scalar() || side.strength() == Strength::Vacuous);
    let is_opposed = |side: &Predicate| {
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
    vec![Predicate::new(Relation::Part, subject, Term::new(Kind::Operator, "|", choices.collect()))]
}

/// The predicate that `left OPERATOR right` has the given truth.
pub fn comparison(operator: &str, left: Term, right: Term, truth: bool) -> Option<Predicate> {
    let predicate = match operator {
        "==" | "!=" => {
            Predicate::between(Relation::Equal, left, right).negated_if(operator == "!=")
        }
        "<" | "<=" | ">" | ">=" => return Some(bound(operator, left, right, truth)),
        "in" | "not in" if right.is(Kind::List) && !left.is_scalar() => {
            let choices = Term::new(Kind::Operator, "|", right.children);
            Predicate::new(Relation::Part, left, choices).negated_if(operator != "in")
        }
        "in" | "not in" => Predicate::new(Relation::Part, right, left).negated_if(operator != "in"),
        "=~" => Predicate::new(Relation::Part, left, right),
        "instanceof" => Predicate::new(Relation::Type, left, right),
        _ => return None,
    };
    Some(predicate.negated_if(!truth))
}

fn bound(operator: &str, left: Term, right: Term, truth: bool) -> Predicate {
    let is_below = operator.starts_with('<') == truth;
    if is_below && let Some((a, b)) = distance(&left) {
        let tolerance = number(&right).unwrap_or_default();
        return Predicate {
            tolerance,
            ..Predicate::between(Relation::Equal, a.clone(), b.clone())
        };
    }
    let mut predicate = Predicate::between(Relation::Above, left, right).negated_if(is_below);
    // Lengths are whole, so `>= 1` is `> 0`.
    let is_inclusive = operator.ends_with('=') == truth && measured(&predicate.subject).is_some();
    if is_inclusive && let Some(limit) = number(&predicate.expected) {
        predicate.expected =
            literal(&(limit + if predicate.negated { 1.0 } else { -1.0 }).to_string());
    }
    predicate
}

/// The two sides of `abs(a - b)`.
fn distance(term: &Term) -> Option<(&Term, &Term)> {
    let difference = term.children.last().filter(|_| term.means(Word::Absolute))?;
    (difference.text == "-").then(|| (difference.left(), difference.right()))
}

fn of_call(term: &Term) -> Predicate {
    if !matches!(term.kind, Kind::Call | Kind::Member) {
        return Predicate::truthy(term.clone());
    }
    let says = |meaning: Meaning| term.means(Word::Condition(meaning));
    let is_free = !term.receiver().exists() || term.receiver().means(Word::FunctionModule);
    let is_pair = term.arguments().len() > 1 && says(Meaning::Equal);
    let mut operands = term.children.iter().skip(usize::from(is_free || is_pair)).cloned();
    let subject = operands.next().unwrap_or_default();
    let rest: Vec<Term> = operands.collect();
    match &rest[..] {
        _ if !subject.exists() => Predicate::truthy(term.clone()),
        [other, ..] if says(Meaning::Equal) => {
            Predicate::between(Relation::Equal, subject, other.clone())
        }
        [_, ..] if says(Meaning::Holds) => Predicate::new(Relation::Part, subject, joined(rest)),
        _ if says(Meaning::Type) => Predicate::new(Relation::Type, subject, joined(rest)),
        [] if says(Meaning::Nil) => present(subject).negated_if(true),
        [] if says(Meaning::Present) => present(subject),
        [] if says(Meaning::Raises) => failing(subject),
        [] if says(Meaning::Empty) => Predicate::new(Relation::Equal, subject, empty_list()),
        [] if says(Meaning::True) => Predicate::truthy(subject),
        _ if term.spells(Word::PatternTest) => pattern(&subject.children),
        _ => Predicate::truthy(term.clone()),
    }
}

/// Rust's `matches!`, of which there are only the tokens. The pattern starts with a capital.
fn pattern(tokens: &[Term]) -> Predicate {
    let is_variant = |token: &Term| token.is(Kind::Name) && token.is_capitalized();
    let start = tokens.iter().skip(1).position(is_variant).map_or(tokens.len(), |at| at + 1);
    let (subject, pattern) = (joined(tokens[..start].to_vec()), joined(tokens[start..].to_vec()));
    let fixed = pattern.walk().filter(|token| is_variant(token) || token.is_scalar()).count();
    let is = |word: Word| fixed == 1 && pattern.children.first().is_some_and(|it| it.spells(word));
    if is(Word::ErrVariant) {
        failing(subject)
    } else if is(Word::OkVariant) || is(Word::SomeVariant) {
        present(subject)
    } else {
        Predicate::new(Relation::Equal, subject, pattern)
    }
}

/// That the subject is there, or is no error.
pub fn present(subject: Term) -> Predicate {
    Predicate::new(Relation::Equal, subject, literal("null")).negated_if(true)
}

/// That the subject is an error, of whatever kind.
pub fn failing(subject: Term) -> Predicate {
    Predicate::new(Relation::Raises, subject, Term::default())
}
