//! How a mode's RTP depends on its price.
//!
//! Every paid round feeds each pot with a share of its price, so a pot that can be won returns that share at any price:
//!
//! ```text
//! RTP(price) = other wins / price + contribution
//! ```
//!
//! That fails where the size of a pot changes other wins too. The mode is then simulated at each price.

use crate::engines::usage;
use crate::{Engines, Stream};
use parsheet_model::{Fault, Game, Ratio, Slot};
use parsheet_stats::{Figure, ModeFigures};

/// The most prices that are tried when the price must be found by simulation.
const MOST_TRIES: usize = 10;
/// A price that is simulated is rounded to a whole number of these parts of a bet.
const PARTS_OF_BET: f64 = 10_000.0;
/// A slot with another price gets up to this many ticks in a bet if it has fewer, since its pots may then hold any
/// amount.
const FINE_TICKS: i64 = 720_720;

/// The RTP of one mode as a function of its price.
pub(super) struct PriceCurve<'e, 'a> {
    engines: &'e Engines<'a>,
    mode: usize,
    /// The part of the RTP that comes back from the pots.
    pub contribution: f64,
    /// The mean win without that part, in bets, at the model's own cost.
    other_wins: Figure,
    /// The rounds to play at each price. It is set only where the size of a pot changes other wins too.
    pub rounds_at_each_price: Option<u64>,
}

impl<'e, 'a> PriceCurve<'e, 'a> {
    /// Returns `None` if the game isn't a slot, or if the figures lack the RTP or the cost.
    pub fn new(
        engines: &'e Engines<'a>,
        mode: usize,
        figures: &ModeFigures,
        rounds: u64,
    ) -> Option<PriceCurve<'e, 'a>> {
        let slot = engines.model.slot_of(mode)?;
        let is_won = |stage: usize| {
            let visits = figures.stages.get(&slot.stages[stage].name).and_then(|stage| stage.visits.as_ref());
            visits.is_some_and(|visits| visits.value > 0.0)
        };
        let won = slot.jackpots.iter().filter(|jackpot| is_won(jackpot.stage));
        let contribution = won.fold(0.0, |sum, jackpot| sum + jackpot.contribution.to_f64());
        Some(PriceCurve {
            engines,
            mode,
            contribution,
            other_wins: figures.rtp.as_ref()?.minus(&Figure::exact(contribution)).scaled(figures.cost?),
            rounds_at_each_price: slot.pot_size_matters(&slot.modes[mode]).then_some(rounds),
        })
    }

    pub fn rtp_at(&self, price: f64) -> Result<Figure, Fault> {
        match self.rounds_at_each_price {
            None => Ok(self.other_wins.scaled(1.0 / price).plus(&Figure::exact(self.contribution))),
            Some(rounds) => self.play_at(price, rounds),
        }
    }

    /// Returns the price that meets the target, or else the reason why there is none.
    pub fn price_for(&self, target: f64) -> Result<Result<Figure, String>, Fault> {
        if self.rounds_at_each_price.is_some() {
            return self.search(target);
        } else if target <= self.contribution {
            return Ok(Err(format!("its jackpots alone return {:.2}% at any price", 100.0 * self.contribution)));
        }
        Ok(Ok(self.other_wins.scaled(1.0 / (target - self.contribution))))
    }

    /// Solves `RTP(price) = target` by simulation.
    ///
    /// The RTP is nearly a straight line in `1 / price`, so the secant method is used on that. The slope is updated
    /// only from two RTPs that differ by far more than their errors.
    fn search(&self, target: f64) -> Result<Result<Figure, String>, Fault> {
        let cost = self.engines.cost(self.mode).to_f64();
        let (mut price, mut rtp) = (cost, self.rtp_at(cost)?);
        let mut slope = (rtp.value - self.contribution).max(rtp.value / 2.0) * cost;
        for _ in 0..MOST_TRIES {
            if slope <= 0.0 {
                break;
            }
            let reciprocal = (1.0 / price + (target - rtp.value) / slope).clamp(0.01 / price, 100.0 / price);
            let next = (PARTS_OF_BET / reciprocal).round().max(1.0) / PARTS_OF_BET;
            if (target - rtp.value).abs() <= rtp.error() || next == price {
                // The last step is within the noise, so it is taken without playing again.
                let error = rtp.error() / slope / reciprocal.powi(2);
                return Ok(Ok(Figure::simulated(1.0 / reciprocal, error)));
            }
            let next_rtp = self.rtp_at(next)?;
            if (next_rtp.value - rtp.value).abs() > 10.0 * (rtp.error() + next_rtp.error()) {
                slope = (next_rtp.value - rtp.value) / (1.0 / next - 1.0 / price);
            }
            (price, rtp) = (next, next_rtp);
        }
        Ok(Err(format!(
            "the price changes how its pots play, and the search ended at {price} bets, which return {:.2}%",
            100.0 * rtp.value
        )))
    }

    fn play_at(&self, price: f64, rounds: u64) -> Result<Figure, Fault> {
        let (model, settings) = (self.engines.model, self.engines.settings);
        let mut slot: Slot = model.slot_of(self.mode).expect("only slots are priced").clone();
        slot.modes[self.mode].cost = Ratio::new((price * PARTS_OF_BET).round() as i128, PARTS_OF_BET as i128)
            .ok_or_else(|| usage(format!("a price of {price} bets is too large to play"), "ask for a higher RTP"))?;
        if slot.ticks < FINE_TICKS {
            slot.ticks *= FINE_TICKS / slot.ticks;
        }
        let priced = model.clone().with_game(Game::Slot(slot.into()));
        let engines = Engines::new(&priced, settings);
        let run = engines.run(self.mode, Stream::Price, &format!("pricing {}", engines.name(self.mode)), rounds);
        engines.tally_figures(self.mode, &engines.tally_run(self.mode, run)?).rtp.ok_or_else(super::interrupted)
    }
}
