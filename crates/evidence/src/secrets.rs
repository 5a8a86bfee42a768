//! Keeps the values of secret-looking environment variables out of what we store.

use std::env;
use std::sync::LazyLock;

use bstr::ByteSlice;

const MASK: &str = "***";
/// Shorter values, such as `1` and `true`, are switches, and masking them would garble text.
const SHORTEST: usize = 6;

static FROM_ENVIRONMENT: LazyLock<Secrets> = LazyLock::new(|| {
    let text = |(name, value): (std::ffi::OsString, std::ffi::OsString)| {
        Some((name.into_string().ok()?, value.into_string().ok()?))
    };
    Secrets::among(env::vars_os().filter_map(text))
});

/// Values to hide, longest first.
#[derive(Clone, Debug)]
pub struct Secrets(Vec<String>);

impl Secrets {
    /// Those of our environment, and those that `command` assigns.
    pub fn around(command: &str) -> Self {
        let assignment = |word: &str| {
            let (name, value) = word.split_once('=')?;
            Some((name.to_owned(), value.trim_end_matches(';').to_owned()))
        };
        let words = shlex::split(command).unwrap_or_default();
        let mut secrets = Self::among(words.iter().filter_map(|word| assignment(word)));
        secrets.0.extend_from_slice(&FROM_ENVIRONMENT.0);
        secrets.0.sort_by_key(|value| std::cmp::Reverse(value.len()));
        secrets
    }

    fn among(variables: impl Iterator<Item = (String, String)>) -> Self {
        let secret = |(name, value): (String, String)| {
            let in_url = || Some(value.split_once("://")?.1.split_once('@')?.0.split_once(':')?.1);
            let is_budget = name.ends_with("_TOKENS") && value.parse::<u32>().is_ok();
            let is_secret = looks_secret(&name) && !is_budget;
            let secret = if is_secret { Some(value.as_str()) } else { in_url() };
            secret.filter(|secret| secret.len() >= SHORTEST).map(str::to_owned)
        };
        Self(variables.filter_map(secret).collect())
    }

    pub(crate) fn occur_in(&self, bytes: &[u8]) -> bool {
        self.0.iter().any(|value| bytes.contains_str(value))
    }

    /// Hides each value in `text`.
    pub fn mask(&self, text: &mut String) {
        for value in &self.0 {
            if text.contains(value) {
                *text = text.replace(value, MASK);
            }
        }
    }
}

/// `text` with the secrets of our environment, and any that it assigns, hidden.
pub fn masked(text: &str) -> String {
    let mut text = text.to_owned();
    Secrets::around(&text).mask(&mut text);
    text
}

fn looks_secret(name: &str) -> bool {
    let name = name.to_ascii_uppercase();
    let last_word = name.rsplit(['_', '-']).next().unwrap_or_default();
    let signs = ["SECRET", "TOKEN", "PASSWORD", "PASSWD", "PASSPHRASE", "CREDENTIAL", "APIKEY"];
    signs.iter().any(|sign| name.contains(sign))
        || name.contains("_KEY_")
        || matches!(last_word, "KEY" | "PASS" | "AUTH" | "DSN" | "COOKIE" | "PAT")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_secret_looking_values_are_hidden() {
        let line = "API_KEY='two words' DB=pg://me:hunter22@db MODE=verbose NO_TOKEN=1 pytest";
        assert_eq!(masked(line), "API_KEY='***' DB=pg://me:***@db MODE=verbose NO_TOKEN=1 pytest");
        assert_eq!(masked("MAX_TOKENS=100000 pytest"), "MAX_TOKENS=100000 pytest");
    }
}
