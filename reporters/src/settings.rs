//! Reading a runner's config file, whatever its format, as a flat list of settings.

use greenlatch_model::files::{extension, is_code, name};
use greenlatch_model::syntax::Setting;
use greenlatch_model::text::without_bom;
use quick_xml::events::Event;
use serde_json::Value;

/// The key of flags that a config adds to every run.
pub const FLAGS_KEY: &str = "addopts";

#[derive(Default)]
struct Reader {
    keys: Vec<String>,
    settings: Vec<Setting>,
}

/// `None` if the file does not parse.
pub fn read(path: &str, text: &str) -> Option<Vec<Setting>> {
    let (text, mut reader) = (without_bom(text).replace("\r\n", "\n"), Reader::default());
    if text.trim().is_empty() {
        return Some(Vec::new());
    }
    match (name(path), &*extension(path)) {
        (_, "json" | "jsonc") | (".nycrc" | ".c8rc" | ".eslintrc", _) => {
            reader.tree(&jsonc_parser::parse_to_serde_value(&text, &Default::default()).ok()?)
        }
        (_, "toml") => reader.tree(&toml::from_str(&text).ok()?),
        (_, "xml" | "dist") => reader.xml(&text)?,
        (_, "ini" | "cfg" | "yml" | "yaml")
        | (".coveragerc" | ".taprc" | ".flake8" | ".pylintrc" | "pylintrc", _) => {
            reader.lines(&text)
        }
        (_, "gradle" | "kts") => reader.gradle(&text),
        ("Makefile" | "justfile" | "Justfile", _) => reader.recipes(&text),
        _ if is_code(path) => return greenlatch_syntax::code::settings(path, &text),
        _ => text.lines().for_each(|line| reader.add(FLAGS_KEY, line)),
    }
    Some(reader.settings)
}

/// The same, with all the keys that lead to a value in YAML.
pub fn read_nested(path: &str, text: &str) -> Option<Vec<Setting>> {
    if !matches!(&*extension(path), "yml" | "yaml") {
        return read(path, text);
    }
    let mut reader = Reader::default();
    reader.tree(&serde_norway::from_str(without_bom(text)).ok()?);
    Some(reader.settings)
}

/// Whether two texts of a manifest may need different lock files.
pub fn differ_in_what_is_locked(path: &str, texts: [&str; 2]) -> bool {
    const LOCKED: [&str; 10] = [
        "depend",
        "require",
        "version",
        "source",
        "workspace",
        "overrides",
        "resolutions",
        "pnpm",
        "patch",
        "features",
    ];
    let locked = |text| {
        let mut all = read(path, text).filter(|_| matches!(&*extension(path), "json" | "toml"))?;
        all.retain(|it| it.key() == "name" || LOCKED.iter().any(|word| it.is_under(word)));
        Some(all)
    };
    locked(texts[0]).zip(locked(texts[1])).is_none_or(|(old, new)| old != new)
}

impl Reader {
    fn value(&mut self, value: &str) {
        if !value.trim().is_empty() {
            self.settings.push(Setting { keys: self.keys.clone(), value: value.trim().to_owned() });
        }
    }

    fn under(&mut self, key: &str, read: impl FnOnce(&mut Self)) {
        self.keys.push(key.to_owned());
        read(self);
        self.keys.pop();
    }

    fn add(&mut self, key: &str, value: &str) {
        self.under(key, |reader| reader.value(value));
    }

    fn tree(&mut self, value: &Value) {
        match value {
            Value::Object(entries) => {
                entries.iter().for_each(|(key, value)| self.under(key, |reader| reader.tree(value)))
            }
            Value::Array(items) if self.keys.last().is_some_and(|key| key == FLAGS_KEY) => {
                self.value(
                    &shlex::try_join(items.iter().filter_map(Value::as_str)).unwrap_or_default(),
                );
            }
            Value::Array(items) => items.iter().for_each(|item| self.tree(item)),
            Value::String(text) => self.value(text),
            other => self.value(&other.to_string()),
        }
    }

    fn xml(&mut self, text: &str) -> Option<()> {
        let mut events = quick_xml::Reader::from_str(text);
        let mut content = String::new();
        loop {
            match events.read_event().ok()? {
                Event::Start(tag) => {
                    self.keys.push(tag.name().as_ref().to_owned());
                    content.clear();
                }
                Event::Text(piece) => content.push_str(&piece),
                Event::End(_) => {
                    self.value(&content);
                    // A Maven plug-in's settings are told by the name that comes before them.
                    if self.keys.pop()? == "artifactId" {
                        *self.keys.last_mut()? = content.trim().to_owned();
                    }
                    content.clear();
                }
                Event::Eof => return Some(()),
                _ => {}
            }
        }
    }

    /// INI, and YAML as far as Mocha's needs it.
    fn lines(&mut self, text: &str) {
        let mut key = "";
        for line in text.lines().filter(|line| !line.trim_start().starts_with(['#', ';'])) {
            let line = line.split(" #").next().unwrap_or(line);
            let entry = line.split_once(['=', ':']).filter(|_| !line.starts_with([' ', '\t', '-']));
            let value = entry.map_or(line, |(_, value)| value).trim().trim_start_matches("- ");
            key = entry.map_or(key, |(key, _)| key.trim());
            if line.starts_with('[') {
                self.keys = vec![line.trim().trim_matches(['[', ']']).to_owned()];
            } else if matches!(key, FLAGS_KEY | "commands") {
                self.add(key, value);
            } else {
                let items =
                    value.split([' ', ',']).map(|item| item.trim_matches(['\'', '"', '[', ']']));
                items.for_each(|item| self.add(key, item));
            }
        }
    }

    fn gradle(&mut self, text: &str) {
        for line in text.lines().map(str::trim).filter(|line| !line.starts_with("//")) {
            let (key, value) = line.split_once([' ', '(', '=']).unwrap_or((line, ""));
            if line.ends_with('{') {
                self.keys.push(line.to_owned());
            } else if line.starts_with('}') {
                self.keys.pop();
            } else {
                let value = value.trim_matches([' ', '=', '\'', '"', '(', ')']);
                self.add(key.rsplit('.').next().unwrap_or(key), value);
            }
        }
    }

    /// A Makefile's or a justfile's recipes, as scripts. What one depends on is run by `make`.
    fn recipes(&mut self, text: &str) {
        let (mut target, text) = ("", text.replace("\\\n", " "));
        self.keys.push("scripts".to_owned());
        for line in text.lines() {
            let command = line.trim().trim_start_matches('@');
            if command.starts_with('#') {
            } else if !line.starts_with([' ', '\t']) {
                let (head, needs) = line.split_once(':').unwrap_or_default();
                target = head.split_whitespace().next().unwrap_or_default();
                let needs = needs.split('#').next().unwrap_or_default().split_whitespace();
                needs.for_each(|need| self.add(target, &format!("make {need}")));
            } else if let Some(ignored) = command.strip_prefix('-') {
                self.add(target, &format!("{ignored} || true"));
            } else {
                self.add(target, command);
            }
        }
    }
}
