//! Playing rounds.
//!
//! A [`Player`] walks through the stages and runs their rules. Its spins come from the plain rules in `plain`, or from
//! a [`Kernel`] that gives the same spin faster. All chance comes through [`Chance`], so that a generator, a tilted
//! one or an exhaustive [`Walk`] can drive either.

mod amounts;
mod board;
mod chance;
mod custom;
mod env;
mod hold;
pub mod instant;
mod kernel;
mod observer;
pub mod plain;
mod player;
mod rng;
mod rules;
pub mod simulate;
mod spins;
mod stepwise;
mod visit;
mod walk;

pub use board::{Board, Cells};
pub use chance::{Chance, RespinState, Site, SpinClass, owner};
pub use env::Env;
pub use kernel::{Kernel, Kernels, Lanes, MOST_REELS, Stops, Window, instruction_sets};
pub use observer::{How, Multipliers, Observer, Sight};
pub use parsheet_model::BLANK;
pub use player::{Player, Round};
pub use rng::Rng;
pub use rules::run_within_spin;
pub use stepwise::{Layout, Next, Pause};
pub use visit::Visit;
pub use walk::{Fork, Walk};
