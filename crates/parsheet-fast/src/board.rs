//! A board as bytes, with a set of cells for each symbol.

use crate::layout::{CellSet, Layout};
use fearless_simd::{Level, Simd, dispatch, prelude::*, u8x64};
use parsheet_model::limits::REELS;
use parsheet_model::{BLANK, Ratio, Symbol, Value};
use parsheet_play::bits;

/// A set of symbols, with a bit for each.
pub(crate) type SymbolSet = u64;

/// What a board holds in place of [`BLANK`], so that a blank has a bit in a [`SymbolSet`] too.
pub(crate) const EMPTY: Symbol = 63;
/// Eight empty cells, as the bytes of a word.
pub(crate) const EMPTY_WORD: u64 = u64::from_le_bytes([EMPTY; 8]);

/// Returns where a symbol, or a blank, stands in the lists that go by symbol.
#[inline(always)]
pub(crate) fn place(symbol: Symbol) -> usize {
    usize::from(symbol & EMPTY)
}

/// The symbols that show, with their values.
///
/// A cell's value is drawn only when something is about to read it. Most are never read.
#[derive(Clone)]
#[repr(C, align(64))]
pub(crate) struct Board {
    /// The symbol of each cell. It is `EMPTY` off the board.
    pub symbols: [Symbol; 64],
    /// The number of cells that show each symbol.
    pub counts: [u8; 64],
    /// The cells that show each symbol.
    pub showing: [CellSet; 64],
    /// Every cell, whether it is open or closed.
    pub grid: CellSet,
    /// The cells that the stage's `open` leaves off the board.
    pub closed: CellSet,
    pub reels: usize,
    /// The cells whose entry in `values` holds. The others have no value, or have yet to draw one.
    pub valued: CellSet,
    /// Whether a cell may count as several symbols, or be part of a giant.
    pub has_shapes: bool,
    /// The number of refills in the spin that led to this board.
    pub drops: u32,
    /// What that spin paid, in ticks.
    pub win: Ratio,
    pub strips: Strips,
    pub values: [Value; 64],
}

/// Where the strips stand behind a board.
#[derive(Clone, Copy, Default)]
pub(crate) struct Strips {
    /// The reel set of the spin.
    pub set: usize,
    /// The position at the top of each reel. The last entry is for the top reel.
    pub tops: [u32; REELS + 1],
    /// The reel set of each reel, since a held reel keeps its own. Only a landing cell by cell sets this and what follows.
    pub sets: [u32; REELS],
    /// The position just below each reel.
    pub belows: [u32; REELS],
    /// The position at which each reel landed, if its bit in `has_landing` is set.
    pub landings: [u32; REELS],
    pub has_landing: u16,
    /// A bit for each reel that is yet to land, because it is closed.
    pub waiting: u16,
}

impl Default for Board {
    fn default() -> Board {
        let mut showing = [0; 64];
        showing[place(EMPTY)] = u64::MAX;
        Board {
            symbols: [EMPTY; 64],
            counts: [0; 64],
            showing,
            grid: 0,
            closed: 0,
            reels: 0,
            valued: 0,
            has_shapes: false,
            drops: 0,
            win: Ratio::ZERO,
            strips: Strips::default(),
            values: [Value::default(); 64],
        }
    }
}

impl Board {
    /// Does what `clone_from` does, but copies only the values that hold.
    #[inline]
    pub fn copy_from(&mut self, other: &Board) {
        let Board { symbols, counts, showing, grid, closed, reels, valued, has_shapes, drops, win, strips, values } =
            other;
        (self.symbols, self.counts, self.showing) = (*symbols, *counts, *showing);
        (self.grid, self.closed, self.reels, self.valued) = (*grid, *closed, *reels, *valued);
        (self.has_shapes, self.drops, self.win, self.strips) = (*has_shapes, *drops, *win, *strips);
        bits(*valued).for_each(|cell| self.values[cell] = values[cell]);
    }

    /// Empties every cell but these.
    pub fn clear_all_but(&mut self, kept: CellSet) {
        bits(!kept & !self.showing[place(EMPTY)]).for_each(|cell| self.put(cell, EMPTY));
    }

    /// Works out `showing` and `counts` from `symbols`, in a game of so many symbols.
    #[inline(always)]
    pub fn index(&mut self, level: Level, symbols: usize) {
        dispatch!(level, simd => self.index_with(simd, symbols));
    }

    /// Finds the cells that have each bit of a symbol's number set. A symbol's cells are those that agree in all six.
    #[inline(always)]
    fn index_with<S: Simd>(&mut self, simd: S, symbols: usize) {
        let bytes = u8x64::from_slice(simd, &self.symbols);
        let mut by_two_bits = [[0; 4]; 3];
        for (pair, sets) in by_two_bits.iter_mut().enumerate() {
            let (low, high) = (1 << (2 * pair), 2 << (2 * pair));
            let (low, high) = ((bytes & low).simd_eq(low).to_bitmask(), (bytes & high).simd_eq(high).to_bitmask());
            *sets = [!low & !high, low & !high, !low & high, low & high];
        }
        let [low, middle, high] = by_two_bits;
        for four in 0..symbols.div_ceil(4).min(16) {
            for (last, low) in low.into_iter().enumerate() {
                let cells = low & middle[four % 4] & high[four / 4];
                (self.showing[4 * four + last], self.counts[4 * four + last]) = (cells, cells.count_ones() as u8);
            }
        }
        self.showing[place(EMPTY)] = low[3] & middle[3] & high[3];
    }

