//! Finds round pays for outcomes whose chances are fixed.
//!
//! Outcomes that are to pay alike form a tier, and the tiers are in the order of their pays. First a smooth curve is
//! fitted through them, `ln pay = ln lowest + (ln top − ln lowest) · uᵇᵉⁿᵈ`, where `u` runs from 0 to 1 with the
//! logarithm of the odds of a tier or a better one. Then a beam search rounds the pays from the lowest tier up, and lets
//! the later tiers make up for what each rounding does to the RTP.

use super::aims::Aims;
use super::round_pays::RoundPays;
use parsheet_model::Measure;

/// The partial tables that the search keeps.
const BEAM: usize = 500;
/// The curves that are rounded before the search gives up.
const MOST_CURVES: usize = 8;

/// The tiers of one mode, and what is wanted of them.
pub(super) struct Tiers<'a> {
    /// Each tier's chance, which is above 0.
    pub chances: Vec<f64>,
    pub aims: &'a Aims,
    pub rtp: f64,
    pub round: RoundPays,
    /// The lowest pay that is usual in the game, and whether it is usual for every outcome to pay.
    pub usual: (f64, bool),
}

/// A table that is partly rounded.
#[derive(Clone, Default)]
struct Partial {
    steps: Vec<u64>,
    mean: f64,
    squares: f64,
    cost: f64,
}

/// Returns the value from `low` to `high` at which a rising function passes 0.
fn root(low: f64, high: f64, function: impl Fn(f64) -> f64) -> f64 {
    let halve = |(low, high): (f64, f64), _| {
        let middle = low.midpoint(high);
        if function(middle) < 0.0 { (middle, high) } else { (low, middle) }
    };
    (0..40).fold((low, high), halve).1
}

