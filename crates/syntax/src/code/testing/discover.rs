//! Finding the tests in a file, with what is around them.

use greenlatch_model::files::{FileKind, FileKinds};
use greenlatch_model::syntax::TestDefinition;

use crate::code::languages::{TestStyle, Words};
use crate::code::tree::{Kind, Source, Term};

/// Links in a chain such as `it.concurrent.only` that change nothing about what it defines.
const MODIFIERS: Words = &["only", "concurrent", "sequential", "serial", "parallel", "shuffle", ""];
/// What may come before `describe` or `test`.
const NAMESPACES: Words = &["RSpec", "Deno", "vitest", "Bun"];

/// A test in its file.
#[derive(Clone)]
pub struct Test<'a> {
    pub definition: TestDefinition,
    /// All of it, marks included.
    pub term: &'a Term,
    /// The function that runs, or what is passed for one.
    pub function: &'a Term,
    pub context: Context<'a>,
}

/// What a test has from its own marks and from the groups around it.
#[derive(Clone, Default)]
pub struct Context<'a> {
    pub groups: Vec<String>,
    /// What keeps it from counting, as written, with the line.
    pub skips: Vec<(String, u32)>,
    /// The line of a `.only`.
    pub focus: Option<u32>,
    /// The marks, modifiers and loops that give it rows.
    pub tables: Vec<&'a Term>,
    /// The bodies of the file and the groups around it, outermost first.
    pub scopes: Vec<&'a Term>,
    /// The runner would not look for a function here by its name.
    hidden: bool,
}

pub fn is_test_path(path: &str) -> bool {
    FileKinds::default().of(path) == FileKind::Test
}

/// The file's tests in source order.
pub fn tests(source: &Source) -> Vec<Test<'_>> {
    let mut finder = Finder {
        source,
        style: &source.language.tests,
        tests: Vec::new(),
        is_test_file: is_test_path(&source.path),
    };
    let mut context = Context::default();
    let header = source.text.lines().zip(1..).take_while(|(line, _)| !line.starts_with("package "));
    if source.path.ends_with(".go") {
        let tags = header
            .filter(|(line, _)| line.starts_with("//go:build") || line.starts_with("// +build"));
        context.skips.extend(tags.take(1).map(|(tag, line)| (tag.trim().to_owned(), line)));
    }
    finder.group(&source.root, context);
    finder.tests
}

/// The outermost items that exist only for the tests of a source file.
pub fn test_items(source: &Source) -> Vec<&Term> {
    let style = &source.language.tests;
    let is_test_mark = |mark: &Term| {
        let is_for_tests = mark.text.ends_with("cfg")
            && mark.names().any(|name| name == "test")
            && !mark.names().any(|name| matches!(name, "not" | "any"));
        is_for_tests || style.marks.contains(&&*mark.text)
    };
    let mut items = Vec::new();
    let mut pending: Vec<&Term> = source.root.children.iter().rev().collect();
    if pending.iter().any(|item| item.is(Kind::Mark) && is_test_mark(item)) {
        return source.root.children.iter().collect();
    }
    while let Some(item) = pending.pop() {
        match item.kind {
            Kind::Function | Kind::Class if item.marks().iter().any(is_test_mark) => {
                items.push(item)
            }
            Kind::Class => pending.extend(item.body().statements().iter().rev()),
            Kind::Branch if is_inline_vitest(item.at(1)) => items.push(item),
            Kind::Call
                if Definer::of(item, style)
                    .is_some_and(|call| call.function.is(Kind::Function)) =>
            {
                items.push(item)
            }
            _ => {}
        }
    }
    items
}

fn is_inline_vitest(arm: &Term) -> bool {
    arm.at(0).is(Kind::Member) && arm.at(0).text == "vitest"
}

/// A call such as `it.skip.each(rows)("name", () => ...)`.
struct Definer<'a> {
    /// From the first to the last.
    links: Vec<&'a Term>,
    /// The link that takes the name and the function.
    call: &'a Term,
    function: &'a Term,
    is_group: bool,
}

