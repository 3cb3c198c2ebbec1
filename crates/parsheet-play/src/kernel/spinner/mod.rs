//! A kernel as the player uses it: landing by chance, modifiers, and handing the board over.

mod sift;

use super::reels::cut;
use super::screen::{AHEAD, Ahead, Wanted};
use super::settle::{Enter, Start};
use super::{Guard, Kernel, MOST_REELS, MOST_ROWS, Window};
use crate::board::{EVERY_BYTE, bits, rows_of, showing};
use crate::plain::{Spin, reveal};
use crate::{Board, Chance, Rng, Site};
use parsheet_model::{Modifier, Ratio, Reel, Slot, SpinStage, Stage, StageId, Symbol, Value};

/// Quiet spins are counted by their win in grains, if it is below this.
pub(crate) const QUIET_WINS: usize = 1 << 13;

pub(crate) struct KernelSpinner<'a> {
    slot: &'a Slot,
    id: StageId,
    stage: &'a SpinStage,
    kernel: &'a Kernel,
    /// For the stage's `each_spin` rules.
    guard: Guard,
    reads_hits: bool,
    window: Window,
    /// Set if the window holds the next spin to be played: whether a rule may fire on it.
    pending: Option<bool>,
    ahead: Box<Ahead>,
    /// For a mode's `given`, and the guard by which they were screened.
    tries: Box<Ahead>,
    tried_for: Guard,
    /// By modifier.
    revealed: Vec<Option<Symbol>>,
    /// By modifier and reel: the bytes of the cells that are kept.
    kept: Vec<[u64; MOST_REELS]>,
    valued: Vec<Symbol>,
    pool: sift::Pool,
}

#[inline]
fn paint(column: &mut u64, bytes: u64, symbol: Symbol) {
    *column = *column & !bytes | (EVERY_BYTE * u64::from(symbol)) & bytes;
}

