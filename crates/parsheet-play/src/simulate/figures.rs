//! The figures that follow from a tally, each with its error.
//!
//! An error starts as the sample's own. It is then restated if rounds depend on each other, and widened for what the
//! run saw too seldom, for pots that had yet to grow, and for a state that is too slow for the run.

use super::prizes::Prizes;
use super::rare::{MANY_HITS, MISSED_HITS, MissingPrizes, never_seen, seldom_seen};
use super::{Count, Prize, Sums, Tally};
use parsheet_model::{LabelId, Mode, Slot, StageId};
use parsheet_stats::{Figure, LabelFigures, ModeFigures, StageFigures, bands};

/// If the largest win makes up more than this share of the cubes of all wins, the run hasn't seen enough of the tail.
const THIN_TAIL: f64 = 0.04;
/// With fewer ticks in a bet than this, rounding a round's win to a tick counts in the errors.
const FINE_TICKS: u64 = 720_720;

const ONE_WIN: &str =
    "One win makes up over half of the variance that was seen, so the errors are themselves unsure. Play more rounds.";
const UNSEEN_PRIZE: &str =
    "The model has a large prize that this run saw seldom or never. The RTP's error allows for it. Play more rounds.";

impl Tally {
    fn bets(&self, ticks: u64) -> f64 {
        ticks as f64 / self.ticks_per_bet as f64
    }

    /// The mean per round of `of_win`, which takes a win in bets. Wins are known to four digits here.
    fn mean_over_wins(&self, of_win: impl Fn(f64) -> f64) -> f64 {
        let wins = self.distribution();
        wins.atoms.iter().map(|&(ticks, share)| share * of_win(wins.bets(ticks))).sum()
    }

    /// The mean per round of one of the sums that every tally has.
    fn mean_of(&self, sums: impl Fn(&Tally) -> Sums) -> Figure {
        self.restated(sums(self).mean(self.rounds), |part| sums(part).sum as f64 / part.rounds as f64)
    }

    /// The share of the rounds that `count` counts in any tally.
    pub fn share_of(&self, count: impl Fn(&Tally) -> u64) -> Figure {
        let share = Figure::sample_share(count(self), self.rounds);
        self.restated(share, |part| count(part) as f64 / part.rounds as f64).with_least_error(1.0 / self.rounds as f64)
    }

    /// How many independent rounds would tell as much about the spread of the wins as these do.
    pub fn independent_rounds(&self) -> u64 {
        let by_edge = (1..bands::COUNT).filter_map(|edge| {
            let below = |part: &Tally| part.bands[..edge].iter().map(|band| band.rounds).sum::<u64>();
            let independent = Figure::sample_share(below(self), self.rounds);
            let is_well_seen = below(self).min(self.rounds - below(self)) as f64 >= MANY_HITS;
            is_well_seen.then(|| (self.share_of(below).error() / independent.error()).powi(2))
        });
        (self.rounds as f64 / by_edge.fold(1.0, f64::max)).ceil() as u64
    }

    /// The standard deviation of a round's win, in bets. Its standard error comes from the fourth moment, by the delta
    /// method: `error(s) = sqrt((m4 - s^4) / rounds) / (2 s)`.
    fn std_dev(&self) -> Figure {
        let (mean, rounds) = (self.mean_win(), self.rounds as f64);
        let std_dev = mean.error() * rounds.sqrt();
        if std_dev == 0.0 {
            // All the rounds paid alike, so the error is what one round that paid nothing would make of the deviation.
            return Figure::simulated(0.0, mean.value / rounds.sqrt());
        }
        let fourth = self.mean_over_wins(|win| (win - mean.value).powi(4));
        // Where two wins are equally likely, the usual term is 0, and only one of the second order is left.
        let of_variance = ((fourth - std_dev.powi(4)).max(2.0 * std_dev.powi(4) / rounds) / rounds).sqrt();
        let influence = |part: &Tally| part.mean_over_wins(|win| (win - mean.value).powi(2)) / (2.0 * std_dev);
        self.restated(Figure::simulated(std_dev, of_variance / (2.0 * std_dev)), influence)
    }

