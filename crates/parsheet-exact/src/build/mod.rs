//! Runs the rules on laws instead of boards, to write a round as a grammar.
//!
//! `Builder::visit` is the way in. It hands a visit to `chain` for a spin stage, to `hold` for a hold-and-win stage, or
//! to `cells` where counts of symbols aren't enough. `approach` says which, and what is tried next if that fails.

mod alike_spins;
mod approach;
mod branching;
mod cells;
mod chain;
mod compound;
mod hold;
mod means;
mod rules;
mod spin;
mod total;
mod usage;
mod values;

use crate::effort::{Attempt, Budget, Obstacle, OutOfReach, Reach, too_fine};
use crate::grammar::{Grammar, NOTHING, Node, NodeId};
use crate::law::Laws;
use crate::liveness::{BoardInputs, Liveness};
use crate::odds::{Groups, Odds};
use crate::simplify::simplified;
use crate::support::changes_state;
use crate::view::{Bags, BoardView, Comparisons, Env};
use approach::{Approach, Approaches};
pub(crate) use hold::HoldTables;
use parsheet_model::{Entry, Fault, Formula, Mode, Ratio, Slot, StageId, StageKind, Symbol, Value};
use parsheet_play::Layout;
use parsheet_play::simulate::Control;
use smallvec::SmallVec;
use std::collections::{BTreeMap, BTreeSet};
use std::rc::Rc;
pub(crate) use usage::SpinUse;

/// These two bound the memory. Solving a grammar takes several times what its nodes do, about a kilobyte for each.
const MOST_BYTES: f64 = 3e8;
const MOST_NODES: f64 = 8e5;

type Vars = SmallVec<[Value; 3]>;

/// The most values of the state between rounds that are followed.
const MOST_STATES: usize = 1_000;

/// What the grammar is for.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Goal {
    /// The grammar has a root for each mode.
    Figures,
    /// The grammar has a root for each state that one mode can come to.
    States,
    /// The grammar leaves the player's decisions open.
    Choices,
}

/// The grammar of the rounds of some modes, with what the tables need to know of its nodes.
#[derive(Default)]
pub(crate) struct Rounds {
    pub grammar: Grammar,
    /// The node of a whole round, for each mode or, under `Goal::States`, for each state.
    pub roots: Vec<NodeId>,
    /// The nodes at whose start a spin is played.
    pub spins: Vec<(NodeId, Rc<SpinUse>)>,
    /// The nodes of the hold-and-win visits that were followed by counts.
    pub holds: Vec<(NodeId, StageId, HoldTables)>,
    pub out_of_reach: BTreeMap<StageId, OutOfReach>,
    /// The stages with visits that were followed cell by cell. They have no tables of their mechanics.
    pub by_cells: BTreeSet<StageId>,
    /// The stages with visits that were played out within a step of such a visit. They have no tables at all.
    pub played_out: BTreeSet<StageId>,
    /// For each state, starting with the reset, the node that a round comes to if it leaves the game in that state.
    pub endings: Groups<Vec<Ratio>, NodeId>,
    /// Whether a custom game's rounds were cut short at the cap, and so say nothing of the game without it.
    pub stops_at_cap: bool,
    /// Whether the largest values of some total are stood in for by a few, so that the largest win is not the true one.
    pub has_stand_ins: bool,
    /// The node of each of the player's decisions, keyed by the nodes of its options.
    pub decisions: Groups<Vec<NodeId>, NodeId>,
}

