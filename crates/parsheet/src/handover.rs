//! The commands that hand a game over to its server, and check the server against the model.

use crate::error::require;
use crate::{Answer, Error, Game, Number, Options};
use parsheet_handover::{
    ExportTerms, LiveRecord, LogTerms, RoundRequest, export, export_json, monitor, play_rounds, vectors, verify,
};
use parsheet_model::Ratio;
use parsheet_report::pages;
use std::path::{Path, PathBuf};

/// The rounds that [`Game::play`] is to show. By default it shows the first rounds of the seed.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct PlayPlan {
    /// A condition that the rounds must meet, as in `cap` or `retriggers >= 2 and win > 100`.
    pub find: Option<String>,
    /// Forced stops for the first spins: one list for each spin, with a stop for each reel, counted from 1. Everything
    /// else is drawn at random. Stops can't be combined with `find`.
    pub stops: Vec<Vec<u32>>,
}

/// A server's log of stops and wins, for [`Game::verify`].
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Log {
    /// The log's file, in JSON Lines or CSV, or a folder written by [`Game::export_to_stake`].
    pub path: PathBuf,
    /// The number that the log gives to a strip's first stop. The default is 1.
    pub first_stop: u32,
    /// The stake of the rounds that give none, in the unit of their wins. Without a stake, wins are read as bets.
    pub stake: Option<Number>,
    /// Whether the check fails if the log's choices don't fit their odds. They are tested and reported either way.
    pub frequencies: bool,
}

/// The figures that were signed off, for [`Game::export_signed_off`]. A game with exact figures needs none.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct SignedOff {
    /// The RTPs, each with its mode. One without a mode is for all the others.
    pub rtps: Vec<(Option<String>, Number)>,
    /// A file with the JSON of an analysis of the same game. It gives every figure that it has more sharply.
    pub analysis: Option<PathBuf>,
}

impl Log {
    /// Returns the log at this path, with stops counted from 1 and no default stake.
    pub fn new(path: impl Into<PathBuf>) -> Log {
        Log { path: path.into(), first_stop: 1, stake: None, frequencies: false }
    }
}

/// The stakes and wins of live play, for [`Game::monitor`].
#[derive(Clone, Debug)]
pub struct LivePlay {
    record: LiveRecord,
    false_alarms: f64,
}

impl LivePlay {
    /// Describes live play by its totals: `rounds` of one mode at one stake, which paid back the share `rtp` of the
    /// stakes.
    pub fn totals(rounds: u64, rtp: Number) -> LivePlay {
        LivePlay::of(LiveRecord::Totals { rounds, staked: rounds as f64, won: rounds as f64 * rtp.0.to_f64() })
    }

    /// Describes live play by a CSV file with the columns `stake` and `win`, and optionally `mode` and `rounds`.
    pub fn log(path: impl Into<PathBuf>) -> LivePlay {
        LivePlay::of(LiveRecord::Log(path.into()))
    }

    fn of(record: LiveRecord) -> LivePlay {
        LivePlay { record, false_alarms: 0.01 }
    }

    /// Sets how often a correct game may raise an alarm, from 0.01% to 50%. The default is 1%.
    pub fn false_alarms(self, rate: Number) -> LivePlay {
        LivePlay { false_alarms: rate.0.to_f64(), ..self }
    }
}

impl Game {
    /// Shows rounds step by step: one, unless the options say how many. The answer passes if that many were found.
    pub fn play(&self, plan: &PlayPlan, options: &Options) -> Result<Answer, Error> {
        require(options.rounds.is_none_or(|rounds| rounds <= 10_000), "at most 10,000 rounds can be shown")?;
        require(
            plan.find.is_none() || plan.stops.is_empty(),
            "a round is found by a condition or by its stops, not by both",
        )?;
        let request = RoundRequest {
            shows_variables: false,
            count: options.rounds.unwrap_or(1),
            condition: plan.find.clone(),
            stops: plan.stops.clone(),
        };
        self.run_one(options, |engines, mode| {
            let played = play_rounds(engines, mode, &request)?;
            Ok(Answer::new(&played, pages::played(&played), played.rounds.len() as u64 == request.count))
        })
    }

    /// Writes test vectors to `file` as JSON Lines, aiming to cover every pay, rule and label. The options' rounds say
    /// how many natural rounds each mode starts with.
    pub fn vectors(&self, file: impl AsRef<Path>, options: &Options) -> Result<Answer, Error> {
        let file = file.as_ref();
        self.run(options, |engines, modes| {
            self.model.spec.refuse_own_files(&self.path, file)?;
            let vectors = vectors(engines, modes, options.rounds.unwrap_or(1), file)?;
            Ok(Answer::new(&vectors, pages::vectors(&vectors), true))
        })
    }

