//! Cascades of a rule that pays anywhere, with a lane for each of 64 spins.
//!
//! Each reel is landed together with the cells above it, so falling is a shift of those cells. A few chains use up
//! those cells, or outlast nearly all the other chains. Their spins are flagged, to be played one at a time.

use super::boards::{BATCH_SPINS, Boards, BySpin, UNSCORED};
use super::groups::Groups;
use super::lines::look_up;
use super::{MOST_REELS, MOST_ROWS};
use fearless_simd::{Simd, mask8x64, prelude::*, u8x64};
use parsheet_model::Symbol;

const SPINS: usize = 64;
/// The number of cells that are landed above each reel.
pub(super) const ABOVE: usize = 8;
pub(super) const MOST_DROPS: usize = 8;
/// When only this many chains go on, playing them one at a time is quicker than another drop of every lane.
const FEW: u32 = 3;

/// Tables that count two symbols in one byte. Table `k` gives 0x01 for symbol `2k`, and 0x10 for symbol `2k + 1`.
const HALVES: [[u8; 16]; 9] = {
    let (mut table, mut symbol) = ([[0; 16]; 9], 0);
    while symbol < 16 {
        table[symbol / 2][symbol] = 1 << (4 * (symbol % 2));
        symbol += 1;
    }
    table
};

/// The cells of each reel: first those above it, and then those that show.
type Columns<S> = [[u8x64<S>; ABOVE + MOST_ROWS]; MOST_REELS];

/// The cascades of one batch of spins.
pub(super) struct Chains<'a> {
    pub rule: &'a Groups,
    /// The grains in a unit of the rule at each drop, with the ladder's multiplier included.
    pub grains: &'a [u32],
    /// The cells above each reel, starting with the furthest.
    pub above: &'a [[BySpin<Symbol>; ABOVE]; MOST_REELS],
}

