//! A round: visits of stages, their spins, and the cap.

use crate::kernel::{Guard, KernelSpinner};
use crate::observer::Multipliers;
use crate::plain::{Kept, Spin, Spinner};
use crate::{Board, Chance, Env, Kernels, Observer, Site};
use parsheet_model::{
    Diagnostic, Entry, Expr, Fault, Formula, Mode, Ratio, Slot, SpinStage, Stage, StageId, StageKind, Value, limits,
};

/// Tries at a mode's `given` before it is taken to be impossible.
const MOST_TRIES: u64 = 200_000_000;
/// The same, in spins that are played in full.
const MOST_FULL_TRIES: u64 = 5_000_000;

/// What a round paid, in ticks, after the cap.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Round {
    pub win: Ratio,
    /// By stage: what it paid itself, and its visits.
    pub stages: Vec<(Ratio, u32)>,
    /// By label: what was paid under it, and how often.
    pub labels: Vec<(Ratio, u32)>,
    pub capped: bool,
    /// The first spin failed the mode's `given`, and the source of chance doesn't try again.
    pub void: bool,
}

impl Round {
    /// The win as it is tallied.
    pub fn whole_win(&self) -> u64 {
        crate::simulate::whole(self.win)
    }
}

/// Why a round stops before its rules are through.
pub(crate) enum Stop {
    Over,
    Fault(Fault),
}

impl From<Fault> for Stop {
    fn from(fault: Fault) -> Stop {
        Stop::Fault(fault)
    }
}

pub(crate) type Flow<T = ()> = Result<T, Stop>;

/// The state of a visit that its rules read and change.
#[derive(Default)]
pub(crate) struct Visit {
    pub stage: StageId,
    pub vars: Vec<Value>,
    pub spin: u32,
    pub spins_left: u32,
    /// In a hold-and-win stage: the cells not held.
    pub empty: u32,
    pub ended: bool,
}

/// A stage's working memory. Stages don't call each other in a circle, so one of each is enough.
pub(crate) struct Frame<'a> {
    pub visit: Visit,
    pub board: Board,
    kept: Kept,
    spin: Spin,
    rung: u32,
    source: Source<'a>,
    /// Whether spins on which no rule fires all have the same multiplier.
    sums_quiet_spins: bool,
}

enum Source<'a> {
    Plain(Spinner<'a>),
    Kernel(Box<KernelSpinner<'a>>),
    Respins,
}

pub struct Player<'a> {
    pub(crate) slot: &'a Slot,
    pub(crate) round: Round,
    pub(crate) frames: Vec<Option<Box<Frame<'a>>>>,
    pub(crate) cap: Option<Ratio>,
    mode: &'a Mode,
    /// By entry of the mode.
    given_guards: Vec<Option<Guard>>,
    no_board: Option<Box<Board>>,
    spins: u32,
}

