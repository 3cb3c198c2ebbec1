//! Measuring many designs that differ a little, each by the cheapest method that gives the figures wanted.

use parsheet_analysis::{Engines, Settings, Stream};
use parsheet_exact::Wanted;
use parsheet_load::Model;
use parsheet_model::{Fault, Game};
use parsheet_play::simulate::{Tally, common_rounds};
use parsheet_stats::ModeFigures;

/// The work spent on one design in a paired simulation, in base spins of a kernel.
const PAIRED_SPINS: f64 = 4e5;
/// The work spent on one design in an ordinary simulation, in base spins of a kernel.
const SIMULATED_SPINS: f64 = 6e7;

/// A method of getting the figures of a design.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Evaluator {
    /// The exact engine gives only the means, before the cap. They are linear in each reel, and so need no joint law.
    Means,
    /// The exact engine gives the moments of the game without its cap.
    Uncapped,
    /// The exact engine gives the moments of the game as it is.
    Exact,
    /// Every design is simulated on common random numbers, so differences are far more precise than the figures
    /// themselves. The number of rounds may be given.
    Paired(Option<u64>),
    /// The design is simulated in the ordinary way. The number of rounds may be given.
    Simulated(Option<u64>),
}

impl Evaluator {
    /// Returns the methods that can measure small changes, cheapest first. The exact ones are left out if a cascade or
    /// cluster stage has over a million landings, which are too many to enumerate for each change.
    pub fn for_changes(model: &Model, rounds: Option<u64>) -> Vec<Evaluator> {
        let is_enumerated = model.slot().is_some_and(|slot| {
            let mut spins = slot.stages.iter().filter_map(|stage| stage.as_spin());
            spins.any(|spin| parsheet_exact::ties_reels(slot, spin) && parsheet_exact::landings(slot, spin) > 1e6)
        });
        let paired = Evaluator::Paired(rounds);
        if is_enumerated { vec![paired] } else { vec![Evaluator::Means, Evaluator::Uncapped, Evaluator::Exact, paired] }
    }

    pub fn figures(self, model: &Model, settings: &Settings, modes: &[usize]) -> Result<Vec<ModeFigures>, Fault> {
        let engines = || Engines::new(model, settings);
        let all = match self {
            Evaluator::Exact => Engines::without_kernels(model, settings, false).exact_figures(modes, Wanted::Moments),
            Evaluator::Means | Evaluator::Uncapped => {
                Engines::without_kernels(&uncapped(model), settings, self == Evaluator::Means)
                    .exact_figures(modes, Wanted::Moments)
            }
            Evaluator::Paired(rounds) => {
                let engines = engines();
                let whole = |&mode: &usize| {
                    let parts = play_paired(&engines, mode, rounds)?;
                    Ok(engines.tally_figures(mode, &parts[1..].iter().try_fold(parts[0].clone(), Tally::merged)?))
                };
                modes.iter().map(whole).collect()
            }
            Evaluator::Simulated(rounds) => {
                let engines = engines();
                let rounds = |mode: usize| rounds.unwrap_or_else(|| engines.rounds_for(mode, SIMULATED_SPINS));
                let run = |mode: usize| engines.run(mode, Stream::Design, "trying a design", rounds(mode));
                let figures = |&mode: &usize| Ok(engines.tally_figures(mode, &engines.tally_run(mode, run(mode))?));
                modes.iter().map(figures).collect()
            }
        };
        Ok(Engines::without_kernels(model, settings, true).all_as_shown(modes, all?))
    }
}

fn uncapped(model: &Model) -> Model {
    let mut model = model.clone();
    if let Game::Slot(slot) = &mut model.game {
        model.mode_slots.iter_mut().flatten().chain([&mut **slot]).for_each(|slot| slot.max_win = None);
    }
    model
}

/// Plays the mode on random numbers that are the same for every design, and returns the tallies of independent
/// parts. An instant game gets one tally of an ordinary simulation.
pub(crate) fn play_paired(engines: &Engines, mode: usize, rounds: Option<u64>) -> Result<Vec<Tally>, Fault> {
    let rounds = rounds.unwrap_or_else(|| engines.rounds_for(mode, PAIRED_SPINS));
    let (run, control) = engines.run(mode, Stream::PairedDesigns, "comparing designs", rounds);
    match engines.model.slot_of(mode) {
        Some(slot) => common_rounds(slot, &slot.modes[mode], engines.kernels(mode), run, &control),
        None => Ok(vec![engines.tally(mode, rounds)?]),
    }
}
