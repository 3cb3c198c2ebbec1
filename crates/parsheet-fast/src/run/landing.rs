//! Lands the reels: a word for each reel where that can be done, and otherwise cell by cell.

use super::Run;
use crate::board::{EMPTY, EMPTY_WORD};
use crate::layout::CellSet;
use crate::program::{Reels, TopSource};
use crate::{Host, LANDING_TABLES};
use parsheet_model::limits::REELS;
use parsheet_model::{Fault, Symbol};
use parsheet_play::plain::read_held_position;
use parsheet_play::{StopsGiven, bits};

/// For each set of rows that starts at the top of a reel, a word with all ones in the bytes of those rows.
static BYTES_OF_ROWS: [u64; 256] = {
    let (mut all, mut height) = ([0; 256], 1);
    while height <= 8 {
        all[(1 << height) - 1] = u64::MAX >> (64 - 8 * height);
        height += 1;
    }
    all
};

impl<'a, H: Host> Run<'_, 'a, H> {
    #[inline(always)]
    pub(super) fn reels(&self, set: usize) -> &'a Reels<'a> {
        self.program.reels[set].as_ref().expect("a stage has the reel sets that it may land")
    }

    /// Draws the heights of the reels, and returns all their cells.
    fn draw_grid(&mut self) -> CellSet {
        let mut grid = self.program.fixed_cells;
        for (table, columns) in &self.program.heights {
            grid |= columns[self.host.pick(*table)];
        }
        grid
    }

    /// Gives the round's first stage a blank board, in place of a caller's.
    pub fn start_without_board(&mut self) {
        self.clear_board();
        self.frame.board.win = Default::default();
        if self.program.stage.as_hold().is_some() || !self.program.stage.start.is_empty() {
            self.frame.board.grid = self.draw_grid();
        }
    }

    #[inline(never)]
    pub(super) fn clear_board(&mut self) {
        let (board, rows, layout) = (&mut self.frame.board, &self.program.stage.grid.sure_rows, &self.game.layout);
        board.clear_all_but(0);
        self.frame.spin.landed = [0; 64];
        board.grid = rows.iter().enumerate().fold(0, |grid, (reel, &rows)| grid | layout.column(reel, rows.into()));
        (board.reels, board.closed, board.drops) = (rows.len(), 0, 0);
    }

    #[inline(never)]
    pub fn land(&mut self) -> Result<(), Fault> {
        let set = match self.program.only_set {
            Some(set) => set,
            None => {
                self.spin_stage().reels.entries[self.pick(self.program.sets, &self.spin_stage().reels.weights, 0)?]
            }
        };
        let (reels, board) = (self.reels(set), &mut self.frame.board);
        (board.valued, board.has_shapes, board.closed, board.drops) = (0, false, 0, 0);
        (board.reels, board.strips.set) = (reels.reels.len(), set);
        if !self.program.reveals.is_empty() {
            self.frame.spin.revealed.clear();
            self.frame.spin.revealed.resize(self.program.reveals.len(), None);
        }
        let given = self.progress.counts.given.filter(|_| self.host.retries());
        let held = match given.and_then(|given| self.program.stops_given.iter().find(|of| std::ptr::eq(of.0, given))) {
            Some((_, stops)) => self.land_given(reels, stops),
            None if self.program.lands_by_words => self.land_words(reels),
            None => self.land_cells(reels)?,
        };
        let (board, spin) = (&mut self.frame.board, &mut self.frame.spin);
        board.index(self.game.level, self.game.slot.symbols.len());
        spin.cells.new = board.open() & !held;
        if self.program.stage.needs.landed {
            spin.landed = board.counts;
            bits(held & board.open()).for_each(|cell| spin.landed[usize::from(board.symbols[cell])] -= 1);
        }
        Ok(())
    }

    /// Lands each reel as a word. Returns the cells of the reels that were held, which are none.
    #[inline(always)]
    fn land_words(&mut self, reels: &Reels) -> CellSet {
        let (board, host, mut drawn) = (&mut self.frame.board, &mut *self.host, [0; LANDING_TABLES]);
        host.land(&reels.landing, &mut drawn);
        let mut grid = self.program.fixed_cells;
        for ((_, columns), &height) in self.program.heights.iter().zip(&drawn) {
            grid |= columns[height as usize];
        }
        (board.symbols, board.grid) = ([EMPTY; 64], grid);
        for (reel, (source, column)) in reels.reels.iter().zip(board.symbols.as_chunks_mut().0).enumerate() {
            let rows = (grid >> (8 * reel)) as u8;
            let word = if source.strip.is_empty() {
                host.pick_bytes(source.table, (usize::from(rows) + 1).trailing_zeros() as usize - source.first_row)
            } else {
                let (word, top) = source.landings[drawn[source.stop] as usize];
                board.strips.tops[reel] = top;
                word
            };
            let shown = BYTES_OF_ROWS[usize::from(rows)];
            *column = (word << (8 * source.first_row) & shown | EMPTY_WORD & !shown).to_le_bytes();
        }
        if let Some(top) = &reels.top {
            self.land_top(top, drawn[reels.landing.tables.len() - 1] as usize);
        }
        0
    }

    /// Lands stops that show what the mode's `given` needs. Returns the cells of the reels that were held, which are none.
    #[inline(never)]
    fn land_given(&mut self, reels: &Reels, stops: &StopsGiven) -> CellSet {
        let board = &mut self.frame.board;
        (board.symbols, board.grid) = ([EMPTY; 64], self.program.fixed_cells);
        let mut unfilled = board.grid;
        stops.draw(self.host.rng(), |_, entry| {
            let cell = unfilled.trailing_zeros() as usize;
            let Some(&(word, top)) = reels.reels[cell / 8].landings.get(entry as usize) else {
                (board.symbols[cell], unfilled) = (entry as Symbol, unfilled & (unfilled - 1));
                return;
            };
            let column = unfilled & 0xff << cell;
            bits(column).zip(word.to_le_bytes()).for_each(|(cell, symbol)| board.symbols[cell] = symbol);
            (board.strips.tops[cell / 8], unfilled) = (top, unfilled & !column);
        });
        0
    }

    #[inline(always)]
    fn land_top(&mut self, top: &TopSource, stop: usize) {
        let board = &mut self.frame.board;
        board.strips.tops[REELS] = stop as u32;
        let mut symbols = top.landings[stop].iter();
        for &cell in top.track.iter().filter(|&&cell| board.closed >> cell & 1 == 0) {
            board.symbols[usize::from(cell % 64)] = symbols.next().copied().unwrap_or(EMPTY);
        }
    }

    /// Lands every reel that has an open cell. Returns the cells of the reels that were held.
    #[inline(never)]
    fn land_cells(&mut self, reels: &Reels) -> Result<CellSet, Fault> {
        self.frame.board.grid = self.draw_grid();
        let (slot, stage, board, mut held) = (self.game.slot, self.program.stage, &mut self.frame.board, 0);
        (board.symbols, board.strips.sets) = ([EMPTY; 64], [board.strips.set as u32; REELS]);
        (board.strips.has_landing, board.strips.waiting) = (0, 0);
        for first in stage.needs.holds.into_iter().flatten() {
            for reel in 0..board.reels {
                let saved = std::mem::take(&mut self.frame.visit.vars[first + reel]).amount;
                let Some((set, top)) = read_held_position(slot, stage, reel, saved)? else { continue };
                (board.strips.sets[reel], board.strips.landings[reel]) = (set as u32, top as u32);
                (board.strips.has_landing, held) =
                    (board.strips.has_landing | 1 << reel, held | self.game.layout.of_reel(reel));
            }
        }
        self.frame.board.closed = self.closed_cells()?;
        (0..reels.reels.len()).for_each(|reel| _ = self.land_reel(reel, |_, symbol| symbol));
        if let Some(top) = &reels.top {
            let stop = self.host.pick(top.table);
            self.land_top(top, stop);
        }
        Ok(held)
    }

    /// Fills the open cells of a reel from the top, and returns them. If it has none, the reel is left waiting. `shown`
    /// turns each symbol of the strip into the one that the board gets. The board must be indexed afterwards.
    #[inline]
    pub(super) fn land_reel(&mut self, reel: usize, shown: impl Fn(&mut Self, Symbol) -> Symbol) -> CellSet {
        let (layout, board) = (&self.game.layout, &mut self.frame.board);
        let source =
            &self.program.reels[board.strips.sets[reel] as usize].as_ref().expect("a stage has its reel sets").reels
                [reel];
        let cells = board.open() & layout.of_reel(reel) & !layout.first_rows(source.first_row);
        let is_waiting = cells == 0 && board.closed & layout.of_reel(reel) != 0;
        board.strips.waiting = board.strips.waiting & !(1 << reel) | u16::from(is_waiting) << reel;
        if is_waiting {
            return 0;
        } else if source.strip.is_empty() {
            bits(cells).for_each(|cell| {
                let symbol = self.host.pick(source.table) as Symbol;
                self.frame.board.symbols[cell] = shown(self, symbol);
            });
            return cells;
        }
        if board.strips.has_landing >> source.leader & 1 == 0 {
            board.strips.landings[source.leader] = source.landings[self.host.pick(source.table)].1;
            board.strips.has_landing |= 1 << source.leader;
        }
        let mut position = board.strips.landings[source.leader] as usize;
        board.strips.tops[reel] = position as u32;
        for cell in bits(cells) {
            self.frame.board.symbols[cell] = shown(self, source.strip[position]);
            position = if position + 1 == source.strip.len() { 0 } else { position + 1 };
        }
        self.frame.board.strips.belows[reel] = position as u32;
        cells
    }

    /// Returns the cells that the stage's `open` now leaves off the board.
    fn closed_cells(&self) -> Result<CellSet, Fault> {
        let (Some(open), grid) = (&self.spin_stage().open, self.frame.board.grid) else { return Ok(0) };
        Ok(grid & !self.view().cells_where(&open.expr, grid).map_err(|failure| open.explain(failure))?)
    }

    /// Opens and closes cells as the stage's `open` now says. A cell that opens is a gap, and one that closes is lost.
    #[inline(always)]
    pub(super) fn read_open(&mut self) -> Result<(), Fault> {
        if self.spin_stage().open.is_some() {
            let (closed, board) = (self.closed_cells()?, &mut self.frame.board);
            bits(closed & !board.showing[usize::from(EMPTY)]).for_each(|cell| board.put(cell, EMPTY));
            board.closed = closed;
        }
        Ok(())
    }
}
