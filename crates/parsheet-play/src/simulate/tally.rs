//! What a simulation counts, in whole ticks.

use super::memory::Stretches;
use crate::round::{Round, whole};
use parsheet_model::{Diagnostic, Fault, Ratio, Slot, StageId, TickRounding};
use parsheet_stats::{Distribution, Figure, bands};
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
    /// The number of rounds in which it happened at all.
    pub rounds: u64,
    /// What rounding took from `paid`. A label's share of a pay may be any part of a tick, however whole the pay is.
    #[serde(default, skip_serializing_if = "Remainders::is_zero")]
    remainders: Remainders,
}

/// What rounding to ticks took from a sum and from its squares, in 2^-32 of a tick. They are whole numbers, so that
/// they add up alike in any order.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
struct Remainders {
    sum: i128,
    squares: i128,
}

impl Remainders {
    const PARTS_OF_TICK: f64 = (1u64 << 32) as f64;

    fn is_zero(&self) -> bool {
        *self == Remainders::default()
    }

    #[cold]
    fn of(ticks: Ratio, rounds: u64) -> Option<Remainders> {
        let (true_ticks, tallied) = (ticks.to_f64(), whole(ticks) as f64);
        let parts = (true_ticks - tallied) * Self::PARTS_OF_TICK;
        let of_all = |of_one: f64| (of_one.round() as i128).checked_mul(rounds.into());
        Some(Remainders { sum: of_all(parts)?, squares: of_all(parts * (true_ticks + tallied))? })
    }

    fn merge(&mut self, other: &Remainders) -> Option<()> {
        (self.sum, self.squares) = (self.sum.checked_add(other.sum)?, self.squares.checked_add(other.squares)?);
        Some(())
    }
}

impl Count {
    /// Gives the sum of what was paid in each round and the sum of its squares, with the parts of ticks.
    pub fn paid_unrounded(&self) -> (f64, f64) {
        let with = |whole: u128, parts: i128| whole as f64 + parts as f64 / Remainders::PARTS_OF_TICK;
        (with(self.paid.sum, self.remainders.sum), with(self.paid.squares, self.remainders.squares))
    }

    fn is_zero(&self) -> bool {
        self.rounds == 0
    }

    /// Adds the amount of so many rounds, which may be any part of a tick.
    #[inline]
    fn add_unrounded(&mut self, ticks: Ratio, times: u32, rounds: u64) -> Option<()> {
        if ticks.as_whole().is_none() {
            self.remainders.merge(&Remainders::of(ticks, rounds)?)?;
        }
        self.add(whole(ticks), times, rounds)
    }

    #[inline]
    fn add(&mut self, ticks: u64, times: u32, rounds: u64) -> Option<()> {
        self.rounds += rounds;
        self.paid.add(ticks, rounds).and(self.times.add(times.into(), rounds))
    }
}

/// The counts and sums of many rounds. Checkpoints store these fields by their names.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Tally {
    pub ticks_per_bet: u64,
    pub rounds: u64,
    /// The number of rounds that reached the cap.
    pub capped: u64,
    /// The largest win in ticks, and the number of rounds that paid it.
    pub largest: (u64, u64),
    pub bands: [Count; bands::COUNT],
    pub stages: Vec<Count>,
    pub labels: Vec<Count>,
    /// What rules staked on top of the mode's cost.
    #[serde(default, skip_serializing_if = "Count::is_zero")]
    pub staked: Count,
    /// For a slot that rounds its wins, what that added to each round, plus one unit so that it is never below 0.
    #[serde(default, skip_serializing_if = "Count::is_zero")]
    pub rounded: Count,
    /// The rounding that is applied to the wins that are added.
    #[serde(skip)]
    pub(super) rounding: Option<TickRounding>,
    /// The number of rounds in each [`Tally::bucket`].
    pub wins: FxHashMap<u64, u64>,
    /// The tally of each independent player, where rounds depend on those before them. Their spread gives the errors.
    pub trajectories: Vec<Tally>,
    /// What shows whether such a player's tally stands for the long run. Files of release 0.1 don't have it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(super) settling: Option<Box<Settling>>,
}

