//! What a simulation counts, in whole ticks, and the figures that follow.

use crate::Round;
use parsheet_model::{Diagnostic, Fault, Mode, Ratio, Slot, StageId};
use parsheet_stats::{Distribution, Figure, LabelFigures, ModeFigures, StageFigures, bands};
use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};

/// A quantity summed over rounds.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Sums {
    pub sum: u128,
    pub squares: u128,
    /// The most in one round.
    pub most: u64,
}

impl Sums {
    #[inline]
    fn add(&mut self, amount: u64, rounds: u64) -> Option<()> {
        let (wide, square) = (u128::from(amount), u128::from(amount) * u128::from(amount));
        let squares = if rounds == 1 { square } else { square.checked_mul(rounds.into())? };
        self.merge(&Sums { sum: wide * u128::from(rounds), squares, most: amount })
    }

    #[inline]
    fn merge(&mut self, other: &Sums) -> Option<()> {
        self.sum = self.sum.checked_add(other.sum)?;
        self.squares = self.squares.checked_add(other.squares)?;
        self.most = self.most.max(other.most);
        Some(())
    }

    pub fn mean(&self, rounds: u64) -> Figure {
        if self.sum == 0 {
            return Figure::sample_share(0, rounds);
        }
        Figure::sample_mean(self.sum as f64, self.squares as f64, rounds)
    }
}

/// Money with a count: a stage and its visits, a label and its hits, a band and its rounds.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Count {
    pub paid: Sums,
    pub times: Sums,
    /// Those in which it happened at all.
    pub rounds: u64,
}

impl Count {
    #[inline]
    fn add(&mut self, ticks: u64, times: u32, rounds: u64) -> Option<()> {
        self.rounds += rounds;
        self.paid.add(ticks, rounds).and(self.times.add(times.into(), rounds))
    }
}

/// Checkpoints hold these fields by their names.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Tally {
    pub ticks_per_bet: u64,
    pub rounds: u64,
    pub capped: u64,
    /// The largest win, and the rounds that paid it.
    pub largest: (u64, u64),
    pub bands: [Count; bands::COUNT],
    pub stages: Vec<Count>,
    pub labels: Vec<Count>,
    /// Rounds by their [`Tally::bucket`].
    pub wins: FxHashMap<u64, u64>,
    /// Where rounds depend on those before them: its independent parts, whose spread gives the errors.
    pub trajectories: Vec<Tally>,
}

/// An amount that the compiler couldn't prove whole goes to the nearest tick, though never to 0.
#[inline]
pub(crate) fn whole(ticks: Ratio) -> u64 {
    ticks.as_whole().unwrap_or_else(|| (ticks.to_f64().round() as i64).max(1)) as u64
}

fn overflow() -> Fault {
    Diagnostic::error(None, "the wins are too large to tally; set `max_win`").into()
}

impl Tally {
    pub fn new(ticks_per_bet: u64, stages: usize, labels: usize) -> Tally {
        let [stages, labels] = [stages, labels].map(|count| vec![Count::default(); count]);
        let (bands, wins) = Default::default();
        Tally {
            ticks_per_bet,
            rounds: 0,
            capped: 0,
            largest: (0, 0),
            bands,
            stages,
            labels,
            wins,
            trajectories: Vec::new(),
        }
    }

    pub fn of_slot(slot: &Slot) -> Tally {
        Tally::new(slot.ticks as u64, slot.stages.len(), slot.labels.len())
    }

    /// A win cut to four significant digits, so that memory doesn't grow with the rounds.
    #[inline]
    pub fn bucket(ticks: u64) -> u64 {
        if ticks < 10_000 { ticks } else { ticks - ticks % 10u64.pow(ticks.ilog10() - 3) }
    }

