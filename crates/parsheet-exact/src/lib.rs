//! The exact engine: it derives the law of a round instead of playing it.
//!
//! 1. `law` finds the joint law of one spin's win and of just what the rules read, reel by reel where it can.
//! 2. `build` runs the rules on those laws, and writes the round as a `grammar`: pays, mixtures and sequences.
//! 3. `solve` folds the grammar into moments, extremes and distributions, before and after the cap.
//! 4. `figures` names the results.
//!
//! Probabilities are doubles that are only ever added and multiplied while positive, so they keep their relative
//! precision. Work is counted, not timed, so a model is in or out of reach on every machine alike.

mod build;
mod effort;
mod figures;
mod grammar;
pub mod instant;
mod law;
mod odds;
mod reads;
mod solve;
mod support;
mod view;

pub use figures::{Exact, Scope, without_ladders};
pub use law::landings;
pub use support::ties_reels;
