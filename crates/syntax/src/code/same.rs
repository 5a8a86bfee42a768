//! Whether two versions of a file differ only in what a formatter changes, or in comments.
//!
//! A wrong "yes" lets untested code pass, so this reads the grammar's own tree, types and all.

use std::borrow::Cow;
use std::ops::Range;

use tree_sitter::{Node, Tree};

use super::languages::{Feature, Language, Shape, language_of, shapes_of};
use super::parse::syntax_trees;
use super::vocabulary::Word;

/// What linters, type checkers and compilers look for anywhere in a comment.
#[rustfmt::skip]
const TOOL_MARKS: &[&str] = &[
    "noqa", "type:", "pylint:", "pyright:", "mypy:", "ruff:", "fmt:", "eslint", "-ignore",
    "-disable", "nolint", "rubocop:", ":nocov:", "typed:", "phpcs:", "CHECKSTYLE", "\\u",
    ":coverage", "_EXCL_",
];

/// Whether the two are equal but for layout, plain comments, quote style, trailing commas, and
/// redundant parentheses and semicolons. The grammars accept some layouts that their languages
/// don't, so this can't tell that `after` still compiles.
pub fn same_tree(path: &str, before: &str, after: &str) -> bool {
    compare(path, [before, after], |_, _| true)
}

/// Whether the two are equal to the byte, once their plain comments are taken out.
pub fn same_but_for_comments(path: &str, before: &str, after: &str) -> bool {
    let encoding = |text: &str| (text.starts_with('\u{feff}'), text.contains('\r'));
    encoding(before) == encoding(after)
        && compare(path, [before, after], |one, other| one.uncommented() == other.uncommented())
}

fn compare(path: &str, texts: [&str; 2], also: fn(&Tokenizer, &Tokenizer) -> bool) -> bool {
    let Some(language) = language_of(path) else { return false };
    let Some(versions) = syntax_trees(language, None, &texts) else { return false };
    let [one, other] = [0, 1].map(|at| read(language, &versions[at].1.tree, &versions[at].0));
    one.tokens == other.tokens && also(&one, &other)
}

#[derive(PartialEq, Debug)]
enum Token<'t> {
    Open(u16),
    Close,
    Text(Cow<'t, str>),
}

/// A node whose children are being read.
struct Frame<'t> {
    node: Node<'t>,
    /// It leaves no trace of its own, nor of its parentheses.
    unwrapped: bool,
    /// Where its tokens start in the stream.
    start: usize,
    commas: usize,
    /// It is a macro's input, or inside it.
    verbatim: bool,
    /// The macro is one of the standard ones, to which a trailing comma means nothing.
    standard_macro: bool,
}

fn read<'t, 'l>(language: &'l Language, tree: &'t Tree, text: &'t str) -> Tokenizer<'t, 'l> {
    let (tokens, open, comments, position, example) = Default::default();
    let mut tokenizer = Tokenizer { language, text, tokens, open, comments, position, example };
    let shape_of = shapes_of(language);
    let mut cursor = tree.walk();
    loop {
        if tokenizer.enter(cursor.node(), shape_of(cursor.node())) && cursor.goto_first_child() {
            continue;
        }
        while !cursor.goto_next_sibling() {
            if !cursor.goto_parent() {
                return tokenizer;
            }
            tokenizer.leave();
        }
    }
}

struct Tokenizer<'t, 'l> {
    language: &'l Language,
    text: &'t str,
    tokens: Vec<Token<'t>>,
    open: Vec<Frame<'t>>,
    /// Where the plain comments are.
    comments: Vec<Range<usize>>,
    /// How far the text has been read.
    position: usize,
    /// The comments being read are an example that runs.
    example: bool,
}

