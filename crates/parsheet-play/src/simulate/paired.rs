//! Common random numbers: each round has its own generator, so two designs play the same rounds but for what differs.

use super::{Control, Run, Tally};
use crate::{Chance, Kernels, Player, Rng, Site};
use parsheet_model::{Fault, Mode, Slot, Weights};
use rayon::prelude::*;

/// The generator of one round. It offers no bulk draws, so no spin is drawn in advance.
struct OneRound(Rng);

impl Chance for OneRound {
    #[inline]
    fn pick(&mut self, site: Site, weights: &Weights) -> usize {
        self.0.pick(site, weights)
    }

    #[inline]
    fn below(&mut self, bound: u64) -> u64 {
        self.0.below(bound)
    }
}

/// Plays the run as independent parts of equal size, and returns the tally of each.
pub fn common_rounds(
    slot: &Slot,
    mode: &Mode,
    kernels: &Kernels,
    run: Run,
    parts: u64,
    control: &Control,
) -> Result<Vec<Tally>, Fault> {
    let part = |part: u64| {
        let (mut player, mut tally) = (Player::new(slot, mode, kernels), Tally::of_slot(slot));
        for round in (0..run.rounds.div_ceil(parts)).take_while(|&round| round == 0 || !control.is_cancelled()) {
            tally.add_round(
                player.play(&mut OneRound(Rng::new(run.seed, run.stream, round * parts + part)), &mut ())?,
            )?;
        }
        Ok(tally)
    };
    (0..parts).into_par_iter().map(part).collect::<Vec<_>>().into_iter().collect()
}
