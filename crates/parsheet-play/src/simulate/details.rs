//! The tables that describe the mechanics, counted by watching the plain player with the cap taken off.

use super::{Control, Run, Tally};
use crate::observer::Multipliers;
use crate::plain::{Award, Spin};
use crate::{Kernels, Observer, Player, Rng};
use parsheet_model::{Combination, Fault, Mode, Ratio, Slot, StageId};
use parsheet_stats::{
    CascadeFigures, CombinationFigures, CountChance, Distribution, Figure, HoldFigures, ModeFigures, StageFigures,
    WIN_LEVELS, WinFigures, WinPercentile, bands,
};
use rayon::prelude::*;
use std::collections::BTreeMap;

/// A batch ends with the round in which it passes this many spins, since a round's work varies a thousandfold.
const SPINS_IN_BATCH: u64 = 10_000;

/// Something that a stage adds up.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Quantity {
    /// These are summed over a round.
    RulePaid(usize),
    Paid(Combination),
    DropPaid(u32),
    /// These, over a spin.
    Hits(Combination),
    Drops(u32),
    CutShort,
    LadderTop,
    /// These, over a visit.
    Spins,
    VisitWin,
    Band(usize),
    /// By its bucket.
    Won(u64),
    Started(u32),
    Ended(u32),
    Respins(u32),
    FullBoard,
}

type Key = (StageId, Quantity);

#[derive(Clone, Default)]
pub struct Details {
    pub rounds: u64,
    /// By stage.
    pub visits: Vec<u64>,
    pub spins: Vec<u64>,
    /// Sums, and sums of squares.
    sums: BTreeMap<Key, (f64, f64)>,
}

/// Plays about `run.rounds` spins, in whole rounds.
pub fn details(slot: &Slot, mode: &Mode, run: Run, control: &Control) -> Result<Details, Fault> {
    let (slot, kernels) = (&Slot { max_win: None, ..slot.clone() }, Kernels::none());
    let blank = Details { visits: vec![0; slot.stages.len()], spins: vec![0; slot.stages.len()], ..Details::default() };
    // Each batch starts from a reset, so with state they are long.
    let spins = if slot.carries(mode) { run.rounds.div_ceil(2).max(SPINS_IN_BATCH) } else { SPINS_IN_BATCH };
    let batch = |batch: u64| {
        let (mut player, mut rng) = (Player::new(slot, mode, &kernels), Rng::new(run.seed, run.stream, batch));
        let mut watcher = Watcher { slot, details: blank.clone(), awards: Vec::new(), round: BTreeMap::new(), work: 0 };
        while watcher.work < spins && !control.is_cancelled() {
            player.play(&mut rng, &mut watcher)?;
            watcher.round_ends();
        }
        Ok(watcher.details)
    };
    let batches: Vec<Details> =
        (0..run.rounds.div_ceil(spins)).into_par_iter().map(batch).collect::<Result<_, Fault>>()?;
    Ok(batches.iter().fold(blank.clone(), Details::merged))
}

struct Watcher<'a> {
    slot: &'a Slot,
    details: Details,
    /// Of the spin in progress.
    awards: Vec<(usize, Option<u32>, Award)>,
    /// Of the round in progress, in bets.
    round: BTreeMap<Key, f64>,
    work: u64,
}

impl Watcher<'_> {
    fn round_ends(&mut self) {
        (self.details.rounds, self.work) = (self.details.rounds + 1, self.work + 1);
        std::mem::take(&mut self.round).into_iter().for_each(|(key, paid)| self.details.add(key, paid));
    }
}

