//! Hold and win, as a Markov chain over the cells held in each zone and the respins left.
//!
//! With `F(b, c)` for the rest of a visit from board `b` with `c` respins left, and `R` for the full count of respins,
//!
//! `F(b, c) = P(nothing lands) · F(b, c − 1) + Σ P(b → b′) · F(b′, R)`
//!
//! with the `each_spin` rules run after every respin. Each respin fills a cell or lowers `c`, so there is a cycle only
//! where a rule sets the counter.

use super::rules::RuleState;
use super::{At, Builder, Vars};
use crate::effort::{Attempt, OutOfReach};
use crate::grammar::NodeId;
use crate::liveness::Zone;
use crate::odds::{Mixture, Odds, add_to};
use crate::view::BoardView;
use parsheet_model::{HoldStage, StageId};
use rustc_hash::FxHashMap;
use std::rc::Rc;

/// The chain is followed by recursion, a level for each respin.
const MOST_RESPINS: usize = 400;

/// The chances of a hold-and-win visit. Each list is indexed by a count of cells or of respins.
#[derive(Clone, Default)]
pub(crate) struct HoldTables {
    pub starting_counts: Vec<f64>,
    pub final_counts: Vec<f64>,
    pub respins: Vec<f64>,
    pub full_board: f64,
    /// Whether the visit can come back to where it has been. The lists are then incomplete.
    pub has_cycle: bool,
}

impl HoldTables {
    /// Adds `other` with a weight, and with some more respins.
    pub fn add(&mut self, other: &HoldTables, weight: f64, respins: usize) {
        let tables =
            [(&mut self.starting_counts, &other.starting_counts, 0), (&mut self.final_counts, &other.final_counts, 0)];
        for (ours, theirs, shift) in tables.into_iter().chain([(&mut self.respins, &other.respins, respins)]) {
            ours.resize(ours.len().max(theirs.len() + shift), 0.0);
            ours[shift..].iter_mut().zip(theirs).for_each(|(sum, chance)| *sum += weight * chance);
        }
        self.full_board += weight * other.full_board;
        self.has_cycle |= other.has_cycle;
    }
}

/// Returns the chances of a count that is certain.
fn sure(count: u32) -> Vec<f64> {
    (0..=count).map(|index| (index == count).into()).collect()
}

/// The node and the tables of the rest of a visit.
type Future = Rc<(NodeId, HoldTables)>;
/// The variables and the board, and the respins played as far as they matter.
type RespinState = (RuleState, u32);

/// What a respin from one state can bring. None of it depends on the respins left.
struct Landing {
    /// The odds that a cell is filled, and the rest of the visit if one is.
    lands: (Odds, Future),
    /// The odds that none is, and the boards that the rules may then see.
    misses: (Odds, Mixture<BoardView>),
}

#[derive(Default)]
pub(super) struct HoldCache {
    /// The rest of the visit, for each state and count of respins left.
    futures: FxHashMap<(RespinState, u32), Future>,
    /// The states whose futures are being built, each with a node for it if a cycle has come back to it.
    unfinished: FxHashMap<(RespinState, u32), Option<NodeId>>,
    landings: FxHashMap<RespinState, Rc<Landing>>,
    finishes: FxHashMap<(u32, u32, RuleState), NodeId>,
}

fn held(zones: &[Zone], view: &BoardView) -> u32 {
    zones.iter().map(|zone| view.count(zone.held)).sum()
}

fn free(zone: &Zone, view: &BoardView) -> u32 {
    zone.size.map_or(zone.cells.count(), |size| view.count(size)) - view.count(zone.held)
}

impl Builder<'_, '_> {
    fn hold_rules(&self, id: StageId) -> &HoldStage {
        self.slot.stages[id].as_hold().expect("only hold-and-win stages respin")
    }

    fn hold_at(&self, id: StageId, view: &BoardView, spin: u32) -> At {
        At { stage: id, spin, empty: self.liveness.stage(id).hold.zones.iter().map(|zone| free(zone, view)).sum() }
    }

