//! The actions on the strip of the reel in hand: `nudge` and `hold`.

use super::Target;
use crate::Chance;
use crate::plain::{StageReels, held_position};
use parsheet_model::{Fault, Formula, Ratio, Slot, limits};
use std::ops::Range;

/// Moves the strip down by `stops`, which is what `formula` came to. A negative number moves it up.
pub(super) fn nudge(
    slot: &Slot,
    formula: &Formula,
    stops: Ratio,
    at: &mut Target,
    chance: &mut impl Chance,
) -> Result<(), Fault> {
    let most = limits::STOPS as i64;
    let Some(stops) = stops.as_whole().filter(|stops| (-most..=most).contains(stops)) else {
        return Err(
            formula.fault(format!("this comes to {stops}, but a nudge is a whole number of up to {most} stops"))
        );
    };
    let stage = slot.stages[at.visit.stage].as_spin().expect("only a spin stage nudges");
    let reels = StageReels { slot, id: at.visit.stage, stage };
    (0..stops.abs()).for_each(|_| reels.nudge(at.board, &mut at.visit.latest, at.cell.0, stops > 0, chance));
    Ok(())
}

/// Saves where the strip stands in the reel's variable, so that it lands there in the next spin.
pub(super) fn hold(vars: &Range<usize>, at: &mut Target) {
    at.visit.vars[vars.start + at.cell.0] = held_position(at.board, at.cell.0).into();
}
