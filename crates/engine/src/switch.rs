//! tdd-guard's `config.json`, where both tools keep "on or off".

use std::fs;
use std::io::ErrorKind;

use anyhow::{Context, Result};

use greenlatch_evidence::store::{Locked, PATIENT, Store};
use greenlatch_model::files::DATA_DIR;
use greenlatch_model::rule::{Effect, RuleId};
use greenlatch_model::waiver::Pause;
use greenlatch_model::{Timestamp, text};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

const FILE: &str = "config.json";
const PAUSE: &str = "greenlatchPause";

/// The keys that we honour.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Switch {
    pub guard_enabled: bool,
    pub ignore_patterns: Vec<String>,
    /// The one key that is ours.
    #[serde(rename = "greenlatchPause", skip_serializing_if = "Option::is_none")]
    pub pause: Option<Pause>,
}

impl Default for Switch {
    fn default() -> Self {
        Self { guard_enabled: true, ignore_patterns: Vec::new(), pause: None }
    }
}

impl Switch {
    /// The pause, unless its time is up.
    pub fn pause_in_force(&self) -> Option<Pause> {
        self.pause.filter(|pause| Timestamp::now() < pause.until)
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
    keys.shift_remove(PAUSE);
    locked.write_json(FILE, &keys)?;
    let (outcome, sentence) = match on {
        true => (Effect::On, "greenlatch is on."),
        false => (Effect::Off, "greenlatch is off in this project until `greenlatch on`."),
    };
    locked.note_decision(RuleId::User, outcome, sentence);
    Ok(sentence)
}

/// Begins or ends a pause. One that begins takes the place of `off`, which would never end.
pub fn set_pause(locked: &Locked<'_>, pause: Option<Pause>) -> Result<()> {
    let mut keys: Map<String, Value> = read_as(locked.store)?;
    keys.shift_remove(PAUSE);
    if let Some(pause) = pause {
        keys.insert("guardEnabled".to_owned(), true.into());
        keys.insert(PAUSE.to_owned(), serde_json::to_value(pause)?);
    }
    locked.write_json(FILE, &keys)
}
