//! The commands and their flags. clap shows the doc comments on them as the program's help.

use super::subject::Subject;
use super::values::{assignment, count, number, shard, values};
use crate::{Error, Number, Options, Profile, SessionPlan, TunePlan};
use clap::{Args, Parser, Subcommand};
use std::path::{Path, PathBuf};

/// Slot and feature math from a YAML model.
#[derive(Parser)]
#[command(
    name = "parsheet",
    version,
    after_help = "Exit status: 0 done; 1 a target, a limit, a precision or a comparison failed; 2 bad input; 130 interrupted."
)]
pub struct Arguments {
    #[command(subcommand)]
    pub command: Command,
    /// Print one JSON document and nothing else
    #[arg(long, global = true, display_order = 100)]
    pub json: bool,
    /// One of the model's variants
    #[arg(long, global = true, value_name = "NAME", display_order = 99)]
    variant: Option<String>,
    /// Give one of the model's parameters a value; may be repeated
    #[arg(long, global = true, value_name = "NAME=VALUE", value_parser = assignment, display_order = 99)]
    set: Vec<(String, Number)>,
    /// How the player chooses [default: the model's first strategy]
    #[arg(long, global = true, value_name = "NAME", display_order = 99)]
    strategy: Option<String>,
    /// One seed gives one result, on any number of threads
    #[arg(long, global = true, value_name = "N", default_value_t = 1, display_order = 100)]
    seed: u64,
    /// The random stream of whole rounds: 1 as in release 0.1, or 2, which is faster [default: the model's, or 1]
    #[arg(long, global = true, value_name = "N", display_order = 100)]
    stream: Option<u32>,
    /// Threads to work on [default: every core]
    #[arg(long, global = true, value_name = "N", display_order = 100)]
    threads: Option<usize>,
    /// Multiply the work that the exact engine may do before it gives a part up
    #[arg(long, global = true, value_name = "FACTOR", default_value_t = 1.0, display_order = 100)]
    effort: f64,
}