impl<'a> Definer<'a> {
    fn of(term: &'a Term, style: &TestStyle) -> Option<Self> {
        let mut links: Vec<&Term> = term.chain().collect();
        links.pop_if(|first| NAMESPACES.contains(&&*first.text));
        let head = links.last().filter(|head| head.is_named())?;
        if ![style.calls, style.group_calls].iter().any(|words| words.contains(&&*head.text)) {
            return None;
        }
        links.reverse();
        let is_group = links.iter().any(|link| style.group_calls.contains(&&*link.text));
        let is_titled = |link: &Term| matches!(link.at(1).kind, Kind::Text | Kind::Template);
        let takes_function = |link: &Term| link.rest().iter().any(|a| a.is(Kind::Function));
        let is_table = |link: &Term| style.table_marks.contains(&&*link.text);
        let at = links.iter().position(|link| {
            link.is(Kind::Call) && !is_table(link) && (is_titled(link) || takes_function(link))
        })?;
        let call = links[at];
        let known = [MODIFIERS, style.skip_marks, style.table_marks, style.group_calls];
        let is_modifier = |link: &&Term| known.iter().any(|words| words.contains(&&*link.text));
        let function = call.rest().iter().rfind(|argument| argument.is(Kind::Function));
        let function = function.unwrap_or(call.at(2));
        // `fit(points, (p) => ...)` is somebody's own function.
        let is_ambiguous = call.text == "fit" && !is_titled(call) && call.rest().len() > 1;
        (links[1..=at].iter().all(is_modifier) && !is_ambiguous).then_some(Self {
            links,
            call,
            function,
            is_group,
        })
    }
}

struct Finder<'a> {
    source: &'a Source,
    style: &'a TestStyle,
    is_test_file: bool,
    tests: Vec<Test<'a>>,
}

impl<'a> Finder<'a> {
    /// Reads the body of a file, class or `describe`.
    fn group(&mut self, body: &'a Term, mut context: Context<'a>) {
        context.scopes.push(body);
        for item in body.statements() {
            let (target, value) = (item.at(0), item.at(1));
            match item.kind {
                Kind::Mark => self.mark(item, &mut context),
                Kind::Assign if target.text == "pytestmark" => {
                    value
                        .walk()
                        .filter(|term| term.is_named())
                        .for_each(|mark| self.mark(mark, &mut context));
                }
                Kind::Assign if target.text == "__test__" && value.text == "false" => {
                    context.hidden = true
                }
                _ => {}
            }
        }
        self.items(body.statements(), &context);
    }

    fn items(&mut self, items: &'a [Term], context: &Context<'a>) {
        for item in items {
            match item.kind {
                Kind::Class => self.class(item, context.clone()),
                Kind::Function if self.is_test(item, context) => {
                    let mut context = context.clone();
                    item.marks().iter().for_each(|mark| self.mark(mark, &mut context));
                    item.parameters()
                        .iter()
                        .flat_map(Term::walk)
                        .filter(|t| t.is(Kind::Mark))
                        .for_each(|mark| self.mark(mark, &mut context));
                    self.add(&item.text, item, item, context);
                }
                Kind::Function if self.style.calls.is_empty() => {}
                Kind::Call if let Some(definer) = Definer::of(item, self.style) => {
                    self.call(item, &definer, context.clone())
                }
                Kind::Arm if item.at(0).exists() && !is_inline_vitest(item) => {
                    let mut context = context.clone();
                    context
                        .skips
                        .push((format!("if {}", self.source.quote(item.at(0))), item.line));
                    self.items(&item.children, &context);
                }
                Kind::Loop | Kind::Call
                    if item.is(Kind::Loop) || matches!(&*item.text, "forEach" | "each") =>
                {
                    let mut context = context.clone();
                    context.tables.push(item.at(usize::from(item.is(Kind::Loop))));
                    self.items(&item.children, &context);
                }
                _ => self.items(&item.children, context),
            }
        }
    }

    fn class(&mut self, class: &'a Term, mut context: Context<'a>) {
        class.marks().iter().for_each(|mark| self.mark(mark, &mut context));
        let has_base = !class.at(1).children.is_empty();
        if self.source.path.ends_with(".py") {
            context.hidden |=
                !(class.text.starts_with("Test") || has_base || class.text.ends_with("Mixin"));
        }
        context.groups.extend(Some(class.text.clone()).filter(|name| !name.is_empty()));
        self.group(class.body(), context);
    }

    fn is_test(&self, function: &Term, context: &Context) -> bool {
        let has_mark =
            |words: Words| function.marks().iter().any(|mark| words.contains(&&*mark.text));
        let is_named_so = self.style.prefixes.iter().any(|prefix| {
            // Go takes `TestX` and `Test_x`, but not `Testify`.
            let rest = function.text.strip_prefix(prefix);
            rest.is_some_and(|rest| {
                prefix.starts_with('t') || !rest.starts_with(char::is_lowercase)
            })
        });
        let is_named_so = is_named_so
            && function.text != "TestMain"
            && !has_mark(&["fixture"])
            && !context.hidden;
        if !has_mark(self.style.marks)
            && !(is_named_so && (self.is_test_file || mentions_assertion(function)))
        {
            return false;
        }
        let header = self.source.text.get(function.span.start..function.body().span.start);
        let mut words = header
            .unwrap_or_default()
            .lines()
            .filter(|line| !line.contains('"'))
            .flat_map(str::split_whitespace);
        !words.any(|word| {
            word == "private" || (word == "protected" && self.source.path.ends_with(".php"))
        })
    }

