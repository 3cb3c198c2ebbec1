//! Running the rules on laws instead of boards, to write a round as a grammar.

mod branching;
mod cells;
mod chain;
mod compound;
mod hold;
mod rules;
mod spin;

use crate::effort::{Attempt, Budget, Obstacle, OutOfReach, Reach, too_fine};
use crate::grammar::{Grammar, NOTHING, Node, NodeId};
use crate::law::Laws;
use crate::odds::{Groups, Odds};
use crate::reads::{Readings, Reads};
use crate::support::{changes_state, is_by_counts};
use crate::view::{Bags, Env, View};
pub(crate) use hold::HoldTables;
use parsheet_model::{Entry, Fault, Formula, Mode, Ratio, Slot, StageId, StageKind, Value};
use parsheet_play::Layout;
use parsheet_play::simulate::Control;
use smallvec::SmallVec;
pub(crate) use spin::SpinUse;
use std::collections::{BTreeMap, BTreeSet};
use std::rc::Rc;

/// These two bound the memory. Solving a grammar takes several times what its nodes do, about a kilobyte for each.
const MOST_BYTES: f64 = 3e8;
const MOST_NODES: f64 = 8e5;

type Vars = SmallVec<[Value; 3]>;

/// States between rounds that are followed.
const MOST_STATES: usize = 1_000;

/// What the grammar is for.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Goal {
    Figures,
    /// One mode, with a root for each state that it can come to.
    States,
    /// With the player's decisions left open.
    Choices,
}

/// The rounds of some modes.
pub(crate) struct Rounds {
    pub grammar: Grammar,
    /// By mode, or by state.
    pub roots: Vec<NodeId>,
    /// Nodes at whose start a spin is played, or a hold-and-win visit begins.
    pub spins: Vec<(NodeId, Rc<SpinUse>)>,
    pub holds: Vec<(NodeId, StageId, HoldTables)>,
    pub out_of_reach: BTreeMap<StageId, OutOfReach>,
    /// Stages with visits that were followed cell by cell, or played out inside those. They have no tables.
    pub by_cells: BTreeSet<StageId>,
    pub played_out: BTreeSet<StageId>,
    /// By state, from the reset: the node that a round comes to if it leaves the game so.
    pub endings: Groups<Vec<Ratio>, NodeId>,
    /// A custom game's rounds were cut short at the cap, so they say nothing of the game without it.
    pub stops_at_cap: bool,
    /// By its options.
    pub decisions: Groups<Vec<NodeId>, NodeId>,
}

/// A stage is followed by counts if it can be, and else cell by cell. Where that proves to be out of reach too, the
/// build starts again with its visits left open.
pub(crate) fn build(
    slot: &Slot,
    modes: &[Mode],
    goal: Goal,
    laws: &mut Laws,
    effort: f64,
    control: &Control,
) -> Result<Rounds, Fault> {
    let readings = Readings::new(slot, modes);
    let needs_cells: Vec<bool> = (0..slot.stages.len()).map(|id| !is_by_counts(slot, id, modes)).collect();
    let (mut out_of_reach, mut by_cells, mut has_too_many_boards) =
        (BTreeMap::new(), needs_cells.clone(), BTreeSet::new());
    loop {
        let budget = Budget::new(4e7 * effort, "its variables, values and kept cells take too many states");
        let memo = |_| {
            let (visits, chain, hold, cells) = Default::default();
            StageMemo { budget, visits, chain, hold, cells }
        };
        let (roots, spins, holds, walked, played_out, endings, decisions) = Default::default();
        let mut builder = Builder {
            slot,
            mode: &modes[0],
            goal,
            effort,
            readings: &readings,
            laws,
            control,
            by_cells: &by_cells,
            changes_state: (0..slot.stages.len()).map(|id| goal == Goal::States && changes_state(slot, id)).collect(),
            bags: Bags::new(slot),
            rounds: Rounds {
                grammar: Grammar::new(),
                roots,
                spins,
                holds,
                out_of_reach,
                by_cells: walked,
                played_out,
                endings,
                stops_at_cap: false,
                decisions,
            },
            stages: slot.stages.iter().map(memo).collect(),
        };
        let Err(obstacle) = builder.all_roots(modes) else { return Ok(builder.rounds) };
        out_of_reach = builder.rounds.out_of_reach;
        let (stage, reason) = match obstacle {
            Obstacle::Fault(fault) => return Err(fault),
            Obstacle::NeedsCells { stage: Some(stage), .. } if !has_too_many_boards.contains(&stage) => {
                by_cells[stage] = true;
                continue;
            }
            Obstacle::NeedsCells { stage: Some(stage), callee } => {
                let reason = format!(
                    "it needs the single cells of a board of stage `{}` (as `for`, `keep`, `at` or a large hold and win do), and those boards are too many",
                    slot.stages[stage].name
                );
                (callee.unwrap_or(stage), OutOfReach(reason))
            }
            Obstacle::OutOfReach(Some(stage), _) if by_cells[stage] && !needs_cells[stage] => {
                by_cells[stage] = false;
                has_too_many_boards.insert(stage);
                continue;
            }
            Obstacle::OutOfReach(Some(stage), reason) => (stage, reason),
            Obstacle::OutOfReach(None, _) | Obstacle::NeedsCells { stage: None, .. } => {
                unreachable!("all work is inside some visit")
            }
        };
        out_of_reach.insert(stage, reason);
        by_cells.clone_from(&needs_cells);
    }
}

