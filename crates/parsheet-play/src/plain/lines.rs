//! What one payline pays.

use super::Award;
use super::ranking::saturated_better;
use super::scorer::PlainScorer;
use crate::cells::Cell;
use parsheet_model::{Combo, Direction, Symbol, Winner};
use smallvec::SmallVec;

impl PlainScorer<'_> {
    pub fn line<'c>(
        &self,
        rows: &[u8],
        combos: impl Iterator<Item = (usize, &'c Combo)>,
        direction: Direction,
        paid: &mut impl FnMut(Award),
    ) -> Option<()> {
        let whole: SmallVec<[Cell; 16]> = rows.iter().map(|&row| row.into()).enumerate().collect();
        let open = self.board.open_reels();
        let line = &whole[open.start.min(rows.len())..open.end.min(rows.len())];
        let mut left = match direction {
            Direction::Any => self.best_run_anywhere(line)?,
            Direction::Right => None,
            Direction::Left | Direction::Both => self.best_run(line)?,
        };
        for (index, combo) in combos {
            for positions in &combo.orders {
                left = self.better(left, self.combo(index, combo, positions, &whole)?)?;
            }
        }
        let backwards = || line.iter().rev().copied().collect::<SmallVec<[Cell; 16]>>();
        let mut right = if direction.reads_right() { self.best_run(&backwards())? } else { None };
        if let (Some(one), Some(other)) = (&left, &right) {
            let is_same_win =
                other.cells.count() as usize == line.len() && (one.winner, one.count) == (other.winner, other.count);
            if is_same_win || self.rule.options.pays_better_side && one.amount.known_order(other.amount)?.is_ge() {
                right = None;
            } else if self.rule.options.pays_better_side {
                left = None;
            }
        }
        for award in right.into_iter().chain(left) {
            paid(Award { amount: self.times_symbols(award.amount, whole.iter().copied())?, ..award });
        }
        Some(())
    }

    /// Returns the win with the higher pay, then the longer run, and then the one listed first. The rule may turn the
    /// second of these round, or put a win for a real symbol before one of wilds alone.
    #[inline]
    fn better(&self, first: Option<Award>, second: Option<Award>) -> Option<Option<Award>> {
        let (Some(one), Some(other)) = (&first, &second) else { return Some(first.or(second)) };
        let takes_second = if self.rule.options.pays_first_symbol && self.is_real(one) != self.is_real(other) {
            self.is_real(other)
        } else if one.amount.is_saturated() || other.amount.is_saturated() {
            return saturated_better(self.rule, self.board, self.marks, one, other).map(Some);
        } else {
            other.amount.cmp(&one.amount).then(self.rule.order_of_ties(other.count, one.count)).is_gt()
        };
        Some(if takes_second { second } else { first })
    }

    /// Whether a win pays something, and is a combo or has a cell that isn't wild.
    fn is_real(&self, award: &Award) -> bool {
        let has_symbol = || award.cells.iter().any(|cell| self.rule.wild(self.shown(cell)).is_none());
        !award.amount.is_zero() && (matches!(award.winner, Winner::Combo(_)) || has_symbol())
    }

    fn best_run(&self, line: &[Cell]) -> Option<Option<Award>> {
        let mut best = None;
        for pays in self.pays() {
            let length = line.iter().take_while(|&&cell| self.counts_for(cell, pays.0)).count();
            if length > 0 {
                best = self.better(best, self.group(pays, &line[..length])?)?;
            }
        }
        Some(best)
    }

    fn best_run_anywhere(&self, line: &[Cell]) -> Option<Option<Award>> {
        let mut best = None;
        for pays in self.pays() {
            for run in line.split(|&cell| !self.counts_for(cell, pays.0)).filter(|run| !run.is_empty()) {
                best = self.better(best, self.group(pays, run)?)?;
            }
        }
        Some(best)
    }

    fn combo(
        &self,
        index: usize,
        combo: &Combo,
        positions: &[Option<Vec<Symbol>>],
        line: &[Cell],
    ) -> Option<Option<Award>> {
        let listed = line.iter().zip(positions).filter_map(|(&cell, symbols)| Some((cell, symbols.as_ref()?)));
        if !listed.clone().all(|(cell, symbols)| symbols.contains(&self.shown(cell))) {
            return Some(None);
        }
        let only_wilds = line.iter().all(|&cell| self.rule.wild(self.shown(cell)).is_some());
        let amount =
            self.times_wilds(combo.pay, listed.map(|(cell, _)| cell).filter(|_| combo.multiplied && !only_wilds))?;
        let open = line.iter().copied().filter(|&cell| self.board.has(cell));
        let (amount, count) = (self.times_marks(amount, open.clone())?, line.len() as u32);
        Some(Some(Award {
            winner: Winner::Combo(index),
            count,
            step: count,
            hits: 1,
            amount,
            cells: open.collect(),
            line: 0,
        }))
    }
}
