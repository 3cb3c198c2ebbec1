//! Batch scoring for a caller that chooses the stops itself, as the exact engine does.

use super::batch::{SpinBatch, Wanted};
use super::boards::BATCH_SPINS;
use super::{Kernel, Thresholds};

/// Scores a batch of spins from their stops. The kernel must be one whose stops fix the spin.
pub struct BatchScorer<'a> {
    kernel: &'a Kernel,
    batch: Box<SpinBatch>,
}

impl<'a> BatchScorer<'a> {
    pub const SPINS: usize = BATCH_SPINS;

    pub fn new(kernel: &'a Kernel, heights: &[u8]) -> BatchScorer<'a> {
        BatchScorer { kernel, batch: SpinBatch::new(heights) }
    }

    /// Returns the stop of this reel in each spin, for the caller to fill in.
    pub fn stops(&mut self, reel: usize) -> &mut [u32] {
        &mut self.batch.stops[reel]
    }

    /// Returns each spin's win in grains, or `None` for a spin that cascades or that a batch can't score.
    pub fn score(&mut self) -> impl Iterator<Item = Option<u32>> {
        self.kernel.score_batch(&Thresholds::NEVER, Wanted::Wins, &mut self.batch);
        self.batch.wins.iter().zip(&self.batch.flags).map(|(&win, &flags)| (flags == 0).then_some(win))
    }
}

impl Kernel {
    /// What a reel shows at this stop, as a [`Window`](super::Window) holds it.
    pub fn landed(&self, reel: usize, stop: u32) -> u64 {
        self.sets[0].reels[reel].landings[stop as usize].column
    }
}
