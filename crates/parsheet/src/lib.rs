//! Slot and feature math from a YAML model: exact figures, fast simulation, prices, sessions and PAR sheets.
//!
//! Each method of [`Game`] is one command of the `parsheet` program, and its [`Answer`] holds that command's JSON.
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
//! let rtp = game.analyze(&Options::new())?.figure(&["modes", "base", "rtp"]).unwrap();
//! assert_eq!((rtp.value, rtp.method), (0.971875, Method::Exact));
//! # Ok::<(), parsheet::Error>(())
//! ```

#![warn(missing_docs)]

mod answer;
mod bundled;
#[doc(hidden)]
pub mod cli;
mod custom;
mod design;
mod error;
mod game;
mod handover;
mod options;
mod profile;

pub use answer::{Answer, Figure, Method};
pub use custom::{CustomGame, Round};
pub use design::TunePlan;
pub use error::Error;
pub use game::Game;
pub use handover::{LivePlay, Log, PlayPlan};
pub use options::{Number, Options, Progress, SessionPlan};
pub use profile::Profile;
