//! PowerShell lines, put into the POSIX shell's words so that one reader serves both.
//!
//! Commands, pipes, redirections and environment variables are read. Of a line with anything more,
//! such as a block or an expression, the commands are still found, and it counts as not understood.

mod cmdlets;
#[cfg(test)]
mod tests;
mod tokens;

use std::mem;

pub(crate) use cmdlets::only_reads;
use greenlatch_model::command::program_name;
use tokens::{Token, Word, is_identifier};

pub(crate) struct Translation {
    pub line: String,
    /// It does all that the PowerShell line does.
    pub is_whole: bool,
}

/// The line that `words` hand to PowerShell or cmd. The two agree on a plain command.
pub(crate) fn inline_script(words: &[String]) -> Option<String> {
    let is_one_of = |word: &str, all: &[&str]| all.iter().any(|it| it.eq_ignore_ascii_case(word));
    let flags: &[&str] = match program_name(words.first()?) {
        name if is_one_of(name, &["powershell", "pwsh"]) => &["-c", "-command"],
        name if is_one_of(name, &["cmd"]) => &["/c", "//c"],
        _ => return None,
    };
    Some(words[words.iter().position(|word| is_one_of(word, flags))? + 1..].join(" "))
}

pub(crate) fn translate(line: &str) -> Translation {
    let tokens = tokens::of(line);
    let mut writer = Writer { is_whole: true, ..Writer::default() };
    let mut rest = &tokens[..];
    while !rest.is_empty() {
        rest = writer.take(rest);
    }
    writer.end_command(";");
    writer.is_whole &= writer.blocks.is_empty();
    while !writer.blocks.is_empty() {
        writer.close_block();
    }
    Translation { line: writer.line, is_whole: writer.is_whole }
}

#[derive(Default)]
struct Writer {
    line: String,
    is_whole: bool,
    /// What joins the next command to the last; empty at the start of the line or of a group.
    joint: &'static str,
    words: Vec<Word>,
    redirections: String,
    /// The command follows `&`, so a string or a variable names a program.
    is_called: bool,
    /// For each open brace, whether it was written as a group.
    blocks: Vec<bool>,
}

impl Writer {
    /// Takes in the first tokens, and returns the others.
    fn take<'t>(&mut self, tokens: &'t [Token]) -> &'t [Token] {
        use Token::{Assignment, Operator, Redirection};
        let is_at_start = self.words.is_empty();
        match tokens {
            _ if is_at_start
                && self.joint == ";"
                && let Some(rest) = after_test_of_success(tokens) =>
            {
                self.line += " && {";
                self.joint = "";
                self.blocks.push(true);
                return rest;
            }
            [Assignment(name), Token::Word(value), rest @ ..]
                if matches!(rest, [] | [Operator(";"), ..])
                    && let Some(export) = export(name, value) =>
            {
                self.write(&export);
                return rest;
            }
            [Redirection(arrow), ..] if arrow.ends_with("&1") => {
                self.redirections += &format!(" {arrow}");
            }
            [Redirection(arrow), Token::Word(file), rest @ ..] => {
                let is_nowhere =
                    ["$null", "nul"].iter().any(|it| it.eq_ignore_ascii_case(&file.text));
                let file = if is_nowhere { "/dev/null" } else { &file.posix };
                self.redirections += &format!(" {arrow} {file}");
                return rest;
            }
            [Token::Word(word), ..] => self.words.push(word.clone()),
            [Operator("&"), ..] if is_at_start => self.is_called = true,
            [Operator(joint @ (";" | "|" | "&&" | "||")), ..] => self.end_command(joint),
            [Operator("}"), ..] => self.close_block(),
            _ => {
                self.end_command(";");
                self.blocks.extend(matches!(tokens, [Operator("{"), ..]).then_some(false));
                self.is_whole = false;
            }
        }
        &tokens[1..]
    }

    fn write(&mut self, command: &str) {
        self.line += &format!("{} {command}", self.joint);
        self.joint = ";";
    }

    fn end_command(&mut self, joint: &'static str) {
        let (words, redirections) = (mem::take(&mut self.words), mem::take(&mut self.redirections));
        let is_called = mem::take(&mut self.is_called);
        let (command, is_whole) = match &words[..] {
            [] if redirections.is_empty() => {
                self.is_whole &= joint == ";" && matches!(self.joint, "" | ";");
                return;
            }
            [] => (":".to_owned(), false),
            // A value on its own is printed. With more, it is an expression.
            [value, more @ ..]
                if !is_called && (value.is_quoted || value.text.starts_with('$')) =>
            {
                (format!("echo {}", value.posix), more.is_empty() && !is_member(value))
            }
            [program, arguments @ ..] => cmdlets::translate(program, arguments, self.joint == "|"),
        };
        self.is_whole &= is_whole;
        self.write(&(command + &redirections));
        self.joint = joint;
    }

    fn close_block(&mut self) {
        self.end_command(";");
        if self.blocks.pop() == Some(true) {
            self.line += if self.joint.is_empty() { " :; }" } else { "; }" };
            self.joint = ";";
        } else {
            self.is_whole = false;
        }
    }
}

/// Whether a word such as `$file.IsReadOnly=1` is more than a variable.
fn is_member(value: &Word) -> bool {
    !value.is_quoted && value.text.contains(['.', '[', '=', '+'])
}

/// The POSIX command for an assignment, if that is of a plain value to an environment variable.
fn export(name: &str, value: &Word) -> Option<String> {
    let name = name.strip_prefix("ENV:").filter(|name| is_identifier(name))?;
    match value.text.as_str() {
        "$NULL" => Some(format!("unset {name}")),
        text => (value.is_quoted || text.parse::<u32>().is_ok())
            .then(|| format!("export {name}={}", value.posix)),
    }
}

/// What follows `if ($?) {`, by which Windows PowerShell says `&&`.
fn after_test_of_success(tokens: &[Token]) -> Option<&[Token]> {
    const FORMS: [&[&str]; 2] =
        [&["if", "(", "$?", ")", "{"], &["if", "(", "$LASTEXITCODE", "-eq", "0", ")", "{"]];
    let is = |(token, text): (&Token, &&str)| match token {
        Token::Word(word) => !word.is_quoted && word.text.eq_ignore_ascii_case(text),
        Token::Operator(operator) => operator == text,
        _ => false,
    };
    FORMS.iter().find_map(|form| {
        let (start, rest) = tokens.split_at_checked(form.len())?;
        start.iter().zip(*form).all(is).then_some(rest)
    })
}
