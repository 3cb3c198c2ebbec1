//! Many spins at once, with a lane for each spin.
//!
//! Most spins neither cascade nor fire a rule, and their win is all that is needed of them. The screen finds those wins
//! at a few instructions a spin, and marks the other spins as loud, to be settled one at a time.

use super::reels::PackedReel;
use super::{Guard, Kernel, MOST_REELS, MOST_ROWS, Stops};
use crate::Rng;
use fearless_simd::{Simd, dispatch, prelude::*, u8x64};
use parsheet_model::Symbol;

/// Spins that are drawn ahead. Changing it changes what every seed gives.
pub(super) const AHEAD: usize = 256;

/// Something of each spin.
pub(super) type BySpin<T> = [T; AHEAD];

/// The first boards of the spins.
pub(super) struct Boards {
    /// By reel and row.
    pub cells: [[BySpin<Symbol>; MOST_ROWS]; MOST_REELS],
    /// By reel.
    pub heights: Vec<usize>,
}

impl Boards {
    #[inline(always)]
    pub fn add_count_on_reel(&self, symbol: Symbol, reel: usize, each: u8, counts: &mut BySpin<u8>) {
        for row in &self.cells[reel][..self.heights[reel]] {
            for spin in 0..AHEAD {
                counts[spin] = counts[spin].wrapping_add(if row[spin] == symbol { each } else { 0 });
            }
        }
    }

    #[inline(always)]
    pub fn add_count(&self, symbol: Symbol, counts: &mut BySpin<u8>) {
        for reel in 0..self.heights.len() {
            self.add_count_on_reel(symbol, reel, 1, counts);
        }
    }
}

/// Spins that have been drawn and not yet played.
#[repr(C, align(64))]
pub(super) struct Ahead {
    /// By reel.
    stops: [BySpin<u32>; MOST_REELS],
    /// In grains; it means nothing for a loud spin.
    pub wins: BySpin<u32>,
    /// Not 0 where the spin may cascade or reach the guard, or the kernel can't be screened.
    pub loud: BySpin<u8>,
    boards: Boards,
    pub next: usize,
}

impl Ahead {
    pub fn new(heights: &[u8]) -> Box<Ahead> {
        let boards = Boards {
            cells: [[[0; AHEAD]; MOST_ROWS]; MOST_REELS],
            heights: heights.iter().map(|&rows| rows.into()).collect(),
        };
        Box::new(Ahead { stops: [[0; AHEAD]; MOST_REELS], wins: [0; AHEAD], loud: [1; AHEAD], boards, next: AHEAD })
    }

    #[inline]
    pub fn stops(&self, spin: usize) -> Stops {
        std::array::from_fn(|reel| self.stops[reel][spin])
    }
}

impl Kernel {
    /// Draws and screens afresh. Without `scored`, only which spins are loud is found.
    pub(super) fn draw_ahead(&self, rng: &mut Rng, guard: &Guard, scored: bool, ahead: &mut Ahead) {
        self.sets[0].drawer.draw(self.level, rng, &mut ahead.stops);
        ahead.next = 0;
        self.screen(guard, scored, ahead);
    }

    pub(super) fn screen(&self, guard: &Guard, scored: bool, ahead: &mut Ahead) {
        if (self.can_screen || !scored && self.removing.is_empty()) && *guard != Guard::ALWAYS {
            dispatch!(self.level, simd => self.screen_with(simd, guard, scored, ahead));
        }
    }

    #[inline(always)]
    fn screen_with<S: Simd>(&self, simd: S, guard: &Guard, scored: bool, ahead: &mut Ahead) {
        let Ahead { stops, wins, loud, boards, .. } = ahead;
        for (reel, packed) in self.sets[0].reels.iter().enumerate() {
            land(simd, packed, &stops[reel], &mut boards.cells[reel][..boards.heights[reel]]);
        }
        (*wins, *loud) = ([0; AHEAD], [0; AHEAD]);
        for scorer in &self.removing {
            scorer.screen(simd, boards, wins);
        }
        for spin in 0..AHEAD {
            loud[spin] = (wins[spin] > 0).into();
        }
        for scorer in self.once.iter().filter(|_| scored) {
            scorer.screen(simd, boards, wins);
        }
        for (symbol, &least) in (0..).zip(&guard.0).filter(|(_, least)| **least < u8::MAX) {
            let mut counts = [0; AHEAD];
            boards.add_count(symbol, &mut counts);
            for spin in 0..AHEAD {
                loud[spin] |= u8::from(counts[spin] >= least);
            }
        }
    }
}

/// A strip of up to 256 stops is looked up by shuffles, 64 stops at a time.
#[inline(always)]
fn land<S: Simd>(simd: S, reel: &PackedReel, stops: &BySpin<u32>, rows: &mut [BySpin<Symbol>]) {
    if reel.by_row.is_empty() {
        for (spin, &stop) in stops.iter().enumerate() {
            let column = reel.landings[stop as usize].column.to_le_bytes();
            rows.iter_mut().zip(column).for_each(|(row, symbol)| row[spin] = symbol);
        }
        return;
    }
    let mut bytes = [0; AHEAD];
    for spin in 0..AHEAD {
        bytes[spin] = stops[spin] as u8;
    }
    for (row, table) in rows.iter_mut().zip(&reel.by_row) {
        for (cells, stops) in row.chunks_exact_mut(64).zip(bytes.chunks_exact(64)) {
            let stops = u8x64::from_slice(simd, stops);
            let mut found = stops;
            for (part, first) in table.chunks_exact(64).zip([0, 64, 128, 192]) {
                found = stops.simd_ge(first).select(u8x64::from_slice(simd, part).swizzle_dyn(stops & 63), found);
            }
            found.store_slice(cells);
        }
    }
}
