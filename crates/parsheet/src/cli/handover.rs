//! The commands for the server's team, with their flags.

use super::subject::Subject;
use super::values::{count, number, share, stops};
use crate::error::require;
use crate::{Answer, Error, Game, LivePlay, Log, Number, Options, PlayPlan, SignedOff};
use clap::{Subcommand, ValueEnum};
use std::path::PathBuf;

#[derive(Subcommand)]
pub enum Handover {
    /// Show a round step by step: from the seed, from forced stops, or found by a condition
    #[command(mut_arg("mode", |mode| mode.help("The mode that is played [default: the base game]")))]
    #[command(mut_arg("rounds", |rounds| rounds.help("How many to show [default: 1]")))]
    Play {
        #[command(flatten)]
        of: Subject,
        /// The kind of round to show, as in cap, Grand, free, or "retriggers >= 2 and win > 100"
        #[arg(long, value_name = "CONDITION")]
        find: Option<String>,
        /// The stops to force, counted from 1, as in 3,17,5,22,9; later spins follow after a /
        #[arg(long, value_parser = stops, value_delimiter = '/', conflicts_with = "find")]
        stops: Vec<Vec<u32>>,
    },
    /// Write test vectors that cover every pay, rule and label, and catch a server's likely mistakes
    #[command(mut_arg("rounds", |rounds| rounds.help("Natural rounds that each mode starts with [default: 1]")))]
    Vectors {
        #[command(flatten)]
        of: Subject,
        /// The JSON Lines file to write
        #[arg(long, value_name = "FILE")]
        out: PathBuf,
    },
    /// Replay a server's log, and show the first rounds that disagree
    Verify {
        /// The YAML file
        model: PathBuf,
        /// JSON Lines or CSV; - for standard input; or an exported folder
        log: PathBuf,
        /// The mode of rounds that name none [default: the base game]
        #[arg(long)]
        mode: Option<String>,
        /// The number that the log gives to a strip's first stop
        #[arg(long, value_name = "N", default_value_t = 1)]
        first_stop: u32,
        /// The stake of rounds that give none, in the unit of their wins [default: wins are in bets]
        #[arg(long, value_parser = number)]
        stake: Option<Number>,
        /// Also fail if the log's choices don't fit their weights
        #[arg(long)]
        frequencies: bool,
    },
    /// Write pre-computed outcomes for Stake Engine, or the resolved game as JSON
    #[command(mut_arg("rounds", |rounds| rounds.help("Rounds in each mode's table [default: 1e5, or 2000 for an instant game]")))]
    Export {
        #[command(flatten)]
        of: Subject,
        /// The platform
        #[arg(long)]
        to: Platform,
        /// The folder to write
        #[arg(long, value_name = "DIR")]
        out: PathBuf,
        /// The RTP that was signed off, as in 96.51% or buy=96.48%; may be repeated
        #[arg(long, value_name = "[MODE=]RTP", value_parser = rtp_of_mode)]
        rtp: Vec<(Option<String>, Number)>,
        /// The JSON of a precise analysis of the same game, whose figures the tables are to have
        #[arg(long, value_name = "FILE")]
        analysis: Option<PathBuf>,
    },
    /// Whether live play has paid as the model says
    Monitor {
        /// The YAML file
        model: PathBuf,
        /// A CSV file with the columns stake and win, and perhaps mode and rounds; - for standard input
        #[arg(required_unless_present = "rtp")]
        log: Option<PathBuf>,
        /// The mode of rounds that name none [default: the base game]
        #[arg(long)]
        mode: Option<String>,
        /// In place of a log: the rounds that were played, all at one stake
        #[arg(long, value_name = "N", value_parser = count, requires = "rtp", conflicts_with = "log")]
        rounds: Option<u64>,
        /// What those paid back, as in 91%
        #[arg(long, value_parser = share, requires = "rounds", conflicts_with = "log")]
        rtp: Option<Number>,
        /// How often a correct game may raise an alarm
        #[arg(long, value_name = "PERCENT", value_parser = number, default_value = "1%")]
        false_alarms: Number,
    },
}

#[derive(Clone, ValueEnum)]
pub enum Platform {
    Stake,
    Json,
}

fn rtp_of_mode(text: &str) -> Result<(Option<String>, Number), String> {
    let (mode, rtp) = text.rsplit_once('=').map_or((None, text), |(mode, rtp)| (Some(mode.into()), rtp));
    Ok((mode, share(rtp)?))
}

impl Handover {
    pub fn run(&self, options: Options) -> Result<Answer, Error> {
        let in_mode = |mode: &Option<String>| mode.as_deref().into_iter().fold(options.clone(), Options::mode);
        match self {
            Handover::Play { of, find, stops } => {
                Game::load(&of.model)?.play(&PlayPlan { find: find.clone(), stops: stops.clone() }, &of.apply(options))
            }
            Handover::Vectors { of, out } => Game::load(&of.model)?.vectors(out, &of.apply(options)),
            Handover::Verify { model, log, mode, first_stop, stake, frequencies } => Game::load(model)?.verify(
                &Log { path: log.clone(), first_stop: *first_stop, stake: *stake, frequencies: *frequencies },
                &in_mode(mode),
            ),
            Handover::Export { of, to: Platform::Stake, out, rtp, analysis } => {
                let signed_off = SignedOff { rtps: rtp.clone(), analysis: analysis.clone() };
                Game::load(&of.model)?.export_signed_off(out, &signed_off, &of.apply(options))
            }
            Handover::Export { of, to: Platform::Json, out, rtp, analysis } => {
                require(
                    rtp.is_empty() && analysis.is_none(),
                    "`--rtp` and `--analysis` are for `--to stake`, since JSON holds the rules themselves",
                )?;
                Game::load(&of.model)?.export_to_json(out, &of.apply(options))
            }
            Handover::Monitor { model, log, mode, rounds, rtp, false_alarms } => {
                let totals = rounds.zip(*rtp).map(|(rounds, rtp)| LivePlay::totals(rounds, rtp));
                let live = totals.unwrap_or_else(|| LivePlay::log(log.clone().unwrap_or_default()));
                Game::load(model)?.monitor(&live.false_alarms(*false_alarms), &in_mode(mode))
            }
        }
    }
}
