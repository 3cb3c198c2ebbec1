//! Sizes past which a model is refused. They are far above real use, and keep bad input from exhausting the machine.

use crate::Ratio;

pub const FILE_BYTES: u64 = 8 << 20;
/// The most files that a model may name.
pub const FILES: usize = 500;
/// The largest size of a workbook once it is unpacked.
pub const UNPACKED_BYTES: u64 = 64 << 20;
/// The most cells of a table in a file, counted from its first row and column to its last.
pub const CELLS: usize = 2_000_000;
/// The deepest nesting of YAML brackets, or of an expression.
pub const NESTING: usize = 64;
/// The most values in a model, once its aliases are expanded.
pub const YAML_VALUES: usize = 1_000_000;
pub const EXPRESSION_BYTES: usize = 2_000;
pub const REELS: usize = 16;
pub const ROWS: usize = 16;
pub const SYMBOLS: usize = 250;
/// The most variables of one stage that hold a symbol.
pub const SYMBOL_VARS: usize = 5;
/// The most orders of a combo that pays in any order.
pub const ORDERS: usize = 720;
pub const VARIANTS: usize = 100;
/// The most turns of `repeat`, `while` and `for` in one round, and the most draws in a round of a custom game.
pub const TURNS: u32 = 10_000_000;
pub const STOPS: usize = 100_000;
pub const LINES: usize = 5_000;
pub const STAGES: usize = 200;
pub const LABELS: usize = 1_000;
/// The largest `max_drops` of a cascade, and the most times that `on_settle` may change the board in one spin.
pub const DROPS: u32 = 10_000;
/// The most spins and respins in one round.
pub const SPINS: u32 = 1_000_000;
/// The most distinct payouts in a lookup table.
pub const PAYOUTS: usize = 1_000_000;
/// The most rows of pegs in Plinko.
pub const PEG_ROWS: u32 = 1_000;
/// The most balls in keno, and the most tiles in mines or on a floor of a tower.
pub const BALLS: u32 = 128;
/// The most floors of a tower or lanes of a road, and the most pays of a wheel or a scratch card.
pub const STEPS: u32 = 1_000;
/// The most settings of an instant game.
pub const SETTINGS: usize = 2_000;
/// The most ranks of cards in Hi-Lo.
pub const RANKS: u32 = 100;
/// The largest `calls` of a Hi-Lo bet.
pub const CALLS: u32 = 1_000;
/// The highest RTP that is taken as meant. A higher one has probably lost its `%`.
pub const RTP: Ratio = Ratio::whole(2);
/// The most symbols that one cell may count as.
pub const SIZE: u32 = 10_000;
/// The most giants on one board.
pub const GIANTS: u8 = 64;
/// The most spins of one round in tries that fall short of a `min_win`.
pub const DISCARDED_SPINS: u32 = 10_000_000;
