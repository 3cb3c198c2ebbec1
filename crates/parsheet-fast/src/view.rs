//! What a formula reads, and the tests that can be made on all cells at once.

use crate::Game;
use crate::board::{Board, place};
use crate::frame::{Frame, PaidAs};
use crate::layout::CellSet;
use crate::score::Win;
use parsheet_model::{
    BLANK, Comparison, EvalFailure, Expr, FIRST_SYMBOL_VAR, Fault, Formula, Over, Ratio, Reading, Scope, Stage, Symbol,
    Winner,
};
use parsheet_play::{Round, Without, bits};
use smallvec::SmallVec;

/// Everything that a formula can read at one moment. The values that it reads must have been drawn.
#[derive(Clone, Copy)]
pub(crate) struct View<'v> {
    pub game: &'v Game<'v>,
    pub stage: &'v Stage,
    pub round: &'v Round,
    pub frame: &'v Frame,
    pub cell: usize,
    /// The win in hand, if it isn't that of the frame's loops.
    pub win: Option<&'v Win>,
    pub without: Option<Without<usize>>,
}

impl<'v> View<'v> {
    #[inline(always)]
    pub fn on(self, cell: usize) -> View<'v> {
        View { cell, ..self }
    }

    #[inline(always)]
    fn board(&self) -> &'v Board {
        &self.frame.board
    }

    /// Returns the symbol itself, or the one that its variable holds.
    #[inline(always)]
    pub fn resolve(&self, symbol: Symbol) -> Symbol {
        if symbol < FIRST_SYMBOL_VAR || symbol == BLANK {
            return symbol;
        }
        self.frame.visit.vars[self.stage.symbol_vars[usize::from(symbol - FIRST_SYMBOL_VAR)]].amount.numerator()
            as Symbol
    }

    /// Returns the cells that show a symbol. A blank is no symbol, and shows nowhere.
    #[inline(always)]
    fn showing(&self, symbol: Symbol) -> CellSet {
        match self.resolve(symbol) {
            BLANK => 0,
            symbol => self.board().showing[place(symbol)],
        }
    }

    /// Evaluates the formulas of some assignments, and returns each variable with its value.
    pub fn values(&self, formulas: &[(usize, Formula)]) -> Result<SmallVec<[(usize, Ratio); 4]>, Fault> {
        formulas.iter().map(|(var, formula)| Ok((*var, formula.value(self)?))).collect()
    }

    fn win_in_hand(&self) -> Option<&'v Win> {
        self.win.or(self.frame.loops.wins.get(self.frame.loops.win))
    }

    /// Returns those of these cells for which the test holds. A part of it is evaluated on just the cells that would
    /// come to that part one by one.
    pub fn cells_where(&self, test: &Expr, among: CellSet) -> Result<CellSet, EvalFailure> {
        let (layout, cells) = (&self.game.layout, &self.frame.spin.cells);
        let one_by_one = |among: CellSet| {
            bits(among).try_fold(0, |found, cell| Ok(found | u64::from(!test.value(&self.on(cell))?.is_zero()) << cell))
        };
        let passing = match test {
            _ if among == 0 => 0,
            Expr::Reading(Reading::New) => cells.new,
            Expr::Reading(Reading::Winning) => cells.winning,
            Expr::Reading(Reading::InWin) => self.win_in_hand().map_or(0, |win| win.cells),
            Expr::Not(test) => !self.cells_where(test, among)?,
            Expr::And(tests) => tests.iter().try_fold(among, |left, test| self.cells_where(test, left))?,
            Expr::Or(tests) => {
                tests.iter().try_fold(0, |found, test| Ok(found | self.cells_where(test, among & !found)?))?
            }
            Expr::Compare(comparison, sides) => match (&sides[0], self.same_on_all_cells(&sides[1])) {
                (Expr::Reading(Reading::Reel), Some(reel)) => {
                    positions(*comparison, reel, |count| layout.first_reels(count))
                }
                (Expr::Reading(Reading::Row), Some(row)) => {
                    positions(*comparison, row, |count| layout.first_rows(count))
                }
                (Expr::Reading(Reading::Symbol), Some(symbol)) if *comparison == Comparison::Equal => {
                    self.board().showing[place(symbol as Symbol)]
                }
                (Expr::Reading(Reading::Mark), Some(mark)) => {
                    let marked = self.frame.visit.marks.set;
                    one_by_one(among & marked)?
                        | if comparison.holds(Ratio::ZERO, Ratio::whole(mark)) { !marked } else { 0 }
                }
                _ => one_by_one(among)?,
            },
            _ => one_by_one(among)?,
        };
        Ok(among & passing)
    }

    /// Returns the value of a whole number or of a variable that holds one.
    #[inline]
    fn same_on_all_cells(&self, expr: &Expr) -> Option<i64> {
        match *expr {
            Expr::Number(number) => number.as_whole(),
            Expr::Var(var) => self.var(var).as_whole(),
            _ => None,
        }
    }

    #[inline(never)]
    fn any_reading(&self, reading: Reading) -> Option<Ratio> {
        let (slot, board, spin, cell) = (self.game.slot, self.board(), &self.frame.spin, self.cell);
        let is_among = |cells: CellSet| Ratio::whole((cells >> cell & 1) as i64);
        Some(match reading {
            Reading::RoundWin => slot.to_bets(self.round.win)?,
            Reading::Respins => self.frame.visit.counts.spins_left.into(),
            Reading::Pot(jackpot) => self.round.pots[jackpot],
            Reading::Paid(rule) => self.round.in_bets(slot, self.paid(rule)?)?,
            Reading::Hits(rule) => (spin.by_rule.iter().filter(|paid| paid.0 == rule).count() as u32).into(),
            Reading::Landed(symbol) => match self.resolve(symbol) {
                BLANK => Ratio::ZERO,
                symbol => u32::from(spin.landed[place(symbol)]).into(),
            },
            Reading::Reel => (self.game.layout.reel(cell) as u32 + 1).into(),
            Reading::Row => (self.game.layout.row(cell) as u32 + 1).into(),
            Reading::Symbol => u32::from(board.symbol(cell)).into(),
            Reading::Value if self.without == Some(Without::Cell(cell)) => Ratio::ZERO,
            Reading::Value => board.value(cell).amount,
            Reading::Mark => self.frame.visit.marks.of(cell),
            Reading::New => is_among(spin.cells.new),
            Reading::Winning => is_among(spin.cells.winning),
            Reading::Size => board.value(cell).size().into(),
            Reading::InGiant => u32::from(board.value(cell).giant != 0).into(),
            Reading::FirstCell => is_among(board.giants_once(board.grid)),
            Reading::InWin => is_among(self.win_in_hand()?.cells),
            Reading::WinSymbol => match self.win_in_hand()?.combination.winner {
                Winner::Symbol(symbol) => u32::from(symbol).into(),
                Winner::Combo(_) => u32::from(BLANK).into(),
            },
            Reading::WinCount => self.win_in_hand()?.count.into(),
            Reading::WinWays => Ratio::whole(self.win_in_hand()?.ways.try_into().ok()?),
            Reading::WinLine => self.win_in_hand()?.line.into(),
            Reading::WinPay => self.round.in_bets(slot, self.win_in_hand()?.ticks)?,
        })
    }

    /// Returns what a win rule has paid in this spin, in ticks.
    fn paid(&self, rule: usize) -> Option<Ratio> {
        let (round, pays) = (self.round, &self.frame.spin.pays);
        let mut of_rule = self.frame.spin.by_rule.iter().filter(|paid| paid.0 == rule);
        of_rule.try_fold(Ratio::ZERO, |sum, &(_, paid_as, ticks)| match paid_as {
            PaidAs::Chain(_) => round.sum(sum, round.product(round.product(ticks, pays.of_chain)?, pays.multiplier)?),
            PaidAs::Once => round.sum(sum, round.product(ticks, pays.multiplier)?),
            PaidAs::Unmultiplied => round.sum(sum, ticks),
        })
    }
}

