//! Learning the tilts: play, keep the rounds that came nearest, and bend each site towards what those chose.

use super::Search;
use super::goal::{Goal, Scorer};
use super::tilt::{Choices, Chosen, Tilt, Tilted, Tilts};
use parsheet_model::{Fault, Ratio};
use parsheet_play::{Kernels, Player, Rng};
use rayon::prelude::*;
use std::ops::Range;

const ROUNDS: u64 = 20_000;
const MOST_ROUNDS: u64 = 640_000;
const ROUNDS_IN_PART: u64 = 1_000;
const MOST_TURNS: u64 = 60;
/// The share of the rounds that is kept, and the fewest that are worth learning from.
const ELITE: f64 = 0.05;
const FEWEST_ELITE: usize = 150;
/// Turns at the event itself.
const REFINEMENTS: u32 = 6;
/// Every site keeps this much of its true odds and its family's, which bounds what one choice can do to a weight.
const DEFENSIVE: f64 = 0.05;

/// A pilot round: its score, its weight and its win in ticks.
type Trial = (f64, f64, Ratio);

impl Search<'_> {
    /// `None` if the event was never reached. A goal above the largest win is lowered to the largest found.
    pub(super) fn learn(&self, goal: &mut Goal) -> Result<Option<Tilts>, Fault> {
        let (mut tilts, mut level, mut rounds, mut refinements) = (Tilts::default(), f64::MIN, ROUNDS, 0);
        let (mut largest, mut choices) = (Ratio::ZERO, Choices::default());
        for turn in 1..=MOST_TURNS {
            if self.control.is_cancelled() || refinements == REFINEMENTS {
                break;
            }
            self.control.report(turn, MOST_TURNS);
            let explores = refinements == 0;
            let trials = self
                .in_parts(rounds, |part| {
                    self.trials(goal, &tilts, turn, explores, part.map(|round| (round, 0.0)), None)
                })?
                .concat();
            largest = trials.iter().map(|trial| trial.2).fold(largest, Ratio::max);
            let mut scores: Vec<f64> = trials.iter().map(|trial| trial.0).collect();
            scores.sort_by(|one, other| other.total_cmp(one));
            let above = scores.partition_point(|&score| score > level || score == f64::INFINITY);
            if above < FEWEST_ELITE && rounds < MOST_ROUNDS {
                rounds *= 2;
                continue;
            } else if above == 0 {
                let Goal::Win { ticks } = goal else { break };
                // Rounds at the top have been dwelt on, and none has led higher.
                (*ticks, level) = (largest, f64::MIN);
                continue;
            }
            // Where bending gains little, the level still rises far enough to leave most of those above it behind.
            let (events, stride) =
                (scores.partition_point(|&score| score == f64::INFINITY), (above / 4).max(FEWEST_ELITE).min(above));
            level = if events >= FEWEST_ELITE {
                f64::INFINITY
            } else {
                scores[((ELITE * rounds as f64) as usize).min(stride - 1)]
            };
            refinements += u32::from(level == f64::INFINITY);

            // The heaviest few are cut down. That only bends the tilts, whereas one heavy round could undo them.
            let mut elite: Vec<f64> = trials.iter().filter(|trial| trial.0 >= level).map(|trial| trial.1).collect();
            elite.sort_by(|one, other| other.total_cmp(one));
            let heaviest = elite[(elite.len() - 1).isqrt() / 2];
            let weights = || elite.iter().map(|weight| weight.min(heaviest));
            // Scaled so that a turn counts by what its rounds are worth.
            let scale = weights().sum::<f64>() / weights().map(|weight| weight * weight).sum::<f64>();
            let parts = self.in_parts(rounds, |part| {
                let elite = part
                    .filter(|&round| trials[round as usize].0 >= level)
                    .map(|round| (round, trials[round as usize].1.min(heaviest) * scale));
                let mut choices = Choices::default();
                self.trials(goal, &tilts, turn, explores, elite, Some(&mut choices)).map(|_| choices)
            })?;
            // Turns at the event all sample one law, so their choices add up.
            if refinements <= 1 {
                choices.clear();
            }
            parts.into_iter().for_each(|part| add(&mut choices, part));
            tilts = fit(&choices);
        }
        Ok((refinements > 0).then_some(tilts))
    }

    fn in_parts<T: Send>(
        &self,
        rounds: u64,
        work: impl Fn(Range<u64>) -> Result<T, Fault> + Sync,
    ) -> Result<Vec<T>, Fault> {
        let parts = (0..rounds / ROUNDS_IN_PART)
            .into_par_iter()
            .map(|part| work(part * ROUNDS_IN_PART..(part + 1) * ROUNDS_IN_PART));
        parts.collect::<Vec<_>>().into_iter().collect()
    }

    /// Each round has its own generator, so the elite can be played again to note their choices, with a weight each.
    fn trials(
        &self,
        goal: &Goal,
        tilts: &Tilts,
        turn: u64,
        explores: bool,
        rounds: impl Iterator<Item = (u64, f64)>,
        notes: Option<&mut Choices>,
    ) -> Result<Vec<Trial>, Fault> {
        // A kernel skips the rules that can't fire, and so hides how near they came.
        let plain = Kernels::none();
        let needs_rules = matches!(goal, Goal::Label { .. })
            && explores
            && self.mode.entries.possible().all(|(entry, _)| entry.given.is_none());
        let mut player = Player::new(self.slot, self.mode, if needs_rules { &plain } else { self.kernels });
        let mut chance = Tilted::new(tilts, Rng::new(0, 0, 0), explores);
        chance.notes = notes.map(|notes| (notes, 0.0));
        let trial = |(round, weight): (u64, f64)| {
            chance.rng = Rng::new(self.run.seed, self.run.stream.wrapping_add(turn), round);
            chance.notes.iter_mut().for_each(|notes| notes.1 = weight);
            chance.start_round();
            player.start_batch();
            let mut scorer = Scorer::new(self.slot, goal);
            let round = player.play(&mut chance, &mut scorer)?;
            Ok((scorer.score(round), chance.weight, round.win))
        };
        rounds.map(trial).collect()
    }
}

