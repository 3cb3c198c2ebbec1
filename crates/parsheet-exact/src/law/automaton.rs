//! A win rule's part, such as one payline, as an automaton that reads a letter from each reel.

use super::scenario::Scenario;
use super::tally::Tallies;
use crate::effort::{Budget, Reach, too_fine};
use crate::odds::{Groups, Interner};
use parsheet_model::{Combination, Ratio};
use smallvec::SmallVec;
use std::collections::BTreeMap;
use std::{hash::Hash, rc::Rc};

/// One win of a combination.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct Award {
    pub combination: Combination,
    pub hits: u64,
    /// The length of its run, or its cells.
    pub length: u32,
    /// The pay in the win rule's own unit. It ranks the wins of a line, even if they are worth no money.
    pub amount: Ratio,
    pub bets: Ratio,
}

impl Award {
    /// Adds it to a table so many times.
    pub fn add_to(&self, combinations: &mut Combinations, times: f64) {
        let per_hit =
            if self.hits == 1 { self.bets } else { self.bets.div(Ratio::whole(self.hits as i64)).unwrap_or_default() };
        let (hits, bets) = combinations.entry((self.combination, per_hit)).or_default();
        (*hits, *bets) = (*hits + times * self.hits as f64, *bets + times * self.bets.to_f64());
    }
}

pub(super) type Awards = SmallVec<[Award; 1]>;

pub(super) struct Automaton {
    /// For each reel, state and letter, the next state and what is paid on the way. The first reel has one state.
    pub reels: Vec<Vec<Vec<(u32, Awards)>>>,
}

impl Automaton {
    /// Follows `step` from `start` on every letter. `step` gives `None` on overflow.
    pub fn explore<State: Hash + Eq, Letter>(
        alphabets: &[Interner<Letter>],
        start: State,
        budget: &mut Budget,
        step: impl Fn(&State, usize, &Letter, &mut Awards) -> Option<State>,
    ) -> Reach<Automaton> {
        let (mut states, mut reels) = (Interner::from_iter([start]), Vec::new());
        for (reel, alphabet) in alphabets.iter().enumerate() {
            budget.require(states.len() * alphabet.len() < 1_000_000)?;
            budget.spend(states.len() * alphabet.len() * 10)?;
            let mut after = Interner::default();
            let mut follow = |state, letter| {
                let mut awards = Awards::new();
                let next = step(state, reel, letter, &mut awards)?;
                awards.retain(|award| !award.amount.is_zero());
                Some((after.insert_full(next).0 as u32, awards))
            };
            let rows = states.iter().map(|state| alphabet.iter().map(|letter| follow(state, letter)).collect());
            reels.push(rows.collect::<Option<_>>().ok_or_else(too_fine)?);
            states = after;
        }
        Ok(Automaton { reels })
    }

    pub fn size(&self) -> usize {
        self.reels.iter().flatten().map(Vec::len).sum()
    }
}

/// An automaton together with the letter that it reads from each column. Paylines differ only in their letters.
pub(super) struct Tracker {
    pub automaton: Rc<Automaton>,
    /// The letter for each reel and column.
    pub letters: Vec<Vec<u32>>,
    /// The number of its payline from 1, or else 0.
    pub line: u32,
}

impl Tracker {
    /// Adds the tracker's expected hits and pays, by carrying the chance of each state forward over the reels.
    ///
    /// The state includes the tally, and each award counts by the weight that is expected `ahead` of it.
    pub fn add_combinations(
        &self,
        scenario: &Scenario,
        tallies: &Tallies,
        ahead: &[Vec<f64>],
        combinations: &mut Combinations,
    ) {
        let mut reached: Groups<(u32, u32), f64> = Groups::from_iter([((0, 0), scenario.odds.value)]);
        for (reel, steps) in self.automaton.reels.iter().enumerate() {
            let mut chances: Groups<(u32, u32), f64> = Groups::default();
            for (column, chance) in scenario.chances(reel).into_iter().enumerate() {
                let tally = tallies.reels[reel].letters[column];
                *chances.entry((self.letters[reel][column], tally)).or_default() += chance;
            }
            for ((state, tally), so_far) in std::mem::take(&mut reached) {
                for (&(letter, tally_letter), chance) in &chances {
                    let (next, awards) = &steps[state as usize][letter as usize];
                    let Some(tally) = tallies.reels[reel].next(tally, tally_letter) else { continue };
                    *reached.entry((*next, tally)).or_default() += so_far * chance;
                    awards
                        .iter()
                        .for_each(|award| award.add_to(combinations, so_far * chance * ahead[reel][tally as usize]));
                }
            }
        }
    }
}

/// The expected hits and bets per spin of each winning combination, by the bets that one hit pays.
pub(crate) type Combinations = BTreeMap<(Combination, Ratio), (f64, f64)>;
