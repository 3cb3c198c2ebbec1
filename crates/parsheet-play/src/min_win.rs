//! A visit that is played again until it pays its stage's `min_win`.

use crate::player::Frame;
use crate::round::{EarlyEnd, Flow};
use crate::{Board, Chance, Observer, Player};
use parsheet_model::{Diagnostic, Ratio, limits};

impl Player<'_> {
    /// Plays tries at a visit, and keeps the first that pays at least `least` bets or reaches the cap.
    #[allow(clippy::too_many_arguments, reason = "they are the keys of a call")]
    #[inline(never)]
    pub(crate) fn until_it_pays(
        &mut self,
        least: Ratio,
        frame: &mut Frame,
        spins: Option<u32>,
        with: &[(usize, Ratio)],
        caller: &mut Board,
        chance: &mut impl Chance,
        observer: &mut impl Observer,
    ) -> Flow {
        let (id, stage) = (frame.visit.stage, &self.slot.stages[frame.visit.stage]);
        let (round, state, counts) =
            (self.round.clone(), self.state.clone(), (self.outside_cap, self.spins, self.turns));
        let won =
            |player: &Player| player.round.win.add(player.outside_cap).ok_or_else(|| Diagnostic::overflow(stage.span));
        let enough = self.slot.to_ticks(least).zip(won(self).ok()).and_then(|(least, before)| least.add(before));
        let enough = enough.ok_or_else(|| Diagnostic::overflow(stage.span))?;
        while self.discarded_spins < limits::DISCARDED_SPINS {
            observer.try_starts(id);
            let flow = self.play_out(frame, spins, with, None, caller, chance, observer);
            let is_kept = flow.is_err() || won(self)? >= enough;
            observer.try_ends(id, is_kept);
            if is_kept {
                return flow;
            }
            self.discarded_spins += (self.spins - counts.1).max(1);
            self.round.clone_from(&round);
            self.state.clone_from(&state);
            (self.outside_cap, self.spins, self.turns) = counts;
        }
        Err(EarlyEnd::Fault(stage.never_pays_enough()))
    }
}
