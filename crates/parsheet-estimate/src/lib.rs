//! Estimates the figures of a game that can't be solved, by playing most where the RTP is least sure.
//!
//! A round is a row of steps, each of which is a spin, a drop or a respin. Two things are done to it, and a weight
//! makes up for both, so that no mean changes:
//!
//! 1. Each step draws from a mixture of odds that favour what pays (`odds.rs`, `draws.rs`).
//! 2. Before each step, a round with much at stake is split into copies, and one with little may be dropped
//!    (`paths.rs`).
//!
//! A [`Plan`] says how far to go in each. A pilot run learns it (`pilot/`), and its rounds are then thrown away. The
//! main run is played in independent groups (`run.rs`), whose spread gives the errors (`figures.rs`).
//!
//! `paired.rs` plays plain rounds into such groups, on draws that two designs share.
//!
//! Start reading at `paths.rs`.

mod draws;
mod figures;
mod jackknife;
mod odds;
mod paired;
mod paths;
mod pilot;
mod plan;
mod run;
mod sums;
mod worth;

pub use figures::figures;
pub use paired::play_paired;
pub use pilot::learn;
pub use plan::{Goal, Plan};
pub use run::{GROUPS, play_groups};
pub use sums::Group;
