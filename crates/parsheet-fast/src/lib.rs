//! Plays the rounds of random stream 2, several times as fast as the plain player.
//!
//! It works in this order:
//!
//! 1. [`Game::new`] compiles each stage of a mode, with its rules, into one list of instructions (`program/`).
//! 2. A [`Player`] carries those out (`run/`), on a board that has a bit mask for each symbol (`board.rs`).
//! 3. Win rules are scored on the masks (`score/`), and formulas read the board through `view.rs`.
//!
//! All draws are made by a [`Host`]. [`simulate`] makes them at their natural odds, and tallies whole rounds. A round
//! in progress is only data, so the estimator can pause it, copy it, and play on from there more than once.
//!
//! Start reading at `program/instruction.rs`, and go on to `run/mod.rs`.

mod board;
mod draws;
mod frame;
mod game;
mod host;
mod layout;
mod measures;
mod player;
mod program;
mod progress;
mod run;
mod score;
mod simulate;
mod view;

pub use draws::{Draws, LANDING_TABLES, Landing, Table, TableId};
pub use game::{Game, Pause, PauseId, Step};
pub use host::{Event, Host};
pub use measures::{LEVELS, Measure};
pub use player::{Player, Position, Stop};
pub use simulate::simulate;
