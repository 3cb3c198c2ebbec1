//! A list of rules, run on every way in which things can stand.

use super::{At, Builder, Caller, Vars};
use crate::effort::{Attempt, Reach};
use crate::grammar::{NOTHING, NodeId, Pays};
use crate::odds::{Groups, Odds};
use crate::reads::{ListReads, Live, RuleReads, is_compound};
use crate::view::{Env, View};
use parsheet_model::{Fault, Formula, LabelId, Pay, Ratio, Rule, Symbol, Value};
use smallvec::SmallVec;

/// How things stand between two rules.
#[derive(Clone, PartialEq, Eq, Hash)]
pub(super) struct Standing {
    pub vars: Vars,
    pub view: View,
    pub added: u32,
    pub ended: bool,
}

impl Standing {
    pub fn new(vars: Vars, view: View) -> Standing {
        Standing { vars, view, added: 0, ended: false }
    }

    pub fn kept(mut self, live: &Live) -> Standing {
        self.view.keep(&live.board);
        self.vars
            .iter_mut()
            .zip(0..)
            .filter(|(_, var)| !live.vars.contains(var))
            .for_each(|(value, _)| *value = Value::default());
        self
    }
}

/// A way in which the rules can go: its odds, what was paid on the way, and where it leads.
pub(super) type Way = (Odds, NodeId, Standing);
type Shares = SmallVec<[(LabelId, f64, f64); 4]>;

/// Outcomes that differ only in their pay become one pay with a law. With each, the visit that is played.
pub(super) type Outcomes = Groups<(Standing, NodeId), Pays>;

fn values(formulas: &[(usize, Formula)], env: Env) -> Result<SmallVec<[(usize, Ratio); 4]>, Fault> {
    formulas.iter().map(|(var, formula)| Ok((*var, formula.value(&env)?))).collect()
}

impl Builder<'_, '_> {
    pub(super) fn run(&mut self, at: At, rules: &[Rule], reads: &ListReads, standing: Standing) -> Attempt<Vec<Way>> {
        rules.iter().zip(&reads.rules).try_fold(vec![(Odds::ONE, NOTHING, standing)], |ways, (rule, reads)| {
            self.onwards(at, ways, |this, standing| this.apply(at, rule, reads, standing))
        })
    }

    /// Takes each way that hasn't ended one step further, and merges those that then stand alike.
    pub(super) fn onwards(
        &mut self,
        at: At,
        ways: Vec<Way>,
        mut step: impl FnMut(&mut Self, Standing) -> Attempt<Vec<Way>>,
    ) -> Attempt<Vec<Way>> {
        let mut merged: Groups<Standing, Vec<(Odds, NodeId)>> = Groups::default();
        for (odds, before, standing) in ways {
            let next = if standing.ended {
                vec![(Odds::ONE, NOTHING, standing)]
            } else if self.defers_mistakes() {
                match step(self, standing.clone()) {
                    Ok(next) => next,
                    Err(obstacle) => {
                        vec![(Odds::ONE, self.defer_mistake(obstacle)?, Standing { ended: true, ..standing })]
                    }
                }
            } else {
                step(self, standing)?
            };
            self.spend(at.stage, 8 * next.len())?;
            for (of_rule, paid, standing) in next {
                let paid = self.grammar().then(before, paid);
                merged.entry(standing).or_default().push((odds * of_rule, paid));
            }
        }
        let way = |(standing, options)| {
            let (odds, paid) = self.grammar().mix(options);
            (odds, paid, standing)
        };
        Ok(merged.into_iter().map(way).collect())
    }

    /// All that the `finish` rules pay.
    pub(super) fn run_to_end(
        &mut self,
        at: At,
        rules: &[Rule],
        reads: &ListReads,
        standing: Standing,
    ) -> Attempt<NodeId> {
        let mut options = Vec::new();
        for (odds, paid, standing) in self.run(at, rules, reads, standing)? {
            let ending =
                self.ending(at.stage, standing.vars[..self.slot.state.len()].iter().map(|var| var.amount).collect());
            options.push((odds, self.grammar().then(paid, ending)));
        }
        Ok(self.grammar().mix(options).1)
    }

