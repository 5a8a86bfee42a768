//! The tests of a suite's last full run, by name.

use anyhow::Result;
use greenlatch_model::report::{Report, TestState};
use indexmap::IndexMap;

use super::failures::base_name;
use crate::plain::read_plain;
use crate::store::Locked;
use crate::version::{self, VERSION, Versioned};

pub(super) const TEST_LIST: &str = "roster.json";

/// How many tests of each base name ran, and how many were skipped. Counting by name alone makes a
/// moved test the same test.
pub(super) type TestList<Name> = IndexMap<Name, (u32, u32), foldhash::fast::RandomState>;

/// `None` where the report does not name its passing tests.
fn of(report: &Report) -> Option<TestList<&str>> {
    let mut list = TestList::with_capacity_and_hasher(report.tests.len(), Default::default());
    for test in report.names_passes().then_some(&report.tests)? {
        let (ran, skipped) = list.entry(base_name(&test.name)).or_default();
        *(if test.state == TestState::Skipped { skipped } else { ran }) += 1;
    }
    Some(list)
}

/// The stored list. Most runs have the same tests as the last, and then it need not be parsed.
pub(super) enum Earlier {
    Unknown,
    Same,
    Other(TestList<String>),
}

/// A run's list beside the stored one.
pub(super) struct TestLists<'a> {
    pub now: Option<TestList<&'a str>>,
    pub earlier: Earlier,
    encoded: Vec<u8>,
}

impl<'a> TestLists<'a> {
    pub fn read(locked: &Locked<'_>, file: &str, report: &'a Report) -> Result<Self> {
        let now = of(report);
        let encoded = serde_json::to_vec(&Versioned { version: VERSION, data: &now })?;
        let stored = read_plain(&locked.store.path(file)).unwrap_or_default();
        let earlier = if stored == encoded {
            Earlier::Same
        } else {
            version::decode(file, &stored).map_or(Earlier::Unknown, Earlier::Other)
        };
        Ok(Self { now, earlier, encoded })
    }

    /// How many tests of this name ran the last time, if any was there.
    pub fn ran_before(&self, name: &str) -> Option<u32> {
        let counts = match &self.earlier {
            Earlier::Unknown => None,
            Earlier::Same => self.now.as_ref()?.get(name),
            Earlier::Other(list) => list.get(name),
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
