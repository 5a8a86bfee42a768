//! The one tree that every language is lowered to, so that each analysis is written once.
//! It has no comments, layout or types.

use std::hash::{DefaultHasher, Hash, Hasher};
use std::ops::Range;

use super::vocabulary::{self, Vocabulary, Word};

/// Deeper trees count as unparsed, which bounds every recursion over terms.
pub const MAX_DEPTH: usize = 256;

/// What a term is. The accessors of [`Term`] name the children of each kind.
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
    /// Texts and the values between them.
    Template,
    Member,
    Call,
    Operator,
    Matches,
    /// The text is `let` for a declaration, or a compound operator.
    Assign,
    /// A `switch`, or an `if`, which has no subject.
    Branch,
    Arm,
    Loop,
    /// Statements, then catches and what runs after them.
    Try,
    Catch,
    /// Resources, then a body.
    With,
    Return,
    Throw,
    /// `break` or `continue`.
    Jump,
    Assert,
    Function,
    Parameter,
    /// Also a module or a namespace.
    Class,
    /// An attribute, annotation or decorator.
    Mark,
    Block,
    List,
    Record,
    Pair,
    Import,
    /// A type's declaration. Like an import, it keeps only its names.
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
    /// The words of the language that it is written in.
    pub words: Option<&'static Vocabulary>,
}

static NOTHING: Term = Term {
    kind: Kind::Nothing,
    text: String::new(),
    children: Vec::new(),
    line: 0,
    span: 0..0,
    words: None,
};

impl PartialEq for Term {
    /// Equal wherever they stand.
    fn eq(&self, other: &Self) -> bool {
        // Most texts are empty, and `memcmp` is slowest on those.
        self.kind == other.kind
            && self.text.bytes().eq(other.text.bytes())
            && self.children == other.children
    }
}

