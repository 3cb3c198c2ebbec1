//! Scores the paylines of a batch as a tree of their prefixes, with a byte for each spin. Lines that start alike share
//! the work.
//!
//! A run is unbroken while its least class, with wilds as the greatest, equals its greatest class, with wilds as the
//! least. An unbroken prefix of `n` cells adds `pay(n) - pay(n - 1)` for each line through it, so a line's additions
//! sum to the pay of its run. That is wrong only where wilds alone make a run that could pay. Such spins are flagged,
//! to be played one at a time.

use super::vectors::{SPINS, look_up, store_in_order};
use super::{Lines, Lookup, OTHER};
use crate::kernel::boards::{BATCH_SPINS, Boards, BySpin, UNSCORED};
use crate::kernel::{MOST_REELS, MOST_ROWS};
use fearless_simd::{Simd, prelude::*, u8x64, u16x32, u32x16};
use parsheet_model::Direction;
use std::collections::BTreeMap;

/// Pays are added a byte at a time, modulo 2^24, so that a cell may add a negative amount.
const BYTES: usize = 3;
/// This many bytes can be added up in sixteen bits.
const MOST_NODES: usize = 256;

const VECTORS: usize = BATCH_SPINS / SPINS;

/// Working memory for scoring a batch. Each entry has the least class of each spin, and then the greatest.
#[repr(C, align(64))]
pub(in crate::kernel) struct Scratch {
    /// The classes of each cell, by reel and row.
    cells: [[BySpin<u8>; 2]; MOST_REELS * MOST_ROWS],
    /// The classes of the prefix in hand and of its own prefixes, by length.
    runs: [[BySpin<u8>; 2]; MOST_REELS + 1],
}

impl Scratch {
    pub const BLANK: Scratch = Scratch { cells: [[[0; BATCH_SPINS]; 2]; _], runs: [[[0; BATCH_SPINS]; 2]; _] };
}

/// The tree of the prefixes of a rule's lines.
pub(super) struct Prefixes {
    /// The prefixes in depth-first order, so that each comes after its own prefixes.
    nodes: Vec<Node>,
    /// The class of each symbol: first with wilds as the greatest, and then with wilds as the least.
    classes: [[u8; 64]; 2],
}

/// One prefix, known by its last cell.
struct Node {
    /// The place of that cell in the line, counted from 0.
    place: u8,
    /// The reel and row of that cell, as an index into a board.
    cell: u8,
    /// Whether the prefix is as long as the shortest run that pays.
    is_shortest: bool,
    /// How many of `adds` are needed. The later ones are all 0.
    bytes: u8,
    /// What the cell adds to the pay of all the lines through the prefix, by byte and class.
    adds: [Lookup; BYTES],
}

impl Prefixes {
    /// Returns `None` for a rule whose wilds multiply or don't stand for every symbol, or that has too many prefixes.
    pub fn new(rule: &Lines) -> Option<Prefixes> {
        let reels = rule.lines[0].len();
        let pay = |length: usize, class: usize| {
            length.checked_sub(1).map_or(0, |at| i32::from(u16::from_le_bytes(rule.pays[at].map(|bytes| bytes[class]))))
        };
        let mut nodes = Vec::new();
        for (from_right, is_read) in [(false, rule.direction.reads_left()), (true, rule.direction.reads_right())] {
            let mut beginnings = BTreeMap::<Vec<u8>, i32>::new();
            for line in rule.lines.iter().filter(|_| is_read) {
                let cell = |reel: usize| (reel * MOST_ROWS) as u8 + line[reel];
                let cells: Vec<u8> =
                    (0..reels).map(|place| cell(if from_right { reels - 1 - place } else { place })).collect();
                (1..=reels).for_each(|length| *beginnings.entry(cells[..length].into()).or_default() += 1);
            }
            for (cells, lines) in beginnings {
                let length = cells.len();
                let is_paid_already = from_right && rule.direction == Direction::Both && length == reels;
                let added = |class: usize| {
                    lines * (if is_paid_already { 0 } else { pay(length, class) } - pay(length - 1, class))
                };
                let adds: [Lookup; BYTES] =
                    [0, 8, 16].map(|shift| std::array::from_fn(|class| (added(class) >> shift) as u8));
                nodes.push(Node {
                    place: length as u8 - 1,
                    cell: cells[length - 1],
                    is_shortest: length == rule.shortest,
                    bytes: adds.iter().rposition(|byte| *byte != [0; 16]).map_or(0, |last| last as u8 + 1),
                    adds,
                });
            }
        }
        let classes = [u8::MAX, 0].map(|as_wild| {
            std::array::from_fn(|symbol| {
                rule.class.get(symbol).map_or(OTHER, |&class| if class < rule.wilds { as_wild } else { class })
            })
        });
        let is_plain = rule.factors.is_none() && rule.stands.is_none();
        let fits = nodes.len() <= MOST_NODES && 2 * rule.lines.len() <= MOST_NODES;
        (is_plain && fits).then_some(Prefixes { nodes, classes })
    }

