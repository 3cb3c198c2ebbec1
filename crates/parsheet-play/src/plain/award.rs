//! One win that a win rule has paid.

use crate::Cells;
use parsheet_model::{Ratio, Winner};

/// One paid win.
#[derive(Clone, Debug, PartialEq)]
pub struct Award {
    pub winner: Winner,
    /// The run's length, or the cells counted.
    pub count: u32,
    /// The count of the paytable's step that pays it.
    pub step: u32,
    /// The number of ways that the award stands for. It is 1 for other shapes of win.
    pub hits: u64,
    /// The pay in the rule's unit, with the multipliers of its wilds and marks.
    pub amount: Ratio,
    pub cells: Cells,
    /// The index of the payline, counted from 0, in a rule that has lines.
    pub line: u32,
}
