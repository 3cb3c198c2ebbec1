//! Saying of every figure in a sheet how it was checked.

use super::Test;
use crate::figures_in_json::{JsonFigure, figures_in, pointer};
use indexmap::IndexMap;
use serde::Serialize;
use serde_json::Value;
use std::collections::HashSet;

/// How a figure was checked.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Checked {
    /// It is derived, and a test holds it against rounds that were played.
    Tested,
    /// It is derived from other figures of the sheet, or from their distribution.
    WorkedOut,
    /// It comes from the simulator alone.
    Simulated,
    Untested,
}

/// A count of the figures of a sheet that were checked in one way.
#[derive(Clone, Debug, Serialize)]
pub struct Coverage {
    pub checked: Checked,
    pub reason: &'static str,
    pub figures: u64,
    /// The figures' keys in the JSON, without the names of modes, stages and the like.
    pub kinds: Vec<String>,
}

/// A JSON pointer, with how the figures under it are checked if they have no test, and the reason.
pub(super) type CoverageNote = (String, Checked, &'static str);

pub(super) const NO_TEST: &str = "No test reaches them.";

/// Each entry has the beginnings of some kinds of figure, and says how those are checked where they have no test.
const BY_KIND: [(&[&str], Checked, &str); 14] = [
    (
        &["modes.stages.wins.combinations.by_multiplier"],
        Checked::WorkedOut,
        "Each is a part of a combination's row, whose whole is tested.",
    ),
    (
        &["modes.stages.wins.spins"],
        Checked::WorkedOut,
        "The spins in a round are the triggers times the spins of each.",
    ),
    (
        &["volatility.kurtosis", "volatility.small_win_probability"],
        Checked::WorkedOut,
        "They follow from the distribution of wins.",
    ),
    (
        &["spins"],
        Checked::Untested,
        "Coinciding wins and near misses are derived from one spin alone, which isn't played.",
    ),
    (
        &[
            "modes.rtp_removed_by_cap",
            "modes.rtp_added_by_rounding",
            "modes.ladder.rtp_added",
            "modes.ladder.std_dev_added",
        ],
        Checked::WorkedOut,
        "Each is the difference of two figures.",
    ),
    (
        &["prices", "limits", "modes.jackpots", "sessions.mean_result", "sessions.percentiles.rtp", "sessions.waits"],
        Checked::WorkedOut,
        "Prices, limits, pots and waits are arithmetic on the RTPs and the trigger rates.",
    ),
    (
        &["volatility.at_least", "volatility.indices", "volatility.rtp_limits", "sessions.wallet"],
        Checked::WorkedOut,
        "Volatility indices, RTP limits and rounding losses follow from the deviation and the distribution of wins.",
    ),
    (
        &["modes.state.best_rtp", "modes.state.beatable_share", "modes.state.states.advantage"],
        Checked::WorkedOut,
        "The best state and a player's advantage follow from the RTP of each state and the moves between states.",
    ),
    (&["plinko"], Checked::WorkedOut, "A bucket's row is one term of the distribution of wins."),
    (
        &["outcomes", "family"],
        Checked::WorkedOut,
        "Each is a term of a mode's distribution of wins, or a copy of its RTP.",
    ),
    (
        &["modes.choices.best_rtp", "modes.choices.worst_rtp"],
        Checked::Untested,
        "The best and the worst way to choose aren't strategies that the simulator can play.",
    ),
    (
        &["modes.stages.cascade.endless"],
        Checked::Untested,
        "Play ends every chain at `max_drops`, so it can't show an endless one.",
    ),
    (&["modes.max_win"], Checked::Untested, "No run can show that wins have no limit."),
    (
        &["hilo", "crash"],
        Checked::Untested,
        "Only the modes of an instant game are played, and not each row of its tables.",
    ),
];

/// Leaves to each test only the places at which the sheet really prints the figure that was tested.
pub(super) fn keep_printed(tests: &mut [Test], sheet: &Value) {
    for test in tests {
        let expected = &test.expected;
        test.figures.retain(|place| {
            let printed = sheet.pointer(place).filter(|figure| figure["method"] != "simulated");
            let value = printed.and_then(|figure| figure["value"].as_f64());
            value.is_some_and(|value| (value - expected.value).abs() <= 1e-9 * value.abs())
        });
    }
}

/// Groups every figure of the sheet by how it was checked.
pub(super) fn of_sheet(sheet: &Value, tests: &[Test], notes: &[CoverageNote]) -> Vec<Coverage> {
    let tested: HashSet<&str> = tests.iter().flat_map(|test| &test.figures).map(String::as_str).collect();
    let how = |found: &JsonFigure, kind: &str| {
        let place = pointer(&found.keys());
        if found.is_simulated() {
            return (Checked::Simulated, "They have no derived figure to be held against.");
        } else if tested.contains(place.as_str()) {
            return (Checked::Tested, "Each has a test of its own.");
        }
        let is_under =
            |start: &str| place.strip_prefix(start).is_some_and(|rest| rest.is_empty() || rest.starts_with('/'));
        let of_kind = BY_KIND.iter().find(|(starts, ..)| starts.iter().any(|start| kind.starts_with(start)));
        let of_place =
            || notes.iter().find(|(start, ..)| is_under(start)).map(|&(_, checked, reason)| (checked, reason));
        of_kind.map(|&(_, checked, reason)| (checked, reason)).or_else(of_place).unwrap_or((Checked::Untested, NO_TEST))
    };
    let mut groups: IndexMap<(Checked, &str), Coverage> = IndexMap::new();
    // The figures of the simulation alone are what the others are tested against.
    for found in figures_in(sheet).iter().filter(|found| !["simulation", "reconciliation"].contains(&&*found.path[0])) {
        let kind = found.kind();
        let (checked, reason) = how(found, &kind);
        let group =
            groups.entry((checked, reason)).or_insert(Coverage { checked, reason, figures: 0, kinds: Vec::new() });
        group.figures += 1;
        if !group.kinds.contains(&kind) {
            group.kinds.push(kind);
        }
    }
    groups.sort_by(|one, _, other, _| one.0.cmp(&other.0));
    groups.into_values().collect()
}
