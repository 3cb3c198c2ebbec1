//! The options that the commands share, and the plan of a session.

#[cfg(doc)]
use crate::Game;
use crate::{Error, Profile};
use parsheet_analysis::{RunPlan, Settings};
use parsheet_load::{Model, Overrides};
use parsheet_model::Ratio;
use std::path::PathBuf;
use std::str::FromStr;
use std::sync::{Arc, atomic::AtomicBool};

/// An exact number, written as in a model: `"96.5%".parse()`, `"1/3".parse()` or `100.into()`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Number(pub(crate) Ratio);

impl Number {
    /// Refuses a number that can't be meant as an RTP. `what` names it in the message.
    pub(crate) fn require_rtp(self, what: &str) -> Result<(), Error> {
        let message = format!("{what} must be above 0 and at most 200%, as in `96%` or `0.96`");
        crate::error::require(self.0 > Ratio::ZERO && self.0 <= parsheet_model::limits::RTP, &message)
    }
}

impl FromStr for Number {
    type Err = Error;

    fn from_str(text: &str) -> Result<Number, Error> {
        Ratio::parse(text)
            .map(Number)
            .ok_or_else(|| Error::new(format!("`{text}` is not a number such as 12, 0.36, 1/3 or 96.5%")))
    }
}

/// Shows the number exactly: as a decimal if it has one, and else as a fraction.
impl std::fmt::Display for Number {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        self.0.fmt(f)
    }
}

impl From<Number> for f64 {
    fn from(number: Number) -> f64 {
        number.0.to_f64()
    }
}

impl From<u32> for Number {
    fn from(whole: u32) -> Number {
        Number(whole.into())
    }
}

/// How far a piece of work has come.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Progress<'a> {
    /// A description of the work that is under way.
    pub task: &'a str,
    /// The rounds that have been played so far.
    pub done: u64,
    /// The rounds to play in all, as far as that is known.
    pub total: u64,
    /// Whether the task is a result on the way, as [`Game::tune`] reports after each step. `done` and `total` are then
    /// the targets that are within their limits, and all of them.
    pub is_milestone: bool,
}

/// The options that the commands share, set by chaining: `Options::new().mode("base").seed(7)`.
///
/// A command ignores the options that it has no use for.
#[derive(Clone, Default)]
pub struct Options {
    pub(crate) mode: Option<String>,
    pub(crate) rounds: Option<u64>,
    pub(crate) threads: Option<usize>,
    /// Whether the model may lack strips or pays, as only `tune` allows.
    pub(crate) takes_orders: bool,
    pub(crate) moved_parameter: Option<String>,
    pub(crate) exact_only: bool,
    pub(crate) full: bool,
    pub(crate) overrides: Overrides,
    pub(crate) compared: Vec<Model>,
    pub(crate) plan: RunPlan,
    pub(crate) settings: Settings,
}

impl Options {
    /// Returns the defaults: every mode, seed 1, and a thread for every core.
    pub fn new() -> Options {
        Options::default()
    }

    /// Limits the command to this mode.
    pub fn mode(self, name: &str) -> Options {
        Options { mode: Some(name.into()), ..self }
    }

    /// Uses one of the model's `variants` in place of the model as it is written.
    pub fn variant(mut self, name: &str) -> Options {
        self.overrides.variant = Some(name.into());
        self
    }

    /// Gives one of the model's `parameters` this value, whatever the variant says.
    pub fn set(mut self, name: &str, value: Number) -> Options {
        self.overrides.parameters.push((name.into(), value.0));
        self
    }

    /// Has the player choose by this one of the model's `strategies`. The default is the first.
    pub fn strategy(mut self, name: &str) -> Options {
        self.overrides.strategy = Some(name.into());
        self
    }

    /// Adds a profile whose limits [`Game::check`] and [`Game::report`] test the game against.
    pub fn profile(mut self, profile: Profile) -> Options {
        self.settings.profiles.push(profile.0);
        self
    }

    /// Sets the rounds to play of each mode, wherever something is simulated. For [`Game::focus`], it is the most
    /// rounds to play.
    pub fn rounds(self, rounds: u64) -> Options {
        Options { rounds: Some(rounds), ..self }
    }

    /// Has [`Game::simulate`] or [`Game::analyze_at_length`] play until each RTP's 95% interval is within `precision`
    /// on either side. [`Options::rounds`] is then the most rounds to play.
    pub fn precision(mut self, precision: Number) -> Options {
        self.plan.precision = Some(precision.0.to_f64());
        self
    }

    /// Has [`Game::simulate`] or [`Game::analyze_at_length`] save its progress in this file, and resume from it if it
    /// exists.
    pub fn checkpoint(mut self, path: impl Into<PathBuf>) -> Options {
        self.plan.checkpoint = Some(path.into());
        self
    }

