//! The event that is sought, and how far a test is from holding.

use parsheet_model::{Comparison, Expr, LabelId, Ratio, Slot};
use parsheet_play::{Env, Round};

/// The event whose odds are estimated.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Goal {
    /// A pay with this label.
    Label(LabelId),
    /// A win that reaches the cap, which is given in ticks. Jackpots outside the cap don't count.
    Cap(Ratio),
    /// A win of at least this many ticks, with all jackpots.
    Win(Ratio),
}

impl Goal {
    /// No round reaches this, so the search finds out how far wins go.
    pub const LARGEST_WIN: Goal = Goal::Win(Ratio::whole(i64::MAX));

    /// Returns how often the event happened in the round, and the ticks that a label paid. For a goal that is a win,
    /// both numbers are 0 or 1.
    pub fn measure(self, round: &Round) -> [f64; 2] {
        match self {
            _ if round.void => [0.0; 2],
            Goal::Label(label) => {
                let (paid, hits) = round.labels[usize::from(label)];
                [hits.into(), paid.to_f64()]
            }
            Goal::Cap(_) => [round.capped.into(); 2],
            Goal::Win(ticks) => [(round.win >= ticks).into(); 2],
        }
    }

    pub fn is_met(self, round: &Round) -> bool {
        self.measure(round)[0] > 0.0
    }

    /// Returns the win that the goal requires, or `None` if the goal is a label.
    pub fn ticks(self) -> Option<f64> {
        match self {
            Goal::Label(_) => None,
            Goal::Cap(ticks) | Goal::Win(ticks) => Some(ticks.to_f64()),
        }
    }

    /// Returns the part of the round's win that counts towards the goal, in ticks.
    pub fn counted_win(self, slot: &Slot, round: &Round) -> f64 {
        let mut win = round.win.to_f64();
        if let Goal::Cap(_) = self {
            for jackpot in slot.jackpots.iter().filter(|jackpot| jackpot.outside_cap) {
                win -= round.stages[jackpot.stage].0.to_f64();
            }
        }
        win.max(0.0)
    }
}

/// Returns how far a test is from coming out as `wanted`, or 0 if it does.
///
/// A comparison that could be approached is off by `1 + |left - right|`, and any other simple test by 1. Where all
/// parts of an `and` or an `or` are needed, their shortfalls add up. Where one part is enough, the least counts.
pub fn shortfall(test: &Expr, wanted: bool, env: &Env) -> f64 {
    match test {
        _ if test.try_value(env).is_some_and(|value| value.is_zero() != wanted) => 0.0,
        Expr::Not(inner) => shortfall(inner, !wanted, env),
        Expr::And(parts) | Expr::Or(parts) => {
            let each = parts.iter().map(|part| shortfall(part, wanted, env));
            if matches!(test, Expr::And(_)) == wanted { each.sum() } else { each.fold(f64::MAX, f64::min) }
        }
        Expr::Compare(comparison, sides)
            if *comparison != if wanted { Comparison::NotEqual } else { Comparison::Equal } =>
        {
            let [left, right] = sides.each_ref().map(|side| side.try_value(env).map_or(0.0, Ratio::to_f64));
            1.0 + (left - right).abs()
        }
        _ => 1.0,
    }
}
