//! A stage's reels and tables of symbols, prepared for landing.

use super::Tables;
use crate::board::{EMPTY, SymbolSet, place};
use crate::layout::{CellSet, Layout};
use crate::{Landing, TableId};
use parsheet_model::limits::REELS;
use parsheet_model::{Grid, Reel, ReelSet, Strip, Symbol, Table};

/// One reel set, as one stage lands it.
pub(crate) struct Reels<'a> {
    pub reels: Vec<ReelSource<'a>>,
    pub top: Option<TopSource<'a>>,
    /// The symbols that it can show, and a blank.
    pub symbols: SymbolSet,
    /// The heights, the stops and the top reel's stop, in that order. It is set if the stage lands by words.
    pub landing: Landing,
}

pub(crate) struct ReelSource<'a> {
    /// The table of its stops, or of its cells.
    pub table: TableId,
    /// The reel's strip. It has no symbols if each cell is a draw of its own.
    pub strip: &'a [Symbol],
    /// For each stop, the eight symbols from the top of the reel as the bytes of a word, and the position of the first.
    pub landings: Vec<(u64, u32)>,
    /// The reel whose stop this one shows.
    pub leader: usize,
    /// The place of that stop among the tables of the landing.
    pub stop: usize,
    /// The first row that the reel itself fills.
    pub first_row: usize,
}

pub(crate) struct TopSource<'a> {
    pub table: TableId,
    pub strip: &'a [Symbol],
    /// For each stop, the symbols of its cells.
    pub landings: Vec<[Symbol; REELS]>,
    /// Its cells, starting at the end that is refilled.
    pub track: Vec<u8>,
    pub cells: CellSet,
}

impl<'a> Reels<'a> {
    /// Equal tables of cells stay apart if `reels_differ`, which says that a symbol is worth more on some reels.
    pub fn new(set: &'a ReelSet, grid: &Grid, reels_differ: bool, layout: &Layout, tables: &mut Tables) -> Reels<'a> {
        let mut of_cells: Vec<(&Table<Symbol>, TableId)> = Vec::new();
        let window = |strip: &Strip, stop: usize| {
            let top = strip.top(stop, grid);
            let mut symbols = strip.downwards(top);
            (u64::from_le_bytes(std::array::from_fn(|_| symbols.next().unwrap_or(EMPTY))), top as u32)
        };
        let source = |(index, reel): (usize, &'a Reel)| {
            let (table, strip, landings) = match reel {
                Reel::Strip(strip) => {
                    let landings = (0..strip.symbols.len()).map(|stop| window(strip, stop)).collect();
                    // A reel of variable height is taken at its middle one.
                    let rows =
                        usize::from(grid.sure_rows.get(index).map_or(0, |least| (least + grid.most_rows(index)) / 2));
                    let shown = |stop: usize| {
                        strip.downwards(strip.top(stop, grid)).take(rows.saturating_sub(set.first_row(index))).collect()
                    };
                    (
                        tables.add_showing(&strip.weights, (0..strip.symbols.len()).map(shown)),
                        &strip.symbols[..],
                        landings,
                    )
                }
                Reel::Cells(cells) => {
                    let known = of_cells.iter().find(|(known, _)| *known == cells).filter(|_| !reels_differ);
                    let table = known.map_or_else(|| tables.of_symbols(reel.weighted()), |&(_, table)| table);
                    of_cells.push((cells, table));
                    (table, &[][..], Vec::new())
                }
            };
            ReelSource { table, strip, landings, leader: set.leader(index), stop: 0, first_row: set.first_row(index) }
        };
        let reels = set.reels.iter().enumerate().map(source).collect();
        let top = set.top.as_ref().map(|top| {
            let track: Vec<u8> = top.over.iter().map(|&reel| layout.cell(reel, 0) as u8).collect();
            let stops = || (0..top.strip.symbols.len()).map(|stop| top.strip.downwards(stop));
            let landings =
                stops().map(|mut symbols| std::array::from_fn(|_| symbols.next().unwrap_or(EMPTY))).collect();
            TopSource {
                table: tables
                    .add_showing(&top.strip.weights, stops().map(|symbols| symbols.take(track.len()).collect())),
                strip: &top.strip.symbols,
                landings,
                cells: track.iter().fold(0, |cells, cell| cells | 1 << cell),
                track,
            }
        });
        let of_top = top.iter().flat_map(|top| top.strip.iter().copied());
        let symbols = set
            .reels
            .iter()
            .flat_map(Reel::symbols)
            .chain(of_top)
            .fold(1 << EMPTY, |set, symbol| set | 1 << place(symbol));
        Reels { reels, top, symbols, landing: Landing::default() }
    }

    /// Lists the tables of a landing, which starts with those of the heights.
    pub fn plan_landing(&mut self, mut landing: Vec<TableId>, tables: &Tables) {
        for reel in 0..self.reels.len() {
            let ReelSource { table, strip, leader, .. } = self.reels[reel];
            self.reels[reel].stop = if leader < reel { self.reels[leader].stop } else { landing.len() };
            landing.extend((leader >= reel && !strip.is_empty()).then_some(table));
        }
        landing.extend(self.top.as_ref().map(|top| top.table));
        self.landing = Landing::new(landing, &tables.all);
    }
}
