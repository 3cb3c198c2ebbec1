//! Plays the rounds of a compiled model, one at a time or by the million.
//!
//! A round is played in this order:
//!
//! 1. A [`Player`] draws the mode's entry, and starts a [`Visit`] of that stage (`player.rs`).
//! 2. Each spin comes from the plain rules in [`plain`], or from a [`Kernel`] that gives the same spin faster.
//! 3. The player multiplies the spin's win and credits it, up to the cap (`spins.rs`; `hold.rs` for hold and win).
//! 4. The stage's rules run. They may pay, change the board, or start a visit of another stage (`rules/`).
//!
//! All chance comes through [`Chance`], so a generator, a tilted generator or an exhaustive [`Walk`] can drive a round.
//! An [`Observer`] is told what happens. [`simulate`] plays many rounds on many threads and turns their tally into
//! figures with errors, and [`instant`] plays the games that have no reels.
//!
//! Start reading at [`Player::play`], and go on to `plain/mod.rs`. The kernels add speed only, so they can be read
//! last.

pub mod amounts;
pub mod bitboard;
mod board;
mod cells;
mod chance;
mod custom;
mod env;
mod given;
mod hold;
pub mod instant;
mod kernel;
mod layout;
mod min_win;
mod observer;
pub mod plain;
mod player;
mod rng;
mod round;
mod rules;
pub mod simulate;
mod spins;
mod stepwise;
mod stops_given;
mod visit;
mod walk;

pub use board::{Board, Strips, bits};
pub use cells::Cells;
pub use chance::{Chance, Offer, RespinState, Site, SpinClass, only_possible, owner};
pub use env::Env;
pub use kernel::{BatchScorer, Kernel, Kernels, MOST_REELS, Stops, Window, instruction_sets};
pub use layout::Layout;
pub use observer::{BoardChange, BoardSnapshot, Multipliers, Observer};
pub use parsheet_model::BLANK;
pub use player::Player;
pub use rng::{Rng, Uniform};
pub use round::{Carried, Round};
pub use rules::{Shares, Without, run_within_spin, shares, sorted_by};
pub use stepwise::{Next, Pause};
pub use stops_given::StopsGiven;
pub use visit::Visit;
pub use walk::{Fork, Walk};
