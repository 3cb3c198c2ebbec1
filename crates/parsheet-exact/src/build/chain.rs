//! A visit of a spin stage, as a chain over its state and the spins that are left.

use super::rules::Standing;
use super::spin::SpinUse;
use super::{At, Builder, Vars};
use crate::effort::{Attempt, OutOfReach};
use crate::grammar::{CUT, NodeId};
use crate::odds::{Groups, Interner, Odds};
use crate::reads::Live;
use crate::view::View;
use parsheet_model::{Formula, StageId};
use parsheet_play::plain::Kept;
use rustc_hash::FxHashMap;
use std::{collections::VecDeque, rc::Rc};

/// Under a cap, a chain without end is followed until a state is less likely than this.
const NEGLIGIBLE: f64 = 1e-22;
const MOST_CORES: usize = 20_000;
/// A visit of more spins than this is built by halves where it can be, since a node for each spin would fill the memory.
const MOST_UNROLLED: u32 = 2_000;

/// All that the next spin depends on. The spins left aren't part of it, since no rule can read them.
#[derive(Clone, Default, PartialEq, Eq, Hash)]
pub(super) struct Core {
    pub vars: Vars,
    /// Spins played, as far as a rule can tell.
    pub spin: u32,
    pub rung: u32,
    pub kept: Kept,
}

/// Where a visit stands between spins.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct Position {
    /// `None` after an `end`.
    pub core: Option<usize>,
    /// How the `finish` rules would find things, were this the last spin.
    pub finish: usize,
}

pub(super) struct Branch {
    pub odds: Odds,
    pub paid: NodeId,
    pub added: u32,
    pub next: Position,
}

pub(super) struct Step {
    pub branches: Vec<Branch>,
    /// One for each way in which `before_spin` can go.
    pub usages: Vec<Rc<SpinUse>>,
}

/// A core, the spins left, and the spins played if that matters.
type State = (usize, u32, u32);

#[derive(Default)]
pub(super) struct Memo {
    cores: Interner<Core>,
    steps: FxHashMap<usize, Rc<Step>>,
    finishes: Groups<(u32, Standing), Option<NodeId>>,
    states: FxHashMap<State, NodeId>,
    pub branching: super::branching::Memo,
}

/// What can be reached from a position.
enum Extent {
    /// These cores, with a limit to the spins left.
    Finite(Vec<usize>),
    /// These cores, with no limit to the spins left.
    Retriggering(Vec<usize>),
    Unlimited,
}

impl Builder<'_, '_> {
    pub(super) fn spin_visit(
        &mut self,
        id: StageId,
        spins: u32,
        vars: Vars,
        caller: View,
        given: Option<&Formula>,
    ) -> Attempt<NodeId> {
        let (stage, reads) = (&self.slot.stages[id], self.readings.stage(id));
        let at = At { stage: id, spin: 0, empty: 0 };
        let mut start = reads.start.clone();
        if given.is_some() {
            // Variables that only `given` reads would otherwise be forgotten on the way.
            start.keep_live(&Live::of_all(&stage.vars));
        }
        let mut options = Vec::new();
        for (odds, paid, Standing { vars, view, added, ended }) in
            self.run(at, &stage.start, &start, Standing::new(vars, caller))?
        {
            let (core, left) = (Core { vars, ..Core::default() }, spins.saturating_add(added));
            let rest = match given.filter(|_| !ended && left > 0) {
                Some(given) => self.conditioned(id, &core, left, given)?,
                None => {
                    let position = self.position(id, core, view, ended);
                    self.rest_of_visit(id, position, left, 0)?
                }
            };
            options.push((odds, self.grammar().then(paid, rest)));
        }
        Ok(self.grammar().mix(options).1)
    }

