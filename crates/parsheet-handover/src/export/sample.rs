//! Choosing the rounds of a slot's mode by strata, and writing their books.

use super::events::{Roles, events};
use super::features::Feature;
use super::refusals;
use super::rows::{Book, ROWS_IN_FRAME, RowKind, Rows, frame};
use super::weights::WinStratum;
use crate::choices::{Pick, ReplayChance};
use crate::mode_setup::ModeSetup;
use crate::nearness::{Aim, Fact, Want};
use crate::rare_rounds::POPULATION;
use crate::tape::Recorder;
use parsheet_model::{Fault, Ratio};
use parsheet_play::Round;
use rayon::prelude::*;

/// About this many natural rounds are played for each row of the table.
const PLAYED_PER_ROW: f64 = 3.0;
/// Anything that would come less often than this among the natural rounds is searched for instead.
const FEWEST_SEEN: f64 = 30.0;
/// For anything rarer than this, any one round will do. Such a round is found far sooner than a typical one.
const NEGLIGIBLE: f64 = 1e-13;
const STARTS: u64 = 4;
const ROUNDS_IN_PART: u64 = 1_500;
const PARTS_AT_ONCE: u64 = 8;

/// A range of wins, a label or a stage that is too rare to be left to natural play.
struct Rarity {
    name: String,
    want: Want,
    /// Its chance in a round, or `None` if no simulation has seen it.
    chance: Option<f64>,
    /// The index of its stratum, if it is a range of wins.
    stratum: Option<usize>,
}

/// The rows of one mode that have been chosen so far.
pub(super) struct BookSampler<'s> {
    setup: &'s ModeSetup<'s>,
    pub strata: &'s mut [WinStratum],
    features: &'s [Feature],
    rows: &'s mut Rows,
    roles: Roles,
    /// The weight of one row of each sample. There is a sample for each rarity, and then for each stratum of natural rounds.
    pub weights: Vec<f64>,
    pub notes: Vec<String>,
    /// What has a chance that is known and not negligible, and yet no round.
    pub not_found: Vec<String>,
}

/// Returns the round's win in hundredths of the bet, or an error if the platform can't hold the round.
pub(super) fn payout(setup: &ModeSetup, round: &Round) -> Result<u64, Fault> {
    if !round.staked.is_zero() {
        return Err(refusals::staked_more(setup.slot, &setup.mode));
    }
    let bets = setup.slot.to_bets(setup.slot.paid(round.win));
    let hundredths = bets.and_then(|bets| bets.mul(Ratio::whole(10))?.as_whole()?.checked_mul(10));
    hundredths.map(|hundredths| hundredths as u64).ok_or_else(|| refusals::off_grid(setup.win(round), Some(setup.slot)))
}

