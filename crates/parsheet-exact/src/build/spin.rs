//! One spin from one state: its law, its multipliers, and the rules that follow it.

use super::chain::{Branch, Position, SpinContext, SpinStep};
use super::rules::RuleState;
use super::usage::SpinUse;
use super::{At, Builder, Vars};
use crate::effort::{Attempt, NEEDS_CELLS, Obstacle, OutOfReach, too_fine};
use crate::grammar::{NOTHING, NodeId};
use crate::law::{Class, Combinations, LawRequest, SpinCounts};
use crate::liveness::{Live, WinMeasure};
use crate::odds::{Groups, Odds};
use crate::view::{BoardView, Env};
use parsheet_model::{Diagnostic, Formula, Ladder, Ratio, SpinStage, StageId, Value};

/// A spin with its rules, from one outcome of `before_spin`.
struct SpinBranches {
    /// The chance that a natural spin meets the mode's `given`. The branches are conditioned on that.
    meets_given: Odds,
    branches: Vec<Branch>,
    usage: SpinUse,
}

/// A class of spins, split until the rules can't tell its members apart.
struct SpinOutcome {
    odds: Odds,
    paid: NodeId,
    view: BoardView,
    final_multiplier: Ratio,
}

impl Builder<'_, '_> {
    /// Runs `before_spin`, a spin and `each_spin` from one context, and returns every branch that they can take.
    pub(super) fn step(&mut self, id: StageId, context: &SpinContext, given: Option<&Formula>) -> Attempt<SpinStep> {
        let (stage, at) = (&self.slot.stages[id], At { stage: id, spin: context.spin + 1, empty: 0 });
        let mut inputs = self.liveness.stage(id).before_spin.clone();
        given.iter().for_each(|_| inputs.keep_live(&Live::of_all(&stage.vars)));
        let mut spins = Vec::new();
        for (odds, mistake, state) in
            self.run(at, &stage.before_spin, &inputs, RuleState::new(context.vars.clone(), BoardView::default()))?
        {
            // Nothing but a mistake can end `before_spin`.
            let context = SpinContext { vars: state.vars, ..context.clone() };
            let spin = if state.ended {
                Some(self.spin_with_mistake(id, &context, mistake))
            } else {
                self.spin(id, &context, given).or_else(|obstacle| {
                    self.defer_mistake(obstacle).map(|mistake| Some(self.spin_with_mistake(id, &context, mistake)))
                })?
            };
            spins.extend(spin.map(|spin| (if given.is_some() { odds * spin.meets_given } else { odds }, spin)));
        }
        if let Some(given) = given {
            if spins.is_empty() {
                let mistake = self.defer_mistake(never_met(given))?;
                spins.push((Odds::ONE, self.spin_with_mistake(id, context, mistake)));
            }
            // What `before_spin` draws is part of the spin, so it is conditioned too.
            let total: Odds = spins.iter().map(|(odds, _)| *odds).sum();
            spins.iter_mut().for_each(|(odds, _)| *odds = *odds / total);
        }
        let mut step = SpinStep { branches: Vec::new(), usages: Vec::new() };
        for (odds, SpinBranches { branches, usage, .. }) in spins {
            step.branches.extend(branches.into_iter().map(|branch| Branch { odds: odds * branch.odds, ..branch }));
            step.usages.push(SpinUse { share: odds.value, ..usage }.into());
        }
        Ok(step)
    }

    fn spin_with_mistake(&mut self, id: StageId, context: &SpinContext, mistake: NodeId) -> SpinBranches {
        let next = self.position(id, context.clone(), BoardView::default(), true);
        let branches = vec![Branch { odds: Odds::ONE, paid: mistake, added: 0, next }];
        SpinBranches { meets_given: Odds::ONE, branches, usage: SpinUse::untabled(id) }
    }

