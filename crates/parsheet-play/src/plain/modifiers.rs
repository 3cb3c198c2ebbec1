//! What changes a board between its landing and its rules: the cells that were kept, and the stage's modifiers.

use super::{StageReels, reveal};
use crate::{Board, Cells, Chance, Visit};
use parsheet_model::{Modifier, Symbol, Value};

/// The cells that a visit's `stick` modifiers keep.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Kept(pub Vec<KeptCell>);

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct KeptCell {
    pub reel: u8,
    pub row: u8,
    pub modifier: usize,
    pub value: Value,
}

impl StageReels<'_> {
    /// Lays the cells of `keep` over the board. One whose row the reel now lacks takes the lowest row that no kept cell
    /// has, and the reel grows if there is none. One whose cell is closed is lost.
    pub(super) fn lay_kept(&self, board: &mut Board, visit: &mut Visit) {
        let mut taken: Cells = visit.carried.iter().map(|&(cell, ..)| cell).collect();
        let landed = board.heights;
        for ((reel, mut row), symbol, value) in visit.carried.drain(..) {
            if row >= landed[reel].into() {
                let rows = self.slot.reel_sets[board.strips.set].first_row(reel)..landed[reel].into();
                row = rows.rev().find(|&row| !taken.contains(reel, row)).unwrap_or(board.heights[reel].into());
                board.heights[reel] = board.heights[reel].max(row as u8 + 1);
                taken.insert(reel, row);
            }
            if board.has((reel, row)) {
                board.set(reel, row, symbol, value);
                visit.latest.new.remove(reel, row);
            }
        }
    }

    pub(super) fn modify(&self, board: &mut Board, kept: &mut Kept, chance: &mut impl Chance) {
        for (index, modifier) in self.stage.modifiers.iter().enumerate() {
            match *modifier {
                Modifier::Expand(symbol) => expand(board, symbol),
                Modifier::Stick(symbol) => stick(board, symbol, index, kept),
                Modifier::Reveal { symbol, .. } => {
                    for cell in board.cells_of(symbol) {
                        let revealed = reveal(self.id, self.stage, index, symbol, &mut board.strips.revealed, chance);
                        self.enter(board, cell, revealed, chance);
                    }
                }
            }
        }
    }
}

fn expand(board: &mut Board, symbol: Symbol) {
    for reel in 0..board.reels {
        if let Some(topmost) = board.rows(reel).find(|&row| board.symbols[reel][row] == symbol) {
            let (value, closed) = (board.values[reel][topmost], board.closed);
            board
                .rows(reel)
                .filter(|&row| !closed.contains(reel, row))
                .for_each(|row| board.set(reel, row, symbol, value));
        }
    }
}

fn stick(board: &mut Board, symbol: Symbol, modifier: usize, kept: &mut Kept) {
    for KeptCell { reel, row, value, .. } in kept.0.extract_if(.., |cell| cell.modifier == modifier) {
        if board.has((reel.into(), row.into())) {
            board.set(reel.into(), row.into(), symbol, value);
        }
    }
    for (reel, row) in board.cells_of(symbol) {
        kept.0.push(KeptCell { reel: reel as u8, row: row as u8, modifier, value: board.values[reel][row] });
    }
}
