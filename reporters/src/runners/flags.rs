//! Reads a runner's arguments by its table of flags.

/// A runner's flags, by what they do to the result. A flag in no list counts as a setting.
///
/// An entry's ending tells which of the following words belong to it: `=` one, `=?` one unless
/// it is a flag, `=#` one if it is a number, `=+` all up to the next flag. `--flag=value` is
/// always understood. A `*` before that ending stands for the rest of a name.
#[derive(Debug)]
pub struct Flags {
    /// They change neither which tests run nor what it takes to pass.
    pub harmless: &'static [&'static str],
    /// They leave tests out.
    pub filters: &'static [&'static str],
    /// They add tests or checks. Where the value is a number, a higher one asks for more.
    pub stricter: &'static [&'static str],
    /// They forgive a failure, as retries do, unless their value is 0.
    pub laxer: &'static [&'static str],
    /// They can make a run pass that would fail, and fail one that would pass.
    pub settings: &'static [&'static str],
    /// They end the run at a failure.
    pub fail_fast: &'static [&'static str],
    /// No test runs.
    pub idle: &'static [&'static str],
    /// The command runs until it is stopped.
    pub watch: &'static [&'static str],
}

/// What a flag does.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Effect {
    Harmless,
    Filters,
    /// It leaves out tests by what an earlier run has seen, so no command that has it is whole.
    Incremental,
    Stricter,
    /// It switches a check off.
    Laxer,
    Setting,
    FailsFast,
    Idle,
    Watches,
}

/// A flag as a command gives it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Flag {
    pub name: String,
    pub values: Vec<String>,
    pub effect: Effect,
    /// The variable or the config key that holds it, if it is not on the command line.
    pub variable: Option<&'static str>,
}

/// A command's arguments, sorted.
#[derive(Debug, Default)]
pub struct Arguments {
    pub flags: Vec<Flag>,
    pub operands: Vec<String>,
}

impl Flags {
    pub const NONE: Self = Self {
        harmless: &[],
        filters: &[],
        stricter: &[],
        laxer: &[],
        settings: &[],
        fail_fast: &[],
        idle: &[],
        watch: &[],
    };

    /// Sorts `words` into flags and operands.
    pub fn read(&self, words: &[String]) -> Arguments {
        let mut arguments = Arguments::default();
        let mut rest = words;
        while let Some((word, tail)) = rest.split_first() {
            rest = tail;
            if !is_flag(word) {
                arguments.operands.push(word.clone());
            } else if word != "--" {
                for (name, attached) in self.unbundle(word) {
                    arguments.flags.push(self.flag(name, attached, &mut rest));
                }
            }
        }
        arguments
    }

    fn flag(&self, name: String, attached: Option<&str>, rest: &mut &[String]) -> Flag {
        let (effect, takes) = self.find(&name).unwrap_or((Effect::Setting, ""));
        let free = rest.iter().take_while(|word| !is_flag(word)).count();
        let next = rest.first().map_or("", String::as_str);
        let count = match takes {
            "=+" => free,
            _ if attached.is_some() => 0,
            "=" => rest.len().min(1),
            "=?" => free.min(1),
            "=#" => usize::from(next.parse::<u64>().is_ok()),
            _ => usize::from(matches!(next, "true" | "false")),
        };
        let taken = rest.split_off(..count).unwrap_or_default();
        let values: Vec<_> = attached.map(String::from).into_iter().chain(taken.to_vec()).collect();
        let switched_off = takes.is_empty() && values == ["false"];
        let effect = match effect {
            Effect::Idle | Effect::Watches | Effect::FailsFast if switched_off => Effect::Harmless,
            Effect::Stricter if switched_off => Effect::Laxer,
            Effect::Laxer if switched_off || values == ["0"] => Effect::Harmless,
            effect => effect,
        };
        Flag { name, values, effect, variable: None }
    }

