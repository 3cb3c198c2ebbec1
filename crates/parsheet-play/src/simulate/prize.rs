//! A prize with a rough size and chance.

use parsheet_model::{LabelId, StageId};

/// One thing that a round can win.
#[derive(Clone, Debug, Default)]
pub struct Prize {
    pub(super) bets: f64,
    /// How often a round wins it, on average.
    pub(super) chance: f64,
    /// The number of pays that the prize is made of.
    pub(super) hits: f64,
    pub(super) stage: StageId,
    pub(super) win_rule: Option<usize>,
    pub(super) labels: Vec<LabelId>,
}

impl Prize {
    /// Returns a prize of one pay, such as an outcome of an instant game.
    pub fn new(bets: f64, chance: f64) -> Prize {
        Prize { bets, chance, hits: 1.0, ..Prize::default() }
    }
}
