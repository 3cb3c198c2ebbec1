//! Scores a batch of 256 spins at once, with a lane for each spin.
//!
//! Most spins are win-only: they neither cascade nor fire a rule, so their win is all that is needed of them. A batch
//! finds those wins at a few instructions a spin. It flags the other spins, which are then played one at a time.

use super::boards::{AT_THRESHOLD, BATCH_SPINS, Boards, BySpin, UNSCORED};
use super::chains::{ABOVE, Chains, MOST_DROPS};
use super::groups::Groups;
use super::lines::Scratch;
use super::scorer::Scorer;
use super::single_spin::FirstBoard;
use super::{Kernel, MOST_REELS, MOST_ROWS, Stops, Thresholds, Window};
use crate::Rng;
use fearless_simd::{Simd, dispatch};
use parsheet_model::Symbol;
use smallvec::SmallVec;

/// A batch of spins that are drawn and scored before they are played.
#[repr(C, align(64))]
pub(super) struct SpinBatch {
    /// The stops of each reel.
    pub stops: [BySpin<u32>; MOST_REELS],
    /// Each spin's win in grains. It means nothing for a spin that is flagged `UNSCORED`.
    pub wins: BySpin<u32>,
    /// Each spin's flags, `AT_THRESHOLD` and `UNSCORED`. A spin without flags needs nothing but its win.
    pub flags: BySpin<u8>,
    above: [[BySpin<Symbol>; ABOVE]; MOST_REELS],
    boards: Boards,
    scratch: Scratch,
    /// Whether a spin without flags may have cascaded, with its whole chain in its win.
    pub has_chains: bool,
    /// The index of the next spin to be played. It is `BATCH_SPINS` when none is left.
    pub next: usize,
}

impl SpinBatch {
    pub fn new(heights: &[u8]) -> Box<SpinBatch> {
        let boards = Boards {
            cells: [[[0; BATCH_SPINS]; MOST_ROWS]; MOST_REELS],
            heights: heights.iter().map(|&rows| rows.into()).collect(),
        };
        let (stops, above) = ([[0; BATCH_SPINS]; MOST_REELS], [[[0; BATCH_SPINS]; ABOVE]; MOST_REELS]);
        Box::new(SpinBatch {
            stops,
            wins: [0; BATCH_SPINS],
            flags: [UNSCORED; BATCH_SPINS],
            above,
            boards,
            scratch: Scratch::BLANK,
            has_chains: false,
            next: BATCH_SPINS,
        })
    }

    /// Whether the next spin neither cascades nor fires a rule.
    #[inline]
    pub fn is_win_only(&self) -> bool {
        self.flags.get(self.next) == Some(&0) && !self.has_chains
    }

    #[inline]
    pub fn stops(&self, spin: usize) -> Stops {
        std::array::from_fn(|reel| self.stops[reel][spin])
    }
}

/// Which wins a batch is to find, besides setting its flags.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Wanted<'a> {
    /// No win is needed.
    Nothing,
    /// The wins of the spins that don't cascade are needed.
    Wins,
    /// The wins of cascades are needed too, where they can be found. The slice has the multiplier of each drop.
    Chains(&'a [u64]),
}

impl Kernel {
    /// Draws the stops of a fresh batch, and scores it.
    pub(super) fn draw_batch(&self, rng: &mut Rng, thresholds: &Thresholds, wanted: Wanted, batch: &mut SpinBatch) {
        self.sets[0].drawer.draw(self.level, rng, &mut batch.stops);
        batch.next = 0;
        self.score_batch(thresholds, wanted, batch);
    }

    /// Sets the wins and flags of a batch from its stops. Where a batch would be of no use, they are left as they are.
    pub(super) fn score_batch(&self, thresholds: &Thresholds, wanted: Wanted, batch: &mut SpinBatch) {
        let is_of_use = match wanted {
            Wanted::Nothing => (self.can_batch || self.removing.is_empty()) && *thresholds != Thresholds::ALWAYS,
            Wanted::Wins | Wanted::Chains(_) => self.can_batch,
        };
        if is_of_use {
            dispatch!(self.level, simd => self.score_batch_with(simd, thresholds, wanted, batch));
        }
    }