    /// The flags in one word, such as `-xvk slow` or `--tb=short`, with any attached value.
    fn unbundle<'a>(&self, word: &'a str) -> Vec<(String, Option<&'a str>)> {
        let (name, value) = word.split_once('=').map_or((word, None), |(a, b)| (a, Some(b)));
        let whole = vec![(name.to_owned(), value)];
        if name.starts_with("--") || self.find(name).is_some() {
            return whole;
        }
        let mut bundle = Vec::new();
        for (at, letter) in word.char_indices().skip(1) {
            let name = format!("-{letter}");
            let Some((_, takes)) = self.find(&name) else { return whole };
            let tail = &word[at + letter.len_utf8()..];
            if !takes.is_empty() && !tail.is_empty() {
                bundle.push((name, Some(tail.trim_start_matches('='))));
                break;
            }
            bundle.push((name, None));
        }
        bundle
    }

    /// A flag's effect, and the ending of its entry.
    fn find(&self, name: &str) -> Option<(Effect, &'static str)> {
        let lists: [(&[&str], Effect); 9] = [
            (self.idle, Effect::Idle),
            (self.watch, Effect::Watches),
            (self.filters, Effect::Filters),
            (self.settings, Effect::Setting),
            (self.stricter, Effect::Stricter),
            (self.laxer, Effect::Laxer),
            (self.fail_fast, Effect::FailsFast),
            (self.harmless, Effect::Harmless),
            (&["--help", "--version"], Effect::Idle),
        ];
        let listed = lists.into_iter().find_map(|(entries, effect)| {
            entries.iter().find_map(|entry| {
                let (listed, takes) = entry.split_at(entry.find('=').unwrap_or(entry.len()));
                let matches = match listed.strip_suffix('*') {
                    Some(start) => name.starts_with(start),
                    None => same_name(listed, name),
                };
                matches.then_some((effect, takes))
            })
        });
        listed.or_else(|| {
            let (effect, _) = self.find(&format!("--{}", name.strip_prefix("--no-")?))?;
            match effect {
                Effect::Harmless | Effect::Laxer | Effect::FailsFast | Effect::Watches => {
                    Some((Effect::Harmless, ""))
                }
                Effect::Stricter => Some((Effect::Laxer, "")),
                _ => None,
            }
        })
    }
}

impl Flag {
    /// One that the command only implies.
    pub fn implied(name: &str, effect: Effect) -> Self {
        Self { name: name.to_owned(), values: Vec::new(), effect, variable: None }
    }

    /// Whether it goes by one of these names.
    pub fn is(&self, names: &[&str]) -> bool {
        names.iter().any(|name| same_name(name, &self.name))
    }

    /// Whether the two say the same.
    pub fn equals(&self, other: &Self) -> bool {
        same_name(&self.name, &other.name) && self.values == other.values
    }

    /// Whether its name says that it only changes what is shown or written down.
    pub fn only_shows(&self) -> bool {
        #[rustfmt::skip]
        const SIGNS: &[&str] = &[
            "verbos", "quiet", "silent", "color", "colour", "report", "output", "format", "summary",
            "header", "duration", "trace", "show", "json", "junit", "html", "diff", "progress",
            "locals", "warning", "cov", "count", "cache",
        ];
        let name = self.name.to_lowercase();
        self.is(&["-q", "-v", "-r", "-R", "-l", "--tb", "run", "--run", "discover"])
            || SIGNS.iter().any(|sign| name.contains(sign))
    }

    /// Its first value, or nothing.
    pub fn value(&self) -> &str {
        self.values.first().map_or("", String::as_str)
    }

    /// The flag with its values.
    pub fn typed(&self) -> String {
        [std::slice::from_ref(&self.name), &self.values].concat().join(" ")
    }

    /// The flag as a message names it.
    pub fn shown(&self) -> String {
        match self.variable {
            Some(variable) if variable != self.name => format!("`{}` in {variable}", self.name),
            _ => format!("`{}`", self.name),
        }
    }
}

fn is_flag(word: &str) -> bool {
    word.len() > 1 && word.starts_with('-')
}

/// Many runners take `--runInBand` and `--run-in-band` alike.
fn same_name(a: &str, b: &str) -> bool {
    fn letters(name: &str) -> impl Iterator<Item = u8> {
        name.bytes().filter(|byte| *byte != b'-').map(|byte| byte.to_ascii_lowercase())
    }
    a == b || (a.starts_with("--") && b.starts_with("--") && letters(a).eq(letters(b)))
}

/// Spells those words after `--` that are `narrowing` as values of the runner's `filter` flag.
pub fn filters_after_dashes(
    mut words: Vec<String>,
    filter: &str,
    narrowing: fn(&str) -> bool,
) -> Vec<String> {
    let passed_on = words.iter_mut().skip_while(|word| *word != "--").skip(1);
    passed_on.filter(|word| narrowing(word)).for_each(|word| *word = format!("{filter}={word}"));
    words
}
