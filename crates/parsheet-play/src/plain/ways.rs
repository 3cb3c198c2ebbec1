//! What the ways of one symbol pay.

use super::Award;
use super::scorer::{Pays, PlainScorer};
use crate::Cells;
use crate::amounts::{join, product, sum};
use crate::cells::Cell;
use parsheet_model::{Direction, Ratio, Symbol, Winner};
use smallvec::SmallVec;
use std::ops::Range;

/// What the cells of a way have come to so far. Ways that agree in all of this are counted together.
#[derive(Clone, Copy, Default, PartialEq)]
struct Way {
    has_symbol: bool,
    wilds: Option<Ratio>,
    marks: Option<Ratio>,
    /// A bit for each giant wild whose multiplier the way has had.
    giants: u64,
}

impl PlainScorer<'_> {
    pub fn ways(&self, pays: &Pays, direction: Direction, paid: &mut impl FnMut(Award)) -> Option<()> {
        let Range { start: first, end } = self.board.open_reels();
        let shows = |&reel: &usize| self.board.rows(reel).any(|row| self.counts_for((reel, row), pays.0));
        let run_from = |start: usize| start..start + (start..end).take_while(shows).count();
        if direction == Direction::Any {
            let mut starts =
                (first..end).filter(|reel| shows(reel) && reel.checked_sub(1).is_none_or(|before| !shows(&before)));
            return starts.try_for_each(|start| self.pay(self.ways_on(pays, run_from(start))?, paid));
        }
        let from_left = if direction.reads_left() { run_from(first) } else { first..first };
        let is_whole = from_left.end == end;
        let from_right =
            if direction.reads_right() && !is_whole { (first..end).rev().take_while(shows).count() } else { 0 };
        match (self.ways_on(pays, from_left)?, self.ways_on(pays, end - from_right..end)?) {
            (Some(left), Some(right)) if self.rule.options.pays_better_side => {
                self.pay(Some(if left.amount.known_order(right.amount)?.is_ge() { left } else { right }), paid)
            }
            (left, right) => self.pay(left, paid).and_then(|()| self.pay(right, paid)),
        }
    }

    /// Returns the win of a symbol's ways on these reels. A cell that counts as several symbols starts as many ways.
    #[inline]
    fn ways_on(&self, (symbol, steps): &Pays, reels: Range<usize>) -> Option<Option<Award>> {
        let (count, options) = (reels.len() as u32, &self.rule.options);
        let Some(&(step, pay)) = steps.step(count).filter(|_| count > 0) else { return Some(None) };
        let mut kinds: SmallVec<[(Way, i64); 4]> =
            SmallVec::from_elem((Way { has_symbol: options.wilds_need_no_symbol, ..Way::default() }, 1), 1);
        let mut cells = Cells::default();
        for reel in reels.clone() {
            let before = std::mem::take(&mut kinds);
            for cell in self.board.rows(reel).map(|row| (reel, row)).filter(|&cell| self.counts_for(cell, *symbol)) {
                // A way through a wild needs its real cell on another reel.
                let elsewhere =
                    || reels.clone().any(|other| other != reel && self.board.count_on_reel(*symbol, other) > 0);
                if self.shown(cell) == *symbol || options.wilds_need_no_symbol || elsewhere() {
                    cells.insert(cell.0, cell.1);
                }
                for &(way, ways) in &before {
                    let (way, ways) = (
                        self.through(way, cell, *symbol)?,
                        ways.checked_mul(self.board.values[reel][cell.1].size().into())?,
                    );
                    match kinds.iter_mut().find(|(kind, _)| *kind == way) {
                        Some((_, so_far)) => *so_far = so_far.checked_add(ways)?,
                        None => kinds.push((way, ways)),
                    }
                }
            }
        }
        let (mut hits, mut amount) = (0u64, Ratio::ZERO);
        for (way, ways) in kinds.into_iter().filter(|(way, _)| way.has_symbol && way.wilds != Some(Ratio::ZERO)) {
            hits = hits.checked_add(ways as u64)?;
            let factors = [Some(Ratio::whole(ways)), way.wilds, way.marks];
            amount = sum(amount, factors.into_iter().flatten().try_fold(pay, product)?)?;
        }
        if options.multiplies_whole_win {
            amount = self.times_wilds(amount, cells.iter().filter(|&cell| self.shown(cell) != *symbol))?;
            amount = self.times_marks(amount, cells.iter())?;
        }
        Some(Some(Award { winner: Winner::Symbol(*symbol), count, step, hits, amount, cells, line: 0 }))
    }

    /// Lengthens a way by a cell that counts for the symbol.
    #[inline]
    fn through(&self, mut way: Way, cell @ (reel, row): Cell, symbol: Symbol) -> Option<Way> {
        let is_real = self.shown(cell) == symbol;
        way.has_symbol |= is_real;
        if self.rule.options.multiplies_whole_win {
            return Some(way);
        }
        let giant = self.board.values[reel][row].giant_bit();
        if let Some(factor) = if is_real || way.giants & giant != 0 { None } else { self.factor(cell) } {
            (way.wilds, way.giants) = (join(self.rule.wild_multipliers, way.wilds, Some(factor))?, way.giants | giant);
        }
        if let Some(combine) = self.rule.marks {
            way.marks = join(combine, way.marks, self.mark(cell))?;
        }
        Some(way)
    }
}
