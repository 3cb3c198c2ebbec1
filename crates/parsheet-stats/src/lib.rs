//! What the engines hand over, and the mathematics that needs no knowledge of a game.

pub mod bands;
mod distribution;
mod extent;
mod figure;
mod figures;
pub mod series;
pub mod session;
pub mod significance;

pub use distribution::Distribution;
pub use extent::{Extent, ReadBy, RoundExtents, StageExtents};
pub use figure::{Figure, Method};
pub use figures::*;
