//! Whether a parsed command is the one that a house rule names.

use greenlatch_model::command::{Step, program_name};
use greenlatch_shell::launchers;

/// `-fdx` is three options, and `-delete` is one.
const LONGEST_CLUSTER: usize = 4;

/// Whether the step runs the command, itself or through a launcher such as `uv run`. A forbidden
/// command is not matched so, since the launcher may be just what its rule asks for.
pub(super) fn is_run(pattern: &str, step: &Step) -> bool {
    let mut lines = std::iter::successors(Some(step.words.clone()), |line| launched(line));
    lines.any(|line| is_match(pattern, &line, &step.launchers))
}

/// Whether the step does a required command's work.
pub(super) fn fulfils(pattern: &str, step: &Step) -> bool {
    let only_asks = |word: &String| {
        ["--help", "-h", "--version"].contains(&word.as_str())
            && !pattern.split_whitespace().any(|wanted| wanted == word)
    };
    is_run(pattern, step) && !step.words.iter().any(only_asks)
}

/// The command that a launcher starts.
fn launched(line: &[String]) -> Option<Vec<String>> {
    match line {
        [program, run, rest @ ..] if program_name(program) == "greenlatch" && run == "run" => {
            Some(rest.iter().skip_while(|word| word.starts_with('-')).cloned().collect())
        }
        _ => launchers::prefix(line)
            .map(|prefix| line[prefix.length..].to_vec())
            .or_else(|| launchers::interpreted(line)),
    }
}

/// Whether a command has the pattern's program, its words in order, and its options anywhere.
pub(super) fn is_match(pattern: &str, line: &[String], launchers: &[String]) -> bool {
    let wanted: Vec<_> =
        pattern.split_whitespace().map(|word| word.trim_matches(['"', '\''])).collect();
    let Some((program, wanted)) = wanted.split_first() else { return false };
    let arguments =
        if line.first().is_some_and(|first| program_name(first) == program_name(program)) {
            &line[1..]
        } else if launchers.iter().any(|word| word == program) {
            line
        } else {
            return false;
        };
    let (options, words): (Vec<&str>, Vec<&str>) =
        wanted.iter().filter(|word| **word != "--").partition(|word| word.starts_with('-'));
    let flags = || arguments.iter().take_while(|word| *word != "--");
    let has_option = |option: &&str| {
        let is_cluster = |word: &str| word.starts_with('-') && !word.starts_with("--");
        let has_letter = |letter| flags().any(|word| is_cluster(word) && word.contains(letter));
        flags().any(|word| word == option || word.split('=').next() == Some(option))
            || (is_cluster(option)
                && option.len() <= LONGEST_CLUSTER
                && option.chars().all(has_letter))
    };
    // The first word is the subcommand: only options and their values may come before it.
    let may_be_value = |at: usize| at > 0 && arguments[at - 1].starts_with('-');
    let is_subcommand = |at: &usize| {
        !arguments[*at].starts_with('-')
            && (words.first() == Some(&&*arguments[*at]) || !may_be_value(*at))
    };
    let mut rest =
        arguments[(0..arguments.len()).find(is_subcommand).unwrap_or(arguments.len())..].iter();
    options.iter().all(has_option)
        && words.iter().take(1).all(|first| rest.next().is_some_and(|word| word == first))
        && words.iter().skip(1).all(|wanted| rest.any(|word| word == wanted))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn patterns_match_words_and_options() {
        for (pattern, line, expected) in [
            ("git push --force", "/usr/bin/git -C x push origin --force", true),
            ("git push --force", "git push --force-with-lease", false),
            ("git push", "git commit -m push", false),
            ("npm install", "npm run install", false),
            ("rm -rf", "rm -f -r x", true),
            ("rm -rf", "rm -f x", false),
            ("rm -rf", "rm -- -rf", false),
            ("find -delete", "find . -depth -ls", false),
            ("git commit -m 'wip'", "git commit -m wip", true),
            ("npm", "echo npm", false),
        ] {
            let words: Vec<_> = line.split(' ').map(String::from).collect();
            assert_eq!(is_match(pattern, &words, &[]), expected, "{pattern} on {line}");
        }
    }
}
