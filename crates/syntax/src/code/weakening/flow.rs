//! Following branches, loops and handlers, which decide whether a check can fail its test.

use super::assertions::is_failure;
use super::conditions::is_always;
use super::matchers::action;
use super::predicate::{Predicate, Relation, is_blank, joined};
use super::rows;
use super::test_case::{Intent, Reach, Walker};
use crate::code::term::{Kind, Term};
use crate::code::vocabulary::Word;

/// Whether a handler of these types takes a failed assertion too.
fn takes_failures(types: &[Term]) -> bool {
    let is_failed_assertion = |name: &str| name.contains("Assert") || name.contains("Expectation");
    let mut names = types.iter().flat_map(Term::named);
    types.is_empty() || names.any(|it| it.means(Word::BroadError) || is_failed_assertion(&it.text))
}

fn fails(body: &Term) -> bool {
    body.statements().iter().any(is_failure)
}

impl<'a> Walker<'a> {
    /// Runs `follow` with at most the given reach. Gives whether it returned or jumped.
    pub fn within(&mut self, reach: Reach, follow: impl FnOnce(&mut Self)) -> bool {
        let outer = self.reach;
        self.reach = outer.max(reach);
        follow(self);
        std::mem::replace(&mut self.reach, outer) == Reach::Never && reach != Reach::Never
    }

    pub fn branch(&mut self, branch: &'a Term) {
        let (subject, first) = (branch.subject(), self.case.checks.len());
        self.visit(subject, false);
        let (mut all_check, mut is_total, mut rest) = (true, subject.exists(), Reach::Always);
        let mut arm_checks = Vec::new();
        let mut is_decided = false;
        for arm in branch.arms() {
            let (condition, start) = (arm.condition(), self.case.checks.len());
            is_total |= !condition.exists();
            if fails(arm.body()) {
                let predicates = self.failing_arm(branch, arm);
                let reach = if is_decided { Reach::Never } else { Reach::Always };
                self.within(reach, |walker| walker.note(branch, predicates, Intent::Assertion));
                continue;
            }
            self.visit(condition, false);
            let resolved = self.resolve(condition);
            let is_plain = condition.exists() && !subject.exists();
            let is_certain = is_plain && is_always(&resolved, true);
            let reach = match () {
                _ if is_decided || (is_plain && is_always(&resolved, false)) => Reach::Never,
                _ if is_certain || self.is_asserted(&resolved, first) => Reach::Always,
                _ => Reach::Sometimes,
            };
            let leaves = self.within(reach, |walker| walker.statement(arm.body()));
            let has_checks = self.case.checks.len() > start;
            all_check &= has_checks && reach != Reach::Never;
            arm_checks.extend(start..self.case.checks.len());
            if leaves && is_certain {
                rest = Reach::Never;
            } else if leaves && !has_checks && !self.is_asserted(&resolved, first) {
                rest = rest.max(Reach::Sometimes);
            }
            is_decided |= is_certain;
        }
        // Whichever way it goes, something is checked.
        for at in arm_checks.into_iter().filter(|_| all_check && is_total) {
            let reach = &mut self.case.checks[at].reach;
            if *reach == Reach::Sometimes {
                *reach = self.reach;
            }
        }
        self.reach = self.reach.max(rest);
    }

    /// What must hold for an arm that fails the test not to be taken.
    fn failing_arm(&self, branch: &Term, arm: &Term) -> Vec<Predicate> {
        if branch.subject().exists() {
            let passing = branch.arms().iter().filter(|other| !fails(other.body()));
            let patterns = joined(passing.map(|other| other.condition().clone()).collect());
            vec![Predicate::new(Relation::Unknown, self.resolve(branch.subject()), patterns)]
        } else if arm.condition().exists() {
            self.asserted(arm.condition(), false)
        } else {
            self.asserted(branch.first_arm().condition(), true)
        }
    }

    /// Whether an earlier check has settled the condition, which then only narrows a type.
    fn is_asserted(&self, condition: &Term, end: usize) -> bool {
        let predicates = super::conditions::predicates(condition, true);
        let mut earlier = self.case.checks[..end].iter();
        earlier.any(|check| predicates.iter().any(|it| it.subject == check.says.subject))
    }

