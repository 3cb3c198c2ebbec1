//! Finding rounds that meet a condition: by natural play, by hill climbing, or by subset simulation.

use crate::choices::Pick;
use crate::given::{ChoiceName, Given};
use crate::instant::InstantSetup;
use crate::logged_chance::LoggedChance;
use crate::mode_setup::{ModeSetup, set_up_mode};
use crate::nearness::Aim;
use crate::tape::{Recorder, Tape};
use crate::trace::Trace;
use parsheet_analysis::{Engines, Identity, usage};
use parsheet_model::Fault;
use parsheet_play::Rng;
use rayon::prelude::*;
use serde::Serialize;

/// Natural play stops after about this many choices. Choices are counted so that a long round costs more than a short
/// one.
const NATURAL_CHOICES: u64 = 8_000_000;
/// One climb stops after about this many choices.
const CLIMB_CHOICES: u64 = 1_500_000;
const PARTS: u64 = 16;
/// Subset simulation keeps from so many to so many rounds at each level. About a fifth of them seed the next.
pub(super) const POPULATION: [usize; 2] = [150, 600];
/// The Markov chain that varies a seed takes so many steps: as many as `CHAIN_CHOICES` allow for rounds of its length.
const STEPS: [usize; 2] = [10, 60];
const CHAIN_CHOICES: usize = 5_000;
const MOST_LEVELS: u64 = 60;
/// Subset simulation gives up after this many levels in a row that came no nearer.
const IDLE_LEVELS: u32 = 4;

/// Which rounds are to be shown.
#[derive(Clone, Debug, Default)]
pub struct RoundRequest {
    pub count: u64,
    pub condition: Option<String>,
    /// The stops to force on the first spins in turn, counted from 1.
    pub stops: Vec<Vec<u32>>,
    /// Whether the rounds show marks and variables, as those of a prototype do.
    pub shows_variables: bool,
}

/// How a round was found.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum HowFound {
    /// The round came in natural play, so it is as typical of its kind as any.
    ByPlay,
    ByForcedStops,
    /// The round was searched for. It is possible, but may be an odd one of its kind.
    BySearch,
}

/// The rounds that were found for a request.
#[derive(Clone, Debug, Serialize)]
pub struct PlayedRounds<'a> {
    #[serde(flatten)]
    pub identity: Identity,
    /// The number of rounds that were asked for.
    pub wanted: u64,
    /// How each of the rounds was found.
    pub found: Vec<HowFound>,
    pub rounds: Vec<Trace<'a>>,
}

/// A round with its distance from the aim.
type Candidate = (f64, Tape);

pub fn play_rounds<'a>(engines: &Engines<'a>, mode: usize, request: &RoundRequest) -> Result<PlayedRounds<'a>, Fault> {
    if let Some(setup) = InstantSetup::of(engines, mode) {
        if !request.stops.is_empty() {
            return Err(usage("an instant game has no stops", "ask for a win, as in `--find \"win >= 100\"`"));
        }
        let (found, rounds) = setup.find(request.count as usize, request.condition.as_deref())?.into_iter().unzip();
        return Ok(PlayedRounds { identity: engines.identity(), wanted: request.count, found, rounds });
    }
    let setup = ModeSetup { shows_variables: request.shows_variables, ..set_up_mode(engines, mode, "shown")? };
    let mut rounds: Vec<(HowFound, Vec<Pick>)> = Vec::new();
    if request.stops.is_empty() {
        let wants = request.condition.as_deref().map_or(Ok(Vec::new()), |condition| setup.wants(condition))?;
        let aim = Aim::new(&setup, wants);
        let natural = setup.find_natural(&aim, request.count as usize)?;
        rounds.extend(natural.into_iter().map(|picks| (HowFound::ByPlay, picks)));
        for attempt in rounds.len() as u64..request.count {
            let Some(picks) = setup.climb(&aim, attempt, PARTS)? else { break };
            rounds.push((HowFound::BySearch, picks));
        }
    }
    for round in (0..request.count).filter(|_| !request.stops.is_empty()) {
        rounds.push((HowFound::ByForcedStops, setup.forced(&request.stops, round)?));
    }
    let traces = rounds.iter().map(|(_, picks)| setup.trace(&mut setup.player(), picks)).collect::<Result<_, _>>()?;
    Ok(PlayedRounds {
        identity: engines.identity(),
        wanted: request.count,
        found: rounds.iter().map(|round| round.0).collect(),
        rounds: traces,
    })
}

