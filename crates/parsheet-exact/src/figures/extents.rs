//! The limits on a round's win, visits and spins, which the tests of a reconciliation rest on.

use super::Solution;
use crate::grammar::{CUT, Node, NodeId};
use crate::solve::{Largest, count_extents};
use parsheet_model::StageId;
use parsheet_stats::{DerivedBy, Extent, RoundExtents, StageExtents};

impl Solution<'_> {
    /// Returns the extents of each root.
    pub(super) fn extents(&self) -> Vec<RoundExtents> {
        let of_root = |&root: &NodeId| {
            let at = root as usize;
            let most = match self.largest[at] {
                Largest::Exactly(most) if !self.rounds.has_stand_ins => most.to_f64(),
                _ => f64::INFINITY,
            };
            let win = Extent::new(most, self.moments.variances[at] + self.moments.means[at].powi(2));
            RoundExtents { win, stages: Vec::new() }
        };
        let mut all: Vec<RoundExtents> = self.rounds.roots.iter().map(of_root).collect();
        for stage in 0..self.slot.stages.len() {
            let [visits, spins] =
                [self.own_visits(stage), self.own_spins(stage)].map(|own| count_extents(self.graph, &own));
            let derived_by = self.derived_by(stage);
            for (extents, &root) in all.iter_mut().zip(&self.rounds.roots) {
                let ((mean_visits, visits), (_, spins)) = (visits[root as usize], spins[root as usize]);
                extents.stages.push(StageExtents { mean_visits, visits, spins, derived_by });
            }
        }
        all
    }

    /// Gives a count by node that is infinite in the parts that weren't followed, if they may play `stage`.
    fn unfollowed(&self, stage: StageId) -> Vec<f64> {
        let (slot, mut own) = (self.slot, vec![0.0; self.graph.size()]);
        let may_play =
            |caller: StageId| slot.stages_from(slot.stages[caller].calls().map(|call| call.stage)).contains(&stage);
        for (id, node) in self.graph.nodes() {
            let is_open = match *node {
                Node::Unknown(caller) => may_play(caller),
                Node::Cut => {
                    (0..slot.stages.len()).any(|caller| self.has_endless_retriggers(caller) && may_play(caller))
                }
                _ => false,
            };
            own[id as usize] = if is_open { f64::INFINITY } else { 0.0 };
        }
        own
    }

    fn has_endless_retriggers(&self, stage: StageId) -> bool {
        self.slot.stages[stage].has_unlimited_spins()
    }

    /// Returns what each node adds to the count of a stage's visits.
    fn own_visits(&self, stage: StageId) -> Vec<f64> {
        let mut own = self.unfollowed(stage);
        let visits = self.graph.nodes().filter(|(_, node)| matches!(**node, Node::Visit(id, _) if id == stage));
        visits.for_each(|(node, _)| own[node as usize] = 1.0);
        own
    }

    /// Returns the most that each node adds to the count of a stage's spins.
    fn own_spins(&self, stage: StageId) -> Vec<f64> {
        let mut own = self.unfollowed(stage);
        for (node, _) in self.rounds.spins.iter().filter(|(_, spin)| spin.stage == stage) {
            own[*node as usize] = 1.0;
        }
        for (node, _, tables) in self.rounds.holds.iter().filter(|(_, id, _)| *id == stage) {
            own[*node as usize] = if tables.has_cycle { f64::INFINITY } else { tables.respins.len() as f64 };
        }
        let is_played_out = self.rounds.played_out.contains(&stage);
        for (id, node) in self.graph.nodes() {
            if *node == Node::Unknown(stage) || is_played_out && matches!(*node, Node::Visit(of, _) if of == stage) {
                own[id as usize] = f64::INFINITY;
            }
        }
        if self.has_endless_retriggers(stage) {
            own[CUT as usize] = f64::INFINITY;
        }
        own
    }

    /// Says which reading of the rules the stage's figures rest on.
    fn derived_by(&self, stage: StageId) -> DerivedBy {
        if self.rounds.by_cells.contains(&stage) || self.rounds.played_out.contains(&stage) {
            DerivedBy::PlainPlayer
        } else if self.rounds.spins.iter().any(|(_, spin)| spin.stage == stage && spin.law.is_walked) {
            DerivedBy::PlainSpins
        } else {
            DerivedBy::ExactEngine
        }
    }
}