fn add(all: &mut Choices, part: Choices) {
    for (site, chosen) in part {
        let Some(sums) = all.get_mut(&site) else {
            all.insert(site, chosen);
            continue;
        };
        sums.entries.iter_mut().zip(chosen.entries).for_each(|(sum, (_, weight))| sum.1 += weight);
        sums.squares += chosen.squares;
    }
}

/// Families come first, since a site that was seldom seen leans on its family's tilt.
fn fit(choices: &Choices) -> Tilts {
    let mut tilts = Tilts::default();
    for has_family in [false, true] {
        for (site, chosen) in choices.iter().filter(|(site, _)| site.family().is_some() == has_family) {
            let tilt = fit_site(chosen, site.family().and_then(|family| tilts.get(&family)));
            tilts.extend(tilt.map(|tilt| (*site, tilt)));
        }
    }
    tilts
}

/// The site's shares among the elite, shrunk towards what it leans on by as much as their difference may be noise.
fn fit_site(Chosen { entries, squares }: &Chosen, family: Option<&Tilt>) -> Option<Tilt> {
    let total: f64 = entries.iter().map(|(_, weight)| weight).sum();
    let worth = total * total / squares;
    let rows = entries
        .iter()
        .enumerate()
        .map(|(entry, &(chance, weight))| (chance, family.map_or(chance, |tilt| tilt.chances[entry]), weight / total));
    let evidence: f64 = rows
        .clone()
        .filter(|row| row.2 > 0.0)
        .map(|(_, prior, share)| 2.0 * worth * share * (share / prior).ln())
        .sum();
    let noise = entries.iter().filter(|(chance, _)| *chance > 0.0).count() as f64 - 1.0;
    let trust = (1.0 - noise / evidence).min(worth / (worth + 2.0)) * (1.0 - DEFENSIVE);
    let chances = rows.map(|(chance, prior, share)| trust * share + (1.0 - trust) * (prior + chance) / 2.0);
    (evidence > noise + 2.0 * noise.sqrt()).then(|| Tilt::new(chances.collect()))
}
