//! Where symbols come from: landing the reels, filling gaps, and nudging.

use crate::cells::Cell;
use crate::visit::Latest;
use crate::{BLANK, Board, Cells, Chance, Site, Visit};
use parsheet_model::limits::{REELS, ROWS, STOPS};
use parsheet_model::{Diagnostic, Fault, Modifier, Ratio, Reel, Slot, SpinStage, Stage, StageId, Strip, Symbol, Value};
use smallvec::SmallVec;

/// The top reel's place among the reels.
const TOP: usize = REELS;

/// The reels of one stage. Where their strips stand is kept with the board.
#[derive(Clone, Copy)]
pub(crate) struct StageReels<'a> {
    pub slot: &'a Slot,
    pub id: StageId,
    pub stage: &'a SpinStage,
}

/// Returns the number that `hold` saves for a reel. It tells the reel set and the position, and is never 0.
pub fn held_position(set: usize, top: usize) -> Ratio {
    Ratio::whole((1 + top + STOPS * set) as i64)
}

/// Returns the reel set and the position that `hold` has saved for a reel, or `None` if the reel isn't held.
pub fn read_held_position(
    slot: &Slot,
    stage: &Stage,
    reel: usize,
    saved: Ratio,
) -> Result<Option<(usize, usize)>, Fault> {
    let place = saved.as_whole().and_then(|saved| usize::try_from(saved - 1).ok());
    let exists = |&(set, top): &(usize, usize)| {
        let source = slot.reel_sets.get(set).and_then(|set| set.reels.get(reel));
        matches!(source, Some(Reel::Strip(strip)) if top < strip.symbols.len())
    };
    let held = place.map(|place| (place / STOPS, place % STOPS)).filter(exists);
    if held.is_none() && !saved.is_zero() {
        let message = format!("reel {} is held at {saved}, which is no position of its strip", reel + 1);
        return Err(Diagnostic::error(stage.span, message).help("only `hold` can hold a reel; 0 releases it").into());
    }
    Ok(held)
}

