//! The moments of a spin whose joint law is too large. Single residuals give the mean, and pairs the mean square.
//!
//! With `W = Σ Wᵢ` over the trackers, `E[W²] = Σ E[Wᵢ Wⱼ]`. Each `Wᵢ` is `paid + factor · residual`, so a pair needs
//! only the four sums of `paid` or `factor` of one times `paid` or `factor` of the other.

use super::class::{Class, ClassPays};
use super::residuals::{PayStep, Residuals};
use super::scenario::Scenario;
use super::sweep;
use super::tally::Tallies;
use crate::effort::{Budget, Reach};
use crate::grammar::Law;
use crate::odds::{Groups, Odds};
use parsheet_model::Ratio;

/// Stands in for the residual of a tracker that can pay no more.
const CLOSED: u32 = u32::MAX;

/// The steps for the means, the mean squares and the hit rates that stand in for a joint law.
pub(super) struct MomentBudgets {
    pub means: Budget,
    pub squares: Budget,
    pub hits: Budget,
}

/// Returns a class for each final tally. Pairs with the constant 1 give its chance `E[1 · 1]` and its sum `E[W · 1]`.
pub(super) fn classes(
    scenario: &Scenario,
    residuals: &Residuals,
    tallies: &Tallies,
    for_chances: &mut Budget,
    budgets: &mut MomentBudgets,
) -> Reach<Vec<Class>> {
    let (one, starts) = (PayStep { pay: 1, ..PayStep::default() }, &residuals.starts);
    let pair_sums = |pairs: &mut dyn Iterator<Item = (PayStep, PayStep)>, budget| {
        products(scenario, residuals, tallies, pairs, budget)
    };
    let chances = products(scenario, residuals, tallies, &mut [(one, one)].into_iter(), for_chances)?;
    let sums = pair_sums(&mut starts.iter().map(|&start| (start, one)), &mut budgets.means)?;
    let mut pairs = starts.iter().flat_map(|&first| starts.iter().map(move |&second| (first, second)));
    let squares = pair_sums(&mut pairs, &mut budgets.squares).ok();
    let outcomes = sweep::sweep(scenario, residuals, tallies, true, &mut budgets.hits).ok().map(|states| {
        let mut outcomes = vec![[0.0; 2]; chances.len()];
        states.iter().for_each(|(state, weight)| outcomes[state.tally as usize][state.win.min(1) as usize] += weight);
        outcomes
    });
    let class = |(tally, &chance): (usize, &f64)| {
        let mean = sums[tally] / chance;
        let variance = squares.as_ref().map_or(f64::NAN, |squares| (squares[tally] / chance - mean * mean).max(0.0));
        let [zero, hit] = outcomes
            .as_ref()
            .map_or([f64::NAN; 2], |all| all[tally].map(|weight| weight / (all[tally][0] + all[tally][1])));
        let pays = ClassPays::Moments(Law { atoms: None, mean, variance, zero, hit, exact_mean: None }.into());
        Class::new(scenario.odds * Odds::float(chance), tallies.ends[tally].clone(), Ratio::ZERO, residuals.unit, pays)
    };
    Ok(chances.iter().enumerate().map(class).collect())
}

/// Returns `Σ E[Wᵢ Wⱼ; tally]` for each final tally, where the sum is over `pairs`.
///
/// On each reel, a step takes `(paid, factor)` to `(paid + factor · step.pay, factor · step.factor)`. That is linear,
/// so all the pairs that are at the same two residuals and tally can share their sums.
fn products(
    scenario: &Scenario,
    residuals: &Residuals,
    tallies: &Tallies,
    pairs: &mut dyn Iterator<Item = (PayStep, PayStep)>,
    budget: &mut Budget,
) -> Reach<Vec<f64>> {
    /// `[a][b]` sums `a` of the first times `b` of the second, where 0 is `paid` and 1 is `factor`.
    type PairSums = [[f64; 2]; 2];
    fn add(
        states: &mut Groups<(u32, u32, u32), PairSums>,
        sums: &PairSums,
        (first, second): (PayStep, PayStep),
        tally: u32,
        chance: f64,
    ) {
        let turn =
            |[paid, factor]: [f64; 2], step: PayStep| [paid + factor * step.pay as f64, factor * step.factor as f64];
        let [paid, factor] = sums.map(|row| turn(row, second));
        let [by_paid, by_factor] = [0, 1].map(|column| turn([paid[column], factor[column]], first));
        let [first, second] = [first, second].map(|step| if step.factor == 0 { CLOSED } else { step.residual });
        // The sum is over all ordered pairs, so the two may change places.
        let new = if first <= second {
            [[by_paid[0], by_factor[0]], [by_paid[1], by_factor[1]]]
        } else {
            [by_paid, by_factor]
        };
        if new != PairSums::default() {
            let sums = states.entry((first.min(second), first.max(second), tally)).or_default();
            sums.as_flattened_mut().iter_mut().zip(new.as_flattened()).for_each(|(sum, new)| *sum += chance * new);
        }
    }
    let mut states = Groups::default();
    for pair in pairs {
        budget.spend(1)?;
        add(&mut states, &[[0.0, 0.0], [0.0, 1.0]], pair, 0, 1.0);
    }
    for (reel, tallies) in tallies.reels.iter().enumerate() {
        let chances = scenario.chances(reel);
        budget.spend(states.len() * chances.len())?;
        for ((first, second, tally), sums) in std::mem::take(&mut states) {
            budget.require(states.len() < 2_000_000)?;
            let step = |residual: u32, column: usize| {
                if residual == CLOSED { PayStep::default() } else { residuals.reels[reel][residual as usize][column] }
            };
            for (column, &chance) in chances.iter().enumerate() {
                let steps = (step(first, column), step(second, column));
                if let Some(tally) = tallies.next(tally, tallies.letters[column]) {
                    add(&mut states, &sums, steps, tally, chance);
                }
            }
        }
    }
    let mut by_tally = vec![0.0; tallies.ends.len()];
    states.iter().for_each(|(&(.., tally), sums)| by_tally[tally as usize] += sums[0][0]);
    Ok(by_tally)
}
