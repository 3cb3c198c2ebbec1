//! How hard the pilots work, and which stages are tilted by whole spins. Both are judged from the size of the model.

use parsheet_model::{Mode, Reel, Slot, StageId, StageKind};
use parsheet_play::Kernels;

/// A pilot's first turn has this many rounds for each entry of the game's strips and tables, within these limits.
const ROUNDS_FOR_ENTRY: u64 = 40;
const FIRST_ROUNDS: (u64, u64) = (1_000, 16_000);
/// A pool is worth drawing only where a stage has more landings than this.
const FEWEST_LANDINGS_FOR_POOL: f64 = 131_072.0;

/// The budget of each pilot.
#[derive(Clone, Copy)]
pub(super) struct Effort {
    /// The number of rounds in a pilot's first turn.
    pub first_rounds: u64,
    /// The most rounds in a turn. A pilot doubles its rounds up to this where they are too few to learn from.
    pub most_rounds: u64,
    /// The effective sample size that the rounds which a pilot learns from should have.
    pub sample_size: f64,
    /// The share of a pilot's choices that are made evenly.
    pub exploring: f64,
    /// The number of turns in which a pilot learns from rounds that had the event itself.
    pub refinements: u32,
}

impl Effort {
    pub fn new(slot: &Slot, mode: &Mode, precision: f64) -> Effort {
        let of_tables: usize = slot.tables.iter().map(|table| table.entries.len()).sum();
        let of_stages: usize = slot.stages_of(mode).into_iter().map(|stage| entries_of(slot, stage)).sum();
        let first_rounds = ((of_tables + of_stages) as u64 * ROUNDS_FOR_ENTRY).clamp(FIRST_ROUNDS.0, FIRST_ROUNDS.1);
        let is_small = first_rounds < FIRST_ROUNDS.1 / 4;
        let is_quick = is_small && precision > 0.025;
        Effort {
            first_rounds,
            most_rounds: first_rounds * if is_quick { 8 } else { 32 },
            sample_size: (first_rounds as f64 / 80.0).max(50.0),
            exploring: if is_small { 0.03 } else { 0.01 },
            refinements: if is_quick { 3 } else { 4 },
        }
    }
}

/// Returns about how many odds there are to learn in a stage.
fn entries_of(slot: &Slot, stage: StageId) -> usize {
    let stage = &slot.stages[stage];
    match &stage.kind {
        StageKind::Hold(_) => (stage.grid.most_cells() as usize).pow(2),
        StageKind::Spin(spin) => {
            let reels = spin.reels.possible().flat_map(|(&set, _)| &slot.reel_sets[set].reels);
            reels.map(|reel| reel.weighted().count()).sum()
        }
    }
}

/// Returns the stages in which a large win is a long cascade, or a few good spins among many. No tilting of single
/// reels gives those, so their spins are picked whole from a pool of natural spins.
pub(super) fn pooled_stages(slot: &Slot, mode: &Mode, kernels: &Kernels) -> Vec<StageId> {
    let is_pooled = |&id: &StageId| {
        let stage = &slot.stages[id];
        let (Some(spin), Some(_)) = (stage.as_spin(), kernels.of(id)) else { return false };
        let landings_of = |(reel, source): (usize, &Reel)| match source {
            Reel::Strip(strip) => strip.symbols.len() as f64,
            Reel::Cells(table) => (table.entries.len() as f64).powi(stage.grid.most_rows(reel).into()),
        };
        let sets = spin.reels.possible().map(|(&set, _)| &slot.reel_sets[set]);
        let landings: f64 = sets.map(|set| set.reels.iter().enumerate().map(landings_of).product::<f64>()).sum();
        let mut calls = slot.stages.iter().flat_map(|caller| caller.calls());
        let has_many_spins = stage.spins > 1
            || calls.any(|call| call.stage == id && call.spins.is_some())
            || mode.entries.possible().any(|(entry, _)| entry.stage == id && entry.spins > Some(1));
        !spin.wins.is_empty() && landings > FEWEST_LANDINGS_FOR_POOL && (spin.cascade.is_some() || has_many_spins)
    };
    slot.stages_of(mode).into_iter().filter(is_pooled).collect()
}
