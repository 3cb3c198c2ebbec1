//! Moves cells along their reels: falling into gaps, and nudging.

use super::Run;
use crate::Host;
use crate::layout::CellSet;
use crate::program::{ReelSource, Reels, TopSource};
use parsheet_model::limits::{REELS, ROWS};
use parsheet_model::{Fault, Formula, Symbol};
use parsheet_play::bits;
use parsheet_play::plain::held_position;
use smallvec::SmallVec;

/// The cells of a reel, starting at the end where symbols enter.
type Track = SmallVec<[u8; ROWS]>;

#[inline(always)]
fn above(strip: &[Symbol], position: u32) -> u32 {
    if position == 0 { strip.len() as u32 - 1 } else { position - 1 }
}

#[inline(always)]
fn below(strip: &[Symbol], position: u32) -> u32 {
    if position as usize + 1 == strip.len() { 0 } else { position + 1 }
}

impl<'a, H: Host> Run<'_, 'a, H> {
    /// Lets cells fall into the gaps in `gone`, and records the cells that have entered as the new ones.
    #[inline(never)]
    pub(super) fn refill(&mut self, gone: CellSet) {
        let reels = self.reels(self.frame.board.strips.set);
        let on_top = reels.top.as_ref().map_or(0, |top| top.cells);
        self.frame.board.valued &= !gone;
        let mut new = match self.program.lands_by_words {
            true => self.refill_words(reels, gone & !on_top),
            false => self.refill_cells(gone),
        };
        if let Some(top) = reels.top.as_ref().filter(|_| gone & on_top != 0) {
            new |= self.refill_top(top, gone);
        }
        self.frame.spin.cells.new = new;
        self.frame.board.index(self.game.level, self.game.slot.symbols.len());
    }

    /// Takes each gap in turn from the top. The bytes above it move down by one, and a symbol enters.
    #[inline(always)]
    fn refill_words(&mut self, reels: &Reels, gone: CellSet) -> CellSet {
        let mut new = 0;
        for cell in bits(gone) {
            let (reel, source) = (cell / 8, &reels.reels[cell / 8]);
            let symbol = self.next_from_above(reel, source);
            let (board, entrance) = (&mut self.frame.board, 8 * reel + source.first_row);
            let bytes: &mut [u8; 8] = &mut board.symbols.as_chunks_mut().0[reel];
            let (word, first) = (u64::from_le_bytes(*bytes), 8 * source.first_row);
            let moving = u64::MAX >> (56 - 8 * (cell % 8)) & u64::MAX << first;
            *bytes = (word & !moving | (word >> first << 8 | u64::from(symbol)) << first & moving).to_le_bytes();
            let falling = (1 << cell) - (1 << entrance);
            new |= (new & falling) << 1 | 1 << entrance;
            if board.valued & falling != 0 {
                board.values.copy_within(entrance..cell, entrance + 1);
                board.valued = board.valued & !falling | (board.valued & falling) << 1;
            }
        }
        new
    }

    #[inline(never)]
    fn refill_cells(&mut self, gone: CellSet) -> CellSet {
        let mut new = 0;
        for reel in (0..self.frame.board.reels).filter(|&reel| gone & self.game.layout.of_reel(reel) != 0) {
            if self.frame.board.strips.waiting >> reel & 1 == 1 {
                new |= self.land_reel(reel, Self::revealed);
                continue;
            }
            let (source, track) = self.track(reel);
            for &cell in track[..self.fall(&track, gone)].iter().rev() {
                self.frame.board.symbols[usize::from(cell)] = self.next_from_above(reel, source);
                new |= 1 << cell;
            }
        }
        new
    }

    #[inline(always)]
    fn refill_top(&mut self, top: &TopSource, gone: CellSet) -> CellSet {
        let (closed, mut open, mut new) = (self.frame.board.closed, Track::new(), 0);
        let track = if closed == 0 {
            &top.track[..]
        } else {
            open.extend(top.track.iter().copied().filter(|cell| closed >> cell & 1 == 0));
            &open[..]
        };
        for &cell in track[..self.fall(track, gone)].iter().rev() {
            let position = &mut self.frame.board.strips.tops[REELS];
            *position = above(top.strip, *position);
            let symbol = top.strip[*position as usize];
            self.frame.board.symbols[usize::from(cell % 64)] = self.revealed(symbol);
            new |= 1 << cell;
        }
        new
    }

    /// Moves the cells of a track that stay to its far end, and returns the number of gaps that this leaves.
    #[inline(always)]
    fn fall(&mut self, track: &[u8], gone: CellSet) -> usize {
        let (board, mut gaps) = (&mut self.frame.board, track.len());
        for from in track.iter().rev().map(|&cell| usize::from(cell % 64)) {
            // A cell that goes is moved too, to spare a branch, and the next one overwrites it.
            let to = usize::from(track[gaps - 1] % 64);
            board.symbols[to] = board.symbols[from];
            if board.valued >> from & 1 == 1 {
                (board.values[to], board.valued) = (board.values[from], board.valued & !(1 << from) | 1 << to);
            }
            gaps -= usize::from(gone >> from & 1 == 0);
        }
        gaps
    }

    /// Returns where a reel's symbols come from, and its open cells from the top.
    fn track(&self, reel: usize) -> (&'a ReelSource<'a>, Track) {
        let (board, layout) = (&self.frame.board, &self.game.layout);
        let first_row = self.reels(board.strips.set).reels[reel].first_row;
        let cells = board.open() & layout.of_reel(reel) & !layout.first_rows(first_row);
        (&self.reels(board.strips.sets[reel] as usize).reels[reel], bits(cells).map(|cell| cell as u8).collect())
    }

    #[inline(always)]
    fn next_from_above(&mut self, reel: usize, source: &ReelSource) -> Symbol {
        let symbol = if source.strip.is_empty() {
            self.host.pick(source.table) as Symbol
        } else {
            let position = &mut self.frame.board.strips.tops[reel];
            *position = above(source.strip, *position);
            source.strip[*position as usize]
        };
        self.revealed(symbol)
    }

    /// Moves the strip of the reel in hand. Its cells move with it as they are, and those that enter are new.
    #[inline(never)]
    pub(super) fn nudge(&mut self, formula: &Formula) -> Result<(), Fault> {
        let (stops, reel) = (formula.stops(&self.view())?, self.game.layout.reel(self.frame.loops.cell));
        let (source, mut track) = self.track(reel);
        if stops < 0 {
            track.reverse();
        }
        let Some(entrance) = track.first().map(|&cell| usize::from(cell)) else { return Ok(()) };
        for _ in 0..stops.abs() {
            let (board, cells) = (&mut self.frame.board, &mut self.frame.spin.cells);
            for [from, to] in track.array_windows().rev().map(|pair| pair.map(usize::from)) {
                board.set_content(to, board.content(from));
                for flags in [&mut cells.keeping, &mut cells.changed, &mut cells.new] {
                    *flags = *flags & !(1 << to) | (*flags >> from & 1) << to;
                }
            }
            let bit: CellSet = 1 << entrance;
            (cells.keeping, cells.changed, cells.new) = (cells.keeping & !bit, cells.changed & !bit, cells.new | bit);
            let (strip, strips) = (source.strip, &mut board.strips);
            let symbol = if strip.is_empty() {
                self.host.pick(source.table) as Symbol
            } else if stops > 0 {
                (strips.tops[reel], strips.belows[reel]) =
                    (above(strip, strips.tops[reel]), above(strip, strips.belows[reel]));
                strip[strips.tops[reel] as usize]
            } else {
                strips.tops[reel] = below(strip, strips.tops[reel]);
                let next = below(strip, strips.belows[reel]);
                strip[std::mem::replace(&mut strips.belows[reel], next) as usize]
            };
            let symbol = self.revealed(symbol);
            self.frame.board.put(entrance, symbol);
        }
        Ok(())
    }

    /// Saves where the strip of the reel in hand stands, in that reel's variable among those from `first`.
    #[inline(never)]
    pub(super) fn hold_reel(&mut self, first: usize) {
        let (reel, strips) = (self.game.layout.reel(self.frame.loops.cell), &self.frame.board.strips);
        self.frame.visit.vars[first + reel] =
            held_position(strips.sets[reel] as usize, strips.tops[reel] as usize).into();
    }
}