    /// Rounds that have no stages or labels.
    #[inline]
    pub fn add_wins(&mut self, ticks: u64, capped: bool, rounds: u64) -> Result<(), Fault> {
        self.rounds += rounds;
        self.capped += rounds * u64::from(capped);
        self.saw_largest((ticks, rounds));
        *self.wins.entry(Tally::bucket(ticks)).or_default() += rounds;
        self.bands[bands::index(ticks, self.ticks_per_bet)].add(ticks, 1, rounds).ok_or_else(overflow)
    }

    pub(super) fn add_single_spins(
        &mut self,
        stage: StageId,
        win: Ratio,
        capped: bool,
        rounds: u64,
    ) -> Result<(), Fault> {
        self.stages[stage].add(whole(win), 1, rounds).ok_or_else(overflow)?;
        self.add_wins(whole(win), capped, rounds)
    }

    #[inline]
    pub(super) fn add_round(&mut self, round: &Round) -> Result<(), Fault> {
        for (counts, of_round) in [(&mut self.stages, &round.stages), (&mut self.labels, &round.labels)] {
            for (count, &(paid, times)) in counts.iter_mut().zip(of_round).filter(|(_, (_, times))| *times > 0) {
                count.add(whole(paid), times, 1).ok_or_else(overflow)?;
            }
        }
        self.add_wins(whole(round.win), round.capped, 1)
    }

    #[inline]
    fn saw_largest(&mut self, (ticks, rounds): (u64, u64)) {
        if ticks >= self.largest.0 {
            self.largest = (ticks, rounds + if ticks == self.largest.0 { self.largest.1 } else { 0 });
        }
    }

    pub fn merged(mut self, other: &Tally) -> Result<Tally, Fault> {
        self.rounds += other.rounds;
        self.capped += other.capped;
        self.saw_largest(other.largest);
        self.trajectories.extend_from_slice(&other.trajectories);
        other.wins.iter().for_each(|(&bucket, rounds)| *self.wins.entry(bucket).or_default() += rounds);
        let ours = self.bands.iter_mut().chain(&mut self.stages).chain(&mut self.labels);
        for (ours, theirs) in ours.zip(other.bands.iter().chain(&other.stages).chain(&other.labels)) {
            ours.rounds += theirs.rounds;
            ours.paid.merge(&theirs.paid).and(ours.times.merge(&theirs.times)).ok_or_else(overflow)?;
        }
        Ok(self)
    }

    /// The shares of the rounds, by their bucket.
    pub fn distribution(&self) -> Distribution {
        let mut atoms: Vec<_> =
            self.wins.iter().map(|(&ticks, &rounds)| (ticks, rounds as f64 / self.rounds as f64)).collect();
        atoms.sort_by_key(|&(ticks, _)| ticks);
        Distribution { step: (1, self.ticks_per_bet), atoms, tail: None }
    }

    /// The mean win in bets.
    pub fn mean_win(&self) -> Figure {
        let total = |of: fn(&Sums) -> u128| self.bands.iter().map(|band| of(&band.paid) as f64).sum();
        Figure::sample_mean(total(|sums| sums.sum), total(|sums| sums.squares), self.rounds)
            .scaled(1.0 / self.ticks_per_bet as f64)
    }

    /// In bets. Its standard error comes from the fourth moment, by the delta method.
    fn std_dev(&self) -> Figure {
        let (mean, wins, rounds) = (self.mean_win(), self.distribution(), self.rounds as f64);
        let std_dev = mean.error() * rounds.sqrt();
        let fourth: f64 =
            wins.atoms.iter().map(|&(ticks, share)| share * (wins.bets(ticks) - mean.value).powi(4)).sum();
        let of_variance = ((fourth - std_dev.powi(4)).max(0.0) / rounds).sqrt();
        Figure::simulated(std_dev, if std_dev > 0.0 { of_variance / (2.0 * std_dev) } else { 0.0 })
    }

