//! Turns the stops of a batch into its cells, with a lane for each spin.

use super::boards::{BATCH_SPINS, BySpin};
use fearless_simd::{Simd, prelude::*, u8x64, u64x8};
use parsheet_model::Symbol;

/// On a strip with at most this many stops, shuffles are quicker than loads.
const MOST_SHUFFLED: usize = 128;

/// Up to eight cells for each stop of a strip.
#[derive(Default)]
pub(super) struct CellsByStop {
    /// The cells of each stop, with a byte for each row.
    words: Vec<u64>,
    /// The same cells, by row and stop. It is empty for a long strip.
    by_row: Vec<[Symbol; MOST_SHUFFLED]>,
}

impl CellsByStop {
    pub fn new(words: Vec<u64>) -> CellsByStop {
        let row = |row: usize| std::array::from_fn(|stop| words.get(stop).map_or(0, |word| word.to_le_bytes()[row]));
        CellsByStop { by_row: (0..8).filter(|_| words.len() <= MOST_SHUFFLED).map(row).collect(), words }
    }

    /// Fills `rows` with the cells that each spin's stop shows.
    #[inline(always)]
    pub fn land<S: Simd>(&self, simd: S, stops: &BySpin<u32>, rows: &mut [BySpin<Symbol>]) {
        if self.by_row.is_empty() {
            return self.transpose(simd, stops, rows);
        }
        let mut bytes = [0; BATCH_SPINS];
        for spin in 0..BATCH_SPINS {
            bytes[spin] = stops[spin] as u8;
        }
        for (row, table) in rows.iter_mut().zip(&self.by_row) {
            let (front, back) = (u8x64::from_slice(simd, &table[..64]), u8x64::from_slice(simd, &table[64..]));
            for (cells, stops) in row.chunks_exact_mut(64).zip(bytes.chunks_exact(64)) {
                let stops = u8x64::from_slice(simd, stops);
                if self.words.len() <= 64 { front.swizzle_dyn(stops) } else { front.concat_swizzle_dyn(back, stops) }
                    .store_slice(cells);
            }
        }
    }

    /// Lands a long strip, by loading a word for each spin and transposing the words into rows.
    #[inline(always)]
    fn transpose<S: Simd>(&self, simd: S, stops: &BySpin<u32>, rows: &mut [BySpin<Symbol>]) {
        let mut words = [0; BATCH_SPINS];
        for spin in 0..BATCH_SPINS {
            words[spin] = self.words[stops[spin] as usize];
        }
        for first in (0..BATCH_SPINS).step_by(64) {
            let mut cells = [u8x64::splat(simd, 0); 8];
            for (cells, words) in cells.iter_mut().zip(words[first..].chunks_exact(8)) {
                *cells = u64x8::from_slice(simd, words).bitcast();
            }
            // Each round takes one bit of the row from the bottom of a byte's place to its top.
            for _ in 0..3 {
                let before = cells;
                for pair in 0..4 {
                    (cells[pair], cells[pair + 4]) = before[2 * pair].deinterleave(before[2 * pair + 1]);
                }
            }
            for (row, cells) in rows.iter_mut().zip(cells) {
                cells.store_slice(&mut row[first..first + 64]);
            }
        }
    }
}
