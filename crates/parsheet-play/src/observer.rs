//! Watching a round as it is played.

use crate::plain::{Award, Spin};
use crate::{Board, Cells, Env, Visit, amounts};
use parsheet_model::{Formula, LabelId, Ratio, Rule, Slot, SpinStage, StageId};

/// Amounts are in ticks. Boards and awards are seen only in stages that are played without a kernel.
#[allow(unused_variables)]
pub trait Observer {
    fn visit_starts(&mut self, stage: StageId) {}
    /// Not called if the cap ends the visit. `paid` includes the stages that it played.
    fn visit_ends(&mut self, stage: StageId, spins: u32, paid: Ratio) {}
    /// Before each spin, and before each further try at a mode's `given`.
    fn spin_starts(&mut self) {}
    /// The board may be as it was.
    fn board(&mut self, how: How, sight: Sight) {}
    /// These cells go, and the next board has their gaps filled.
    fn removes(&mut self, cells: &Cells) {}
    /// `drop` is `None` for a rule that pays once.
    fn award(&mut self, rule: usize, drop: Option<u32>, award: &Award) {}
    fn spin_ends(&mut self, stage: StageId, spin: &Spin, multipliers: &Multipliers) {}
    fn hold_starts(&mut self, stage: StageId, held: u32) {}
    fn hold_ends(&mut self, stage: StageId, held: u32, empty: u32) {}
    /// A rule's condition, if it has one, is about to be tested.
    fn rule(&mut self, stage: StageId, rule: &Rule, env: &Env) {}
    /// Its condition and its chance have held.
    fn fires(&mut self, stage: StageId, rule: &Rule) {}
    /// Its actions are about to run. Under `repeat` or `for`, this comes once for each turn.
    fn acts(&mut self, rule: &Rule) {}
    /// A try at a mode's `given` is about to be tested. A kernel has thrown away `skipped` others in this round.
    fn tests_given(&mut self, condition: &Formula, env: &Env, skipped: u64) {}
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

/// How a board came to be.
#[derive(Clone, Copy, Debug, PartialEq, serde::Serialize)]
#[serde(rename_all = "snake_case")]
pub enum How {
    Landed,
    /// By a modifier or a rule.
    Changed,
    Refilled,
    /// As hold and win starts.
    Held,
    Respun,
}

pub struct Sight<'a> {
    pub visit: &'a Visit,
    pub board: &'a Board,
    /// In a spin: its reel set, and each strip's topmost position so far.
    pub strips: Option<(usize, &'a [usize])>,
}

/// What a spin's raw pays were multiplied by.
pub struct Multipliers {
    pub stage: Ratio,
    pub first_rung: u32,
    pub last: Ratio,
}

impl Multipliers {
    /// All of them that apply to what this win rule paid at this drop. The product may be saturated.
    pub fn on(&self, slot: &Slot, stage: &SpinStage, rule: usize, drop: Option<u32>) -> Option<Ratio> {
        match stage.cascade.as_ref().zip(drop) {
            Some((cascade, drop)) => {
                let of_ladder = amounts::rung(&cascade.ladder, self.first_rung.checked_add(drop)?)?;
                amounts::product(amounts::product(of_ladder, self.last)?, self.stage)
            }
            None => Some(if slot.win_rules[rule].multiplied { self.stage } else { Ratio::ONE }),
        }
    }
}
