//! Changes the cells of a `for`.

use super::Run;
use crate::Host;
use crate::board::{EMPTY, place};
use crate::layout::CellSet;
use crate::program::{CellChange, Selector, Shortcut};
use parsheet_model::{Becomes, Change, Fault, Formula, Ratio, Symbol, Value};
use parsheet_play::bits;

impl<H: Host> Run<'_, '_, H> {
    /// Carries out a whole `for` whose only action is this change.
    #[inline(never)]
    pub(super) fn change_each(&mut self, selector: &Selector, change: &CellChange) -> Result<(), Fault> {
        let cells = self.select(selector)?;
        if matches!(change.shortcut, Shortcut::Value | Shortcut::None) && cells != 0 {
            self.memory.work += u64::from(cells.count_ones());
        }
        match change.shortcut {
            _ if selector.narrows => {
                let first = self.list_narrowed(selector, cells)?;
                (first..self.frame.loops.waiting.len())
                    .try_for_each(|at| self.change(change, self.frame.loops.waiting[at] as usize))?;
                self.frame.loops.waiting.truncate(first);
            }
            Shortcut::ClearMark => self.frame.visit.marks.clear(cells),
            Shortcut::Keep => self.frame.spin.cells.keeping |= cells,
            Shortcut::MarkFromMark(index) => {
                bits(cells & self.markable()).try_for_each(|cell| self.mark_from_mark(change.of, index, cell))?
            }
            Shortcut::Value | Shortcut::None => bits(cells).try_for_each(|cell| self.change(change, cell))?,
        }
        Ok(())
    }

    /// Returns the cells that can have a mark. A caller's board may have reels that this stage lacks.
    #[inline(always)]
    fn markable(&self) -> CellSet {
        self.game.layout.first_reels(self.program.stage.grid.reels())
    }

    #[inline(always)]
    fn mark_from_mark(&mut self, change: &Change, index: usize, cell: usize) -> Result<(), Fault> {
        let old = self.frame.visit.marks.of(cell);
        let hash = ((old.numerator() as u64).wrapping_mul(0x9e37_79b9_7f4a_7c15) >> 58) as usize;
        let new = match (self.memory.marks[self.program.id][index][hash], &change.mark) {
            ((Some(known), new), _) if known == old => new,
            (_, formula) => {
                let new = formula.as_ref().map_or(Ok(old), |formula| formula.value(&self.view().on(cell)))?;
                self.memory.marks[self.program.id][index][hash] = (Some(old), new);
                new
            }
        };
        self.frame.visit.marks.put(cell, new);
        Ok(())
    }

    #[inline]
    pub(super) fn change(&mut self, change: &CellChange, cell: usize) -> Result<(), Fault> {
        self.draw_values_read(change.values, cell);
        match (change.shortcut, &change.of.value) {
            (Shortcut::Value, Some(formula)) => {
                let value = self.new_value(change.of, formula, cell)?;
                self.frame.board.set_value(cell, value);
                Ok(())
            }
            _ => self.change_in_full(change, cell),
        }
    }

    #[inline(always)]
    fn new_value(&self, change: &Change, formula: &Formula, cell: usize) -> Result<Value, Fault> {
        let (amount, old) = (
            formula.cell_value(|| self.game.slot.values_multiply(), &self.view().on(cell))?,
            self.frame.board.value(cell),
        );
        Ok(Value { amount, label: old.label.filter(|_| change.builds_on_value), ..old })
    }

