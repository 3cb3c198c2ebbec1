//! A board in a form that can be stored and compared.

use crate::{BLANK, Board, Cells};
use parsheet_model::limits::{REELS, ROWS};
use parsheet_model::{Ratio, Symbol, Value};

/// A board in a compact form, which can be hashed and compared.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Layout {
    reels: usize,
    heights: [u8; REELS],
    closed: Cells,
    cells: Vec<(u8, u8, Symbol, Value)>,
    win: Ratio,
    drops: u32,
}

impl Layout {
    pub fn of(board: &Board) -> Layout {
        Layout { win: board.win, drops: board.drops, ..Layout::of_some(board, |_| true) }
    }

    /// Keeps only the cells whose symbols pass the test `such`.
    pub fn of_some(board: &Board, such: impl Fn(Symbol) -> bool) -> Layout {
        let cells =
            board.cells().map(|(reel, row)| (reel as u8, row as u8, board.symbols[reel][row], board.values[reel][row]));
        let cells = cells.filter(|cell| cell.2 != BLANK && such(cell.2)).collect();
        Layout { reels: board.reels, heights: board.heights, closed: board.closed, cells, ..Layout::default() }
    }

    pub(crate) fn lay(&self, board: &mut Board) {
        (board.reels, board.heights, board.win, board.drops) = (self.reels, self.heights, self.win, self.drops);
        (board.symbols, board.closed) = ([[BLANK; ROWS]; REELS], self.closed);
        self.cells.iter().for_each(|&(reel, row, symbol, value)| board.set(reel.into(), row.into(), symbol, value));
    }
}