    /// The skewness of a round's win. Its standard error comes from how much each win moves it.
    fn skewness(&self) -> Option<Figure> {
        let wins = self.distribution();
        let (skewness, deviation, mean) = (wins.skewness()?, wins.moment(2).sqrt(), self.mean_win().value);
        let influence = |win: f64| {
            let z = (win - mean) / deviation;
            z.powi(3) - 3.0 * z - skewness * (3.0 * z * z - 1.0) / 2.0
        };
        let error = (self.mean_over_wins(|win| influence(win).powi(2)) / self.rounds as f64).sqrt();
        // Wins are kept to four digits, which matters where they all lie close together.
        let by_dropped_digits = |&(bucket, share): &(u64, f64)| {
            share * (influence(self.bets(Tally::bucket_top(bucket))) - influence(self.bets(bucket))).abs()
        };
        let skewness = self.restated(Figure::simulated(skewness, error), |part| part.mean_over_wins(influence));
        Some(skewness.with_least_error(wins.atoms.iter().map(by_dropped_digits).sum::<f64>() / 2.0))
    }

    /// The kurtosis of a round's win. Its standard error allows for one more win as large as the largest.
    pub fn kurtosis(&self) -> Option<Figure> {
        let wins = self.distribution();
        let (kurtosis, skewness) = (wins.kurtosis()?, wins.skewness()?);
        let (deviation, mean, rounds) = (wins.moment(2).sqrt(), self.mean_win().value, self.rounds as f64);
        let influence = |win: f64| {
            let z = (win - mean) / deviation;
            z.powi(4) - 4.0 * skewness * z - kurtosis * (2.0 * z * z - 1.0)
        };
        let error = (self.mean_over_wins(|win| influence(win).powi(2)) / rounds).sqrt();
        let kurtosis = self.restated(Figure::simulated(kurtosis, error), |part| part.mean_over_wins(influence));
        Some(kurtosis.with_further_error(influence(self.bets(self.largest.0)).abs() / rounds))
    }

    /// Widens the deviation and the skewness by `share` of how far they would move, if the first three moments of a
    /// round's win in bets were larger by `missing`.
    pub(super) fn allow_for_moments(&self, missing: [f64; 3], cost: f64, share: f64, figures: &mut ModeFigures) {
        let shape = |[first, second, third]: [f64; 3]| {
            let variance = (second - first * first).max(0.0);
            [variance.sqrt() / cost, (third - 3.0 * first * variance - first.powi(3)) / variance.powf(1.5)]
        };
        let seen = [1, 2, 3].map(|power| self.mean_over_wins(|win| win.powi(power)));
        let (before, after) = (shape(seen), shape([0, 1, 2].map(|at| seen[at] + missing[at])));
        for (at, figure) in [&mut figures.std_dev, &mut figures.skewness].into_iter().enumerate() {
            let gap = share * (after[at] - before[at]).abs();
            if let Some(figure) = figure
                && gap.is_finite()
            {
                *figure = figure.with_further_error(gap);
            }
        }
    }

    /// Widens the deviation and the skewness where they rest on the largest win. A run as long again is as likely as
    /// not to set a record.
    fn allow_for_larger_wins(&self, cost: f64, most: Option<f64>, figures: &mut ModeFigures) {
        let (largest, rounds) = (self.bets(self.largest.0), self.rounds as f64);
        if largest.powi(3) > THIN_TAIL * rounds * self.mean_over_wins(|win| win.powi(3)) {
            let may_be_passed = self.largest.1 == 1;
            let next =
                if may_be_passed { (2.0 * largest).min(most.unwrap_or(f64::INFINITY)).max(largest) } else { largest };
            self.allow_for_moments([1, 2, 3].map(|power| next.powi(power) / rounds), cost, 1.0, figures);
        }
    }

