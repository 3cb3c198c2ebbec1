//! The questions that a designer asks about a game, answered with the exact engine and the simulator.
//!
//! An [`Engine`] holds a compiled model with both of those. Most commands are methods of it, and every answer is a
//! plain struct that serializes to the command's JSON.
//!
//! The main job is the PAR sheet, which is made in this order:
//!
//! 1. The exact engine derives every figure that it can reach (`analyze.rs`).
//! 2. Each mode is simulated, and the simulation fills the gaps (`analyze.rs`, `carry.rs`, `choices.rs`).
//! 3. Volatility, sessions and prices are worked out from those figures (`volatility.rs`, `session`, `price`).
//! 4. The design is checked for likely slips, and against its targets (`check.rs`, `targets.rs`).
//! 5. The derived figures are tested against simulation (`reconcile`).
//!
//! The other modules serve commands of their own. `sweep.rs`, `diff.rs`, `strips.rs` and `tune` help to change a
//! design. `focus` estimates the odds of rare pays, `rounds` deals with single rounds, `runs` plays long simulations,
//! and `monitor` tests live play.
//!
//! Start reading at `engine.rs`, and go on to `Engine::report` in `sheet.rs`.

mod analyze;
mod carry;
mod check;
mod choices;
mod diff;
mod engine;
mod evaluator;
mod figures_in_json;
mod finding;
mod focus;
mod lost_effects;
mod monitor;
mod price;
mod reconcile;
mod reference;
mod rounds;
mod runs;
mod session;
mod sheet;
mod strip_and_pay_findings;
mod strips;
mod sweep;
mod targets;
mod tune;
mod volatility;

pub use analyze::Analysis;
pub use check::Check;
pub use diff::{Diff, FigureChange};
pub use engine::{Engine, Identity, Settings};
pub use figures_in_json::{JsonFigure, figures_in};
pub use finding::Finding;
pub use focus::{Focus, FocusRun};
pub use monitor::{LiveRecord, Monitoring};
pub use parsheet_play::simulate::{Control, Progress};
pub use price::{Comparison, PriceOption, Pricing, Reweighting};
pub use reconcile::{Checked, Coverage, Reconciliation, Test, Verdict};
pub use reference::*;
pub use rounds::*;
pub use runs::{RunPlan, Simulation};
pub use session::{Ledger, Session, SessionPlan, StakeRounding, Wait, WalletFigures};
pub use sheet::{Other, ParSheet};
pub use strips::{BuiltStrips, build_strips};
pub use sweep::{Sweep, Worth};
pub use targets::{LimitTest, Limits, Outcome};
pub use tune::{DesignRequest, Tuned, Tuning};
pub use volatility::{CONFIDENCES, Volatility};
