//! The figures of a design on rounds that every other design of the game shares.

use crate::estimate::can_estimate;
use crate::{Engines, Stream};
use parsheet_estimate::{Goal, Group, figures, play_paired};
use parsheet_fast::Game;
use parsheet_model::Fault;
use parsheet_play::simulate::{Tally, common_rounds};
use parsheet_stats::{Distribution, ModeFigures, Sample};
use std::collections::BTreeMap;

/// The figures of all the rounds, and of independent parts of them. The spread of a difference between two designs over
/// those parts gives its error. The errors of the figures themselves are not to be used.
pub struct Paired {
    pub whole: ModeFigures,
    pub parts: Vec<ModeFigures>,
}

/// Plays so many rounds of a slot's mode, in so many parts. `with_tables` asks for the tables of the stages too.
pub fn paired(engines: &Engines, index: usize, rounds: u64, parts: u64, with_tables: bool) -> Result<Paired, Fault> {
    let slot = engines.model.slot_of(index).expect("only slots are paired");
    let (mode, (run, control)) =
        (&slot.modes[index], engines.run(index, Stream::PairedDesigns, "comparing designs", rounds));
    let Some(game) = can_estimate(slot, mode).then(|| Game::with_pauses(slot, mode)).flatten() else {
        let tallies = common_rounds(slot, mode, engines.kernels(index), run, parts, &control)?;
        let of_tally = |tally: &Tally| {
            let sample = Some(Sample { wins: tally.distribution(), rounds: tally.rounds });
            engines.as_shown(index, ModeFigures { sample, ..engines.tally_figures(index, tally) })
        };
        let whole = tallies[1..].iter().try_fold(tallies[0].clone(), Tally::merged)?;
        return Ok(Paired { whole: of_tally(&whole), parts: tallies.iter().map(of_tally).collect() });
    };
    // Figures need two groups, so each part has two.
    let (groups, wins): (Vec<Group>, Vec<_>) =
        play_paired(&game, run, 2 * parts, with_tables, &control)?.into_iter().unzip();
    let of_groups = |range: std::ops::Range<usize>| {
        let mut counts = BTreeMap::<u64, u64>::new();
        wins[range.clone()].iter().flatten().for_each(|(&ticks, rounds)| *counts.entry(ticks).or_default() += rounds);
        let rounds: u64 = counts.values().sum();
        let atoms = counts.into_iter().map(|(ticks, count)| (ticks, count as f64 / rounds as f64)).collect();
        let sample = Some(Sample { wins: Distribution { step: (1, slot.ticks as u64), atoms, tail: None }, rounds });
        let found = figures(slot, mode, &Goal::Rtp(vec![true; slot.stages.len()]), &groups[range]).0;
        engines.as_shown(index, ModeFigures { sample, ..found })
    };
    let parts = (0..groups.len()).step_by(2).map(|first| of_groups(first..first + 2)).collect();
    Ok(Paired { whole: of_groups(0..groups.len()), parts })
}

/// Returns the standard error of the mean of what independent parts gave.
pub fn error_of_parts(parts: &[f64]) -> f64 {
    let count = parts.len() as f64;
    let mean = parts.iter().sum::<f64>() / count;
    // The variance is itself estimated, and Student's distribution has this much more of it than the normal.
    (parts.iter().map(|part| (part - mean).powi(2)).sum::<f64>() / count / (count - 3.0).max(1.0)).sqrt()
}
