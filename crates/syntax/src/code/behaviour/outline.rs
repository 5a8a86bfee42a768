//! A file's functions, constants and loose statements, without its tests and types.

use foldhash::{HashMap, HashMapExt, HashSet, HashSetExt};
use greenlatch_model::text::words;

use crate::code::languages::Feature;
use crate::code::parse::Source;
use crate::code::term::{Kind, Term};
use crate::code::testing::test_items;
use crate::code::vocabulary::Word;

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

    /// Where it begins in the file; `None` for the loose statements.
    pub fn start(&self) -> Option<usize> {
        (!self.is_loose()).then(|| self.terms[0].span.start)
    }

    pub fn is_loose(&self) -> bool {
        self.name == LOOSE
    }

    /// Whether it only gives a number or a string a name, which does nothing until it is used.
    /// A class's other fields may be settings that its base reads.
    pub fn is_plain_constant(&self) -> bool {
        let is_constant = self.owner.is_empty() || !self.name.contains(char::is_lowercase);
        !self.is_loose() && is_constant && self.terms[0].is_scalar()
    }

    pub fn is_constructor(&self) -> bool {
        (self.name == self.owner && !self.is_loose()) || self.is_named(Word::Constructor)
    }

    pub fn is_named(&self, word: Word) -> bool {
        self.terms[0].words().spells(word, self.name)
    }

    pub fn walk(&self) -> impl Iterator<Item = &'a Term> {
        self.terms.iter().flat_map(|term| term.walk())
    }

    /// The parameters that a caller passes.
    pub fn parameters(&self) -> &'a [Term] {
        self.function().map(Term::passed_parameters).unwrap_or_default()
    }
}

/// What one file defines.
pub struct Outline<'a> {
    pub source: &'a Source,
    pub root: &'a Term,
    pub units: Vec<Unit<'a>>,
    /// The units of each name.
    by_name: HashMap<&'a str, Vec<usize>>,
    /// The names of its functions, classes, types, fields and variables.
    pub declared: HashSet<&'a str>,
    /// Names that get a value inside some function, and so are not constant.
    pub reassigned: HashSet<&'a str>,
    /// Every identifier outside its tests.
    pub mentioned: HashSet<&'a str>,
    /// The words of its imports.
    pub imported: HashSet<&'a str>,
    members: HashSet<&'a str>,
}

impl<'a> Outline<'a> {
    pub fn of(source: &'a Source) -> Self {
        Self::of_tree(source, &source.root)
    }

