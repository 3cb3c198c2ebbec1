//! A spin by the rules as they are written down: a board, loops, no tricks.

mod award;
mod combo_filter;
mod lines;
mod modifiers;
mod ranking;
mod reels;
mod score;
mod scorer;
mod spin;
mod ways;
mod win_filter;

pub use award::Award;
pub use modifiers::{Kept, KeptCell};
pub(crate) use reels::{StageReels, draw_value, reveal};
pub use reels::{held_position, read_held_position};
pub use score::score;
pub(crate) use score::score_everywhere;
pub use spin::Spin;
pub use win_filter::{WinFilter, score_filtered};

use crate::visit::entry;
use crate::{
    BLANK, Board, BoardChange, BoardSnapshot, Cells, Chance, Env, Layout, Observer, Round, Site, Visit, run_within_spin,
};
use parsheet_model::limits::{DROPS, ROWS};
use parsheet_model::{Diagnostic, Fault, Formula, Ratio, Rule, Slot, SpinStage, StageId};

/// What a spin is played on.
pub struct SpinSetting<'s> {
    pub round: &'s Round,
    pub visit: &'s mut Visit,
    pub board: &'s mut Board,
    pub kept: &'s mut Kept,
    /// A test of the final board's counts, unless which holds the spin is thrown away, and so needn't be paid.
    pub kept_if: Option<&'s Formula>,
}

impl SpinSetting<'_> {
    fn snapshot(&self) -> BoardSnapshot<'_> {
        BoardSnapshot { visit: self.visit, board: self.board, from_reels: true }
    }
}

/// Plays the spins of one stage.
pub struct Spinner<'a> {
    slot: &'a Slot,
    id: StageId,
    stage: &'a SpinStage,
    /// The filter of each win rule. The plain player has none at all.
    win_filters: &'a [Option<WinFilter>],
}

