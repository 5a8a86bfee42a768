//! Tells the secrets among variables, in commands and in `.env` files. Each value is read where it
//! stands, so that a stray quote elsewhere hides none.

use std::ops::Range;

use greenlatch_model::files;
use greenlatch_model::tooling::holds_settings;

/// Shorter values, such as `1` and `true`, are switches, and masking them would garble text.
const SHORTEST: usize = 6;
/// The same for one line of a longer value, and for a URL's user with no password.
const SHORTEST_PART: usize = 16;

/// The same for letters and digits that are taken for a key by their look alone.
const SHORTEST_KEY: usize = 16;

fn is_model(name: &str) -> bool {
    ["example", "sample", "template", "dist"].iter().any(|it| name.contains(it))
}

/// Whether the file holds secrets in another form than a `.env` file's.
pub fn is_key_file(name: &str) -> bool {
    const STARTS: [&str; 7] =
        ["secrets", ".secrets", "credentials", ".npmrc", ".pypirc", ".netrc", "local.settings"];
    STARTS.iter().any(|start| name.starts_with(start))
        && !is_model(name)
        && !name.contains("baseline")
}

pub fn is_env_file(name: &str) -> bool {
    (name.starts_with(".env") || name.ends_with(".env") || name == ".dev.vars") && !is_model(name)
}

/// The files from which a command takes variables.
pub fn env_files_of(command: &str) -> Vec<&str> {
    let ends_word = |c: char| c.is_whitespace() || "=;&|()<'\"".contains(c);
    let words: Vec<_> = command.split(ends_word).filter(|word| !word.is_empty()).collect();
    let is_loaded = |pair: &&[&str]| {
        matches!(pair[0], "source" | "." | "--env-file" | "--envfile")
            || is_env_file(files::name(pair[1]))
    };
    words.windows(2).filter(is_loaded).map(|pair| pair[1]).take(16).collect()
}

/// Also those that a connection string or a URL's query assigns.
pub fn in_variable(name: &str, value: &str) -> Vec<String> {
    // A path or a list may hold a hash, so only a value that is a key by itself goes by its look.
    let is_one_word = value.chars().all(|c| c.is_ascii_alphanumeric() || "_-+=".contains(c));
    let is_key = is_one_word && keys_in(value).next().is_some();
    [in_value(if is_key { "KEY" } else { name }, value), in_command(value)].concat()
}

fn in_value(name: &str, value: &str) -> Vec<String> {
    let mut found: Vec<_> = url_passwords(value).map(|place| value[place].to_owned()).collect();
    let is_budget = name.to_ascii_uppercase().ends_with("TOKENS") && value.parse::<u32>().is_ok();
    let is_route = (name.ends_with("URL") || name == "PWD") && value.starts_with('/');
    if looks_secret(name) && !is_budget && !is_route && value.len() >= SHORTEST {
        // A runner indents, escapes or cuts a value of several lines.
        let lines = value.lines().flat_map(|line| line.split(r"\n")).map(str::trim);
        let parts = lines.filter(|it| it.len() >= SHORTEST_PART && !it.starts_with("-----"));
        found.extend(parts.chain(keys_in(value)).chain([value]).map(str::to_owned));
    }
    found
}

pub fn in_command(command: &str) -> Vec<String> {
    let ends_value = |c: char| c.is_whitespace() || ";&|<>)'\"".contains(c);
    let mut found = in_value("", command);
    found.extend(issued_tokens(command).map(str::to_owned));
    found.extend(logins(command).map(str::to_owned));
    // A header or a JSON field. Prose has colons too, so the value must look the part.
    for (at, _) in command.match_indices(':') {
        let words = command[at + 1..].trim_start_matches([' ', '"', '\'', '\\']).split(ends_value);
        let mut words =
            words.take(2).skip_while(|it| ["token", "basic"].contains(&&*it.to_lowercase()));
        let name = name_before(command[..at].trim_end_matches(['"', '\'', '\\']));
        if !name.contains('.') && looks_secret(name) {
            let value =
                words.next().map(|it| it.trim_end_matches(['\\', ','])).filter(|it| is_mixed(it));
            found.extend(in_value(name, value.unwrap_or_default()));
        }
    }
    for (at, gap) in command.match_indices(['=', ' ', '\t']) {
        let (name, rest) = (name_before(&command[..at]), &command[at + 1..]);
        let is_option = name.starts_with("--") && !name.starts_with("--no-");
        let takes_value = match gap {
            "=" => looks_secret(name),
            _ => name == "Bearer" || (is_option && looks_secret(name)),
        };
        let rest = if gap == "=" { rest } else { rest.trim_start_matches([' ', '\t', '\\', '\n']) };
        if takes_value && (gap == "=" || !rest.starts_with('-')) {
            let value = quoted(rest).or_else(|| rest.split(ends_value).next()).unwrap_or_default();
            let is_computed = !rest.starts_with('\'') && value.starts_with(['$', '`']);
            found.extend(in_value(name, if is_computed { "" } else { value }));
        }
    }
    found
}