    pub(super) fn draw_totals(&mut self, at: At, view: &View, symbols: &[Symbol]) -> Reach<Vec<(Odds, View)>> {
        self.bags.draw(view, symbols, &mut self.stages[at.stage].budget)
    }

    fn apply(&mut self, at: At, rule: &Rule, reads: &RuleReads, standing: Standing) -> Attempt<Vec<Way>> {
        let (mut outcomes, mut ways) = (Outcomes::default(), Vec::new());
        for (odds, view) in self.draw_totals(at, &standing.view, &reads.when_totals)? {
            let env = self.env(at, &standing.vars, &view);
            let chance = match rule.when.as_ref().map_or(Ok(true), |when| when.holds(&env))? {
                true => rule.chance.as_ref().map_or(Ok(Ratio::ONE), |luck| luck.formula.probability(&env))?,
                false => Ratio::ZERO,
            };
            let (firing, all) = (chance.numerator() as u64, chance.denominator() as u64);
            if firing < all {
                let next = Standing { view: view.clone(), ..standing.clone() }.kept(&reads.after);
                outcomes.entry((next, NOTHING)).or_default().add(odds * Odds::new(all - firing, all), Ratio::ZERO, &[]);
            }
            for (of_totals, view) in
                if firing > 0 { self.draw_totals(at, &view, &reads.action_totals)? } else { Vec::new() }
            {
                let (odds, standing) =
                    (odds * Odds::new(firing, all) * of_totals, Standing { view, ..standing.clone() });
                if is_compound(rule) {
                    let inside = self.compound(at, rule, reads, standing)?;
                    ways.extend(inside.into_iter().map(|(of_way, paid, next)| (odds * of_way, paid, next)));
                } else {
                    self.actions(at, rule, reads, (odds, &standing), &reads.after, &mut outcomes)?;
                }
            }
        }
        ways.extend(self.ways_of(at, outcomes)?);
        Ok(ways)
    }

    /// From `draw` to `play`, and the `end` of a rule that has no more.
    pub(super) fn actions(
        &mut self,
        at: At,
        rule: &Rule,
        reads: &RuleReads,
        (odds, standing): (Odds, &Standing),
        live: &Live,
        outcomes: &mut Outcomes,
    ) -> Attempt<()> {
        let draws = self.draw_vars(at, rule, &standing.vars)?;
        self.spend(at.stage, 2 * draws.len())?;
        for (of_vars, vars) in draws {
            let mut next = Standing {
                vars,
                view: standing.view.clone(),
                added: standing.added,
                ended: rule.end && !is_compound(rule),
            };
            let (amount, shares, called) = self.act(at, rule, reads, &mut next)?;
            outcomes.entry((next.kept(live), called)).or_default().add(odds * of_vars, amount, &shares);
        }
        Ok(self.stages[at.stage].budget.require(outcomes.len() < 500_000)?)
    }

    pub(super) fn ways_of(&mut self, at: At, outcomes: Outcomes) -> Attempt<Vec<Way>> {
        let mut ways = Vec::new();
        for ((standing, called), pays) in outcomes {
            let (odds, paid) = (pays.odds(), self.grammar().rule_pay(at.stage, pays)?);
            ways.push((odds, self.grammar().then(paid, called), standing));
        }
        Ok(ways)
    }

    fn draw_vars(&mut self, at: At, rule: &Rule, vars: &Vars) -> Attempt<Vec<(Odds, Vars)>> {
        let mut draws = vec![(Odds::ONE, vars.clone())];
        for &(var, table) in &rule.draw {
            let table = &self.slot.tables[table];
            self.stages[at.stage].budget.require(draws.len() * table.entries.len() < 1_000_000)?;
            let extend = |(odds, vars): (Odds, Vars)| {
                table.possible().map(move |(&value, weight)| {
                    let mut vars = vars.clone();
                    vars[var] = value;
                    (odds * Odds::new(weight, table.weights.total()), vars)
                })
            };
            draws = draws.into_iter().flat_map(extend).collect();
        }
        for take in &rule.take {
            self.stages[at.stage].budget.require(draws.len() * take.gone.len() < 1_000_000)?;
            for (odds, vars) in std::mem::take(&mut draws) {
                let left: Vec<u64> = take.left(self.slot, &vars)?.collect();
                for (entry, &pieces) in left.iter().enumerate().filter(|(_, pieces)| **pieces > 0) {
                    let mut vars = vars.clone();
                    take.remove(self.slot, entry, &mut vars);
                    draws.push((odds * Odds::new(pieces, left.iter().sum()), vars));
                }
            }
        }
        Ok(draws)
    }