/// Returns the cells whose reel or row, counted from 1, compares so with a number. `first` gives the first so many.
#[inline]
fn positions(comparison: Comparison, number: i64, first: impl Fn(usize) -> CellSet) -> CellSet {
    let [below, at_most] = [number.saturating_sub(1), number].map(|count| first(count.clamp(0, 64) as usize));
    match comparison {
        Comparison::Equal => at_most & !below,
        Comparison::NotEqual => !at_most | below,
        Comparison::Less => below,
        Comparison::AtMost => at_most,
        Comparison::Greater => !at_most,
        Comparison::AtLeast => !below,
    }
}

impl Scope for View<'_> {
    #[inline]
    fn var(&self, index: usize) -> Ratio {
        if self.without == Some(Without::Var(index)) { Ratio::ZERO } else { self.frame.visit.vars[index].amount }
    }

    #[inline]
    fn count(&self, symbol: Symbol) -> u32 {
        match self.resolve(symbol) {
            BLANK => 0,
            symbol => self.board().counts[place(symbol)].into(),
        }
    }

    #[inline]
    fn count_on_reel(&self, symbol: Symbol, reel: usize) -> u32 {
        (self.showing(symbol) & self.game.layout.of_reel(reel)).count_ones()
    }

    #[inline]
    fn shows(&self, symbol: Symbol, reel: usize, row: usize) -> bool {
        self.showing(symbol) & self.game.layout.only(reel, row) != 0
    }

    #[inline]
    fn total(&self, symbol: Symbol) -> Option<Ratio> {
        let board = self.board();
        let left_out = if let Some(Without::Cell(cell)) = self.without { 1 << cell } else { 0 };
        let cells = board.giants_once(board.showing[place(symbol)] & board.valued) & !left_out;
        bits(cells).try_fold(Ratio::ZERO, |total, cell| self.round.sum(total, board.values[cell].amount))
    }

    fn win(&self) -> Option<Ratio> {
        match self.board().win {
            Ratio::ZERO => Some(Ratio::ZERO),
            ticks => self.round.in_bets(self.game.slot, ticks),
        }
    }

    fn drops(&self) -> u32 {
        self.board().drops
    }

    fn spin(&self) -> u32 {
        self.frame.visit.counts.spin
    }

    fn empty(&self) -> u32 {
        self.frame.visit.counts.free.count_ones()
    }

    #[inline(always)]
    fn reading(&self, reading: Reading) -> Option<Ratio> {
        match reading {
            Reading::Value if self.without.is_none() => Some(self.board().value(self.cell).amount),
            Reading::Symbol => Some(u32::from(self.board().symbol(self.cell)).into()),
            _ => self.any_reading(reading),
        }
    }

    fn sum(&self, over: Over, term: &Expr) -> Result<Ratio, EvalFailure> {
        let add = |sum: Ratio, each: View| self.round.sum(sum, term.value(&each)?).ok_or(EvalFailure::Overflow);
        match (over, term) {
            (
                Over::Cells,
                Expr::Compare(..) | Expr::And(_) | Expr::Or(_) | Expr::Not(_) | Expr::Reading(Reading::Winning),
            ) => Ok(self.cells_where(term, self.board().open())?.count_ones().into()),
            (Over::Cells, _) => bits(self.board().open()).map(|cell| self.on(cell)).try_fold(Ratio::ZERO, add),
            (Over::Wins(rule), _) => {
                let mut wins = Vec::new();
                let scored =
                    self.game.scorers[rule].score(self.game, self.board(), &self.frame.visit.marks, Some(&mut wins));
                scored.ok_or(EvalFailure::Overflow)?;
                wins.iter().map(|win| View { win: Some(win), ..*self }).try_fold(Ratio::ZERO, add)
            }
        }
    }

    fn sure_rows(&self) -> &[u8] {
        &self.stage.grid.sure_rows
    }

    fn saturates(&self) -> bool {
        self.round.saturates
    }
}