    /// Plays a spin and its `each_spin` rules. Returns `None` if no spin from this context meets the condition.
    fn spin(&mut self, id: StageId, context: &SpinContext, given: Option<&Formula>) -> Attempt<Option<SpinBranches>> {
        let (stage, of_stage) = (&self.slot.stages[id], self.liveness.stage(id));
        let rules = stage.as_spin().expect("only spin stages spin");
        let of_given = given.map(|given| self.liveness.of_formula(given).board).unwrap_or_default();
        let mut inputs = of_stage.spin.clone();
        inputs.extend(&of_given);
        let at = At { stage: id, spin: context.spin + 1, empty: 0 };
        let no_board = BoardView::default();
        let multiplier =
            rules.multiplier.as_ref().map_or(Ok(Ratio::ONE), |m| m.amount(&self.env(at, &context.vars, &no_board)))?;
        let sets = &rules.reels.weights;
        let sets = sets.vary().then(|| self.env(at, &context.vars, &no_board).weights(sets)).transpose()?;
        let (liveness, vars, sets) = (self.liveness, &context.vars, sets.as_deref());
        let request = LawRequest { liveness, id, inputs: &inputs, given, sets, vars, spin: at.spin, multiplier };
        let law = self.laws.of_spin(&request, &context.kept, self.control)?;
        let is_long = stage.max_spins.is_none_or(|most| most > 2);
        if is_long && context.kept.0.is_empty() && !self.laws.can_follow_sticking(&law) {
            return Err(OutOfReach("its sticky cells can lie in too many ways".into()).into());
        }
        let totals: Vec<_> = of_stage.final_multiplier_totals.iter().chain(&of_given.totals).copied().collect();

        // The rules run once for each thing that they can see, and pays that lead the same way are mixed.
        let mut by_view: Groups<(BoardView, u32, &[_], Vars), Vec<_>> = Groups::default();
        let mut classes = vec![(0.0, 0.0); law.classes.len()];
        for (class, (chance, multiplied)) in law.classes.iter().zip(&mut classes) {
            let view = class.tally.view(self.slot, &inputs, &mut self.bags)?;
            let context = SpinContext {
                vars: after_landing(&context.vars, &class.tally),
                rung: context.rung,
                ..Default::default()
            };
            for (of_totals, view) in self.draw_totals(at, &view, &totals)? {
                for outcome in self.outcomes(at, rules, &context, class, multiplier, view, inputs.win)? {
                    self.spend(id, 4)?;
                    if given.map_or(Ok(true), |given| given.holds(&self.env(at, &context.vars, &outcome.view)))? {
                        let odds = class.odds * of_totals * outcome.odds;
                        (*chance, *multiplied) =
                            (*chance + odds.value, *multiplied + odds.value * outcome.final_multiplier.to_f64());
                        let view = outcome.view.kept(&of_stage.each_spin.before.board);
                        by_view
                            .entry((
                                view,
                                next_rung(rules, context.rung, class),
                                &class.tally.kept,
                                context.vars.clone(),
                            ))
                            .or_default()
                            .push((odds, if rules.credit_wins { outcome.paid } else { NOTHING }));
                    }
                }
            }
        }
        if by_view.is_empty() {
            return Ok(None);
        }
        let total: Odds =
            if given.is_some() { by_view.values().flatten().map(|&(odds, _)| odds).sum() } else { Odds::ONE };
        let mut leads: Groups<(NodeId, u32, Position), Vec<(Odds, NodeId)>> = Groups::default();
        for ((view, rung, kept, vars), pays) in by_view {
            let (odds, paid) = self.grammar().mix(pays);
            for (of_rules, by_rules, mut next) in
                self.run(at, &stage.each_spin, &of_stage.each_spin, RuleState::new(vars, view))?
            {
                let to_total = self.take_total(id, &mut next.vars)?;
                let by_rules = self.grammar().then(by_rules, to_total);
                let context = SpinContext {
                    vars: next.vars,
                    spin: at.spin.min(of_stage.last_distinct_spin),
                    rung,
                    kept: parsheet_play::plain::Kept(kept.into()),
                };
                let position = self.position(id, context, next.view, next.ended);
                leads
                    .entry((by_rules, if next.ended { 0 } else { next.added }, position))
                    .or_default()
                    .push((odds * of_rules / total, paid));
            }
        }
        let mut branches: Groups<(u32, Position), Vec<(Odds, NodeId)>> = Groups::default();
        for ((by_rules, added, next), pays) in leads {
            let (odds, paid) = self.grammar().mix(pays);
            branches.entry((added, next)).or_default().push((odds, self.grammar().then(paid, by_rules)));
        }
        let branch = |((added, next), options)| {
            let (odds, paid) = self.rounds.grammar.mix(options);
            Branch { odds, paid, added, next }
        };
        let branches = branches.into_iter().map(branch).collect();

        classes.iter_mut().for_each(|class| *class = (class.0 / total.value, class.1 / total.value));
        self.rounds.grammar.size += 16 * classes.len();
        let swept = law.combinations.is_some() && !of_given.win && of_given.of_wins.is_empty();
        let combinations = given.map(|given| {
            swept
                .then(|| self.combinations_given(&LawRequest { inputs: &of_given, ..request }, given, total).ok())
                .flatten()
        });
        let combinations =
            if rules.final_multiplier.is_some() && law.combinations.is_some() { Some(None) } else { combinations };
        let (classes, multiplier) = ((!of_given.win).then_some(classes), multiplier.to_f64());
        let usage = SpinUse { stage: id, share: 1.0, law, multiplier, rung: context.rung, classes, combinations };
        Ok(Some(SpinBranches { meets_given: total, branches, usage }))
    }