    /// The outline of a file whose tree has had statements taken out.
    pub fn of_tree(source: &'a Source, root: &'a Term) -> Self {
        let mut outline = Self {
            source,
            root,
            units: Vec::new(),
            by_name: HashMap::new(),
            declared: HashSet::new(),
            reassigned: HashSet::new(),
            mentioned: HashSet::new(),
            imported: HashSet::new(),
            members: HashSet::new(),
        };
        let tests = test_items(source).iter().map(|item| item.span.start).collect();
        outline.read(root, "", &tests);
        for term in outline.units.iter().flat_map(Unit::walk) {
            if term.is_named() {
                outline.mentioned.insert(&term.text);
            }
            if term.receiver().exists() {
                outline.members.insert(&term.text);
            }
            let target = term.target();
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

    /// Whether this version has the unit of another just as it is.
    pub fn has_unchanged(&self, unit: &Unit) -> bool {
        self.named(unit.name).any(|own| own.terms == unit.terms && own.owner == unit.owner)
    }

    /// Whether the name is used for a field or a method of some value.
    pub fn has_member(&self, name: &str) -> bool {
        self.members.contains(name)
    }

    pub fn defines(&self, name: &str) -> bool {
        self.by_name.contains_key(name)
    }

    fn read(&mut self, body: &'a Term, owner: &'a str, tests: &HashSet<usize>) {
        for item in body.statements() {
            let (target, value) = (item.target(), item.value());
            let is_type =
                item.bases().iter().flat_map(Term::named).any(|it| it.means(Word::TypeBase));
            match item.kind {
                Kind::Block => self.read(item, owner, tests),
                _ if tests.contains(&item.span.start) => {}
                _ if only_imports(item) => {
                    self.mentioned.extend(item.names());
                    self.imported.extend(words(self.source.quote(item)));
                }
                Kind::Mark | Kind::Name | Kind::Text => {}
                _ if item.is(Kind::Type) || is_type => self.declared.extend(item.names()),
                Kind::Class => {
                    self.declared.insert(&item.text);
                    self.declared.extend(item.bases().iter().map(Term::bound_name));
                    self.read(item.body(), &item.text, tests);
                }
                Kind::Function => {
                    let receiver = item.self_parameter().text.as_str();
                    let name = if item.text.is_empty() { "default" } else { &item.text };
                    self.add(if receiver.is_empty() { owner } else { receiver }, name, item);
                }
                _ if declares_only(item, self.source) => {
                    self.declared.extend(item.walk().map(|t| &*t.text))
                }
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

/// Whether the statement is an import, or only chooses between imports.
fn only_imports(item: &Term) -> bool {
    match item.kind {
        Kind::Import => true,
        Kind::Block | Kind::Try => {
            !item.children.is_empty() && item.children.iter().all(only_imports)
        }
        Kind::Branch => item.arms().iter().all(only_imports),
        Kind::Arm | Kind::Catch => only_imports(item.body()),
        _ => false,
    }
}

/// Whether a statement outside any function only imports, exports or names a type.
fn declares_only(item: &Term, source: &Source) -> bool {
    let is_declaration = |term: &Term| term.chain().any(|link| link.means(Word::Declaration));
    let (target, value) = (item.target(), item.value());
    match item.kind {
        Kind::Call => is_declaration(item) && !item.takes_function(),
        Kind::Branch => is_declaration(item.first_arm().condition()),
        Kind::Assign => {
            let is_name = |it: &Term| matches!(it.kind, Kind::Name | Kind::Pair | Kind::Record);
            let is_exported = target.named().any(|name| name.spells(Word::Exports));
            let is_export = is_exported && value.walk().all(is_name);
            let is_type = value.left().means_any(&[Word::Generic, Word::TypeBase]);
            let is_alias = is_type && matches!(&*value.text, "[]" | "|");
            let is_dunder = target.text.starts_with("__") && target.text.ends_with("__");
            let is_metadata = is_dunder && source.language.has(Feature::DunderMetadata);
            let is_declared = is_declaration(target) || (value.is_named() && is_declaration(value));
            is_export || is_alias || is_metadata || is_declared || target.text == "_"
        }
        _ => false,
    }
}

/// A unit, and whether it is in another file.
pub type Found<'a> = (&'a Unit<'a>, bool);

/// The definitions that one version of a file can see: its own first.
pub struct Scope<'a> {
    pub files: Vec<&'a Outline<'a>>,
    /// Names whose code is not followed.
    hidden: HashSet<&'a str>,
}

impl<'a> Scope<'a> {
    pub fn of(files: Vec<&'a Outline<'a>>) -> Self {
        Self { files, hidden: HashSet::new() }
    }

    pub fn hiding(&self, hidden: impl IntoIterator<Item = &'a str>) -> Self {
        Self { files: self.files.clone(), hidden: hidden.into_iter().collect() }
    }

    /// The one unit that `name` can mean from within `owner`.
    pub fn find(&self, name: &str, owner: &str, arity: Option<usize>) -> Option<Found<'a>> {
        let mut outlines = self.files.iter().enumerate().filter(|_| !self.hidden.contains(name));
        let (at, outline) = outlines.find(|(_, outline)| outline.defines(name))?;
        let mut units: Vec<_> = outline.named(name).filter(|unit| !unit.is_loose()).collect();
        if units.iter().any(|unit| unit.owner == owner) {
            units.retain(|unit| unit.owner == owner);
        }
        if units.len() > 1 {
            units.retain(|unit| Some(unit.parameters().len()) == arity);
        }
        let [unit] = units[..] else { return None };
        (unit.function().is_some() || !outline.reassigned.contains(name)).then_some((unit, at > 0))
    }

    /// Whether the language of the file under comparison has the feature.
    pub fn has(&self, feature: Feature) -> bool {
        self.files[0].source.language.has(feature)
    }

    pub fn declares(&self, name: &str) -> bool {
        self.files.iter().any(|outline| outline.declared.contains(name))
    }
}
