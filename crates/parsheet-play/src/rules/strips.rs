//! The actions on the strip of the reel in hand: `nudge` and `hold`.

use super::Target;
use crate::Chance;
use crate::plain::{StageReels, held_position};
use parsheet_model::Slot;
use std::ops::Range;

/// Moves the strip down by `stops`. A negative number moves it up.
pub(super) fn nudge(slot: &Slot, stops: i64, at: &mut Target, chance: &mut impl Chance) {
    let stage = slot.stages[at.visit.stage].as_spin().expect("only a spin stage nudges");
    let reels = StageReels { slot, id: at.visit.stage, stage };
    (0..stops.abs()).for_each(|_| reels.nudge(at.board, &mut at.visit.latest, at.cell.0, stops > 0, chance));
}

/// Saves where the strip stands in the reel's variable, so that it lands there in the next spin.
pub(super) fn hold(vars: &Range<usize>, at: &mut Target) {
    let (reel, strips) = (at.cell.0, &at.board.strips);
    at.visit.vars[vars.start + reel] = held_position(strips.sets[reel], strips.tops[reel]).into();
}