impl Observer for Watcher<'_> {
    fn spin_starts(&mut self) {
        self.awards.clear();
        self.work += 1;
    }

    fn award(&mut self, rule: usize, drop: Option<u32>, award: &Award) {
        self.awards.push((rule, drop, award.clone()));
    }

    fn spin_ends(&mut self, stage: StageId, spin: &Spin, multipliers: &Multipliers) {
        let rules = self.slot.stages[stage].as_spin().expect("only spin stages spin");
        let (cascade, mut hits) = (rules.cascade.as_ref(), BTreeMap::new());
        for &(rule, drop, ref award) in &self.awards {
            let factors = [award.amount, self.slot.win_rules[rule].unit].into_iter();
            let bets: f64 = factors.chain(multipliers.on(self.slot, rules, rule, drop)).map(Ratio::to_f64).product();
            let combination = Combination { rule, winner: award.winner, count: award.step };
            *hits.entry(combination).or_default() += award.hits as f64;
            for quantity in
                [Quantity::RulePaid(rule), Quantity::Paid(combination)].into_iter().chain(drop.map(Quantity::DropPaid))
            {
                *self.round.entry((stage, quantity)).or_default() += bets;
            }
        }
        let details = &mut self.details;
        details.spins[stage] += 1;
        hits.into_iter().for_each(|(combination, hits)| details.add((stage, Quantity::Hits(combination)), hits));
        if let Some(cascade) = cascade {
            let at_top = cascade.ladder.top().is_some_and(|top| multipliers.first_rung + spin.drops >= top);
            details.add((stage, Quantity::Drops(spin.drops)), 1.0);
            details.add((stage, Quantity::CutShort), (spin.chain.len() > spin.drops as usize).into());
            details.add((stage, Quantity::LadderTop), at_top.into());
        }
    }

    fn visit_ends(&mut self, stage: StageId, spins: u32, paid: Ratio) {
        let details = &mut self.details;
        details.visits[stage] += 1;
        details.add((stage, Quantity::Spins), spins.into());
        details.add((stage, Quantity::VisitWin), paid.to_f64() / self.slot.ticks as f64);
        let ticks = paid.floor().max(paid.ceil().min(1)) as u64;
        details.add((stage, Quantity::Band(bands::index(ticks, self.slot.ticks as u64))), 1.0);
        details.add((stage, Quantity::Won(Tally::bucket(ticks))), 1.0);
        if self.slot.stages[stage].as_hold().is_some() {
            details.add((stage, Quantity::Respins(spins)), 1.0);
        }
    }

    fn hold_starts(&mut self, stage: StageId, held: u32) {
        self.details.add((stage, Quantity::Started(held)), 1.0);
    }

    fn hold_ends(&mut self, stage: StageId, held: u32, empty: u32) {
        self.details.add((stage, Quantity::Ended(held)), 1.0);
        self.details.add((stage, Quantity::FullBoard), (empty == 0).into());
    }
}

impl Details {
    fn add(&mut self, key: Key, amount: f64) {
        let (sum, squares) = self.sums.entry(key).or_default();
        (*sum, *squares) = (*sum + amount, *squares + amount * amount);
    }

    fn merged(mut self, other: &Details) -> Details {
        self.rounds += other.rounds;
        let counts = self.visits.iter_mut().chain(&mut self.spins);
        counts.zip(other.visits.iter().chain(&other.spins)).for_each(|(ours, theirs)| *ours += theirs);
        for (&key, more) in &other.sums {
            let (sum, squares) = self.sums.entry(key).or_default();
            (*sum, *squares) = (*sum + more.0, *squares + more.1);
        }
        self
    }

    pub fn figures(&self, slot: &Slot, mode: &Mode) -> ModeFigures {
        let visited = (0..slot.stages.len()).filter(|&stage| self.visits[stage] > 0);
        let stages =
            visited.map(|stage| (slot.stages[stage].name.clone(), self.of_stage(slot, stage, mode.cost.to_f64())));
        ModeFigures { stages: stages.collect(), ..ModeFigures::default() }
    }

