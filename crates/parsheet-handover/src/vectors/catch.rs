//! Looks for a round that shows each mistake: among the vectors, in natural play, and then by search.
//!
//! A round shows a mistake if the mistaken game, given the round's choices, pays another win, leaves another state, or
//! can't use up just those choices.

use super::Situation;
use super::mistakes::{self, Mistake};
use crate::choices::{Pick, is_choice};
use crate::given::Given;
use crate::logged_chance::LoggedChance;
use crate::mode_setup::ModeSetup;
use crate::nearness::Aim;
use crate::tape::Recorder;
use crate::trace::Trace;
use indexmap::IndexMap;
use parsheet_analysis::Engines;
use parsheet_model::{Fault, Weights};
use parsheet_play::{Chance, Player, Rng, Site};
use rayon::prelude::*;

/// Natural play, and each search, stops after about so many choices. Each round counts as ten more.
const NATURAL_CHOICES: u64 = 150_000;
const SEARCH_CHOICES: u64 = 500_000;
/// A mistake is searched for in at most so many situations.
const MOST_SEARCHED: usize = 4;

/// A source of chance that repeats a round's picks for as long as the same ones are asked for.
struct SamePicks<'p> {
    picks: std::slice::Iter<'p, Pick>,
    has_strayed: bool,
    /// The number of decisions that the player has been asked for.
    decisions: usize,
    spare: Rng,
}

impl SamePicks<'_> {
    fn next(&mut self, site: Option<Site>, is_possible: impl Fn(u64) -> bool) -> Option<u64> {
        let entry = self.picks.next().filter(|pick| !self.has_strayed && pick.0 == site && is_possible(pick.1));
        self.has_strayed = entry.is_none();
        entry.map(|pick| pick.1)
    }

    fn by_weight(&mut self, site: Option<Site>, weights: &[u64]) -> usize {
        self.next(site, |entry| weights.get(entry as usize) > Some(&0))
            .map_or_else(|| self.spare.among(weights), |entry| entry as usize)
    }
}

impl Chance for SamePicks<'_> {
    fn pick(&mut self, site: Site, weights: &Weights) -> usize {
        if is_choice(site, weights) { self.by_weight(Some(site), weights.as_slice()) } else { 0 }
    }

    fn pick_varying(&mut self, site: Site, weights: &[u64]) -> usize {
        parsheet_play::only_possible(weights).unwrap_or_else(|| self.by_weight(Some(site), weights))
    }

    fn below(&mut self, bound: u64) -> u64 {
        self.next(None, |number| number < bound).unwrap_or_else(|| self.spare.below(bound))
    }

    fn among(&mut self, weights: &[u64]) -> usize {
        self.by_weight(None, weights)
    }

    fn decide(&mut self, options: usize) -> Option<usize> {
        self.decisions += 1;
        self.picks.as_slice().first().filter(|pick| pick.0 == Some(Site::Decision))?;
        self.next(Some(Site::Decision), |option| option < options as u64).map(|option| option as usize)
    }

    fn retries(&self) -> bool {
        false
    }
}

/// The right game beside a mistaken one, in one situation.
struct Pair<'p> {
    right: &'p ModeSetup<'p>,
    wrong: &'p ModeSetup<'p>,
    right_player: Player<'p>,
    wrong_player: Player<'p>,
}

impl Pair<'_> {
    fn is_shown_by(&mut self, picks: &[Pick]) -> Result<bool, Fault> {
        let same = || SamePicks { picks: picks.iter(), has_strayed: false, decisions: 0, spare: Rng::new(0, 0, 0) };
        let (mut of_right, mut chance) = (same(), same());
        let win = self.right.win(self.right_player.play(&mut of_right, &mut ())?);
        let carried = self.right_player.carried();
        let Ok(round) = self.wrong_player.play(&mut chance, &mut ()) else { return Ok(true) };
        if !chance.has_strayed && chance.picks.len() == 0 {
            return Ok(round.void
                || chance.decisions != of_right.decisions
                || self.wrong.win(round) != win
                || self.wrong_player.carried() != carried);
        }
        // A server takes each kind of choice from a list of its own, so another order of draws may come to the same.
        let (given, mut rng) =
            (Given::of(&self.right.trace(&mut self.right_player, picks)?.choices), Rng::new(0, 0, 0));
        let mut chance = LoggedChance::new(self.wrong, given, 1, &mut rng);
        let Ok(round) = self.wrong_player.play(&mut chance, &mut ()) else { return Ok(true) };
        let fits = chance.given.is_on_track() && chance.given.drawn.is_empty() && chance.given.unused().is_none();
        Ok(!fits || round.void || self.wrong.win(round) != win || self.wrong_player.carried() != carried)
    }

    /// Plays natural rounds if there is no aim. With one, it changes a few choices at a time, and keeps any round that is no
    /// further from the aim.
    fn search(&mut self, mistake: &Mistake, aim: Option<&Aim>, rng: Rng) -> Result<Option<Vec<Pick>>, Fault> {
        let (mut recorder, anywhere) = (Recorder::new(self.right, rng), Aim::new(self.right, Vec::new()));
        let (budget, aim, climbs) = aim.map_or((NATURAL_CHOICES, &anywhere, false), |aim| (SEARCH_CHOICES, aim, true));
        let (mut best, mut work, mut steps) = (None, 0, 0u64);
        while work < budget && !self.right.control.is_cancelled() {
            let tracker = match &best {
                Some((_, tape)) if climbs && steps > 300 && steps % 16 != 0 => {
                    let (tape, mut tracker) = (crate::tape::Tape::mutated(tape, true, recorder.rng()).0, aim.tracker());
                    recorder.replay(tape, &mut tracker)?.then_some(tracker)
                }
                _ => Some(recorder.record(|| aim.tracker())?),
            };
            (work, steps) = (work + 10 + recorder.picks().len() as u64, steps + 1);
            let Some(distance) = tracker.map(|tracker| tracker.distance(recorder.round())) else { continue };
            if best.as_ref().is_none_or(|(least, _)| distance <= *least) {
                best = Some((distance, recorder.tape().clone()));
                if mistake.stage.is_none_or(|stage| recorder.round().stages[stage].1 > 0)
                    && self.is_shown_by(recorder.picks())?
                {
                    return Ok(Some(recorder.picks().into()));
                }
            }
        }
        Ok(None)
    }
}

