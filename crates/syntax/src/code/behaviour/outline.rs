//! A file's functions, constants and loose statements, without its tests and types.

use std::collections::{HashMap, HashSet};

use super::vocabulary::{DECLARATIONS, TYPES, among};
use crate::code::testing::test_items;
use crate::code::tree::{Kind, Source, Term};

/// The name under which a class's or a file's loose statements are compared.
const LOOSE: &str = "";

/// A piece of code that is compared as a whole.
pub struct Unit<'a> {
    /// The class or type that it belongs to; empty if there is none.
    pub owner: &'a str,
    pub name: &'a str,
    /// A function, a variable's first value, or loose statements.
    pub terms: Vec<&'a Term>,
}

impl<'a> Unit<'a> {
    pub fn function(&self) -> Option<&'a Term> {
        self.terms.first().copied().filter(|term| !self.is_loose() && term.is(Kind::Function))
    }

    pub fn is_loose(&self) -> bool {
        self.name == LOOSE
    }

    pub fn is_constructor(&self) -> bool {
        (self.name == self.owner && !self.is_loose())
            || matches!(self.name, "__init__" | "constructor" | "initialize" | "__construct")
    }

    pub fn walk(&self) -> impl Iterator<Item = &'a Term> {
        self.terms.iter().flat_map(|term| term.walk())
    }

    /// The parameters that a caller passes.
    pub fn parameters(&self) -> &'a [Term] {
        self.function().map(passed_parameters).unwrap_or_default()
    }
}

/// A function's parameters without Python's `self`.
pub fn passed_parameters(function: &Term) -> &[Term] {
    match function.parameters() {
        [first, rest @ ..] if matches!(parameter_name(first), "self" | "cls") => rest,
        all => all,
    }
}

/// Empty for a parameter that is taken apart.
pub fn parameter_name(parameter: &Term) -> &str {
    let mut layers = std::iter::successors(Some(parameter), |term| term.children.first());
    let name = layers.find(|term| !matches!(term.kind, Kind::Parameter | Kind::Other));
    name.filter(|term| term.is(Kind::Name)).map_or("", |term| &term.text)
}

/// What one file defines.
pub struct Outline<'a> {
    pub source: &'a Source,
    pub units: Vec<Unit<'a>>,
    /// The units of each name.
    by_name: HashMap<&'a str, Vec<usize>>,
    /// The names of its functions, classes, types, fields and variables.
    pub declared: HashSet<&'a str>,
    /// Names that get a value inside some function, and so are not constant.
    pub reassigned: HashSet<&'a str>,
    /// Every identifier outside its tests.
    pub mentioned: HashSet<&'a str>,
}

impl<'a> Outline<'a> {
    pub fn of(source: &'a Source) -> Self {
        let mut outline = Self {
            source,
            units: Vec::new(),
            by_name: HashMap::new(),
            declared: HashSet::new(),
            reassigned: HashSet::new(),
            mentioned: HashSet::new(),
        };
        let tests = test_items(source).iter().map(|item| item.span.start).collect();
        outline.read(&source.root, "", &tests);
        for term in outline.units.iter().flat_map(Unit::walk) {
            if term.is_named() {
                outline.mentioned.insert(&term.text);
            }
            let target = term.at(0);
            if term.is(Kind::Assign) && (term.text != "let" || target.is(Kind::Member)) {
                outline.reassigned.insert(&target.text);
                outline.declared.extend(target.is(Kind::Member).then_some(target.text.as_str()));
            }
        }
        outline
    }

