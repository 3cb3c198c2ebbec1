//! The tally of a spin, which is all that the rules will read of it but its win, added up reel by reel.

use super::counts::{CountsWanted, SpinCounts};
use super::on_land::is_within;
use super::open_tests::{Range, what_is_open};
use super::scenario::Scenario;
use crate::effort::{Budget, Reach, too_fine};
use crate::odds::{Groups, Interner};

/// No reel has more transitions than this.
pub(super) const MOST_TRANSITIONS: usize = 1_000_000;
/// The state of a tally whose boards belong to no case of the `on_land` rules.
pub(super) const VOID: u32 = u32::MAX;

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
    pub next: Vec<u32>,
    pub states_after: usize,
}

impl ReelTallies {
    #[inline]
    pub fn next(&self, state: u32, letter: u32) -> Option<u32> {
        Some(self.next[state as usize * self.letter_count + letter as usize]).filter(|&next| next != VOID)
    }
}

impl Tallies {
    pub fn new(spec: &CountsWanted, scenario: &Scenario, budget: &mut Budget) -> Reach<Tallies> {
        let (mut alphabets, mut all_letters) = (Vec::new(), Vec::new());
        for (reel, columns) in scenario.columns.iter().enumerate() {
            let (mut alphabet, mut letters) = (Interner::default(), Vec::new());
            for column in columns {
                let cells = column.cells.iter().enumerate().map(|(row, &cell)| (reel, row, cell));
                let tally =
                    SpinCounts { parts: column.parts.clone(), ..spec.measure(cells, &column.landed, &column.kept)? };
                letters.push(alphabet.insert_full(tally).0 as u32);
            }
            alphabets.push(alphabet);
            all_letters.push(letters);
        }
        let parts = vec![Default::default(); scenario.limits.len()];
        let mut states = vec![SpinCounts { parts, ..spec.measure(std::iter::empty(), &[], &[])? }];
        let (mut reels, work) =
            (Vec::new(), 10 + spec.tests.iter().map(|test| test.parts().count()).sum::<usize>() / 2);
        for (reel, (alphabet, letters)) in alphabets.iter().zip(all_letters).enumerate() {
            budget.require(states.len() * alphabet.len() < MOST_TRANSITIONS)?;
            budget.spend(states.len() * alphabet.len() * work)?;
            let later = ranges(spec.probes.len(), &alphabets[reel + 1..]);
            let (mut after, mut next) = (Groups::<(SpinCounts, Vec<i128>), SpinCounts>::default(), Vec::new());
            for (state, letter) in states.iter().flat_map(|state| alphabet.iter().map(move |letter| (state, letter))) {
                let sum = state.plus(letter).ok_or_else(too_fine)?;
                if !is_within(&sum.parts, &scenario.limits) {
                    next.push(VOID);
                    continue;
                }
                let entry = after.entry(told_apart(spec, sum.clone(), &later));
                next.push(entry.index() as u32);
                entry.or_insert(sum);
            }
            reels.push(ReelTallies { letters, letter_count: alphabet.len(), next, states_after: after.len() });
            states = after.into_values().collect();
        }
        Ok(Tallies { reels, ends: states })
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
                letters
                    .filter_map(|(chance, &letter)| Some(chance * after[tallies.next(state, letter)? as usize]))
                    .sum()
            };
            ahead.push((0..self.reels[reel - 1].states_after as u32).map(expect).collect());
        }
        ahead.reverse();
        ahead
    }
}

/// Returns the least and the most that these reels can add to each count.
fn ranges(counts: usize, alphabets: &[Interner<SpinCounts>]) -> Vec<Range> {
    let of_count = |count: usize| {
        alphabets.iter().fold((0, 0), |(least, most), letters| {
            let all = letters.iter().map(|letter| i128::from(letter.counts[count]));
            (least + all.clone().min().unwrap_or(0), most + all.max().unwrap_or(0))
        })
    };
    (0..counts).map(of_count).collect()
}

/// Returns all by which the rules can tell this tally from another, once the `later` reels have been added.
fn told_apart(spec: &CountsWanted, mut tally: SpinCounts, later: &[Range]) -> (SpinCounts, Vec<i128>) {
    if spec.tests.is_empty() {
        return (tally, Vec::new());
    }
    let with = |(count, (least, most)): (&mut u16, &Range)| {
        let so_far = i128::from(std::mem::take(count));
        (so_far + least, so_far + most)
    };
    let counts: Vec<Range> = tally.counts.iter_mut().zip(later).map(with).collect();
    (tally, what_is_open(&spec.tests, &counts))
}
