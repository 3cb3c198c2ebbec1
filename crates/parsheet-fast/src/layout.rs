//! Where each cell of the grid lies among the 64 bits of a word.

use parsheet_model::Slot;
use parsheet_model::limits::REELS;

/// A set of cells, with a bit for each.
pub(crate) type CellSet = u64;

/// The numbering of the cells, which all the stages of a slot share. Cell `reel * stride + row` has that bit of a set.
pub(crate) struct Layout {
    /// The number of bits that each reel has. It is 8 wherever the grids allow, so that a reel's symbols are one word.
    pub stride: usize,
    /// The reel of each cell. A bit past the last reel that fits has the number of those reels.
    reels: [u8; 65],
    /// For each number of reels, the cells of so many from the left.
    first_reels: [CellSet; REELS + 2],
    pub top_row: CellSet,
    /// The last bit of every reel.
    pub last_row: CellSet,
}

/// Returns the set of the first `count` cells.
#[inline(always)]
pub(crate) fn first_cells(count: usize) -> CellSet {
    if count >= 64 { u64::MAX } else { (1 << count) - 1 }
}

impl Layout {
    /// Returns `None` if the most reels of any stage, times the most rows, are over 64.
    pub fn new(slot: &Slot) -> Option<Layout> {
        let grids = || slot.stages.iter().map(|stage| &stage.grid);
        let reels = grids().map(|grid| grid.reels()).max()?;
        let rows = usize::from(grids().flat_map(|grid| (0..grid.reels()).map(|reel| grid.most_rows(reel))).max()?);
        let stride = if reels <= 8 { rows.max(8) } else { rows };
        let fitting = (64 / stride).min(REELS);
        let top_row = (0..fitting).fold(0, |row, reel| row | 1 << (reel * stride));
        (reels <= fitting).then(|| Layout {
            stride,
            reels: std::array::from_fn(|cell| (cell / stride).min(fitting) as u8),
            first_reels: std::array::from_fn(|count| first_cells(count.min(fitting) * stride)),
            top_row,
            last_row: top_row << (stride - 1),
        })
    }

    #[inline(always)]
    pub fn reel(&self, cell: usize) -> usize {
        self.reels[cell].into()
    }

    #[inline(always)]
    pub fn row(&self, cell: usize) -> usize {
        cell - self.reel(cell) * self.stride
    }

    #[inline(always)]
    pub fn cell(&self, reel: usize, row: usize) -> usize {
        reel * self.stride + row
    }

    /// Returns the set of one cell, which is empty if no grid has that cell.
    #[inline]
    pub fn only(&self, reel: usize, row: usize) -> CellSet {
        if reel < self.reel(64) && row < self.stride { 1 << self.cell(reel, row) } else { 0 }
    }

    /// Returns the cells of the first `count` reels.
    #[inline(always)]
    pub fn first_reels(&self, count: usize) -> CellSet {
        self.first_reels[count.min(REELS + 1)]
    }

    /// Returns the cells of the first `count` rows.
    #[inline]
    pub fn first_rows(&self, count: usize) -> CellSet {
        self.top_row.wrapping_mul(first_cells(count.min(self.stride)))
    }

    #[inline(always)]
    pub fn of_reel(&self, reel: usize) -> CellSet {
        self.first_reels[reel + 1] ^ self.first_reels[reel]
    }

    /// Returns the cells of a reel of this height.
    #[inline(always)]
    pub fn column(&self, reel: usize, height: usize) -> CellSet {
        ((1 << height) - 1) << (reel * self.stride)
    }

    /// Returns the last bit of each reel that has one of these cells. Adding to a reel's other bits carries into it.
    #[inline(always)]
    pub fn reels_with(&self, cells: CellSet) -> CellSet {
        let others = self.last_row - self.top_row;
        (((cells & others) + others) | cells) & self.last_row
    }

    /// Returns all that shares a side with one of these cells. Some of that may be off the board.
    #[inline]
    pub fn sides(&self, cells: CellSet) -> CellSet {
        (cells & !self.top_row) >> 1 | (cells & !self.last_row) << 1 | cells >> self.stride | cells << self.stride
    }
}
