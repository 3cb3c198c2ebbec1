//! A command with its arguments, as the Python side writes it in JSON. A `Number` travels as text, to stay exact.

use parsheet::{
    Answer, Error, Game, LivePlay, Log, Number, Options, PlayPlan, Profile, SessionPlan, SignedOff, TunePlan,
};
use serde::Deserialize;
use std::path::PathBuf;

/// A command, and the options that all commands share.
#[derive(Deserialize)]
pub struct Request {
    #[serde(flatten)]
    command: Command,
    #[serde(flatten)]
    shared: SharedOptions,
}

#[derive(Deserialize)]
pub struct SharedOptions {
    variant: Option<String>,
    strategy: Option<String>,
    parameters: Vec<(String, String)>,
    #[serde(default)]
    profiles: Vec<PathBuf>,
    mode: Option<String>,
    rounds: Option<u64>,
    seed: Option<u64>,
    stream: Option<u32>,
    precision: Option<String>,
    checkpoint: Option<PathBuf>,
    shard: Option<(u32, u32)>,
    threads: Option<usize>,
    effort: Option<f64>,
}

#[derive(Deserialize)]
#[serde(tag = "command", rename_all = "snake_case")]
enum Command {
    Check,
    Analyze {
        exact_only: bool,
    },
    Simulate,
    Merge {
        shards: Vec<PathBuf>,
    },
    Focus {
        label: String,
    },
    Report {
        out: PathBuf,
    },
    Price {
        target_rtp: String,
        price: Option<String>,
        parameter: Option<String>,
    },
    Session(Box<Session>),
    Tune {
        out: PathBuf,
        rtps: Vec<String>,
        targets: Vec<String>,
        overwrite: bool,
        versions: Vec<String>,
        seconds: Option<f64>,
    },
    Sweep {
        parameter: String,
        values: Vec<String>,
    },
    Worth,
    Diff,
    Share {
        out: PathBuf,
    },
    Play {
        find: Option<String>,
        stops: Vec<Vec<u32>>,
    },
    Vectors {
        out: PathBuf,
    },
    Verify {
        log: PathBuf,
        first_stop: u32,
        stake: Option<String>,
        frequencies: bool,
    },
    ExportToStake {
        out: PathBuf,
        rtps: Vec<(Option<String>, String)>,
        analysis: Option<PathBuf>,
    },
    ExportToJson {
        out: PathBuf,
    },
    Monitor {
        log: Option<PathBuf>,
        totals: Option<(u64, String)>,
        false_alarms: String,
    },
}

#[derive(Deserialize)]
struct Session {
    length: u64,
    bankroll: Option<String>,
    stop_loss: Option<String>,
    take_profit: Option<String>,
    streak: Option<u64>,
    risk: Option<String>,
    confidence: Option<String>,
    stake: Option<String>,
    sessions: Option<u64>,
    out: Option<PathBuf>,
}

fn number(text: &Option<String>) -> Result<Option<Number>, Error> {
    text.as_deref().map(str::parse).transpose()
}

fn numbers(texts: &[String]) -> Result<Vec<Number>, Error> {
    texts.iter().map(|text| text.parse()).collect()
}

impl Session {
    fn plan(&self) -> Result<SessionPlan, Error> {
        let mut plan = SessionPlan::new(self.length);
        (plan.bankroll, plan.stake) = (number(&self.bankroll)?, number(&self.stake)?);
        (plan.stop_loss, plan.take_profit) = (number(&self.stop_loss)?, number(&self.take_profit)?);
        (plan.risk, plan.confidence) = (number(&self.risk)?, number(&self.confidence)?);
        (plan.streak, plan.sessions, plan.out) = (self.streak, self.sessions, self.out.clone());
        Ok(plan)
    }
}

