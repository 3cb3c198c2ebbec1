//! Instant games: Plinko, Hi-Lo, crash and pre-computed outcomes. Each mode is a bet of its own.

mod hilo;

pub use hilo::{Button, HiLo, HiLoBet, Strategy};

use crate::{Ratio, Rounding, Span};

#[derive(Clone, Debug)]
pub struct Instant {
    /// In bets.
    pub max_win: Option<Ratio>,
    /// The names of the modes. The game lists their bets in the same order.
    pub modes: Vec<(String, Span)>,
    pub kind: InstantKind,
}

#[derive(Clone, Debug)]
pub enum InstantKind {
    Plinko(Vec<Pegs>),
    HiLo(HiLo, Vec<HiLoBet>),
    /// With each mode's target.
    Crash(Crash, Vec<Ratio>),
    Outcomes(Vec<Lookup>),
}

/// A mode's table of pre-computed rounds.
#[derive(Clone, Debug)]
pub struct Lookup {
    pub cost: Ratio,
    /// Each win in hundredths of the bet, rising, with its weight. The weights' sum fits too.
    pub wins: Vec<(u64, u64)>,
}

/// A Plinko board. A ball that goes right `k` times lands in bucket `k`.
#[derive(Clone, Debug)]
pub struct Pegs {
    /// By bucket: one more than there are rows.
    pub pays: Vec<Ratio>,
    /// The chance of going right at a peg.
    pub right: Ratio,
}

#[derive(Clone, Debug)]
pub struct Crash {
    /// Each return with the target from which it applies, rising.
    pub returns: Vec<(Ratio, Ratio)>,
    pub returns_span: Span,
    /// The chance that a round is lost before the crash point is drawn.
    pub instant_bust: Ratio,
    pub round_point: Option<Rounding>,
}

impl Crash {
    /// `None` below the table's first target.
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
