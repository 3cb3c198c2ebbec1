//! A visit of a spin stage, as a Markov chain over its context and the spins that are left.
//!
//! With `V(c, n)` for the rest of a visit from context `c` with `n` spins left,
//!
//! `V(c, n) = mix over the branches b of a spin from c: b.paid, then V(b.next, n − 1 + b.added)`
//!
//! and `V(c, 0)` is the `finish` rules. Where `n` has no limit, `branching` solves the visit without counting it.

use super::rules::RuleState;
use super::usage::SpinUse;
use super::{Approach, At, Builder, Vars};
use crate::effort::{Attempt, OutOfReach};
use crate::grammar::{CUT, NOTHING, NodeId};
use crate::liveness::Live;
use crate::odds::{Groups, Interner, Odds};
use crate::view::BoardView;
use parsheet_model::{Formula, StageId};
use parsheet_play::plain::Kept;
use rustc_hash::FxHashMap;
use std::{collections::VecDeque, rc::Rc};

/// Under a cap, a chain without end is followed until a state is less likely than this.
const NEGLIGIBLE: f64 = 1e-22;
const MOST_CONTEXTS: usize = 20_000;
/// A visit of more spins than this is built by halves if it can be, since a node for each spin would fill the memory.
const MOST_UNROLLED: u32 = 2_000;

/// All that the next spin depends on. The spins left aren't part of it, since no rule can read them.
#[derive(Clone, Default, PartialEq, Eq, Hash)]
pub(super) struct SpinContext {
    pub vars: Vars,
    /// The number of spins played, as far as a rule can tell.
    pub spin: u32,
    /// The rung of the ladder on which the spin starts.
    pub rung: u32,
    /// The sticky cells.
    pub kept: Kept,
}

/// Where a visit stands between spins.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct Position {
    /// The index of the next spin's context, which is `None` after an `end`.
    pub context: Option<usize>,
    /// The index of the state in which the `finish` rules would start, were this the last spin.
    pub finish: usize,
}

/// One way in which a spin can go: its odds, what it pays, the spins that it adds, and where it leads.
pub(super) struct Branch {
    pub odds: Odds,
    pub paid: NodeId,
    pub added: u32,
    pub next: Position,
}

/// All that a spin and its rules can do from one context.
pub(super) struct SpinStep {
    pub branches: Vec<Branch>,
    /// The use of a law, for each way in which `before_spin` can go.
    pub usages: Vec<Rc<SpinUse>>,
}

/// A context's index, the spins left, and the spins played if that matters.
type VisitState = (usize, u32, u32);

#[derive(Default)]
pub(super) struct ChainCache {
    contexts: Interner<SpinContext>,
    steps: FxHashMap<usize, Rc<SpinStep>>,
    finishes: Groups<(u32, RuleState), Option<NodeId>>,
    states: FxHashMap<VisitState, NodeId>,
    /// The plain spin and the retriggering one of each context whose spins are all alike.
    pub alike: FxHashMap<usize, [NodeId; 2]>,
}

/// What can be reached from a position.
enum Reachable {
    /// These contexts can be reached, and the spins left have a limit.
    Finite(Vec<usize>),
    /// These contexts can be reached, and the spins left have no limit.
    Retriggering(Vec<usize>),
    /// The contexts are too many to list.
    Unlimited,
}

impl Builder<'_, '_> {
    pub(super) fn spin_visit(
        &mut self,
        id: StageId,
        spins: u32,
        vars: Vars,
        caller: BoardView,
        given: Option<&Formula>,
    ) -> Attempt<NodeId> {
        let (stage, inputs) = (&self.slot.stages[id], self.liveness.stage(id));
        let at = At { stage: id, spin: 0, empty: 0 };
        let mut start = inputs.start.clone();
        if given.is_some() {
            // Variables that only `given` reads would otherwise be forgotten on the way.
            start.keep_live(&Live::of_all(&stage.vars));
        }
        let mut options = Vec::new();
        for (odds, paid, RuleState { mut vars, view, added, ended }) in
            self.run(at, &stage.start, &start, RuleState::new(vars, caller))?
        {
            let to_total = self.take_total(id, &mut vars)?;
            let paid = self.grammar().then(paid, to_total);
            let (context, left) = (SpinContext { vars, ..SpinContext::default() }, spins.saturating_add(added));
            let rest = match given {
                Some(given) if !ended && left > 0 => self.conditioned(id, &context, left, given)?,
                _ => {
                    let position = self.position(id, context, view, ended);
                    self.rest_of_visit(id, position, left, 0)?
                }
            };
            options.push((odds, self.grammar().then(paid, rest)));
        }
        Ok(self.grammar().mix(options).1)
    }

