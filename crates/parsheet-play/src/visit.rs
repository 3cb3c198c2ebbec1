//! The state of one visit of a stage.

use crate::cells::Cell;
use crate::{Board, Cells};
use parsheet_model::limits::{REELS, ROWS};
use parsheet_model::{BLANK, FIRST_SYMBOL_VAR, Ratio, Slot, StageId, Symbol, Value};

/// What a visit's rules read and change, besides the board.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Visit {
    pub stage: StageId,
    pub vars: Vec<Value>,
    /// The number of the spin in progress, counted from 1. It is 0 before the first.
    pub spin: u32,
    pub spins_left: u32,
    /// Whether a rule has ended the visit.
    pub ended: bool,
    /// The open cells that aren't held, in a hold-and-win stage.
    pub(crate) free: Cells,
    /// The number of those cells.
    pub(crate) empty: u32,
    /// The number of the cells that are held.
    pub(crate) held: u32,
    /// The marks, by reel and row. The list is empty unless the stage gives any.
    pub marks: Vec<[Ratio; ROWS]>,
    /// What `keep` lays over the next spin.
    pub(crate) carried: Vec<(Cell, Symbol, Value)>,
    pub latest: Latest,
}

/// What has happened in the spin in progress. Each field is kept up to date only if the stage needs it.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Latest {
    /// The number of boards on which each win rule won.
    pub hits: Vec<u32>,
    /// What each win rule paid, in ticks.
    pub(crate) paid: Vec<Ratio>,
    /// How many of each symbol landed.
    pub(crate) landed: Vec<u32>,
    pub(crate) new: Cells,
    pub(crate) winning: Cells,
    /// The cells that were given a `become`, and so are not removed with the win.
    pub(crate) changed: Cells,
    /// The cells that `keep` has named in the list of rules that is running.
    pub(crate) keeping: Cells,
    /// The moves that wait for their `for` to end. A move to `None` leaves the board.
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

    /// Returns the symbol itself, or the one that its variable holds.
    #[inline]
    pub(crate) fn resolve(&self, slot: &Slot, symbol: Symbol) -> Symbol {
        if symbol < FIRST_SYMBOL_VAR || symbol == BLANK {
            return symbol;
        }
        self.vars[slot.stages[self.stage].symbol_vars[usize::from(symbol - FIRST_SYMBOL_VAR)]].amount.floor() as Symbol
    }

    /// Records the cells that a list of rules has kept, as that list has left them.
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

/// Returns the entry at `index`, lengthening the list with defaults if it is too short.
pub(crate) fn entry<T: Default + Clone>(all: &mut Vec<T>, index: usize) -> &mut T {
    all.resize(all.len().max(index + 1), T::default());
    &mut all[index]
}
