//! The exact engine derives the law (the probability distribution) of a round instead of playing it.
//!
//! It works in this order:
//!
//! 1. `simplify` rewrites the rules in the words that are followed best, and `support` decides which stages can then be
//!    followed by counts of symbols, and which only cell by cell.
//! 2. `liveness` finds what the rules can still read at each point, so that states that agree in that are merged.
//! 3. `law` finds the joint law of one spin's win and of just what the rules read, reel by reel where it can.
//! 4. `build` runs the rules on those laws, and writes the round as a `grammar` of pays, mixtures and sequences.
//! 5. `solve` folds the grammar into moments, extremes and distributions, before and after the cap.
//! 6. `figures` turns those numbers into the figures of each mode.
//!
//! Start reading at `grammar`, and then at `Exact::solve` in `figures`, which drives these steps. Instant games are
//! solved apart from all this, in `instant`.
//!
//! Probabilities are doubles. The solvers avoid subtracting them, so that small ones keep their relative precision.
//! Work is counted, not timed, so a model is in or out of reach on every machine alike.

mod build;
mod causes;
mod effort;
mod figures;
mod grammar;
pub mod instant;
mod law;
mod linear;
mod liveness;
mod odds;
mod simplify;
mod solve;
mod support;
mod value_loops;
mod variables;
mod view;

pub use figures::{Exact, Wanted, without_ladders};
pub use law::landings;
pub use support::ties_reels;
