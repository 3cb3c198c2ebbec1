//! What one win rule pays on one board. Amounts saturate, and every function gives `None` where even that fails.

use super::Award;
use super::ranking::saturated_better;
use crate::amounts::{join, product, sum};
use crate::{Board, Cells};
use parsheet_model::limits::ROWS;
use parsheet_model::{Combo, Direction, Ratio, Shape, Steps, Symbol, WinRule, Winner};
use smallvec::SmallVec;

/// Where there may be a win.
#[derive(Clone, Copy)]
pub(crate) struct Candidate {
    /// The index of the payline. It is 0 in a rule that has no lines.
    pub line: usize,
    /// A bit for each entry of the paytable that may win. All ones rule nothing out.
    pub entries: u64,
    /// A bit for each cell, of eight reels of eight, that may be in a win. All ones rule nothing out.
    pub cells: u64,
}

pub(crate) type Candidates = SmallVec<[Candidate; 8]>;

impl Candidate {
    pub fn all(line: usize) -> Candidate {
        Candidate { line, entries: u64::MAX, cells: u64::MAX }
    }

    pub fn everywhere(rule: &WinRule) -> impl Iterator<Item = Candidate> {
        (0..rule.lines().map_or(1, <[_]>::len)).map(Candidate::all)
    }
}

/// Passes each win to `sink`, and returns their sum in the rule's unit, or `None` if an amount doesn't fit. `marks` are
/// by reel and row, and may be empty.
pub fn score(rule: &WinRule, board: &Board, marks: &[[Ratio; ROWS]], sink: &mut dyn FnMut(&Award)) -> Option<Ratio> {
    score_among(Candidate::everywhere(rule), rule, board, marks, false, sink)
}

/// Does what [`score`] does, but looks only at the candidates. Amounts may saturate if `saturates` is set.
pub(crate) fn score_among(
    candidates: impl Iterator<Item = Candidate>,
    rule: &WinRule,
    board: &Board,
    marks: &[[Ratio; ROWS]],
    saturates: bool,
    sink: &mut dyn FnMut(&Award),
) -> Option<Ratio> {
    let mut total = Some(Ratio::ZERO);
    for Candidate { line, entries, cells } in candidates {
        let mut paid = |award: Award| {
            if !award.amount.is_zero() {
                total = total.and_then(|total| sum(total, award.amount));
                if saturates || !award.amount.is_saturated() {
                    sink(&Award { line: line as u32, ..award });
                }
            }
        };
        let scorer = PlainScorer { rule, board, marks, entries, cells };
        match &rule.shape {
            Shape::Lines { lines, combos, direction } => scorer.line(&lines[line], combos, *direction, &mut paid)?,
            Shape::Ways { direction } => scorer.pays().try_for_each(|pays| scorer.ways(pays, *direction, &mut paid))?,
            Shape::Anywhere => scorer.pays().try_for_each(|pays| scorer.anywhere(pays, &mut paid))?,
            Shape::Cluster => scorer.pays().try_for_each(|pays| scorer.clusters(pays, &mut paid))?,
        }
    }
    total.filter(|total| saturates || !total.is_saturated())
}

type Pays = (Symbol, Steps<Ratio>);
type Cell = (usize, usize);

/// Scores one candidate. In an `Option<Option<Award>>`, the outer `None` is an overflow, and the inner one is no win.
struct PlainScorer<'a> {
    rule: &'a WinRule,
    board: &'a Board,
    marks: &'a [[Ratio; ROWS]],
    entries: u64,
    cells: u64,
}

