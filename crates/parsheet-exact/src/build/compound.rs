//! Rules that hold more than one action of each kind: `repeat`, `for`, `choose` and `do`.

use super::rules::{Path, RuleState};
use super::{At, Builder, Goal};
use crate::effort::{Attempt, NEEDS_CELLS};
use crate::grammar::{NOTHING, NodeId};
use crate::liveness::RuleInputs;
use crate::odds::Odds;
use crate::value_loops::{ValueLoop, uses_own_value};
use parsheet_model::{Choice, Rule, Scope};

impl Builder<'_, '_> {
    /// Runs a compound rule. Its condition must hold, and every total that it reads must have been drawn.
    pub(super) fn compound(
        &mut self,
        at: At,
        rule: &Rule,
        inputs: &RuleInputs,
        mut state: RuleState,
    ) -> Attempt<Vec<Path>> {
        let env = self.env(at, &state.vars, &state.view);
        let (times, new_cells) = match ValueLoop::of(rule) {
            None => (rule.repeat.as_ref().map_or(Ok(1), |times| times.count_of("repeats", &env))?, None),
            Some(ValueLoop::New(symbol)) => {
                let landed = env.reading(parsheet_model::Reading::Landed(symbol)).unwrap_or_default();
                (landed.floor() as u32, uses_own_value(rule).then_some(symbol))
            }
            Some(change) => {
                self.change_all(at, change, &mut state)?;
                (0, None)
            }
        };
        let mut paths = vec![(Odds::ONE, NOTHING, state)];
        for _ in 0..times {
            if let Some(symbol) = new_cells {
                paths = self.onwards(at, paths, |this, state| this.take_new_cell(at, symbol, state))?;
            }
            paths = self.onwards(at, paths, |this, state| {
                let mut outcomes = Default::default();
                this.actions(at, rule, inputs, (Odds::ONE, &state), &inputs.inside, &mut outcomes)?;
                this.paths_of(at, outcomes)
            })?;
            if let Some(choice) = rule.choice() {
                paths = self.onwards(at, paths, |this, state| this.choose(at, rule, choice, inputs, state))?;
            }
            paths = self.onwards(at, paths, |this, state| {
                let mut paths = this.run(at, rule.inner(), &inputs.lists[inputs.lists.len() - 1], state)?;
                paths.iter_mut().for_each(|(.., state)| state.ended |= rule.ends());
                if new_cells.is_some() {
                    paths.iter_mut().for_each(|(.., state)| state.view.in_hand = None);
                }
                Ok(paths)
            })?;
        }
        Ok(paths.into_iter().map(|(odds, paid, state)| (odds, paid, state.kept(&inputs.after))).collect())
    }

    /// Takes the strategy's option, or each option equally if it names none. `Goal::Choices` leaves the decision open.
    fn choose(
        &mut self,
        at: At,
        rule: &Rule,
        choice: &Choice,
        inputs: &RuleInputs,
        state: RuleState,
    ) -> Attempt<Vec<Path>> {
        let chosen = match self.goal {
            Goal::Choices => None,
            _ => choice.by_strategy(&self.env(at, &state.vars, &state.view))?,
        };
        let mut by_option = Vec::new();
        for option in (0..choice.options.len()).filter(|&option| chosen.is_none_or(|chosen| chosen == option)) {
            by_option.push(self.run(at, &choice.options[option].rules, &inputs.lists[option], state.clone())?);
        }
        if self.goal != Goal::Choices {
            let each = Odds::new(1, by_option.len() as u64);
            return Ok(by_option.into_iter().flatten().map(|(odds, paid, next)| (each * odds, paid, next)).collect());
        }
        // A decision is a node of its own only if what follows it is the same whatever is decided.
        let live = if rule.inner().is_empty() && !rule.loops() { &inputs.after } else { &inputs.inside };
        let next = by_option[0][0].2.clone().kept(live);
        if by_option.iter().flatten().any(|path| path.2.clone().kept(live) != next) {
            return Err(NEEDS_CELLS);
        }
        let paid = |paths: Vec<Path>| self.grammar().mix(paths.into_iter().map(|(odds, paid, _)| (odds, paid))).1;
        let options = by_option.into_iter().map(paid).collect();
        Ok(vec![(Odds::ONE, self.decision(options), next)])
    }

    /// Returns the node of an open decision. It starts as any option at random, so that all of them can be reached.
    pub(super) fn decision(&mut self, options: Vec<NodeId>) -> NodeId {
        if let Some(&node) = self.rounds.decisions.get(&options) {
            return node;
        }
        let (node, any) =
            (self.grammar().reserve(), self.grammar().mix(options.iter().map(|&option| (Odds::ONE, option))).1);
        self.grammar().define(node, any);
        self.rounds.decisions.insert(options, node);
        node
    }
}
