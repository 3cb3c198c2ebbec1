//! A spin by the rules as they are written down: a board, loops, no tricks.

mod score;

pub use score::{Award, score};

use crate::{BLANK, Board, Cells, Chance, Observer, Site};
use parsheet_model::limits::{REELS, ROWS};
use parsheet_model::{Diagnostic, Fault, Modifier, Ratio, Reel, Slot, SpinStage, StageId, Symbol, Value};

/// What the win rules paid in one spin, in ticks, before the ladder and all other multipliers of the stage.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Spin {
    /// By the cascading rules, on each board that won.
    pub chain: Vec<Ratio>,
    /// By the other rules, on the final board.
    pub once: Ratio,
    pub drops: u32,
}

/// The cells that a visit's `stick` modifiers keep.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Kept(pub Vec<KeptCell>);

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct KeptCell {
    pub reel: u8,
    pub row: u8,
    pub modifier: usize,
    pub value: Value,
}

/// Plays the spins of one stage.
pub struct Spinner<'a> {
    slot: &'a Slot,
    id: StageId,
    stage: &'a SpinStage,
    set: usize,
    tops: [usize; REELS],
    /// By modifier: what a mystery symbol is in this spin, once one has shown.
    revealed: Vec<Option<Symbol>>,
}

impl<'a> Spinner<'a> {
    pub fn new(slot: &'a Slot, id: StageId, stage: &'a SpinStage) -> Spinner<'a> {
        Spinner { slot, id, stage, set: 0, tops: [0; REELS], revealed: vec![None; stage.modifiers.len()] }
    }

    pub fn spin(
        &mut self,
        board: &mut Board,
        kept: &mut Kept,
        spin: &mut Spin,
        chance: &mut impl Chance,
        observer: &mut impl Observer,
    ) -> Result<(), Fault> {
        self.land(board, chance);
        self.modify(board, kept, chance);
        spin.chain.clear();
        spin.drops = 0;
        while let Some(cascade) = &self.stage.cascade {
            let (paid, winning) = self.pay(cascade.remove.iter().copied(), board, Some(spin.drops), observer)?;
            if paid.is_zero() {
                break;
            }
            spin.chain.push(paid);
            if spin.drops == cascade.max_drops {
                break;
            }
            self.refill(board, &winning, chance);
            spin.drops += 1;
        }
        spin.once = self.pay(self.stage.paid_once(), board, None, observer)?.0;
        Ok(())
    }

    fn land(&mut self, board: &mut Board, chance: &mut impl Chance) {
        let (stage, grid) = (self.id, &self.slot.grid);
        self.set = self.stage.reels.entries[chance.pick(Site::ReelSet { stage }, &self.stage.reels.weights)];
        self.revealed.fill(None);
        for (reel, heights) in grid.heights.iter().enumerate() {
            board.heights[reel] =
                heights.entries[chance.pick(Site::Height { stage, reel: reel as u8 }, &heights.weights)];
        }
        for (reel, source) in self.slot.reel_sets[self.set].reels.iter().enumerate() {
            board.symbols[reel] = [BLANK; ROWS];
            match source {
                Reel::Strip(strip) => {
                    let stop = chance.pick(Site::Stop { stage, set: self.set, reel: reel as u8 }, &strip.weights);
                    self.tops[reel] = strip.top(stop, grid);
                    for (row, symbol) in board.rows(reel).zip(strip.downwards(self.tops[reel])) {
                        self.enter(board, reel, row, symbol, chance);
                    }
                }
                Reel::Cells(_) => {
                    for row in board.rows(reel) {
                        let symbol = self.next_above(reel, chance);
                        self.enter(board, reel, row, symbol, chance);
                    }
                }
            }
        }
    }

    /// A symbol draws its value as it enters the board.
    fn enter(&self, board: &mut Board, reel: usize, row: usize, symbol: Symbol, chance: &mut impl Chance) {
        board.set(reel, row, symbol, draw_value(self.slot, self.id, self.slot.values[usize::from(symbol)], chance));
    }

    fn next_above(&mut self, reel: usize, chance: &mut impl Chance) -> Symbol {
        match &self.slot.reel_sets[self.set].reels[reel] {
            Reel::Strip(strip) => {
                self.tops[reel] = self.tops[reel].checked_sub(1).unwrap_or(strip.symbols.len() - 1);
                strip.symbols[self.tops[reel]]
            }
            Reel::Cells(table) => {
                table.entries
                    [chance.pick(Site::Cell { stage: self.id, set: self.set, reel: reel as u8 }, &table.weights)]
            }
        }
    }

    fn modify(&mut self, board: &mut Board, kept: &mut Kept, chance: &mut impl Chance) {
        for (index, modifier) in self.stage.modifiers.iter().enumerate() {
            match *modifier {
                Modifier::Expand(symbol) => expand(board, symbol),
                Modifier::Stick(symbol) => stick(board, symbol, index, kept),
                Modifier::Reveal { symbol, .. } => {
                    for (reel, row) in board.cells() {
                        if board.symbols[reel][row] == symbol {
                            let revealed = reveal(self.id, self.stage, index, symbol, &mut self.revealed, chance);
                            self.enter(board, reel, row, revealed, chance);
                        }
                    }
                }
            }
        }
    }

    /// What the rules pay together, in ticks, and their winning cells.
    fn pay(
        &self,
        rules: impl Iterator<Item = usize>,
        board: &Board,
        drop: Option<u32>,
        observer: &mut impl Observer,
    ) -> Result<(Ratio, Cells), Fault> {
        let (mut paid, mut winning) = (Ratio::ZERO, Cells::default());
        for index in rules {
            let rule = &self.slot.win_rules[index];
            let amount = score(rule, board, &mut |award| {
                winning.extend(&award.cells);
                observer.award(index, drop, award);
            });
            let add = |amount: Ratio| {
                if amount.is_zero() { Some(paid) } else { paid.add(self.slot.to_ticks(amount)?.mul(rule.unit)?) }
            };
            paid = amount.and_then(add).ok_or_else(|| Diagnostic::overflow(rule.span))?;
        }
        Ok((paid, winning))
    }

    fn refill(&mut self, board: &mut Board, gone: &Cells, chance: &mut impl Chance) {
        for reel in 0..board.reels {
            let mut gaps = board.rows(reel).end;
            for row in board.rows(reel).rev().filter(|&row| !gone.contains(reel, row)) {
                gaps -= 1;
                board.set(reel, gaps, board.symbols[reel][row], board.values[reel][row]);
            }
            for row in (0..gaps).rev() {
                let mut symbol = self.next_above(reel, chance);
                for index in 0..self.revealed.len() {
                    symbol = reveal(self.id, self.stage, index, symbol, &mut self.revealed, chance);
                }
                self.enter(board, reel, row, symbol, chance);
            }
        }
    }
}