    /// The figures that any game has. `cap` is in bets, and `prizes` are those that the game is known to have.
    pub fn figures(&self, cost: f64, cap: Option<f64>, prizes: &[Prize]) -> ModeFigures {
        let rounds = self.rounds;
        if rounds == 0 {
            return ModeFigures { cost: Some(cost), rounds: Some(0), ..ModeFigures::default() };
        }
        let (wins, per_bet) = (self.wins_summed(), self.ticks_per_bet as f64);
        let missing = MissingPrizes::of_pays(prizes.iter(), rounds, &wins, self.ticks_per_bet);
        let as_seen = self.restated(self.mean_win(), |part| part.mean_win().value).scaled(1.0 / cost);
        let rtp = self.paid_rtp(as_seen.clone(), &wins, rounds - self.bands[0].rounds, prizes.iter(), cost);
        let notes = [
            (self.rests_on_one_win(), ONE_WIN),
            (rtp.error() > 1.25 * as_seen.error() && missing.total(1) > 0.0, UNSEEN_PRIZE),
        ];
        let largest = Tally::bucket(self.largest.0);
        let at_largest = |part: &Tally| part.wins.get(&largest).map_or(0.0, |&count| count as f64 / part.rounds as f64);
        let max_win_probability = self.restated(Figure::sample_share(self.largest.1, rounds), at_largest);
        let mut figures = ModeFigures {
            cost: Some(cost),
            rounds: Some(rounds),
            notes: notes.into_iter().filter(|(applies, _)| *applies).map(|(_, note)| note.into()).collect(),
            rtp_uncapped: cap.is_none().then(|| rtp.clone()),
            rtp: Some(rtp),
            cap_probability: cap.map(|_| self.rare_share(|part| part.capped)),
            hit_rate: Some(self.rare_share(|part| part.rounds - part.bands[0].rounds)),
            std_dev: Some(self.std_dev().scaled(1.0 / cost)),
            skewness: self.skewness(),
            max_win: Some(Figure::simulated(self.largest.0 as f64 / per_bet, 0.0)),
            max_win_probability: Some(max_win_probability.with_least_error(1.0 / rounds as f64)),
            bands: self.band_figures(cost, &missing),
            ..ModeFigures::default()
        };
        let moments = [1, 2, 3].map(|power| missing.total(power) / rounds as f64);
        if moments[0] > 0.0 {
            self.allow_for_moments(moments, cost, MISSED_HITS.sqrt().recip(), &mut figures);
        }
        self.allow_for_larger_wins(cost, cap, &mut figures);
        figures
    }

    fn band_figures(&self, cost: f64, missing: &MissingPrizes) -> Vec<parsheet_stats::Band> {
        let (rounds, last) = (self.rounds, bands::index(self.largest.0, self.ticks_per_bet));
        let per_tick = 1.0 / (cost * self.ticks_per_bet as f64);
        let row = |at: usize| {
            let band = &self.bands[at];
            let rounds_in = |part: &Tally| part.bands[at].rounds;
            let rtp = self.mean_of(|part| part.bands[at].paid).scaled(per_tick);
            let top = (bands::start((at + 1).min(bands::COUNT - 1)) - self.bets(1)).max(1.0);
            let one_hit = 1.0 / (cost * rounds as f64);
            if band.paid.sum == 0 {
                let rtp = rtp.with_least_error(top * one_hit);
                (self.rare_share(rounds_in), Some(if at == last { missing.widen(rtp, one_hit) } else { rtp }))
            } else if at == last && 2 * band.rounds < rounds {
                // The last band is there only because a win fell in it, so its count errs high rather than low.
                (self.share_of(rounds_in), Some(missing.widen(rtp, one_hit)))
            } else {
                let rtp = seldom_seen(rtp, &band.paid, band.rounds, rounds, per_tick);
                (self.rare_share(rounds_in), Some(if at == last { missing.widen(rtp, one_hit) } else { rtp }))
            }
        };
        bands::named((0..=last).map(row).collect())
    }

