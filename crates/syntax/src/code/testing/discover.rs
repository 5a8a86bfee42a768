//! Finding the tests in a file, with what is around them.

use std::cell::OnceCell;
use std::collections::HashSet;
use std::rc::Rc;

use greenlatch_model::files::{self, FileKind, FileKinds};
use greenlatch_model::syntax::TestDefinition;
use greenlatch_model::text::words;

use super::aliases::{self, Alias};
use crate::code::languages::Feature;
use crate::code::parse::Source;
use crate::code::term::{Kind, Term};
use crate::code::vocabulary::Word::{self, *};

/// A test in its file.
#[derive(Clone)]
pub struct Test<'a> {
    pub definition: TestDefinition,
    /// All of it, marks included.
    pub term: &'a Term,
    /// The function that runs, or what is passed for one.
    pub function: &'a Term,
    pub context: Context<'a>,
    /// What gives it its name, where that is not a function's.
    pub title: Option<&'a Term>,
}

impl<'a> Test<'a> {
    pub fn body(&self) -> &'a Term {
        self.function.body()
    }
}

/// Something that keeps a test from counting.
#[derive(Clone, Copy, Debug)]
pub struct Skip {
    pub line: u32,
    pub is_conditional: bool,
}

/// Whether a condition may hold in one place and not in another.
pub fn may_vary(condition: &Term) -> bool {
    condition.walk().any(|it| it.exists() && !matches!(it.kind, Kind::Literal | Kind::Operator))
}

/// What a test has from its own marks and from the groups around it.
#[derive(Clone, Default)]
pub struct Context<'a> {
    pub groups: Vec<String>,
    pub skips: Vec<Skip>,
    /// The line of a `.only`.
    pub focus: Option<u32>,
    /// The marks, modifiers and loops that give it rows.
    pub tables: Vec<&'a Term>,
    /// The bodies of the file and the groups around it, outermost first.
    pub scopes: Vec<&'a Term>,
    /// The statements of those bodies other than tests, which may skip it or set it up.
    pub surroundings: Vec<Rc<[&'a Term]>>,
    /// The runner would not look for a function here by its name.
    pub hidden: bool,
    /// It lacks the name or the mark of a test.
    pub is_unmarked: bool,
}

pub fn is_test_path(path: &str) -> bool {
    FileKinds::default().of(path) == FileKind::Test
}

/// The file's tests in source order.
pub fn tests(source: &Source) -> Vec<Test<'_>> {
    find(source, false)
}

/// The same, with those in classes or other tests, which the runner passes over.
pub fn tests_with_hidden(source: &Source) -> Vec<Test<'_>> {
    find(source, true)
}

fn find(source: &Source, takes_hidden: bool) -> Vec<Test<'_>> {
    let is_test_file = is_test_path(&source.path);
    let defines_by_call = source.language.words.spellings(TestCall).next().is_some();
    let aliases = if is_test_file && defines_by_call { aliases::of(source) } else { Vec::new() };
    let mut finder = Finder {
        source,
        tests: Vec::new(),
        is_test_file,
        takes_hidden,
        aliases,
        repeated_words: OnceCell::new(),
    };
    let skip = |index: usize| {
        let condition =
            source.text.lines().nth(index).and_then(|it| it.trim_end().rsplit(' ').next());
        let is_certain = condition.is_some_and(|it| source.language.words.means(AlwaysSkips, it));
        Skip { line: index as u32 + 1, is_conditional: !is_certain }
    };
    let skips = (source.language.skipping_line)(&source.text).map(skip).into_iter().collect();
    finder.group(&source.root, Context { skips, ..Context::default() });
    finder.tests
}

/// The outermost items that exist only for the tests of a source file.
pub fn test_items(source: &Source) -> Vec<&Term> {
    let is_test_only = source.language.is_test_only;
    let is_test_mark = |mark: &Term| is_test_only(mark) || mark.spells(TestMark);
    let mut items = Vec::new();
    let mut pending: Vec<&Term> = source.root.children.iter().rev().collect();
    if pending.iter().any(|item| item.is(Kind::Mark) && is_test_mark(item)) {
        return source.root.children.iter().collect();
    }
    while let Some(item) = pending.pop() {
        let is_for_tests = match item.kind {
            Kind::Branch => is_test_only(item.first_arm().condition()),
            Kind::Call => {
                DefiningCall::of(item).is_some_and(|call| call.function.is(Kind::Function))
            }
            _ => item.marks().iter().any(is_test_mark),
        };
        if is_for_tests {
            items.push(item);
        } else if item.is(Kind::Class) {
            pending.extend(item.body().statements().iter().rev());
        }
    }
    items
}

