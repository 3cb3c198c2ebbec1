//! A visit of a spin stage that is out of reach, built from pays of which only the means are known.
//!
//! Its rules may only add spins and keep variables. The visit is then followed forwards, with a spread of the sticky
//! cells for each set of variables and number of spins left. That gives the law of its length, and how often each way of
//! lying is spun from.

use super::rules::RuleState;
use super::usage::SpinUse;
use super::{At, Builder, Vars};
use crate::effort::Budget;
use crate::grammar::{Law, NOTHING, NodeId};
use crate::law::{Combinations, Laws, SpinLaw, Spread, add_times};
use crate::odds::{Groups, Odds};
use crate::view::BoardView;
use parsheet_model::{Input, Operation, Ratio, Slot, StageId};

/// A state of the visit that is less likely than this changes no mean within the precision of a double.
const NEGLIGIBLE: f64 = 1e-19;
const MOST_SPINS: u32 = 2_000;

/// Says whether a stage's rules pay nothing, and read nothing but the counts of each spin.
pub(super) fn has_only_means(slot: &Slot, id: StageId) -> bool {
    use {Input::*, Operation::*};
    let stage = &slot.stages[id];
    stage.as_spin().is_some()
        && stage.before_spin.is_empty()
        && !slot.uses_of_rules(id, &stage.start).reads(Count)
        && slot.uses_of_stage(id, &[]).is_within(
            |input| matches!(input, Variable | Count | Spin),
            |operation| matches!(operation, Chance | Repeat | Draw | Set | AddSpins | Do | End),
        )
}

impl Builder<'_, '_> {
    pub(super) fn means_of_visit(&mut self, id: StageId, spins: u32, vars: &Vars) -> Option<NodeId> {
        let stage = &self.slot.stages[id];
        if stage.rules().next().is_some() {
            return self.means_with_rules(id, spins, vars);
        }
        let tables = self.laws.means_in_turn(self.slot, id, spins.min(stage.max_spins.unwrap_or(spins)))?;
        tables.into_iter().zip(1..).try_fold(NOTHING, |visit, (mut table, spin)| {
            let multiplier = self.multiplier(id, spin, vars)?;
            table.values_mut().for_each(|(_, bets)| *bets *= multiplier);
            let spin = self.mean_spin(id, table)?;
            Some(self.grammar().then(visit, spin))
        })
    }

    fn multiplier(&self, id: StageId, spin: u32, vars: &Vars) -> Option<f64> {
        let (formula, no_board) = (self.slot.stages[id].as_spin()?.multiplier.as_ref(), BoardView::default());
        let env = self.env(At { stage: id, spin, empty: 0 }, vars, &no_board);
        formula.map_or(Ok(Ratio::ONE), |formula| formula.amount(&env)).ok().map(Ratio::to_f64)
    }

    /// Returns the node of a spin that has this table of combinations, with its multiplier in it.
    fn mean_spin(&mut self, id: StageId, table: Combinations) -> Option<NodeId> {
        // The law is in ticks, since the solvers take a pay to be at least its unit.
        let (tick, bets) = (self.slot.to_bets(Ratio::ONE)?, table.values().map(|(_, bets)| bets).sum::<f64>());
        let law = Law::of_mean(bets * self.slot.ticks as f64, f64::NAN).into();
        let (paid, node) = (self.grammar().spin_pay(id, &law, tick, Ratio::ZERO).ok()?, self.grammar().reserve());
        self.grammar().define(node, paid);
        let usage = SpinUse { law: SpinLaw::of_table(table).into(), ..SpinUse::untabled(id) };
        self.rounds.spins.push((node, usage.into()));
        Some(node)
    }

    fn means_with_rules(&mut self, id: StageId, spins: u32, vars: &Vars) -> Option<NodeId> {
        let (stage, inputs, mut budget) =
            (&self.slot.stages[id], self.liveness.stage(id), Budget::new(3e8 * self.effort, ""));
        let reels = Laws::sticky_reels(self.liveness, id, &mut budget)?;
        let (mut spun, mut multiplied) = (vec![0.0; reels.first().len()], vec![0.0; reels.first().len()]);
        // Each entry has the variables, the spins left, the rules that run next and the board that they see.
        let mut arrivals = vec![(vars.clone(), spins, BoardView::default(), reels.first())];
        // After each number of spins, the chance that the visit ends there, and that it goes on.
        let mut lengths: Vec<[f64; 2]> = Vec::new();
        for played in 0..MOST_SPINS {
            let (rules, inputs_of_rules) =
                if played == 0 { (&stage.start, &inputs.start) } else { (&stage.each_spin, &inputs.each_spin) };
            let (mut going, mut ending) = (Groups::<(Vars, u32), Spread>::default(), 0.0);
            for (vars, left, view, spread) in std::mem::take(&mut arrivals) {
                let at = At { stage: id, spin: played, empty: 0 };
                for (odds, mistake, next) in self.run(at, rules, inputs_of_rules, RuleState::new(vars, view)).ok()? {
                    let left =
                        left.saturating_add(next.added).min(stage.max_spins.map_or(u32::MAX, |most| most - played));
                    budget.spend(1 + spread.len() / 8).ok().filter(|()| mistake == NOTHING)?;
                    if next.ended || left == 0 {
                        ending += odds.value * spread.iter().sum::<f64>();
                    } else {
                        add_times(
                            going.entry((next.vars, left)).or_insert_with(|| vec![0.0; spread.len()]),
                            odds.value,
                            &spread,
                        );
                    }
                }
            }
            going.retain(|_, spread| spread.iter().sum::<f64>() > NEGLIGIBLE);
            lengths.push([ending, going.values().flatten().sum()]);
            if going.is_empty() {
                break;
            }
            for ((vars, left), spread) in going {
                add_times(&mut spun, 1.0, &spread);
                add_times(&mut multiplied, self.multiplier(id, played + 1, &vars)?, &spread);
                for (tally, spread) in reels.spin(spread, &mut budget).ok()? {
                    arrivals.push((
                        vars.clone(),
                        left - 1,
                        tally.view(self.slot, &inputs.spin, &mut self.bags).ok()?,
                        spread,
                    ));
                }
                budget.require(arrivals.len() * spun.len() < 1 << 25 && !self.control.is_cancelled()).ok()?;
            }
        }
        let mean_spins: f64 = arrivals.is_empty().then(|| spun.iter().sum()).filter(|&spins| spins > 0.0)?;
        let (mut table, paid) =
            (reels.combinations(&spun, &mut budget).ok()?, reels.combinations(&multiplied, &mut budget).ok()?);
        table.iter_mut().for_each(|(row, sums)| *sums = (sums.0 / mean_spins, paid[row].1 / mean_spins));
        // Every spin pays the mean of them all, since only the sum has a meaning.
        let (spin, grammar) = (self.mean_spin(id, table)?, &mut self.rounds.grammar);
        Some(lengths.into_iter().rev().fold(NOTHING, |rest, [ending, going]| {
            let goes_on = grammar.then(spin, rest);
            grammar.mix([(Odds::float(ending), NOTHING), (Odds::float(going), goes_on)]).1
        }))
    }
}
