//! What a reconciliation has found.

use super::{Coverage, Test};
use indexmap::IndexMap;
use serde::Serialize;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Verdict {
    /// Every test passed, and every mode has a derived RTP that was tested against another reading of the rules.
    Confirmed,
    /// Every test passed, but that falls short of a confirmation.
    #[default]
    Consistent,
    Failed,
}

/// The tests of a sheet's figures, and their verdict.
#[derive(Clone, Debug, Default, Serialize)]
pub struct Reconciliation {
    pub verdict: Verdict,
    /// What keeps the verdict from being `confirmed`, apart from tests that failed.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub reasons: Vec<String>,
    /// Whether some mode's RTP could be more than 2 points off, and still pass.
    pub weak: bool,
    pub false_alarm_rate: f64,
    /// A test fails below this p-value: the false-alarm rate over the number of tests.
    pub level: f64,
    /// The p-value below which the main test of a mode's RTP fails.
    pub rtp_level: f64,
    /// For each mode, the least difference in RTP that would have failed its test.
    pub detectable_rtp_difference: IndexMap<String, f64>,
    /// The sheet's figures, grouped by how they were checked. Every figure is in one group.
    pub coverage: Vec<Coverage>,
    pub tests: Vec<Test>,
}
