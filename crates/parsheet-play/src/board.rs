//! The board of symbols that show.

use crate::cells::{Cell, CellIter, Cells};
use parsheet_model::limits::{REELS, ROWS};
use parsheet_model::{BLANK, Ratio, Symbol, Value};

/// Returns the places of the bits that are set, from the lowest.
#[inline(always)]
pub fn bits(mut mask: u64) -> impl Iterator<Item = usize> + Clone {
    std::iter::from_fn(move || {
        let place = (mask != 0).then(|| mask.trailing_zeros() as usize)?;
        mask &= mask - 1;
        Some(place)
    })
}

pub(crate) const EVERY_BYTE: u64 = 0x0101_0101_0101_0101;

/// Returns a mask with 0xff in each of the eight bytes of `cells` that shows `symbol`.
#[inline]
pub(crate) fn showing(cells: u64, symbol: Symbol) -> u64 {
    let differences = cells ^ (EVERY_BYTE * u64::from(symbol));
    let low_bits = 0x7f * EVERY_BYTE;
    (!(((differences & low_bits) + low_bits) | differences | low_bits) >> 7) * 0xff
}

/// Turns a mask of bytes from [`showing`] into a bit for each byte.
#[inline]
pub(crate) fn rows_of(bytes: u64) -> u64 {
    (bytes & EVERY_BYTE).wrapping_mul(0x0102_0408_1020_4080) >> 56
}

/// The symbols that show, with their values.
#[derive(Clone, Debug)]
pub struct Board {
    pub reels: usize,
    pub heights: [u8; REELS],
    /// The symbols, by reel and row.
    pub symbols: [[Symbol; ROWS]; REELS],
    /// The values, by reel and row. A value means something only where the symbol has values.
    pub values: [[Value; ROWS]; REELS],
    /// What the spin that led to this board paid, in ticks.
    pub win: Ratio,
    /// The number of refills in that spin.
    pub drops: u32,
    /// The cells of the grid that the stage's `open` leaves off the board. They are blank.
    pub closed: Cells,
    pub strips: Strips,
}

/// Where the strips stand behind a board. Only the plain rules keep this up to date.
#[derive(Clone, Debug, Default)]
pub struct Strips {
    /// The reel set of the spin.
    pub set: usize,
    /// The reel set of each reel. A held reel keeps the set that it landed from.
    pub sets: [usize; REELS],
    /// The position at the top of each reel, above which its next symbol lies. The last entry is for the top reel.
    pub tops: [usize; REELS + 1],
    /// The position just below each reel.
    pub(crate) belows: [usize; REELS],
    /// The position at which each reel landed. A reel that is closed has none, unless it leads one that is open.
    pub(crate) landings: [Option<u32>; REELS],
    /// A bit for each reel that is yet to land, because it is closed.
    pub(crate) waiting: u16,
    /// What each modifier's mystery symbol is in this spin, once one has shown.
    pub(crate) revealed: Vec<Option<Symbol>>,
}

impl Board {
    pub fn blank(heights: &[u8]) -> Board {
        Board {
            reels: heights.len(),
            heights: std::array::from_fn(|reel| heights.get(reel).copied().unwrap_or(0)),
            symbols: [[BLANK; ROWS]; REELS],
            values: Default::default(),
            win: Ratio::ZERO,
            drops: 0,
            closed: Cells::default(),
            strips: Strips::default(),
        }
    }

    /// A board without values, from its reels.
    pub fn of_symbols(reels: &[Vec<Symbol>]) -> Board {
        let mut board = Board::blank(&reels.iter().map(|reel| reel.len() as u8).collect::<Vec<_>>());
        reels.iter().zip(&mut board.symbols).for_each(|(reel, cells)| cells[..reel.len()].copy_from_slice(reel));
        board
    }

    #[inline]
    pub fn rows(&self, reel: usize) -> std::ops::Range<usize> {
        0..self.heights[reel].into()
    }

    /// Goes over every cell, reel by reel from the top.
    #[inline]
    pub fn cells(&self) -> CellIter {
        self.all().iter()
    }

    #[inline]
    pub fn all(&self) -> Cells {
        self.grid().without(&self.closed)
    }

    /// Returns every cell, whether it is open or closed.
    #[inline]
    pub fn grid(&self) -> Cells {
        Cells(self.heights.map(|rows| ((1u32 << (rows % 32)) - 1) as u16))
    }