    /// Replays a log's rounds by the model's rules. Rounds that name no mode are taken to be of the options' mode.
    ///
    /// The answer passes if at least one round was checked and none disagrees.
    pub fn verify(&self, log: &Log, options: &Options) -> Result<Answer, Error> {
        require(log.stake.is_none_or(|stake| stake.0 > Ratio::ZERO), "a stake must be above 0")?;
        self.run_one(&if log.path.is_dir() { self.for_stake(options) } else { options.clone() }, |engines, mode| {
            let terms =
                LogTerms { mode, first_stop: log.first_stop.into(), stake: log.stake.map(|stake| stake.0.to_f64()) };
            let found = verify(engines, &log.path, &terms)?;
            let fits = !log.frequencies || found.frequencies.as_ref().is_some_and(|tests| !tests.alarm);
            Ok(Answer::new(
                &found,
                pages::verification(&found, log.frequencies),
                found.disagreed == 0 && found.agreed > 0 && fits,
            ))
        })
    }

    /// Writes pre-computed outcomes to `folder` in Stake Engine's format. Each mode of a slot gets 100,000 rounds, and each of
    /// an instant game 2,000, unless the options say otherwise.
    pub fn export_to_stake(&self, folder: impl AsRef<Path>, options: &Options) -> Result<Answer, Error> {
        self.export_signed_off(folder, &SignedOff::default(), options)
    }

    /// Does what [`Game::export_to_stake`] does, with tables that have the figures that were signed off. An RTP that the
    /// game's own rounds contradict is an error.
    pub fn export_signed_off(
        &self,
        folder: impl AsRef<Path>,
        signed_off: &SignedOff,
        options: &Options,
    ) -> Result<Answer, Error> {
        require(
            options.rounds.is_none_or(|rounds| (1_000..=100_000_000).contains(&rounds)),
            "a table has from 1,000 to 100 million rounds",
        )?;
        signed_off.rtps.iter().try_for_each(|(_, rtp)| rtp.require_rtp("an RTP"))?;
        let terms = ExportTerms {
            rows: options.rounds.map(|rounds| rounds as usize),
            rtps: signed_off.rtps.iter().map(|(mode, rtp)| (mode.clone(), rtp.0.to_f64())).collect(),
            analysis: signed_off.analysis.clone(),
        };
        let folder = folder.as_ref();
        self.run(&self.for_stake(options), |engines, modes| {
            let export = export(engines, modes, &terms, folder)?;
            Ok(Answer::new(&export, pages::export(&export), export.modes.values().all(|mode| mode.matches)))
        })
    }

    /// Says whether this is the variant that is only there for the export to Stake Engine.
    pub(crate) fn is_stake_variant(&self, name: &str) -> bool {
        name == "stake" && self.model.spec.variant_has(name, "round_win")
    }

    /// Returns the options with the model's variant `stake`, if they name no variant and that one rounds its wins.
    fn for_stake(&self, options: &Options) -> Options {
        let is_meant = options.overrides.variant.is_none() && self.is_stake_variant("stake");
        if is_meant { options.clone().variant("stake") } else { options.clone() }
    }

    /// Writes the resolved game to `folder` as `game.json`, for a server to load, with its JSON Schema beside it.
    pub fn export_to_json(&self, folder: impl AsRef<Path>, options: &Options) -> Result<Answer, Error> {
        let folder = folder.as_ref();
        self.run(options, |engines, modes| {
            self.model.spec.refuse_own_files(&self.path, &folder.join("game.json"))?;
            let written = export_json(engines, modes, folder)?;
            Ok(Answer::of_text(
                &written,
                format!("Wrote {} and {}.", written.file.display(), written.schema.display()),
                true,
            ))
        })
    }

    /// Works out the chance of a result as extreme as that of live play, if the game pays as the model says. The answer
    /// does not pass if chance is no good explanation.
    pub fn monitor(&self, live: &LivePlay, options: &Options) -> Result<Answer, Error> {
        require((1e-4..=0.5).contains(&live.false_alarms), "the false alarms must be from 0.01% to 50%")?;
        if let LiveRecord::Totals { rounds, won, .. } = live.record {
            require(
                (1..=crate::game::MOST_ROUNDS).contains(&rounds) && won >= 0.0,
                "totals need from 1 to 1e15 rounds, and an RTP of 0 or more",
            )?;
        }
        self.run_one(options, |engines, mode| {
            let found = monitor(engines, &live.record, mode, live.false_alarms, options.rounds)?;
            Ok(Answer::new(&found, pages::monitoring(&found), !found.alarm))
        })
    }
}
