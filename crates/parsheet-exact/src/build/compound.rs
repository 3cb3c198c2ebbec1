//! Rules that hold more than one action of each kind: `repeat`, `choose` and `do`.

use super::rules::{Standing, Way};
use super::{At, Builder, Goal};
use crate::effort::{Attempt, Obstacle};
use crate::grammar::{NOTHING, NodeId};
use crate::odds::Odds;
use crate::reads::RuleReads;
use parsheet_model::{Choice, Rule};

impl Builder<'_, '_> {
    /// The rule's condition holds, and every total that it reads has been drawn.
    pub(super) fn compound(&mut self, at: At, rule: &Rule, reads: &RuleReads, standing: Standing) -> Attempt<Vec<Way>> {
        let env = self.env(at, &standing.vars, &standing.view);
        let times = rule.repeat.as_ref().map_or(Ok(1), |times| times.count_of("repeats", &env))?;
        let mut ways = vec![(Odds::ONE, NOTHING, standing)];
        for _ in 0..times {
            ways = self.onwards(at, ways, |this, standing| {
                let mut outcomes = Default::default();
                this.actions(at, rule, reads, (Odds::ONE, &standing), &reads.inside, &mut outcomes)?;
                this.ways_of(at, outcomes)
            })?;
            if let Some(choice) = &rule.choice {
                ways = self.onwards(at, ways, |this, standing| this.choose(at, rule, choice, reads, standing))?;
            }
            ways = self.onwards(at, ways, |this, standing| {
                let mut ways = this.run(at, &rule.inner, &reads.lists[reads.lists.len() - 1], standing)?;
                ways.iter_mut().for_each(|(.., standing)| standing.ended |= rule.end);
                Ok(ways)
            })?;
        }
        Ok(ways.into_iter().map(|(odds, paid, standing)| (odds, paid, standing.kept(&reads.after))).collect())
    }

    fn choose(
        &mut self,
        at: At,
        rule: &Rule,
        choice: &Choice,
        reads: &RuleReads,
        standing: Standing,
    ) -> Attempt<Vec<Way>> {
        let chosen = match self.goal {
            Goal::Choices => None,
            _ => choice.by_strategy(&self.env(at, &standing.vars, &standing.view))?,
        };
        let mut by_option = Vec::new();
        for option in (0..choice.options.len()).filter(|&option| chosen.is_none_or(|chosen| chosen == option)) {
            by_option.push(self.run(at, &choice.options[option].rules, &reads.lists[option], standing.clone())?);
        }
        if self.goal != Goal::Choices {
            let each = Odds::new(1, by_option.len() as u64);
            return Ok(by_option.into_iter().flatten().map(|(odds, paid, next)| (each * odds, paid, next)).collect());
        }
        // A decision is a node of its own only if what follows it is the same whatever is decided.
        let live = if rule.inner.is_empty() && rule.repeat.is_none() { &reads.after } else { &reads.inside };
        let next = by_option[0][0].2.clone().kept(live);
        if by_option.iter().flatten().any(|way| way.2.clone().kept(live) != next) {
            return Err(Obstacle::NeedsCells { stage: None, callee: None });
        }
        let paid = |ways: Vec<Way>| self.grammar().mix(ways.into_iter().map(|(odds, paid, _)| (odds, paid))).1;
        let options = by_option.into_iter().map(paid).collect();
        Ok(vec![(Odds::ONE, self.decision(options), next)])
    }

    /// It starts as any option at random, so that all of them can be reached.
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