#[derive(Subcommand)]
pub enum Command {
    /// Validate a model, list design findings, and hold it against its targets
    Check {
        /// The model: a YAML file
        model: PathBuf,
        #[command(flatten)]
        profiles: Profiles,
        /// Rounds to play of each mode that is simulated, as in 1e9
        #[arg(long, value_name = "N", value_parser = count)]
        rounds: Option<u64>,
    },
    /// Exact figures; what is out of exact reach is simulated, and says so
    Analyze {
        #[command(flatten)]
        of: Subject,
        /// Leave out what would have to be simulated, with the reason
        #[arg(long, conflicts_with_all = ["rounds", "precision", "checkpoint", "shard"])]
        exact_only: bool,
        /// Go on until the RTP's 95% interval is within this, as in 0.01%
        #[arg(long, value_name = "PERCENT", value_parser = number)]
        precision: Option<Number>,
        #[command(flatten)]
        saved: Saved,
        /// Show every table: win bands, combinations, hold and win, cascades
        #[arg(long)]
        full: bool,
    },
    /// Play every round in full
    #[command(mut_arg("rounds", |rounds| rounds.help("Rounds to play of each mode [default: 1e7]")))]
    Simulate {
        #[command(flatten)]
        of: Subject,
        /// Estimate a rare labelled pay, or `max_win`, by importance sampling
        #[arg(long, value_name = "LABEL", conflicts_with_all = ["checkpoint", "shard"])]
        focus: Option<String>,
        /// Go on until the RTP's 95% interval is within this, as in 0.01%; with --focus, until the relative standard
        /// error is this, or else 1%
        #[arg(long, value_name = "PERCENT", value_parser = number)]
        precision: Option<Number>,
        #[command(flatten)]
        saved: Saved,
        /// Show the win bands too
        #[arg(long, conflicts_with = "focus")]
        full: bool,
    },
    /// Join the shards of `simulate` or `analyze` into the result of the whole run
    Merge {
        /// The model: a YAML file
        model: PathBuf,
        /// The file of every shard
        #[arg(required = true)]
        shards: Vec<PathBuf>,
        /// Show the win bands too
        #[arg(long)]
        full: bool,
    },
    /// Analyze, simulate and reconcile; write par.html, par.xlsx, par.json and charts/
    #[command(mut_arg("rounds", |rounds| rounds.help("Rounds to play of each mode, exact or not [default: up to 3e8]")))]
    Report {
        #[command(flatten)]
        of: Subject,
        /// The folder to write [default: reports/<the model's file name>]
        #[arg(long, value_name = "DIR")]
        out: Option<PathBuf>,
        #[command(flatten)]
        profiles: Profiles,
        /// Set another model beside this one; may be repeated
        #[arg(long, value_name = "MODEL")]
        compare: Vec<PathBuf>,
    },
    /// Price a bought mode
    #[command(mut_arg("mode", |mode| mode.required(true).help("The mode to price")))]
    Price {
        #[command(flatten)]
        of: Subject,
        /// The RTP that the mode is to have, as in 96%
        #[arg(long, visible_alias = "rtp", value_name = "RTP", value_parser = number)]
        target_rtp: Number,
        /// Keep this price, in bets, and solve the entry weights that meet the target
        #[arg(long, value_name = "BETS", value_parser = number)]
        price: Option<Number>,
        /// Keep the price by moving this parameter in that mode instead
        #[arg(long, value_name = "NAME", requires = "price")]
        parameter: Option<String>,
    },
    /// What a number of rounds feels like, to the player and to the house
    Session(Box<Session>),
    /// Move symbols, weights, pays, parameters or prices until the targets hold
    #[command(mut_arg("mode", |mode| mode.help("The mode that --rtp and --target are for [default: the base game]")))]
    #[command(mut_arg("rounds", |rounds| rounds.help("The most rounds to play of one design, where it is simulated")))]
    Tune(Tune),
    /// Vary a parameter; or show what each pay, and one more of each symbol on each reel, is worth
    Sweep {
        #[command(flatten)]
        of: Subject,
        /// The parameter and its values, as in spins=8..12, spins=8..20:4 or spins=8,10,15
        #[arg(long, value_name = "NAME=VALUES", value_parser = values)]
        vary: Option<(String, Vec<Number>)>,
        /// Also write sweep.html, sweep.xlsx, sweep.json and charts/ there
        #[arg(long, value_name = "DIR")]
        out: Option<PathBuf>,
    },
    /// What has changed between two models, and in their figures
    Diff {
        #[command(flatten)]
        of: Subject,
        /// The later model, to which alone --variant and --set apply [default: the same file]
        other: Option<PathBuf>,
        /// List every change
        #[arg(long)]
        full: bool,
        /// Also write diff.html, diff.xlsx, diff.json and charts/ there
        #[arg(long, value_name = "DIR")]
        out: Option<PathBuf>,
    },
    /// Open the workbench: see, change, tune and play the game in a browser
    #[cfg(feature = "page-server")]
    #[command(mut_arg("mode", |mode| mode.help("The mode that is shown first")))]
    Watch {
        #[command(flatten)]
        of: Subject,
        /// The port on this machine; 0 takes any that is free
        #[arg(long, value_name = "N", default_value_t = 7727)]
        port: u16,
        #[command(flatten)]
        profiles: Profiles,
    },
    /// Write one HTML file in which the game can be played offline
    #[command(mut_arg("rounds", |rounds| rounds.help("Rounds to hold of each mode [default: up to 20,000 in all]")))]
    Share {
        #[command(flatten)]
        of: Subject,
        /// The HTML file to write [default: the model's name, with .html]
        #[arg(long, value_name = "FILE")]
        out: Option<PathBuf>,
    },
    #[command(flatten)]
    Handover(super::handover::Handover),
    /// Build strips from symbol counts, stacks and spacing
    Strips {
        /// The YAML file that says what is wanted
        order: PathBuf,
        /// The CSV file to write [default: standard output]
        #[arg(long, value_name = "FILE")]
        out: Option<PathBuf>,
    },
    /// Start a project from a bundled model
    Init {
        /// Where game.yaml and its strips go
        #[arg(default_value = ".", value_name = "DIR")]
        folder: PathBuf,
        /// The bundled model or, with --excel, the path of any model
        #[arg(long, value_name = "NAME", default_value = "hold-and-win")]
        from: String,
        /// Put its strips, pays, paylines, tables and parameters in one workbook, game.xlsx
        #[arg(long)]
        excel: bool,
        /// Just list the bundled models
        #[arg(long)]
        list: bool,
    },
    /// Print the JSON Schema of a model, for editors
    Schema,
    /// Print a script that completes commands in a shell
    Completions {
        /// The shell
        shell: clap_complete::Shell,
    },
}

#[derive(Args)]
pub struct Saved {
    /// Save the progress there, and go on from it if it exists
    #[arg(long, value_name = "FILE")]
    checkpoint: Option<PathBuf>,
    /// Play just this part of the rounds, as in 3/16, into --checkpoint [default: <model>.shard-3-of-16.json]
    #[arg(long, value_name = "I/N", value_parser = shard, conflicts_with = "precision")]
    shard: Option<(u32, u32)>,
}

impl Saved {
    pub fn apply(&self, model: &Path, options: Options) -> Options {
        let usual = |(shard, shards)| {
            Path::new(model.file_name().unwrap_or_default()).with_extension(format!("shard-{shard}-of-{shards}.json"))
        };
        let options = self.checkpoint.clone().or(self.shard.map(usual)).into_iter().fold(options, Options::checkpoint);
        self.shard.iter().fold(options, |options, &(shard, shards)| options.shard(shard, shards))
    }
}