impl ModeSetup<'_> {
    /// Plays a round that starts with these stops, and draws its other choices at random.
    fn forced(&self, stops: &[Vec<u32>], round: u64) -> Result<Vec<Pick>, Fault> {
        let given = Given::default().with("stops", stops.iter().flatten().copied());
        let mut rng = self.rng(0, round);
        let mut chance = LoggedChance::new(self, given, 1, &mut rng);
        let is_void = self.player().play(&mut chance, &mut ())?.void;
        let choices = self.choices(&chance.picks);
        let played = choices
            .get("stops")
            .into_iter()
            .flatten()
            .map(|spin| if let ChoiceName::List(spin) = spin { spin.len() } else { 0 });
        let misfit = stops
            .iter()
            .zip(played.map(Some).chain([None]))
            .enumerate()
            .find(|(_, (given, played))| Some(given.len()) != *played);
        let mistake = match misfit {
            Some((spin, (given, Some(reels)))) => {
                format!("spin {} takes {reels} stops, and not {}", spin + 1, given.len())
            }
            _ if chance.given.mistake.is_some() => chance.given.mistake.unwrap_or_default(),
            _ if is_void => "these stops don't meet the mode's `given`".into(),
            Some((spin, _)) => format!("the round has only {spin} spin{} with stops", if spin == 1 { "" } else { "s" }),
            None => return Ok(chance.picks),
        };
        Err(usage(mistake, "give a stop from 1 for each reel, and part spins with `/`, as in `3,17,5,22,9/1,1,1,1,1`"))
    }

    /// Returns up to `count` natural rounds that meet the aim.
    fn find_natural(&self, aim: &Aim, count: usize) -> Result<Vec<Vec<Pick>>, Fault> {
        let part = |part: u64| {
            let (mut recorder, mut found, mut work) = (Recorder::new(self, self.rng(1, part)), Vec::new(), 0);
            while found.len() < count && work < NATURAL_CHOICES / PARTS && !self.control.is_cancelled() {
                let distance = recorder.record(|| aim.tracker())?.distance(recorder.round());
                found.extend((distance == 0.0).then(|| recorder.picks().to_vec()));
                work += 1 + recorder.picks().len() as u64;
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

    /// Searches for one round that meets the aim. It changes a few choices at a time, and keeps any round that is no
    /// further off. It starts afresh up to `starts` times.
    pub(super) fn climb(&self, aim: &Aim, attempt: u64, starts: u64) -> Result<Option<Vec<Pick>>, Fault> {
        let from = |start: u64| {
            let mut recorder = Recorder::new(self, self.rng(2, attempt * PARTS + start));
            let mut best: Candidate =
                (recorder.record(|| aim.tracker())?.distance(recorder.round()), recorder.tape().clone());
            let (mut work, mut steps) = (0, 0u64);
            while best.0 > 0.0 && work < CLIMB_CHOICES && !self.control.is_cancelled() {
                // Fresh rounds are tried first, and again at intervals, since no small change may lead into a feature.
                let tracker = if steps < 2_000 || steps % 16 == 0 {
                    Some(recorder.record(|| aim.tracker())?)
                } else {
                    let (tape, mut tracker) = (best.1.mutated(true, recorder.rng()).0, aim.tracker());
                    recorder.replay(tape, &mut tracker)?.then_some(tracker)
                };
                if let Some(distance) =
                    tracker.map(|tracker| tracker.distance(recorder.round())).filter(|&distance| distance <= best.0)
                {
                    best = (distance, recorder.tape().clone());
                }
                (work, steps) = (work + 10 + recorder.picks().len() as u64, steps + 1);
            }
            Ok::<_, Fault>((best.0 == 0.0).then(|| recorder.picks().to_vec()))
        };
        (0..starts).into_par_iter().map(from).find_map_first(Result::transpose).transpose()
    }

    /// Returns rounds that meet the aim, nearly as they would come naturally, and an estimate of their chance.
    ///
    /// The method is subset simulation. At each level of `size` rounds, those within a smaller distance of the aim are kept. Each
    /// is varied by a Markov chain that preserves the natural law of rounds within that distance. The chance is the
    /// product of the shares that were kept, down to a distance of 0.
    pub(super) fn draw_rare(&self, aim: &Aim, purpose: u64, size: usize) -> Result<(Vec<Vec<Pick>>, f64), Fault> {
        let nearest = |near: &mut Vec<Candidate>, count: usize| {
            near.sort_by(|one, other| one.0.total_cmp(&other.0));
            near.truncate(count);
        };
        let start = |part: u64| {
            let (mut recorder, mut near, mut rounds, mut work, mut worst) =
                (Recorder::new(self, self.rng(purpose, part)), Vec::new(), 0, 0, f64::MAX);
            while work < NATURAL_CHOICES / PARTS / 4 * size as u64 / POPULATION[1] as u64
                && !self.control.is_cancelled()
            {
                let distance = recorder.record(|| aim.tracker())?.distance(recorder.round());
                near.extend((distance < worst).then(|| (distance, recorder.tape().clone())));
                if near.len() == 2 * size {
                    nearest(&mut near, size);
                    worst = near[size - 1].0;
                }
                (rounds, work) = (rounds + 1, work + 1 + recorder.picks().len() as u64);
            }
            Ok((near, rounds))
        };
        let (parts, rounds): (Vec<Vec<Candidate>>, Vec<u64>) =
            (0..PARTS).into_par_iter().map(start).collect::<Result<Vec<_>, Fault>>()?.into_iter().unzip();
        let mut population = parts.concat();
        nearest(&mut population, size);
        let mut chance = population.len() as f64 / rounds.iter().sum::<u64>().max(1) as f64;
        let (mut last_limit, mut idle) = (f64::INFINITY, 0);
        for level in (1..=MOST_LEVELS).take_while(|_| !self.control.is_cancelled()) {
            nearest(&mut population, size);
            let Some(furthest) = population.last().map(|near| near.0) else { break };
            // Where most rounds tie, the level goes just past them.
            let mut distances = population.iter().take(size / 5).map(|near| near.0);
            let limit = distances.rfind(|&distance| distance < furthest).unwrap_or(furthest);
            let seeds = &population[..population.partition_point(|near| near.0 <= limit)];
            chance *= seeds.len() as f64 / population.len() as f64;
            (idle, last_limit) = (if limit < last_limit { 0 } else { idle + 1 }, limit);
            if idle == IDLE_LEVELS {
                break;
            }
            let length = seeds.iter().map(|seed| seed.1.length()).sum::<usize>().div_ceil(seeds.len()).max(1);
            let steps = (CHAIN_CHOICES / length).clamp(STEPS[0], STEPS[1]);
            let vary = |place: usize| {
                self.vary(
                    aim,
                    &seeds[place % seeds.len()],
                    (limit, steps),
                    self.rng(purpose, (level << 32) + place as u64),
                )
            };
            let picks: Vec<Vec<Pick>>;
            (population, picks) =
                (0..size).into_par_iter().map(vary).collect::<Result<Vec<_>, Fault>>()?.into_iter().unzip();
            if limit == 0.0 {
                return Ok((picks, chance));
            }
        }
        Ok((Vec::new(), 0.0))
    }

    /// Runs a Metropolis chain from `seed`, among the rounds within `limit` of the aim. A step redraws `k` words of the
    /// tape, and one that stays within the limit is accepted with chance `(length before / length after)^k`.
    fn vary(
        &self,
        aim: &Aim,
        seed: &Candidate,
        (limit, steps): (f64, usize),
        rng: Rng,
    ) -> Result<(Candidate, Vec<Pick>), Fault> {
        let (mut recorder, mut now) = (Recorder::new(self, rng), seed.clone());
        for _ in 0..steps {
            let ((tape, changed), mut tracker) = (now.1.mutated(false, recorder.rng()), aim.tracker());
            let distance = recorder.replay(tape, &mut tracker)?.then(|| tracker.distance(recorder.round()));
            // A word is picked more rarely in a longer round, which the way back must make up for.
            let back = (now.1.length() as f64 / recorder.tape().length().max(1) as f64).powi(changed);
            if let Some(distance) = distance.filter(|&distance| distance <= limit && recorder.rng().unit() < back) {
                now = (distance, recorder.tape().clone());
            }
        }
        recorder.replay(now.1.clone(), &mut ())?;
        Ok((now, recorder.picks().to_vec()))
    }
}
