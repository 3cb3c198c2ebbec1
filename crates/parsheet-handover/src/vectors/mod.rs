//! Test vectors: a few rounds that between them have every pay, rule and label, and that catch a server's likely mistakes.
//!
//! First each mode's `items` are covered from a reset, and then from other states and with other decisions. Last, each of
//! the `mistakes` is made in the model, and `catch` looks for a round that shows it.

mod catch;
mod expressions;
mod items;
mod mistakes;

use crate::choices::Pick;
use crate::instant::InstantSetup;
use crate::mode_setup::{ModeSetup, set_up_mode};
use crate::nearness::Aim;
use crate::tape::Recorder;
use crate::trace::Trace;
use indexmap::IndexSet;
use items::CoverItem;
use parsheet_analysis::{Engines, Identity};
use parsheet_load::Draft;
use parsheet_model::{Fault, Mode};
use parsheet_play::{Carried, Player};
use rayon::prelude::*;
use serde::Serialize;
use std::path::{Path, PathBuf};

/// At least this many natural rounds are looked through before anything is searched for.
const NATURAL_ROUNDS: u64 = 5_000;
/// A search for one item starts afresh up to this many times.
const STARTS: u64 = 4;
/// The states that rounds start from are picked from so many rounds in a row.
const ROUNDS_FOR_STATES: usize = 20_000;
const MOST_STATES: usize = 6;

/// A summary of the file of test vectors that was written.
#[derive(Clone, Debug, Serialize)]
pub struct Vectors {
    #[serde(flatten)]
    pub identity: Identity,
    pub file: PathBuf,
    pub vectors: usize,
    pub covered: usize,
    /// The items that no vector has, because they are impossible or too hard to find.
    pub uncovered: Vec<String>,
    /// The number of mistakes that were made in the model, and that some vector shows.
    pub mistakes_caught: usize,
    /// The mistakes that no round was found to show.
    pub mistakes_not_caught: Vec<String>,
}

#[derive(Serialize)]
struct Vector<'a> {
    id: usize,
    /// The items that this vector has, and no vector before it.
    covers: Vec<String>,
    #[serde(flatten)]
    round: Trace<'a>,
}

/// A mode with a state to start from and a way to decide, and the rounds of it that are vectors.
struct Situation<'a> {
    mode: usize,
    setup: ModeSetup<'a>,
    rounds: Vec<Vec<Pick>>,
}

/// The file of vectors while it is being written.
struct VectorFile {
    draft: Draft,
    count: usize,
    covered: IndexSet<String>,
}

impl VectorFile {
    /// Writes a round if it has one of these items that no vector has yet, or else if it `is_wanted`. Says whether it did.
    fn offer(&mut self, round: Trace, items: impl IntoIterator<Item = String>, is_wanted: bool) -> Result<bool, Fault> {
        let covers: Vec<String> = items.into_iter().filter(|item| self.covered.insert(item.clone())).collect();
        if !is_wanted && covers.is_empty() {
            return Ok(false);
        }
        self.count += 1;
        let vector = Vector { id: self.count, covers, round };
        self.draft.append((serde_json::to_string(&vector).unwrap_or_default() + "\n").as_bytes()).and(Ok(true))
    }

    /// Adds `extra` natural rounds of a situation, and rounds for the items that no vector has yet. Returns the names of the
    /// items that are still open.
    fn cover(&mut self, Situation { setup, rounds, .. }: &mut Situation, extra: u64) -> Result<Vec<String>, Fault> {
        let (mut open, mut player, mut recorder) =
            (setup.items(), setup.player(), Recorder::new(setup, setup.rng(3, 0)));
        let mut offer = |picks: &[Pick], open: &mut Vec<CoverItem>, is_wanted: bool| {
            let round = setup.trace(&mut player, picks)?;
            open.retain(|(name, _)| !self.covered.contains(name));
            let items: Vec<String> =
                open.extract_if(.., |(_, wants)| setup.has(&round, &wants[0])).map(|(name, _)| name).collect();
            rounds.extend(self.offer(round, items, is_wanted)?.then(|| picks.into()));
            Ok::<_, Fault>(())
        };
        for round in (0..extra.max(NATURAL_ROUNDS)).take_while(|_| !setup.control.is_cancelled()) {
            if open.is_empty() && round >= extra {
                break;
            }
            recorder.record(|| ())?;
            offer(recorder.picks(), &mut open, round < extra)?;
        }
        let search = |(attempt, (_, wants)): (usize, &CoverItem)| {
            setup.climb(&Aim::new(setup, wants.clone()), attempt as u64, if extra > 0 { STARTS } else { 1 })
        };
        for picks in open.par_iter().enumerate().map(search).collect::<Result<Vec<_>, _>>()?.into_iter().flatten() {
            offer(&picks, &mut open, false)?;
        }
        Ok(open.into_iter().map(|(name, _)| name).collect())
    }
}

