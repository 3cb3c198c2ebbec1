//! Runs a list of rules along every path that its random draws can take.
//!
//! After each rule, whatever isn't live is forgotten, and paths that are then in the same state are merged: their odds
//! add up, and their pays become a mixture. The odds of all the paths always add up to 1.

use super::{At, Builder, Caller, Vars};
use crate::effort::{Attempt, Reach};
use crate::grammar::{NOTHING, NodeId, Pays};
use crate::liveness::{ListInputs, Live, RuleInputs, is_compound};
use crate::odds::{Groups, Odds};
use crate::view::{BoardView, Env};
use parsheet_model::{Action, Fault, Formula, LabelId, Pay, Ratio, Rule, Symbol, Value};
use smallvec::SmallVec;

/// The state of a visit between two rules.
#[derive(Clone, PartialEq, Eq, Hash)]
pub(super) struct RuleState {
    pub vars: Vars,
    pub view: BoardView,
    /// The spins that the rules have added so far.
    pub added: u32,
    /// Whether an `end` or a mistake has ended the visit.
    pub ended: bool,
}

impl RuleState {
    pub fn new(vars: Vars, view: BoardView) -> RuleState {
        RuleState { vars, view, added: 0, ended: false }
    }

    /// Forgets everything that isn't live.
    pub fn kept(mut self, live: &Live) -> RuleState {
        self.view.keep(&live.board);
        let unread = self.vars.iter_mut().zip(0..).filter(|(_, var)| !live.vars.contains(var));
        unread.for_each(|(value, _)| *value = Value::default());
        self
    }
}

/// A path through the rules: its odds, what was paid along it, and the state that it leads to.
pub(super) type Path = (Odds, NodeId, RuleState);
/// Labels, each with its expected hits and its expected part of a pay.
type Shares = SmallVec<[(LabelId, f64, f64); 4]>;

/// The pays for each state that they lead to, with the stake before them and the visit after. Paths that differ only in their pay become one pay with a law.
pub(super) type PaysByState = Groups<(RuleState, [NodeId; 2]), Pays>;

fn values(formulas: &[(usize, Formula)], env: Env) -> Result<SmallVec<[(usize, Ratio); 4]>, Fault> {
    formulas.iter().map(|(var, formula)| Ok((*var, formula.value(&env)?))).collect()
}

impl Builder<'_, '_> {
    pub(super) fn run(&mut self, at: At, rules: &[Rule], inputs: &ListInputs, state: RuleState) -> Attempt<Vec<Path>> {
        rules.iter().zip(&inputs.rules).try_fold(vec![(Odds::ONE, NOTHING, state)], |paths, (rule, inputs)| {
            self.onwards(at, paths, |this, state| this.apply(at, rule, inputs, state))
        })
    }

    /// Takes each path that hasn't ended one step further, and merges those that come to the same state.
    pub(super) fn onwards(
        &mut self,
        at: At,
        paths: Vec<Path>,
        mut step: impl FnMut(&mut Self, RuleState) -> Attempt<Vec<Path>>,
    ) -> Attempt<Vec<Path>> {
        let mut merged: Groups<RuleState, Vec<(Odds, NodeId)>> = Groups::default();
        for (odds, before, state) in paths {
            let next = if state.ended {
                vec![(Odds::ONE, NOTHING, state)]
            } else if self.defers_mistakes() {
                match step(self, state.clone()) {
                    Ok(next) => next,
                    Err(obstacle) => {
                        vec![(Odds::ONE, self.defer_mistake(obstacle)?, RuleState { ended: true, ..state })]
                    }
                }
            } else {
                step(self, state)?
            };
            self.spend(at.stage, 8 * next.len())?;
            for (of_rule, paid, state) in next {
                let paid = self.grammar().then(before, paid);
                merged.entry(state).or_default().push((odds * of_rule, paid));
            }
        }
        let path = |(state, options)| {
            let (odds, paid) = self.grammar().mix(options);
            (odds, paid, state)
        };
        Ok(merged.into_iter().map(path).collect())
    }