    /// Returns the class as one outcome, or as one for each win if that is read.
    #[allow(clippy::too_many_arguments, reason = "a spin's win depends on all of them")]
    fn outcomes(
        &mut self,
        at: At,
        rules: &SpinStage,
        context: &SpinContext,
        class: &Class,
        multiplier: Ratio,
        mut view: BoardView,
        by_win: bool,
    ) -> Attempt<Vec<SpinOutcome>> {
        let flat = Ladder::flat();
        let ladder = rules.cascade.as_ref().map_or(&flat, |cascade| &cascade.ladder);
        let (unit, law) = class.law(ladder, context.rung, &mut self.stages[at.stage].budget)?;
        let last = rules.cascade.as_ref().and_then(|cascade| cascade.final_multiplier.as_ref());
        let final_multiplier = match last {
            Some(last) if class.has_chain() => last.amount(&self.env(at, &context.vars, &view))?,
            _ => Ratio::ONE,
        };
        let may_pay = law.mean > 0.0 && !final_multiplier.is_zero() || !class.once.is_zero();
        let of_stage = match &rules.final_multiplier {
            Some(last) if may_pay => last.amount(&self.env(at, &context.vars, &view)).map_err(|_| NEEDS_CELLS)?,
            _ => Ratio::ONE,
        };
        let multiplier = multiplier.mul(of_stage).ok_or_else(too_fine)?;
        for (measure, value) in &mut view.of_wins {
            if matches!(self.liveness.measures[*measure], WinMeasure::Paid(_)) {
                *value = value.mul(multiplier).ok_or_else(too_fine)?;
            }
        }
        let scale = unit.mul(final_multiplier).and_then(|scale| scale.mul(multiplier)).ok_or_else(too_fine)?;
        let final_multiplier = final_multiplier.mul(of_stage).ok_or_else(too_fine)?;
        let offset = class.once.mul(multiplier).ok_or_else(too_fine)?;
        if !by_win {
            let paid = self.grammar().spin_pay(at.stage, &law, scale, offset)?;
            return Ok(vec![SpinOutcome { odds: Odds::ONE, paid, view, final_multiplier }]);
        }
        let atoms =
            law.atoms.as_ref().ok_or_else(|| OutOfReach("its rules read `win`, whose law is too large".into()))?;
        let outcome = |&(units, chance): &(u64, f64)| {
            let mut view = view.clone();
            view.win = scale.mul(Ratio::whole(units as i64)).and_then(|win| win.add(offset)).ok_or_else(too_fine)?;
            let paid = self.rounds.grammar.sure_pay(at.stage, view.win)?;
            let odds = if atoms.len() == 1 { Odds::ONE } else { Odds::float(chance) };
            Ok(SpinOutcome { odds, paid, view, final_multiplier })
        };
        atoms.iter().map(outcome).collect()
    }

    /// Returns the combination table under a condition, by weighting each tally with `P(given | tally) / P(given)`.
    fn combinations_given(&mut self, request: &LawRequest, given: &Formula, total: Odds) -> Attempt<Combinations> {
        let LawRequest { id: stage, inputs, vars, liveness, .. } = *request;
        let (slot, comparisons, totals) = (self.slot, self.comparisons, Vec::from_iter(inputs.totals.iter().copied()));
        let (bags, budget) = (&mut self.bags, &mut self.stages[stage].budget);
        self.laws.weighted_combinations(request, |tally| {
            let (view, mut chance) = (tally.view(slot, inputs, bags)?, 0.0);
            for (odds, view) in bags.draw(&view, &totals, &[], budget)? {
                let vars = &after_landing(vars, tally);
                let env = Env { slot, liveness, stage, vars, view: &view, spin: 1, empty: 0, less: None, comparisons };
                chance += odds.value * f64::from(given.holds(&env)?);
            }
            Ok(chance / total.value)
        })
    }
}

/// Returns the variables with what `on_land` has made of them.
fn after_landing(vars: &[Value], tally: &SpinCounts) -> Vars {
    let mut vars = Vars::from_slice(vars);
    tally.set_vars.iter().for_each(|&(var, value)| vars[var] = value);
    vars
}

pub(super) fn never_met(given: &Formula) -> Obstacle {
    Obstacle::Fault(Diagnostic::error(given.span, "no spin satisfies this condition").into())
}

/// Returns the rung of the ladder on which the next spin starts.
fn next_rung(rules: &SpinStage, rung: u32, class: &Class) -> u32 {
    let kept = rules.cascade.as_ref().filter(|cascade| cascade.keep_multiplier);
    kept.map_or(0, |cascade| rung.saturating_add(class.tally.drops).min(cascade.ladder.top().unwrap_or(u32::MAX)))
}
