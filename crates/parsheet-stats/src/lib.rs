//! The figures that the engines hand over, and the mathematics that needs no knowledge of a game.
//!
//! Start reading at [`Figure`], which is a number with its method and its error. Both engines fill in a [`ModeFigures`]
//! with those. The exact engine convolves wins as a [`series::Series`], and a round's wins end up as a
//! [`Distribution`]. From that, [`session`] derives what many rounds add up to. [`significance`] tests whether a sample
//! agrees with a claimed figure, and [`bands`] groups wins by size.

pub mod bands;
mod distribution;
mod extent;
mod figure;
mod figures;
mod gaps;
pub mod series;
pub mod session;
pub mod significance;
mod stakes;
mod tilt;

pub use distribution::Distribution;
pub use extent::{DerivedBy, Extent, RoundExtents, StageExtents};
pub use figure::{Figure, Method};
pub use figures::*;
pub use gaps::Gaps;
pub use tilt::shares_with_mean;