    /// The share of the rounds that `count` counts, with a wider error if they are few.
    pub fn rare_share(&self, count: impl Fn(&Tally) -> u64) -> Figure {
        let fewer = count(self).min(self.rounds - count(self));
        let sums = Sums { sum: fewer.into(), squares: fewer.into(), most: 1 };
        seldom_seen(self.share_of(count), &sums, fewer, self.rounds, 1.0)
    }

    /// Widens an RTP that `hits` rounds made up, for those of its `prizes` that they may lack.
    fn paid_rtp<'a>(
        &self,
        rtp: Figure,
        paid: &Sums,
        hits: u64,
        prizes: impl Iterator<Item = &'a Prize> + Clone,
        cost: f64,
    ) -> Figure {
        let (rounds, one_bet) = (self.rounds as f64, 1.0 / (cost * self.rounds as f64));
        if paid.sum > 0 {
            let rtp = seldom_seen(rtp, paid, hits, self.rounds, 1.0 / (cost * self.ticks_per_bet as f64));
            return MissingPrizes::of_pays(prizes, self.rounds, paid, self.ticks_per_bet).widen(rtp, one_bet);
        }
        let moment = |power: i32| prizes.clone().map(|prize| prize.chance * prize.bets.powi(power)).sum::<f64>();
        // One hit is taken at the size that most of the money would come in.
        let size = if moment(1) > 0.0 { moment(2) / moment(1) } else { 1.0 };
        rtp.with_least_error(one_bet * never_seen(size, rounds * moment(1) / size))
    }

    /// The RTP of the stage or label that `count` picks out of any tally.
    fn rtp_of<'a>(
        &self,
        count: impl Fn(&Tally) -> &Count,
        prizes: impl Iterator<Item = &'a Prize> + Clone,
        cost: f64,
    ) -> Figure {
        let (sum, squares) = count(self).paid_unrounded();
        let of_part = |part: &Tally| count(part).paid_unrounded().0 / part.rounds as f64;
        let mean = self.restated(Figure::sample_mean(sum, squares, self.rounds), of_part);
        let mut rtp = mean.scaled(1.0 / (cost * self.ticks_per_bet as f64));
        let Count { paid, rounds, .. } = count(self);
        // A stage may be visited often and pay seldom. This is at most the number of rounds in which it paid.
        let paying = ((paid.sum as f64).powi(2) / (paid.squares as f64).max(1.0)).ceil() as u64;
        if paid.sum == 0 {
            rtp = Figure::simulated(0.0, 0.0);
        }
        self.paid_rtp(rtp, paid, paying.min(*rounds), prizes, cost)
    }

    /// The mean visits or hits per round of the stage or label that `count` picks out of any tally.
    fn times_of(&self, count: impl Fn(&Tally) -> &Count) -> Figure {
        seldom_seen(self.mean_of(|part| count(part).times), &count(self).times, count(self).rounds, self.rounds, 1.0)
    }

    fn stage_figures(&self, id: StageId, prizes: &Prizes, cost: f64) -> StageFigures {
        let mut rtp = self.rtp_of(|part| &part.stages[id], prizes.of_stage(id), cost);
        let mut visits = self.times_of(|part| &part.stages[id]);
        let mut trigger = self.rare_share(|part| part.stages[id].rounds);
        let (rounds, expected) = (self.rounds as f64, prizes.visits[id] * self.rounds as f64);
        if self.stages[id].rounds == 0 && expected > 0.0 {
            let per_visit = |power: i32| {
                prizes.of_stage(id).map(|prize| prize.chance * prize.bets.powi(power)).sum::<f64>() / prizes.visits[id]
            };
            let size = (per_visit(1).powi(2) + per_visit(2)).sqrt();
            rtp = rtp.with_least_error(never_seen(size, expected) / (cost * rounds));
            [visits, trigger] = [visits, trigger].map(|rate| rate.with_least_error(never_seen(1.0, expected) / rounds));
        }
        StageFigures {
            rtp: Some(rtp),
            visits: Some(visits),
            trigger_probability: Some(trigger),
            ..StageFigures::default()
        }
    }

    fn label_figures(&self, label: LabelId, prizes: &Prizes, cost: f64) -> LabelFigures {
        let (at, rounds) = (usize::from(label), self.rounds as f64);
        let (times, hits) = (&self.labels[at].times, self.times_of(|part| &part.labels[at]));
        let bursts = prizes.of_label(label).map(|prize| (prize.hits, prize.chance));
        let is_burst = |&(hits, _): &(f64, f64)| hits > 1.0 || times.sum == 0;
        let missing = MissingPrizes::new(bursts.filter(is_burst), self.rounds, times.squares as f64, times.most as f64);
        LabelFigures {
            rtp: Some(self.rtp_of(|part| &part.labels[at], prizes.of_label(label), cost)),
            hits: Some(missing.widen(hits, 1.0 / rounds)),
        }
    }

    fn prizes(&self, slot: &Slot, mode: &Mode) -> Prizes {
        let visits: Vec<f64> = self.stages.iter().map(|stage| stage.times.sum as f64).collect();
        let mut prizes = Prizes::of(slot, mode, &visits, self.rounds.max(1));
        if slot.is_custom() {
            // Code doesn't show its prizes, so a label that was never paid may be worth as much as any win.
            let bets = slot.max_win.map_or(self.bets(self.largest.0), |cap| cap.to_f64());
            let unseen = slot.labels_of(mode).into_iter().filter(|&label| self.labels[usize::from(label)].rounds == 0);
            prizes.all.extend(
                unseen.map(|label| Prize { labels: vec![label], ..Prize::new(bets, 1.0 / self.rounds as f64) }),
            );
        }
        prizes
    }

    /// All the figures of a slot's mode, with those of its stages and labels.
    pub fn slot_figures(&self, slot: &Slot, mode: &Mode) -> ModeFigures {
        let (cost, prizes) = (mode.cost.to_f64(), self.prizes(slot, mode));
        let mut figures = self.figures(cost, slot.max_win.map(|cap| cap.to_f64()), &prizes.all);
        if self.rounds == 0 {
            return figures;
        }
        figures.rtp_added_by_rounding = slot.win_rounding().map(|rounding| {
            let ((sum, squares), unit) = (self.rounded.paid_unrounded(), rounding.unit as f64);
            let added = Figure::sample_mean(sum, squares, self.rounds).with_least_error(unit / self.rounds as f64);
            added.minus(&Figure::exact(unit)).scaled(self.bets(1) / cost)
        });
        for id in slot.stages_of(mode) {
            figures.stages.insert(slot.stages[id].name.clone(), self.stage_figures(id, &prizes, cost));
        }
        for label in slot.labels_of(mode) {
            let name = &slot.labels[usize::from(label)];
            if self.labels[usize::from(label)].rounds == 0 {
                figures.notes.push(format!(
                    "No round paid `{name}`, so the RTP leaves that out. `simulate --focus {name}` estimates it."
                ));
            }
            figures.labels.insert(name.clone(), self.label_figures(label, &prizes, cost));
        }
        if slot.has_stakes(mode) {
            let (staked, per_tick) = (&self.staked, self.bets(1));
            let (sum, squares) = staked.paid_unrounded();
            let mean =
                Figure::sample_mean(sum, squares, self.rounds).with_least_error(1.0 / (per_tick * self.rounds as f64));
            let mean = seldom_seen(mean.scaled(per_tick), &staked.paid, staked.rounds, self.rounds, per_tick);
            figures.mean_stake = Some(Figure::simulated(cost + mean.value, mean.error()));
        }
        if !slot.amounts_are_whole && self.ticks_per_bet < FINE_TICKS {
            let half_tick = self.bets(1) / 2.0;
            let of_stages = figures.stages.values_mut().map(|stage| &mut stage.rtp);
            for figure in of_stages.chain([&mut figures.rtp, &mut figures.rtp_uncapped, &mut figures.std_dev]).flatten()
            {
                *figure = figure.with_least_error(half_tick / cost);
            }
            figures.max_win = figures.max_win.map(|largest| largest.with_least_error(half_tick));
        }
        self.allow_for_young_pots(slot, mode, &mut figures);
        let top_prize = prizes.all.iter().map(|prize| prize.bets).fold(self.bets(self.largest.0), f64::max);
        self.allow_for_slow_state(slot, mode, top_prize, &mut figures);
        figures
    }

    /// The mean RTP of the rounds that visit a stage, where rounds are independent and none visits it twice.
    pub fn visit_rtp(&self, id: StageId, slot: &Slot, mode: &Mode) -> Figure {
        let Count { paid, rounds: visits, .. } = &self.stages[id];
        let per_tick = 1.0 / (mode.cost.to_f64() * self.ticks_per_bet as f64);
        let size = (paid.squares as f64 / *visits as f64).sqrt();
        let mean = paid.mean(*visits).with_further_error(MISSED_HITS.sqrt() * size / *visits as f64).scaled(per_tick);
        let missing =
            MissingPrizes::of_pays(self.prizes(slot, mode).of_stage(id), self.rounds, paid, self.ticks_per_bet);
        missing.widen(mean, 1.0 / (mode.cost.to_f64() * *visits as f64))
    }

    /// The RTP that lies above `cap` bets in these rounds, which `slot` played without a cap.
    pub fn rtp_above(&self, cap: f64, slot: &Slot, mode: &Mode) -> Figure {
        let (rounds, excess) = (self.rounds as f64, |win: f64| (win - cap).max(0.0));
        let [sum, squares] = [1, 2].map(|power| rounds * self.mean_over_wins(|win| excess(win).powi(power)));
        let mut mean =
            self.restated(Figure::sample_mean(sum, squares, self.rounds), |part| part.mean_over_wins(excess));
        // Few rounds get there, so the error allows for a few more, which pay as those did or else twice the cap.
        let beyond = rounds * self.mean_over_wins(|win| f64::from(win > cap));
        let size =
            if beyond < MANY_HITS { (squares / beyond.max(1.0)).sqrt().max(cap) } else { (squares / beyond).sqrt() };
        mean = mean.with_further_error(MISSED_HITS.sqrt() * size / rounds);
        // Large wins are kept to four digits, so each may have been a little larger.
        let dropped = |&(bucket, share): &(u64, f64)| {
            share * (excess(self.bets(Tally::bucket_top(bucket))) - excess(self.bets(bucket)))
        };
        mean = mean.with_further_error(self.distribution().atoms.iter().map(dropped).sum());
        let prizes = self.prizes(slot, mode).all.into_iter().map(|prize| (excess(prize.bets), prize.chance));
        mean = MissingPrizes::new(prizes, self.rounds, squares, excess(self.bets(self.largest.0)))
            .widen(mean, 1.0 / rounds);
        for pot in self.young_pots(slot, mode).iter().filter(|pot| !pot.jackpot.outside_cap) {
            mean = mean.with_further_error(pot.shortfall * pot.fed);
        }
        let rtp = mean.scaled(1.0 / mode.cost.to_f64());
        match self.slow_variable(slot, mode) {
            Some(slow) => rtp.with_least_error(slow.least_error(rtp.value, 1.0)),
            None => rtp,
        }
    }
}
