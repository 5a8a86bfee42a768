//! The value of a shell word, as far as the line itself tells.

use std::cell::Cell;
use std::collections::BTreeMap;
use std::path::Path;

use greenlatch_model::slashed;
use tree_sitter::Node;

/// The bytes that following one line's variables may take.
const MAX_FOLLOWED: usize = 32 << 20;
/// Split into words, a value takes this many times its length.
const SPLIT_COST: usize = 32;

/// What following variables has cost so far.
#[derive(Default)]
pub(crate) struct Budget(Cell<usize>);

impl Budget {
    pub fn allows(&self, bytes: usize) -> bool {
        self.0.set(self.0.get().saturating_add(bytes));
        self.0.get() <= MAX_FOLLOWED
    }
}

/// What expansions can draw on.
pub(crate) struct Environment<'a> {
    pub source: &'a str,
    pub variables: &'a BTreeMap<String, String>,
    pub dir: Option<&'a Path>,
    pub budget: &'a Budget,
}

#[derive(Default)]
pub(crate) struct Word {
    pub text: String,
    /// It holds an expansion whose value is unknown, kept as typed.
    pub dynamic: bool,
}

impl Word {
    /// As a program, `$(which git)`, `$GIT` and `${GIT:-git}` do.
    pub fn stands_for_git(&self) -> bool {
        let inside = self.text.trim_matches(['$', '(', ')', '{', '}', '`']);
        let last = inside.rsplit([' ', '-']).next().unwrap_or_default();
        self.dynamic && (last == "git" || ["GIT", "GIT_BIN"].contains(&inside))
    }
}

pub(crate) fn children(node: Node<'_>) -> Vec<Node<'_>> {
    node.children(&mut node.walk()).collect()
}

impl Environment<'_> {
    pub fn text(&self, node: Node<'_>) -> &str {
        self.source.get(node.byte_range()).unwrap_or_default()
    }

    pub fn word(&self, node: Node<'_>) -> Word {
        let mut word = Word::default();
        self.append(node, &mut word);
        let is_in_home = self.text(node) == "~" || self.text(node).starts_with("~/");
        if let Some(home) = is_in_home.then(std::env::home_dir).flatten() {
            word.text.replace_range(..1, &slashed(home));
        }
        word
    }

    /// The words of a command that `node` becomes: the shell splits a value that is not quoted.
    pub fn fields(&self, node: Node<'_>) -> Vec<Word> {
        let (word, node) = match node.kind() {
            "command_name" => (self.word(node), node.child(0).unwrap_or(node)),
            _ => (self.word(node), node),
        };
        let is_variable = |part: &Node<'_>| matches!(part.kind(), "simple_expansion" | "expansion");
        let splits = is_variable(&node)
            || (node.kind() == "concatenation"
                && children(node).iter().filter(|part| is_variable(part)).any(|part| {
                    self.expansion(*part).is_some_and(|value| value.contains(char::is_whitespace))
                }));
        if word.dynamic || !splits {
            return vec![word];
        }
        word.text
            .split_whitespace()
            .map(|text| Word { text: text.into(), dynamic: false })
            .collect()
    }

    fn append(&self, node: Node<'_>, word: &mut Word) {
        let text = self.text(node);
        let inner = |open: usize| text.get(open..text.len().saturating_sub(1)).unwrap_or_default();
        match node.kind() {
            "command_name" | "concatenation" => {
                children(node).into_iter().for_each(|part| self.append(part, word));
            }
            "raw_string" => word.text += inner(1),
            "ansi_c_string" => word.text += &inner(2).replace("\\n", "\n").replace("\\'", "'"),
            "string" => self.append_quoted(node, word),
            "simple_expansion"
            | "expansion"
            | "command_substitution"
            | "process_substitution"
            | "arithmetic_expansion" => match self.expansion(node) {
                Some(value) => word.text += &value,
                None => (word.text, word.dynamic) = (format!("{}{text}", word.text), true),
            },
            _ => unescape(text, |_| true, &mut word.text),
        }
    }

    fn append_quoted(&self, node: Node<'_>, word: &mut Word) {
        let is_special = |c: char| matches!(c, '"' | '\\' | '$' | '`' | '\n');
        let literal = |from: usize, to: usize, word: &mut Word| {
            unescape(self.source.get(from..to).unwrap_or_default(), is_special, &mut word.text);
        };
        let mut done = node.start_byte() + 1;
        let is_expansion = |part: &Node<'_>| part.is_named() && part.kind() != "string_content";
        for part in children(node).into_iter().filter(is_expansion) {
            // The grammar counts blanks before an expansion as part of it.
            let blanks = self.text(part).len() - self.text(part).trim_start().len();
            literal(done, part.start_byte() + blanks, word);
            self.append(part, word);
            done = part.end_byte();
        }
        literal(done, node.end_byte() - 1, word);
    }

    fn expansion(&self, node: Node<'_>) -> Option<String> {
        let value = self.budget.allows(0).then(|| self.value(node))??;
        self.budget.allows(value.len() * SPLIT_COST).then_some(value)
    }

    fn value(&self, node: Node<'_>) -> Option<String> {
        let text = self.text(node).trim_start();
        match text.trim_matches(['$', '{', '}']) {
            "PWD" | "(pwd)" | "`pwd`" => Some(slashed(self.dir?)),
            "(git rev-parse --show-toplevel)" => {
                let top = self.dir?.ancestors().find(|folder| folder.join(".git").exists())?;
                Some(slashed(top))
            }
            "HOME" => Some(slashed(std::env::home_dir()?)),
            // This is how agents pass a commit message of several lines.
            quoted if quoted.starts_with("(cat <<") => {
                let redirect = node.named_child(0)?.child_by_field_name("redirect")?;
                Some(self.here_document(redirect)?.trim_end().to_owned())
            }
            name => self.variables.get(name).cloned(),
        }
    }

    /// What a here-document or a here-string feeds its command.
    pub fn input(&self, redirect: Node<'_>) -> Option<String> {
        match redirect.kind() {
            "herestring_redirect" => Some(self.word(redirect.named_child(0)?).text),
            _ => self.here_document(redirect).map(str::to_owned),
        }
    }

    fn here_document(&self, redirect: Node<'_>) -> Option<&str> {
        let body = children(redirect).into_iter().find(|part| part.kind() == "heredoc_body")?;
        Some(self.text(body))
    }
}

fn unescape(text: &str, is_escapable: impl Fn(char) -> bool, into: &mut String) {
    let mut rest = text.chars().peekable();
    while let Some(c) = rest.next() {
        match rest.next_if(|next| c == '\\' && is_escapable(*next)) {
            Some('\n') => {}
            Some(escaped) => into.push(escaped),
            None => into.push(c),
        }
    }
}