/// A call such as `it.skip.each(rows)("name", () => ...)`.
struct DefiningCall<'a> {
    /// From the first to the last.
    links: Vec<&'a Term>,
    /// The link that takes the name and the function.
    call: &'a Term,
    function: &'a Term,
}

impl<'a> DefiningCall<'a> {
    fn of(term: &'a Term) -> Option<Self> {
        let mut links: Vec<&Term> = term.chain().collect();
        if links.pop_if(|first| aliases::requires_test_module(first)).is_some() {
            let may_define = |link: &&&Term| {
                let known = [TestCall, GroupCall, Modifier, SkipMark];
                link.text.is_empty() || known.into_iter().any(|word| link.spells(word))
            };
            links.last().filter(may_define)?;
            return Self::of_chain(links);
        }
        links.pop_if(|first| first.spells(Namespace));
        links.last().filter(|it| it.is_named() && (it.spells(TestCall) || it.spells(GroupCall)))?;
        Self::of_chain(links)
    }

    /// `links` go from the last back to the name of the function.
    fn of_chain(mut links: Vec<&'a Term>) -> Option<Self> {
        links.reverse();
        let is_titled = |link: &Term| matches!(link.argument(0).kind, Kind::Text | Kind::Template);
        let defines = |link: &&Term| is_titled(link) || link.takes_function();
        let at = links.iter().position(|link| defines(link) && !link.spells(TableMark))?;
        let call = links[at];
        let is_modifier = |link: &&Term| {
            let known = [Modifier, SkipMark, TableMark, GroupCall];
            link.text.is_empty() || known.into_iter().any(|word| link.spells(word))
        };
        let function = call.arguments().iter().rfind(|argument| argument.is(Kind::Function));
        let function = function.unwrap_or(call.argument(1));
        // `fit(points, (p) => ...)` is somebody's own function.
        let is_ambiguous = call.spells(Focus) && call.spells(TestCall);
        let is_foreign = is_ambiguous && !is_titled(call) && call.arguments().len() > 1;
        let is_known = links[1..=at].iter().all(is_modifier);
        (is_known && !is_foreign).then_some(Self { links, call, function })
    }
}

struct Finder<'a> {
    source: &'a Source,
    is_test_file: bool,
    takes_hidden: bool,
    aliases: Vec<Alias>,
    repeated_words: OnceCell<HashSet<&'a str>>,
    tests: Vec<Test<'a>>,
}

impl<'a> Finder<'a> {
    /// The call as one that defines a test or a group, and the skip that comes with its alias.
    fn defining(&self, term: &'a Term) -> Option<(DefiningCall<'a>, Option<Skip>)> {
        let root = term.chain().last()?;
        let alias = self.aliases.iter().find(|it| root.is_named() && it.name == root.text);
        let by_alias = || {
            let call = DefiningCall::of_chain(alias.map(|_| term.chain().collect())?)?;
            call.function.is(Kind::Function).then_some(call)
        };
        Some((DefiningCall::of(term).or_else(by_alias)?, alias.and_then(|it| it.skip)))
    }

