//! The cells of one reel.

use parsheet_model::{Ratio, Symbol};
use parsheet_play::plain::KeptCell;

/// A symbol, with its value if that is tied to the spin.
pub(super) type Cell = (Symbol, Ratio);

/// What one reel shows.
#[derive(Clone, Default, PartialEq, Eq, Hash)]
pub(super) struct Column {
    pub cells: Vec<Cell>,
    /// The cells before any modifier or rule. They are filled in only if something reads them.
    pub landed: Vec<Cell>,
    /// The cells that stick on this reel for the next spin.
    pub kept: Vec<KeptCell>,
    /// What this reel adds to each of the sums over the board that the `on_land` rules depend on.
    pub parts: Vec<Ratio>,
}