/// Names the child that each kind has in some place. Any other kind has nothing there.
macro_rules! named_children {
    ($($(#[$doc:meta])* $name:ident: $($($kind:ident)|+ => $place:literal),+;)*) => {
        $($(#[$doc])* pub fn $name(&self) -> &Term {
            match self.kind {
                $($(Kind::$kind)|+ => self.children.get($place).unwrap_or(&NOTHING),)+
                _ => &NOTHING,
            }
        })*
    };
}

impl Term {
    named_children! {
        receiver: Call | Member => 0;
        /// Also the operand of an operator that has only one.
        left: Operator => 0;
        right: Operator => 1;
        /// An option may be spelled as an assignment.
        key: Pair | Assign => 0;
        target: Assign => 0;
        value: Pair | Assign => 1, Return | Throw => 0;
        subject: Branch | Matches => 0;
        first_arm: Branch => 1;
        /// For an arm of a `switch`, its pattern.
        condition: Arm | Assert => 0, Loop => 2;
        guard: Arm => 1;
        pattern: Loop | Parameter => 0, Matches => 1;
        default_value: Parameter => 1;
        iterated: Loop => 1;
        initializer: Loop => 3;
        body: Catch => 1, Function | Class | Arm => 2, Loop => 4;
        /// The receiver that a method declares apart from its parameters.
        self_parameter: Function => 3;
    }

    /// A term that no file spells.
    pub fn new(kind: Kind, text: &str, children: Vec<Term>) -> Self {
        Self { kind, text: text.to_owned(), children, ..Self::default() }
    }

    /// The same node with other children.
    pub fn with_children(&self, children: Vec<Term>) -> Self {
        Self { text: self.text.clone(), children, span: self.span.clone(), ..*self }
    }

    /// The items of a child that is a list, if the term is of one of `kinds`.
    fn list(&self, kinds: &[Kind], place: usize) -> &[Term] {
        let list = self.children.get(place).filter(|_| kinds.contains(&self.kind));
        list.map_or(&[], |list| &list.children)
    }

    pub fn marks(&self) -> &[Term] {
        self.list(&[Kind::Function, Kind::Class], 0)
    }

    pub fn parameters(&self) -> &[Term] {
        self.list(&[Kind::Function], 1)
    }

    /// The parameters without one for the receiver.
    pub fn passed_parameters(&self) -> &[Term] {
        match self.parameters() {
            [first, rest @ ..] if first.words().spells(Word::SelfName, first.bound_name()) => rest,
            all => all,
        }
    }

    /// A parameter's name; empty for one that is taken apart.
    pub fn bound_name(&self) -> &str {
        let mut layers = std::iter::successors(Some(self), |term| term.children.first());
        let name = layers.find(|term| !matches!(term.kind, Kind::Parameter | Kind::Other));
        name.filter(|term| term.is(Kind::Name)).map_or("", |term| &term.text)
    }

    pub fn bases(&self) -> &[Term] {
        self.list(&[Kind::Class], 1)
    }

    pub fn caught_types(&self) -> &[Term] {
        self.list(&[Kind::Catch], 0)
    }

    pub fn arguments(&self) -> &[Term] {
        match (self.kind, &self.children[..]) {
            (Kind::Call, [_, arguments @ ..]) | (Kind::Mark, arguments) => arguments,
            _ => &[],
        }
    }

    /// The argument at `index`, from 0, or nothing.
    pub fn argument(&self, index: usize) -> &Term {
        self.arguments().get(index).unwrap_or(&NOTHING)
    }

    pub fn takes_function(&self) -> bool {
        self.arguments().iter().any(|argument| argument.is(Kind::Function))
    }

    pub fn arms(&self) -> &[Term] {
        self.children.get(1..).filter(|_| self.is(Kind::Branch)).unwrap_or_default()
    }

    /// A `try`'s statements, and all from its first catch on.
    pub fn split_at_catch(&self) -> (&[Term], &[Term]) {
        let first = self.children.iter().position(|part| part.is(Kind::Catch));
        self.children.split_at(first.unwrap_or_default())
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

    pub fn is_scalar(&self) -> bool {
        matches!(self.kind, Kind::Literal | Kind::Text)
    }

    pub fn is_capitalized(&self) -> bool {
        self.text.starts_with(char::is_uppercase)
    }

    pub fn words(&self) -> &'static Vocabulary {
        self.words.unwrap_or(&vocabulary::COMMON)
    }

    /// Whether the text is the word in its language, whatever its case and underscores.
    pub fn means(&self, word: Word) -> bool {
        self.words().means(word, &self.text)
    }

    pub fn means_any(&self, words: &[Word]) -> bool {
        words.iter().any(|word| self.means(*word))
    }

    /// Whether it is the word letter for letter. A spelling may name a receiver: `re.compile`.
    pub fn spells(&self, word: Word) -> bool {
        let fits =
            |rest: &str| rest.is_empty() || rest.strip_suffix('.') == Some(&self.receiver().text);
        let is_it = |spelling: &str| spelling.strip_suffix(&self.text).is_some_and(fits);
        !self.text.is_empty() && self.words().spellings(word).any(is_it)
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

    /// The terms of one kind in it.
    pub fn all(&self, kind: Kind) -> impl Iterator<Item = &Term> {
        self.walk().filter(move |term| term.is(kind))
    }

    /// The terms in it whose texts are identifiers.
    pub fn named(&self) -> impl Iterator<Item = &Term> {
        self.walk().filter(|term| term.is_named())
    }

    pub fn names(&self) -> impl Iterator<Item = &str> {
        self.named().map(|term| term.text.as_str())
    }

    /// The links of `a.b(c).d`, from `d` back to `a`.
    pub fn chain(&self) -> impl Iterator<Item = &Term> {
        std::iter::successors(Some(self), |link| Some(link.receiver()).filter(|next| next.exists()))
    }

    /// The same links, from `a` to `d`.
    pub fn links(&self) -> Vec<&Term> {
        self.chain().collect::<Vec<_>>().into_iter().rev().collect()
    }

    /// A hash that equal terms share.
    pub fn digest(&self) -> u64 {
        let mut hasher = DefaultHasher::new();
        self.walk().for_each(|term| (term.kind, &term.text, term.children.len()).hash(&mut hasher));
        hasher.finish()
    }
}
