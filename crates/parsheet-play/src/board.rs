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
    pub fn iter(self) -> impl Iterator<Item = (usize, usize)> {
        (0..REELS).flat_map(move |reel| bits(self.0[reel].into()).map(move |row| (reel, row)))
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
        let heights = self.heights;
        (0..self.reels).flat_map(move |reel| (0..heights[reel].into()).map(move |row| (reel, row)))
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
        (0..self.reels).map(|reel| self.count_on_reel(symbol, reel)).sum()
    }

    /// The values on the cells that show `symbol`.
    #[inline]
    pub fn values_of(&self, symbol: Symbol) -> impl Iterator<Item = Value> {
        self.cells()
            .filter(move |&(reel, row)| self.symbols[reel][row] == symbol)
            .map(|(reel, row)| self.values[reel][row])
    }

    pub fn total(&self, symbol: Symbol) -> Option<Ratio> {
        self.values_of(symbol).try_fold(Ratio::ZERO, |total, value| total.add(value.amount))
    }

    /// The cells that exist and show nothing.
    pub fn blanks(&self) -> Cells {
        let mut blanks = Cells::default();
        self.cells()
            .filter(|&(reel, row)| self.symbols[reel][row] == BLANK)
            .for_each(|(reel, row)| blanks.insert(reel, row));
        blanks
    }
}
