//! The sizes of board that a kernel can hold.

pub(super) const FEWEST_REELS: usize = 3;
pub const MOST_REELS: usize = 8;
pub(super) const MOST_ROWS: usize = 8;
/// Counts are kept by symbol in 32 lanes, of which the last is always 0.
pub(super) const LANES: usize = 32;
/// The lane of the counts that is always 0.
pub(super) const NO_SYMBOL: u8 = LANES as u8 - 1;
/// A stop for each reel.
pub type Stops = [u32; MOST_REELS];
/// A number of cells for each symbol.
pub(super) type Counts = [u8; LANES];
