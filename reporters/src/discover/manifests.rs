//! Manifests as data, and a word to the user about each one that we can't use.

use greenlatch_model::files::extension;
use greenlatch_model::globs::is_within;
use greenlatch_model::text::{one_line, position};
use quick_xml::events::Event;
use serde_json::Value;

use super::{Discovery, Ecosystem, Part};
use crate::folder::Folder;

/// The manifests that discovery reads as data.
#[rustfmt::skip]
const READ: &[&str] = &[
    "package.json", "pnpm-workspace.yaml", "lerna.json", "Cargo.toml", "pyproject.toml", "Pipfile",
    "hatch.toml", "tox.toml", "pixi.toml", "composer.json", "pom.xml", "go.mod", "mise.toml",
    ".mise.toml", "Taskfile.yml", "Taskfile.yaml", ".gitlab-ci.yml", ".csproj", ".fsproj",
];

/// The names and endings of manifests from which no suite may have come.
#[rustfmt::skip]
const OTHERS: &[&str] = &[
    "mix.exs", "Package.swift", "build.zig", "CMakeLists.txt", "meson.build", "configure.ac",
    "pubspec.yaml", "build.sbt", "build.mill", "build.sc", "build.xml", "MODULE.bazel", "WORKSPACE",
    "stack.yaml", ".cabal", "dune-project", "rebar.config", "project.clj", "deps.edn",
    "Project.toml", "DESCRIPTION", "Makefile.PL", "Build.PL", "dist.ini", ".rockspec", "shard.yml",
    "gleam.toml", ".nimble", "foundry.toml", "elm.json", "dub.json", "dub.sdl", "v.mod", "fpm.toml",
    "deno.json", "deno.jsonc", "spago.yaml", "lakefile.lean", "lakefile.toml", "SConstruct",
    "xmake.lua", ".xcodeproj",
];

fn is_among(list: &[&str], name: &str) -> bool {
    list.iter().any(|own| name == *own || (own.starts_with('.') && name.ends_with(own)))
}

/// Whether the folder has a manifest that we may speak of.
pub(super) fn are_in(folder: &Folder) -> bool {
    folder.files().any(|name| is_among(READ, name) || is_among(OTHERS, name))
}

/// Names the folder's manifests that don't parse, and keeps those of other kinds for [`unknown`].
pub(super) fn check(folder: &Folder, discovery: &mut Discovery) {
    for name in folder.files().filter(|name| is_among(READ, name)) {
        if let Err(fault) = parse(name, &folder.read(name)) {
            let (path, fault) = (folder.join(name), one_line(&fault, 160));
            discovery.broken.push(format!(
                "{path} can't be read: {fault}. Correct it, then run `greenlatch init` again."
            ));
        }
    }
    let other = folder.files().chain(folder.folders()).find(|name| is_among(OTHERS, name));
    discovery.other_manifests.extend(other.map(|name| (folder.dir.clone(), name.to_owned())));
}

/// Names the topmost manifests in whose folders no suite was found.
pub(super) fn unknown(discovery: &mut Discovery) {
    let mut seen: Vec<(String, String)> = Vec::new();
    for (dir, name) in std::mem::take(&mut discovery.other_manifests) {
        let is_inside = |(top, own): &(String, String)| *own == name && is_within(&dir, top);
        let holds_it = |part: &Part| {
            part.dir == dir || (part.ecosystem == Ecosystem::Other && is_within(&dir, &part.dir))
        };
        let has_suite = discovery.parts.iter().any(|it| !it.suites.is_empty() && holds_it(it));
        if !has_suite && !seen.iter().any(is_inside) {
            let path = if dir.is_empty() { name.clone() } else { format!("{dir}/{name}") };
            discovery.note(format!(
                "No test command is known for {path}. If it has tests, add a [[suite]] for them."
            ));
        }
        seen.push((dir, name));
    }
}

/// A JSON, TOML or YAML file of the folder; null if it is missing or broken.
pub fn data(folder: &Folder, name: &str) -> Value {
    folder.has(name).then(|| parse(name, &folder.read(name)).ok()).flatten().unwrap_or_default()
}

fn parse(name: &str, text: &str) -> Result<Value, String> {
    let at = |offset: usize, fault: &str| format!("{fault} at line {}", position(text, offset).0);
    match &*extension(name) {
        "json" => serde_json::from_str(text).map_err(|error| error.to_string()),
        "yml" | "yaml" => {
            let mut yaml: serde_norway::Value =
                serde_norway::from_str(text).map_err(|error| error.to_string())?;
            let _ = yaml.apply_merge();
            Ok(serde_json::to_value(yaml).unwrap_or_default())
        }
        "mod" if text.lines().any(|line| line.starts_with("module")) => Ok(Value::Null),
        "mod" => Err("it has no `module` line".to_owned()),
        "xml" | "csproj" | "fsproj" => {
            let (mut reader, mut open) = (quick_xml::Reader::from_str(text), 0);
            loop {
                match reader.read_event() {
                    Ok(Event::Start(_)) => open += 1,
                    Ok(Event::End(_)) => open -= 1,
                    Ok(Event::Eof) if open == 0 => return Ok(Value::Null),
                    Ok(Event::Eof) => return Err("an element is not closed".to_owned()),
                    Ok(_) => {}
                    Err(error) => {
                        return Err(at(reader.error_position() as usize, &error.to_string()));
                    }
                }
            }
        }
        _ => toml::from_str(text).map_err(|error: toml::de::Error| {
            at(error.span().map_or(0, |span| span.start), error.message())
        }),
    }
}

/// The keys and values of a table.
pub fn entries(table: &Value) -> impl Iterator<Item = (&str, &Value)> {
    table.as_object().into_iter().flatten().map(|(key, value)| (key.as_str(), value))
}

/// The items of a list, where a single value is a list of one.
pub fn items(list: &Value) -> impl Iterator<Item = &Value> {
    match list {
        Value::Null => [].iter(),
        Value::Array(items) => items.iter(),
        one => std::slice::from_ref(one).iter(),
    }
}

/// A string, a number or a boolean as text.
pub fn text(value: &Value) -> Option<String> {
    match value {
        Value::String(text) => Some(text.clone()),
        Value::Number(_) | Value::Bool(_) => Some(value.to_string()),
        _ => None,
    }
}
