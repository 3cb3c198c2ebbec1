//! Scores the paylines of a batch one line after another, with a byte for each of 64 spins.

use super::vectors::{SPINS, look_up, store_in_order};
use super::{Lines, Scratch};
use crate::kernel::boards::{BATCH_SPINS, Boards, BySpin};
use crate::kernel::{MOST_REELS, MOST_ROWS};
use fearless_simd::{Simd, mask8x64, prelude::*, u8x32, u8x64, u16x32, u32x16};
use parsheet_model::{Combine, Direction};

/// The class of each cell, by reel and row.
type Classes<S> = [[u8x64<S>; MOST_ROWS]; MOST_REELS];
/// Sixteen bits for the even spins and for the odd ones. Unlike widening in order, this takes no shuffles.
type Halves<S> = [u16x32<S>; 2];

#[inline(always)]
fn halves<S: Simd>(low: u8x64<S>, high: u8x64<S>) -> Halves<S> {
    let (low, high): (u16x32<S>, u16x32<S>) = (low.bitcast(), high.bitcast());
    [low & 0xff | high << 8, low >> 8 | high & 0xff00]
}

#[inline(always)]
fn as_halves<S: Simd>(simd: S, mask: mask8x64<S>) -> Halves<S> {
    let bytes = mask.select(u8x64::splat(simd, 0xff), u8x64::splat(simd, 0));
    halves(bytes, bytes)
}

#[inline(always)]
fn add<S: Simd>(sums: &mut [u32x16<S>; 4], pays: Halves<S>) {
    for half in 0..2 {
        let pairs: u32x16<S> = pays[half].bitcast();
        sums[half] += pairs & 0xffff;
        sums[half + 2] += pairs >> 16;
    }
}

impl Lines {
    /// Sets `paid` to what each board of a batch pays, in the rule's unit.
    #[inline(always)]
    pub fn score_batch<S: Simd>(
        &self,
        simd: S,
        boards: &Boards,
        scratch: &mut Scratch,
        paid: &mut BySpin<u32>,
        flags: &mut BySpin<u8>,
    ) {
        if let Some(prefixes) = &self.prefixes {
            return prefixes.score_batch(simd, boards, scratch, paid, flags);
        }
        let (class, zero) = (u8x32::from_slice(simd, &self.class), u8x64::splat(simd, 0));
        let mut classes: Classes<S> = [[zero; MOST_ROWS]; MOST_REELS];
        for first in (0..BATCH_SPINS).step_by(SPINS) {
            for ((classes, cells), &rows) in classes.iter_mut().zip(&boards.cells).zip(&boards.heights) {
                for (classes, row) in classes.iter_mut().zip(&cells[..rows]) {
                    let (low, high) = u8x64::from_slice(simd, &row[first..first + SPINS]).split();
                    *classes = class.swizzle_dyn(low).combine(class.swizzle_dyn(high));
                }
            }
            // Sum `k` holds the spins whose index is `k` modulo 4.
            let mut sums = [u32x16::splat(simd, 0); 4];
            for line in &self.lines {
                let (pays, whole) = self.read(&classes, line, self.direction == Direction::Right);
                add(&mut sums, pays);
                if self.direction == Direction::Both {
                    let (pays, also_whole) = self.read(&classes, line, true);
                    add(&mut sums, [pays[0] & !(whole[0] & also_whole[0]), pays[1] & !(whole[1] & also_whole[1])]);
                }
            }
            store_in_order(sums, &mut paid[first..]);
        }
    }

    /// Returns what the line pays from one side, and all ones where the run that is paid covers every reel.
    #[inline(always)]
    fn read<S: Simd>(&self, classes: &Classes<S>, line: &[u8], from_right: bool) -> (Halves<S>, Halves<S>) {
        let (simd, reels) = (classes[0][0].simd, line.len().min(MOST_REELS));
        let cell = |place: usize| {
            let reel = if from_right { reels - 1 - place } else { place };
            classes[reel % MOST_REELS][usize::from(line[reel]) % MOST_ROWS]
        };
        let (zero, every) = (u8x64::splat(simd, 0), mask8x64::splat(simd, true));
        let neutral = u8x64::splat(simd, matches!(self.factors, Some((Combine::Product, _))).into());
        let (mut running, mut has_wild, mut only_wilds) = (every, !every, every);
        let (mut symbol, mut low, mut high, mut factor) = (zero, zero, zero, neutral);
        for place in 0..reels {
            let (cell, pays) = (cell(place), &self.pays[place]);
            let is_wild = cell.simd_lt(self.wilds);
            symbol = only_wilds.select(cell, symbol);
            only_wilds &= is_wild;
            running &= cell.simd_eq(symbol) | is_wild;
            if let Some(stands) = &self.stands {
                has_wild |= is_wild;
                running &= !has_wild | look_up(stands, symbol).simd_ne(0);
            }
            if place + 1 >= self.shortest {
                low = running.select(look_up(&pays[0], symbol), low);
                high = running.select(look_up(&pays[1], symbol), high);
            }
            if let Some((combine, factors)) = &self.factors {
                let next = running.select(look_up(factors, cell), neutral);
                factor = match combine {
                    Combine::Product => factor * next,
                    Combine::Sum => factor + next,
                    Combine::Max => factor.max(next),
                };
            }
        }
        let (mut pays, mut whole) = (halves(low, high), as_halves(simd, running));
        if self.factors.is_some() {
            let factor = halves(factor.max(1), zero);
            pays = [pays[0] * factor[0], pays[1] * factor[1]];
        }
        if let Some((wild, own_pays)) = &self.own {
            let (mut running, mut lead) = (every, zero);
            for place in 0..reels {
                running &= cell(place).simd_eq(*wild);
                lead = running.select(lead + 1, lead);
            }
            let own = halves(look_up(&own_pays[0], lead), look_up(&own_pays[1], lead));
            for half in 0..2 {
                if self.direction == Direction::Both {
                    whole[half] = own[half].simd_gt(pays[half]).select(as_halves(simd, running)[half], whole[half]);
                }
                pays[half] = pays[half].max(own[half]);
            }
        }
        (pays, whole)
    }
}
