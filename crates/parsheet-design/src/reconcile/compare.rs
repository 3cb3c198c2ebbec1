//! The tests of one run.
//!
//! Wins have heavy tails, so a z-test on the RTP would be both flaky and toothless. Counts get binomial tests, and
//! means get Bennett's inequality with the true variance, never the sample's.

use super::Test;
use parsheet_model::Slot;
use parsheet_play::simulate::Tally;
use parsheet_stats::significance::{binomial, bounded_mean, clustered_count, student, two_counts};
use parsheet_stats::{Distribution, Figure, ModeFigures, bands};
use std::collections::BTreeMap;

/// The likeliest amounts are tested one by one, which is what shows a single wrong pay.
const AMOUNTS_TESTED: usize = 40;
/// In bets. Each is an edge of the bands.
const CLIPS: [u32; 3] = [10, 100, 1000];

/// For a test of rounds in sequence: enough for the players' means to be near normal, and for a reset to be forgotten.
const FEWEST_IN_SEQUENCE: f64 = 100_000.0;
const FEWEST_EVENTS: f64 = 2_000.0;

pub(super) struct Tests<'a> {
    run: &'a str,
    slot: Option<&'a Slot>,
    tally: &'a Tally,
    tests: &'a mut Vec<Test>,
}

/// What bounds the mean of a mode's wins, in bets.
pub(super) struct Spread {
    pub variance: f64,
    pub range: f64,
    /// How far the exact mean may itself be off.
    pub slack: f64,
}

/// `None` where the win has no known limit, which leaves the clipped means.
pub(super) fn spread(exact: &ModeFigures) -> Option<Spread> {
    let (cost, rtp, deviation) = (exact.cost?, exact.rtp.as_ref()?, exact.std_dev.as_ref()?);
    let range = Some(exact.max_win.as_ref()?.value).filter(|most| most.is_finite())?;
    Some(Spread {
        variance: (cost * (deviation.value + deviation.error())).powi(2),
        range,
        slack: cost * (rtp.error() + 1e-9 * rtp.value),
    })
}

/// The value that a figure allows and that is nearest to the one seen.
fn nearest(figure: &Figure, seen: f64) -> f64 {
    let slack = figure.error() + 1e-9 * figure.value;
    seen.clamp(figure.value - slack, figure.value + slack)
}

fn band_name(from: f64, to: Option<f64>) -> String {
    match to {
        Some(0.0) => "no win".into(),
        Some(to) if from == 0.0 => format!("wins under {to}×"),
        Some(to) => format!("wins of {from}× to {to}×"),
        None => format!("wins from {from}×"),
    }
}

