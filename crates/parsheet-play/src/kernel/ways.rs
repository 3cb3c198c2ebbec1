//! Scores ways, with a lane for each paying symbol.
//!
//! A symbol's run covers the reels, from one side, that show it or its wilds. With `real` and `wild` cells on each of
//! those reels, it has `product(real + wild) - product(wild)` ways, since a way of wilds alone doesn't pay as the
//! symbol.

use super::boards::{BATCH_SPINS, BoardView, Boards, BySpin};
use super::whole_rule::WholeRule;
use super::{LANES, MOST_REELS, NO_SYMBOL};
use crate::board::bits;
use fearless_simd::{Simd, prelude::*, u8x32, u32x16};
use parsheet_model::{Combine, Direction, Slot, Symbol};

/// The most paying symbols that fit in the lanes.
const PAYING: usize = 16;

/// A ways rule, prepared for a kernel.
pub(super) struct Ways {
    /// The symbol of each lane.
    symbols: [Symbol; LANES],
    wilds: Vec<StandIn>,
    /// The pays, indexed by the run's length less one and then by lane.
    pays: [[u32; PAYING]; MOST_REELS],
    /// Whether a board's pay may need more than 32 bits.
    wide: bool,
    /// Whether a symbol's ways fit in 16 bits.
    pub can_batch: bool,
    direction: Direction,
    removing: bool,
}

/// A wild, with the shuffle that puts its count in the lanes of the symbols that it stands for.
struct StandIn {
    symbol: Symbol,
    lanes: [u8; LANES],
    /// Multipliers that multiply make a wild count as this many cells.
    factor: u8,
}

#[inline(always)]
fn widen<S: Simd>(bytes: u8x32<S>) -> u32x16<S> {
    let (low, high) = bytes.widen().0.widen();
    low.combine(high)
}

impl Ways {
    pub fn new(slot: &Slot, whole: &WholeRule, direction: Direction, removing: bool) -> Option<Ways> {
        let rule = whole.rule;
        let symbol_of = |lane: usize| rule.pays.get(lane).map(|&(symbol, _)| symbol);
        let on_reel = |reel| f64::from(slot.grid.most_rows(reel)) * whole.largest_factor() as f64;
        let most_ways: f64 = (0..slot.grid.reels()).map(on_reel).product();
        let most_pay = rule.amounts().max()?.div(whole.unit)?.to_f64();
        let multiplies = rule.wild_multipliers == Combine::Product || whole.factors.iter().all(Option::is_none);
        let fits = whole.largest_factor() < 32 && most_ways.max(most_pay) <= u32::MAX.into();
        (rule.pays.len() <= PAYING && multiplies && fits).then(|| Ways {
            symbols: std::array::from_fn(|lane| symbol_of(lane).unwrap_or(NO_SYMBOL)),
            wilds: (rule.wilds.iter().zip(&whole.factors))
                .map(|(wild, factor)| StandIn {
                    symbol: wild.symbol,
                    lanes: whole.stand_in_lanes(wild.symbol, symbol_of),
                    factor: factor.unwrap_or(1) as u8,
                })
                .collect(),
            pays: std::array::from_fn(|reel| {
                std::array::from_fn(|lane| symbol_of(lane).map_or(0, |symbol| whole.pay(symbol, reel + 1) as u32))
            }),
            wide: most_ways * most_pay * rule.pays.len() as f64 > u32::MAX.into(),
            can_batch: most_ways <= u16::MAX.into(),
            direction,
            removing,
        })
    }

