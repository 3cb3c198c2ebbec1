//! Where the joint law is too large: the mean from single lanes, and the mean square from pairs of them.
//!
//! With `W = Σ Wᵢ` over the trackers, `E[W²] = Σ E[Wᵢ Wⱼ]`. Each `Wᵢ` is `paid + factor · future`, so a pair of lanes
//! needs only the four sums of `paid` or `factor` of one times `paid` or `factor` of the other.

use super::columns::Scenario;
use super::lanes::{Lanes, Step};
use super::sight::Sight;
use super::{Budgets, Class, ClassPays, sweep};
use crate::effort::{Budget, Reach};
use crate::grammar::Law;
use crate::odds::{Groups, Odds};
use parsheet_model::Ratio;

const CLOSED: u32 = u32::MAX;

pub(super) fn classes(scenario: &Scenario, lanes: &Lanes, sight: &Sight, budgets: &mut Budgets) -> Reach<Vec<Class>> {
    let (one, starts) = (Step { pay: 1, ..Step::default() }, &lanes.starts);
    let pair_sums =
        |pairs: &mut dyn Iterator<Item = (Step, Step)>, budget| products(scenario, lanes, sight, pairs, budget);
    let chances = products(scenario, lanes, sight, &mut [(one, one)].into_iter(), &mut budgets.reels)?;
    let sums = pair_sums(&mut starts.iter().map(|&start| (start, one)), &mut budgets.means)?;
    let mut pairs = starts.iter().flat_map(|&first| starts.iter().map(move |&second| (first, second)));
    let squares = pair_sums(&mut pairs, &mut budgets.squares).ok();
    let outcomes = sweep::sweep(scenario, lanes, sight, true, &mut budgets.hits).ok().map(|states| {
        let mut outcomes = vec![[0.0; 2]; chances.len()];
        states.iter().for_each(|(state, weight)| outcomes[state.seen as usize][state.win.min(1) as usize] += weight);
        outcomes
    });
    let class = |(seen, &chance): (usize, &f64)| {
        let mean = sums[seen] / chance;
        let variance = squares.as_ref().map_or(f64::NAN, |squares| (squares[seen] / chance - mean * mean).max(0.0));
        let [zero, hit] = outcomes
            .as_ref()
            .map_or([f64::NAN; 2], |all| all[seen].map(|weight| weight / (all[seen][0] + all[seen][1])));
        let pays = ClassPays::Moments(Law { atoms: None, mean, variance, zero, hit, exact_mean: None }.into());
        Class::new(scenario.odds * Odds::float(chance), sight.seen[seen].clone(), Ratio::ZERO, lanes.unit, pays)
    };
    Ok(chances.iter().enumerate().map(class).collect())
}

/// By what is seen: the expected product of the two pays of a pair, summed over the pairs.
fn products(
    scenario: &Scenario,
    lanes: &Lanes,
    sight: &Sight,
    pairs: &mut dyn Iterator<Item = (Step, Step)>,
    budget: &mut Budget,
) -> Reach<Vec<f64>> {
    /// `[a][b]` sums `a` of the first times `b` of the second, where 0 is `paid` and 1 is `factor`.
    type Sums = [[f64; 2]; 2];
    fn add(
        states: &mut Groups<(u32, u32, u32), Sums>,
        sums: &Sums,
        (first, second): (Step, Step),
        seen: u32,
        chance: f64,
    ) {
        let turn =
            |[paid, factor]: [f64; 2], step: Step| [paid + factor * step.pay as f64, factor * step.factor as f64];
        let [paid, factor] = sums.map(|row| turn(row, second));
        let [by_paid, by_factor] = [0, 1].map(|column| turn([paid[column], factor[column]], first));
        let [first, second] = [first, second].map(|step| if step.factor == 0 { CLOSED } else { step.lane });
        // The sum is over all ordered pairs, so the two may change places.
        let new = if first <= second {
            [[by_paid[0], by_factor[0]], [by_paid[1], by_factor[1]]]
        } else {
            [by_paid, by_factor]
        };
        if new != Sums::default() {
            let sums = states.entry((first.min(second), first.max(second), seen)).or_default();
            sums.as_flattened_mut().iter_mut().zip(new.as_flattened()).for_each(|(sum, new)| *sum += chance * new);
        }
    }
    let mut states = Groups::default();
    for pair in pairs {
        budget.spend(1)?;
        add(&mut states, &[[0.0, 0.0], [0.0, 1.0]], pair, 0, 1.0);
    }
    for (reel, sight) in sight.reels.iter().enumerate() {
        let chances = scenario.chances(reel);
        budget.spend(states.len() * chances.len())?;
        for ((first, second, seen), sums) in std::mem::take(&mut states) {
            budget.require(states.len() < 2_000_000)?;
            let step = |lane: u32, column: usize| {
                if lane == CLOSED { Step::default() } else { lanes.reels[reel][lane as usize][column] }
            };
            for (column, &chance) in chances.iter().enumerate() {
                add(
                    &mut states,
                    &sums,
                    (step(first, column), step(second, column)),
                    sight.next(seen, sight.letters[column]),
                    chance,
                );
            }
        }
    }
    let mut by_seen = vec![0.0; sight.seen.len()];
    states.iter().for_each(|(&(.., seen), sums)| by_seen[seen as usize] += sums[0][0]);
    Ok(by_seen)
}
