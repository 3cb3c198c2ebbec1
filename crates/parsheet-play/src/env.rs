//! What an expression reads during play.

use crate::visit::Cell;
use crate::{Board, Round, Visit};
use parsheet_model::{Fault, Formula, Ratio, Reading, Scope, Slot, Symbol};
use smallvec::SmallVec;

/// Everything that a formula can read at one moment of a round.
#[derive(Clone, Copy)]
pub struct Env<'a> {
    pub(crate) slot: &'a Slot,
    pub(crate) round: &'a Round,
    pub(crate) visit: &'a Visit,
    pub(crate) board: &'a Board,
    /// The cell that a `for` has come to. Outside a `for`, nothing can read it.
    pub(crate) cell: Cell,
    pub(crate) without: Option<Without>,
}

/// A labelled value that is taken as 0, to find its share of a pay.
#[derive(Clone, Copy)]
pub(crate) enum Without {
    Var(usize),
    Cell(Cell),
}

impl<'a> Env<'a> {
    #[inline]
    pub(crate) fn new(slot: &'a Slot, round: &'a Round, visit: &'a Visit, board: &'a Board) -> Env<'a> {
        Env { slot, round, visit, board, cell: (0, 0), without: None }
    }

    /// Returns the same environment, at this cell.
    #[inline]
    pub(crate) fn on(self, cell: Cell) -> Env<'a> {
        Env { cell, ..self }
    }

    #[cold]
    fn saturated_total(&self, symbol: Symbol) -> Option<Ratio> {
        let is_counted = |&cell: &Cell| !matches!(self.without, Some(Without::Cell(without)) if without == cell);
        let mut cells = self.board.cells_of(symbol).filter(is_counted);
        cells.try_fold(Ratio::ZERO, |total, (reel, row)| self.round.sum(total, self.board.values[reel][row].amount))
    }

    /// Evaluates the formulas of some assignments, and returns each variable with its value.
    pub(crate) fn values(&self, formulas: &[(usize, Formula)]) -> Result<SmallVec<[(usize, Ratio); 4]>, Fault> {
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
        let symbol = self.visit.resolve(self.slot, symbol);
        if symbol == crate::BLANK { 0 } else { self.board.count(symbol) }
    }

    #[inline]
    fn count_on_reel(&self, symbol: Symbol, reel: usize) -> u32 {
        // A variable may hold a blank, which is no symbol to count.
        let symbol = self.visit.resolve(self.slot, symbol);
        if symbol == crate::BLANK { 0 } else { self.board.count_on_reel(symbol, reel) }
    }

    fn shows(&self, symbol: Symbol, reel: usize, row: usize) -> bool {
        let symbol = self.visit.resolve(self.slot, symbol);
        symbol != crate::BLANK && self.board.symbols[reel][row] == symbol
    }

    fn total(&self, symbol: Symbol) -> Option<Ratio> {
        let total = self.board.total(symbol).and_then(|total| match self.without {
            Some(Without::Cell((reel, row))) if self.board.symbols[reel][row] == symbol => {
                total.sub(self.board.values[reel][row].amount)
            }
            _ => Some(total),
        });
        total.or_else(|| self.saturated_total(symbol))
    }

    fn win(&self) -> Option<Ratio> {
        self.round.in_bets(self.slot, self.board.win)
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

    fn reading(&self, reading: Reading) -> Option<Ratio> {
        let (latest, (reel, row)) = (&self.visit.latest, self.cell);
        let is_blank = self.board.symbols[reel][row] == crate::BLANK;
        let count = |counts: &[u32], index: usize| counts.get(index).copied().unwrap_or(0).into();
        Some(match reading {
            Reading::RoundWin => self.slot.to_bets(self.round.win)?,
            Reading::Respins => self.visit.spins_left.into(),
            Reading::Pot(jackpot) => self.round.pots.get(jackpot).copied().unwrap_or(self.slot.jackpots[jackpot].seed),
            Reading::Paid(rule) => self.round.in_bets(self.slot, latest.paid.get(rule).copied().unwrap_or_default())?,
            Reading::Hits(rule) => count(&latest.hits, rule),
            Reading::Landed(symbol) => count(&latest.landed, self.visit.resolve(self.slot, symbol).into()),
            Reading::Reel => (reel as u32 + 1).into(),
            Reading::Row => (row as u32 + 1).into(),
            Reading::Symbol => u32::from(self.board.symbols[reel][row]).into(),
            Reading::Value if is_blank || matches!(self.without, Some(Without::Cell(cell)) if cell == self.cell) => {
                Ratio::ZERO
            }
            Reading::Value => self.board.values[reel][row].amount,
            Reading::Mark => self.visit.marks.get(reel).map_or(Ratio::ZERO, |marks| marks[row]),
            Reading::New => u32::from(latest.new.contains(reel, row)).into(),
            Reading::Winning => u32::from(latest.winning.contains(reel, row)).into(),
        })
    }

    fn sure_rows(&self) -> &[u8] {
        &self.slot.stages[self.visit.stage].grid.sure_rows
    }

    fn saturates(&self) -> bool {
        self.round.saturates
    }
}