    /// Returns a node for all that the `finish` rules pay, followed by the visit's ending.
    pub(super) fn run_to_end(
        &mut self,
        at: At,
        rules: &[Rule],
        inputs: &ListInputs,
        state: RuleState,
    ) -> Attempt<NodeId> {
        let mut options = Vec::new();
        for (odds, paid, state) in self.run(at, rules, inputs, state)? {
            let ending =
                self.ending(at.stage, state.vars[..self.slot.state.len()].iter().map(|var| var.amount).collect());
            options.push((odds, self.grammar().then(paid, ending)));
        }
        Ok(self.grammar().mix(options).1)
    }

    pub(super) fn draw_totals(
        &mut self,
        at: At,
        view: &BoardView,
        symbols: &[Symbol],
    ) -> Reach<Vec<(Odds, BoardView)>> {
        self.bags.draw(view, symbols, self.averaged(at.stage), &mut self.stages[at.stage].budget)
    }

    /// Runs one rule from one state, and returns the paths on which it fires and those on which it doesn't.
    fn apply(&mut self, at: At, rule: &Rule, inputs: &RuleInputs, state: RuleState) -> Attempt<Vec<Path>> {
        let (mut outcomes, mut paths) = (PaysByState::default(), Vec::new());
        for (odds, view) in self.draw_totals(at, &state.view, &inputs.when_totals)? {
            let env = self.env(at, &state.vars, &view);
            let chance = match rule.when.as_ref().map_or(Ok(true), |when| when.holds(&env))? {
                true => rule.chance.as_ref().map_or(Ok(Ratio::ONE), |chance| chance.formula.probability(&env))?,
                false => Ratio::ZERO,
            };
            let (firing, all) = (chance.numerator() as u64, chance.denominator() as u64);
            if firing < all {
                let next = RuleState { view: view.clone(), ..state.clone() }.kept(&inputs.after);
                outcomes.entry((next, [NOTHING; 2])).or_default().add(
                    odds * Odds::new(all - firing, all),
                    Ratio::ZERO,
                    &[],
                );
            }
            for (of_totals, view) in
                if firing > 0 { self.draw_totals(at, &view, &inputs.action_totals)? } else { Vec::new() }
            {
                let (odds, state) = (odds * Odds::new(firing, all) * of_totals, RuleState { view, ..state.clone() });
                if is_compound(rule) {
                    let inside = self.compound(at, rule, inputs, state)?;
                    paths.extend(inside.into_iter().map(|(of_path, paid, next)| (odds * of_path, paid, next)));
                } else {
                    self.actions(at, rule, inputs, (odds, &state), &inputs.after, &mut outcomes)?;
                }
            }
        }
        paths.extend(self.paths_of(at, outcomes)?);
        Ok(paths)
    }

    /// Runs a rule's actions from `draw` to `play`, and its `end` unless the rule is compound.
    pub(super) fn actions(
        &mut self,
        at: At,
        rule: &Rule,
        inputs: &RuleInputs,
        (odds, state): (Odds, &RuleState),
        live: &Live,
        outcomes: &mut PaysByState,
    ) -> Attempt<()> {
        let draws = self.draw_vars(at, rule, state)?;
        self.spend(at.stage, 2 * draws.len())?;
        for (of_vars, vars) in draws {
            let mut next = RuleState {
                vars,
                view: state.view.clone(),
                added: state.added,
                ended: rule.ends() && !is_compound(rule),
            };
            let (amount, shares, around) = self.act(at, rule, inputs, &mut next)?;
            outcomes.entry((next.kept(live), around)).or_default().add(odds * of_vars, amount, &shares);
        }
        Ok(self.stages[at.stage].budget.require(outcomes.len() < 500_000)?)
    }

    pub(super) fn paths_of(&mut self, at: At, outcomes: PaysByState) -> Attempt<Vec<Path>> {
        let mut paths = Vec::new();
        for ((state, [staked, called]), pays) in outcomes {
            let (odds, paid) = (pays.odds(), self.grammar().rule_pay(at.stage, pays)?);
            let paid = self.grammar().then(staked, paid);
            paths.push((odds, self.grammar().then(paid, called), state));
        }
        Ok(paths)
    }

