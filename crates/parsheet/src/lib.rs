//! Slot and feature math from a YAML model: exact figures, fast simulation, prices, sessions and PAR sheets.
//!
//! Each method of [`Game`] is one command of the `parsheet` program, and its [`Answer`] holds that command's JSON.
//!
//! 1. Load a model with [`Game::load`] or [`Game::from_yaml`]. For a round that is written in Rust, see [`CustomGame`].
//! 2. Set the mode, the seed, the rounds and so on in [`Options`].
//! 3. Run a command, such as [`Game::analyze`], [`Game::simulate`] or [`Game::report`].
//! 4. Print the [`Answer`], or read it as a typed result, such as [`Answer::analysis`]. [`Answer::figure`] reaches any
//!    figure of the JSON by its keys.
//!
//! Bad input gives an [`Error`]. A game that misses a target still gives an answer, and [`Answer::passed`] is false.
//!
//! ```
//! use parsheet::{Game, Method, Options};
//!
//! let game = Game::from_yaml("
//! format: 1
//! name: Plinko
//! game: plinko
//! modes:
//!   base: {rows: 6, pays: [8, 2, 0.5, 0.36, 0.5, 2, 8]}
//! ")?;
//! let analysis = game.analyze(&Options::new())?.analysis()?;
//! let rtp = analysis.mode("base")?.rtp.as_ref().unwrap();
//! assert_eq!((rtp.value, rtp.method), (0.971875, Method::Exact));
//! # Ok::<(), parsheet::Error>(())
//! ```
//!
//! The default cargo features `cli` and `page-server` build the program. With `default-features = false`, a user of the
//! library builds neither.

#![warn(missing_docs)]

mod answer;
mod bundled;
#[cfg(feature = "cli")]
#[doc(hidden)]
pub mod cli;
mod custom;
mod design;
mod error;
mod figure;
mod game;
mod handover;
mod options;
mod profile;
mod prototype;
mod report;
mod results;
mod round_player;
#[cfg(feature = "page-server")]
mod workbench;

pub use answer::Answer;
pub use custom::{CustomGame, Round};
pub use design::TunePlan;
pub use error::Error;
pub use figure::{Figure, Method};
pub use game::Game;
pub use handover::{LivePlay, Log, PlayPlan, SignedOff};
pub use options::{Number, Options, Progress, SessionPlan};
pub use profile::Profile;
pub use results::{
    Analysis, Band, LabelFigures, ModeFigures, PriceOption, Pricing, Reconciliation, Session, StageFigures, Verdict,
};
pub use round_player::{Decision, GameState, PlayedRound, RoundPlayer};
