//! The arithmetic of amounts that may saturate. It is the ordinary arithmetic until that overflows.
//!
//! A saturated amount is one that is too large to hold, and of which only a lower bound is known.

use crate::Round;
use parsheet_model::{Combine, Ladder, Ratio, Slot};

#[inline]
pub(crate) fn sum(one: Ratio, other: Ratio) -> Option<Ratio> {
    one.add(other).or_else(|| one.saturating_add(other))
}

#[inline]
pub(crate) fn product(one: Ratio, other: Ratio) -> Option<Ratio> {
    one.mul(other).or_else(|| one.saturating_mul(other))
}

/// Does what [`Combine::join`] does, with a result that may be saturated.
#[inline]
pub(crate) fn join(combine: Combine, so_far: Option<Ratio>, factor: Option<Ratio>) -> Option<Option<Ratio>> {
    combine.join(so_far, factor).or_else(|| match combine {
        Combine::Product => so_far?.saturating_mul(factor?).map(Some),
        Combine::Sum => so_far?.saturating_add(factor?).map(Some),
        Combine::Max => unreachable!("the greater of two amounts always fits"),
    })
}

/// Does what [`Ladder::multiplier`] does, with a result that may be saturated.
#[inline]
pub fn rung(ladder: &Ladder, rung: u32) -> Option<Ratio> {
    ladder.multiplier(rung).or_else(|| {
        let Ladder::Rising { start, step, max } = *ladder else { return None };
        let reached = start.saturating_add(step.saturating_mul(rung.into())?)?;
        Some(max.map_or(reached, |max| reached.saturating_min(max)))
    })
}

/// These methods give a saturated result only in a round that has a cap.
impl Round {
    #[inline(always)]
    pub fn sum(&self, one: Ratio, other: Ratio) -> Option<Ratio> {
        one.add(other).or_else(|| if self.saturates { one.saturating_add(other) } else { None })
    }

    #[inline(always)]
    pub fn product(&self, one: Ratio, other: Ratio) -> Option<Ratio> {
        one.mul(other).or_else(|| if self.saturates { one.saturating_mul(other) } else { None })
    }

    #[inline]
    pub fn in_ticks(&self, slot: &Slot, bets: Ratio) -> Option<Ratio> {
        self.product(bets, Ratio::whole(slot.ticks))
    }

    #[inline]
    pub fn in_bets(&self, slot: &Slot, ticks: Ratio) -> Option<Ratio> {
        slot.to_bets(ticks)
            .or_else(|| if self.saturates { ticks.saturating_div(Ratio::whole(slot.ticks)) } else { None })
    }
}
