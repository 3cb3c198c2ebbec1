//! What changes a board between its landing and its rules: the cells that were kept, and the stage's modifiers.

use super::Run;
use crate::Host;
use crate::board::{EMPTY, place};
use parsheet_model::{Modifier, Symbol};
use parsheet_play::bits;

impl<H: Host> Run<'_, '_, H> {
    #[inline(never)]
    pub(super) fn modify(&mut self) {
        if !self.frame.visit.carried.is_empty() {
            self.lay_kept();
        }
        for (index, modifier) in self.spin_stage().modifiers.iter().enumerate() {
            match *modifier {
                Modifier::Expand(symbol) => self.expand(symbol),
                Modifier::Stick(symbol) => self.stick(symbol, index),
                Modifier::Reveal { symbol, .. } => bits(self.frame.board.showing[place(symbol)]).for_each(|cell| {
                    let shown = self.reveal(index, symbol);
                    self.frame.board.put(cell, shown);
                }),
            }
        }
    }

    /// Records the cells that a list of rules has kept, as that list has left them.
    #[inline(never)]
    pub(super) fn carry_over(&mut self) {
        let kept = std::mem::take(&mut self.frame.spin.cells.keeping) & !self.frame.board.showing[place(EMPTY)];
        self.draw_values(kept);
        let board = &self.frame.board;
        self.frame.visit.carried.extend(bits(kept).map(|cell| (cell, board.symbols[cell], board.value(cell))));
    }

    /// Lays the cells of `keep` over the board. One whose row the reel now lacks takes the lowest row that no kept cell
    /// has, and the reel grows if there is none. One whose cell is closed is lost.
    fn lay_kept(&mut self) {
        let (layout, reels) = (&self.game.layout, self.reels(self.frame.board.strips.set));
        let (board, carried) = (&mut self.frame.board, &mut self.frame.visit.carried);
        let (landed, mut taken) = (board.grid, carried.iter().fold(0, |cells, &(cell, ..)| cells | 1u64 << cell));
        for (mut cell, symbol, value) in carried.drain(..) {
            if landed >> cell & 1 == 0 {
                let (reel, column) = (layout.reel(cell), layout.of_reel(layout.reel(cell)));
                let free = landed & column & !taken & !layout.first_rows(reels.reels[reel].first_row);
                cell = free
                    .checked_ilog2()
                    .map_or(layout.cell(reel, (board.grid & column).count_ones() as usize), |last| last as usize);
                (board.grid, taken) = (board.grid | 1 << cell, taken | 1 << cell);
            }
            if board.closed >> cell & 1 == 0 {
                board.set_content(cell, (symbol, Some(value)));
                self.frame.spin.cells.new &= !(1 << cell);
            }
        }
    }

    fn expand(&mut self, symbol: Symbol) {
        let mut left = self.frame.board.showing[place(symbol)];
        while left != 0 {
            let topmost = left.trailing_zeros() as usize;
            self.draw_values(1 << topmost);
            let (board, column) = (&mut self.frame.board, self.game.layout.of_reel(self.game.layout.reel(topmost)));
            let content = board.content(topmost);
            bits(column & board.open()).for_each(|cell| board.set_content(cell, content));
            left &= !column;
        }
    }

    fn stick(&mut self, symbol: Symbol, modifier: usize) {
        let board = &mut self.frame.board;
        for (cell, _, value) in self.frame.visit.stuck.extract_if(.., |stuck| stuck.1 == modifier) {
            if board.open() >> cell & 1 == 1 {
                board.set_content(cell, (symbol, Some(value)));
            }
        }
        self.draw_values_of(1 << symbol);
        let board = &self.frame.board;
        self.frame
            .visit
            .stuck
            .extend(bits(board.showing[place(symbol)]).map(|cell| (cell, modifier, board.value(cell))));
    }

    /// Returns what the mystery modifiers make of a symbol that comes after the reels have landed.
    #[inline(always)]
    pub(super) fn revealed(&mut self, symbol: Symbol) -> Symbol {
        if self.program.reveals.is_empty() { symbol } else { self.reveal_in_turn(symbol) }
    }

    #[inline(never)]
    fn reveal_in_turn(&mut self, symbol: Symbol) -> Symbol {
        (0..self.program.reveals.len()).fold(symbol, |symbol, modifier| self.reveal(modifier, symbol))
    }

    /// Returns what one modifier makes of a symbol. A mystery is drawn when it first shows, and holds for the spin.
    fn reveal(&mut self, modifier: usize, shown: Symbol) -> Symbol {
        match (&self.spin_stage().modifiers[modifier], self.program.reveals[modifier]) {
            (Modifier::Reveal { symbol, becomes }, Some(table)) if *symbol == shown => {
                *self.frame.spin.revealed[modifier].get_or_insert_with(|| becomes.entries[self.host.pick(table)])
            }
            _ => shown,
        }
    }
}