    #[inline(always)]
    pub fn score_batch<S: Simd>(
        &self,
        simd: S,
        boards: &Boards,
        scratch: &mut Scratch,
        paid: &mut BySpin<u32>,
        flags: &mut BySpin<u8>,
    ) {
        let (Scratch { cells, runs }, other) = (scratch, u8x64::splat(simd, OTHER));
        let load = |spins: &BySpin<u8>, vector: usize| u8x64::from_slice(simd, &spins[SPINS * vector..][..SPINS]);
        for (side, classes) in self.classes.iter().enumerate() {
            let classes = u8x64::from_slice(simd, classes);
            for (reel, &rows) in boards.heights.iter().enumerate() {
                for (cell, row) in cells[reel * MOST_ROWS..].iter_mut().zip(&boards.cells[reel][..rows]) {
                    for (vector, spins) in cell[side].chunks_exact_mut(SPINS).enumerate() {
                        classes.swizzle_dyn(load(row, vector)).store_slice(spins);
                    }
                }
            }
        }
        runs[0] = [[u8::MAX; BATCH_SPINS], [0; BATCH_SPINS]];
        // Each byte and vector has two sums: one of the pairs of spins as they lie, and one of the odd spins alone.
        let mut sums = [[[u16x32::splat(simd, 0); 2]; VECTORS]; BYTES];
        for node in &self.nodes {
            let (place, cell) = (usize::from(node.place) % MOST_REELS, &cells[usize::from(node.cell) % cells.len()]);
            let mut classes = [other; VECTORS];
            for (vector, class) in classes.iter_mut().enumerate() {
                let least = load(&runs[place][0], vector).min(load(&cell[0], vector));
                let greatest = load(&runs[place][1], vector).max(load(&cell[1], vector));
                least.store_slice(&mut runs[place + 1][0][SPINS * vector..][..SPINS]);
                greatest.store_slice(&mut runs[place + 1][1][SPINS * vector..][..SPINS]);
                *class = least.simd_eq(greatest).select(greatest, other);
            }
            if node.is_shortest {
                for spin in 0..BATCH_SPINS {
                    flags[spin] |= runs[place + 1][0][spin] & UNSCORED;
                }
            }
            for (byte, sums) in sums.iter_mut().enumerate() {
                if byte < node.bytes.into() {
                    for (sums, &class) in sums.iter_mut().zip(&classes) {
                        let pairs: u16x32<S> = look_up(&node.adds[byte], class).bitcast();
                        *sums = [sums[0] + pairs, sums[1] + (pairs >> 8)];
                    }
                }
            }
        }
        for (vector, paid) in paid.chunks_exact_mut(SPINS).enumerate() {
            // Total `k` holds the spins whose index is `k` modulo 4.
            let mut totals = [u32x16::splat(simd, 0); 4];
            for (sums, shift) in sums.iter().zip([0, 8, 16]) {
                let [pairs, odd] = sums[vector];
                for (half, sums) in [pairs - (odd << 8), odd].into_iter().enumerate() {
                    let sums: u32x16<S> = sums.bitcast();
                    totals[half] += (sums & 0xffff) << shift;
                    totals[half + 2] += (sums >> 16) << shift;
                }
            }
            let low = 0xff_ffff;
            store_in_order([totals[0] & low, totals[1] & low, totals[2] & low, totals[3] & low], paid);
        }
    }
}
