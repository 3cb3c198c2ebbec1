//! The spins of a visit: their multipliers, a mode's `given`, and the rules around them.

use crate::given::Given;
use crate::observer::Multipliers;
use crate::plain::SpinSetting;
use crate::player::{Frame, SpinSource};
use crate::round::{EarlyEnd, Flow};
use crate::visit::entry;
use crate::{Board, Chance, Env, Observer, Player, Visit, run_within_spin};
use parsheet_model::{Diagnostic, Formula, Ratio, SpinStage, limits};

/// The most tries at a mode's `given` that a kernel skips before the condition is taken to be impossible.
const MOST_TRIES: u64 = 200_000_000;
/// The most tries that are played in full before the condition is taken to be impossible.
const MOST_FULL_TRIES: u64 = 5_000_000;

impl Player<'_> {
    /// Plays a spin, credits its win, and runs the rules before and after it.
    #[inline]
    pub(crate) fn spin_with_rules(
        &mut self,
        rules: &SpinStage,
        frame: &mut Frame,
        given: Option<Given>,
        chance: &mut impl Chance,
        observer: &mut impl Observer,
    ) -> Flow {
        let (id, stage) = (frame.visit.stage, &self.slot.stages[frame.visit.stage]);
        if frame.sums_win_only && frame.visit.spins_left > 1 && given.is_none() && chance.bulk().is_some() {
            self.credit_win_only_spins(rules, frame)?;
        }
        self.count_spin(&mut frame.visit)?;
        if !stage.before_spin.is_empty() && !given.is_some_and(|given| given.repeats_before_spin) {
            self.before_spin(frame, chance, observer)?;
        }
        let (multipliers, rules_may_fire) = match given {
            None => self.spin(rules, frame, None, chance, observer)?,
            Some(given) => (self.spin_given(rules, frame, given, chance, observer)?, true),
        };
        observer.spin_ends(id, &frame.spin, &multipliers);
        if rules.cascade.as_ref().is_some_and(|cascade| cascade.keep_multiplier) {
            frame.rung = frame.rung.saturating_add(frame.spin.drops);
        }
        if rules.credit_wins {
            observer.pays(id, frame.board.win, &[]);
            self.credit(id, frame.board.win)?;
            self.stop_at_cap()?;
        }
        if rules_may_fire {
            self.run(&stage.each_spin, &mut frame.visit, &mut frame.board, chance, observer)?;
        }
        Ok(())
    }

    #[inline]
    fn before_spin(&self, frame: &mut Frame, chance: &mut impl Chance, observer: &mut impl Observer) -> Flow {
        let Frame { visit, board, .. } = frame;
        let rules = &self.slot.stages[visit.stage].before_spin;
        Ok(run_within_spin(self.slot, &self.round, rules, visit, board, chance, observer)?)
    }

    /// Credits together the next spins on which no rule fires.
    ///
    /// It stops short of the cap and of the visit's end. The spin that stops it has been looked at, so this round must
    /// play that spin. Leaving it for the next round would bias that round.
    #[inline]
    fn credit_win_only_spins(&mut self, rules: &SpinStage, frame: &mut Frame) -> Flow {
        let (stage, visit) = (&self.slot.stages[frame.visit.stage], &mut frame.visit);
        let left = stage
            .max_spins
            .map_or(u32::MAX, |most| most - visit.spin)
            .min(visit.spins_left)
            .min(limits::SPINS - self.spins);
        let (SpinSource::Kernel(spinner), false) = (&mut frame.source, visit.ended) else { return Ok(()) };
        let formula = if left > 1 { rules.multiplier.as_ref() } else { None };
        let multiplier = formula
            .map_or(Ok(Ratio::ONE), |formula| formula.amount(&Env::new(self.slot, &self.round, visit, &frame.board)))?;
        let room = self.cap.and_then(|cap| cap.sub(self.round.win));
        let room = room.map_or(f64::MAX, |room| room.to_f64() / multiplier.to_f64() * (1.0 - 1e-9));
        let (spins, ticks) = spinner.sum_win_only(left.saturating_sub(1), room as i64);
        (visit.spin, visit.spins_left, self.spins) = (visit.spin + spins, visit.spins_left - spins, self.spins + spins);
        let win = self.round.product(multiplier, Ratio::whole(ticks));
        self.credit(visit.stage, win.ok_or_else(|| Diagnostic::overflow(stage.span))?)?;
        Ok(())
    }

    /// Plays a spin and works out its win. Returns its multipliers, and whether a rule may fire. The board of a try at
    /// a `given` gets its values even if no rule can fire.
    ///
    /// The win is `(sum(chain[drop] * ladder(rung + drop)) * last + once) * stage + unmultiplied`.
    #[inline]
    fn spin(
        &self,
        rules: &SpinStage,
        frame: &mut Frame,
        given: Option<Given>,
        chance: &mut impl Chance,
        observer: &mut impl Observer,
    ) -> Flow<(Multipliers, bool)> {
        let Frame { visit, board, kept, spin, rung, source, .. } = frame;
        let stage = &self.slot.stages[visit.stage];
        let overflow = || Diagnostic::overflow(stage.span);
        let factor = |formula: &Option<Formula>, visit: &Visit, board: &Board| match formula {
            Some(formula) => formula.amount(&Env::new(self.slot, &self.round, visit, board)),
            None => Ok(Ratio::ONE),
        };
        let mut multipliers =
            Multipliers { stage: factor(&rules.multiplier, visit, board)?, first_rung: *rung, last: Ratio::ONE };
        observer.spin_starts();
        chance.won_so_far(self.round.win);
        let rules_may_fire = match source {
            SpinSource::Kernel(spinner) => {
                let rules_may_fire = spinner.spin(board, spin, visit.spin == 1, given.is_some(), chance);
                if stage.needs.hits {
                    spinner.hits().for_each(|(rule, hits)| *entry(&mut visit.latest.hits, rule) = hits);
                }
                rules_may_fire
            }
            SpinSource::Plain(spinner) => {
                let kept_if = given.filter(|given| given.reads_only_counts).map(|given| given.condition);
                spinner
                    .spin(SpinSetting { round: &self.round, visit, board, kept, kept_if }, spin, chance, observer)
                    .map(|()| true)?
            }
            SpinSource::Respins(_) => unreachable!("a spin stage has a spinner"),
        };
        board.drops = spin.drops;
        let (round, mut win) = (&self.round, spin.once);
        if let Some(cascade) = &rules.cascade
            && !spin.chain.is_empty()
        {
            multipliers.last = factor(&cascade.final_multiplier, visit, board)?;
            let climb = |sum: Ratio, (pay, drop): (&Ratio, u32)| {
                round.sum(sum, round.product(*pay, spin.multiplier_of_board(cascade, *rung, drop)?)?)
            };
            let chain = spin.chain.iter().zip(0..).try_fold(Ratio::ZERO, climb);
            win =
                chain.and_then(|chain| round.sum(round.product(chain, multipliers.last)?, win)).ok_or_else(overflow)?;
        }
        if rules.final_multiplier.is_some() && !win.is_zero() {
            let last = factor(&rules.final_multiplier, visit, board)?;
            multipliers.stage = round.product(multipliers.stage, last).ok_or_else(overflow)?;
        }
        let win = round.product(win, multipliers.stage).and_then(|win| round.sum(win, spin.unmultiplied));
        board.win = win.ok_or_else(overflow)?;
        for &(rule, drop, ticks) in &spin.by_rule {
            let paid = entry(&mut visit.latest.paid, rule);
            let ticks =
                multipliers.on(self.slot, rules, spin, rule, drop).and_then(|factor| round.product(factor, ticks));
            *paid = ticks.and_then(|ticks| round.sum(*paid, ticks)).ok_or_else(overflow)?;
        }
        Ok((multipliers, rules_may_fire))
    }

    /// Plays natural spins until one satisfies the condition.
    fn spin_given(
        &mut self,
        rules: &SpinStage,
        frame: &mut Frame,
        given @ Given { condition, thresholds, repeats_before_spin, .. }: Given,
        chance: &mut impl Chance,
        observer: &mut impl Observer,
    ) -> Flow<Multipliers> {
        chance.conditioning(true);
        // Rules inside a spin change the visit, and a try that fails must leave no trace.
        let holds = self.slot.stages[frame.visit.stage].needs.holds != [None; 2];
        let is_changed =
            repeats_before_spin || holds || rules.board_rules().next().is_some() || !frame.visit.carried.is_empty();
        let (before, mut tries) = (is_changed.then(|| frame.visit.clone()), 0);
        for _ in 0..MOST_FULL_TRIES {
            if let (SpinSource::Kernel(spinner), Some(thresholds), Some(rng)) =
                (&mut frame.source, &thresholds, chance.bulk())
            {
                tries += spinner.skip(thresholds, MOST_TRIES - tries, rng);
            }
            frame.kept.0.clear();
            before.iter().for_each(|before| frame.visit.clone_from(before));
            if repeats_before_spin {
                self.before_spin(frame, chance, observer)?;
            }
            let (multipliers, _) = self.spin(rules, frame, Some(given), chance, observer)?;
            let env = Env::new(self.slot, &self.round, &frame.visit, &frame.board);
            observer.tests_given(condition, &env, tries);
            if condition.holds(&env)? {
                chance.conditioning(false);
                return Ok(multipliers);
            } else if !chance.retries() {
                self.round.void = true;
                return Err(EarlyEnd::Over);
            } else if tries == MOST_TRIES {
                break;
            }
        }
        Err(EarlyEnd::Fault(condition.never_holds()))
    }
}