    /// Has [`Game::simulate`] or [`Game::analyze_at_length`] play only part number `shard` of `of` parts, counted
    /// from 1. A shard needs a [checkpoint](Options::checkpoint), which is the file that [`Game::merge`] takes.
    pub fn shard(mut self, shard: u32, of: u32) -> Options {
        self.plan.shard = Some((shard, of));
        self
    }

    /// Sets the random seed. One seed gives one result, on any number of threads.
    pub fn seed(mut self, seed: u64) -> Options {
        self.settings.seed = seed;
        self
    }

    /// Plays whole rounds on this random stream, in place of the model's. Stream 1 gives the rounds that release 0.1
    /// gave, and stream 2 is faster on most games that have cascades or rules on cells.
    pub fn stream(mut self, stream: u32) -> Options {
        self.settings.stream = Some(stream);
        self
    }

    /// Sets the number of threads, from 1 to 1,024.
    pub fn threads(self, threads: usize) -> Options {
        Options { threads: Some(threads), ..self }
    }

    /// Multiplies the work that the exact engine may do before it gives up on a part of the game. The default is 1.
    pub fn effort(mut self, effort: f64) -> Options {
        self.settings.effort = effort;
        self
    }

    /// Has [`Game::analyze`] leave out the figures that it would have to simulate.
    pub fn exact_only(self, exact_only: bool) -> Options {
        Options { exact_only, ..self }
    }

    /// Has the text of `analyze`, `simulate`, `merge` and `diff` show every table. The JSON always holds everything.
    pub fn full(self, full: bool) -> Options {
        Options { full, ..self }
    }

    /// Sets a function that is told of the work's progress. It is called often, and from any thread.
    pub fn on_progress(mut self, listener: impl Fn(Progress) + Send + Sync + 'static) -> Options {
        let forward = move |at: parsheet_analysis::Progress| {
            listener(Progress { task: at.task, done: at.done, total: at.total, is_milestone: at.is_milestone })
        };
        self.settings.control.listener = Some(Arc::new(forward));
        self
    }

    /// Has [`Game::price`] keep a price by moving this parameter in that mode, and not the weights of its entries.
    pub fn move_parameter(mut self, name: &str) -> Options {
        self.moved_parameter = Some(name.into());
        self
    }

    /// Sets a flag that cancels the work. Once the flag is true, the command stops and returns the figures so far.
    pub fn cancel_on(mut self, flag: Arc<AtomicBool>) -> Options {
        self.settings.control.cancel = flag;
        self
    }
}

/// The session that [`Game::session`] is to describe. Every amount of money is in bets, except `stake`.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct SessionPlan {
    /// The length of the session, from 1 to 1e9 rounds.
    pub rounds: u64,
    /// The money that the player starts with. The default is the price of 100 rounds, or of 20 where a round costs 10
    /// bets or more.
    pub bankroll: Option<Number>,
    /// The player stops on being this far behind.
    pub stop_loss: Option<Number>,
    /// The player stops on being this far ahead.
    pub take_profit: Option<Number>,
    /// The length of the losing streak whose chance is reported. The default is 10 rounds.
    pub streak: Option<u64>,
    /// The chance of ruin for which the needed bankroll is worked out. The default is 5%.
    pub risk: Option<Number>,
    /// The confidence for which the house's reserve is worked out. The default is 99%.
    pub confidence: Option<Number>,
    /// One of the stakes of the model's wallet. If it is given, wins are rounded as the wallet does at that stake.
    pub stake: Option<Number>,
    /// The number of sessions to simulate for the figures that can't be derived.
    pub sessions: Option<u64>,
    /// A folder in which to write the result as a page, a workbook, JSON and charts.
    pub out: Option<PathBuf>,
}

impl SessionPlan {
    /// Returns a plan for a session of this many rounds, with the defaults for everything else.
    pub fn new(rounds: u64) -> SessionPlan {
        SessionPlan { rounds, ..SessionPlan::default() }
    }

    /// Converts this plan to the engine's, taking from `usual` the defaults for what is not set.
    pub(crate) fn with_defaults(&self, usual: parsheet_analysis::SessionPlan) -> parsheet_analysis::SessionPlan {
        let exactly = |number: Option<Number>| number.map(|number| number.0);
        parsheet_analysis::SessionPlan {
            rounds: self.rounds,
            bankroll: exactly(self.bankroll).unwrap_or(usual.bankroll),
            stop_loss: exactly(self.stop_loss),
            take_profit: exactly(self.take_profit),
            streak: self.streak.unwrap_or(usual.streak),
            risk: exactly(self.risk).map_or(usual.risk, Ratio::to_f64),
            confidence: exactly(self.confidence).map_or(usual.confidence, Ratio::to_f64),
            stake: exactly(self.stake),
            sessions: self.sessions,
        }
    }
}