struct Builder<'a, 'l> {
    slot: &'a Slot,
    /// The one that is being built.
    mode: &'a Mode,
    goal: Goal,
    effort: f64,
    readings: &'a Readings<'a>,
    laws: &'a mut Laws<'l>,
    control: &'a Control,
    /// By stage. The second is false for all unless the goal is the states.
    by_cells: &'a [bool],
    changes_state: Vec<bool>,
    bags: Bags<'a>,
    rounds: Rounds,
    stages: Vec<StageMemo>,
}

struct StageMemo {
    budget: Budget,
    visits: Groups<(u32, Vars, Caller), NodeId>,
    chain: chain::Memo,
    hold: hold::Memo,
    cells: cells::Memo,
}

/// The board that a visit starts on.
#[derive(Clone, Default, PartialEq, Eq, Hash)]
enum Caller {
    #[default]
    Nobody,
    Counts(View),
    Cells(Layout),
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
        let (grammar, scale) = (&self.rounds.grammar, self.effort.max(1.0));
        if grammar.size as f64 > MOST_BYTES * scale || grammar.nodes.len() as f64 > MOST_NODES * scale {
            return Err(OutOfReach("following it would take too much memory".into()));
        }
        let budget = &mut self.stages[stage].budget;
        budget.spend(steps).and(budget.require(!self.control.is_cancelled()))
    }

    /// The grammar runs on past the cap, where a mistake is none, since no round gets there. So under a cap a mistake
    /// becomes a node that ends its visit, and `refuse_mistakes` finds out whether a round can come to it.
    fn defer_mistake(&mut self, obstacle: Obstacle) -> Attempt<NodeId> {
        match obstacle {
            Obstacle::Fault(fault) if self.defers_mistakes() && !fault.is_overflow() => {
                Ok(self.grammar().mistake(fault))
            }
            other => Err(other),
        }
    }

    /// The best and the worst choices are those of the game without its cap.
    fn defers_mistakes(&self) -> bool {
        self.slot.max_win.is_some() && self.goal != Goal::Choices
    }

    fn env<'e>(&self, at: At, vars: &'e [Value], view: &'e View) -> Env<'e>
    where
        'a: 'e,
    {
        Env {
            slot: self.slot,
            readings: self.readings,
            stage: at.stage,
            vars,
            view,
            spin: at.spin,
            empty: at.empty,
            less: None,
        }
    }

    fn all_roots(&mut self, modes: &'a [Mode]) -> Attempt<()> {
        if self.goal == Goal::States {
            let reset = self.grammar().reserve();
            self.rounds.endings.insert(self.slot.state.iter().map(|&(_, value)| value).collect(), reset);
            while let Some((state, _)) = self
                .rounds
                .endings
                .get_index(self.rounds.roots.len())
                .filter(|_| self.rounds.endings.len() <= MOST_STATES)
            {
                let root = self.root(&modes[0].in_state(state))?;
                self.rounds.roots.push(root);
            }
            return Ok(());
        }
        for mode in modes {
            self.mode = mode;
            // Only a user's code can tell one mode from another.
            self.stages[0].visits.retain(|_, _| !self.slot.is_custom());
            let root = self.root(mode)?;
            self.rounds.roots.push(root);
        }
        Ok(())
    }

    fn root(&mut self, mode: &Mode) -> Attempt<NodeId> {
        let mut options = Vec::new();
        for (Entry { stage, spins, with, given }, weight) in mode.entries.possible() {
            let spins = spins.unwrap_or(self.slot.stages[*stage].spins);
            options.push((
                Odds::new(weight, mode.entries.weights.total()),
                self.visit(*stage, spins, with, Caller::Nobody, given.as_ref())?,
            ));
        }
        Ok(self.grammar().mix(options).1)
    }

    /// What follows the `finish` rules of a visit that leaves the state so.
    fn ending(&mut self, id: StageId, state: Vec<Ratio>) -> NodeId {
        if self.changes_state[id] {
            *self.rounds.endings.entry(state).or_insert_with(|| self.rounds.grammar.reserve())
        } else {
            NOTHING
        }
    }

    fn visit(
        &mut self,
        id: StageId,
        spins: u32,
        with: &[(usize, Ratio)],
        caller: Caller,
        given: Option<&Formula>,
    ) -> Attempt<NodeId> {
        let (stage, is_open) = (&self.slot.stages[id], self.rounds.out_of_reach.contains_key(&id));
        let mut vars: Vars = stage.vars.iter().copied().map(Value::from).collect();
        with.iter().for_each(|&(var, value)| vars[var] = value.into());
        // The means of a visit out of reach are tried for its first few kinds of call only.
        let has_means = is_open && given.is_none() && stage.rules().next().is_none() && !self.by_cells[id];
        let key = match (is_open, has_means) {
            (false, _) => (spins, vars.clone(), caller.clone()),
            (true, true) => (spins, vars.clone(), Caller::Nobody),
            (true, false) => Default::default(),
        };
        if let Some(&node) = self.stages[id].visits.get(&key).filter(|_| given.is_none()) {
            return Ok(node);
        }
        let mut hold_tables = None;
        let body = match (&stage.kind, caller) {
            _ if is_open => {
                let means =
                    (has_means && self.stages[id].visits.len() < 20).then(|| self.means_of_visit(id, spins, &vars));
                Ok(means.flatten().unwrap_or_else(|| self.grammar().push(Node::Unknown(id), false)))
            }
            (_, Caller::Cells(layout)) => self.visit_by_cells(id, spins, with, Some(&layout), given),
            (_, Caller::Counts(_))
                if self.by_cells[id] && self.readings.of_visit(id, Some(spins)) != Reads::default() =>
            {
                return Err(Obstacle::NeedsCells { stage: None, callee: Some(id) });
            }
            _ if self.by_cells[id] => self.visit_by_cells(id, spins, with, None, given),
            (kind, caller) => {
                let view = if let Caller::Counts(view) = caller { view } else { View::default() };
                match kind {
                    StageKind::Spin(_) => self.spin_visit(id, spins, vars, view, given),
                    StageKind::Hold(_) => self.hold_visit(id, vars, view).map(|(body, tables)| {
                        hold_tables = Some(tables);
                        body
                    }),
                }
            }
        };
        let body = body.map_err(|obstacle| match obstacle {
            Obstacle::OutOfReach(None, reason) => Obstacle::OutOfReach(Some(id), reason),
            // In play, the cap may end the round first, or make the amount's size no matter.
            Obstacle::Fault(fault) if fault.is_overflow() && self.slot.max_win.is_some() => {
                Obstacle::OutOfReach(Some(id), too_fine())
            }
            Obstacle::NeedsCells { stage: None, callee } => Obstacle::NeedsCells { stage: Some(id), callee },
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