    fn conditioned(&mut self, id: StageId, core: &Core, left: u32, given: &Formula) -> Attempt<NodeId> {
        let step = self.step(id, core, Some(given))?;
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
    pub(super) fn define_spin(&mut self, node: NodeId, step: &Step, options: Vec<(Odds, NodeId, NodeId)>) {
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

    pub(super) fn position(&mut self, id: StageId, mut core: Core, view: View, ended: bool) -> Position {
        let (reads, memo) = (self.readings.stage(id), &mut self.stages[id].chain);
        let finish = Standing::new(core.vars.clone(), view).kept(&reads.finish.before);
        let finish = memo.finishes.entry((if self.slot.stages[id].finish.is_empty() { 0 } else { core.spin }, finish));
        let index = finish.index();
        finish.or_default();
        core.vars
            .iter_mut()
            .zip(0..)
            .filter(|(_, var)| !reads.spin_vars.contains(var))
            .for_each(|(value, _)| *value = Default::default());
        self.rounds.grammar.size += 100;
        Position { core: (!ended).then(|| memo.cores.insert_full(core).0), finish: index }
    }

    pub(super) fn finish(&mut self, id: StageId, position: Position) -> Attempt<NodeId> {
        let ((spin, standing), known) =
            self.stages[id].chain.finishes.get_index(position.finish).expect("positions are interned");
        if let Some(node) = known {
            return Ok(*node);
        }
        let (at, standing) = (At { stage: id, spin: *spin, empty: 0 }, standing.clone());
        let node = self.run_to_end(at, &self.slot.stages[id].finish, &self.readings.stage(id).finish, standing)?;
        self.stages[id].chain.finishes[position.finish] = Some(node);
        Ok(node)
    }

    pub(super) fn step_from(&mut self, id: StageId, core: usize) -> Attempt<Rc<Step>> {
        if let Some(step) = self.stages[id].chain.steps.get(&core) {
            return Ok(step.clone());
        }
        let step = Rc::new(self.step(id, &self.stages[id].chain.cores[core].clone(), None)?);
        self.stages[id].chain.steps.insert(core, step.clone());
        Ok(step)
    }

    fn rest_of_visit(&mut self, id: StageId, position: Position, left: u32, played: u32) -> Attempt<NodeId> {
        let stage = &self.slot.stages[id];
        let retriggers = stage.max_spins.is_none() && stage.retrigger().is_some();
        if let (Some(core), None) = (position.core, stage.retrigger()) {
            let left = stage.max_spins.map_or(left, |most| left.min(most - played));
            if left > MOST_UNROLLED
                && let Extent::Finite(cores) = self.extent(id, core, left)?
                && let Some(node) = self.branching(id, position, left, &cores)?
            {
                return Ok(node);
            }
        }
        let Some(core) = position.core.filter(|_| retriggers && left > 0) else {
            return self.unroll(id, position, left, played, false);
        };
        let obstacle = match self.extent(id, core, left)? {
            Extent::Finite(_) => return self.unroll(id, position, left, played, false),
            Extent::Retriggering(cores) => match self.branching(id, position, left, &cores)? {
                Some(node) => return Ok(node),
                None => {
                    "it retriggers without limit through too many states; `max_spins` or `max_win` may bring it within reach"
                }
            },
            Extent::Unlimited => {
                "it retriggers without limit while its state keeps growing; `max_spins` or `max_win` may bring it within reach"
            }
        };
        if self.slot.max_win.is_none() {
            return Err(OutOfReach(obstacle.into()).into());
        }
        self.unroll(id, position, left, played, true)
    }

    /// Finds the most spins that can be left at each core. As in Bellman–Ford, one that keeps rising is on a cycle.
    fn extent(&mut self, id: StageId, start: usize, left: u32) -> Attempt<Extent> {
        let mut most: Groups<usize, (u32, usize, bool)> = Groups::from_iter([(start, (left, 0, true))]);
        let mut waiting = VecDeque::from([start]);
        let allowed = self.stages[id].budget.left() / 4;
        let floor = self.stages[id].budget.left() - allowed;
        while let Some(core) = waiting.pop_front() {
            let (cores, (left, turns, queued)) = (most.len(), &mut most[&core]);
            (*turns, *queued) = (*turns + 1, false);
            *left = if *turns > cores + 1 { u32::MAX } else { *left };
            let left = *left;
            if cores > MOST_CORES || self.stages[id].budget.left() < floor {
                return Ok(Extent::Unlimited);
            }
            let step = match self.step_from(id, core) {
                Ok(step) => step,
                // A multiplier that doubles for ever overflows in states that are too unlikely to matter under a cap.
                Err(crate::effort::Obstacle::Fault(fault)) if fault.is_overflow() => return Ok(Extent::Unlimited),
                Err(obstacle) => return Err(obstacle),
            };
            self.spend(id, step.branches.len())?;
            for branch in &step.branches {
                let left = if left == u32::MAX { left } else { (left - 1).saturating_add(branch.added) };
                let Some(next) = branch.next.core.filter(|_| left > 0) else { continue };
                let (known, _, queued) = most.entry(next).or_default();
                if left > *known {
                    *known = left;
                    waiting.extend((!std::mem::replace(queued, true)).then_some(next));
                }
            }
        }
        let endless = most.values().any(|&(left, ..)| left == u32::MAX);
        let cores = most.into_keys().collect();
        Ok(if endless { Extent::Retriggering(cores) } else { Extent::Finite(cores) })
    }

    /// Gives each state a node, spin by spin. With `cut`, states that are all but impossible are left out.
    fn unroll(&mut self, id: StageId, position: Position, left: u32, played: u32, cut: bool) -> Attempt<NodeId> {
        // What is negligible depends on where the visit started, so such states aren't shared between visits.
        let mut states = if cut { FxHashMap::default() } else { std::mem::take(&mut self.stages[id].chain.states) };
        let max_spins = self.slot.stages[id].max_spins;
        let mut layer: Groups<State, f64> = Groups::default();
        let mut node_of = |this: &mut Self,
                           layer: &mut Groups<State, f64>,
                           position: Position,
                           left: u32,
                           played: u32,
                           chance: f64| {
            let left = max_spins.map_or(left, |most| left.min(most - played));
            let Some(core) = position.core.filter(|_| left > 0) else { return this.finish(id, position) };
            let state = (core, left, if cut || max_spins.is_some() { played } else { 0 });
            if !states.contains_key(&state) || layer.contains_key(&state) {
                *layer.entry(state).or_default() += chance;
            }
            Ok(*states.entry(state).or_insert_with(|| this.grammar().reserve()))
        };
        let first = node_of(self, &mut layer, position, left, played, 1.0)?;
        while !layer.is_empty() {
            for ((core, left, played), chance) in std::mem::take(&mut layer) {
                let node =
                    node_of(self, &mut Groups::default(), Position { core: Some(core), finish: 0 }, left, played, 0.0)?;
                if cut && chance < NEGLIGIBLE {
                    self.grammar().define(node, CUT);
                    continue;
                }
                let step = self.step_from(id, core)?;
                self.spend(id, 20 * step.branches.len())?;
                let mut options = Vec::new();
                for branch in &step.branches {
                    let left = (left - 1).saturating_add(branch.added);
                    options.push((
                        branch.odds,
                        branch.paid,
                        node_of(self, &mut layer, branch.next, left, played + 1, chance * branch.odds.value)?,
                    ));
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
