//! A kernel as the player uses it. It lands the reels by chance, applies the modifiers, and hands the board over.

mod pool;

use super::batch::{SpinBatch, Wanted};
use super::boards::{BATCH_SPINS, UNSCORED};
use super::reels::cut;
use super::single_spin::{Enter, FirstBoard};
use super::{Counts, Kernel, MOST_REELS, MOST_ROWS, Thresholds, Window};
use crate::board::{EVERY_BYTE, bits, rows_of, showing};
use crate::plain::{Spin, reveal};
use crate::{Board, Chance, Rng, Site, StopsGiven};
use parsheet_model::{Expr, Modifier, Ratio, Reel, Slot, SpinStage, Stage, StageId, Symbol, Value};

/// Win-only spins are counted by their win in grains, if it is below this.
pub(crate) const COUNTED_WINS: usize = 1 << 13;

/// Plays the spins of one stage with its kernel, for one player.
pub(crate) struct KernelSpinner<'a> {
    slot: &'a Slot,
    id: StageId,
    stage: &'a SpinStage,
    kernel: &'a Kernel,
    /// The counts that a board must reach before any of the stage's `each_spin` rules can fire.
    thresholds: Thresholds,
    reads_hits: bool,
    window: Window,
    /// Whether a rule may fire on the spin in the window. It is `None` unless that spin is still to be played.
    pending: Option<bool>,
    /// The batch from which natural spins are taken.
    batch: Box<SpinBatch>,
    /// The batch from which tries at a mode's `given` are taken.
    tries: Box<SpinBatch>,
    /// The thresholds by which `tries` was flagged.
    tried_for: Thresholds,
    /// How to draw the stops directly for the thresholds of each `given` that has come up, where that can be done.
    stops_given: Vec<(Thresholds, Option<StopsGiven>)>,
    /// What each modifier's mystery symbol is in this spin, once one has shown.
    revealed: Vec<Option<Symbol>>,
    /// A mask of the bytes of the cells that have stuck, by modifier and reel.
    kept: Vec<[u64; MOST_REELS]>,
    /// The symbols whose cells must be given a value.
    valued: Vec<Symbol>,
    pool: pool::Pool,
}

/// Puts the symbol in the cells that the mask `bytes` covers.
#[inline]
fn paint(column: &mut u64, bytes: u64, symbol: Symbol) {
    *column = *column & !bytes | (EVERY_BYTE * u64::from(symbol)) & bytes;
}

