//! Hold and win, as a chain over the cells held in each zone and the respins left.

use super::rules::Standing;
use super::{At, Builder, Vars};
use crate::effort::{Attempt, OutOfReach};
use crate::grammar::NodeId;
use crate::odds::{Mixture, Odds, add_to};
use crate::reads::Zone;
use crate::view::View;
use parsheet_model::{HoldStage, StageId};
use rustc_hash::FxHashMap;
use std::rc::Rc;

/// The chain is followed by recursion, a level for each respin.
const MOST_RESPINS: usize = 400;

/// Chances by count.
#[derive(Clone, Default)]
pub(crate) struct HoldTables {
    pub starting_counts: Vec<f64>,
    pub final_counts: Vec<f64>,
    pub respins: Vec<f64>,
    pub full_board: f64,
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
    }
}

fn sure(count: u32) -> Vec<f64> {
    (0..=count).map(|index| (index == count).into()).collect()
}

/// The rest of a visit.
type Future = Rc<(NodeId, HoldTables)>;
/// The variables and the board, and the respins played as far as they matter.
type State = (Standing, u32);

#[derive(Default)]
pub(super) struct Memo {
    /// By state and counter.
    futures: FxHashMap<(State, u32), Future>,
    /// What follows if something lands, which doesn't depend on the counter; and the odds that it does and doesn't.
    landings: FxHashMap<State, (Odds, Odds, Future)>,
    finishes: FxHashMap<(u32, u32, Standing), NodeId>,
}

fn held(zones: &[Zone], view: &View) -> u32 {
    zones.iter().map(|zone| view.count(zone.held)).sum()
}

fn free(zone: &Zone, view: &View) -> u32 {
    zone.size.map_or(zone.cells.count(), |size| view.count(size)) - view.count(zone.held)
}

impl Builder<'_, '_> {
    fn hold_rules(&self, id: StageId) -> &HoldStage {
        self.slot.stages[id].as_hold().expect("only hold-and-win stages respin")
    }

    fn hold_at(&self, id: StageId, view: &View, spin: u32) -> At {
        At { stage: id, spin, empty: self.readings.stage(id).hold.zones.iter().map(|zone| free(zone, view)).sum() }
    }

    pub(super) fn hold_visit(&mut self, id: StageId, vars: Vars, caller: View) -> Attempt<(NodeId, HoldTables)> {
        let (stage, reads) = (&self.slot.stages[id], self.readings.stage(id));
        let held_board = |caller: &View| {
            let mut view = View::default();
            reads.hold.from_caller.iter().for_each(|&(own, of_caller)| view.add_count(own, caller.count(of_caller)));
            view.lots.extend(caller.lots.iter().copied().filter(|lot| reads.hold.totals.contains(&lot.symbol)));
            view
        };
        let first = held_board(&caller);
        let (at, starting) = (self.hold_at(id, &first, 0), held(&reads.hold.zones, &first));
        if at.empty + starting == 0 {
            return Err(OutOfReach("it starts with no board, on reels whose heights vary".into()).into());
        }
        let mut ways = self.run(at, &stage.start, &reads.start, Standing::new(vars, caller))?;
        ways.iter_mut().for_each(|(.., standing)| standing.view = held_board(&standing.view));
        let (mut options, mut tables) =
            (Vec::new(), HoldTables { starting_counts: sure(starting), ..HoldTables::default() });
        for (odds, paid, standing) in ways {
            let future = self.future(id, (standing, 0), self.hold_rules(id).respins, 0)?;
            options.push((odds, self.grammar().then(paid, future.0)));
            tables.add(&future.1, odds.value, 0);
        }
        Ok((self.grammar().mix(options).1, tables))
    }

    fn future(&mut self, id: StageId, state: State, counter: u32, depth: usize) -> Attempt<Future> {
        let key = (state, counter);
        if let Some(future) = self.stages[id].hold.futures.get(&key) {
            return Ok(future.clone());
        }
        let (state @ (standing, played), stage) = (&key.0, &self.slot.stages[id]);
        let at = self.hold_at(id, &standing.view, *played);
        self.stages[id].budget.require(depth < MOST_RESPINS)?;
        self.rounds.grammar.size += 1000;
        let future = if standing.ended || counter == 0 || at.empty == 0 || Some(*played) == stage.max_spins {
            let final_counts = sure(held(&self.readings.stage(id).hold.zones, &standing.view));
            let tables = HoldTables {
                final_counts,
                respins: sure(0),
                full_board: (at.empty == 0).into(),
                ..HoldTables::default()
            };
            Rc::new((self.finish_hold(at, standing)?, tables))
        } else if let Err(fault) =
            self.hold_rules(id).landing(held(&self.readings.stage(id).hold.zones, &standing.view))
        {
            Rc::new((self.defer_mistake(fault.into())?, HoldTables::default()))
        } else {
            let (lands, misses, landed) = self.landing(id, state, depth)?;
            let miss = (misses.value > 0.0).then(|| (standing.view.clone(), Odds::ONE));
            let missed = self.respin(id, state, miss.into_iter().collect(), counter - 1, depth)?;
            let mut tables = HoldTables::default();
            tables.add(&landed.1, lands.value, 0);
            tables.add(&missed.1, misses.value, 0);
            Rc::new((self.grammar().mix([(lands, landed.0), (misses, missed.0)]).1, tables))
        };
        self.stages[id].hold.futures.insert(key, future.clone());
        Ok(future)
    }

