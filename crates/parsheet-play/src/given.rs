//! A mode's `given`, prepared for play.

use crate::kernel::Thresholds;
use parsheet_model::{Expr, Formula, Slot, StageId};

/// A mode's condition on the first spin of its round.
#[derive(Clone, Copy)]
pub(crate) struct Given<'a> {
    pub condition: &'a Formula,
    /// What a kernel can tell of the condition from the counts alone.
    pub thresholds: Option<Thresholds>,
    /// `before_spin` is part of the spin, but it needs to run for each try only if it can sway the condition.
    pub repeats_before_spin: bool,
    /// Whether the condition can be tested before the spin is paid.
    pub reads_only_counts: bool,
}

impl<'a> Given<'a> {
    pub fn new(slot: &Slot, stage: StageId, condition: &'a Formula) -> Given<'a> {
        let repeats_before_spin = slot.before_spin_affects(stage, condition);
        let reads_only_counts = condition.expr.parts().all(|part| {
            matches!(
                part,
                Expr::Number(_)
                    | Expr::Count(_)
                    | Expr::Compare(..)
                    | Expr::Arithmetic(..)
                    | Expr::And(_)
                    | Expr::Or(_)
            )
        });
        Given { condition, thresholds: Thresholds::of([Some(condition)]), repeats_before_spin, reads_only_counts }
    }

    /// Returns the condition for a source of chance that makes no second try.
    pub fn tried_once(condition: &'a Formula) -> Given<'a> {
        Given { condition, thresholds: None, repeats_before_spin: false, reads_only_counts: false }
    }
}
