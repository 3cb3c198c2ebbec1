//! The commands `analyze` and `simulate`. `analyze` derives what it can, and fills the gaps by simulation.

use crate::carry::fill_carry;
use crate::choices::fill_choices;
use crate::gaps::{Effort, fill_by_sampling};
use crate::side_runs::{compare_ladder, fill_tables, has_ladder};
use crate::{Engines, Family, Identity, ReferenceTables};
use indexmap::IndexMap;
use parsheet_exact::Wanted;
use parsheet_model::Fault;
use parsheet_play::simulate::Tally;
use parsheet_stats::{LadderFigures, ModeFigures};
use serde::Serialize;

/// The work spent on simulating what is out of exact reach, in base spins of a kernel.
pub const FALLBACK_SPINS: f64 = 6e7;

/// The figures of each mode, by its name, with the reference tables of an instant game.
#[derive(Clone, Debug, Serialize)]
pub struct Analysis {
    #[serde(flatten)]
    pub identity: Identity,
    pub modes: IndexMap<String, ModeFigures>,
    #[serde(flatten)]
    pub reference: Option<ReferenceTables>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub family: Option<Family>,
}

impl Analysis {
    /// Returns the indices and the figures of the modes, for an analysis that has every mode of its model.
    pub fn numbered_modes(&self) -> (Vec<usize>, Vec<ModeFigures>) {
        self.modes.values().cloned().enumerate().unzip()
    }
}

pub(crate) fn analysis_of_tallies(engines: &Engines, modes: &[usize], tallies: &[Tally]) -> Analysis {
    let all = modes.iter().zip(tallies).map(|(&mode, tally)| engines.tally_figures(mode, tally)).collect();
    analysis_of(engines, modes, engines.all_as_shown(modes, all))
}

/// Derives the figures without any simulation. Those that are out of exact reach are missing.
pub fn analyze_exactly(engines: &mut Engines, modes: &[usize]) -> Result<Analysis, Fault> {
    let mut all = exact_with_ladders(engines, modes)?;
    for (&mode, figures) in modes.iter().zip(&mut all) {
        fill_state_and_choices(engines, mode, figures, None)?;
    }
    Ok(with_reference_tables(engines, modes, engines.all_as_shown(modes, all)))
}

/// Derives the figures, and samples those that are out of exact reach with the effort of `rounds` rounds.
pub fn analyze(engines: &mut Engines, modes: &[usize], rounds: Option<u64>) -> Result<Analysis, Fault> {
    let mut all = exact_with_ladders(engines, modes)?;
    for (&mode, figures) in modes.iter().zip(&mut all) {
        let effort = Effort::new(engines, mode, rounds, FALLBACK_SPINS);
        let is_estimated = fill_by_sampling(engines, mode, figures, effort)?;
        fill_the_rest(engines, mode, figures, effort, is_estimated)?;
    }
    Ok(with_reference_tables(engines, modes, engines.all_as_shown(modes, all)))
}

/// Fills in all that a mode's main run doesn't give. `is_estimated` says whether that run was the estimator's.
pub(crate) fn fill_the_rest(
    engines: &mut Engines,
    mode: usize,
    figures: &mut ModeFigures,
    effort: Effort,
    is_estimated: bool,
) -> Result<(), Fault> {
    fill_tables(engines, mode, figures, effort, is_estimated)?;
    fill_state_and_choices(engines, mode, figures, Some(effort))
}

/// Fills in what a player can gain from the state between rounds and from choices. With an `effort`, what is out
/// of exact reach is sampled.
pub(crate) fn fill_state_and_choices(
    engines: &mut Engines,
    mode: usize,
    figures: &mut ModeFigures,
    effort: Option<Effort>,
) -> Result<(), Fault> {
    fill_carry(engines, mode, figures, effort.map(|effort| effort.rounds))?;
    fill_choices(engines, mode, figures, effort)
}

pub(crate) fn with_reference_tables(engines: &Engines, modes: &[usize], figures: Vec<ModeFigures>) -> Analysis {
    let analysis = analysis_of(engines, modes, figures);
    let family = engines.model.instant().and_then(|game| Family::of(game, &analysis.modes));
    Analysis { reference: ReferenceTables::of(engines.model), family, ..analysis }
}

fn analysis_of(engines: &Engines, modes: &[usize], figures: Vec<ModeFigures>) -> Analysis {
    let modes = modes.iter().map(|&mode| engines.name(mode).to_owned()).zip(figures).collect();
    Analysis { identity: engines.identity(), modes, reference: None, family: None }
}

/// Derives all figures. For a mode with a ladder of cascade multipliers, it also derives what the ladder adds.
pub(crate) fn exact_with_ladders(engines: &mut Engines, modes: &[usize]) -> Result<Vec<ModeFigures>, Fault> {
    let mut all = engines.exact_figures(modes, Wanted::Everything)?;
    let (model, control) = (engines.model, &engines.settings.control);
    let climbs = |mode: usize| model.slot_of(mode).is_some_and(|slot| has_ladder(slot, &slot.modes[mode]));
    let (modes, climbing): (Vec<usize>, Vec<_>) = modes.iter().zip(&mut all).filter(|(mode, _)| climbs(**mode)).unzip();
    // Without its ladders a game may never reach the cap that ends it. That is no fault of the game as it is.
    let flat = engines.by_slot(&modes, |exact, modes| exact.without_ladders(modes, control)).ok();
    for (figures, flat) in climbing.into_iter().zip(flat.into_iter().flatten()) {
        figures.ladder = LadderFigures { rtp_without: flat.rtp, std_dev_without: flat.std_dev, ..Default::default() };
        compare_ladder(figures);
    }
    Ok(all)
}