#[derive(Args)]
pub struct Tune {
    #[command(flatten)]
    pub of: Subject,
    /// The tuned model; with several RTPs, each is added to its name
    #[arg(long, value_name = "FILE")]
    out: PathBuf,
    /// Add a variant for each of these RTPs, as in 94%,92%, with the same feel and every mode solved again
    #[arg(long, value_name = "RTPS", value_parser = number, value_delimiter = ',', conflicts_with_all = ["rtp", "target"])]
    versions: Vec<Number>,
    /// Stop after this long, as in 90s, 5m or 1h, and write the best design so far
    #[arg(long, value_name = "DURATION", value_parser = super::values::duration)]
    time: Option<std::time::Duration>,
    /// An RTP to meet in place of the model's targets, as in 96%, or 88%,94% for a model each. Alone, it exchanges only ordinary symbols
    #[arg(long, value_parser = number, value_delimiter = ',')]
    rtp: Vec<Number>,
    /// A figure to meet, as in hit_rate=30%, std_dev=8+-0.5 or "stages.free.trigger_probability=1 in 150"; may be repeated
    /// [default: the model's targets]
    #[arg(long, value_name = "FIGURE=VALUE")]
    target: Vec<String>,
    /// Let --out be the model itself, and change its strip files too
    #[arg(long)]
    overwrite: bool,
}

impl Tune {
    pub fn plan(&self) -> TunePlan {
        TunePlan {
            in_memory: None,
            out: self.out.clone(),
            rtps: self.rtp.clone(),
            targets: self.target.clone(),
            overwrite: self.overwrite,
            versions: self.versions.clone(),
            time: self.time,
        }
    }
}

#[derive(Args)]
pub struct Profiles {
    /// Hold the game against these limits too: a YAML file, or australia-new-zealand, brazil, gli-11, gli-19,
    /// great-britain, italy, malta, netherlands, nevada, new-jersey, pennsylvania or stake; may be repeated
    #[arg(long, value_name = "PROFILE")]
    profile: Vec<PathBuf>,
}

impl Profiles {
    pub fn apply(&self, options: Options) -> Result<Options, Error> {
        self.profile.iter().try_fold(options, |options, name| Ok(options.profile(Profile::load(name)?)))
    }
}

#[derive(Args)]
pub struct Session {
    /// The model: a YAML file
    pub model: PathBuf,
    /// The mode that is played [default: the base game]
    #[arg(long)]
    pub mode: Option<String>,
    /// The length of the session
    #[arg(long, value_name = "N", value_parser = count)]
    rounds: u64,
    /// What the player starts with [default: the price of 100 rounds, or of 20 bought ones]
    #[arg(long, value_name = "BETS", value_parser = number)]
    bankroll: Option<Number>,
    /// Stop on being this far behind
    #[arg(long, value_name = "BETS", value_parser = number)]
    stop_loss: Option<Number>,
    /// Stop on being this far ahead
    #[arg(long, value_name = "BETS", value_parser = number)]
    take_profit: Option<Number>,
    /// Give the chance of so many rounds in a row that pay nothing [default: 10]
    #[arg(long, value_name = "N", value_parser = count)]
    streak: Option<u64>,
    /// The chance of ruin that the needed bankroll allows [default: 5%]
    #[arg(long, value_name = "PERCENT", value_parser = number)]
    risk: Option<Number>,
    /// The chance that the house's reserve is enough [default: 99%]
    #[arg(long, value_name = "PERCENT", value_parser = number)]
    confidence: Option<Number>,
    /// Round wins as the model's wallet does at this stake
    #[arg(long, value_parser = number)]
    stake: Option<Number>,
    /// Sessions to play for the figures that can't be derived
    #[arg(long, value_name = "N", value_parser = count)]
    sessions: Option<u64>,
    /// Also write session.html, session.xlsx, session.json and charts/ there
    #[arg(long, value_name = "DIR")]
    out: Option<PathBuf>,
}

impl Arguments {
    /// Returns the options that the global flags set.
    pub fn options(&self) -> Options {
        let options =
            self.threads.into_iter().fold(Options::new().seed(self.seed).effort(self.effort), Options::threads);
        let options = self.variant.as_deref().into_iter().fold(options, Options::variant);
        let options = self.stream.into_iter().fold(options, Options::stream);
        let options = self.strategy.as_deref().into_iter().fold(options, Options::strategy);
        self.set.iter().fold(options, |options, (name, value)| options.set(name, *value))
    }
}

impl Session {
    pub fn plan(&self) -> SessionPlan {
        let mut plan = SessionPlan::new(self.rounds);
        (plan.bankroll, plan.stop_loss, plan.take_profit) = (self.bankroll, self.stop_loss, self.take_profit);
        (plan.streak, plan.risk, plan.confidence) = (self.streak, self.risk, self.confidence);
        (plan.stake, plan.sessions, plan.out) = (self.stake, self.sessions, self.out.clone());
        plan
    }
}
