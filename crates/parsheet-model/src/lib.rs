//! A compiled game: its types, its formulas, its money, and what each rule reads and changes. It knows nothing of files.
//!
//! `parsheet-load` builds these types and checks them, so the engines never meet a name that isn't declared or a row that
//! isn't there.
//!
//! Start reading at [`Slot`], [`Stage`] and [`Rule`] in `slot`. The formulas of rules are in `expr`, and the games
//! without reels in `instant`. Amounts are exact fractions of the type [`Ratio`].

mod diagnostic;
mod expr;
mod formula;
mod ids;
mod instant;
pub mod limits;
mod money;
mod names;
mod ratio;
mod slot;
mod steps;
mod table;
mod targets;

pub use diagnostic::{Diagnostic, Fault, Severity, Span, did_you_mean, nearest_name};
pub use expr::{Arithmetic, Comparison, EvalFailure, Expr, Over, Reading, Scope};
pub use formula::Formula;
pub use ids::*;
pub use instant::*;
pub use money::{Rounding, TickRounding, WalletTerms, WinRounding};
pub use names::DisplayNames;
pub use ratio::Ratio;
pub use slot::*;
pub use steps::Steps;
pub use table::{Table, Weights};
pub use targets::*;

#[derive(Clone, Debug)]
pub enum Game {
    Slot(Box<Slot>),
    Instant(Box<Instant>),
}