    pub fn repetition(&mut self, term: &'a Term) {
        self.visit(term.iterated(), false);
        self.statement(term.initializer());
        self.forget(term.pattern());
        self.over(term.iterated(), |walker| walker.statement(term.body()));
    }

    /// Follows the body of a loop over `source`, whose rows count if the body checks anything.
    pub fn over(&mut self, source: &Term, follow: impl FnOnce(&mut Self)) {
        let is_empty =
            is_blank(source) || (source.spells(Word::Range) && is_blank(source.argument(0)));
        let (table, start) = (self.resolve(source), self.case.checks.len());
        self.within(if is_empty { Reach::Never } else { Reach::Always }, follow);
        let is_table = |term: &Term| {
            matches!(term.kind, Kind::List | Kind::Record | Kind::Name | Kind::Other)
                || rows::is_cut(term)
                || (term.is(Kind::Call) && self.file.helper(&term.text, 0).is_some())
        };
        let is_view = |view: &&Term| view.means(Word::Items);
        let mut layers =
            std::iter::successors(Some(&table), |it| Some(*it).filter(is_view)?.children.last());
        if self.case.checks[start..].iter().any(|check| check.intent != Intent::Incidental)
            && let Some(table) = layers.find(|term| is_table(term))
        {
            self.case.rows.extend(rows::of_table(table, self.file, 0).unwrap_or_default());
        }
    }

    pub fn attempt(&mut self, term: &'a Term) {
        let (body, rest) = term.split_at_catch();
        let catches = || rest.iter().filter(|part| part.is(Kind::Catch));
        let steps: Vec<&Term> = body.iter().flat_map(Term::statements).collect();
        let must_raise = steps.last().is_some_and(|last| is_failure(last))
            || rest.iter().any(|part| !part.is(Kind::Catch) && fails(part))
            || self.stack[0].named().any(|name| name.spells(Word::AssertionCount));
        if must_raise {
            let step = steps.iter().rfind(|step| !is_failure(step));
            let subject = step.map(|step| action(self.resolve(step))).unwrap_or_default();
            let types = catches().flat_map(|catch| catch.caught_types().to_vec()).collect();
            self.note_raises(term, subject, types);
        }
        let silent = catches().filter(|catch| !catch.body().walk().any(is_failure));
        let reach = silent.map(|catch| match takes_failures(catch.caught_types()) {
            _ if must_raise => Reach::Always,
            true => Reach::Swallowed,
            false => Reach::Sometimes,
        });
        self.within(reach.max().unwrap_or(Reach::Always), |walker| {
            steps.iter().for_each(|step| walker.statement(step))
        });
        for part in rest {
            if !part.is(Kind::Catch) {
                self.statement(part);
            } else if fails(part.body()) {
                self.note_unseen(part, Intent::Incidental);
            } else {
                let reach = if must_raise { Reach::Always } else { Reach::Sometimes };
                self.within(reach, |walker| walker.statement(part.body()));
            }
        }
    }

    pub fn with(&mut self, term: &'a Term) {
        let Some((body, resources)) = term.children.split_last() else { return };
        let mut reach = Reach::Always;
        for resource in resources {
            let call = if resource.is(Kind::Assign) { resource.value() } else { resource };
            let start = self.case.checks.len();
            self.statement(call);
            let subject = action(self.resolve(body));
            let mut raises = call.spells(Word::Handler);
            for check in &mut self.case.checks[start..] {
                if check.says.relation == Relation::Raises {
                    check.says.subject = subject.clone();
                    raises = true;
                }
            }
            if raises {
                let takes_all = takes_failures(call.arguments().get(..1).unwrap_or_default());
                reach = if takes_all { Reach::Swallowed } else { Reach::Sometimes };
            }
        }
        match reach {
            Reach::Always => self.statement(body),
            _ => drop(self.within(reach, |walker| walker.statement(body))),
        }
    }
}