    /// Puts one spin of the batch in the window, and says whether its final board reaches the thresholds. A spin that
    /// was flagged only for the thresholds keeps the batch's win, unless chains were played or its `hits` are read.
    #[inline]
    pub(super) fn play_from_batch(
        &self,
        batch: &SpinBatch,
        spin: usize,
        thresholds: &Thresholds,
        hits: bool,
        window: &mut Window,
    ) -> bool {
        if batch.flags[spin] != AT_THRESHOLD || batch.has_chains || hits {
            return self.run(FirstBoard::Stops(&batch.stops(spin)), thresholds, window);
        }
        for ((column, reel), stops) in window.columns.iter_mut().zip(&self.sets[0].reels).zip(&batch.stops) {
            *column = reel.landings[stops[spin] as usize].column;
        }
        window.chain.clear();
        (window.once, window.drops) = (batch.wins[spin].into(), 0);
        true
    }

    /// Returns the one cascading rule and its grains by drop, if a batch can play its chains and a spin's whole win
    /// fits in a lane.
    fn chained(&self, wanted: Wanted) -> Option<(&Groups, SmallVec<[u32; MOST_DROPS]>)> {
        let (Wanted::Chains(ladder), [scorer]) = (wanted, &self.removing[..]) else { return None };
        let (rule, rungs) = (scorer.as_chained()?, &ladder[..ladder.len().min(MOST_DROPS)]);
        let once: f64 = self.once.iter().filter_map(Scorer::most_if_batched).sum();
        let most = scorer.most_if_batched()? * rungs.iter().map(|&rung| rung as f64).sum::<f64>() + once;
        (most < u32::MAX.into()).then(|| (rule, rungs.iter().map(|rung| (rung * scorer.grains) as u32).collect()))
    }

    #[inline(always)]
    fn score_batch_with<S: Simd>(&self, simd: S, thresholds: &Thresholds, wanted: Wanted, batch: &mut SpinBatch) {
        let SpinBatch { stops, wins, flags, boards, above, scratch, has_chains, .. } = batch;
        let (reels, chained) = (&self.sets[0].reels, self.chained(wanted));
        for (reel, packed) in reels.iter().enumerate() {
            packed.shown.land(simd, &stops[reel], &mut boards.cells[reel][..boards.heights[reel]]);
            if chained.is_some() {
                packed.above.land(simd, &stops[reel], &mut above[reel]);
            }
        }
        (*wins, *flags, *has_chains) = ([0; BATCH_SPINS], [0; BATCH_SPINS], chained.is_some());
        if let Some((rule, grains)) = &chained {
            Chains { rule, grains, above }.play(simd, boards, wins, flags);
        }
        // One loop serves both kinds of rule, so that the scorers' code is inlined only once.
        let removing = if *has_chains { &[][..] } else { &self.removing };
        let once = if wanted == Wanted::Nothing { &[][..] } else { &self.once };
        for (index, scorer) in removing.iter().chain(once).enumerate() {
            scorer.score_batch(simd, boards, scratch, wins, flags);
            if index + 1 == removing.len() {
                for spin in 0..BATCH_SPINS {
                    flags[spin] |= if wins[spin] > 0 { UNSCORED } else { 0 };
                }
            }
        }
        if *thresholds == Thresholds::ALWAYS {
            return flags.iter_mut().for_each(|flags| *flags |= AT_THRESHOLD);
        }
        for (symbol, &least) in (0..).zip(&thresholds.0).filter(|(_, least)| **least < u8::MAX) {
            let mut counts = [0; BATCH_SPINS];
            boards.add_count(symbol, &mut counts);
            for spin in 0..BATCH_SPINS {
                flags[spin] |= if counts[spin] >= least { AT_THRESHOLD } else { 0 };
            }
        }
    }
}
