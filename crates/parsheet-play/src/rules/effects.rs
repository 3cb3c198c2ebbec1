//! The actions that reach beyond a visit: staking, paying, and playing other stages.

use super::{RuleRunner, Target, Without, shares};
use crate::round::Flow;
use crate::{Chance, Env, Observer, Player, Round};
use parsheet_model::{Call, Diagnostic, Formula, LabelId, Pay, Ratio, Slot, StageId};

impl<'a> RuleRunner<'a> for Player<'a> {
    #[inline]
    fn slot(&self) -> &'a Slot {
        self.slot
    }

    #[inline]
    fn round(&self) -> &Round {
        &self.round
    }

    fn turns(&mut self) -> &mut u32 {
        &mut self.turns
    }

    #[inline]
    fn pay_rule(&mut self, pay: &Pay, at: &Target, observer: &mut impl Observer) -> Flow {
        let (env, board) = (self.env(at), &*at.board);
        let (bets, shares) = if self.has_labelled_values {
            let of_vars = pay.vars.iter().filter_map(|&var| Some((at.visit.vars[var].label?, Without::Var(var))));
            let cells = board.cells().take_while(|_| pay.reads_cell || !pay.totals.is_empty());
            let of_cells = cells.filter_map(|cell @ (reel, row)| {
                let is_read = pay.totals.contains(&board.symbols[reel][row]) || pay.reads_cell && cell == at.cell;
                if is_read { Some((board.values[reel][row].label?, Without::Cell(cell))) } else { None }
            });
            shares(pay, of_vars.chain(of_cells), |without| Env { without, ..env })?
        } else {
            shares(pay, std::iter::empty(), |without| Env { without, ..env })?
        };
        let ticks = self.round.in_ticks(self.slot, bets).ok_or_else(|| Diagnostic::overflow(pay.amount.span))?;
        self.pay(at.visit.stage, ticks, &shares, observer)
    }

    fn stake(&mut self, bets: &Formula, at: &Target, observer: &mut impl Observer) -> Flow {
        let overflow = || Diagnostic::overflow(bets.span);
        let ticks = self.slot.to_ticks(bets.amount(&self.env(at))?).ok_or_else(overflow)?;
        self.round.staked = self.round.staked.add(ticks).ok_or_else(overflow)?;
        observer.stakes(at.visit.stage, ticks);
        Ok(())
    }

    #[inline]
    fn play_stage(
        &mut self,
        call: &Call,
        at: &mut Target,
        chance: &mut impl Chance,
        observer: &mut impl Observer,
    ) -> Flow {
        let env = self.env(at);
        let (spins, with) = (call.spins.as_ref().map(|spins| spins.spins(&env)).transpose()?, env.values(&call.with)?);
        self.save_state(at.visit);
        if call.returns.is_empty() && observer.takes_over(call.stage, spins, &with, &self.state, at.board) {
            return Ok(());
        }
        let flow = self.visit(call.stage, spins, &with, None, at.board, chance, observer);
        for (var, &kept) in at.visit.vars.iter_mut().zip(&self.state).filter(|(var, kept)| var.amount != **kept) {
            *var = kept.into();
        }
        for &(var, source) in &call.returns {
            let called = self.frames[call.stage].as_ref().expect("the visit is over");
            at.visit.vars[var] = called.visit.vars[source].amount.into();
        }
        flow
    }
}

impl Player<'_> {
    /// Credits a pay, shares it among its labels, and ends the round if it reaches the cap. A jackpot's pay resets its
    /// pot.
    pub(crate) fn pay(
        &mut self,
        stage: StageId,
        ticks: Ratio,
        shares: &[(LabelId, Ratio)],
        observer: &mut impl Observer,
    ) -> Flow {
        let slot = self.slot;
        let overflow = || Diagnostic::overflow(slot.stages[stage].span);
        if ticks.is_zero() {
            return Ok(());
        }
        observer.pays(stage, ticks, shares);
        let jackpot = slot.stages[stage].jackpot.map(|pot| (pot, &slot.jackpots[pot]));
        jackpot.into_iter().for_each(|(pot, jackpot)| self.round.pots[pot] = jackpot.seed);
        let credited = if jackpot.is_some_and(|(_, jackpot)| jackpot.outside_cap) {
            self.outside_cap = self.outside_cap.add(ticks).ok_or_else(overflow)?;
            self.round.stages[stage].0 = self.round.stages[stage].0.add(ticks).ok_or_else(overflow)?;
            ticks
        } else {
            self.credit(stage, ticks)?
        };
        for &(label, part) in shares {
            let (paid, hits) = &mut self.round.labels[usize::from(label)];
            (*paid, *hits) = (part.mul(credited).and_then(|share| paid.add(share)).ok_or_else(overflow)?, *hits + 1);
        }
        self.stop_at_cap()
    }
}
