//! Scores pays anywhere and clusters. Counts pick the symbols that may win, and bitboards find their cells.

use super::boards::{BATCH_SPINS, BoardView, Boards, BySpin};
use super::whole_rule::WholeRule;
use super::{Counts, LANES, NO_SYMBOL};
use crate::bitboard::{cluster_of, seeds};
use crate::board::bits;
use fearless_simd::{Simd, prelude::*, u8x32};
use parsheet_model::{Combine, Steps, Symbol};

const CELLS: usize = 64;

/// A rule that pays anywhere or for clusters, prepared for a kernel.
pub(super) struct Groups {
    /// The fewest cells that pay, for each symbol.
    least: Counts,
    /// The pay in the rule's unit, by symbol and count.
    pays: Vec<[u64; CELLS + 1]>,
    /// Each wild, with the lanes of the symbols that it stands for, and its multiplier.
    wilds: Vec<(Symbol, Counts, Option<u64>)>,
    combine: Combine,
    /// Each symbol that pays, with the counts at which its pay changes.
    steps: Vec<(Symbol, Vec<u8>)>,
    /// The number of symbols in the game.
    symbols: usize,
    /// One more than the last symbol that takes part in a win.
    counted: usize,
}

impl Groups {
    pub fn new(whole: &WholeRule, symbols: usize) -> Groups {
        let pays: Vec<[u64; CELLS + 1]> =
            (0..LANES as Symbol).map(|symbol| std::array::from_fn(|count| whole.pay(symbol, count))).collect();
        let lanes = |wild| whole.stand_in_lanes(wild, |lane| Some(lane as Symbol));
        let wilds = whole.rule.wilds.iter().zip(&whole.factors);
        let taking_part =
            whole.rule.pays.iter().map(|pays| pays.0).chain(whole.rule.wilds.iter().map(|wild| wild.symbol));
        Groups {
            symbols,
            counted: taking_part.max().map_or(0, |last| usize::from(last) + 1),
            least: std::array::from_fn(|symbol| {
                pays[symbol].iter().position(|&pay| pay > 0).map_or(u8::MAX, |n| n as u8)
            }),
            steps: whole.rule.pays.iter().map(|(symbol, steps)| (*symbol, counts_within_board(steps))).collect(),
            pays,
            wilds: wilds.map(|(wild, &factor)| (wild.symbol, lanes(wild.symbol), factor)).collect(),
            combine: whole.rule.wild_multipliers,
        }
    }

    /// Returns a bit for each symbol that shows, and that has enough cells to pay when its wilds are counted.
    #[inline(always)]
    fn candidates<S: Simd, const REELS: usize>(&self, view: &BoardView<S, REELS>) -> u64 {
        let mut counts = view.totals;
        for (_, lanes, _) in &self.wilds {
            counts += view.totals.swizzle_dyn(u8x32::from_slice(view.simd, lanes));
        }
        (counts.simd_ge(u8x32::from_slice(view.simd, &self.least)) & view.totals.simd_ne(0)).to_bitmask()
    }

    #[inline(always)]
    fn wild_cells<S: Simd, const REELS: usize>(&self, view: &BoardView<S, REELS>, symbol: usize) -> u64 {
        let mut cells = 0;
        for (wild, ..) in self.wilds.iter().filter(|(_, lanes, _)| lanes[symbol] != NO_SYMBOL) {
            cells |= view.cells_of(*wild);
        }
        cells
    }

    /// Returns what `group` pays as one win, with its wilds' multipliers. Its cells are added to `gone` if it pays.
    #[inline(always)]
    fn pay<S: Simd, const REELS: usize>(
        &self,
        view: &BoardView<S, REELS>,
        symbol: usize,
        group: u64,
        gone: &mut u64,
    ) -> u64 {
        let pay = self.pays[symbol][group.count_ones() as usize];
        *gone |= if pay > 0 { group } else { 0 };
        let mut joined = u64::from(self.combine == Combine::Product);
        for (wild, lanes, factor) in &self.wilds {
            if let Some(factor) = *factor
                && lanes[symbol] != NO_SYMBOL
            {
                let count = (view.cells_of(*wild) & group).count_ones();
                joined = match self.combine {
                    Combine::Product => joined * factor.pow(count),
                    Combine::Sum => joined + factor * u64::from(count),
                    Combine::Max => joined.max(factor * u64::from(count > 0)),
                };
            }
        }
        pay * joined.max(1)
    }