impl<'t> Tokenizer<'t, '_> {
    fn source(&self, node: Node) -> &'t str {
        self.text.get(node.byte_range()).unwrap_or_default()
    }

    /// The lines without their plain comments, and without those that held nothing else.
    fn uncommented(&self) -> Vec<String> {
        const GAP: char = '\0';
        let (mut marked, mut done) = (String::new(), 0);
        for comment in &self.comments {
            marked += &self.text[done..comment.start];
            let lines = self.text[comment.clone()].matches('\n').count();
            marked += &vec![GAP.to_string(); lines + 1].join("\n");
            done = comment.end;
        }
        marked += &self.text[done..];
        let mut lines: Vec<String> = Vec::new();
        for line in marked.lines() {
            let code = line.replace(GAP, "");
            // Nothing may follow a backslash that continues a line.
            let continues = |code: &str| code.trim_end().ends_with('\\');
            if !line.contains(GAP)
                || continues(&code)
                || lines.last().is_some_and(|it| continues(it))
            {
                lines.push(line.to_owned());
            } else if !code.trim().is_empty() {
                lines.push(code.trim_end().to_owned());
            }
        }
        lines
    }

    /// The words of the line that a comment such as `noqa` is about: its own, or else the next. A
    /// formatter that breaks that line moves code out of its reach.
    fn line_under(&self, comment: Node) -> String {
        let (before, after) =
            (&self.text[..comment.start_byte()], &self.text[comment.end_byte()..]);
        let source = self.source(comment);
        let line = match before.rsplit('\n').next().filter(|it| !it.trim().is_empty()) {
            _ if !TOOL_MARKS
                .iter()
                .chain(&["@ts-", " ignore", "pragma"])
                .any(|it| source.contains(it)) =>
            {
                None
            }
            None => after.lines().find(|it| !it.trim().is_empty()),
            own => own,
        };
        line.unwrap_or_default().replace(|c: char| !c.is_alphanumeric(), "")
    }

    fn push(&mut self, text: impl Into<Cow<'t, str>>) {
        self.tokens.push(Token::Text(text.into()));
    }

    /// Keeps any text that the grammar shows no node for.
    fn skip_to(&mut self, offset: usize) {
        let gap = self.text.get(self.position..offset).unwrap_or_default();
        let gap = gap.trim_matches(|c: char| c.is_whitespace() || c == '\\');
        self.position = self.position.max(offset);
        if !gap.is_empty() {
            self.push(gap);
        }
    }

    /// Reads a node, and says whether its children are to be read too.
    fn enter(&mut self, node: Node<'t>, shape: Shape) -> bool {
        let source = self.source(node);
        self.skip_to(node.start_byte());
        self.position = self.position.max(node.end_byte());
        if shape == Shape::Comment {
            if self.is_read_by_a_tool(node, source) {
                self.push(unindented(source));
                self.push(self.line_under(node));
            } else {
                self.comments.push(node.byte_range());
            }
            return false;
        }
        self.example = false;
        let is_block = |frame: &Frame| shapes_of(self.language)(frame.node) == Shape::Block;
        match shape {
            Shape::Text if self.is_docstring(node) && !source.contains(">>>") => {
                self.push(unindented(&requoted(source, self.language)));
            }
            Shape::Text => self.push(requoted(source, self.language)),
            Shape::Prose => self.prose(source),
            Shape::Number => self.push(source.to_ascii_lowercase()),
            _ if node.kind() == "line_continuation" => {}
            _ if node.kind() == "empty_statement" && self.open.last().is_some_and(is_block) => {}
            _ if node.child_count() == 0 || shape == Shape::Fragment => self.leaf(node, source),
            _ => {
                self.position = node.start_byte();
                self.open(node);
                return true;
            }
        }
        false
    }

    fn open(&mut self, node: Node<'t>) {
        let parent = self.open.last();
        let around = parent.map_or("", |frame| frame.node.kind());
        let is_input = matches!(node.kind(), "token_tree" | "macro_definition");
        let verbatim = is_input || parent.is_some_and(|frame| frame.verbatim);
        let standard_macro = parent.is_some_and(|frame| {
            let name = self.source(frame.node).split('!').next().unwrap_or_default();
            around == "attribute" || (around == "macro_invocation" && name == "matches")
        });
        let unwrapped = match node.kind() {
            // `(a.f)()` calls a field and not a method, and `(a?.b).c` ends the optional chain.
            "parenthesized_expression" => {
                let is_head = parent.is_some_and(|p| p.node.start_byte() == node.start_byte());
                let is_link = ["member", "access", "subscript"].iter().any(|l| around.contains(l));
                let is_callee = around.contains("call");
                !(is_head && (is_callee || (is_link && self.source(node).contains('?'))))
            }
            "parenthesized_statements" => node.named_child_count() == 1,
            "formal_parameters" | "required_parameter" => true,
            _ => false,
        };
        let start = self.tokens.len();
        if !unwrapped {
            self.tokens.push(Token::Open(node.kind_id()));
        }
        self.open.push(Frame { node, unwrapped, start, commas: 0, verbatim, standard_macro });
    }

    fn leave(&mut self) {
        let Some(frame) = self.open.pop() else { return };
        self.skip_to(frame.node.end_byte());
        if frame.unwrapped {
            return;
        }
        let is_empty_jsx =
            frame.node.kind() == "jsx_expression" && self.tokens.len() == frame.start + 3;
        if is_empty_jsx && self.tokens[frame.start + 1] == Token::Text("{".into()) {
            self.tokens.truncate(frame.start);
        } else {
            self.tokens.push(Token::Close);
        }
    }

    fn leaf(&mut self, node: Node<'t>, source: &'t str) {
        let Some(frame) = self.open.last_mut() else { return };
        let around = frame.node.kind();
        let next = self.text.get(node.end_byte()..frame.node.end_byte()).unwrap_or_default();
        let is_layout = match source {
            _ if node.is_named() => false,
            "(" | ")" if frame.unwrapped => true,
            "(" | ")" => around == "import_from_statement",
            "," => {
                frame.commas += 1;
                let makes_tuple =
                    frame.commas == 1 && self.language.words.spells(Word::OneTuple, around);
                let makes_hole = around.starts_with("array")
                    && matches!(self.tokens.last(), Some(Token::Text(t)) if t == "," || t == "[");
                let matters = (frame.verbatim || makes_tuple) && !frame.standard_macro;
                matches!(around, "match_arm" | "object_type" | "interface_body")
                    || (!matters && !makes_hole && is_last(node, next))
            }
            // In Rust it discards a value, and in a loop's header it tells the parts apart.
            ";" => !self.language.has(Feature::SemicolonDiscards) && !around.starts_with("for_"),
            _ => source.trim().is_empty(),
        };
        if !is_layout {
            self.push(source);
        }
    }

    /// JSX drops white space that holds a line break, and joins the lines with a space.
    fn prose(&mut self, source: &str) {
        let last = source.matches('\n').count();
        let lines = source.split('\n').enumerate().map(|(at, line)| {
            let line = if at > 0 { line.trim_start_matches([' ', '\t']) } else { line };
            if at < last { line.trim_end_matches([' ', '\t']) } else { line }
        });
        let words = lines.filter(|line| !line.is_empty()).collect::<Vec<_>>().join(" ");
        if !words.is_empty() {
            self.push(words);
        }
    }

    fn is_docstring(&self, node: Node) -> bool {
        let [.., body, statement] = self.open.as_slice() else { return false };
        let is_first = matches!(self.tokens.get(body.start + 1..), Some([Token::Open(_)]));
        let is_plain = self.source(node).trim_start_matches(['r', 'R']).starts_with(['"', '\'']);
        self.language.has(Feature::Docstrings)
            && statement.node.kind() == "expression_statement"
            && statement.node.byte_range() == node.byte_range()
            && is_first
            && is_plain
    }

    fn is_read_by_a_tool(&mut self, node: Node, comment: &str) -> bool {
        let is_doc = ["///", "//!", "/**", "/*!"].iter().any(|start| comment.starts_with(start));
        if is_doc && self.language.has(Feature::DocAttributes) {
            return true;
        }
        let is_directive = comment.lines().any(|line| {
            let line = line.trim_start_matches(['/', '*', '#', ' ', '\t']);
            self.language.directives.iter().any(|directive| line.starts_with(directive))
        });
        // All that follows `Output:` in a Go example is its expected output.
        self.example |= is_directive
            && self.language.has(Feature::OutputComments)
            && comment.contains("utput:");
        let is_preamble = (self.language.compiles_comments)(self.text);
        let is_tag =
            (is_doc || self.language.has(Feature::MarksInComments)) && comment.contains('@');
        let is_marked = TOOL_MARKS.iter().any(|mark| comment.contains(mark));
        let is_shebang = node.start_byte() == 0 && comment.starts_with("#!");
        is_directive || self.example || is_preamble || is_tag || is_marked || is_shebang
    }
}

