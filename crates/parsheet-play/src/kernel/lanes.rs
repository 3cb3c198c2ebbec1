//! The screen, for one who chooses the stops.

use super::screen::{AHEAD, Ahead, Wanted};
use super::{Guard, Kernel};

/// Spins of a kernel whose stops fix them.
pub struct Lanes<'a> {
    kernel: &'a Kernel,
    ahead: Box<Ahead>,
}

impl<'a> Lanes<'a> {
    pub const SPINS: usize = AHEAD;

    pub fn new(kernel: &'a Kernel, heights: &[u8]) -> Lanes<'a> {
        Lanes { kernel, ahead: Ahead::new(heights) }
    }

    pub fn stops(&mut self, reel: usize) -> &mut [u32] {
        &mut self.ahead.stops[reel]
    }

    /// By spin: its win in grains, if it is known that it doesn't cascade.
    pub fn screen(&mut self) -> impl Iterator<Item = Option<u32>> {
        self.kernel.screen(&Guard::NEVER, Wanted::Wins, &mut self.ahead);
        self.ahead.wins.iter().zip(&self.ahead.loud).map(|(&win, &loud)| (loud == 0).then_some(win))
    }
}

impl Kernel {
    /// What a reel shows at this stop, as a [`Window`](super::Window) holds it.
    pub fn landed(&self, reel: usize, stop: u32) -> u64 {
        self.sets[0].reels[reel].landings[stop as usize].column
    }
}