impl<'s> BookSampler<'s> {
    pub fn new(
        setup: &'s ModeSetup,
        strata: &'s mut [WinStratum],
        features: &'s [Feature],
        rows: &'s mut Rows,
    ) -> BookSampler<'s> {
        let (weights, notes, not_found) = Default::default();
        BookSampler { setup, strata, features, rows, roles: Roles::of(setup.slot), weights, notes, not_found }
    }

    fn kind(&self, round: &Round, sample: usize) -> Result<RowKind, Fault> {
        let features = self.features.iter().map(|feature| feature.count_in(round)).collect();
        Ok(RowKind { payout: payout(self.setup, round)?, sample, features })
    }

    /// Lists whatever would come too seldom in `played` natural rounds, starting with the largest wins. A band that a
    /// simulation hasn't seen is sought only above the commonest one, since a gap below that is one in the pays.
    fn rarities(&self, played: f64) -> Vec<Rarity> {
        let commonest =
            (1..self.strata.len()).max_by(|&one, &other| self.strata[one].chance.total_cmp(&self.strata[other].chance));
        let strata = self.strata.iter().enumerate().rev();
        let possible =
            strata.filter(|(at, stratum)| stratum.chance > 0.0 || stratum.odds.is_simulated() && Some(*at) > commonest);
        let of_strata = possible.map(|(at, stratum)| Rarity {
            name: stratum.name.clone(),
            want: Want { fact: Fact::Win, range: stratum.from as f64 / 100.0..=(stratum.to - 1) as f64 / 100.0 },
            chance: Some(stratum.chance).filter(|&chance| chance > 0.0),
            stratum: Some(at),
        });
        let of_features = self.features.iter().map(|feature| Rarity {
            name: feature.name.clone(),
            want: Want::some(feature.fact),
            chance: Some(feature.rate.value).filter(|&chance| chance > 0.0),
            stratum: None,
        });
        of_strata.chain(of_features).filter(|rarity| rarity.chance.unwrap_or(0.0) * played < FEWEST_SEEN).collect()
    }

    fn is_among(&self, rarities: &[Rarity], round: &Round) -> bool {
        rarities.iter().any(|rarity| match rarity.want.fact {
            Fact::Hits(label) => round.labels[usize::from(label)].1 > 0,
            Fact::Visits(stage) => round.stages[stage].1 > 0,
            _ => rarity.want.range.contains(&self.setup.win(round)),
        })
    }

    /// Returns rounds of a rarity, and the search's estimate of its chance, which is 0 if it has none.
    fn rounds_of(&self, rarity: &Rarity, number: u64, wanted: usize) -> Result<(Vec<Vec<Pick>>, f64), Fault> {
        let (setup, aim) = (self.setup, Aim::new(self.setup, vec![rarity.want.clone()]));
        if rarity.chance.is_some_and(|chance| chance < NEGLIGIBLE) {
            return Ok((Vec::from_iter(setup.climb(&aim, number, STARTS)?), 0.0));
        }
        // Where the chance is known, the search need only be as large as the rows that are wanted of it.
        let size =
            rarity.chance.map_or(POPULATION[1], |_| wanted.saturating_mul(2).clamp(POPULATION[0], POPULATION[1]));
        let drawn = setup.draw_rare(&aim, 10 + number, size)?;
        // A narrow band may lie where no chain of small changes leads, so a search that leaps is tried too.
        if drawn.0.is_empty() && rarity.chance.is_some() {
            Ok((Vec::from_iter(setup.climb(&aim, number, 4 * STARTS)?), 0.0))
        } else {
            Ok(drawn)
        }
    }

    /// Chooses `count` rounds, the rare ones first, and writes their books.
    pub fn sample(&mut self, count: usize) -> Result<(), Fault> {
        let (setup, is_bought) = (self.setup, self.strata.first().is_some_and(|nothing| nothing.chance < 0.1));
        let played = count as f64 * if is_bought { 1.2 } else { PLAYED_PER_ROW };
        let (mut rarities, mut place) = (self.rarities(played), 0);
        let most_each = count / 4 / rarities.len().max(1);
        while let Some(rarity) = rarities.get(place)
            && !setup.control.is_cancelled()
        {
            setup.control.doing(format!("seeking: {}", rarity.name)).report(place as u64, rarities.len() as u64);
            let (mut rounds, estimate) = self.rounds_of(rarity, place as u64, most_each)?;
            rounds.truncate(most_each.clamp(1, 200));
            if rounds.is_empty() {
                self.notes.push(format!("{}: no such round was found, so the table has none.", rarity.name));
                self.not_found
                    .extend(rarity.chance.filter(|&chance| chance >= NEGLIGIBLE).map(|_| rarity.name.clone()));
                rarities.remove(place);
                continue;
            }
            self.weights.push(rarity.chance.unwrap_or(estimate) / rounds.len() as f64);
            let (mut player, mut chosen) = (setup.player(), Vec::new());
            for picks in rounds {
                let round = player.play(&mut ReplayChance(picks.iter()), &mut ())?;
                // A round that is of an earlier kind too has been counted there.
                chosen.extend((!self.is_among(&rarities[..place], round)).then_some((self.kind(round, place)?, picks)));
            }
            if rarity.chance.is_none() {
                let odds = 1.0 / estimate;
                self.notes.push(format!("{}: no simulated round had this, so its odds of 1 in {odds:.1e} are the search's own rough estimate.", rarity.name));
                rarity
                    .stratum
                    .into_iter()
                    .for_each(|at| (self.strata[at].chance, self.strata[at].mean) = (estimate, None));
            }
            self.write(chosen)?;
            place += 1;
        }
        self.sample_naturally(&rarities, played, count)
    }

    /// Fills the remaining rows with natural rounds that have none of the rarities.
    ///
    /// A round is kept with chance `min(1, level / sqrt(chance of its stratum))`, and is weighted by 1 over that. So
    /// each stratum gets rows by the root of its chance, as far as the played rounds have them. Bisection finds the
    /// `level` at which `played` rounds are expected to fill the table.
    fn sample_naturally(&mut self, rarities: &[Rarity], played: f64, count: usize) -> Result<(), Fault> {
        let (setup, wanted, first) = (self.setup, count.saturating_sub(self.rows.count) as f64, self.weights.len());
        let kept = |level: f64, chance: f64| (level / chance.sqrt().max(f64::MIN_POSITIVE)).min(1.0);
        let rows_at = |level: f64| {
            self.strata.iter().map(|stratum| played * stratum.chance * kept(level, stratum.chance)).sum::<f64>()
        };
        let halve = |(low, high): (f64, f64), _| {
            if rows_at(low.midpoint(high)) < wanted { (low.midpoint(high), high) } else { (low, low.midpoint(high)) }
        };
        let level = (0..60).fold((0.0, 1.0), halve).1;
        let shares: Vec<f64> = self.strata.iter().map(|stratum| kept(level, stratum.chance)).chain([1.0]).collect();
        let in_part = ROUNDS_IN_PART.min((played as u64).div_ceil(PARTS_AT_ONCE));
        let (mut parts, mut rounds) = (0, 0.0);
        while self.rows.count < count && !setup.control.is_cancelled() {
            let part = |part: u64| {
                let (mut recorder, mut chosen) = (Recorder::new(setup, setup.rng(5, part)), Vec::new());
                for _ in 0..in_part {
                    recorder.record(|| ())?;
                    let payout = payout(setup, recorder.round())?;
                    let stratum = self.strata.partition_point(|stratum| stratum.to <= payout);
                    if recorder.rng().unit() < shares[stratum] && !self.is_among(rarities, recorder.round()) {
                        chosen.push((self.kind(recorder.round(), first + stratum)?, recorder.picks().to_vec()));
                    }
                }
                Ok(chosen)
            };
            let chosen = (parts..parts + PARTS_AT_ONCE).into_par_iter().map(part).collect::<Result<Vec<_>, Fault>>()?;
            let (mut chosen, room) = (chosen.into_iter().flatten().collect::<Vec<_>>(), count - self.rows.count);
            rounds += (PARTS_AT_ONCE * in_part) as f64 * (room as f64 / chosen.len() as f64).min(1.0);
            parts += PARTS_AT_ONCE;
            chosen.truncate(room);
            self.write(chosen)?;
            setup.control.report(self.rows.count as u64, count as u64);
        }
        self.weights.extend(shares.iter().map(|share| 1.0 / (share * rounds)));
        Ok(())
    }

    fn write(&mut self, chosen: Vec<(RowKind, Vec<Pick>)>) -> Result<(), Fault> {
        let of_rounds = |(number, rounds): (usize, &[(RowKind, Vec<Pick>)])| {
            let (mut player, mut lines) = (self.setup.player(), Vec::new());
            for ((kind, picks), id) in rounds.iter().zip(self.rows.count + number * ROWS_IN_FRAME + 1..) {
                let round = self.setup.trace(&mut player, picks)?;
                let events = events(self.setup.slot, &self.roles, &round);
                Book { id, payout: kind.payout, events, choices: &round.choices }.write(&mut lines);
            }
            Ok(frame(&lines))
        };
        let frames: Vec<Vec<u8>> =
            chosen.par_chunks(ROWS_IN_FRAME).enumerate().map(of_rounds).collect::<Result<_, Fault>>()?;
        self.rows.add(chosen.into_iter().map(|round| round.0), &frames)
    }
}