    pub(super) fn hold_visit(
        &mut self,
        id: StageId,
        vars: Vars,
        mut caller: BoardView,
    ) -> Attempt<(NodeId, HoldTables)> {
        let (stage, inputs) = (&self.slot.stages[id], self.liveness.stage(id));
        let held_board = |caller: &BoardView| {
            let mut view = BoardView::default();
            inputs.hold.from_caller.iter().for_each(|&(own, of_caller)| view.add_count(own, caller.count(of_caller)));
            view.groups
                .extend(caller.groups.iter().copied().filter(|group| inputs.hold.totals.contains(&group.symbol)));
            view
        };
        let first = held_board(&caller);
        let (at, starting) = (self.hold_at(id, &first, 0), held(&inputs.hold.zones, &first));
        if at.empty + starting == 0 {
            return Err(OutOfReach("it starts with no board, on reels whose heights vary".into()).into());
        }
        caller.respins = self.hold_rules(id).respins;
        let paths = self.run(at, &stage.start, &inputs.start, RuleState::new(vars, caller))?;
        let (mut options, mut tables) =
            (Vec::new(), HoldTables { starting_counts: sure(starting), ..HoldTables::default() });
        for (odds, paid, current) in paths {
            let (counter, view) = (current.view.respins, held_board(&current.view));
            let future = self.future(id, (RuleState { view, ..current }, 0), counter, 0)?;
            options.push((odds, self.grammar().then(paid, future.0)));
            tables.add(&future.1, odds.value, 0);
        }
        Ok((self.grammar().mix(options).1, tables))
    }

    /// Returns `F(state, counter)`, the rest of the visit.
    fn future(&mut self, id: StageId, state: RespinState, counter: u32, depth: usize) -> Attempt<Future> {
        let key = (state, counter);
        if let Some(future) = self.stages[id].hold.futures.get(&key) {
            return Ok(future.clone());
        } else if let Some(node) = self.stages[id].hold.unfinished.get_mut(&key) {
            let node = *node.get_or_insert_with(|| self.rounds.grammar.reserve());
            return Ok(Rc::new((node, HoldTables { has_cycle: true, ..HoldTables::default() })));
        }
        self.stages[id].hold.unfinished.insert(key.clone(), None);
        let (state @ (current, played), stage) = (&key.0, &self.slot.stages[id]);
        let at = self.hold_at(id, &current.view, *played);
        self.stages[id].budget.require(depth < MOST_RESPINS)?;
        self.rounds.grammar.size += 1000;
        let future = if current.ended || counter == 0 || at.empty == 0 || Some(*played) == stage.max_spins {
            let final_counts = sure(held(&self.liveness.stage(id).hold.zones, &current.view));
            let tables = HoldTables {
                final_counts,
                respins: sure(0),
                full_board: (at.empty == 0).into(),
                ..HoldTables::default()
            };
            Rc::new((self.finish_hold(at, current)?, tables))
        } else if let Err(fault) = self.hold_rules(id).landing(held(&self.liveness.stage(id).hold.zones, &current.view))
        {
            Rc::new((self.defer_mistake(fault.into())?, HoldTables::default()))
        } else {
            let Landing { lands: (lands, landed), misses: (misses, boards) } = &*self.landing(id, state, depth)?;
            let (lands, misses, missed) = (*lands, *misses, self.respin(id, state, boards, counter - 1, depth)?);
            let mut tables = HoldTables::default();
            tables.add(&landed.1, lands.value, 0);
            tables.add(&missed.1, misses.value, 0);
            Rc::new((self.grammar().mix([(lands, landed.0), (misses, missed.0)]).1, tables))
        };
        if let Some(Some(node)) = self.stages[id].hold.unfinished.remove(&key) {
            self.grammar().define(node, future.0);
        }
        self.stages[id].hold.futures.insert(key, future.clone());
        Ok(future)
    }

    fn finish_hold(&mut self, at: At, current: &RuleState) -> Attempt<NodeId> {
        let inputs = &self.liveness.stage(at.stage).finish;
        let key = (at.spin, at.empty, RuleState { ended: false, ..current.clone() }.kept(&inputs.before));
        if let Some(&node) = self.stages[at.stage].hold.finishes.get(&key) {
            return Ok(node);
        }
        let node = self.run_to_end(at, &self.slot.stages[at.stage].finish, inputs, key.2.clone())?;
        self.stages[at.stage].hold.finishes.insert(key, node);
        Ok(node)
    }

