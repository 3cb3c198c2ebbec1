//! The grid and what lands on it.

use super::Symbol;
use crate::{Span, Table, Weights};

#[derive(Clone, Debug)]
pub struct Grid {
    /// By reel. A fixed height is a table of one entry.
    pub heights: Vec<Table<u8>>,
    /// By reel: its least height.
    pub sure_rows: Vec<u8>,
    /// The row in which the chosen stop shows.
    pub stop_row: usize,
}

impl Grid {
    #[inline]
    pub fn reels(&self) -> usize {
        self.heights.len()
    }

    pub fn is_fixed(&self) -> bool {
        self.heights.iter().all(|heights| heights.only().is_some())
    }

    pub fn most_rows(&self, reel: usize) -> u8 {
        self.heights[reel].possible().map(|(&height, _)| height).max().unwrap_or(0)
    }

    pub fn most_cells(&self) -> u32 {
        (0..self.reels()).map(|reel| u32::from(self.most_rows(reel))).sum()
    }
}

#[derive(Clone, Debug)]
pub struct ReelSet {
    pub name: String,
    pub span: Span,
    pub reels: Vec<Reel>,
}

#[derive(Clone, Debug)]
pub enum Reel {
    Strip(Strip),
    /// Every cell is drawn on its own.
    Cells(Table<Symbol>),
}

impl Reel {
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
    /// By stop.
    pub weights: Weights,
}

impl Strip {
    /// The position that shows in the top row when `stop` is chosen.
    pub fn top(&self, stop: usize, grid: &Grid) -> usize {
        (stop as isize - grid.stop_row as isize).rem_euclid(self.symbols.len() as isize) as usize
    }

    /// The symbols from position `top` downwards, without end.
    pub fn downwards(&self, top: usize) -> impl Iterator<Item = Symbol> {
        self.symbols[top..].iter().chain(self.symbols.iter().cycle()).copied()
    }
}
