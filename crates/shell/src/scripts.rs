//! Whether a script for sed or awk can write a file or start a program.

use std::str::Chars;

use crate::{has_option, operands};

/// Whether sed, with these arguments, does no more than edit its stream.
pub(crate) fn sed_only_edits(arguments: &[String]) -> bool {
    let is_script_option = |word: &str| {
        word == "--expression"
            || (word.starts_with('-') && !word.starts_with("--") && word.ends_with('e'))
    };
    let after_option = arguments.windows(2).filter(|pair| is_script_option(&pair[0]));
    let attached = arguments.iter().filter_map(|word| {
        word.strip_prefix("--expression=").or(word.strip_prefix("-e")).filter(|it| !it.is_empty())
    });
    let mut scripts: Vec<_> = after_option.map(|pair| pair[1].as_str()).chain(attached).collect();
    if scripts.is_empty() {
        scripts.extend(operands(arguments, &["-l"]).into_iter().find(|word| !word.is_empty()));
    }
    !has_option(arguments, &['f'], "file") && !scripts.into_iter().any(has_sed_write)
}

fn has_sed_write(script: &str) -> bool {
    let mut rest = script.chars();
    while let Some(command) = rest.next() {
        match command {
            'w' | 'W' | 'e' => return true,
            '/' => skip_past('/', &mut rest),
            '\\' => rest.next().into_iter().for_each(|mark| skip_past(mark, &mut rest)),
            's' | 'y' => {
                let mark = rest.next().unwrap_or_default();
                (0..2).for_each(|_| skip_past(mark, &mut rest));
                let is_flag = |c: char| c.is_ascii_digit() || "gpiImM".contains(c);
                rest = rest.as_str().trim_start_matches(is_flag).chars();
            }
            'a' | 'i' | 'c' | 'r' | 'R' | '#' => skip_past('\n', &mut rest),
            ':' | 'b' | 't' | 'T' => drop(rest.find(|c| matches!(c, ';' | '\n'))),
            _ => {}
        }
    }
    false
}

fn skip_past(mark: char, rest: &mut Chars<'_>) {
    while let Some(c) = rest.next().filter(|c| *c != mark) {
        if c == '\\' {
            rest.next();
        }
    }
}

/// Whether awk, with these arguments, does no more than print.
pub(crate) fn awk_only_prints(arguments: &[String]) -> bool {
    let is_plain = |word: &String| {
        !word.starts_with('-') || word == "-" || word.starts_with("-F") || word.starts_with("-v")
    };
    let Some(program) = operands(arguments, &["-F", "-v"]).first().copied() else { return false };
    let (mut code, mut rest) = (String::new(), program.chars());
    while let Some(c) = rest.next() {
        let starts_pattern = c == '/' && !code.ends_with(|c: char| c.is_alphanumeric() || c == ')');
        match c {
            _ if c == '"' || starts_pattern => skip_past(c, &mut rest),
            ' ' => {}
            _ => code.push(c),
        }
    }
    let redirects =
        |after: &str| after.split([';', '}', '\n']).next().is_some_and(|it| it.contains('>'));
    arguments.iter().all(is_plain)
        && !program.contains("system")
        && !code.replace("||", "").contains(['|', '@'])
        && !code.split("print").skip(1).any(redirects)
}