/// Builds the rounds of `modes`. Whenever the approach to a stage fails, the build starts again with the next one. When
/// none is left, that stage's visits are `Node::Unknown`.
pub(crate) fn build(
    slot: &Slot,
    modes: &[Mode],
    goal: Goal,
    laws: &mut Laws,
    effort: f64,
    control: &Control,
) -> Result<Rounds, Fault> {
    let slot = &simplified(slot, modes);
    let (mut approaches, comparisons) = (Approaches::new(slot, goal, laws.only_means), Comparisons::default());
    loop {
        let (liveness, now) =
            (Liveness::new(slot, approaches.out_of_reach.keys().copied().collect()), approaches.now());
        let cache = |approach: &Approach| {
            let share = if let Approach::Counts(share) = approach { *share } else { 1.0 };
            StageCache::new(Budget::new(
                4e7 * effort * share,
                "its variables, values and kept cells take too many states",
            ))
        };
        let mut builder = Builder {
            slot,
            mode: &modes[0],
            goal,
            effort,
            liveness: &liveness,
            laws,
            control,
            approaches: &now,
            changes_state: (0..slot.stages.len()).map(|id| goal == Goal::States && changes_state(slot, id)).collect(),
            bags: Bags::new(slot),
            comparisons: &comparisons,
            pays_totals: false,
            is_apart: false,
            open_visits: Groups::default(),
            rounds: Rounds { out_of_reach: approaches.out_of_reach.clone(), ..Rounds::default() },
            stages: now.iter().map(cache).collect(),
        };
        match builder.all_roots(modes).and_then(|()| builder.close_visits()) {
            Ok(()) => return Ok(builder.rounds),
            Err(Obstacle::Fault(fault)) => return Err(fault),
            Err(Obstacle::NeedsCells { stage: Some(stage), callee }) => approaches.needs_cells(stage, callee),
            Err(Obstacle::OutOfReach(Some(stage), reason)) => {
                if approaches.fails(stage, reason, &liveness) {
                    laws.start_again(stage);
                }
            }
            Err(Obstacle::OutOfReach(None, _) | Obstacle::NeedsCells { stage: None, .. }) => {
                unreachable!("all work is inside some visit")
            }
        }
    }
}

struct Builder<'a, 'l> {
    slot: &'a Slot,
    /// The mode that is being built.
    mode: &'a Mode,
    goal: Goal,
    effort: f64,
    liveness: &'a Liveness<'a>,
    laws: &'l mut Laws,
    control: &'a Control,
    approaches: &'a [Approach],
    /// For each stage, whether its visits can change the state. All are false unless the goal is `Goal::States`.
    changes_state: Vec<bool>,
    bags: Bags<'a>,
    comparisons: &'a Comparisons,
    /// Whether what is added to a total that is solved apart is built as pays.
    pays_totals: bool,
    /// Whether what is being built has a grammar of its own.
    is_apart: bool,
    /// The visits of such totals that are yet to be built, by the node that is reserved for each.
    open_visits: Groups<NodeId, total::OpenVisit>,
    rounds: Rounds,
    stages: Vec<StageCache>,
}

/// The budget of one stage, and the nodes that have been built for it.
struct StageCache {
    budget: Budget,
    /// The node of each visit, keyed by its spins, its variables and the board that it starts on.
    visits: Groups<(u32, Vars, Caller), NodeId>,
    chain: chain::ChainCache,
    units: branching::UnitCache,
    hold: hold::HoldCache,
    cells: cells::PauseCache,
    totals: total::TotalCache,
}

impl StageCache {
    fn new(budget: Budget) -> StageCache {
        let (visits, chain, units, hold, cells, totals) = Default::default();
        StageCache { budget, visits, chain, units, hold, cells, totals }
    }
}

/// The board that a visit starts on.
#[derive(Clone, Default, PartialEq, Eq, Hash)]
enum Caller {
    #[default]
    Nobody,
    Counts(BoardView),
    Cells(Layout),
}