impl SharedOptions {
    /// Adds these to `options`.
    pub fn apply(&self, mut options: Options) -> Result<Options, Error> {
        options = self.variant.as_deref().into_iter().fold(options, Options::variant);
        options = self.strategy.as_deref().into_iter().fold(options, Options::strategy);
        options = self.mode.as_deref().into_iter().fold(options, Options::mode);
        options = self.rounds.into_iter().fold(options, Options::rounds);
        options = self.seed.into_iter().fold(options, Options::seed);
        options = self.stream.into_iter().fold(options, Options::stream);
        options = number(&self.precision)?.into_iter().fold(options, Options::precision);
        options = self.checkpoint.iter().fold(options, Options::checkpoint);
        options = self.shard.iter().fold(options, |options, &(shard, shards)| options.shard(shard, shards));
        options = self.threads.into_iter().fold(options, Options::threads);
        options = self.effort.into_iter().fold(options, Options::effort);
        options = self
            .profiles
            .iter()
            .try_fold(options, |options, name| Ok::<_, Error>(options.profile(Profile::load(name)?)))?;
        self.parameters.iter().try_fold(options, |options, (name, value)| Ok(options.set(name, value.parse()?)))
    }
}

impl Request {
    pub fn run(&self, game: &Game, others: &[Game], options: Options) -> Result<Answer, Error> {
        let options = self.shared.apply(options)?;
        match &self.command {
            Command::Check => game.check(&options),
            Command::Analyze { exact_only } => game.analyze_at_length(&options.exact_only(*exact_only)),
            Command::Simulate => game.simulate(&options),
            Command::Merge { shards } => game.merge(shards, &options),
            Command::Focus { label } => {
                game.focus(label, self.shared.precision.as_deref().unwrap_or_default().parse()?, &options)
            }
            Command::Report { out } => game.report(out, &others.iter().cloned().fold(options, Options::compare)),
            Command::Price { target_rtp, price, parameter } => game.price(
                target_rtp.parse()?,
                number(price)?,
                &parameter.iter().fold(options, |options, name| options.move_parameter(name)),
            ),
            Command::Session(session) => game.session(&session.plan()?, &options),
            Command::Tune { out, rtps, targets, overwrite, versions, seconds } => {
                let mut plan = TunePlan::new(out);
                (plan.rtps, plan.targets, plan.overwrite) = (numbers(rtps)?, targets.clone(), *overwrite);
                plan.versions = numbers(versions)?;
                plan.time = seconds.map(|seconds| std::time::Duration::from_secs_f64(seconds.clamp(0.0, 1e9)));
                game.tune(&plan, &options)
            }
            Command::Sweep { parameter, values } => game.sweep(parameter, &numbers(values)?, &options),
            Command::Worth => game.worth(&options),
            Command::Diff => game.diff(others.first().unwrap_or(game), &options),
            Command::Share { out } => game.share(out, &options),
            Command::Play { find, stops } => {
                let mut plan = PlayPlan::default();
                (plan.find, plan.stops) = (find.clone(), stops.clone());
                game.play(&plan, &options)
            }
            Command::Vectors { out } => game.vectors(out, &options),
            Command::Verify { log, first_stop, stake, frequencies } => {
                let mut log = Log::new(log);
                (log.first_stop, log.stake, log.frequencies) = (*first_stop, number(stake)?, *frequencies);
                game.verify(&log, &options)
            }
            Command::ExportToStake { out, rtps, analysis } => {
                let mut signed_off = SignedOff::default();
                let rtps = rtps.iter().map(|(mode, rtp)| Ok((mode.clone(), rtp.parse()?)));
                (signed_off.rtps, signed_off.analysis) = (rtps.collect::<Result<_, Error>>()?, analysis.clone());
                game.export_signed_off(out, &signed_off, &options)
            }
            Command::ExportToJson { out } => game.export_to_json(out, &options),
            Command::Monitor { log, totals, false_alarms } => {
                let live = match totals {
                    Some((rounds, rtp)) => LivePlay::totals(*rounds, rtp.parse()?),
                    None => LivePlay::log(log.clone().unwrap_or_default()),
                };
                game.monitor(&live.false_alarms(false_alarms.parse()?), &options)
            }
        }
    }
}
