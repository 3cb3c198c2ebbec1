//! Helps to change a design: it builds strips, tries other values, tunes a model to its targets, and compares two models.
//!
//! Every design that is tried is the user's text with some edits, and is compiled like any other model. Where figures are
//! simulated, designs are compared on the same rounds (`changes.rs`). Start reading at [`sweep()`], and go on to `tune`.

mod changes;
mod diff;
mod means;
mod strips;
mod sweep;
mod tune;

pub use diff::{Diff, FigureChange};
pub use strips::{BuiltStrips, build_strips};
pub use sweep::{Sweep, Worth, sweep, worth};
pub use tune::{Conflict, DesignRequest, FilesInMemory, TuneLimits, Tuned, Tuning, tune};
