//! The respins of hold and win.

use super::Run;
use crate::board::{EMPTY, EMPTY_WORD, place};
use crate::layout::{CellSet, first_cells};
use crate::{Event, Host, TableId};
use parsheet_model::{Fault, HoldStage, Landing, Ratio, Symbol};
use parsheet_play::bits;
use parsheet_play::simulate::Quantity;
use smallvec::SmallVec;

impl<'a, H: Host> Run<'_, 'a, H> {
    fn hold_stage(&self) -> &'a HoldStage {
        self.program.stage.as_hold().expect("only hold and win has this instruction")
    }

    /// Returns the cells that show a symbol which isn't held.
    #[inline]
    fn passing(&self) -> CellSet {
        self.hold_stage().passing.iter().fold(0, |cells, &symbol| cells | self.frame.board.showing[place(symbol)])
    }

    #[inline(never)]
    pub(super) fn count_held(&mut self) -> Result<(), Fault> {
        let callers = self.frame.board.clone();
        self.take_held(true)?;
        self.frame.board.copy_from(&callers);
        Ok(())
    }

    /// Leaves only the held cells on the board. The first time in a visit, it sets the counter too.
    #[inline(never)]
    pub(super) fn take_held(&mut self, is_first: bool) -> Result<(), Fault> {
        let (hold, grid, board) = (self.hold_stage(), &self.program.stage.grid, &mut self.frame.board);
        board.clear_all_but(hold.hold.iter().fold(0, |held, &symbol| held | board.showing[place(symbol)]));
        (board.win, board.drops, board.closed, board.reels) = (Ratio::ZERO, 0, 0, grid.reels());
        if self.program.heights.is_empty() {
            board.grid = self.program.fixed_cells;
        }
        // A cell whose symbol had no value in the caller's stage has none here either.
        bits(board.grid & !board.blanks() & !board.valued).for_each(|cell| board.set_value(cell, Default::default()));
        if is_first {
            self.frame.visit.counts.spins_left = hold.respins;
        }
        self.recount()?;
        if is_first && self.host.watches() {
            self.host.tell(Event::Table(self.program.id, Quantity::Started(self.frame.visit.counts.held), 1.0));
        }
        Ok(())
    }

    /// Finds the held cells and the open ones.
    #[inline]
    fn recount(&mut self) -> Result<(), Fault> {
        let mut free = self.frame.board.blanks() | self.passing();
        let held = (self.frame.board.grid & !free).count_ones();
        if let Some(open) = &self.hold_stage().open {
            free = self.view().cells_where(&open.expr, free).map_err(|failure| open.explain(failure))?;
        }
        (self.frame.visit.counts.free, self.frame.visit.counts.held) = (free, held);
        Ok(())
    }

    #[inline(never)]
    pub(super) fn respin(&mut self) -> Result<(), Fault> {
        self.count_spin()?;
        let (hold, free, held) = (self.hold_stage(), self.frame.visit.counts.free, self.frame.visit.counts.held);
        let landing = hold.landing(held)?;
        let landed = match self.program.lands[hold.lands.0.partition_point(|step| step.0 <= held) - 1][..] {
            [Some(table)] => self.land_alike(table, free),
            ref tables => self.land_one_by_one(landing, tables, free)?,
        };
        self.draw_values(landed);
        let staying = landed & !self.passing();
        let (board, counts, spin) = (&self.frame.board, &mut self.frame.visit.counts, &mut self.frame.spin);
        if staying != 0 {
            (counts.spins_left, counts.free, counts.held) =
                (hold.respins, free & !staying, held + staying.count_ones());
        }
        spin.cells.new = free & !board.blanks();
        if self.program.stage.needs.landed {
            spin.landed = [0; 64];
            bits(spin.cells.new).for_each(|cell| spin.landed[place(board.symbols[cell])] += 1);
        }
        if hold.open.is_some() { self.recount() } else { Ok(()) }
    }

    /// Draws for eight cells at a time from one table, and returns the cells on which something has landed.
    #[inline(always)]
    fn land_alike(&mut self, table: TableId, free: CellSet) -> CellSet {
        let (count, mut landed) = (free.count_ones() as usize, 0);
        for first in (0..count).step_by(8) {
            let drawn = (count - first).min(8);
            let word = self.host.pick_bytes(table, drawn);
            let mut others = (word ^ EMPTY_WORD) & first_cells(8 * drawn);
            while others != 0 {
                let byte = others.trailing_zeros() as usize / 8;
                let cell = bits(free).nth(first + byte).expect("each draw is for a free cell");
                self.frame.board.put(cell, word.to_le_bytes()[byte]);
                (landed, others) = (landed | 1 << cell, others & !(0xff << (8 * byte)));
            }
        }
        landed
    }

    fn land_one_by_one(
        &mut self,
        landing: &Landing,
        tables: &[Option<TableId>],
        free: CellSet,
    ) -> Result<CellSet, Fault> {
        // Weights that vary are worked out before any cell lands.
        let in_play = |lands: &parsheet_model::Table<Option<Symbol>>| match lands.weights.vary() {
            true => lands.weights.in_play(&self.view()),
            false => Ok(SmallVec::new()),
        };
        let varying: SmallVec<[_; 2]> = landing.tables.iter().map(in_play).collect::<Result<_, Fault>>()?;
        let (layout, mut landed) = (&self.game.layout, 0);
        for cell in bits(free) {
            let index = usize::from(landing.of_cell[layout.reel(cell)][layout.row(cell)]);
            let symbol = match tables[index] {
                Some(table) => self.host.pick(table) as Symbol,
                None => landing.tables[index].entries[self.among(&varying[index])].unwrap_or(EMPTY),
            };
            if symbol != EMPTY {
                self.frame.board.put(cell, symbol);
                landed |= 1 << cell;
            }
        }
        Ok(landed)
    }

    #[inline(never)]
    pub(super) fn end_respin(&mut self) -> Result<(), Fault> {
        bits(self.passing()).for_each(|cell| self.frame.board.put(cell, EMPTY));
        self.recount()
    }

    #[inline]
    pub(super) fn end_hold(&mut self) {
        if self.host.watches() {
            let (id, counts) = (self.program.id, self.frame.visit.counts);
            self.host.tell(Event::Table(id, Quantity::Ended(counts.held), 1.0));
            self.host.tell(Event::Table(id, Quantity::FullBoard, (counts.free == 0).into()));
        }
    }
}
