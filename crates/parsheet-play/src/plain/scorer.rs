//! What a group of cells pays with its multipliers, and the wins that are such groups: scatters and clusters.

use super::Award;
use crate::amounts::{join, product};
use crate::cells::Cell;
use crate::{Board, Cells};
use parsheet_model::limits::ROWS;
use parsheet_model::{Ratio, Steps, Symbol, WinRule, Winner};
use smallvec::SmallVec;

/// An entry of a paytable.
pub(super) type Pays = (Symbol, Steps<Ratio>);

/// Scores one candidate. In an `Option<Option<Award>>`, the outer `None` is an overflow, and the inner one is no win.
pub(super) struct PlainScorer<'a> {
    pub rule: &'a WinRule,
    pub board: &'a Board,
    pub marks: &'a [[Ratio; ROWS]],
    pub entries: u64,
    pub cells: u64,
}

impl PlainScorer<'_> {
    pub fn pays(&self) -> impl Iterator<Item = &Pays> {
        let entries = self.rule.pays.iter().enumerate();
        entries.filter(|(entry, _)| self.entries >> (entry % 64) & 1 == 1).map(|(_, pays)| pays)
    }

    #[inline]
    pub fn shown(&self, (reel, row): Cell) -> Symbol {
        self.board.symbols[reel][row]
    }

    #[inline]
    pub fn counts_for(&self, cell: Cell, symbol: Symbol) -> bool {
        self.shown(cell) == symbol || self.rule.stand_in(self.shown(cell), symbol).is_some()
    }

    /// The multiplier of the wild on a cell, if it is one and has one.
    #[inline]
    pub fn factor(&self, cell @ (reel, row): Cell) -> Option<Ratio> {
        self.rule.wild(self.shown(cell))?.factor(self.board.values[reel][row].amount)
    }

    /// The mark under a cell, if it multiplies this rule's wins.
    #[inline]
    pub fn mark(&self, (reel, row): Cell) -> Option<Ratio> {
        self.rule.marks.and_then(|_| Some(self.marks.get(reel)?[row])).filter(|&mark| mark > Ratio::ONE)
    }

    /// Multiplies a pay by these wilds. A giant counts once.
    pub fn times_wilds(&self, pay: Ratio, wilds: impl Iterator<Item = Cell>) -> Option<Ratio> {
        self.times(pay, self.board.giants_once(wilds).map(|cell| self.factor(cell)))
    }

    /// Multiplies a pay by the rule's `multipliers` among these cells. They combine as wilds do.
    #[inline]
    pub fn times_symbols(&self, pay: Ratio, cells: impl Iterator<Item = Cell>) -> Option<Ratio> {
        if self.rule.options.multipliers.is_empty() {
            return Some(pay);
        }
        let factor =
            |cell @ (reel, row): Cell| self.rule.multiplier_of(self.shown(cell), self.board.values[reel][row].amount);
        self.times(pay, self.board.giants_once(cells.filter(|&cell| factor(cell).is_some())).map(factor))
    }

    fn times(&self, pay: Ratio, mut factors: impl Iterator<Item = Option<Ratio>>) -> Option<Ratio> {
        let factor = factors.try_fold(None, |so_far, factor| join(self.rule.wild_multipliers, so_far, factor))?;
        factor.map_or(Some(pay), |factor| product(pay, factor))
    }

    pub fn times_marks(&self, pay: Ratio, mut cells: impl Iterator<Item = Cell>) -> Option<Ratio> {
        let Some(combine) = self.rule.marks else { return Some(pay) };
        let factor = cells.try_fold(None, |so_far, cell| join(combine, so_far, self.mark(cell)))?;
        factor.map_or(Some(pay), |factor| product(pay, factor))
    }

    /// What these cells, which all count for the symbol, pay as one win.
    pub fn group(&self, (symbol, steps): &Pays, cells: &[Cell]) -> Option<Option<Award>> {
        let count = cells.iter().map(|&(reel, row)| self.board.values[reel][row].size()).sum();
        let Some(&(step, pay)) = steps.step(count) else { return Some(None) };
        let is_enough = |&cell: &Cell| self.shown(cell) == *symbol || self.rule.options.wilds_need_no_symbol;
        if !cells.iter().any(is_enough) {
            return Some(None);
        }
        let amount = self.times_wilds(pay, cells.iter().copied().filter(|&cell| self.shown(cell) != *symbol))?;
        let amount = self.times_marks(amount, cells.iter().copied())?;
        let cells = cells.iter().copied().collect();
        Some(Some(Award { winner: Winner::Symbol(*symbol), count, step, hits: 1, amount, cells, line: 0 }))
    }

    /// Pays a win that lies on no line, with the rule's `multipliers` from anywhere on the board.
    #[inline]
    pub fn pay(&self, award: Option<Award>, paid: &mut impl FnMut(Award)) -> Option<()> {
        if let Some(award) = award {
            paid(Award { amount: self.times_symbols(award.amount, self.board.cells())?, ..award });
        }
        Some(())
    }

    pub fn anywhere(&self, pays: &Pays, paid: &mut impl FnMut(Award)) -> Option<()> {
        let cells: SmallVec<[Cell; 32]> = self.board.cells().filter(|&cell| self.counts_for(cell, pays.0)).collect();
        self.pay(self.group(pays, &cells)?, paid)
    }

    pub fn clusters(&self, pays: &Pays, paid: &mut impl FnMut(Award)) -> Option<()> {
        let mut seen = Cells::default();
        let mut group: SmallVec<[Cell; 32]> = SmallVec::new();
        let starts =
            if self.rule.options.wilds_need_no_symbol { self.board.cells() } else { self.board.cells_of(pays.0) };
        for start in starts.filter(|(reel, row)| self.cells >> ((8 * reel + row) % 64) & 1 == 1) {
            let mut join = |group: &mut SmallVec<[Cell; 32]>, cell @ (reel, row): Cell| {
                if !seen.contains(reel, row) && self.counts_for(cell, pays.0) {
                    seen.insert(reel, row);
                    group.push(cell);
                }
            };
            group.clear();
            join(&mut group, start);
            let mut next = 0;
            while let Some(&cell) = group.get(next) {
                self.board.neighbours(cell).for_each(|side| join(&mut group, side));
                next += 1;
            }
            self.pay(self.group(pays, &group)?, paid)?;
        }
        Some(())
    }
}
