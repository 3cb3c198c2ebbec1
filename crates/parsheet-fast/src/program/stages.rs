//! Compiles the course of a visit: its spins or respins, with the lists of rules between them.

use super::{Address, Compiler, Guard, Instruction as I};
use crate::measures::measures;
use crate::{Pause, Step};
use parsheet_model::{Reel, Rule, SpinStage, StageKind};

impl<'a> Compiler<'_, 'a> {
    pub(super) fn visit(&mut self) {
        let stage = self.program.stage;
        if stage.min_win.is_some() {
            self.emit(I::StartTry);
        }
        match &stage.kind {
            StageKind::Spin(spin) => self.spins(spin),
            StageKind::Hold(_) => self.respins(),
        }
        self.outer_rules(&stage.finish);
        if stage.min_win.is_some() {
            self.emit(I::EndTry);
        }
        self.emit(I::Return);
    }

    /// Compiles `start`, `each_spin` or `finish`.
    fn outer_rules(&mut self, rules: &'a [Rule]) {
        self.list(rules, false);
        if self.program.stage.needs.keeps && !rules.is_empty() {
            self.emit(I::CarryOver);
        }
    }

    fn pause(&mut self, before: Step) {
        let (stage, symbols) = (self.program.id, self.landing_symbols());
        if let Some(pauses) = &mut self.pauses {
            pauses.push(Pause { stage, before, measures: measures(self.slot, self.mode, stage, before, &symbols) });
            self.program.instructions.push(I::Pause(pauses.len() - 1));
        }
    }

    fn respins(&mut self) {
        let stage = self.program.stage;
        if !stage.start.is_empty() {
            self.emit(I::CountHeld);
            self.outer_rules(&stage.start);
        }
        self.emit(I::TakeHeld { is_first: stage.start.is_empty() });
        let (skip, again) = (self.reserve(), self.here());
        self.pause(Step::Respin);
        self.emit(I::Respin);
        self.outer_rules(&stage.each_spin);
        if stage.recounts() {
            self.emit(I::EndRespin);
        }
        self.emit(I::IfSpinsLeft(again));
        self.place(skip, I::UnlessSpinsLeft(self.here()));
        self.emit(I::EndHold);
    }

    fn spins(&mut self, spin: &'a SpinStage) {
        let (stage, has_given) = (self.program.stage, self.givens().next().is_some());
        self.outer_rules(&stage.start);
        let (skip, again) = (self.reserve(), self.here());
        self.pause(Step::Spin);
        let counts_spin = stage.before_spin.is_empty() && !has_given;
        if !counts_spin {
            self.emit(I::CountSpin);
        }
        if has_given {
            self.emit(I::StartGiven);
        }
        let next_try = self.here();
        self.list(&stage.before_spin, true);
        let cut_short = if self.slot.is_bonus(spin) {
            self.emit(I::ClearBoard { counts_spin });
            None
        } else {
            self.emit(I::Land { counts_spin });
            self.boards(spin)
        };
        if let Some((at, won)) = cut_short {
            self.place(at, I::PayBoard { won, cut_short: self.here() });
        }
        self.emit(I::EndSpin { credits: !has_given });
        if has_given {
            self.emit(I::TestGiven(next_try));
            self.emit(I::CreditSpin);
        }
        self.outer_rules(&stage.each_spin);
        self.emit(I::IfSpinsLeft(again));
        self.place(skip, I::UnlessSpinsLeft(self.here()));
    }

    /// Compiles all between the landing and the final board. If that has a `PayBoard`, it returns its address and that
    /// of the drop, since it is yet to be placed.
    fn boards(&mut self, spin: &'a SpinStage) -> Option<(Address, Address)> {
        if !spin.pay_first.is_empty() {
            self.emit(I::PayFirst);
        }
        if !spin.modifiers.is_empty() || self.program.stage.needs.keeps {
            self.emit(I::Modify);
        }
        self.rules_and_fill(&spin.on_land);
        if !spin.pay_first.is_empty() {
            self.emit(I::ForgetWinners);
        }
        let mut sets = spin.reels.entries.iter().map(|&set| &self.slot.reel_sets[set]);
        let pauses =
            self.pauses.is_some() && sets.any(|set| set.reels.iter().any(|reel| matches!(reel, Reel::Cells(_))));
        let (mut pay_board, mut again) = (None, self.here());
        if spin.cascade.is_some()
            && spin.on_win.is_empty()
            && spin.on_drop.is_empty()
            && spin.on_settle.is_empty()
            && !pauses
        {
            self.emit(I::Cascade);
        } else if spin.cascade.is_some() {
            let (first_board, won) = (self.reserve(), self.here());
            if !spin.on_win.is_empty() {
                self.list(&spin.on_win, true);
                self.emit(I::FindGaps);
            }
            if pauses {
                self.pause(Step::Drop);
            }
            self.emit(I::Drop);
            self.rules_and_fill(&spin.on_drop);
            again = self.reserve();
            self.place(first_board, I::Jump(again));
            pay_board = Some((again, won));
        }
        if !spin.on_settle.is_empty() {
            self.settle(spin, again);
        }
        pay_board
    }

    /// Compiles `on_settle`. A board that it has changed goes back to `again`.
    fn settle(&mut self, spin: &'a SpinStage, again: Address) {
        // `open` is read again after the rules even if none fires, so they can be skipped only without it.
        let guard =
            Guard::of_rules(&spin.on_settle).filter(|_| spin.open.is_none()).map(|guard| (guard, self.reserve()));
        self.emit(I::StartSettle);
        self.list(&spin.on_settle, true);
        let (end, settled, refilled) = (self.reserve(), self.reserve(), self.here());
        self.rules_and_fill(&spin.on_drop);
        self.emit(I::Jump(again));
        self.place(end, I::EndSettle { refilled, changed: again });
        self.place(settled, I::Jump(self.here()));
        if let Some((guard, at)) = guard {
            self.place(at, I::SkipByCounts(guard, self.here()));
        }
    }

    fn rules_and_fill(&mut self, rules: &'a [Rule]) {
        if !rules.is_empty() {
            self.list(rules, true);
            self.emit(I::Fill);
        }
    }
}
