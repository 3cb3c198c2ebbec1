//! The weighted sums of one group of rounds. Checkpoints store these fields by their names.

use parsheet_fast::Event;
use parsheet_model::{Ratio, Slot, StageId};
use parsheet_play::simulate::{Quantity, RoundSums};
use parsheet_stats::bands;
use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};

/// Rounds that have been played one batch after another, independently of every other group's.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Group {
    pub batches: u64,
    /// The rounds that were started.
    pub rounds: u64,
    /// The work done, in the player's simple instructions.
    pub work: u64,
    /// The paths that have reached the cap, whatever their weights.
    pub capped_paths: u64,
    pub(crate) sums: Sums,
    /// The largest win in ticks, and the weight of the paths that won it.
    pub(crate) largest: (f64, f64),
    /// Whether some path couldn't be played on past the cap.
    pub(crate) stops_at_cap: bool,
    /// The sums for the tables of the stages, if the group gathers them.
    #[serde(with = "as_list")]
    pub(crate) tables: FxHashMap<(StageId, Quantity), RoundSums>,
    /// What the round in progress has added to those.
    #[serde(skip)]
    of_round: FxHashMap<(StageId, Quantity), f64>,
}

/// The sums from which every figure follows. Amounts are in ticks.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(crate) struct Sums {
    pub stages: Vec<StageSums>,
    /// The hits and the pay of each label.
    pub labels: Vec<[f64; 2]>,
    /// The weight and the win of the paths that ended in each band.
    pub bands: [[f64; 2]; bands::COUNT],
    /// The weight of the rounds that count, which are all but those that fail a `given`.
    pub rounds: f64,
    pub squares: f64,
    pub cubes: f64,
    pub capped: f64,
    pub staked: f64,
    /// What the rounding of wins has added.
    #[serde(default, skip_serializing_if = "is_zero")]
    pub rounded: f64,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(crate) struct StageSums {
    pub paid: f64,
    pub paid_past_cap: f64,
    pub visits: f64,
    pub visits_past_cap: f64,
    pub first_visits: f64,
    /// The correction from the pauses of this stage, in bets.
    pub correction: f64,
}

fn is_zero(sum: &f64) -> bool {
    *sum == 0.0
}

impl Sums {
    /// Goes over all the sums, in a fixed order.
    pub fn each(&mut self) -> impl Iterator<Item = &mut f64> {
        let Sums { stages, labels, bands, rounds, squares, cubes, capped, staked, rounded } = self;
        let of_stages = stages.iter_mut().flat_map(|stage| {
            let StageSums { paid, paid_past_cap, visits, visits_past_cap, first_visits, correction } = stage;
            [paid, paid_past_cap, visits, visits_past_cap, first_visits, correction]
        });
        of_stages
            .chain(labels.as_flattened_mut())
            .chain(bands.as_flattened_mut())
            .chain([rounds, squares, cubes, capped, staked, rounded])
    }
}

impl Group {
    pub fn new(slot: &Slot) -> Group {
        let (stages, labels) = (vec![StageSums::default(); slot.stages.len()], vec![[0.0; 2]; slot.labels.len()]);
        Group { sums: Sums { stages, labels, ..Sums::default() }, ..Group::default() }
    }

    #[inline(always)]
    pub(crate) fn add(&mut self, event: Event, weight: f64) {
        let sums = &mut self.sums;
        match event {
            Event::RoundStarts => sums.rounds += weight,
            Event::Visit { stage, is_first } => {
                sums.stages[stage].visits += weight;
                sums.stages[stage].first_visits += if is_first { weight } else { 0.0 };
            }
            Event::Paid { stage, ticks } => sums.stages[stage].paid += weight * ticks.to_f64(),
            Event::Luck { stage, bets } => sums.stages[stage].correction -= weight * bets,
            Event::Label { label, ticks } => {
                let [hits, paid] = &mut sums.labels[usize::from(label)];
                (*hits, *paid) = (*hits + weight, *paid + weight * ticks.to_f64());
            }
            Event::Staked(ticks) => sums.staked += weight * ticks.to_f64(),
            Event::PaidPastCap { stage, ticks } => sums.stages[stage].paid_past_cap += weight * ticks.to_f64(),
            Event::VisitPastCap(stage) => sums.stages[stage].visits_past_cap += weight,
            Event::Table(stage, quantity, amount) if amount > 0.0 => {
                *self.of_round.entry((stage, quantity)).or_default() += weight * amount
            }
            Event::Table(..) | Event::TryStarts | Event::TryEnds { .. } => {}
        }
    }

    #[inline(always)]
    pub(crate) fn correct(&mut self, stage: StageId, amount: f64) {
        self.sums.stages[stage].correction += amount;
    }

    /// Adds a path that has ended with this win.
    #[inline(always)]
    pub(crate) fn add_outcome(&mut self, slot: &Slot, mut ticks: f64, is_capped: bool, weight: f64) {
        if slot.round_win.is_some() && ticks > 0.0 {
            let paid = slot.paid(Ratio::new((2.0 * ticks) as i128, 2).unwrap_or_default()).to_f64();
            (self.sums.rounded, ticks) = (self.sums.rounded + weight * (paid - ticks), paid);
        }
        if ticks >= self.largest.0 {
            self.largest = (ticks, weight + if ticks == self.largest.0 { self.largest.1 } else { 0.0 });
        }
        let sums = &mut self.sums;
        if ticks == 0.0 {
            return sums.bands[0][0] += weight;
        }
        // A win that is no whole number of ticks counts as at least one.
        let [paths, won] = &mut sums.bands[bands::index((ticks as u64).max(1), slot.ticks as u64)];
        (*paths, *won) = (*paths + weight, *won + weight * ticks);
        sums.squares += weight * ticks * ticks;
        sums.cubes += weight * ticks * ticks * ticks;
        sums.capped += if is_capped { weight } else { 0.0 };
        self.capped_paths += u64::from(is_capped);
    }

    #[inline(always)]
    pub(crate) fn end_round(&mut self, has_watched: bool) {
        self.rounds += 1;
        if has_watched {
            self.add_tables();
        }
    }

    #[inline(never)]
    fn add_tables(&mut self) {
        for (&key @ (stage, quantity), &amount) in &self.of_round {
            let per = quantity.per().map_or(1.0, |per| self.of_round.get(&(stage, per)).copied().unwrap_or(0.0));
            self.tables.entry(key).or_default().merge(&RoundSums::of_round(amount, per));
        }
        // A map that one large round has grown would slow down all the small ones.
        self.of_round.clear();
        self.of_round.shrink_to(56);
    }
}

/// Stores a map as a sorted list, since the keys of JSON are texts.
mod as_list {
    use super::*;
    use serde::{Deserializer, Serializer};

    type Tables = FxHashMap<(StageId, Quantity), RoundSums>;

    pub fn serialize<S: Serializer>(tables: &Tables, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_seq(tables.iter().collect::<std::collections::BTreeMap<_, _>>())
    }

    pub fn deserialize<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Tables, D::Error> {
        Ok(Vec::deserialize(deserializer)?.into_iter().collect())
    }
}
