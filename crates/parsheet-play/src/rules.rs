//! Running a stage's rules.

use crate::player::{Flow, Visit};
use crate::{Board, Chance, Observer, Player, Site};
use parsheet_model::{Diagnostic, Fault, Formula, LabelId, Pay, Ratio, Rule, Scope, Slot, Symbol};
use smallvec::SmallVec;

/// What an expression reads during play.
#[derive(Clone, Copy)]
pub struct Env<'a> {
    slot: &'a Slot,
    visit: &'a Visit,
    board: &'a Board,
    without: Option<Without>,
}

/// A labelled value that is taken as 0, to find its share of a pay.
#[derive(Clone, Copy)]
enum Without {
    Var(usize),
    Cell(Symbol, Ratio),
}

impl<'a> Env<'a> {
    #[inline]
    pub(crate) fn new(slot: &'a Slot, visit: &'a Visit, board: &'a Board) -> Env<'a> {
        Env { slot, visit, board, without: None }
    }

    fn values(&self, formulas: &[(usize, Formula)]) -> Result<SmallVec<[(usize, Ratio); 4]>, Fault> {
        formulas.iter().map(|(var, formula)| Ok((*var, formula.value(self)?))).collect()
    }
}

impl Scope for Env<'_> {
    #[inline]
    fn var(&self, index: usize) -> Ratio {
        match self.without {
            Some(Without::Var(var)) if var == index => Ratio::ZERO,
            _ => self.visit.vars[index].amount,
        }
    }

    #[inline]
    fn count(&self, symbol: Symbol) -> u32 {
        self.board.count(symbol)
    }

    fn count_on_reel(&self, symbol: Symbol, reel: usize) -> u32 {
        self.board.count_on_reel(symbol, reel)
    }

    fn shows(&self, symbol: Symbol, reel: usize, row: usize) -> bool {
        self.board.symbols[reel][row] == symbol
    }

    fn total(&self, symbol: Symbol) -> Option<Ratio> {
        match self.without {
            Some(Without::Cell(of, amount)) if of == symbol => self.board.total(symbol)?.sub(amount),
            _ => self.board.total(symbol),
        }
    }

    fn win(&self) -> Option<Ratio> {
        self.slot.to_bets(self.board.win)
    }

    fn drops(&self) -> u32 {
        self.board.drops
    }

    fn spin(&self) -> u32 {
        self.visit.spin
    }

    fn empty(&self) -> u32 {
        self.visit.empty
    }

    fn sure_rows(&self) -> &[u8] {
        &self.slot.grid.sure_rows
    }
}

impl Player<'_> {
    #[inline]
    pub(crate) fn run(
        &mut self,
        rules: &[Rule],
        visit: &mut Visit,
        board: &Board,
        chance: &mut impl Chance,
        observer: &mut impl Observer,
    ) -> Flow {
        for rule in rules {
            let env = Env::new(self.slot, visit, board);
            observer.rule(visit.stage, rule, &env);
            if rule.when.as_ref().map_or(Ok(true), |when| when.holds(&env))? {
                self.act(rule, visit, board, chance, observer)?;
                if rule.end {
                    visit.ended = true;
                    break;
                }
            }
        }
        Ok(())
    }

    fn act(
        &mut self,
        rule: &Rule,
        visit: &mut Visit,
        board: &Board,
        chance: &mut impl Chance,
        observer: &mut impl Observer,
    ) -> Flow {
        let slot = self.slot;
        for &(var, table) in &rule.draw {
            let values = &slot.tables[table];
            visit.vars[var] = values.entries[chance.pick(Site::Draw { stage: visit.stage, table }, &values.weights)];
        }
        if !rule.set.is_empty() {
            for (var, value) in Env::new(slot, visit, board).values(&rule.set)? {
                visit.vars[var] = value.into();
            }
        }
        if let Some(pay) = &rule.pay {
            self.pay(pay, Env::new(slot, visit, board))?;
        }
        if let Some(spins) = &rule.add_spins {
            visit.spins_left = visit.spins_left.saturating_add(spins.spins(&Env::new(slot, visit, board))?);
        }
        if let Some(call) = &rule.play {
            let env = Env::new(slot, visit, board);
            let spins = call.spins.as_ref().map(|spins| spins.spins(&env)).transpose()?;
            self.visit(call.stage, spins, &env.values(&call.with)?, None, board, chance, observer)?;
        }
        Ok(())
    }

    fn pay(&mut self, pay: &Pay, env: Env) -> Flow {
        let overflow = || Diagnostic::overflow(pay.amount.span);
        let bets = pay.amount.amount(&env)?;
        if bets.is_zero() {
            return Ok(());
        }
        let credited = self.credit(env.visit.stage, self.slot.to_ticks(bets).ok_or_else(overflow)?)?;
        let mut attribute = |label: LabelId, ticks: Option<Ratio>| {
            let (paid, hits) = &mut self.round.labels[usize::from(label)];
            *hits += 1;
            ticks.and_then(|ticks| paid.add(ticks)).map(|sum| *paid = sum).ok_or_else(overflow)
        };
        if let Some(label) = pay.label {
            attribute(label, Some(credited))?;
        }
        let of_vars = pay.vars.iter().filter_map(|&var| Some((env.visit.vars[var].label?, Without::Var(var))));
        let of_cells = pay.totals.iter().flat_map(|&symbol| {
            env.board
                .values_of(symbol)
                .filter_map(move |value| Some((value.label?, Without::Cell(symbol, value.amount))))
        });
        for (label, without) in of_vars.chain(of_cells).filter(|&(label, _)| Some(label) != pay.label) {
            let rest = pay.amount.expr.try_value(&Env { without: Some(without), ..env }).unwrap_or_default();
            if rest < bets {
                attribute(label, bets.sub(rest).and_then(|share| share.div(bets)?.mul(credited)))?;
            }
        }
        self.stop_at_cap()
    }
}