    /// Reads the body of a file, class or `describe`.
    fn group(&mut self, body: &'a Term, mut context: Context<'a>) {
        context.scopes.push(body);
        for item in body.statements() {
            match item.kind {
                Kind::Mark => self.mark(item, &mut context),
                Kind::Assign if item.target().spells(GroupMarks) => {
                    item.value().named().for_each(|mark| self.mark(mark, &mut context));
                }
                Kind::Assign => context.hidden |= (self.source.language.hides_tests)(item),
                _ => {}
            }
        }
        let defines_test = |item: &'a Term| match item.kind {
            Kind::Function => self.is_test(item, &context),
            _ => item.takes_function() && self.defining(item).is_some(),
        };
        let others = body.statements().iter().filter(|item| !defines_test(item)).collect();
        context.surroundings.push(others);
        self.items(body.statements(), &context);
    }

    fn items(&mut self, items: &'a [Term], context: &Context<'a>) {
        let language = self.source.language;
        for item in items {
            let condition = item.condition();
            match item.kind {
                Kind::Class => self.class(item, context.clone()),
                Kind::Function if self.is_test(item, context) => {
                    let mut context = context.clone();
                    let inner = item.parameters().iter().flat_map(|one| one.all(Kind::Mark));
                    item.marks().iter().chain(inner).for_each(|mark| self.mark(mark, &mut context));
                    self.add((&item.text, None), item, item, context.clone());
                    if self.takes_hidden {
                        self.nested(item, &context);
                    }
                }
                Kind::Function if self.takes_hidden && self.is_unmarked(item, context) => {
                    let context = Context { is_unmarked: true, ..context.clone() };
                    self.add((&item.text, None), item, item, context);
                }
                Kind::Function if language.words.spellings(TestCall).next().is_none() => {}
                Kind::Call if let Some((call, skip)) = self.defining(item) => {
                    let mut context = context.clone();
                    context.skips.extend(skip);
                    self.call(item, &call, context.clone());
                    if self.takes_hidden && call.call.text == "it" {
                        // A slip of a brace puts one in another, which mocha passes over.
                        let inner = call.function.body().statements().iter();
                        for slipped in inner.filter(|it| it.is(Kind::Call) && it.text == "it") {
                            self.items(std::slice::from_ref(slipped), &context);
                        }
                    }
                }
                Kind::Arm if condition.exists() && !(language.is_test_only)(condition) => {
                    let mut context = context.clone();
                    context
                        .skips
                        .push(Skip { line: item.line, is_conditional: may_vary(condition) });
                    self.items(&item.children, &context);
                }
                Kind::Loop => self.repeated(item, item.iterated(), context.clone()),
                Kind::Call if item.means(ForEach) => {
                    self.repeated(item, item.receiver(), context.clone())
                }
                _ => self.items(&item.children, context),
            }
        }
    }

    /// The tests that a slip of indentation has put inside another, where nothing calls them.
    fn nested(&mut self, outer: &'a Term, context: &Context<'a>) {
        for inner in outer.body().statements().iter().filter(|it| it.is(Kind::Function)) {
            let is_unused = self.source.quote(outer).matches(inner.text.as_str()).count() == 1
                && inner.marks().iter().all(|it| it.spells(TestMark) || it.spells(TableMark));
            if is_unused && self.is_test(inner, context) {
                self.add((&inner.text, None), inner, inner, context.clone());
            }
        }
    }

    fn repeated(&mut self, item: &'a Term, table: &'a Term, mut context: Context<'a>) {
        context.tables.push(table);
        self.items(&item.children, &context);
    }

    fn class(&mut self, class: &'a Term, mut context: Context<'a>) {
        class.marks().iter().for_each(|mark| self.mark(mark, &mut context));
        context.hidden |= (self.source.language.hides_tests)(class);
        context.groups.extend(Some(class.text.clone()).filter(|name| !name.is_empty()));
        self.group(class.body(), context);
    }

    fn is_test(&self, function: &Term, context: &Context) -> bool {
        let Source { language, text, .. } = self.source;
        let mut prefixes = language.words.spellings(TestPrefix);
        let is_found_by_name = prefixes.any(|prefix| function.text.starts_with(prefix))
            && (self.takes_hidden || !context.hidden)
            && !(language.hides_tests)(function)
            && (self.is_test_file || mentions_assertion(function));
        let header = text.get(function.span.start..function.body().span.start).unwrap_or_default();
        let code = header.lines().filter(|line| !line.contains('"'));
        let mut keywords = code.flat_map(str::split_whitespace);
        // Go runs an example only if it says what it prints.
        let is_only_compiled = language.has(Feature::OutputComments)
            && function.text.starts_with("Example")
            && !self.source.quote(function).to_lowercase().contains("output:");
        ((is_found_by_name && !is_only_compiled)
            || function.marks().iter().any(|mark| mark.spells(TestMark)))
            && !keywords.any(|keyword| language.words.spells(Private, keyword))
    }

    /// Whether a function among the tests seems to be one, and nothing in its file calls it.
    fn is_unmarked(&self, function: &Term, context: &Context) -> bool {
        let Source { language, text, path, .. } = self.source;
        let stem = files::name(path).split('.').next().unwrap_or_default();
        let goes_by_name = language.words.spellings(TestPrefix).next().is_some();
        let is_among_tests = match context.groups.last() {
            Some(group) if !goes_by_name => group == "tests" || group == "test",
            _ => self.is_test_file && (language.is_collected)(stem, false),
        };
        let repeated = || {
            let mut seen = HashSet::new();
            let code = text
                .lines()
                .filter(|it| !["//", "# "].iter().any(|mark| it.trim_start().starts_with(mark)));
            code.flat_map(words).filter(|word| !seen.insert(*word)).collect()
        };
        let is_beside_one = || {
            let items = context.scopes.last().into_iter().flat_map(|it| it.statements());
            items.flat_map(Term::marks).any(|it| it.spells(TestMark))
                && mentions_assertion(function)
        };
        (is_among_tests || (!goes_by_name && context.groups.is_empty()))
            && (language.seems_a_test)(function)
            && function.marks().is_empty()
            && !function.text.starts_with('_')
            && !self.source.quote(function).starts_with("pub")
            && !self.repeated_words.get_or_init(repeated).contains(&*function.text)
            && (is_among_tests || is_beside_one())
    }

    /// Applies an attribute, a modifier or an option.
    fn mark(&self, mark: &'a Term, context: &mut Context<'a>) {
        let (language, name) = (self.source.language, mark.text.trim_start_matches('!'));
        let is = |word: Word| language.words.spells(word, name);
        let is_configured = (language.is_skip)(mark);
        if is_configured || is(SkipMark) {
            let takes_condition =
                is_configured || is(ConditionalMark) || name.to_lowercase().contains("if");
            let is_conditional = takes_condition && self.has_condition(mark);
            context.skips.push(Skip { line: mark.line, is_conditional });
        } else if is(Focus) {
            context.focus.get_or_insert(mark.line);
        } else if is(RowMark) || is(TableMark) {
            context.tables.push(mark);
        }
        if mark.is(Kind::Mark) {
            self.options(mark.arguments(), false, context);
        }
    }

    /// Whether a mark that takes a condition is given one that does not always skip.
    fn has_condition(&self, mark: &Term) -> bool {
        let given = mark.arguments().iter().find(|it| !it.key().spells(SkipDetail));
        let Some(given) = given.map(|it| if it.is(Kind::Pair) { it.value() } else { it }) else {
            return false;
        };
        let written = self.source.quote(given);
        let bare = written.strip_prefix('(').and_then(|rest| rest.strip_suffix(')'));
        let first = bare.unwrap_or(written).split(',').next().unwrap_or_default();
        may_vary(given) && !self.source.language.words.means(AlwaysSkips, first)
    }

    /// Reads `{ skip: true }`, `Skip = "why"`, `enabled = false`, `:focus` and their like. Only
    /// those that `are_computed` can be conditions.
    fn options(&self, arguments: &'a [Term], are_computed: bool, context: &mut Context<'a>) {
        let spread = |argument: &'a Term| match argument.kind {
            Kind::Record => &argument.children[..],
            _ => std::slice::from_ref(argument),
        };
        for option in arguments.iter().flat_map(spread) {
            let is_symbol = option.is(Kind::Text) && self.source.quote(option).starts_with(':');
            let key = if is_symbol { option } else { option.key() };
            let is_on = !matches!(&*option.value().text, "false" | "null");
            let value = option.value();
            let is_conditional = are_computed && !value.is(Kind::Text) && may_vary(value);
            let skips = if key.spells(RunIf) { !is_on } else { is_on && key.spells(SkipMark) };
            if is_on && key.spells(Focus) {
                context.focus.get_or_insert(option.line);
            } else if skips {
                context.skips.push(Skip { line: option.line, is_conditional });
            }
        }
    }

    fn call(&mut self, term: &'a Term, defining: &DefiningCall<'a>, mut context: Context<'a>) {
        let DefiningCall { links, call, function } = defining;
        if links[0].spells(SkipMark) {
            context.skips.push(Skip { line: links[0].line, is_conditional: false });
        } else if links[0].spells(Focus) {
            context.focus.get_or_insert(links[0].line);
        }
        links[1..].iter().for_each(|link| self.mark(link, &mut context));
        self.options(call.arguments(), true, &mut context);
        let title = call.argument(0);
        let name = match title.kind {
            Kind::Function if title.text.is_empty() => {
                self.source.quote(title.body()).split_whitespace().collect::<Vec<_>>().join(" ")
            }
            Kind::Text | Kind::Function => title.text.clone(),
            _ => self.source.quote(title).trim_matches(['`', '"']).to_owned(),
        };
        if links.iter().any(|link| link.spells(GroupCall)) {
            context.groups.push(name);
            return self.group(function.body(), context);
        }
        if !function.exists() && context.skips.is_empty() {
            if !self.is_test_file {
                return;
            }
            context.skips.push(Skip { line: term.line, is_conditional: false });
        }
        self.add((&name, Some(title)), term, function, context);
    }

    fn add(
        &mut self,
        (name, title): (&str, Option<&'a Term>),
        term: &'a Term,
        function: &'a Term,
        context: Context<'a>,
    ) {
        let (name, groups) = (name.to_owned(), context.groups.clone());
        let definition = TestDefinition { name, groups, line: term.line };
        self.tests.push(Test { definition, term, function, context, title });
    }
}

/// Outside a test file, this tells a test from a function such as `test_connection`.
fn mentions_assertion(function: &Term) -> bool {
    let calls_one = function.all(Kind::Call).any(|call| call.text.starts_with("assert"));
    calls_one || function.all(Kind::Assert).next().is_some()
}
