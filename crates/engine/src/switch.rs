//! tdd-guard's `config.json`, where both tools keep "on or off".

use std::fs;
use std::io::ErrorKind;

use anyhow::{Context, Result};

use greenlatch_evidence::store::{PATIENT, Store};
use greenlatch_model::files::DATA_DIR;
use greenlatch_model::rule::{Effect, RuleId};
use greenlatch_model::text;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

const FILE: &str = "config.json";

/// The keys that we honour.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Switch {
    pub guard_enabled: bool,
    pub ignore_patterns: Vec<String>,
}

impl Default for Switch {
    fn default() -> Self {
        Self { guard_enabled: true, ignore_patterns: Vec::new() }
    }
}

pub fn read(store: &Store) -> Result<Switch> {
    read_as(store)
}

fn read_as<T: DeserializeOwned + Default>(store: &Store) -> Result<T> {
    let parsed = match fs::read_to_string(store.path(FILE)) {
        Ok(text) => serde_json::from_str(text::without_bom(&text)).map_err(anyhow::Error::from),
        Err(error) if matches!(error.kind(), ErrorKind::NotFound | ErrorKind::NotADirectory) => {
            Ok(T::default())
        }
        Err(error) => Err(error.into()),
    };
    parsed.with_context(|| format!("{DATA_DIR}/{FILE} can't be read; correct or delete it"))
}

/// Turns the rules on or off, keeping the file's other keys, and says so.
pub fn set(store: &Store, on: bool) -> Result<&'static str> {
    let locked = store.lock(PATIENT)?;
    let mut keys: Map<String, Value> = read_as(store)?;
    keys.insert("guardEnabled".to_owned(), on.into());
    locked.write_json(FILE, &keys)?;
    let (outcome, sentence) = match on {
        true => (Effect::On, "greenlatch is on."),
        false => (Effect::Off, "greenlatch is off in this project until `greenlatch on`."),
    };
    locked.note_decision(RuleId::User, outcome, sentence);
    Ok(sentence)
}
