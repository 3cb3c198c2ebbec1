//! The odds of the cap by the estimator, for games in which no one choice makes a large win.

use super::FocusRun;
use crate::Engines;
use crate::estimate::{Estimator, FEWEST_STEPS, can_estimate};
use crate::stream::Estimated;
use parsheet_estimate::{GROUPS, Goal};
use parsheet_model::{Fault, Mode, Operation, Slot};
use parsheet_stats::Figure;

/// The steps that the pilot and the first batches are sized by.
const STEPS: u64 = 7_500_000;
/// If no path has come to the cap in so many times those batches, the search by routes takes over.
const PATIENCE: u64 = 2;
/// A game with no more cells than this is left to the search by routes, which can play it in every way.
const FEW_CELLS: u32 = 12;

/// Whether wins grow by cascades or by rules that change the board, and the cap is the largest of them.
fn suits_estimator(slot: &Slot, mode: &Mode) -> bool {
    let (stages, uses) = (slot.stages_of(mode), slot.uses_of_mode(mode));
    let cascades = stages.iter().any(|&id| slot.stages[id].as_spin().is_some_and(|spin| spin.cascade.is_some()));
    let is_large = stages.iter().any(|&id| slot.stages[id].grid.most_cells() > FEW_CELLS);
    let has_pot_on_top = uses.pots_awarded.iter().any(|&pot| slot.jackpots[pot].outside_cap);
    (cascades || uses.changes_cells() || uses.does(Operation::Open))
        && is_large
        && !has_pot_on_top
        && can_estimate(slot, mode)
}

impl FocusRun {
    /// Adds the odds of the cap, and says whether it has. It hasn't if the game doesn't suit, or no path came to the cap.
    pub(super) fn add_cap_by_estimate(
        &mut self,
        engines: &Engines,
        of @ (_, slot, mode): (usize, &Slot, &Mode),
        precision: f64,
        most_rounds: u64,
    ) -> Result<bool, Fault> {
        let Some(cap) = slot.max_win.filter(|_| most_rounds >= FEWEST_STEPS && suits_estimator(slot, mode)) else {
            return Ok(false);
        };
        let estimator = Estimator::new(engines, of, (Estimated::Cap, Goal::Cap), STEPS.min(most_rounds))?;
        // A round of the search is about one step, and most steps here are copies that have been split off.
        let most_batches = (estimator.batches * (3 * most_rounds / STEPS.min(most_rounds)).min(1 << 30)).max(1);
        let (mut groups, mut batches) = (estimator.new_groups(GROUPS), estimator.batches);
        self.pilot_rounds += estimator.pilot_steps;
        let (odds, rounds) = loop {
            estimator.play((0, &mut groups), batches, batches)?;
            let figures = estimator.estimate_from(&groups).figures;
            let is_over = batches == most_batches || engines.settings.control.is_cancelled();
            let times = match figures.cap_probability.filter(|odds| odds.value > 0.0) {
                Some(odds) if is_over || odds.error() <= precision * odds.value => break (odds, figures.rounds),
                Some(odds) => (odds.error() / (precision * odds.value)).powi(2),
                None if is_over || batches >= PATIENCE * estimator.batches => return Ok(false),
                None => 2.0,
            };
            batches = ((batches as f64 * (1.1 * times).clamp(1.2, 3.0)).ceil() as u64).min(most_batches);
        };
        (self.events, self.effective_events) =
            (groups.iter().map(|group| group.capped_paths).sum(), (odds.value / odds.error()).powi(2));
        self.converged = odds.error() <= precision * odds.value;
        if !self.converged {
            self.note("The run ended short of its precision, so the error itself is unsure.");
        }
        (self.figures.rounds, self.figures.max_win) = (rounds, Some(Figure::simulated(cap.to_f64(), 0.0)));
        (self.figures.cap_probability, self.figures.max_win_probability) = (Some(odds.clone()), Some(odds));
        Ok(true)
    }
}
