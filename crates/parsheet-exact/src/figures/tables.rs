//! The tables that describe each stage's mechanics, before the cap.

use super::mode::known;
use super::{Solution, bands};
use crate::build::{HoldTables, SpinUse};
use crate::grammar::{CUT, Node, NodeId};
use parsheet_model::{Cascade, Combination, Mode, Ratio, SpinStage, StageId};
use parsheet_stats::{
    CascadeFigures, CombinationFigures, CountChance, Figure, HoldFigures, ModeFigures, MultipliedHits, WIN_LEVELS,
    WinFigures, WinPercentile,
};
use std::collections::BTreeMap;

/// A combination with more multipliers than this isn't split by them.
const MOST_MULTIPLIERS: usize = 16;

fn count_chances(weights: &[f64], total: f64) -> Vec<CountChance> {
    let possible = (0..).zip(weights).filter(|(_, weight)| **weight > 0.0);
    possible.map(|(count, weight)| CountChance { count, probability: Figure::exact(weight / total) }).collect()
}

fn add_at(sums: &mut Vec<f64>, index: usize, amount: f64) {
    sums.resize(sums.len().max(index + 1), 0.0);
    sums[index] += amount;
}

impl Solution<'_> {
    pub(super) fn add_tables(&self, mode: &Mode, starts: &[f64], figures: &mut ModeFigures) {
        let slot = self.slot;
        // Nothing can be said of stages that may be played inside a part that wasn't followed.
        let started = |&(id, _): &(NodeId, &Node)| starts[id as usize] != 0.0;
        let open = self
            .graph
            .nodes()
            .filter(started)
            .filter_map(|(_, node)| if let Node::Unknown(stage) = node { Some(*stage) } else { None });
        let mut unknown = slot.stages_from(open);
        unknown.extend(&self.rounds.played_out);
        if starts[CUT as usize] != 0.0 {
            let retriggers = |&id: &StageId| slot.stages[id].has_unlimited_spins();
            unknown.extend(slot.stages_from((0..slot.stages.len()).filter(retriggers)));
        }
        for id in slot.stages_of(mode).into_iter().filter(|id| !unknown.contains(id)) {
            let of_stage = |(node, kind): (NodeId, &Node)| {
                matches!(*kind, Node::Visit(stage, _) if stage == id).then(|| (node, starts[node as usize]))
            };
            let mut entries: Vec<(NodeId, f64)> = self.graph.nodes().filter(started).filter_map(of_stage).collect();
            let visits: f64 = entries.iter().map(|(_, starts)| starts).sum();
            let own = self.rounds.spins.iter().filter(|(node, spin)| spin.stage == id && starts[*node as usize] != 0.0);
            let spins = Vec::from_iter(own.map(|(node, spin)| (&**spin, spin.share * starts[*node as usize])));
            let spin_count: f64 = spins.iter().map(|(_, starts)| starts).sum();
            if visits == 0.0 || !(visits + spin_count).is_finite() {
                continue;
            }
            entries.iter_mut().for_each(|(_, starts)| *starts /= visits);
            let mean = |of: &[f64]| entries.iter().map(|&(node, weight)| weight * of[node as usize]).sum::<f64>();
            let stage = &mut figures.stages[&slot.stages[id].name];
            stage.mean_win = known(mean(&self.moments.means));
            stage.bands = bands::of(&self.passes, &entries, mean(&self.hit_rates), None, starts[CUT as usize] / visits);
            let wins = self.passes.exact.as_ref().and_then(|pass| pass.of(&entries));
            let percentile =
                |level: f64| Some(WinPercentile { level, win: Figure::exact(wins.as_ref()?.quantile(level)?) });
            stage.percentiles = WIN_LEVELS.into_iter().map_while(percentile).collect();
            // The visits that were followed by counts have their respins in a table, and the others among the spins.
            let mut tables = HoldTables::default();
            for (node, _, of_entry) in self.rounds.holds.iter().filter(|(_, stage, _)| *stage == id) {
                tables.add(of_entry, starts[*node as usize] / visits, 0);
            }
            let respins: f64 = (0..).zip(&tables.respins).map(|(respins, chance)| f64::from(respins) * chance).sum();
            stage.mean_spins = known(spin_count / visits + respins).filter(|_| !tables.has_cycle);
            match slot.stages[id].as_spin() {
                _ if self.rounds.by_cells.contains(&id) || tables.has_cycle => {}
                Some(rules) => {
                    let cost = mode.cost.to_f64();
                    stage.wins = self.wins(rules, &spins, spin_count, cost).into_iter().flatten().collect();
                    let tables = |cascade| cascade_tables(cascade, &spins, spin_count, cost);
                    stage.cascade = rules.cascade.as_ref().and_then(tables).unwrap_or_default();
                }
                None => {
                    stage.hold_and_win = HoldFigures {
                        starting_counts: count_chances(&tables.starting_counts, 1.0),
                        final_counts: count_chances(&tables.final_counts, 1.0),
                        respins: count_chances(&tables.respins, 1.0),
                        full_board: known(tables.full_board),
                    };
                }
            }
        }
    }

    /// Returns each win rule's combination table. `spins` holds each use of a law with its expected spins per round.
    fn wins(
        &self,
        rules: &SpinStage,
        spins: &[(&SpinUse, f64)],
        spin_count: f64,
        cost: f64,
    ) -> Option<Vec<(String, WinFigures)>> {
        // The hits and the RTP of each combination, by the bets that one hit pays. The bits of those are in their order.
        let mut sums: BTreeMap<(Combination, u64), (f64, f64)> = BTreeMap::new();
        for (spin, starts) in spins {
            for (&(combination, per_hit), (hits, bets)) in
                spin.combinations.as_ref().unwrap_or(&spin.law.combinations).as_ref()?
            {
                let sum = sums.entry((combination, (per_hit.to_f64() * spin.multiplier).to_bits())).or_default();
                *sum = (sum.0 + hits * starts / spin_count, sum.1 + bets * starts * spin.multiplier / cost);
            }
        }
        // A spin of which only the mean is known has no classes, and its table has mean multipliers in it.
        let knows_multipliers = spins.iter().all(|(spin, _)| !spin.law.classes.is_empty());
        let of_rule = |&rule: &usize| {
            let row = |(combination, pay): (Combination, Ratio)| {
                let parts = sums.range((combination, 0)..=(combination, u64::MAX)).filter(|(_, sum)| sum.0 > 0.0);
                let parts = Vec::from_iter(parts.map(|(&(_, per_hit), &sum)| (f64::from_bits(per_hit), sum)));
                let (hits, rtp) = parts.iter().fold((0.0, 0.0), |all, (_, part)| (all.0 + part.0, all.1 + part.1));
                let listed = pay.to_f64() * self.slot.win_rules[rule].unit.to_f64();
                let by_multiplier = if knows_multipliers { by_multiplier(&parts, listed) } else { Vec::new() };
                let (symbol, hits, rtp) =
                    (self.slot.combination_name(combination), Figure::exact(hits), Figure::exact(rtp));
                CombinationFigures { symbol, count: combination.count, pay: pay.to_f64(), hits, rtp, by_multiplier }
            };
            let combinations: Vec<_> = self.slot.combinations(rule).map(row).collect();
            let (rtp, rule) = (Figure::sum(combinations.iter().map(|row| &row.rtp)), &self.slot.win_rules[rule]);
            (
                rule.name.clone(),
                WinFigures::new(rtp, Figure::exact(spin_count), combinations, rule.lines().map(<[_]>::len)),
            )
        };
        Some(rules.wins.iter().map(of_rule).collect())
    }
}

