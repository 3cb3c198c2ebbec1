//! Boards as the scorers read them: a whole batch of them, or a single one.

use super::{MOST_REELS, MOST_ROWS};
use fearless_simd::{Simd, prelude::*, u8x32, u8x64, u64x8};
use parsheet_model::Symbol;

/// The number of spins that are drawn and scored together. Changing it changes what every seed gives.
pub(super) const BATCH_SPINS: usize = 256;

/// The flag of a spin whose board reaches the thresholds, so that a condition may hold on it.
pub(super) const AT_THRESHOLD: u8 = 1;

/// The flag of a spin whose win the batch hasn't found, as when it cascades.
pub(super) const UNSCORED: u8 = 0x80;

/// A value for each spin of a batch.
pub(super) type BySpin<T> = [T; BATCH_SPINS];

/// The boards of a batch: as they landed, or as their cascades left them if the batch plays those.
#[repr(C, align(64))]
pub(super) struct Boards {
    /// The symbols, by reel and row.
    pub cells: [[BySpin<Symbol>; MOST_ROWS]; MOST_REELS],
    /// The number of rows of each reel.
    pub heights: Vec<usize>,
}

impl Boards {
    /// Adds `each` to a spin's count for every cell of the reel that shows the symbol.
    #[inline(always)]
    pub fn add_count_on_reel(&self, symbol: Symbol, reel: usize, each: u8, counts: &mut BySpin<u8>) {
        for row in &self.cells[reel][..self.heights[reel]] {
            for spin in 0..BATCH_SPINS {
                counts[spin] = counts[spin].wrapping_add(if row[spin] == symbol { each } else { 0 });
            }
        }
    }

    #[inline(always)]
    pub fn add_count(&self, symbol: Symbol, counts: &mut BySpin<u8>) {
        // A copy can stay in registers.
        let mut local = *counts;
        for reel in 0..self.heights.len() {
            self.add_count_on_reel(symbol, reel, 1, &mut local);
        }
        *counts = local;
    }
}

/// A board while it is scored. A set of its cells is a word with a bit for each byte of `columns`.
pub(super) struct BoardView<'a, S: Simd, const REELS: usize> {
    pub simd: S,
    pub columns: &'a [u64; MOST_REELS],
    /// The count of each symbol on each reel.
    pub counts: &'a [u8x32<S>; REELS],
    /// The count of each symbol on the whole board.
    pub totals: u8x32<S>,
}

impl<S: Simd, const REELS: usize> BoardView<'_, S, REELS> {
    #[inline(always)]
    pub fn cells_of(&self, symbol: Symbol) -> u64 {
        let cells: u8x64<S> = u64x8::from_slice(self.simd, self.columns).bitcast();
        cells.simd_eq(symbol).to_bitmask()
    }
}
