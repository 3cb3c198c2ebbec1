//! A source of chance that makes every possible sequence of choices in turn.

use crate::chance::owner;
use crate::{Chance, Rng, Site};
use parsheet_model::Weights;

/// A sequence that gets this long may have no end. The rest of it is drawn at random, which gives it one.
const MOST_FORKS: usize = 5_000;

/// A depth-first walk of the tree of choices. Play with it, read [`Walk::probability`], and repeat while
/// [`Walk::advance`] returns `true`.
#[derive(Default)]
pub struct Walk {
    path: Vec<Fork>,
    depth: usize,
    /// Whether the player's decisions are forks too, rather than left to the strategy.
    decides: bool,
    /// The generator that ends a sequence that is too long, once there has been one.
    overrun: Option<Rng>,
}

/// One choice in a sequence.
#[derive(Clone, Copy)]
pub struct Fork {
    pub taken: u64,
    /// The weight of the entry taken. It is 1 for a decision.
    pub weight: u64,
    /// The weight of all the entries. It is 1 for a decision.
    pub total: u64,
    pub is_decision: bool,
    /// Whether `taken` is yet to be moved on to the next possible entry.
    stale: bool,
    /// The last possible entry.
    last: u64,
}

impl Walk {
    pub fn with_decisions() -> Walk {
        Walk { decides: true, ..Walk::default() }
    }

    /// Returns the probability of the choices just played.
    pub fn probability(&self) -> f64 {
        self.path.iter().map(|fork| fork.weight as f64 / fork.total as f64).product()
    }

    pub fn forks(&self) -> &[Fork] {
        &self.path
    }

    /// Whether some sequence was too long to follow, so that the walk is worth nothing.
    pub fn has_overrun(&self) -> bool {
        self.overrun.is_some()
    }

    /// Moves on to the next sequence, if there is one.
    pub fn advance(&mut self) -> bool {
        self.depth = 0;
        while self.path.pop_if(|fork| fork.taken == fork.last).is_some() {}
        self.path.last_mut().map(|fork| (fork.taken, fork.stale) = (fork.taken + 1, true)).is_some()
    }

    /// Returns the entry to take at the next fork, or a generator if the sequence is too long. `extent` gives the last
    /// possible entry, and the total of the weights.
    fn fork(
        &mut self,
        is_decision: bool,
        extent: impl Fn() -> (u64, u64),
        weight: impl Fn(u64) -> u64,
    ) -> Result<u64, &mut Rng> {
        if self.depth == MOST_FORKS {
            return Err(self.overrun.get_or_insert_with(|| Rng::new(0, 0, 0)));
        } else if self.depth == self.path.len() {
            let (last, total) = extent();
            self.path.push(Fork { taken: 0, weight: 0, total, is_decision, stale: true, last });
        }
        let fork = &mut self.path[self.depth];
        self.depth += 1;
        if std::mem::take(&mut fork.stale) {
            fork.taken += (fork.taken..).take_while(|&entry| weight(entry) == 0).count() as u64;
            fork.weight = weight(fork.taken);
        }
        Ok(fork.taken)
    }
}

impl Chance for Walk {
    fn pick(&mut self, _: Site, weights: &Weights) -> usize {
        self.among(weights.as_slice())
    }

    fn below(&mut self, bound: u64) -> u64 {
        self.fork(false, || (bound - 1, bound), |_| 1).unwrap_or_else(|rng| rng.below(bound))
    }

    fn among(&mut self, weights: &[u64]) -> usize {
        if weights.len() == 1 {
            return 0;
        }
        let total = || weights.iter().sum::<u64>();
        let taken = self.fork(false, || (owner(weights, total() - 1) as u64, total()), |entry| weights[entry as usize]);
        taken.map_or_else(|rng| rng.among(weights), |entry| entry as usize)
    }

    fn decide(&mut self, options: usize) -> Option<usize> {
        let options = self.decides.then_some(options as u64)?;
        Some(self.fork(true, || (options - 1, 1), |_| 1).unwrap_or_else(|rng| rng.below(options)) as usize)
    }

    fn retries(&self) -> bool {
        false
    }
}
