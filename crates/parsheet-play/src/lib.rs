//! Playing rounds.
//!
//! A [`Player`] walks through the stages and runs their rules. Its spins come from the plain rules in `plain`, or from
//! a [`Kernel`] that gives the same spin faster. All chance comes through [`Chance`], so that a generator, a tilted
//! one or an exhaustive [`Walk`] can drive either.

mod board;
mod chance;
mod hold;
pub mod instant;
mod kernel;
mod observer;
pub mod plain;
mod player;
mod rng;
mod rules;
pub mod simulate;

pub use board::{BLANK, Board, Cells};
pub use chance::{Chance, RespinState, Site, SpinClass, Walk};
pub use kernel::{Kernel, Kernels, MOST_REELS, Stops, Window, instruction_sets};
pub use observer::{Multipliers, Observer};
pub use player::{Player, Round};
pub use rng::Rng;
pub use rules::Env;
