//! Plays single rounds for a game server, from the server's own random numbers.
//!
//! Nothing is kept between calls. A round that waits for a decision is played again from its choices when that comes.

use crate::given::{ChoiceName, Given};
use crate::instant::InstantSetup;
use crate::log::Lines;
use crate::logged_chance::LoggedChance;
use crate::logged_rounds::{LogKind, Unread, of_json};
use crate::mode_setup::{ModeSetup, has_no_rules, lines_of_rules};
use crate::state::{self, NamedState};
use crate::trace::Trace;
use parsheet_analysis::usage;
use parsheet_load::Model;
use parsheet_model::{DrawOdds, Fault, InstantKind, InstantName, Ratio, Slot, did_you_mean};
use parsheet_play::{Rng, Site, Uniform};
use serde::Serialize;
use std::cell::Cell;

/// A round may ask its source for so many numbers, its tries at a `given` included.
const MOST_NUMBERS: u64 = 50_000_000;

/// A model, with what its rounds need that is slow to find.
#[derive(Clone, Debug)]
pub struct Server {
    model: Model,
    /// The line of each rule of each stage.
    lines: Vec<Vec<usize>>,
    /// Whether its rounds show marks and variables, as those of a prototype do.
    pub shows_variables: bool,
}

/// A round that is over, or that waits for a decision.
#[derive(Serialize)]
pub struct ServedRound<'a> {
    #[serde(flatten)]
    pub round: Trace<'a>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub pending: Option<Pending>,
    /// The win without any rounding to a double.
    #[serde(skip)]
    pub exact_win: Ratio,
}

/// A decision that the player has yet to make.
#[derive(Serialize)]
pub struct Pending {
    pub choice: String,
    pub options: Vec<String>,
}

/// The server's source of numbers, for as long as it is sound and wanted. After that the numbers come from a generator, so
/// that the rules can run to an end that is thrown away.
struct Guarded<'g> {
    source: Option<&'g mut dyn FnMut(u64) -> u64>,
    is_wanted: &'g Cell<bool>,
    asked: u64,
    failure: Option<Fault>,
    spare: Rng,
}

impl Uniform for Guarded<'_> {
    fn number_below(&mut self, bound: u64) -> u64 {
        if self.is_wanted.get() && self.failure.is_none() {
            self.asked += 1;
            self.failure = Some(match self.source.as_mut().map(|source| source(bound)) {
                _ if self.asked > MOST_NUMBERS => {
                    usage("the round doesn't end", "the random source must give uniform numbers")
                }
                Some(number) if number < bound => return number,
                Some(number) => usage(
                    format!("the random source gave {number}, where a number below {bound} was asked for"),
                    "it must count from 0",
                ),
                None => usage("the round needs more choices than it has", "give the whole round, as it was played"),
            });
        }
        self.spare.below(bound)
    }
}

impl Server {
    pub fn new(model: Model) -> Result<Server, Fault> {
        if model.instant().is_some_and(|game| game.name == InstantName::Outcomes) {
            return Err(has_no_rules("played"));
        }
        let lines = model.slot().map(|slot| lines_of_rules(&model, slot)).unwrap_or_default();
        Ok(Server { model, lines, shows_variables: false })
    }

    /// Returns the line of a round of an instant game that is yet to be played, and in which the player makes these picks.
    pub fn line_of_picks(&self, mode: &str, picks: &[u32]) -> Result<String, Fault> {
        let game = self.model.instant();
        let place = game.and_then(|game| game.modes.iter().position(|(name, _)| name == mode));
        let (kind, count) = match game.zip(place).map(|(game, mode)| (game, &game.kind, mode)) {
            Some((_, InstantKind::Draws(draws), mode)) if let DrawOdds::Keno { picks, .. } = draws[mode].odds => {
                ("picks", picks as usize)
            }
            Some((game, InstantKind::Ladders(ladders), mode)) if game.name != InstantName::Road => {
                ("turned", ladders[mode].steps(game.max_win))
            }
            _ => {
                return Err(usage(
                    format!("the model has no mode `{mode}` in which the player picks"),
                    "picks are for keno, mines and towers",
                ));
            }
        };
        if picks.len() != count {
            return Err(usage(
                format!("mode `{mode}` takes {count} picks, and not {}", picks.len()),
                "each number of picks is a mode of its own",
            ));
        }
        Ok(serde_json::json!({"mode": mode, kind: picks, "win": 0}).to_string())
    }