impl<'a> Spinner<'a> {
    pub fn new(slot: &'a Slot, id: StageId, stage: &'a SpinStage) -> Spinner<'a> {
        Spinner { slot, id, stage, win_filters: &[] }
    }

    pub(crate) fn with_win_filters(self, win_filters: &'a [Option<WinFilter>]) -> Spinner<'a> {
        Spinner { win_filters, ..self }
    }

    fn reels(&self) -> StageReels<'a> {
        StageReels { slot: self.slot, id: self.id, stage: self.stage }
    }

    fn env<'e>(&'e self, scene: &'e SpinSetting) -> Env<'e> {
        Env::new(self.slot, scene.round, scene.visit, scene.board)
    }

    /// Plays one spin: it lands the reels, applies the modifiers and `on_land`, cascades until `on_settle` leaves the
    /// board alone, and pays the final board.
    pub fn spin(
        &self,
        mut scene: SpinSetting,
        spin: &mut Spin,
        chance: &mut impl Chance,
        observer: &mut impl Observer,
    ) -> Result<(), Fault> {
        let stage = self.stage;
        spin.chain.clear();
        spin.board_multipliers.clear();
        spin.by_rule.clear();
        (spin.once, spin.unmultiplied, spin.drops, scene.board.drops) = (Ratio::ZERO, Ratio::ZERO, 0, 0);
        scene.visit.latest.clear();
        if self.slot.is_bonus(stage) {
            scene.board.symbols.fill([BLANK; ROWS]);
            return Ok(());
        }
        self.land(&mut scene, chance, observer)?;
        self.pay(stage.pay_first.iter().copied(), &mut scene, spin, None, observer)?;
        if !scene.visit.carried.is_empty() {
            self.reels().lay_kept(scene.board, scene.visit);
        }
        self.reels().modify(scene.board, scene.kept, chance);
        observer.board(BoardChange::Changed, scene.snapshot());
        self.run_and_fill(&stage.on_land, &mut scene, chance, observer)?;
        scene.visit.latest.winning = Cells::default();
        let mut restarts = 0;
        while self.cascade(&mut scene, spin, chance, observer)? && self.settle(&mut scene, chance, observer)? {
            restarts += 1;
            if restarts > DROPS {
                return Err(stage.never_settles());
            }
        }
        if let Some(test) = scene.kept_if
            && !test.holds(&self.env(&scene))?
        {
            return Ok(());
        }
        self.pay(stage.paid_once(), &mut scene, spin, None, observer).map(|_| ())
    }

    fn land(
        &self,
        scene: &mut SpinSetting,
        chance: &mut impl Chance,
        observer: &mut impl Observer,
    ) -> Result<(), Fault> {
        let (reels, sets, needs) = (self.reels(), &self.stage.reels, self.slot.stages[self.id].needs);
        let set = sets.entries[self.env(scene).pick(Site::ReelSet { stage: self.id }, &sets.weights, chance)?];
        reels.start(scene.board, set, chance);
        let held = if needs.holds == [None; 2] { 0 } else { reels.take_held(scene.board, scene.visit)? };
        self.read_open(scene)?;
        reels.land(scene.board, chance);
        observer.board(BoardChange::Landed, scene.snapshot());
        let (board, latest) = (&*scene.board, &mut scene.visit.latest);
        if needs.landed || needs.history {
            latest.new = board.all();
            crate::board::bits(held.into()).for_each(|reel| latest.new.0[reel] = 0);
        }
        if needs.landed {
            latest.new.iter().for_each(|(reel, row)| *entry(&mut latest.landed, board.symbols[reel][row].into()) += 1);
        }
        Ok(())
    }

    /// Opens and closes cells as the stage's `open` now says. A cell that opens is a gap, and one that closes is lost.
    #[inline]
    fn read_open(&self, scene: &mut SpinSetting) -> Result<(), Fault> {
        let Some(open) = &self.stage.open else { return Ok(()) };
        let mut closed = Cells::default();
        for cell @ (reel, row) in scene.board.grid().iter() {
            if !open.holds(&self.env(scene).on(cell))? {
                closed.insert(reel, row);
                scene.board.symbols[reel][row] = BLANK;
            }
        }
        scene.board.closed = closed;
        Ok(())
    }

    /// Pays and refills until a board has no wins, and then returns `true`. Returns `false` if `max_drops` ends that.
    #[inline]
    fn cascade(
        &self,
        scene: &mut SpinSetting,
        spin: &mut Spin,
        chance: &mut impl Chance,
        observer: &mut impl Observer,
    ) -> Result<bool, Fault> {
        let stage = self.stage;
        while let Some(cascade) = &stage.cascade {
            let mut gone = self.pay(cascade.remove.iter().copied(), scene, spin, Some(spin.drops), observer)?;
            if gone.is_empty() {
                break;
            } else if let Some(multiplier) = &cascade.board_multiplier {
                spin.board_multipliers.push(multiplier.amount(&self.env(scene))?);
            }
            if spin.drops == cascade.max_drops {
                return Ok(false);
            } else if !stage.on_win.is_empty() {
                scene.visit.latest.changed = Cells::default();
                self.run(&stage.on_win, scene, chance, observer)?;
                gone = gone.without(&scene.visit.latest.changed).without(&scene.board.closed);
                gone.extend(&scene.board.blanks());
            }
            self.fill(&gone, scene, chance, observer);
            scene.visit.latest.winning = Cells::default();
            (spin.drops, scene.board.drops) = (spin.drops + 1, spin.drops + 1);
            self.run_and_fill(&stage.on_drop, scene, chance, observer)?;
        }
        Ok(true)
    }

    /// Runs `on_settle`, and says whether it changed the board. If it left gaps, they are filled and `on_drop` runs.
    #[inline]
    fn settle(
        &self,
        scene: &mut SpinSetting,
        chance: &mut impl Chance,
        observer: &mut impl Observer,
    ) -> Result<bool, Fault> {
        if self.stage.on_settle.is_empty() {
            return Ok(false);
        }
        let before = Layout::of(scene.board);
        if self.run_and_fill(&self.stage.on_settle, scene, chance, observer)? {
            return self.run_and_fill(&self.stage.on_drop, scene, chance, observer).map(|_| true);
        }
        Ok(Layout::of(scene.board) != before)
    }

    fn run(
        &self,
        rules: &[Rule],
        scene: &mut SpinSetting,
        chance: &mut impl Chance,
        observer: &mut impl Observer,
    ) -> Result<(), Fault> {
        run_within_spin(self.slot, scene.round, rules, scene.visit, scene.board, chance, observer)?;
        self.read_open(scene)
    }

    /// Runs the rules, lets cells fall into any gaps that they leave, and says whether there were any. That doesn't
    /// count as a drop.
    #[inline]
    fn run_and_fill(
        &self,
        rules: &[Rule],
        scene: &mut SpinSetting,
        chance: &mut impl Chance,
        observer: &mut impl Observer,
    ) -> Result<bool, Fault> {
        if rules.is_empty() {
            return Ok(false);
        }
        self.run(rules, scene, chance, observer)?;
        let gaps = scene.board.blanks();
        if !gaps.is_empty() {
            self.fill(&gaps, scene, chance, observer);
        }
        Ok(!gaps.is_empty())
    }

    fn fill(&self, gaps: &Cells, scene: &mut SpinSetting, chance: &mut impl Chance, observer: &mut impl Observer) {
        observer.removes(gaps);
        scene.visit.latest.new = self.reels().refill(scene.board, gaps, chance);
        observer.board(BoardChange::Refilled, scene.snapshot());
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
            let filter = self.win_filters.get(index).and_then(Option::as_ref);
            let amount = score_filtered(rule, filter, board, marks, round.saturates, &mut sink).ok_or_else(overflow)?;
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
