//! The actions that reach beyond a visit: paying, and playing other stages.

use super::{At, Host};
use crate::env::Without;
use crate::player::Flow;
use crate::{Chance, Env, Observer, Player, Round};
use parsheet_model::{Diagnostic, Fault, LabelId, Pay, Ratio, Rule, Slot, StageId};
use smallvec::SmallVec;

impl<'a> Host<'a> for Player<'a> {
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
    fn effects(&mut self, rule: &Rule, at: &mut At, chance: &mut impl Chance, observer: &mut impl Observer) -> Flow {
        if let Some(pay) = &rule.pay {
            let (bets, shares) = shares(pay, self.env(at), self.has_labelled_values)?;
            let ticks = self.slot.to_ticks(bets).ok_or_else(|| Diagnostic::overflow(pay.amount.span))?;
            self.pay(at.visit.stage, ticks, &shares, observer)?;
        }
        if let Some(spins) = &rule.add_spins {
            at.visit.spins_left = at.visit.spins_left.saturating_add(spins.spins(&self.env(at))?);
        }
        if let Some(respins) = &rule.respins {
            at.visit.spins_left = respins.spins(&self.env(at))?;
        }
        let Some(call) = &rule.play else { return Ok(()) };
        let env = self.env(at);
        let (spins, with) = (call.spins.as_ref().map(|spins| spins.spins(&env)).transpose()?, env.values(&call.with)?);
        self.save_state(at.visit);
        if observer.takes_over(call.stage, spins, &with, &self.state, at.board) {
            return Ok(());
        }
        let flow = self.visit(call.stage, spins, &with, None, at.board, chance, observer);
        for (var, &kept) in at.visit.vars.iter_mut().zip(&self.state).filter(|(var, kept)| var.amount != **kept) {
            *var = kept.into();
        }
        flow
    }
}

/// Labels, each with its part of a pay.
type Shares = SmallVec<[(LabelId, Ratio); 4]>;

/// With the pay, in bets.
fn shares(pay: &Pay, env: Env, has_labelled_values: bool) -> Result<(Ratio, Shares), Fault> {
    let bets = pay.amount.amount(&env)?;
    let mut shares = Shares::from_iter(pay.label.map(|label| (label, Ratio::ONE)));
    if bets.is_zero() || !has_labelled_values {
        return Ok((bets, shares));
    }
    let of_vars = pay.vars.iter().filter_map(|&var| Some((env.visit.vars[var].label?, Without::Var(var))));
    let cells = env.board.cells().take_while(|_| pay.reads_cell || !pay.totals.is_empty());
    let of_cells = cells.filter_map(|cell @ (reel, row)| {
        let is_read = pay.totals.contains(&env.board.symbols[reel][row]) || pay.reads_cell && cell == env.cell;
        Some((env.board.values[reel][row].label.filter(|_| is_read)?, Without::Cell(cell)))
    });
    for (label, without) in of_vars.chain(of_cells).filter(|&(label, _)| Some(label) != pay.label) {
        let rest = pay.amount.expr.try_value(&Env { without: Some(without), ..env }).unwrap_or_default();
        if rest < bets {
            let part = bets.sub(rest).and_then(|share| share.div(bets));
            shares.push((label, part.ok_or_else(|| Diagnostic::overflow(pay.amount.span))?));
        }
    }
    Ok((bets, shares))
}

impl Player<'_> {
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