impl StageReels<'_> {
    /// Starts a spin on this reel set, and draws the heights of the reels.
    pub(super) fn start(&self, board: &mut Board, set: usize, chance: &mut impl Chance) {
        let strips = &mut board.strips;
        (strips.set, strips.sets, strips.landings, strips.waiting) = (set, [set; REELS], [None; REELS], 0);
        strips.revealed.clear();
        strips.revealed.resize(self.stage.modifiers.len(), None);
        for (reel, heights) in self.slot.stages[self.id].grid.heights.iter().enumerate() {
            let site = Site::Height { stage: self.id, reel: reel as u8 };
            board.heights[reel] = heights.entries[chance.pick(site, &heights.weights)];
        }
    }

    /// Fixes where the held reels land, and releases them for the spin after. Returns a bit for each of them.
    pub(super) fn take_held(&self, board: &mut Board, visit: &mut Visit) -> Result<u16, Fault> {
        let (stage, mut held) = (&self.slot.stages[self.id], 0);
        for (first, reel) in
            stage.needs.holds.iter().flatten().flat_map(|&first| (0..board.reels).map(move |reel| (first, reel)))
        {
            let saved = std::mem::take(&mut visit.vars[first + reel]).amount;
            let Some((set, top)) = read_held_position(self.slot, stage, reel, saved)? else { continue };
            (board.strips.sets[reel], board.strips.landings[reel], held) = (set, Some(top as u32), held | 1 << reel);
        }
        Ok(held)
    }

    /// Lands every reel that has an open cell.
    pub(super) fn land(&self, board: &mut Board, chance: &mut impl Chance) {
        let set = &self.slot.reel_sets[board.strips.set];
        for reel in 0..set.reels.len() {
            board.symbols[reel] = [BLANK; ROWS];
            self.land_reel(board, reel, chance, |_, symbol, _| symbol);
        }
        if let Some(top) = &set.top {
            let stop = chance.pick(Site::Top { stage: self.id, set: board.strips.set }, &top.strip.weights);
            board.strips.tops[TOP] = stop;
            for (cell, symbol) in self.track(board, TOP).into_iter().zip(top.strip.downwards(stop)) {
                self.enter(board, cell, symbol, chance);
            }
        }
    }

    /// Fills the open cells of a reel from the top, or leaves the reel waiting if it has none. `shown` turns each symbol
    /// of the strip into the one that the board gets.
    #[inline]
    fn land_reel<C: Chance>(
        &self,
        board: &mut Board,
        reel: usize,
        chance: &mut C,
        shown: impl Fn(&mut Board, Symbol, &mut C) -> Symbol,
    ) {
        let (stage, index, closed) = (self.id, board.strips.sets[reel], board.closed.0[reel]);
        let set = &self.slot.reel_sets[index];
        let rows = (set.first_row(reel)..board.rows(reel).end).filter(|row| closed >> row & 1 == 0);
        if closed != 0 && rows.clone().next().is_none() {
            return board.strips.waiting |= 1 << reel;
        }
        board.strips.waiting &= !(1 << reel);
        match &set.reels[reel] {
            Reel::Strip(strip) => {
                let leader = set.leader(reel);
                let site = Site::Stop { stage, set: index, reel: leader as u8 };
                let draw = || strip.top(chance.pick(site, &strip.weights), &self.slot.stages[stage].grid) as u32;
                let mut position = *board.strips.landings[leader].get_or_insert_with(draw) as usize;
                board.strips.tops[reel] = position;
                for row in rows {
                    let symbol = shown(board, strip.symbols[position], chance);
                    self.enter(board, (reel, row), symbol, chance);
                    position = below(strip, position);
                }
                board.strips.belows[reel] = position;
            }
            Reel::Cells(table) => {
                let site = Site::Cell { stage, set: index, reel: reel as u8 };
                for row in rows {
                    let symbol = shown(board, table.entries[chance.pick(site, &table.weights)], chance);
                    self.enter(board, (reel, row), symbol, chance);
                }
            }
        }
    }

    /// Puts a symbol on the board, and draws its value.
    #[inline(always)]
    pub(super) fn enter(&self, board: &mut Board, (reel, row): Cell, symbol: Symbol, chance: &mut impl Chance) {
        board.set(reel, row, symbol, draw_value(self.slot, self.id, self.slot.values[usize::from(symbol)], chance));
    }

    /// Returns what the mystery modifiers make of a symbol that comes after the reels have landed.
    #[inline]
    fn revealed(&self, board: &mut Board, symbol: Symbol, chance: &mut impl Chance) -> Symbol {
        let revealed = &mut board.strips.revealed;
        (0..revealed.len()).fold(symbol, |symbol, index| reveal(self.id, self.stage, index, symbol, revealed, chance))
    }

    /// Returns the next symbol from above a reel, or from below it.
    #[inline]
    fn next(&self, board: &mut Board, reel: usize, from_above: bool, chance: &mut impl Chance) -> Symbol {
        let strips = &mut board.strips;
        let index = strips.sets.get(reel).copied().unwrap_or(strips.set);
        let set = &self.slot.reel_sets[index];
        let symbol = match (set.reels.get(reel), &set.top) {
            (Some(Reel::Cells(table)), _) => {
                table.entries[chance.pick(Site::Cell { stage: self.id, set: index, reel: reel as u8 }, &table.weights)]
            }
            (Some(Reel::Strip(strip)), _) if !from_above => {
                let position = strips.belows[reel];
                strips.belows[reel] = below(strip, position);
                strip.symbols[position]
            }
            (Some(Reel::Strip(strip)), _) | (None, Some(parsheet_model::TopReel { strip, .. })) => {
                strips.tops[reel] = above(strip, strips.tops[reel]);
                strip.symbols[strips.tops[reel]]
            }
            (None, None) => unreachable!("only a set with a top reel refills it"),
        };
        self.revealed(board, symbol, chance)
    }

    /// Lists the open cells of a reel, starting at the end that is refilled.
    #[inline]
    fn track(&self, board: &Board, reel: usize) -> SmallVec<[Cell; ROWS]> {
        let set = &self.slot.reel_sets[board.strips.set];
        let mut track: SmallVec<[Cell; ROWS]> = match &set.top {
            Some(top) if reel == TOP => top.over.iter().map(|&reel| (reel, 0)).collect(),
            _ => (set.first_row(reel)..board.rows(reel).end).map(|row| (reel, row)).collect(),
        };
        if self.stage.open.is_some() {
            track.retain(|&mut (reel, row)| !board.closed.contains(reel, row));
        }
        track
    }

    /// Lets cells fall into the gaps in `gone`, and returns the cells that have entered the board. A reel that has just
    /// opened lands as the others did.
    pub(super) fn refill(&self, board: &mut Board, gone: &Cells, chance: &mut impl Chance) -> Cells {
        let (set, mut entered) = (&self.slot.reel_sets[board.strips.set], Cells::default());
        for reel in (0..board.reels).filter(|&reel| gone.0[reel] != 0).chain(set.top.as_ref().map(|_| TOP)) {
            let track = self.track(board, reel);
            if reel != TOP && board.strips.waiting >> reel & 1 == 1 {
                self.land_reel(board, reel, chance, |board, symbol, chance| self.revealed(board, symbol, chance));
                entered.extend(&track.into_iter().collect());
                continue;
            }
            let mut gaps = track.len();
            for &(reel, row) in track.iter().rev().filter(|&&(reel, row)| !gone.contains(reel, row)) {
                gaps -= 1;
                board.set(track[gaps].0, track[gaps].1, board.symbols[reel][row], board.values[reel][row]);
            }
            for &cell in track[..gaps].iter().rev() {
                let symbol = self.next(board, reel, true, chance);
                self.enter(board, cell, symbol, chance);
                entered.insert(cell.0, cell.1);
            }
        }
        entered
    }

    /// Moves a reel's strip by one stop. Its cells move with it as they are, one leaves the board, and one enters.
    pub fn nudge(&self, board: &mut Board, latest: &mut Latest, reel: usize, is_down: bool, chance: &mut impl Chance) {
        let mut track = self.track(board, reel);
        if !is_down {
            track.reverse();
        }
        let Some(&entrance) = track.first() else { return };
        let mut flags = [&mut latest.keeping, &mut latest.changed, &mut latest.new];
        let leaving = track[track.len() - 1];
        flags.iter_mut().for_each(|cells| _ = cells.remove(reel, leaving.1));
        for pair in track.windows(2).rev() {
            let (from, to) = (pair[0].1, pair[1].1);
            board.set(reel, to, board.symbols[reel][from], board.values[reel][from]);
            for cells in &mut flags {
                if cells.remove(reel, from) {
                    cells.insert(reel, to);
                }
            }
        }
        let symbol = self.next(board, reel, is_down, chance);
        self.enter(board, entrance, symbol, chance);
        latest.new.insert(reel, entrance.1);
        let strips = &mut board.strips;
        match &self.slot.reel_sets[strips.sets[reel]].reels[reel] {
            Reel::Strip(strip) if is_down => strips.belows[reel] = above(strip, strips.belows[reel]),
            Reel::Strip(strip) => strips.tops[reel] = below(strip, strips.tops[reel]),
            Reel::Cells(_) => {}
        }
    }
}

