//! Many spins at once, with a lane for each spin.
//!
//! Most spins neither cascade nor fire a rule, and their win is all that is needed of them. The screen finds those wins
//! at a few instructions a spin, and marks the other spins as loud, to be settled one at a time.

use super::chains::{ABOVE, Chains, MOST_DROPS};
use super::groups::Groups;
use super::lines::Scratch;
use super::scorer::Scorer;
use super::settle::Start;
use super::{Guard, Kernel, MOST_REELS, MOST_ROWS, Stops, Window};
use crate::Rng;
use fearless_simd::{Simd, dispatch};
use parsheet_model::Symbol;
use smallvec::SmallVec;

/// Spins that are drawn ahead. Changing it changes what every seed gives.
pub(super) const AHEAD: usize = 256;

/// Why a spin is loud: it reaches the guard; it cascades, or the screen can't score it.
pub(super) const GUARDED: u8 = 1;
pub(super) const UNSCORED: u8 = 0x80;

/// Something of each spin.
pub(super) type BySpin<T> = [T; AHEAD];

/// The first boards of the spins.
#[repr(C, align(64))]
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
        // A copy can stay in registers.
        let mut local = *counts;
        for reel in 0..self.heights.len() {
            self.add_count_on_reel(symbol, reel, 1, &mut local);
        }
        *counts = local;
    }
}

/// Spins that have been drawn and not yet played.
#[repr(C, align(64))]
pub(super) struct Ahead {
    /// By reel.
    pub stops: [BySpin<u32>; MOST_REELS],
    /// In grains, unless the spin is `UNSCORED`.
    pub wins: BySpin<u32>,
    /// 0 for a quiet spin.
    pub loud: BySpin<u8>,
    above: [[BySpin<Symbol>; ABOVE]; MOST_REELS],
    boards: Boards,
    scratch: Scratch,
    /// Whether a spin may have cascaded and still be quiet, with its whole chain in its win.
    pub has_chains: bool,
    pub next: usize,
}

impl Ahead {
    pub fn new(heights: &[u8]) -> Box<Ahead> {
        let boards = Boards {
            cells: [[[0; AHEAD]; MOST_ROWS]; MOST_REELS],
            heights: heights.iter().map(|&rows| rows.into()).collect(),
        };
        let (stops, above) = ([[0; AHEAD]; MOST_REELS], [[[0; AHEAD]; ABOVE]; MOST_REELS]);
        Box::new(Ahead {
            stops,
            wins: [0; AHEAD],
            loud: [UNSCORED; AHEAD],
            above,
            boards,
            scratch: Scratch::BLANK,
            has_chains: false,
            next: AHEAD,
        })
    }

    /// Whether the next spin neither cascades nor fires a rule.
    #[inline]
    pub fn is_quiet(&self) -> bool {
        self.loud.get(self.next) == Some(&0) && !self.has_chains
    }

    #[inline]
    pub fn stops(&self, spin: usize) -> Stops {
        std::array::from_fn(|reel| self.stops[reel][spin])
    }
}

/// What the screen is to find, besides which spins are loud.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Wanted<'a> {
    Nothing,
    Wins,
    /// Those of cascades too, where it can, with these multipliers by drop.
    Chains(&'a [u64]),
}

impl Kernel {
    pub(super) fn draw_ahead(&self, rng: &mut Rng, guard: &Guard, wanted: Wanted, ahead: &mut Ahead) {
        self.sets[0].drawer.draw(self.level, rng, &mut ahead.stops);
        ahead.next = 0;
        self.screen(guard, wanted, ahead);
    }

    pub(super) fn screen(&self, guard: &Guard, wanted: Wanted, ahead: &mut Ahead) {
        if (self.can_screen || wanted == Wanted::Nothing && self.removing.is_empty()) && *guard != Guard::ALWAYS {
            dispatch!(self.level, simd => self.screen_with(simd, guard, wanted, ahead));
        }
    }

    /// Puts a spin in the window, and says whether its final board reaches the guard. The screen's work isn't done again,
    /// unless its `hits` are read.
    #[inline]
    pub(super) fn settle_ahead(
        &self,
        ahead: &Ahead,
        spin: usize,
        guard: &Guard,
        hits: bool,
        window: &mut Window,
    ) -> bool {
        if ahead.loud[spin] != GUARDED || ahead.has_chains || hits {
            return self.run(Start::Stops(&ahead.stops(spin)), guard, window);
        }
        for ((column, reel), stops) in window.columns.iter_mut().zip(&self.sets[0].reels).zip(&ahead.stops) {
            *column = reel.landings[stops[spin] as usize].column;
        }
        window.chain.clear();
        (window.once, window.drops) = (ahead.wins[spin].into(), 0);
        true
    }

    /// The one cascading rule, and its grains by drop, if all of a spin's win then fits in a lane.
    fn chained(&self, wanted: Wanted) -> Option<(&Groups, SmallVec<[u32; MOST_DROPS]>)> {
        let (Wanted::Chains(ladder), [scorer]) = (wanted, &self.removing[..]) else { return None };
        let (rule, rungs) = (scorer.as_chained()?, &ladder[..ladder.len().min(MOST_DROPS)]);
        let once: f64 = self.once.iter().filter_map(Scorer::most_screened).sum();
        let most = scorer.most_screened()? * rungs.iter().map(|&rung| rung as f64).sum::<f64>() + once;
        (most < u32::MAX.into()).then(|| (rule, rungs.iter().map(|rung| (rung * scorer.grains) as u32).collect()))
    }

    #[inline(always)]
    fn screen_with<S: Simd>(&self, simd: S, guard: &Guard, wanted: Wanted, ahead: &mut Ahead) {
        let Ahead { stops, wins, loud, boards, above, scratch, has_chains, .. } = ahead;
        let (reels, chained) = (&self.sets[0].reels, self.chained(wanted));
        for (reel, packed) in reels.iter().enumerate() {
            packed.shown.land(simd, &stops[reel], &mut boards.cells[reel][..boards.heights[reel]]);
            if chained.is_some() {
                packed.above.land(simd, &stops[reel], &mut above[reel]);
            }
        }
        (*wins, *loud, *has_chains) = ([0; AHEAD], [0; AHEAD], chained.is_some());
        if let Some((rule, grains)) = &chained {
            Chains { rule, grains, above }.play(simd, boards, wins, loud);
        }
        // One loop serves both kinds of rule, so that the scorers' code is laid down once.
        let removing = if *has_chains { &[][..] } else { &self.removing };
        let once = if wanted == Wanted::Nothing { &[][..] } else { &self.once };
        for (index, scorer) in removing.iter().chain(once).enumerate() {
            scorer.screen(simd, boards, scratch, wins, loud);
            if index + 1 == removing.len() {
                for spin in 0..AHEAD {
                    loud[spin] |= if wins[spin] > 0 { UNSCORED } else { 0 };
                }
            }
        }
        for (symbol, &least) in (0..).zip(&guard.0).filter(|(_, least)| **least < u8::MAX) {
            let mut counts = [0; AHEAD];
            boards.add_count(symbol, &mut counts);
            for spin in 0..AHEAD {
                loud[spin] |= if counts[spin] >= least { GUARDED } else { 0 };
            }
        }
    }
}