#[inline]
pub(crate) fn draw_value(slot: &Slot, stage: StageId, table: Option<usize>, chance: &mut impl Chance) -> Value {
    table.map_or_else(Value::default, |table| {
        let values = &slot.tables[table];
        values.entries[chance.pick(Site::Value { stage, table, multiplying: None }, &values.weights)]
    })
}

/// What modifier `index` makes of `shown`. A mystery is drawn when it first shows, and holds for the spin.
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

fn expand(board: &mut Board, symbol: Symbol) {
    for reel in 0..board.reels {
        if let Some(topmost) = board.rows(reel).find(|&row| board.symbols[reel][row] == symbol) {
            let value = board.values[reel][topmost];
            board.rows(reel).for_each(|row| board.set(reel, row, symbol, value));
        }
    }
}

fn stick(board: &mut Board, symbol: Symbol, modifier: usize, kept: &mut Kept) {
    for cell in kept.0.extract_if(.., |cell| cell.modifier == modifier) {
        board.set(cell.reel.into(), cell.row.into(), symbol, cell.value);
    }
    for (reel, row) in board.cells().filter(|&(reel, row)| board.symbols[reel][row] == symbol) {
        kept.0.push(KeptCell { reel: reel as u8, row: row as u8, modifier, value: board.values[reel][row] });
    }
}
