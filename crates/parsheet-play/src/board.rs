//! The cells that show.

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

    /// Says whether it was there.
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

    /// Reel by reel, from the top.
    #[inline]
    pub fn iter(self) -> impl Iterator<Item = (usize, usize)> {
        let word = |first: usize| (0..8).fold(0u128, |word, reel| word | u128::from(self.0[first + reel]) << (ROWS * reel));
        let (mut left, mut later, mut first) = (word(0), word(8), 0);
        std::iter::from_fn(move || {
            if left == 0 {
                (left, later, first) = (later, 0, 8);
            }
            let place = (left != 0).then(|| left.trailing_zeros() as usize)?;
            left &= left - 1;
            Some((first + place / ROWS, place % ROWS))
        })
    }
}

/// The places of the bits that are set, rising.
#[inline(always)]
pub(crate) fn bits(mut mask: u64) -> impl Iterator<Item = usize> + Clone {
    std::iter::from_fn(move || {
        let place = (mask != 0).then(|| mask.trailing_zeros() as usize)?;
        mask &= mask - 1;
        Some(place)
    })
}

pub(crate) const EVERY_BYTE: u64 = 0x0101_0101_0101_0101;

/// The bytes of eight cells that show `symbol`, as 0xff.
#[inline]
pub(crate) fn showing(cells: u64, symbol: Symbol) -> u64 {
    let differences = cells ^ (EVERY_BYTE * u64::from(symbol));
    let low_bits = 0x7f * EVERY_BYTE;
    (!(((differences & low_bits) + low_bits) | differences | low_bits) >> 7) * 0xff
}

/// A bit for each of those bytes.
#[inline]
pub(crate) fn rows_of(bytes: u64) -> u64 {
    (bytes & EVERY_BYTE).wrapping_mul(0x0102_0408_1020_4080) >> 56
}

#[derive(Clone, Debug)]
pub struct Board {
    pub reels: usize,
    pub heights: [u8; REELS],
    /// By reel and row.
    pub symbols: [[Symbol; ROWS]; REELS],
    /// By reel and row. It means something only where the symbol has values.
    pub values: [[Value; ROWS]; REELS],
    /// What the spin that led here paid, in ticks, and its refills.
    pub win: Ratio,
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

    /// Every reel and row, reel by reel from the top.
    #[inline]
    pub fn cells(&self) -> impl Iterator<Item = (usize, usize)> + use<> {
        self.all().iter()
    }

    #[inline]
    pub fn all(&self) -> Cells {
        Cells(self.heights.map(|rows| ((1u32 << (rows % 32)) - 1) as u16))
    }

    /// The cells that exist and show `symbol`.
    #[inline]
    pub fn cells_of(&self, symbol: Symbol) -> Cells {
        let mut cells = self.all();
        for (rows, column) in cells.0.iter_mut().zip(&self.symbols).take(self.reels) {
            let column = u128::from_le_bytes(*column);
            let lower = if *rows > 0xff { rows_of(showing((column >> 64) as u64, symbol)) } else { 0 };
            *rows &= (rows_of(showing(column as u64, symbol)) | lower << 8) as u16;
        }
        cells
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
        let mut by_row = [0u8; ROWS];
        for column in &self.symbols[..self.reels] {
            by_row.iter_mut().zip(column).for_each(|(count, &shown)| *count += u8::from(shown == symbol));
        }
        by_row.iter().map(|&count| u32::from(count)).sum()
    }

    pub fn total(&self, symbol: Symbol) -> Option<Ratio> {
        Ratio::sum(self.cells_of(symbol).iter().map(|(reel, row)| self.values[reel][row].amount))
    }

    pub fn blanks(&self) -> Cells {
        self.cells_of(BLANK)
    }
}