    /// Convolves the landing tables of the free cells.
    fn landing(&mut self, id: StageId, state: &RespinState, depth: usize) -> Attempt<Rc<Landing>> {
        if let Some(known) = self.stages[id].hold.landings.get(state) {
            return Ok(known.clone());
        }
        let (inputs, view) = (self.liveness.stage(id), &state.0.view);
        let rules = self.slot.stages[id].as_hold().expect("only hold-and-win stages respin");
        let landing = rules.landing(held(&inputs.hold.zones, view))?;
        let mut boards = Mixture::from_iter([(view.clone(), Odds::ONE)]);
        for zone in &inputs.hold.zones {
            let (reel, row) = zone.cells.iter().next().expect("a zone has cells");
            let table = &landing.tables[usize::from(landing.of_cell[reel][row])];
            let weights = self.env(self.hold_at(id, view, state.1 + 1), &state.0.vars, view).weights(&table.weights)?;
            let (possible, total) =
                (table.entries.iter().zip(&weights).filter(|(_, weight)| **weight > 0), weights.iter().sum());
            for _ in 0..free(zone, view) {
                self.spend(id, 2 * boards.len() * table.entries.len())?;
                for (board, odds) in std::mem::take(&mut boards) {
                    for (&symbol, &weight) in possible.clone() {
                        let mut board = board.clone();
                        if let Some(symbol) = symbol {
                            let counting = |probe: &crate::liveness::Probe| {
                                probe.counts(reel, row, symbol) && !probe.symbols.contains(&parsheet_play::BLANK)
                            };
                            let probes = inputs
                                .hold
                                .from_caller
                                .iter()
                                .filter(|&&(probe, _)| counting(self.liveness.probe(probe)));
                            probes.for_each(|&(probe, _)| board.add_count(probe, 1));
                            if let Some(values) = rules.values[usize::from(symbol)]
                                && inputs.spin.totals.contains(&symbol)
                            {
                                board.add_undrawn(symbol, values, 1, &mut self.bags);
                            }
                        }
                        add_to(&mut boards, board, odds * Odds::new(weight, total));
                    }
                }
            }
        }
        let is_miss =
            |(board, _): &(BoardView, Odds)| held(&inputs.hold.zones, board) == held(&inputs.hold.zones, view);
        let (missed, landed): (Mixture<_>, Mixture<_>) = boards.into_iter().partition(is_miss);
        let [misses, (lands, landed)] = [missed, landed].map(|mut boards| {
            let all: Odds = boards.values().copied().sum();
            boards.values_mut().for_each(|odds| *odds = *odds / all);
            (all, boards)
        });
        let known = Rc::new(Landing { lands: (lands, self.respin(id, state, &landed, rules.respins, depth)?), misses });
        self.stages[id].hold.landings.insert(state.clone(), known.clone());
        Ok(known)
    }

    /// Returns the rest of the visit from a respin that gives one of `boards`, starting with the rules after it.
    fn respin(
        &mut self,
        id: StageId,
        (current, played): &RespinState,
        boards: &Mixture<BoardView>,
        counter: u32,
        depth: usize,
    ) -> Attempt<Future> {
        let (stage, inputs) = (&self.slot.stages[id], self.liveness.stage(id));
        let counted = if stage.max_spins.is_some() { played + 1 } else { (played + 1).min(inputs.last_distinct_spin) };
        let (mut options, mut tables) = (Vec::new(), HoldTables::default());
        let passing = &stage.as_hold().expect("only hold-and-win stages respin").passing;
        let liveness = self.liveness;
        let is_gone = |probe| {
            let probe = liveness.probe(probe);
            probe.landed || probe.symbols.iter().all(|symbol| passing.contains(symbol))
        };
        for (board, &of_board) in boards {
            let (at, mut board) = (self.hold_at(id, board, played + 1), board.clone());
            board.respins = counter;
            for (odds, paid, mut next) in
                self.run(at, &stage.each_spin, &inputs.each_spin, RuleState::new(current.vars.clone(), board))?
            {
                self.spend(id, 10)?;
                next.view.forget(is_gone, passing);
                let counter = std::mem::take(&mut next.view.respins);
                let future = self.future(id, (next, counted), counter, depth + 1)?;
                options.push((of_board * odds, self.grammar().then(paid, future.0)));
                tables.add(&future.1, (of_board * odds).value, 1);
            }
        }
        Ok(Rc::new((self.grammar().mix(options).1, tables)))
    }
}
