//! Instant games: Plinko, Hi-Lo, crash and pre-computed outcomes. Each mode is a bet of its own.

mod hilo;

pub use hilo::{Button, HiLo, HiLoBet, Strategy};

use crate::{Ratio, Rounding, Span};

#[derive(Clone, Debug)]
pub struct Instant {
    /// The cap on the win of a round, in bets.
    pub max_win: Option<Ratio>,
    /// The names of the modes. The game lists their bets in the same order.
    pub modes: Vec<(String, Span)>,
    pub kind: InstantKind,
}

/// The rules of an instant game. Each variant's list has one entry for each mode.
#[derive(Clone, Debug)]
pub enum InstantKind {
    Plinko(Vec<Pegs>),
    HiLo(HiLo, Vec<HiLoBet>),
    /// A crash game, with the multiplier at which each mode cashes out, which is called its target.
    Crash(Crash, Vec<Ratio>),
    Outcomes(Vec<Lookup>),
}

/// A mode's table of pre-computed rounds.
#[derive(Clone, Debug)]
pub struct Lookup {
    pub cost: Ratio,
    /// Each win in hundredths of the bet, in rising order, with its weight. The sum of the weights fits in a `u64`.
    pub wins: Vec<(u64, u64)>,
}

/// A Plinko board. A ball that goes right `k` times lands in bucket `k`.
#[derive(Clone, Debug)]
pub struct Pegs {
    /// The pay of each bucket. There is one more bucket than there are rows.
    pub pays: Vec<Ratio>,
    /// The chance of going right at a peg.
    pub right: Ratio,
}

/// A game in which a multiplier rises until a random crash point. The player wins if it reaches their target.
#[derive(Clone, Debug)]
pub struct Crash {
    /// Pairs of a target and the return that applies from that target up, in rising order of target.
    pub returns: Vec<(Ratio, Ratio)>,
    pub returns_span: Span,
    /// The chance that a round is lost before the crash point is drawn.
    pub instant_bust: Ratio,
    /// How the crash point is rounded before it is compared with the target.
    pub round_point: Option<Rounding>,
}

impl Crash {
    /// Returns the return that applies to a target, or `None` if it is below the table's first target.
    pub fn return_at(&self, target: Ratio) -> Option<Ratio> {
        self.returns.iter().rev().find(|(from, _)| *from <= target).map(|&(_, share)| share)
    }
}

impl Instant {
    pub fn cost(&self, mode: usize) -> Ratio {
        if let InstantKind::Outcomes(lookups) = &self.kind { lookups[mode].cost } else { Ratio::ONE }
    }

    /// A pay, or a crash target, after the cap.
    pub fn capped(&self, bets: Ratio) -> Ratio {
        self.max_win.map_or(bets, |cap| bets.min(cap))
    }
}
