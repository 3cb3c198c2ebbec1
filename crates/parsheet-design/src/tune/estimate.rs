//! What the search knows about one move.

use super::space::Move;

/// One number for each tested figure, in the order of the search's goals.
pub(super) type GoalValues = smallvec::SmallVec<[f64; 6]>;

/// A move, with its measured or estimated effect on the figure of each target.
#[derive(Clone)]
pub(super) struct MoveEstimate {
    pub step: Move,
    pub effect: GoalValues,
    /// What the move adds to the design's distance from the original.
    pub cost: f64,
    /// The rule that forbids the move, if there is one.
    pub blocked: Option<String>,
    /// Whether the effect comes from trying this very move, and not from scaling other trials.
    pub is_measured: bool,
}