    /// Returns the variables after each result of the rule's `draw` and `take`, with its odds.
    fn draw_vars(&mut self, at: At, rule: &Rule, state: &RuleState) -> Attempt<Vec<(Odds, Vars)>> {
        let mut draws = vec![(Odds::ONE, state.vars.clone())];
        for action in &rule.actions {
            let &Action::Draw(var, table, _) = action else { continue };
            let table = &self.slot.tables[table];
            self.stages[at.stage].budget.require(draws.len() * table.entries.len() < 1_000_000)?;
            for (odds, vars) in std::mem::take(&mut draws) {
                let weights = self.env(at, &vars, &state.view).weights(&table.weights)?;
                let total = weights.iter().sum();
                for (&value, &weight) in table.entries.iter().zip(&weights).filter(|(_, weight)| **weight > 0) {
                    let mut vars = vars.clone();
                    vars[var] = value;
                    draws.push((odds * Odds::new(weight, total), vars));
                }
            }
        }
        for take in rule.takes() {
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

    /// Runs the actions after `draw`. Gives the pay with its labels' shares, and the nodes of the stake and of the visit.
    fn act(
        &mut self,
        at: At,
        rule: &Rule,
        inputs: &RuleInputs,
        state: &mut RuleState,
    ) -> Attempt<(Ratio, Shares, [NodeId; 2])> {
        for (var, value) in values(rule.sets(), self.env(at, &state.vars, &state.view))? {
            state.vars[var] = value.into();
        }
        rule.change().map(|change| self.change_in_hand(at, change, state)).transpose()?;
        let env = self.env(at, &state.vars, &state.view);
        let bets = rule.stake().map_or(Ok(Ratio::ZERO), |bets| bets.amount(&env))?;
        let staked = self.rounds.grammar.stake(self.slot, at.stage, bets);
        let (mut amount, mut shares) = (Ratio::ZERO, Shares::new());
        if let Some(pay) = rule.pay() {
            amount = pay.amount.amount(&env)?;
            shares = self.shares(at, pay, amount, env)?;
        }
        // This very pay may reach the cap, and so keep the round from a mistake in what follows it.
        let called = self.act_after_pay(at, rule, inputs, state).or_else(|obstacle| {
            state.ended = true;
            self.defer_mistake(obstacle)
        })?;
        Ok((amount, shares, [staked, called]))
    }

    /// Runs `add_spins`, `respins` and `play`, and gives the visit that is played.
    fn act_after_pay(&mut self, at: At, rule: &Rule, inputs: &RuleInputs, state: &mut RuleState) -> Attempt<NodeId> {
        let (env, mut called) = (self.env(at, &state.vars, &state.view), NOTHING);
        let respins =
            rule.actions.iter().find_map(|action| if let Action::Respins(count) = action { Some(count) } else { None });
        let (added, respins) =
            (rule.add_spins().map_or(Ok(0), |spins| spins.spins(&env))?, respins.map(|count| count.spins(&env)));
        state.view.respins = respins.transpose()?.unwrap_or(state.view.respins);
        if let Some(call) = rule.play() {
            let env = self.env(at, &state.vars, &state.view);
            let spins =
                call.spins.as_ref().map_or(Ok(self.slot.stages[call.stage].spins), |spins| spins.spins(&env))?;
            let shared = if self.liveness.stage(call.stage).uses_state { self.slot.state.len() } else { 0 };
            let carried = state.vars[..shared].iter().map(|var| var.amount).enumerate();
            let with: SmallVec<[_; 4]> = carried.chain(values(&call.with, env)?).collect();
            called = self.visit(call.stage, spins, &with, Caller::Counts(state.view.handed_on(&inputs.call)), None)?;
        }
        state.added = state.added.saturating_add(added);
        Ok(called)
    }

    /// Returns each label's expected hits and part of a pay. A labelled value's part is what the pay loses without it.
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
        for group in env.view.groups.iter().filter(|group| pay.totals.contains(&group.symbol)) {
            for (label, value, cells) in self.bags.labelled(
                group,
                self.averaged(at.stage).contains(&group.symbol),
                &mut self.stages[at.stage].budget,
            )? {
                add(label, cells, Env { less: Some((group.symbol, value)), ..env });
            }
        }
        Ok(shares)
    }
}
