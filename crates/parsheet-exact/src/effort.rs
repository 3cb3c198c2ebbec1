//! Budgets of work, and what stands in the engine's way.

use parsheet_model::{Fault, StageId};

/// A part of the job is too large, or not of a kind that the engine solves.
#[derive(Clone, Debug)]
pub(crate) struct OutOfReach(pub String);

pub(crate) type Reach<T> = Result<T, OutOfReach>;

pub(crate) enum Obstacle {
    Fault(Fault),
    /// The stage is filled in by the innermost visit.
    OutOfReach(Option<StageId>, OutOfReach),
    /// Counts aren't enough in this stage: for a stage that it plays, or else for a rule of its own.
    NeedsCells {
        stage: Option<StageId>,
        callee: Option<StageId>,
    },
}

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

pub(crate) type Attempt<T> = Result<T, Obstacle>;

pub(crate) fn too_fine() -> OutOfReach {
    OutOfReach("its amounts grow too large or too finely divided to follow".into())
}

/// Steps of work that are left. A step is about one look-up in a hash table.
#[derive(Clone, Copy)]
pub(crate) struct Budget {
    left: usize,
    excuse: &'static str,
}

impl Budget {
    pub fn new(steps: f64, excuse: &'static str) -> Budget {
        Budget { left: steps as usize, excuse }
    }

    pub fn left(&self) -> usize {
        self.left
    }

    #[inline]
    pub fn spend(&mut self, steps: usize) -> Reach<()> {
        self.left = self.left.saturating_sub(steps);
        self.require(self.left > 0)
    }

    /// For limits on memory, which is given back and so isn't spent.
    #[inline]
    pub fn require(&self, holds: bool) -> Reach<()> {
        if holds { Ok(()) } else { Err(OutOfReach(self.excuse.into())) }
    }
}
