//! Selects the cells, reels or wins that a `for` goes over.

use super::Run;
use crate::Host;
use crate::board::place;
use crate::layout::CellSet;
use crate::program::Selector;
use crate::view::View;
use parsheet_model::{Among, Diagnostic, Expr, Fault, Formula};
use parsheet_play::{bits, sorted_by};

impl<H: Host> Run<'_, '_, H> {
    /// Returns the cells that pass `for` and `where`. A reel is stood for by its top cell.
    #[inline(always)]
    pub(super) fn select(&mut self, selector: &Selector) -> Result<CellSet, Fault> {
        let (layout, board, open) = (&self.game.layout, &self.frame.board, self.frame.board.open());
        let among = match (selector.of.among, &selector.symbols) {
            (Among::Reels, _) => (0..board.reels)
                .map(|reel| open & layout.of_reel(reel))
                .fold(0, |tops, cells| tops | cells & cells.wrapping_neg()),
            (Among::Neighbours, _) => layout.sides(1 << self.frame.loops.cell) & open,
            (Among::Connected, _) => return self.connected(selector.of.test.as_ref()),
            (_, None) => open,
            (_, Some((named, held))) => {
                let of_vars = held.iter().fold(0, |symbols, &held| symbols | 1 << place(self.view().resolve(held)));
                open & board.cells_of(named | of_vars)
            }
        };
        if among == 0 {
            return Ok(0);
        }
        let cells = self.passing_tests(selector, &selector.first_tests, among)?;
        if selector.reads_values {
            self.draw_values(cells);
        }
        self.passing_tests(selector, &selector.later_tests, cells)
    }

    #[inline(always)]
    fn passing_tests(&self, selector: &Selector, tests: &[&Expr], among: CellSet) -> Result<CellSet, Fault> {
        let passing = tests.iter().try_fold(among, |left, test| self.view().cells_where(test, left));
        passing.map_err(|failure| selector.of.test.as_ref().expect("the tests are parts of `where`").explain(failure))
    }

    /// Returns the cell in hand, and all that it is joined to by the sides of cells that pass the test.
    #[inline(never)]
    fn connected(&self, test: Option<&Formula>) -> Result<CellSet, Fault> {
        let (view, mut joined) = (self.view(), 1 << self.frame.loops.cell);
        loop {
            let sides = self.game.layout.sides(joined) & self.frame.board.open() & !joined;
            match test.map_or(Ok(sides), |test| {
                view.cells_where(&test.expr, sides).map_err(|failure| test.explain(failure))
            })? {
                0 => return Ok(joined),
                more => joined |= more,
            }
        }
    }

    /// Finds the wins of a rule, and lists those that pass `where` as waiting.
    pub(super) fn list_wins(&mut self, selector: &Selector, rule: usize) -> Result<(), Fault> {
        let (scorer, frame) = (&self.game.scorers[rule], &mut *self.frame);
        let first = frame.loops.wins.len();
        let scored = scorer.score(self.game, &frame.board, &frame.visit.marks, Some(&mut frame.loops.wins));
        scored.ok_or_else(|| Diagnostic::overflow(scorer.rule.span))?;
        for index in first as u32..self.frame.loops.wins.len() as u32 {
            if selector.of.test.as_ref().map_or(Ok(true), |test| test.holds(&self.view_of(selector, index)))? {
                self.frame.loops.waiting.push(index);
            }
        }
        Ok(())
    }

    /// Returns the view with one of a `for`'s items in hand.
    fn view_of(&self, selector: &Selector, item: u32) -> View<'_> {
        match selector.of.among {
            Among::Wins(_) => View { win: Some(&self.frame.loops.wins[item as usize]), ..self.view() },
            _ => self.view().on(item as usize),
        }
    }

    /// Applies `pick`, `order`, `limit` and `choose`, in that order, to the items that wait from `first` on.
    #[inline(never)]
    pub(super) fn narrow(&mut self, selector: &Selector, first: usize) -> Result<(), Fault> {
        let selection = selector.of;
        let sorted = |run: &Self, key: &Formula| {
            sorted_by(&run.frame.loops.waiting[first..], key, |item| run.view_of(selector, item))
        };
        if let Some(pick) = &selection.pick {
            let (wanted, items) = (pick.count_of("cells", &self.view())? as usize, &mut self.frame.loops.waiting);
            if first + wanted < items.len() {
                for place in first..first + wanted {
                    let other = place + self.host.rng().below((items.len() - place) as u64) as usize;
                    items.swap(place, other);
                }
                items.truncate(first + wanted);
                items[first..].sort_unstable();
            }
        }
        if let Some(order) = &selection.order {
            let sorted = sorted(self, order)?;
            self.frame.loops.waiting[first..].copy_from_slice(&sorted);
        }
        if let Some(limit) = &selection.limit {
            let most = limit.count_of("cells", &self.view())? as usize;
            self.frame.loops.waiting.truncate(first + most);
        }
        let left = self.frame.loops.waiting.len() - first;
        if let Some(choice) = selection.choice.as_ref().filter(|_| left > 1) {
            self.frame.loops.waiting[first] = match &choice.lowest {
                Some(key) => sorted(self, key)?[0],
                None => self.frame.loops.waiting[first + self.host.rng().below(left as u64) as usize],
            };
            self.frame.loops.waiting.truncate(first + 1);
        }
        Ok(())
    }

    /// Lists these cells as waiting, narrows them down, and returns where they start in the list.
    pub(super) fn list_narrowed(&mut self, selector: &Selector, cells: CellSet) -> Result<usize, Fault> {
        let first = self.frame.loops.waiting.len();
        self.frame.loops.waiting.extend(bits(cells).map(|cell| cell as u32));
        self.narrow(selector, first).map(|()| first)
    }
}