    #[inline(always)]
    pub fn open(&self) -> CellSet {
        self.grid & !self.closed
    }

    #[inline(always)]
    pub fn blanks(&self) -> CellSet {
        self.showing[place(EMPTY)] & self.open()
    }

    /// Returns the cells that show any of these symbols.
    #[inline(always)]
    pub fn cells_of(&self, symbols: SymbolSet) -> CellSet {
        bits(symbols).fold(0, |cells, symbol| cells | self.showing[symbol])
    }

    /// Returns what a cell shows, with a blank as the model has it.
    #[inline]
    pub fn symbol(&self, cell: usize) -> Symbol {
        if self.symbols[cell] == EMPTY { BLANK } else { self.symbols[cell] }
    }

    /// Returns what a cell holds. If its symbol has values, this one must have been drawn.
    #[inline(always)]
    pub fn value(&self, cell: usize) -> Value {
        if self.valued >> cell & 1 == 1 { self.values[cell] } else { Value::default() }
    }

    /// Puts a symbol or a blank in a cell. Its value is yet to be drawn.
    #[inline(always)]
    pub fn put(&mut self, cell: usize, symbol: Symbol) {
        let (old, new, bit) = (place(self.symbols[cell]), place(symbol), 1 << cell);
        (self.showing[old], self.counts[old]) = (self.showing[old] & !bit, self.counts[old].wrapping_sub(1));
        (self.showing[new], self.counts[new]) = (self.showing[new] | bit, self.counts[new].wrapping_add(1));
        (self.symbols[cell], self.valued) = (new as Symbol, self.valued & !bit);
    }

    /// Gives a value to a cell, unless that is blank.
    #[inline(always)]
    pub fn set_value(&mut self, cell: usize, value: Value) {
        self.values[cell] = value;
        self.valued |= u64::from(self.symbols[cell] != EMPTY) << cell;
        self.has_shapes |= value.added_size != 0 || value.giant != 0;
    }

    /// Returns a cell's symbol, and its value if that has been drawn.
    #[inline]
    pub fn content(&self, cell: usize) -> (Symbol, Option<Value>) {
        (self.symbols[cell], (self.valued >> cell & 1 == 1).then_some(self.values[cell]))
    }

    #[inline]
    pub fn set_content(&mut self, cell: usize, (symbol, value): (Symbol, Option<Value>)) {
        self.put(cell, symbol);
        if let Some(value) = value {
            self.set_value(cell, value);
        }
    }

    /// Leaves out each cell whose giant an earlier one of these cells is part of.
    #[inline]
    pub fn giants_once(&self, cells: CellSet) -> CellSet {
        let (mut seen, mut once) = (0, cells);
        for cell in bits(if self.has_shapes { cells & self.valued } else { 0 }) {
            let giant = self.values[cell].giant_bit();
            (once, seen) = (once & !(u64::from(seen & giant != 0) << cell), seen | giant);
        }
        once
    }

    /// Returns the same board as the plain player holds it.
    pub fn to_plain(&self, layout: &Layout) -> parsheet_play::Board {
        let heights: [u8; REELS] = std::array::from_fn(|reel| (self.grid & layout.of_reel(reel)).count_ones() as u8);
        let mut plain = parsheet_play::Board::blank(&heights[..self.reels]);
        bits(self.open())
            .for_each(|cell| plain.set(layout.reel(cell), layout.row(cell), self.symbol(cell), self.value(cell)));
        plain.closed = bits(self.closed).map(|cell| (layout.reel(cell), layout.row(cell))).collect();
        plain
    }
}

/// The numbers that rules have set on positions.
#[derive(Clone)]
pub(crate) struct Marks {
    /// The cells whose mark isn't 0. Only their entries in `amounts` hold.
    pub set: CellSet,
    /// The cells whose mark is above 1, and so multiplies.
    pub multiplying: CellSet,
    pub amounts: [Ratio; 64],
}

impl Default for Marks {
    fn default() -> Marks {
        Marks { set: 0, multiplying: 0, amounts: [Ratio::ZERO; 64] }
    }
}

impl Marks {
    #[inline(always)]
    pub fn of(&self, cell: usize) -> Ratio {
        if self.set >> cell & 1 == 1 { self.amounts[cell] } else { Ratio::ZERO }
    }

    #[inline(always)]
    pub fn clear(&mut self, cells: CellSet) {
        (self.set, self.multiplying) = (self.set & !cells, self.multiplying & !cells);
    }

    #[inline(always)]
    pub fn put(&mut self, cell: usize, mark: Ratio) {
        self.clear(1 << cell);
        self.amounts[cell] = mark;
        self.set |= u64::from(!mark.is_zero()) << cell;
        self.multiplying |= u64::from(mark.numerator() > mark.denominator()) << cell;
    }

    #[inline]
    pub fn copy_from(&mut self, other: &Marks) {
        (self.set, self.multiplying) = (other.set, other.multiplying);
        if other.set != 0 {
            self.amounts = other.amounts;
        }
    }
}
