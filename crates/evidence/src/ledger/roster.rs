//! The tests of a suite's last full run, by name.

use anyhow::Result;
use greenlatch_model::report::{Report, TestState};
use indexmap::IndexMap;

use super::failures::base_name;
use crate::store::{self, Locked, VERSION, Versioned};

pub(super) const ROSTER: &str = "roster.json";

/// How many tests of each base name ran, and how many were skipped. Counting by name alone makes a
/// moved test the same test.
pub(super) type Roster<Name> = IndexMap<Name, (u32, u32), foldhash::fast::RandomState>;

/// `None` where the report does not name its passing tests.
fn of(report: &Report) -> Option<Roster<&str>> {
    let mut roster = Roster::with_capacity_and_hasher(report.tests.len(), Default::default());
    for test in report.names_passes().then_some(&report.tests)? {
        let (ran, skipped) = roster.entry(base_name(&test.name)).or_default();
        *(if test.state == TestState::Skipped { skipped } else { ran }) += 1;
    }
    Some(roster)
}

/// The stored roster. Most runs have the same tests as the last, and then it need not be parsed.
pub(super) enum Earlier {
    Unknown,
    Same,
    Other(Roster<String>),
}

/// A run's roster beside the stored one.
pub(super) struct Rosters<'a> {
    pub now: Option<Roster<&'a str>>,
    pub earlier: Earlier,
    encoded: Vec<u8>,
}

impl<'a> Rosters<'a> {
    pub fn read(locked: &Locked<'_>, file: &str, report: &'a Report) -> Result<Self> {
        let now = of(report);
        let encoded = serde_json::to_vec(&Versioned { version: VERSION, data: &now })?;
        let stored = store::read_plain(&locked.store.path(file)).unwrap_or_default();
        let earlier = if stored == encoded {
            Earlier::Same
        } else if let Ok(Versioned { version: VERSION, data }) = serde_json::from_slice(&stored) {
            Earlier::Other(data)
        } else {
            Earlier::Unknown
        };
        Ok(Self { now, earlier, encoded })
    }

    /// How many tests of this name ran the last time, if any was there.
    pub fn ran_before(&self, name: &str) -> Option<u32> {
        let counts = match &self.earlier {
            Earlier::Unknown => None,
            Earlier::Same => self.now.as_ref()?.get(name),
            Earlier::Other(roster) => roster.get(name),
        };
        counts.map(|(ran, _)| *ran)
    }

    pub fn save(&self, locked: &Locked<'_>, file: &str) -> Result<()> {
        match (&self.now, &self.earlier) {
            (None, _) => locked.remove(file),
            (_, Earlier::Same) => Ok(()),
            _ => locked.write_with(file, |to| std::io::Write::write_all(to, &self.encoded)),
        }
    }
}