    /// Applies an attribute, a modifier or an option.
    fn mark(&self, mark: &'a Term, context: &mut Context<'a>) {
        let name = mark.text.trim_start_matches('!');
        let names = || mark.names();
        let is_skip = match name {
            "cfg" => mark.names().ne(["test"]),
            "cfg_attr" => names().any(|name| name == "ignore"),
            _ => self.style.skip_marks.contains(&name),
        };
        if is_skip {
            let arguments = if mark.is(Kind::Mark) { &mark.children[..] } else { mark.rest() };
            let is_conditional = name.starts_with("cfg") || name.to_lowercase().contains("if");
            let condition =
                arguments.first().filter(|_| is_conditional).map(|term| self.source.quote(term));
            let condition = condition.map(|text| {
                text.strip_prefix('(').and_then(|text| text.strip_suffix(')')).unwrap_or(text)
            });
            context.skips.push((
                condition.map_or_else(|| name.to_owned(), |text| format!("{name}({text})")),
                mark.line,
            ));
        } else if name == "only" {
            context.focus.get_or_insert(mark.line);
        } else if [self.style.row_marks, self.style.table_marks]
            .iter()
            .any(|words| words.contains(&name))
        {
            context.tables.push(mark);
        }
        if mark.is(Kind::Mark) {
            self.options(&mark.children, context);
        }
    }

    /// Reads `{ skip: true }`, `Skip = "why"`, `enabled = false`, `:focus` and their like.
    fn options(&self, arguments: &'a [Term], context: &mut Context<'a>) {
        let spread = |argument: &'a Term| match argument.kind {
            Kind::Record => &argument.children[..],
            _ => std::slice::from_ref(argument),
        };
        for option in arguments.iter().flat_map(spread) {
            let is_symbol = option.is(Kind::Text) && self.source.quote(option).starts_with(':');
            let (key, value) = match option.kind {
                Kind::Pair | Kind::Assign => (&*option.at(0).text, &*option.at(1).text),
                _ if is_symbol => (&*option.text, "true"),
                _ => continue,
            };
            match (key, matches!(value, "false" | "null")) {
                ("only" | "focus", false) => drop(context.focus.get_or_insert(option.line)),
                ("enabled" | "if", true) => {
                    context.skips.push((format!("{key} = false"), option.line))
                }
                (key, false) if key != "if" && self.style.skip_marks.contains(&key) => {
                    context.skips.push((key.to_owned(), option.line));
                }
                _ => {}
            }
        }
    }

    fn call(&mut self, term: &'a Term, definer: &Definer<'a>, mut context: Context<'a>) {
        let head = definer.links[0];
        if head.text.starts_with('x') {
            context.skips.push((head.text.clone(), head.line));
        } else if head.text.starts_with('f') && head.text != "feature" {
            context.focus.get_or_insert(head.line);
        }
        definer.links[1..].iter().for_each(|link| self.mark(link, &mut context));
        self.options(definer.call.rest(), &mut context);
        let title = definer.call.at(1);
        let name = match title.kind {
            Kind::Text => title.text.clone(),
            Kind::Function if !title.text.is_empty() => title.text.clone(),
            Kind::Function => {
                self.source.quote(title.body()).split_whitespace().collect::<Vec<_>>().join(" ")
            }
            _ => self.source.quote(title).trim_matches(['`', '"']).to_owned(),
        };
        if definer.is_group {
            context.groups.push(name);
            return self.group(definer.function.body(), context);
        }
        if !definer.function.exists() && context.skips.is_empty() {
            if !self.is_test_file {
                return;
            }
            context.skips.push(("a missing body".to_owned(), term.line));
        }
        self.add(&name, term, definer.function, context);
    }

    fn add(&mut self, name: &str, term: &'a Term, function: &'a Term, context: Context<'a>) {
        let definition = TestDefinition {
            name: name.to_owned(),
            groups: context.groups.clone(),
            line: term.line,
        };
        self.tests.push(Test { definition, term, function, context });
    }
}

/// Outside a test file, this tells a test from a function such as `test_connection`.
fn mentions_assertion(function: &Term) -> bool {
    function.walk().any(|term| {
        term.is(Kind::Assert) || (term.is(Kind::Call) && term.text.starts_with("assert"))
    })
}
