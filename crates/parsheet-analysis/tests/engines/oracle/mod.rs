//! The true figures of a tiny game, from all its rounds written out. This shares no mathematics with the exact engine.

mod mode_figures;
mod rounds;
mod session_figures;

pub use rounds::{Unwritten, every_way};
pub use session_figures::Sessions;

use parsheet_model::{Mode, Ratio, Slot};
use parsheet_play::Walk;
use rounds::Way;
use std::cell::OnceCell;

/// The truth is a range where it is a quantile that falls between two amounts. `None` says that it isn't known.
pub type Truth = Option<(f64, f64)>;

pub struct Oracle {
    slot: Slot,
    mode: Mode,
    /// These are the states that can be reached. The first is the reset.
    states: Vec<Vec<Ratio>>,
    /// This holds the rounds from each of those states, with every pot at its seed.
    rounds: Vec<Vec<Way>>,
    /// This holds each state's share of the long run, unless that depends on luck.
    shares: Option<Vec<f64>>,
    pots: Pots,
    uncapped: OnceCell<Option<Vec<Vec<Way>>>>,
    without_ladders: OnceCell<Option<Box<Oracle>>>,
}

#[derive(Clone, Copy, PartialEq)]
enum Pots {
    AtTheirSeeds,
    /// They grow, but their size changes nothing except what they themselves pay.
    OnlyPaid,
    ChangePlay,
}

/// Gives the least amounts that this share of the weight doesn't exceed, for a level that may be off by `slack`.
fn quantile(mut weighted: Vec<(f64, f64)>, level: f64, slack: f64) -> Truth {
    weighted.sort_by(|one, other| one.0.total_cmp(&other.0));
    let total: f64 = weighted.iter().map(|(_, weight)| weight).sum();
    let at = |level: f64| {
        let mut sum = 0.0;
        let reaches = |(_, weight): &&(f64, f64)| {
            sum += weight / total;
            sum >= level
        };
        weighted.iter().find(reaches).or(weighted.last()).map(|(amount, _)| *amount)
    };
    at(level - slack).zip(at(level + slack))
}

impl Oracle {
    pub fn new(slot: &Slot, mode: &Mode) -> Result<Oracle, Unwritten> {
        let (mut states, mut rounds) = (vec![Vec::from_iter(slot.state.iter().map(|(_, value)| *value))], Vec::new());
        while let Some(state) = states.get(rounds.len()) {
            let ways = every_way(slot, &mode.in_state(state), Walk::default())?;
            for way in &ways {
                if !states.contains(&way.state_after) {
                    states.push(way.state_after.clone());
                }
            }
            rounds.push(ways);
        }
        let (slot, mode, (uncapped, without_ladders)) = (slot.clone(), mode.clone(), Default::default());
        let mut oracle =
            Oracle { slot, mode, states, rounds, shares: None, pots: Pots::AtTheirSeeds, uncapped, without_ladders };
        (oracle.shares, oracle.pots) = (oracle.long_run_shares(), oracle.how_pots_matter());
        Ok(oracle)
    }

    /// Says whether the game is played differently when a pot has grown, so that rounds at the seeds aren't all.
    pub fn pots_change_play(&self) -> bool {
        self.pots == Pots::ChangePlay
    }

    fn state_after(&self, way: &Way) -> usize {
        self.states.iter().position(|state| *state == way.state_after).unwrap()
    }

    fn moves(&self) -> Vec<Vec<f64>> {
        let mut moves = vec![vec![0.0; self.states.len()]; self.states.len()];
        for (from, ways) in self.rounds.iter().enumerate() {
            ways.iter().for_each(|way| moves[from][self.state_after(way)] += way.chance);
        }
        moves
    }

    /// Squares the chain until it has settled. Staying put half of the time settles one that would go round in a cycle.
    fn long_run_shares(&self) -> Option<Vec<f64>> {
        let (mut moves, all) = (self.moves(), 0..self.states.len());
        all.clone().for_each(|state| moves[state][state] += 1.0);
        for _ in 0..60 {
            for row in &mut moves {
                let total: f64 = row.iter().sum();
                row.iter_mut().for_each(|chance| *chance /= total);
            }
            let twice = |from: usize, to: usize| all.clone().map(|via| moves[from][via] * moves[via][to]).sum();
            moves = all.clone().map(|from| all.clone().map(|to| twice(from, to)).collect()).collect();
        }
        let is_alike = |row: &Vec<f64>| row.iter().zip(&moves[0]).all(|(one, other)| (one - other).abs() < 1e-12);
        moves.iter().all(is_alike).then(|| moves[0].clone())
    }

    /// Plays every round again with each growing pot larger, and looks for any other difference.
    fn how_pots_matter(&self) -> Pots {
        let mut verdict = Pots::AtTheirSeeds;
        for (pot, jackpot) in self.slot.jackpots.iter().enumerate().filter(|(_, jackpot)| jackpot.grows()) {
            if self.rounds.iter().flatten().any(|way| way.round.stages[jackpot.stage].1 > 0) {
                verdict = Pots::OnlyPaid;
            }
            for growth in [Ratio::new(1, 7).unwrap(), Ratio::ONE, Ratio::whole(5000)] {
                let mut grown = self.slot.clone();
                grown.jackpots[pot].seed = jackpot.seed.add(growth).unwrap();
                let all_but_pot = |way: &Way| {
                    let mut stages = way.round.stages.clone();
                    stages[jackpot.stage].0 = Ratio::ZERO;
                    (way.chance, way.round.capped, stages, way.state_after.clone())
                };
                let is_same = |(state, ways): (&Vec<Ratio>, &Vec<Way>)| {
                    every_way(&grown, &self.mode.in_state(state), Walk::default()).is_ok_and(|others| {
                        let is_cut = |way: &Way| way.round.capped && way.round.stages[jackpot.stage].1 > 0;
                        ways.iter().map(all_but_pot).eq(others.iter().map(all_but_pot))
                            && (jackpot.outside_cap || !ways.iter().any(is_cut))
                    })
                };
                if !self.states.iter().zip(&self.rounds).all(is_same) {
                    return Pots::ChangePlay;
                }
            }
        }
        verdict
    }
}