    #[inline(always)]
    pub fn score<S: Simd, const REELS: usize>(&self, view: &BoardView<S, REELS>, gone: &mut u64) -> u64 {
        let simd = view.simd;
        let mut wilds = [u8x32::splat(simd, 0); REELS];
        for wild in &self.wilds {
            for (wilds, counts) in wilds.iter_mut().zip(view.counts) {
                let count = counts.swizzle_dyn(u8x32::from_slice(simd, &wild.lanes));
                *wilds += if wild.factor == 1 { count } else { count * wild.factor };
            }
        }
        let mut total = 0;
        for from_right in [false, true] {
            if !(if from_right { self.direction.reads_right() } else { self.direction.reads_left() }) {
                continue;
            }
            let (zero, one) = (u32x16::splat(simd, 0), u32x16::splat(simd, 1));
            let (mut running, mut ways, mut wild_ways, mut pays, mut lengths) =
                (one.simd_eq(one), one, one, zero, zero);
            for place in 0..REELS {
                let reel = if from_right { REELS - 1 - place } else { place };
                let real = view.counts[reel].swizzle_dyn(u8x32::from_slice(simd, &self.symbols));
                let cells = widen(real + wilds[reel]);
                running &= cells.simd_ne(0);
                ways *= running.select(cells, one);
                wild_ways *= running.select(widen(wilds[reel]), one);
                pays = running.select(u32x16::from_slice(simd, &self.pays[place]), pays);
                lengths = running.select(lengths + 1, lengths);
            }
            if from_right && self.direction == Direction::Both {
                pays = running.select(zero, pays);
            }
            ways -= wild_ways;
            if self.wide {
                let lanes = ways.as_slice().iter().zip(pays.as_slice());
                total += lanes.map(|(&ways, &pay)| u64::from(ways) * u64::from(pay)).sum::<u64>();
            } else {
                total += u64::from((ways * pays).reduce_sum());
            }
            if self.removing {
                for lane in bits((ways.simd_ne(0) & pays.simd_ne(0)).to_bitmask()) {
                    let run = u64::MAX >> (64 - 8 * lengths[lane]);
                    let run = if from_right { run << (8 * (REELS as u32 - lengths[lane])) } else { run };
                    *gone |= self.winning_cells(view, lane, run);
                }
            }
        }
        total
    }

    /// Adds what each board of a batch pays. It takes a symbol at a time, with a lane for each spin.
    #[inline(always)]
    pub fn score_batch(&self, boards: &Boards, paid: &mut BySpin<u32>) {
        let reels = boards.heights.len();
        let (mut wilds, mut counted) = ([[0u8; BATCH_SPINS]; MOST_REELS], None);
        for lane in (0..PAYING).filter(|&lane| self.symbols[lane] != NO_SYMBOL) {
            // Most symbols have the same wilds as the one before.
            let stands = |lane: usize| self.wilds.iter().map(move |wild| wild.lanes[lane]);
            for reel in (0..reels).filter(|_| counted.is_none_or(|counted| !stands(counted).eq(stands(lane)))) {
                wilds[reel] = [0; BATCH_SPINS];
                for wild in self.wilds.iter().filter(|wild| wild.lanes[lane] != NO_SYMBOL) {
                    boards.add_count_on_reel(wild.symbol, reel, wild.factor, &mut wilds[reel]);
                }
            }
            counted = Some(lane);
            for from_right in [false, true] {
                if !(if from_right { self.direction.reads_right() } else { self.direction.reads_left() }) {
                    continue;
                }
                let (mut ways, mut wild_ways) = ([1u16; BATCH_SPINS], [1u16; BATCH_SPINS]);
                for place in 0..=reels - usize::from(from_right && self.direction == Direction::Both) {
                    // Past the last reel there are no cells, so every run ends there.
                    let reel = if from_right && place < reels { reels - 1 - place } else { place };
                    let wilds = if place < reels { &wilds[reel] } else { &[0; BATCH_SPINS] };
                    let mut cells = *wilds;
                    if place < reels {
                        boards.add_count_on_reel(self.symbols[lane], reel, 1, &mut cells);
                    }
                    let pay = place.checked_sub(1).map_or(0, |run| self.pays[run][lane]);
                    if pay > 0 {
                        for spin in 0..BATCH_SPINS {
                            paid[spin] +=
                                pay * u32::from(if cells[spin] == 0 { ways[spin] - wild_ways[spin] } else { 0 });
                        }
                    }
                    for spin in 0..BATCH_SPINS {
                        ways[spin] *= u16::from(cells[spin]);
                        wild_ways[spin] *= u16::from(wilds[spin]);
                    }
                }
            }
        }
    }

    #[inline(always)]
    fn winning_cells<S: Simd, const REELS: usize>(&self, view: &BoardView<S, REELS>, lane: usize, run: u64) -> u64 {
        let real = view.cells_of(self.symbols[lane]) & run;
        // If one reel has all the real cells, every paid way goes through those, and not through its wilds.
        let first_reel = 0xff << (real.trailing_zeros() & !7);
        let usable = if real & !first_reel == 0 { run & !first_reel } else { run };
        let mut cells = real;
        for wild in self.wilds.iter().filter(|wild| wild.lanes[lane] != NO_SYMBOL) {
            cells |= view.cells_of(wild.symbol) & usable;
        }
        cells
    }
}
