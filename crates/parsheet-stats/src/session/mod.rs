//! What many independent rounds of one distribution add up to. Money is in whole steps until it is reported.

mod bankroll;
mod limits;
mod spread;
mod streak;
mod tails;
mod totals;

pub use limits::mean_win_quantiles;
pub use streak::{LONGEST_MEDIAN_STREAK, median_longest_streak, streak_probability};

pub use tails::{Staked, tails};

use crate::{Distribution, Figure, Gaps, figures};
use num_integer::Integer;
use serde::Serialize;

pub const PERCENTILES: [f64; 7] = [0.01, 0.05, 0.25, 0.5, 0.75, 0.95, 0.99];
/// Points on a fan or a survival curve.
const POINTS: u64 = 20;
/// Wins of more steps than this are known only to be that large.
const MOST_STEPS: u64 = 1 << 22;
/// A probability with a wider bound than this is better simulated.
const WIDEST_BOUND: f64 = 1e-3;

figures! {
    /// Money is in bets. A result is what was won, less what was staked.
    SessionFigures {
        /// From here to the fan, funds are unlimited and every round is played.
        mean_result: Option<Figure>,
        /// Strictly ahead, which for the house is a loss.
        profit_probability: Option<Figure>,
        /// What the house loses, when it does.
        mean_house_loss: Option<Figure>,
        /// Covers the house's loss with the plan's confidence.
        house_reserve: Option<Figure>,
        percentiles: Vec<Percentile>,
        fan: Vec<FanPoint>,
        /// From here to the survival curve, the bankroll, the stop-loss and the take-profit apply.
        ruin_probability: Option<Figure>,
        stop_loss_probability: Option<Figure>,
        take_profit_probability: Option<Figure>,
        median_rounds: Option<Figure>,
        survival: Vec<SurvivalPoint>,
        /// The least that keeps the chance of ruin within the plan's risk.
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
    /// At the percentiles from 5% to 95%.
    pub results: Vec<Figure>,
}

#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct SurvivalPoint {
    pub rounds: u64,
    /// That the session lasts at least so many.
    pub probability: Figure,
}

/// A fraction of a bet.
pub type Bets = (u64, u64);

#[derive(Clone, Copy, Debug)]
pub struct Terms {
    pub rounds: u64,
    pub cost: Bets,
    pub bankroll: Bets,
    pub stop_loss: Option<Bets>,
    pub take_profit: Option<Bets>,
    pub risk: f64,
    pub confidence: f64,
}

/// The terms, in steps of which the cost is a whole number.
#[derive(Clone, Copy, Debug)]
pub struct Limits {
    pub cost: i64,
    pub bankroll: i64,
    pub stop_loss: Option<i64>,
    pub take_profit: Option<i64>,
}

impl Terms {
    /// The rounds after which a fan or a curve has a point.
    pub fn checkpoints(&self) -> Vec<u64> {
        let block = self.rounds.div_ceil(POINTS);
        (1..=self.rounds.div_ceil(block)).map(|point| (point * block).min(self.rounds)).collect()
    }

    /// The largest step that divides both `step` and the cost, with how many of it make `step`.
    pub fn common_step(&self, step: Bets) -> Option<(Bets, u64)> {
        let below = (step.1 / step.1.gcd(&self.cost.1)).checked_mul(self.cost.1)?;
        let (of_step, of_cost) = (step.0.checked_mul(below / step.1)?, self.cost.0.checked_mul(below / self.cost.1)?);
        Some(((of_step.gcd(&of_cost), below), of_step / of_step.gcd(&of_cost)))
    }

    /// A result is a whole number of steps, so each limit moves to the one that decides alike.
    pub fn limits(&self, step: Bets) -> Limits {
        let steps = |bets: Bets, up: bool| {
            let (above, below) = (u128::from(bets.0) * u128::from(step.1), u128::from(bets.1) * u128::from(step.0));
            (if up { above.div_ceil(below) } else { above / below }).min(1 << 60) as i64
        };
        let [stop_loss, take_profit] =
            [self.stop_loss, self.take_profit].map(|limit| limit.map(|bets| steps(bets, true)));
        Limits { cost: steps(self.cost, false), bankroll: steps(self.bankroll, false), stop_loss, take_profit }
    }

    pub fn percentile(&self, level: f64, result: Figure) -> Percentile {
        let staked = self.rounds as f64 * self.cost.0 as f64 / self.cost.1 as f64;
        Percentile { level, rtp: result.plus(&Figure::exact(staked)).scaled(1.0 / staked), result }
    }
}

/// A round on the lattice that its cost and its wins share.
struct Game {
    /// In bets.
    step: f64,
    limits: Limits,
    /// By steps won. The last is where the tail starts, if there is one.
    wins: Vec<f64>,
    /// The part of the last that may be any larger win.
    tail: f64,
}

impl Game {
    fn new(wins: &Distribution, terms: &Terms) -> Option<Game> {
        let common =
            wins.clipped().fold(0, |common: u64, (steps, _)| if common == 1 { 1 } else { common.gcd(&steps) }).max(1);
        let (step, scale) = terms.common_step((wins.step.0.checked_mul(common)?, wins.step.1))?;
        let place = |steps: u64| (steps / common).saturating_mul(scale).min(MOST_STEPS) as usize;
        let mut masses = vec![0.0; place(wins.clipped().next_back()?.0) + 1];
        wins.clipped().for_each(|(steps, chance)| masses[place(steps)] += chance);
        let tail = masses.get(MOST_STEPS as usize).copied().or(wins.tail.map(|(_, chance)| chance)).unwrap_or(0.0);
        let limits = terms.limits(step);
        (limits.cost < MOST_STEPS as i64).then_some(Game {
            step: step.0 as f64 / step.1 as f64,
            limits,
            wins: masses,
            tail,
        })
    }
}

/// What can be derived within the budgets; the rest is missing. `mean_win` is in bets.
pub fn derive(wins: &Distribution, mean_win: Option<&Figure>, terms: &Terms, effort: f64) -> SessionFigures {
    let mut figures = SessionFigures::default();
    let cost = Figure::exact(terms.cost.0 as f64 / terms.cost.1 as f64);
    figures.mean_result = mean_win.map(|mean| mean.minus(&cost).scaled(terms.rounds as f64));
    if let Some(game) = Game::new(wins, terms) {
        totals::add_profit(&game, terms, &mut figures);
        totals::add_percentiles(&game, terms, &mut figures);
        figures.fill(&bankroll::survival(&game, terms, effort).unwrap_or_default());
        figures.bankroll_needed = bankroll::needed(&game, terms, effort);
    }
    figures
}

/// `None` if the bounds are too far apart to be of use.
fn chance_between(low: f64, high: f64) -> Option<Figure> {
    (high - low < 2.0 * WIDEST_BOUND).then(|| Figure::between(low.clamp(0.0, 1.0), high.clamp(0.0, 1.0)))
}

#[cfg(test)]
mod tests;