/// What one player records to show whether the rounds that were counted stand for the long run.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(super) struct Settling {
    /// A tally of as many rounds of the same sitting, starting a random number of rounds later.
    ///
    /// All players start from a reset, so a regular meter keeps them in step, and they share one bias. The shifts put
    /// them out of step.
    pub shifted: Tally,
    /// The stretches of each variable, in the order in which `StateMemory` lists them.
    pub stretches: Vec<Stretches>,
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
            staked: Count::default(),
            rounded: Count::default(),
            rounding: None,
            wins,
            trajectories: Vec::new(),
            settling: None,
        }
    }

    pub fn of_slot(slot: &Slot) -> Tally {
        Tally { rounding: slot.win_rounding(), ..Tally::new(slot.ticks as u64, slot.stages.len(), slot.labels.len()) }
    }

    /// A win cut to four significant digits, so that memory doesn't grow with the rounds.
    #[inline]
    pub fn bucket(ticks: u64) -> u64 {
        if ticks < 10_000 { ticks } else { ticks - ticks % 10u64.pow(ticks.ilog10() - 3) }
    }

    /// Gives the largest win that falls in a bucket.
    pub fn bucket_top(bucket: u64) -> u64 {
        if bucket < 10_000 { bucket } else { bucket.saturating_add(10u64.pow(bucket.ilog10() - 3) - 1) }
    }

    /// Adds rounds that each won `ticks`, without counting any stage or label.
    #[inline]
    pub fn add_wins(&mut self, ticks: u64, capped: bool, rounds: u64) -> Result<(), Fault> {
        self.rounds += rounds;
        self.capped += rounds * u64::from(capped);
        self.saw_largest((ticks, rounds));
        *self.wins.entry(Tally::bucket(ticks)).or_default() += rounds;
        self.bands[bands::index(ticks, self.ticks_per_bet)].add(ticks, 1, rounds).ok_or_else(overflow)
    }

    /// Adds rounds that each visited only this stage, and won this without any label.
    pub fn add_single_spins(&mut self, stage: StageId, win: Ratio, capped: bool, rounds: u64) -> Result<(), Fault> {
        self.stages[stage].add(whole(win), 1, rounds).ok_or_else(overflow)?;
        self.add_as_paid(win, capped, rounds)
    }

    #[inline]
    pub fn add_round(&mut self, round: &Round) -> Result<(), Fault> {
        self.add_rounds(round, 1)
    }

    /// Adds so many rounds that all went alike.
    #[inline(always)]
    pub(super) fn add_rounds(&mut self, round: &Round, rounds: u64) -> Result<(), Fault> {
        for (count, &(paid, times)) in self.stages.iter_mut().zip(&round.stages).filter(|(_, (_, times))| *times > 0) {
            count.add(whole(paid), times, rounds).ok_or_else(overflow)?;
        }
        for (count, &(paid, times)) in self.labels.iter_mut().zip(&round.labels).filter(|(_, (_, times))| *times > 0) {
            count.add_unrounded(paid, times, rounds).ok_or_else(overflow)?;
        }
        if !round.staked.is_zero() {
            self.staked.add_unrounded(round.staked, 1, rounds).ok_or_else(overflow)?;
        }
        self.add_as_paid(round.win, round.capped, rounds)
    }

    /// Adds the wins of rounds, rounded as the slot says.
    #[inline(always)]
    fn add_as_paid(&mut self, win: Ratio, capped: bool, rounds: u64) -> Result<(), Fault> {
        let Some(rounding) = self.rounding else { return self.add_wins(whole(win), capped, rounds) };
        let paid = rounding.of(win);
        let added = Ratio::whole((paid + rounding.unit) as i64).sub(win).ok_or_else(overflow)?;
        self.rounded.add_unrounded(added, 1, rounds).ok_or_else(overflow)?;
        self.add_wins(paid, capped, rounds)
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
        let ours = self
            .bands
            .iter_mut()
            .chain(&mut self.stages)
            .chain(&mut self.labels)
            .chain([&mut self.staked, &mut self.rounded]);
        for (ours, theirs) in ours
            .zip(other.bands.iter().chain(&other.stages).chain(&other.labels).chain([&other.staked, &other.rounded]))
        {
            ours.rounds += theirs.rounds;
            ours.remainders.merge(&theirs.remainders).ok_or_else(overflow)?;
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

    /// Whether the largest win makes up more than half of the sum of the squares of all wins.
    pub fn rests_on_one_win(&self) -> bool {
        (self.largest.0 as f64).powi(2) > self.wins_summed().squares as f64 / 2.0
    }

    /// The wins of all the rounds, in ticks.
    pub fn wins_summed(&self) -> Sums {
        let total = |of: fn(&Sums) -> u128| self.bands.iter().map(|band| of(&band.paid)).fold(0, u128::saturating_add);
        Sums { sum: total(|sums| sums.sum), squares: total(|sums| sums.squares), most: self.largest.0 }
    }
}