impl<'a> Player<'a> {
    /// Stages that have no kernel among `kernels` are played by the plain rules.
    pub fn new(slot: &'a Slot, mode: &'a Mode, kernels: &'a Kernels) -> Player<'a> {
        let no_board = Board::blank(&slot.grid.sure_rows);
        let frame = |(id, stage): (StageId, &'a Stage)| {
            let source = match (stage.as_spin(), kernels.of(id)) {
                (Some(spin), Some(kernel)) => Source::Kernel(KernelSpinner::new(slot, id, spin, kernel).into()),
                (Some(spin), None) => Source::Plain(Spinner::new(slot, id, spin)),
                (None, _) => Source::Respins,
            };
            let multiplier = stage.as_spin().and_then(|spin| spin.multiplier.as_ref());
            let sums_quiet_spins =
                multiplier.is_none_or(|formula| formula.expr.parts().all(|part| *part != Expr::Spin));
            let (visit, board) = (Visit { stage: id, ..Visit::default() }, no_board.clone());
            Some(Box::new(Frame {
                visit,
                board,
                kept: Kept::default(),
                spin: Spin::default(),
                rung: 0,
                source,
                sums_quiet_spins,
            }))
        };
        let (stages, labels) =
            (vec![Default::default(); slot.stages.len()], vec![Default::default(); slot.labels.len()]);
        Player {
            slot,
            mode,
            round: Round { stages, labels, ..Round::default() },
            frames: slot.stages.iter().enumerate().map(frame).collect(),
            given_guards: mode.entries.entries.iter().map(|entry| Guard::of([entry.given.as_ref()])).collect(),
            no_board: Some(no_board.into()),
            cap: slot.cap(),
            spins: 0,
        }
    }

    pub fn play(&mut self, chance: &mut impl Chance, observer: &mut impl Observer) -> Result<&Round, Fault> {
        (self.round.win, self.round.capped, self.round.void, self.spins) = (Ratio::ZERO, false, false, 0);
        self.round.stages.fill(Default::default());
        self.round.labels.fill(Default::default());
        let index = chance.pick(Site::Entry, &self.mode.entries.weights);
        let Entry { stage, spins, with, given } = &self.mode.entries.entries[index];
        let given = given.as_ref().map(|condition| (condition, self.given_guards[index]));
        let mut no_board = self.no_board.take().expect("a round doesn't start inside another");
        // Before any spin, hold and win needs heights of its own.
        if self.slot.stages[*stage].as_hold().is_some() || !self.slot.stages[*stage].start.is_empty() {
            for (reel, heights) in self.slot.grid.heights.iter().enumerate() {
                let site = Site::Height { stage: *stage, reel: reel as u8 };
                no_board.heights[reel] = heights.entries[chance.pick(site, &heights.weights)];
            }
        }
        let flow = self.visit(*stage, *spins, with, given, &no_board, chance, observer);
        self.no_board = Some(no_board);
        match flow {
            Err(Stop::Fault(fault)) => Err(fault),
            Ok(()) | Err(Stop::Over) => Ok(&self.round),
        }
    }

    pub(crate) fn kernel_spinner(&mut self, stage: StageId) -> Option<&mut KernelSpinner<'a>> {
        if let Source::Kernel(spinner) = &mut self.frames[stage].as_mut()?.source { Some(spinner) } else { None }
    }

    /// Forgets the stops that were drawn ahead, so that what follows depends only on the next generator.
    pub fn start_batch(&mut self) {
        for stage in 0..self.frames.len() {
            self.kernel_spinner(stage).map(KernelSpinner::forget_stops);
        }
    }

    #[allow(clippy::too_many_arguments, reason = "they are the keys of a call")]
    pub(crate) fn visit(
        &mut self,
        id: StageId,
        spins: Option<u32>,
        with: &[(usize, Ratio)],
        given: Option<(&Formula, Option<Guard>)>,
        caller: &Board,
        chance: &mut impl Chance,
        observer: &mut impl Observer,
    ) -> Flow {
        let stage = &self.slot.stages[id];
        let mut frame = self.frames[id].take().expect("stages don't call each other in a circle");
        let visit = &mut frame.visit;
        visit.vars.clear();
        visit.vars.extend(stage.vars.iter().copied().map(Value::from));
        with.iter().for_each(|&(var, value)| visit.vars[var] = value.into());
        (visit.spin, visit.spins_left, visit.ended) = (0, spins.unwrap_or(stage.spins), false);
        self.round.stages[id].1 += 1;
        observer.visit_starts(id);
        let before = self.round.win;
        let flow = match &stage.kind {
            StageKind::Spin(spin) => self.spin_visit(spin, &mut frame, given, caller, chance, observer),
            StageKind::Hold(hold) => self.hold_visit(hold, &mut frame, caller, chance, observer),
        };
        if flow.is_ok() {
            observer.visit_ends(id, frame.visit.spin, self.round.win.sub(before).unwrap_or_default());
        }
        self.frames[id] = Some(frame);
        flow
    }

    /// Whether the visit may have another spin, which is then counted.
    #[inline]
    pub(crate) fn next_spin(&mut self, visit: &mut Visit) -> Flow<bool> {
        let stage = &self.slot.stages[visit.stage];
        if visit.ended || visit.spins_left == 0 || Some(visit.spin) == stage.max_spins {
            return Ok(false);
        } else if self.spins == limits::SPINS {
            return Err(self.endless(visit.stage).into());
        }
        (visit.spin, visit.spins_left, self.spins) = (visit.spin + 1, visit.spins_left - 1, self.spins + 1);
        Ok(true)
    }

