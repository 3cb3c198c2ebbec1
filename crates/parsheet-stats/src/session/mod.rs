//! Derives what a session of many independent rounds adds up to, from the distribution of one round's win.
//!
//! Start at [`derive()`]. It takes the results with unlimited funds from `totals`, and those with a bankroll from
//! `bankroll`. Money is in whole steps until it is reported.

mod bankroll;
mod quantiles;
mod streak;
mod tails;
mod totals;
mod window;

pub use quantiles::mean_win_quantiles;
pub use streak::{LONGEST_MEDIAN_STREAK, median_longest_streak, streak_probability};

pub use tails::{StakedRounds, tails};

use crate::{Distribution, Figure, Gaps, struct_of_figures};
use num_integer::Integer;
use serde::Serialize;

pub const PERCENTILES: [f64; 7] = [0.01, 0.05, 0.25, 0.5, 0.75, 0.95, 0.99];
/// The most points on a fan or a survival curve.
const POINTS: u64 = 20;
/// Wins of more steps than this are known only to be that large.
const MOST_STEPS: u64 = 1 << 22;
/// A probability with a wider bound than this is better simulated.
const WIDEST_BOUND: f64 = 1e-3;

struct_of_figures! {
    /// The figures of a session. Money is in bets, and a result is what was won less what was staked.
    ///
    /// Up to and including `fan`, funds are unlimited and every round is played. From `ruin_probability` to `survival`,
    /// the bankroll, the stop-loss and the take-profit apply.
    SessionFigures {
        mean_result: Option<Figure>,
        /// The chance that the player ends strictly ahead, which for the house is a loss.
        profit_probability: Option<Figure>,
        /// The mean loss of the house, over the sessions in which it loses.
        mean_house_loss: Option<Figure>,
        /// The amount that covers the house's loss with the confidence that the terms ask for.
        house_reserve: Option<Figure>,
        percentiles: Vec<Percentile>,
        /// The percentiles of the result as the session goes on.
        fan: Vec<FanPoint>,
        /// The chance that the player can't pay for a round before the session is over.
        ruin_probability: Option<Figure>,
        stop_loss_probability: Option<Figure>,
        take_profit_probability: Option<Figure>,
        median_rounds: Option<Figure>,
        survival: Vec<SurvivalPoint>,
        /// The least bankroll that keeps the chance of ruin within the risk that the terms allow.
        bankroll_needed: Option<Figure>,
        streak_probability: Option<Figure>,
        median_longest_streak: Option<Figure>,
    }
}

#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Percentile {
    pub level: f64,
    pub result: Figure,
    pub rtp: Figure,
}

#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct FanPoint {
    pub rounds: u64,
    /// The result after so many rounds, at each of the [`PERCENTILES`] from 5% to 95%.
    pub results: Vec<Figure>,
}

#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct SurvivalPoint {
    pub rounds: u64,
    /// The chance that the session lasts at least so many rounds.
    pub probability: Figure,
}

/// An amount in bets, as a numerator and a denominator.
pub type Bets = (u64, u64);

/// How a session is played, and the levels at which its figures are asked for.
#[derive(Clone, Copy, Debug)]
pub struct SessionTerms {
    pub rounds: u64,
    /// The price of one round.
    pub cost: Bets,
    pub bankroll: Bets,
    pub stop_loss: Option<Bets>,
    pub take_profit: Option<Bets>,
    /// The chance of ruin that `bankroll_needed` allows.
    pub risk: f64,
    /// The share of sessions that `house_reserve` covers.
    pub confidence: f64,
}

/// The amounts of the [`SessionTerms`] in steps, of which the cost is a whole number.
#[derive(Clone, Copy, Debug)]
pub struct MoneyLimits {
    pub cost: i64,
    pub bankroll: i64,
    pub stop_loss: Option<i64>,
    pub take_profit: Option<i64>,
}

impl SessionTerms {
    /// The rounds after which a fan or a curve has a point.
    pub fn checkpoints(&self) -> Vec<u64> {
        let block = self.rounds.div_ceil(POINTS);
        (1..=self.rounds.div_ceil(block)).map(|point| (point * block).min(self.rounds)).collect()
    }

    /// Returns the largest step that divides both `step` and the cost, and how many of it make `step`.
    pub fn common_step(&self, step: Bets) -> Option<(Bets, u64)> {
        let below = (step.1 / step.1.gcd(&self.cost.1)).checked_mul(self.cost.1)?;
        let (of_step, of_cost) = (step.0.checked_mul(below / step.1)?, self.cost.0.checked_mul(below / self.cost.1)?);
        Some(((of_step.gcd(&of_cost), below), of_step / of_step.gcd(&of_cost)))
    }

