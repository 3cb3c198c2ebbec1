//! Instant games, and pre-computed outcomes. Each mode is a bet of its own.
//!
//! Nearly all are one [`Draw`] from a table of outcomes, or a [`StepLadder`] of steps. Hi-Lo and crash have their own rules.

mod draw;
mod hilo;
mod ladder;

pub use draw::{Draw, DrawOdds};
pub use hilo::{Button, HiLo, HiLoBet, Strategy};
pub use ladder::{Hazard, StepLadder};

use crate::{Ratio, Rounding, Span};
use dashu_ratio::RBig;

#[derive(Clone, Debug)]
pub struct Instant {
    pub name: InstantName,
    /// The cap on the win of a round, in bets.
    pub max_win: Option<Ratio>,
    /// How the win of a round is rounded. The cap is a whole number of its units.
    pub round_win: Option<Rounding>,
    /// The names of the modes. The game lists their bets in the same order.
    pub modes: Vec<(String, Span)>,
    /// For each mode, the values that make it one of the family under `settings`. They are empty for any other mode.
    pub settings: Vec<Setting>,
    /// The return and its rounding, if the pays of a draw or a ladder are derived from those.
    pub derived: Option<(Ratio, Option<Rounding>)>,
    pub kind: InstantKind,
}

/// The keys in which the settings of a family differ, each with one setting's value.
pub type Setting = Vec<(&'static str, String)>;

/// The value of an instant game's `game` key.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum InstantName {
    Plinko,
    Keno,
    Dice,
    Wheel,
    Scratch,
    Mines,
    Tower,
    Road,
    HiLo,
    Crash,
    Limbo,
    /// A folder of pre-computed outcomes, which no model file can name.
    Outcomes,
}

/// The rules of an instant game. Each variant's list has one entry for each mode.
#[derive(Clone, Debug)]
pub enum InstantKind {
    Draws(Vec<Draw>),
    Ladders(Vec<StepLadder>),
    HiLo(HiLo, Vec<HiLoBet>),
    /// Crash or limbo, with the multiplier at which each mode cashes out, which is called its target.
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

    /// Returns what a round is paid for a pay of so many bets, after the cap and the rounding.
    pub fn paid(&self, bets: &RBig) -> RBig {
        paid(bets, self.max_win, self.round_win)
    }

    /// Whether any mode comes from `settings`.
    pub fn is_family(&self) -> bool {
        self.settings.iter().any(|setting| !setting.is_empty())
    }

    /// Returns the settings that have this part in their names. A name that is a mode's own stands for no others.
    pub fn settings_with(&self, name: &str) -> Vec<usize> {
        let is_of_mode = self.modes.iter().any(|(own, _)| own == name);
        let has_part = |&mode: &usize| !is_of_mode && self.settings[mode].iter().any(|part| part_name(part) == name);
        (0..self.modes.len()).filter(has_part).collect()
    }
}

/// Returns one part of a setting's name, such as `high` or `picks_10`.
pub fn part_name((key, value): &(&str, String)) -> String {
    if *key == "risk" { value.clone() } else { format!("{key}_{value}") }
}

/// Returns what a round is paid for a pay of so many bets, under this cap and this rounding.
pub fn paid(bets: &RBig, cap: Option<Ratio>, rounding: Option<Rounding>) -> RBig {
    let capped = cap.map_or(bets.clone(), |cap| cap.to_big().min(bets.clone()));
    rounding.map_or(capped.clone(), |rounding| rounding.of_fraction(&capped))
}