    /// Returns the rest of a visit whose first spin is conditioned on `given`.
    fn conditioned(&mut self, id: StageId, context: &SpinContext, left: u32, given: &Formula) -> Attempt<NodeId> {
        let step = self.step(id, context, Some(given))?;
        let node = self.grammar().reserve();
        let mut options = Vec::new();
        for branch in &step.branches {
            let rest = self.rest_of_visit(id, branch.next, (left - 1).saturating_add(branch.added), 1)?;
            options.push((branch.odds, branch.paid, rest));
        }
        self.define_spin(node, &step, options);
        Ok(node)
    }

    /// Defines a reserved node as a spin, from each branch's odds, pay and sequel.
    pub(super) fn define_spin(&mut self, node: NodeId, step: &SpinStep, options: Vec<(Odds, NodeId, NodeId)>) {
        let grammar = &mut self.rounds.grammar;
        let mut by_sequel: Groups<NodeId, Vec<(Odds, NodeId)>> = Groups::default();
        options.into_iter().for_each(|(odds, paid, rest)| by_sequel.entry(rest).or_default().push((odds, paid)));
        let option = |(rest, pays)| {
            let (odds, paid) = grammar.mix(pays);
            (odds, grammar.then(paid, rest))
        };
        let options: Vec<_> = by_sequel.into_iter().map(option).collect();
        let (_, mixed) = grammar.mix(options);
        grammar.define(node, mixed);
        self.rounds.spins.extend(step.usages.iter().map(|usage| (node, usage.clone())));
    }

    /// Returns the position after a spin. What can't be read again is forgotten first, so that more positions are
    /// equal.
    pub(super) fn position(&mut self, id: StageId, mut context: SpinContext, view: BoardView, ended: bool) -> Position {
        let (inputs, cache) = (self.liveness.stage(id), &mut self.stages[id].chain);
        let finish = RuleState::new(context.vars.clone(), view).kept(&inputs.finish.before);
        let finish =
            cache.finishes.entry((if self.slot.stages[id].finish.is_empty() { 0 } else { context.spin }, finish));
        let index = finish.index();
        finish.or_default();
        let unread = context.vars.iter_mut().zip(0..).filter(|(_, var)| !inputs.spin_vars.contains(var));
        unread.for_each(|(value, _)| *value = Default::default());
        self.rounds.grammar.size += 100;
        Position { context: (!ended).then(|| cache.contexts.insert_full(context).0), finish: index }
    }

    /// Returns a position from which only `finish` is left to run, without a board.
    pub(super) fn finish_of(&mut self, id: StageId, vars: &Vars) -> Position {
        self.position(id, SpinContext { vars: vars.clone(), ..SpinContext::default() }, BoardView::default(), true)
    }

    /// Returns what follows the last spin. A total that is solved apart has its `finish` apart too.
    pub(super) fn finish(&mut self, id: StageId, position: Position) -> Attempt<NodeId> {
        if matches!(self.approaches[id], Approach::Total(_)) { Ok(NOTHING) } else { self.finish_rules(id, position) }
    }

    /// Returns the node of the `finish` rules from a position.
    pub(super) fn finish_rules(&mut self, id: StageId, position: Position) -> Attempt<NodeId> {
        let ((spin, state), known) =
            self.stages[id].chain.finishes.get_index(position.finish).expect("positions are interned");
        if let Some(node) = known {
            return Ok(*node);
        }
        let (at, state) = (At { stage: id, spin: *spin, empty: 0 }, state.clone());
        let node = self.run_to_end(at, &self.slot.stages[id].finish, &self.liveness.stage(id).finish, state)?;
        self.stages[id].chain.finishes[position.finish] = Some(node);
        Ok(node)
    }

    pub(super) fn step_from(&mut self, id: StageId, context: usize) -> Attempt<Rc<SpinStep>> {
        if let Some(step) = self.stages[id].chain.steps.get(&context) {
            return Ok(step.clone());
        }
        let step = Rc::new(self.step(id, &self.stages[id].chain.contexts[context].clone(), None)?);
        self.stages[id].chain.steps.insert(context, step.clone());
        Ok(step)
    }

    /// Returns the node of a visit from `position` on, by `unroll` or by `branching` as its length requires.
    fn rest_of_visit(&mut self, id: StageId, position: Position, left: u32, played: u32) -> Attempt<NodeId> {
        let stage = &self.slot.stages[id];
        let retriggers = stage.has_unlimited_spins();
        if let (Some(context), None) = (position.context, stage.retrigger()) {
            let left = stage.max_spins.map_or(left, |most| left.min(most - played));
            if left > MOST_UNROLLED
                && let Reachable::Finite(contexts) = self.reachable(id, context, left)?
                && let Some(node) = self.branching(id, position, left, &contexts)?
            {
                return Ok(node);
            }
        }
        if let Some(most) = stage.max_spins
            && let Some(node) = self.alike_spins(id, position, left.min(most - played), most - played)?
        {
            return Ok(node);
        }
        let (Some(context), true) = (position.context, retriggers && left > 0) else {
            return self.unroll(id, position, left, played, false);
        };
        let obstacle = match self.reachable(id, context, left)? {
            Reachable::Finite(_) => return self.unroll(id, position, left, played, false),
            Reachable::Retriggering(contexts) => match self.branching(id, position, left, &contexts)? {
                Some(node) => return Ok(node),
                None => {
                    "it retriggers without limit through too many states; `max_spins` or `max_win` may bring it within reach"
                }
            },
            Reachable::Unlimited => {
                "it retriggers without limit while its state keeps growing; `max_spins` or `max_win` may bring it within reach"
            }
        };
        if self.slot.max_win.is_none() {
            return Err(OutOfReach(obstacle.into()).into());
        }
        self.unroll(id, position, left, played, true)
    }

