//! The best and the worst that a player can do, by policy iteration on the grammar.

use super::{Exact, plan};
use crate::build::{Goal, Rounds, build};
use crate::grammar::{Leaf, NodeId};
use crate::solve::{Graph, largest_wins, moments};
use parsheet_model::{Fault, Mode};
use parsheet_play::simulate::Control;
use parsheet_stats::{ChoiceFigures, Figure};

const MOST_TURNS: usize = 1_000;

impl Exact<'_> {
    /// Returns the best and worst RTP of a player who sees the board and every variable. What is out of reach is
    /// missing.
    pub fn best_and_worst(&mut self, mode: &Mode, control: &Control) -> Result<ChoiceFigures, Fault> {
        let mut figures = ChoiceFigures::default();
        // With stakes, the RTP is a ratio of two means, and no decision can be judged on its own.
        if self.slot.carries_state(mode) || self.slot.has_stakes(mode) {
            return Ok(figures);
        }
        let mut rounds =
            build(self.slot, std::slice::from_ref(mode), Goal::Choices, &mut self.laws, self.effort, control)?;
        let largest = largest_wins(&Graph::new(&rounds.grammar, &rounds.roots)).0[rounds.roots[0] as usize];
        // These are of the wins before their rounding, which may move each by up to a unit.
        let slack = self.slot.round_win.map_or(0.0, |rounding| rounding.unit().to_f64() / mode.cost.to_f64());
        let [best, worst] =
            [1.0, -1.0].map(|sign| Some(Figure::exact(extreme(&mut rounds, sign)? / mode.cost.to_f64())));
        let [best, worst] = [best, worst]
            .map(|rtp| rtp.map(|rtp| if slack > 0.0 { rtp.plus(&Figure::within(0.0, slack)) } else { rtp }));
        if plan::cap_matters(self.slot, largest).is_none() {
            (figures.best_rtp, figures.worst_rtp) = (best.clone(), worst.clone());
        }
        (figures.best_rtp_uncapped, figures.worst_rtp_uncapped) = (best, worst);
        Ok(figures)
    }
}

/// Returns the mean win before the cap, when every decision makes `sign` times that as large as it can be.
///
/// Each turn solves the means under the current policy, and then moves each decision to its best option. When no
/// decision moves, the means satisfy `sign · mean(decision) = max(sign · mean(option))`.
fn extreme(rounds: &mut Rounds, sign: f64) -> Option<f64> {
    let Rounds { grammar, roots, decisions, .. } = rounds;
    let wanted: Vec<NodeId> = decisions.keys().flatten().chain(&*roots).copied().collect();
    let mut policy: Vec<NodeId> = decisions.keys().map(|options| options[0]).collect();
    for _ in 0..MOST_TURNS {
        decisions.values().zip(&policy).for_each(|(&node, &option)| grammar.point(node, option));
        let means = moments(&Graph::new(grammar, &wanted), |leaf: &Leaf| (leaf.bets(leaf.law.mean), 0.0)).means;
        wanted.iter().all(|&node| means[node as usize].is_finite()).then_some(())?;
        let (worth, mut is_stable) = (|node: NodeId| sign * means[node as usize], true);
        for (options, chosen) in decisions.keys().zip(&mut policy) {
            let best = options.iter().copied().max_by(|&one, &other| worth(one).total_cmp(&worth(other)))?;
            // Options that differ only by rounding would be changed for ever.
            if worth(best) - worth(*chosen) > 1e-13 * worth(best).abs() {
                (*chosen, is_stable) = (best, false);
            }
        }
        if is_stable {
            return Some(means[roots[0] as usize]);
        }
    }
    None
}
