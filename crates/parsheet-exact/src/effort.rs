//! Budgets of work, and the reasons for which the engine gives up on a part of a game.

use parsheet_model::{Fault, StageId};

/// A part of the job is too large, or not of a kind that the engine solves.
#[derive(Clone, Debug)]
pub(crate) struct OutOfReach(pub String);

/// The result of work that may be out of reach.
pub(crate) type Reach<T> = Result<T, OutOfReach>;

/// A reason to stop building a round.
pub(crate) enum Obstacle {
    /// The model has a mistake.
    Fault(Fault),
    /// A stage is out of reach. The innermost visit fills in the stage as the error passes through it.
    OutOfReach(Option<StageId>, OutOfReach),
    /// Counts of symbols aren't enough to follow `stage`. The cells are needed by `callee`, a stage that it plays, or
    /// else by one of its own rules.
    NeedsCells { stage: Option<StageId>, callee: Option<StageId> },
}

/// Counts of symbols aren't enough for the stage in hand.
pub(crate) const NEEDS_CELLS: Obstacle = Obstacle::NeedsCells { stage: None, callee: None };

impl From<Fault> for Obstacle {
    fn from(fault: Fault) -> Obstacle {
        Obstacle::Fault(fault)
    }
}

impl From<OutOfReach> for Obstacle {
    fn from(reason: OutOfReach) -> Obstacle {
        Obstacle::OutOfReach(None, reason)
    }
}

/// The result of work that may meet any obstacle.
pub(crate) type Attempt<T> = Result<T, Obstacle>;

/// Returns the reason to give when exact arithmetic on amounts overflows.
pub(crate) fn too_fine() -> OutOfReach {
    OutOfReach("its amounts grow too large or too finely divided to follow".into())
}

/// The steps of work that are left. A step is about one look-up in a hash table.
#[derive(Clone, Copy)]
pub(crate) struct Budget {
    left: usize,
    /// The message for the user if the budget runs out.
    reason: &'static str,
}

impl Budget {
    pub fn new(steps: f64, reason: &'static str) -> Budget {
        Budget { left: steps as usize, reason }
    }

    pub fn left(&self) -> usize {
        self.left
    }

    #[inline]
    pub fn spend(&mut self, steps: usize) -> Reach<()> {
        self.left = self.left.saturating_sub(steps);
        self.require(self.left > 0)
    }

    /// Fails with the budget's reason unless `holds`. It serves limits on memory, which is given back and not spent.
    #[inline]
    pub fn require(&self, holds: bool) -> Reach<()> {
        if holds { Ok(()) } else { Err(OutOfReach(self.reason.into())) }
    }
}
