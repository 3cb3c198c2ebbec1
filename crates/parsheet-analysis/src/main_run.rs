//! The main run of a PAR sheet: its length, its rounds, and how it is pooled with an estimate.

use crate::engines::play;
use crate::gaps::{Effort, Sampling};
use crate::{Engines, Stream};
use parsheet_model::{Fault, Slot, StageKind, Table};
use parsheet_play::Kernels;
use parsheet_play::simulate::Tally;
use parsheet_stats::{Figure, ModeFigures};

/// The work of a mode, in base spins of a kernel. The further runs of a reconciliation are shares of it.
pub const MAIN_SPINS: f64 = 4e8;
/// The share of that work which the main run gets, where it tests a derived RTP.
const OF_DERIVED: f64 = 0.75;
/// The shares that the main run and the estimator get, where the RTP is pooled from both.
const OF_POOLED: [f64; 2] = [0.55, 0.42];
/// In a bought mode a whole round takes long to find, so there the estimator gets more.
const OF_POOLED_BUY: [f64; 2] = [0.2, 0.72];
/// With fewer rounds than these, the error of a run is too rough to weigh it by.
pub(crate) const FEWEST_POOLED: u64 = 500_000;

/// The work that a PAR sheet spends on one mode.
#[derive(Clone, Copy)]
pub struct ModeWork {
    /// The rounds of the main run, and the steps of the estimator.
    pub effort: Effort,
    /// The rounds of which the further runs are shares.
    pub full_rounds: u64,
    pub is_estimated: bool,
    /// Whether the rounds were asked for, in which case they are those that `simulate` plays.
    is_asked_for: bool,
}

impl ModeWork {
    /// Plans the work for a mode of which these figures are derived.
    pub fn new(engines: &Engines, mode: usize, derived: &ModeFigures, rounds: Option<u64>) -> ModeWork {
        let full = Effort::new(engines, mode, rounds, MAIN_SPINS);
        let is_estimated = matches!(Sampling::of(engines, mode, derived, full.steps), Sampling::Estimate(..));
        let [of_rounds, of_steps] = match is_estimated {
            _ if rounds.is_some() => [1.0; 2],
            true if engines.is_bought(mode) => OF_POOLED_BUY,
            true => OF_POOLED,
            false => [if derived.rtp.is_some() { OF_DERIVED } else { 1.0 }, 1.0],
        };
        let effort =
            Effort { rounds: (full.rounds as f64 * of_rounds) as u64, steps: (full.steps as f64 * of_steps) as u64 };
        ModeWork { effort, full_rounds: full.rounds, is_estimated, is_asked_for: rounds.is_some() }
    }

    /// Plays the main run.
    ///
    /// A kernel is several times as fast on one reel set as on a mix. So where a round starts with one spin of a mix, each
    /// set gets its share of the rounds in a run of its own. That leaves every mean as it is, and spreads no more.
    pub fn play(&self, engines: &Engines, index: usize) -> Result<Tally, Fault> {
        let rounds = self.effort.rounds;
        let Some((slot, id, sets)) = opening_mix(engines, index).filter(|_| !self.is_asked_for) else {
            return engines.tally(index, rounds);
        };
        let (mut tally, mut weight_before) = (Tally::of_slot(slot), 0);
        let rounds_up_to =
            |weight: u64| (u128::from(rounds) * u128::from(weight) / u128::from(sets.weights.total())) as u64;
        for (&set, weight) in sets.possible() {
            let mut alone = slot.clone();
            if let StageKind::Spin(spin) = &mut alone.stages[id].kind {
                spin.reels = Table::certain(set);
            }
            let task = format!("simulating {} on {}", engines.name(index), slot.reel_sets[set].name);
            let own = rounds_up_to(weight_before + weight) - rounds_up_to(weight_before);
            let run = engines.run(index, Stream::OnReelSet(set), &task, own);
            tally = tally.merged(&play(&alone, &alone.modes[index], &Kernels::best(&alone), run)?)?;
            weight_before += weight;
        }
        Ok(tally)
    }
}

/// Returns the slot, the stage and its reel sets, if every round starts with one natural spin of a fixed mix that a
/// kernel plays.
fn opening_mix<'a>(engines: &Engines<'a>, index: usize) -> Option<(&'a Slot, usize, &'a Table<usize>)> {
    let slot = engines.model.slot_of(index).filter(|_| !engines.carries_state(index))?;
    let entry = slot.modes[index].entries.only()?;
    let (stage, sets) = (&slot.stages[entry.stage], &slot.stages[entry.stage].as_spin()?.reels);
    let is_one_spin = entry.spins.unwrap_or(stage.spins) == 1 && stage.rules().all(|rule| rule.add_spins().is_none());
    let is_natural = entry.given.is_none() && stage.min_win.is_none() && !sets.weights.vary();
    (is_one_spin && is_natural && sets.only().is_none() && engines.kernels(index).of(entry.stage).is_some())
        .then_some((slot, entry.stage, sets))
}

/// Returns the weight that `other` has in the sharpest mean of two independent figures, if both are simulated.
fn weight_of(own: &Option<Figure>, other: &Option<Figure>) -> Option<f64> {
    let [own, other] =
        [own, other].map(|figure| Some(figure.as_ref().filter(|figure| figure.is_simulated())?.error().powi(2)));
    Some(own? / (own? + other?)).filter(|weight| weight.is_finite())
}

fn mix(own: &mut Option<Figure>, other: &Option<Figure>, weight: Option<f64>) {
    if let (Some(own), Some(other), Some(weight)) = (own.as_mut().filter(|own| own.is_simulated()), other, weight) {
        let error = ((1.0 - weight) * own.error()).hypot(weight * other.error());
        *own = Figure::simulated(own.value + weight * (other.value - own.value), error);
    }
}

/// Sharpens an estimate by the figures of whole rounds. The parts of the RTP get the weight that the whole has, so that
/// they still add up to it.
pub(crate) fn pool(estimate: &mut ModeFigures, plain: &ModeFigures) {
    let (before, weight) = (estimate.rtp.clone(), weight_of(&estimate.rtp, &plain.rtp));
    let Some(before) = before.filter(|rtp| weight.is_some() && rtp.value > 0.0) else { return };
    let by_own_errors = |own: &mut Option<Figure>, other: &Option<Figure>| mix(own, other, weight_of(own, other));
    mix(&mut estimate.rtp, &plain.rtp, weight);
    mix(&mut estimate.rtp_added_by_rounding, &plain.rtp_added_by_rounding, weight);
    for (own, other) in estimate.stages.values_mut().zip(plain.stages.values()) {
        mix(&mut own.rtp, &other.rtp, weight);
        let of_visits = weight_of(&own.visits, &other.visits);
        mix(&mut own.visits, &other.visits, of_visits);
        mix(&mut own.trigger_probability, &other.trigger_probability, of_visits);
    }
    by_own_errors(&mut estimate.std_dev, &plain.std_dev);
    let Some(rtp) = estimate.rtp.clone() else { return };
    estimate
        .bands
        .iter_mut()
        .filter_map(|band| band.rtp.as_mut())
        .for_each(|part| *part = part.scaled(rtp.value / before.value));
    if let Some(uncapped) = estimate.rtp_uncapped.as_mut().filter(|uncapped| uncapped.is_simulated()) {
        *uncapped = estimate.rtp_removed_by_cap.as_ref().map_or(rtp.clone(), |removed| rtp.plus(removed));
    }
    estimate.notes.push("The RTP, the standard deviation and the trigger odds are pooled from those and from the plain rounds of this sheet.".into());
}
