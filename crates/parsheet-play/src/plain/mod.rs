//! A spin by the rules as they are written down: a board, loops, no tricks.

mod award;
mod ranking;
mod reels;
mod score;
mod spin;
mod win_filter;

pub use award::Award;
pub use score::score;
pub use spin::Spin;
pub(crate) use win_filter::WinFilter;

use score::{Candidate, Candidates, score_among};

use crate::visit::entry;
use crate::{BLANK, Board, BoardChange, BoardSnapshot, Cells, Chance, Observer, Round, Site, Visit, run_within_spin};
use parsheet_model::limits::{REELS, ROWS};
use parsheet_model::{Diagnostic, Fault, Modifier, Ratio, Rule, Slot, SpinStage, StageId, Symbol, Value};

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

/// What a spin is played on.
pub struct SpinSetting<'s> {
    pub round: &'s Round,
    pub visit: &'s mut Visit,
    pub board: &'s mut Board,
    pub kept: &'s mut Kept,
}

/// Plays the spins of one stage.
pub struct Spinner<'a> {
    slot: &'a Slot,
    id: StageId,
    stage: &'a SpinStage,
    /// The filter of each win rule. The plain player has none at all.
    win_filters: &'a [Option<WinFilter>],
    set: usize,
    /// The topmost position that each reel's strip has shown so far. The last entry is for the top reel.
    tops: [usize; REELS + 1],
    /// What each modifier's mystery symbol is in this spin, once one has shown.
    revealed: Vec<Option<Symbol>>,
}