    /// Whether the cell is on the board. It may be any pair of numbers.
    #[inline]
    pub fn has(&self, (reel, row): Cell) -> bool {
        reel < self.reels && self.rows(reel).contains(&row) && !self.closed.contains(reel, row)
    }

    /// Goes over the cells that share a side with this one, reel by reel from the top.
    pub(crate) fn neighbours(&self, (reel, row): Cell) -> impl Iterator<Item = Cell> {
        let sides = [(reel.wrapping_sub(1), row), (reel, row.wrapping_sub(1)), (reel, row + 1), (reel + 1, row)];
        sides.into_iter().filter(|&cell| self.has(cell))
    }

    /// The reels from the first that has an open cell to the last. Lines and ways start at the ends of these.
    #[inline]
    pub(crate) fn open_reels(&self) -> std::ops::Range<usize> {
        if self.closed.is_empty() {
            return 0..self.reels;
        }
        let open = self.all().0;
        let [first, last] = [open.iter().position(|&rows| rows != 0), open.iter().rposition(|&rows| rows != 0)];
        first.unwrap_or(0)..last.map_or(0, |last| last + 1)
    }

    /// Returns what a cell holds. A blank holds nothing.
    #[inline]
    pub fn value(&self, (reel, row): Cell) -> Value {
        if self.symbols[reel][row] == BLANK { Value::default() } else { self.values[reel][row] }
    }

    /// Leaves out each cell whose giant an earlier one of these cells is part of.
    #[inline]
    pub(crate) fn giants_once(&self, cells: impl Iterator<Item = Cell>) -> impl Iterator<Item = Cell> {
        let mut seen = 0;
        cells.filter(move |&(reel, row)| {
            let (giant, before) = (self.values[reel][row].giant_bit(), seen);
            seen |= giant;
            before & giant == 0
        })
    }

    /// A bit for each row of the reel that exists and shows `symbol`.
    #[inline(always)]
    pub(crate) fn rows_showing(&self, symbol: Symbol, reel: usize) -> u16 {
        let (column, height) = (&self.symbols[reel], self.heights[reel]);
        let half =
            |from: usize| rows_of(showing(u64::from_le_bytes(*column[from..].first_chunk().expect("16 rows")), symbol));
        ((half(0) | if height > 8 { half(8) << 8 } else { 0 }) & ((1 << (height % 32)) - 1)) as u16
    }

    /// Goes over the cells that show `symbol`, reel by reel from the top.
    #[inline(always)]
    pub fn cells_of(&self, symbol: Symbol) -> CellIter {
        let word = |reels: std::ops::Range<usize>| {
            reels.rev().fold(0, |word, reel| word << ROWS | u128::from(self.rows_showing(symbol, reel)))
        };
        CellIter::of_words(word(0..self.reels.min(8)), word(8..self.reels))
    }

    #[inline]
    pub fn set(&mut self, reel: usize, row: usize, symbol: Symbol, value: Value) {
        self.symbols[reel][row] = symbol;
        self.values[reel][row] = value;
    }

    #[inline]
    pub fn count_on_reel(&self, symbol: Symbol, reel: usize) -> u32 {
        self.symbols[reel].iter().map(|&shown| u8::from(shown == symbol)).sum::<u8>().into()
    }

    #[inline]
    pub fn count(&self, symbol: Symbol) -> u32 {
        // The rows are read eight at a time, because a kernel has just written them in that way.
        let is_tall = self.heights.iter().fold(0, |any, rows| any | rows.saturating_sub(1)) >= 8;
        let of_half = |from: usize| {
            let half = |column: &[Symbol; ROWS]| u64::from_le_bytes(*column[from..].first_chunk().expect("16 rows"));
            let by_row: u64 =
                self.symbols[..self.reels].iter().map(|column| showing(half(column), symbol) & EVERY_BYTE).sum();
            (by_row.wrapping_mul(EVERY_BYTE) >> 56) as u32
        };
        of_half(0) + if is_tall { of_half(8) } else { 0 }
    }

    pub fn blanks(&self) -> Cells {
        Cells(std::array::from_fn(|reel| if reel < self.reels { self.rows_showing(BLANK, reel) } else { 0 }))
            .without(&self.closed)
    }
}
