//! The grid and what lands on it.

use crate::{Span, Symbol, Table, Weights};

/// The shape of the board, which is its number of reels and the rows that each shows.
#[derive(Clone, Debug, PartialEq)]
pub struct Grid {
    /// For each reel, the table from which its height is drawn. A fixed height is a table of one entry.
    pub heights: Vec<Table<u8>>,
    /// The least height of each reel, which is the number of rows that it is sure to have.
    pub sure_rows: Vec<u8>,
    /// The row in which the chosen stop shows.
    pub stop_row: usize,
}

impl Grid {
    #[inline]
    pub fn reels(&self) -> usize {
        self.heights.len()
    }

    /// Whether every reel always has the same height.
    pub fn is_fixed(&self) -> bool {
        self.heights.iter().all(|heights| heights.only().is_some())
    }

    pub fn most_rows(&self, reel: usize) -> u8 {
        self.heights[reel].possible().map(|(&height, _)| height).max().unwrap_or(0)
    }

    /// Whether every cell that the other may have is always in this one.
    pub fn holds(&self, other: &Grid) -> bool {
        other.reels() <= self.reels() && (0..other.reels()).all(|reel| other.most_rows(reel) <= self.sure_rows[reel])
    }

    pub fn most_cells(&self) -> u32 {
        (0..self.reels()).map(|reel| u32::from(self.most_rows(reel))).sum()
    }
}

#[derive(Clone, Debug)]
pub struct ReelSet {
    pub name: String,
    pub span: Span,
    /// The reels, of which a bonus stage has none. A linked reel has a copy of its leader's strip.
    pub reels: Vec<Reel>,
    /// The groups of reels that share one stop. The first reel of each group is its leader.
    pub linked: Vec<Vec<usize>>,
    pub top: Option<TopReel>,
}

/// A strip that lies across the first row of some reels.
#[derive(Clone, Debug)]
pub struct TopReel {
    /// The reels that it lies over, starting at the side from which it refills. The strip runs along them as an
    /// ordinary strip runs downwards.
    pub over: Vec<usize>,
    pub strip: Strip,
}

impl ReelSet {
    /// The reel whose stop this one shows.
    #[inline]
    pub fn leader(&self, reel: usize) -> usize {
        self.linked.iter().find(|group| group.contains(&reel)).map_or(reel, |group| group[0])
    }

    /// The first row that the reel's own strip fills.
    #[inline]
    pub fn first_row(&self, reel: usize) -> usize {
        self.top.as_ref().is_some_and(|top| top.over.contains(&reel)).into()
    }

    /// Whether the reels land independently.
    pub fn is_simple(&self) -> bool {
        self.linked.is_empty() && self.top.is_none()
    }
}

#[derive(Clone, Debug)]
pub enum Reel {
    Strip(Strip),
    /// Every cell is drawn on its own.
    Cells(Table<Symbol>),
}

impl Reel {
    /// Returns each stop of the strip, or each entry of the table, as its symbol and its weight.
    pub fn weighted(&self) -> impl Iterator<Item = (Symbol, u64)> + Clone {
        let (symbols, weights) = match self {
            Reel::Strip(strip) => (&strip.symbols, &strip.weights),
            Reel::Cells(table) => (&table.entries, &table.weights),
        };
        symbols.iter().copied().zip(weights.as_slice().iter().copied())
    }

    pub fn weight_of(&self, symbol: Symbol) -> u64 {
        self.weighted().filter(|stop| stop.0 == symbol).map(|stop| stop.1).sum()
    }

    /// The symbols that it can show.
    pub fn symbols(&self) -> Vec<Symbol> {
        let mut symbols = match self {
            Reel::Strip(strip) => strip.symbols.clone(),
            Reel::Cells(table) => table.possible().map(|(&symbol, _)| symbol).collect(),
        };
        symbols.sort_unstable();
        symbols.dedup();
        symbols
    }
}

#[derive(Clone, Debug)]
pub struct Strip {
    pub symbols: Vec<Symbol>,
    /// The weight of each stop.
    pub weights: Weights,
}

impl Strip {
    /// The position that shows in the top row when `stop` is chosen.
    #[inline]
    pub fn top(&self, stop: usize, grid: &Grid) -> usize {
        if stop >= grid.stop_row {
            return stop - grid.stop_row;
        }
        (stop as isize - grid.stop_row as isize).rem_euclid(self.symbols.len() as isize) as usize
    }

    /// The symbols from position `top` downwards, without end.
    pub fn downwards(&self, top: usize) -> impl Iterator<Item = Symbol> {
        self.symbols[top..].iter().chain(self.symbols.iter().cycle()).copied()
    }
}
