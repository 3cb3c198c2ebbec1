//! The exact figures of a slot's modes.

mod bands;
mod choices;
mod extents;
mod jackpots;
mod mode;
mod plan;
mod rounding;
mod state;
mod tables;

use crate::build::{Goal, Rounds, build};
use crate::grammar::Leaf;
use crate::law::Laws;
use crate::solve::{
    Graph, Largest, Moments, exact_means, hit_rates, largest_wins, moments, refuse_mistakes, third_moments,
};
use dashu_ratio::RBig;
use parsheet_model::{Fault, Ladder, Mode, Slot, StageKind};
use parsheet_play::simulate::Control;
use parsheet_stats::ModeFigures;
use plan::Passes;
pub use plan::Wanted;

/// The exact engine for one slot. It keeps the laws of the spins, so further questions cost little.
pub struct Exact<'a> {
    slot: &'a Slot,
    laws: Laws,
    effort: f64,
    /// Whether the figures get their `extents`, which only a reconciliation needs.
    pub finds_extents: bool,
}

/// All that is solved for some modes together. The lists are indexed by node.
struct Solution<'a> {
    slot: &'a Slot,
    rounds: &'a Rounds,
    graph: &'a Graph<'a>,
    moments: Moments,
    third_moments: Vec<f64>,
    fractions: Vec<Option<RBig>>,
    hit_rates: Vec<f64>,
    largest: Vec<Largest>,
    largest_chances: Vec<f64>,
    passes: Passes,
}

impl<'a> Exact<'a> {
    /// `effort` multiplies every budget of work; 1 allows some seconds a stage.
    pub fn new(slot: &'a Slot, effort: f64) -> Exact<'a> {
        Exact { slot, laws: Laws::new(effort, false), effort, finds_extents: false }
    }

    /// Makes an engine that seeks no joint law where the means alone can be had, which is many times quicker.
    pub fn of_means(slot: &'a Slot, effort: f64) -> Exact<'a> {
        Exact { slot, laws: Laws::new(effort, true), effort, finds_extents: false }
    }

    /// Returns the figures of each mode. What is out of reach is missing from them, and their notes say why. The modes
    /// may be made up by the caller, on this slot's stages.
    pub fn figures(&mut self, modes: &[Mode], wanted: Wanted, control: &Control) -> Result<Vec<ModeFigures>, Fault> {
        self.solve_modes(self.slot, modes, wanted, control)
    }

    /// Returns the modes' figures in `Wanted::Moments`, with every rung of every ladder at 1.
    pub fn without_ladders(&mut self, modes: &[Mode], control: &Control) -> Result<Vec<ModeFigures>, Fault> {
        self.solve_modes(&without_ladders(self.slot), modes, Wanted::Moments, control)
    }

    /// Returns a mode's figures in `Wanted::Moments`, as if the game had no cap and no rounding.
    pub fn without_cap(&mut self, mode: &Mode, control: &Control) -> Result<ModeFigures, Fault> {
        let slot = Slot { max_win: None, round_win: None, ..self.slot.clone() };
        Ok(self.solve_modes(&slot, std::slice::from_ref(mode), Wanted::Moments, control)?.remove(0))
    }

    /// Solves the modes whose rounds are independent together, and each mode that carries state in its long run.
    fn solve_modes(
        &mut self,
        slot: &Slot,
        modes: &[Mode],
        wanted: Wanted,
        control: &Control,
    ) -> Result<Vec<ModeFigures>, Fault> {
        let wanted = if slot.round_win.is_some() && wanted == Wanted::Moments { Wanted::Wins } else { wanted };
        let independent: Vec<Mode> = modes.iter().filter(|mode| !slot.carries_state(mode)).cloned().collect();
        let mut solved =
            if independent.is_empty() { Vec::new() } else { self.solve_rounds(slot, &independent, wanted, control)? };
        solved.reverse();
        let of_mode = |mode: &Mode| match solved.pop_if(|_| !slot.carries_state(mode)) {
            Some(figures) => Ok(rounding::after_rounding(slot, figures)),
            None => self.long_run(slot, mode, wanted, control),
        };
        modes.iter().map(of_mode).collect()
    }

    /// Builds one grammar for modes whose rounds are independent, runs the solvers on it, and collects the figures.
    fn solve(
        &mut self,
        slot: &Slot,
        modes: &[Mode],
        wanted: Wanted,
        control: &Control,
    ) -> Result<Vec<ModeFigures>, Fault> {
        let rounds = build(slot, modes, Goal::Figures, &mut self.laws, self.effort, control)?;
        let graph = Graph::new(&rounds.grammar, &rounds.roots);
        refuse_mistakes(slot, &graph, &rounds.roots)?;
        let (largest, largest_chances) = largest_wins(&graph);
        refuse_runaways(slot, &rounds, &graph, &largest)?;
        let of_leaf = |leaf: &Leaf| (leaf.bets(leaf.law.mean), leaf.law.variance * leaf.scale.to_f64().powi(2));
        let moments = moments(&graph, of_leaf);
        let solution = Solution {
            slot,
            rounds: &rounds,
            graph: &graph,
            third_moments: third_moments(&graph, &moments),
            moments,
            fractions: exact_means(&graph),
            hit_rates: hit_rates(&graph),
            passes: Passes::new(slot, &graph, &rounds.roots, &largest, wanted, self.effort),
            largest,
            largest_chances,
        };
        let mut extents = if self.finds_extents { solution.extents() } else { Vec::new() }.into_iter();
        let of_mode = |(mode, &root)| ModeFigures { extents: extents.next(), ..solution.of_mode(mode, root) };
        Ok(modes.iter().zip(&rounds.roots).map(of_mode).collect())
    }
}

/// Returns the slot with every rung of every ladder at 1.
pub fn without_ladders(slot: &Slot) -> Slot {
    let mut flat = slot.clone();
    for stage in &mut flat.stages {
        if let StageKind::Spin(spin) = &mut stage.kind {
            spin.cascade.iter_mut().for_each(|cascade| cascade.ladder = Ladder::flat());
        }
    }
    flat
}

/// Retriggers may run away only if they pay, and a cap then ends the round.
fn refuse_runaways(slot: &Slot, rounds: &Rounds, graph: &Graph, largest: &[Largest]) -> Result<(), Fault> {
    for cycle in graph.runaways() {
        let is_ended = slot.max_win.is_some() && largest[cycle[0] as usize] == Largest::Unbounded;
        if let Some((_, spin)) = rounds.spins.iter().find(|(node, _)| !is_ended && cycle.contains(node)) {
            return Err(slot.stages[spin.stage].endless("its expected length is infinite"));
        }
    }
    Ok(())
}
