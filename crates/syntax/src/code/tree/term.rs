//! The one tree that every language is lowered to, without comments, layout or types.

use std::hash::{DefaultHasher, Hash, Hasher};
use std::ops::Range;

/// What a term is. The brackets give its children.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum Kind {
    /// An absent part.
    #[default]
    Nothing,
    Name,
    /// A number, `true`, `false` or `null`.
    Literal,
    /// A string's content.
    Text,
    /// `[texts and values...]`
    Template,
    /// `[object]`
    Member,
    /// `[receiver, arguments...]`
    Call,
    /// `[operands...]`
    Operator,
    /// `[value, pattern]`
    Matches,
    /// `[target, value]`; the text is `let` for a declaration, or a compound operator.
    Assign,
    /// `[subject, arms...]`; an `if` has no subject.
    Branch,
    /// `[pattern or condition, guard, body]`
    Arm,
    /// `[pattern, source, condition, set-up, body]`
    Loop,
    /// `[statements and catches...]`
    Try,
    /// `[types, body]`
    Catch,
    /// `[resources..., body]`
    With,
    /// `[value]`
    Return,
    /// `[value]`
    Throw,
    /// `break` or `continue`.
    Jump,
    /// `[condition, message]`
    Assert,
    /// `[marks, parameters, body, receiver]`
    Function,
    /// `[pattern, default]`
    Parameter,
    /// `[marks, bases, body]`; also a module or a namespace.
    Class,
    /// An attribute, annotation or decorator: `[arguments...]`
    Mark,
    Block,
    List,
    /// `[pairs...]`
    Record,
    /// `[key, value]`
    Pair,
    /// `[names...]`
    Import,
    /// `[names...]`
    Type,
    Other,
}

/// A node of the tree.
#[derive(Clone, Debug, Default)]
pub struct Term {
    pub kind: Kind,
    pub text: String,
    pub children: Vec<Term>,
    /// Its first line, from 1.
    pub line: u32,
    /// Its bytes in the source.
    pub span: Range<usize>,
}

static NOTHING: Term =
    Term { kind: Kind::Nothing, text: String::new(), children: Vec::new(), line: 0, span: 0..0 };

impl PartialEq for Term {
    /// Equal wherever they stand.
    fn eq(&self, other: &Self) -> bool {
        // Most texts are empty, and `memcmp` is slowest on those.
        self.kind == other.kind
            && self.text.bytes().eq(other.text.bytes())
            && self.children == other.children
    }
}

impl Term {
    /// The child at `index`, or nothing.
    pub fn at(&self, index: usize) -> &Term {
        self.children.get(index).unwrap_or(&NOTHING)
    }

    /// All children but the first: a call's arguments, or a branch's arms.
    pub fn rest(&self) -> &[Term] {
        self.children.get(1..).unwrap_or_default()
    }

    /// The attributes of a function or class.
    pub fn marks(&self) -> &[Term] {
        &self.at(0).children
    }

    /// A function's parameters.
    pub fn parameters(&self) -> &[Term] {
        &self.at(1).children
    }

    /// The body of a function, class or arm.
    pub fn body(&self) -> &Term {
        self.at(2)
    }

    /// A block's statements, or the term alone.
    pub fn statements(&self) -> &[Term] {
        match self.kind {
            Kind::Block | Kind::Nothing => &self.children,
            _ => std::slice::from_ref(self),
        }
    }

    pub fn is(&self, kind: Kind) -> bool {
        self.kind == kind
    }

    pub fn exists(&self) -> bool {
        self.kind != Kind::Nothing
    }

    /// Whether the text is an identifier.
    pub fn is_named(&self) -> bool {
        use Kind::*;
        matches!(self.kind, Name | Member | Call | Function | Class) && !self.text.is_empty()
    }

    /// The term and all below it, in source order.
    pub fn walk(&self) -> impl Iterator<Item = &Term> {
        let mut pending = vec![self];
        std::iter::from_fn(move || {
            let term = pending.pop()?;
            pending.extend(term.children.iter().rev());
            Some(term)
        })
    }

    /// The identifiers in the term.
    pub fn names(&self) -> impl Iterator<Item = &str> {
        self.walk().filter(|term| term.is_named()).map(|term| term.text.as_str())
    }

    /// The links of `a.b(c).d`, from `d` back to `a`.
    pub fn chain(&self) -> impl Iterator<Item = &Term> {
        std::iter::successors(Some(self), |link| {
            let continues = matches!(link.kind, Kind::Call | Kind::Member);
            Some(link.at(0)).filter(|receiver| continues && receiver.exists())
        })
    }

    /// A hash that equal terms share.
    pub fn digest(&self) -> u64 {
        let mut hasher = DefaultHasher::new();
        self.walk().for_each(|term| (term.kind, &term.text, term.children.len()).hash(&mut hasher));
        hasher.finish()
    }
}