    /// Blames a stage in progress that can add spins, if there is one.
    #[cold]
    fn endless(&self, innermost: StageId) -> Fault {
        let in_progress = self.slot.stages.iter().zip(&self.frames).filter(|(_, frame)| frame.is_none());
        let adding = in_progress
            .map(|(stage, _)| stage)
            .find(|stage| stage.each_spin.iter().any(|rule| rule.add_spins.is_some()));
        adding.unwrap_or(&self.slot.stages[innermost]).endless(&format!("a round went past {} spins", limits::SPINS))
    }

    fn spin_visit(
        &mut self,
        rules: &SpinStage,
        frame: &mut Frame,
        mut given: Option<(&Formula, Option<Guard>)>,
        caller: &Board,
        chance: &mut impl Chance,
        observer: &mut impl Observer,
    ) -> Flow {
        let stage = &self.slot.stages[frame.visit.stage];
        frame.kept.0.clear();
        frame.rung = 0;
        self.run(&stage.start, &mut frame.visit, caller, chance, observer)?;
        loop {
            if frame.sums_quiet_spins && frame.visit.spins_left > 1 && given.is_none() && chance.bulk().is_some() {
                self.quiet_spins(rules, frame)?;
            }
            if !self.next_spin(&mut frame.visit)? {
                break;
            }
            let (multipliers, rules_may_fire) = match given.take() {
                None => self.spin(rules, frame, false, chance, observer)?,
                Some((condition, guard)) => (self.spin_given(rules, frame, condition, guard, chance, observer)?, true),
            };
            observer.spin_ends(frame.visit.stage, &frame.spin, &multipliers);
            if rules.cascade.as_ref().is_some_and(|cascade| cascade.keep_multiplier) {
                frame.rung = frame.rung.saturating_add(frame.spin.drops);
            }
            self.credit(frame.visit.stage, frame.board.win)?;
            self.stop_at_cap()?;
            if rules_may_fire {
                self.run(&stage.each_spin, &mut frame.visit, &frame.board, chance, observer)?;
            }
        }
        let last = if frame.visit.spin == 0 { caller } else { &frame.board };
        self.run(&stage.finish, &mut frame.visit, last, chance, observer)
    }

    /// Credits together the next spins on which no rule fires.
    ///
    /// It stops short of the cap and of the visit's end. The spin that stops it has been looked at, so this round must
    /// play that one: left for the next round, it would bias that.
    #[inline]
    fn quiet_spins(&mut self, rules: &SpinStage, frame: &mut Frame) -> Flow {
        let (stage, visit) = (&self.slot.stages[frame.visit.stage], &mut frame.visit);
        let left = stage
            .max_spins
            .map_or(u32::MAX, |most| most - visit.spin)
            .min(visit.spins_left)
            .min(limits::SPINS - self.spins);
        let (Source::Kernel(spinner), false) = (&mut frame.source, visit.ended) else { return Ok(()) };
        let formula = rules.multiplier.as_ref().filter(|_| left > 1);
        let multiplier =
            formula.map_or(Ok(Ratio::ONE), |formula| formula.amount(&Env::new(self.slot, visit, &frame.board)))?;
        let room = self.cap.and_then(|cap| cap.sub(self.round.win));
        let room = room.map_or(f64::MAX, |room| room.to_f64() / multiplier.to_f64() * (1.0 - 1e-9));
        let (spins, ticks) = spinner.sum_quiet(left.saturating_sub(1), room as i64);
        (visit.spin, visit.spins_left, self.spins) = (visit.spin + spins, visit.spins_left - spins, self.spins + spins);
        self.credit(visit.stage, multiplier.mul(Ratio::whole(ticks)).ok_or_else(|| Diagnostic::overflow(stage.span))?)?;
        Ok(())
    }