    /// Plays the round that one line of a log describes, with an `option` for the decision that it waits for. The line needs
    /// a `mode`, and may have a `state` and `choices`. What it lacks is drawn from `source`, or is a mistake without one.
    pub fn play(
        &self,
        line: &str,
        option: Option<&str>,
        source: Option<&mut dyn FnMut(u64) -> u64>,
    ) -> Result<ServedRound<'_>, Fault> {
        let logged = of_json(&Lines::of_one("the round", line), LogKind::of(&self.model), &mut Unread::default())?;
        let (names, name) = (self.model.modes(), logged.mode.as_deref().unwrap_or_default());
        let unknown =
            || usage(format!("the model has no mode `{name}`"), did_you_mean(name, names.iter().map(|mode| mode.0)));
        let mode = names.iter().position(|mode| mode.0 == name).ok_or_else(unknown)?;
        let is_wanted = Cell::new(true);
        let source = source.map(|source| source as &mut dyn FnMut(u64) -> u64);
        let mut random = Guarded { source, is_wanted: &is_wanted, asked: 0, failure: None, spare: Rng::new(0, 0, 0) };
        let mut given = logged.given.with("decisions", option);
        let served = match (self.model.slot_of(mode), self.model.instant()) {
            (Some(slot), _) => self.of_slot((slot, mode), &logged.state, &mut given, &mut random)?,
            (None, Some(game)) => {
                let setup = InstantSetup::plain(game, mode);
                let mut player = setup.player();
                let round = setup.play(&mut player, &mut given, &mut random)?;
                // A round that is lost early never comes to the player's later tiles.
                given.list("turned").retain(|_| round.win > 0.0);
                let ticks = (round.win * player.ticks_per_bet as f64).round();
                ServedRound {
                    exact_win: Ratio::new(ticks as i128, player.ticks_per_bet.into()).unwrap_or_default(),
                    round,
                    pending: None,
                }
            }
            (None, None) => unreachable!("a game is a slot or an instant game"),
        };
        match (given.mistake.take(), random.failure, given.unused()) {
            (Some(mistake), ..) => {
                Err(usage(mistake, "give the round as it was played, and one of the options that it offers"))
            }
            (_, Some(failure), _) => Err(failure),
            (.., Some((kind, left))) => Err(usage(
                format!("the round has {left} more `{kind}` than it takes"),
                "give the round as it was played",
            )),
            _ => Ok(served),
        }
    }

    fn of_slot<'a>(
        &self,
        (slot, mode): (&'a Slot, usize),
        state: &NamedState,
        given: &mut Given,
        random: &mut Guarded,
    ) -> Result<ServedRound<'a>, Fault> {
        let mut setup =
            ModeSetup { shows_variables: self.shows_variables, ..ModeSetup::plain(slot, mode, &self.lines) };
        state::apply(slot, state, &mut setup.start).map_err(|(cause, help)| usage(cause, help))?;
        let (mut player, is_wanted, has_stops) = (setup.player(), random.is_wanted, given.keeps("stops"));
        loop {
            let mut chance = LoggedChance::new(&setup, given.clone(), 1, random);
            chance.wants_numbers = Some(is_wanted);
            let round = player.play(&mut chance, &mut ())?;
            let (is_void, exact_win) = (round.void, slot.to_bets(slot.paid(round.win)).unwrap_or_default());
            let LoggedChance { given: left, picks, before_given, undecided, .. } = chance;
            if is_void && random.failure.is_none() && left.mistake.is_none() {
                if has_stops || undecided.is_some() {
                    return Err(usage(
                        "the round's first spin doesn't meet the mode's `given`",
                        "leave its stops to be drawn",
                    ));
                }
                // What was drawn before the spin stays, and the spin is tried again.
                let decisions: Vec<_> = given.list("decisions").iter().cloned().collect();
                *given = Given::of(&setup.choices(&picks[..before_given.unwrap_or(0)])).with("decisions", decisions);
                continue;
            }
            *given = left;
            let Some((choice, options, before)) = undecided else {
                return Ok(ServedRound { round: setup.trace(&mut player, &picks)?, pending: None, exact_win });
            };
            let decided = picks.iter().filter(|pick| pick.0 == Some(Site::Decision)).count();
            let whole = setup.trace_up_to(&mut player, &picks, decided)?;
            let mut choices = setup.choices(&picks[..before]);
            choices.extend(whole.choices.get("decisions").map(|made: &Vec<ChoiceName>| ("decisions", made.clone())));
            let round = Trace { mode: setup.name, state: whole.state, choices, steps: whole.steps, ..Trace::default() };
            return Ok(ServedRound { round, pending: Some(Pending { choice, options }), exact_win: Ratio::ZERO });
        }
    }
}
