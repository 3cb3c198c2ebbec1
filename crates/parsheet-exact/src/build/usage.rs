//! The record that a spin leaves for the tables of its stage.

use crate::law::{Combinations, SpinLaw};
use parsheet_model::StageId;
use std::rc::Rc;

/// How a law is used in some state, for the tables of combinations and cascades.
pub(crate) struct SpinUse {
    pub stage: StageId,
    /// The part of the spins that start at the node that this entry describes.
    pub share: f64,
    pub law: Rc<SpinLaw>,
    pub multiplier: f64,
    pub rung: u32,
    /// For each class, its chance, and that times its mean final multiplier. It is `None` under a `given` that reads
    /// `win`.
    pub classes: Option<Vec<(f64, f64)>>,
    /// Under a `given`, the table to use in place of the law's own. The inner `None` means that it isn't known.
    pub combinations: Option<Option<Combinations>>,
}

impl SpinUse {
    /// Records only that a spin is played.
    pub fn untabled(stage: StageId) -> SpinUse {
        SpinUse { stage, share: 1.0, law: Rc::default(), multiplier: 1.0, rung: 0, classes: None, combinations: None }
    }
}
