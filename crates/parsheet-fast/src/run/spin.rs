//! The course of one spin: what its boards pay, its cascade, and its win.

use super::Run;
use crate::frame::{Award, PaidAs, SpinPays};
use crate::layout::CellSet;
use crate::program::Address;
use crate::score::Scored;
use crate::{Event, Host};
use parsheet_model::{Cascade, Diagnostic, Fault, Formula, Ratio, Value, limits};
use parsheet_play::simulate::Quantity;
use parsheet_play::{amounts, bits};

impl<'a, H: Host> Run<'_, 'a, H> {
    #[cold]
    pub(super) fn overflow(&self) -> Fault {
        Diagnostic::overflow(self.program.stage.span)
    }

    #[inline(always)]
    fn cascade(&self) -> &'a Cascade {
        self.program.cascade.expect("only a stage that cascades has this instruction")
    }

    #[inline(always)]
    pub(super) fn count_spin(&mut self) -> Result<(), Fault> {
        if self.progress.counts.spins == limits::SPINS {
            return Err(self.endless());
        }
        let counts = &mut self.frame.visit.counts;
        (counts.spin, counts.spins_left) = (counts.spin + 1, counts.spins_left - 1);
        self.progress.counts.spins += 1;
        Ok(())
    }

    /// Returns the fault of a round with too many spins. It blames a stage that can add spins, if one leads here.
    #[cold]
    fn endless(&self) -> Fault {
        let (slot, id) = (self.game.slot, self.program.id);
        let visited = (0..slot.stages.len()).filter(|&other| self.progress.round.stages[other].1 > 0);
        let mut leading =
            visited.filter(|&other| slot.stages_from([other]).contains(&id)).map(|other| &slot.stages[other]);
        let adding = leading.find(|stage| stage.retrigger().is_some());
        adding.unwrap_or(self.program.stage).endless(&format!("a round went past {} spins", limits::SPINS))
    }

    /// Reads the stage's multiplier, and forgets the spin before.
    #[inline(always)]
    pub fn start_spin(&mut self, counts_spin: bool) -> Result<(), Fault> {
        if counts_spin {
            self.count_spin()?;
        }
        let multiplier = match &self.spin_stage().multiplier {
            Some(formula) => self.multiplier(formula)?,
            None => Ratio::ONE,
        };
        let spin = &mut self.frame.spin;
        (spin.cells, spin.pays) =
            (Default::default(), SpinPays { multiplier, of_chain: Ratio::ONE, ..SpinPays::default() });
        spin.by_rule.clear();
        spin.awards.clear();
        self.progress.counts.turns[1] = 0;
        Ok(())
    }

    #[inline(never)]
    fn multiplier(&mut self, formula: &Formula) -> Result<Ratio, Fault> {
        formula.amount(&self.view())
    }

    /// Evaluates a multiplier that may read the board.
    #[inline]
    pub(super) fn board_multiplier(&mut self, formula: &Formula) -> Result<Ratio, Fault> {
        self.draw_values_of(self.program.read_by_multipliers);
        self.multiplier(formula)
    }

    /// Scores one win rule on the board as it stands, and records what formulas and the host may ask about it.
    #[inline(always)]
    fn score(&mut self, rule: usize, paid_as: PaidAs) -> Result<Scored, Fault> {
        let (scorer, needs) = (&self.game.scorers[rule], &self.program.stage.needs);
        self.draw_values_of(scorer.valued);
        let (listed, frame) = (self.frame.loops.wins.len(), &mut *self.frame);
        let wins = self.host.watches().then_some(&mut frame.loops.wins);
        let scored = scorer.score(self.game, &frame.board, &frame.visit.marks, wins);
        let scored = scored.ok_or_else(|| Diagnostic::overflow(scorer.rule.span))?;
        if (needs.hits || needs.paid) && scored.cells != 0 {
            frame.spin.by_rule.push((rule, paid_as, scored.ticks));
        }
        if self.host.watches() {
            let awards = frame.loops.wins.drain(listed..).map(|win| Award {
                combination: win.combination,
                paid_as,
                hits: win.ways as f64,
                ticks: win.ticks.to_f64(),
            });
            frame.spin.awards.extend(awards);
        }
        Ok(scored)
    }

    /// Pays rules that don't cascade.
    #[inline(always)]
    pub(super) fn pay_once(&mut self, rules: &[usize]) -> Result<(), Fault> {
        for &rule in rules {
            let is_multiplied = self.game.scorers[rule].rule.multiplied;
            let scored = self.score(rule, if is_multiplied { PaidAs::Once } else { PaidAs::Unmultiplied })?;
            let spin = &mut self.frame.spin;
            let sum = if is_multiplied { &mut spin.pays.once } else { &mut spin.pays.unmultiplied };
            let Some(more) = self.progress.round.sum(*sum, scored.ticks) else { return Err(self.overflow()) };
            (*sum, spin.cells.winning) = (more, spin.cells.winning | scored.cells);
        }
        Ok(())
    }

    /// Pays the cascading rules on the board as it stands, and says whether any has won.
    #[inline(always)]
    pub(super) fn pay_board(&mut self) -> Result<bool, Fault> {
        let (cascade, drops, mut won) = (self.cascade(), self.frame.board.drops, Scored::default());
        let listed = (self.frame.spin.by_rule.len(), self.frame.spin.awards.len());
        for &rule in &cascade.remove {
            let Scored { ticks, cells } = self.score(rule, PaidAs::Chain(drops))?;
            won = Scored {
                ticks: self.progress.round.sum(won.ticks, ticks).ok_or_else(|| self.overflow())?,
                cells: won.cells | cells,
            };
        }
        if won.cells == 0 {
            return Ok(false);
        }
        let cells = &mut self.frame.spin.cells;
        (cells.winning, cells.gone, cells.changed) = (won.cells, won.cells, 0);
        let rung = self.frame.visit.counts.rung.saturating_add(drops);
        let multiplier = match (&cascade.board_multiplier, self.program.rungs.get(rung as usize)) {
            (Some(formula), _) => self.board_multiplier(formula)?,
            (None, Some(&listed)) => listed,
            (None, None) => amounts::rung(&cascade.ladder, rung).ok_or_else(|| self.overflow())?,
        };
        let (round, spin) = (&self.progress.round, &mut self.frame.spin);
        let overflow = || Diagnostic::overflow(self.program.stage.span);
        spin.pays.chain = round
            .product(won.ticks, multiplier)
            .and_then(|pay| round.sum(spin.pays.chain, pay))
            .ok_or_else(overflow)?;
        spin.pays.boards_won += 1;
        if (spin.by_rule.len(), spin.awards.len()) != listed {
            spin.awards[listed.1..].iter_mut().for_each(|award| award.ticks *= multiplier.to_f64());
            for paid in &mut spin.by_rule[listed.0..] {
                paid.2 = round.product(paid.2, multiplier).ok_or_else(overflow)?;
            }
        }
        Ok(true)
    }

    #[inline(always)]
    pub(super) fn is_at_last_drop(&self) -> bool {
        self.frame.board.drops == self.cascade().max_drops
    }

    /// Spares the winning cells that `on_win` has changed or closed, and lets its blanks go with the others.
    #[inline]
    pub(super) fn find_gaps(&mut self) -> Result<(), Fault> {
        self.read_open()?;
        let (board, cells) = (&self.frame.board, &mut self.frame.spin.cells);
        cells.gone = cells.gone & !cells.changed & !board.closed | board.blanks();
        Ok(())
    }

    #[inline(always)]
    pub(super) fn drop(&mut self) {
        self.refill(self.frame.spin.cells.gone);
        (self.frame.spin.cells.winning, self.progress.counts.turns[1]) = (0, 0);
        self.frame.board.drops += 1;
    }

    /// Lets cells fall into any gaps that rules have left, and says whether there were any.
    #[inline(always)]
    pub(super) fn fill_gaps(&mut self) -> Result<bool, Fault> {
        self.read_open()?;
        let gaps = self.frame.board.blanks();
        if gaps != 0 {
            self.refill(gaps);
        }
        Ok(gaps != 0)
    }

    /// Goes over the cells that hold anything. All values must have been drawn.
    fn held_values(board: &crate::board::Board) -> impl Iterator<Item = (usize, Value)> {
        bits(board.valued).map(|cell| (cell, board.values[cell])).filter(|(_, value)| *value != Value::default())
    }

    #[inline(never)]
    pub(super) fn start_settle(&mut self) {
        self.draw_values_of(self.program.valued);
        let (board, before) = (&self.frame.board, &mut self.memory.before_settle);
        (before.0, before.1) = (board.symbols, board.closed);
        before.2.clear();
        before.2.extend(Self::held_values(board));
    }

    /// Returns the first address if `on_settle` has left the board as it was, the second if it has left gaps, and
    /// otherwise the third.
    #[inline(never)]
    pub(super) fn end_settle(&mut self, [settled, refilled, changed]: [Address; 3]) -> Result<Address, Fault> {
        let next = if self.fill_gaps()? {
            refilled
        } else {
            self.draw_values_of(self.program.valued);
            let (board, (symbols, closed, values)): (_, &(_, CellSet, _)) =
                (&self.frame.board, &self.memory.before_settle);
            if (&board.symbols, board.closed) == (symbols, *closed)
                && Self::held_values(board).eq(values.iter().copied())
            {
                return Ok(settled);
            }
            changed
        };
        self.frame.spin.pays.restarts += 1;
        if self.frame.spin.pays.restarts > limits::DROPS { Err(self.spin_stage().never_settles()) } else { Ok(next) }
    }

    /// Pays the final board, and works out the win: `(chain * its multiplier + once) * multiplier + unmultiplied`.
    #[inline(always)]
    pub(super) fn end_spin(&mut self) -> Result<(), Fault> {
        let stage = self.spin_stage();
        self.pay_once(&self.program.paid_once)?;
        let mut win = self.frame.spin.pays.once;
        if self.frame.spin.cells.winning == 0 && self.frame.spin.pays.boards_won == 0 && stage.pay_first.is_empty() {
            self.frame.board.win = Ratio::ZERO;
            return Ok(());
        }
        if self.frame.spin.pays.boards_won > 0 {
            let mut chain = Some(self.frame.spin.pays.chain);
            if let Some(formula) = &self.cascade().final_multiplier {
                self.frame.spin.pays.of_chain = self.final_multiplier(formula, self.frame.spin.pays.chain)?;
                chain = self.progress.round.product(self.frame.spin.pays.chain, self.frame.spin.pays.of_chain);
            }
            win = chain.and_then(|chain| self.progress.round.sum(chain, win)).ok_or_else(|| self.overflow())?;
        }
        if let Some(formula) = stage.final_multiplier.as_ref().filter(|_| !win.is_zero()) {
            let last = self.final_multiplier(formula, win)?;
            self.frame.spin.pays.multiplier =
                self.progress.round.product(self.frame.spin.pays.multiplier, last).ok_or_else(|| self.overflow())?;
        }
        let (round, pays) = (&self.progress.round, &self.frame.spin.pays);
        let win = round.product(win, pays.multiplier).and_then(|win| round.sum(win, pays.unmultiplied));
        self.frame.board.win = win.ok_or_else(|| self.overflow())?;
        Ok(())
    }

    /// Credits the spin's win, and says whether that has reached the cap.
    #[inline(always)]
    pub(super) fn credit_spin(&mut self) -> Result<bool, Fault> {
        let (stage, win) = (self.spin_stage(), self.frame.board.win);
        if self.host.watches() {
            self.report_spin();
        }
        if stage.cascade.as_ref().is_some_and(|cascade| cascade.keep_multiplier) {
            self.frame.visit.counts.rung = self.frame.visit.counts.rung.saturating_add(self.frame.board.drops);
        }
        if win.is_zero() || !stage.credit_wins {
            return Ok(false);
        }
        self.credit(win)?;
        Ok(self.reaches_cap())
    }

    /// Tells the host what the spin adds to the tables of its stage.
    #[inline(never)]
    fn report_spin(&mut self) {
        let (id, spin, cascade) = (self.program.id, &self.frame.spin, self.spin_stage().cascade.as_ref());
        let (multiplier, per_tick) = (spin.pays.multiplier.to_f64(), 1.0 / self.game.slot.ticks as f64);
        let mut tell = |(quantity, amount): (Quantity, f64)| self.host.tell(Event::Table(id, quantity, amount));
        for &Award { combination, paid_as, hits, ticks } in &spin.awards {
            let (drop, factor) = match paid_as {
                PaidAs::Chain(drop) => (Some(drop), multiplier * spin.pays.of_chain.to_f64()),
                PaidAs::Once => (None, multiplier),
                PaidAs::Unmultiplied => (None, 1.0),
            };
            Quantity::of_award(combination, drop, hits, ticks * factor * per_tick).for_each(&mut tell);
        }
        if let Some(cascade) = cascade {
            let (first_rung, drops) = (self.frame.visit.counts.rung, self.frame.board.drops);
            Quantity::of_chain(cascade, first_rung, drops, spin.pays.boards_won).into_iter().for_each(tell);
        }
    }
}