    /// Its standard error comes from how much each win moves it.
    fn skewness(&self) -> Option<Figure> {
        let wins = self.distribution();
        let (skewness, deviation, mean) = (wins.skewness()?, wins.moment(2).sqrt(), self.mean_win().value);
        let influence = |&(ticks, share): &(u64, f64)| {
            let z = (wins.bets(ticks) - mean) / deviation;
            share * (z.powi(3) - 3.0 * z - skewness * (3.0 * z * z - 1.0) / 2.0).powi(2)
        };
        Some(Figure::simulated(skewness, (wins.atoms.iter().map(influence).sum::<f64>() / self.rounds as f64).sqrt()))
    }

    pub fn rests_on_one_win(&self) -> bool {
        (self.largest.0 as f64).powi(2) > self.bands.iter().map(|band| band.paid.squares as f64).sum::<f64>() / 2.0
    }

    /// The figures that any game has.
    pub fn figures(&self, cost: f64, has_cap: bool) -> ModeFigures {
        let rounds = self.rounds;
        if rounds == 0 {
            return ModeFigures { cost: Some(cost), rounds: Some(0), ..ModeFigures::default() };
        }
        let used = bands::index(self.largest.0, self.ticks_per_bet) + 1;
        let rtp = self.mean_win().scaled(1.0 / cost);
        let note = "One win makes up over half of the variance that was seen, so the errors are themselves unsure. Play more rounds.";
        ModeFigures {
            cost: Some(cost),
            rounds: Some(rounds),
            notes: self.rests_on_one_win().then(|| note.into()).into_iter().collect(),
            rtp_uncapped: (!has_cap).then(|| rtp.clone()),
            rtp: Some(rtp),
            cap_probability: has_cap.then(|| Figure::sample_share(self.capped, rounds)),
            hit_rate: Some(Figure::sample_share(rounds - self.bands[0].times.sum as u64, rounds)),
            std_dev: Some(self.std_dev().scaled(1.0 / cost)),
            skewness: self.skewness(),
            max_win: Some(Figure::simulated(self.largest.0 as f64 / self.ticks_per_bet as f64, 0.0)),
            max_win_probability: Some(Figure::sample_share(self.largest.1, rounds)),
            bands: bands::named(
                self.bands[..used].iter().map(|band| (band.times.mean(rounds), self.rtp_of(band, cost))).collect(),
            ),
            ..ModeFigures::default()
        }
    }

    fn rtp_of(&self, count: &Count, cost: f64) -> Option<Figure> {
        Some(count.paid.mean(self.rounds).scaled(1.0 / (cost * self.ticks_per_bet as f64)))
    }

    pub fn slot_figures(&self, slot: &Slot, mode: &Mode) -> ModeFigures {
        let mut figures = self.as_if_independent(slot, mode);
        super::trajectories::restate_errors(self, slot, mode, &mut figures);
        figures
    }

    pub(super) fn as_if_independent(&self, slot: &Slot, mode: &Mode) -> ModeFigures {
        let cost = mode.cost.to_f64();
        let mut figures = self.figures(cost, slot.max_win.is_some());
        for stage in slot.stages_of(mode).into_iter().filter(|_| self.rounds > 0) {
            let count = &self.stages[stage];
            let (rtp, visits) = (self.rtp_of(count, cost), Some(count.times.mean(self.rounds)));
            let trigger_probability = Some(Figure::sample_share(count.rounds, self.rounds));
            figures.stages.insert(
                slot.stages[stage].name.clone(),
                StageFigures { rtp, visits, trigger_probability, ..StageFigures::default() },
            );
        }
        for label in slot.labels_of(mode).into_iter().map(usize::from).filter(|_| self.rounds > 0) {
            let count = &self.labels[label];
            let (rtp, hits) = (self.rtp_of(count, cost), Some(count.times.mean(self.rounds)));
            let unseen = || {
                format!(
                    "No round paid `{0}`, so the RTP and its error leave that out. `simulate --focus {0}` estimates it.",
                    slot.labels[label]
                )
            };
            figures.notes.extend((count.rounds == 0).then(unseen));
            figures.labels.insert(slot.labels[label].clone(), LabelFigures { rtp, hits });
        }
        figures
    }
}