impl<'a> Tests<'a> {
    pub fn new(run: &'a str, slot: Option<&'a Slot>, tally: &'a Tally, tests: &'a mut Vec<Test>) -> Tests<'a> {
        Tests { run, slot, tally, tests }
    }

    fn add(&mut self, quantity: String, expected: Figure, observed: f64, p_value: f64) {
        let (run, rounds) = (self.run.into(), self.tally.rounds);
        self.tests.push(Test { run, rounds, quantity, expected, observed, p_value, passed: true });
    }

    /// Of an event that a round can have up to `most` times.
    fn count(&mut self, quantity: String, expected: Option<&Figure>, events: u64, most: u64) {
        let (rounds, seen) = (self.tally.rounds, events as f64 / self.tally.rounds as f64);
        if let Some(expected) = expected {
            let mean = nearest(expected, seen);
            let p_value = if mean == seen {
                1.0
            } else if most <= 1 && mean <= 1.0 {
                binomial(events, rounds, mean)
            } else {
                clustered_count(events, most, rounds, mean)
            };
            self.add(quantity, expected.clone(), seen, p_value);
        }
    }

    pub fn against_exact(&mut self, exact: &ModeFigures) {
        let tally = self.tally;
        if tally.rounds == 0 {
            return;
        }
        if let Some(((spread, rtp), cost)) = spread(exact).zip(exact.rtp.as_ref()).zip(exact.cost) {
            let seen = tally.mean_win().value;
            let difference = ((seen - rtp.value * cost).abs() - spread.slack).max(0.0);
            self.add(
                "RTP".into(),
                rtp.clone(),
                seen / cost,
                bounded_mean(difference, tally.rounds, spread.variance, spread.range),
            );
        }
        self.count("hit rate".into(), exact.hit_rate.as_ref(), tally.rounds - tally.bands[0].rounds, 1);
        self.count("cap reached".into(), exact.cap_probability.as_ref(), tally.capped, 1);
        for (at, band) in exact.bands.iter().enumerate().skip(1) {
            let end = if at + 1 == exact.bands.len() { bands::COUNT } else { at + 1 };
            self.count(
                band_name(band.from, band.to),
                Some(&band.probability),
                tally.bands[at..end].iter().map(|band| band.rounds).sum(),
                1,
            );
        }
        if let Some(most) = exact.max_win.as_ref().filter(|most| most.value.is_finite()) {
            let seen = tally.largest.0 as f64 / tally.ticks_per_bet as f64;
            self.add(
                "no win above the largest".into(),
                most.clone(),
                seen,
                (seen <= most.value * (1.0 + 1e-9) + 1e-6).into(),
            );
        }
        if let Some(slot) = self.slot {
            for (stage, count) in slot.stages.iter().zip(&tally.stages) {
                let visits = exact.stages.get(&stage.name).and_then(|stage| stage.visits.as_ref());
                self.count(format!("visits of {}", stage.name), visits, count.times.sum as u64, count.times.most);
            }
            for (label, count) in slot.labels.iter().zip(&tally.labels) {
                let hits = exact.labels.get(label).and_then(|label| label.hits.as_ref());
                self.count(format!("hits of {label}"), hits, count.times.sum as u64, count.times.most);
            }
        }
        if let Some(wins) = &exact.distribution {
            self.clipped_means(wins);
            self.amounts(wins);
        }
    }

    /// Rounds in sequence aren't independent, so these go by the spread between the players, which `seen` has.
    pub fn against_long_run(&mut self, exact: &ModeFigures, seen: &ModeFigures) {
        let (slot, rounds, players) = (self.slot, self.tally.rounds as f64, self.tally.trajectories.len());
        let mut test = |quantity: String, expected: Option<&Figure>, seen: Option<&Figure>, deviation: f64| {
            if let Some((expected, seen)) = expected.zip(seen).filter(|_| players > 1 && rounds >= FEWEST_IN_SEQUENCE) {
                // A sample that has missed the rare wins understates its own error.
                let error = seen.error().max(deviation / rounds.sqrt());
                self.add(
                    quantity,
                    expected.clone(),
                    seen.value,
                    student(seen.value - nearest(expected, seen.value), error, players - 1),
                );
            }
        };
        let mut count = |quantity: String, expected: &Option<Figure>, seen: &Option<Figure>| {
            let expected = expected.as_ref().filter(|expected| expected.value * rounds >= FEWEST_EVENTS);
            test(
                quantity,
                expected,
                seen.as_ref(),
                expected.map_or(0.0, |mean| (mean.value * (1.0 - mean.value).abs()).sqrt()),
            );
        };
        count("hit rate".into(), &exact.hit_rate, &seen.hit_rate);
        for (name, stage) in seen.stages.iter() {
            count(format!("visits of {name}"), &exact.stages[name].visits, &stage.visits);
        }
        let pots = slot.iter().flat_map(|slot| slot.jackpots.iter().map(|jackpot| &slot.stages[jackpot.stage].name));
        let has_full_pots = pots
            .filter_map(|name| exact.stages.get(name))
            .all(|stage| stage.visits.as_ref().is_some_and(|visits| visits.value * rounds >= FEWEST_EVENTS));
        if let Some(deviation) = exact.std_dev.as_ref().or(exact.state.reset_std_dev.as_ref()).filter(|_| has_full_pots)
        {
            test("RTP".into(), exact.rtp.as_ref(), seen.rtp.as_ref(), deviation.value);
        }
    }

    fn clipped_means(&mut self, wins: &Distribution) {
        let tally = self.tally;
        for clip in CLIPS
            .into_iter()
            .filter(|&clip| wins.at_least(wins.steps_for(clip.into())).is_some_and(|chance| chance > 0.0))
        {
            let limit = f64::from(clip);
            let clipped = wins.clipped().map(|(steps, chance)| (wins.bets(steps).min(limit), chance));
            let mean: f64 = clipped.clone().map(|(win, chance)| win * chance).sum();
            let variance = clipped.map(|(win, chance)| (win - mean).powi(2) * chance).sum();
            let (below, above) = tally.bands.split_at(bands::index(clip.into(), 1));
            let paid = below.iter().map(|band| band.paid.sum as f64).sum::<f64>() / tally.ticks_per_bet as f64;
            let seen = (paid + limit * above.iter().map(|band| band.rounds as f64).sum::<f64>()) / tally.rounds as f64;
            let difference = seen - nearest(&Figure::exact(mean), seen);
            self.add(
                format!("mean win, cut at {clip}×"),
                Figure::exact(mean),
                seen,
                bounded_mean(difference, tally.rounds, variance, limit),
            );
        }
    }

    fn amounts(&mut self, wins: &Distribution) {
        let (tally, per_bet) = (self.tally, u128::from(self.tally.ticks_per_bet));
        let ticks =
            |steps: u64| (u128::from(steps) * u128::from(wins.step.0) * per_bet).div_ceil(wins.step.1.into()) as u64;
        if (u128::from(wins.step.0) * per_bet) % u128::from(wins.step.1) != 0 {
            return;
        }
        // The bucket in which the horizon lies is known only in part.
        let horizon = wins.tail.map_or(u64::MAX, |(from, _)| Tally::bucket(ticks(from)));
        let mut chances: BTreeMap<u64, f64> = BTreeMap::new();
        wins.atoms
            .iter()
            .for_each(|&(steps, chance)| *chances.entry(Tally::bucket(ticks(steps))).or_default() += chance);
        let strays = tally.wins.iter().filter(|(bucket, _)| **bucket < horizon && !chances.contains_key(bucket));
        self.count(
            "wins of an impossible amount".into(),
            Some(&Figure::exact(0.0)),
            strays.map(|(_, rounds)| rounds).sum(),
            1,
        );
        let mut likeliest: Vec<_> = chances.into_iter().filter(|&(bucket, _)| bucket > 0 && bucket < horizon).collect();
        likeliest.sort_by(|one, other| other.1.total_cmp(&one.1));
        for (bucket, chance) in likeliest.into_iter().take(AMOUNTS_TESTED) {
            let name = format!("wins of {}×", bucket as f64 / tally.ticks_per_bet as f64);
            self.count(name, Some(&Figure::exact(chance)), tally.wins.get(&bucket).copied().unwrap_or(0), 1);
        }
    }

    /// Where there is no exact distribution, two simulations are held against each other.
    pub fn against_sample(&mut self, other: &Tally) {
        let tally = self.tally;
        let mut compare = |quantity: String, ours: u64, theirs: u64| {
            if ours + theirs > 0 && tally.rounds > 0 {
                let p_value = two_counts((ours, tally.rounds), (theirs, other.rounds));
                self.add(
                    quantity,
                    Figure::sample_share(theirs, other.rounds),
                    ours as f64 / tally.rounds as f64,
                    p_value,
                );
            }
        };
        for (band, (ours, theirs)) in tally.bands.iter().zip(&other.bands).enumerate() {
            compare(
                band_name(bands::start(band), (band + 1 < bands::COUNT).then(|| bands::start(band + 1))),
                ours.rounds,
                theirs.rounds,
            );
        }
        // Chosen by both runs together, since choosing by one would favour its lucky counts.
        let count = |tally: &Tally, bucket: u64| tally.wins.get(&bucket).copied().unwrap_or(0);
        let mut buckets: Vec<u64> =
            tally.wins.keys().chain(other.wins.keys()).copied().filter(|&bucket| bucket > 0).collect();
        buckets.sort_by_key(|&bucket| (std::cmp::Reverse(count(tally, bucket) + count(other, bucket)), bucket));
        buckets.dedup();
        for bucket in buckets.into_iter().take(AMOUNTS_TESTED) {
            compare(
                format!("wins of {}×", bucket as f64 / tally.ticks_per_bet as f64),
                count(tally, bucket),
                count(other, bucket),
            );
        }
    }
}
