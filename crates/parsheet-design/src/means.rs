//! The quickest exact figures of a design, for trying many small changes.

use parsheet_analysis::{Engines, Settings};
use parsheet_exact::Wanted;
use parsheet_load::Model;
use parsheet_model::{Fault, Game};
use parsheet_stats::ModeFigures;

/// Whether a cascade or cluster stage has too many landings to be played through for each change.
pub(crate) fn is_slow_to_solve(model: &Model) -> bool {
    model.slot().is_some_and(|slot| {
        let mut spins = slot.stages.iter().filter_map(|stage| stage.as_spin());
        spins.any(|spin| parsheet_exact::ties_reels(slot, spin) && parsheet_exact::landings(slot, spin) > 1e6)
    })
}

/// Returns the moments of these modes without the cap or the rounding of wins. With `only_means`, no joint law is sought, which is far quicker.
pub(crate) fn before_cap(
    model: &Model,
    settings: &Settings,
    modes: &[usize],
    only_means: bool,
) -> Result<Vec<ModeFigures>, Fault> {
    let mut model = model.clone();
    if let Game::Slot(slot) = &mut model.game {
        model
            .mode_slots
            .iter_mut()
            .flatten()
            .chain([&mut **slot])
            .for_each(|slot| (slot.max_win, slot.round_win) = (None, None));
    }
    let mut engines = Engines::without_kernels(&model, settings, only_means);
    let all = engines.exact_figures(modes, Wanted::Moments)?;
    Ok(engines.all_as_shown(modes, all))
}
