//! The board of symbols that show, and sets of its cells.

use parsheet_model::limits::{REELS, ROWS};
use parsheet_model::{BLANK, Ratio, Symbol, Value};

/// A set of cells: for each reel, a bit for each row.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Cells(pub [u16; REELS]);

impl Cells {
    #[inline]
    pub fn contains(&self, reel: usize, row: usize) -> bool {
        self.0[reel] >> row & 1 == 1
    }

    #[inline]
    pub fn insert(&mut self, reel: usize, row: usize) {
        self.0[reel] |= 1 << row;
    }

    /// Removes a cell, and says whether it was there.
    #[inline]
    pub fn remove(&mut self, reel: usize, row: usize) -> bool {
        let was_there = self.contains(reel, row);
        self.0[reel] &= !(1 << row);
        was_there
    }

    #[inline]
    pub fn extend(&mut self, other: &Cells) {
        self.0.iter_mut().zip(other.0).for_each(|(rows, more)| *rows |= more);
    }

    pub fn is_empty(&self) -> bool {
        *self == Cells::default()
    }

    pub fn count(&self) -> u32 {
        self.0.iter().map(|rows| rows.count_ones()).sum()
    }

    /// Goes over the cells reel by reel, from the top.
    #[inline]
    pub fn iter(self) -> CellIter {
        let word = |first: usize| (0..8).fold(0, |word, reel| word | u128::from(self.0[first + reel]) << (ROWS * reel));
        CellIter { left: word(0), later: word(8), first: 0 }
    }
}

/// An iterator over cells, which are held as the bits of two words, eight reels to each.
#[derive(Clone)]
pub struct CellIter {
    left: u128,
    later: u128,
    first: usize,
}

impl CellIter {
    /// Removes a cell. It must be called before the iterator has been advanced.
    #[inline]
    pub(crate) fn remove(&mut self, reel: usize, row: usize) {
        *(if reel < 8 { &mut self.left } else { &mut self.later }) &= !(1 << (ROWS * (reel % 8) + row));
    }
}

impl From<CellIter> for Cells {
    #[inline]
    fn from(CellIter { left, later, .. }: CellIter) -> Cells {
        Cells(std::array::from_fn(|reel| (if reel < 8 { left } else { later } >> (ROWS * (reel % 8))) as u16))
    }
}

impl Iterator for CellIter {
    type Item = (usize, usize);

    #[inline(always)]
    fn next(&mut self) -> Option<(usize, usize)> {
        if self.left == 0 {
            (self.left, self.later, self.first) = (self.later, 0, 8);
        }
        let place = (self.left != 0).then(|| self.left.trailing_zeros() as usize)?;
        self.left &= self.left - 1;
        Some(((self.first + place / ROWS) % REELS, place % ROWS))
    }
}

/// Returns the places of the bits that are set, from the lowest.
#[inline(always)]
pub(crate) fn bits(mut mask: u64) -> impl Iterator<Item = usize> + Clone {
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
        Cells(self.heights.map(|rows| ((1u32 << (rows % 32)) - 1) as u16))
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
        CellIter { left: word(0..self.reels.min(8)), later: word(8..self.reels), first: 0 }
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

    /// Returns the sum of the values on the cells that show `symbol`, or `None` if it doesn't fit.
    pub fn total(&self, symbol: Symbol) -> Option<Ratio> {
        Ratio::sum(self.cells_of(symbol).map(|(reel, row)| self.values[reel][row].amount))
    }

    pub fn blanks(&self) -> Cells {
        Cells(std::array::from_fn(|reel| if reel < self.reels { self.rows_showing(BLANK, reel) } else { 0 }))
    }
}
