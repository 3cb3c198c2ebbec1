//! Stakes and pays, and the cap.

use super::Run;
use crate::view::View;
use crate::{Event, Host};
use parsheet_model::{Diagnostic, Fault, Formula, Pay, Ratio};
use parsheet_play::{Without, bits, shares};

impl<H: Host> Run<'_, '_, H> {
    /// Adds to the round's win what the cap lets through, and returns that amount.
    #[inline(always)]
    pub(super) fn credit(&mut self, ticks: Ratio) -> Result<Ratio, Fault> {
        let (stage, round, counts) = (self.program.id, &mut self.progress.round, &mut self.progress.counts);
        let overflow = || Diagnostic::overflow(self.program.stage.span);
        let credited = match counts.cap {
            Some(cap) => ticks.saturating_min(cap.sub(round.win).ok_or_else(overflow)?),
            None => ticks,
        };
        if credited != ticks {
            counts.cut_off = ticks.sub(credited).unwrap_or(ticks);
        }
        // A saturated amount that may fall short of the cap is still saturated here, and can't be added.
        round.win = round.win.add(credited).ok_or_else(overflow)?;
        round.stages[stage].0 = round.stages[stage].0.add(credited).ok_or_else(overflow)?;
        self.tell_paid(credited);
        Ok(credited)
    }

    #[inline(always)]
    fn tell_paid(&mut self, ticks: Ratio) {
        let stage = self.program.id;
        self.host.tell(if self.progress.round.capped {
            Event::PaidPastCap { stage, ticks }
        } else {
            Event::Paid { stage, ticks }
        });
    }

    /// Says whether the round has just reached the cap.
    #[inline(always)]
    pub(super) fn reaches_cap(&mut self) -> bool {
        let reaches = Some(self.progress.round.win) == self.progress.counts.cap;
        self.progress.round.capped |= reaches;
        reaches
    }

    /// Carries out a `pay`, and says whether it has reached the cap. A jackpot's pay resets its pot.
    #[inline(never)]
    pub(super) fn pay(&mut self, pay: &Pay) -> Result<bool, Fault> {
        let (slot, view, board) = (self.game.slot, self.view(), &self.frame.board);
        let of_vars = pay.vars.iter().filter_map(|&var| Some((self.frame.visit.vars[var].label?, Without::Var(var))));
        let totalled = pay.totals.iter().fold(0, |cells, &symbol| cells | board.showing[crate::board::place(symbol)]);
        let read = if self.game.has_labelled_values { totalled | u64::from(pay.reads_cell) << view.cell } else { 0 };
        let of_cells = bits(read).filter_map(|cell| Some((board.value(cell).label?, Without::Cell(cell))));
        let (bets, shares) = shares(pay, of_vars.chain(of_cells), |without| View { without, ..view })?;
        let ticks = self.progress.round.in_ticks(slot, bets).ok_or_else(|| Diagnostic::overflow(pay.amount.span))?;
        if ticks.is_zero() {
            return Ok(false);
        }
        let jackpot = self.program.stage.jackpot.map(|pot| (pot, &slot.jackpots[pot]));
        jackpot.into_iter().for_each(|(pot, jackpot)| self.progress.round.pots[pot] = jackpot.seed);
        let credited = if jackpot.is_some_and(|(_, jackpot)| jackpot.outside_cap) {
            let (outside, own) = (self.progress.counts.outside_cap, self.progress.round.stages[self.program.id].0);
            (self.progress.counts.outside_cap, self.progress.round.stages[self.program.id].0) =
                outside.add(ticks).zip(own.add(ticks)).ok_or_else(|| self.overflow())?;
            self.tell_paid(ticks);
            ticks
        } else {
            self.credit(ticks)?
        };
        for &(label, part) in if self.progress.round.capped { &[][..] } else { &shares } {
            let (paid, hits) = self.progress.round.labels[usize::from(label)];
            let (ticks, paid) =
                part.mul(credited).and_then(|share| Some((share, paid.add(share)?))).ok_or_else(|| self.overflow())?;
            self.progress.round.labels[usize::from(label)] = (paid, hits + 1);
            self.progress.counts.is_simple = false;
            self.host.tell(Event::Label { label, ticks });
        }
        Ok(self.reaches_cap())
    }

    #[inline(never)]
    pub(super) fn stake(&mut self, bets: &Formula) -> Result<(), Fault> {
        let overflow = || Diagnostic::overflow(bets.span);
        let ticks = self.game.slot.to_ticks(bets.amount(&self.view())?).ok_or_else(overflow)?;
        self.progress.round.staked = self.progress.round.staked.add(ticks).ok_or_else(overflow)?;
        self.progress.counts.is_simple = false;
        if !self.progress.round.capped {
            self.host.tell(Event::Staked(ticks));
        }
        Ok(())
    }
}