    fn finish_hold(&mut self, at: At, standing: &Standing) -> Attempt<NodeId> {
        let reads = &self.readings.stage(at.stage).finish;
        let key = (at.spin, at.empty, Standing { ended: false, ..standing.clone() }.kept(&reads.before));
        if let Some(&node) = self.stages[at.stage].hold.finishes.get(&key) {
            return Ok(node);
        }
        let node = self.run_to_end(at, &self.slot.stages[at.stage].finish, reads, key.2.clone())?;
        self.stages[at.stage].hold.finishes.insert(key, node);
        Ok(node)
    }

    fn landing(&mut self, id: StageId, state: &State, depth: usize) -> Attempt<(Odds, Odds, Future)> {
        if let Some(known) = self.stages[id].hold.landings.get(state) {
            return Ok(known.clone());
        }
        let (reads, view) = (self.readings.stage(id), &state.0.view);
        let rules = self.slot.stages[id].as_hold().expect("only hold-and-win stages respin");
        let landing = rules.landing(held(&reads.hold.zones, view))?;
        let mut boards = Mixture::from_iter([(view.clone(), Odds::ONE)]);
        for zone in &reads.hold.zones {
            let (reel, row) = zone.cells.iter().next().expect("a zone has cells");
            let table = &landing.tables[usize::from(landing.of_cell[reel][row])];
            for _ in 0..free(zone, view) {
                self.spend(id, 2 * boards.len() * table.entries.len())?;
                for (board, odds) in std::mem::take(&mut boards) {
                    for (&symbol, weight) in table.possible() {
                        let mut board = board.clone();
                        if let Some(symbol) = symbol {
                            let counting = |probe: &crate::reads::Probe| {
                                probe.counts(reel, row, symbol) && !probe.symbols.contains(&parsheet_play::BLANK)
                            };
                            let probes = reads
                                .hold
                                .from_caller
                                .iter()
                                .filter(|&&(probe, _)| counting(self.readings.probe(probe)));
                            probes.for_each(|&(probe, _)| board.add_count(probe, 1));
                            if let Some(values) =
                                rules.values[usize::from(symbol)].filter(|_| reads.spin.totals.contains(&symbol))
                            {
                                board.add_undrawn(symbol, values, 1, &mut self.bags);
                            }
                        }
                        add_to(&mut boards, board, odds * Odds::new(weight, table.weights.total()));
                    }
                }
            }
        }
        let misses = boards.shift_remove(view).unwrap_or(Odds::ZERO);
        let lands: Odds = boards.values().copied().sum();
        boards.values_mut().for_each(|odds| *odds = *odds / lands);
        let known = (lands, misses, self.respin(id, state, boards, rules.respins, depth)?);
        self.stages[id].hold.landings.insert(state.clone(), known.clone());
        Ok(known)
    }

    /// A respin that gives one of `boards`: the rules after it, and all that follows.
    fn respin(
        &mut self,
        id: StageId,
        (standing, played): &State,
        boards: Mixture<View>,
        counter: u32,
        depth: usize,
    ) -> Attempt<Future> {
        let (stage, reads) = (&self.slot.stages[id], self.readings.stage(id));
        let counted = if stage.max_spins.is_some() { played + 1 } else { (played + 1).min(reads.last_distinct_spin) };
        let (mut options, mut tables) = (Vec::new(), HoldTables::default());
        for (board, of_board) in boards {
            let at = self.hold_at(id, &board, played + 1);
            for (odds, paid, next) in
                self.run(at, &stage.each_spin, &reads.each_spin, Standing::new(standing.vars.clone(), board))?
            {
                self.spend(id, 10)?;
                let future = self.future(id, (next, counted), counter, depth + 1)?;
                options.push((of_board * odds, self.grammar().then(paid, future.0)));
                tables.add(&future.1, (of_board * odds).value, 1);
            }
        }
        Ok(Rc::new((self.grammar().mix(options).1, tables)))
    }
}
