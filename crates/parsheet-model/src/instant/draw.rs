//! Games that make one draw from a table of outcomes: Plinko, keno, dice, a wheel and a scratch card.

use crate::Ratio;
use dashu_ratio::RBig;
use std::ops::Range;

/// One setting of such a game.
#[derive(Clone, Debug)]
pub struct Draw {
    pub odds: DrawOdds,
    /// The pay of each outcome, in bets and before the cap.
    pub pays: Vec<Ratio>,
}

/// What is drawn, which gives the outcomes their odds.
#[derive(Clone, Debug, PartialEq)]
pub enum DrawOdds {
    /// Outcome `k` is the bucket of a ball that goes right `k` times. `right` is that chance at each peg.
    Plinko { rows: u32, right: Ratio },
    /// Outcome `k` is that `k` of the player's picks are among the balls that are drawn.
    Keno { balls: u32, drawn: u32, picks: u32 },
    /// The faces count from 0. Outcome 0 is a lost roll, and outcome 1 is a face in `wins_on`.
    Dice { sides: u32, wins_on: Range<u32> },
    /// Each outcome has so many of a wheel's segments, or of a scratch card's tickets, in turn.
    Counted(Vec<u64>),
}

/// Returns the number of ways to choose `count` things of `all`.
fn combinations(all: u32, count: u32) -> RBig {
    if count > all {
        return RBig::ZERO;
    }
    (0..count).fold(RBig::ONE, |ways, taken| ways * RBig::from(all - taken) / RBig::from(taken + 1))
}

impl DrawOdds {
    /// Returns the chance of each outcome. The player of instant games doesn't use these, and so checks them.
    ///
    /// A Plinko bucket has `C(rows, k) · pᵏ · (1 − p)ʳᵒʷˢ⁻ᵏ`, where `p` is the chance of going right. In keno, `k` hits
    /// have `C(drawn, k) · C(balls − drawn, picks − k) / C(balls, picks)`.
    pub fn chances(&self) -> Vec<RBig> {
        let shares = |counts: &[u64]| {
            let all = RBig::from(counts.iter().sum::<u64>());
            counts.iter().map(|&count| RBig::from(count) / &all).collect()
        };
        match *self {
            DrawOdds::Plinko { rows, right } => {
                let (right, left, mut paths) = (right.to_big(), RBig::ONE - right.to_big(), RBig::ONE);
                let chance = |bucket: u32| {
                    let chance = &paths * right.pow(bucket as isize) * left.pow((rows - bucket) as isize);
                    paths *= RBig::from(rows - bucket) / RBig::from(bucket + 1);
                    chance
                };
                (0..=rows).map(chance).collect()
            }
            DrawOdds::Keno { balls, drawn, picks } => {
                let all = combinations(balls, picks);
                let chance = |hits: u32| combinations(drawn, hits) * combinations(balls - drawn, picks - hits) / &all;
                (0..=picks).map(chance).collect()
            }
            DrawOdds::Dice { sides, ref wins_on } => {
                shares(&[u64::from(sides) - wins_on.len() as u64, wins_on.len() as u64])
            }
            DrawOdds::Counted(ref counts) => shares(counts),
        }
    }

    /// Names an outcome, as in `3 hits`.
    pub fn outcome_name(&self, outcome: usize) -> String {
        match self {
            DrawOdds::Plinko { .. } => format!("bucket {}", outcome + 1),
            DrawOdds::Keno { .. } => format!("{outcome} hit{}", if outcome == 1 { "" } else { "s" }),
            DrawOdds::Dice { .. } => if outcome == 0 { "a lost roll" } else { "a won roll" }.into(),
            DrawOdds::Counted(counts) => {
                let first = counts[..outcome].iter().sum::<u64>() + 1;
                match counts[outcome] {
                    0 => "no number".into(),
                    1 => format!("number {first}"),
                    count => format!("numbers {first} to {}", first + count - 1),
                }
            }
        }
    }
}
