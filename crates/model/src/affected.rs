//! Which tests a change can reach. They are picked by the unit that a runner takes by name: a test
//! file, or a package.

use std::collections::BTreeMap;
use std::fmt::{self, Display, Formatter};

use serde::{Deserialize, Serialize};

use crate::RelPath;
use crate::text::{counted, one_line};

/// The cause given for `greenlatch run --affected`, which ends well only if those tests pass.
pub const AFFECTED_ONLY: &str = "limited to the affected tests";

/// What used what in a full run: tests, fixtures, modules and functions.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Trace {
    /// Their names, as the runner's tracer gives them.
    pub nodes: Vec<String>,
    /// For each, the positions of those that it used.
    pub uses: Vec<Vec<usize>>,
}

/// The units that must pass, each with the first reason that was found; or why all tests must.
pub type Reach = Result<BTreeMap<String, Why>, Untraced>;

/// Why a unit must pass.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Why {
    /// It holds or uses this changed file.
    Reaches(RelPath),
    /// It starts programs or loads code in ways that can't be followed.
    Opaque,
    /// It has a failure that is still open.
    Failing,
}

/// Why all of a suite's tests must pass.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[expect(missing_docs, reason = "the wording says it")]
pub enum Untraced {
    NoSelector,
    CoverageFloor,
    NoBase,
    NoTrace,
    NotCode(RelPath),
    Shared(RelPath),
    Removed(RelPath),
    Unreached(RelPath),
    Focused(RelPath),
    TooMany,
    EveryTest,
    ToolFailed(String),
    Unsettled,
}

/// How far the passes on the present content cover the affected tests.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[serde(tag = "state", rename_all = "snake_case")]
pub enum Affected {
    /// The units are known.
    Known {
        /// What a unit is: "test file" or "package".
        unit: &'static str,
        /// How many have passed.
        passed: usize,
        /// The others. With none, no failure is open either.
        left: Vec<String>,
        /// The command that runs those.
        next: String,
    },
    /// Only the project's own tools can tell, which `next` asks.
    Unasked {
        /// That command.
        next: String,
    },
    /// Nothing less than a full run will do.
    Everything {
        /// Why.
        #[serde(serialize_with = "as_text")]
        cause: Untraced,
    },
}

impl Affected {
    /// Whether all that is affected has passed.
    pub fn has_passed(&self) -> bool {
        matches!(self, Self::Known { left, .. } if left.is_empty())
    }

    /// The command for what is left, where that is less than the whole suite.
    pub fn next(&self) -> Option<&str> {
        match self {
            Self::Known { next, .. } | Self::Unasked { next } if !self.has_passed() => Some(next),
            _ => None,
        }
    }
}

fn as_text<S: serde::Serializer>(cause: &Untraced, serializer: S) -> Result<S::Ok, S::Error> {
    serializer.collect_str(cause)
}

impl Display for Affected {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        match self {
            Self::Known { unit, passed, left, .. } => {
                let all = counted((passed + left.len()) as u64, &format!("affected {unit}"));
                write!(f, "{passed} of {all} passed")
            }
            Self::Unasked { .. } => f.write_str("the affected tests are not known yet"),
            Self::Everything { cause } => write!(f, "all tests are needed, as {cause}"),
        }
    }
}

impl Display for Why {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        match self {
            Self::Reaches(path) => write!(f, "reaches {}", one_line(path, 200)),
            Self::Opaque => f.write_str("starts programs or loads code that can't be followed"),
            Self::Failing => f.write_str("is failing"),
        }
    }
}

impl Display for Untraced {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        let shown = |path: &RelPath| one_line(path, 200);
        match self {
            Self::NoSelector => f.write_str("tests can't be picked for this suite's command"),
            Self::CoverageFloor => f.write_str("a part of them would miss the coverage floor"),
            Self::NoBase => f.write_str("there is no full pass or upstream commit to compare with"),
            Self::NoTrace => f.write_str("no full pass has recorded yet what each test uses"),
            Self::NotCode(path) => write!(f, "it can't be traced which use {}", shown(path)),
            Self::Shared(path) => write!(f, "{} bears on them all", shown(path)),
            Self::Removed(path) => write!(f, "{} was removed", shown(path)),
            Self::Unreached(path) => write!(f, "none is known to reach {}", shown(path)),
            Self::Focused(path) => write!(f, "a test is focused in {}", shown(path)),
            Self::TooMany => f.write_str("too many files have changed"),
            Self::EveryTest => f.write_str("the changes reach them all"),
            Self::ToolFailed(tool) => write!(f, "{tool} could not tell which are affected"),
            Self::Unsettled => f.write_str("runs of a part of them leave the result open"),
        }
    }
}
