//! Running the rules on laws instead of boards, to write a round as a grammar.

mod branching;
mod chain;
mod hold;
mod rules;
mod spin;

use crate::effort::{Attempt, Budget, Obstacle, OutOfReach, Reach};
use crate::grammar::{Grammar, Node, NodeId};
use crate::law::Laws;
use crate::odds::{Groups, Odds};
use crate::reads::Readings;
use crate::view::{Bags, Env, View};
pub(crate) use hold::HoldTables;
use parsheet_model::{Entry, Fault, Formula, Mode, Ratio, Slot, StageId, StageKind, Value};
use parsheet_play::simulate::Control;
use smallvec::SmallVec;
pub(crate) use spin::SpinUse;
use std::{collections::BTreeMap, rc::Rc};

const MOST_BYTES: usize = 300 << 20;

type Vars = SmallVec<[Value; 3]>;

/// The rounds of some modes.
pub(crate) struct Rounds {
    pub grammar: Grammar,
    /// By mode.
    pub roots: Vec<NodeId>,
    /// Nodes at whose start a spin is played, or a hold-and-win visit begins.
    pub spins: Vec<(NodeId, Rc<SpinUse>)>,
    pub holds: Vec<(NodeId, StageId, HoldTables)>,
    pub out_of_reach: BTreeMap<StageId, OutOfReach>,
}

/// Where a stage proves to be out of reach, the build starts again with its visits left open.
pub(crate) fn build(
    slot: &Slot,
    modes: &[Mode],
    laws: &mut Laws,
    effort: f64,
    control: &Control,
) -> Result<Rounds, Fault> {
    let readings = Readings::new(slot, modes);
    let mut out_of_reach = BTreeMap::new();
    loop {
        let budget = Budget::new(4e7 * effort, "its variables, values and kept cells take too many states");
        let mut builder = Builder {
            slot,
            readings: &readings,
            laws,
            control,
            bags: Bags::new(slot),
            rounds: Rounds {
                grammar: Grammar::new(),
                roots: Vec::new(),
                spins: Vec::new(),
                holds: Vec::new(),
                out_of_reach,
            },
            stages: slot
                .stages
                .iter()
                .map(|_| StageMemo {
                    budget,
                    visits: Groups::default(),
                    chain: Default::default(),
                    hold: Default::default(),
                })
                .collect(),
        };
        match modes.iter().map(|mode| builder.mode(mode)).collect() {
            Ok(roots) => return Ok(Rounds { roots, ..builder.rounds }),
            Err(Obstacle::Fault(fault)) => return Err(fault),
            Err(Obstacle::OutOfReach(stage, reason)) => {
                out_of_reach = builder.rounds.out_of_reach;
                out_of_reach.insert(stage.expect("all work is inside some visit"), reason);
            }
        }
    }
}

struct Builder<'a, 'l> {
    slot: &'a Slot,
    readings: &'a Readings<'a>,
    laws: &'a mut Laws<'l>,
    control: &'a Control,
    bags: Bags<'a>,
    rounds: Rounds,
    stages: Vec<StageMemo>,
}

struct StageMemo {
    budget: Budget,
    visits: Groups<(u32, Vars, View), NodeId>,
    chain: chain::Memo,
    hold: hold::Memo,
}

/// Where a list of rules runs.
#[derive(Clone, Copy)]
struct At {
    stage: StageId,
    spin: u32,
    empty: u32,
}

impl<'a> Builder<'a, '_> {
    fn grammar(&mut self) -> &mut Grammar {
        &mut self.rounds.grammar
    }

    fn spend(&mut self, stage: StageId, steps: usize) -> Reach<()> {
        let budget = &mut self.stages[stage].budget;
        budget.spend(steps).and(budget.require(self.rounds.grammar.size < MOST_BYTES && !self.control.is_cancelled()))
    }

    fn env<'e>(&self, at: At, vars: &'e [Value], view: &'e View) -> Env<'e>
    where
        'a: 'e,
    {
        Env { slot: self.slot, readings: self.readings, vars, view, spin: at.spin, empty: at.empty, less: None }
    }

    fn mode(&mut self, mode: &Mode) -> Attempt<NodeId> {
        let mut options = Vec::new();
        for (Entry { stage, spins, with, given }, weight) in mode.entries.possible() {
            let spins = spins.unwrap_or(self.slot.stages[*stage].spins);
            options.push((
                Odds::new(weight, mode.entries.weights.total()),
                self.visit(*stage, spins, with, View::default(), given.as_ref())?,
            ));
        }
        Ok(self.grammar().mix(options).1)
    }

    fn visit(
        &mut self,
        id: StageId,
        spins: u32,
        with: &[(usize, Ratio)],
        caller: View,
        given: Option<&Formula>,
    ) -> Attempt<NodeId> {
        let (stage, is_open) = (&self.slot.stages[id], self.rounds.out_of_reach.contains_key(&id));
        let mut vars: Vars = stage.vars.iter().copied().map(Value::from).collect();
        with.iter().for_each(|&(var, value)| vars[var] = value.into());
        // The means of a visit out of reach are tried for its first few kinds of call only.
        let has_means = given.is_none() && stage.rules().next().is_none();
        let key = match (is_open, has_means) {
            (false, _) => (spins, vars.clone(), caller.clone()),
            (true, true) => (spins, vars.clone(), View::default()),
            (true, false) => Default::default(),
        };
        if let Some(&node) = self.stages[id].visits.get(&key).filter(|_| given.is_none()) {
            return Ok(node);
        }
        let mut hold_tables = None;
        let body = match &stage.kind {
            _ if is_open => {
                let means =
                    (has_means && self.stages[id].visits.len() < 20).then(|| self.means_of_visit(id, spins, &vars));
                Ok(means.flatten().unwrap_or_else(|| self.grammar().push(Node::Unknown(id), false)))
            }
            StageKind::Spin(_) => self.spin_visit(id, spins, vars, caller, given),
            StageKind::Hold(_) => self.hold_visit(id, vars, caller).map(|(body, tables)| {
                hold_tables = Some(tables);
                body
            }),
        };
        let body = body.map_err(|obstacle| match obstacle {
            Obstacle::OutOfReach(None, reason) => Obstacle::OutOfReach(Some(id), reason),
            other => other,
        })?;
        let node = self.grammar().push(Node::Visit(id, body), true);
        self.rounds.holds.extend(hold_tables.map(|tables| (node, id, tables)));
        if given.is_none() {
            self.stages[id].visits.insert(key, node);
        }
        Ok(node)
    }
}
