//! The tally of a spin, which is all that the rules will read of it but its win, added up reel by reel.

use super::counts::{CountsWanted, SpinCounts};
use super::scenario::Scenario;
use crate::effort::{Budget, Reach, too_fine};
use crate::odds::Interner;

/// An automaton over the reels' columns, whose states are the tallies of the reels so far.
pub(super) struct Tallies {
    pub reels: Vec<ReelTallies>,
    /// The tally of each state after the last reel.
    pub ends: Vec<SpinCounts>,
}

/// The transitions of [`Tallies`] on one reel.
pub(super) struct ReelTallies {
    /// The letter of each column. Columns with the same tally share a letter.
    pub letters: Vec<u32>,
    pub letter_count: usize,
    /// The next state, for each state and letter.
    next: Vec<u32>,
    pub states_after: usize,
}

impl ReelTallies {
    #[inline]
    pub fn next(&self, state: u32, letter: u32) -> u32 {
        self.next[state as usize * self.letter_count + letter as usize]
    }
}

impl Tallies {
    pub fn new(spec: &CountsWanted, scenario: &Scenario, budget: &mut Budget) -> Reach<Tallies> {
        let mut states = Interner::from_iter([spec.measure(std::iter::empty(), &[], &[])?]);
        let mut reels = Vec::new();
        for (reel, columns) in scenario.columns.iter().enumerate() {
            let (mut alphabet, mut letters) = (Interner::default(), Vec::new());
            for column in columns {
                let cells = column.cells.iter().enumerate().map(|(row, &cell)| (reel, row, cell));
                letters.push(alphabet.insert_full(spec.measure(cells, &column.landed, &column.kept)?).0 as u32);
            }
            budget.require(states.len() * alphabet.len() < 1_000_000)?;
            budget.spend(states.len() * alphabet.len() * 10)?;
            let (mut after, mut next) = (Interner::default(), Vec::new());
            for (state, letter) in states.iter().flat_map(|state| alphabet.iter().map(move |letter| (state, letter))) {
                next.push(after.insert_full(state.plus(letter).ok_or_else(too_fine)?).0 as u32);
            }
            reels.push(ReelTallies { letters, letter_count: alphabet.len(), next, states_after: after.len() });
            states = after;
        }
        Ok(Tallies { reels, ends: states.into_iter().collect() })
    }

    /// Returns the expected weight of the final tally, for each reel and each state after that reel.
    ///
    /// It works backwards from `weights`: `ahead[r − 1][s] = Σ chance(column) · ahead[r][next(s, column)]`.
    pub fn ahead(&self, scenario: &Scenario, weights: Vec<f64>) -> Vec<Vec<f64>> {
        let mut ahead = vec![weights];
        for (reel, tallies) in self.reels.iter().enumerate().skip(1).rev() {
            let (after, chances) = (&ahead[ahead.len() - 1], scenario.chances(reel));
            let expect = |state| {
                let letters = chances.iter().zip(&tallies.letters);
                letters.map(|(chance, &letter)| chance * after[tallies.next(state, letter) as usize]).sum()
            };
            ahead.push((0..self.reels[reel - 1].states_after as u32).map(expect).collect());
        }
        ahead.reverse();
        ahead
    }
}
