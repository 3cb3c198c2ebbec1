//! Works out the figures of a game as it stands, with the exact engine and the simulator together.
//!
//! [`Engines`] holds a compiled model with both of those. Each command is a function that takes it, and every answer is
//! a plain struct that serializes to the command's JSON.
//!
//! The main job is the PAR sheet, which is made in this order:
//!
//! 1. The exact engine derives every figure that it can reach (`analyze.rs`).
//! 2. An estimate or a simulation fills the gaps (`gaps.rs`, `side_runs.rs`, `carry.rs`, `choices.rs`).
//! 3. Volatility, sessions and prices are worked out from those figures (`volatility.rs`, `session`, `price`).
//! 4. The design is checked for likely slips, and against its targets (`check.rs`, `targets`).
//! 5. The derived figures are tested against simulation (`reconcile`).
//!
//! Apart from the sheet, `focus` estimates the odds of rare pays, and `runs` plays long simulations.
//!
//! Start reading at `engines.rs`, and go on to [`report()`].

mod analyze;
mod carry;
mod check;
mod choices;
mod engines;
mod estimate;
mod figures_in_json;
mod finding;
mod focus;
mod gaps;
mod lost_effects;
mod main_run;
mod paired;
mod price;
mod reconcile;
mod reference;
mod report;
mod runs;
mod session;
mod sheet;
mod side_runs;
mod spins;
mod stream;
mod strip_and_pay_findings;
mod targets;
mod volatility;

pub use analyze::{Analysis, FALLBACK_SPINS, analyze, analyze_exactly};
pub use check::{Check, check, check_analysis, findings_of};
pub use engines::{Engines, Identity, Settings, usage};
pub use figures_in_json::{JsonFigure, figures_in};
pub use finding::Finding;
pub use focus::{Focus, FocusRun, focus, shortfall};
pub use gaps::{fill_from, fill_main_figures, has_gaps};
pub use main_run::{MAIN_SPINS, ModeWork};
pub use paired::{Paired, error_of_parts, paired};
pub use parsheet_play::simulate::{Control, Progress};
pub use price::{BoughtAndNatural, ComparedFeature, PriceOption, Pricing, Reweighting, price};
pub use reconcile::{Checked, Coverage, Reconciliation, Test, Verdict, WEAK_FROM};
pub use reference::*;
pub use report::{report, report_playing};
pub use runs::{RunPlan, Simulation, analyze_as, merge_shards, simulate_as};
pub use session::{
    Ledger, Session, SessionPlan, StakeRounding, Wait, Wallet, WalletFigures, WalletRefusal, session,
    session_of_rounds, usual_session,
};
pub use sheet::{ComparedGame, ParSheet};
pub use spins::{NearMiss, SpinFigures, SpinTotal};
pub use stream::{Estimated, Stream, TestRun};
pub use strip_and_pay_findings::scatters;
pub use targets::{
    LimitOutcome, LimitTest, Limits, RiskCheck, Tester, fill_for_targets, fill_sessions_roughly, modes_of_target,
};
pub use volatility::{CONFIDENCES, Volatility};
