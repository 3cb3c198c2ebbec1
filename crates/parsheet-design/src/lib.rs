//! What a designer asks of the two engines. Every answer is a plain struct that serializes to the command's JSON.

mod analyze;
mod carry;
mod check;
mod choices;
mod engine;
mod focus;
mod price;
mod reconcile;
mod reference;
mod runs;
mod session;
mod sheet;
mod targets;
mod volatility;

pub use analyze::Analysis;
pub use check::{Check, Finding};
pub use engine::{Engine, Identity, Settings};
pub use focus::{Focus, FocusRun};
pub use parsheet_play::simulate::{Control, Progress};
pub use price::{Comparison, PriceOption, Pricing, Reweighting};
pub use reconcile::{Reconciliation, Test, Verdict};
pub use reference::*;
pub use runs::{RunPlan, Simulation};
pub use session::{Ledger, Session, SessionPlan, StakeRounding, Wait, WalletFigures};
pub use sheet::{Other, ParSheet};
pub use targets::{LimitTest, Limits, Outcome};
pub use volatility::{CONFIDENCES, Volatility};
