//! The indices by which a compiled slot refers to its parts.

use crate::limits;

/// An index into `Slot::symbols`. Values from [`FIRST_SYMBOL_VAR`] up have special meanings.
pub type Symbol = u8;
/// What a cell shows when it shows nothing, or doesn't exist.
pub const BLANK: Symbol = Symbol::MAX;
/// The first symbol that stands for a variable. `FIRST_SYMBOL_VAR + i` is whatever the stage's `symbol_vars[i]` holds.
pub const FIRST_SYMBOL_VAR: Symbol = limits::SYMBOLS as Symbol;
/// An index into `Slot::labels`.
pub type LabelId = u16;
/// An index into `Slot::stages`.
pub type StageId = usize;
/// An index into `Slot::tables`.
pub type TableId = usize;

/// In a formula that chooses a reel set, each set stands for this number plus its index.
pub const FIRST_SET: i64 = 1 << 60;
