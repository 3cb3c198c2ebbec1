//! Finding rounds: by waiting for them, by climbing towards them, or by drawing them as rarely as they come.

use super::Table;
use super::choices::{Given, KINDS, Logged};
use super::nearness::Aim;
use super::tape::{Dealer, Pick, Tape};
use super::trace::Trace;
use crate::engine::usage;
use crate::{Engine, Identity};
use parsheet_model::Fault;
use rayon::prelude::*;
use serde::Serialize;

/// Choices that are made in waiting for a round, and in one climb; so a long round counts for more than a short one.
const WAITED: u64 = 8_000_000;
const CLIMBED: u64 = 1_500_000;
const PARTS: u64 = 16;
/// For drawing rare rounds: so many are kept, this share of them goes on to the next level, and each takes so many steps.
const POPULATION: usize = 600;
const SURVIVORS: usize = POPULATION / 5;
const STEPS: usize = 60;
const MOST_LEVELS: u64 = 60;

/// Which rounds are to be shown.
#[derive(Clone, Debug, Default)]
pub struct RoundRequest {
    pub count: u64,
    pub condition: Option<String>,
    /// For the first spins in turn, from 1.
    pub stops: Vec<Vec<u32>>,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Found {
    /// It is as typical of its kind as any.
    ByPlay,
    ByForcedStops,
    /// It is a possible round, and perhaps an odd one of its kind.
    BySearch,
}

#[derive(Clone, Debug, Serialize)]
pub struct Played<'a> {
    #[serde(flatten)]
    pub identity: Identity,
    pub wanted: u64,
    pub found: Vec<Found>,
    pub rounds: Vec<Trace<'a>>,
}

/// A round with its distance from the aim.
type Near = (f64, Tape);

impl<'a> Engine<'a> {
    pub fn play_rounds(&self, mode: usize, wish: &RoundRequest) -> Result<Played<'a>, Fault> {
        let table = self.table(mode, "shown")?;
        let mut rounds: Vec<(Found, Vec<Pick>)> = Vec::new();
        if wish.stops.is_empty() {
            let aim =
                Aim::new(&table, wish.condition.as_deref().map_or(Ok(Vec::new()), |condition| table.wants(condition))?);
            rounds.extend(table.wait(&aim, wish.count as usize)?.into_iter().map(|picks| (Found::ByPlay, picks)));
            for attempt in rounds.len() as u64..wish.count {
                let Some(picks) = table.climb(&aim, attempt, PARTS)? else { break };
                rounds.push((Found::BySearch, picks));
            }
        }
        for round in (0..wish.count).filter(|_| !wish.stops.is_empty()) {
            rounds.push((Found::ByForcedStops, table.forced(&wish.stops, round)?));
        }
        let traces =
            rounds.iter().map(|(_, picks)| table.trace(&mut table.player(), picks)).collect::<Result<_, _>>()?;
        Ok(Played {
            identity: self.identity(),
            wanted: wish.count,
            found: rounds.iter().map(|round| round.0).collect(),
            rounds: traces,
        })
    }
}

