//! Sizes past which a model is refused. They are far above real use, and keep bad input from exhausting the machine.

pub const FILE_BYTES: u64 = 8 << 20;
pub const FILES: usize = 500;
/// Of a workbook.
pub const UNPACKED_BYTES: u64 = 64 << 20;
/// Of a table in a file, from its first row and column to its last.
pub const CELLS: usize = 2_000_000;
pub const NESTING: usize = 64;
/// Values in a model, once its aliases are expanded.
pub const YAML_VALUES: usize = 1_000_000;
pub const EXPRESSION_BYTES: usize = 2_000;
pub const REELS: usize = 16;
pub const ROWS: usize = 16;
pub const SYMBOLS: usize = 250;
/// In one stage.
pub const SYMBOL_VARS: usize = 5;
/// Of a combo that pays in any order.
pub const ORDERS: usize = 720;
pub const VARIANTS: usize = 100;
/// Turns of `repeat` and `for` in one round.
pub const TURNS: u32 = 10_000_000;
pub const STOPS: usize = 100_000;
pub const LINES: usize = 5_000;
pub const STAGES: usize = 200;
pub const LABELS: usize = 1_000;
pub const DROPS: u32 = 10_000;
/// Spins and respins in one round.
pub const SPINS: u32 = 1_000_000;
/// Different ones in a lookup table.
pub const PAYOUTS: usize = 1_000_000;
pub const PEG_ROWS: u32 = 1_000;
pub const RANKS: u32 = 100;
pub const CALLS: u32 = 1_000;
