//! Helps to change a design: it builds strips, tries other values, tunes a model to its targets, and compares two models.
//!
//! Every design that is tried is compiled like any other model, and is measured by the cheapest method that will do
//! (`evaluator.rs`). Start reading there, and go on to [`sweep()`] and then to [`tune()`].

mod diff;
mod evaluator;
mod strips;
mod sweep;
mod tune;

pub use diff::{Diff, FigureChange};
pub use strips::{BuiltStrips, build_strips};
pub use sweep::{Sweep, Worth, sweep, worth};
pub use tune::{DesignRequest, Tuned, Tuning, tune};