    /// Plays a spin and works out its win. Also says whether a rule may fire; `inspected` boards get their values anyway.
    #[inline]
    fn spin(
        &self,
        rules: &SpinStage,
        frame: &mut Frame,
        inspected: bool,
        chance: &mut impl Chance,
        observer: &mut impl Observer,
    ) -> Flow<(Multipliers, bool)> {
        let Frame { visit, board, kept, spin, rung, source, .. } = frame;
        let overflow = || Diagnostic::overflow(self.slot.stages[visit.stage].span);
        let factor = |formula: &Option<Formula>, board: &Board| match formula {
            Some(formula) => formula.amount(&Env::new(self.slot, visit, board)),
            None => Ok(Ratio::ONE),
        };
        let mut multipliers =
            Multipliers { stage: factor(&rules.multiplier, board)?, first_rung: *rung, last: Ratio::ONE };
        observer.spin_starts();
        chance.won_so_far(self.round.win);
        let rules_may_fire = match source {
            Source::Kernel(spinner) => spinner.spin(board, spin, visit.spin == 1, inspected, chance),
            Source::Plain(spinner) => spinner.spin(board, kept, spin, chance, observer).map(|()| true)?,
            Source::Respins => unreachable!("a spin stage has a spinner"),
        };
        board.drops = spin.drops;
        let mut win = spin.once;
        if let Some(cascade) = rules.cascade.as_ref().filter(|_| !spin.chain.is_empty()) {
            multipliers.last = factor(&cascade.final_multiplier, board)?;
            let climb = |sum: Ratio, (pay, drop): (&Ratio, u32)| {
                sum.add(pay.mul(cascade.ladder.multiplier(rung.checked_add(drop)?)?)?)
            };
            let chain = spin.chain.iter().zip(0..).try_fold(Ratio::ZERO, climb);
            win = chain.and_then(|chain| chain.mul(multipliers.last)?.add(win)).ok_or_else(overflow)?;
        }
        board.win = win.mul(multipliers.stage).ok_or_else(overflow)?;
        Ok((multipliers, rules_may_fire))
    }

    /// Plays natural spins until one satisfies the condition.
    fn spin_given(
        &mut self,
        rules: &SpinStage,
        frame: &mut Frame,
        condition: &Formula,
        guard: Option<Guard>,
        chance: &mut impl Chance,
        observer: &mut impl Observer,
    ) -> Flow<Multipliers> {
        chance.conditioning(true);
        let mut tries = 0;
        for _ in 0..MOST_FULL_TRIES {
            if let (Source::Kernel(spinner), Some(guard), Some(rng)) = (&mut frame.source, &guard, chance.bulk()) {
                tries += spinner.skip(guard, MOST_TRIES - tries, rng);
            }
            frame.kept.0.clear();
            let (multipliers, _) = self.spin(rules, frame, true, chance, observer)?;
            if condition.holds(&Env::new(self.slot, &frame.visit, &frame.board))? {
                chance.conditioning(false);
                return Ok(multipliers);
            } else if !chance.retries() {
                self.round.void = true;
                return Err(Stop::Over);
            } else if tries == MOST_TRIES {
                break;
            }
        }
        let help = "a condition that can't hold is a mistake; one this rare is better bought with `play` and `with`";
        let message = "this condition held in none of the millions of spins that were tried";
        Err(Stop::Fault(Diagnostic::error(condition.span, message).help(help).into()))
    }

    /// Adds to the round's win what the cap lets through, and gives that.
    #[inline]
    pub(crate) fn credit(&mut self, stage: StageId, ticks: Ratio) -> Flow<Ratio> {
        let round = &mut self.round;
        let mut add = || {
            let room = self.cap.map(|cap| cap.sub(round.win));
            let credited = if let Some(room) = room { ticks.min(room?) } else { ticks };
            round.win = round.win.add(credited)?;
            round.stages[stage].0 = round.stages[stage].0.add(credited)?;
            Some(credited)
        };
        add().ok_or_else(|| Diagnostic::overflow(self.slot.stages[stage].span).into())
    }

    #[inline]
    pub(crate) fn stop_at_cap(&mut self) -> Flow {
        self.round.capped = Some(self.round.win) == self.cap;
        if self.round.capped { Err(Stop::Over) } else { Ok(()) }
    }
}