#[inline]
fn above(strip: &Strip, position: usize) -> usize {
    position.checked_sub(1).unwrap_or(strip.symbols.len() - 1)
}

#[inline]
fn below(strip: &Strip, position: usize) -> usize {
    if position + 1 == strip.symbols.len() { 0 } else { position + 1 }
}

#[inline]
pub(crate) fn draw_value(slot: &Slot, stage: StageId, table: Option<usize>, chance: &mut impl Chance) -> Value {
    table.map_or_else(Value::default, |table| {
        let values = &slot.tables[table];
        values.entries[chance.pick(Site::Value { stage, table, multiplying: None }, &values.weights)]
    })
}

/// Returns what modifier `index` makes of `shown`. A mystery is drawn when it first shows, and holds for the spin.
pub(crate) fn reveal(
    id: StageId,
    stage: &SpinStage,
    index: usize,
    shown: Symbol,
    revealed: &mut [Option<Symbol>],
    chance: &mut impl Chance,
) -> Symbol {
    match &stage.modifiers[index] {
        Modifier::Reveal { symbol, becomes } if *symbol == shown => *revealed[index].get_or_insert_with(|| {
            becomes.entries[chance.pick(Site::Reveal { stage: id, modifier: index }, &becomes.weights)]
        }),
        _ => shown,
    }
}
