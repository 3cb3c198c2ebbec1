//! Sets of cells.

use parsheet_model::limits::{REELS, ROWS};

/// A reel and a row.
pub(crate) type Cell = (usize, usize);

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

    /// Returns those of the cells that aren't among the others.
    #[inline]
    pub fn without(self, others: &Cells) -> Cells {
        Cells(std::array::from_fn(|reel| self.0[reel] & !others.0[reel]))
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
    /// Takes the cells of the first eight reels, and those of the others, with sixteen bits for each reel.
    #[inline(always)]
    pub(crate) fn of_words(left: u128, later: u128) -> CellIter {
        CellIter { left, later, first: 0 }
    }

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

impl FromIterator<Cell> for Cells {
    #[inline]
    fn from_iter<I: IntoIterator<Item = Cell>>(cells: I) -> Cells {
        let mut set = Cells::default();
        cells.into_iter().for_each(|(reel, row)| set.insert(reel, row));
        set
    }
}
