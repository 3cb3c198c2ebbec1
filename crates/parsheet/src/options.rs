//! What can be said about how a command is to run.

use crate::{Error, Game, Profile};
use parsheet_design::{RunPlan, Settings};
use parsheet_model::{Overrides, Ratio};
use std::path::PathBuf;
use std::str::FromStr;
use std::sync::{Arc, atomic::AtomicBool};

/// An exact number, written as in a model: `"96.5%".parse()`, `"1/3".parse()` or `100.into()`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Number(pub(crate) Ratio);

impl FromStr for Number {
    type Err = Error;

    fn from_str(text: &str) -> Result<Number, Error> {
        Ratio::parse(text)
            .map(Number)
            .ok_or_else(|| Error::new(format!("`{text}` is not a number such as 12, 0.36, 1/3 or 96.5%")))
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
    /// What is being done, in words.
    pub task: &'a str,
    /// Rounds so far.
    pub done: u64,
    /// Rounds in all, as far as that is known.
    pub total: u64,
}

/// The flags that the commands share. One that a command has no use for is passed over.
#[derive(Clone, Default)]
pub struct Options {
    pub(crate) mode: Option<String>,
    pub(crate) rounds: Option<u64>,
    pub(crate) threads: Option<usize>,
    pub(crate) exact_only: bool,
    pub(crate) full: bool,
    pub(crate) overrides: Overrides,
    pub(crate) compared: Vec<Game>,
    pub(crate) plan: RunPlan,
    pub(crate) settings: Settings,
}

impl Options {
    /// Every mode, seed 1, and every core.
    pub fn new() -> Options {
        Options::default()
    }

    /// Just this mode.
    pub fn mode(self, name: &str) -> Options {
        Options { mode: Some(name.into()), ..self }
    }

    /// One of the model's `variants`, in place of the model as it stands.
    pub fn variant(mut self, name: &str) -> Options {
        self.overrides.variant = Some(name.into());
        self
    }

    /// Gives one of the model's `parameters` this value, whatever the variant says.
    pub fn set(mut self, name: &str, value: Number) -> Options {
        self.overrides.parameters.push((name.into(), value.0));
        self
    }

    /// One of the model's `strategies`, in place of the first.
    pub fn strategy(mut self, name: &str) -> Options {
        self.overrides.strategy = Some(name.into());
        self
    }

    /// Has `check` and `report` hold the game against this profile too.
    pub fn profile(mut self, profile: Profile) -> Options {
        self.settings.profiles.push(profile.0);
        self
    }

    /// Has `report` set this game beside the one that it is about.
    pub fn compare(mut self, other: Game) -> Options {
        self.compared.push(other);
        self
    }

    /// The rounds to play of each mode, wherever something is simulated. For `focus`, the most to play.
    pub fn rounds(self, rounds: u64) -> Options {
        Options { rounds: Some(rounds), ..self }
    }

    /// Has `simulate` go on until each RTP's 95% interval is within this on either side. The rounds are then the most.
    pub fn precision(mut self, precision: Number) -> Options {
        self.plan.precision = Some(precision.0.to_f64());
        self
    }

    /// Has `simulate` save its progress in this file, and go on from what is there.
    pub fn checkpoint(mut self, path: impl Into<PathBuf>) -> Options {
        self.plan.checkpoint = Some(path.into());
        self
    }

    /// Has `simulate` play just this part of the rounds, counted from 1. Its checkpoint is what `merge` takes.
    pub fn shard(mut self, shard: u32, of: u32) -> Options {
        self.plan.shard = Some((shard, of));
        self
    }

    /// One seed gives one result, on any number of threads.
    pub fn seed(mut self, seed: u64) -> Options {
        self.settings.seed = seed;
        self
    }

    /// From 1 to 1,024.
    pub fn threads(self, threads: usize) -> Options {
        Options { threads: Some(threads), ..self }
    }

    /// Multiplies the work that the exact engine may do before it gives a part up.
    pub fn effort(mut self, effort: f64) -> Options {
        self.settings.effort = effort;
        self
    }

    /// Has `analyze` leave out what it would have to simulate.
    pub fn exact_only(self, exact_only: bool) -> Options {
        Options { exact_only, ..self }
    }

    /// Has the text of `analyze` and `simulate` show every table. The JSON always does.
    pub fn full(self, full: bool) -> Options {
        Options { full, ..self }
    }

    /// It is called often, and from any thread.
    pub fn on_progress(mut self, listener: impl Fn(Progress) + Send + Sync + 'static) -> Options {
        let forward =
            move |at: parsheet_design::Progress| listener(Progress { task: at.task, done: at.done, total: at.total });
        self.settings.control.listener = Some(Arc::new(forward));
        self
    }

    /// Once this flag is set, the work stops and gives the figures so far.
    pub fn cancel_on(mut self, flag: Arc<AtomicBool>) -> Options {
        self.settings.control.cancel = flag;
        self
    }
}

/// A session's terms. Money is in bets, but for the stake.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct SessionPlan {
    /// From 1 to 1e9.
    pub rounds: u64,
    /// By default the price of 100 rounds, or of 20 where a round costs 10 bets or more.
    pub bankroll: Option<Number>,
    /// The player stops on being this far behind.
    pub stop_loss: Option<Number>,
    /// The player stops on being this far ahead.
    pub take_profit: Option<Number>,
    /// The length of the losing streak that is asked about; 10 by default.
    pub streak: Option<u64>,
    /// The chance of ruin that the needed bankroll allows; 5% by default.
    pub risk: Option<Number>,
    /// Of the house's reserve; 99% by default.
    pub confidence: Option<Number>,
    /// One of the stakes of the model's wallet, at which wins are then rounded.
    pub stake: Option<Number>,
    /// How many to play for the figures that can't be derived.
    pub sessions: Option<u64>,
    /// A folder for the session as a page and a workbook, with its charts.
    pub out: Option<PathBuf>,
}

impl SessionPlan {
    /// So many rounds, with the defaults.
    pub fn new(rounds: u64) -> SessionPlan {
        SessionPlan { rounds, ..SessionPlan::default() }
    }

    pub(crate) fn over(&self, usual: parsheet_design::SessionPlan) -> parsheet_design::SessionPlan {
        let exactly = |number: Option<Number>| number.map(|number| number.0);
        parsheet_design::SessionPlan {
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