    /// Works out all of a change, and only then makes it.
    #[inline(never)]
    fn change_in_full(&mut self, CellChange { of: change, table, .. }: &CellChange, cell: usize) -> Result<(), Fault> {
        let symbol = match &change.becomes {
            Some(Becomes::Symbol(symbol)) => Some(symbol.value(&self.view().on(cell))?.numerator() as Symbol),
            Some(Becomes::Drawn(drawn)) => Some(drawn.entries[self.pick(*table, &drawn.weights, cell)?]),
            None => None,
        };
        let ((old_symbol, drawn), old) = (self.frame.board.content(cell), self.frame.board.value(cell));
        // A new value can wait to be drawn, unless a shape goes with it or hold and win must know its total.
        let has_shape = change.size.is_some() || change.cover.is_some() || (old.added_size, old.giant) != (0, 0);
        let mut value = match (&change.value, symbol) {
            (Some(formula), _) => Some(self.new_value(change, formula, cell)?),
            (None, Some(symbol)) if place(symbol) == place(EMPTY) => None,
            (None, Some(symbol)) if has_shape || self.program.stage.as_hold().is_some() => {
                let Value { amount, label, .. } = self.draw_value(symbol).unwrap_or_default();
                Some(Value { amount, label, ..old })
            }
            (None, Some(_)) => None,
            (None, None) => drawn,
        };
        let view = self.view().on(cell);
        if let Some(size) = &change.size {
            value.get_or_insert_default().added_size = size.size(&view)? as u16 - 1;
        }
        let covered =
            change.cover.as_ref().map_or(Ok(0), |sides| self.cover(sides, value.get_or_insert_default(), cell))?;
        let to = if change.moves() { self.destination(change, cell)? } else { None };
        let mark: Option<Ratio> = change.mark.as_ref().map(|mark| mark.value(&self.view().on(cell))).transpose()?;
        let (cells, markable, frame) = (covered | 1 << cell, self.markable(), &mut *self.frame);
        bits(cells).for_each(|cell| frame.board.set_content(cell, (symbol.unwrap_or(old_symbol), value)));
        if let Some(mark) = mark {
            bits(cells & markable).for_each(|cell| frame.visit.marks.put(cell, mark));
        }
        frame.spin.cells.changed |= if symbol.is_some() { cells } else { covered };
        frame.spin.cells.keeping |= if change.keep { cells } else { 0 };
        frame.loops.moves.extend(to.map(|to| (cell, to)));
        Ok(())
    }

    /// Makes `value` that of a new giant, and returns its other cells. The edge of the board cuts a giant off.
    fn cover(&self, sides: &[Formula; 2], value: &mut Value, cell: usize) -> Result<CellSet, Fault> {
        let (layout, board, view) = (&self.game.layout, &self.frame.board, self.view().on(cell));
        let (reel, row) = (layout.reel(cell), layout.row(cell));
        let reels = layout.first_reels(reel + sides[0].side_of_giant(&view)?) & !layout.first_reels(reel);
        let block =
            board.open() & reels & layout.first_rows(row + sides[1].side_of_giant(&view)?) & !layout.first_rows(row);
        // A board of 64 cells can't have all 64 giants in use outside this one.
        let in_use = bits(board.open() & !block).fold(0, |giants, cell| giants | board.value(cell).giant_bit());
        let others = block & !(1 << cell);
        value.giant = if others == 0 { 0 } else { in_use.trailing_ones() as u8 + 1 };
        Ok(others)
    }

    /// Returns where the cell moves, or `None` if it stays. The inner `None` is off the board.
    fn destination(&mut self, change: &Change, cell: usize) -> Result<Option<Option<usize>>, Fault> {
        let (layout, view, open) = (&self.game.layout, self.view().on(cell), self.frame.board.open());
        if let Some(test) = &change.to_neighbour {
            let taken = self.frame.loops.moves.iter().filter_map(|&(_, to)| to).fold(0, |cells, to| cells | 1u64 << to);
            let free = view
                .cells_where(&test.expr, layout.sides(1 << cell) & open & !taken)
                .map_err(|failure| test.explain(failure))?;
            let index = if free.count_ones() > 1 { self.host.rng().below(free.count_ones().into()) } else { 0 };
            return Ok(bits(free).nth(index as usize).map(Some));
        }
        let place =
            |to: &Option<Formula>, now: usize| to.as_ref().map_or(Ok(Some(now)), |formula| formula.position(&view));
        let to = place(&change.to_reel, layout.reel(cell))?.zip(place(&change.to_row, layout.row(cell))?);
        Ok(Some(to.and_then(|(reel, row)| bits(layout.only(reel, row) & open).next())))
    }
}