    fn of_stage(&self, slot: &Slot, stage: StageId, cost: f64) -> StageFigures {
        let mean = |quantity: Quantity, over: u64| {
            let (sum, squares) = self.sums.get(&(stage, quantity)).copied().unwrap_or_default();
            // What was never seen isn't known to be impossible.
            if sum == 0.0 {
                Figure::sample_share(0, over.max(1))
            } else {
                Figure::sample_mean(sum, squares, over.max(1))
            }
        };
        let (visits, spins) = (self.visits[stage], self.spins[stage]);
        let rtp = |quantity| mean(quantity, self.rounds).scaled(1.0 / cost);
        let seen = |kind: &dyn Fn(u32) -> Quantity| {
            let keys = self.sums.range((stage, kind(0))..=(stage, kind(u32::MAX))).map(|((_, quantity), _)| *quantity);
            keys.map(|quantity| match quantity {
                Quantity::Drops(n)
                | Quantity::DropPaid(n)
                | Quantity::Started(n)
                | Quantity::Ended(n)
                | Quantity::Respins(n) => n,
                Quantity::Band(band) => band as u32,
                _ => 0,
            })
            .collect::<Vec<u32>>()
        };
        let chances = |kind: &dyn Fn(u32) -> Quantity, over| {
            seen(kind).into_iter().map(|count| CountChance { count, probability: mean(kind(count), over) }).collect()
        };
        let up_to_last = |kind: &dyn Fn(u32) -> Quantity| 0..seen(kind).last().map_or(0, |last| last + 1);
        let band = |band: u32| Quantity::Band(band as usize);
        let won = self.sums.range((stage, Quantity::Won(0))..=(stage, Quantity::Won(u64::MAX)));
        let atoms =
            won.filter_map(
                |(key, (count, _))| {
                    if let Quantity::Won(ticks) = key.1 { Some((ticks, count / visits as f64)) } else { None }
                },
            );
        let wins = Distribution { step: (1, slot.ticks as u64), atoms: atoms.collect(), tail: None };
        let percentile = |level: f64| Some(WinPercentile { level, win: wins.sample_quantile(level, visits)? });
        let mut figures = StageFigures {
            percentiles: WIN_LEVELS.into_iter().map_while(percentile).collect(),
            mean_spins: Some(mean(Quantity::Spins, visits)),
            mean_win: Some(mean(Quantity::VisitWin, visits)),
            bands: bands::named(up_to_last(&band).map(|index| (mean(band(index), visits), None)).collect()),
            ..StageFigures::default()
        };
        let Some(rules) = slot.stages[stage].as_spin() else {
            figures.hold_and_win = HoldFigures {
                starting_counts: chances(&Quantity::Started, visits),
                final_counts: chances(&Quantity::Ended, visits),
                respins: chances(&Quantity::Respins, visits),
                full_board: Some(mean(Quantity::FullBoard, visits)),
            };
            return figures;
        };
        for &rule in &rules.wins {
            let row = |(combination, pay): (Combination, Ratio)| CombinationFigures {
                symbol: slot.combination_name(combination),
                count: combination.count,
                pay: pay.to_f64(),
                hits: mean(Quantity::Hits(combination), spins),
                rtp: rtp(Quantity::Paid(combination)),
            };
            let (combinations, lines) =
                (slot.combinations(rule).map(row).collect(), slot.win_rules[rule].lines().map(<[_]>::len));
            figures.wins.insert(
                slot.win_rules[rule].name.clone(),
                WinFigures::new(rtp(Quantity::RulePaid(rule)), combinations, lines),
            );
        }
        if let Some(cascade) = &rules.cascade {
            figures.cascade = CascadeFigures {
                chain_lengths: chances(&Quantity::Drops, spins),
                drop_rtps: up_to_last(&Quantity::DropPaid).map(|drop| rtp(Quantity::DropPaid(drop))).collect(),
                max_drops_reached: Some(mean(Quantity::Drops(cascade.max_drops), spins)),
                cut_short: Some(mean(Quantity::CutShort, spins)),
                ladder_top_reached: cascade
                    .ladder
                    .top()
                    .filter(|&top| top > 0)
                    .map(|_| mean(Quantity::LadderTop, spins)),
                ..CascadeFigures::default()
            };
        }
        figures
    }
}
