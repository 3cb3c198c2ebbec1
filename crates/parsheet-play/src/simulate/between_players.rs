//! Errors where rounds depend on those before them. They come from the spread between the players, who are independent
//! of each other even though one player's rounds are not.

use super::Tally;
use super::memory::SlowVariable;
use super::rare::MISSED_HITS;
use super::trajectories::warm_up;
use parsheet_model::{Mode, Slot};
use parsheet_stats::{Figure, ModeFigures};

const WITHOUT_SETTLING: &str = "Some of these rounds were saved by release 0.1, which kept no record of how the state settled. A slow or regular state may bias them by more than their errors.";

fn mean(values: &[f64]) -> f64 {
    values.iter().sum::<f64>() / values.len() as f64
}

/// The standard error of the mean of independent values. It is widened where a few of them make up the spread.
pub(super) fn error_of_mean(values: &[f64]) -> f64 {
    let (count, mean) = (values.len() as f64, mean(values));
    let [squares, cubes] = [2, 3].map(|power| values.iter().map(|value| (value - mean).powi(power)).sum::<f64>());
    if squares <= 1e-24 * count * mean * mean {
        return 0.0;
    }
    // If just k of the values stand out, this is about 1/k.
    let lopsidedness = (cubes / squares.powf(1.5)).powi(2);
    (squares * (1.0 + MISSED_HITS * lopsidedness) / (count * (count - 1.0))).sqrt()
}

impl Tally {
    /// The error of the mean of `of_rounds`, which gives a mean per round for any tally.
    ///
    /// It is the spread between the players, joined with the gap between the counted rounds and the shifted ones, as
    /// far as chance doesn't explain that gap. It is `None` if rounds are independent, or all the players agree.
    pub(super) fn error_between_players(&self, of_rounds: impl Fn(&Tally) -> f64) -> Option<f64> {
        if self.trajectories.len() < 2 {
            return None;
        }
        let counted: Vec<f64> = self.trajectories.iter().map(&of_rounds).collect();
        let mut error = error_of_mean(&counted);
        let shifted = self.trajectories.iter().map(|player| Some(&player.settling.as_ref()?.shifted));
        if let Some(shifted) = shifted.collect::<Option<Vec<_>>>().filter(|all| all.iter().all(|own| own.rounds > 0)) {
            let shifted: Vec<f64> = shifted.into_iter().map(&of_rounds).collect();
            let gaps: Vec<f64> = counted.iter().zip(&shifted).map(|(counted, shifted)| counted - shifted).collect();
            // Two runs of players that aren't in step differ by no more than this, so the rest is bias.
            let by_chance = error_of_mean(&gaps).min(std::f64::consts::SQRT_2 * error);
            let bias = (mean(&gaps).powi(2) - by_chance.powi(2)).max(0.0).sqrt();
            error = error.max(error_of_mean(&shifted)).hypot(bias);
        }
        (error > 0.0).then_some(error)
    }

    /// Replaces a figure's error with the one between the players. `independent` has the error that independent rounds
    /// would give, which stands where the players give none.
    pub(super) fn restated(&self, independent: Figure, of_rounds: impl Fn(&Tally) -> f64) -> Figure {
        match self.error_between_players(of_rounds) {
            Some(error) => Figure::simulated(independent.value, error),
            None => independent,
        }
    }

    pub(super) fn slow_variable(&self, slot: &Slot, mode: &Mode) -> Option<SlowVariable> {
        let counted = self.trajectories.first()?.rounds;
        let players = self.trajectories.iter().filter_map(|player| Some(&player.settling.as_ref()?.stretches[..]));
        let players: Vec<_> = players.collect();
        if players.is_empty() {
            return None;
        }
        SlowVariable::find(slot, mode, &players, warm_up(counted) + counted)
    }

    /// Where the run is too short for the state, gives every figure a wide error and says so.
    pub(super) fn allow_for_slow_state(&self, slot: &Slot, mode: &Mode, top_prize: f64, figures: &mut ModeFigures) {
        if self.trajectories.iter().any(|player| player.settling.is_none()) {
            figures.notes.push(WITHOUT_SETTLING.into());
        }
        let Some(slow) = self.slow_variable(slot, mode) else { return };
        let widen =
            |figure: &mut Figure, unit: f64| *figure = figure.with_least_error(slow.least_error(figure.value, unit));
        let first = mode.entries.only().map(|entry| &slot.stages[entry.stage].name);
        for (name, stage) in &mut figures.stages {
            stage.rtp.iter_mut().for_each(|rtp| widen(rtp, 1.0));
            if Some(name) != first {
                stage.visits.iter_mut().chain(&mut stage.trigger_probability).for_each(|rate| widen(rate, 1.0));
            }
        }
        let of_labels = figures.labels.values_mut().flat_map(|label| [&mut label.rtp, &mut label.hits]);
        let of_bands =
            figures.bands.iter_mut().flat_map(|band| [&mut band.probability].into_iter().chain(&mut band.rtp));
        let chances = [&mut figures.hit_rate, &mut figures.cap_probability, &mut figures.max_win_probability];
        let means = [&mut figures.rtp, &mut figures.rtp_uncapped].into_iter().chain(chances).chain(of_labels);
        means.flatten().chain(of_bands).for_each(|figure| widen(figure, 1.0));
        // If all of the stake came back in the top prize, the deviation and the skewness would both be about this.
        let spread = (top_prize / mode.cost.to_f64()).sqrt();
        figures.std_dev.iter_mut().chain(&mut figures.skewness).for_each(|figure| widen(figure, spread));
        figures.notes.push(slow.note());
    }
}