    /// Converts the amounts to steps. A result is a whole number of steps, so each limit is rounded to the whole number
    /// that ends the same sessions.
    pub fn limits(&self, step: Bets) -> MoneyLimits {
        let steps = |bets: Bets, up: bool| {
            let (above, below) = (u128::from(bets.0) * u128::from(step.1), u128::from(bets.1) * u128::from(step.0));
            (if up { above.div_ceil(below) } else { above / below }).min(1 << 60) as i64
        };
        let [stop_loss, take_profit] =
            [self.stop_loss, self.take_profit].map(|limit| limit.map(|bets| steps(bets, true)));
        MoneyLimits { cost: steps(self.cost, false), bankroll: steps(self.bankroll, false), stop_loss, take_profit }
    }

    /// Makes the row of a percentile, with the RTP that this result means for the whole session.
    pub fn percentile(&self, level: f64, result: Figure) -> Percentile {
        let staked = self.rounds as f64 * self.cost.0 as f64 / self.cost.1 as f64;
        Percentile { level, rtp: result.plus(&Figure::exact(staked)).scaled(1.0 / staked), result }
    }
}

/// The distribution of a round's win, on the lattice of steps that its cost and its wins share.
struct LatticeRound {
    /// The size of a step, in bets.
    step: f64,
    limits: MoneyLimits,
    /// The chance of each win, by its steps. The last entry is where the tail starts, if there is one.
    wins: Vec<f64>,
    /// The part of the last entry's chance that may belong to any larger win.
    tail: f64,
}

impl LatticeRound {
    fn new(wins: &Distribution, terms: &SessionTerms) -> Option<LatticeRound> {
        let common =
            wins.clipped().fold(0, |common: u64, (steps, _)| if common == 1 { 1 } else { common.gcd(&steps) }).max(1);
        let (step, scale) = terms.common_step((wins.step.0.checked_mul(common)?, wins.step.1))?;
        let place = |steps: u64| (steps / common).saturating_mul(scale).min(MOST_STEPS) as usize;
        let mut masses = vec![0.0; place(wins.clipped().next_back()?.0) + 1];
        wins.clipped().for_each(|(steps, chance)| masses[place(steps)] += chance);
        let tail = masses.get(MOST_STEPS as usize).copied().or(wins.tail.map(|(_, chance)| chance)).unwrap_or(0.0);
        let limits = terms.limits(step);
        (limits.cost < MOST_STEPS as i64).then_some(LatticeRound {
            step: step.0 as f64 / step.1 as f64,
            limits,
            wins: masses,
            tail,
        })
    }
}

/// Derives the figures that fit in the budgets of work, and leaves the rest missing. `mean_win` is in bets, and
/// `effort` scales the budget for following a bankroll.
pub fn derive(wins: &Distribution, mean_win: Option<&Figure>, terms: &SessionTerms, effort: f64) -> SessionFigures {
    let mut figures = SessionFigures::default();
    let cost = Figure::exact(terms.cost.0 as f64 / terms.cost.1 as f64);
    figures.mean_result = mean_win.map(|mean| mean.minus(&cost).scaled(terms.rounds as f64));
    if let Some(game) = LatticeRound::new(wins, terms) {
        totals::add_profit(&game, terms, &mut figures);
        totals::add_percentiles(&game, terms, &mut figures);
        figures.fill(&bankroll::survival(&game, terms, effort).unwrap_or_default());
        figures.bankroll_needed = bankroll::needed(&game, terms, effort);
    }
    figures
}

/// Derives only how sessions end: ahead or ruined, and after how many rounds.
pub fn endings(wins: &Distribution, terms: &SessionTerms, effort: f64) -> SessionFigures {
    let Some(game) = LatticeRound::new(wins, terms) else { return SessionFigures::default() };
    let mut figures = bankroll::survival(&game, terms, effort).unwrap_or_default();
    totals::add_profit(&game, terms, &mut figures);
    figures
}

/// Returns a probability between these bounds, or `None` if they are too far apart to be of use.
fn chance_between(low: f64, high: f64) -> Option<Figure> {
    (high - low < 2.0 * WIDEST_BOUND).then(|| Figure::between(low.clamp(0.0, 1.0), high.clamp(0.0, 1.0)))
}

#[cfg(test)]
mod tests;