pub fn in_env_file(text: &str) -> Vec<String> {
    let (mut found, mut rest) = (in_key_file(text), text);
    while let Some(line) = rest.split_inclusive(['\n', '\r']).next() {
        if let Some((before, after)) = line.split_once(['=', ':']) {
            let from_value = rest[before.len() + 1..].trim_start_matches([' ', '\t']);
            let bare = || {
                after
                    .split(" #")
                    .flat_map(|it| it.split("\t#"))
                    .next()
                    .unwrap_or_default()
                    .trim()
                    .trim_matches('`')
            };
            let value = quoted(from_value).unwrap_or_else(bare);
            found.extend(in_variable(name_before(before.trim_end()), value));
        }
        rest = &rest[line.len()..];
    }
    found
}

/// In a file that is kept for secrets, whatever looks like a key is one.
pub fn in_key_file(text: &str) -> Vec<String> {
    keys_in(text).map(str::to_owned).collect()
}

/// Whether a file of this name may hold secrets among other settings.
pub fn may_hold_some(name: &str) -> bool {
    const ENDINGS: [&str; 4] = ["json", "tfvars", "py", "sh"];
    let is_local_script =
        files::is_code(name) && ["local", "conf"].iter().any(|it| name.contains(it));
    holds_settings(name)
        || is_local_script
        || ENDINGS.contains(&&*files::extension(name))
        || is_private_key(name)
}

fn is_private_key(name: &str) -> bool {
    match &*files::extension(name) {
        "pem" | "key" | "token" => true,
        "txt" | "" => looks_secret(name.trim_end_matches(".txt")),
        _ => false,
    }
}

/// In a file of settings, a secret has both the name and the look of one.
pub fn in_settings(name: &str, text: &str) -> Vec<String> {
    if is_private_key(name) {
        return [in_key_file(text), in_value("KEY", text.trim())].concat();
    }
    let mut found = in_value("", text);
    found.extend(issued_tokens(text).map(str::to_owned));
    for (at, _) in text.match_indices([':', '=']) {
        let name = name_before(text[..at].trim_end_matches([' ', '"', '\'']));
        if looks_secret(name) {
            let rest = text[at + 1..].trim_start_matches(' ');
            let value = quoted(rest).or_else(|| rest.split(char::is_whitespace).next());
            found.extend(in_value(name, value.filter(|it| is_mixed(it)).unwrap_or_default()));
        }
    }
    found
}

/// Long runs of letters and digits. One may be a commit's id, which our own records hold too.
fn keys_in(text: &str) -> impl Iterator<Item = &str> {
    let is_commit = |run: &str| run.len() == 40 && run.bytes().all(|it| it.is_ascii_hexdigit());
    let is_word =
        |run: &str| run.split(|c: char| c.is_ascii_digit()).filter(|it| !it.is_empty()).count() < 3;
    let runs = text.split(|c: char| !c.is_ascii_alphanumeric());
    runs.filter(move |run| run.len() >= SHORTEST_KEY && !is_word(run) && !is_commit(run))
}

pub fn is_mixed(word: &str) -> bool {
    word.len() >= 8
        && word.contains(|c: char| c.is_ascii_digit())
        && word.contains(char::is_alphabetic)
}