    pub fn named(&self, name: &str) -> impl Iterator<Item = &Unit<'a>> {
        self.by_name.get(name).into_iter().flatten().map(|at| &self.units[*at])
    }

    fn read(&mut self, body: &'a Term, owner: &'a str, tests: &HashSet<usize>) {
        for item in body.statements() {
            let (target, value) = (item.at(0), item.at(1));
            match item.kind {
                Kind::Block => self.read(item, owner, tests),
                _ if tests.contains(&item.span.start) => {}
                Kind::Import => self.mentioned.extend(item.names()),
                Kind::Mark | Kind::Name | Kind::Text => {}
                Kind::Type => self.declared.extend(item.names()),
                Kind::Class if item.at(1).names().any(|base| among(base, &TYPES[..6])) => {
                    self.declared.extend(item.names());
                }
                Kind::Class => {
                    self.declared.insert(&item.text);
                    self.declared.extend(item.at(1).children.iter().map(parameter_name));
                    self.read(item.body(), &item.text, tests);
                }
                Kind::Function => {
                    let receiver = item.at(3).text.as_str();
                    let name = if item.text.is_empty() { "default" } else { &item.text };
                    self.add(if receiver.is_empty() { owner } else { receiver }, name, item);
                }
                _ if declares_only(item) => self.declared.extend(item.walk().map(|t| &*t.text)),
                Kind::Assign if value.is(Kind::Class) => {
                    self.read(value.body(), &target.text, tests)
                }
                Kind::Assign if target.is(Kind::Name) || value.is(Kind::Function) => {
                    self.add(owner, &target.text, value);
                }
                _ => self.add(owner, LOOSE, item),
            }
        }
    }

    fn add(&mut self, owner: &'a str, name: &'a str, term: &'a Term) {
        self.declared.insert(name);
        let places = self.by_name.entry(name).or_default();
        match places.first() {
            Some(&at) if name == LOOSE => self.units[at].terms.push(term),
            _ => {
                places.push(self.units.len());
                self.units.push(Unit { owner, name, terms: vec![term] });
            }
        }
    }
}

/// Whether a statement outside any function only imports, exports or names a type.
fn declares_only(item: &Term) -> bool {
    let is_declaration = |term: &Term| term.chain().any(|link| among(&link.text, DECLARATIONS));
    let (target, value) = (item.at(0), item.at(1));
    match item.kind {
        Kind::Call => is_declaration(item) && !item.rest().iter().any(|a| a.is(Kind::Function)),
        Kind::Branch => is_declaration(value.at(0)),
        Kind::Assign => {
            let only_names =
                |term: &Term| matches!(term.kind, Kind::Name | Kind::Pair | Kind::Record);
            let is_export =
                target.names().any(|name| name == "exports") && value.walk().all(only_names);
            let is_alias = value.is(Kind::Operator)
                && matches!(&*value.text, "[]" | "|")
                && among(&value.at(0).text, TYPES);
            let is_dunder = target.text.starts_with("__") && target.text.ends_with("__");
            is_export
                || is_alias
                || is_dunder
                || target.text == "_"
                || is_declaration(target)
                || (value.is_named() && is_declaration(value))
        }
        _ => false,
    }
}

/// The definitions that one version of a file can see: its own first.
pub struct Scope<'s, 'a>(pub Vec<&'s Outline<'a>>);

impl<'s, 'a> Scope<'s, 'a> {
    /// The one unit that `name` can mean from within `owner`, and whether it is in another file.
    pub fn find(
        &self,
        name: &str,
        owner: &str,
        arity: Option<usize>,
    ) -> Option<(&'s Unit<'a>, bool)> {
        let mut outlines = self.0.iter().enumerate();
        let (at, outline) = outlines.find(|(_, outline)| outline.named(name).next().is_some())?;
        let mut units: Vec<_> = outline.named(name).filter(|unit| !unit.is_loose()).collect();
        if units.iter().any(|unit| unit.owner == owner) {
            units.retain(|unit| unit.owner == owner);
        }
        if units.len() > 1 {
            units.retain(|unit| Some(unit.parameters().len()) == arity);
        }
        match units[..] {
            [unit] if unit.function().is_some() || !outline.reassigned.contains(name) => {
                Some((unit, at > 0))
            }
            _ => None,
        }
    }

    pub fn declares(&self, name: &str) -> bool {
        self.0.iter().any(|outline| outline.declared.contains(name))
    }
}