/// Calls `test` on the right and the mistaken game of a situation.
fn with_pair<T>(Situation { mode, setup, .. }: &Situation, mistake: &Mistake, test: impl FnOnce(&mut Pair) -> T) -> T {
    let mut slot = setup.slot.clone();
    (mistake.make)(&mut slot);
    let win_filters = parsheet_play::Kernels::win_filters_only(&slot).into();
    let wrong = ModeSetup { start: setup.start.clone(), win_filters, ..ModeSetup::plain(&slot, *mode, &[]) };
    test(&mut Pair { right: setup, wrong: &wrong, right_player: setup.player(), wrong_player: wrong.player() })
}

/// A mistake as it is made in each situation in which it can be, by the index of that.
type Made = Vec<(usize, Mistake)>;

fn is_caught(situations: &[Situation], made: &Made, from: &[usize]) -> Result<bool, Fault> {
    for (at, mistake) in made.iter().filter(|(at, _)| situations[*at].rounds.len() > from[*at]) {
        let shows = |pair: &mut Pair| {
            situations[*at].rounds[from[*at]..]
                .iter()
                .map(|picks| pair.is_shown_by(picks))
                .find(|shows| !matches!(shows, Ok(false)))
        };
        if let Some(shows) = with_pair(&situations[*at], mistake, shows) {
            return shows;
        }
    }
    Ok(false)
}

/// Returns a new round that shows the mistake, with its situation.
fn find_round(situations: &[Situation], made: &Made, number: u64) -> Result<Option<(usize, Vec<Pick>)>, Fault> {
    let natural = made.iter().map(|made| (made, None));
    // The later situations are bought modes and grown states, in which more can happen.
    let searched =
        made.iter().rev().take(MOST_SEARCHED - 1).chain(made.first().filter(|_| made.len() >= MOST_SEARCHED));
    let aimed =
        (0..made[0].1.aims.len()).flat_map(|aim| searched.clone().map(move |made| (made, made.1.aims.get(aim))));
    for (attempt, ((at, mistake), wants)) in natural.chain(aimed).enumerate() {
        let setup = &situations[*at].setup;
        let (aim, rng) =
            (wants.map(|wants| Aim::new(setup, wants.clone())), setup.rng(8, (number << 16) + attempt as u64));
        if let Some(picks) = with_pair(&situations[*at], mistake, |pair| pair.search(mistake, aim.as_ref(), rng))? {
            return Ok(Some((*at, picks)));
        }
    }
    Ok(None)
}

/// Makes every mistake, and calls `add` with a new round for each that no vector shows yet. Returns the number that are
/// caught, and the names of the others.
pub(super) fn all(
    engines: &Engines,
    situations: &mut [Situation],
    add: &mut dyn FnMut(Trace, &str) -> Result<(), Fault>,
) -> Result<(usize, Vec<String>), Fault> {
    let mut mistakes = IndexMap::<String, Made>::new();
    for (at, Situation { mode, setup, .. }) in situations.iter().enumerate() {
        let of_override = |(key, slot): (String, parsheet_model::Slot)| Mistake {
            name: format!("mode {}: its own {key} is ignored", setup.name),
            stage: None,
            aims: vec![vec![crate::nearness::Want { fact: crate::nearness::Fact::Win, range: 1e9..=f64::INFINITY }]],
            make: Box::new(move |own| own.clone_from(&slot)),
        };
        for mistake in mistakes::of_mode(setup, *mode)
            .into_iter()
            .chain(engines.model.slots_without_overrides(*mode).into_iter().map(of_override))
        {
            mistakes.entry(mistake.name.clone()).or_default().push((at, mistake));
        }
    }
    let (control, done) = (engines.settings.control.doing("catching mistakes"), std::sync::atomic::AtomicU64::new(0));
    let (none_seen, seen): (Vec<usize>, Vec<usize>) =
        situations.iter().map(|situation| (0, situation.rounds.len())).unzip();
    let of_mistake = |(number, made): (usize, &Made)| {
        let found = if is_caught(situations, made, &none_seen)? {
            None
        } else {
            Some(find_round(situations, made, number as u64)?)
        };
        control.report(done.fetch_add(1, std::sync::atomic::Ordering::Relaxed) + 1, mistakes.len() as u64);
        Ok(found)
    };
    let found: Vec<_> =
        Vec::from_iter(mistakes.values()).into_par_iter().enumerate().map(of_mistake).collect::<Result<_, Fault>>()?;
    let mut not_found = Vec::new();
    for ((name, made), round) in mistakes.iter().zip(found).filter_map(|(mistake, found)| Some((mistake, found?))) {
        match round {
            None => not_found.push((name, made)),
            Some(_) if is_caught(situations, made, &seen)? => {}
            Some((at, picks)) => {
                let setup = &situations[at].setup;
                add(setup.trace(&mut setup.player(), &picks)?, name)?;
                situations[at].rounds.push(picks);
            }
        }
    }
    let mut not_caught = Vec::new();
    for (name, made) in not_found {
        not_caught.extend((!is_caught(situations, made, &seen)?).then(|| name.clone()));
    }
    Ok((mistakes.len() - not_caught.len(), not_caught))
}