    #[inline(always)]
    pub fn anywhere<S: Simd, const REELS: usize>(&self, view: &BoardView<S, REELS>, gone: &mut u64) -> u64 {
        let mut total = 0;
        for symbol in bits(self.candidates(view)) {
            total += self.pay(view, symbol, view.cells_of(symbol as Symbol) | self.wild_cells(view, symbol), gone);
        }
        total
    }

    /// Whether the rule can be scored for a whole batch, which needs wilds without multipliers.
    pub fn can_batch(&self) -> bool {
        self.wilds.iter().all(|(.., factor)| factor.is_none())
    }

    /// Whether a batch can play the rule's cascades. Every step must pay, so that its cells are removed, and the game
    /// must have at most sixteen symbols.
    pub fn can_chain(&self) -> bool {
        let pays = |(symbol, steps): &(Symbol, Vec<u8>)| {
            !steps.is_empty() && steps.iter().all(|&least| self.pay_of(*symbol, least) > 0)
        };
        self.symbols <= 16 && self.steps.iter().all(pays)
    }

    /// Returns one more than the last symbol that takes part in a win.
    #[inline(always)]
    pub fn counted(&self) -> usize {
        self.counted
    }

    #[inline(always)]
    pub fn steps(&self) -> &[(Symbol, Vec<u8>)] {
        &self.steps
    }

    #[inline(always)]
    pub fn pay_of(&self, symbol: Symbol, count: u8) -> u32 {
        self.pays[usize::from(symbol)][usize::from(count)] as u32
    }

    #[inline(always)]
    pub fn wilds_of(&self, symbol: Symbol) -> impl Iterator<Item = Symbol> {
        self.wilds.iter().filter(move |(_, lanes, _)| lanes[usize::from(symbol)] != NO_SYMBOL).map(|(wild, ..)| *wild)
    }

    /// Adds what each board of a batch pays anywhere, with a lane for each spin.
    #[inline(always)]
    pub fn score_batch(&self, boards: &Boards, paid: &mut BySpin<u32>) {
        for (symbol, steps) in &self.steps {
            let mut real = [0; BATCH_SPINS];
            boards.add_count(*symbol, &mut real);
            let mut counts = real;
            for wild in self.wilds_of(*symbol) {
                boards.add_count(wild, &mut counts);
            }
            let mut before = 0u32;
            for &least in steps {
                // A step may pay less than the one before it.
                let pay = self.pay_of(*symbol, least);
                let more = pay.wrapping_sub(std::mem::replace(&mut before, pay));
                for spin in 0..BATCH_SPINS {
                    paid[spin] =
                        paid[spin].wrapping_add(if (counts[spin] >= least) & (real[spin] > 0) { more } else { 0 });
                }
            }
        }
    }

    #[inline(always)]
    pub fn clusters<S: Simd, const REELS: usize>(&self, view: &BoardView<S, REELS>, gone: &mut u64) -> u64 {
        let mut total = 0;
        for symbol in bits(self.candidates(view)) {
            let real = view.cells_of(symbol as Symbol);
            let cells = real | self.wild_cells(view, symbol);
            let mut seeds = seeds(cells, self.least[symbol]);
            while seeds != 0 {
                let group = cluster_of(seeds, cells);
                seeds &= !group;
                if group & real != 0 {
                    total += self.pay(view, symbol, group, gone);
                }
            }
        }
        total
    }
}

/// The counts at which a paytable's steps start, as far as a board has that many cells.
fn counts_within_board<T>(steps: &Steps<T>) -> Vec<u8> {
    steps.0.iter().filter(|step| step.0 as usize <= CELLS).map(|step| step.0 as u8).collect()
}
