//! Hooks that are told what happens in a round as it is played.

use crate::plain::{Award, Spin};
use crate::{Board, Cells, Env, Offer, Visit, amounts};
use parsheet_model::{Formula, LabelId, Ratio, Rule, Slot, SpinStage, StageId};

/// Receives the events of a round. Amounts are in ticks. A spin's boards and awards are reported only in stages that
/// are played without a kernel.
#[allow(unused_variables)]
pub trait Observer {
    fn visit_starts(&mut self, stage: StageId) {}
    /// A visit has ended, other than by the cap. `paid` includes the stages that it played.
    fn visit_ends(&mut self, stage: StageId, spins: u32, paid: Ratio) {}
    /// A try at a stage's `min_win` is about to be played.
    fn try_starts(&mut self, stage: StageId) {}
    /// That try is over. Unless it `is_kept`, all that has been reported since its start is undone.
    fn try_ends(&mut self, stage: StageId, is_kept: bool) {}
    /// A spin, or a further try at a mode's `given`, is about to start.
    fn spin_starts(&mut self) {}
    /// The board has landed or may have changed. It can be the same as in the call before.
    fn board(&mut self, how: BoardChange, sight: BoardSnapshot) {}
    /// These cells are removed, and the next board has their gaps filled.
    fn removes(&mut self, cells: &Cells) {}
    /// A win rule has paid a win. `drop` is `None` for a rule that pays once.
    fn award(&mut self, rule: usize, drop: Option<u32>, award: &Award) {}
    fn spin_ends(&mut self, stage: StageId, spin: &Spin, multipliers: &Multipliers) {}
    fn hold_starts(&mut self, stage: StageId, held: u32) {}
    fn hold_ends(&mut self, stage: StageId, held: u32, empty: u32) {}
    /// A rule's condition, if it has one, is about to be tested.
    fn rule(&mut self, stage: StageId, rule: &Rule, env: &Env) {}
    /// A rule's condition and its chance have held.
    fn fires(&mut self, stage: StageId, rule: &Rule) {}
    /// A rule's actions are about to run. Under `repeat`, `while` or `for`, this is called once for each turn.
    fn acts(&mut self, rule: &Rule) {}
    /// The player has taken an option. It `is_random` if the strategy left it to chance.
    fn decides(&mut self, offer: &Offer, option: usize, is_random: bool) {}
    /// A try at a mode's `given` is about to be tested. A kernel has thrown away `skipped` others in this round.
    fn tests_given(&mut self, condition: &Formula, env: &Env, skipped: u64) {}
    /// A stage pays this amount, before the cap, and `shares` has each label's part. Spins that a kernel sums in bulk
    /// aren't reported.
    fn pays(&mut self, stage: StageId, ticks: Ratio, shares: &[(LabelId, Ratio)]) {}
    /// A rule stakes this amount.
    fn stakes(&mut self, stage: StageId, ticks: Ratio) {}
    /// Whether the observer will account for this visit itself, so that the player skips it.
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
pub enum BoardChange {
    Landed,
    /// A modifier or a rule changed it.
    Changed,
    Refilled,
    /// It holds the cells with which hold and win starts.
    Held,
    Respun,
}

/// A board as an observer is shown it, with its visit.
pub struct BoardSnapshot<'a> {
    pub visit: &'a Visit,
    pub board: &'a Board,
    /// Whether the reels made this board, so that its `strips` say where its symbols came from.
    pub from_reels: bool,
}

/// What a spin's raw pays were multiplied by.
pub struct Multipliers {
    /// The stage's multiplier, times its own final multiplier.
    pub stage: Ratio,
    /// The rung of the cascade's ladder on which the spin started.
    pub first_rung: u32,
    /// The cascade's final multiplier.
    pub last: Ratio,
}

impl Multipliers {
    /// Returns the product of the multipliers that apply to what this win rule paid at this drop. It may be saturated.
    pub fn on(&self, slot: &Slot, stage: &SpinStage, spin: &Spin, rule: usize, drop: Option<u32>) -> Option<Ratio> {
        match stage.cascade.as_ref().zip(drop) {
            Some((cascade, drop)) => {
                let of_ladder = spin.multiplier_of_board(cascade, self.first_rung, drop)?;
                amounts::product(amounts::product(of_ladder, self.last)?, self.stage)
            }
            None => Some(if slot.win_rules[rule].multiplied { self.stage } else { Ratio::ONE }),
        }
    }
}
