//! Turns the record of a pass into a better plan: what each pause is worth, its odds, and how often to play it.
//!
//! For a given amount of work, the error is least if each step is played in proportion to the deviation that it adds,
//! over the square root of its work.

use super::mixture::{Mixture, Outcome};
use super::record::{PlayedStep, Record, SeenLevels};
use crate::plan::{PausePlan, Plan};
use crate::worth::{Judged, Sample, Worth};
use parsheet_fast::Game;
use rayon::prelude::*;

/// The share of a step's outcome that is taken from what followed it. The rest is the judged worth of its arrival.
const FOLLOWED: f64 = 0.9;
/// Each pause gets at least this share of the steps, so that its stage is known even if it pays little.
const LEAST_SHARE: f64 = 0.004;
/// A pause is never played more than so many times as often as its spread asks for.
const MOST_RAISE: f64 = 1000.0;

/// The record of a pass, with the mean and the spread that the plan gives to each of its distinct levels.
struct Judgement<'r> {
    record: &'r Record,
    judged: Vec<Vec<[f32; 2]>>,
}

impl<'r> Judgement<'r> {
    fn new(record: &'r Record, plan: &Plan) -> Judgement<'r> {
        let of_pause = |(seen, plan): (&SeenLevels, &PausePlan)| {
            (0..seen.count())
                .map(|index| plan.worth.as_ref().map_or([0.0; 2], |worth| worth.at(seen.levels(index))))
                .collect()
        };
        Judgement { record, judged: record.pauses.iter().zip(&plan.pauses).map(of_pause).collect() }
    }

    fn pause(&self, arrival: u32) -> usize {
        self.record.arrivals[arrival as usize].pause as usize
    }

    fn at(&self, arrival: u32) -> [f32; 2] {
        self.judged[self.pause(arrival)][self.record.arrivals[arrival as usize].levels as usize]
    }

    /// Returns a step's score, with the judged worth of where it has led.
    fn outcome(&self, step: &PlayedStep) -> f64 {
        f64::from(step.score + step.to.map_or(0.0, |to| self.at(to)[0]))
    }

    /// Fits one sum of every pause's worth. `outcomes` gives each step with what it came to.
    fn fit<'s>(
        &self,
        game: &Game,
        judged: Judged,
        outcomes: impl Iterator<Item = (&'s PlayedStep, f64)>,
        plan: &mut Plan,
    ) {
        let sample =
            |seen: &'r SeenLevels, index| Sample { levels: seen.levels(index), weight: 0.0, total: 0.0, count: 0 };
        let mut samples: Vec<Vec<Sample>> = self
            .record
            .pauses
            .iter()
            .map(|seen| (0..seen.count()).map(|index| sample(seen, index)).collect())
            .collect();
        for (step, outcome) in outcomes {
            let weight = step.weight * f64::from(step.ratio);
            let sample = &mut samples[self.pause(step.from)][self.record.arrivals[step.from as usize].levels as usize];
            (sample.weight, sample.total, sample.count) =
                (sample.weight + weight, sample.total + weight * outcome, sample.count + 1);
        }
        plan.pauses.par_iter_mut().zip(samples).zip(&game.pauses).for_each(|((plan, mut samples), pause)| {
            samples.retain(|sample| sample.count > 0);
            if !samples.is_empty() {
                plan.worth.get_or_insert_with(|| Worth::new(pause.measures.len())).fit(judged, &samples);
            }
        });
    }

    /// Returns what each step has come to, with all that followed it.
    ///
    /// The judged worth of an arrival is corrected by how far the steps from there exceeded it, and by a share of their
    /// own corrections. That share is never raised by a step's weight, or the noise would grow from step to step.
    /// If it `is_unbiased`, they count in full instead, which is right on average however wrong the plan is.
    fn outcomes(&self, plan: &Plan, is_unbiased: bool) -> Vec<f64> {
        let (mut excess, mut outcomes) =
            (vec![[0.0; 2]; self.record.arrivals.len()], vec![0.0; self.record.steps.len()]);
        let (followed, most_ratio) = if is_unbiased { (1.0, f64::MAX) } else { (FOLLOWED, 1.0) };
        for (step, outcome) in self.record.steps.iter().zip(&mut outcomes).rev() {
            let (own, ratio) = (&plan.pauses[self.pause(step.from)], f64::from(step.ratio));
            let later = step.to.map_or(0.0, |to| {
                let ([weight, total], is_judged) = (excess[to as usize], plan.pauses[self.pause(to)].worth.is_some());
                if weight > 0.0 { total / weight * if is_judged { followed } else { 1.0 } } else { 0.0 }
            });
            *outcome = self.outcome(step) + later;
            let (judged, usual) = (f64::from(self.at(step.from)[0]), f64::from(own.usual(self.at(step.from))));
            let [weight, total] = &mut excess[step.from as usize];
            *total +=
                step.weight * (usual + ratio * (self.outcome(step) - usual) - judged + ratio.min(most_ratio) * later);
            *weight += step.weight;
        }
        outcomes
    }
}

/// Fits the means. A fit leans on the means before it, so each pause is then scaled to what its paths really came to.
fn fit_means(game: &Game, record: &Record, plan: &mut Plan) {
    let before = Judgement::new(record, plan);
    before.fit(game, Judged::Mean, record.steps.iter().zip(before.outcomes(plan, false)), plan);
    let (fitted, mut totals) = (Judgement::new(record, plan), vec![[0.0; 2]; game.pauses.len()]);
    for (step, outcome) in record.steps.iter().zip(fitted.outcomes(plan, true)) {
        let (weight, [judged, seen]) = (step.weight * f64::from(step.ratio), &mut totals[fitted.pause(step.from)]);
        (*judged, *seen) = (*judged + weight * f64::from(fitted.at(step.from)[0]), *seen + weight * outcome);
    }
    for (plan, [judged, seen]) in plan.pauses.iter_mut().zip(totals).filter(|(_, [judged, _])| *judged > 0.0) {
        plan.worth.iter_mut().for_each(|worth| worth.scale(Judged::Mean, (seen / judged).clamp(0.2, 5.0)));
    }
}

/// Improves the plan by the record of a pass. With `is_late`, a pause whose odds gain too little gets the natural ones.
pub(super) fn improve(game: &Game, record: &Record, mixtures: &mut [Option<Mixture>], is_late: bool, plan: &mut Plan) {
    fit_means(game, record, plan);
    let means = Judgement::new(record, plan);
    let moved = |step: &PlayedStep| (means.outcome(step) - f64::from(means.at(step.from)[0])).abs();
    means.fit(game, Judged::Spread, record.steps.iter().map(|step| (step, moved(step))), plan);
    let judgement = Judgement::new(record, plan);
    let mut by_pause: Vec<Vec<&PlayedStep>> = vec![Vec::new(); game.pauses.len()];
    record.steps.iter().for_each(|step| by_pause[judgement.pause(step.from)].push(step));
    let pauses = plan.pauses.par_iter_mut().zip(mixtures).zip(by_pause);
    let deviations: Vec<Option<[f64; 2]>> = pauses
        .map(|((plan, mixture), steps)| improve_pause(game, &judgement, &steps, mixture, is_late, plan))
        .collect();
    let added = |[deviation, spreads]: [f64; 2]| deviation * spreads;
    let all: f64 = deviations.iter().flatten().copied().map(added).sum();
    let raised = |of: [f64; 2]| of[0] * (LEAST_SHARE * all / added(of)).clamp(1.0, MOST_RAISE);
    let of_start =
        |&start: &u32| deviations[judgement.pause(start)].map_or(0.0, raised) * f64::from(judgement.at(start)[1]);
    // A round's first step is played about once.
    let unit = (record.starts.iter().map(of_start).sum::<f64>() / record.starts.len() as f64)
        .max(1e-4 * all / record.starts.len() as f64);
    for (plan, deviation) in plan.pauses.iter_mut().zip(&deviations) {
        plan.copies = deviation
            .map(|deviation| (raised(deviation) / unit) as f32)
            .filter(|copies| copies.is_finite())
            .unwrap_or(plan.copies);
    }
}

/// Chooses the odds of one pause. Returns the deviation that its step adds for each unit of spread and root of work, and the weighted
/// sum of its spreads. It returns `None` if the pass has nothing to say about the pause.
fn improve_pause(
    game: &Game,
    judgement: &Judgement,
    steps: &[&PlayedStep],
    mixture: &mut Option<Mixture>,
    is_late: bool,
    plan: &mut PausePlan,
) -> Option<[f64; 2]> {
    let spread = |step: &PlayedStep| f64::from(judgement.at(step.from)[1]);
    let spreads =
        Some(steps.iter().map(|step| step.weight * spread(step)).sum::<f64>()).filter(|&spreads| spreads > 0.0)?;
    let shortfall = |step: &&PlayedStep| {
        (
            (f64::from(judgement.at(step.from)[0]) - judgement.outcome(step)) / spread(step),
            step.weight * f64::from(step.ratio) * spread(step),
        )
    };
    plan.usual_shortfall =
        weighted_median(steps.iter().step_by(steps.len().div_ceil(4000)).map(shortfall).collect()) as f32;
    let outcome = |step: &&PlayedStep| {
        let (judged, draws) = (judgement.at(step.from), step.draws.clone()?);
        Some(Outcome {
            draws: &judgement.record.draws[draws.start as usize..draws.end as usize],
            weight: step.weight * f64::from(step.ratio) * spread(step),
            surprise: (judgement.outcome(step) - f64::from(plan.usual(judged))) / spread(step),
            expected: f64::from(judged[0] - plan.usual(judged)) / spread(step),
        })
    };
    let outcomes: Vec<Outcome> = steps.iter().filter(|step| spread(step) > 0.0).filter_map(outcome).collect();
    let (odds, variance) = Mixture::improve(mixture, &game.tables, &outcomes, is_late);
    plan.odds = odds;
    let work = steps.iter().map(|step| step.weight * spread(step) * f64::from(step.work)).sum::<f64>() / spreads;
    Some([(variance / work).sqrt(), spreads]).filter(|_| variance.is_finite())
}

fn weighted_median(mut values: Vec<(f64, f64)>) -> f64 {
    values.retain(|value| value.0.is_finite());
    values.sort_unstable_by(|one, other| one.0.total_cmp(&other.0));
    let mut left = values.iter().map(|value| value.1).sum::<f64>() / 2.0;
    let mut is_past_half = |weight: f64| {
        left -= weight;
        left <= 0.0
    };
    values.into_iter().find(|value| is_past_half(value.1)).map_or(0.0, |value| value.0)
}
