//! Watching a round as it is played.

use crate::plain::{Award, Spin};
use crate::{Board, Env};
use parsheet_model::{LabelId, Ratio, Rule, Slot, SpinStage, StageId};

/// Amounts are in ticks. Awards are seen only in stages that are played without a kernel.
#[allow(unused_variables)]
pub trait Observer {
    fn visit_starts(&mut self, stage: StageId) {}
    /// Not called if the cap ends the visit. `paid` includes the stages that it played.
    fn visit_ends(&mut self, stage: StageId, spins: u32, paid: Ratio) {}
    /// Before each spin, and before each further try at a mode's `given`.
    fn spin_starts(&mut self) {}
    /// `drop` is `None` for a rule that pays once.
    fn award(&mut self, rule: usize, drop: Option<u32>, award: &Award) {}
    fn spin_ends(&mut self, stage: StageId, spin: &Spin, multipliers: &Multipliers) {}
    fn hold_starts(&mut self, stage: StageId, held: u32) {}
    fn hold_ends(&mut self, stage: StageId, held: u32, empty: u32) {}
    /// A rule's condition, if it has one, is about to be tested.
    fn rule(&mut self, stage: StageId, rule: &Rule, env: &Env) {}
    /// Before the cap, with each label's part. Spins that a kernel sums in bulk aren't seen.
    fn pays(&mut self, stage: StageId, ticks: Ratio, shares: &[(LabelId, Ratio)]) {}
    /// Whether it will account for this visit itself, so that the player passes it over.
    fn takes_over(
        &mut self,
        stage: StageId,
        spins: Option<u32>,
        with: &[(usize, Ratio)],
        state: &[Ratio],
        board: &Board,
    ) -> bool {
        false
    }
}

impl Observer for () {}

/// What a spin's raw pays were multiplied by.
pub struct Multipliers {
    pub stage: Ratio,
    pub first_rung: u32,
    pub last: Ratio,
}

impl Multipliers {
    /// All of them that apply to what this win rule paid at this drop. `None` on overflow.
    pub fn on(&self, slot: &Slot, stage: &SpinStage, rule: usize, drop: Option<u32>) -> Option<Ratio> {
        match stage.cascade.as_ref().zip(drop) {
            Some((cascade, drop)) => {
                cascade.ladder.multiplier(self.first_rung.checked_add(drop)?)?.mul(self.last)?.mul(self.stage)
            }
            None => Some(if slot.win_rules[rule].multiplied { self.stage } else { Ratio::ONE }),
        }
    }
}
