//! What an expression reads during play.

use crate::cells::Cell;
use crate::plain::{Award, score_everywhere};
use crate::{Board, Chance, Round, Site, Visit, Without};
use parsheet_model::{EvalFailure, Expr, Fault, Formula, Over, Ratio, Reading, Scope, Slot, Symbol, Weights, Winner};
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
    /// The win that a `for` over wins has come to.
    pub(crate) win: Option<&'a FoundWin>,
    pub(crate) without: Option<Without<Cell>>,
}

/// A win that a rule finds on the board as it stands.
pub(crate) struct FoundWin {
    rule: usize,
    award: Award,
}

impl<'a> Env<'a> {
    #[inline]
    pub fn new(slot: &'a Slot, round: &'a Round, visit: &'a Visit, board: &'a Board) -> Env<'a> {
        Env { slot, round, visit, board, cell: (0, 0), win: None, without: None }
    }

    /// Returns the same environment, at this cell.
    #[inline]
    pub(crate) fn on(self, cell: Cell) -> Env<'a> {
        Env { cell, ..self }
    }

    /// Returns the wins of a win rule on the board as it stands, or `None` if an amount doesn't fit.
    pub(crate) fn wins(&self, rule: usize) -> Option<Vec<FoundWin>> {
        let (of_rule, mut wins) = (&self.slot.win_rules[rule], Vec::new());
        let mut add = |award: &Award| wins.push(FoundWin { rule, award: award.clone() });
        score_everywhere(of_rule, self.board, &self.visit.marks, self.round.saturates, &mut add)?;
        Some(wins)
    }

    /// Picks an entry by its weight, working the weights out first if they are formulas.
    #[inline]
    pub(crate) fn pick(&self, site: Site, weights: &Weights, chance: &mut impl Chance) -> Result<usize, Fault> {
        if !weights.vary() {
            return Ok(chance.pick(site, weights));
        }
        Ok(chance.pick_varying(site, &weights.in_play(self)?))
    }

    /// Returns what the win in hand reads.
    fn of_win(&self, reading: Reading) -> Option<Ratio> {
        let FoundWin { rule, award } = self.win?;
        let rule = &self.slot.win_rules[*rule];
        Some(match (reading, award.winner) {
            (Reading::InWin, _) => u32::from(award.cells.contains(self.cell.0, self.cell.1)).into(),
            (Reading::WinSymbol, Winner::Symbol(symbol)) => u32::from(symbol).into(),
            (Reading::WinSymbol, Winner::Combo(_)) => u32::from(crate::BLANK).into(),
            (Reading::WinCount, _) => award.count.into(),
            (Reading::WinWays, _) => Ratio::whole(award.hits.try_into().ok()?),
            (Reading::WinLine, _) => rule.lines().map_or(0, |_| award.line + 1).into(),
            _ => self.round.product(award.amount, rule.unit)?,
        })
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
        let is_counted = |&cell: &Cell| !matches!(self.without, Some(Without::Cell(without)) if without == cell);
        let mut cells = self.board.giants_once(self.board.cells_of(symbol)).filter(is_counted);
        cells.try_fold(Ratio::ZERO, |total, (reel, row)| self.round.sum(total, self.board.values[reel][row].amount))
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

    #[inline(never)]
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
            Reading::Size => self.board.value(self.cell).size().into(),
            Reading::InGiant => u32::from(self.board.value(self.cell).giant != 0).into(),
            Reading::FirstCell => {
                let giant = self.board.value(self.cell).giant;
                let first = || self.board.cells().find(|&cell| self.board.value(cell).giant == giant);
                u32::from(giant == 0 || first() == Some(self.cell)).into()
            }
            Reading::InWin
            | Reading::WinSymbol
            | Reading::WinCount
            | Reading::WinWays
            | Reading::WinLine
            | Reading::WinPay => self.of_win(reading)?,
        })
    }

    fn sum(&self, over: Over, term: &Expr) -> Result<Ratio, EvalFailure> {
        let add = |sum: Ratio, each: Env| self.round.sum(sum, term.value(&each)?).ok_or(EvalFailure::Overflow);
        match over {
            Over::Cells => self.board.cells().map(|cell| self.on(cell)).try_fold(Ratio::ZERO, add),
            Over::Wins(rule) => {
                let wins = self.wins(rule).ok_or(EvalFailure::Overflow)?;
                wins.iter().map(|win| Env { win: Some(win), ..*self }).try_fold(Ratio::ZERO, add)
            }
        }
    }

    fn sure_rows(&self) -> &[u8] {
        &self.slot.stages[self.visit.stage].grid.sure_rows
    }

    fn saturates(&self) -> bool {
        self.round.saturates
    }
}