/// Groups a combination's hits by their multiplier. Each part has the bets that one hit pays, its hits and its RTP.
fn by_multiplier(parts: &[(f64, (f64, f64))], listed: f64) -> Vec<MultipliedHits> {
    let is_alike = |one: f64, other: f64| (one - other).abs() <= 1e-12 * one;
    let group = |alike: &[(f64, (f64, f64))]| MultipliedHits {
        multiplier: alike[0].0 / listed,
        hits: Figure::exact(alike.iter().map(|(_, part)| part.0).sum()),
        rtp: Figure::exact(alike.iter().map(|(_, part)| part.1).sum()),
    };
    let groups: Vec<MultipliedHits> = parts.chunk_by(|one, other| is_alike(one.0, other.0)).map(group).collect();
    let is_multiplied = listed > 0.0 && groups.iter().any(|group| !is_alike(group.multiplier, 1.0));
    if is_multiplied && groups.len() <= MOST_MULTIPLIERS { groups } else { Vec::new() }
}

fn cascade_tables(cascade: &Cascade, spins: &[(&SpinUse, f64)], spin_count: f64, cost: f64) -> Option<CascadeFigures> {
    let (mut lengths, mut paid, mut cut_short, mut at_top) = (Vec::new(), Vec::new(), 0.0, 0.0);
    for (spin, starts) in spins {
        for (class, (chance, multiplied)) in spin.law.classes.iter().zip(spin.classes.as_ref()?) {
            let (drops, (by_drop, cut)) = (class.tally.drops, class.chain_means()?);
            add_at(&mut lengths, drops as usize, starts * chance);
            cut_short += starts * chance * cut;
            at_top += starts
                * chance
                * f64::from(cascade.ladder.top().is_some_and(|top| spin.rung.saturating_add(drops) >= top));
            for (drop, bets) in by_drop.iter().enumerate().filter(|_| *chance > 0.0) {
                let rung = cascade.ladder.multiplier(spin.rung + drop as u32)?.to_f64();
                add_at(&mut paid, drop, starts * multiplied * spin.multiplier * rung * bets / cost);
            }
        }
    }
    let per_spin = |sum: f64| known(sum / spin_count);
    let natural = spins.iter().map(|(spin, starts)| {
        Some(starts * spin.law.endless.filter(|&chance| chance == 0.0 || spin.combinations.is_none())?)
    });
    Some(CascadeFigures {
        chain_lengths: count_chances(&lengths, spin_count),
        drop_rtps: paid.into_iter().map(Figure::exact).collect(),
        max_drops_reached: per_spin(lengths.get(cascade.max_drops as usize).copied().unwrap_or(0.0)),
        cut_short: per_spin(cut_short),
        ladder_top_reached: cascade.ladder.top().filter(|&top| top > 0).and(per_spin(at_top)),
        endless: natural.sum::<Option<f64>>().and_then(per_spin),
        endless_stops: spins.first()?.0.law.endless_stops.clone(),
    })
}
