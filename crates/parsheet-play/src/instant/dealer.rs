//! Where an instant game's draws come from, and the steps that it shows.

use crate::Uniform;
use parsheet_model::{Ratio, Rounding};
use rust_decimal::Decimal;
use serde::Serialize;

/// A crash point is the return divided by a uniform number, which has this many values.
const UNIFORM_STEPS: u64 = 1_000_000_000_000_000_000;

/// What is drawn, or chosen by the player.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum DrawKind {
    /// Whether a Plinko ball goes right at a peg.
    Bounces,
    Picks,
    Balls,
    Roll,
    /// A wheel's segment, or a scratch card's ticket.
    Number,
    /// The tiles that hold a mine, or a trap.
    Hazards,
    /// The tiles that the player turns.
    Turned,
    /// Whether a lane is survived.
    Lanes,
    Cards,
    /// Which of a card's two buttons is pressed, where the strategy leaves that open.
    Buttons,
    Bust,
    Point,
}

/// One thing that happens in a round of an instant game. Balls, tiles and the like count from 1, and a roll from 0.
#[derive(Clone, Debug, Serialize)]
#[serde(tag = "step", rename_all = "snake_case")]
pub enum InstantStep {
    /// A Plinko ball falls. Its path has an `L` or an `R` for each row.
    Drop {
        path: String,
        bucket: usize,
    },
    Keno {
        picks: Vec<u32>,
        balls: Vec<u32>,
        hits: Vec<u32>,
    },
    Roll {
        roll: u64,
        won: bool,
    },
    /// A wheel stops at a segment, or a ticket is drawn.
    Number {
        number: u64,
        of: u64,
    },
    /// The mines are laid, or the traps of one floor.
    Hazards {
        tiles: Vec<u32>,
        of: u32,
    },
    /// The player takes a step of a ladder. `pay` is what a cash-out would then pay.
    Climb {
        number: usize,
        #[serde(skip_serializing_if = "Option::is_none")]
        tile: Option<u64>,
        safe: bool,
        pay: f64,
    },
    /// A Hi-Lo card is skipped.
    Skip {
        card: u32,
    },
    /// A Hi-Lo call is made. `pay` is what a cash-out would then pay.
    Call {
        card: u32,
        button: &'static str,
        next: u32,
        won: bool,
        pay: f64,
    },
    /// A crash point is drawn. It is 0 after an instant bust.
    Point {
        point: f64,
        target: f64,
    },
}

/// The source of every draw and choice of an instant game.
pub trait InstantDealer {
    /// Returns one of the numbers below `bound` that aren't `taken`, each with the same chance.
    fn one_of(&mut self, kind: DrawKind, bound: u64, taken: u128) -> u64;

    fn happens(&mut self, kind: DrawKind, chance: Ratio) -> bool;

    /// Returns a crash point, as it is shown. Before its rounding it is at least `x` with the chance `pays_back / x`.
    fn crash_point(&mut self, pays_back: Decimal, rounding: Option<Rounding>) -> Decimal;

    /// Returns the player's pick among the numbers that aren't `taken`. No pick is better than another, so by default it
    /// is the first.
    #[inline]
    fn pick(&mut self, _kind: DrawKind, _bound: u64, taken: u128) -> u64 {
        taken.trailing_ones().into()
    }

    /// Is told of a step, which it may leave unmade.
    #[inline]
    fn show(&mut self, _step: impl FnOnce() -> InstantStep) {}
}

impl<U: Uniform + ?Sized> InstantDealer for U {
    #[inline]
    fn one_of(&mut self, _: DrawKind, bound: u64, mut taken: u128) -> u64 {
        // The number is drawn among the free ones, and then moved past each taken one that isn't above it.
        let mut number = self.number_below(bound - u64::from(taken.count_ones()));
        while taken != 0 && u64::from(taken.trailing_zeros()) <= number {
            (number, taken) = (number + 1, taken & (taken - 1));
        }
        number
    }

    #[inline]
    fn happens(&mut self, _: DrawKind, chance: Ratio) -> bool {
        !chance.is_zero() && self.number_below(chance.denominator() as u64) < chance.numerator() as u64
    }

    fn crash_point(&mut self, pays_back: Decimal, rounding: Option<Rounding>) -> Decimal {
        let point = pays_back * Decimal::from(UNIFORM_STEPS) / Decimal::from(1 + self.number_below(UNIFORM_STEPS));
        rounding.map_or(point, |rounding| rounding.of(point))
    }
}

/// Returns a set of `count` different numbers. `next` is given those so far, and adds one.
#[inline]
pub(super) fn several(count: u32, mut next: impl FnMut(u128) -> u64) -> u128 {
    (0..count).fold(0, |taken, _| taken | 1 << next(taken))
}

/// Lists the numbers of a set, counted from 1.
pub(super) fn listed(set: u128) -> Vec<u32> {
    (0..u128::BITS).filter(|number| set >> number & 1 == 1).map(|number| number + 1).collect()
}
