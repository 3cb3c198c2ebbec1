//! Where symbols come from: landing the reels, and filling gaps.

use super::{Spinner, draw_value, reveal};
use crate::visit::Cell;
use crate::{BLANK, Board, Cells, Chance, Site};
use parsheet_model::limits::{REELS, ROWS};
use parsheet_model::{Reel, Strip, Symbol};
use smallvec::SmallVec;

/// The top reel's place among the reels.
const TOP: usize = REELS;

impl Spinner<'_> {
    pub(super) fn land(&mut self, board: &mut Board, chance: &mut impl Chance) {
        let (stage, grid) = (self.id, &self.slot.stages[self.id].grid);
        self.set = self.stage.reels.entries[chance.pick(Site::ReelSet { stage }, &self.stage.reels.weights)];
        self.revealed.fill(None);
        for (reel, heights) in grid.heights.iter().enumerate() {
            board.heights[reel] =
                heights.entries[chance.pick(Site::Height { stage, reel: reel as u8 }, &heights.weights)];
        }
        let set = &self.slot.reel_sets[self.set];
        for (reel, source) in set.reels.iter().enumerate() {
            board.symbols[reel] = [BLANK; ROWS];
            let rows = set.first_row(reel)..board.rows(reel).end;
            match source {
                Reel::Strip(strip) => {
                    let site = Site::Stop { stage, set: self.set, reel: reel as u8 };
                    self.tops[reel] = match set.leader(reel) {
                        leader if leader < reel => self.tops[leader],
                        _ => strip.top(chance.pick(site, &strip.weights), grid),
                    };
                    let mut position = self.tops[reel];
                    for row in rows {
                        self.enter(board, reel, row, strip.symbols[position], chance);
                        position = if position + 1 == strip.symbols.len() { 0 } else { position + 1 };
                    }
                }
                Reel::Cells(table) => {
                    let site = Site::Cell { stage, set: self.set, reel: reel as u8 };
                    for row in rows {
                        self.enter(board, reel, row, table.entries[chance.pick(site, &table.weights)], chance);
                    }
                }
            }
        }
        if let Some(top) = &set.top {
            self.tops[TOP] = chance.pick(Site::Top { stage, set: self.set }, &top.strip.weights);
            for (&reel, symbol) in top.over.iter().zip(top.strip.downwards(self.tops[TOP])) {
                self.enter(board, reel, 0, symbol, chance);
            }
        }
    }

    /// Puts a symbol on the board, and draws its value.
    #[inline(always)]
    pub(super) fn enter(&self, board: &mut Board, reel: usize, row: usize, symbol: Symbol, chance: &mut impl Chance) {
        board.set(reel, row, symbol, draw_value(self.slot, self.id, self.slot.values[usize::from(symbol)], chance));
    }

    fn next_above(&mut self, reel: usize, chance: &mut impl Chance) -> Symbol {
        let (set, top) = (&self.slot.reel_sets[self.set], &mut self.tops[reel]);
        let mut climb = |strip: &Strip| {
            *top = top.checked_sub(1).unwrap_or(strip.symbols.len() - 1);
            strip.symbols[*top]
        };
        match set.reels.get(reel) {
            None => climb(&set.top.as_ref().expect("only a set with a top reel refills it").strip),
            Some(Reel::Strip(strip)) => climb(strip),
            Some(Reel::Cells(table)) => {
                table.entries
                    [chance.pick(Site::Cell { stage: self.id, set: self.set, reel: reel as u8 }, &table.weights)]
            }
        }
    }

    /// Lets cells fall into the gaps in `gone`, and returns the cells that have entered the board.
    pub(super) fn refill(&mut self, board: &mut Board, gone: &Cells, chance: &mut impl Chance) -> Cells {
        let (set, mut entered) = (&self.slot.reel_sets[self.set], Cells::default());
        for reel in (0..board.reels).filter(|&reel| gone.0[reel] != 0).chain(set.top.as_ref().map(|_| TOP)) {
            // The track lists the reel's cells, starting at the end that is refilled.
            let track: SmallVec<[Cell; ROWS]> = match &set.top {
                Some(top) if reel == TOP => top.over.iter().map(|&reel| (reel, 0)).collect(),
                _ => (set.first_row(reel)..board.rows(reel).end).map(|row| (reel, row)).collect(),
            };
            let mut gaps = track.len();
            for &(reel, row) in track.iter().rev().filter(|&&(reel, row)| !gone.contains(reel, row)) {
                gaps -= 1;
                board.set(track[gaps].0, track[gaps].1, board.symbols[reel][row], board.values[reel][row]);
            }
            for &cell in track[..gaps].iter().rev() {
                let mut symbol = self.next_above(reel, chance);
                for index in 0..self.revealed.len() {
                    symbol = reveal(self.id, self.stage, index, symbol, &mut self.revealed, chance);
                }
                self.enter(board, cell.0, cell.1, symbol, chance);
                entered.insert(cell.0, cell.1);
            }
        }
        entered
    }
}
