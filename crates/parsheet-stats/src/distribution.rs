//! The distribution of a win.

/// Wins as whole numbers of steps, known up to a horizon.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Distribution {
    /// A step is `step.0 / step.1` bets.
    pub step: (u64, u64),
    /// Each possible win in steps, rising, with its probability.
    pub atoms: Vec<(u64, f64)>,
    /// What the atoms leave out: wins of at least this many steps, with their probability in all.
    pub tail: Option<(u64, f64)>,
}

impl Distribution {
    pub fn bets(&self, steps: u64) -> f64 {
        steps as f64 * self.step.0 as f64 / self.step.1 as f64
    }

    /// The fewest steps that make at least `bets`.
    pub fn steps_for(&self, bets: u64) -> u64 {
        (u128::from(bets) * u128::from(self.step.1)).div_ceil(self.step.0.into()).try_into().unwrap_or(u64::MAX)
    }

    /// The atoms, with the tail as one more at its start.
    pub fn clipped(&self) -> impl DoubleEndedIterator<Item = (u64, f64)> + Clone {
        self.atoms.iter().copied().chain(self.tail)
    }

    /// The chance of a win of at least `steps`; `None` beyond the horizon.
    pub fn at_least(&self, steps: u64) -> Option<f64> {
        let known = self.tail.is_none_or(|(from, _)| steps <= from);
        known.then(|| self.clipped().rev().take_while(|&(win, _)| win >= steps).map(|(_, chance)| chance).sum())
    }
}
