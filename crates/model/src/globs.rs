//! Lists of path globs, as the config gives them.

use std::sync::OnceLock;

use globset::{GlobBuilder, GlobMatcher};

/// Globs over paths from the project's root. The last one that matches decides, and `!` negates.
///
/// As in `.gitignore`, a glob without a slash matches a name at any depth, a leading slash anchors
/// it at the root, and a glob that matches a folder matches all that is in it.
#[derive(Clone, Debug, Default)]
pub struct Globs(Vec<(Pattern, bool)>);

/// Compiling a glob costs more than a whole hook call should, so plain shapes go without.
#[derive(Clone, Debug)]
enum Pattern {
    Everything,
    Path(String),
    Name(String),
    Ending(String),
    General(String, OnceLock<Option<GlobMatcher>>),
}

impl Globs {
    /// Reads a list. A glob that [`Globs::check`] would reject matches nothing.
    pub fn new(globs: &[impl AsRef<str>]) -> Self {
        let read = |glob: &str| match glob.strip_prefix('!') {
            Some(negated) => (Pattern::new(negated), false),
            None => (Pattern::new(glob), true),
        };
        Self(globs.iter().map(|glob| read(glob.as_ref())).collect())
    }

    /// Says what is wrong with a glob, if anything.
    pub fn check(glob: &str) -> Result<(), String> {
        if is_literal(&glob.replace('*', "")) {
            return Ok(());
        }
        GlobBuilder::new(glob).build().map(drop).map_err(|error| error.to_string())
    }

    /// Whether the list takes `path` in, leaves it out, or does not speak of it.
    pub fn decide(&self, path: &str) -> Option<bool> {
        self.0.iter().rev().find(|(pattern, _)| pattern.matches(path)).map(|(_, takes)| *takes)
    }

    /// Whether the list takes `path` in.
    pub fn matches(&self, path: &str) -> bool {
        self.decide(path) == Some(true)
    }

    /// Like [`Globs::matches`], for a list that limits a rule: with no positive glob, all is in.
    pub fn admits(&self, path: &str) -> bool {
        self.decide(path).unwrap_or_else(|| self.0.iter().all(|(_, takes)| !takes))
    }

    /// Whether the list takes in every path.
    pub fn is_everything(&self) -> bool {
        matches!(self.0.last(), Some((Pattern::Everything, true)))
    }

    /// Whether a negated glob can match something inside `folder`.
    pub fn negates_inside(&self, folder: &str) -> bool {
        self.0.iter().any(|(pattern, takes)| !takes && pattern.names_inside(folder))
    }
}

fn is_literal(text: &str) -> bool {
    !text.contains(['*', '?', '[', ']', '{', '}', '\\'])
}

/// Whether `path` is `folder` or lies in it. The root is "" or ".".
pub fn is_within(path: &str, folder: &str) -> bool {
    matches!(folder, "" | ".")
        || path.strip_prefix(folder).is_some_and(|rest| rest.is_empty() || rest.starts_with('/'))
}

impl Pattern {
    fn new(glob: &str) -> Self {
        let glob = glob.trim_end_matches('/');
        let anchored = glob.contains('/');
        let glob = glob.trim_start_matches("./").trim_start_matches('/');
        let stem = glob.strip_suffix("/**").unwrap_or(glob);
        let floating = if anchored { stem.strip_prefix("**/") } else { Some(stem) };
        match floating.filter(|name| !name.contains('/')) {
            _ if matches!(stem, "**" | "**/*" | "." | "") => Self::Everything,
            Some(name) if is_literal(name) => Self::Name(name.to_owned()),
            Some(name) if name.strip_prefix('*').is_some_and(is_literal) => {
                Self::Ending(name[1..].to_owned())
            }
            Some(name) => Self::General(format!("**/{name}"), OnceLock::new()),
            None if is_literal(stem) => Self::Path(stem.to_owned()),
            None => Self::General(stem.to_owned(), OnceLock::new()),
        }
    }

    fn matches(&self, path: &str) -> bool {
        match self {
            Self::Everything => true,
            Self::Path(folder) => is_within(path, folder),
            Self::Name(name) => path.split('/').any(|part| part == name),
            Self::Ending(ending) => path.split('/').any(|part| part.ends_with(ending)),
            Self::General(glob, compiled) => {
                let compile = || GlobBuilder::new(glob).literal_separator(true).build().ok();
                let matcher = compiled.get_or_init(|| Some(compile()?.compile_matcher()));
                let mut folders = path.match_indices('/').map(|(end, _)| &path[..end]);
                matcher.as_ref().is_some_and(|matcher| {
                    matcher.is_match(path) || folders.any(|folder| matcher.is_match(folder))
                })
            }
        }
    }

    fn names_inside(&self, folder: &str) -> bool {
        match self {
            Self::Path(glob) | Self::General(glob, _) if is_within(glob, folder) => true,
            _ => self.matches(folder),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn globs_match_as_in_gitignore() {
        for (glob, path, expected) in [
            ("**", "a/b.py", true),
            ("src/**", "src/a/b.py", true),
            ("src/**", "lib/src/b.py", false),
            ("src/**", "src2/b.py", false),
            ("./src/", "src/b.py", true),
            ("*.md", "docs/a.md", true),
            ("**/*.md", "a.md", true),
            ("Cargo.toml", "a/Cargo.toml", true),
            ("/Cargo.toml", "a/Cargo.toml", false),
            ("src/*.py", "src/a.py", true),
            ("src/*.py", "src/a/b.py", false),
            ("test_*.py", "a/test_b.py", true),
            ("*.{js,ts}", "a/b.ts", true),
            ("packages/*/dist", "packages/a/dist/b.js", true),
        ] {
            assert_eq!(Globs::new(&[glob]).matches(path), expected, "{glob} on {path}");
        }
    }

    #[test]
    fn the_last_match_decides() {
        let globs = Globs::new(&["src/**", "!src/generated/**"]);
        assert_eq!(globs.decide("src/a.rs"), Some(true));
        assert_eq!(globs.decide("src/generated/a.rs"), Some(false));
        assert_eq!(globs.decide("b.rs"), None);
        assert!(Globs::new(&["!docs/**"]).admits("b.rs"));
    }
}
