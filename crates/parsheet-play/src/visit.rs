//! The state of one visit of a stage.

use crate::{Board, Cells};
use parsheet_model::limits::{REELS, ROWS};
use parsheet_model::{BLANK, FIRST_HELD, Ratio, Slot, StageId, Symbol, Value};

/// A reel and a row.
pub(crate) type Cell = (usize, usize);

/// What a visit's rules read and change, besides the board.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Visit {
    pub stage: StageId,
    pub vars: Vec<Value>,
    pub spin: u32,
    pub spins_left: u32,
    pub ended: bool,
    /// In a hold-and-win stage: the open cells that aren't held, their number, and that of the held ones.
    pub(crate) free: Cells,
    pub(crate) empty: u32,
    pub(crate) held: u32,
    /// By reel and row; empty unless the stage gives any.
    pub(crate) marks: Vec<[Ratio; ROWS]>,
    /// What `keep` lays over the next spin.
    pub(crate) carried: Vec<(Cell, Symbol, Value)>,
    pub latest: Latest,
}

/// Of the spin in hand. Each is kept up only if the stage needs it.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Latest {
    /// By win rule: the boards on which it won, and what it paid in ticks.
    pub hits: Vec<u32>,
    pub(crate) paid: Vec<Ratio>,
    /// By symbol.
    pub(crate) landed: Vec<u32>,
    pub(crate) new: Cells,
    pub(crate) winning: Cells,
    /// Given a `become`, and so not removed with the win.
    pub(crate) changed: Cells,
    pub(crate) keeping: Cells,
    /// They wait for their `for` to end. `None` is off the board.
    pub(crate) moves: Vec<(Cell, Option<Cell>)>,
}

impl Visit {
    pub fn new(slot: &Slot, stage: StageId) -> Visit {
        let mut visit = Visit { stage, ..Visit::default() };
        visit.restart(slot);
        visit
    }

    #[inline]
    pub(crate) fn restart(&mut self, slot: &Slot) {
        let stage = &slot.stages[self.stage];
        self.vars.clear();
        self.vars.extend(stage.vars.iter().copied().map(Value::from));
        (self.spin, self.spins_left, self.ended) = (0, stage.spins, false);
        if stage.needs != Default::default() {
            self.marks.clear();
            self.marks.resize(if stage.needs.marks { stage.grid.reels().min(REELS) } else { 0 }, Default::default());
            self.carried.clear();
            self.latest.clear();
        }
    }

    /// The symbol itself, or the one that its variable holds.
    #[inline]
    pub(crate) fn resolve(&self, slot: &Slot, symbol: Symbol) -> Symbol {
        if symbol < FIRST_HELD || symbol == BLANK {
            return symbol;
        }
        self.vars[slot.stages[self.stage].symbol_vars[usize::from(symbol - FIRST_HELD)]].amount.floor() as Symbol
    }

    /// After a list of rules: takes note of the cells that it has kept, as they now are.
    pub(crate) fn carry_over(&mut self, board: &Board) {
        let kept = std::mem::take(&mut self.latest.keeping).iter();
        let cells = kept.map(|cell @ (reel, row)| (cell, board.symbols[reel][row], board.values[reel][row]));
        self.carried.extend(cells.filter(|&(_, symbol, _)| symbol != BLANK));
    }
}

impl Latest {
    pub(crate) fn clear(&mut self) {
        self.hits.clear();
        self.paid.clear();
        self.landed.clear();
        self.moves.clear();
        (self.new, self.winning, self.changed, self.keeping) = Default::default();
    }
}

/// The entry at `index`, which is 0 until it is first asked for.
pub(crate) fn entry<T: Default + Clone>(all: &mut Vec<T>, index: usize) -> &mut T {
    all.resize(all.len().max(index + 1), T::default());
    &mut all[index]
}