/// Returns a few states that natural play comes to: where each variable and each pot is at its highest, and the last.
fn states_of(setup: &ModeSetup) -> Result<Vec<Carried>, Fault> {
    let mode = Mode { fresh: false, ..setup.mode.clone() };
    if !setup.slot.carries_state(&mode) {
        return Ok(Vec::new());
    }
    let (mut player, mut rng) = (Player::new(setup.slot, &mode, &setup.kernels), setup.rng(7, 0));
    let met = (0..ROUNDS_FOR_STATES).map(|_| player.play(&mut rng, &mut ()).map(drop).map(|()| player.carried()));
    let met: Vec<Carried> = met.collect::<Result<_, _>>()?;
    let highest = |place: usize| met.iter().max_by_key(|carried| carried.state.iter().chain(&carried.pots).nth(place));
    let states: IndexSet<&Carried> = met
        .last()
        .into_iter()
        .chain((0..setup.start.state.len() + setup.start.pots.len()).filter_map(highest))
        .collect();
    Ok(states.into_iter().filter(|state| **state != setup.start).take(MOST_STATES).cloned().collect())
}

/// Writes the test vectors to `file`. Each mode also gets `extra` natural rounds.
pub fn vectors(engines: &Engines, modes: &[usize], extra: u64, file: &Path) -> Result<Vectors, Fault> {
    let mut out = VectorFile { draft: Draft::new(file)?, count: 0, covered: IndexSet::new() };
    let (mut uncovered, mut situations) = (IndexSet::new(), Vec::new());
    for &mode in modes {
        if let Some(setup) = InstantSetup::of(engines, mode) {
            setup.vectors(extra, &mut |round, items, is_wanted| out.offer(round, items, is_wanted).map(drop))?;
            continue;
        }
        let mut situation = Situation { mode, setup: set_up_mode(engines, mode, "listed")?, rounds: Vec::new() };
        uncovered.extend(out.cover(&mut situation, extra.max(1))?);
        situations.push(situation);
    }
    for from_reset in 0..situations.len() {
        let (mode, setup) = (situations[from_reset].mode, situations[from_reset].setup.clone());
        let mut rules =
            setup.slot.stages_of(&setup.mode).into_iter().flat_map(|stage| setup.slot.stages[stage].rules());
        let tries_every_option = rules.any(|rule| rule.choices().next().is_some());
        for start in tries_every_option.then(|| setup.start.clone()).into_iter().chain(states_of(&setup)?) {
            let mut situation =
                Situation { mode, setup: ModeSetup { start, tries_every_option, ..setup.clone() }, rounds: Vec::new() };
            out.cover(&mut situation, 0)?;
            situations.push(situation);
        }
    }
    let covered = out.covered.len();
    let uncovered = uncovered.into_iter().filter(|name| !out.covered.contains(name)).collect();
    let mut add = |round: Trace, mistake: &str| out.offer(round, [format!("the mistake: {mistake}")], true).map(drop);
    let (mistakes_caught, mistakes_not_caught) = catch::all(engines, &mut situations, &mut add)?;
    if !engines.settings.control.is_cancelled() {
        out.draft.publish()?;
    }
    Ok(Vectors {
        identity: engines.identity(),
        file: file.into(),
        vectors: out.count,
        covered,
        uncovered,
        mistakes_caught,
        mistakes_not_caught,
    })
}
