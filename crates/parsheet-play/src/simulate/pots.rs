//! Pots that are won too seldom to have grown to their long-run size. Every player starts with the seed.

use super::Tally;
use super::trajectories::warm_up;
use parsheet_model::{Jackpot, Mode, Slot};
use parsheet_stats::{Band, ModeFigures};

/// A smaller shortfall gets no note.
const NOTED_SHORTFALL: f64 = 0.01;

/// A pot whose wins in a run were smaller than those of the long run.
pub(super) struct YoungPot<'a> {
    pub jackpot: &'a Jackpot,
    /// The wins per round. If none was seen, half a win is assumed.
    pub rate: f64,
    /// The share of the contributions that stayed in the pots, and the share of the wins that were too small for it.
    pub shortfall: f64,
    /// What goes into the pot in a round, in bets.
    pub fed: f64,
}

impl<'a> YoungPot<'a> {
    /// Returns each growing pot of the mode, where players were counted for `counted` rounds after `before` others.
    pub fn all(
        slot: &'a Slot,
        mode: &Mode,
        (before, counted): (u64, u64),
        rounds: u64,
        wins_of: impl Fn(&Jackpot) -> u64,
    ) -> Vec<YoungPot<'a>> {
        let stages = slot.stages_of(mode);
        let grows = |jackpot: &&Jackpot| !jackpot.contribution.is_zero() && stages.contains(&jackpot.stage);
        let of_jackpot = |jackpot: &'a Jackpot| {
            let wins = wins_of(jackpot) as f64;
            let rate = wins.max(0.5) / rounds as f64;
            // After t rounds a pot lacks the share exp(-rate t) of its long-run growth. This is the mean of that over
            // the rounds counted, at a rate one standard error below the one seen.
            let low = (wins - wins.sqrt()).max(0.5) / rounds as f64;
            let span = low * counted.max(1) as f64;
            let shortfall = (-low * before as f64).exp() * -(-span).exp_m1() / span;
            YoungPot { jackpot, rate, shortfall, fed: jackpot.contribution.to_f64() * mode.cost.to_f64() }
        };
        slot.jackpots.iter().filter(grows).map(of_jackpot).collect()
    }

    /// The mean pot of the long run, in bets.
    pub fn mean(&self) -> f64 {
        self.jackpot.seed.to_f64() + self.fed / self.rate
    }

    /// Widens the bands that a win of the pot can lie in. `wins` are per round or per visit, as the bands are.
    pub fn widen_bands(&self, bands: &mut [Band], wins: f64, cost: f64) {
        for band in bands.iter_mut().filter(|band| band.to.is_none_or(|to| to > self.jackpot.seed.to_f64())) {
            band.probability = band.probability.with_further_error(self.shortfall * wins);
            let paid = self.shortfall * wins * band.to.map_or(self.mean(), |to| to.min(self.mean())) / cost;
            band.rtp = band.rtp.as_ref().map(|rtp| rtp.with_further_error(paid));
        }
    }

    /// The second and third moments that a round's win lacks, in bets. The growth of a pot is about exponential.
    fn missing_moments(&self) -> [f64; 2] {
        let (seed, growth) = (self.jackpot.seed.to_f64(), self.fed / self.rate);
        // The largest pots are the oldest, so the higher moments lack more than the mean does.
        let lacks = |power: i32| (self.shortfall * (1.0 - self.shortfall.max(1e-300).ln()).powi(power - 1)).min(1.0);
        let [first, second, third] =
            [growth * lacks(1), 2.0 * growth.powi(2) * lacks(2), 6.0 * growth.powi(3) * lacks(3)];
        [2.0 * seed * first + second, 3.0 * seed * seed * first + 3.0 * seed * second + third]
            .map(|moment| self.rate * moment)
    }
}

impl Tally {
    pub(super) fn young_pots<'a>(&self, slot: &'a Slot, mode: &Mode) -> Vec<YoungPot<'a>> {
        let Some(player) = self.trajectories.first() else { return Vec::new() };
        let wins_of = |jackpot: &Jackpot| self.stages[jackpot.stage].rounds;
        YoungPot::all(slot, mode, (warm_up(player.rounds), player.rounds), self.rounds, wins_of)
    }

    /// Joins to each error what the pots had yet to grow by.
    pub(super) fn allow_for_young_pots(&self, slot: &Slot, mode: &Mode, figures: &mut ModeFigures) {
        let (cost, mut missing, mut moments) = (mode.cost.to_f64(), 0.0, [0.0; 3]);
        for pot in self.young_pots(slot, mode) {
            let (name, rtp) = (&slot.stages[pot.jackpot.stage].name, pot.shortfall * pot.fed / cost);
            let of_label = figures.labels.get_mut(name).and_then(|label| label.rtp.as_mut());
            for figure in figures.stages[name].rtp.iter_mut().chain(of_label) {
                *figure = figure.with_further_error(rtp);
            }
            pot.widen_bands(&mut figures.bands, pot.rate, cost);
            if slot.max_win.is_some() && !pot.jackpot.outside_cap {
                let capped = &mut figures.cap_probability;
                *capped = capped.as_ref().map(|chance| chance.with_further_error(pot.shortfall * pot.rate));
            }
            let [squares, cubes] = pot.missing_moments();
            missing += rtp;
            moments = [moments[0] + rtp * cost, moments[1] + squares, moments[2] + cubes];
            if pot.shortfall > NOTED_SHORTFALL {
                figures.notes.push(format!(
                    "`{name}` was won {} times, too few for its pot to reach its long-run size. So the simulated RTP is about {:.2} points too low, which its error allows for. Play more rounds.",
                    self.stages[pot.jackpot.stage].rounds,
                    100.0 * rtp
                ));
            }
        }
        if missing > 0.0 {
            figures
                .rtp
                .iter_mut()
                .chain(&mut figures.rtp_uncapped)
                .for_each(|rtp| *rtp = rtp.with_further_error(missing));
            self.allow_for_moments(moments, cost, 1.0, figures);
        }
    }
}