/// A formatter moves a comment or a docstring with the code around it.
fn unindented(text: &str) -> String {
    text.trim().lines().map(str::trim).collect::<Vec<_>>().join("\n")
}

/// Whether only comments and a closing bracket follow the comma; `rest` is its parent's remainder.
fn is_last(comma: Node, rest: &str) -> bool {
    let rest = rest.trim_start();
    if !rest.starts_with(['/', '#']) {
        return matches!(rest, "" | ")" | "]" | "}" | ">");
    }
    let mut following = std::iter::successors(comma.next_sibling(), Node::next_sibling);
    following.all(|node| node.is_extra() || matches!(node.kind(), ")" | "]" | "}" | ">"))
}

/// A string literal in double quotes, where the choice of quotes means nothing.
fn requoted<'t>(literal: &'t str, language: &Language) -> Cow<'t, str> {
    let Some(start) = literal.find(['\'', '"']) else { return literal.into() };
    let (prefix, quoted) = literal.split_at(start);
    let quotes = ["\"\"\"", "'''", "\"", "'"];
    let content = quotes.iter().find_map(|quote| quoted.strip_prefix(quote)?.strip_suffix(quote));
    let is_prefix = prefix.len() <= 2 && prefix.chars().all(|c| c.is_ascii_alphabetic());
    let Some(content) = content.filter(|_| is_prefix) else { return literal.into() };
    let prefix = prefix.to_ascii_lowercase();
    let has_bare = |quote: char| {
        content.replace("\\\\", "").replace(&format!("\\{quote}"), "").contains(quote)
    };
    let is_one_string = quoted.len() - content.len() > 2 || !quoted.starts_with(has_bare);
    let is_plain = !content.contains(['\\', '#', '$']);
    let is_either = language.has(Feature::EitherQuotes);
    if !is_one_string || !(is_either || (is_plain && language.has(Feature::EitherQuotesIfPlain))) {
        return literal.into();
    } else if prefix.contains('r') {
        return format!("{prefix}\"{content}").into();
    }
    let pieces = content.split("\\\\").map(|piece| piece.replace("\\'", "'").replace("\\\"", "\""));
    format!("{prefix}\"{}", pieces.collect::<Vec<_>>().join("\\\\")).into()
}