impl<'a> Spinner<'a> {
    pub fn new(slot: &'a Slot, id: StageId, stage: &'a SpinStage) -> Spinner<'a> {
        Spinner {
            slot,
            id,
            stage,
            win_filters: &[],
            set: 0,
            tops: [0; REELS + 1],
            revealed: vec![None; stage.modifiers.len()],
        }
    }

    pub(crate) fn with_win_filters(self, win_filters: &'a [Option<WinFilter>]) -> Spinner<'a> {
        Spinner { win_filters, ..self }
    }

    /// Plays one spin: it lands the reels, applies the modifiers and `on_land`, cascades, and pays the final board.
    pub fn spin(
        &mut self,
        mut scene: SpinSetting,
        spin: &mut Spin,
        chance: &mut impl Chance,
        observer: &mut impl Observer,
    ) -> Result<(), Fault> {
        let stage = self.stage;
        spin.chain.clear();
        spin.by_rule.clear();
        (spin.once, spin.unmultiplied, spin.drops, scene.board.drops) = (Ratio::ZERO, Ratio::ZERO, 0, 0);
        scene.visit.latest.clear();
        if self.slot.is_bonus(stage) {
            scene.board.symbols.fill([BLANK; ROWS]);
            return Ok(());
        }
        self.land(scene.board, chance);
        observer.board(BoardChange::Landed, self.sight(&scene));
        self.note_landing(scene.visit, scene.board);
        self.pay(stage.pay_first.iter().copied(), &mut scene, spin, None, observer)?;
        for ((reel, row), symbol, value) in scene.visit.carried.drain(..) {
            scene.board.set(reel, row, symbol, value);
            scene.visit.latest.new.remove(reel, row);
        }
        self.modify(scene.board, scene.kept, chance);
        observer.board(BoardChange::Changed, self.sight(&scene));
        self.run_and_fill(&stage.on_land, &mut scene, chance, observer)?;
        scene.visit.latest.winning = Cells::default();
        while let Some(cascade) = &stage.cascade {
            let mut gone = self.pay(cascade.remove.iter().copied(), &mut scene, spin, Some(spin.drops), observer)?;
            if gone.is_empty() || spin.drops == cascade.max_drops {
                break;
            } else if !stage.on_win.is_empty() {
                scene.visit.latest.changed = Cells::default();
                run_within_spin(self.slot, scene.round, &stage.on_win, scene.visit, scene.board, chance, observer)?;
                scene.visit.latest.changed.iter().for_each(|(reel, row)| _ = gone.remove(reel, row));
                gone.extend(&scene.board.blanks());
            }
            self.fill(&gone, &mut scene, chance, observer);
            scene.visit.latest.winning = Cells::default();
            (spin.drops, scene.board.drops) = (spin.drops + 1, spin.drops + 1);
            self.run_and_fill(&stage.on_drop, &mut scene, chance, observer)?;
        }
        self.pay(stage.paid_once(), &mut scene, spin, None, observer).map(|_| ())
    }

    fn note_landing(&self, visit: &mut Visit, board: &Board) {
        let needs = self.slot.stages[self.id].needs;
        if needs.landed {
            board
                .cells()
                .for_each(|(reel, row)| *entry(&mut visit.latest.landed, board.symbols[reel][row].into()) += 1);
        }
        if needs.landed || needs.history {
            visit.latest.new = board.all();
        }
    }

    /// Runs the rules, and lets cells fall into whatever gaps they leave. That doesn't count as a drop.
    fn run_and_fill(
        &mut self,
        rules: &[Rule],
        scene: &mut SpinSetting,
        chance: &mut impl Chance,
        observer: &mut impl Observer,
    ) -> Result<(), Fault> {
        if !rules.is_empty() {
            run_within_spin(self.slot, scene.round, rules, scene.visit, scene.board, chance, observer)?;
            let gaps = scene.board.blanks();
            if !gaps.is_empty() {
                self.fill(&gaps, scene, chance, observer);
            }
        }
        Ok(())
    }

    fn fill(&mut self, gaps: &Cells, scene: &mut SpinSetting, chance: &mut impl Chance, observer: &mut impl Observer) {
        observer.removes(gaps);
        scene.visit.latest.new = self.refill(scene.board, gaps, chance);
        observer.board(BoardChange::Refilled, self.sight(scene));
    }

    fn sight<'s>(&'s self, scene: &'s SpinSetting) -> BoardSnapshot<'s> {
        BoardSnapshot { visit: scene.visit, board: scene.board, strips: Some((self.set, &self.tops)) }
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

    /// Adds what the rules pay to the spin, and returns their winning cells. `drop` is `None` for rules that pay once.
    fn pay(
        &self,
        rules: impl Iterator<Item = usize>,
        scene: &mut SpinSetting,
        spin: &mut Spin,
        drop: Option<u32>,
        observer: &mut impl Observer,
    ) -> Result<Cells, Fault> {
        let (needs, mut cascading, mut winning) = (self.slot.stages[self.id].needs, Ratio::ZERO, Cells::default());
        for index in rules {
            let rule = &self.slot.win_rules[index];
            let overflow = || Diagnostic::overflow(rule.span);
            let mut sink = |award: &Award| {
                winning.extend(&award.cells);
                observer.award(index, drop, award);
            };
            let (round, board, marks) = (scene.round, &*scene.board, &scene.visit.marks);
            let amount = match self.win_filters.get(index) {
                Some(Some(win_filter)) => {
                    let mut candidates = Candidates::new();
                    win_filter.candidates(rule, board, &mut candidates);
                    score_among(candidates.iter().copied(), rule, board, marks, round.saturates, &mut sink)
                }
                _ => score_among(Candidate::everywhere(rule), rule, board, marks, round.saturates, &mut sink),
            };
            let amount = amount.ok_or_else(overflow)?;
            if amount.is_zero() {
                continue;
            }
            let ticks = round.in_ticks(self.slot, amount).and_then(|ticks| round.product(ticks, rule.unit));
            let ticks = ticks.ok_or_else(overflow)?;
            let sum = match drop {
                Some(_) => &mut cascading,
                None if rule.multiplied => &mut spin.once,
                None => &mut spin.unmultiplied,
            };
            *sum = round.sum(*sum, ticks).ok_or_else(overflow)?;
            spin.by_rule.extend(needs.paid.then_some((index, drop, ticks)));
            if needs.hits {
                *entry(&mut scene.visit.latest.hits, index) += 1;
            }
        }
        spin.chain.extend((drop.is_some() && !winning.is_empty()).then_some(cascading));
        scene.visit.latest.winning.extend(&winning);
        Ok(winning)
    }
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
    for (reel, row) in board.cells_of(symbol) {
        kept.0.push(KeptCell { reel: reel as u8, row: row as u8, modifier, value: board.values[reel][row] });
    }
}