impl Tiers<'_> {
    pub fn miss(&self, pays: impl Iterator<Item = f64>) -> f64 {
        self.aims.miss(&pays.map(|pay| self.aims.paid(pay)).zip(self.chances.iter().copied()).collect::<Vec<_>>())
    }

    /// Returns the pay of each tier in steps, and how far those miss. If there are `present` pays, they are first only
    /// scaled, with their top prize kept.
    pub fn solve(&self, present: Option<&[f64]>) -> Option<(Vec<u64>, f64)> {
        let scaled = present.into_iter().flat_map(|pays| [true, false].map(|keeps_top| self.scaled(pays, keeps_top)));
        let mut best: Option<(Vec<u64>, f64)> = None;
        for (ideal, keeps_top) in scaled.chain(std::iter::once_with(|| self.curves()).flatten()) {
            let Some(steps) = self.rounded(&ideal, keeps_top) else { continue };
            let miss = self.miss(steps.iter().map(|&steps| self.round.bets(steps)));
            if best.as_ref().is_none_or(|(_, least)| miss < 0.9 * least) {
                best = Some((steps, miss));
            }
            if miss == 0.0 {
                break;
            }
        }
        best
    }

    fn mean(&self, pays: &[f64]) -> f64 {
        pays.iter().zip(&self.chances).map(|(pay, chance)| pay * chance).sum()
    }

    fn scaled(&self, pays: &[f64], keeps_top: bool) -> (Vec<f64>, bool) {
        let last = pays.len() - 1;
        let kept = if keeps_top { self.aims.paid(pays[last]) * self.chances[last] } else { 0.0 };
        let paid: Vec<f64> = pays.iter().map(|&pay| self.aims.paid(pay)).collect();
        let factor = ((self.rtp - kept) / (self.mean(&paid) - kept).max(1e-12)).max(0.01);
        (
            paid.iter()
                .enumerate()
                .map(|(tier, pay)| if keeps_top && tier == last { *pay } else { pay * factor })
                .collect(),
            keeps_top,
        )
    }

    /// Returns the top prizes that are worth trying, and the one that is preferred.
    fn top_prizes(&self) -> (Vec<f64>, f64) {
        let (least, most) = self.aims.limits(&Measure::MaxWin).unwrap_or((0.0, f64::INFINITY));
        let (chance, most) = (self.chances[self.chances.len() - 1], most.min(self.aims.cap()));
        let preferred = match self.aims.limits(&Measure::MaxWin) {
            Some(_) if least > 0.0 && most.is_finite() => least.midpoint(most),
            Some(_) if most.is_finite() => most,
            _ => chance.powf(-0.55).clamp(least.min(most), most),
        };
        let preferred = preferred.min(0.95 * self.rtp / chance);
        let tops = (-24..=16).map(|notch| preferred * 1.25f64.powi(notch)).filter(|&top| top * chance < self.rtp);
        let tops = tops.map(|top| self.round.bets(self.round.roundest(top, (least.min(top), most))));
        let mut tops: Vec<f64> = tops.filter(|&top| top <= most * (1.0 + 1e-12)).collect();
        tops.dedup();
        (tops, preferred)
    }

    /// Returns the curves that come nearest to the targets and look the most usual, each with whether its top is fixed.
    fn curves(&self) -> Vec<(Vec<f64>, bool)> {
        let (last, (tops, preferred), mut found) = (self.chances.len() - 1, self.top_prizes(), Vec::new());
        let mut rarity: Vec<f64> = self
            .chances
            .iter()
            .rev()
            .scan(0.0, |sum, chance| Some(*sum + chance).inspect(|more| *sum = *more))
            .map(|tail: f64| -tail.ln())
            .collect();
        rarity.reverse();
        let only_top = (0..=last).map(|tier| if tier == last { self.rtp / self.chances[last] } else { 0.0 }).collect();
        found.push((5.0, only_top, false));
        for first in (0..last).take(12) {
            for (&top, bend) in tops.iter().flat_map(|top| (-8..=8).map(move |notch| (top, 1.16f64.powi(notch)))) {
                let along = |tier: usize| ((rarity[tier] - rarity[first]) / (rarity[last] - rarity[first])).powf(bend);
                let along: Vec<f64> = (first..=last).map(along).collect();
                let pays = |lowest: f64| {
                    let paying = along.iter().map(|share| (lowest + (top.ln() - lowest) * share).exp());
                    std::iter::repeat_n(0.0, first).chain(paying).collect::<Vec<f64>>()
                };
                let lowest = root(self.round.bets(self.round.least).min(top).ln(), top.ln(), |lowest| {
                    self.mean(&pays(lowest)) - self.rtp
                });
                let oddness = bend.ln().powi(2)
                    + 0.3 * (top / preferred).ln().powi(2)
                    + 0.3 * (lowest - self.usual.0.ln()).powi(2)
                    + if self.usual.1 && first > 0 { 10.0 } else { 0.0 };
                found.push((oddness, pays(lowest), true));
            }
        }
        found.iter_mut().for_each(|(rank, pays, _)| *rank += 300.0 * self.miss(pays.iter().copied()));
        found.sort_by(|one, other| one.0.total_cmp(&other.0));
        // A curve with a fixed top may leave too few pays to meet the RTP with, so the best is also tried with a free one.
        let free_top = (found[0].1.clone(), false);
        found.into_iter().take(MOST_CURVES).map(|(_, pays, keeps_top)| (pays, keeps_top)).chain([free_top]).collect()
    }

    /// Returns round pays near the `ideal` ones that rise as those do, and that miss the targets least.
    fn rounded(&self, ideal: &[f64], keeps_top: bool) -> Option<Vec<u64>> {
        let (last, round) = (ideal.len() - 1, self.round);
        let top = keeps_top.then(|| round.roundest(ideal[last], (ideal[last], ideal[last])));
        let top_pay = top.map_or(0.0, |top| self.aims.paid(round.bets(top)));
        let (free, fixed) = (if keeps_top { last } else { last + 1 }, top_pay * self.chances[last]);
        let deviation = self.aims.limits(&Measure::StdDev);
        let rest = |from: usize, power: i32| {
            (from..free).map(|tier| self.chances[tier] * ideal[tier].powi(power)).sum::<f64>()
        };
        let mut beam = vec![Partial::default()];
        for tier in 0..free {
            let (from_here, after, squares_after) = (rest(tier, 1), rest(tier + 1, 1), rest(tier + 1, 2));
            // The factor by which the ideal pays that are left must change, if the RTP is to be met.
            let factor = |mean: f64, left: f64| ((self.rtp - fixed - mean) / left).max(0.01);
            let mut longer: Vec<(f64, Partial)> = Vec::new();
            for partial in &beam {
                let below = partial.steps.last().copied().unwrap_or(0);
                let wanted = ideal[tier] * factor(partial.mean, from_here).clamp(0.5, 2.0);
                let mut choices = if ideal[tier] == 0.0 {
                    vec![0]
                } else {
                    [round.near(wanted), round.near(ideal[tier]), vec![below.max(round.least)]].concat()
                };
                choices.sort_unstable();
                choices.dedup();
                for steps in choices.into_iter().filter(|&steps| steps >= below && top.is_none_or(|top| steps <= top)) {
                    let (pay, chance) = (self.aims.paid(round.bets(steps)), self.chances[tier]);
                    let is_flat =
                        steps > 0 && (steps == below && ideal[tier] > 1.1 * ideal[tier - 1] || Some(steps) == top);
                    let own = if steps == 0 {
                        0.0
                    } else {
                        round.cost(steps) + (round.bets(steps) / ideal[tier]).ln().powi(2)
                    };
                    let (mean, squares) = (partial.mean + chance * pay, partial.squares + chance * pay * pay);
                    let cost = partial.cost + own + if is_flat { 0.1 } else { 0.0 };
                    let (change, gap) =
                        if after > 0.0 { (factor(mean, after), 0.0) } else { (1.0, (mean + fixed - self.rtp).abs()) };
                    let spread = (squares + change * change * squares_after + fixed * top_pay - self.rtp.powi(2))
                        .max(1e-12)
                        .sqrt();
                    let off = deviation
                        .map_or(0.0, |(least, most)| (spread / spread.clamp(least, most.max(least))).ln().abs());
                    let rank = cost + (free - tier) as f64 * change.ln().powi(2) + 10.0 * off + 100.0 * gap;
                    longer
                        .push((rank, Partial { steps: [&partial.steps[..], &[steps]].concat(), mean, squares, cost }));
                }
            }
            longer.sort_by(|one, other| one.0.total_cmp(&other.0));
            beam = longer
                .into_iter()
                .take(if tier + 1 == free { 8 * BEAM } else { BEAM })
                .map(|(_, partial)| partial)
                .collect();
        }
        let rank = |mut partial: Partial| {
            partial.steps.extend(top);
            let miss = self.miss(partial.steps.iter().map(|&steps| round.bets(steps)));
            let off_centre = (partial.mean + fixed - self.rtp).abs();
            (if miss > 0.0 { 1e3 + 1e4 * miss } else { 0.0 } + partial.cost + 20.0 * off_centre, partial.steps)
        };
        beam.into_iter().map(rank).min_by(|one, other| one.0.total_cmp(&other.0)).map(|(_, steps)| steps)
    }
}
