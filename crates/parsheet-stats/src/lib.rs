//! What the engines hand over, and the mathematics that needs no knowledge of a game.

pub mod bands;
mod distribution;
mod figure;
mod figures;
pub mod series;
pub mod session;
pub mod significance;

pub use distribution::Distribution;
pub use figure::{Figure, Method};
pub use figures::*;