impl Table<'_> {
    fn forced(&self, stops: &[Vec<u32>], round: u64) -> Result<Vec<Pick>, Fault> {
        let (mut given, kind) = (Given::default(), KINDS.iter().position(|kind| *kind == "stops").unwrap_or(0));
        given[kind] = stops.iter().flatten().map(|&stop| stop.into()).collect();
        let mut chance = Logged::new(self, given, 1, self.rng(0, round));
        let is_void = self.player().play(&mut chance, &mut ())?.void;
        let choices = self.choices(&chance.picks);
        let played = choices
            .get("stops")
            .into_iter()
            .flatten()
            .map(|spin| if let super::choices::Name::List(spin) = spin { spin.len() } else { 0 });
        let misfit = stops
            .iter()
            .zip(played.map(Some).chain([None]))
            .enumerate()
            .find(|(_, (given, played))| Some(given.len()) != *played);
        let mistake = match misfit {
            Some((spin, (given, Some(reels)))) => {
                format!("spin {} takes {reels} stops, and not {}", spin + 1, given.len())
            }
            _ if chance.mistake.is_some() => chance.mistake.unwrap_or_default(),
            _ if is_void => "these stops don't meet the mode's `given`".into(),
            Some((spin, _)) => format!("the round has only {spin} spin{} with stops", if spin == 1 { "" } else { "s" }),
            None => return Ok(chance.picks),
        };
        Err(usage(mistake, "give a stop from 1 for each reel, and part spins with `/`, as in `3,17,5,22,9/1,1,1,1,1`"))
    }

    /// Up to so many natural rounds that meet the aim.
    fn wait(&self, aim: &Aim, count: usize) -> Result<Vec<Vec<Pick>>, Fault> {
        let part = |part: u64| {
            let (mut dealer, mut found, mut work) = (Dealer::new(self, self.rng(1, part)), Vec::new(), 0);
            while found.len() < count && work < WAITED / PARTS && !self.control.is_cancelled() {
                let distance = dealer.deal(|| aim.watcher())?.distance(dealer.round());
                found.extend((distance == 0.0).then(|| dealer.picks().to_vec()));
                work += 1 + dealer.picks().len() as u64;
            }
            Ok(found)
        };
        let mut found = Vec::new();
        for parts in [0..1, 1..PARTS] {
            if found.len() < count {
                found.extend(parts.into_par_iter().map(part).collect::<Result<Vec<_>, Fault>>()?.concat());
            }
        }
        found.truncate(count);
        Ok(found)
    }

    /// Changes a few choices at a time, and keeps whatever is no further off. It starts afresh up to `starts` times.
    pub(super) fn climb(&self, aim: &Aim, attempt: u64, starts: u64) -> Result<Option<Vec<Pick>>, Fault> {
        let from = |start: u64| {
            let mut dealer = Dealer::new(self, self.rng(2, attempt * PARTS + start));
            let mut best: Near = (dealer.deal(|| aim.watcher())?.distance(dealer.round()), dealer.tape().clone());
            let (mut work, mut steps) = (0, 0u64);
            while best.0 > 0.0 && work < CLIMBED && !self.control.is_cancelled() {
                // Whole new rounds come first, and now and then later, since no small change may lead into a feature.
                let watcher = if steps < 2_000 || steps % 16 == 0 {
                    Some(dealer.deal(|| aim.watcher())?)
                } else {
                    let (tape, mut watcher) = (best.1.mutated(true, dealer.rng()).0, aim.watcher());
                    dealer.replay(tape, &mut watcher)?.then_some(watcher)
                };
                if let Some(distance) =
                    watcher.map(|watcher| watcher.distance(dealer.round())).filter(|&distance| distance <= best.0)
                {
                    best = (distance, dealer.tape().clone());
                }
                (work, steps) = (work + 10 + dealer.picks().len() as u64, steps + 1);
            }
            Ok::<_, Fault>((best.0 == 0.0).then(|| dealer.picks().to_vec()))
        };
        (0..starts).into_par_iter().map(from).find_map_first(Result::transpose).transpose()
    }

    /// Rounds that meet the aim, nearly as they would come naturally, and an estimate of how often that is.
    ///
    /// This is subset simulation: the nearest rounds are kept, and each is varied by a Markov chain that leaves the natural
    /// law given that nearness as it is.
    pub(super) fn draw_rare(&self, aim: &Aim, purpose: u64) -> Result<(Vec<Vec<Pick>>, f64), Fault> {
        let nearest = |near: &mut Vec<Near>, count: usize| {
            near.sort_by(|one, other| one.0.total_cmp(&other.0));
            near.truncate(count);
        };
        let start = |part: u64| {
            let (mut dealer, mut near, mut rounds, mut work, mut worst) =
                (Dealer::new(self, self.rng(purpose, part)), Vec::new(), 0, 0, f64::MAX);
            while work < WAITED / PARTS / 4 && !self.control.is_cancelled() {
                let distance = dealer.deal(|| aim.watcher())?.distance(dealer.round());
                near.extend((distance < worst).then(|| (distance, dealer.tape().clone())));
                if near.len() == 2 * POPULATION {
                    nearest(&mut near, POPULATION);
                    worst = near[POPULATION - 1].0;
                }
                (rounds, work) = (rounds + 1, work + 1 + dealer.picks().len() as u64);
            }
            Ok((near, rounds))
        };
        let (parts, rounds): (Vec<Vec<Near>>, Vec<u64>) =
            (0..PARTS).into_par_iter().map(start).collect::<Result<Vec<_>, Fault>>()?.into_iter().unzip();
        let mut population = parts.concat();
        nearest(&mut population, POPULATION);
        let mut chance = population.len() as f64 / rounds.iter().sum::<u64>().max(1) as f64;
        for level in (1..=MOST_LEVELS).take_while(|_| !self.control.is_cancelled()) {
            nearest(&mut population, POPULATION);
            let Some(furthest) = population.last().map(|near| near.0) else { break };
            // Where most rounds tie, the level goes just past them.
            let limit = population
                .iter()
                .take(SURVIVORS)
                .map(|near| near.0)
                .rfind(|&distance| distance < furthest)
                .unwrap_or(furthest);
            let seeds = &population[..population.partition_point(|near| near.0 <= limit)];
            chance *= seeds.len() as f64 / population.len() as f64;
            let vary = |place: usize| {
                self.vary(aim, &seeds[place % seeds.len()], limit, self.rng(purpose, (level << 32) + place as u64))
            };
            let picks: Vec<Vec<Pick>>;
            (population, picks) =
                (0..POPULATION).into_par_iter().map(vary).collect::<Result<Vec<_>, Fault>>()?.into_iter().unzip();
            if limit == 0.0 {
                return Ok((picks, chance));
            }
        }
        Ok((Vec::new(), 0.0))
    }

    fn vary(&self, aim: &Aim, seed: &Near, limit: f64, rng: parsheet_play::Rng) -> Result<(Near, Vec<Pick>), Fault> {
        let (mut dealer, mut now) = (Dealer::new(self, rng), seed.clone());
        for _ in 0..STEPS {
            let ((tape, changed), mut watcher) = (now.1.mutated(false, dealer.rng()), aim.watcher());
            let distance = dealer.replay(tape, &mut watcher)?.then(|| watcher.distance(dealer.round()));
            // A word is picked more rarely in a longer round, which the way back must make up for.
            let back = (now.1.length() as f64 / dealer.tape().length().max(1) as f64).powi(changed);
            if let Some(distance) = distance.filter(|&distance| distance <= limit && dealer.rng().unit() < back) {
                now = (distance, dealer.tape().clone());
            }
        }
        dealer.replay(now.1.clone(), &mut ())?;
        Ok((now, dealer.picks().to_vec()))
    }
}