impl Chains<'_> {
    /// Adds each chain's pay to `wins`, and leaves its final board in `boards`. A spin whose chain isn't finished is
    /// flagged `UNSCORED` instead.
    #[inline(always)]
    pub fn play<S: Simd>(&self, simd: S, boards: &mut Boards, wins: &mut BySpin<u32>, flags: &mut BySpin<u8>) {
        let zero = u8x64::splat(simd, 0);
        let mut columns: Columns<S> = [[zero; ABOVE + MOST_ROWS]; MOST_REELS];
        for first in (0..BATCH_SPINS).step_by(SPINS) {
            for (reel, &rows) in boards.heights.iter().enumerate() {
                for (cell, row) in
                    columns[reel].iter_mut().zip(self.above[reel].iter().chain(&boards.cells[reel][..rows]))
                {
                    *cell = u8x64::from_slice(simd, &row[first..first + SPINS]);
                }
            }
            let wins = wins[first..].first_chunk_mut().expect("the spins fill whole vectors");
            let (mut fallen, mut unfinished) = ([zero; MOST_REELS], mask8x64::splat(simd, false));
            for (drop, &grains) in self.grains.iter().enumerate() {
                let (removed, won) = self.pay(&columns, &boards.heights, grains, wins);
                if drop + 1 == self.grains.len() || won.to_bitmask().count_ones() <= FEW {
                    unfinished = won;
                    break;
                }
                for (reel, &rows) in boards.heights.iter().enumerate() {
                    let (column, fallen) = (&mut columns[reel], &mut fallen[reel]);
                    // With its height as a constant, a reel stays in registers.
                    macro_rules! by_rows {
                        ($($rows:literal)*) => {
                            match rows {
                                $($rows => fall::<S, { ABOVE + $rows }>(column, &removed, fallen),)*
                                _ => unreachable!("there is no kernel for so many rows"),
                            }
                        };
                    }
                    by_rows!(1 2 3 4 5 6 7 8);
                }
            }
            for (reel, &rows) in boards.heights.iter().enumerate() {
                unfinished |= fallen[reel].simd_gt(ABOVE as u8);
                for (cell, row) in columns[reel][ABOVE..].iter().zip(&mut boards.cells[reel][..rows]) {
                    cell.store_slice(&mut row[first..first + SPINS]);
                }
            }
            unfinished.select(zero + UNSCORED, zero).store_slice(&mut flags[first..first + SPINS]);
        }
    }

    /// Adds what the boards pay to `wins`. Returns the symbols to remove, and a mask of the spins that have won.
    #[inline(always)]
    fn pay<S: Simd>(
        &self,
        columns: &Columns<S>,
        heights: &[usize],
        grains: u32,
        wins: &mut [u32; SPINS],
    ) -> (Removed<S>, mask8x64<S>) {
        let zero = u8x64::splat(columns[0][0].simd, 0);
        // Six symbols are counted at a time, two to a byte. Each half of a byte can count up to 15.
        let mut counts = [zero; 18];
        for (counts, first) in counts.chunks_exact_mut(6).zip((0..self.rule.counted()).step_by(6)) {
            let (mut pairs, mut cells) = ([zero; 3], 0);
            for (reel, (column, &rows)) in columns.iter().zip(heights).enumerate() {
                for &cell in &column[ABOVE..ABOVE + rows] {
                    for (pair, halves) in pairs.iter_mut().zip(&HALVES[first / 2..first / 2 + 3]) {
                        *pair += look_up(halves, cell);
                    }
                }
                cells += rows;
                if heights.get(reel + 1).is_none_or(|more| cells + more > 15) {
                    for (counts, pair) in counts.chunks_exact_mut(2).zip(pairs) {
                        (counts[0], counts[1]) = (counts[0] + (pair & 15), counts[1] + (pair >> 4));
                    }
                    (pairs, cells) = ([zero; 3], 0);
                }
            }
        }
        let (mut removed, mut any) = ([zero; 2], zero.simd_ne(0));
        for (symbol, steps) in self.rule.steps() {
            let real = counts[usize::from(*symbol)];
            let (mut count, mut leaving) = (real, 1u16 << symbol);
            for wild in self.rule.wilds_of(*symbol) {
                (count, leaving) = (count + counts[usize::from(wild)], leaving | 1 << wild);
            }
            let count = real.simd_eq(0).select(zero, count);
            let won = count.simd_ge(steps[0]);
            if !won.any_true() {
                continue;
            }
            any |= won;
            for (removed, bits) in removed.iter_mut().zip(leaving.to_le_bytes()) {
                *removed = won.select(*removed | bits, *removed);
            }
            let (mut counts, mut before) = ([0; SPINS], 0u32);
            count.store_slice(&mut counts);
            for &least in steps {
                let pay = self.rule.pay_of(*symbol, least) * grains;
                let more = pay.wrapping_sub(std::mem::replace(&mut before, pay));
                for spin in 0..SPINS {
                    wins[spin] = wins[spin].wrapping_add(if counts[spin] >= least { more } else { 0 });
                }
            }
        }
        (removed, any)
    }
}

/// The symbols that each spin removes: a bit for each of sixteen symbols, in two bytes.
type Removed<S> = [u8x64<S>; 2];

/// Removes the winning symbols from one reel, and lets the cells above them fall. `fallen` counts the cells removed.
#[inline(always)]
fn fall<S: Simd, const CELLS: usize>(column: &mut [u8x64<S>], removed: &Removed<S>, fallen: &mut u8x64<S>) {
    const BITS: [[u8; 16]; 2] =
        [[1, 2, 4, 8, 16, 32, 64, 128, 0, 0, 0, 0, 0, 0, 0, 0], [0, 0, 0, 0, 0, 0, 0, 0, 1, 2, 4, 8, 16, 32, 64, 128]];
    let column: &mut [_; CELLS] = column.first_chunk_mut().expect("a column has room for every row");
    let mut cells = *column;
    // The rows are taken from the top, since a gap moves only what is above it.
    for row in ABOVE..CELLS {
        let gone = (look_up(&BITS[0], cells[row]) & removed[0] | look_up(&BITS[1], cells[row]) & removed[1]).simd_ne(0);
        *fallen = gone.select(*fallen + 1, *fallen);
        for at in (1..row + 1).rev() {
            cells[at] = gone.select(cells[at - 1], cells[at]);
        }
    }
    *column = cells;
}