impl PlainScorer<'_> {
    fn pays(&self) -> impl Iterator<Item = &Pays> {
        let entries = self.rule.pays.iter().enumerate();
        entries.filter(|(entry, _)| self.entries >> (entry % 64) & 1 == 1).map(|(_, pays)| pays)
    }

    fn shown(&self, (reel, row): Cell) -> Symbol {
        self.board.symbols[reel][row]
    }

    fn counts_for(&self, cell: Cell, symbol: Symbol) -> bool {
        self.shown(cell) == symbol || self.rule.stand_in(self.shown(cell), symbol).is_some()
    }

    /// The multiplier of the wild on a cell, if it is one and has one.
    fn factor(&self, cell @ (reel, row): Cell) -> Option<Ratio> {
        self.rule.wild(self.shown(cell))?.factor(self.board.values[reel][row].amount)
    }

    fn multiplied(&self, pay: Ratio, mut wilds: impl Iterator<Item = Cell>) -> Option<Ratio> {
        let factor =
            wilds.try_fold(None, |so_far, cell| join(self.rule.wild_multipliers, so_far, self.factor(cell)))?;
        factor.map_or(Some(pay), |factor| product(pay, factor))
    }

    fn marked(&self, pay: Ratio, cells: impl Iterator<Item = Cell>) -> Option<Ratio> {
        let Some(combine) = self.rule.marks else { return Some(pay) };
        let mut marks =
            cells.filter_map(|(reel, row)| Some(self.marks.get(reel)?[row])).filter(|&mark| mark > Ratio::ONE);
        marks
            .try_fold(None, |so_far, mark| join(combine, so_far, Some(mark)))?
            .map_or(Some(pay), |factor| product(pay, factor))
    }

    /// What these cells, which all count for the symbol, pay as one win.
    fn group(&self, (symbol, steps): &Pays, cells: &[Cell]) -> Option<Option<Award>> {
        let count = cells.len() as u32;
        let Some(&(step, pay)) = steps.step(count) else { return Some(None) };
        if !cells.iter().any(|&cell| self.shown(cell) == *symbol) {
            return Some(None);
        }
        let amount = self.multiplied(pay, cells.iter().copied().filter(|&cell| self.shown(cell) != *symbol))?;
        let amount = self.marked(amount, cells.iter().copied())?;
        Some(Some(Award {
            winner: Winner::Symbol(*symbol),
            count,
            step,
            hits: 1,
            amount,
            cells: set_of(cells),
            line: 0,
        }))
    }

    fn line(&self, rows: &[u8], combos: &[Combo], direction: Direction, paid: &mut impl FnMut(Award)) -> Option<()> {
        let mut line: SmallVec<[Cell; 16]> = rows.iter().map(|&row| row.into()).enumerate().collect();
        let mut left = if direction.reads_left() { self.best_run(&line)? } else { None };
        if direction == Direction::Any {
            left = self.best_run_anywhere(&line)?;
        }
        for (index, combo) in combos.iter().enumerate() {
            for positions in &combo.orders {
                left = self.better(left, self.combo(index, positions, combo.pay, &line)?)?;
            }
        }
        line.reverse();
        let right = if direction.reads_right() { self.best_run(&line)? } else { None };
        let same_win = |right: &Award| {
            let is_alike = |left: &Award| (left.winner, left.count) == (right.winner, right.count);
            right.count as usize == line.len() && left.as_ref().is_some_and(is_alike)
        };
        right.filter(|right| !same_win(right)).into_iter().chain(left).for_each(paid);
        Some(())
    }

    /// Returns the win with the higher pay, then the longer run, and then the one listed first.
    #[inline]
    fn better(&self, first: Option<Award>, second: Option<Award>) -> Option<Option<Award>> {
        let (Some(one), Some(other)) = (&first, &second) else { return Some(first.or(second)) };
        if one.amount.is_saturated() || other.amount.is_saturated() {
            return saturated_better(self.rule, self.board, self.marks, one, other).map(Some);
        }
        Some(if (other.amount, other.count) > (one.amount, one.count) { second } else { first })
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
        positions: &[Option<Vec<Symbol>>],
        pay: Ratio,
        line: &[Cell],
    ) -> Option<Option<Award>> {
        let listed = line.iter().zip(positions).filter_map(|(&cell, symbols)| Some((cell, symbols.as_ref()?)));
        if !listed.clone().all(|(cell, symbols)| symbols.contains(&self.shown(cell))) {
            return Some(None);
        }
        let only_wilds = line.iter().all(|&cell| self.rule.wild(self.shown(cell)).is_some());
        let amount = self.multiplied(pay, listed.map(|(cell, _)| cell).filter(|_| !only_wilds))?;
        let amount = self.marked(amount, line.iter().copied())?;
        let count = line.len() as u32;
        Some(Some(Award {
            winner: Winner::Combo(index),
            count,
            step: count,
            hits: 1,
            amount,
            cells: set_of(line),
            line: 0,
        }))
    }

    fn ways(&self, pays: &Pays, direction: Direction, paid: &mut impl FnMut(Award)) -> Option<()> {
        let reels = self.board.reels;
        let shows = |&reel: &usize| self.board.rows(reel).any(|row| self.counts_for((reel, row), pays.0));
        if direction == Direction::Any {
            let starts =
                (0..reels).filter(|reel| shows(reel) && reel.checked_sub(1).is_none_or(|before| !shows(&before)));
            return starts.into_iter().try_for_each(|start| {
                self.ways_on(pays, start..start + (start..reels).take_while(shows).count(), paid)
            });
        }
        let from_left = if direction.reads_left() { (0..reels).take_while(shows).count() } else { 0 };
        let from_right = if direction.reads_right() { (0..reels).rev().take_while(shows).count() } else { 0 };
        self.ways_on(pays, 0..from_left, paid)?;
        if from_left < reels {
            self.ways_on(pays, reels - from_right..reels, paid)?;
        }
        Some(())
    }

    /// Pays a symbol's ways on these reels. Ways that agree in their multiplier, and in whether they have a real cell,
    /// are counted together.
    fn ways_on(
        &self,
        (symbol, steps): &Pays,
        reels: std::ops::Range<usize>,
        paid: &mut impl FnMut(Award),
    ) -> Option<()> {
        let count = reels.len() as u32;
        let Some(&(step, pay)) = steps.step(count) else { return Some(()) };
        let mut kinds: SmallVec<[((bool, _), i64); 8]> = [((false, None), 1)].into_iter().collect();
        let mut cells = Cells::default();
        for reel in reels.clone() {
            let before = std::mem::take(&mut kinds);
            for cell in self.board.rows(reel).map(|row| (reel, row)).filter(|&cell| self.counts_for(cell, *symbol)) {
                let real = self.shown(cell) == *symbol;
                // A way through a wild needs its real cell on another reel.
                if real || reels.clone().any(|other| other != reel && self.board.count_on_reel(*symbol, other) > 0) {
                    cells.insert(cell.0, cell.1);
                }
                for &((has_real, factor), ways) in &before {
                    let factor = join(self.rule.wild_multipliers, factor, if real { None } else { self.factor(cell) })?;
                    match kinds.iter_mut().find(|(kind, _)| *kind == (has_real || real, factor)) {
                        Some((_, so_far)) => *so_far = so_far.checked_add(ways)?,
                        None => kinds.push(((has_real || real, factor), ways)),
                    }
                }
            }
        }
        let (mut hits, mut amount) = (0u64, Ratio::ZERO);
        for ((_, factor), ways) in
            kinds.into_iter().filter(|&((has_real, factor), _)| has_real && factor != Some(Ratio::ZERO))
        {
            hits = hits.checked_add(ways as u64)?;
            amount = sum(amount, product(product(pay, Ratio::whole(ways))?, factor.unwrap_or(Ratio::ONE))?)?;
        }
        paid(Award { winner: Winner::Symbol(*symbol), count, step, hits, amount, cells, line: 0 });
        Some(())
    }

    fn anywhere(&self, pays: &Pays, paid: &mut impl FnMut(Award)) -> Option<()> {
        let cells: SmallVec<[Cell; 32]> = self.board.cells().filter(|&cell| self.counts_for(cell, pays.0)).collect();
        self.group(pays, &cells)?.into_iter().for_each(paid);
        Some(())
    }

    fn clusters(&self, pays: &Pays, paid: &mut impl FnMut(Award)) -> Option<()> {
        let mut seen = Cells::default();
        let mut group: SmallVec<[Cell; 32]> = SmallVec::new();
        for start in self.board.cells_of(pays.0).filter(|(reel, row)| self.cells >> ((8 * reel + row) % 64) & 1 == 1) {
            let mut join = |group: &mut SmallVec<[Cell; 32]>, cell @ (reel, row): Cell| {
                let exists = reel < self.board.reels && self.board.rows(reel).contains(&row);
                if exists && !seen.contains(reel, row) && self.counts_for(cell, pays.0) {
                    seen.insert(reel, row);
                    group.push(cell);
                }
            };
            group.clear();
            join(&mut group, start);
            let mut next = 0;
            while let Some(&(reel, row)) = group.get(next) {
                for side in [(reel + 1, row), (reel.wrapping_sub(1), row), (reel, row + 1), (reel, row.wrapping_sub(1))]
                {
                    join(&mut group, side);
                }
                next += 1;
            }
            self.group(pays, &group)?.into_iter().for_each(&mut *paid);
        }
        Some(())
    }
}

fn set_of(cells: &[Cell]) -> Cells {
    let mut set = Cells::default();
    cells.iter().for_each(|&(reel, row)| set.insert(reel, row));
    set
}
