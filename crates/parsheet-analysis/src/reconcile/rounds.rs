//! The tests of a tally of independent rounds.

use super::claims::{Claim, Pointer, RunTests, Share, ends};
use super::limits;
use parsheet_model::{LabelId, Slot};
use parsheet_play::simulate::{Count, Sums, Tally};
use parsheet_stats::significance::{MeanClaim, Sample, two_counts};
use parsheet_stats::{Distribution, Extent, Figure, ModeFigures, bands};
use std::collections::BTreeMap;

/// The likeliest amounts are tested one by one, which is what shows a single wrong pay.
const AMOUNTS_TESTED: usize = 40;
/// The mean win is also tested with wins clipped at each of these amounts, in bets. Each is an edge of the bands.
const CLIPS: [u32; 3] = [10, 100, 1000];
/// An instant game with this many ticks in a bet has amounts that aren't whole numbers of ticks.
const FINEST_TICKS: u64 = 1_000_000_000;

/// A test of the RTP that can fail on both sides.
pub(super) struct RtpTest {
    claim: MeanClaim,
    sample: Sample,
    cost: f64,
}

impl RtpTest {
    pub fn detectable_difference(&self, level: f64) -> f64 {
        self.claim.detectable_difference(&self.sample, level) / self.cost
    }
}

/// The tally of one run, with what is needed to test figures against it. An instant game has no `slot`.
pub(super) struct RunTally<'a> {
    pub slot: Option<&'a Slot>,
    pub tally: &'a Tally,
    pub cost: f64,
}

pub(super) fn band_name(from: f64, to: Option<f64>) -> String {
    match to {
        Some(0.0) => "no win".into(),
        Some(to) if from == 0.0 => format!("wins under {to}×"),
        Some(to) => format!("wins of {from}× to {to}×"),
        None => format!("wins from {from}×"),
    }
}

/// Gives the bands of a tally that a row of a table stands for. The last row is open at the top.
pub(super) fn bands_of_row(row: usize, rows: usize) -> std::ops::Range<usize> {
    row..if row + 1 == rows && row > 0 { bands::COUNT } else { row + 1 }
}

/// Says whether every amount of the distribution is a whole number of ticks.
pub(super) fn is_in_whole_ticks(wins: &Distribution, ticks_per_bet: u64) -> bool {
    (u128::from(wins.step.0) * u128::from(ticks_per_bet)) % u128::from(wins.step.1) == 0
}