    /// Finds the contexts that can be reached, and the most spins that can be left at each.
    ///
    /// It relaxes `most[next] ≥ most[context] − 1 + added` over all branches. As in Bellman–Ford, a number that is
    /// raised more often than there are contexts is fed by a cycle that gains spins, and so has no limit.
    fn reachable(&mut self, id: StageId, start: usize, left: u32) -> Attempt<Reachable> {
        let mut most: Groups<usize, (u32, usize, bool)> = Groups::from_iter([(start, (left, 0, true))]);
        let mut waiting = VecDeque::from([start]);
        let allowed = self.stages[id].budget.left() / 4;
        let floor = self.stages[id].budget.left() - allowed;
        while let Some(context) = waiting.pop_front() {
            let (contexts, (left, turns, queued)) = (most.len(), &mut most[&context]);
            (*turns, *queued) = (*turns + 1, false);
            *left = if *turns > contexts + 1 { u32::MAX } else { *left };
            let left = *left;
            if contexts > MOST_CONTEXTS || self.stages[id].budget.left() < floor {
                return Ok(Reachable::Unlimited);
            }
            let step = match self.step_from(id, context) {
                Ok(step) => step,
                // A multiplier that doubles for ever overflows in states that are too unlikely to matter under a cap.
                Err(crate::effort::Obstacle::Fault(fault)) if fault.is_overflow => return Ok(Reachable::Unlimited),
                Err(obstacle) => return Err(obstacle),
            };
            self.spend(id, step.branches.len())?;
            for branch in &step.branches {
                let left = if left == u32::MAX { left } else { (left - 1).saturating_add(branch.added) };
                let (Some(next), 1..) = (branch.next.context, left) else { continue };
                let (known, _, queued) = most.entry(next).or_default();
                if left > *known {
                    *known = left;
                    waiting.extend((!std::mem::replace(queued, true)).then_some(next));
                }
            }
        }
        let endless = most.values().any(|&(left, ..)| left == u32::MAX);
        let contexts = most.into_keys().collect();
        Ok(if endless { Reachable::Retriggering(contexts) } else { Reachable::Finite(contexts) })
    }

    /// Gives each state a node, spin by spin. With `cut`, states that are all but impossible are left out.
    fn unroll(&mut self, id: StageId, position: Position, left: u32, played: u32, cut: bool) -> Attempt<NodeId> {
        // What is negligible depends on where the visit started, so such states aren't shared between visits.
        let mut states = if cut { FxHashMap::default() } else { std::mem::take(&mut self.stages[id].chain.states) };
        let max_spins = self.slot.stages[id].max_spins;
        let mut layer: Groups<VisitState, f64> = Groups::default();
        let mut node_of = |this: &mut Self,
                           layer: &mut Groups<VisitState, f64>,
                           position: Position,
                           left: u32,
                           played: u32,
                           chance: f64| {
            let left = max_spins.map_or(left, |most| left.min(most - played));
            let (Some(context), 1..) = (position.context, left) else { return this.finish(id, position) };
            let state = (context, left, if cut || max_spins.is_some() { played } else { 0 });
            if !states.contains_key(&state) || layer.contains_key(&state) {
                *layer.entry(state).or_default() += chance;
            }
            Ok(*states.entry(state).or_insert_with(|| this.grammar().reserve()))
        };
        let first = node_of(self, &mut layer, position, left, played, 1.0)?;
        while !layer.is_empty() {
            for ((context, left, played), chance) in std::mem::take(&mut layer) {
                let position = Position { context: Some(context), finish: 0 };
                let node = node_of(self, &mut Groups::default(), position, left, played, 0.0)?;
                if cut && chance < NEGLIGIBLE {
                    self.grammar().define(node, CUT);
                    continue;
                }
                let step = self.step_from(id, context)?;
                self.spend(id, 20 * step.branches.len())?;
                let mut options = Vec::new();
                for branch in &step.branches {
                    let left = (left - 1).saturating_add(branch.added);
                    let rest = node_of(self, &mut layer, branch.next, left, played + 1, chance * branch.odds.value)?;
                    options.push((branch.odds, branch.paid, rest));
                }
                self.define_spin(node, &step, options);
            }
        }
        if !cut {
            self.stages[id].chain.states = states;
        }
        Ok(first)
    }
}