impl<'a> KernelSpinner<'a> {
    pub fn new(slot: &'a Slot, id: StageId, stage: &'a SpinStage, kernel: &'a Kernel) -> KernelSpinner<'a> {
        let (mut window, grid) = (Window::default(), &slot.stages[id].grid);
        // A `for` can read the value of any cell, so none may be left from an earlier spin.
        let rules = || slot.stages.iter().flat_map(Stage::rules);
        let has_values = !slot.tables.is_empty()
            || rules().any(|rule| rule.change.as_ref().is_some_and(|change| change.value.is_some()));
        let reads_cells = has_values && rules().any(|rule| rule.cells.is_some());
        window.heights[..kernel.reels].copy_from_slice(&grid.sure_rows);
        KernelSpinner {
            slot,
            id,
            stage,
            kernel,
            guard: Guard::of(slot.stages[id].each_spin.iter().map(|rule| rule.when.as_ref())).unwrap_or(Guard::ALWAYS),
            reads_hits: slot.stages[id].needs.hits,
            window,
            pending: None,
            pool: sift::Pool::default(),
            ahead: Ahead::new(&grid.sure_rows),
            tries: Ahead::new(&grid.sure_rows),
            tried_for: Guard::ALWAYS,
            revealed: vec![None; stage.modifiers.len()],
            kept: vec![[0; MOST_REELS]; stage.modifiers.len()],
            valued: (0..slot.symbols.len() as Symbol)
                .filter(|&symbol| reads_cells || slot.tables_of(symbol).next().is_some())
                .collect(),
        }
    }

    /// Of the latest spin that was laid out.
    pub fn hits(&self) -> impl Iterator<Item = (usize, u32)> {
        self.kernel.hits(&self.window)
    }

    pub fn forget_stops(&mut self) {
        (self.ahead.next, self.tries.next, self.pending) = (AHEAD, AHEAD, None);
    }

    /// Ticks in a grain, if [`KernelSpinner::count_quiet`] can be used.
    pub fn quiet_grain(&self) -> Option<i64> {
        (self.kernel.stops_fix_spin && self.guard != Guard::ALWAYS).then_some(self.kernel.grain)
    }

    /// Plays up to `most` spins on which no rule can fire, and counts them by their win. Without a ladder, a spin whose
    /// cascade pays is left to the player too.
    pub fn count_quiet(
        &mut self,
        most: u64,
        ladder: Option<&[u64]>,
        by_win: &mut [u32; QUIET_WINS],
        rng: &mut Rng,
    ) -> u64 {
        let mut done = 0;
        while done < most && self.pending.is_none() {
            if self.ahead.next == AHEAD {
                self.kernel.draw_ahead(rng, &self.guard, ladder.map_or(Wanted::Wins, Wanted::Chains), &mut self.ahead);
            }
            let (ahead, window) = (&mut *self.ahead, &mut self.window);
            let first = ahead.next;
            ahead.next = AHEAD.min(first.saturating_add((most - done) as usize));
            for spin in first..ahead.next {
                if let Some(spins) = by_win.get_mut(ahead.wins[spin] as usize).filter(|_| ahead.loud[spin] == 0) {
                    *spins += 1;
                    continue;
                }
                let rules_may_fire = self.kernel.settle_ahead(ahead, spin, &self.guard, self.reads_hits, window);
                let climb = |sum: u64, (pay, rung): (&u64, &u64)| sum.saturating_add(pay.saturating_mul(*rung));
                let win = window.chain.iter().zip(ladder.unwrap_or_default()).fold(window.once, climb);
                let is_quiet = !rules_may_fire && (window.chain.is_empty() || ladder.is_some());
                let Some(spins) = by_win.get_mut(win as usize).filter(|_| is_quiet) else {
                    (self.pending, ahead.next) = (Some(rules_may_fire), spin + 1);
                    return done + (spin - first) as u64;
                };
                *spins += 1;
            }
            done += (ahead.next - first) as u64;
        }
        done
    }

    /// Plays up to `most` of the spins drawn ahead, while they are quiet and pay less than `room` ticks together.
    /// Gives their number, and their wins in ticks.
    #[inline]
    pub fn sum_quiet(&mut self, most: u32, room: i64) -> (u32, i64) {
        let (ahead, mut spins, mut ticks) = (&mut *self.ahead, 0, 0);
        while spins < most && self.pending.is_none() && ahead.is_quiet() {
            let with_next = ticks + i64::from(ahead.wins[ahead.next]) * self.kernel.grain;
            if with_next >= room {
                break;
            }
            (spins, ticks, ahead.next) = (spins + 1, with_next, ahead.next + 1);
        }
        (spins, ticks)
    }

    /// Throws away up to `most` spins that don't reach `guard`.
    pub fn skip(&mut self, guard: &Guard, most: u64, rng: &mut Rng) -> u64 {
        let mut done = 0;
        if std::mem::replace(&mut self.tried_for, *guard) != *guard && self.tries.next < AHEAD {
            self.kernel.screen(guard, Wanted::Nothing, &mut self.tries);
        }
        while done < most && self.pending.is_none() && self.kernel.stops_fix_spin {
            let tries = &mut *self.tries;
            if tries.next == AHEAD {
                self.kernel.draw_ahead(rng, guard, Wanted::Nothing, tries);
            }
            let quiet = tries.loud[tries.next..].iter().take_while(|&&loud| loud == 0).count();
            (tries.next, done) = (tries.next + quiet, done + quiet as u64);
            if tries.next < AHEAD {
                let reaches = self.kernel.run(Start::Stops(&tries.stops(tries.next)), guard, &mut self.window);
                (self.pending, tries.next, done) =
                    (reaches.then_some(true), tries.next + 1, done + u64::from(!reaches));
            }
        }
        done.min(most)
    }

    /// Says whether a rule may fire. The board is laid out only if something may read it, or it is `inspected`.
    #[inline]
    pub fn spin(
        &mut self,
        board: &mut Board,
        spin: &mut Spin,
        first: bool,
        inspected: bool,
        chance: &mut impl Chance,
    ) -> bool {
        let inspected = inspected || !self.slot.stages[self.id].finish.is_empty();
        let rules_may_fire = match (self.pending.take(), chance.bulk().filter(|_| self.kernel.stops_fix_spin)) {
            (Some(rules_may_fire), _) => rules_may_fire,
            (None, Some(rng)) => {
                if self.ahead.next == AHEAD {
                    self.kernel.draw_ahead(rng, &self.guard, Wanted::Wins, &mut self.ahead);
                }
                let (next, is_quiet) = (self.ahead.next, self.ahead.is_quiet());
                self.ahead.next += 1;
                if is_quiet && !inspected {
                    spin.chain.clear();
                    (spin.once, spin.drops) = (Ratio::whole(i64::from(self.ahead.wins[next]) * self.kernel.grain), 0);
                    return false;
                }
                self.kernel.settle_ahead(&self.ahead, next, &self.guard, self.reads_hits, &mut self.window)
            }
            (None, None) => match chance.sifter(self.id) {
                Some(rng) => self.sift(rng, first, chance),
                None => self.spin_by_picks(first, chance),
            },
        };
        let (window, grain) = (&self.window, self.kernel.grain);
        for (cells, column) in board.symbols.iter_mut().zip(&window.columns[..self.kernel.reels]) {
            cells[..MOST_ROWS].copy_from_slice(&column.to_le_bytes());
        }
        board.heights[..MOST_REELS].copy_from_slice(&window.heights);
        spin.chain.clear();
        spin.chain.extend(window.chain.iter().map(|&grains| Ratio::whole(grains as i64 * grain)));
        (spin.once, spin.drops) = (Ratio::whole(window.once as i64 * grain), window.drops);
        if !self.valued.is_empty() {
            let multiplied =
                !spin.chain.is_empty() && self.stage.cascade.as_ref().is_some_and(|c| c.final_multiplier.is_some());
            if rules_may_fire || inspected || multiplied {
                self.draw_values(board, multiplied, chance);
            }
        }
        rules_may_fire
    }

    fn draw_values(&self, board: &mut Board, multiplied: bool, chance: &mut impl Chance) {
        let columns = &self.window.columns[..self.kernel.reels];
        for &symbol in &self.valued {
            // A bit for each cell, reel by reel, so that there is one loop to mispredict.
            let of_reel = |(reel, &column): (usize, &u64)| rows_of(showing(column, symbol)) << (8 * reel);
            let mask = columns.iter().enumerate().map(of_reel).fold(0, |cells, rows| cells | rows);
            let cells = bits(mask).map(|cell| (cell / 8, cell % 8));
            let Some(table) = self.slot.values[usize::from(symbol)] else {
                cells.for_each(|(reel, row)| board.values[reel][row] = Value::default());
                continue;
            };
            let multiplying = multiplied
                .then(|| (self.window.chain.iter().sum::<u64>().max(1).ilog2() as u8, mask.count_ones().min(5) as u8));
            let (site, values) = (Site::Value { stage: self.id, table, multiplying }, &self.slot.tables[table]);
            cells.for_each(|(reel, row)| board.values[reel][row] = values.entries[chance.pick(site, &values.weights)]);
        }
    }

    fn spin_by_picks(&mut self, first: bool, chance: &mut impl Chance) -> bool {
        let (slot, id, stage) = (self.slot, self.id, self.stage);
        let set = &self.kernel.sets[chance.pick(Site::ReelSet { stage: id }, &stage.reels.weights)];
        let sources = &slot.reel_sets[set.set].reels;
        let window = &mut self.window;
        for (reel, heights) in slot.stages[id].grid.heights.iter().enumerate() {
            window.heights[reel] =
                heights.entries[chance.pick(Site::Height { stage: id, reel: reel as u8 }, &heights.weights)];
        }
        let mut stops = [0; MOST_REELS];
        for (reel, source) in sources.iter().enumerate() {
            let first_row = u8::from(set.under_top >> reel & 1 == 1);
            let column = match source {
                Reel::Strip(strip) => {
                    stops[reel] = match set.leaders[reel] {
                        leader if leader < reel => stops[leader],
                        _ => chance.pick(Site::Stop { stage: id, set: set.set, reel: reel as u8 }, &strip.weights),
                    };
                    let landed = set.reels[reel].landings[stops[reel]];
                    window.tops[reel] = landed.top;
                    landed.column
                }
                Reel::Cells(_) => (0..window.heights[reel] - first_row)
                    .fold(0, |column, row| column | u64::from(draw_cell(slot, id, set.set, reel, chance)) << (8 * row)),
            };
            window.columns[reel] = cut(column << (8 * first_row), window.heights[reel]);
        }
        if let Some((top, packed)) = &set.top {
            let stop = chance.pick(Site::Top { stage: id, set: set.set }, &top.strip.weights);
            window.top_of_top = stop as u32;
            for (&reel, symbol) in top.over.iter().zip(packed.above(stop + MOST_ROWS).to_le_bytes()) {
                window.columns[reel] |= u64::from(symbol);
            }
        }
        self.modify(first, chance);
        let revealed = &mut self.revealed;
        let reveals = stage.modifiers.iter().any(|modifier| matches!(modifier, Modifier::Reveal { .. }));
        let mut enter = |reel: usize, on_strip: Option<Symbol>| {
            let symbol = on_strip.unwrap_or_else(|| draw_cell(slot, id, set.set, reel, chance));
            (0..revealed.len()).fold(symbol, |symbol, index| reveal(id, stage, index, symbol, revealed, chance))
        };
        let enter = (reveals || !set.all_strips).then_some(&mut enter as Enter);
        self.kernel.run(Start::Landed { set, enter }, &self.guard, &mut self.window)
    }

    fn modify(&mut self, first: bool, chance: &mut impl Chance) {
        self.revealed.fill(None);
        for (index, modifier) in self.stage.modifiers.iter().enumerate() {
            for (reel, column) in self.window.columns[..self.kernel.reels].iter_mut().enumerate() {
                match *modifier {
                    Modifier::Expand(symbol) if showing(*column, symbol) != 0 => {
                        *column = cut(EVERY_BYTE * u64::from(symbol), self.window.heights[reel]);
                    }
                    Modifier::Stick(symbol) => {
                        let kept = &mut self.kept[index][reel];
                        paint(column, if first { 0 } else { *kept }, symbol);
                        *kept = showing(*column, symbol);
                    }
                    Modifier::Reveal { symbol, .. } if showing(*column, symbol) != 0 => {
                        let revealed = reveal(self.id, self.stage, index, symbol, &mut self.revealed, chance);
                        paint(column, showing(*column, symbol), revealed);
                    }
                    Modifier::Expand(_) | Modifier::Reveal { .. } => {}
                }
            }
        }
    }
}

fn draw_cell(slot: &Slot, stage: StageId, set: usize, reel: usize, chance: &mut impl Chance) -> Symbol {
    let Reel::Cells(table) = &slot.reel_sets[set].reels[reel] else { unreachable!("a strip gives its own symbols") };
    table.entries[chance.pick(Site::Cell { stage, set, reel: reel as u8 }, &table.weights)]
}