    /// Runs the actions after `draw`. Gives the pay with its labels' shares, and the visit that is played.
    fn act(
        &mut self,
        at: At,
        rule: &Rule,
        reads: &RuleReads,
        standing: &mut Standing,
    ) -> Attempt<(Ratio, Shares, NodeId)> {
        for (var, value) in values(&rule.set, self.env(at, &standing.vars, &standing.view))? {
            standing.vars[var] = value.into();
        }
        let env = self.env(at, &standing.vars, &standing.view);
        let (mut amount, mut shares) = (Ratio::ZERO, Shares::new());
        if let Some(pay) = &rule.pay {
            amount = pay.amount.amount(&env)?;
            shares = self.shares(at, pay, amount, env)?;
        }
        // This very pay may reach the cap, and so keep the round from a mistake in what follows it.
        let called = self.act_after_pay(at, rule, reads, standing).or_else(|obstacle| {
            standing.ended = true;
            self.defer_mistake(obstacle)
        })?;
        Ok((amount, shares, called))
    }

    /// Runs `add_spins` and `play`, and gives the visit that is played.
    fn act_after_pay(&mut self, at: At, rule: &Rule, reads: &RuleReads, standing: &mut Standing) -> Attempt<NodeId> {
        let (env, mut called) = (self.env(at, &standing.vars, &standing.view), NOTHING);
        let added = rule.add_spins.as_ref().map_or(Ok(0), |spins| spins.spins(&env))?;
        if let Some(call) = &rule.play {
            let spins =
                call.spins.as_ref().map_or(Ok(self.slot.stages[call.stage].spins), |spins| spins.spins(&env))?;
            let shared = if self.readings.stage(call.stage).uses_state { self.slot.state.len() } else { 0 };
            let state = standing.vars[..shared].iter().map(|var| var.amount).enumerate();
            let with: SmallVec<[_; 4]> = state.chain(values(&call.with, env)?).collect();
            called = self.visit(call.stage, spins, &with, Caller::Counts(standing.view.kept(&reads.call)), None)?;
        }
        standing.added = standing.added.saturating_add(added);
        Ok(called)
    }

    /// For each label: its expected hits, and its expected part of the pay.
    fn shares(&mut self, at: At, pay: &Pay, amount: Ratio, env: Env) -> Reach<Shares> {
        let mut shares = Shares::new();
        if amount.is_zero() {
            return Ok(shares);
        }
        shares.extend(pay.label.map(|label| (label, 1.0, 1.0)));
        let mut add = |label: LabelId, cells: f64, without: Env| {
            let rest = pay.amount.expr.try_value(&without).unwrap_or_default();
            if rest < amount && Some(label) != pay.label {
                shares.push((label, cells, cells * amount.sub(rest).map_or(0.0, Ratio::to_f64) / amount.to_f64()));
            }
        };
        for &var in &pay.vars {
            if let Some(label) = env.vars[var].label {
                let mut vars = Vars::from_slice(env.vars);
                vars[var] = Value::default();
                add(label, 1.0, Env { vars: &vars, ..env });
            }
        }
        for lot in env.view.lots.iter().filter(|lot| pay.totals.contains(&lot.symbol)) {
            for (label, value, cells) in self.bags.labelled(lot, &mut self.stages[at.stage].budget)? {
                add(label, cells, Env { less: Some((lot.symbol, value)), ..env });
            }
        }
        Ok(shares)
    }
}
