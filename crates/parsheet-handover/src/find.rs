//! Finding rounds that meet a condition: by forced stops, by natural play or by hill climbing.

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

use rayon::prelude::*;
use serde::Serialize;

/// Natural play stops after about this many choices. Choices are counted so that a long round costs more than a short
/// one.
pub(super) const NATURAL_CHOICES: u64 = 8_000_000;
/// One climb stops after about this many choices.
const CLIMB_CHOICES: u64 = 1_500_000;
pub(super) const PARTS: u64 = 16;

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
pub(super) type Candidate = (f64, Tape);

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
}