/// Where a list of rules runs: the stage, the number of the spin, and the empty cells of a hold-and-win board.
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
            Obstacle::Fault(fault) if self.defers_mistakes() && !fault.is_overflow => Ok(self.grammar().mistake(fault)),
            other => Err(other),
        }
    }

    /// Says whether mistakes become nodes. The best and worst choices are found without the cap, so there they don't.
    fn defers_mistakes(&self) -> bool {
        self.slot.max_win.is_some() && self.goal != Goal::Choices
    }

    fn env<'e>(&self, at: At, vars: &'e [Value], view: &'e BoardView) -> Env<'e>
    where
        'a: 'e,
    {
        Env {
            slot: self.slot,
            liveness: self.liveness,
            stage: at.stage,
            vars,
            view,
            spin: at.spin,
            empty: at.empty,
            less: None,
            comparisons: self.comparisons,
        }
    }

    /// Returns the symbols whose values a stage replaces by their means.
    fn averaged(&self, id: StageId) -> &'a [Symbol] {
        if let Approach::MeanValues(symbols) = &self.approaches[id] { symbols } else { &[] }
    }

    fn all_roots(&mut self, modes: &'a [Mode]) -> Attempt<()> {
        if self.goal == Goal::States {
            let reset = self.grammar().reserve();
            self.rounds.endings.insert(self.slot.state.iter().map(|&(_, value)| value).collect(), reset);
            while let Some((state, _)) = self.rounds.endings.get_index(self.rounds.roots.len())
                && self.rounds.endings.len() <= MOST_STATES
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

    /// Returns the node of a whole round, which is a mixture of the mode's entries.
    fn root(&mut self, mode: &Mode) -> Attempt<NodeId> {
        let mut options = Vec::new();
        for (Entry { stage, spins, with, given }, weight) in mode.entries.possible() {
            let spins = spins.unwrap_or(self.slot.stages[*stage].spins);
            let odds = Odds::new(weight, mode.entries.weights.total());
            options.push((odds, self.visit(*stage, spins, with, Caller::Nobody, given.as_ref())?));
        }
        Ok(self.grammar().mix(options).1)
    }

    /// Puts an obstacle down to the stage in whose visit it was met, unless it has a stage already.
    fn inside(&self, id: StageId, obstacle: Obstacle) -> Obstacle {
        match obstacle {
            Obstacle::OutOfReach(None, reason) => Obstacle::OutOfReach(Some(id), reason),
            // In play, the cap may end the round first, or make the amount's size no matter.
            Obstacle::Fault(fault) if fault.is_overflow && self.slot.max_win.is_some() => {
                Obstacle::OutOfReach(Some(id), too_fine())
            }
            Obstacle::NeedsCells { stage: None, callee } => Obstacle::NeedsCells { stage: Some(id), callee },
            other => other,
        }
    }

    /// Returns the node that follows the `finish` rules of a visit that ends in `state`.
    fn ending(&mut self, id: StageId, state: Vec<Ratio>) -> NodeId {
        if self.changes_state[id] {
            *self.rounds.endings.entry(state).or_insert_with(|| self.rounds.grammar.reserve())
        } else {
            NOTHING
        }
    }

    /// Returns the node of one visit. `with` sets its variables, and `given` is a condition on its first spin.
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
        let is_by_cells = self.approaches[id] == Approach::Cells;
        let has_means = is_open && given.is_none() && !is_by_cells && means::has_only_means(self.slot, id);
        let key = match (is_open, has_means) {
            (false, _) => (spins, vars.clone(), caller.clone()),
            (true, true) => (spins, vars.clone(), Caller::Nobody),
            (true, false) => Default::default(),
        };
        if let (Some(&node), None) = (self.stages[id].visits.get(&key), given) {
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
                if is_by_cells && self.liveness.of_visit(id, Some(spins)) != BoardInputs::default() =>
            {
                return Err(Obstacle::NeedsCells { stage: None, callee: Some(id) });
            }
            _ if is_by_cells => self.visit_by_cells(id, spins, with, None, given),
            (kind, caller) => {
                let view = if let Caller::Counts(view) = caller { view } else { BoardView::default() };
                match (kind, &self.approaches[id]) {
                    (StageKind::Spin(_), &Approach::Total(var)) => {
                        self.total_visit((id, var), spins, vars, view, given)
                    }
                    (StageKind::Spin(_), _) => self.spin_visit(id, spins, vars, view, given),
                    (StageKind::Hold(_), approach) => self.hold_visit(id, vars, view).map(|(body, tables)| {
                        hold_tables = Some(tables);
                        if matches!(approach, Approach::MeanValues(_)) {
                            self.grammar().of_unknown_shape(id, f64::NAN, body)
                        } else {
                            body
                        }
                    }),
                }
            }
        };
        let body = body.map_err(|obstacle| self.inside(id, obstacle))?;
        let node = self.grammar().push(Node::Visit(id, body), true);
        self.rounds.holds.extend(hold_tables.map(|tables| (node, id, tables)));
        if given.is_none() {
            self.stages[id].visits.insert(key, node);
        }
        Ok(node)
    }
}