/// The passwords in `curl -u name:password`, `mysql -ppassword` and their like.
fn logins(command: &str) -> impl Iterator<Item = &str> {
    let words: Vec<_> =
        command.split([' ', '\t', '\n', ';', '"', '\'']).filter(|it| !it.is_empty()).collect();
    let is_for_mysql = command.contains("mysql") || command.contains("mariadb");
    let passwords = words.windows(2).filter_map(|pair| match pair[0] {
        "-u" | "--user" if command.contains("curl") => Some(pair[1].split_once(':')?.1),
        "-a" if command.contains("redis-cli") => Some(pair[1]),
        "-p" if (command.contains(" login") || command.contains("sshpass"))
            && is_mixed(pair[1]) =>
        {
            Some(pair[1])
        }
        // As in `aws configure set aws_secret_access_key VALUE`.
        name if looks_secret(name) && keys_in(pair[1]).next().is_some() => Some(pair[1]),
        _ => pair[1].strip_prefix("-p").filter(|_| is_for_mysql),
    });
    Vec::from_iter(passwords.filter(|it| it.len() >= SHORTEST && !it.starts_with('$'))).into_iter()
}

/// Where the passwords of the URLs in `text` stand.
pub fn url_passwords(text: &str) -> impl Iterator<Item = Range<usize>> {
    // Most texts have no `@`, which is much quicker to tell.
    let text = if text.contains('@') { text } else { "" };
    text.match_indices("://").filter_map(|(at, sign)| {
        let start = at + sign.len();
        let ends_host = |c: char| c.is_whitespace() || "/\"'`,<>\\".contains(c);
        let (user, _) = text[start..].split(ends_host).next()?.rsplit_once('@')?;
        let (from, shortest) = user.find(':').map_or((0, SHORTEST_PART), |it| (it + 1, SHORTEST));
        (user.len() - from >= shortest).then_some(start + from..start + user.len())
    })
}

/// The keys that show by their start who issued them, whatever they are called.
fn issued_tokens(text: &str) -> impl Iterator<Item = &str> {
    #[rustfmt::skip]
    const STARTS: &[&str] = &[
        "ghp_",
        "gho_",
        "ghs_",
        "github_pat_",
        "glpat-",
        "sk-",
        "sk_live_",
        "sk_test_",
        "xoxb-",
        "xoxp-",
        "AKIA",
        "AIza",
        "ASIA", "ghu_", "hf_", "npm_", "pypi-", "rk_live_", "whsec_", "gsk_", "xapp-", "eyJ",
    ];
    let words = text.split(|c: char| !c.is_ascii_alphanumeric() && !matches!(c, '_' | '-' | '.'));
    words.map(|word| word.trim_end_matches('.')).filter(|word| {
        word.len() >= 20
            // These also start ordinary names.
            && (!["hf_", "npm_", "pypi-"].iter().any(|it| word.starts_with(it)) || keys_in(word).next().is_some())
            && STARTS.iter().any(|start| word.starts_with(start))
            && word.contains(|c: char| c.is_ascii_digit())
    })
}

fn name_before(text: &str) -> &str {
    let is_in_name = |c: char| c.is_ascii_alphanumeric() || matches!(c, '_' | '-' | '.');
    &text[text.trim_end_matches(is_in_name).len()..]
}

/// What stands between the quotes with which `text` begins.
fn quoted(text: &str) -> Option<&str> {
    let text = text.strip_prefix("$'").map_or(text, |_| &text[1..]);
    let quote = text.chars().next().filter(|first| matches!(first, '"' | '\''))?;
    let mut ends = text.match_indices(quote).skip(1).map(|(at, _)| at);
    Some(&text[1..ends.find(|at| quote == '\'' || !text[..*at].ends_with('\\'))?])
}

fn looks_secret(name: &str) -> bool {
    const SIGNS: [&str; 10] = [
        "SECRET",
        "TOKEN",
        "PASSWORD",
        "PASSWD",
        "PASSPHRASE",
        "CREDENTIAL",
        "APIKEY",
        "BEARER",
        "WEBHOOK",
        "_KEY_",
    ];
    let name = name.to_ascii_uppercase().replace(['-', '.'], "_");
    match name
        .trim_end_matches(|c: char| c.is_ascii_digit() || c == '_')
        .rsplit('_')
        .next()
        .unwrap_or_default()
    {
        "PW" | "SALT" | "AUTHORIZATION" | "PRIVATEKEY" | "ACCESSKEY" => true,
        "KEY" | "PASS" | "AUTH" | "DSN" | "COOKIE" | "PAT" | "PWD" => true,
        "FILE" | "PATH" | "DIR" | "TYPE" | "NAME" | "ALGORITHM" => false,
        _ => SIGNS.iter().any(|sign| name.contains(sign)),
    }
}