impl<'a> KernelSpinner<'a> {
    pub fn new(slot: &'a Slot, id: StageId, stage: &'a SpinStage, kernel: &'a Kernel) -> KernelSpinner<'a> {
        let (mut window, grid) = (Window::default(), &slot.stages[id].grid);
        // A `for` or a sum can read the value of any cell, so none may be left from an earlier spin.
        let rules = || slot.stages.iter().flat_map(Stage::rules);
        let has_values =
            !slot.tables.is_empty() || rules().any(|rule| rule.change().is_some_and(|change| change.value.is_some()));
        let mut parts = slot.stages.iter().flat_map(Stage::formulas).flat_map(|formula| formula.expr.parts());
        let given = slot.modes.iter().flat_map(|mode| &mode.entries.entries).filter_map(|entry| entry.given.as_ref());
        let is_sum = |part: &Expr| matches!(part, Expr::Sum(..));
        let has_sum = parts.any(is_sum) || given.flat_map(|given| given.expr.parts()).any(is_sum);
        let reads_cells = has_values && (has_sum || rules().any(|rule| rule.cells.is_some()));
        window.heights[..kernel.reels].copy_from_slice(&grid.sure_rows);
        KernelSpinner {
            slot,
            id,
            stage,
            kernel,
            thresholds: Thresholds::of(slot.stages[id].each_spin.iter().map(|rule| rule.when.as_ref()))
                .unwrap_or(Thresholds::ALWAYS),
            reads_hits: slot.stages[id].needs.hits,
            window,
            pending: None,
            pool: pool::Pool::default(),
            batch: SpinBatch::new(&grid.sure_rows),
            tries: SpinBatch::new(&grid.sure_rows),
            tried_for: Thresholds::ALWAYS,
            stops_given: Vec::new(),
            revealed: vec![None; stage.modifiers.len()],
            kept: vec![[0; MOST_REELS]; stage.modifiers.len()],
            valued: (0..slot.symbols.len() as Symbol)
                .filter(|&symbol| reads_cells || slot.tables_of(symbol).next().is_some())
                .collect(),
        }
    }

    /// Returns each win rule, with the number of boards on which it won in the latest spin that was laid out.
    pub fn hits(&self) -> impl Iterator<Item = (usize, u32)> {
        self.kernel.hits(&self.window)
    }

    /// Throws away every spin that has been drawn but not played.
    pub fn forget_stops(&mut self) {
        (self.batch.next, self.tries.next, self.pending) = (BATCH_SPINS, BATCH_SPINS, None);
    }

    /// Returns the ticks in a grain, if [`KernelSpinner::count_win_only`] can be used.
    pub fn win_only_grain(&self) -> Option<i64> {
        (self.kernel.stops_fix_spin && self.thresholds != Thresholds::ALWAYS).then_some(self.kernel.grain)
    }

    /// Plays up to `most` spins on which no rule can fire, counts them by their win, and returns their number. It stops
    /// at a spin that the player must play. Without a ladder, that includes any spin whose cascade pays.
    pub fn count_win_only(
        &mut self,
        most: u64,
        ladder: Option<&[u64]>,
        by_win: &mut [u32; COUNTED_WINS],
        rng: &mut Rng,
    ) -> u64 {
        let mut done = 0;
        while done < most && self.pending.is_none() {
            if self.batch.next == BATCH_SPINS {
                self.kernel.draw_batch(
                    rng,
                    &self.thresholds,
                    ladder.map_or(Wanted::Wins, Wanted::Chains),
                    &mut self.batch,
                );
            }
            let (batch, window) = (&mut *self.batch, &mut self.window);
            let first = batch.next;
            batch.next = BATCH_SPINS.min(first.saturating_add((most - done) as usize));
            for spin in first..batch.next {
                if let Some(spins) = by_win.get_mut(batch.wins[spin] as usize)
                    && batch.flags[spin] == 0
                {
                    *spins += 1;
                    continue;
                }
                let rules_may_fire =
                    self.kernel.play_from_batch(batch, spin, &self.thresholds, self.reads_hits, window);
                let climb = |sum: u64, (pay, rung): (&u64, &u64)| sum.saturating_add(pay.saturating_mul(*rung));
                let win = window.chain.iter().zip(ladder.unwrap_or_default()).fold(window.once, climb);
                let is_win_only = !rules_may_fire && (window.chain.is_empty() || ladder.is_some());
                let (true, Some(spins)) = (is_win_only, by_win.get_mut(win as usize)) else {
                    (self.pending, batch.next) = (Some(rules_may_fire), spin + 1);
                    return done + (spin - first) as u64;
                };
                *spins += 1;
            }
            done += (batch.next - first) as u64;
        }
        done
    }

    /// Plays up to `most` spins of the batch, while they are win-only and pay less than `room` ticks together. Returns
    /// their number, and the sum of their wins in ticks.
    #[inline]
    pub fn sum_win_only(&mut self, most: u32, room: i64) -> (u32, i64) {
        let (batch, mut spins, mut ticks) = (&mut *self.batch, 0, 0);
        while spins < most && self.pending.is_none() && batch.is_win_only() {
            let with_next = ticks + i64::from(batch.wins[batch.next]) * self.kernel.grain;
            if with_next >= room {
                break;
            }
            (spins, ticks, batch.next) = (spins + 1, with_next, batch.next + 1);
        }
        (spins, ticks)
    }

    /// Returns what each stop of each reel shows of these symbols, as a byte for each. Returns `None` if they are more
    /// than eight, or if spins aren't scored in batches.
    pub fn counts_by_stop(&self, symbols: &[Symbol]) -> Option<Vec<Vec<u64>>> {
        let packed = |counts: &Counts| symbols.iter().fold(0, |all, &of| all << 8 | u64::from(counts[usize::from(of)]));
        (self.kernel.plays_batches() && symbols.len() <= 8)
            .then(|| self.kernel.sets[0].reels.iter().map(|reel| reel.counts.iter().map(packed).collect()).collect())
    }

    /// Returns the win of the next spin in grains, and the sum of its stops' `counts`, unless it cascades.
    #[inline]
    pub fn peek(&mut self, counts: &[Vec<u64>], rng: &mut Rng) -> Option<(u32, u64)> {
        if self.batch.next == BATCH_SPINS {
            self.kernel.draw_batch(rng, &self.thresholds, Wanted::Wins, &mut self.batch);
        }
        let SpinBatch { stops, wins, flags, next, .. } = &*self.batch;
        let shown = counts.iter().zip(stops).map(|(counts, stops)| counts[stops[*next] as usize]);
        (flags[*next] & UNSCORED == 0).then(|| (wins[*next], shown.sum()))
    }

    /// Drops the spin that has been peeked at.
    #[inline]
    pub fn pass_over(&mut self) {
        self.batch.next += 1;
    }

    /// Throws away up to `most` spins that don't reach the thresholds, and returns their number.
    pub fn skip(&mut self, thresholds: &Thresholds, most: u64, rng: &mut Rng) -> u64 {
        let mut done = 0;
        if std::mem::replace(&mut self.tried_for, *thresholds) != *thresholds && self.tries.next < BATCH_SPINS {
            self.kernel.score_batch(thresholds, Wanted::Nothing, &mut self.tries);
        }
        if self.kernel.draws_given_directly && self.land_given(thresholds, rng) {
            return 0;
        }
        while done < most && self.pending.is_none() && self.kernel.stops_fix_spin {
            let tries = &mut *self.tries;
            if tries.next == BATCH_SPINS {
                self.kernel.draw_batch(rng, thresholds, Wanted::Nothing, tries);
            }
            let unflagged = tries.flags[tries.next..].iter().take_while(|&&flags| flags == 0).count();
            (tries.next, done) = (tries.next + unflagged, done + unflagged as u64);
            if tries.next < BATCH_SPINS {
                let reaches =
                    self.kernel.run(FirstBoard::Stops(&tries.stops(tries.next)), thresholds, &mut self.window);
                (self.pending, tries.next, done) =
                    (reaches.then_some(true), tries.next + 1, done + u64::from(!reaches));
            }
        }
        done.min(most)
    }

    /// Puts a spin in the window that shows enough of the thresholds' symbols, and says whether that could be done.
    fn land_given(&mut self, thresholds: &Thresholds, rng: &mut Rng) -> bool {
        if !self.stops_given.iter().any(|known| known.0 == *thresholds) {
            self.stops_given.push((*thresholds, self.kernel.stops_given(self.slot, thresholds)));
        }
        let Some((_, Some(given))) = self.stops_given.iter().find(|known| known.0 == *thresholds) else { return false };
        let mut stops = [0; MOST_REELS];
        given.draw(rng, |reel, stop| stops[reel] = stop);
        self.kernel.run(FirstBoard::Stops(&stops), thresholds, &mut self.window);
        self.pending = Some(true);
        true
    }

    /// Plays a spin, and says whether a rule may fire on it. The board is laid out only if something may read it, or if
    /// it is `inspected`.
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
        let rules_may_fire = match (self.pending.take(), chance.bulk()) {
            (Some(rules_may_fire), _) => rules_may_fire,
            (None, Some(rng)) if self.kernel.stops_fix_spin => {
                if self.batch.next == BATCH_SPINS {
                    self.kernel.draw_batch(rng, &self.thresholds, Wanted::Wins, &mut self.batch);
                }
                let (next, is_win_only) = (self.batch.next, self.batch.is_win_only());
                self.batch.next += 1;
                if is_win_only && !inspected {
                    spin.chain.clear();
                    (spin.once, spin.drops) = (Ratio::whole(i64::from(self.batch.wins[next]) * self.kernel.grain), 0);
                    return false;
                }
                self.kernel.play_from_batch(&self.batch, next, &self.thresholds, self.reads_hits, &mut self.window)
            }
            (None, _) => match chance.pool_generator(self.id) {
                Some(rng) => self.spin_from_pool(rng, first, chance),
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

    /// Draws the values of the final board. `multiplied` says whether a final multiplier applies to the spin's chain.
    fn draw_values(&self, board: &mut Board, multiplied: bool, chance: &mut impl Chance) {
        let columns = &self.window.columns[..self.kernel.reels];
        for &symbol in &self.valued {
            // The mask has a bit for each cell, reel by reel, so that there is only one loop to mispredict.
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

    /// Plays a spin whose every choice goes through [`Chance::pick`], and says whether a rule may fire on it.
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
        self.kernel.run(FirstBoard::Landed { set, enter }, &self.thresholds, &mut self.window)
    }

    /// Applies the stage's modifiers to the window. Nothing has stuck yet on the `first` spin of a visit.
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
