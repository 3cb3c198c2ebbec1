//! Measuring many designs that differ a little, each by the cheapest means that gives the figures wanted.

use crate::{Engine, Settings};
use parsheet_exact::Scope;
use parsheet_model::{Fault, Game, Model};
use parsheet_play::simulate::{Tally, common_rounds};
use parsheet_stats::ModeFigures;

/// Work for one design, in base spins of a kernel.
const PAIRED_SPINS: f64 = 4e5;
const SIMULATED_SPINS: f64 = 6e7;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Gauge {
    /// Exact, but only the means, and before the cap. They are linear in each reel, and so take no joint law.
    Means,
    Uncapped,
    Exact,
    /// Common random numbers. Differences are far sharper than the figures themselves.
    Paired(Option<u64>),
    Simulated(Option<u64>),
}

impl Gauge {
    /// Those that can follow small changes, from the cheapest. A cascade's cycle is too long to play for each.
    pub fn for_changes(model: &Model, rounds: Option<u64>) -> Vec<Gauge> {
        let is_enumerated = model.slot().is_some_and(|slot| {
            let mut spins = slot.stages.iter().filter_map(|stage| stage.as_spin());
            spins.any(|spin| parsheet_exact::ties_reels(slot, spin) && parsheet_exact::landings(slot, spin) > 1e6)
        });
        let exact = [Gauge::Means, Gauge::Uncapped, Gauge::Exact].into_iter().filter(|_| !is_enumerated);
        exact.chain([Gauge::Paired(rounds)]).collect()
    }

    pub fn figures(self, model: &Model, settings: &Settings, modes: &[usize]) -> Result<Vec<ModeFigures>, Fault> {
        let engine = || Engine::new(model, settings);
        match self {
            Gauge::Exact => Engine::without_kernels(model, settings, false).exact_figures(modes, Scope::Moments),
            Gauge::Means | Gauge::Uncapped => Engine::without_kernels(&uncapped(model), settings, self == Gauge::Means)
                .exact_figures(modes, Scope::Moments),
            Gauge::Paired(rounds) => {
                let engine = engine();
                let whole = |&mode: &usize| {
                    let parts = engine.paired(mode, rounds)?;
                    Ok(engine.tally_figures(mode, &parts[1..].iter().try_fold(parts[0].clone(), Tally::merged)?))
                };
                modes.iter().map(whole).collect()
            }
            Gauge::Simulated(rounds) => {
                let engine = engine();
                let rounds = |mode: usize| rounds.unwrap_or_else(|| engine.rounds_for(mode, SIMULATED_SPINS));
                modes
                    .iter()
                    .map(|&mode| {
                        Ok(engine.tally_figures(mode, &engine.tally_as(mode, "trying a design", rounds(mode))?))
                    })
                    .collect()
            }
        }
    }
}

fn uncapped(model: &Model) -> Model {
    let mut model = model.clone();
    if let Game::Slot(slot) = &mut model.game {
        model.mode_slots.iter_mut().flatten().chain([&mut **slot]).for_each(|slot| slot.max_win = None);
    }
    model
}

impl Engine<'_> {
    pub(crate) fn paired(&self, mode: usize, rounds: Option<u64>) -> Result<Vec<Tally>, Fault> {
        let rounds = rounds.unwrap_or_else(|| self.rounds_for(mode, PAIRED_SPINS));
        let (run, control) = self.run("comparing designs", rounds);
        match self.model.slot_of(mode) {
            Some(slot) => common_rounds(slot, &slot.modes[mode], self.kernels(mode), run, &control),
            None => Ok(vec![self.tally(mode, rounds)?]),
        }
    }
}