impl RunTally<'_> {
    fn bets(&self, ticks: u64) -> f64 {
        ticks as f64 / self.tally.ticks_per_bet as f64
    }

    /// Gives the most, in bets, by which the tally may have rounded an amount.
    fn rounding(&self) -> f64 {
        let is_whole = self.slot.map_or(self.tally.ticks_per_bet < FINEST_TICKS, |slot| slot.amounts_are_whole);
        if is_whole { 0.0 } else { self.bets(1) }
    }

    fn share(&self, rounds: u64) -> Share {
        Share::new(rounds, self.tally.rounds)
    }

    fn counted(&self, times: &Sums) -> Sample {
        Sample::new(self.tally.rounds, times.sum as f64, times.squares as f64)
    }

    /// Gives what was paid in bets, where no round is in two of the counts.
    fn paid(&self, counts: &[Count]) -> Sample {
        let (sum, squares) =
            counts.iter().map(Count::paid_unrounded).fold((0.0, 0.0), |all, one| (all.0 + one.0, all.1 + one.1));
        Sample::new(self.tally.rounds, sum * self.bets(1), squares * self.bets(1).powi(2)).rounded_by(self.rounding())
    }

    /// Gives the least and the most that the wins in a bucket can have been, in bets.
    fn ends_of_bucket(&self, bucket: u64) -> (f64, f64) {
        let rounding = if bucket == 0 { 0.0 } else { self.rounding() };
        ((self.bets(bucket) - rounding).max(0.0), self.bets(Tally::bucket_top(bucket)) + rounding)
    }

    /// Gives the sample of the wins raised to a power. Its sum is a range, since wins are tallied in buckets.
    fn powers_of_wins(&self, power: i32) -> Sample {
        let mut buckets = Vec::from_iter(self.tally.wins.iter());
        buckets.sort_unstable();
        let total = |of: &dyn Fn((f64, f64)) -> f64| {
            buckets.iter().map(|&(&bucket, &rounds)| rounds as f64 * of(self.ends_of_bucket(bucket))).sum::<f64>()
        };
        let sum = (total(&|(low, _)| low.powi(power)), total(&|(_, high)| high.powi(power)));
        Sample { trials: self.tally.rounds, sum, squares: total(&|(_, high)| high.powi(2 * power)) }
    }

    /// Counts the wins above 0 that are at most so many bets, among all wins above 0.
    fn wins_up_to(&self, bets: f64) -> Share {
        let count = |is_in: &dyn Fn((f64, f64)) -> bool| {
            let wins = self.tally.wins.iter().filter(|&(&bucket, _)| bucket > 0 && is_in(self.ends_of_bucket(bucket)));
            wins.map(|(_, rounds)| rounds).sum()
        };
        Share {
            surely: count(&|(_, high)| high <= bets),
            possibly: count(&|(low, _)| low <= bets),
            trials: count(&|_| true),
        }
    }

    pub fn rtp(&self, tests: &mut RunTests, claim: Option<Claim>, win: Extent) -> Option<RtpTest> {
        let sample = self.paid(&self.tally.bands);
        let claim =
            tests.mean(claim, self.cost, &sample, win).filter(|claim| !claim.is_one_sided() && sample.trials > 0)?;
        Some(RtpTest { claim, sample, cost: self.cost })
    }

    /// Tests the mean of all that a round stakes. No limit is known on that.
    pub fn mean_stake(&self, tests: &mut RunTests, claim: Option<Claim>) {
        let ((sum, squares), rounds) = (self.tally.staked.paid_unrounded(), self.tally.rounds as f64);
        let (sum, squares, cost) = (sum * self.bets(1), squares * self.bets(1).powi(2), self.cost);
        let sample =
            Sample::new(self.tally.rounds, sum + rounds * cost, squares + 2.0 * cost * sum + rounds * cost * cost);
        tests.mean(claim, 1.0, &sample.rounded_by(self.rounding()), Extent::UNKNOWN);
    }

    pub fn hit_rate(&self, tests: &mut RunTests, claim: Option<Claim>) {
        tests.share(claim, self.share(self.tally.rounds - self.tally.bands[0].rounds));
    }

    /// Tests the standard deviation through the mean square of the wins, which is `(rtp² + std_dev²) × cost²`.
    pub fn deviation(&self, tests: &mut RunTests, claim: Option<Claim>, rtp: &Option<Figure>, square: Extent) {
        let Some((claim, rtp)) = claim.zip(rtp.as_ref().filter(|rtp| !rtp.is_simulated())) else { return };
        let mean_square =
            |rtp: f64, std_dev: f64| (rtp.max(0.0).powi(2) + std_dev.max(0.0).powi(2)) * self.cost.powi(2);
        let claimed = (mean_square(ends(rtp).0, claim.ends().0), mean_square(ends(rtp).1, claim.ends().1));
        let observed = self.tally.mean_win().error() * (self.tally.rounds as f64).sqrt() / self.cost;
        tests.through_mean(claim, observed, &MeanClaim::new(claimed, square), &self.powers_of_wins(2));
    }

    /// Tests the skewness through the mean cube of the wins, which is
    /// `skewness × deviation³ + 3 × mean × deviation² + mean³`.
    fn skewness(&self, tests: &mut RunTests, place: &Pointer, exact: &ModeFigures, cube: Extent) -> Option<()> {
        let claim = place.claim("skewness", "skewness", &exact.skewness)?;
        let [mean, deviation] = [&exact.rtp, &exact.std_dev].map(|figure| Some(figure.as_ref()?.scaled(self.cost)));
        let (mean, deviation) =
            mean.zip(deviation).filter(|(mean, other)| !mean.is_simulated() && !other.is_simulated())?;
        let variance = deviation.times(&deviation);
        let terms = [
            variance.times(&deviation).times(exact.skewness.as_ref()?),
            variance.times(&mean).scaled(3.0),
            mean.times(&mean).times(&mean),
        ];
        let (sum, size) = (Figure::sum(&terms), terms.iter().map(|term| term.value.abs()).sum::<f64>());
        let slack = sum.bound() + 1e-8 * size;
        let observed = self.tally.distribution().skewness().unwrap_or(0.0);
        let of_cubes = MeanClaim::new((sum.value - slack, sum.value + slack), cube);
        tests.through_mean(claim, observed, &of_cubes, &self.powers_of_wins(3));
        Some(())
    }

    /// Tests every figure of the mode that a tally has. `in_force` is where the sheet repeats the headline figures.
    pub fn test_all(
        &self,
        tests: &mut RunTests,
        place: &Pointer,
        in_force: &Pointer,
        exact: &ModeFigures,
    ) -> Option<RtpTest> {
        let (tally, win) = (self.tally, limits::win(self.slot, exact));
        let headline = |key: &str, quantity: &str, figure: &Option<Figure>| {
            Some(place.claim(key, quantity, figure)?.also_at(in_force.at(&[key])))
        };
        self.mean_stake(tests, headline("mean_stake", "mean stake", &exact.mean_stake));
        let name = if exact.mean_stake.is_some() { "mean win over the cost" } else { "RTP" };
        let rtp = headline("rtp", name, &exact.rtp).map(|claim| claim.also_at(place.at(&["rtp_uncapped"])));
        let rtp_test = self.rtp(tests, rtp, win);
        self.hit_rate(tests, headline("hit_rate", "hit rate", &exact.hit_rate));
        let of_power = |power: i32| {
            let whole = exact.distribution.as_ref().filter(|wins| wins.tail.is_none());
            let mean = |wins: &Distribution| {
                wins.atoms.iter().map(|&(steps, chance)| chance * wins.bets(steps).powi(2 * power)).sum::<f64>()
            };
            Extent::new(win.most.powi(power), whole.map_or(f64::INFINITY, |wins| 1.001 * mean(wins)))
        };
        self.deviation(tests, headline("std_dev", "standard deviation", &exact.std_dev), &exact.rtp, of_power(2));
        self.skewness(tests, place, exact, of_power(3));
        tests.share(place.claim("cap_probability", "cap reached", &exact.cap_probability), self.share(tally.capped));
        self.largest_win(tests, place, exact);
        for (row, band) in exact.bands.iter().enumerate() {
            let (place, name) = (place.row("bands", row), band_name(band.from, band.to));
            let counts = &tally.bands[bands_of_row(row, exact.bands.len())];
            let rounds = counts.iter().map(|count| count.rounds).sum();
            tests.share(place.claim("probability", &name, &band.probability), self.share(rounds));
            let within = win.and(band.to.map_or(Extent::UNKNOWN, Extent::up_to));
            tests.mean(place.claim("rtp", format!("RTP of {name}"), &band.rtp), self.cost, &self.paid(counts), within);
        }
        if let Some(slot) = self.slot {
            self.stages_and_labels(tests, place, slot, exact, win);
        }
        if let Some(wins) = &exact.distribution {
            self.clipped_means(tests, wins);
            self.amounts(tests, wins);
        }
        rtp_test
    }

    fn largest_win(&self, tests: &mut RunTests, place: &Pointer, exact: &ModeFigures) {
        let Some(claim) = place.claim("max_win", "no win above the largest", &exact.max_win) else { return };
        let ((low, high), seen) = (claim.ends(), self.bets(self.tally.largest.0));
        tests.add(claim, seen, (seen <= high + self.rounding()).into());
        let rounds = if seen >= low - self.rounding() { self.tally.largest.1 } else { 0 };
        // Rounding may put a win that is a little smaller on the same tick.
        let surely = if self.rounding() == 0.0 { rounds } else { rounds.min(self.tally.capped) };
        let claim = place.claim("max_win_probability", "the largest win", &exact.max_win_probability);
        tests.share(claim, Share { surely, ..self.share(rounds) });
    }

    fn stages_and_labels(&self, tests: &mut RunTests, place: &Pointer, slot: &Slot, exact: &ModeFigures, win: Extent) {
        for (id, (stage, count)) in slot.stages.iter().zip(&self.tally.stages).enumerate() {
            let (name, place) = (&stage.name, place.at(&["stages", &stage.name]));
            let Some(figures) = exact.stages.get(name) else { continue };
            let visits = place.claim("visits", format!("visits of {name}"), &figures.visits);
            tests.count(visits, 1.0, &self.counted(&count.times), limits::visits(exact, id));
            let trigger =
                place.claim("trigger_probability", format!("rounds with {name}"), &figures.trigger_probability);
            tests.share(trigger, self.share(count.rounds));
            tests.mean(
                place.claim("rtp", format!("RTP of {name}"), &figures.rtp),
                self.cost,
                &self.paid(&[*count]),
                win,
            );
        }
        for (id, (name, count)) in slot.labels.iter().zip(&self.tally.labels).enumerate() {
            let (Some(figures), place) = (exact.labels.get(name), place.at(&["labels", name])) else { continue };
            let hits = place.claim("hits", format!("hits of {name}"), &figures.hits);
            tests.count(hits, 1.0, &self.counted(&count.times), limits::label_hits(slot, exact, id as LabelId));
            // Each labelled value gets what the pay would lose without it, so several in one pay may get more than all
            // of it.
            let rtp = place.claim("rtp", format!("RTP of label {name}"), &figures.rtp);
            tests.mean(rtp, self.cost, &self.paid(&[*count]), win.times(limits::shares_in_pay(slot, id as LabelId)));
        }
    }

    /// Tests the figures of the volatility page that describe the wins above 0.
    pub fn test_wins(
        &self,
        tests: &mut RunTests,
        place: &Pointer,
        small_share: &Option<Figure>,
        median: &Option<Figure>,
    ) {
        let claim = place.claim("small_win_share", "wins below the cost", small_share);
        tests.share(claim, self.wins_up_to(self.cost * (1.0 - 1e-12)));
        let observed = self.tally.distribution().wins_only().and_then(|wins| wins.quantile(0.5)).unwrap_or(0.0);
        tests.quantile(place.claim("median_win", "median win", median), 0.5, observed, |bets| self.wins_up_to(bets));
    }

    /// Tests the mean of `min(win, clip)` for each clip that a win can reach. That is bounded, however heavy the tail.
    fn clipped_means(&self, tests: &mut RunTests, wins: &Distribution) {
        let is_passed = |&clip: &u32| wins.at_least(wins.steps_for(clip.into())).is_some_and(|chance| chance > 0.0);
        for clip in CLIPS.into_iter().filter(is_passed) {
            let limit = f64::from(clip);
            let moment = |power: i32| {
                wins.clipped().map(|(steps, chance)| chance * wins.bets(steps).min(limit).powi(power)).sum::<f64>()
            };
            let (below, above) = self.tally.bands.split_at(bands::index(clip.into(), 1));
            let (below, above) = (self.paid(below), above.iter().map(|band| band.rounds as f64).sum::<f64>());
            let sum = (below.sum.0 + limit * above, below.sum.1 + limit * above);
            let sample = Sample { sum, squares: below.squares + limit * limit * above, ..below };
            let claim = Pointer::UNPRINTED.claim("", format!("mean win, cut at {clip}×"), &Figure::exact(moment(1)));
            tests.mean(claim, 1.0, &sample, Extent::new(limit, moment(2) * (1.0 + 1e-9)));
        }
    }

    /// Tests that no round won an impossible amount, and that the likeliest amounts came as often as they should.
    fn amounts(&self, tests: &mut RunTests, wins: &Distribution) {
        let (tally, per_bet) = (self.tally, u128::from(self.tally.ticks_per_bet));
        if !is_in_whole_ticks(wins, tally.ticks_per_bet) {
            return;
        }
        let ticks =
            |steps: u64| (u128::from(steps) * u128::from(wins.step.0) * per_bet / u128::from(wins.step.1)) as u64;
        // The bucket in which the horizon lies is known only in part.
        let horizon = wins.tail.map_or(u64::MAX, |(from, _)| Tally::bucket(ticks(from)));
        let mut chances: BTreeMap<u64, f64> = BTreeMap::new();
        wins.atoms
            .iter()
            .for_each(|&(steps, chance)| *chances.entry(Tally::bucket(ticks(steps))).or_default() += chance);
        let mut test = |quantity: String, chance: f64, rounds: u64| {
            tests.share(Pointer::UNPRINTED.claim("", quantity, &Figure::exact(chance)), self.share(rounds));
        };
        let strays = tally.wins.iter().filter(|(bucket, _)| **bucket < horizon && !chances.contains_key(bucket));
        test("wins of an impossible amount".into(), 0.0, strays.map(|(_, rounds)| rounds).sum());
        let mut likeliest: Vec<_> = chances.into_iter().filter(|&(bucket, _)| bucket > 0 && bucket < horizon).collect();
        likeliest.sort_by(|one, other| other.1.total_cmp(&one.1));
        for (bucket, chance) in likeliest.into_iter().take(AMOUNTS_TESTED) {
            test(format!("wins of {}×", self.bets(bucket)), chance, tally.wins.get(&bucket).copied().unwrap_or(0));
        }
    }

    /// Tests this run against another simulation, which serves where there is no exact distribution.
    pub fn test_against_run(&self, tests: &mut RunTests, other: &Tally) {
        let tally = self.tally;
        let mut compare = |quantity: String, ours: u64, theirs: u64| {
            if ours + theirs > 0 && tally.rounds > 0 {
                let p_value = two_counts((ours, tally.rounds), (theirs, other.rounds));
                let (expected, observed) =
                    (Figure::sample_share(theirs, other.rounds), ours as f64 / tally.rounds as f64);
                tests.add_between_runs(quantity, expected, observed, p_value);
            }
        };
        for (band, (ours, theirs)) in tally.bands.iter().zip(&other.bands).enumerate() {
            let name = band_name(bands::start(band), (band + 1 < bands::COUNT).then(|| bands::start(band + 1)));
            compare(name, ours.rounds, theirs.rounds);
        }
        // The amounts are chosen by both runs together, since choosing by one would favour its lucky counts.
        let count = |tally: &Tally, bucket: u64| tally.wins.get(&bucket).copied().unwrap_or(0);
        let mut buckets: Vec<u64> =
            tally.wins.keys().chain(other.wins.keys()).copied().filter(|&bucket| bucket > 0).collect();
        buckets.sort_by_key(|&bucket| (std::cmp::Reverse(count(tally, bucket) + count(other, bucket)), bucket));
        buckets.dedup();
        for bucket in buckets.into_iter().take(AMOUNTS_TESTED) {
            compare(format!("wins of {}×", self.bets(bucket)), count(tally, bucket), count(other, bucket));
        }
    }
}
