//! A round: visits of stages, the cap, and what is kept for the next round.

use crate::given::Given;
use crate::kernel::{KernelSpinner, Respins};
use crate::plain::{Kept, Spin, Spinner};
use crate::round::{EarlyEnd, Flow};
use crate::rules::{Target, run};
use crate::{Board, Carried, Chance, Kernels, Observer, Round, Site, Visit};
use parsheet_model::{
    Diagnostic, Entry, Expr, Fault, Mode, Ratio, Reading, Rule, Slot, Stage, StageId, StageKind, limits,
};
use std::cell::Cell;

/// A stage's working memory. Stages don't call each other in a circle, so one of each is enough.
pub(crate) struct Frame<'a> {
    pub visit: Visit,
    pub board: Board,
    pub kept: Kept,
    pub spin: Spin,
    /// The rung of the cascade's ladder on which the next spin starts.
    pub rung: u32,
    pub source: SpinSource<'a>,
    /// Whether spins on which no rule fires are all alike, and have the same multiplier.
    pub sums_win_only: bool,
    /// Whether hold and win must count its cells afresh, because more than a landing can change them.
    pub recounts: bool,
    pub has_fixed_grid: bool,
}

/// Where a stage's spins come from.
pub(crate) enum SpinSource<'a> {
    Plain(Spinner<'a>),
    Kernel(Box<KernelSpinner<'a>>),
    /// The stage is hold and win, and may have a fast path.
    Respins(Option<&'a Respins>),
}

impl<'a> Frame<'a> {
    fn new(slot: &'a Slot, id: StageId, kernels: &'a Kernels) -> Frame<'a> {
        let stage = &slot.stages[id];
        let source = match (stage.as_spin(), kernels.of(id)) {
            (Some(spin), Some(kernel)) => SpinSource::Kernel(KernelSpinner::new(slot, id, spin, kernel).into()),
            (Some(spin), None) => {
                SpinSource::Plain(Spinner::new(slot, id, spin).with_win_filters(&kernels.win_filters))
            }
            (None, _) => SpinSource::Respins(kernels.respins.get(id).and_then(Option::as_ref)),
        };
        let varies = |part: &Expr| matches!(part, Expr::Spin | Expr::Reading(Reading::RoundWin));
        let sums_win_only = stage.as_spin().is_some_and(|spin| {
            let multiplier = spin.multiplier.as_ref();
            spin.credit_wins
                && stage.before_spin.is_empty()
                && multiplier.is_none_or(|formula| !formula.expr.parts().any(varies))
        });
        let recounts = stage.recounts();
        let (visit, board) = (Visit::new(slot, id), Board::blank(&stage.grid.sure_rows));
        Frame {
            visit,
            board,
            kept: Kept::default(),
            spin: Spin::default(),
            rung: 0,
            source,
            sums_win_only,
            recounts,
            has_fixed_grid: stage.grid.is_fixed(),
        }
    }
}

/// Plays the rounds of one mode of a slot, and keeps the state and the pots from one round to the next.
pub struct Player<'a> {
    pub(crate) slot: &'a Slot,
    pub(crate) mode: &'a Mode,
    pub(crate) round: Round,
    /// The working memory of each stage. It is taken out while the stage is visited.
    pub(crate) frames: Vec<Option<Box<Frame<'a>>>>,
    pub(crate) cap: Option<Ratio>,
    /// The model's `state`, as the latest visit to start, call or end has left it.
    pub(crate) state: Vec<Ratio>,
    /// Jackpots of this round that join its win only at the end, in ticks.
    pub(crate) outside_cap: Ratio,
    /// What each round puts into each pot. It is `None` if that doesn't fit.
    contributions: Vec<Option<Ratio>>,
    /// Whether a custom game has ever asked if its round is over, and been told that it has reached the cap.
    pub stopped_at_cap: Cell<bool>,
    /// Whether any table has a labelled entry, so that a pay may be shared among labels.
    pub(crate) has_labelled_values: bool,
    /// The number of spins in this round so far.
    pub(crate) spins: u32,
    /// The number of turns of `repeat`, `while` and `for`, or of a custom game's draws, in this round so far.
    pub(crate) turns: u32,
    /// The number of spins of this round in tries that fell short of a `min_win`.
    pub(crate) discarded_spins: u32,
    /// The state and the pots that a reset goes back to.
    start: Carried,
    /// For each entry of the mode, its `given` and the board that it starts on.
    openings: Vec<(Option<Given<'a>>, Option<Box<Board>>)>,
}

impl<'a> Player<'a> {
    /// Stages that have no kernel among `kernels` are played by the plain rules.
    pub fn new(slot: &'a Slot, mode: &'a Mode, kernels: &'a Kernels) -> Player<'a> {
        let opening = |entry: &'a Entry| {
            let given = entry.given.as_ref().map(|condition| Given::new(slot, entry.stage, condition));
            (given, Some(Board::blank(&slot.stages[entry.stage].grid.sure_rows).into()))
        };
        let mut player = Player {
            slot,
            mode,
            round: Round::new(slot),
            frames: (0..slot.stages.len()).map(|id| Some(Frame::new(slot, id, kernels).into())).collect(),
            cap: slot.cap(),
            state: Vec::new(),
            outside_cap: Ratio::ZERO,
            contributions: slot.jackpots.iter().map(|jackpot| jackpot.contribution.mul(mode.cost)).collect(),
            stopped_at_cap: Cell::new(false),
            has_labelled_values: slot.tables.iter().flat_map(|table| &table.entries).any(|value| value.label.is_some()),
            spins: 0,
            turns: 0,
            discarded_spins: 0,
            start: Carried::at_reset(slot),
            openings: mode.entries.entries.iter().map(opening).collect(),
        };
        player.reset();
        player
    }

    fn reset(&mut self) {
        self.state.clone_from(&self.start.state);
        self.round.pots.clone_from(&self.start.pots);
    }

    /// Makes a reset go back to this, in place of where the model starts. Each round of a fresh mode then starts there.
    pub fn start_from(&mut self, start: &Carried) {
        self.start.clone_from(start);
        self.reset();
    }

    /// Returns what a reset goes back to.
    pub fn start(&self) -> &Carried {
        &self.start
    }

    /// Returns what the latest round has left for the next.
    pub fn carried(&self) -> Carried {
        Carried { state: self.state.clone(), pots: self.round.pots.clone() }
    }

    /// Returns the state that the next round starts with, unless the mode is a fresh one.
    pub fn state(&self) -> &[Ratio] {
        &self.state
    }

    /// Makes the next round start with another player's state and pots.
    pub(crate) fn take_state_of(&mut self, other: &Player) {
        self.state.clone_from(&other.state);
        self.round.pots.clone_from(&other.round.pots);
    }

    /// Returns the latest round.
    pub fn round(&self) -> &Round {
        &self.round
    }

    #[inline]
    pub(crate) fn start_round(&mut self) {
        (self.round.win, self.round.capped, self.round.void) = (Ratio::ZERO, false, false);
        (self.spins, self.turns, self.discarded_spins, self.round.staked) = (0, 0, 0, Ratio::ZERO);
        self.round.stages.fill(Default::default());
        self.round.labels.fill(Default::default());
        if self.mode.fresh {
            self.reset();
        }
    }

    /// Plays one round, and returns what it paid.
    pub fn play(&mut self, chance: &mut impl Chance, observer: &mut impl Observer) -> Result<&Round, Fault> {
        self.start_round();
        let index = chance.pick(Site::Entry, &self.mode.entries.weights);
        let Entry { stage, spins, with, .. } = &self.mode.entries.entries[index];
        let given = self.openings[index].0;
        let mut no_board = self.openings[index].1.take().expect("a round doesn't start inside another");
        draw_heights(&self.slot.stages[*stage], *stage, &mut no_board, chance);
        let flow = self.visit(*stage, *spins, with, given, &mut no_board, chance, observer);
        self.openings[index].1 = Some(no_board);
        match flow {
            Err(EarlyEnd::Fault(fault)) => Err(fault),
            _ if self.slot.jackpots.is_empty() => Ok(&self.round),
            _ => {
                let won = self.round.win.add(std::mem::take(&mut self.outside_cap));
                self.round.win = won.ok_or_else(|| Diagnostic::overflow(self.mode.span))?;
                self.contribute(1).map(|()| &self.round)
            }
        }
    }

    /// Adds the contributions of so many rounds to every pot.
    pub(crate) fn contribute(&mut self, rounds: i64) -> Result<(), Fault> {
        for (pot, &contribution) in self.round.pots.iter_mut().zip(&self.contributions) {
            let grown = contribution.and_then(|of_one| pot.add(of_one.mul(Ratio::whole(rounds))?));
            *pot = grown.ok_or_else(|| Diagnostic::overflow(self.mode.span))?;
        }
        Ok(())
    }

    /// Returns the stage in which every round starts, if it starts with one natural spin and nothing before that.
    pub(crate) fn stage_of_one_spin(&self) -> Option<StageId> {
        let entry = self.mode.entries.only()?;
        let stage = &self.slot.stages[entry.stage];
        let has_nothing_before = stage.start.is_empty() && stage.before_spin.is_empty() && entry.given.is_none();
        (has_nothing_before && entry.spins.unwrap_or(stage.spins) == 1 && stage.min_win.is_none())
            .then_some(entry.stage)
    }

    pub(crate) fn kernel_spinner(&mut self, stage: StageId) -> Option<&mut KernelSpinner<'a>> {
        if let SpinSource::Kernel(spinner) = &mut self.frames[stage].as_mut()?.source { Some(spinner) } else { None }
    }

    /// Starts from a reset and forgets the stops drawn ahead, so that what follows depends only on the next generator.
    pub fn start_batch(&mut self) {
        self.reset();
        for stage in 0..self.frames.len() {
            self.kernel_spinner(stage).map(KernelSpinner::forget_stops);
        }
    }

    /// Plays a whole visit of a stage. `with` sets some of its variables, and `caller` is the board that triggered it.
    #[allow(clippy::too_many_arguments, reason = "they are the keys of a call")]
    pub(crate) fn visit(
        &mut self,
        id: StageId,
        spins: Option<u32>,
        with: &[(usize, Ratio)],
        given: Option<Given>,
        caller: &mut Board,
        chance: &mut impl Chance,
        observer: &mut impl Observer,
    ) -> Flow {
        let mut frame = self.frames[id].take().expect("stages don't call each other in a circle");
        self.round.stages[id].1 += 1;
        observer.visit_starts(id);
        let before = self.round.win.add(self.outside_cap);
        let flow = match self.slot.stages[id].min_win {
            None => self.play_out(&mut frame, spins, with, given, caller, chance, observer),
            Some(least) => self.until_it_pays(least, &mut frame, spins, with, caller, chance, observer),
        };
        if flow.is_ok() {
            let paid = self.round.win.add(self.outside_cap).zip(before).and_then(|(after, before)| after.sub(before));
            observer.visit_ends(id, frame.visit.spin, paid.unwrap_or_default());
        }
        self.save_state(&frame.visit);
        self.frames[id] = Some(frame);
        flow
    }

    /// Plays a visit from its `start` to its `finish`.
    #[allow(clippy::too_many_arguments, reason = "they are the keys of a call")]
    #[inline(always)]
    pub(crate) fn play_out(
        &mut self,
        frame: &mut Frame,
        spins: Option<u32>,
        with: &[(usize, Ratio)],
        mut given: Option<Given>,
        caller: &mut Board,
        chance: &mut impl Chance,
        observer: &mut impl Observer,
    ) -> Flow {
        let mut goes_on = self.open(frame, spins, with, caller, chance, observer)?;
        while goes_on {
            goes_on = self.turn(frame, given.take(), chance, observer)?;
        }
        Ok(())
    }

    #[inline]
    pub(crate) fn save_state(&mut self, visit: &Visit) {
        self.state.iter_mut().zip(&visit.vars).for_each(|(kept, var)| *kept = var.amount);
    }

    /// Plays a visit up to its first spin, and says whether it has one. If not, the visit is finished.
    #[inline]
    pub(crate) fn open(
        &mut self,
        frame: &mut Frame,
        spins: Option<u32>,
        with: &[(usize, Ratio)],
        caller: &mut Board,
        chance: &mut impl Chance,
        observer: &mut impl Observer,
    ) -> Flow<bool> {
        let (stage, visit) = (&self.slot.stages[frame.visit.stage], &mut frame.visit);
        visit.restart(self.slot);
        let starting = self.state.iter().copied().enumerate().chain(with.iter().copied());
        starting.for_each(|(var, value)| visit.vars[var] = value.into());
        visit.spins_left = spins.unwrap_or(stage.spins);
        let mut copy = stage.needs.own_start_board.then(|| Box::new(caller.clone()));
        let caller = copy.as_deref_mut().unwrap_or(caller);
        match (&stage.kind, &stage.custom) {
            (StageKind::Hold(hold), _) => {
                self.open_hold(hold, frame, caller, chance, observer)?;
                return self.goes_on(stage, &mut frame.visit, &mut frame.board, chance, observer);
            }
            (StageKind::Spin(_), Some(custom)) => self.play_custom(custom, visit.stage, chance, observer)?,
            (StageKind::Spin(_), None) => self.run(&stage.start, visit, caller, chance, observer)?,
        }
        frame.kept.0.clear();
        frame.rung = 0;
        self.goes_on(stage, &mut frame.visit, caller, chance, observer)
    }

    /// Plays a spin or a respin with its rules, and says whether another follows. If not, the visit is finished.
    #[inline]
    pub(crate) fn turn(
        &mut self,
        frame: &mut Frame,
        given: Option<Given>,
        chance: &mut impl Chance,
        observer: &mut impl Observer,
    ) -> Flow<bool> {
        let stage = &self.slot.stages[frame.visit.stage];
        match &stage.kind {
            StageKind::Spin(spin) => self.spin_with_rules(spin, frame, given, chance, observer)?,
            StageKind::Hold(hold) => self.respin(hold, frame, chance, observer)?,
        }
        self.goes_on(stage, &mut frame.visit, &mut frame.board, chance, observer)
    }

    /// Says whether the visit has another spin. If not, it runs the stage's `finish` rules.
    #[inline]
    fn goes_on(
        &mut self,
        stage: &Stage,
        visit: &mut Visit,
        board: &mut Board,
        chance: &mut impl Chance,
        observer: &mut impl Observer,
    ) -> Flow<bool> {
        let is_hold = stage.as_hold().is_some();
        if !(visit.ended || visit.spins_left == 0 || Some(visit.spin) == stage.max_spins || is_hold && visit.empty == 0)
        {
            return Ok(true);
        } else if is_hold {
            observer.hold_ends(visit.stage, visit.held, visit.empty);
        }
        self.run(&stage.finish, visit, board, chance, observer).map(|()| false)
    }

    #[inline(always)]
    pub(crate) fn run(
        &mut self,
        rules: &[Rule],
        visit: &mut Visit,
        board: &mut Board,
        chance: &mut impl Chance,
        observer: &mut impl Observer,
    ) -> Flow {
        if rules.is_empty() {
            return Ok(());
        }
        run(self, rules, &mut Target::new(visit, board), chance, observer)?;
        if self.slot.stages[visit.stage].needs.keeps {
            visit.carry_over(board);
        }
        Ok(())
    }

    #[inline]
    pub(crate) fn count_spin(&mut self, visit: &mut Visit) -> Flow {
        if self.spins == limits::SPINS {
            return Err(self.endless(visit.stage).into());
        }
        (visit.spin, visit.spins_left, self.spins) = (visit.spin + 1, visit.spins_left - 1, self.spins + 1);
        Ok(())
    }

    /// Returns the fault of a round with too many spins. It blames a stage in progress that can add spins, if there is
    /// one.
    #[cold]
    fn endless(&self, innermost: StageId) -> Fault {
        let in_progress = self.slot.stages.iter().zip(&self.frames).filter(|(_, frame)| frame.is_none());
        let adding = in_progress.map(|(stage, _)| stage).find(|stage| stage.retrigger().is_some());
        adding.unwrap_or(&self.slot.stages[innermost]).endless(&format!("a round went past {} spins", limits::SPINS))
    }

    /// Adds to the round's win what the cap lets through, and returns that amount.
    #[inline]
    pub(crate) fn credit(&mut self, stage: StageId, ticks: Ratio) -> Flow<Ratio> {
        let round = &mut self.round;
        let mut add = || {
            let room = self.cap.map(|cap| cap.sub(round.win));
            let credited = if let Some(room) = room { ticks.saturating_min(room?) } else { ticks };
            // A saturated amount that may fall short of the cap is still saturated here, and can't be added.
            round.win = round.win.add(credited)?;
            round.stages[stage].0 = round.stages[stage].0.add(credited)?;
            Some(credited)
        };
        add().ok_or_else(|| Diagnostic::overflow(self.slot.stages[stage].span).into())
    }

    #[inline]
    pub(crate) fn stop_at_cap(&mut self) -> Flow {
        self.round.capped = Some(self.round.win) == self.cap;
        if self.round.capped { Err(EarlyEnd::Over) } else { Ok(()) }
    }
}

/// Draws the reels' heights for a round's first stage, if it needs a board before any spin. Hold and win does, and so
/// do `start` rules.
#[inline]
pub(crate) fn draw_heights(stage: &Stage, id: StageId, board: &mut Board, chance: &mut impl Chance) {
    if stage.as_hold().is_some() || !stage.start.is_empty() {
        for (reel, heights) in stage.grid.heights.iter().enumerate() {
            board.heights[reel] =
                heights.entries[chance.pick(Site::Height { stage: id, reel: reel as u8 }, &heights.weights)];
        }
    }
}
