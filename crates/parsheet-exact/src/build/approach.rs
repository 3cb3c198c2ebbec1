//! The ways in which a stage can be followed, and the order in which they are tried.

use super::Goal;
use crate::effort::OutOfReach;
use crate::linear::{averaged_symbols, total_of};
use crate::liveness::{BoardInputs, Liveness};
use crate::support::obstacle_to_counts;
use parsheet_model::{Input, Slot, StageId, Symbol};
use std::collections::{BTreeMap, BTreeSet};

/// An approach that has a better one behind it gets only this share of the budget.
const BRIEF: f64 = 0.02;

#[derive(Clone, PartialEq)]
pub(super) enum Approach {
    /// It is followed by counts, with this share of the budget.
    Counts(f64),
    /// It is followed by counts, and the law of this variable's total is solved apart.
    Total(usize),
    /// It is followed by counts, with the values of these symbols replaced by their means.
    MeanValues(Vec<Symbol>),
    Cells,
}

/// How each stage is followed in the next try at building the rounds.
pub(super) struct Approaches<'a> {
    slot: &'a Slot,
    goal: Goal,
    /// Whether only means are wanted, so that values needn't be followed one by one.
    only_means: bool,
    /// For each stage, how many of its approaches have failed.
    failed: Vec<usize>,
    /// The stages whose cells have turned out to be needed, and those for which that has proved too much.
    needs_cells: BTreeSet<StageId>,
    has_too_many_boards: BTreeSet<StageId>,
    /// For each stage that has been tried without what its callees need of it, those callees.
    spared: BTreeMap<StageId, Vec<StageId>>,
    pub out_of_reach: BTreeMap<StageId, OutOfReach>,
}

impl<'a> Approaches<'a> {
    pub fn new(slot: &'a Slot, goal: Goal, only_means: bool) -> Approaches<'a> {
        let (needs_cells, has_too_many_boards, spared, out_of_reach) = Default::default();
        Approaches {
            slot,
            goal,
            only_means,
            failed: vec![0; slot.stages.len()],
            needs_cells,
            has_too_many_boards,
            spared,
            out_of_reach,
        }
    }

    fn obstacle(&self, id: StageId) -> Option<String> {
        obstacle_to_counts(self.slot, id, &|callee| self.out_of_reach.contains_key(&callee))
    }

    fn all_of(&self, id: StageId) -> Vec<Approach> {
        let (slot, stage, whole) = (self.slot, &self.slot.stages[id], Approach::Counts(1.0));
        if self.needs_cells.contains(&id) || self.obstacle(id).is_some() {
            vec![Approach::Cells]
        } else if let Some(var) = total_of(slot, id) {
            // Without a cap, a total that has no limit gets only its mean and variance.
            match self.goal {
                Goal::Choices => vec![Approach::Counts(BRIEF), Approach::Total(var)],
                _ if slot.max_win.is_some() => vec![Approach::Counts(BRIEF), Approach::Total(var), whole],
                _ => vec![whole, Approach::Total(var)],
            }
        } else if let Some(symbols) =
            stage.as_hold().filter(|_| self.goal != Goal::Choices).and_then(|_| averaged_symbols(slot, id))
        {
            if self.only_means && slot.max_win.is_none() {
                return vec![Approach::MeanValues(symbols)];
            }
            let changes_values = stage.rules().any(|rule| rule.change().is_some());
            vec![if changes_values { Approach::Counts(5.0 * BRIEF) } else { whole }, Approach::MeanValues(symbols)]
        } else {
            vec![whole]
        }
    }

    pub fn now(&self) -> Vec<Approach> {
        let of_stage = |id: StageId| {
            let all = self.all_of(id);
            all[self.failed[id].min(all.len() - 1)].clone()
        };
        (0..self.slot.stages.len()).map(of_stage).collect()
    }

    /// Takes note that counts aren't enough for a stage, because of its own rules or those of a `callee`.
    pub fn needs_cells(&mut self, id: StageId, callee: Option<StageId>) {
        if !self.has_too_many_boards.contains(&id) {
            self.needs_cells.insert(id);
            return;
        }
        let reason = format!(
            "it needs the single cells of a board of stage `{}` (as `for`, `keep`, `at` or a large hold and win do), and those boards are too many",
            self.slot.stages[id].name
        );
        self.give_up(callee.unwrap_or(id), &reason);
    }

    /// Takes note that the approach to a stage has failed. Says whether it is now tried with less to find out.
    pub fn fails(&mut self, id: StageId, reason: OutOfReach, liveness: &Liveness) -> bool {
        if self.needs_cells.remove(&id) {
            self.has_too_many_boards.insert(id);
            return false;
        } else if self.failed[id] + 1 < self.all_of(id).len() {
            self.failed[id] += 1;
            return false;
        }
        let slot = self.slot;
        let is_burden = |&callee: &StageId| {
            let reads_round_win = slot.uses_of_visit(callee).reads(Input::RoundWin);
            !self.out_of_reach.contains_key(&callee)
                && (reads_round_win || liveness.of_visit(callee, None) != BoardInputs::default())
        };
        let burdens: BTreeSet<StageId> = slot.stages[id].calls().map(|call| call.stage).filter(is_burden).collect();
        let could_stand_alone = obstacle_to_counts(slot, id, &|_| true).is_none() && !burdens.is_empty();
        match self.spared.insert(id, Vec::new()) {
            None if could_stand_alone => {
                let reason = format!(
                    "it needs more of the boards or the wins of stage `{}` than can be followed",
                    slot.stages[id].name
                );
                self.out_of_reach.extend(burdens.iter().map(|&callee| (callee, OutOfReach(reason.clone()))));
                self.spared.insert(id, burdens.into_iter().collect());
                self.failed[id] = 0;
                return true;
            }
            // Its callees weren't the cause, and other stages or modes may still play them.
            spared => spared.into_iter().flatten().for_each(|callee| _ = self.out_of_reach.remove(&callee)),
        }
        self.give_up(id, &reason.0);
        false
    }

    fn give_up(&mut self, id: StageId, reason: &str) {
        let reason = self.obstacle(id).map_or(reason.into(), |cause| format!("{reason}. {cause}"));
        self.out_of_reach.insert(id, OutOfReach(reason));
        self.needs_cells.clear();
    }
}
